"""The commands that use an engine or compile: `run`, `verify`, `fetch`, `bundle` and `clean`."""

from collections import Counter
from dataclasses import asdict
from functools import partial
from typing import TYPE_CHECKING, Any

import click

from ..util.logins import printable
from ..util.messages import tell
from ..util.versions import oldest_archs_first
from . import options
from .options import print_json, request_from

if TYPE_CHECKING:
    from ..app.run import DryRun, Result

jobs = click.option(
    "--jobs", type=click.IntRange(1), help="How many compilers and other steps run at once. Default: as many as fit."
)
building = options.together(
    click.option("--base", type=click.Choice(["auto", "nvidia", "portable"]), default="auto", show_default=True),
    click.option(
        "--base-image",
        metavar="IMAGE",
        envvar="MATRIXBUILD_BASE_IMAGE",
        help="Your own image in place of nvidia/cuda. Recorded as custom.",
    ),
    click.option("--try-anyway", is_flag=True, help="Build what the rules predict cannot work."),
    click.option(
        "--min-disk",
        "min_disk_gb",
        type=click.FloatRange(0),
        metavar="GB",
        envvar="MATRIXBUILD_MIN_DISK",
        help="How much disk must be free before a build. Default: 20.",
    ),
    click.option(
        "--max-downloads",
        "max_downloads_gb",
        type=click.FloatRange(0, 10**6),
        metavar="GB",
        envvar="MATRIXBUILD_MAX_DOWNLOADS",
        help="The size to which the download cache is trimmed after a build. Default: 15.",
    ),
)
checking = options.together(
    options.checks,
    options.archs,
    jobs,
    click.option("--force", is_flag=True, help="Run everything again, even if a record covers it."),
    click.option("--failed", "retry_failed", is_flag=True, help="Run failed checks again, even if nothing changed."),
    click.option("--repair", is_flag=True, help="Compile your extensions with the edits that these versions need."),
    click.option("--pristine", is_flag=True, help="Compile with no patch or repair, and record that apart."),
    click.option(
        "--headers",
        type=click.Choice(["light", "full"]),
        help="With light, a file is compiled with only the torch headers that it uses. Default: by the check.",
    ),
    click.option("--probe-only", is_flag=True, help="Probe the wheels of an earlier compile. Builds nothing."),
    click.option("--sanitize", is_flag=True, help="Also run the GPU probes under compute-sanitizer."),
    click.option("--require-gpu", is_flag=True, help="End with exit code 3 if nothing could be verified on a GPU."),
    click.option(
        "--device",
        metavar="GPU",
        help="A number or UUID from `nvidia-smi -L`. Default: the first of CUDA_VISIBLE_DEVICES.",
    ),
    click.option("--ranks", type=click.IntRange(1, 4096), help="How many ranks the mpi check starts. Default: 2."),
    click.option("--oversubscribe", is_flag=True, help="Let those ranks outnumber the cores."),
    click.option("--shm-size", metavar="SIZE", help="Shared memory in a container, like 512m. Default: 1g."),
    options.cache,
    options.engine,
)


@click.command()
@options.workspace
@options.selectors
@options.shard
@checking
@options.default_archs
@options.machine
@building
@options.prefix
@options.no_sandbox
@click.option("--full", is_flag=True, help="Also make an image with the checked wheels installed.")
@click.option("--from-source", is_flag=True, help="Compile even where a ready-made binary would fit.")
@click.option("--dry-run", is_flag=True, help="Only say which steps would be reused or redone, and why.")
@click.option("--upgrade", is_flag=True, help="Resolve the base and all packages afresh, and renew the locks.")
@options.staging
@click.option("--builder", metavar="NAME", help="The buildx builder to use.")
@click.option("--cache-from", multiple=True, metavar="SPEC", help="Passed to the build. {id} is the combination's.")
@click.option("--cache-to", multiple=True, metavar="SPEC", help="The same, for writing a cache.")
@options.project
@click.option(
    "--attempts", type=click.IntRange(1, 20), default=3, show_default=True, help="How many sets of versions to try."
)
@click.option("--write", is_flag=True, help="Apply the patch that a project needs to your own folder.")
@click.option(
    "--try", "tries", multiple=True, metavar="COMMAND", help="Also run this in a copy, with the GPU and network."
)
@click.option("--devcontainer", is_flag=True, help="Also write a .devcontainer/ for the image that passed.")
@options.one_off
@options.network
@options.as_json
def run(as_json: bool, **given: Any) -> int:
    """Build images or a prefix, run the checks in them and record the results."""
    from ..app import run as app
    from .terminal import print_rows, show_progress

    request = request_from(app.Request, given)
    result = app.run(request, partial(show_progress, only_notices=request.options.dry_run))
    if isinstance(result, app.DryRun):
        _print_dry_run(result, as_json)
        return 0
    print_rows(result.rows, result.workspace.images, as_json, **_run_json(result))
    if result.project and not as_json:
        _print_summary(result)
    elif result.commands and not result.prefix and not as_json:
        _print_commands(result)
    if result.prefix and not as_json:
        _print_prefix(result)
    return result.exit_code


def _run_json(result: "Result") -> dict[str, object]:
    more: dict[str, object] = {"images": result.images}
    if result.project:
        more["project"] = result.project.as_json() | {"lacking": result.lacking}
    if result.prefix:
        more |= {"prefix": str(result.prefix), "gpu_command": result.gpu_command}
    if result.checkout:
        more["commands"] = result.commands if result.images or (result.prefix and not result.exit_code) else []
        more["patch"] = result.patch and str(result.patch)
    if findings := [finding for build in result.builds for finding in build.findings]:
        more["findings"] = findings
    return more


def _print_summary(result: "Result") -> None:
    from ..matrix.model import START
    from ..report import project as report

    assert result.project and result.checkout
    start = next((row.record for row in reversed(result.rows) if row.check == START and row.record), None)
    findings = [
        *result.project.findings,
        *(each for record in (*result.builds, start) if record for each in record.findings),
    ]
    lines = [*report.entry_lines(start)] if start and start.entry_points else []
    lines += report.change_lines(result.written, findings, [each.name for each in result.project.added])
    ported = [each.name for each in result.project.extensions if each.found.package in result.project.ported]
    lines += report.ported_dependency_lines(ported, (row.record for row in result.rows if row.record))
    if ported and start and all(each.starts for each in start.entry_points):  # That was found before the port.
        findings = [each for each in findings if each.cause != "package-does-not-import"]
    installed = (each for each in result.project.extensions if not each.why_not and each.name not in result.lacking)
    findings = report.without_outdated(findings, [module for each in installed for module in each.found.modules])
    place = "prefix" if result.prefix else "image"
    lines += [f"error: The {place} lacks {', '.join(result.lacking)}."] if result.lacking else []
    lines += report.problem_lines(start, findings)
    lines += report.next_steps(start, result.checkout, result.patch, place) if result.commands else []
    click.echo("\n".join(["", *map(printable, lines)]))


def _print_prefix(result: "Result") -> None:
    lead = "Or activate the prefix" if result.project else "\nTo work in the prefix"
    click.echo(f"{lead}:\n  source {result.prefix}/activate")
    if result.gpu_command:
        click.echo(
            f"Nothing has run on a GPU yet. On a cluster, this verifies it with no network:\n  {result.gpu_command}"
        )


def _print_commands(result: "Result") -> None:
    from ..engine.user_container import WITHOUT_PINS

    click.echo()
    for build in (each for each in result.builds if each.findings):
        causes = Counter(finding.cause for finding in build.findings)
        listed = ", ".join(f"{count} {cause}" for cause, count in causes.items())
        click.echo(f"Some packages in {build.id} differ from those asked for: {listed}. The build's record lists each.")
    click.echo(
        f"Installs are kept in a volume. They cannot replace torch or break its NumPy, unless you set {WITHOUT_PINS}"
    )
    hint = f" (add {' '.join(result.gpu_flags)} on a GPU machine)" if result.gpu_flags else ""
    click.echo(f"To work in an image that passed{hint}:")
    for command in result.commands:
        click.echo(f"  {command}")


@click.command(context_settings={"allow_interspersed_args": False})
@click.argument("command", nargs=-1)
@click.option("--print", "only_print", is_flag=True, help="Print the engine's command instead of running it.")
@options.workspace
def shell(only_print: bool, **given: Any) -> int:
    """Start this folder's last image or prefix on its checkout, and run a shell or COMMAND there."""
    from ..app import shell as app

    request = request_from(app.Request, given)
    if only_print:
        click.echo(app.command_line(request))
        return 0
    return app.shell(request)


def _print_dry_run(result: "DryRun", as_json: bool) -> None:
    if as_json:
        print_json({"steps": result.steps})
        return
    for each in result.steps:
        click.echo(f"{each.id} {each.step}: {each.action}. {each.why}")
    if any(each.action != "reuse" for each in result.steps):
        tell("Steps that depend on a step which must run again are not listed.")


@click.command()
@click.option("--host", is_flag=True, help="Check the current Python environment. Needs no engine.")
@click.option("--image", metavar="REF", help="Check someone else's image, or a .sif file.")
@click.option("--prefix", type=options.PATH, metavar="DIR", help="Check a prefix that `run` made. Needs no network.")
@options.no_sandbox
@click.option("--python", metavar="PROGRAM", help="The Python to check. Default: the one on PATH there.")
@click.option("--name", help="What the records call it.")
@click.option("--offline", is_flag=True, help="Download nothing. Use what `fetch` has put in the cache.")
@options.workspace
@checking
@options.network
@options.as_json
def verify(as_json: bool, **given: Any) -> int:
    """Run the checks in an environment that already exists, and install nothing into it."""
    from ..app import verify as app
    from .terminal import print_rows, show_progress

    result = app.verify(request_from(app.Request, given), show_progress)
    print_rows(result.rows, result.workspace.images, as_json)
    return result.exit_code


@click.command()
@click.option("--python", metavar="VERSION", help="Fetch for this Python, not for the current environment.")
@click.option("--cuda", metavar="VERSION", help="With --python: that environment's CUDA.")
@click.option("--torch", metavar="VERSION", help="With --python: its torch.")
@options.workspace
@options.checks
@options.cache
@options.network
def fetch(**given: Any) -> None:
    """Download the sources and packages that `verify --offline` needs."""
    from ..app import verify as app
    from .terminal import show_progress

    click.echo(app.fetch(request_from(app.FetchRequest, given), show_progress))


@click.command()
@click.option("--out", type=options.PATH, required=True, metavar="FILE", help="The file to write, like probe.pyz.")
@options.workspace
@options.selectors
@options.checks
@options.archs
@options.machine
@jobs
@options.cache
@options.engine
@building
@options.one_off
@options.network
@options.as_json
def bundle(as_json: bool, **given: Any) -> int:
    """Pack one combination's wheels and probes into a file that `python FILE` runs on a GPU machine."""
    from ..app import bundle as app
    from .terminal import print_rows, show_progress

    request = request_from(app.Request, given)
    result, out = app.bundle(request, show_progress), request.out
    if not result.packed:
        print_rows(result.rows, result.workspace.images, as_json)
        tell("A bundle holds only checks that pass here, so none was written. --check leaves some out.")
        return result.exit_code
    first, checks, size = result.packed[0], [each.check for each in result.packed], out.stat().st_size
    if as_json:
        print_json({"file": str(out), "bytes": size, "id": first.id, "checks": checks})
    else:
        archs = ", ".join(oldest_archs_first({arch for each in result.packed for arch in each.archs}))
        click.echo(f"{out} ({size / 1e6:.0f} MB) holds {', '.join(checks)}, for {archs}.")
        click.echo(
            f"With Python {first.combination.python} and torch {first.versions['torch']}, run: python {out.name}"
        )
    return 0


@click.command()
@options.workspace
@options.selectors
@click.option("--all", "everything", is_flag=True, help="Also remove the downloads and other folders' images.")
@click.option("--dry-run", is_flag=True, help="Only list what would go.")
@options.cache
@options.engine
@options.as_json
def clean(as_json: bool, **given: Any) -> None:
    """Free this folder's images, layers, wheels and logs. Records stay."""
    from ..app import clean as app
    from ..util.resources import GB

    request = request_from(app.Request, given)
    done = app.clean(request)
    if as_json:
        print_json(asdict(done))
        return
    for name in (*done.containers, *done.images, *done.files):
        click.echo(f"{'would remove' if request.dry_run else 'removed'} {name}")
    tell(*(f"Kept {why}" for why in done.kept))
    if done.disk:
        tell("On disk now:", *(f"  {each.bytes / GB:6.2f} GB  {each.what} (`{each.freed_by}`)" for each in done.disk))
    if not request.dry_run:
        tell(f"Freed {done.layer_bytes / GB:.1f} GB of cached layers.")
