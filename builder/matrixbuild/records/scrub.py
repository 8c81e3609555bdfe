"""Keeps local paths, addresses and credentials out of records, which get committed and published."""

import re
from collections.abc import Iterable
from pathlib import Path

PATTERNS = (
    (r"\b[a-z][a-z0-9+]{1,15}://\S*@[^\s/'\")]*|\b(?:https?|socks5h?|tcp|ssh)://[^\s/'\")]*", "<host>"),
    (r"(?<=<host>)(/[^\s?'\")]*)\?[^\s'\")]*", r"\1"),
    (r"(?<=<host>)/t/[^/\s]+", "/t/<secret>"),
    (r"(?i)\b(authorization: *(?:\w+ )?|(?:token|password|secret|api_?key) ?[=:] ?)\S+", r"\1<secret>"),
    (
        r"(?i)(?<![\w/.-])(?:[a-z0-9-]{1,63}\.){1,6}(?:com|org|net|io|dev|edu|cn|internal|local|lan|corp)(?![\w.(-])",
        "<host>",
    ),
    (r"(?<![\w.])\d{1,3}(?:\.\d{1,3}){3}:\d+|(?<=IP: )[\d.a-f:]+", "<host>"),
    # Where a compile unpacked its source. With it, one error would read differently in every run.
    (r"(?:(?<![\w./-])|(?<=-[IL]))/tmp/tmp\w{8}/", ""),
    (r"(/temp\.[\w.-]+/)tmp/tmp\w{8}/", r"\1"),  # setuptools repeats a source's whole path in its object's.
)


class Scrubber:
    def __init__(self, paths: Iterable[Path], addresses: Iterable[str], hosts: Iterable[str]) -> None:
        literals = {str(path): "<local>" for path in paths if len(path.parts) > 1}
        literals |= {address.rstrip("/"): "<host>" for address in addresses}
        self._known = [
            (rf"(?<![\w.-]){re.escape(text)}(?![\w-])", mask)
            for text, mask in sorted(literals.items(), key=lambda item: -len(item[0]))
        ]
        self._hosts = [(rf"(?<![\w.-]){re.escape(host)}(?::\d+)?(?![\w-])", "<host>") for host in hosts if host]

    def __call__(self, text: str) -> str:
        for pattern, mask in (*self._known, *PATTERNS, *self._hosts):
            text = re.sub(pattern, mask, text)
        return text
