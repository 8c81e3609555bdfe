"""The commands that read the records: `results`, `report`, `diff` and `wheels`."""

import shlex
from typing import Any

import click

from . import options
from .options import print_json, request_from

recorded = options.together(options.workspace, options.selectors, options.checks)


@click.command()
@recorded
@options.as_json
def results(as_json: bool, **given: Any) -> None:
    """Show what the records prove."""
    from ..app import results as app
    from ..app.scope import Scope
    from .terminal import print_rows

    found = app.results(request_from(Scope, given))
    print_rows(found.rows(), found.workspace.images, as_json)


@click.command()
@recorded
@click.option("--out", type=options.PATH, default="report", show_default=True, help="The folder to write.")
@options.registry("Take pull commands from this repository's catalogue.")
@options.network
@options.as_json
def report(as_json: bool, **given: Any) -> None:
    """Write the results as a web page, Markdown and a badge."""
    from ..app import report as app

    options.print_paths("files", app.report(request_from(app.Request, given)), as_json)


@click.command()
@recorded
@click.option("--since", metavar="TIME", help="Compare with the results at that time (UTC). Default: the run before.")
@click.option("--strict", is_flag=True, help="Exit 1 unless every planned check passed or is an expected failure.")
@click.option("--require-gpu", is_flag=True, help="With --strict: each pass must also have been tried on a GPU.")
@options.archs
@options.default_archs
@options.shard
@options.as_json
def diff(as_json: bool, **given: Any) -> int:
    """Name what newly fails or passes, and the packages that changed. Exits 1 on a regression."""
    from ..app import diff as app
    from ..report.changes import change_json, changes_markdown, shortfalls_markdown

    request = request_from(app.Request, given)
    result = app.diff(request)
    if as_json:
        strict = {"shortfalls": result.shortfalls, "left_out": result.left_out} if request.strict else {}
        print_json({"changes": [change_json(each) for each in result.changes], "not_run": result.not_run, **strict})
    elif request.strict:
        parts = shortfalls_markdown(result.shortfalls, result.left_out), changes_markdown(result.changes, [])
        click.echo("\n".join(filter(None, parts)))
    else:
        click.echo(changes_markdown(result.changes, result.not_run))
    return int(result.has_failed)


@click.command()
@recorded
@click.option("--out", type=options.PATH, default="wheels", show_default=True, help="The folder to write.")
@click.option("--allow-empty", is_flag=True, help="Write an empty listing if no wheel has passed.")
@click.option("--stale", is_flag=True, help="Keep a check's last pass until a new verdict, though its inputs changed.")
@click.option("--max-size", type=click.IntRange(1), metavar="MB", help="Leave out the wheels that do not fit in this.")
@options.as_json
def wheels(as_json: bool, **given: Any) -> None:
    """Export the checked wheels as static pip indexes, one for each CUDA and torch."""
    from ..app import wheels as app

    request = request_from(app.Request, given)
    result = app.wheels(request)
    if as_json:
        print_json({"wheels": [each.as_json() for each in result.exported], "left_out": result.left_out})
        return
    for each in result.exported:
        indexes = filter(None, [(request.out / each.index).resolve().as_uri(), each.torch_index])
        flags = [word for index in indexes for word in ("--extra-index-url", index)]
        command = shlex.join(["pip", "install", *flags, each.requirement])
        status = f"{each.record.status}, stale" if each.is_stale else each.record.status
        click.echo(f"{command}  # {status}, Python {each.record.combination.python}")
