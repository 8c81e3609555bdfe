"""The full image is the checked image with the wheels that passed in it installed."""

import shutil
import zipfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ...engine.protocol import BuildRequest, Engine
from ...records.artifacts import is_intact, wheel_path
from ...records.model import PASSES, Record
from ...records.status import Row
from ...render.context import Renderer
from ...util.files import digest
from ...workspace.folder import Workspace
from ..attempt import Attempt
from ..environment import Environment
from .builder import Builder, MeasuredImage


@dataclass(frozen=True)
class PassedWheels:
    workspace: Workspace
    pristine: bool = False

    def passes(self, environment: Environment, rows: Sequence[Row]) -> dict[str, Record]:
        """`rows` are this run's, and they overrule all that came before. In the order of the checks."""
        asked = {row.check for row in rows}
        current = [row for row in self._earlier(environment) if row.check not in asked] + list(rows)
        passed = {
            row.check: row.record for row in current if row.record and row.status in PASSES and self._fits(row.record)
        }
        found: dict[str, Record] = {}
        for name, check in self.workspace.checks.items():
            if check.definition.build and (record := passed.get(name)):
                held = {other: each.wheel.sha256 for other, each in found.items() if each.wheel}
                if record.packages.get("needs", {}).items() <= held.items():
                    found[name] = record
        return found

    def _fits(self, record: Record) -> bool:
        if self.pristine:
            return record.options.keys() <= {"pristine"} and not record.patches
        return not record.options

    def _earlier(self, environment: Environment) -> list[Row]:
        workspace, build = self.workspace, environment.record
        own = [each for each in workspace.history.relevant(build.id) if each.subject == build.subject]
        rows = workspace.current_rows([], [build.combination], own)
        failures = [row.record for row in rows if row.record and row.status == "failed" and self._fits(row.record)]
        failing = {(each.check, each.variant) for each in failures}
        usable = [
            (row.record.order, row)
            for row in rows
            if row.record and row.record.wheel and not row.stale and (row.check, row.record.variant) not in failing
            if self._fits(row.record) and is_intact(workspace.images, row.record.wheel)
        ]
        return [row for _, row in sorted(usable, key=lambda each: each[0])]


class FullRecipe:
    def __init__(
        self,
        workspace: Workspace,
        renderer: Renderer,
        plain: Environment,
        passes: Sequence[Record],
        project: Path | None,
    ) -> None:
        """`passes` are the probes whose wheels go in, with the very packages that they were probed with."""
        apt = sorted({name for record in passes for name in workspace.checks[record.check].definition.apt})
        self._context = renderer.full(check_packages(passes), apt)
        self._plain, self._images = plain, workspace.images
        self.wheels = [record.wheel for record in passes if record.wheel]
        # Others may build their extensions on the same versions, and must not take this image's tag.
        is_own = project or any(not workspace.checks[record.check].is_settled for record in passes)
        self.owner = digest(str(project or workspace.root))[:8] if is_own else None
        self._is_project = project is not None
        self._homes = homes_in_checkout(workspace, passes, project) if project else ""
        self.request = digest(
            [self._context.key, self._homes, plain.content, [wheel.sha256 for wheel in self.wheels], self.owner]
        )

    def build(self, builder: Builder, attempt: Attempt) -> MeasuredImage:
        with builder.scheduler.work_folder() as folder:
            self._context.write(folder)
            (folder / "wheels").mkdir()
            (folder / "wheels" / "matrixbuild_checkout.txt").write_text(self._homes, encoding="utf-8")
            for wheel in self.wheels:
                shutil.copy(wheel_path(self._images, wheel), folder / "wheels")
            plain = self._plain.name
            tag = f"{plain}-full-{self.owner}" if self.owner else f"{plain}-full"
            request = BuildRequest(folder / self._context.dockerfile, tag, {"BASE_IMAGE": plain})
            return builder.build_and_measure(request, attempt, is_small=True)

    def add_short_tag(self, engine: Engine, full: Environment) -> None:
        """`<tag>-full` names the last full image that a matrix asked for. A project's image never takes it."""
        if self.owner and not self._is_project and (image := engine.image(full.name)):
            engine.tag(image, f"{self._plain.name}-full")


def check_packages(passes: Sequence[Record]) -> list[str]:
    packages = {name: version for record in passes for name, version in record.packages.get("check", {}).items()}
    return [f"{name}=={version}" for name, version in sorted(packages.items())]


def homes_in_checkout(workspace: Workspace, passes: Sequence[Record], project: Path) -> str:
    """Each package of the project's own wheels and its folder in the checkout, for setup/matrixbuild_checkout.py."""
    lines = []
    for record in passes:
        origin = workspace.checks[record.check].origin
        if record.wheel and origin.folder and origin.folder.is_relative_to(project):
            with zipfile.ZipFile(wheel_path(workspace.images, record.wheel)) as wheel:
                tops = sorted({name.partition("/")[0] for name in wheel.namelist() if name.endswith("/__init__.py")})
            for top in filter(str.isidentifier, tops):
                homes = (origin.folder / origin.subdirectory / each for each in (".", "src", "python", "lib"))
                if home := next((each for each in homes if (each / top / "__init__.py").is_file()), None):
                    lines.append(f"{top} {home.relative_to(project)}\n")
    return "".join(lines)
