import signal
import socket
import subprocess
import sys
import time

import pytest

from matrixbuild.records.model import Gpu
from matrixbuild.run import checker


def closed_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def test_no_engine_is_exit_3_and_nothing_is_written(cli, tmp_path, monkeypatch):
    monkeypatch.setenv("DOCKER_HOST", f"unix://{tmp_path}/none.sock")
    result = cli("--only", "cuda11.8")
    assert result.code == 3
    assert "No container engine answers. Start Docker" in result.err
    assert not list(tmp_path.iterdir())


def test_too_little_disk_is_an_error_and_the_earlier_verdict_stands(project):
    project.matrix("gate")
    project.run()
    result = project.run("--force", "--min-disk", "1000000")
    assert (result.code, result.row("build")["status"], result.row("build")["cause"]) == (3, "error", "disk-full")
    assert "lower --min-disk" in result.row("build")["message"]
    assert project.cli("results", "--json").statuses == {"gate": "compiled"}


def test_no_network_is_an_error_that_names_no_address(project):
    result = project.run("--pypi-mirror", f"http://name:hunter2@127.0.0.1:{closed_port()}/simple")
    assert (result.code, result.statuses) == (3, {"gate": "compiled", "demo": "error"})
    assert result.row("demo")["cause"] == "network"
    stored = str(project.records())
    assert not any(secret in stored for secret in ("hunter2", "127.0.0.1", str(project.folder)))


def test_a_wrong_hash_and_a_patch_that_does_not_apply_are_errors(project, index):
    definition = project.folder / "templates/checks/demo/check.yaml"
    good = definition.read_text()
    definition.write_text(good.replace(index.demo_sha256, "0" * 64))
    assert project.run("--check", "demo").row("demo")["cause"] == "hash-mismatch"
    definition.write_text(good)
    project.write("templates/checks/demo/patches/answer.patch", "--- a/demo.py\n+++ b/demo.py\n@@ -1 +1 @@\n-x\n+y\n")
    row = project.run("--check", "demo").row("demo")
    assert (row["status"], row["cause"]) == ("error", "patch-rejected")


def test_a_hang_and_a_probe_that_shows_nothing_are_errors(project):
    project.matrix("hangs, silent")
    project.write("templates/checks/hangs/check.yaml", "{description: x, timeout_minutes: 0.02}")
    project.probe("hangs", "import time; time.sleep(600)")
    project.write("templates/checks/silent/check.yaml", "{description: x}")
    project.write("templates/checks/silent/probe.py", "")
    rows = project.run().json["results"]
    assert [(row["status"], row["cause"]) for row in rows] == [("error", "timeout"), ("error", "empty-probe")]


def test_a_package_that_cannot_be_resolved_fails_the_build(project):
    project.matrix(more="pip: [extra==9]")
    result = project.run()
    assert (result.code, result.statuses) == (1, {"build": "failed", "gate": "not-run", "demo": "not-run"})
    assert result.row("build")["cause"] == "unresolvable"


def test_a_gpu_that_cannot_be_used_never_gives_verified(project, monkeypatch):
    project.matrix("gate")
    project.probe("gate", "pass", on_gpu="probe")
    if project.run().row("gate")["gpu"]:
        pytest.skip("This engine has a real GPU.")
    monkeypatch.setattr(checker, "find_gpu", lambda *_: Gpu(name="fake", arch="7.5", driver="550"))
    result = project.run()
    assert (result.code, result.row("gate")["cause"]) == (3, "gpu-not-exposed")
    assert project.cli("results", "--json").statuses == {"gate": "compiled"}

    monkeypatch.setattr(checker, "find_gpu", lambda *_: Gpu(name="fake", arch="6.1", driver="550"))
    row = project.run().row("gate")
    assert (row["status"], row["cause"]) == ("compiled", "arch-not-built")


def test_an_interrupt_removes_the_container_and_keeps_finished_work(project, engine):
    project.matrix("gate")
    project.probe("gate", "import time; print('sleeping'); time.sleep(600)")
    process = subprocess.Popen([sys.executable, "-m", "matrixbuild", *project.flags], stderr=subprocess.DEVNULL)
    while not any("sleeping" in log.read_text() for log in project.folder.glob("images/logs/*/*gate*")):
        assert process.poll() is None
        time.sleep(0.1)
    process.send_signal(signal.SIGTERM)
    assert process.wait() == 130
    assert not engine.client.containers.list(all=True, filters={"label": f"matrixbuild.pid={process.pid}"})
    assert [record["status"] for record in project.records().values()] == ["built"]
