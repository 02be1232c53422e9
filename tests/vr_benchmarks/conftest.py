import shlex
import sys

import pytest

from vr_benchmarks.cli.app import main


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    """Runs `vr-bench` in an empty folder, and returns its status, output and errors."""
    monkeypatch.chdir(tmp_path)

    def run(line):
        monkeypatch.setattr(sys, "argv", ["vr-bench", *shlex.split(line)])
        with pytest.raises(SystemExit) as raised:
            main()
        return raised.value.code, *capsys.readouterr()

    return run
