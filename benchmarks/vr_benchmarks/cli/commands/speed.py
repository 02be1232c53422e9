"""`vr-bench speed`."""

from typing import Annotated

from typer import Option

from vr_envs.errors import InputError, unknown_name


def speed(
    env: Annotated[
        list[str] | None, Option(help="Only this environment. Repeat it for more.")
    ] = None,
    size: Annotated[list[str] | None, Option(help="Only this size: default, small or 10x.")] = None,
    repeats: Annotated[int, Option(help="Timings of each figure; the fastest counts.")] = 3,
    markdown: Annotated[bool, Option("--markdown", help="Print Markdown.")] = False,
) -> None:
    """Time every environment against CartPole and NumPy, in one run."""
    from vr_benchmarks.speed.probes import SIZES
    from vr_benchmarks.speed.table import tables
    from vr_envs.registry import ENVIRONMENTS, config_class

    env_ids, sizes = env or [*ENVIRONMENTS], size or [*SIZES]
    for env_id in env_ids:
        config_class(env_id)
    for name in sizes:
        if name not in SIZES:
            raise unknown_name("size", name, SIZES)
    if not 1 <= repeats <= 100:
        raise InputError(f"--repeats {repeats}: it should be from 1 to 100")
    for table in tables(env_ids, sizes, repeats):
        if markdown:
            print(table.section(), flush=True)
        else:
            table.print()
