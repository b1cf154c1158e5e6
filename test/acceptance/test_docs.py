import re
import shlex
import subprocess
import sys
from argparse import ArgumentParser
from importlib import import_module
from pathlib import Path

import pytest
from places import ROOT
from samples import write_class_folders

import uq_perception
from uq_perception.io.images import write_image

PAGES = [
    *sorted(ROOT.glob("*.md")),
    *sorted(ROOT.glob("docs/**/*.md")),
    *sorted(ROOT.glob("models/*/*.md")),
]


def anchors_in(page):
    titles = re.findall(r"^#+ (.*)$", page.read_text(), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles]


def test_the_reference_of_the_commands_is_that_of_their_parsers():
    check = "from tools.command_reference import *; exit(PAGE.read_text() != reference())"
    assert not subprocess.run([sys.executable, "-c", check], cwd=ROOT, timeout=120).returncode


def test_the_python_examples_run(rendered, capsys):
    write_image(Path("table.jpg"), rendered.image)
    write_class_folders(Path("my_images"), 12, 0, {"nut": (200, 0, 0), "screw": (0, 0, 200)})
    page = (ROOT / "docs/python.md").read_text()
    for example in re.findall(r"```python\n(.*?)```", page, re.DOTALL):
        exec(example, {})
    assert "skip" in capsys.readouterr().out and Path("my_bundle/manifest.yaml").exists()
    assert all(f"`{name}" in page for name in uq_perception.__all__)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere_and_commands_parse(page):
    text = page.read_text().replace("\\\n", " ")
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text):
        target = page.parent / file if file else page
        assert target.exists() and (not anchor or anchor in anchors_in(target)), (file, anchor)
    for line in re.findall(r"^uq-perception (.*)$", text, re.MULTILINE):
        name, *arguments = shlex.split(line, comments=True)
        parser = ArgumentParser(allow_abbrev=False)
        import_module(f"uq_perception.cli.{name.replace('-', '_')}").add_arguments(parser)
        parser.parse_args(arguments)
