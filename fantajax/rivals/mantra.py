"""Mantra's rivals: `season`'s, who also mind the positions of the players whom they own."""

from typing import Any, NamedTuple

import jax.numpy as jnp
from jax import Array

from fantajax.arrays.compile_hints import once, rarely
from fantajax.auction.auction import Auction
from fantajax.auction.bidder import View
from fantajax.auction.ledger import Sale
from fantajax.rivals.season import Habits, SeasonRivals
from fantajax.scoring.mantra_worth import OUTFIELD, Needs


class Rosters(NamedTuple):
    habits: Habits
    scarcity: Array  # [teams, loads] as `Crowding` measures it
    needs: Needs  # [teams]


class MantraRivals(SeasonRivals):
    def start(self, auction: Auction, key: Array, news: Any) -> Rosters:  # type: ignore[override]
        tables = auction.expectations.mantra
        scarcity = jnp.ones((auction.seats, len(tables.crowding.scale)))
        needs = Needs.at_first(tables, auction.seats)
        return Rosters(super().start(auction, key, news), scarcity, needs)

    def bids(self, view: View, rosters: Rosters) -> Array:  # type: ignore[override]
        """A team's price moves with what he adds to its own roster."""
        auction, player = view.auction, view.player
        tables, room = auction.expectations.mantra, view.table.ledger.slots[OUTFIELD]
        shift = once(tables.crowding.shift(rosters.scarcity, player))
        factor = jnp.clip(1 + shift / (auction.pool.value(player) + auction.mean_value), 0, 1.5)
        allowed = once(rosters.needs.allow(tables.slots[player], room) | (view.role != OUTFIELD))
        return allowed * jnp.round(factor * super().bids(view, rosters.habits))

    def call(self, view: View, rosters: Rosters) -> Array:  # type: ignore[override]
        caller = view.table.caller.argmax()
        needs = Needs(rosters.needs.unfilled[caller])
        usual = super().call(view, rosters.habits)
        return call_for_an_eleven(view, needs, view.table.ledger.slots[OUTFIELD, caller], usual)

    def remember(self, view: View, sale: Sale, rosters: Rosters) -> Rosters:  # type: ignore[override]
        auction, player = view.auction, view.player
        tables, bought = auction.expectations.mantra, sale.buyer & (view.role == OUTFIELD)
        owned = auction.quotas[OUTFIELD] - view.table.ledger.slots[OUTFIELD]
        usual = tables.crowding.typical[(bought * owned).sum().astype(int)]
        change = once(tables.crowding.scarcity(tables.crowding.shares[player] - usual))
        return Rosters(
            super().remember(view, sale, rosters.habits),
            rosters.scarcity * jnp.where(bought[:, None], change, 1),
            rosters.needs.after(tables.slots[player], bought),
        )


def call_for_an_eleven(view: View, needs: Needs, room: Array, usual: Array) -> Array:
    """The `usual` call, unless a team that was left with him could not complete an eleven."""
    pool, slots = view.auction.pool, view.auction.expectations.mantra.slots

    def best_allowed() -> Array:
        allowed = needs.allow(slots, room) & view.callable_players
        return jnp.where(allowed, pool.surplus, -jnp.inf).argmax()

    tight = (view.role == OUTFIELD) & (room > 0) & ~needs.allow(slots[usual], room)
    return rarely(tight, best_allowed, usual)
