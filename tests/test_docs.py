import re
from pathlib import Path

import pytest

from docs.generate import PAGE, page

ROOT = Path(__file__).parents[1]
EXAMPLES = re.findall(r"```python\n(.*?)```", (ROOT / "docs" / "python.md").read_text("utf-8"), re.S)


def test_the_reference_is_current():
    assert PAGE.read_text("utf-8") == page(), "Run `make docs`."


@pytest.mark.parametrize("example", EXAMPLES, ids=range(len(EXAMPLES)))
def test_a_python_example_runs(example):
    assert "assert" in example
    exec(example, {})


def test_every_link_leads_to_a_file():
    pages = [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]
    links = [one.parent / link for one in pages for link in re.findall(r"\]\(([^):#]+)[)#]", one.read_text("utf-8"))]
    assert links
    assert [link for link in links if not link.exists()] == []
