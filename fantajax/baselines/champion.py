"""`champion`: it bids what a player adds over a hurdle, at a rate of credits per point.

A small network sets the hurdle and the rate from the state of the role, and never sees the player.
So its prices rise smoothly with what a player adds. experiments/champion.py trains it.
"""

from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from fantajax.arrays.compile_hints import once, rarely
from fantajax.arrays.files import load_arrays, save_arrays
from fantajax.auction.alphabetical import AlphabeticalAuction
from fantajax.auction.auction import Auction
from fantajax.auction.bidder import Bidder, View
from fantajax.auction.ledger import Sale
from fantajax.auction.table import NOBODY, Table
from fantajax.baselines.calls import margins
from fantajax.rules import ROLES
from fantajax.scoring.squad import KEEPER

SHIPPED = Path(__file__).with_name("champion.safetensors")
CHAMPION_FORMAT = 1
FEATURES, HIDDEN, CALL_FEATURES = 32, 24, 8
BARGAIN_LEVELS = (0.0, 0.4, 1.0)  # in mean values
MOST_ANCHOR = 0.25  # the weight of the market in a bid, which must stay its own opinion


class Weights(NamedTuple):
    hidden: Array  # [FEATURES, HIDDEN]
    output: Array  # [HIDDEN, terms]
    direct: Array  # [FEATURES, terms]
    calls: Array  # [CALL_FEATURES, leanings]


class Terms(NamedTuple):
    """How it trades in the role under way. At 0 it paces its credits by the value that is left."""

    hurdle: Array  # what a slot is worth if it is kept
    rate: Array  # log of a factor on its credits per point
    bend: Array  # log of the power of a player's edge over the hurdle
    presence: Array  # log of what it adds for a player who is always there
    anchor: Array  # how far it follows the reference price
    shade: Array  # log of the most that it offers in a first-price auction, over the reference


class Leanings(NamedTuple):
    """Whom it likes to call: the player with the highest sum of these times his own."""

    value: Array
    price: Array
    bargain: Array
    deputy: Array  # as a log


class Reading(NamedTuple):
    """What it infers from a player's `earliness`, in mean values."""

    early: Any  # when a rival calls him...
    early_by_room: Any  # ...and its change with the room's empty slots
    overlooked: Any  # when it calls one whom the room has passed over

    def of_lot(self, view: View) -> Array:
        early, slots = earliness(view, view.player), view.table.ledger.slots[view.role].sum()
        room = slots / jnp.maximum(view.auction.opening.ledger.slots[view.role].sum(), 1)
        if_theirs = early * (self.early + self.early_by_room * (2 * room - 1))
        return jnp.where(view.table.caller[0], self.overlooked * jnp.minimum(early, 0), if_theirs)

    def of_calls(self, view: View) -> Array:
        return self.overlooked * jnp.minimum(earliness(view, slice(None)), 0)


class Amendments(NamedTuple):
    """For house rules, which the network never met."""

    reading: Any  # a `Reading` under any of them, and its change with each part of `_squeeze`
    terms: Any  # the change in `Terms` with each part: with other roles to buy, and in its last
    call: Any  # the weights of a quotation and of presence, and their change with each part
    by_name: Any  # in an alphabetical order, the change in `Terms` with each of `_list_features`


# From `python experiments/champion.py house-rules`, and then `alphabetical`.
AMENDMENTS = Amendments(
    reading=((0.65, 0.7, 3.13), (-1.47, 0.2, -4.12), (0.8, 0.02, -0.55)),
    terms=(
        ((-0.59, -0.74, -0.04, 0.22, -0.06, 0), (1.18, -0.47, -0.11, 0.25, -0.17, 0)),
        ((-0.19, -1.08, 0.05, 0.24, 0.04, 0), (0.1, 1.72, -0.4, -0.19, -0.18, 0)),
    ),
    call=((1.05, 0.73), (0.02, 0.03), (0.41, 1.43)),
    by_name=(
        (-0.24, 0.32, -0.25, -0.43, -0.07, 0),
        (-0.04, 0.25, 0.19, -0.11, -0.2, 0),
        (-0.36, 0.06, -0.29, 0.24, 0.18, 0),
        (-0.1, -0.1, -0.16, 0.19, -0.36, 0),
        (0.35, -0.34, 0.21, 0.45, -0.2, 0),
        (-0.23, -0.23, 0.5, -0.33, 0.25, 0),
        (0.19, -0.18, -0.12, -0.21, 0.33, 0),
        (-0.02, 0.04, -0.32, 0.03, -0.16, 0),
    ),
)


class Notes(NamedTuple):
    """Running totals that follow from the table, and spare each lot a visit to the pool."""

    bargains: Array  # [levels, roles] of `_bargains`, over the players to come
    presence: Array  # [roles] of its own players, over that of fillers
    deputies: Array  # [2] of its two best keepers, or NOBODY


class Champion(Bidder):
    weights: Weights
    amendments: Amendments

    def start(self, auction: Auction, key: Any, news: Any) -> Notes:
        return take_notes(auction, auction.opening)

    def remember(self, view: View, sale: Sale, notes: Notes) -> Notes:
        auction, player = view.auction, view.player
        in_role = (jnp.arange(len(ROLES)) == view.role) & view.table.to_come.holds(player)
        bargains = notes.bargains - in_role * _bargains(auction, player)[:, None]
        presence = notes.presence + sale.buyer[0] * in_role * _presence(auction, player)
        keepers_bought = auction.quotas[KEEPER] - view.table.ledger.slots[KEEPER, 0]
        is_new = sale.buyer[0] & in_role[KEEPER] & (jnp.arange(2) == keepers_bought)
        deputies = jnp.where(is_new, auction.expectations.deputy[player], notes.deputies)
        return Notes(jnp.maximum(bargains, 0), presence, deputies)

    def terms(self, view: View, notes: Notes) -> Terms:
        features, weights = once(role_features(view, notes)), self.weights
        hidden = jnp.tanh(features @ weights.hidden)
        terms = Terms(*(hidden @ weights.output + features @ weights.direct))
        if isinstance(view.auction, AlphabeticalAuction):
            change = (_list_features(view)[:, None] * self.amendments.by_name).sum(0)
            terms = Terms(*(jnp.stack(terms) + once(change)))
        if view.auction.quotations is None:
            return terms
        mine, (saving, at_last) = view.table.ledger.slots[:, 0], self.amendments.terms
        change = jnp.where(mine.sum() > mine[view.role], saving, at_last)
        return Terms(*(jnp.stack(terms) + _squeeze(view.auction) @ change))

    def _reading(self, auction: Auction) -> Reading | None:
        """Only under a house rule: in the usual game it is a yardstick, which must not move."""
        in_force, usual = [], self.amendments.reading[0]
        if auction.holdings is not None:
            in_force.append(auction.holdings.any())
        if auction.min_quotas is not None:
            in_force.append((auction.min_quotas < auction.quotas).any())
        if auction.quotations is not None:
            in_force.append(auction.quotations.max() > 1)
            usual += _squeeze(auction) @ self.amendments.reading[1:]
        return Reading(*(usual * jnp.stack(in_force).any())) if in_force else None

    @staticmethod
    def adds(view: View) -> Array:
        """His surplus; for a keeper, what he adds to those who would share the goal with him."""
        auction, player = view.auction, view.player

        def in_goal() -> Array:
            return auction.expectations.keeper_adds(view.table.roster(auction.pool), player)

        return rarely(view.role == KEEPER, in_goal, auction.pool.surplus[player])

    def bid(self, view: View, notes: Notes) -> Array:
        adds = self.adds(view)
        if reading := self._reading(view.auction):
            adds += reading.of_lot(view) * view.auction.mean_value
        return jnp.round(self.price(view, self.terms(view, notes), adds))

    @staticmethod
    def price(view: View, terms: Terms, adds: Array) -> Array:
        """The credits at which it would as soon go on without him; 0 if it keeps the slot."""
        auction, table, role = view.auction, view.table, view.role
        unit, presence = auction.mean_value, _presence(auction, view.player)
        per_slot = _value_per_slot(view)
        hurdle = 0.3 * per_slot[role] + terms.hurdle
        edge = adds / unit + 0.3 * jnp.exp(terms.presence) * presence - hurdle
        to_win = (per_slot * table.ledger.slots[:, 0]).sum() + 0.1
        rate = jnp.exp(terms.rate) * (table.ledger.spare()[0] + 1) / to_win
        own = rate * jnp.maximum(edge, 1e-9) ** jnp.exp(0.5 * jnp.tanh(terms.bend))
        reference = view.reference_price
        premium = own * (reference / own) ** (MOST_ANCHOR * jnp.tanh(terms.anchor))

        # Paying its bid, it offers no more than should win.
        rivals = table.ledger.highest_bids(role)[1:].max()
        enough = jnp.minimum(1.3 * jnp.exp(terms.shade) * (reference + 1), rivals + 0.1)
        shaded = premium * enough / (premium**3 + enough**3) ** (1 / 3)
        wanted = (edge > 0) & ~auction.better_to_wait(table, view.player)
        return jnp.where(wanted, 1 + jnp.where(auction.ascending, premium, shaded), 0)

    def call(self, view: View, notes: Notes) -> Array:
        appeal = self.appeal(view, notes)
        if reading := self._reading(view.auction):
            appeal += reading.of_calls(view)
        return view.best_call(appeal)

    def appeal(self, view: View, notes: Notes) -> Array:
        """[players] how much it would like to call each. With no rival left, the best."""
        auction, pool, ledger = view.auction, view.auction.pool, view.table.ledger
        leanings = Leanings(*once((call_features(view)[:, None] * self.weights.calls).sum(0)))
        players = jnp.arange(len(pool.role))
        is_deputy = (players == notes.deputies[0]) | (players == notes.deputies[1])
        value = pool.surplus / auction.mean_value + jnp.exp(leanings.deputy) * 0.5 * is_deputy
        price = jnp.sqrt(pool.premium * auction.quotas.sum() / auction.budget)
        contested = view.table.ledger.has_room(view.role)[1:].any()
        leaning = leanings.value * value + leanings.price * price
        leaning += leanings.bargain * _bargains(auction, slice(None))[0]
        usual = value + contested * 3 * leaning
        if auction.quotations is None:
            return usual

        # A call commits it to the quotation.
        squeeze = _squeeze(auction)
        of_cost, of_presence = jnp.append(1, squeeze) @ self.amendments.call
        to_win = (_value_per_slot(view) * ledger.slots[:, 0]).sum() + 0.1
        cost = auction.quotations * to_win / (ledger.spare()[0] + 1)
        net = value + of_presence * _presence(auction, slice(None)) - of_cost * cost
        return jnp.where(squeeze[0] > 0, net, usual)


def earliness(view: View, players: Any) -> Array:
    """Rivals call first those of whom they have heard well, and pass over the others."""
    auction, role = view.auction, view.role
    slots = auction.opening.ledger.slots[role].sum()
    sold, few = slots - view.table.ledger.slots[role].sum(), 0.05 * slots + 1e-3
    early = jnp.log(auction.pool.rank[players] + few) - jnp.log(sold + few)
    return auction.called * (role != KEEPER) * auction.knowledge * jnp.clip(early, -1, 1)


def _list_features(view: View) -> Array:
    """The role; how much of its list is left, and of its own slots beyond that; and its order."""
    auction, table, role = view.auction, view.table, view.role
    left = table.to_come.needed[role] / jnp.maximum(auction.opening.unsold.needed[role], 1)
    mine = table.ledger.slots[role, 0] / jnp.maximum(auction.quotas[role], 1)
    roles_mix = (table.to_come.needed < auction.opening.unsold.needed)[-1] & (role < len(ROLES) - 1)
    shares = (2 * left - 1, 3 * (mine - left), jnp.exp(-8 * left), roles_mix)
    return jnp.hstack([jnp.arange(len(ROLES)) == role, *shares], dtype=jnp.float32)


def _squeeze(auction: Auction) -> Array:
    """[2] the share of the room's spare credits that quotations take, and its fourth power.

    As it nears 1, nobody can afford to raise, and the auction turns into a draft.
    """
    pool = auction.pool
    share = pool.needed @ (auction.quotations - 1) / (pool.needed @ pool.premium + 1)
    return jnp.stack([jnp.minimum(share, 1) ** power for power in (1, 4)])


def take_notes(auction: Auction, table: Table) -> Notes:
    """Of any table. Its deputies are those of the best keepers, not of the first bought."""
    pool, roster = auction.pool, table.roster(auction.pool)
    to_come = table.to_come.flags()[:, None] & (pool.role[:, None] == jnp.arange(len(ROLES)))
    keepers = jnp.append(roster[KEEPER], NOBODY)[:2]
    return Notes(
        bargains=_bargains(auction, slice(None)) @ to_come.astype(jnp.float32),
        presence=jnp.where(roster == NOBODY, 0, _presence(auction, roster)).sum(1),
        deputies=jnp.where(keepers == NOBODY, NOBODY, auction.expectations.deputy[keepers]),
    )


def _bargains(auction: Auction, players: Any) -> Array:
    """[levels, ...] by how much each is worth more than he should cost, beyond that level."""
    margin = margins(auction, players)
    return jnp.stack([jnp.maximum(margin - level, 0) for level in BARGAIN_LEVELS])


def _presence(auction: Auction, players: Any) -> Array:
    expected = auction.expectations
    return expected.players.presence[players] - expected.filler.presence[auction.pool.role[players]]


def _value_per_slot(view: View) -> Array:
    """[roles] in mean values, what an empty slot of the room should bring."""
    unsold, room = view.table.unsold, view.table.ledger.slots.sum(1)
    per_slot = unsold.value / jnp.maximum(jnp.maximum(unsold.needed, room), 1)
    return per_slot / view.auction.mean_value + 0.05


def role_features(view: View, notes: Notes) -> Array:
    """[FEATURES], each of order 1 in any league, and none about the player but his role."""
    auction, table, role = view.auction, view.table, view.role
    ledger, unsold, opening = table.ledger, table.unsold, auction.opening.unsold
    mine, room, spare = ledger.slots[:, 0], ledger.slots.sum(1), ledger.spare() / auction.budget
    quota, rivals = jnp.maximum(auction.quotas[role], 1), ledger.has_room(role)[1:]
    per_slot = unsold.premium_per_slot(room) / auction.budget
    needs = (per_slot[:, None] * ledger.slots).sum(0)
    pace = (spare + 0.02) / (needs + 0.02)
    rivals_pace = ((spare[1:] * rivals).sum() + 0.02) / ((needs[1:] * rivals).sum() + 0.02)
    bargains = notes.bargains[:, role] / (mine[role] + 1)

    # What this room has paid, over what the list and the forecasts said of the same players.
    prior = 0.1 * auction.budget
    taken, listed = table.takings + prior, opening.premium - unsold.premium + prior
    worth = (opening.value - unsold.value) / jnp.maximum(opening.value.sum(), 1e-3)
    worth = worth * opening.premium.sum() + prior

    ratios = (
        pace[0],
        rivals_pace,
        (spare[1:] * rivals).max() + 0.05,
        spare[0] + 0.05,
        mine[role] + 1,
        (room[role] - mine[role]) / (auction.teams - 1) + 0.2,
        (per_slot[role] * quota + 0.01) * 4,
        _value_per_slot(view)[role] + 0.1,
        taken.sum() / listed.sum(),
        taken[role] / listed[role],
        taken[role] / worth[role],
    )
    amounts = (
        mine[role] == 1,
        2 * mine[role] / quota - 1,
        2 * mine[role] / jnp.maximum(room[role], 1),
        2 * rivals.sum() / (auction.teams - 1) - 1,
        rivals.sum() <= 1,
        2 * (mine.sum() - mine[role]) / auction.quotas.sum() - 1,
        mine.sum() == mine[role],
        notes.presence[role] / 2,
        auction.teams / 4 - 2,
        ~auction.ascending,
        auction.expectations.modifier & (role == 1),
        jnp.logical_not(auction.called),
        ((room > 0) & (jnp.arange(len(ROLES)) < role)).any(),
        1,
    )
    logs = jnp.log(jnp.hstack([*ratios, *(bargains + 0.3)]))
    numbers = (jnp.asarray(x, jnp.float32) for x in amounts)
    return jnp.hstack([jnp.clip(logs, -3, 3), *numbers, jnp.arange(len(ROLES)) == role])


def call_features(view: View) -> Array:
    slots = view.table.ledger.slots[view.role]
    quota, rivals = jnp.maximum(view.auction.quotas[view.role], 1), view.auction.teams - 1
    mine, theirs = slots[0] / quota, slots[1:].sum() / rivals / quota
    shares = (2 * mine - 1, 2 * (mine - theirs), slots[0] == 1, 1)
    return jnp.hstack([*shares, jnp.arange(len(ROLES)) == view.role], dtype=jnp.float32)


def untrained(key: Array) -> Weights:
    hidden, terms = jax.random.normal(key, (FEATURES, HIDDEN)), len(Terms._fields)
    shapes = ((HIDDEN, terms), (FEATURES, terms), (CALL_FEATURES, len(Leanings._fields)))
    return Weights(hidden / FEATURES**0.5, *map(jnp.zeros, shapes))


def save_champion(path: Path, weights: Weights, facts: dict[str, Any]) -> None:
    save_arrays(path, weights, {"kind": "champion", "format": CHAMPION_FORMAT, **facts})


@cache
def load_champion(path: Path = SHIPPED) -> Champion:
    arrays, _ = load_arrays(path, "champion", CHAMPION_FORMAT)
    amendments = Amendments(*(np.array(x, np.float32) for x in AMENDMENTS))
    return Champion(Weights(**jax.device_put(arrays)), jax.device_put(amendments))
