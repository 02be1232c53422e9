"""Shows how a command is going, both on a terminal and where its output goes to a file."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from threading import Event, Thread
from time import monotonic

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from vr_benchmarks.runner.journal import SAY_EVERY_S, clock

_LOOK_EVERY_S = 1.0


@contextmanager
def showing_progress(console: Console, log: Path, total: int) -> Iterator[Callable[[int], None]]:
    """Gives a function that counts runs as done. Lines that workers add to `log` are passed on."""
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    bar = Progress(*columns, console=console, disable=not total, refresh_per_second=2)
    runs, ended = bar.add_task("Running", total=total), Event()

    def follow() -> None:
        position, began_s = 0, monotonic()
        said_s, has_ended = began_s, False
        while not has_ended:
            has_ended = ended.wait(_LOOK_EVERY_S)
            with suppress(OSError), log.open("rb") as stream:
                stream.seek(position)
                for line in (each for each in stream if each.endswith(b"\n")):
                    position += len(line)
                    console.print(line.decode(errors="replace"), end="", soft_wrap=True)
            if not console.is_terminal and monotonic() >= said_s + 2 * SAY_EVERY_S:
                said_s, done = monotonic(), bar.tasks[0].completed
                console.print(f"{done:,} of {total:,} runs done after {clock(said_s - began_s)}")

    follower = Thread(target=follow, daemon=True)
    with bar:
        follower.start()
        try:
            yield lambda count: bar.advance(runs, count)
        finally:
            ended.set()
            follower.join()
