"""Reports each test as a line of JSON. It is a pytest plugin, and as a program it runs unittest."""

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


def record(file, names, outcome, **details):
    with _open(REPORT, "a", encoding="utf-8") as report:
        report.write(json.dumps(dict(file=file, names=names, outcome=outcome, **details)) + "\n")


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
        text = source.splitlines()
        # A signature runs when its module is imported, which says nothing of the function's body.
        header = re.compile(rb"\s*(@|class\s|(async\s+)?def\s)")
        lines = {n for n in lines_of(compile(source, path, "exec")) if n <= len(text) and not header.match(text[n - 1])}
        missed = sorted(lines - ran) if saw_everything else []
        with _open(REPORT + ".coverage", "w") as file:
            json.dump(dict(loaded=bool(ran) or not saw_everything, ran=sorted(lines & ran), missed=missed), file)

    sys.addaudithook(on_audit)
    threading.settrace(on_call)
    sys.settrace(on_call)
    atexit.register(write)


compared = {}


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
    if report.passed and report.when != "call":
        return
    file, _, rest = report.nodeid.partition("::")
    name, bracket, case = rest.partition("[")
    names = name.split("::")
    names[-1] += bracket + case
    details = dict(compared, message=report.longreprtext) if report.failed else {}
    record(os.path.join(ROOT, file), names, report.outcome if report.outcome != "rerun" else "skipped", **details)


class Result(unittest.TestResult):
    def __init__(self, file):
        super().__init__()
        self.file = file

    def note(self, test, outcome, error=None):
        method = getattr(test, "_testMethodName", None)
        details = {}
        if error:
            details["message"] = self._exc_info_to_string(error, test)
            values = re.match(r"(?:\w+ differ: )?(.+?) != (.+?)(?: : .*)?$", str(error[1]).split("\n")[0])
            if values and issubclass(error[0], AssertionError):
                details.update(actual=values.group(1), expected=values.group(2))
        record(self.file, [type(test).__name__, method] if method else [str(test)], outcome, **details)

    def addSuccess(self, test):
        self.note(test, "passed")

    def addFailure(self, test, error):
        self.note(test, "failed", error)

    addError = addFailure

    def addSubTest(self, test, _subtest, error):
        if error:
            self.note(test, "failed", error)

    def addSkip(self, test, _reason):
        self.note(test, "skipped")

    addExpectedFailure = addSkip

    def addUnexpectedSuccess(self, test):
        self.note(test, "failed")


def import_file(file):
    """Imports a test file as part of its package, if it is in one."""
    folder, name = os.path.split(os.path.splitext(os.path.abspath(file))[0])
    while os.path.exists(os.path.join(folder, "__init__.py")):
        folder, package = os.path.split(folder)
        name = package + "." + name
    sys.path.insert(0, folder)
    # Two folders that are not packages may each have a test file of this name.
    if "." not in name:
        sys.modules.pop(name, None)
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


if COVER:
    measure(os.path.realpath(COVER))
if __name__ == "__main__":
    run_unittest(sys.argv[1:])
