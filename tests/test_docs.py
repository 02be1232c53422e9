import re
import runpy
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
PYTHON_BLOCK = re.compile(r"^```python\n(.*?)^```", re.MULTILINE | re.DOTALL)
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
EXAMPLES = {
    str(page.relative_to(ROOT)): blocks
    for page in PAGES
    if (blocks := PYTHON_BLOCK.findall(page.read_text(encoding="utf-8")))
}


def run(*arguments, folder):
    done = subprocess.run([sys.executable, *arguments], cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("page", EXAMPLES)
def test_a_pages_examples_run_in_order(page, tmp_path):
    (tmp_path / "page.py").write_text("\n".join(EXAMPLES[page]), encoding="utf-8")
    run("page.py", folder=tmp_path)


def test_the_manual_builds_strictly(tmp_path):
    run("-m", "mkdocs", "build", "--strict", "--site-dir", str(tmp_path), folder=ROOT)


@pytest.fixture(scope="module")
def renewed():
    return runpy.run_path(str(ROOT / "docs" / "tables.py"))["renewed"]


def test_renewing_a_page_changes_its_generated_tables_and_nothing_else(renewed):
    own_table = "\n\n| by hand |\n|---|\n"
    markers = ["settings: vr_benchmarks.sweep:Sweep", "observations: UAVCaching-v0"]
    page = renewed("".join(f"<!-- {marker} -->{own_table}\n" for marker in markers))
    assert page.count(own_table) == 2
    assert "| `seeds` |" in page
    assert "| `present` | 0:" in page
    assert renewed(page.replace("`seeds`", "`outdated`")) == page


def test_an_environments_table_holds_only_what_it_changes(renewed):
    page = renewed("<!-- changed-settings: VRCorrelationMobile-v0 -->\n")
    assert "`walking_speed_mps`" in page
    assert "`num_sbs`" not in page


def test_every_generated_table_is_current(renewed):
    texts = {page: page.read_text(encoding="utf-8") for page in PAGES}
    outdated = [page.name for page, text in texts.items() if renewed(text) != text]
    assert not outdated, "run python docs/tables.py"
