"""Reports each test as a line of JSON. It is a pytest plugin, and as a program it runs unittest."""

import ast
import atexit
import dis
import importlib
import json
import os
import re
import sys
import threading
import traceback
import unittest

# Taken out of the environment, so that a pytest which a test starts does not report here too.
REPORT = os.environ.pop("REDHANDED_REPORT", os.devnull)
COVER = os.environ.pop("REDHANDED_COVER", None)
ONLY = os.environ.get("REDHANDED_ONLY")
_open = open


def append(entry):
    with _open(REPORT, "a", encoding="utf-8") as report:
        report.write(json.dumps(entry) + "\n")


def record(file, names, outcome, **details):
    append(dict(file=file, names=names, outcome=outcome, **details))


def record_worst(file, names, parts):
    """One result for a test, from those of its set-up, subtests and tear-down. Each part is (outcome, details)."""
    if parts:
        outcome, details = min(parts, key=lambda part: ["failed", "passed", "skipped"].index(part[0]))
        record(file, names, outcome, **details)


def header_lines(source):
    """A signature runs when its module is imported, which says nothing of the function's body."""
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)):
            first = min(part.lineno for part in [node] + node.decorator_list)
            yield from range(first, max(node.body[0].lineno, node.lineno + 1))


def measure(path):
    """Traces one file, and on exit writes which of its statements ran beside the report."""
    ran = set()
    started_process = []
    is_target = {}

    def on_line(frame, _event, _arg):
        ran.add(frame.f_lineno)
        return on_line

    def on_call(frame, _event, _arg):
        name = frame.f_code.co_filename
        if name not in is_target:
            is_target[name] = os.path.realpath(name) == path
        return on_line if is_target[name] else None

    def on_audit(event, _args):
        if event in ("subprocess.Popen", "os.fork", "os.system", "os.posix_spawn"):
            started_process.append(event)

    def lines_of(code):
        own = {line for _, line in dis.findlinestarts(code) if line}
        return own.union(*(lines_of(inner) for inner in code.co_consts if hasattr(inner, "co_code")))

    def write():
        saw_everything = sys.gettrace() is on_call and not started_process
        sys.settrace(None)
        with _open(path, "rb") as file:
            source = file.read()
        lines = lines_of(compile(source, path, "exec")) - set(header_lines(source))
        missed = sorted(lines - ran) if saw_everything else []
        with _open(REPORT + ".coverage", "w") as file:
            json.dump(dict(loaded=bool(ran) or not saw_everything, ran=sorted(lines & ran), missed=missed), file)

    sys.addaudithook(on_audit)
    threading.settrace(on_call)
    sys.settrace(on_call)
    atexit.register(write)


compared = {}
running = {}


def pytest_collection_modifyitems(items):
    if ONLY:
        items[:] = [item for item in items if item.name.split("[")[0] == ONLY]


def pytest_configure(config):
    global ROOT
    ROOT = str(config.rootdir)


def pytest_collectreport(report):
    if report.failed:
        record(os.path.join(ROOT, report.nodeid.split("::")[0]), [], "failed", message=report.longreprtext)


def pytest_runtest_logstart():
    compared.clear()


def pytest_assertrepr_compare(op, left, right):
    compared.clear()
    if op == "==":
        compared.update(actual=repr(left), expected=repr(right))


def pytest_runtest_logreport(report):
    parts = running.setdefault(report.nodeid, [])
    if report.outcome == "rerun":
        parts.clear()
    elif report.failed:
        parts.append(("failed", dict(compared, message=report.longreprtext)))
    elif report.skipped or report.when == "call":
        parts.append(("skipped" if report.skipped else "passed", {}))
    # A test whose xdist worker died is reported in no phase.
    if report.when in ("setup", "call"):
        return
    file, _, rest = report.nodeid.partition("::")
    name, bracket, case = rest.partition("[")
    names = name.split("::")
    names[-1] += bracket + case
    record_worst(os.path.join(ROOT, file), names, running.pop(report.nodeid))


def pytest_sessionfinish(exitstatus):
    # All passed, some failed, or none was selected. Any other status is a run that was broken off.
    if exitstatus in (0, 1, 5):
        append("end")


def values_in(error):
    """The two sides of an assertEqual, where its message can be split only one way."""
    line = re.sub(r"^\w+ differ: ", "", str(error).split("\n")[0][:3000])
    sides = re.split(r" : | within \S+ (?:places|delta)", line)[0].split(" != ")
    is_whole = all(side.count(quote) % 2 == 0 for side in sides for quote in "'\"")
    return dict(actual=sides[0], expected=sides[1]) if len(sides) == 2 and is_whole else {}


class Result(unittest.TestResult):
    def __init__(self, file):
        super().__init__()
        self.file = file
        self.parts = []

    def note(self, test, outcome, error=None):
        details = {}
        if error:
            details["message"] = self._exc_info_to_string(error, test)
            if issubclass(error[0], AssertionError):
                details.update(values_in(error[1]))
        if isinstance(test, unittest.TestCase):
            self.parts.append((outcome, details))
        else:
            # The set-up or tear-down of a class or a module.
            record(self.file, [str(test)], outcome, **details)

    def stopTest(self, test):
        super().stopTest(test)
        record_worst(self.file, [type(test).__name__, test._testMethodName], self.parts)
        self.parts = []

    def addSuccess(self, test):
        self.note(test, "passed")

    def addFailure(self, test, error):
        self.note(test, "failed", error)

    addError = addFailure

    def addSubTest(self, test, _subtest, error):
        self.note(test, "failed" if error else "passed", error)

    def addSkip(self, test, _reason):
        self.note(test, "skipped")

    def addExpectedFailure(self, test, _error):
        self.parts = [("skipped", {})]

    def addUnexpectedSuccess(self, test):
        self.note(test, "failed")


def import_file(file):
    """Imports a test file as part of its package, if it is in one."""
    folder, name = os.path.split(os.path.splitext(os.path.abspath(file))[0])
    while os.path.exists(os.path.join(folder, "__init__.py")):
        folder, package = os.path.split(folder)
        name = package + "." + name
    sys.path.insert(0, folder)
    # Two folders may each have a test file, or a package of tests, of this name.
    top = name.split(".")[0]
    known = getattr(sys.modules.get(top), "__file__", None) or ""
    if known not in (os.path.join(folder, top + ".py"), os.path.join(folder, top, "__init__.py")):
        for loaded in [key for key in sys.modules if key.split(".")[0] == top]:
            del sys.modules[loaded]
    return importlib.import_module(name)


def run_unittest(files):
    loader = unittest.TestLoader()
    if ONLY:
        loader.testNamePatterns = ["*." + ONLY]
    for file in files:
        try:
            tests = loader.loadTestsFromModule(import_file(file))
        except unittest.SkipTest:
            continue
        except (Exception, SystemExit):
            record(file, [], "failed", message=traceback.format_exc())
            continue
        tests.run(Result(file))
    append("end")


if COVER:
    measure(os.path.realpath(COVER))
if __name__ == "__main__":
    run_unittest(sys.argv[1:])
