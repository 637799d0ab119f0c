"""Evolution strategies: a round tries small changes, and their opposites, on the same auctions."""

import os
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import optax
from jax import Array
from jax.flatten_util import ravel_pytree

from fantajax.arrays.lockstep import in_lockstep
from fantajax.auction.play import play
from fantajax.auction.seating import Occupant
from fantajax.games.auction_game import AuctionGame

from ..opposites import gains_over_opposites
from .leagues import Course

CHANGES = 128  # tried in each league that a round visits
REPORTS = 5  # in each stage


class Stage(NamedTuple):
    rounds: int
    nudges: Any  # shaped as the bidder: the spread of a change in each of its numbers
    learning_rate: float  # in nudges


def _moved(bidder: Any, nudges: Any, steps: Any) -> Any:
    return jax.tree.map(lambda x, by, step: x + by * step, bidder, nudges, steps)


@jax.jit
def slope(
    bidder: Any, nudges: Any, game: AuctionGame, copies: Array | None, key: Array
) -> tuple[Any, Array]:
    """An estimate of the return's gradient in one league, and the mean return.

    `copies` is the chance that a rival's seat goes to the unchanged bidder.
    """
    flat, unflatten = ravel_pytree(bidder)
    if copies is not None:
        occupant = Occupant(bidder, jnp.arange(1, game.auction.seats), (0.0, copies))
        game = game.replace(opponents=game.opponents.with_occupant(occupant))

    def one_return(change: Array, key: Array) -> Array:
        return play(game, _moved(bidder, nudges, unflatten(change)), key).outcome.total_reward

    change_key, auction_key = jax.random.split(key)
    changes = jax.random.normal(change_key, (CHANGES, len(flat)))
    keys = jax.random.split(auction_key, CHANGES)
    returns = in_lockstep(
        one_return, jnp.vstack([changes, -changes]), jnp.concatenate([keys, keys])
    )
    return unflatten(gains_over_opposites(returns) @ changes / CHANGES), returns.mean()


def evolve(bidder: Any, stage: Stage, plan: list[Course], key: Array) -> Iterator[Any]:
    """Yields the bidder now and then, and at the end."""
    rng, rounds = np.random.default_rng(np.asarray(jax.random.key_data(key))), stage.rounds
    schedule = optax.cosine_decay_schedule(stage.learning_rate, rounds, alpha=0.03)
    optimizer = optax.adam(schedule, b1=0.8, b2=0.99)
    opt_state, visits = optimizer.init(bidder), [x for x in plan for _ in range(x.visits)]
    returns: dict[str, list[Array]] = {course.name: [] for course in plan}

    @jax.jit
    def ascend(bidder: Any, opt_state: optax.OptState, slopes: list[Any]) -> tuple:
        steps, opt_state = optimizer.update(jax.tree.map(lambda *x: -sum(x), *slopes), opt_state)
        return _moved(bidder, stage.nudges, steps), opt_state

    began = time.perf_counter()
    with ThreadPoolExecutor(os.cpu_count()) as threads:
        for index in range(rounds):
            keys = jax.random.split(jax.random.fold_in(key, index), len(visits))
            tasks = [
                threads.submit(slope, bidder, stage.nudges, *course.draw(rng), key)
                for course, key in zip(visits, keys, strict=True)
            ]
            slopes, means = zip(*(task.result() for task in tasks), strict=True)
            bidder, opt_state = ascend(bidder, opt_state, list(slopes))
            for course, mean in zip(visits, means, strict=True):
                returns[course.name].append(mean)
            if (rounds - index - 1) % max(rounds // REPORTS, 1) == 0:
                text = ", ".join(f"{name} {np.mean(x):.1f}" for name, x in returns.items())
                print(f"round {index + 1}, {time.perf_counter() - began:.0f} s: {text}", flush=True)
                returns = {name: [] for name in returns}
                yield bidder
