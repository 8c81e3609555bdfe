"""Finds the changes that a rule asks for. Most rules need only their data; the others name a function here."""

from collections.abc import Callable, Iterator

from ..rules import Rule
from ..source import Change, Source
from ..tree import Tree
from . import builder_arguments, cxx_calls, flags, gpu, imports, patterns, ports

_REWRITES: dict[str, Callable[[Rule, Tree], Iterator[tuple[Source, Change]]]] = {
    "arch-flags": flags.remove_architectures,
    "arch-variable": flags.keep_arch_list,
    "cccl-path": builder_arguments.add_cccl_path,
    "data-ptr": cxx_calls.use_data_ptr,
    "dispatch": cxx_calls.dispatch_on_scalar_type,
    "downloads": builder_arguments.force_build,
    "gpu-capability": gpu.answer_from_arch_list,
    "gpu-gate": gpu.accept_arch_list,
    "gpu-queries": gpu.refuse_other_queries,
    "include-paths": builder_arguments.make_includes_absolute,
    "imread": ports.define_imread,
    "in1d": ports.flatten_isin,
    "library": flags.remove_library,
    "loaded-module": imports.register_loaded_module,
    "local-rank": ports.accept_hyphenated_rank,
    "model-urls": ports.take_url_from_weights,
    "version-test": ports.compare_whole_versions,
    "yaml-loader": ports.name_yaml_loader,
    "memory-location": cxx_calls.pass_memory_location,
    "pkg-resources": imports.fall_back_from_pkg_resources,
    "readfp": imports.rename_readfp,
    "standard": flags.raise_standard,
    "stft-output": ports.ask_stft_for_real_pairs,
    "syntax-error": imports.refuse_syntax_errors,
    "template-stubs": builder_arguments.keep_template_stubs,
    "thc-state": cxx_calls.remove_thc_state,
    "utf-16": patterns.refuse_utf16,
}


def changes_for(rule: Rule, tree: Tree) -> Iterator[tuple[Source, Change]]:
    if rule.moved_headers:
        yield from patterns.replace_moved_headers(rule, tree)
    if rule.headers:
        yield from patterns.add_missing_headers(rule, tree)
    if rule.moved_imports:
        yield from imports.replace_moved_names(rule, tree)
    if rule.renamed or rule.removed:
        yield from ports.replace_names(rule, tree)
    if rule.keywords:
        yield from ports.replace_keywords(rule, tree)
    if rule.rewrite:
        yield from _REWRITES[rule.rewrite](rule, tree)
    yield from patterns.replace_patterns(rule, tree)
