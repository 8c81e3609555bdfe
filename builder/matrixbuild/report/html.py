"""Renders the templates in pages/. Every value is escaped, since logs and names are anyone's text."""

from functools import cache
from pathlib import Path

import jinja2

PAGES = Path(__file__).with_name("pages")


@cache
def _templates() -> jinja2.Environment:
    return jinja2.Environment(
        loader=jinja2.FileSystemLoader(PAGES),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )


def render_page(name: str, **values: object) -> str:
    return _templates().get_template(f"{name}.j2").render(**values)
