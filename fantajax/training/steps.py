"""The compiled pieces of training, for one seed. The loop maps them over seeds and devices."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
from jax import Array

from fantajax.agents.agent import Agent, Metrics, Trajectory
from fantajax.agents.policy import Policy
from fantajax.arrays.compile_hints import once
from fantajax.arrays.lockstep import vmap_last
from fantajax.auction.game import Game, Observation
from fantajax.auction.play import Outcome, purpose_key


def seed_key(seed: Array, stage: Array | int) -> Array:
    """Stage 0 draws the weights and each later one an iteration, whatever other seeds run."""
    return jax.random.fold_in(purpose_key(seed, "training"), stage)


def init(agent: Agent, seed: Array, blank: Observation) -> Any:
    return agent.init(seed_key(seed, 0), blank)


def rollout(
    game: Game,
    act: Any,
    keys: Array,
    act_key: Array,
    perceive: Callable[..., tuple[Any, Observation]] = lambda memory, obs: (memory, obs),
    memory: Any = None,
    recount: bool = False,
) -> tuple[Trajectory, Outcome]:
    """One episode per key, in lockstep; `act(observations, key)` gives actions and extras.

    Each episode starts with `memory`, and its observations first pass through `perceive`.
    With `recount`, the extras are `Game.recount`'s.
    """
    # The split is `play`'s, so that agents and baselines meet the same auctions.
    start_keys, draw_keys = jax.vmap(jax.random.split, out_axes=1)(keys)
    games, axes = game.draw(draw_keys)
    kind = type(games)

    def step(carry: tuple[Any, Any], key: Array) -> tuple[Any, Trajectory]:
        state, memories = carry
        obs = jax.tree.map(jnp.transpose, vmap_last(kind.observe, (axes, -1))(games, state))
        obs = obs._replace(features=once(obs.features))  # a product is slow to read them transposed
        memories, obs = perceive(memories, obs)
        action, extras = act(obs, key)
        after, reward = vmap_last(kind.advance, (axes, -1, 0))(games, state, action)
        if recount:
            lots = vmap_last(kind.recount, (axes, -1, 0, -1))(games, state, action, after)
            extras = jax.tree.map(lambda x: jnp.moveaxis(x, -1, 0), lots)
        return (after, memories), Trajectory(obs, action, reward, ~state.done, after.done, extras)

    memories = jax.vmap(lambda _: memory)(keys)
    opening = vmap_last(kind.start, (axes, 0))(games, start_keys), memories
    step_keys = jax.random.split(act_key, game.horizon)
    (state, _), trajectory = _scan_first(game.steps, step, opening, step_keys)
    score, cost = (vmap_last(f, (axes, -1))(games, state) for f in (kind.score, kind.cost))
    return trajectory, Outcome(score, trajectory.reward.sum(0), cost)


def _scan_first(steps: Array | int, step: Any, carry: Any, keys: Array) -> tuple[Any, Trajectory]:
    """`lax.scan`, but only over the first `steps`. Later rows say that the auctions are over."""
    if isinstance(steps, int):
        return jax.lax.scan(step, carry, keys)
    step = jax.jit(step)  # so that it is traced once

    def play_lot(index: Array, so_far: tuple[Any, Trajectory]) -> tuple[Any, Trajectory]:
        carry, row = step(so_far[0], keys[index])
        write = partial(jax.lax.dynamic_update_index_in_dim, index=index, axis=0)
        return carry, jax.tree.map(write, so_far[1], row)

    _, row = step.eval_shape(carry, keys[0])
    blank = jax.tree.map(lambda x: jnp.zeros((len(keys), *x.shape), x.dtype), row)
    return jax.lax.fori_loop(0, steps, play_lot, (carry, blank._replace(done=~blank.done)))


def iterate(
    agent: Agent, seed: Array, state: Any, game: Game, iteration: Array, progress: Array
) -> tuple[Any, Metrics]:
    """Play a batch of auctions, then learn from them."""
    played = explore(agent, seed, state, game, iteration, progress)
    return learn(agent, seed, state, played, iteration, progress)


def explore(
    agent: Agent, seed: Array, state: Any, game: Game, iteration: Array, progress: Array
) -> tuple[Trajectory, Array]:
    """The first half of `iterate`: the auctions, and their returns."""
    game_key, act_key, _ = _keys_of(seed, iteration)
    trajectory, outcome = rollout(
        game.for_round(iteration, partial(Policy, agent, agent.policy(state))),
        lambda obs, key: agent.act(state, obs, key, progress),
        jax.random.split(game_key, agent.lockstep),
        act_key,
        partial(agent.perceive, agent.policy(state)),
        agent.initial_memory(),
    )
    return trajectory, outcome.total_reward


def learn(
    agent: Agent, seed: Array, state: Any, played: Any, iteration: Array, progress: Array
) -> tuple[Any, Metrics]:
    (trajectory, returns), key = played, _keys_of(seed, iteration)[2]
    state, metrics = agent.learn(state, agent.shaped(trajectory), key, progress)
    return state, jax.tree.map(jnp.mean, {"train_return": returns, **metrics})


def _keys_of(seed: Array, iteration: Array) -> Array:
    """For the auctions, the actions and the updates."""
    return jax.random.split(seed_key(seed, iteration + 1), 3)


class Watched(NamedTuple):
    outcome: Outcome
    # [steps, auctions]
    actions: Array
    decisions: Array
    lots: Any  # from `Game.recount`


def evaluate(agent: Agent, policy: Any, game: Game, keys: Array) -> Watched:
    """Greedy play, which draws nothing of its own and changes nothing."""

    def act(obs: Observation, unused: Array) -> tuple[Array, None]:
        return agent.greedy(policy, obs), None

    memory = partial(agent.perceive, policy), agent.initial_memory()
    played, outcome = rollout(game, act, keys, jax.random.key(0), *memory, recount=True)
    return Watched(outcome, played.action, played.decision, played.extras)
