import numpy as np
from scipy.special import ndtri

from vr_envs.jit.decorators import kernel
from vr_envs.jit.fastmath import exp2, log, normal_quantile
from vr_envs.jit.simd import WIDTH, load, store

EVERY_DRAW = ((np.arange(2**23) + 0.5) / 2**23).astype(np.float32)


@kernel
def _apply(x, out):
    for start in range(0, len(x), WIDTH):
        lanes = load(x, start, len(x))
        store(out[0], start, len(x), log(lanes))
        store(out[1], start, len(x), exp2(lanes))
        store(out[2], start, len(x), normal_quantile(lanes))


def applied(x):
    out = np.empty((3, len(x)), np.float32)
    _apply(x, out)
    return dict(zip(["log", "exp2", "normal_quantile"], out, strict=True))


def test_log_is_within_its_bound_for_every_possible_draw_and_every_magnitude():
    x = np.concatenate([EVERY_DRAW, np.geomspace(1e-37, 1e38, 10**5, dtype=np.float32)])
    np.testing.assert_allclose(applied(x)["log"], np.log(x, dtype=float), rtol=1e-6)


def test_exp2_is_within_its_bound():
    x = np.linspace(-100, 100, 10**6, dtype=np.float32)
    np.testing.assert_allclose(applied(x)["exp2"], np.exp2(x, dtype=float), rtol=1e-6)


def test_normal_quantile_is_within_its_bound_for_every_possible_draw():
    error = applied(EVERY_DRAW)["normal_quantile"] - ndtri(EVERY_DRAW.astype(float))
    assert np.abs(error).max() < 1e-5
