"""The links of the docs lead somewhere, and the generated page is current."""

import re
import subprocess

import pytest

from tests.support import state_page
from tests.support.shared import ROOT

README = ROOT / "README.md"
DOCS = sorted(ROOT.glob("docs/**/*.md"))


def prose_of(page):
    return re.sub(r"(?ms)^```.*?^```$", "", page.read_text(encoding="utf-8"))


def anchors_of(page):
    """GitHub drops a heading's punctuation, and puts hyphens for its spaces."""
    headings = re.findall(r"(?m)^#+ (.*)", prose_of(page))
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def links_of(page):
    return re.findall(r"\]\((?!https?:)([^)]+)\)", prose_of(page))


def leads_somewhere(link, page):
    path, _, anchor = link.partition("#")
    target = page.parent / path if path else page
    return target.exists() and (not anchor or anchor in anchors_of(target))


def test_every_relative_link_and_anchor_resolves():
    broken = [
        f"{page.relative_to(ROOT)}: {link}"
        for page in (README, ROOT / "CHANGELOG.md", *DOCS)
        for link in links_of(page)
        if not leads_somewhere(link, page)
    ]
    assert not broken, "\n".join(broken)


@pytest.mark.parametrize("link", ["docs/nowhere.md", "docs/results.md#nowhere", "#nowhere"])
def test_a_broken_link_is_noticed(link):
    assert not leads_somewhere(link, README)


def test_the_readme_lists_every_page():
    linked = {ROOT / link for link in links_of(README)}
    assert [page for page in DOCS if page not in linked] == []


def test_every_page_that_the_source_names_exists():
    search = [
        "git",
        "grep",
        "-Ihow",
        "-E",
        r"docs/[a-z/-]+\.(md|svg|png)",
        "--",
        ":!tests/released",
    ]
    # This file names pages that do not exist, and the released docs lie where they then lay.
    found = subprocess.check_output([*search, ":!tests/test_docs.py"], cwd=ROOT, text=True)
    assert [path for path in set(found.split()) if not (ROOT / path).exists()] == []


def test_the_page_of_the_state_is_what_the_model_gives():
    is_current = state_page.FILE.read_text(encoding="utf-8") == state_page.render()
    assert is_current, f"Run `{state_page.COMMAND}`."
