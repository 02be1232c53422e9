import json
import pickle

import numpy as np
import pytest

from vr_envs.views.infos import InfoDicts

ODD_NAMES = ("delay µs", "class", "column0", "append", "Holder", "ﬁ", "a = 1; b")


@pytest.mark.parametrize("names", [("score",), ODD_NAMES, tuple(f"n{i}" for i in range(300))])
def test_infos_are_ordinary_dicts_whatever_their_names(names):
    table = np.random.default_rng(0).random((40, len(names)))
    expected = [dict(zip(names, row, strict=True)) for row in table.tolist()]
    dicts = pickle.loads(pickle.dumps(InfoDicts(names)))(table)
    assert all(type(each) is dict for each in dicts)
    assert json.dumps(dicts) == json.dumps(expected)


def test_changing_one_dict_changes_no_other_now_or_later():
    make, table = InfoDicts(("low", "high")), np.arange(6.0).reshape(3, 2)
    first, second, third = make(table)
    first["episode"] = 7
    del second["low"]
    assert (first, second) == ({"low": 0, "high": 1, "episode": 7}, {"high": 3})
    assert third == {"low": 4, "high": 5}
    assert [list(each) for each in make(table)] == [["low", "high"]] * 3
