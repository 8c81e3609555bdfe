"""Starts each entry point of a project as far as is harmless, and looks up the outside names that its code uses."""

from __future__ import annotations
import __future__

import ast
import importlib
import json
import os
import re
import runpy
import shutil
import signal
import sys
import tempfile
import time
import traceback
import warnings
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, Callable, Dict

import kernels
import lookup

JOB_FILE = Path(sys.argv[1])
JOB = json.loads(JOB_FILE.read_text())
WORKSPACE = os.environ["MATRIXBUILD_WORKSPACE"]
IMPORT_SECONDS, HELP_SECONDS = 300, 20
OWN_FOLDERS = (os.path.dirname(__file__), os.path.dirname(lookup.__file__))
Answer = Dict[str, Any]
Report = Callable[[Answer], None]


def in_processes(tasks: list[Callable[[Report], None]]) -> list[Answer]:
    """Runs each in a fork, and returns what it last reported. Forks share the torch that is already imported."""
    folder, waiting = Path(tempfile.mkdtemp()), list(enumerate(tasks))
    running: dict[int, int] = {}
    endings = {}
    while waiting or running:
        while waiting and len(running) < min(4, len(os.sched_getaffinity(0))):
            number, task = waiting.pop(0)
            running[_fork(task, folder / str(number))] = number
        child, status = os.wait()
        if child in running:
            with suppress(OSError):
                os.killpg(child, signal.SIGKILL)
            endings[running.pop(child)] = signal.Signals(os.WTERMSIG(status)).name if os.WIFSIGNALED(status) else ""
    answers = []
    for number in range(len(tasks)):
        print((folder / f"{number}.log").read_text(errors="replace")[-20_000:], end="", flush=True)
        answer = folder / f"{number}.json"
        answers.append({**(json.loads(answer.read_text()) if answer.exists() else {}), "signal": endings[number]})
    return answers


def _fork(task: Callable[[Report], None], stem: Path) -> int:
    def report(answer: Answer) -> None:
        stem.with_suffix(".json").write_text(json.dumps(answer))

    child = os.fork()
    if child:
        return child
    try:
        os.setsid()
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        for stream in (1, 2):
            os.dup2(os.open(stem.with_suffix(".log"), os.O_WRONLY | os.O_CREAT | os.O_APPEND), stream)
        sys.path[:] = [each for each in sys.path if each not in OWN_FOLDERS]
        del sys.modules["lookup"], sys.modules["kernels"]
        signal.alarm(IMPORT_SECONDS)
        task(report)
    except BaseException:
        traceback.print_exc()
    finally:
        sys.stdout.flush()
        os._exit(0)


def wanted_by(error: BaseException) -> str | None:
    """What the script stopped for, if that is nothing that an image could have held."""
    frames = traceback.extract_tb(error.__traceback__)
    line = frames[-1].line or "" if frames else ""
    if lookup.lacked(error):
        return lookup.lacked(error)
    if isinstance(error, (ImportError, AttributeError, NameError, SyntaxError)):
        return None
    if isinstance(error, (FileNotFoundError, NotADirectoryError)) or re.search(
        r"(?i)exist|not found|is_?(dir|file)", f"{error} {line}"
    ):
        return "data or weights"
    if isinstance(error, (SystemExit, EOFError)) or re.search(
        r"argv|environ\b|getenv|self\._encodekey|KeyError\(key\)", line
    ):
        return "arguments"
    if re.search(r"environment variable|process group", str(error)):
        return "arguments"
    return None


def failure(error: BaseException, path: str) -> Answer:
    traceback.print_exception(type(error), error, error.__traceback__)
    own = [each for each in traceback.extract_tb(error.__traceback__) if each.filename.startswith(f"{WORKSPACE}/")]
    own = [each for each in own if not each.filename.startswith(f"{sys.prefix}/")]  # A prefix may lie in /workspace.
    place = f"{os.path.relpath(own[-1].filename, WORKSPACE)}:{own[-1].lineno}" if own else path
    is_missing = isinstance(error, ModuleNotFoundError) and (error.name or "").partition(".")[0] not in sys.modules
    module = getattr(error, "name", "") if is_missing else ""
    cause = "module-missing" if module else "start-fails"
    message = lookup.describe(error)
    if not str(error):  # A bare `assert` says nothing, but its line does.
        message += f" {traceback.extract_tb(error.__traceback__)[-1].line}"
    return {"problem": {"cause": cause, "message": message, "module": module, "place": place}}


def run_imports(path: str, package: str | None) -> str | None:
    """Runs the file's statements up to its last import, under another name than __main__. Returns what it lacked."""
    body = ast.parse(Path(path).read_bytes(), path).body
    definitions = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
    importing = [
        number
        for number, statement in enumerate(body)
        if isinstance(statement, (ast.Import, ast.ImportFrom, ast.Try))
        and any(isinstance(each, (ast.Import, ast.ImportFrom)) for each in ast.walk(statement))
    ]
    namespace, stopped = {"__name__": "entry_point", "__file__": path, "__package__": package}, None
    flags = (
        compile(Path(path).read_bytes(), path, "exec", dont_inherit=True).co_flags
        & __future__.annotations.compiler_flag
    )
    for number, statement in enumerate(body):
        if number > max(importing, default=-1) and not isinstance(statement, definitions):
            break
        if stopped and number not in importing:
            continue
        try:
            module = ast.parse("")
            module.body = [statement]
            exec(compile(module, path, "exec", flags, dont_inherit=True), namespace)
        except BaseException as error:
            if not wanted_by(error) and not (stopped and isinstance(error, (NameError, KeyError, RuntimeError))):
                raise
            stopped = stopped or wanted_by(error)
    return stopped


def start(entry: Answer, report: Report) -> None:
    print(f"$ {entry['command']}", flush=True)
    os.chdir(os.path.join(WORKSPACE, entry["folder"]))
    path, module = os.path.join(WORKSPACE, entry["path"]), entry["module"]
    script = shutil.which(entry["program"]) if entry["program"] else path if entry["script"] else None
    sys.path.insert(0, os.path.dirname(os.path.realpath(script)) if script else os.getcwd())
    sys.argv[:] = [entry["script"] or script or path]
    sys.modules["__main__"].__file__ = script or path
    try:
        if entry["program"] and not script:
            raise ImportError(f"the program {entry['program']} is not installed")
        if entry["package"]:
            importlib.import_module(entry["package"])
            stopped = None
        else:
            package = module and (module if path.endswith("/__main__.py") else module.rpartition(".")[0])
            stopped = run_imports(script or path, package)
        report({"reached": "its imports", "stopped_for": stopped})
        if entry["has_help"]:
            signal.alarm(HELP_SECONDS)
            sys.argv.append("--help")
            with suppress(SystemExit):
                runpy.run_path(script, run_name="__main__") if script else runpy.run_module(
                    module, None, "__main__", True
                )
            report({"reached": "--help"})
    except BaseException as error:
        frames = traceback.extract_tb(error.__traceback__)
        if not any(frame.name == "format_help" for frame in frames):  # A stray % in a help text breaks only --help.
            report(
                {"reached": "its imports", "stopped_for": wanted_by(error)}
                if wanted_by(error)
                else failure(error, entry["path"])
            )


def check_kernels(report: Report) -> None:
    found = kernels.without_code(JOB["archs"])
    report({"no_kernels": {module: message for modules, message in found for module in modules}})


def holds(condition: Answer) -> bool:
    try:
        names = {name: lookup.find(full)[0] for name, full in condition["names"]}
        return bool(eval(condition["test"], names)) == condition["holds"]  # type: ignore[no-any-return]
    except Exception:  # It needs the project's own variables, so nothing can be said of this branch.
        return False


def look_up(uses: list[Answer], report: Report) -> None:
    warnings.simplefilter("ignore")
    os.chdir(WORKSPACE)
    problems = {}
    for use in uses:
        is_import = use["name"] == use["imported"]
        if all(map(holds, use["conditions"])) and (is_import or not lookup.problem_with(use["imported"])):
            problem = lookup.problem_with(use["name"])
            if problem:
                problems[use["number"]] = problem._asdict()
    report({"problems": problems})


def main() -> None:
    began = time.monotonic()
    os.environ.pop("PYTHONPATH", None)
    by_package: dict[str, list[Answer]] = {}
    for number, use in enumerate(JOB["uses"]):
        by_package.setdefault(re.split(r"[.(]", use["name"])[0], []).append({**use, "number": number})
    for name in ("torch", "torchvision"):
        with suppress(Exception):
            importlib.import_module(name) if name in by_package else None
    starts = [partial(start, each) for each in JOB["entry_points"]]
    answers = in_processes([*starts, *(partial(look_up, uses) for uses in by_package.values()), check_kernels])
    problems = {
        number: problem for each in answers[len(starts) :] for number, problem in each.get("problems", {}).items()
    }
    print(f"Looked up {len(JOB['uses'])} names in {time.monotonic() - began:.0f} s.")
    result = {"starts": answers[: len(starts)], "problems": problems, "no_kernels": answers[-1].get("no_kernels", {})}
    JOB_FILE.with_name("result.json").write_text(json.dumps(result))


if __name__ == "__main__":
    main()
