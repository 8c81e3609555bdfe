"""The start check: in the last image, on a copy of the checkout, each entry point runs as far as is harmless."""

import os
import shutil
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import msgspec
from msgspec import Struct, structs, to_builtins

from ..checks.model import Check
from ..checks.private_files import rule_by_content, rule_by_name
from ..checks.start import ENVIRONMENT_MARKS, LOOKUP
from ..diagnose.verdict import Verdict
from ..engine.task import Task
from ..engine.user_container import CA_VARIABLES, SHARED_MEMORY
from ..project.code.uses import Code, Reach, Use
from ..project.entry_points import Target, Targets
from ..project.own_package import read_own_package
from ..project.tree import Tree
from ..records.artifacts import patch_file
from ..records.model import EntryResult, Problem, Record, Repair
from ..repair.folder import read_folder
from ..repair.repairing import repair_files
from ..repair.rules import rules
from ..repair.summary import Repaired
from ..util.errors import MachineError
from ..util.files import digest, write_atomically
from ..util.findings import Finding
from ..util.versions import numbers
from . import reuse
from .attempt import Attempt, Draft, Recorder, StepFailed
from .environment import Environment
from .job import Job
from .options import Downloads
from .probe.gpu import GpuAccess
from .scheduler import ONE_STEP, Scheduler

# Larger files and fuller folders are data. They are mounted read-only, and not copied.
LARGE_BYTES, MANY_FILES, MOST_MOUNTS = 20 * 10**6, 2000, 100
TRY_HOURS = 24
CA_FILE = "/ca.pem"  # Not under /etc, which is read-only in a sandbox.
WORKSPACE = {"MATRIXBUILD_WORKSPACE": "/workspace"}  # Without a sandbox, the copy lies elsewhere.
TORCH_LOAD_FIX = (
    "If a checkpoint that you trust is refused, set TORCH_FORCE_NO_WEIGHTS_ONLY_LOAD=1. That lets it run any code."
)
FIXES = {
    "arch-missing": "Name a newer release under `wanted`, or compile it from source under `extensions`.",
    "module-missing": "Add the package that holds it under `wanted`, in the matrix that `init --project` writes.",
}
PORT_BY_HAND = "Port that line by hand, or choose older versions if your GPU runs them."


class _Start(Struct):
    """What templates/start/probe.py writes for an entry point."""

    signal: str
    reached: str | None = None
    stopped_for: str | None = None
    problem: Problem | None = None


class _Result(Struct):
    starts: list[_Start]
    problems: dict[int, Problem]  # By the number of the use.
    no_kernels: dict[str, str]  # For each module of a package that has no code for the GPU, what it lacks.


def repairs_of_checkout(files: Mapping[str, bytes], build: Record) -> Repaired:
    return repair_files(files, {**build.packages.get("pip", {}), **build.versions})


@dataclass(frozen=True)
class StartStep:
    check: Check
    checkout: Path
    entry_points: Sequence[str]
    optional_entry_points: Sequence[str]
    tries: Sequence[str]  # The user's own commands.
    notes: Sequence[str]
    archs: Sequence[str]
    port: bool
    network: str  # For the user's own commands.
    downloads: Downloads
    scheduler: Scheduler
    recorder: Recorder
    policy: reuse.Policy

    def start(self, environment: Environment, access: GpuAccess | None, not_installed: Sequence[str]) -> Record:
        """`not_installed` are the extensions that did not pass."""
        fitted = self.check.fit(environment.record.versions, None)
        job = Job(environment, fitted, (), access=access if self.tries else None)
        attempt = job.begin(self.recorder, "probe", verb="check")
        try:
            return self._reuse_or_start(job, attempt)
        except StepFailed as error:
            if not_installed and error.cause == "module-missing":
                fix = f"First fix {', '.join(not_installed)}, which did not pass and so is not installed."
                return attempt.fail(StepFailed(replace(error.verdict, fix=fix)))
            return attempt.fail(error)
        except MachineError as error:
            return attempt.fail(error)

    def _reuse_or_start(self, job: Job, attempt: Attempt) -> Record:
        draft, build = attempt.draft, job.environment.record
        files = read_folder(self.checkout, self.check.origin.left_out)
        repaired = repairs_of_checkout(files, build) if self.port else Repaired((), (), b"", {})
        tree, code = Tree(self.checkout), Code({**files, **repaired.files})
        find = Targets(tree, code, read_own_package(tree)).of_command
        targets = [find(command) for command in (*self.entry_points, *self.optional_entry_points)]
        reaches = [code.reach(each.path, each.folder, bool(each.script)) for each in targets]
        running = {path for each in reaches[: len(self.entry_points)] for path in each.files}
        ported = self._note_ports(repaired, running, draft)
        asked = [list(map(asdict, targets)), self.tries, self.archs]
        draft.add_keys(probe=digest([job.environment.content, draft.keys.check, draft.patches, asked]))
        decision = reuse.of_probe(draft, self.recorder.history.relevant(build.id), None, self.policy)
        if isinstance(decision, reuse.Reuse) and not self.tries:
            return attempt.reuse(decision.record, decision.why)
        attempt.redo(decision.why if isinstance(decision, reuse.Redo) else "--try always runs its commands.")

        for note in (*self.notes, *(f"{each.cause}: {each.message} {each.fix}" for each in build.findings)):
            attempt.write(note)

        uses = list(dict.fromkeys(use for each in reaches for use in each.uses))
        with attempt.after(self.scheduler.budget.hold(ONE_STEP)):
            result = self._run(job, targets, reaches, uses, ported, attempt)
            problems = {
                use: Problem("arch-missing", lacks)
                for use in uses
                if use.is_import and (lacks := result.no_kernels.get(use.name.partition(".")[0]))
            }
            problems |= {uses[number]: problem for number, problem in result.problems.items()}
            attempt.entry_points = [
                _entry_result(*each, problems, is_optional=number >= len(self.entry_points))
                for number, each in enumerate(zip(targets, reaches, result.starts, strict=True))
            ]
            attempt.findings = _findings(repaired, running, uses, build)
            unnamed = set(result.no_kernels.values()) - {each.message for each in problems.values()}
            attempt.findings += [Finding("arch-missing", each, FIXES["arch-missing"]) for each in sorted(unnamed)]
            attempt.evidence = [_evidence(each) for each in attempt.entry_points if each.starts]
            _require_starts(attempt.entry_points, repaired)
            for command in self.tries:
                self._try(command, job, ported, attempt)
        return attempt.finish("verified" if self.tries and job.gpu else "compiled")

    def _note_ports(self, repaired: Repaired, running: set[str], draft: Draft) -> Mapping[str, bytes]:
        """The files that differ in the copy. A patch that only a build needs is in the wheels already."""
        needed = {rule.name for rule in rules() if rule.at_run_time}
        if not any(each.name in needed and each.file in running for each in repaired.repairs):
            return {}
        sha256 = digest(repaired.patch.hex())
        draft.repairs = [Repair(each.name, each.file, each.line, each.why) for each in repaired.repairs]
        draft.patches = {"project.patch": sha256}
        if not self.recorder.is_dry_run:
            write_atomically(patch_file(self.recorder.images, sha256), repaired.patch)
        return repaired.files

    def _run(
        self,
        job: Job,
        targets: Sequence[Target],
        reaches: Sequence[Reach],
        uses: Sequence[Use],
        ported: Mapping[str, bytes],
        attempt: Attempt,
    ) -> _Result:
        entry_points = [
            asdict(target)
            | {"command": target.command, "has_help": bool(target.program) or (reach.has_help and not target.package)}
            for target, reach in zip(targets, reaches, strict=True)
        ]
        attempt.detail("starting the entry points")
        with self.scheduler.work_folder() as work:
            (work / "job").mkdir()
            (work / "job/job.json").write_bytes(
                msgspec.json.encode({"entry_points": entry_points, "uses": to_builtins(uses), "archs": self.archs})
            )
            write_atomically(work / "lookup/lookup.py", LOOKUP.read_bytes())
            data = self._copy_checkout(work / "checkout", ported, keeps_private=True)
            task = Task(
                ["python", "/check/probe.py", "/work/job.json"],
                readable={"/check": self.check.folder, "/lookup": work / "lookup", **data},
                writable={"/work": work / "job", "/workspace": work / "checkout"},
                environment={**WORKSPACE, "PYTHONPATH": "/lookup", "HF_HUB_OFFLINE": "1", "WANDB_MODE": "offline"},
            )
            attempt.require_success(job.environment.place.run(task, attempt.write))
            try:
                return msgspec.json.decode((work / "job/result.json").read_bytes(), type=_Result)
            except (OSError, msgspec.MsgspecError) as error:
                raise MachineError(f"The start check left no result: {error}", "killed") from error

    def _try(self, command: str, job: Job, ported: Mapping[str, bytes], attempt: Attempt) -> None:
        attempt.detail(f"running {command}")
        attempt.write(f"$ {command}")
        with self.scheduler.work_folder() as work:
            data = self._copy_checkout(work / "checkout", ported, keeps_private=False)
            task = Task(
                ["sh", "-c", f'cd "$MATRIXBUILD_WORKSPACE"\n{command}'],
                readable={CA_FILE: self.downloads.ca, **data},
                writable={"/workspace": work / "checkout"},
                environment=WORKSPACE | dict.fromkeys(CA_VARIABLES, CA_FILE) | self.downloads.network.without_logins(),
                network=self.network,
                gpu=job.access.device if job.access else None,
                timeout_seconds=TRY_HOURS * 3600,
                shm_size=SHARED_MEMORY,
            )
            exit = job.environment.place.run(task, attempt.write)
        try:
            attempt.require_success(exit)
        except StepFailed as error:
            verdict = replace(error.verdict, message=f"`{command}` failed. {error.verdict.message}")
            raise StepFailed(replace(verdict, cause="try-failed") if verdict.cause == "unknown" else verdict) from None
        attempt.evidence.append(f"`{command}` passes")

    def _copy_checkout(self, copy: Path, ported: Mapping[str, bytes], keeps_private: bool) -> dict[str, Path]:
        """Returns the mounts of its data. Without `keeps_private`, dotfiles and keys stay behind."""
        mounts: dict[str, Path] = {}
        for parent, folders, names in os.walk(self.checkout):
            inside = Path(parent).relative_to(self.checkout)
            (copy / inside).mkdir()
            is_skipped = Path(parent) in self.check.origin.left_out or ENVIRONMENT_MARKS & {*folders, *names}
            is_hidden = inside.name == ".git" or (not keeps_private and inside.name.startswith("."))
            is_data = len(folders) + len(names) > MANY_FILES and not any(name.endswith(".py") for name in names)
            if inside.parts and (is_skipped or is_hidden or is_data):
                mounts |= {f"/workspace/{inside}": Path(parent)} if is_data and not (is_skipped or is_hidden) else {}
                folders.clear()
                continue
            for path in (Path(parent, name) for name in (*folders, *names)):
                with suppress(PermissionError):
                    if path.is_symlink():
                        (copy / inside / path.name).symlink_to(path.readlink())
                    elif path.is_file() and path.stat().st_size > LARGE_BYTES:
                        mounts[f"/workspace/{inside / path.name}"] = path
                    elif path.is_file() and (keeps_private or not _is_private(path)):
                        shutil.copy(path, copy / inside)
        mounts = dict(list(mounts.items())[:MOST_MOUNTS])
        for target in mounts:  # The engine would make them as root.
            (copy / target.removeprefix("/workspace/")).touch()
        for name, content in ported.items():
            write_atomically(copy / name, content)
        return mounts


def _is_private(path: Path) -> bool:
    with path.open("rb") as stream:
        return bool(rule_by_name(path.name) or rule_by_content(stream))


def _entry_result(
    target: Target, reach: Reach, start: _Start, found: Mapping[Use, Problem], is_optional: bool
) -> EntryResult:
    problems: dict[str, Problem] = {}
    for use in sorted((each for each in reach.uses if each in found), key=lambda each: each.need != "always"):
        problem = found[use]
        if problem.cause == "module-missing" and use.need in ("maybe", "optional"):
            continue
        is_in_the_way = use.need == "always" or (problem.cause != "module-missing" and use.need == "later")
        is_in_the_way |= not use.is_import and reach.files[use.file] == "always" and use.need != "optional"
        place, severity = f"{use.file}:{use.line}", "error" if is_in_the_way else "warning"
        problems.setdefault(problem.message, structs.replace(problem, place=place, severity=severity, name=use.name))
    if start.problem and not any(
        each.place == start.problem.place and each.severity == "error" for each in problems.values()
    ):
        problems[start.problem.message] = start.problem
    elif not start.problem and (not start.reached or start.signal not in ("", "SIGALRM")):
        ending = (
            "Its imports did not finish in time."
            if start.signal == "SIGALRM"
            else f"Python ended with {start.signal or 'no error'} as it started."
        )
        problems[ending] = Problem("start-fails", ending, target.path)
    return EntryResult(
        target.path, target.command, is_optional, start.reached, start.stopped_for, tuple(problems.values())
    )


def _evidence(entry: EntryResult) -> str:
    stop = f", and stops for want of {entry.stopped_for}" if entry.stopped_for else ""
    return f"`{entry.command}` gets through {entry.reached}{stop}"


def _findings(repaired: Repaired, running: set[str], uses: Sequence[Use], build: Record) -> list[Finding]:
    needed = {rule.name for rule in rules() if rule.at_run_time}
    findings = [
        Finding("not-ported", f"{each.file}:{each.line} uses a function that was removed.", each.advice)
        for each in repaired.refusals
        if each.name in needed and each.file in running
    ]
    loads = [use for use in uses if use.name.startswith("torch.load(") and "weights_only=" not in use.name]
    if loads and numbers(build.versions.get("torch", "0")) >= (2, 6):
        message = f"torch.load ({loads[0].file}:{loads[0].line}) now refuses checkpoints that hold more than tensors."
        findings.append(Finding("torch-load", message, TORCH_LOAD_FIX))
    return findings


def _require_starts(results: Sequence[EntryResult], repaired: Repaired) -> None:
    for entry in (each for each in results if not (each.starts or each.is_optional)):
        problem = next(each for each in entry.problems if each.severity == "error")
        advice = (each.advice for each in repaired.refusals if f"{each.file}:{each.line}" == problem.place)
        message = f"`{entry.command}` does not start. {problem.place}: {problem.message}"
        raise StepFailed(
            Verdict("failed", problem.cause, message, next(advice, FIXES.get(problem.cause, PORT_BY_HAND)), [])
        )
