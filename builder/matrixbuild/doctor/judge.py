"""Finds the faults in a machine's hardware and toolchain, by the same rules as `explain` and `diagnose`."""

import io
import re
from collections.abc import Iterator
from contextlib import suppress

from ..compat.constraints import Constraints
from ..compat.gpu_names import gpu_arch
from ..compat.knowledge import Knowledge
from ..compat.query import Query
from ..compat.solve import Solution, solve
from ..diagnose.diagnosis import diagnose
from ..diagnose.rules import rules
from ..engine.protocol import CDI_ADVICE
from ..util.errors import InputError
from ..util.findings import SEVERITIES, Finding, Severity
from ..util.resources import GB, affordable_jobs
from ..util.versions import below, major, numbers, read_archs, runs_on, series, torch_runs_on
from .machine import Machine, Program


def known(severity: Severity, cause: str, message: str) -> Finding:
    return Finding(cause, message, rules()[cause].fix, severity)


def explained(output: str, what: str, cause: str, fix: str, knowledge: Knowledge) -> Finding:
    for finding in diagnose(io.BytesIO(output.encode()), knowledge.facts).findings:
        return Finding(finding.rule.cause, f"{what}: {finding.hit.text}", finding.fix, "error")
    return Finding(cause, f"{what}: {output.splitlines()[-1]}", fix, "error")


def judge(machine: Machine, knowledge: Knowledge) -> list[Finding]:
    """The gravest first; within a severity, causes before what follows from them."""
    findings = [*toolkit(machine), *python(machine, knowledge), *versions(machine, knowledge), *compilers(machine)]
    findings += [*gpu(machine, knowledge), *capacity(machine), *engine(machine)]
    return sorted(findings, key=lambda finding: SEVERITIES.index(finding.severity))


def recommend(machine: Machine, knowledge: Knowledge) -> Solution | None:
    wanted = Query(gpu=arch_of(machine, knowledge), driver=machine.gpu.driver if machine.gpu else None)
    return next(iter(solve(Constraints(wanted), knowledge, 1)), None)


COMPILE_DISK, IMAGE_DISK = 5 * GB, 20 * GB


def arch_of(machine: Machine, knowledge: Knowledge) -> str | None:
    with suppress(InputError):
        return machine.gpu.arch or gpu_arch(machine.gpu.name, knowledge.facts) if machine.gpu else None
    return None


def gpu(machine: Machine, knowledge: Knowledge) -> Iterator[Finding]:
    listed, arch = machine.variables.get("TORCH_CUDA_ARCH_LIST"), arch_of(machine, knowledge)
    if machine.driver_fault:
        yield explained(
            machine.driver_fault, "nvidia-smi fails", "gpu-not-exposed", rules()["gpu-not-exposed"].fix, knowledge
        )
    elif machine.gpu is None:
        yield known("note", "gpu-not-exposed", "There is no GPU, so extensions can be compiled but not run.")
    elif machine.variables.get("CUDA_VISIBLE_DEVICES") == "-1":
        yield Finding("gpu-not-exposed", "CUDA_VISIBLE_DEVICES hides every GPU.", "Unset it.", "warning")
    if machine.gpu is None and machine.nvcc and not listed:
        yield known(
            "warning", "arch-list-empty", "With no GPU and no TORCH_CUDA_ARCH_LIST, torch has nothing to compile for."
        )
    flags = " ".join(machine.python.torch_archs) if machine.python else ""
    if arch and flags:
        with suppress(InputError):
            if listed and not any(runs_on(each, arch) for each in read_archs(listed)):
                message = f"TORCH_CUDA_ARCH_LIST is {listed}, and none of that runs on this GPU."
                yield Finding("no-kernel-image", message, f"export TORCH_CUDA_ARCH_LIST={arch}", "error")
        if not torch_runs_on(flags, arch):
            yield known("error", "no-kernel-image", f"This torch holds no code for architecture {arch}.")


def capacity(machine: Machine) -> Iterator[Finding]:
    asked = machine.variables.get("MAX_JOBS", "")
    jobs = int(asked) if asked.isdecimal() else machine.cores + 2  # What ninja takes by itself.
    affordable = affordable_jobs(jobs, machine.memory_bytes)
    if affordable < jobs:
        message = f"{jobs} compilers at once may need more than this machine's {machine.memory_bytes / GB:.0f} GB."
        yield Finding("out-of-memory", message, f"export MAX_JOBS={affordable}", "warning")
    if machine.free_bytes < COMPILE_DISK:
        yield known("warning", "disk-full", f"The temporary folder has {machine.free_bytes / GB:.1f} GB free.")


def engine(machine: Machine) -> Iterator[Finding]:
    state = machine.engine
    if state is None:
        message = "No container engine answers. `matrixbuild run --prefix DIR` builds in a folder, and needs none."
        yield known("note", "engine", message)
        return
    if state.name == "docker" and not state.has_buildx:
        yield known("warning", "buildx-missing", "The engine has no buildx.")
    if machine.gpu and not state.has_gpu_runtime:
        message, fix = "Containers cannot use the GPU.", "Install the NVIDIA Container Toolkit."
        if state.name == "podman":
            message, fix = "No CDI file in /etc/cdi or /var/run/cdi offers the GPU.", f"For Podman, {CDI_ADVICE}."
        yield Finding("gpu-not-exposed", message, fix, "warning")
    if state.free_bytes is not None and state.free_bytes < IMAGE_DISK:
        yield known("warning", "disk-full", f"The engine's disk has {state.free_bytes / GB:.0f} GB free.")


def _named(program: Program) -> str:
    return f"{program.path} ({program.version or 'unknown version'})"


def _fit(version: str, wanted: str | None) -> tuple[object, ...]:
    return version == wanted, bool(wanted and major(version) == major(wanted)), numbers(version)


def toolkit(machine: Machine) -> Iterator[Finding]:
    nvcc, home = machine.nvcc, machine.cuda_home
    if nvcc is None:
        dangling = f" /usr/local/cuda points at {machine.default_link}, which has none." if machine.default_link else ""
        missing = f"CUDA_HOME is {home}, which has no bin/nvcc." if home else f"There is no nvcc.{dangling}"
        yield known("error", "cuda-home-missing", missing)
        return
    if nvcc.version is None:
        yield known("error", "cuda-home-missing", f"{nvcc.path} does not run.")
        return
    everyone = [*machine.nvccs, *filter(None, [machine.cuda_home_nvcc, machine.default_nvcc])]
    others = [each for each in everyone if each.version and each.version != nvcc.version]
    wanted = machine.python.torch_cuda if machine.python else None
    # The one that suits torch best, else the newest, is taken as the one that the user means.
    meant = max([nvcc, *others], key=lambda each: _fit(each.version or "", wanted))
    use = f"export CUDA_HOME={meant.home} PATH={meant.home}/bin:$PATH"
    if meant is not nvcc:
        stale = below(nvcc.version, meant.version or "")
        why = "CUDA_HOME names it" if home else "it is first on PATH"
        message = f"{_named(nvcc)} shadows {_named(meant)}, because {why}."
        severity: Severity = (
            "error" if wanted and (below(nvcc.version, wanted) or major(nvcc.version) != major(wanted)) else "warning"
        )
        yield Finding("nvcc-too-old" if stale else "multiple-nvcc", message, use, severity)
    elif machine.nvccs and machine.nvccs[0].version != nvcc.version:
        message = f"torch uses {_named(nvcc)} from CUDA_HOME, but CMake and make find {_named(machine.nvccs[0])} first."
        yield Finding("multiple-nvcc", message, use, "warning")
    elif others:
        yield Finding(
            "multiple-nvcc", f"{_named(nvcc)} wins over {_named(others[0])}.", f"To keep it so: {use}", "note"
        )
    conda = machine.python and machine.python.conda_cuda
    if conda and major(conda) != major(nvcc.version):
        message = f"conda's CUDA libraries are {conda}, and nvcc is {nvcc.version}."
        yield Finding("cuda-torch-mismatch", message, f"Use an nvcc of CUDA {series(conda)}.", "warning")


def compilers(machine: Machine) -> Iterator[Finding]:
    for variable, default, program in (("CC", "gcc", machine.cc), ("CXX", "c++", machine.cxx)):
        if program is None:
            where = f"{variable} is {machine.variables[variable]}, which" if variable in machine.variables else default
            yield known("error", "compiler-missing", f"{where} is not there.")
    cc, cxx = machine.cc, machine.cxx
    if cc and cxx and cc.version and cxx.version and major(cc.version) != major(cxx.version):
        message = f"nvcc would use {_named(cc)}, and C++ files {_named(cxx)}."
        yield Finding("version-mismatch", message, "Set CC and CXX to the same GCC.", "warning")
    if not machine.has_ninja:
        yield known("warning", "ninja-missing", "There is no ninja, which just-in-time builds need.")


def python(machine: Machine, knowledge: Knowledge) -> Iterator[Finding]:
    environment = machine.python
    if environment is None:
        yield Finding("python-missing", "There is no Python 3 on PATH.", "Activate one, or give --python.", "error")
        return
    if not environment.has_headers:
        fix = f"Install them, like `apt install python{series(environment.version)}-dev`."
        yield Finding("python-headers-missing", f"{environment.path} has no Python.h.", fix, "error")
    if crash := environment.torch_crash:
        yield explained(
            crash, "import torch fails", "torch-import", "Reinstall torch in a clean environment.", knowledge
        )
    elif "torch" not in environment.packages:
        yield Finding("torch-missing", f"{environment.path} has no torch.", "Install it, or give --python.", "warning")
    elif not environment.torch_cuda:
        yield known("error", "torch-cpu-only", f"torch {environment.packages['torch']} was built without CUDA.")
    torch = _release(environment.packages.get("torch"))
    torch_facts = knowledge.facts.torch_series(torch)
    for companion in torch_facts.companions if torch_facts else ():
        name, _, limit = companion.partition("<")
        installed = environment.packages.get(name)
        if limit and installed and not below(installed, limit):
            cause = "numpy-abi" if name == "numpy" else "setuptools-too-new"
            message = f"{name} {installed} is newer than torch {torch} is known to work with."
            yield Finding(cause, message, f'pip install "{companion}"', "warning")
    if torch and "setuptools" not in environment.packages:
        yield Finding(
            "setuptools-missing", "torch needs setuptools to build extensions.", "pip install setuptools", "error"
        )


def _release(version: str | None) -> str | None:
    """2.5.1 from 2.5.1.post303 or 2.5.1+cu118."""
    found = re.match(r"\d+\.\d+(?:\.\d+)?", version or "")
    return found[0] if found else None


def versions(machine: Machine, knowledge: Knowledge) -> Iterator[Finding]:
    environment, gpu = machine.python, arch_of(machine, knowledge)
    packages = environment.packages if environment else {}
    try:
        archs = tuple(read_archs(machine.variables.get("TORCH_CUDA_ARCH_LIST", "")))
    except InputError:
        archs = ()  # Unset, or names such as Ampere, which torch expands itself.
    # What is installed exists, so the rules on which wheels exist are left out.
    about_wheels = (
        ("torch-variant-missing", "no-kernel-image")
        if environment and environment.torch_archs
        else ("torch-variant-missing",)
    )
    seen = set()
    for compiler in (machine.cc, machine.cxx):
        query = Query(
            gcc=compiler.version if compiler else None,
            cuda=machine.nvcc.version if machine.nvcc else None,
            torch=_release(packages.get("torch")) if environment and environment.torch_cuda else None,
            torch_cuda=environment.torch_cuda if environment else None,
            torchvision=_release(packages.get("torchvision")),
            archs=archs,
            gpu=gpu,
            driver=machine.gpu.driver if machine.gpu else None,
        )
        for reason in knowledge.rules.reasons(query):
            if reason.cause not in about_wheels and reason not in seen:
                seen.add(reason)
                severity: Severity = (
                    "error"
                    if reason.verdict == "incompatible"
                    else "warning"
                    if reason.verdict == "warning"
                    else "note"
                )
                yield Finding(reason.cause, reason.message, reason.fix, severity)
