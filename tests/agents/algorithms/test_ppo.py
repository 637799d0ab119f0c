import jax
import jax.numpy as jnp
import numpy as np
import pytest
from numpy.testing import assert_allclose

from fantajax.agents import PPO
from fantajax.agents.algorithms.ppo import Batch
from fantajax.agents.networks import VALUE_UNIT
from fantajax.agents.transitions import cycle_steps
from fantajax.auction.game import Observation
from tests.agents.support import fresh_state, make_trajectory, quick_jit, with_outputs

AGENT = PPO.for_game("league", hidden=(2,), reward_scale=1.0, trace_decay=0.5, entropy_bonus=0.0)
CHANCES = np.array([0.2, 0.3, 0.5])


@pytest.fixture(scope="module")
def state():
    """It plays with `CHANCES`, and values every state at 2."""
    state = fresh_state(AGENT)
    params = {
        "actor": with_outputs(state.params["actor"], "Dense_1", outputs=np.log(CHANCES)),
        "critic": with_outputs(state.params["critic"], "Dense_1", outputs=2 / VALUE_UNIT),
    }
    return state._replace(params=params)


def test_advantages_skip_forced_passes_and_are_standardised():
    """The errors are 1 + 2 + 5 - 3, 4 + 1 - 5 and 3 - 1, and λ halves each later one."""
    values = np.array([[3.0], [99], [5], [1]])
    trajectory = make_trajectory(
        [[1, 2, 4, 3]], choices=[[1, 0, 1, 1]], extras=(0 * values, values)
    )
    batch = jax.device_get(quick_jit(AGENT.assess)(trajectory))
    advantages = np.array([5.5, 1, 2])
    assert batch.valid[:, 0].tolist() == [True, False, True, True]
    assert_allclose(batch.target[batch.valid], [5.5 + 3, 1 + 5, 2 + 1])
    standard = (advantages - advantages.mean()) / advantages.std()
    assert_allclose(batch.advantage[batch.valid], standard, rtol=1e-5)


@pytest.mark.parametrize(
    ("ratio", "advantage", "objective", "slope"),
    [(1.1, 2, 2.2, 2.2), (1.5, 2, 2.4, 0), (0.5, 2, 1, 1), (1.5, -2, -3, -3), (0.5, -2, -1.6, 0)],
)
def test_the_clip_stops_only_a_gain(state, ratio, advantage, objective, slope):
    """`slope` is the objective's, in the log-probability. The second lot is no decision."""
    batch = Batch(
        features=np.zeros((2, 2)),
        mask=np.ones((2, 3), bool),
        action=np.array([1, 0]),
        log_prob=np.log([CHANCES[1] / ratio, 1]),
        advantage=np.array([advantage, 9.0]),
        target=np.array([5.0, 9]),
        valid=np.array([True, False]),
    )
    grads, metrics = gradient(state, batch)
    assert metrics["actor_loss"] == pytest.approx(-objective)
    assert metrics["critic_loss"] == pytest.approx(3**2 / 2)
    assert metrics["entropy"] == pytest.approx(-CHANCES @ np.log(CHANCES))
    assert metrics["clipped"] == (ratio != 1.1)
    logits = grads["actor"]["params"]["Dense_1"]["bias"]
    assert_allclose(logits, -slope * (np.eye(3)[1] - CHANCES), atol=1e-6)


@quick_jit
def gradient(state, batch):
    return jax.grad(AGENT.loss, has_aux=True)(state.params, state.scaler, batch)


def test_it_samples_legal_actions_and_records_their_chances(state):
    obs = Observation(np.zeros((70_000, 2)), np.tile([True, False, True], (70_000, 1)))
    actions, (log_probs, values) = quick_jit(AGENT.act)(state, obs, jax.random.key(0), 0.0)
    assert_allclose(np.bincount(actions), [20_000, 0, 50_000], rtol=0.03)
    assert_allclose(np.exp(log_probs), CHANCES[actions] / 0.7, rtol=1e-5)
    assert_allclose(values, 2)


def test_an_epoch_of_batches_takes_each_decision_once():
    valid = jnp.arange(18).reshape(6, 3) % 3 != jnp.arange(6)[:, None] % 3
    batches = quick_jit(cycle_steps, static_argnums=(2, 3))(jax.random.key(0), valid, 6, 4)
    for epoch in np.split(np.asarray(batches), 2):
        assert sorted(epoch.ravel()) == np.flatnonzero(valid).tolist()
