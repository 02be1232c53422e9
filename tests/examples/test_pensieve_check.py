import pytest

from examples import pensieve_check


@pytest.mark.parametrize(("agent", "tolerance"), [("buffer-based", 0.03), ("robust-mpc", 0.05)])
def test_the_player_gives_pensieves_published_scores(shared, agent, tolerance):
    folder = shared / "streaming_data"
    settings = pensieve_check.pensieve_settings(folder / "norway_3g", folder / "envivio")
    assert settings["num_users"] == 142
    published = pensieve_check.PUBLISHED[agent][1]
    assert pensieve_check.measure(agent, settings) == pytest.approx(published, rel=tolerance)
