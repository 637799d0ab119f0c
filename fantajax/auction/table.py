"""What everyone in the room knows."""

from typing import NamedTuple

import jax.numpy as jnp
import numpy as np
from jax import Array

from fantajax.arrays.compile_hints import once
from fantajax.auction.ledger import Ledger, Sale
from fantajax.auction.pool import Pool, Stock

NOBODY = -1  # in place of a player
EMPTY = np.iinfo(np.int16).max  # the standing of an empty slot, below every player's


class Table(NamedTuple):
    """It follows from the lots so far, so a list of real sales can rebuild it."""

    ledger: Ledger
    rosters: Array  # [depth, roles, teams] each player's `Pool.standing`, best first
    unsold: Stock
    to_come: Stock  # the unsold whom the room has not passed over
    takings: Array  # [roles] the credits paid so far
    lot: Array  # how many lots are over
    caller: Array  # [teams] true for the team that called the lot on offer, if one did

    @classmethod
    def opening(
        cls, credits: np.ndarray, slots: np.ndarray, everyone: Stock, depth: int
    ) -> "Table":
        """For [teams] credits and [roles, teams] slots."""
        rosters = np.full((depth, *slots.shape), EMPTY, np.int16)
        takings, caller = np.zeros(len(slots), np.float32), np.zeros(len(credits), bool)
        fields = (Ledger(credits, slots), rosters, everyone, everyone, takings, np.int32(0), caller)  # type: ignore[arg-type]
        return cls(*fields)  # type: ignore[arg-type]

    def seen_from(self, seat: Array | int) -> "Table":
        """The same table with this team as team 0."""
        return self._replace(
            ledger=Ledger(*(from_seat(x, seat) for x in self.ledger)),
            rosters=from_seat(self.rosters, seat),
            caller=from_seat(self.caller, seat),
        )

    def roster(self, pool: Pool) -> Array:
        """[roles, depth] team 0's players from the best projected, and NOBODY in empty slots."""
        standings = self.rosters[..., 0].T
        return jnp.where(standings == EMPTY, NOBODY, pool.by_value.at[standings].get(mode="clip"))

    def values(self, pool: Pool, role: Array) -> Array:
        """[depth] the projected values of team 0's players in one role, and 0 in empty slots."""
        standings = once(self.rosters[..., 0][:, role])
        return once((standings != EMPTY) * pool.ranked_values.at[standings].get(mode="clip"))

    def owed(self, least: Array) -> Array:
        """[roles, teams] how many more players each must buy, to have the `least` of each role."""
        return jnp.maximum(least[:, None] - (self.rosters != EMPTY).sum(0), 0)

    def record(self, pool: Pool, player: Array, sale: Sale, held: Array | bool = True) -> "Table":
        """After a lot, if it was `held`. A price with no buyer only takes him out of the pool."""
        role = pool.role[player]
        in_role = jnp.arange(len(self.takings)) == role
        rosters, buyer = jnp.asarray(self.rosters), (sale.buyer * jnp.arange(len(sale.buyer))).sum()
        owned = once(rosters[:, role, buyer])
        newcomer = jnp.where(sale.buyer.any(), pool.standing[player], EMPTY)
        owned = once(jnp.minimum(owned, jnp.maximum(newcomer, jnp.pad(owned[:-1], (1, 0)))))
        return self._replace(
            ledger=self.ledger.record(role, sale),
            rosters=once(rosters.at[:, role, buyer].set(owned, mode="promise_in_bounds")),
            unsold=self.unsold.without(pool, player, sale.price > 0),
            to_come=self.to_come.without(pool, player, held),
            takings=self.takings + in_role * sale.price,
            lot=self.lot + held,
        )


def from_seat(by_team: Array, seat: Array | int) -> Array:
    """Rolled along its last axis, so that this team comes first."""
    if isinstance(seat, int):
        return jnp.roll(by_team, -seat, -1) if seat else by_team
    teams = by_team.shape[-1]
    return jnp.asarray(by_team)[..., (jnp.arange(teams) + seat) % teams]
