from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from numpy.testing import assert_allclose

from fantajax.agents import PPO
from fantajax.agents.memory import Writing, memories
from fantajax.auction.game import Game, Observation
from fantajax.auction.play import auction_keys, outcomes
from fantajax.rules import Rules
from fantajax.runs.bidders import make_game
from fantajax.runs.policy import Ensemble, Policy
from fantajax.training import steps
from tests.agents.support import quick_jit, train


class Clock(NamedTuple):
    step: jax.Array
    cue: jax.Array
    done: jax.Array
    score: jax.Array


class Recall(Game):
    """The first step alone shows a cue, and the last pays 1 for naming it: half, by chance."""

    def start(self, key):
        return Clock(jnp.int32(0), jax.random.randint(key, (), 0, 2), jnp.bool_(False), 0.0)

    def observe(self, state):
        shown = (state.step == 0) * (2 * state.cue - 1.0)
        return Observation(jnp.array([shown, state.step]), jnp.ones(2, bool))

    def advance(self, state, action):
        last = state.step == self.horizon - 1
        reward = 1.0 * (last & (action == state.cue))
        return Clock(state.step + 1, state.cue, last, state.score + reward), reward


def test_the_memory_is_a_running_mean_at_each_steps_rate():
    writings = Writing(rate=np.array([0.5, 0, 0.25, 1]), content=np.array([4.0, 9, 6, -1]))
    assert memories(writings).tolist() == [2, 2, 3, -1]


def test_a_memory_recalls_a_cue():
    agent = PPO.for_game(
        "league", hidden=(8,), batch_size=64, updates_per_step=0.03, learning_rate=0.01
    )
    agent, game = agent.replace(memory=4, reward_scale=1.0), Recall(4)

    @quick_jit
    def learned():
        state, _ = train(agent, game, 0, 100)
        keys = auction_keys(0, "test", 1000)
        return steps.evaluate(agent, agent.policy(state), game, keys).outcome.score.mean()

    assert learned() > 0.95


def test_learning_rebuilds_the_memory_that_play_had():
    agent = PPO.for_game("league", hidden=(8,), memory=4, lockstep=8, updates_per_step=0.0)
    game = Recall(4)

    @quick_jit
    def first_update():
        state = steps.init(agent, 0, game.blank_observation())
        state = state._replace(params=jax.tree.map(lambda x: 5 * x, state.params))
        return steps.iterate(agent, 0, state, game, 0, 0.0)[1]

    metrics = first_update()
    assert metrics["entropy"] < 0.68  # or any memory would give these chances
    assert abs(metrics["kl"]) < 1e-7


def test_a_policy_remembers_at_the_table_as_it_did_in_training():
    game = make_game(rules=Rules(game="league", teams=4, quotas=(1, 3, 4, 3)))
    agent, keys = PPO.for_game("league", hidden=(8,), memory=4), auction_keys(0, "test", 8)
    weights = agent.policy(quick_jit(steps.init)(agent, 0, game.blank_observation()))
    forgetful = weights | {"params": dict(weights["params"])}
    forgetful["params"]["gates"] = jax.tree.map(np.zeros_like, weights["params"]["gates"])
    evaluate = quick_jit(steps.evaluate)
    expected = evaluate(agent, weights, game, keys).outcome.score
    assert np.any(expected != evaluate(agent, forgetful, game, keys).outcome.score)

    committee = Ensemble.of([Policy(agent, x, game.encoder) for x in (weights, forgetful, weights)])
    assert_allclose(quick_jit(outcomes)(game, committee, keys).score, expected, rtol=1e-5)
