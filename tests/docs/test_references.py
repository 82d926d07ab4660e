"""The files and headings that the docs point at exist."""

import re

import pytest

from tests.support.site import ROOT

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").rglob("*.md"))]
SOURCE_PATH = r"(?<![\w/.-])(?:ledger|tables|casino|benchmarks|tests|templates|docs)/[\w./-]*"

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


def prose(page):
    return re.sub(r"```.*?```", "", page.read_text(), flags=re.DOTALL)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@each_page
def test_every_source_path_exists(page):
    code = " ".join(re.findall(r"`([^`]+)`", prose(page)))
    assert [path for path in re.findall(SOURCE_PATH, code) if not (ROOT / path).exists()] == []


@each_page
def test_every_link_leads_to_a_file_and_a_heading(page):
    broken = []
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page)):
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(f"{path}#{anchor}")
    assert broken == []


def test_the_readme_links_every_page():
    linked = set(re.findall(r"\]\((docs/[\w/-]+\.md)", prose(ROOT / "README.md")))
    assert linked == {page.relative_to(ROOT).as_posix() for page in (ROOT / "docs").rglob("*.md")}
