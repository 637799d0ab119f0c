"""A Mantra squad's expected season points, over a fixed set of matchdays' absences.

In each formation a manager does best by going down his order of belief and taking whoever can
still be fitted in. By Hall's theorem a player can, unless some set of positions would then hold
more players than it has slots.
"""

from collections.abc import Iterable, Sequence
from functools import reduce
from operator import or_
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array
from jax.typing import ArrayLike

from fantajax.arrays.compile_hints import a_few_at_a_time, once
from fantajax.rules import MATCHES, ROLES
from fantajax.rules.mantra import BACKS, DEFENSIVE, POSITIONS, SLOTS, position_bits, slots_for
from fantajax.scoring.expected import as_scored, captain_points, keeper_chances
from fantajax.scoring.house_rules import HouseRules, rescored
from fantajax.scoring.squad import DEFENDER, KEEPER, MARK_SPREAD, Squad

DAYS = 64
# Six counters share a word, so that one sum moves them all. A count past 15 sets an overflow bit.
_SHIFTS = 5 * np.arange(6)[:, None]
_FULL, _OVERFLOW = 15, int((16 << _SHIFTS).sum())


class MantraSquad(NamedTuple):
    """A `Squad` whose keepers are in its first row, and whose other players are in any."""

    quality: Array
    presence: Array
    mark: Array
    forecast: Array
    club: Array
    role: Array  # the Classic one, which tells what his bonuses come from
    positions: Array  # from `position_bits`


class MantraFit(NamedTuple):
    """What experiments/check_mantra.py fits to full matchday play."""

    learnt: float = 0.39  # as in `Fit`
    order_cost: float = 0.03
    adapted: float = 4.85  # the points of a reserve who plays out of position, after the malus
    defence_shift: float = -0.01  # on the mean mark of five defensive players...
    spare_defender: float = 0.13  # ...and what each further one adds, as the worst is left out
    defence_spread: float = 0.21


FIT = MantraFit()


class Limits(NamedTuple):
    """[sets, formations]: sets of positions, and the slots that are open to each."""

    positions: Any
    slots: Any

    def confine(self, positions: Array) -> Array:
        """[players, sets, formations]: whether each player has no position outside the set."""
        return positions[:, None, None] & ~self.positions == 0


class Formations(NamedTuple):
    in_position: list[Limits]  # in blocks, lest all be padded to the few that have many sets
    with_malus: Limits

    @classmethod
    def of(cls, names: Iterable[str], kinds: Iterable[int] | None = None) -> "Formations":
        """Knowing the `kinds` of player, as `position_bits`, spares the sets that never bind."""
        tables = sorted(((_sets(x, 0, kinds), _sets(x, 1)) for x in names), key=lambda x: len(x[0]))
        strict, lenient = zip(*tables, strict=True)
        blocks = [_stacked(block) for block in (strict[:-2], strict[-2:]) if block]
        return cls(blocks, _stacked(lenient))


def _sets(formation: str, malus: int, kinds: Iterable[int] | None = None) -> np.ndarray:
    """[sets, 2]: the fields of `Limits`."""
    own = np.array([slots_for(1 << i, formation, malus) for i in range(len(POSITIONS))])
    parts = own if kinds is None else [slots_for(x, formation, malus) for x in set(kinds)]
    unions = {0}
    for _ in range(SLOTS):  # sets that no player links are no tighter together than apart
        unions |= {a | b for a in unions for b in parts if a & b or not a or kinds is None}
    slots = np.array(sorted(unions))
    inside = own & ~slots[:, None] == 0
    return np.column_stack([inside @ (1 << np.arange(len(own))), np.bitwise_count(slots)])


def _stacked(tables: Sequence[np.ndarray]) -> Limits:
    size = -(-max(map(len, tables)) // len(_SHIFTS)) * len(_SHIFTS)
    return Limits(*np.array([np.resize(table, (size, 2)) for table in tables], np.int32).T)


def mantra_points(
    squad: MantraSquad,
    formations: Formations,
    modifier: ArrayLike,
    clean_sheet: ArrayLike,
    house: HouseRules,
    fit: MantraFit = FIT,
) -> Array:
    """The expected total of 38 matchdays. Everything may be traced."""
    keepers, points = as_scored(Squad(*(x[:DEFENDER] for x in squad[:5])), clean_sheet, house)
    in_goal = keeper_chances(keepers, _belief(keepers, fit)[KEEPER])
    total = house.stand_in[0] + (in_goal * (points - house.stand_in[0])).sum()

    *fields, role, positions = (jnp.ravel(x[DEFENDER:]) for x in squad)
    in_every_role = rescored(Squad(*(jnp.tile(x, (len(ROLES), 1)) for x in fields)), house)
    players = Squad(*(x[role, jnp.arange(len(role))] for x in in_every_role))
    belief, available = _belief(players, fit), players.presence[:, None] > _draws(len(role))
    fielded, adapted, empty = _elevens(formations, belief, positions, available, house, fit)
    total += ((players.quality - fit.order_cost) @ fielded).mean()
    total += fit.adapted * adapted.mean() + house.stand_in[1] * empty.mean()
    spread = jnp.asarray(MARK_SPREAD)[role, 0]
    total += captain_points(belief, players.presence, players.mark, spread, house.captain_bands)

    # The D-Factor. Nearly all who play out of position are defensive players.
    backs, defensive = (positions & position_bits(x) > 0 for x in (BACKS, DEFENSIVE))
    backs, count, marks = jnp.stack([backs, defensive, defensive * players.mark]) @ fielded
    mean, count = marks / jnp.maximum(count, 1), count + adapted
    mean += fit.defence_shift + fit.spare_defender * (count - 5)
    keeper_mark = (in_goal * keepers.mark).sum() / jnp.maximum(in_goal.sum(), 1e-6)
    mean += house.keeper_counts * (keeper_mark - mean) / 6
    earned = (backs >= 3) * (count >= 5) * jnp.where(house.keeper_counts, in_goal.sum(), 1)
    starts, steps = house.bands[..., None]
    reached = jax.nn.sigmoid((mean - starts) / fit.defence_spread)
    return MATCHES * (total + modifier * (earned * reached * steps).sum() / DAYS)


def _belief(squad: Squad, fit: MantraFit) -> Array:
    return squad.forecast + fit.learnt * (squad.quality - squad.forecast)


def _draws(places: int) -> np.ndarray:
    """[places, DAYS], evenly spread, so that each player is absent as often as he should be."""
    return (np.random.RandomState(0).rand(places, DAYS).argsort(1) + 0.5) / DAYS


@a_few_at_a_time
def _elevens(
    formations: Formations,
    belief: Array,
    positions: Array,
    available: Array,
    house: HouseRules,
    fit: MantraFit,
) -> tuple[Array, Array, Array]:
    """[players, DAYS] who plays in position; [DAYS] the maluses, and the empty slots."""
    blocks, lenient = formations
    order = jnp.argsort(-belief)
    taken = jnp.hstack([_taken(x, positions[order], available[order]) for x in blocks])
    weights = jnp.stack([jnp.ones_like(belief), belief[order]])
    in_position, believed = jnp.tensordot(weights, taken.astype(jnp.float32), 1)

    # The most who can be fielded at all, by König's theorem, once substitutions open every place.
    free, there = (_as_bits(x) for x in (~lenient.confine(positions), available))
    others = sum(
        jax.lax.population_count(x[..., None] & y) for x, y in zip(free, there, strict=True)
    )
    filled = once(reduce(jnp.minimum, lenient.slots[..., None] + others))
    adapted, empty = filled - in_position, SLOTS - filled
    best = (believed + fit.adapted * adapted + house.stand_in[1] * empty).argmax(0)
    day = jnp.arange(DAYS)
    fielded = taken[:, best, day][order.argsort()].astype(jnp.float32)
    return fielded, adapted[best, day], empty[best, day]


def _as_bits(flags: Array) -> list[Array]:
    """[players, ...] as words of [...]."""
    bits = 1 << np.arange(31, dtype=np.int32).reshape(-1, *[1] * (flags.ndim - 1))
    parts = (flags[at : at + 31] for at in range(0, len(flags), 31))
    return once([(x * bits[: len(x)]).sum(0) for x in parts])


def _taken(limits: Limits, positions: Array, available: Array) -> Array:
    """[players, formations, DAYS]: whether each still fits, after those before him."""

    def packed(counts: Array) -> Array:
        words = counts.reshape(-1, len(_SHIFTS), counts.shape[-1])
        return once((words << _SHIFTS).sum(-2))[..., None]

    def consider(counts: Array, player: tuple[Array, Array]) -> tuple[Array, Array]:
        own, plays = player
        claim = packed(limits.confine(own[None])[0].astype(jnp.int32))
        fits = reduce(or_, once(counts + claim)) & _OVERFLOW == 0
        taken = once((plays & fits).astype(jnp.int32))
        return counts + taken * claim, taken

    nobody = jnp.repeat(packed(_FULL - limits.slots), DAYS, -1)
    return jax.lax.scan(consider, nobody, (positions, available))[1]
