import re

import pytest

from tests.reference import DOCS, PAGES


@pytest.mark.parametrize("file", PAGES)
def test_the_reference_pages_match_the_code(file):
    assert (DOCS / file).read_text() == PAGES[file](), "run `make docs`"


def test_every_link_between_pages_leads_somewhere():
    pages = [*DOCS.glob("*.md"), DOCS.parent / "README.md"]
    links = [
        (page, target) for page in pages for target in re.findall(r"\]\(([\w./-]+)[)#]", page.read_text())
    ]
    assert links
    assert [(page.name, target) for page, target in links if not (page.parent / target).exists()] == []
