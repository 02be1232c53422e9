import ast
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
DEEP_LEARNING = {"torch", "stable_baselines3", "sb3_contrib"}

# A folder or top-level module imports only those before it, here and in the packages above.
ORDER = {
    "vr_envs": "errors settings jit inputs traces physics config registry network problems task "
    "extensions simulator rendering views __init__",
    "agents/vr_agents": "protocol builtin checkpoints loops rules learners planning factored "
    "registry sb3 checking episodes __init__",
    "benchmarks/vr_benchmarks": "intervals sweep metrics storage runner reporting tuning "
    "leaderboard reproduction speed cli __init__",
}
PARTS = [(Path(folder).name, part) for folder, parts in ORDER.items() for part in parts.split()]
FILES = {
    ".".join(file.relative_to((ROOT / folder).parent).with_suffix("").parts): file
    for folder in ORDER
    for file in (ROOT / folder).rglob("*.py")
}


def imported(file):
    """Every module named anywhere in a file, with ours as they are in FILES."""
    for node in ast.walk(ast.parse(file.read_bytes())):
        if isinstance(node, ast.Import | ast.ImportFrom):
            source = getattr(node, "module", None)
            for alias in node.names:
                whole = f"{source}.{alias.name}" if source else alias.name
                options = (whole, f"{whole}.__init__", source, f"{source}.__init__")
                yield next((each for each in options if each in FILES), whole)


IMPORTS = {module: set(imported(file)) for module, file in FILES.items()}


def part_of(module):
    return tuple(module.split(".")[:2])


def test_the_order_names_every_folder_and_top_level_module():
    assert set(map(part_of, FILES)) == set(PARTS)


def test_imports_follow_the_order():
    against = [
        (module, other)
        for module, others in IMPORTS.items()
        for other in others & FILES.keys()
        if PARTS.index(part_of(other)) > PARTS.index(part_of(module))
    ]
    assert not against


def test_no_modules_import_each_other_in_a_circle():
    graph = {module: others & FILES.keys() for module, others in IMPORTS.items()}
    assert len(list(TopologicalSorter(graph).static_order())) == len(FILES)


@pytest.mark.parametrize("problem", ["correlation", "caching", "streaming"])
def test_outside_the_agents_nothing_imports_a_problem(problem):
    folder = f"vr_envs.problems.{problem}."
    importers = {
        module
        for module, others in IMPORTS.items()
        if any(other.startswith(folder) for other in others)
    }
    assert importers
    assert not [each for each in importers if not each.startswith((folder, "vr_agents."))]


def test_torch_stays_with_sb3_and_the_tests_stay_out():
    for module, others in IMPORTS.items():
        barred = {"tests"} | (set() if "sb3" in module.split(".") else DEEP_LEARNING)
        assert not barred & {other.partition(".")[0] for other in others}, module


@pytest.mark.parametrize("folder", ["agents", "benchmarks"])
def test_the_outer_folders_are_not_packages(folder):
    assert not list((ROOT / folder).glob("*.py"))
