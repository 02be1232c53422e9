import re

import pytest
from PIL import Image

from tests.vr_envs.traces.trace_files import YAW_DEG, plain, write
from vr_benchmarks.cli.commands.traces import traces
from vr_envs.errors import InputError


def test_it_tells_what_was_found_and_skipped_and_draws_it(tmp_path, capsys):
    video = r"[red]$\reef{$"  # markup to rich and to matplotlib
    write(tmp_path / "a.csv", plain(pitch=0 * YAW_DEG).replace("reef", video))
    other = plain(yaw=YAW_DEG + 60, pitch=0 * YAW_DEG).replace("reef,ann", f"{video},bo")
    write(tmp_path / "b.csv", other)
    write(tmp_path / "c.csv", plain().replace("152.500000", "?"))
    write(tmp_path / "notes.pdf", "")
    traces(str(tmp_path), tmp_path / "gaze.png")
    output = capsys.readouterr().out
    assert "Videos: 1. Viewings: 2. Files read: 2 plain." in output
    assert video in output
    assert "c.csv: line 3: column 'yaw' is '?'" in output
    assert "notes.pdf: not a trace file" in output
    assert re.search(r"pair overlap, viewports\W+0\.50 ", output)
    assert re.search(r"union of 3, viewports\W+too few", output)
    with Image.open(tmp_path / "gaze.png") as picture:
        assert len(picture.getcolors(2**24)) > 100


def test_an_unknown_kind_of_picture_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"\.png"):
        traces(str(tmp_path), tmp_path / "gaze.doc")
