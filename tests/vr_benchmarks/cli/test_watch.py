import matplotlib
import pytest
from PIL import Image
from typer.testing import CliRunner

import vr_benchmarks
from vr_benchmarks.cli.app import app
from vr_envs.errors import InputError


def watch(arguments):
    return CliRunner().invoke(app, f"watch --agent ucb {arguments}", catch_exceptions=False).output


@pytest.fixture(autouse=True)
def in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_a_gif_shows_the_run_of_the_same_seed():
    output = watch("--set num_sbs=3 --seed 1 --steps 4e1 --every 10 --fps 5 --out new/a.gif")
    runs = vr_benchmarks.run(agents=["ucb"], settings={"num_sbs": 3}, seeds=2, steps=40)
    assert f"for ucb: {runs['score'][1]:.2f}." in output
    with Image.open("new/a.gif") as gif:
        assert (gif.n_frames, gif.size, gif.info["duration"]) == (4, (896, 560), 200)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("", "no screen.*--out"),
        ("--out a.mp4", "ends in .gif"),
        ("--out a.gif --steps 5000", "at most 1000 frames"),
        ("--out a.gif --every 300", "would draw none"),
        ("--out a.gif --fps 0", "fps"),
        ("--out a.gif --set num_sbs=3,5", "one value"),
        ("--out a.gif --param nonsense=1", "unknown hyperparameter"),
        ("--out a.gif --env VRCorelation-v0", "VRCorrelation-v0"),
    ],
)
def test_bad_options_are_refused(tmp_path, arguments, cause):
    matplotlib.use("agg")
    with pytest.raises(InputError, match=cause):
        watch(arguments)
    assert not list(tmp_path.iterdir())
