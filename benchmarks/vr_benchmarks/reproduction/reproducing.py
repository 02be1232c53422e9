"""Runs the reproduction's sweep files, and writes its figures and tables."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from vr_benchmarks.reporting.markup import TextTable, shown_value
from vr_benchmarks.reporting.plotting import images
from vr_benchmarks.reproduction import paper_a, paper_b, tables
from vr_benchmarks.reproduction.drawing import Finding
from vr_benchmarks.reproduction.runs import Runs
from vr_benchmarks.reproduction.sweep_files import (
    QUICK_SEEDS,
    QUICK_SHORTENING,
    Changes,
    read_sweeps,
)
from vr_benchmarks.runner.running import run_sweeps
from vr_benchmarks.storage.outputs import csv_bytes, publish
from vr_envs.errors import unknown_name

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

_ROUGH = f"ROUGH: {QUICK_SEEDS} deployments, runs cut to 1/{QUICK_SHORTENING}"


def reproduce(
    names: Sequence[str] = (),
    *,
    out: str | Path = "reproduction",
    quick: bool = False,
    changes: Changes | None = None,
    workers: int = 1,
    scheduler: str | None = None,
) -> dict[str, TextTable]:
    """Write the named figures and studies under `out`, and return the tables, the scorecard last.

    With no names: every figure and, unless `quick`, every study. `changes` gives other values
    to settings, and everything that is written then says so.
    """
    for name in names:
        if name not in FIGURES and name not in STUDIES:
            raise unknown_name("figure", name, [*FIGURES, *STUDIES])
    folder = Path(out)
    wanted = names or [*FIGURES, *([] if quick else STUDIES)]
    sweeps = {name: read_sweeps(name, quick, changes) for name in wanted}
    flat = [sweep for each in sweeps.values() for sweep in each]
    frames = iter(run_sweeps(flat, out=folder, workers=workers, scheduler=scheduler))
    runs = {name: [Runs(one, next(frames), folder) for one in sweeps[name]] for name in sweeps}

    changed = _in_words(changes or {})
    caveats = [_ROUGH] * quick + [f"CHANGED: {changed}"] * bool(changed)
    results = {name: STUDIES[name](runs[name]) for name in runs if name in STUDIES}
    findings = {name: FIGURES[name](runs[name][0]) for name in runs if name in FIGURES}
    files: dict[str, bytes] = {}
    for name, finding in findings.items():
        notes = [*caveats, f"Means over {sweeps[name][0].seeds} deployments, with 95% intervals"]
        first, *others = finding.panels
        titled = first._replace(title="\n".join([f"{name}. {finding.title}", *notes]))
        files |= {f"{name}.{kind}": image for kind, image in images([titled, *others]).items()}
    if claims := {name: finding.claims for name, finding in findings.items()}:
        results["scorecard"] = tables.scorecard(claims)
        frame = tables.scorecard_frame(claims).assign(rough=quick, changed=changed)
        files["scorecard.csv"] = csv_bytes(frame)
    for name, table in results.items():
        if caveats:
            table = results[name] = table._replace(title=f"{table.title} ({'; '.join(caveats)})")
        files[f"{name}.md"] = f"# {table.title}\n\n{table.markdown()}\n{table.note}\n".encode()
    publish(folder, files)
    return results


def _in_words(changes: Changes) -> str:
    return ", ".join(
        f"{name}={','.join(map(shown_value, values))}" for name, values in changes.items()
    )
