"""What users already hold: ids, keys, JSON and files. A failure here means a broken promise, not an outdated test."""

import json
import shutil
import sys
from collections import defaultdict
from dataclasses import asdict
from hashlib import sha256

import msgspec
import pytest

from matrixbuild.matrix.document import Document
from matrixbuild.matrix.load import load_matrix
from matrixbuild.matrix.model import Combination
from matrixbuild.publish.catalogue import Entry
from matrixbuild.records.model import Keys, Record, Wheel
from matrixbuild.util.files import SHIPPED
from matrixbuild.workspace.locks import read_lock
from support.records import H100, record
from support.stored import STORED, Project, install_frozen, registry_with

PLAIN = Combination("3.10", "12", "12.4", "2.5.1", apt=("git",), pip=("scipy",))
VERSIONS = {"python": "3.10.15", "gcc": "12.2.0", "cuda": "12.4", "torch": "2.5.1"}


def stored(name):
    return json.loads((STORED / name).read_text())


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    return install_frozen(tmp_path_factory.mktemp("site"))


@pytest.fixture
def project(site, tmp_path):
    return Project(shutil.copytree(STORED / "project", tmp_path / "project"), site)


def add_records(project, *records):
    folder = project.folder / "images/records" / PLAIN.id
    folder.mkdir()
    for number, each in enumerate(records):
        (folder / f"{number}.json").write_bytes(msgspec.json.encode(each))


def made_up(status, check, **fields):
    return msgspec.structs.replace(record(status, check, combination=PLAIN, **fields), versions=VERSIONS)


# Ids


def test_the_shipped_ids_stay(cli):
    assert {each["id"] for each in cli("plan", "--json").json["combinations"]} >= {
        "cuda11.3-torch1.10.2-py3.8-gcc7.5",
        "cuda11.7-torch2.0.1-py3.9-gcc9.4",
        "cuda11.1-torch1.10.1-py3.9-gcc7.3-mindspore1.5.0",
        "cuda11.2-torch1.10.2-py3.9-gcc7.5-conda",
        "cuda11.8-torch2.0.1-py3.9-gcc9.4-cu117",
        "cuda11.2-torch1.13.1-py3.8-gcc9-cu117",
        "cuda11.8-torch2.5.1-py3.10-gcc11-conda",
        "cuda12.4-torch2.5.1-py3.10-gcc12",
        "cuda12.4-torch2.6.0-py3.11-gcc11",
        "cuda12.8-torch2.8.0-py3.12-gcc13",
        "cuda12.8-torch2.8.0-py3.12-gcc14",
        "cuda13.0-torch2.11.0-py3.12-gcc13",
        "cuda13.0-torch2.14.1-py3.13-gcc14",
    }


@pytest.mark.parametrize(
    ("keys", "suffix"),
    [
        ("name: mine, torchvision: 0.15.2", ""),
        ("torchvision: 0.15.2+cu117", "-cu117"),
        ("torch_source: pypi", "-pypi"),
        ("torch_source: pytorch", "-pytorch"),
        ("torch_source: conda-forge", "-conda"),
        ("pins: {mindspore: 2.0.0, deepspeed: 0.14.4}", "-deepspeed0.14.4-mindspore2.0.0"),
        ("apt: git", "-x6a3f2e"),
        ("pip: [scipy, 'open3d >= 0.17']", "-x19c28a"),
        (
            "pip: scipy, apt: git, pins: {mindspore: 2.0.0}, torch_source: pytorch, torchvision: 0.15.2+cu118",
            "-cu118-pytorch-mindspore2.0.0-xdb2adb",
        ),
    ],
)
def test_each_suffix_stays(cli, tmp_path, keys, suffix):
    (tmp_path / "matrix.yaml").write_text(f"combinations: [{{python: 3.10, gcc: 9, cuda: 11.8, torch: 2.0.1, {keys}}}]")
    assert [each["id"] for each in cli("plan", "--json").json["combinations"]] == [
        "cuda11.8-torch2.0.1-py3.10-gcc9" + suffix
    ]


# Keys

PRINT_KEYS = """
import json, sys
from matrixbuild.workspace.folder import Workspace

versions, keys = json.loads(sys.argv[1]), {}
for name, check in Workspace.find().checks.items():
    for label, fitted in {
        name: check.fit(versions, None),
        f"{name}, pristine": check.fit(versions, None, True),
        f"{name}, pinned on CUDA 11": check.fit(versions | {"cuda": "11.8"}, "1.10.0"),
    }.items():
        keys[label] = {"inputs": fitted.inputs}
        if name in ("leader", "folder", "release", "repository"):
            keys[label]["compile_inputs"] = fitted.compile_inputs
print(json.dumps(keys))
"""


def test_the_keys_of_each_kind_of_check_stay(project):
    assert project.python("-c", PRINT_KEYS, json.dumps(VERSIONS)) == stored("keys-0.2.json")["checks"]


@pytest.mark.parametrize("base", ["nvidia", "portable"])
@pytest.mark.parametrize(
    ("release", "outdated"),
    # The keys of 0.1 leave out some of the scripts that shape a wheel, so its wheels cannot be shown to be current.
    [("keys.json", {"leader", "folder", "release", "repository"}), ("keys-0.2.json", set())],
)
def test_records_with_the_released_keys_are_stale_only_after_an_edit(project, base, release, outdated):
    keys = stored(release)
    checks = ["toolchain", "leader", "follower", "folder", "release", "repository"]
    own = {check: Keys(recipe=keys["recipe"][base], check=keys["checks"][check]["inputs"]) for check in checks}
    add_records(project, *(made_up("compiled", check, base=base, keys=own[check]) for check in checks))

    def current():
        rows = project.json("results", "--only", PLAIN.id)["results"]
        return {row["check"] for row in rows if row["status"] == "compiled" and not row["stale"]}

    assert current() == set(checks) - outdated
    (project.folder / "op/csrc/op.cu").write_text("// Edited.")
    assert current() == set(checks) - outdated - {"folder"}
    (project.folder / "templates/setup").mkdir(parents=True)
    (project.folder / "templates/setup/install.sh").write_text("# Edited.")
    assert current() == set()


# JSON

FREE_KEYS = ("versions", "patches", "options", "variables", "packages")
TYPES = {str: "text", int: "number", float: "number", bool: "flag", type(None): "null", list: "list", dict: "object"}


def shape(value):
    """The types found at each path, such as `.results[].status`."""
    found = defaultdict(set)

    def visit(path, value):
        found[path].add(TYPES[type(value)])
        if isinstance(value, list):
            for item in value:
                visit(f"{path}[]", item)
        elif isinstance(value, dict):
            for key, item in value.items():
                visit(f"{path}.*" if path.endswith(FREE_KEYS) else f"{path}.{key}", item)

    visit("", value)
    return {path: " or ".join(sorted(types)) for path, types in found.items() if path}


def assert_shape_stays(command, printed):
    """Later releases may add keys."""
    pinned, found = stored("shapes.json")[command], shape(printed)
    assert {path: found.get(path) for path in pinned} == pinned


@pytest.mark.parametrize(
    "command",
    [
        "plan",
        "render",
        "results",
        "report",
        "diff",
        "diff --since 2030-01-01",
        "wheels",
        "merge .",
        "explain --python 3.10 --gcc 12 --cuda 12.4 --torch 2.5.1",
        "explain --gcc 12 --cuda 11.8",
        "solve --python 3.10 --gcc 12 --cuda 12.4 --torch 2.5.1 --arch 7.5",
        "solve --gcc 14 --cuda 11.8 --arch 7.5",
        "diagnose known.log",
        "diagnose unknown.log",
    ],
)
def test_the_json_of_a_command_stays(project, command):
    (project.folder / "known.log").write_text(
        "The detected CUDA version (12.1) mismatches the version that was used to compile PyTorch (11.8).\n"
    )
    (project.folder / "unknown.log").write_text("a.cu(3): error: nobody has seen this before\n")
    wheel = Wheel("leader-1.0.0-py3-none-any.whl", sha256(b"").hexdigest())
    (project.folder / "images/wheels" / wheel.sha256).mkdir(parents=True)
    (project.folder / "images/wheels" / wheel.sha256 / wheel.name).touch()
    failure = {"cause": "unknown", "message": "It broke.", "fix": "Mend it.", "excerpt": ["error"]}
    add_records(
        project,
        made_up("built", "build", packages={"pip": {"numpy": "1.0"}}),
        made_up("verified", "leader", gpu=H100, wheel=wheel, patches={"always.patch": "0"}),
        made_up("compiled", "folder", packages={"pip": {"numpy": "1.0"}}),
        made_up("failed", "folder", packages={"pip": {"numpy": "2.0"}}, **failure),
    )
    assert_shape_stays(command, project.json(*command.split()))


def test_the_json_of_doctor_stays(project, tmp_path):
    answers = {
        "nvcc": "echo release 11.8",
        "gcc": 'if [ "$1" = --version ]; then echo Free Software Foundation; else echo 12.2.0; fi',
        "nvidia-smi": "echo Tesla T4, 550.54.14, 7.5",
    }
    (programs := tmp_path / "bin").mkdir()
    for name, script in answers.items():
        (programs / name).write_text(f"#!/bin/sh\n{script}\n")
        (programs / name).chmod(0o755)
    printed = project.json("doctor", "--python", sys.executable, PATH=str(programs), CXX="gcc", CUDA_HOME=str(tmp_path))
    # These two describe the real /usr/local/cuda, so only their presence is pinned.
    del printed["machine"]["default_nvcc"], printed["machine"]["default_link"]
    assert_shape_stays("doctor", printed)


def test_the_json_of_pull_and_publish_stays(project):
    with registry_with((STORED / "catalogue.json").read_bytes()) as registry:
        pulled = project.json("pull", "--registry", registry, "--gpu", "T4", "--dry-run")
        published = project.json("publish", "--registry", registry, "--staging", f"{registry}-staging")
    assert pulled["tag"] == "cuda12.4-torch2.5.1-py3.10-gcc12-portable-compiled"
    assert_shape_stays("pull", pulled)
    assert_shape_stays("publish", published)


# Files


def part_in(loaded, original):
    """Without the fields that were added since, so that it equals the original unless something was lost."""
    if isinstance(loaded, dict) and isinstance(original, dict):
        return {key: part_in(value, original[key]) for key, value in loaded.items() if key in original}
    if isinstance(loaded, list) and isinstance(original, list) and len(loaded) == len(original):
        return [part_in(*pair) for pair in zip(loaded, original, strict=True)]
    return loaded


def assert_whole(loaded, original):
    assert part_in(json.loads(msgspec.json.encode(loaded, enc_hook=str)), original) == original


def test_a_matrix_with_every_key_opens_whole():
    folder = (STORED / "project").resolve()
    matrix = load_matrix(Document(folder / "matrix.yaml"), ["toolchain", "leader", "follower", "mindspore"])
    expected = (STORED / "matrix.json").read_text().replace("PROJECT", folder.as_posix())
    assert_whole(asdict(matrix), json.loads(expected))


def test_a_catalogue_opens_whole():
    images = stored("catalogue.json")["images"]
    assert_whole(msgspec.convert(images, list[Entry]), images)


FOLDERS = pytest.mark.parametrize(
    "folder",
    [STORED / "project", STORED / "c5acb81", SHIPPED, SHIPPED / "examples"],
    ids=["d61cce5", "c5acb81", "shipped", "examples"],
)


@FOLDERS
def test_records_open_whole(cli, folder):
    paths = list(folder.glob("images/records/*/*.json"))
    originals = [json.loads(path.read_text()) for path in paths]
    assert {each["phase"] for each in originals} == {"build", "compile", "probe"}
    for path, original in zip(paths, originals, strict=True):
        assert_whole(msgspec.json.decode(path.read_bytes(), type=Record), original)
    shutil.copytree(folder / "images/records", "images/records")
    result = cli("results", "--json")
    assert (result.code, result.err) == (0, "")
    assert {row["id"] for row in result.json["results"] if row["time"]} == {each["id"] for each in originals}


@FOLDERS
def test_locks_open_whole(folder):
    paths = list(folder.glob("images/*/lock.*.json"))
    assert paths
    for path in paths:
        assert_whole(read_lock(path), json.loads(path.read_text()))


def test_the_folder_of_the_second_release_keeps_its_verdicts(cli):
    shutil.copytree(STORED / "c5acb81", ".", dirs_exist_ok=True)
    assert len(cli("plan", "--json").json["combinations"]) == 13
    rows = cli("results", "--json", "--only", "cuda12.4-torch2.5.1").json["results"]
    assert {(row["check"], row["status"], row["cause"]) for row in rows if row["time"]} == {
        ("toolchain", "compiled", None),
        ("mindspore", "unsupported", "check-unsupported"),
        ("minkowski", "compiled", None),
        ("minkowski", "failed", "thrust-cuda12"),
    }
