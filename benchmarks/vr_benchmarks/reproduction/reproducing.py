"""Runs the reproduction's sweep files, and writes its figures and tables."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from vr_agents.checkpoints.files import write_atomically
from vr_benchmarks.reporting.markup import TextTable
from vr_benchmarks.reporting.plotting import image
from vr_benchmarks.reproduction import paper_a, paper_b, tables
from vr_benchmarks.reproduction.claims import Claim
from vr_benchmarks.reproduction.drawing import Finding, add_titles
from vr_benchmarks.reproduction.runs import Runs
from vr_benchmarks.runner.running import run_sweeps
from vr_benchmarks.storage.outputs import csv_bytes, publish
from vr_benchmarks.sweep import Sweep
from vr_envs.errors import unknown_name

SWEEP_FOLDER = Path(__file__).parent / "sweeps"

FIGURES: dict[str, Callable[[Runs], Finding]] = {
    "A5": paper_a.a5,
    "A6": paper_a.a6,
    "A7": paper_a.a7,
    "A8": paper_a.a8,
    "A9": paper_a.a9,
    "A10": paper_a.a10,
    "A11": paper_a.a11,
    "A12": paper_a.a12,
    "A13": paper_a.a13,
    "B4a": paper_b.b4a,
    "B4b": paper_b.b4b,
    "B5": paper_b.b5,
    "B6": paper_b.b6,
    "B7": paper_b.b7,
    "B8": paper_b.b8,
}
STUDIES: dict[str, Callable[[Sequence[Runs]], TextTable]] = {
    "ablation-A": tables.ablation,
    "ablation-B": tables.ablation,
    "sensitivity-A": partial(tables.sensitivity, paper_a.headline),
    "sensitivity-B": partial(tables.sensitivity, paper_b.headline),
}

QUICK_SEEDS = 5
QUICK_SHORTENING = 5
QUICK_PLANNER = {"effort": 0.02}
_ROUGH = f"ROUGH: {QUICK_SEEDS} deployments, runs cut to 1/{QUICK_SHORTENING}"


def read_sweeps(name: str, quick: bool = False) -> list[Sweep]:
    """The sweep of a figure, or the sweeps of a study: NAME.toml and NAME.*.toml."""
    files = sorted([*SWEEP_FOLDER.glob(f"{name}.toml"), *SWEEP_FOLDER.glob(f"{name}.*.toml")])
    return [_shortened(sweep) if quick else sweep for sweep in map(Sweep.read, files)]


def reproduce(
    names: Sequence[str] = (),
    *,
    out: str | Path = "reproduction",
    quick: bool = False,
    workers: int = 1,
    scheduler: str | None = None,
) -> dict[str, TextTable]:
    """Write the named figures and studies under `out`, and return the tables, the scorecard last.

    With no names: every figure and, unless `quick`, every study.
    """
    for name in names:
        if name not in FIGURES and name not in STUDIES:
            raise unknown_name("figure", name, [*FIGURES, *STUDIES])
    folder = Path(out)
    wanted = names or [*FIGURES, *([] if quick else STUDIES)]
    sweeps = {name: read_sweeps(name, quick) for name in wanted}
    flat = [sweep for each in sweeps.values() for sweep in each]
    frames = iter(run_sweeps(flat, out=folder, workers=workers, scheduler=scheduler))
    runs = {name: [Runs(one, next(frames), folder) for one in sweeps[name]] for name in sweeps}

    results = {name: STUDIES[name](runs[name]) for name in runs if name in STUDIES}
    claims = {name: _write_figure(name, runs[name][0], quick) for name in runs if name in FIGURES}
    if claims:
        results["scorecard"] = tables.scorecard(claims)
        scorecard = tables.scorecard_frame(claims).assign(rough=quick)
        publish(folder, {"scorecard.csv": csv_bytes(scorecard)})
    for name, table in results.items():
        if quick:
            table = results[name] = table._replace(title=f"{table.title} ({_ROUGH})")
        page = f"# {table.title}\n\n{table.markdown()}\n{table.note}\n"
        write_atomically(folder / f"{name}.md", page.encode())
    return results


def _write_figure(name: str, runs: Runs, quick: bool) -> list[Claim]:
    title, figure, claims = FIGURES[name](runs)
    note = _ROUGH if quick else f"means over {runs.sweep.seeds} deployments"
    add_titles(figure, f"{name}. {title}", f"{note}, with 95% intervals")
    for file_format in ("png", "pdf"):
        write_atomically(runs.folder / f"{name}.{file_format}", image(figure, file_format))
    return claims


def _shortened(sweep: Sweep) -> Sweep:
    slots = sweep.settings["slots_per_period"] // QUICK_SHORTENING
    agents = [
        spec.model_copy(update={"hyperparameters": spec.hyperparameters | QUICK_PLANNER})
        if spec.agent == "planner"
        else spec
        for spec in sweep.agents
    ]
    settings = sweep.settings | {"slots_per_period": slots}
    return sweep.model_copy(update={"seeds": QUICK_SEEDS, "settings": settings, "agents": agents})
