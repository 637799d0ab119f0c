"""The encoding that carries over between leagues: bids and features are ratios of a player's worth.

Saved policies depend on every line here: a change needs a new version, and the old one kept.
"""

from typing import ClassVar, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from fantajax.arrays.compile_hints import once, rarely, traced_once
from fantajax.auction.bidder import View
from fantajax.auction.game import Layout, Observation, is_discrete
from fantajax.auction.table import NOBODY
from fantajax.games.encoding import Encoder
from fantajax.scoring.expected import goal_points
from fantajax.scoring.squad import KEEPER

# The continuous action that each discrete one stands for.
LEVELS = np.array([-1, -0.7, -0.5, -0.35, -0.2, -0.1, 0, 0.1, 0.2, 0.35, 0.55, 0.8], np.float32)
HURDLE = 0.4  # a slot that is kept is worth this share of the role's average player to come
PRESENCE = 0.4  # in mean values, what playing every matchday adds beyond a player's surplus
REACH = 0.6  # in mean values, how far an action of 1 lowers the hurdle
BARGAIN_GAIN = 1.5  # what a bidder that picks its lots wins, over what an average one does
FIRST_PRICE_LIMIT = 3  # in reference prices, what a bid that will be paid tends to


class Appraisal(NamedTuple):
    """A rule of thumb for what the lot is worth to team 0. Points are in `Auction.mean_value`."""

    adds: Array
    edge: Array  # what he adds over the hurdle
    slot_values: Array  # [roles] of the average player to come
    to_win: Array  # those, summed over its empty slots
    rate: Array  # credits per point: its spare credits over `to_win`


@traced_once
def appraise(view: View) -> Appraisal:
    auction, table, player, role = view.auction, view.table, view.player, view.role
    slots, to_come, expected = table.ledger.slots, table.to_come, auction.expectations
    if expected is None:
        adds = view.gain / auction.mean_value
    else:
        roster = table.roster(auction.pool)
        outfield = expected.outfield_adds(roster, player, auction.pool.surplus[player])
        surplus = rarely(role == KEEPER, lambda: expected.keeper_adds(roster, player), outfield)
        presence = expected.players.presence[player] - expected.filler.presence[role]
        adds = surplus / auction.mean_value + PRESENCE * presence
    slot_values = to_come.value / jnp.maximum(jnp.maximum(to_come.needed, slots.sum(1)), 1)
    slot_values = slot_values / auction.mean_value + 0.05
    to_win = (slot_values * slots[:, 0]).sum() + 0.1
    rate = (table.ledger.spare()[0] + 1) / to_win
    edge = jnp.where(auction.better_to_wait(table, player), -1, adds - HURDLE * slot_values[role])
    return once(Appraisal(adds, edge, slot_values, to_win, rate))


class WorthEncoder(Encoder):
    """A level of 0 bids the player's edge at the rate that the credits afford, and -1 passes."""

    version: ClassVar[int | str] = 4
    layout: ClassVar[Layout] = Layout(potential=0)

    def bid(self, view: View, action: Array) -> Array:
        if is_discrete(action):
            action = jnp.asarray(LEVELS).at[action].get(mode="fill", wrap_negative_indices=False)
        level, lot = jnp.clip(jnp.nan_to_num(action, nan=-1), -1, 1), appraise(view)
        edge = _edge_at(lot.edge, level)
        premium = lot.rate * jnp.maximum(edge, 0)
        shaded = premium / (1 + premium / (FIRST_PRICE_LIMIT * (view.reference_price + 1)))
        bid = jnp.round(1 + jnp.where(view.auction.ascending, premium, shaded))
        return jnp.where(edge > 0, jnp.minimum(bid, view.highest_bid), 0)

    def features(self, view: View) -> Array:
        return self.observe(view).features

    def mask(self, view: View) -> Array:
        return self.observe(view).mask

    def observe(self, view: View) -> Observation:
        """There is a choice, among all the levels, unless even the highest would pass."""
        lot = appraise(view)
        can_bid = (_edge_at(lot.edge, LEVELS[-1]) > 0) & (view.highest_bid > 0)
        return Observation(_features(view, lot), can_bid | (np.arange(len(LEVELS)) == 0))


def _edge_at(edge: Array, level: Array) -> Array:
    """A level scales a star's edge, and decides whether a squad player has one."""
    multiple = jnp.where(level < 0, 1 + level, jnp.exp(level))
    return jnp.where(edge > 0, multiple, 1) * edge + REACH * level


@traced_once
def _features(view: View, lot: Appraisal) -> Array:
    auction, table, player, role = view.auction, view.table, view.player, view.role
    pool, ledger, everyone = auction.pool, table.ledger, auction.opening.unsold
    unit, credit, prior = auction.mean_value, auction.budget / 500, 0.1 * auction.budget
    mine, room, spare = ledger.slots[:, 0], ledger.slots.sum(1), once(ledger.spare())
    own_slots, role_slots, rivals = mine[role], room[role], ledger.has_room(role)[1:]
    usual_rate = (everyone.premium.sum() + 1) / everyone.needed.sum()
    worth, reference = lot.rate * jnp.maximum(lot.edge, 0) + credit, view.reference_price + credit
    slot_premiums = table.to_come.premium_per_slot(room)
    needs = once((slot_premiums[:, None] * ledger.slots).sum(0))
    paid, listed = table.takings + prior, everyone.premium - table.unsold.premium + prior
    sold_value = (everyone.value - table.unsold.value) / unit * usual_rate + prior
    rivals_spare, rivals_needs = ((x[1:] * rivals).sum() + 10 * credit for x in (spare, needs))
    better = table.to_come.count_among(pool.better[player])
    bargains = jax.vmap(table.to_come.count_among)(pool.bargains[role])

    presence, goal = _roster_extras(view)
    in_reach = BARGAIN_GAIN * jnp.sqrt(lot.to_win * (spare[0] + 1) / usual_rate)
    potential = unit * (in_reach + PRESENCE * presence.sum() + goal)

    ratios = {
        "worth to the reference": worth / reference,
        "his rank to the role's sales": (pool.rank[player] + 3)
        / (auction.teams * auction.quotas[role] - role_slots + 3),
        "reference price": reference / usual_rate,
        "worth to my credits": worth / (spare[0] + 5 * credit),
        "reference to the richest rival": reference / ((spare[1:] * rivals).max() + 5 * credit),
        "my rate": lot.rate / usual_rate,
        "value to win": lot.to_win,
        "my credits": spare[0] / auction.budget + 0.02,
        "my credits to my needs": (spare[0] + 10 * credit) / (needs[0] + 10 * credit),
        "the rivals' credits to their needs": rivals_spare / rivals_needs,
        "value per slot": lot.slot_values[role] + 0.1,
        "premium per slot": (slot_premiums[role] + credit) / usual_rate,
        "my slots": own_slots + 1,
        "a rival's slots": (role_slots - own_slots) / (auction.teams - 1) + 0.2,
        "paid to the premiums": paid.sum() / listed.sum(),
        "paid in the role to its premiums": (paid / listed)[role],
        "paid in the role to its value": (paid / sold_value)[role],
        "mean value": unit / 7,
        "better players per slot of mine": (better + 1) / (own_slots + 1),
        "bargains per slot of mine": (bargains + 1) / (own_slots + 1),
    }
    logs = once(jnp.clip(jnp.log(jnp.hstack(list(ratios.values()))), -4, 4))
    # Rivals call first those of whom they have heard well.
    earliness = jnp.clip(logs[1], -1, 1) * auction.called * ~table.caller[0]
    amounts = {
        "earliness": earliness,
        "earliness by knowledge": earliness * auction.knowledge,
        "bargain by knowledge": jnp.clip(logs[0], -2, 2) * auction.knowledge,
        "edge": jnp.arcsinh(2 * lot.edge),
        "adds beyond his surplus": lot.adds - pool.surplus[player] / unit,
        "I called him": table.caller[0],
        "my last slot": own_slots == 1,
        "my share of the slots": own_slots / jnp.maximum(role_slots, 1),
        "rivals with room": rivals.sum() / (auction.teams - 1),
        "the role's share of the value to win": lot.slot_values[role] * own_slots / lot.to_win,
        "my value in the role": table.values(pool, role).sum() / unit / 8,
        "my presence in the role": presence[role],
        "my keepers together": goal,
        "knowledge": auction.knowledge,
        "teams": auction.teams / 8,
        "ascending": auction.ascending,
        "called": auction.called,
        "an earlier role is open": ((room > 0) & (jnp.arange(len(room)) < role)).any(),
        "modifier": auction.expectations is not None and auction.expectations.modifier,
        "role": jnp.arange(len(room)) == role,
        "my slots by role": mine / 8,
    }
    return jnp.hstack([potential, logs[0], logs[2:], *amounts.values()], dtype=jnp.float32)


def _roster_extras(view: View) -> tuple[Array, Array]:
    """What team 0's players bring beyond the sum of their surpluses.

    By role, their presence over that of fillers; and in mean values, how its keepers fit together.
    """
    auction, expected = view.auction, view.auction.expectations
    if expected is None:
        return jnp.zeros_like(auction.quotas), jnp.float32(0)
    roster, everyone = view.table.roster(auction.pool), auction.opening.unsold
    presence = expected.players.presence[roster] - expected.filler.presence[:, None]
    keepers, squads = roster[KEEPER, :3], (expected.finished(roster[:1, :3]), expected.typical)
    goals = jax.tree.map(lambda *squads: jnp.stack([x[:1, :3] for x in squads]), *squads)
    own, typical = jax.vmap(lambda x: goal_points(x, expected.clean_sheet, expected.house))(goals)
    average = everyone.value[KEEPER] / jnp.maximum(everyone.needed[KEEPER], 1)
    apart = (auction.pool.surplus[keepers] - average).sum(where=keepers != NOBODY)
    return presence.sum(1, where=roster != NOBODY), (own - typical - apart) / auction.mean_value
