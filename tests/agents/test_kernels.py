import jax
import numpy as np
import pytest
from scipy import stats

from fantajax.agents import kernels


@pytest.mark.parametrize(("draw", "law"), [(kernels.uniform, "uniform"), (kernels.normal, "norm")])
def test_a_lots_draws_follow_their_law_and_are_independent(draw, law):
    keys = jax.random.split(jax.random.key(0), 4000)
    draws = np.asarray(jax.jit(jax.vmap(lambda key: draw(key, (2, 8))))(keys)).reshape(4000, 16)
    assert stats.kstest(draws.ravel(), law).pvalue > 0.01
    assert np.abs(np.corrcoef(draws.T) - np.eye(16)).max() < 0.07


@pytest.mark.parametrize("bits", [0, 2**32 - 1])
def test_the_most_extreme_bits_give_a_finite_normal_number(bits, monkeypatch):
    monkeypatch.setattr(kernels.hash_rng, "bits", lambda *_: np.uint32([bits]))
    assert 5 < abs(kernels.normal(jax.random.key(0), (1,))[0]) < 6
