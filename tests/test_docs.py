import re
import shlex
from pathlib import Path

import pytest

from tenor.jobs.cli.parser import parse
from tenor.jobs.cli.reference import reference

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
BLOCKS = [block for page in PAGES for block in re.findall(r"```sh\n(.*?)```", page.read_text(), re.DOTALL)]
COMMANDS = re.findall(r"^tenor (\w[^<>|#\n]*)", "".join(BLOCKS), re.MULTILINE)


def test_the_reference_is_up_to_date():
    assert (ROOT / "docs/reference.md").read_text() == reference(), "python -m tenor.jobs.cli.reference writes it"


@pytest.mark.parametrize("line", COMMANDS)
def test_the_manuals_commands_are_valid(line):
    assert line.startswith(parse(shlex.split(line)).command)


def test_links_between_pages_lead_somewhere():
    links = [page.parent / link for page in PAGES for link in re.findall(r"\]\(([\w/.-]+\.md)", page.read_text())]
    assert links
    assert [link for link in links if not link.exists()] == []
