"""The manual's way from a new policy to a paper, as it is written but with small budgets."""

import re
import shutil
import subprocess
from pathlib import Path

import pandas as pd
import pytest

PAGE = Path(__file__).parents[2] / "docs" / "first-paper.md"
SHORT = {
    "--steps 4e6": "--steps 2600 --workers 0",
    "--seeds 20": "--seeds 2 --set slots_per_period=20",
}


def block(language):
    return re.search(rf"^```{language}\n(.*?)^```", PAGE.read_text("utf-8"), re.M | re.S)[1]


def test_the_page_leads_from_a_policy_to_a_figure_and_a_table(command):
    pytest.importorskip("torch")
    assert (block("py") + block("sh")).count("\n") < 100
    Path("graph.py").write_text(block("py"))
    lines = block("sh").replace("\\\n", "")
    for long, short in SHORT.items():
        assert long in lines
        lines = lines.replace(long, short)
    for line in lines.splitlines():
        status, _, errors = command(line.removeprefix("vr-bench "))
        assert status == 0, errors

    summary = pd.read_csv("results/summary.csv")
    assert len(summary) == 5 * 3
    ours = summary[summary["agent"] == "graph"]
    assert ours[["trainings", "pairs", "steps"]].to_numpy().tolist() == [[3, 2, 2592]] * 3
    assert len({path.read_bytes() for path in Path("results/runs").glob("*/*.checkpoint")}) == 3
    events = Path("results/logs").glob("graph-*/*/events*")
    assert sum(b"loss" in path.read_bytes() for path in events) == 3
    inputs = re.findall(r"\{(results/.*?)\}", block("latex"))
    assert len(inputs) == 3
    assert all(Path(f"{name}.{'tex' if 'tables' in name else 'pdf'}").is_file() for name in inputs)
    if shutil.which("kpsewhich") and not subprocess.run(["kpsewhich", "IEEEtran.cls"]).returncode:
        Path("paper.tex").write_text(block("latex"))
        subprocess.run(["pdflatex", "-halt-on-error", "paper"], check=True)
        assert "Overfull" not in Path("paper.log").read_text("latin-1")
