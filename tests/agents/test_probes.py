"""Environments whose values are known, each of which isolates one thing that a learner needs."""

import functools

import jax
import numpy as np
import pytest

from fantajax.agents import DDQN, MACE, MC, PPO, TD3
from fantajax.auction.game import Observation
from tests.agents.support import END, probe, quick_jit, train

ONLY_PASS = ((1, 1), (1, 2))
# The game, and by room the value of each action at a discount of 0.5; None is illegal.
PROBES = {
    "constant reward": (probe([1]), {0: [1, 1, 1]}),
    "observed reward": (probe([1, -1], starts=(0, 1)), {0: [1, 1, 1], 1: [-1, -1, -1]}),
    "discounting": (probe([0, 1], doors=(1, END, END)), {0: [0.5] * 3, 1: [1, 1, 1]}),
    "action": (probe([[0, 1, 0], [1, 0, -1]], starts=(0, 1)), {0: [0, 1, 0], 1: [1, 0, -1]}),
    "masked": (
        probe([0, [-1, -0.6, 5]], doors=(1, END, END), illegal=[(1, 2)]),
        {0: [-0.3] * 3, 1: [-1, -0.6, None]},
    ),
    "forced pass": (
        probe([0, 1, 2], doors=(1, 2, END), illegal=ONLY_PASS),
        {0: [1, 1, 1], 2: [2, 2, 2]},
    ),
}
SMALL = dict(hidden=(16,), lockstep=32, batch_size=32, updates_per_step=0.08, discount=0.5)
SMALL |= dict(reward_scale=0.25, learning_rate=0.01)
REPLAY = SMALL | dict(buffer_size=512)
AGENTS = {
    "ddqn": DDQN.for_game("league", **REPLAY, reach=1.0),
    "one-step ddqn": DDQN.for_game("league", **REPLAY, reach=1.0, head="plain", trace_decay=0.0),
    "mc": MC.for_game("league", **SMALL, reach=1.0, epsilon_end=0.05),
    "td3": TD3.for_game("league", **REPLAY, warm_up=0.2, exploration_noise=1.0),
    "mace": MACE.for_game(
        "league", **REPLAY, offsets=(-1.0, 0.0, 1.0), temperature_start=1.0, temperature_end=0.3
    ),
}


@functools.partial(quick_jit, static_argnums=0)
def learned(name, game):
    """By room, the values of the three actions, and the greedy action."""
    agent = AGENTS[name]
    state, _ = train(agent, game, 0, 120)
    obs, policy = Observation(jax.numpy.eye(END), game.legal[:END]), agent.policy(state)
    if name == "td3":
        value = functools.partial(agent.value, state.critics.params[0], state.scaler(obs.features))
        values = jax.numpy.stack([value(np.full(END, a)) for a in (-0.9, 0.0, 0.9)], 1)
    elif name == "mace":
        values = agent.forward(state.params, state.scaler, obs.features)[0]
    else:
        values = agent.values(policy, obs)
    return values / agent.reward_scale, agent.greedy(policy, obs)


@pytest.mark.parametrize(
    ("name", "case"),
    # Continuous actions have no mask: the real games cap them instead.
    [(n, c) for n in AGENTS for c in PROBES if c != "masked" or n not in ("td3", "mace")],
)
def test_it_reaches_the_known_values(name, case):
    game, known = PROBES[case]
    values, greedy = jax.device_get(learned(name, game))
    # TD3's smooth critic has to fit steps.
    tolerance = 0.15 if (name, case) == ("td3", "action") else 0.05
    for room, row in known.items():
        expected = np.array(row, float)
        legal = ~np.isnan(expected)
        np.testing.assert_allclose(values[room, legal], expected[legal], atol=tolerance)
        action = round(greedy[room] + 1) if name in ("td3", "mace") else greedy[room]
        assert expected[action] == np.nanmax(expected)


@quick_jit
def learned_by_ppo(game):
    """By room, the critic's value and the greedy action."""
    agent = PPO.for_game("league", **SMALL, entropy_bonus=0.0)
    state, _ = train(agent, game, 0, 120)
    obs = Observation(jax.numpy.eye(END), game.legal[:END])
    values = agent.value(state.params, state.scaler(obs.features))
    return values / agent.reward_scale, agent.greedy(agent.policy(state), obs)


@pytest.mark.parametrize("case", PROBES)
def test_ppo_plays_the_best_action_and_knows_its_value(case):
    game, known = PROBES[case]
    values, greedy = jax.device_get(learned_by_ppo(game))
    for room, row in known.items():
        best = np.nanmax(np.array(row, float))
        assert (values[room], row[greedy[room]]) == (pytest.approx(best, abs=0.05), best)
