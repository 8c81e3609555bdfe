import json
import shutil
import uuid

import pytest

from support import mirror
from support.images import shell


@pytest.fixture
def own_index(project, tmp_path_factory):
    folder = tmp_path_factory.mktemp("moving")
    for name in ("extra", "helper"):
        mirror.add_wheel(folder, name, "1.0")
    mirror.add_conda_package(folder / "conda", "tiny")
    with mirror.serve(folder) as server:
        project.flags += ["--pypi-mirror", server.url, "--conda-mirror", f"{server.url}/conda"]
        yield folder


def test_builds_follow_the_lock_until_it_is_upgraded(project, own_index, engine):
    project.matrix("gate", more="pip: [extra]")
    project.stage("gcc", '{{ run_online(lock=locks.get("conda-gcc")) }} conda /opt/gcc tiny')
    project.write("templates/checks/gate/check.yaml", "{description: x, packages: [helper]}")
    project.probe("gate", "import helper; p.shown(helper.__version__); require(helper.__version__ != '3.0', 'x', 'y')")
    (tag,) = project.run().json["images"]
    (path,) = project.folder.glob("images/*/lock.custom.json")
    first = path.read_text()
    assert "127.0.0.1" not in first and "://" not in first

    def held():
        return shell(engine, tag, "python -c 'import extra; print(extra.__version__)'; ls /opt/gcc/conda-meta/*.json")[
            1
        ]

    for name in ("extra", "helper"):
        mirror.add_wheel(own_index, name, "2.0")
    mirror.add_conda_package(own_index / "conda", "tiny", "2.0")
    engine.client.images.remove(tag)
    shutil.rmtree(project.folder / "cache")
    assert project.run().row("gate")["evidence"][0] == "1.0"
    assert (held(), path.read_text()) == ("1.0\n/opt/gcc/conda-meta/tiny-1.0-0.json", first)

    assert project.run("--upgrade").row("gate")["evidence"][0] == "2.0"
    assert held() == "2.0\n/opt/gcc/conda-meta/tiny-2.0-0.json"
    second = path.read_text()
    assert json.loads(second)["checks"]["gate"]["packages"] == {"helper": "2.0"}
    assert project.redone()[1] == set()

    mirror.add_wheel(own_index, "helper", "3.0")
    assert (project.run("--upgrade").code, path.read_text()) == (1, second)
    assert project.run().code == 0

    wider = second.replace('"extra": "2.0"', '"extra": "2.0", "needless": "1"')
    path.write_text(wider)
    assert (project.redone()[1], path.read_text()) == (set(), wider)

    path.write_text(second.replace('"extra": "2.0"', '"extra": "9.0"'))
    row = project.run().row("build")
    assert (row["status"], row["cause"]) == ("error", "lock-unresolvable")
    path.write_text(second.replace('"extra": "2.0"', '"extra": "2.0; touch x"'))
    result = project.run()
    assert result.code == 2 and "lock.custom.json is damaged" in result.err


@pytest.fixture
def relatives(project, own_index, engine):
    """Runs an entry. Returns a mark that only a new torch layer changes, and the image's version of `helper`."""
    mark = f"touch /{uuid.uuid4()} && cat /proc/sys/kernel/random/uuid >/mark"
    project.stage("torch", '{{ run_online(lock=locks.get("pip")) }} pip helper{{ pip_flags }} && ' + mark)
    project.stage("gcc", "RUN touch /gcc{{ combination.gcc }}")

    def run(*flags, **entry):
        project.matrix("gate", **entry)
        (tag,) = project.run(*flags).json["images"]
        return shell(engine, tag, "cat /mark; python -c 'import helper; print(helper.__version__)'")[1].split()

    return run


@pytest.mark.xdist_group("cleaning")  # On the containerd store, a `clean` beside it would lose its cached steps.
@pytest.mark.parametrize("built", ["unlocked", "locked", "upgraded"])
def test_another_gcc_or_an_added_package_keeps_the_torch_layer(project, relatives, own_index, engine, built):
    first = relatives(*["--upgrade"] * (built == "upgraded"))
    if built == "locked":
        project.forget_images(engine)
        first = relatives()
    mirror.add_wheel(own_index, "helper", "2.0")
    assert relatives(gcc="10") == relatives(more="pip: [extra]") == first
    assert len(list(project.folder.glob("images/*/lock.custom.json"))) == 3
    assert relatives("--force") == first


def test_shared_layers_overrule_neither_a_lock_nor_an_added_package(project, relatives, own_index):
    mirror.add_wheel(own_index, "helper", "2.0")
    mirror.add_wheel(own_index, "extra", "2.0", requires="helper>=2")
    first_mark, _ = relatives()
    lock = project.folder / "images" / project.id / "lock.custom.json"
    older = lock.read_text().replace('"helper": "2.0"', '"helper": "1.0"')
    lock.write_text(older)
    mark, version = relatives()
    assert (mark != first_mark, version, lock.read_text()) == (True, "1.0", older)
    assert relatives(more="pip: [extra]") == [mark, "2.0"]
