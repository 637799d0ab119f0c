"""What a bidder would pay for everyone on the list."""

from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
from jax import Array

from fantajax.auction.auction import Auction
from fantajax.auction.bidder import Bidder, View
from fantajax.auction.table import Table
from fantajax.baselines.champion import Champion, take_notes
from fantajax.baselines.generalist import Generalist, ceiling, offer, premium
from fantajax.rules import ROLES
from fantajax.runs.policy import Ensemble
from fantajax.scoring.squad import KEEPER


class Quotes(NamedTuple):
    """Arrays over the pool."""

    bids: Any  # whole credits, and legal
    seeds: Any  # [pool, seeds] of a run folder
    appeal: Any  # within a role, how much it would like to call each; None if it cannot say


@jax.jit
def champion_quotes(
    listed: Auction, mine: Auction, champion: Champion, table: Table, adds: Array, usual: Array
) -> Quotes:
    """In an ascending auction, each role's prices are one rising function of `adds`.

    Its terms come from the `listed` forecasts. They were learnt on what players add to a typical
    roster and already allow for mine, so it prices the `usual` adds, or mine would count twice.
    """
    plain, notes = _with_usual_players(listed, usual), take_notes(listed, table)

    def in_role(member: Array) -> tuple[Any, Array]:
        terms = champion.terms(View(listed, table, member), notes)
        return terms, champion.appeal(View(mine, table, member), notes)

    def bid(player: Array, terms: Any) -> Array:
        return jnp.round(champion.price(View(plain, table, player), terms, usual[player]))

    return _by_formula(in_role, bid, listed, table, adds)


@jax.jit
def generalist_quotes(
    listed: Auction, mine: Auction, generalist: Generalist, table: Table, adds: Array, usual: Array
) -> Quotes:
    """As `champion_quotes`. Nobody tells it who called whom, so it reads nothing into that."""
    plain = _with_usual_players(listed, usual)

    def in_role(member: Array) -> tuple[Any, Array]:
        terms = generalist.terms(View(listed, table, member))
        return terms, generalist.appeal(View(mine, table, member))

    def bid(player: Array, terms: Any) -> Array:
        view = View(plain, table, player)
        lot = offer(view)._replace(adds=usual[player] / listed.mean_value, fit=jnp.float32(0))
        return jnp.clip(jnp.floor(1 + premium(terms, lot)), 0, ceiling(view, None))

    quotes = _by_formula(in_role, bid, listed, table, adds)
    # Its doubt of a bargain can outweigh a point more, since the usual price rises with `adds` too.
    role, for_sale = listed.pool.role, table.unsold.flags()
    lesser = (role == role[:, None]) & (adds <= adds[:, None]) & for_sale
    bids = jnp.where(lesser, quotes.bids, 0).max(1)
    return quotes._replace(
        bids=jax.vmap(listed.legal, (None, 0, 0))(table, jnp.arange(len(adds)), bids)
    )


def _by_formula(in_role: Any, bid: Any, listed: Auction, table: Table, adds: Array) -> Quotes:
    """`in_role(player)` gives his role's terms and everyone's appeal; `bid(player, terms)`, his."""
    role, everyone = listed.pool.role, jnp.arange(len(adds))
    terms, appeal = jax.vmap(in_role)((role == jnp.arange(len(ROLES))[:, None]).argmax(1))
    bids = jax.vmap(bid)(everyone, jax.tree.map(lambda x: x[role], terms))
    bids = jax.vmap(listed.legal, (None, 0, 0))(table, everyone, bids) * (adds > 0)
    return Quotes(bids, jnp.zeros((len(adds), 0)), appeal[role, everyone])


@jax.jit
def priced_by(mine: Auction, adds: Array) -> Auction:
    """Mantra's auction for a bidder who takes these `adds` as they are, and reads no call."""
    expectations, plain = mine.expectations, _with_usual_players(mine, adds)
    is_keeper, players = mine.pool.role == KEEPER, expectations.players
    presence = jnp.where(is_keeper, players.presence, plain.expectations.players.presence)
    crowding = expectations.mantra.crowding
    tables = expectations.mantra._replace(crowding=crowding._replace(weights=0 * crowding.weights))
    return mine.replace(
        pool=plain.pool._replace(surplus=adds),
        expectations=expectations._replace(
            players=players._replace(presence=presence), mantra=tables
        ),
        knowledge=0 * mine.knowledge,
    )


def _with_usual_players(auction: Auction, adds: Array) -> Auction:
    """Everyone plays as often, and costs as much, as those of his role who add as much."""
    pool, expectations = auction.pool, auction.expectations
    useful = (pool.role == jnp.arange(len(ROLES))[:, None]) & (pool.surplus > 0)

    def role_mean(values: Array) -> Array:
        return ((useful * values).sum(1) / jnp.maximum(useful.sum(1), 1))[pool.role]

    def on_the_line(values: Array, listed: Array, mine: Array) -> Array:
        offset = listed - role_mean(listed)
        slope = jnp.maximum(role_mean(offset * values) / (role_mean(offset**2) + 1e-6), 0)
        return role_mean(values) + slope * (mine - role_mean(listed))

    presence = on_the_line(expectations.players.presence, pool.surplus, adds).clip(0, 1)
    logs = (jnp.log1p(jnp.maximum(x, 0) / auction.mean_value) for x in (pool.surplus, adds))
    premium = jnp.expm1(jnp.maximum(on_the_line(jnp.log1p(pool.premium), *logs), 0))
    players = expectations.players._replace(presence=presence)
    return auction.replace(
        pool=pool._replace(premium=premium), expectations=expectations._replace(players=players)
    )


@jax.jit
def bidder_quotes(auction: Auction, bidder: Bidder, table: Table, private: Any) -> Quotes:
    def quote(player: Array) -> Quotes:
        view = View(auction, table, player, _heard(auction, bidder)[player])
        seeds = bidder.bids(view, private) if isinstance(bidder, Ensemble) else jnp.zeros(0)
        bid = jnp.asarray(bidder.bid(view, private))
        return Quotes(auction.legal(table, player, bid), auction.legal(table, player, seeds), None)

    return jax.vmap(quote)(jnp.arange(len(auction.pool.role)))


@jax.jit
def first_private(auction: Auction, bidder: Bidder, seed: Array) -> Any:
    return bidder.start(auction, jax.random.key(seed), _heard(auction, bidder))


def _heard(auction: Auction, bidder: Bidder) -> Array:
    """Nobody has news on auction night, and the forecasts stand in for the truth."""
    return jnp.maximum(auction.pool.surplus, 0) * (bidder.hears == "truth")
