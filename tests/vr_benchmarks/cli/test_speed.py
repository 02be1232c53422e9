import math

import pytest

from vr_benchmarks.cli.commands.speed import speed
from vr_benchmarks.speed import probes
from vr_envs import InputError


def test_every_ratio_is_measured_and_printed_beside_its_target(monkeypatch, capsys):
    monkeypatch.setitem(probes.SIZES, "default", probes.Size(1, 4, 2, 20))
    speed(env=["VRCorrelation-v0"], size=["default"], repeats=1, markdown=True)
    table = capsys.readouterr().out.partition("Size default")[2].splitlines()
    rows = [line.strip("| ").split(" | ") for line in table if line.startswith("|")][2:]
    assert len(rows) == 13
    for _, target, cell in rows:
        value = float(cell.rstrip(" \\*"))
        assert 0 < value < math.inf
        if target and value != float(target[2:]):
            assert cell.endswith("*") == (value > float(target[2:]))


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"size": ["smal"]}, "'small'"),
        ({"env": ["UAV"]}, "UAVCaching"),
        ({"repeats": 0}, "repeats"),
    ],
)
def test_wrong_options_are_refused(options, words):
    with pytest.raises(InputError, match=words):
        speed(**options)
