"""Actor-critic for `generalist`'s prices, and evolution strategies for its calls.

A visit plays many leagues side by side. Each bid that mattered gets a target, one Newton step along
its policy gradient, and the actor regresses on the latest targets of every course.
"""

from functools import partial
from itertools import pairwise
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import optax
from jax import Array

from fantajax.baselines.generalist import (
    SIGNS,
    Offer,
    Terms,
    Weights,
    network,
    premium,
    standardised,
    table_features,
)
from fantajax.games.auction_game import AuctionGame

from ..opposites import gains_over_opposites
from .auctions import Change, Played, explore, for_the_critic, in_leagues, level

PAIRS = 32  # of auctions in each league of a visit
HIDDEN, CRITIC_HIDDEN, CRITIC_SCALE = 64, 128, 10
# What each league of a visit leaves to learn from: bids, and groups of auctions at one lot.
BIDS, GROUPS, GROUP = 2048, 192, 16
MOST_UPDATES, LEAST_BATCH = 128, 2048  # of a round, which reads each bid once
COPIES = 0.15  # the chance that a league seats a copy of it
CALLS = (10, 8)  # occasions and traits
# The spread of a change in the calls' weights. The first occasion is always there.
NUDGES = 0.6 * np.array([1] + [0.3] * 5 + [0.5] * 3 + [1], np.float32)[:, None]
ADAM, CALL_ADAM = optax.scale_by_adam(), optax.scale_by_adam(b1=0.7, b2=0.99)


class Pace(NamedTuple):
    """The settings of one round."""

    noise: Any  # in the `level` of its bids
    actor_rate: Any
    critic_rate: Any
    call_rate: Any  # in nudges
    trace_decay: Any
    curvature: Any  # of the return, in the level of a bid that matters


class Learner(NamedTuple):
    weights: Weights
    critic: list[Array]
    moments: Any  # Adam's, for the weights, the critic and the calls


class Bids(NamedTuple):
    features: Array
    offer: Offer
    targets: Array  # as a `level`


class Groups(NamedTuple):
    inputs: Array  # the critic's
    targets: Array


class Lessons(NamedTuple):
    """Of one league, or with a leading axis of them."""

    bids: Bids
    groups: Groups
    slope: Array  # of the return, by the weights of the calls
    mean_return: Array


def critic_inputs(weights: Weights, features: Array, seen: Array) -> Array:
    standard = standardised(weights, features)
    return jnp.concatenate([standard, seen[..., :1] / 100, seen[..., 1:]], -1)


def correction(critic: list[Array], inputs: Array) -> Array:
    """The points to come, less the potential and a constant for each league and lot."""
    for matrix in critic[:-1]:
        inputs = jax.nn.relu(inputs @ matrix[:-1] + matrix[-1])
    return CRITIC_SCALE * (inputs @ critic[-1][:-1] + critic[-1][-1])[..., 0]


def levels(weights: Weights, features: Array, offer: Offer) -> Array:
    return level(premium(network(weights, features), offer), offer)


@partial(jax.jit, static_argnames="count")
def visit(learner: Learner, course: AuctionGame, pace: Pace, key: Array, count: int) -> Lessons:
    """To `count` leagues of a course. With no noise it plays as it would in a test."""
    exploring = pace.noise > 0

    def in_league(game: AuctionGame, key: Array, lots: Array) -> Lessons:
        change_key, auction_key, copy_key, rows_key = jax.random.split(key, 4)
        # Where players are called, opposite changes of its calls meet the same auctions.
        paired, lane = game.auction.called & exploring, jnp.arange(2 * PAIRS)
        changes = paired * jax.random.normal(change_key, (PAIRS, *CALLS))
        keys = jax.random.split(auction_key, 2 * PAIRS)[jnp.where(paired, lane % PAIRS, lane)]
        calls = Change(NUDGES * jnp.concatenate([changes, -changes]))
        copy = exploring & jax.random.bernoulli(copy_key, COPIES)
        played = explore(game, learner.weights, calls, pace.noise, copy, keys, lots)
        return lessons(learner, played, changes, pace, rows_key, lots)

    return in_leagues(in_league, course, key, count)


def lessons(
    learner: Learner, played: Played, changes: Array, pace: Pace, key: Array, lots: Array
) -> Lessons:
    steps, (actor_key, critic_key) = played.steps, jax.random.split(key)

    def value_lot(lot: Array, values: Array) -> Array:
        inputs = critic_inputs(learner.weights, steps.features[lot], steps.seen[lot])
        return values.at[lot].set(steps.seen[lot, :, 0] + correction(learner.critic, inputs))

    held = jnp.pad(steps.held, ((0, 1), (0, 0)))
    values = held * jax.lax.fori_loop(0, lots, value_lot, jnp.zeros(held.shape))
    # What all the auctions share at a lot belongs to the league, and no bid can change it.
    errors = steps.reward + values[1:] - values[:-1]
    errors -= errors.mean(1, keepdims=True)
    _, advantages = jax.lax.scan(
        lambda later, x: (x + pace.trace_decay * later,) * 2, values[-1], errors, reverse=True
    )

    # A bid is drawn in proportion to how much it mattered.
    totals = jnp.cumsum(jnp.abs(steps.pull).ravel())
    marks = (jnp.arange(BIDS) + jax.random.uniform(actor_key)) / (BIDS + 1) * totals[-1]
    at = jnp.unravel_index(jnp.searchsorted(totals, marks), steps.pull.shape)
    features, offer = jax.tree.map(lambda x: x[at], (steps.features, steps.offer))
    move = jnp.sign(steps.pull[at]) * advantages[at] / pace.curvature
    bids = Bids(features, offer, levels(learner.weights, features, offer) + move)

    drawn = jax.random.randint(critic_key, (GROUPS, 1), 0, held.sum(0).min())
    rows = drawn, np.arange(GROUPS * GROUP).reshape(GROUPS, GROUP) % (2 * PAIRS)
    inputs = critic_inputs(learner.weights, steps.features[rows], steps.seen[rows])
    groups = Groups(inputs, advantages[rows] + values[rows] - steps.seen[..., 0][rows])

    gains = gains_over_opposites(played.returns)
    return Lessons(bids, groups, jnp.tensordot(gains, changes, 1), played.returns.mean())


@jax.jit
def improve(learner: Learner, latest: list[Lessons], pace: Pace, key: Array) -> Learner:
    def actor_loss(weights: Weights, batch: Bids) -> Array:
        weights = weights._replace(centre=learner.weights.centre, spread=learner.weights.spread)
        return ((levels(weights, batch.features, batch.offer) - batch.targets) ** 2).mean()

    def critic_loss(critic: list[Array], batch: Groups) -> Array:
        return (correction(critic, batch.inputs) - batch.targets).var(-1).mean()

    def descend(params: Any, grads: Any, moments: Any, rate: Any, adam: Any = ADAM) -> tuple:
        steps, moments = adam.update(grads, moments)
        return jax.tree.map(lambda x, step: x - rate * step, params, steps), moments

    def update(now: Learner, batch: tuple[Bids, Groups]) -> tuple[Learner, None]:
        grads = jax.grad(actor_loss)(now.weights, batch[0])
        weights, of_actor = descend(now.weights, grads, now.moments[0], pace.actor_rate)
        grads = jax.grad(critic_loss)(now.critic, batch[1])
        critic, of_critic = descend(now.critic, grads, now.moments[1], pace.critic_rate)
        return Learner(weights, critic, (of_actor, of_critic, now.moments[2])), None

    bids, groups, slopes, _ = jax.tree.map(lambda *x: jnp.concatenate(x), *latest)
    updates = min(bids.targets.size // LEAST_BATCH, MOST_UPDATES)
    batches = tuple(map(partial(_in_batches, updates), (bids, groups), jax.random.split(key)))
    (weights, critic, moments), _ = jax.lax.scan(update, learner, batches)
    rate = pace.call_rate * NUDGES
    calls, of_calls = descend(weights.calls, -slopes.sum(0), moments[2], rate, CALL_ADAM)
    return Learner(weights._replace(calls=calls), critic, (*moments[:2], of_calls))


def _in_batches(updates: int, rows: Bids | Groups, key: Array) -> Any:
    """[updates, batch] from [leagues, rows], shuffled."""
    count = rows.targets.shape[0] * rows.targets.shape[1]
    order = jax.random.permutation(key, count)[: count - count % updates].reshape(updates, -1)
    return jax.tree.map(lambda x: x.reshape(count, *x.shape[2:])[order], rows)


def untrained(course: AuctionGame, key: Array) -> Learner:
    """It bids by the rule of thumb."""
    game = jax.tree.map(lambda x: x[0], course)
    rng = np.random.default_rng(np.asarray(jax.random.key_data(key)))

    def layers(*widths: int) -> list[Any]:
        shapes = pairwise(widths)
        return [np.float32(rng.normal(0, rows**-0.5, (rows + 1, x))) for rows, x in shapes]

    view = jax.eval_shape(lambda key: game.view(game.start(key)), key)
    count, seen = (jax.eval_shape(x, view).size for x in (table_features, for_the_critic))
    zeros: Any = partial(np.zeros, dtype=np.float32)
    first, second = layers(count, HIDDEN, HIDDEN)
    output = zeros((HIDDEN + count + 1, len(Terms._fields) - 1 + SIGNS))
    weights = Weights(zeros(count), zeros(count) + 1, first, second, output, zeros(CALLS))
    critic = layers(count + seen, CRITIC_HIDDEN, CRITIC_HIDDEN // 2, 1)
    critic[-1] *= 0
    moments = ADAM.init(weights), ADAM.init(critic), CALL_ADAM.init(weights.calls)
    return jax.device_put(Learner(weights, critic, moments))


def scaled_to(learner: Learner, first: list[Lessons]) -> Learner:
    """Its first auctions set the scale of its features."""
    features = np.concatenate([np.concatenate(x.bids.features[:, ::16]) for x in first])
    centre, spread = jax.device_put((features.mean(0), np.maximum(features.std(0), 0.2)))
    return learner._replace(weights=learner.weights._replace(centre=centre, spread=spread))
