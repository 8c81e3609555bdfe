"""The options that several commands share, and how options become a request."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

if TYPE_CHECKING:
    from _typeshed import DataclassInstance

Request = TypeVar("Request", bound="DataclassInstance")
Command = TypeVar("Command", bound=Callable[..., Any])
Decorator = Callable[[Any], Any]


def together(*decorators: Decorator) -> Callable[[Command], Command]:
    def apply(command: Command) -> Command:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return apply


def _setting(name: str, help: str, *also: str, metavar: str = "URL", type: Any = str) -> Decorator:
    variables = ["MATRIXBUILD_" + name.upper().replace("-", "_"), *also]
    return click.option(f"--{name}", envvar=variables, help=help, metavar=metavar, type=type)


PATH = click.Path(path_type=Path, readable=False)

as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
workspace = together(
    click.option("-f", "--file", type=PATH, help="The matrix file. Default: ./matrix.yaml, else the shipped one."),
    click.option("--facts", type=PATH, help="Your own facts. Default: facts.yaml beside the matrix file."),
)
selectors = together(
    click.option("--only", multiple=True, metavar="SELECTOR", help="A name, a glob, or parts like cuda11.8,py3.9."),
    click.option("--skip", multiple=True, metavar="SELECTOR", help="Leave out what this matches."),
)
checks = click.option("--check", "checks", multiple=True, metavar="NAME", help="A check. Repeat it for several.")
archs = click.option("--arch", "archs", multiple=True, metavar="ARCH", help="A GPU architecture, like 8.6 or 9.0+PTX.")
default_archs = click.option(
    "--default-arch",
    "default_archs",
    multiple=True,
    metavar="ARCH",
    envvar="MATRIXBUILD_DEFAULT_ARCH",
    help="As --arch, but only where the matrix names none.",
)
cache = click.option(
    "--cache",
    type=click.Path(path_type=Path, readable=False, resolve_path=True),  # Installers run in other folders.
    envvar="MATRIXBUILD_CACHE",
    help="Where sources and the checks' packages are kept.",
)
engine = click.option(
    "--engine",
    type=click.Choice(["docker", "podman"]),
    envvar="MATRIXBUILD_ENGINE",
    help="The container engine. Default: Docker if it answers, else Podman.",
)
prefix = click.option(
    "--prefix",
    type=PATH,
    metavar="DIR",
    help="A conda environment in this folder, in place of an image. Needs no engine.",
)
no_sandbox = click.option(
    "--no-sandbox", is_flag=True, help="Build a prefix without bubblewrap, where it is forbidden."
)
shard = click.option("--shard", metavar="I/N", help="Only the I-th of N even parts, counted from 1.")
staging = click.option("--staging", metavar="REPO", help="The repository where machines hand over images and records.")
versions = together(
    *(click.option(f"--{axis}", metavar="VERSION") for axis in ("python", "gcc", "cuda", "torch", "torchvision")),
    click.option("--torch-cuda", metavar="VERSION", help="The CUDA that torch was built for, like cu118."),
    click.option(
        "--torch-source", type=click.Choice(["pypi", "pytorch", "conda-forge"]), help="Where torch comes from."
    ),
)


def _note_arm(context: click.Context, option: click.Parameter, names: tuple[str, ...]) -> tuple[str, ...]:
    if names:
        from ..compat.gpu_names import arm_machines
        from ..util.messages import tell

        for name in arm_machines(names):
            tell(f"{name} is an Arm machine. matrixbuild's images and facts are for x86_64, so no image runs there.")
    return names


machine = together(
    click.option(
        "--gpu",
        multiple=True,
        metavar="NAME",
        callback=_note_arm,
        help='A model like "RTX 4090", or an architecture. Or several: A100,H100.',
    ),
    click.option("--driver", metavar="VERSION", help="The NVIDIA driver, like 535."),
)
one_off = together(
    versions, click.option("--requirements", type=PATH, help="A requirements.txt to take versions and packages from.")
)
project = together(
    click.option("--project", metavar="DIR|URL", help="A repository to take versions, packages and extensions from."),
    click.option("--ref", help="Its branch, tag or commit."),
    click.option(
        "--entry",
        "entries",
        multiple=True,
        metavar="COMMAND",
        help="A script that must start, in place of those found.",
    ),
    click.option(
        "--extra", "extras", multiple=True, metavar="NAME", help="An extra of the project's package to install."
    ),
)
network = together(
    _setting("registry-mirror", "A registry that mirrors Docker Hub.", metavar="HOST"),
    _setting("apt-mirror", "A site that holds debian/, debian-security/ or ubuntu/."),
    _setting("conda-mirror", "A mirror of the conda-forge channel."),
    _setting("pypi-mirror", "A simple index in place of PyPI.", "UV_DEFAULT_INDEX", "PIP_INDEX_URL"),
    _setting("torch-mirror", "A mirror of PyTorch's index: the folder that holds cu118/."),
    _setting("proxy", "A proxy for downloads.", "https_proxy", "HTTPS_PROXY"),
    _setting("no-proxy", "Hosts that bypass the proxy.", "no_proxy", "NO_PROXY", metavar="HOSTS"),
    _setting("ca", "Extra CA certificates.", "SSL_CERT_FILE", type=PATH, metavar="FILE"),
)


def registry(help: str, required: bool = False) -> Decorator:
    return click.option("--registry", metavar="REPO", envvar="MATRIXBUILD_REGISTRY", required=required, help=help)


def request_from(kind: type[Request], given: Mapping[str, Any]) -> Request:
    """Fills each field from the option of its name. A field that is itself a dataclass is filled in the same way."""
    values = {}
    for field in fields(kind):
        if isinstance(field.type, type) and is_dataclass(field.type):
            values[field.name] = request_from(field.type, given)
        elif given.get(field.name) is not None:
            values[field.name] = given[field.name]
    return kind(**values)


def print_json(value: object) -> None:
    from msgspec import json  # With an indent, the standard encoder is many times slower.

    click.echo(json.format(json.encode(value), indent=2).decode())


def print_paths(key: str, paths: Sequence[Path], as_json: bool) -> None:
    if as_json:
        print_json({key: [str(path) for path in paths]})
    else:
        click.echo("\n".join(map(str, paths)))
