"""Reuse or redo, and why. Every such decision is made here, from records and from what is at hand.

Records come oldest first. An `error` says nothing, so it is never reused and hides no earlier record.
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass

from ..records.model import Gpu, Record, Subject, Wheel
from ..util.versions import oldest_archs_first
from ..workspace.locks import Lock, locked_packages
from .attempt import Draft

_BINARY_INTERFACE = ("python", "gcc", "cuda", "torch", "torch_cuda", "torch_cxx11_abi")


@dataclass(frozen=True)
class Policy:
    force: bool = False
    retry_failed: bool = False
    upgrade: bool = False


@dataclass(frozen=True)
class Reuse:
    record: Record
    why: str = "Its inputs have not changed."


@dataclass(frozen=True)
class Redo:
    why: str


Decision = Reuse | Redo
# Records are only history, so these say what is really here. They are asked last, since asking takes time.
HasImage = Callable[[Record], bool]
HasWheel = Callable[[Wheel], bool]


def of_image(
    draft: Draft, lock: Lock | None, records: Sequence[Record], has_image: HasImage, policy: Policy
) -> Decision:
    last = _last_build(draft, records)
    if policy.upgrade and not draft.options.get("full"):
        return Redo("--upgrade resolves it afresh.")
    if last is None:
        return Redo("It has not been built.")
    if last.status != "built":
        return Redo("Its last build failed.")
    if overruled := _overruled(last, policy):
        return overruled
    if last.keys.request != draft.keys.request:
        return Redo(_change_to_image(last, draft))
    if lock and not lock.allows(locked_packages(last)):
        return Redo("Its lock names other packages.")
    return Reuse(last) if has_image(last) else Redo("The image that was built is not on this engine.")


def _change_to_image(last: Record, draft: Draft) -> str:
    if draft.options.get("full"):
        return "The image under it, its wheels or their packages have changed."
    if last.keys.recipe != draft.keys.recipe:
        return "Its Dockerfile or a set-up script has changed."
    if last.base != draft.base:
        return "Its base has changed."
    return "A file in its folder, or the newest torch, has changed."


def of_measurement(draft: Draft, records: Sequence[Record]) -> Decision:
    """Of a host or someone else's image. It has just been measured, so the question is only whether that is news."""
    last = _last_build(draft, records)
    if last and (last.subject, last.keys) == (draft.subject, draft.keys):
        return Reuse(last)
    return Redo("It has changed." if last else "It has not been measured.")


def of_compile(
    draft: Draft,
    records: Sequence[Record],
    has_wheel: HasWheel,
    has_maker: HasImage,
    policy: Policy,
    can_be_bundled: Callable[[Record], bool] = lambda _: False,
) -> Decision:
    """Takes the records of every combination: a wheel serves any of them, but a failure only its own."""
    id = draft.combination.id
    compiles = [each for each in records if each.phase == "compile"]
    same = _newest(compiles, lambda each: each.keys.compile == draft.keys.compile and (each.wheel or each.id == id))
    if same is None:
        return Redo(
            _change_to_compile(_newest(compiles, lambda each: (each.id, each.check) == (id, draft.check)), draft)
        )
    if overruled := _overruled(same, policy):
        return overruled
    if same.wheel is None:
        if same == last_verdict(draft, records) and same.subject.content == draft.subject.content:
            return Reuse(same, "It failed with the same inputs. --failed tries it again.")
        return Redo("It failed, but in another image or before a later verdict.")
    if not has_wheel(same.wheel):
        return Redo("Its wheel is missing or altered.")
    if draft.subject.kind == "built" and same.subject.content != draft.subject.content and not has_maker(same):
        return Redo("The image that made its wheel is not on this engine.")
    if can_be_bundled(same):
        return Redo("Its wheel was made without auditwheel, which can now be had.")
    return Reuse(same) if same.id == id else Reuse(same, f"The compiler had the same inputs in {same.id}.")


def of_binary(
    draft: Draft, locked_sha256: str | None, records: Sequence[Record], has_wheel: HasWheel, policy: Policy
) -> Decision | None:
    """None if this very source has been compiled before, so that a search could save nothing."""
    if policy.force or policy.upgrade:
        return Redo("--force and --upgrade look for a binary again.")
    made = [each for each in records if each.phase == "compile" and each.source and each.wheel]
    same = _newest(made, lambda each: each.keys.compile == draft.keys.compile)
    if same and same.source and same.wheel and locked_sha256 in (None, same.source.sha256) and has_wheel(same.wheel):
        return Reuse(same)
    wanted = draft.keys.check, draft.keys.compiler_inputs, draft.archs
    alike = _newest(made, lambda each: (each.keys.check, each.keys.compiler_inputs, each.archs) == wanted)
    is_compiled = alike and alike.source and not alike.source.origin and alike.wheel and has_wheel(alike.wheel)
    return None if is_compiled and not locked_sha256 else Redo("No binary has been taken for these versions.")


def _change_to_compile(last: Record | None, draft: Draft) -> str:
    if last is None:
        return "It has not been compiled."
    if last.archs != draft.archs:
        return f"It was last compiled for {', '.join(oldest_archs_first(last.archs))}."
    if last.keys.compiler_inputs != draft.keys.compiler_inputs:
        return "The toolchain, headers or torch have changed."
    if last.headers != draft.headers:
        return f"It was last compiled with {last.headers} headers."
    if last.patches != draft.patches:
        return "Its patches have changed."
    if last.packages.get("needs") != draft.packages.get("needs"):
        return "A wheel that it needs has changed."
    return "Its source, flags or packages have changed."


def of_probe(draft: Draft, records: Sequence[Record], obstacle: str | None, policy: Policy) -> Decision:
    """`obstacle` is the cause for which this GPU is known not to run it."""
    last = last_verdict(draft, records)
    if last is None:
        return Redo("It has not been probed on this GPU." if draft.gpu else "It has not been probed.")
    if overruled := _overruled(last, policy):
        return overruled
    if last.keys.probe != draft.keys.probe:
        return Redo(_change_to_probe(last, draft))
    if obstacle and last.cause != obstacle:
        return Redo("This GPU cannot run it, which its record does not say.")
    if last.status == "failed":
        return Reuse(last, "It failed with the same inputs. --failed tries it again.")
    return Reuse(last)


def _change_to_probe(last: Record, draft: Draft) -> str:
    if last.subject.content != draft.subject.content:
        return "Its image has changed."
    if last.wheel != draft.wheel:
        return "Its wheel has changed."
    return "Its probe, settings or packages have changed."


def of_unsupported(draft: Draft, records: Sequence[Record]) -> Decision:
    last = last_verdict(draft, records)
    if last and (last.keys, last.subject) == (draft.keys, draft.subject):
        return Reuse(last)
    return Redo("It does not apply, and that is not yet recorded for this image.")


def last_verdict(draft: Draft, records: Sequence[Record]) -> Record | None:
    """Only this record may be reused: an older one would contradict what `results` shows."""
    wanted: tuple[object, str, list[str], Gpu | None] = (draft.configuration, draft.check, draft.archs, draft.gpu)
    return _newest(
        [each for each in records if (bool(each.repairs), each.headers) == (bool(draft.repairs), draft.headers)],
        lambda each: each.status != "built" and (each.configuration, each.check, each.archs, each.gpu) == wanted,
    )


# With --probe-only nothing is redone, so these find the record to go by, or None.


def build_to_probe(base_kind: str, records: Sequence[Record]) -> Record | None:
    """Takes one combination's records."""
    return _newest(
        records,
        lambda each: each.phase == "build" and not each.options and each.base and base_kind in ("auto", each.base.kind),
    )


def full_build_to_probe(plain: Subject, wheels: Collection[Wheel], records: Sequence[Record]) -> Record | None:
    """The builder's, which may hold more wheels than are being probed here."""
    build = _newest(records, lambda each: each.phase == "build" and each.keys.parent == plain.content)
    held = {each.wheel for each in records if build and each.subject == build.subject}
    return build if held >= set(wheels) else None


def compile_to_probe(
    draft: Draft, key_of: Callable[[Record], str], any_archs: bool, records: Sequence[Record]
) -> Record | None:
    """`key_of` gives the key that a compile would have today, had it found what that record's found."""

    def fits(record: Record) -> bool:
        if (record.phase, record.check) != ("compile", draft.check):
            return False
        if draft.subject.kind == "built":
            suits = record.keys.compiler_inputs == draft.keys.compiler_inputs
        else:  # Another machine's paths differ, so outside its own images matrixbuild goes by the versions.
            suits = record.wheel is not None and _interface(record.versions) == _interface(draft.versions)
        same_needs = record.packages.get("needs") == draft.packages.get("needs")
        return (
            suits
            and same_needs
            and record.keys.compile == key_of(record)
            and (any_archs or record.archs == draft.archs)
        )

    return _newest(records, fits)


def _interface(versions: Mapping[str, str]) -> list[str | None]:
    return [versions.get(axis) for axis in _BINARY_INTERFACE]


def _last_build(draft: Draft, records: Sequence[Record]) -> Record | None:
    configuration = draft.configuration
    return _newest(records, lambda each: each.phase == "build" and each.configuration == configuration)


def _overruled(record: Record, policy: Policy) -> Redo | None:
    if policy.force:
        return Redo("--force asks for it.")
    if policy.retry_failed and record.status == "failed":
        return Redo("It failed, and --failed asks for it again.")
    return None


def _newest(records: Sequence[Record], wanted: Callable[[Record], object]) -> Record | None:
    return next((each for each in reversed(records) if each.status != "error" and wanted(each)), None)
