import ast
import io
import json
import os
import signal
import sys

job = json.load(sys.stdin)
output = sys.stdout


class OutOfTime(BaseException):
    pass


def interrupt(*_):
    raise OutOfTime


def report(text):
    output.write("\n%s %s\n" % (job["mark"], text[:100000].replace("\n", " ")))
    output.flush()


def stop(text):
    report(text)
    os._exit(0)


def timed(action):
    # Processor time, which a busy machine does not use up.
    signal.setitimer(signal.ITIMER_VIRTUAL, 0.5)
    try:
        return action()
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)


LIMITS = {OutOfTime: "time", MemoryError: "memory", BlockingIOError: "processes"}
# To leave one out is a slip that no rubric minds. The answer must still name a module, since that may be forbidden.
USUAL_IMPORTS = """
import collections, heapq, itertools, math, sys
from typing import Dict, List, Optional, Tuple
"""


def describe(error):
    if isinstance(error, RecursionError):
        return "recursion"
    return LIMITS.get(type(error)) or "error %s: %s" % (type(error).__name__, error)


def try_script(program):
    for numbers in job["inputs"]:
        sys.stdin = io.StringIO(job["separator"].join(map(str, numbers)) + "\n")
        try:
            timed(lambda: exec(program, {"__name__": "__main__"}))
        except SystemExit:
            pass
        report("printed")


def as_json(function, arguments):
    def plain(value):
        if isinstance(value, dict):
            return {str(name): plain(part) for name, part in value.items()}
        if isinstance(value, float) and abs(value) == float("inf"):
            return "∞" if value > 0 else "-∞"
        is_list = hasattr(value, "__iter__") and not isinstance(value, str)
        return [plain(part) for part in value] if is_list else value

    before = repr(arguments)
    value = function(*arguments)
    # One that gives nothing may have changed its first argument instead.
    is_in_place = value is None and (repr(arguments) != before or not returns_values(function))
    return json.dumps(plain(arguments[0] if is_in_place and arguments else value), default=repr, ensure_ascii=False)


def returns_values(function):
    definitions = [node for node in ast.walk(ast.parse(job["source"])) if getattr(node, "name", None) == function.__name__]
    return any(isinstance(node, ast.Return) and node.value for found in definitions for node in found.body for node in ast.walk(node))


def try_function(tree):
    names = {"__name__": "answer"}
    if job["isTyped"]:
        exec(USUAL_IMPORTS, names)
    sys.stdin = io.StringIO()
    excess = None
    # An example call that fails, or that asks for input, says nothing about the function.
    for statement in tree.body:
        try:
            timed(lambda: exec(compile(ast.Module([statement], []), "answer", "exec"), names))
        except BaseException as error:
            excess = excess or LIMITS.get(type(error))
    function = eval(job["entry"], names)
    for arguments in job["inputs"]:
        if job["isTyped"]:
            report("value " + timed(lambda: as_json(function, arguments)))
        else:
            report("value %r" % (timed(lambda: function(*arguments)),))
    if excess:
        stop(excess)


signal.signal(signal.SIGVTALRM, interrupt)
try:
    program = compile(job["source"], "answer", "exec")
except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
    line = (getattr(error, "text", None) or "").strip()
    stop("syntax %s%s" % (getattr(error, "msg", error), line and " in `%s`" % line))
try:
    if job["entry"]:
        try_function(ast.parse(job["source"]))
    else:
        try_script(program)
except BaseException as error:
    stop(describe(error))
