import jax
import numpy as np
from numpy.testing import assert_allclose

from fantajax.agents.networks import (
    ADVANTAGE_UNIT,
    QNetwork,
    Scaler,
    best_legal,
    epsilon_greedy,
    sample,
    value_taken,
)
from tests.agents.support import quick_jit, with_outputs


def test_the_scaler_tracks_the_counted_rows_over_batches():
    rng = np.random.default_rng(0)
    features = rng.normal([3, -50, 1], [1, 20, 0], (2, 40, 8, 3)).astype(np.float32)
    counted, update = rng.random((2, 40, 8)) < 0.7, quick_jit(Scaler.update)
    features[~counted] = 1000
    scaler = Scaler.create(features[0, 0, 0])
    for batch in zip(features, counted, strict=True):
        scaler = update(scaler, *batch)
    mean, spread = features[counted].mean(0), features[counted].std(0)
    assert_allclose(scaler.mean, mean, rtol=1e-4)
    # Two deviations up; clipped; and a feature that never varied.
    scaled = quick_jit(Scaler.__call__)(scaler, np.array([mean[0] + 2 * spread[0], -1e6, 7]))
    assert_allclose(scaled, [2, -8, 0], rtol=1e-3)


def test_the_best_legal_action_is_the_first_of_its_equals():
    values = np.array([[1, 9, 5, 5], [-3, -2, -1, 0], [-np.inf, 1, 1, 1]])
    mask = np.array([[1, 0, 1, 1], [1, 1, 0, 0], [1, 0, 0, 0]], bool)
    assert quick_jit(best_legal)(values, mask).tolist() == [2, 1, 0]


def test_sampling_follows_the_weights_and_never_takes_a_zero():
    uniform = np.array([0, 0.24, 0.26, 0.99, np.nextafter(np.float32(1), 0)], np.float32)
    assert quick_jit(sample)(np.array([0, 1.0, 0, 3, 0]), uniform).tolist() == [1, 1, 3, 3, 3]


def test_exploration_is_legal_and_reach_thins_the_high_bids():
    chances, mask = quick_jit(epsilon_greedy), np.array([1, 1, 0, 1], bool)
    assert_allclose(chances(1, mask, 0.3, 1.0), [0.1, 0.8, 0, 0.1], rtol=1e-6)
    assert_allclose(chances(1, mask, 0.13, 0.5), [0.08, 0.91, 0, 0.01], rtol=1e-5)
    assert chances(1, mask, 0.0, 1.0).tolist() == [0, 1, 0, 0]


def test_the_ladder_builds_each_advantage_on_the_one_below():
    network, features = QNetwork((), 3, "ladder"), np.zeros(2, np.float32)
    shapes = jax.eval_shape(network.init, jax.random.key(0), features)
    params = with_outputs(shapes, "advantages", "Dense_0", outputs=[1, 2, -4])
    values, _ = quick_jit(network.apply)(params, features)
    assert_allclose(values, ADVANTAGE_UNIT * np.array([1, 3, -1]), rtol=1e-6)


def test_the_value_taken_is_exact_and_its_gradient_is_centred():
    def taken(value, advantages):
        outputs = (value + advantages, advantages)
        return value_taken(outputs, np.array(1), np.array([0.1, 0.7, 0.2]))

    value, grads = quick_jit(jax.value_and_grad(taken, (0, 1)))(10.0, np.array([1.0, 2, 3]))
    assert (value, grads[0]) == (12, 1)
    assert_allclose(grads[1], [-0.1, 0.3, -0.2], rtol=1e-6)
