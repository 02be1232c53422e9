from itertools import combinations

import numpy as np
import pytest

from vr_agents.registry import BUILTIN_AGENTS
from vr_benchmarks.intervals import Interval
from vr_benchmarks.reporting import looks, panels
from vr_benchmarks.reporting.columns import Swept
from vr_benchmarks.reporting.layout import MOST_LINES
from vr_benchmarks.reporting.plotting import draw
from vr_benchmarks.reporting.wording import decimals, file_name, file_names


def against(name, values, labels=("a",)):
    agents = looks.agent_looks(dict.fromkeys(labels, False), looks.agent_colours(labels))
    estimates = {
        look: [Interval(index + step, 0.1, 10) for step in range(len(values))]
        for index, look in enumerate(agents.values())
    }
    return panels.against(Swept.of(name, values), estimates, "Gain")


def test_25_agents_are_told_apart_without_colour_and_nothing_is_cut_off():
    labels = [f"_agent ${number}$ of many" for number in range(25)]
    figure = draw([against("num_sbs", [3, 5, 7], labels)])
    figure.draw_without_rendering()
    legends = [part.legends[0] for part in figure.subfigs]
    assert sorted(text.get_text() for each in legends for text in each.texts) == sorted(labels)
    assert max(len(each.texts) for each in legends) <= MOST_LINES
    marks = {
        (line.get_marker(), line.get_markerfacecolor() == "white")
        for each in legends
        for line in each.get_lines()
    }
    assert len(marks) == 25

    boxes = [each.get_tightbbox() for each in (*legends, *figure.axes)]
    assert not any(one.overlaps(other) for one, other in combinations(boxes, 2))
    assert all(figure.bbox.contains(*corner) for box in boxes for corner in box.corners())
    assert figure.get_figheight() < 8.5
    assert len({axes.get_ylim() for axes in figure.axes}) == 1


@pytest.mark.parametrize(
    ("name", "values", "label", "ticks"),
    [
        ("num_sbs", [3, 5, 9], "Number of SBSs", ["3", "5", "9"]),
        ("cache_bits", [1e6, 3e7, 4e8], "Cache (Mbit)", ["1", "30", "400"]),
        ("deadline_s", [0.01, 0.02], "Deadline (ms)", ["10", "20"]),
        ("noise_dbm", [-95, -80], "Noise (dBm)", ["−95", "−80"]),
        ("param.epsilon", [0.1, 0.101, 0.9], "Epsilon", ["0.1", "", "0.9"]),
        ("data_correlation", [True, False], "Data correlation", ["True", "False"]),
    ],
)
def test_an_axis_has_words_a_unit_and_ticks_at_the_swept_values(name, values, label, ticks):
    (axes,) = draw([against(name, values)]).axes
    assert axes.get_xlabel() == label
    assert [text.get_text() for text in axes.get_xticklabels()] == ticks
    np.testing.assert_array_equal(axes.get_xticks(), axes.lines[0].get_xdata())


def test_agents_keep_their_colours_and_do_not_share_them():
    many = looks.agent_colours([*BUILTIN_AGENTS, *"abcdefghijkl"])
    assert len(set(many.values())) == len(many)
    assert all(looks.agent_colours([name])[name] == many[name] for name in BUILTIN_AGENTS)


@pytest.mark.parametrize(
    ("mean", "half_width", "places"),
    [(7.31, 0.25, 2), (-0.0312, 0.02, 4), (12.5, 0.03, 2), (4e6, 1e4, 0), (1, 1e-15, 2), (0, 0, 2)],
)
def test_decimals_follow_the_size_of_a_score(mean, half_width, places):
    assert decimals([mean], [half_width]) == places


def test_conditions_never_share_a_file():
    names = file_names("delay", ["noise=-5", "noise=5", "file=../A", "file=a"])
    assert len({name.lower() for name in names}) == 4
    assert file_name("mean_α") != file_name("mean_β")
    assert not any("/" in name or "." in name for name in names)
