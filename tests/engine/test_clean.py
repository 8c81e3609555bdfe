import uuid
from pathlib import Path

import pytest

from matrixbuild.engine import download_cache
from matrixbuild.engine.protocol import BuildRequest
from support.engines import is_podman
from support.images import build_file

pytestmark = pytest.mark.xdist_group("cleaning")  # `clean` prunes the engine's cache, which these look at.


def cached_steps(engine):
    if is_podman(engine):
        ids = {each["Id"] for each in engine.program.ask("images")}
        return str([image["History"] for image in engine.program.ask("image", "inspect", *ids)])
    return " ".join(record["Description"] for record in engine.client.api.df()["BuildCache"])


def test_clean_frees_what_the_tool_made_and_nothing_else(project, engine, tiny_base, tmp_path):
    ours, theirs = uuid.uuid4().hex, uuid.uuid4().hex
    project.stage("gcc", f"{{{{ run_online() }}}} run touch /{ours}")
    project.run("--full")
    records = project.records()
    project.write("images/wheels/mine.txt", "kept")
    project.write("theirs/Dockerfile", f"FROM {project.tag}\nRUN touch /{theirs}\n")
    derived = f"matrixbuild-custom:{theirs}"
    build_file(engine, tmp_path / "theirs/Dockerfile", derived)

    listed = project.cli("clean", "--dry-run", "--json").json
    assert sorted(listed["images"]) == [project.tag, f"{project.tag}-full"]
    assert engine.image(project.tag) and list(tmp_path.glob("images/wheels/*/*.whl"))

    assert project.cli("clean").code == 0
    assert not engine.image(project.tag) and not engine.image(f"{project.tag}-full")
    assert engine.image(derived) and engine.image(tiny_base) and theirs in cached_steps(engine)
    assert [path.name for path in tmp_path.glob("images/wheels/*")] == ["mine.txt"]
    assert project.records() == records


@pytest.mark.parametrize(
    ("on_top", "options"),
    [("", []), ("COPY setup/install.sh /copied\n{{ run_online() }} run true", []), ("", ["--full"])],
    ids=["alone", "under a copy", "as the base of a full image"],
)
def test_clean_frees_the_cached_layers_too(project, engine, on_top, options):
    ours = uuid.uuid4().hex
    if not options:
        project.matrix("gate")
    project.stage("gcc", f"{{{{ run_online() }}}} run dd if=/dev/zero of=/{ours} bs=1M count=5\n{on_top}")
    project.run(*options)
    assert ours in cached_steps(engine)
    assert project.cli("clean", "--json").json["layer_bytes"] >= 5 * 2**20
    assert ours not in cached_steps(engine)
    # The engine can call a layer freed while a record of size 0 still holds it. Only root sees this folder.
    assert not list(Path(engine.client.info()["DockerRootDir"]).glob(f"overlay2/*/diff/{ours}"))
    assert "sh /setup/tools.sh" in cached_steps(engine)


def test_a_live_run_is_left_alone_and_a_killed_ones_container_is_removed(project, engine):
    project.matrix("gate")
    project.probe("gate", "import time; print('sleeping'); time.sleep(600)")
    with project.started() as process:
        project.wait_for(process, lambda: project.logged("sleeping"))
        answer = project.cli("clean", "--json").json
        assert (answer["containers"], answer["images"]) == ([], [])
    assert project.scratch()
    project.probe("gate", "pass")
    assert project.redone()[1] == {"gate probe"}
    assert not engine.client.containers.list(all=True, filters={"label": f"matrixbuild.pid={process.pid}"})
    assert not project.scratch()


def test_the_download_cache_is_measured_and_trimmed_oldest_first(project, engine, tiny_base, monkeypatch):
    cache = f"matrixbuild-test-{project.python}"  # The real one is not this test's to empty.
    monkeypatch.setattr(download_cache, "DOCKERFILE", download_cache.DOCKERFILE.replace("matrixbuild-downloads", cache))

    def in_cache(script):
        lines = []
        step = f"RUN --mount=type=cache,id={cache},target=/downloads cd /downloads && {script}; exit 1"
        project.write("context/Dockerfile", f"FROM {tiny_base}\n{step}\n")
        engine.build(BuildRequest(project.folder / "context/Dockerfile", "unbuilt", {}), {}, True, lines.append)
        return "\n".join(lines)

    files = {"uv/archive-v0/old/a.dist-info/RECORD": 2020, "apt/new.deb": 2024, "conda/middle.conda": 2022}
    made = (
        f"install -D /dev/null {name}; fallocate -l 1M {name}; touch -ad {year}-01-01 {name}"
        for name, year in files.items()
    )
    in_cache("; ".join(made))
    assert download_cache.trim_downloads(engine, tiny_base, None) // 2**20 == 3
    assert download_cache.trim_downloads(engine, tiny_base, 1.5 * 2**20) // 2**20 == 1
    assert "left: ./apt/new.deb\n" in in_cache("echo left: $(find . -type f)") + "\n"
    download_cache.trim_downloads(engine, tiny_base, 0)


def test_a_dry_run_says_where_the_disk_went(project):
    project.run("--check", "gate")
    uses = project.cli("clean", "--dry-run", "--json").json["disk"]
    assert any(each["what"].startswith(project.tag) and each["bytes"] > 10**8 for each in uses)
