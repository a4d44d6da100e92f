"""Runs the program in a reply, and prints one line of JSON that says what it gave."""

import ast
import contextlib
import io
import json
import math
import os
import sys
import types

# numpy would otherwise start more threads than the sandbox allows.
os.environ["OPENBLAS_NUM_THREADS"] = "1"
MOST_TRIMMED_LINES = 12


def is_program(source: str) -> bool:
    try:
        statements = ast.parse(source).body
    except (SyntaxError, ValueError):
        return False
    # A word or a number on a line of its own is valid Python too.
    return any(not isinstance(line, (ast.Expr, ast.AnnAssign)) or isinstance(line.value, ast.Call) for line in statements)


def without_prose(text: str) -> str:
    """The longest run of lines that is a program, if prose stands before or after it."""
    lines = text.split("\n")
    cuts = [(first, last) for first in range(MOST_TRIMMED_LINES) for last in range(MOST_TRIMMED_LINES)]
    parts = ("\n".join(lines[first : max(len(lines) - last, 0)]) for first, last in sorted(cuts, key=sum))
    return next((part for part in parts if is_program(part)), "")


def as_text(value: object) -> str:
    if isinstance(value, dict):
        value = list(value.values())
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, (list, tuple, set)):
        return " and ".join(as_text(part) for part in value)
    if isinstance(value, (str, int)):
        return str(value)
    try:
        number = float(value)  # type: ignore[arg-type]
    except (TypeError, ValueError):
        return str(value)
    # Twelve digits hide the error of floating point, as in 0.1 + 0.2.
    return f"{float(f'{number:.12g}'):.12f}".rstrip("0").rstrip(".") if math.isfinite(number) else ""


def result_in(names: dict[str, object]) -> object:
    for name in ("ans", "answer"):
        if names.get(name) is not None and not callable(names[name]):
            return names[name]
    solver = names.get("solver", names.get("solution"))
    return solver() if isinstance(solver, types.FunctionType) and solver.__code__.co_argcount == 0 else None


def run(source: str) -> dict[str, object]:
    module = types.ModuleType("__main__")
    sys.modules["__main__"] = module
    names, printed = module.__dict__, io.StringIO()
    try:
        with contextlib.redirect_stdout(printed):
            with contextlib.suppress(SystemExit):
                exec(compile(source, "program", "exec"), names)
            result = result_in(names)
    except ImportError as error:
        return {"missing": error.name or str(error)}
    except Exception as error:
        # A library of another version may lack what the program rightly expects.
        if isinstance(error, AttributeError) and str(error).startswith("module "):
            return {"missing": str(error)}
        return {"error": f"{type(error).__name__}: {error}"[:200], "value": as_text(names.get("ans", names.get("answer", "")))}
    if result is not None:
        return {"value": as_text(result)[:2000]}
    if printed.getvalue().strip():
        return {"value": printed.getvalue()[-2000:]}
    # The result may be under another name, in a function that was never called, or in a last bare expression.
    is_plain = isinstance(ast.parse(source).body[-1], (ast.Assign, ast.AugAssign, ast.For, ast.While, ast.If)) and "def " not in source
    variables = [as_text(value) for name, value in names.items() if not name.startswith("__")]
    return {"variables": variables if is_plain else None}


def main() -> None:
    blocks = json.load(sys.stdin)
    whole = [block for block in blocks if is_program(block)]
    source = "\n".join(whole) or without_prose(blocks[0])
    report = run(source) if source else {"error": "it is no Python program", "value": ""}
    report["is_partial"] = bool(source) and len(whole) < len(blocks)
    print("\n" + json.dumps(report), file=sys.__stdout__)


main()
