import re
import shlex

import pytest

from matrixbuild.cli import commands
from matrixbuild.files import SHIPPED

PAGES = [SHIPPED / "README.md", *sorted(SHIPPED.glob("docs/*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(), re.DOTALL)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", re.sub(r"`.*?`", "", page.read_text())):
        target = page.parent / path if path else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings]


def test_the_example_files_load(cli, tmp_path):
    (tmp_path / "matrix.yaml").write_text(blocks(SHIPPED / "docs/matrix.md", "yaml")[0])
    (tmp_path / "facts.yaml").write_text(blocks(SHIPPED / "docs/versions.md", "yaml")[0])
    assert len(cli("plan", "--json").json["combinations"]) == 5


def test_the_example_extensions_load(cli, tmp_path):
    (tmp_path / "matrix.yaml").write_text(blocks(SHIPPED / "docs/extensions.md", "yaml")[0])
    assert cli("plan", "--check", "my_op,theirs").code == 0


def test_commands_that_need_a_machine_are_at_least_well_formed():
    lines = [line for page in PAGES for block in blocks(page, "console") for line in block.splitlines()]
    for words in (shlex.split(line, comments=True)[1:] for line in lines if line.startswith("matrixbuild ")):
        name, *arguments = words if words[0] in commands.commands else ["run", *words]
        assert commands.commands[name].make_context(name, arguments).params


def test_the_example_commands_are_understood(cli, tmp_path):
    (tmp_path / "requirements.txt").write_text("torch==2.0.1\n")
    (tmp_path / "build.log").write_text("done\n")
    lines = [line for page in PAGES for block in blocks(page, "sh") for line in block.splitlines()]
    examples = [shlex.split(line, comments=True)[1:] for line in lines if line.startswith("matrixbuild ")]
    assert examples
    for command, *arguments in examples:
        assert cli("plan" if command == "run" else command, *arguments).code in (0, 1)
