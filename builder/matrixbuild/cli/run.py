"""The `run` command."""

from typing import Any

import click

from ..errors import InputError
from . import options, running


@click.command()
@options.workspace
@options.selectors
@options.shard
@running.checking
@click.option("--base", type=click.Choice(["auto", "nvidia", "portable"]), default="auto", show_default=True)
@click.option(
    "--base-image",
    metavar="IMAGE",
    envvar="MATRIXBUILD_BASE_IMAGE",
    help="Your own image in place of nvidia/cuda. Recorded as custom.",
)
@click.option("--full", is_flag=True, help="Also make an image with the checked wheels installed.")
@click.option("--try-anyway", is_flag=True, help="Build what the rules predict cannot work.")
@click.option(
    "--min-disk",
    "min_disk_gb",
    type=click.FloatRange(0),
    metavar="GB",
    envvar="MATRIXBUILD_MIN_DISK",
    help="Free disk that a build needs. Default: 20.",
)
@click.option("--upgrade", is_flag=True, help="Resolve the base and all packages afresh, and renew the locks.")
@options.staging
@click.option("--builder", metavar="NAME", help="The buildx builder to use.")
@click.option("--cache-from", multiple=True, metavar="SPEC", help="Passed to buildx. {id} becomes the combination's.")
@click.option("--cache-to", multiple=True, metavar="SPEC", help="The same, for writing a cache.")
@options.one_off
@options.network
@options.as_json
def run(try_anyway: bool, as_json: bool, **given: Any) -> int:
    """Build images, run the checks in them and record the results."""
    from ..run.checker import Outcome
    from ..run.pipeline import run_matrix
    from .selection import buildable, selection

    chosen = selection(given)
    combinations = buildable(chosen, try_anyway)
    _refuse_clashes(given)
    with running.session_for(chosen.workspace, chosen.matrix, given) as session:
        outcome = run_matrix(session, combinations) if combinations else Outcome()
    running.print_outcome(outcome, chosen.workspace, as_json, images=outcome.good_images)
    if outcome.good_images and not as_json:
        click.echo(
            "\nTo work in an image that passed" + (":" if outcome.gpu else " (add --gpus all on a GPU machine):")
        )
        for tag in outcome.good_images:
            click.echo("  " + options.docker_run_line(tag, bool(outcome.gpu), outcome.needs_host_network))
    return outcome.exit_code


def _refuse_clashes(given: dict[str, Any]) -> None:
    if image := given["base_image"]:
        if given["base"] == "portable":
            raise InputError("--base-image stands in for the nvidia base, so it cannot go with --base portable.")
        options.require_image_name("--base-image", image)
    if given["upgrade"] and given["probe_only"]:
        raise InputError("--probe-only builds nothing, so it cannot go with --upgrade.")
    if given["pristine"] and given["full"]:
        raise InputError("A full image holds the patched wheels, so --full cannot go with --pristine.")
