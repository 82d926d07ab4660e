"""Whatever the docs point at exists, and so does whatever points at the docs."""

import re

import pytest

from tests.support.site import ROOT

MANUAL = sorted((ROOT / "docs").rglob("*.md"))
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", ROOT / "CONTRIBUTING.md", *MANUAL]
SOURCE_FOLDERS = ("ledger", "tables", "casino", "benchmarks", "tests", "templates")
SOURCE_PATH = rf"(?<![\w/.-])(?:{'|'.join(SOURCE_FOLDERS)}|docs)/[\w./-]*"
# A comment names a page by its path, and perhaps a heading: by its anchor, or as `under "Heading"`.
POINTER = r'(?<![\w/.-])(docs/[\w/-]+(?:\.\w+)?)(?:#([\w-]+)|, under "([^"]+)")?'

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


def prose(page):
    return re.sub(r"```.*?```", "", page.read_text(), flags=re.DOTALL)


def anchor_of(heading):
    return re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-")


def links(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page)):
        yield (page.parent / path).resolve() if path else page, anchor


def leads_somewhere(target, anchor):
    if not (anchor and target.is_file()):
        return target.exists() and not anchor
    return anchor in map(anchor_of, re.findall(r"^#+ (.*)", prose(target), re.MULTILINE))


def source_files():
    yield from (
        ROOT / name for name in ("Dockerfile", "Makefile", "compose.yaml", "pyproject.toml")
    )
    for folder in SOURCE_FOLDERS:
        for suffix in ("py", "js", "css", "html", "txt"):
            yield from (ROOT / folder).rglob(f"*.{suffix}")


@each_page
def test_every_source_path_exists(page):
    spans = re.findall(r"`([^`]+)`", prose(page))
    # An address of the API may look like a path, but its method comes first.
    code = " ".join(span for span in spans if not span.startswith(("GET ", "POST ")))
    assert [path for path in re.findall(SOURCE_PATH, code) if not (ROOT / path).exists()] == []


@each_page
def test_every_link_leads_to_a_file_and_a_heading(page):
    assert [link for link in links(page) if not leads_somewhere(*link)] == []


def test_the_readme_links_every_page():
    assert set(MANUAL) - {target for target, _ in links(ROOT / "README.md")} == set()


def test_every_picture_is_on_a_page():
    pictures = {path for path in (ROOT / "docs").rglob("*.*") if path.suffix != ".md"}
    assert pictures - {target for page in PAGES for target, _ in links(page)} == set()


def test_every_pointer_in_the_source_leads_to_a_page_and_a_heading():
    pointers = [
        (file, ROOT / path, anchor or anchor_of(heading))
        for file in source_files()
        for path, anchor, heading in re.findall(POINTER, file.read_text())
    ]
    assert pointers
    assert [pointer for pointer in pointers if not leads_somewhere(*pointer[1:])] == []
