import os
import platform
import subprocess
import sys

import numpy as np
import pytest

from vr_agents.learners.values import predict

STATES = """
import hashlib
from tests.vr_agents.learners.test_learners import LEARNERS, MEANS, make, play
for agent in map(make, LEARNERS):
    play(agent, MEANS, 200)
    print(hashlib.sha256(b"".join(each.tobytes() for each in agent._arrays().values())).hexdigest())
"""


@pytest.mark.parametrize("size", [0, 1, 7, 8, 9, 16, 17, 31, 1351])
def test_a_prediction_is_the_sum_of_products(size):
    rng = np.random.default_rng(size)
    weights, features = rng.random((2, 3, size), np.float32), rng.random((2, size), np.float32)
    predict(weights, features, values := np.ones((2, 3), np.float32))
    expected = np.einsum("saf,sf->sa", weights, features, dtype=float)
    np.testing.assert_allclose(values, expected, rtol=1e-6)


@pytest.mark.skipif(platform.machine() not in ("x86_64", "AMD64"), reason="it names an x86 BLAS")
def test_no_bit_of_a_learner_depends_on_the_blas(request, capsys):
    exec(STATES, {})
    other = subprocess.run(
        [sys.executable, "-c", STATES],
        env=os.environ | {"OPENBLAS_CORETYPE": "Nehalem"},
        cwd=request.config.rootpath,
        capture_output=True,
        text=True,
        check=True,
    )
    assert other.stdout == capsys.readouterr().out
