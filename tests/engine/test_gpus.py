"""The GPU road, on made-up machines. The engine and its device request are real; the driver runs no kernel."""

import json
import shlex
import subprocess
from dataclasses import replace

import pytest

from matrixbuild.compat.resolve import torch_build
from matrixbuild.util.files import SHIPPED
from matrixbuild.workspace.folder import Workspace
from support import machines, stand_ins
from support.engines import only_on
from support.machines import MACHINES

pytestmark = pytest.mark.xdist_group("gpus")  # They share one engine.

WORKSPACE = Workspace.find(SHIPPED / "matrix.yaml")
SHIPPED_IDS = [each.id for each in WORKSPACE.matrix.combinations]

# Fails as torch does on a GPU that it has no code for, and otherwise at the stand-in's refusal to launch.
PROBE = """\
import ctypes, torch
from probekit import main

def on_gpu(probe):
    driver, major, minor = ctypes.CDLL("libcuda.so.1"), ctypes.c_int(), ctypes.c_int()
    assert driver.cuInit(0) == 0
    driver.cuDeviceGetAttribute(ctypes.byref(major), 75, 0), driver.cuDeviceGetAttribute(ctypes.byref(minor), 76, 0)
    flags = [flag.split("_") for flag in torch._C._cuda_getArchFlags().split()]
    oldest = {"sm": major.value * 10, "compute": 70}
    if not any(oldest[kind] <= int(arch) <= major.value * 10 + minor.value for kind, arch in flags):
        raise RuntimeError("CUDA error: no kernel image is available for execution on the device")
    if driver.cuLaunchKernel():
        raise RuntimeError("CUDA error: CUDA driver is a stub library")
    probe.shown("a kernel ran")

main(lambda probe: probe.shown("it ran"), on_gpu)
"""
# What makes a tiny image measure as the real one, with the driver library and the gate of NVIDIA's base.
STAGE = """\
RUN mkdir -p /own /usr/local/cuda-{cuda}/compat && touch /usr/local/cuda-{cuda}/compat/libcuda.so.{driver} && cd /own \\
    && printf '#!/bin/sh\\necho "release {cuda}, V{cuda}.1"\\n' >nvcc && chmod 755 nvcc \\
    && printf '%s\\n' 'from types import SimpleNamespace as S' \\
        '__version__, version = "{torch}", S(cuda="{torch_cuda}")' \\
        '_C = S(_GLIBCXX_USE_CXX11_ABI=0, _cuda_getArchFlags=lambda: "{archs}")' \\
        >"$(python -c 'import site; print(site.getsitepackages()[0])')/torch.py"
ENV PATH=/own:$PATH NVIDIA_REQUIRE_CUDA="cuda>={cuda}"
"""


def torch_archs(combination):
    """As measured in the real image, else as the facts have them."""
    recorded = WORKSPACE.history.relevant(combination.id)
    if measured := [each.versions["torch_archs"] for each in recorded if "torch_archs" in each.versions]:
        return measured[-1]
    archs = WORKSPACE.facts.wheel_archs[torch_build(combination, WORKSPACE.facts).variant]
    return " ".join(f"sm_{arch.replace('.', '')}" for arch in archs)


@pytest.fixture(scope="module")
def gpu_engine(engine, tiny_base):
    with machines.gpu_engine(engine) as running:
        running.load(engine, tiny_base)
        yield running


@pytest.fixture
def on(project, gpu_engine, monkeypatch):
    """Runs on a machine, with the shipped matrix's versions in tiny images."""
    lines = []
    for each in WORKSPACE.matrix.combinations:
        torch, driver = torch_build(each, WORKSPACE.facts), WORKSPACE.facts.toolkit(each.cuda).driver
        versions = {"cuda": each.cuda, "torch": torch.version, "torch_cuda": torch.cuda, "archs": torch_archs(each)}
        lines += [f'{{% if combination.id == "{each.id}" %}}', STAGE.format(driver=driver, **versions), "{% endif %}"]
    project.stage("gcc", "\n".join(lines))
    project.write("matrix.yaml", (SHIPPED / "matrix.yaml").read_text() + "checks: [gate]\n")
    project.write("templates/checks/gate/probe.py", PROBE)
    project.flags = [*project.flags[:6], *project.flags[8:]]  # Without --arch.

    def run(machine, *more, visible=None, text=False):
        gpu_engine.become(MACHINES.get(machine, machine), monkeypatch)
        if visible is not None:
            monkeypatch.setenv("CUDA_VISIBLE_DEVICES", visible)
        return project.cli("run", *project.flags, *more) if text else project.run(*more)

    return run


RUNS, OLD, NEW, DRIVER = "gpu-not-exposed", "gpu-too-old", "gpu-too-new", "driver-too-old"
# For A, B, C and the three others with a torch up to CUDA 11.7; 11.8 from conda-forge; 12.4; 12.8; 13.
# RUNS: the probe was started, and got as far as the stand-in's refusal.
EXPECTED = {
    "V100": (RUNS, RUNS, RUNS, RUNS, OLD),
    "T4": (RUNS, RUNS, RUNS, RUNS, RUNS),
    "A100": (RUNS, RUNS, RUNS, RUNS, RUNS),
    "MIG slice": (RUNS, RUNS, RUNS, RUNS, RUNS),
    "RTX 3090": (RUNS, RUNS, DRIVER, DRIVER, DRIVER),
    "RTX 4090": (RUNS, RUNS, RUNS, RUNS, DRIVER),
    "H100": (NEW, RUNS, RUNS, RUNS, RUNS),
    "RTX 5090": (NEW, RUNS, NEW, RUNS, RUNS),
}
COLUMNS = [0, 0, 0, 0, 0, 0, 1, 2, 2, 3, 3, 4, 4, 4, 3]


@pytest.mark.parametrize(
    "ids",
    [pytest.param(SHIPPED_IDS, marks=pytest.mark.slow), [SHIPPED_IDS[1], SHIPPED_IDS[12]]],
    ids=["all", "an old and a new one"],
)
def test_no_machine_fails_a_shipped_combination_and_none_is_verified_by_a_stand_in(on, project, ids):
    for name, machine in MACHINES.items():
        rows = {row["id"]: row for row in on(name, *(f"--only={id}" for id in ids)).json["results"]}
        expected = {id: EXPECTED[name][column] for id, column in zip(SHIPPED_IDS, COLUMNS, strict=True)}
        assert {id: row["cause"] for id, row in rows.items()} == {id: expected[id] for id in ids}, name
        for id, row in rows.items():
            assert (row["gpu"], row["driver"]) == (machine.name, machine.driver)
            assert row["status"] == ("error" if expected[id] == RUNS else "compiled")
            if row["status"] == "compiled":
                assert expected[row["fix"].split("--only ")[1].rstrip("`.")] == RUNS, (name, row["fix"])
    current = project.cli("results", "--json").json["results"]
    assert {row["status"] for row in current if row["id"] in ids} == {"compiled"}


@pytest.mark.parametrize(
    ("machine", "visible", "flags", "number"),
    [
        ("A100", None, [], 0),
        ("A100", "2,3", [], 2),
        ("A100", MACHINES["A100"].id(3), [], 3),
        ("A100", "2", ["--device", "1"], 1),
        ("MIG slice", None, [], 0),
        ("MIG slice", MACHINES["MIG slice"].id(1), [], 1),
    ],
)
def test_only_the_users_own_card_is_requested(on, gpu_engine, machine, visible, flags, number):
    assert on(machine, "--only", "B", *flags, visible=visible).row("gate")["gpu"] == MACHINES[machine].name
    assert gpu_engine.requested() == {MACHINES[machine].id(number)}


@pytest.mark.parametrize("visible", ["", "-1", "NoDevFiles", "7"])
def test_a_user_with_no_card_gets_nobody_elses(on, gpu_engine, visible):
    result = on("A100", "--only", "B", visible=visible)
    assert (result.code, result.row("gate")["gpu"], gpu_engine.requested()) == (0, None, set())
    assert "There is no GPU to use" in result.err


def test_a_device_that_is_not_there_is_an_error(on):
    assert on("A100", "--only", "B", "--device", "7").code == 3
    assert on("A100", "--only", "B", "--device", "0,1").code == 2


def test_a_cdi_file_that_lacks_the_card_is_named_and_no_other_card_is_taken(on, project, engine, gpu_engine):
    only_on("podman", engine)
    on("A100", "--only", "B", visible="")
    gpu_engine.offer("all", "0", "1")  # As older toolkits write it.
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CUDA_VISIBLE_DEVICES", "1")
        result = project.run("--only", "B")
    assert (result.code, result.row("gate")["gpu"], gpu_engine.requested()) == (0, None, set())
    assert f"no CDI file names {MACHINES['A100'].id(1)}: run `sudo nvidia-ctk cdi generate" in result.err


WSL = replace(MACHINES["RTX 4090"], cards=3, is_wsl=True)
TELLS_ITS_GPU = """\
import find_gpu
from probekit import main, require
main(lambda probe: probe.shown("it ran"), lambda probe: require(False, "x", find_gpu.first_gpu()["id"]))
"""


@pytest.mark.parametrize(("visible", "flags", "number"), [(None, [], 0), ("2", [], 2), (None, ["--device", "1"], 1)])
def test_on_wsl2_a_probe_runs_on_the_users_own_card(on, project, visible, flags, number):
    project.write("templates/checks/gate/probe.py", TELLS_ITS_GPU)
    assert on(WSL, "--only", "B", *flags, visible=visible).row("gate")["message"] == WSL.id(number)


def test_require_gpu_is_not_content_with_a_gpu_that_verified_nothing(on):
    assert on("H100", "--only", "B").code == 0
    result = on("H100", "--only", "B", "--require-gpu")
    assert (result.code, result.statuses) == (3, {"gate": "compiled"})
    assert "Nothing could be verified" in result.err


def test_a_drivers_error_is_named_and_is_no_verdict(on):
    result = on(replace(MACHINES["T4"], error=802), "--only", "B")
    assert (result.code, result.statuses) == (0, {"gate": "compiled"})
    assert "error 802" in result.err


@pytest.mark.parametrize(("machine", "number"), [(MACHINES["RTX 3090"], 0), (WSL, 2)], ids=["Linux", "WSL2"])
def test_the_closing_line_starts_the_image_on_the_same_card_when_it_is_pasted(
    on, project, monkeypatch, machine, number
):
    project.write("templates/checks/gate/probe.py", "from probekit import main\nmain(lambda p: p.shown('it ran'))")
    line = on(machine, "--only", "B", visible=str(number), text=True).out.splitlines()[-1]
    monkeypatch.delenv("DOCKER_HOST")
    script = (SHIPPED / "templates/runtime/find_gpu.py").read_text()
    pasted = f"{line.replace(' -it', '')} python -c {shlex.quote(script)} /dev/stdout"
    seen = json.loads(subprocess.check_output(pasted, shell=True))
    assert (seen["id"], seen["cuda"]) == (machine.id(number), machine.cuda)


def test_a_host_is_probed_on_the_users_own_card(on, project, gpu_engine, monkeypatch, tmp_path):
    stand_ins.write(tmp_path / "bin", tmp_path / "modules")
    gpu_engine.become(replace(MACHINES["T4"], cards=2), monkeypatch)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"), prepend=":")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "modules"))
    project.write("templates/checks/gate/check.yaml", "{description: x, prebuilt: true}")
    project.probe("gate", "import os; seen = os.environ['CUDA_VISIBLE_DEVICES']; require(not seen, 'x', seen)", "probe")
    assert project.verify("--host", "--device", "1").row("gate")["message"] == MACHINES["T4"].id(1)
