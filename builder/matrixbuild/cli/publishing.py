"""The commands that gather, release and fetch images: `merge`, `publish` and `pull`."""

from typing import Any

import click

from ..util.errors import InputError
from . import options
from .options import print_json, request_from


def _not_empty(_: click.Context, option: click.Parameter, value: str | None) -> str | None:
    """A variable that is not set must not turn verifying off, or put a private release in a public log."""
    if value is not None and not value.strip():
        raise InputError(f"{option.opts[0]} is empty.")
    if value and "-----BEGIN" in value:
        raise InputError(f"{option.opts[0]} takes where a key is, not the key itself: a file, or env://VARIABLE.")
    return value


def _option(name: str, metavar: str, help: str) -> options.Decorator:
    return click.option(name, metavar=metavar, help=help, callback=_not_empty)


signing = options.together(
    click.option("--sign", is_flag=True, help="Sign with cosign. Without --key, keyless, in Sigstore's public log."),
    _option("--key", "KEY", "cosign's private key: a file, env://VARIABLE or a KMS address."),
)
verifying = options.together(
    _option("--key", "KEY", "Refuse what this public key of cosign's has not signed."),
    _option("--identity", "ID", "Refuse what this workflow or address has not signed, keyless."),
    _option("--issuer", "URL", "Who vouches for --identity, like https://token.actions.githubusercontent.com."),
    _option("--github-repository", "OWNER/NAME", "Where the workflow ran. Default: the repository in --identity."),
)


@click.command()
@click.argument("folders", nargs=-1, type=options.PATH)
@options.staging
@click.option(
    "--wait-for-probes",
    "patience",
    type=click.IntRange(0),
    metavar="MINUTES",
    help="First wait until each staged image has been probed, or no other has been for this long.",
)
@options.workspace
@options.network
@options.as_json
def merge(as_json: bool, **given: Any) -> None:
    """Take in the records and wheels of other folders, or of a staging repository."""
    from ..app import merge as app

    new = app.merge(request_from(app.Request, given))
    if as_json:
        print_json({"records": len(new)})
    else:
        click.echo(f"Took in {len(new)} records.")


@click.command()
@options.registry("Where to release, like HOST/OWNER/NAME.", required=True)
@options.staging
@click.option(
    "--accept",
    type=click.Choice(["verified", "compiled"]),
    default="verified",
    show_default=True,
    help="The lowest status that may be published.",
)
@click.option("--skip-refused", is_flag=True, help="Exit 0 even if some images are refused.")
@signing
@options.workspace
@options.selectors
@options.engine
@options.network
@options.as_json
def publish(skip_refused: bool, as_json: bool, **given: Any) -> int:
    """Release the very images that passed, with their records, an SBOM and a catalogue."""
    from ..app import publish as app

    request = request_from(app.Request, given)
    result = app.publish(request)
    done = result.released
    if as_json:
        shown = [
            {"id": e.combination.id, "tag": e.tag, "digest": e.digest, "level": e.level, "signed": request.sign}
            for e in done.published
        ]
        print_json({"published": shown, "refused": done.refused, "withdrawn": [e.tag for e in done.withdrawn]})
    else:
        for each in done.published:
            click.echo(f"{result.address}:{each.tag}@{each.digest}")
    return int(bool(done.refused) and not skip_refused)


@click.command()
@options.registry("The repository that images were published to.", required=True)
@options.checks
@options.machine
@options.selectors
@click.option("--full/--plain", default=None, help="With or without the checked wheels. Default: with, given --check.")
@click.option("--sif", is_flag=False, flag_value="", metavar="[FILE]", help="Fetch it with Apptainer, into a file.")
@click.option("--dry-run", is_flag=True, help="Only say which image fits.")
@verifying
@options.engine
@options.network
@options.as_json
def pull(as_json: bool, **given: Any) -> None:
    """Get the published image that best fits your GPUs. Needs no clone."""
    from ..app import pull as app

    result = app.pull(request_from(app.Request, given))
    if as_json:
        entry = result.entry
        shown = {"id": entry.combination.id, "tag": entry.tag, "level": entry.level, "full": entry.full}
        print_json(shown | {name: value for name, value in vars(result).items() if name != "entry"})
    else:
        click.echo(result.command)
