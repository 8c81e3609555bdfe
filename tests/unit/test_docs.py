import re
import shlex

import pytest

from matrixbuild.cli import commands
from matrixbuild.util.files import SHIPPED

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


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_no_command_is_shown_where_these_tests_would_miss_it(page):
    prose = re.sub(r"```(console|sh|text)\n.*?```", "", page.read_text(), flags=re.DOTALL)
    assert not re.findall(r"^ {4}matrixbuild .*", prose, re.MULTILINE)


def test_commands_that_need_a_machine_are_at_least_well_formed():
    lines = [line for page in PAGES for block in blocks(page, "console") for line in block.splitlines()]
    for words in (shlex.split(line, comments=True)[1:] for line in lines if line.startswith("matrixbuild ")):
        name, *arguments = words if words[0] in commands.commands else ["run", *words]
        assert commands.commands[name].make_context(name, arguments).params


# The exit code of each example, and what it must print.
ANSWERS = {
    "explain --cuda 11.8 --gcc 12 --torch 2.1.0+cu118": (1, r"\(gcc-too-new\).*change that works: --gcc 11\n"),
    'solve --gpu "RTX 4090" --driver 535 --check minkowski --torch ">=2.1"': (
        0,
        r"\A1\. cuda\S+-torch2\.[1-9].* --arch 8\.9 --check toolchain,minkowski",
    ),
    "diagnose build.log": (0, r"\ARoot cause: disk-full\..*line 2: "),
    "doctor": (1, r"\nerror \(cuda-home-[a-z]+\)"),
    "run --python 3.10 --cuda 12.4 --torch 2.5.1": (0, r"\Aplanned +cuda12\.4-torch2\.5\.1-py3\.10-gcc\d+ "),
    "run --requirements requirements.txt --check toolchain": (0, r"\Aplanned +cuda\S+-torch2\.0\.1-\S+-x[0-9a-f]{6} "),
}
EXAMPLES = {
    line.partition("#")[0].strip().removeprefix("matrixbuild ")
    for page in PAGES
    for block in blocks(page, "sh")
    for line in block.splitlines()
    if line.startswith("matrixbuild ")
}


@pytest.mark.parametrize("example", sorted(EXAMPLES | ANSWERS.keys()))
def test_the_example_commands_are_understood(cli, tmp_path, monkeypatch, example):
    assert example in EXAMPLES and example in ANSWERS, "Each example needs an answer, and each answer an example."
    (tmp_path / "requirements.txt").write_text("torch==2.0.1\nscipy\n")
    (tmp_path / "build.log").write_text("compiling\nOSError: [Errno 28] No space left on device\n")
    # So that `doctor` has a fault to find on any machine.
    monkeypatch.setenv("CUDA_HOME", str(tmp_path / "no-cuda"))
    monkeypatch.setenv("DOCKER_HOST", f"unix://{tmp_path}/no-engine.sock")
    command, *arguments = shlex.split(example)
    if command == "run":  # It would build, so it is parsed, and `plan` says what it would build.
        commands.commands["run"].make_context("run", list(arguments))
        command = "plan"
    result, (code, printed) = cli(command, *arguments), ANSWERS[example]
    assert result.code == code, result.err
    assert re.search(printed, result.out, re.DOTALL), result.out


TRANSCRIPTS = [block for page in PAGES for block in blocks(page, "console") if block.startswith("$ matrixbuild ")]


@pytest.mark.parametrize("transcript", TRANSCRIPTS, ids=lambda block: block.split()[2])
def test_the_output_that_is_shown_is_what_is_printed(cli, transcript, monkeypatch):
    command, shown = transcript.split("\n", 1)
    monkeypatch.chdir(SHIPPED)
    printed = cli(*shlex.split(command)[2:]).out
    assert re.search(".*".join(re.escape(part.strip()) for part in shown.split("...")), printed, re.DOTALL), printed


def test_the_tutorials_matrix_has_three_combinations(cli, tmp_path):
    (tmp_path / "matrix.yaml").write_text(blocks(SHIPPED / "docs/tutorial.md", "yaml")[0])
    assert len(cli("plan", "--json").json["combinations"]) == 3
