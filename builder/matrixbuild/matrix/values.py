"""The values, other than versions, that a matrix may hold. All end up in Dockerfiles, so all are strict."""

import re
from collections.abc import Callable, Collection

from ..errors import InputError, suggest

NAME = r"[A-Za-z0-9][A-Za-z0-9._-]{0,63}"
CHECK_NAME = r"[a-z][a-z0-9_]{0,30}"
RANGE = r"(([<>]=?|[=!]=) ?[0-9]+(\.[0-9]+)?(, ?|\Z))+"
APT_PACKAGE = r"[a-z0-9][a-z0-9.+-]*[a-z0-9+](?:=[0-9][A-Za-z0-9.+~:*-]*)?"
PIN = r"[0-9]{1,4}(?:\.[0-9]{1,4}){1,3}(?:(?:a|b|rc|\.post)[0-9]{1,2})?"


def matching(pattern: str, expected: str) -> Callable[[str], str]:
    def read(text: str) -> str:
        if not re.fullmatch(pattern, text):
            raise InputError(f"{text[:60]!r} is not {expected}.")
        return text

    return read


def one_of(what: str, choices: Collection[str]) -> Callable[[str], str]:
    def read(text: str) -> str:
        if text not in choices:
            raise InputError(f"unknown {what} {text[:60]!r}. {suggest(text, choices)}")
        return text

    return read


read_name = matching(NAME, "a name. Use up to 64 letters, digits, '.', '_' and '-'")
read_apt_package = matching(APT_PACKAGE, "an apt package. Write one in each item, like libsparsehash-dev")
read_pin = matching(PIN, "a version. Write it like 1.5.0")


def read_requirement(text: str) -> str:
    from packaging.requirements import InvalidRequirement, Requirement

    advice = "Write one in each item, like scipy or 'open3d>=0.17'"
    try:
        requirement = Requirement(matching(r"[ -~]{1,500}", f"a pip requirement. {advice}")(text))
    except InvalidRequirement:
        raise InputError(f"{text[:60]!r} is not a pip requirement. {advice}.") from None
    if requirement.name.lower() in ("torch", "torchvision"):
        raise InputError(f"set {requirement.name} with its own key, not as a pip package.")
    if requirement.url and not re.fullmatch(r"(?:git\+)?https?://[^/@\s]+/[\w./@#=&%+~-]*", requirement.url):
        raise InputError(f"{requirement.name}: use an https or git+https address that holds no password.")
    return str(requirement)
