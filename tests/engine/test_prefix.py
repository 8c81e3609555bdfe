"""Real prefixes, with conda-forge's Python and GCC. To keep them small, they get no toolkit and a stand-in torch."""

import json
import os
import platform
import shutil
import signal
import subprocess
import sys
import textwrap
import time
from base64 import b64encode
from dataclasses import dataclass
from pathlib import Path

import pytest
import yaml
from packaging.requirements import Requirement

from matrixbuild.run.prefix.installers import UV
from matrixbuild.util.files import SHIPPED
from support import machines, mirror, stand_ins
from support.projects import readme, write

pytestmark = [
    pytest.mark.xdist_group("prefix"),  # They share a cache.
    pytest.mark.skipif(platform.machine() != "x86_64", reason="A prefix needs x86_64."),
]
VERSIONS = ["--python", "3.11", "--gcc", "12", "--cuda", "12.4", "--torch", "2.5.1"]
MODULE = """#include <Python.h>
static PyModuleDef module = {PyModuleDef_HEAD_INIT, "_demo"};
PyMODINIT_FUNC PyInit__demo() { return PyModule_Create(&module); }
"""
SETUP = """from setuptools import Extension, setup
setup(name="demo", version="1.0", py_modules=["demo"], ext_modules=[Extension("_demo", ["demo.c"])])
"""


@pytest.fixture(scope="module")
def packages(tmp_path_factory):
    folder = tmp_path_factory.mktemp("index")
    mirror.add_wheel(folder, "torch", "2.5.1", files={"torch.py": stand_ins.TORCH})
    mirror.add_wheel(folder, "torch", "2.9.0")
    mirror.add_wheel(folder, "torchvision", "0.20.1")
    for name in ("numpy", "helper", "mine", "second"):
        mirror.add_wheel(folder, name, "1.0", uploaded="2020-01-01")
    for real in (UV, "setuptools<80", "wheel", "packaging"):
        own = folder / Requirement(real).name
        subprocess.run([sys.executable, "-m", "pip", "download", "-q", "--no-deps", "-d", own, real], check=True)
        mirror.list_files(own)
    demo = mirror.add_source(folder, "demo", "1.0", "import _demo", files={"setup.py": SETUP, "demo.c": MODULE})
    with mirror.serve(folder) as server:
        server.folder, server.demo_sha256, server.cache = folder, demo, tmp_path_factory.mktemp("cache")
        yield server
    shutil.rmtree(server.cache)


@dataclass
class User:
    folder: Path
    cli: object
    packages: object

    @property
    def prefix(self):
        return self.folder / "envs/paper"

    @property
    def flags(self):
        return ["--cache", self.packages.cache, "--pypi-mirror", self.packages.url, "--prefix", self.prefix]

    def matrix(self, more="", checks="toolchain, demo"):
        entry = f"python: 3.11, gcc: 12, cuda: 12.4, torch: 2.5.1, {more}"
        write(self.folder, {"matrix.yaml": f"combinations: [{{{entry}}}]\nchecks: [{checks}]\narchs: [8.0]\n"})

    def probe(self, check, body, on_gpu="None"):
        code = f"from probekit import *\nimport os\ndef probe(p):\n    {body}\n"
        code += f"    p.shown('it ran')\nmain(probe, {on_gpu})"
        write(self.folder, {f"templates/checks/{check}/probe.py": code})

    def run(self, *more):
        result = self.cli("run", "--json", *self.flags, *more)
        if "does not allow a sandbox" in result.err:
            pytest.skip("This system does not allow a sandbox.")
        return result

    def activated(self, script, **variables):
        command = ["bash", "-ec", f". {self.prefix}/activate\n{textwrap.dedent(script)}"]
        done = subprocess.run(command, env=os.environ | variables, capture_output=True, text=True)
        return done.stdout.strip() + done.stderr.strip()

    def records(self):
        return [json.loads(path.read_text()) for path in sorted(self.folder.glob("images/records/*/*.json"))]


@pytest.fixture
def user(cli, tmp_path, packages, monkeypatch):
    monkeypatch.setenv("DOCKER_HOST", f"unix://{tmp_path}/no-engine.sock")
    known = yaml.safe_load((SHIPPED / "templates/prefix/packages.yaml").read_text())
    known |= {"system": ["pip", "binutils", "patch"], "toolkit": [], "extras": [], "for_wanted_packages": ["patchelf"]}
    demo = {"package": "demo", "version": "1.0", "sha256": packages.demo_sha256}
    definition = {"description": "a wheel", "releases": [demo], "packages": ["helper"], "build": {}}
    write(
        tmp_path,
        {
            "templates/prefix/packages.yaml": json.dumps(known),
            "templates/checks/toolchain/check.yaml": "{description: a gate, order: 1, gate: true}",
            "templates/checks/demo/check.yaml": json.dumps(definition),
        },
    )
    made = User(tmp_path, cli, packages)
    made.matrix()
    made.probe("toolchain", "pass")
    made.probe("demo", "import demo, helper", on_gpu="probe")
    yield made
    shutil.rmtree(tmp_path / "envs", ignore_errors=True)


def add_wheel_with_runpath(index, scratch, needed):
    compile = ["/usr/bin/gcc", "-shared", "-xc", "/dev/null", "-o"]
    subprocess.run([*compile, scratch / needed, f"-Wl,-soname,{needed}"], check=True)
    flags = ["-xnone", "-Wl,--no-as-needed,--enable-new-dtags,-rpath,$ORIGIN", scratch / needed]
    subprocess.run([*compile, scratch / "built.so", *flags], check=True)
    code = "import ctypes\nctypes.CDLL(__file__.replace('linked.py', 'linked_part.so'))"
    files = {"linked.py": code, "linked_part.so": (scratch / "built.so").read_bytes()}
    mirror.add_wheel(index, "linked", "1.0", files=files)


def test_a_prefix_is_built_apart_from_the_host_and_can_be_worked_in(user, monkeypatch, tmp_path, packages):
    write(
        tmp_path,
        {"home/secret": "", "host/bin/gcc": "exit 1", "host/lib/libcudart.so.11": "", "host/helper.py": "1 / 0"},
    )
    (tmp_path / "host/bin/gcc").chmod(0o755)
    hosts = {"PYTHONPATH": f"{tmp_path}/host", "LD_LIBRARY_PATH": f"{tmp_path}/host/lib:/kept", "CC": "false"}
    for name, value in {
        **hosts,
        "HOME": f"{tmp_path}/home",
        "PATH": f"{tmp_path}/host/bin:{os.environ['PATH']}",
    }.items():
        monkeypatch.setenv(name, value)
    user.probe(
        "toolchain",
        f"import socket; assert not os.path.exists('{tmp_path}/home/secret') and 'LD_LIBRARY_PATH' not in os.environ; "
        "assert not os.access(sys.prefix, os.W_OK); "
        "assert os.path.exists('/usr/include/google/dense_hash_map') or not os.path.exists('/usr/include'); "
        f"assert socket.socket().connect_ex(('127.0.0.1', {packages.server_port}))",
    )
    add_wheel_with_runpath(packages.folder, tmp_path, "libtinfow.so.6")  # Only conda has a library of that name.
    write(tmp_path, {"templates/setup/wanted/libraries.json": '{"libtinfow.so.6": ["libtinfo6"]}'})
    user.matrix("wanted: [second, linked], wanted_apt: [libsparsehash-dev, no-such-debian-package, build-essential]")
    result = user.run()
    assert (result.code, result.statuses) == (0, {"toolchain": "compiled", "demo": "compiled"}), result.out
    assert (result.json["prefix"], result.json["images"]) == (str(user.prefix), [])
    assert [path.name for path in (tmp_path / "home").iterdir()] == ["secret"]
    assert {each["subject"]["kind"] for each in user.records()} == {"prefix"}
    assert str(tmp_path) not in json.dumps(user.records())
    (finding,) = result.json["findings"]
    assert "ask an administrator to install no-such-debian-package" in finding["fix"]
    assert (user.prefix / "include/google/dense_hash_map").exists()

    script = """
        python -c 'import demo, helper, second, linked, sys; print(sys.prefix)'
        echo $CC $TORCH_CUDA_ARCH_LIST $LD_LIBRARY_PATH
        deactivate
        echo $CC ${CUDA_HOME:-unset} $LD_LIBRARY_PATH
    """
    monkeypatch.delenv("CUDA_HOME", raising=False)
    printed = [str(user.prefix), f"{user.prefix}/bin/gcc 8.0 /kept", f"false unset {hosts['LD_LIBRARY_PATH']}"]
    assert user.activated(script).splitlines() == printed
    assert "ResolutionImpossible" in user.activated(f"pip install --index-url {packages.url} torch==2.9.0")
    assert f"{user.prefix}/lib/libstdc++" in user.activated("python -c 'print(open(\"/proc/self/maps\").read())'")
    assert user.cli("shell", "--", "python", "-c", "import demo").code == 0
    assert "./wheels/demo-1.0" in (user.prefix / "recipe/requirements.txt").read_text()

    before = user.records()
    assert user.run().code == 0 and user.records() == before
    assert not any(row["stale"] for row in user.cli("results", "--json").json["results"])
    (lock,) = tmp_path.glob("images/*/lock.prefix.json")
    locked = lock.read_text()
    mirror.add_wheel(packages.folder, "second", "2.0")
    assert '"gxx"' in locked and user.run("--force").code == 0 and lock.read_text() == locked


def test_an_update_that_fails_or_is_killed_changes_nothing_and_one_that_passes_loses_nothing(user, packages):
    user.matrix(checks="toolchain")
    assert user.run().code == 0
    user.activated(f"pip install --index-url {packages.url} mine; echo notes >$CONDA_PREFIX/share/notes.txt")
    as_it_was = "python -c 'import mine, importlib.util as u; print(u.find_spec(\"second\"))'"
    as_it_was += "; cat $CONDA_PREFIX/share/notes.txt"

    user.matrix("pip: [second]", checks="toolchain")
    in_the_prefix = f"sys.prefix == '{user.prefix}'"
    user.probe("toolchain", f"require(not ({in_the_prefix}), 'wrong-result', 'only there')")
    failed = user.run()
    assert failed.code == 1 and "stays as it was" in failed.err and "prefix" not in failed.json
    assert user.activated(as_it_was) == "None\nnotes"

    user.probe("toolchain", f"import time; print('waiting', flush=True) or time.sleep(600) if {in_the_prefix} else 0")
    with subprocess.Popen(
        [sys.executable, "-m", "matrixbuild", "run", *user.flags], stderr=subprocess.DEVNULL
    ) as process:
        while not any("waiting" in log.read_text() for log in user.folder.glob("images/logs/*/*")):
            assert process.poll() is None
            time.sleep(0.2)
        process.send_signal(signal.SIGKILL)
    assert "not a finished prefix" in user.cli("verify", "--prefix", user.prefix).err

    user.probe("toolchain", "pass")
    passed = user.run()
    assert passed.code == 0 and "installed again: mine" in passed.err
    assert user.activated("python -c 'import mine, second; print(1)'") == "1"
    assert next(user.prefix.glob(".matrixbuild/kept-*/share/notes.txt")).read_text() == "notes\n"


@pytest.mark.parametrize("sandbox", [[], ["--no-sandbox"]], ids=["sandbox", "no-sandbox"])
def test_a_project_starts_in_a_prefix_inside_its_checkout_and_sees_no_password(user, packages, sandbox, monkeypatch):
    spy = "import os\nassert 'sesame' not in str(os.environ)\n"
    if not sandbox:  # It also tries to patch torch in place, as some builds do.
        spy += "import contextlib, torch\nwith contextlib.suppress(OSError):\n"
        spy += "    open(torch.__file__, 'a').write('# patched')\n"
    mirror.add_source(packages.folder, "spy", "1.0", "", spy)
    monkeypatch.setattr(packages, "authorization", "Basic " + b64encode(b"me:sesame").decode())
    (user.folder / "matrix.yaml").unlink()
    files = {"README.md": readme("pip install spy", "python tools/train.py"), "own.py": "NAME = 'own'"}
    write(user.folder / "envs", files | {"tools/train.py": "import own, spy\nprint(own.NAME)"})
    address = packages.url.replace("//", "//me:sesame@")
    result = user.run(
        "--project", "envs", *VERSIONS, "--pypi-mirror", address, "--try", "python tools/train.py", *sandbox
    )
    assert (result.code, result.statuses["start"]) == (0, "compiled"), result.out + result.err
    assert user.activated(f"python {user.folder}/envs/tools/train.py") == "own"
    cached = list(packages.cache.glob("packages/uv/**/torch.py"))
    assert cached and all(each.read_text() == stand_ins.TORCH and each.stat().st_mode & 0o200 for each in cached)
    assert subprocess.run(["grep", "-rIl", "me:sesame", user.folder], capture_output=True).stdout == b""


def test_the_printed_line_probes_on_a_gpu_node_with_no_network(user, packages, tmp_path, monkeypatch):
    line = user.run().json["gpu_command"].split()
    assert line[:2] == ["srun", "--gres=gpu:1"]
    # Among the driver's own files, the description of the made-up machine reaches the sandbox too.
    driver, inside = tmp_path / "driver", "/driver/libnvidia-machine.so.1"
    sources = {name: (machines.SOURCES / name).read_text() for name in ("libcuda.c", "nvidia-smi")}
    write(driver, {name: text.replace("/etc/stand-in-machine", inside) for name, text in sources.items()})
    write(driver, {Path(inside).name: machines.MACHINES["H100"].description().replace(" 9.0 ", " 8.0 ")})
    (driver / "nvidia-smi").chmod(0o755)
    subprocess.run(["gcc", "-shared", "-fPIC", "-o", driver / "libcuda.so.1", driver / "libcuda.c"], check=True)
    variables = {"LD_LIBRARY_PATH": str(driver), "STAND_IN_MACHINE": str(driver / Path(inside).name)}
    variables |= {"PATH": f"{driver}:{os.environ['PATH']}", "https_proxy": packages.url, "PIP_INDEX_URL": packages.url}
    asked = len(packages.requests)
    done = subprocess.run([*line[2:], "--json"], cwd="/", env=os.environ | variables, capture_output=True, text=True)
    assert len(packages.requests) == asked
    rows = {row["check"]: (row["gpu"], row["subject"]) for row in json.loads(done.stdout)["results"]}
    cleaned = user.cli("clean", "--all", "--json", "--cache", packages.cache).json
    assert not [each for each in cleaned["kept"] if "packages/conda" in each or "host-tools" in each or "uv-" in each]
    assert not list(packages.cache.glob("packages/relayed/*"))
    assert user.activated("python -c 'import demo; print(1)'") == "1"
    assert rows["demo"] == ("NVIDIA H100 80GB HBM3", "prefix"), done.stderr
