"""Evolution strategies on a few of `generalist`'s weights, with no noise in its bids and no critic.

The actor-critic leaves credits unspent in large leagues. Whole returns have no critic's bias.
"""

import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import jax
import jax.numpy as jnp
import numpy as np
import optax
from jax import Array

from fantajax.baselines.generalist import Terms, Weights
from fantajax.cli.console import say
from fantajax.games.auction_game import AuctionGame

from ..opposites import gains_over_opposites
from .auctions import Change, explore, in_leagues
from .leagues import Courses
from .learning import COPIES, NUDGES, PAIRS

# By term, the spread that a change gives it: half through the bias, and half through the features.
TERM_NUDGES = np.array([0.08, 0.2, 0.2, 0.3], np.float32)
assert Terms._fields[:4] == ("hurdle", "rate", "bend", "presence")
LEARNING_RATE = 0.2  # in nudges
SHARES = (1, 1 / 2, 1 / 6)  # of `width`, the leagues that a round visits in each course


def _nudges(weights: Weights) -> Change:
    features = len(weights.centre)
    rows = np.append(np.full(features, 4 / features**0.5), 1).astype(np.float32)
    return Change(0.5 * NUDGES, 0.5**0.5 * rows[:, None] * TERM_NUDGES)


@partial(jax.jit, static_argnames="count")
def slope(weights: Weights, course: AuctionGame, key: Array, count: int) -> Change:
    """Of the return, in nudges, summed over `count` leagues. Opposite changes share an auction."""
    nudges = _nudges(weights)

    def in_league(game: AuctionGame, key: Array, lots: Array) -> Change:
        auction_key, copy_key, *change_keys = jax.random.split(key, 4)
        draws = Change._make(
            jax.random.normal(own, (PAIRS, *x.shape))
            for own, x in zip(change_keys, nudges, strict=True)
        )
        changes = jax.tree.map(lambda by, x: by * jnp.concatenate([x, -x]), nudges, draws)
        keys = jax.random.split(auction_key, PAIRS)[jnp.arange(2 * PAIRS) % PAIRS]
        copy = jax.random.bernoulli(copy_key, COPIES)
        returns = explore(game, weights, changes, jnp.float32(0), copy, keys, lots).returns
        gains = gains_over_opposites(returns)
        return jax.tree.map(lambda x: jnp.tensordot(gains, x, 1), draws)

    return jax.tree.map(lambda x: x.sum(0), in_leagues(in_league, course, key, count))


def polish(weights: Weights, courses: Courses, rounds: int, width: int) -> Weights:
    nudges, began = _nudges(weights), time.perf_counter()
    schedule = optax.cosine_decay_schedule(LEARNING_RATE, rounds, alpha=0.03)
    adam = optax.adam(schedule, b1=0.7, b2=0.99)
    moments, counts = adam.init(nudges), [max(round(width * x), 1) for x in SHARES]
    with ThreadPoolExecutor() as threads:
        for index in range(1, rounds + 1):
            keys = jax.random.split(jax.random.fold_in(jax.random.key(4), index), len(counts))
            slopes = threads.map(partial(slope, weights), courses, keys, counts)
            steps, moments = adam.update(jax.tree.map(lambda *x: -sum(x), *slopes), moments)
            calls, terms = jax.tree.map(jnp.multiply, nudges, steps)
            output = weights.output.at[-len(terms) :, : len(TERM_NUDGES)].add(terms)
            weights = weights._replace(calls=weights.calls + calls, output=output)
            if index % max(rounds // 10, 1) == 0:
                say(f"Polishing, round {index} of {rounds}, {time.perf_counter() - began:.0f} s")
    return weights
