"""Auctions with noise in `generalist`'s bids and calls, and what each says about its weights."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
from jax import Array
from jax.scipy.special import ndtr

from fantajax.arrays.compile_hints import once
from fantajax.arrays.lockstep import vmap_last
from fantajax.auction.bidder import View
from fantajax.auction.seating import Lot
from fantajax.auction.table import NOBODY
from fantajax.baselines.generalist import (
    DIRECT,
    Generalist,
    Offer,
    Terms,
    Weights,
    ceiling,
    offer,
    premium,
    standardised,
    table_features,
)
from fantajax.games.auction_game import AuctionGame, State
from fantajax.games.mixture import Copy
from fantajax.games.worth_encoding import WorthEncoder
from fantajax.scoring.mantra_worth import OUTFIELD, ZONES

FAR = 1e6  # credits, for a range of bids that has no end


class Step(NamedTuple):
    """One lot."""

    features: Array  # of the table
    offer: Offer
    seen: Array  # all that the critic reads; the first is encoding 4's potential
    pull: Array  # the slope of the log of its outcome's chance, by `level`
    reward: Array
    held: Array


class Played(NamedTuple):
    steps: Step  # [horizon, auctions]
    returns: Array  # [auctions]


class Change(NamedTuple):
    """To the weights, in one auction."""

    calls: Any
    terms: Any = None  # [features + 1, n] to the last layer's last rows, for the first n `Terms`


def level(credits: Array, lot: Offer) -> Array:
    """The scale on which noise is added: a log for stars, and linear around a pass."""
    return jnp.arcsinh(credits / (0.5 * lot.rate))


def explore(
    game: AuctionGame,
    weights: Weights,
    changes: Change,
    noise: Array,
    copy: Array,
    keys: Array,
    lots: Array,
) -> Played:
    """One auction for each key, with its own `changes`. Equal keys also meet equal noise.

    It plays so many `lots`, which all the leagues of a visit share.
    """
    auction, bidder = game.auction, Generalist(weights)
    game = game.replace(opponents=game.opponents.with_occupant(Copy(bidder, present=copy)))
    noise *= jnp.where(auction.ascending, 1, 0.5)  # a first price pays for every error

    def start(key: Array) -> tuple[State, Any, Array]:
        game_key, noise_key = jax.random.split(key)
        draws = jax.random.normal(noise_key, auction.pool.role.shape)
        return game.start(game_key), bidder.start(auction, key, None), draws

    def my_terms(view: View, change: Change) -> Terms:
        terms = bidder.terms(view)
        if change.terms is None:
            return terms
        inputs = jnp.append(DIRECT * standardised(weights, table_features(view)), 1)
        moves = once(once(inputs[:, None] * change.terms).sum(0))
        return Terms._make([*(terms[at] + x for at, x in enumerate(moves)), *terms[len(moves) :]])

    def with_my_call(state: State, needs: Any, change: Change) -> State:
        now, calls = state.seating.auction_state, weights.calls + change.calls
        own = Generalist(weights._replace(calls=calls)).call(game.view(state), needs)
        now = auction.call(now, jnp.where(now.table.caller[0], own, NOBODY))  # type: ignore[attr-defined]
        return state._replace(seating=state.seating._replace(auction_state=now))

    @jax.jit
    @vmap_last
    def run_lot(state: State, needs: Any, draws: Array, change: Change) -> tuple[Any, Step]:
        state = jax.lax.cond(auction.called, with_my_call, lambda x, *_: x, state, needs, change)
        view = game.view(state)
        lot, most = offer(view), ceiling(view, needs)
        mean = level(premium(my_terms(view, change), lot), lot)
        price = 1 + 0.5 * lot.rate * jnp.sinh(mean + noise * draws[view.player])
        after, reward, sold = game.sell(state, jnp.clip(jnp.floor(price), 0, most))
        ends = (level(_alike(view, sold, most) - 1, lot) - mean) / jnp.maximum(noise, 1e-6)
        pull = sold.held * _mean_between(*ends) / jnp.maximum(noise, 1e-6)
        step = Step(table_features(view), lot, for_the_critic(view), pull, reward, sold.held)
        return (after, bidder.remember(view, sold.sale, needs)), step

    def by_auction(step: Step) -> Step:
        return jax.tree.map(jnp.transpose, step)

    def record(index: Array, so_far: tuple[Any, Step]) -> tuple[Any, Step]:
        carry, step = run_lot(*so_far[0], draws, changes)
        write = partial(jax.lax.dynamic_update_index_in_dim, index=index, axis=0)
        return carry, jax.tree.map(write, so_far[1], by_auction(step))

    state, needs, draws = vmap_last(start, 0)(keys)
    changes = jax.tree.map(lambda x: jnp.moveaxis(x, 0, -1), changes)
    row = jax.eval_shape(by_auction, run_lot.eval_shape(state, needs, draws, changes)[1])
    blank = jax.tree.map(lambda x: jnp.zeros((game.horizon, *x.shape), x.dtype), row)
    _, steps = jax.lax.fori_loop(0, lots, record, ((state, needs), blank))
    return Played(steps, steps.reward.sum(0))


def in_leagues(play: Callable[..., Any], course: AuctionGame, key: Array, count: int) -> Any:
    """`play(game, key, lots)` in `count` of a course's leagues."""
    order_key, key = jax.random.split(key)
    chosen = jnp.resize(jax.random.permutation(order_key, len(course.auction.budget)), (count,))
    games = jax.tree.map(lambda x: x[chosen], course)
    keys, lots = jax.random.split(key, count), games.auction.lot_count
    if jax.default_backend() == "cpu":  # one league fills a core's cache
        return jax.lax.map(lambda x: play(*x), (games, keys, lots))
    return jax.vmap(play, (0, 0, None))(games, keys, lots.max())


def _alike(view: View, sold: Lot, most: Array) -> Array:
    """The range of prices that would have ended the lot just so, with the same buyer and price."""
    auction, mine, rivals = view.auction, sold.bids[0], sold.bids[1:]
    top = rivals.max()
    second = jnp.where(jnp.arange(len(rivals)) == rivals.argmax(), 0, rivals).max()
    opening = 1 if auction.quotations is None else auction.opening_bid(view.table, view.player)
    least = opening + auction.called  # a lower bid is a pass, or just its own call
    harmless = jnp.minimum(jnp.where(auction.ascending, second, top), top - 1)
    harmless = jnp.maximum(harmless, least - 1)
    winning = jnp.maximum(top + 1, least)
    wins = auction.ascending & (mine >= winning)
    low = jnp.where(mine <= harmless, -FAR, jnp.where(wins, winning, mine))
    high = jnp.where(mine <= harmless, harmless, jnp.where(wins, FAR, mine))
    return jnp.stack([low, jnp.where(high >= most, FAR, high + 1)])


def _mean_between(low: Array, high: Array) -> Array:
    """Of a standard normal draw that is known to lie there."""
    chance = jnp.where(low > 0, ndtr(-low) - ndtr(-high), ndtr(high) - ndtr(low))
    mean = (jnp.exp(-(low**2) / 2) - jnp.exp(-(high**2) / 2)) / (2.5066 * chance + 1e-12)
    return jnp.clip(jnp.clip(mean, low, high), -4, 4)


def for_the_critic(view: View) -> Array:
    """Besides the table's features: those of the player, and of the other roles."""
    auction, table, expected = view.auction, view.table, view.auction.expectations
    roster, room = table.roster(auction.pool), table.ledger.slots.sum(1)
    presence = expected.players.presence[roster] - expected.filler.presence[:, None]
    owned = jnp.stack([presence, auction.pool.surplus[roster] / auction.mean_value / 3])
    to_come = jnp.stack(
        [table.to_come.value / auction.mean_value, table.to_come.premium / offer(view).usual_rate]
    )
    bargains = jax.vmap(table.to_come.count_among)(auction.pool.bargains[:, 1])
    per_slot = jnp.vstack([to_come, 3 * bargains]) / jnp.maximum(room, 1)
    by_role = [owned.sum(-1, where=roster != NOBODY), jnp.log1p(per_slot) * (room > 0)]
    own = WorthEncoder().features(view)[jnp.array([0, 1, 2, 18, 23, 24, 25, 26, 27, 28])]
    scarcity = jnp.zeros(2 * len(ZONES))
    if expected.mantra:
        crowding = expected.mantra.crowding
        scarcity = -crowding.load(roster[OUTFIELD]) / crowding.scale
    progress = table.lot / auction.lot_count
    return jnp.hstack([own, *(x.ravel() for x in by_role), scarcity, progress])
