import os
import sys

# Sets of texts must have the same order in every run, and Python settles that as it starts.
if os.environ.get("PYTHONHASHSEED") != "0":
    os.execve(sys.executable, [sys.executable, "-s", "-X", "utf8", sys.argv[0]], {"PYTHONHASHSEED": "0"})

import json
import math
import random
import signal
import traceback
from fractions import Fraction
from typing import Any, Optional

INFINITIES = {"∞": math.inf, "-∞": -math.inf}

job = json.load(sys.stdin)
report = os.fdopen(os.dup(1), "w")
# What the script prints must not be taken for its result.
os.dup2(2, 1)


class Nonsense(Exception):
    pass


class OutOfTime(BaseException):
    pass


def interrupt(*_: Any) -> None:
    raise OutOfTime("it ran for over 4 seconds, perhaps in an endless loop")


def stored(value: Any) -> Any:
    if isinstance(value, (list, tuple, range)):
        return [stored(part) for part in value]
    if isinstance(value, dict) and all(isinstance(name, (str, int)) for name in value):
        return {str(name): stored(part) for name, part in value.items()}
    if isinstance(value, Fraction):
        return stored(value.numerator) if value.denominator == 1 else str(value)
    if isinstance(value, float) and math.isinf(value):
        return "∞" if value > 0 else "-∞"
    if isinstance(value, int) and abs(value) >= 2**63:
        raise Nonsense("`generate` gave a number of over 18 digits; give it as a text")
    if value is None or isinstance(value, (int, float, str)) and value == value:
        return value
    raise Nonsense("`generate` gave %.60r, which is no number, text, list, or dict with texts as keys" % (value,))


def restored(value: Any) -> Any:
    if isinstance(value, list):
        return [restored(part) for part in value]
    if isinstance(value, dict):
        return {name: restored(part) for name, part in value.items()}
    return INFINITIES.get(value, value) if isinstance(value, str) else value


def item(generate: Any, place: int) -> dict:
    seed = "%s %d" % (job["question"], place)
    # For a script that imports the module and passes over its argument.
    random.seed(seed)
    values = generate(random.Random(seed))
    if not isinstance(values, dict):
        raise Nonsense("`generate` must return a dict of values, but gave %.60r" % (values,))
    return stored(values)


def verdict(check: Any, values: dict, result: Any) -> Optional[list]:
    result = Fraction(result["fraction"]) if isinstance(result, dict) else restored(result)
    said = check(restored(values), result)
    if said is None:
        return None
    score, reason = said if isinstance(said, (tuple, list)) and len(said) == 2 else (said, "")
    is_score = isinstance(score, (int, float, Fraction)) and not isinstance(score, bool) and math.isfinite(score)
    if not is_score or not isinstance(reason, str):
        raise Nonsense("`check` must return a score and a reason, or None, but gave %.60r" % (said,))
    return [float(score), reason[:300]]


def work() -> Any:
    names: dict = {"__name__": "script"}
    exec(compile(job["script"], "script", "exec"), names)
    if "calls" in job:
        return [verdict(names["check"], values, result) for values, result in job["calls"]]
    count = job["count"] if "generate" in names else 0
    return [[item(names["generate"], place) for place in range(count)], "check" in names]


def describe(error: BaseException) -> str:
    lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == "script"]
    said = str(error)[:300]
    if isinstance(error, SyntaxError) and error.filename == "script":
        lines, said = [error.lineno], error.msg
    if isinstance(error, OSError):
        said += " (a script has no files and no network)"
    if not isinstance(error, (Nonsense, OutOfTime)):
        said = ("%s: %s" % (type(error).__name__, said)).rstrip(": ")
    if not lines or not lines[-1]:
        return said
    source = "".join(job["script"].split("\n")[lines[-1] - 1 : lines[-1]])
    return "its line %d, `%.80s`: %s" % (lines[-1], source.strip(), said)


signal.signal(signal.SIGPROF, interrupt)
signal.setitimer(signal.ITIMER_PROF, 4)
try:
    outcome = {"done": work()}
except BaseException as error:
    outcome = {"fault": describe(error)}
signal.setitimer(signal.ITIMER_PROF, 0)
report.write(json.dumps(outcome, separators=(",", ":")))
report.flush()
os._exit(0)
