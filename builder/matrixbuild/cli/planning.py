"""The commands that need only the matrix: `plan`, `render`, `checks`, `init` and `schema`."""

import json
from typing import TYPE_CHECKING, Any

import click

from ..util.messages import tell
from . import options
from .options import print_json, request_from

if TYPE_CHECKING:
    from ..app.plan import Plan


@click.command()
@options.workspace
@options.selectors
@options.project
@options.one_off
@options.checks
@options.archs
@options.default_archs
@options.machine
@click.option("--base", type=click.Choice(["auto", "nvidia", "portable"]), help="Whose base image to show.")
@options.prefix
@options.shard
@click.option("--github", is_flag=True, help="Print a job matrix for GitHub Actions: one --shard for each job.")
@options.as_json
def plan(github: bool, as_json: bool, **given: Any) -> None:
    """List what would be built, and why the rest would not."""
    from ..app import plan as app
    from ..app.scope import Scope

    scope = request_from(Scope, given)
    if github:  # On one line, as a step's output must be.
        click.echo(json.dumps({"include": [vars(job) for job in app.github_jobs(scope)]}))
        return
    result = app.plan(scope)
    planned = result.selection.planned
    if as_json:
        answer = {"combinations": [each.as_json() for each in planned], "checks": result.selection.checks}
        print_json({**answer, "project": result.project.as_json()} if result.project else answer)
    else:
        click.echo(_plan_text(result, show_archs=bool(scope.versions.gpu or result.selection.matrix.entry_archs)))
        tell(f"{sum(not each.excluded for each in planned)} of {len(planned)} planned. Only a run proves them.")


def _plan_text(result: "Plan", show_archs: bool) -> str:
    chosen = result.selection
    width = max((len(each.combination.id) for each in chosen.planned), default=0)
    lines = [*result.project.lines(), ""] if result.project else []
    for each in chosen.planned:
        name = f"  ({each.combination.name})" if each.combination.name else ""
        lines.append(
            f"{'excluded' if each.excluded else 'planned':8}  {each.combination.id:{width}}  {each.base_image}{name}"
        )
        if show_archs and each.archs and not each.excluded:
            lines[-1] += f"  for {' '.join(each.archs)}"
        lines += [
            f"{'':10}{reason.verdict} by {reason.basis} ({reason.cause}): {reason.message} {reason.fix}"
            for reason in each.reasons
        ]
    follower = {name: " (with a GPU)" for name, check in chosen.workspace.template_checks.items() if check.leader}
    return "\n".join([*lines, f"checks: {', '.join(name + follower.get(name, '') for name in chosen.checks)}"])


@click.command()
@options.workspace
@options.selectors
@options.one_off
@options.machine
@click.option("--out", type=options.PATH, help="Where to write. Default: images/ beside the matrix file.")
@click.option("--try-anyway", is_flag=True, help="Include what the rules predict cannot work.")
@options.as_json
def render(as_json: bool, **given: Any) -> None:
    """Write each combination's Dockerfiles. Needs no engine and no network."""
    from ..app import render as app

    options.print_paths("dockerfiles", app.render(request_from(app.Request, given)), as_json)


@click.command()
@options.workspace
@options.as_json
def checks(as_json: bool, **given: Any) -> None:
    """List what --check takes: the shipped checks, and those of your matrix."""
    from ..app.results import describe_checks
    from ..app.scope import Scope

    described = describe_checks(request_from(Scope, given))
    if as_json:
        print_json({"checks": [{"name": name, "description": text} for name, text in described.items()]})
        return
    width = max(map(len, described))
    for name, text in described.items():
        click.echo(f"{name:{width}}  {text}")


@click.command()
@click.option("-f", "--file", type=options.PATH, default="matrix.yaml", help="Where to write. Default: matrix.yaml.")
@options.project
@options.versions
@options.archs
@options.machine
@options.network
def init(**given: Any) -> None:
    """Write a commented matrix, for a project or as a starter, and its schema beside it."""
    from ..app import init as app

    click.echo(app.init(request_from(app.Request, given)))


@click.command()
def schema() -> None:
    """Print the JSON Schema of matrix.yaml."""
    from ..matrix.schema import matrix_schema

    print_json(matrix_schema())
