"""conda_program.py REQUEST.JSON: asks conda-forge, or installs from it, with rattler.

It is a program of its own because rattler takes its proxy and certificates from the environment, and cannot be stopped.
"""

import asyncio
import json
import os
import sys
from pathlib import Path
from typing import Any

import rattler
from rattler.exceptions import SolverError

UNSOLVABLE = 4  # An exit code.
CHANNEL = os.environ.get("CONDA_MIRROR", "conda-forge")


class Installer:
    def __init__(self, cache: Path) -> None:
        self._packages, self._gateway = cache / "packages", rattler.Gateway(cache_dir=cache / "index")

    async def search(self, spec: str) -> list[Any]:
        found = await self._gateway.query([CHANNEL], [rattler.Subdir.current(), "noarch"], [spec], recursive=False)
        return [record for records in found for record in records]

    async def builds(self, package: str) -> list[dict[str, Any]]:
        return [
            {
                "version": str(each.version),
                "fn": each.file_name,
                "url": each.url,
                "build_number": each.build_number,
                "depends": each.depends,
                "timestamp": int(each.timestamp.timestamp()) if each.timestamp else 0,
                "sha256": each.sha256 and each.sha256.hex(),
            }
            for each in await self.search(package)
        ]

    async def unpack(self, prefix: str, spec: str, file: str | None) -> None:
        """The newest match or that very file, without its dependencies."""
        matches = [each for each in await self.search(spec) if file in (None, each.file_name)]
        await self._link([max(matches, key=lambda each: (each.version, each.build_number))], prefix)

    async def install(self, prefix: str, specs: list[str], optional: list[str], pins: list[str]) -> list[str]:
        """What the prefix holds already stays as it is. Returns the optional packages that do not fit."""
        held = [rattler.PrefixRecord.from_path(path) for path in Path(prefix).glob("conda-meta/*.json")]
        specs, left_out = [*specs, *(each.name.normalized for each in held)], []
        machine = rattler.VirtualPackage.detect(rattler.VirtualPackageOverrides.from_env())

        async def solve(wanted: list[str]) -> Any:
            return await rattler.solve(
                [CHANNEL], wanted, self._gateway, pinned_packages=held, virtual_packages=machine, constraints=pins
            )

        records = await solve(specs)
        for spec in optional:
            try:
                records = await solve([*specs, spec])
                specs.append(spec)
            except SolverError:
                left_out.append(spec)
        await self._link(records, prefix)
        return left_out

    async def _link(self, records: list[Any], prefix: str) -> None:
        print(f"Installing {len(records)} package(s) from conda-forge.", flush=True)
        await rattler.install(records, prefix, self._packages, show_progress=False)
        # conda notes where each package came from, which would leave a mirror's address and password there.
        channel = rattler.Channel("conda-forge").base_url
        for path in Path(prefix).glob("conda-meta/*.json"):
            noted = json.loads(path.read_bytes())
            noted.update(channel=channel, url=f"{channel}{noted['subdir']}/{noted['fn']}")
            path.write_text(json.dumps(noted), encoding="utf-8")


def main(file: Path) -> int:
    request = json.loads(file.read_bytes())
    action = getattr(Installer(Path(request.pop("cache"))), request.pop("action"))
    try:
        file.write_text(json.dumps(asyncio.run(action(**request))), encoding="utf-8")
    except Exception as error:  # rattler's errors share no base class.
        print(f"error: {error}", flush=True)
        return UNSOLVABLE if isinstance(error, SolverError) else 1
    return 0


if __name__ == "__main__":
    os._exit(main(Path(sys.argv[1])))  # The download threads can crash an interpreter that is shutting down.
