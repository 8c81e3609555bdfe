"""fetch_conda.py PACKAGE FOLDER: installs one of conda-forge's programs."""

import asyncio
import os
import sys

import rattler


async def install(package: str, prefix: str) -> None:
    channel = os.environ.get("MATRIXBUILD_CONDA_MIRROR", "conda-forge")
    records = await rattler.solve([channel], [package], virtual_packages=rattler.VirtualPackage.detect())
    await rattler.install(records, prefix, show_progress=False)


if __name__ == "__main__":
    for setting, variable in (("MATRIXBUILD_CA", "SSL_CERT_FILE"), ("MATRIXBUILD_PROXY", "HTTPS_PROXY")):
        if setting in os.environ:
            os.environ[variable] = os.environ[setting]
    try:
        asyncio.run(install(sys.argv[1], sys.argv[2]))
    except Exception as error:  # rattler's errors share no base class.
        sys.exit(f"conda-forge gave no {sys.argv[1]}: {error}")
    os._exit(0)  # The download threads can crash an interpreter that is shutting down.
