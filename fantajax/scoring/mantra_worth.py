"""What a player adds to a Mantra roster, and what that roster still lacks for an eleven."""

from functools import partial
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array
from scipy.optimize import nnls

from fantajax.arrays.batches import in_fixed_batches
from fantajax.auction.table import NOBODY
from fantajax.rules.mantra import SLOTS, position_bits, slots_for
from fantajax.scoring.expectations import Expectations
from fantajax.scoring.lineups.mantra_expected import Formations, MantraSquad, mantra_points
from fantajax.scoring.season import NUDGE, Worth
from fantajax.scoring.squad import KEEPER
from fantajax.scoring.truth import Forecast

OUTFIELD = 1  # the quota group of all but the keepers
ZONES = ("Dc", "Dd Ds E", "Dc B Dd Ds", "M C", "T W", "Pc", "A Pc", "T W A Pc")
_TYPICAL_ROSTERS, _UNEVEN_ROSTERS, _NEWCOMERS = 8, 160, 12
_SCARCEST = np.exp(1.5)  # the `Crowding.scarcity` beyond which a zone is worth no more


class Crowding(NamedTuple):
    """How a roster's other players change what a newcomer adds, fitted to `mantra_points`.

    A roster's load is what it holds in each zone, in presence and in surplus, over a typical one.
    """

    shares: Any  # [players, loads] what each brings
    typical: Any  # [depth, loads] and what each round of the market does
    scale: Any  # [loads]
    weights: Any

    def load(self, outfield: Array) -> Array:
        owned = (outfield != NOBODY)[..., None]
        return (owned * (self.shares[outfield] - self.typical)).sum(-2)

    def scarcity(self, load: Array) -> Array:
        """1 for a typical roster. That of a sum of loads is the product of theirs."""
        return jnp.exp(-load / self.scale)

    def terms(self, scarcity: Array, player: Array) -> Array:
        return self.shares[player] * (jnp.minimum(scarcity, _SCARCEST) - 1)

    def shift(self, scarcity: Array, player: Array) -> Array:
        """The points that he adds beyond his surplus: fewer where his positions are crowded."""
        return (self.weights * self.terms(scarcity, player)).sum(-1)


class Needs(NamedTuple):
    """The slots of each formation that a roster has still to fill in position, as bits.

    A newcomer keeps the first that suits him, so a roster may lack less than this says, never more.
    """

    unfilled: Array  # [..., formations]

    @classmethod
    def at_first(cls, tables: "MantraTables", *teams: int) -> "Needs":
        return cls(jnp.full((*teams, tables.slots.shape[1]), 2**SLOTS - 1, jnp.int32))

    def after(self, slots: Array, bought: Array) -> "Needs":
        suited = self.unfilled & slots * bought[..., None]
        return Needs(self.unfilled & ~(suited & -suited))

    def allow(self, slots: Array, room: Array) -> Array:
        """Whether a team with so much `room` could buy him, and still complete an eleven."""
        left = jax.lax.population_count(self.unfilled) - (self.unfilled & slots > 0)
        return left.min(-1) < room


def lacking_with(owned: Array, newcomers: Array) -> Array:
    """[newcomers] exactly how many players a roster would lack for an eleven with no malus.

    Both are rows of `MantraTables.slots`. By Hall's theorem a formation lacks as many as its worst
    set of slots does, and only one who suits the smallest such set helps.
    """
    sets = np.arange(2**SLOTS, dtype=np.int32)[:, None]
    short = np.bitwise_count(sets).astype(int) - (owned[:, None] & sets > 0).sum(0)
    return (short.max(0) - (newcomers & short.argmax(0) > 0)).min(-1)


class MantraTables(NamedTuple):
    """What `Expectations` holds in Mantra."""

    formations: Formations
    slots: Any  # [players, formations] those in which each has no malus, as bits
    crowding: Any = None

    @classmethod
    def of(cls, formations: tuple[str, ...], positions: np.ndarray) -> "MantraTables":
        kinds, kind = np.unique(positions, return_inverse=True)
        slots = np.array([[slots_for(x, name) for name in formations] for x in kinds], np.int32)
        return cls(Formations.of(formations, kinds), slots[kind])

    def points(self, squad: MantraSquad, *rules: Any) -> Array:
        groups = jax.tree.map(lambda x: x[: OUTFIELD + 1], squad)
        return mantra_points(groups, self.formations, *rules)

    def shift(self, roster: Array, player: Any) -> Array:
        crowding = self.crowding
        return crowding.shift(crowding.scarcity(crowding.load(roster[OUTFIELD])), player)


def appraise_pool(
    forecast: Forecast, expectations: Expectations, rounds: np.ndarray, fillers: list[np.ndarray]
) -> tuple[Worth, Crowding]:
    """`rounds` is [places, teams]: the outfield players whom the league needs, dearest first.

    `fillers` are the next dearest of each quota group.
    """
    players: Any = jax.device_get(expectations.players)
    size, needed, rng = len(players.presence), rounds.ravel(), np.random.RandomState(0)
    group = (players.positions != position_bits({"Por"})).astype(np.int32)
    # Dealt by position, so that each has its share of every kind. The last place is left open.
    dealt = players.positions[needed].argsort(kind="stable").reshape(rounds.shape).T
    typical = np.resize(needed[np.sort(dealt)], (_TYPICAL_ROSTERS, len(rounds)))
    kinds, kind = np.unique(players.positions[needed], return_inverse=True)
    taste = rng.standard_normal((_UNEVEN_ROSTERS, len(kinds)))[:, kind]
    uneven = needed[(taste + rng.gumbel(size=taste.shape)).argsort()[:, -len(rounds) :]]
    newcomers = rng.choice(needed, (_UNEVEN_ROSTERS, _NEWCOMERS))

    def points(rosters: np.ndarray, newcomer: Any, presence: float, nudge: float = 0) -> Any:
        """[rosters, newcomers]."""
        roster, player = np.broadcast_arrays(np.arange(len(rosters))[:, None], newcomer)
        score = partial(_points_with, forecast, expectations, jnp.array([presence, nudge], float))
        return in_fixed_batches(score, 32, rosters[roster.ravel()], player.ravel()).reshape(
            roster.shape
        )

    everyone = np.arange(size)
    always, nudged = (points(typical, everyone, 1, nudge).mean(0) for nudge in (0, NUDGE))
    without = points(typical, group.argsort()[[0, -1]], 0).mean(0)
    # Points are linear in one player's presence.
    by_presence = always - without[group]
    adds = players.presence * by_presence
    surplus = adds - np.array([adds[rows].mean() for rows in fillers])[group]
    par = without[OUTFIELD] + adds[typical[:, -1]].mean()
    worth = Worth(surplus, by_presence, (nudged - always) / NUDGE, par)

    zones = np.array([position_bits(zone.split()) for zone in ZONES])
    inside = np.bitwise_count(players.positions[:, None] & zones)
    inside = inside / np.maximum(np.bitwise_count(players.positions), 1)[:, None]
    shares = np.hstack([inside * x[:, None] for x in (players.presence, surplus.clip(0))])
    loads = shares[uneven[:, :-1]].sum(1) - shares[rounds[:-1]].mean(1).sum(0)
    crowding = Crowding(shares, shares[rounds].mean(1), 2 * loads.std(0) + 1e-3, None)
    there = points(uneven, newcomers, 1) - points(uneven, needed[:1], 0)
    change = players.presence[newcomers] * there - adds[newcomers]
    scarcity = crowding.scarcity(loads[:, None])
    terms = np.asarray(crowding.terms(scarcity, newcomers), np.float64)  # type: ignore[arg-type]
    weights, _ = nnls(terms.reshape(change.size, -1), change.ravel())
    return jax.tree.map(np.float32, (worth, crowding._replace(weights=weights)))


@jax.jit
def _points_with(
    forecast: Forecast, expectations: Expectations, changes: Array, outfields: Array, players: Array
) -> Array:
    """Each newcomer in the last slot of his group, beside typical keepers."""
    presence, nudge = changes

    def points(outfield: Array, player: Array) -> Array:
        roster = jnp.full(expectations.last_slot.shape, NOBODY)
        roster = roster.at[OUTFIELD, : len(outfield)].set(outfield)
        him: Any = jax.tree.map(lambda x: x[player], expectations.players)
        him = him._replace(
            presence=presence,
            quality=him.quality + nudge * forecast.quality_spread[player],
            mark=him.mark + nudge * forecast.mark_spread[player],
        )
        group = jnp.where(him.role == KEEPER, KEEPER, OUTFIELD)
        return expectations.points_with(expectations.finished(roster), group, him)

    return jax.vmap(points)(outfields, players)
