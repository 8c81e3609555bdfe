"""Rehearses nightly.yml: its own commands, each job in a new folder and with none of the others' images."""

import json
import os
import re
import shlex
import shutil
from contextlib import nullcontext
from datetime import datetime, timezone

import pytest
import yaml

from matrixbuild.files import SHIPPED
from support import mirror
from support.images import shell

pytestmark = pytest.mark.xdist_group("cleaning")  # The probe job ends with `clean`.
JOBS = yaml.safe_load((SHIPPED / ".github/workflows/nightly.yml").read_text())["jobs"]


def commands(job):
    scripts = "\n".join(step["run"] for step in JOBS[job]["steps"] if "id" in step and "run" in step)
    return re.findall(r"matrixbuild ([a-z]+ -f [^>)\n]*)", scripts)


@pytest.fixture
def night(project, repository, engine, tiny_base, monkeypatch, tmp_path_factory):
    packages = tmp_path_factory.mktemp("moving")
    mirror.add_wheel(packages, "helper", "1.0")
    mirror.add_source(packages, "demo", "1.0", "ANSWER = 41\n")
    definition = project.folder / "templates/checks/demo/check.yaml"
    definition.write_text(re.sub(r", sha256: \w+", "", definition.read_text()))
    project.matrix("demo", gcc="[10, 11]")
    project.probe("demo", "import demo, helper; assert helper.__version__ == '1.0'", on_gpu="probe")

    def job(name, **variables):
        project.forget_images(engine)
        runner = tmp_path_factory.mktemp(name)
        checkout = shutil.copytree(project.folder, runner / "checkout")
        with monkeypatch.context() as patch, project.pretended_gpu() if name == "probe" else nullcontext():
            patch.chdir(checkout)
            for variable, value in {"RUNNER_TEMP": runner, "MATRIXBUILD_CACHE": runner / "cache", **variables}.items():
                patch.setenv(variable, str(value))
            words = [[os.path.expandvars(word) for word in shlex.split(line)] for line in commands(name)]
            results = {each[0]: project.cli(*each) for each in words}
        assert "clean" not in results or not project.images(engine)
        return results, runner

    def run():
        started = datetime.now(timezone.utc).isoformat()
        shards = [each["shard"] for each in json.loads(job("plan")[0]["plan"].out)["include"]]
        assert shards == ["1/2", "2/2"]
        codes = [job(name, SHARD=shard)[0]["run"].code for name in ("build", "probe") for shard in shards]
        return (codes, *job("publish", STARTED=started))

    with mirror.serve(packages) as server:
        settings = {"MATRIX": "matrix.yaml", "ARCHS": "7.5,8.0", "ACCEPT": "verified", "REGISTRY": repository}
        settings |= {"STAGING": f"{repository}-staging", "MATRIXBUILD_BASE_IMAGE": tiny_base}
        for variable, value in (
            settings | {"MATRIXBUILD_PYPI_MIRROR": server.url, "MATRIXBUILD_MIN_DISK": "1"}
        ).items():
            monkeypatch.setenv(variable, value)
        run.packages = packages
        yield run


def test_a_good_night_publishes_and_a_planted_break_is_named(night, project, repository, guarded_registry, engine):
    codes, last, runner = night()
    assert (codes, [result.code for result in last.values()]) == ([0] * 4, [0] * 5), last
    assert len(last["publish"].out.splitlines()) == 4
    assert f"docker pull {repository}@sha256:" in (runner / "site/index.html").read_text()
    assert list(runner.glob("site/wheels/*/demo/*.whl"))
    tags = guarded_registry.tags(repository)

    project.forget_images(engine)
    image = project.cli("pull", "--json", "--registry", repository, "--check", "demo", "--gpu", "T4").json["image"]
    assert shell(engine, image, "python -c 'import demo; print(demo.ANSWER)'") == (0, "42")

    mirror.add_wheel(night.packages, "helper", "2.0")
    codes, last, _ = night()
    assert (codes, last["publish"].code, last["diff"].code) == ([1] * 4, 0, 1)
    assert "## Newly failing" in last["diff"].out and "helper (check): 1.0 to 2.0" in last["diff"].out
    assert guarded_registry.tags(repository) | {"catalogue": ""} == tags | {"catalogue": ""}
    assert project.cli("pull", "--json", "--registry", repository, "--check", "demo").json["image"] == image
