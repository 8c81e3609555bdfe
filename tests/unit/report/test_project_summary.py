"""The warnings that end a project's run."""

from matrixbuild.report.project import problem_lines, without_outdated
from matrixbuild.util.findings import Finding


def test_system_packages_that_a_prefix_lacks_share_one_line():
    lacking = [Finding("apt-package-left-out", f"The prefix lacks the system package {n}: no.", "") for n in "ab"]
    other, together = problem_lines(None, [*lacking, Finding("library-missing", "It lacks libz.", "Add it.")])
    assert other == "warning: It lacks libz. Add it." and ": a, b." in together


def test_a_package_that_only_lacked_an_extension_gets_no_warning():
    findings = [Finding("package-does-not-import", f"No module named '{name}'.", "") for name in ("mmcv", "other")]
    assert without_outdated(findings, ["mmcv._ext"]) == findings[1:]
