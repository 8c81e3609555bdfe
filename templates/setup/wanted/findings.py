"""What a step could not give. The notes stay in the image, where measure.py reads them for the build's record."""

from __future__ import annotations

import json
import os
import re
from pathlib import Path
from urllib.parse import urlsplit

FOLDER = Path(os.environ.get("MATRIXBUILD_FINDINGS", "/opt/matrixbuild/findings"))
NOTES = ("pin-relaxed", "date-relaxed", "numpy-held-back", "protobuf-held-back", "cuda-package-left-out")
ADDRESS_VARIABLES = ("UV_DEFAULT_INDEX", "TORCH_MIRROR", "APT_MIRROR", "https_proxy")


def note(cause: str, message: str, fix: str) -> None:
    FOLDER.mkdir(parents=True, exist_ok=True)
    if "MATRIXBUILD_PREFIX" in os.environ:
        message = re.sub(r"\b(the|this) image\b", r"\1 prefix", message)
    finding = {"cause": cause, "message": message, "fix": fix, "severity": "note" if cause in NOTES else "warning"}
    (FOLDER / f"{len(list(FOLDER.iterdir())):05}.json").write_text(json.dumps(finding))


def quoted(output: str) -> str:
    """A tool's words, on one line. A mirror's address must not stay in the image."""
    text = re.sub(r"\S+://\S+", "<address>", output)
    for name in ADDRESS_VARIABLES:
        host = urlsplit(os.environ.get(name, "")).hostname
        if host:
            text = text.replace(host, "<host>")
    text = " ".join(re.sub(r"[^ -~]", " ", text).split())
    return text if len(text) <= 300 else text[:300] + "..."
