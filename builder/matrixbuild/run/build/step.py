"""The build phase: gives a combination its image, and records what was measured in it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from ...compat.resolve import BaseKind
from ...engine.protocol import Engine
from ...matrix.model import Combination
from ...records.artifacts import tag_of
from ...records.model import BUILD, Keys, Record
from ...util.errors import MachineError
from ...workspace.locks import Lock
from .. import reuse
from ..attempt import Attempt, Draft, Recorder, StepFailed
from ..environment import Environment
from .builder import Builder, MeasuredImage, note_measurement
from .full import FullRecipe
from .recipe import Recipes


@dataclass(frozen=True)
class NoImage:
    record: Record  # It says why.


@dataclass(frozen=True)
class BuildStep:
    recipes: Recipes
    builder: Builder
    recorder: Recorder
    policy: reuse.Policy
    kinds: dict[str, BaseKind]  # Of base, for each CUDA version.
    project: Path | None = None

    def image(self, combination: Combination) -> Environment | NoImage:
        kind = self.kinds[combination.cuda]
        keys = Keys(recipe=self.recipes.renderer.image(combination, kind).key)
        base = self.recipes.bases.expected(combination.cuda, kind)
        draft = Draft(combination, BUILD, "build", base=base, keys=keys)
        attempt = self.recorder.begin("build", draft)
        try:
            recipe = self.recipes.settle(combination, kind, attempt)
            draft.base = recipe.base
            environment = self._reuse_or(
                lambda: self.recipes.build(recipe, attempt), recipe.request, recipe.lock, attempt
            )
        except (MachineError, StepFailed) as error:
            return NoImage(attempt.fail(error))
        tell_findings(environment.record, attempt, self.project)
        return replace(environment, lock=recipe.lock)

    def full_image(self, plain: Environment, passes: Sequence[Record]) -> Environment | NoImage:
        recipe = FullRecipe(self.recipes.workspace, self.recipes.renderer, plain, passes, self.project)
        attempt = begin_full(self.recorder, plain)
        attempt.draft.add_keys(owner=recipe.owner)
        try:
            environment = self._reuse_or(lambda: recipe.build(self.builder, attempt), recipe.request, None, attempt)
            if not self.recorder.is_dry_run:
                recipe.add_short_tag(self.builder.engine, environment)
        except (MachineError, StepFailed) as error:
            return NoImage(attempt.fail(error))
        return replace(environment, lock=plain.lock)

    def _reuse_or(
        self, build: Callable[[], MeasuredImage], request: str, lock: Lock | None, attempt: Attempt
    ) -> Environment:
        draft, engine = attempt.draft, self.builder.engine
        draft.add_keys(request=request)
        records = self.recorder.history.relevant(draft.combination.id)
        decision = reuse.of_image(draft, lock, records, lambda each: bool(recorded_image(engine, each)), self.policy)
        if isinstance(decision, reuse.Reuse):
            if environment := recorded_image(engine, attempt.reuse(decision.record, decision.why)):
                return environment
            raise MachineError("The image was removed just as it was to be used.")
        attempt.redo(decision.why)
        made = build()
        note_measurement(made.measured, request, made.image.content, attempt)
        return Environment(made.tag, engine.place(made.image), attempt.finish("built"))


def tell_findings(build: Record, attempt: Attempt, project: Path | None) -> None:
    for finding in () if project else build.findings:  # A project's run ends with a summary.
        attempt.notice(f"{finding.message} ({finding.cause})\n  fix: {finding.fix}")


def begin_full(recorder: Recorder, plain: Environment) -> Attempt:
    build = plain.record
    keys = Keys(recipe=build.keys.recipe, parent=plain.content)
    draft = Draft(build.combination, BUILD, "build", base=build.base, options={"full": True}, keys=keys)
    return recorder.begin("build the full image", draft)


def recorded_image(engine: Engine, build: Record) -> Environment | None:
    """The very image that a record tells of, if its tag still names it."""
    image = engine.image(tag_of(build))
    if image is None or image.content != build.subject.content:
        return None
    return Environment(tag_of(build), engine.place(image), build)
