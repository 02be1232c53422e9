import pytest

from vr_envs import InputError, make_config
from vr_envs.errors import unknown_name


@pytest.mark.parametrize(
    ("name", "meant"),
    [
        ("speed", "walking_speed_mps"),
        ("Walking-Speed", "walking_speed_mps"),
        ("deadline", "deadline_s"),
        ("num_user", "num_users"),
        ("nmu_sbs", "num_sbs"),
        ("pathloss", "path_loss"),
    ],
)
def test_a_misspelling_or_a_part_of_a_setting_leads_to_it(name, meant):
    with pytest.raises(InputError, match=f"did you mean '{meant}'"):
        make_config("VRCorrelationMobile-v0", **{name: 1})


@pytest.mark.parametrize("name", ["colour", "weather", "gamma", "_"])
def test_a_name_like_no_setting_gets_no_suggestion(name):
    with pytest.raises(InputError, match=f"unknown setting '{name}'$"):
        make_config("VRCorrelation-v0", **{name: 1})


def test_a_few_choices_are_listed_when_none_is_near():
    message = str(unknown_name("control", "joint", ["central", "shared"]))
    assert message == "unknown control 'joint'; the choices are 'central', 'shared'"
    assert str(unknown_name("key", 3, [])) == "unknown key 3; there are none"
