"""Images that the tests build for themselves, outside any run."""

import os
from pathlib import Path
from tempfile import TemporaryDirectory

from matrixbuild.engine import buildx, registry
from matrixbuild.engine.bootstrap import bootstrap, root_reference
from matrixbuild.engine.container import Container
from matrixbuild.engine.task import Task
from matrixbuild.network import Network
from matrixbuild.render.context import TOOLS_IMAGE

NETWORK = Network(ca=Path(os.environ["SSL_CERT_FILE"]) if "SSL_CERT_FILE" in os.environ else None)

# As in nvidia/cuda: a banner on stdout before the command, and no CUDA_HOME.
NVIDIA_HABITS = """
RUN printf '#!/bin/sh\\necho "== CUDA =="\\nexec "$@"\\n' >/banner.sh && chmod 755 /banner.sh
ENTRYPOINT ["/banner.sh"]
ENV NVIDIA_VISIBLE_DEVICES=all
"""


def debian(engine):
    local = root_reference("bookworm")
    if not engine.image(local):
        if registry.presence(engine, TOOLS_IMAGE) == "present":
            registry.ensure(engine, TOOLS_IMAGE)
            return TOOLS_IMAGE
        with TemporaryDirectory() as folder:
            bootstrap(engine, "bookworm", {}, NETWORK.write_secrets(Path(folder))["ca"], print)
    return local


def build(engine, context, until, more, tag):
    """Builds a rendered Dockerfile up to the stage named `until`, followed by some lines of the test's."""
    text = context.files[context.dockerfile]
    head = text[: text.rindex("\nFROM ", 0, text.index(f" AS {until}\n"))]
    root, lines = debian(engine), []
    with TemporaryDirectory() as folder, TemporaryDirectory() as private:
        context.write(Path(folder))
        dockerfile = Path(folder, "Dockerfile.test")
        dockerfile.write_text(head + more)
        arguments, secrets = {"BASE_IMAGE": root, "TOOLS_IMAGE": root}, NETWORK.write_secrets(Path(private))
        code = buildx.build(dockerfile, tag, arguments, secrets, lines.append, host_network=not engine.has_bridge)
    assert code == 0, "\n".join(lines)
    return tag


def shell(engine, image, script, **settings):
    lines = []
    exit = Container(engine, image).run(Task(["sh", "-ec", script], **settings), lines.append)
    return exit.code, "\n".join(lines)
