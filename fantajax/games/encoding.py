"""What a learner sees of a table, and what its actions mean.

Saved policies depend on every line here: a change needs a new version, and the old one kept.
"""

from typing import ClassVar

import jax.numpy as jnp
import numpy as np
from jax import Array

from fantajax.arrays.compile_hints import once, traced_once
from fantajax.arrays.pytree import Node
from fantajax.auction.bidder import View
from fantajax.auction.game import Layout, Observation, is_discrete

# Discrete actions: pass, 1 credit, these multiples of the reference price, the highest legal bid.
MULTIPLES = (0.35, 0.5, 0.65, 0.8, 0.9, 1.0, 1.15, 1.3, 1.5, 1.8, 2.4, 3.5, 6.0)
_LADDER = np.array([0, 0, *MULTIPLES, 0], np.float32)
ACTIONS = len(_LADDER)


def discrete_bid(action: Array, reference: Array, highest: Array) -> Array:
    rung = jnp.maximum(jnp.round(jnp.asarray(_LADDER)[action] * reference), 1)
    bid = jnp.where(action == len(_LADDER) - 1, highest, rung)
    return jnp.where((action > 0) & (action < len(_LADDER)) & (bid <= highest), bid, 0)


def continuous_bid(action: Array, reference: Array, highest: Array) -> Array:
    """-1 passes, 0 bids the reference price and 1 the highest legal bid."""
    action = jnp.clip(jnp.nan_to_num(action, nan=-1), -1, 1)
    headroom = jnp.maximum(jnp.log(jnp.maximum(highest, 1) / reference) - 1, 0)
    multiple = jnp.where(action < 0, 1 + action, jnp.exp(action + headroom * action**4))
    return jnp.minimum(jnp.round(multiple * reference), highest)


def decode(action: Array, reference: Array, highest: Array) -> Array:
    return (discrete_bid if is_discrete(action) else continuous_bid)(action, reference, highest)


class Encoder(Node):
    """Only `features` is required: the actions are bids around the reference price."""

    version: ClassVar[int | str]  # a policy file names it; numbers are the built-in ones'
    layout: ClassVar[Layout] = Layout()

    def features(self, view: View) -> Array:
        raise NotImplementedError

    def bid(self, view: View, action: Array) -> Array:
        """The credits that an action stands for; an illegal discrete action is a pass."""
        return decode(action, view.reference_price, view.highest_bid)

    def mask(self, view: View) -> Array:
        actions = jnp.arange(len(_LADDER))
        return (self.bid(view, actions) > 0) | (actions == 0)

    def observe(self, view: View) -> Observation:
        return Observation(self.features(view), self.mask(view))


class LotEncoder(Encoder):
    """The lot, my roster and the room's totals."""

    version: ClassVar[int | str] = 1

    @traced_once
    def features(self, view: View) -> Array:
        """Credits are in budgets, slots in quotas, and points in `Auction.mean_value`."""
        auction, table, player, role = view.auction, view.table, view.player, view.role
        pool, ledger, unsold = auction.pool, table.ledger, table.unsold
        budget, points, quotas = auction.budget, auction.mean_value, jnp.maximum(auction.quotas, 1)
        all_slots, rivals = auction.opening.unsold.needed.sum(), auction.teams - 1
        reference, gain = view.reference_price, view.gain / points

        highest = once(ledger.highest_bids(role))
        rival_highest = highest[1:].max()
        mine, room = ledger.slots[:, 0], ledger.slots.sum(1)
        shopping = (unsold.premium_per_slot(room) * mine).sum()
        spare, credit = ledger.spare()[0], budget / 500
        better = unsold.count_among(pool.better[player])
        role_score = once(table.values(pool, role) * auction.weights[role]).sum()

        ratios = {
            "reference price": reference / budget,
            "gain per credit": (gain + 0.1) / (reference / credit + 2),
            "my highest bid to the reference": (highest[0] + 1) / (reference + 1),
            "the rivals' highest bid to the reference": (rival_highest + 1) / (reference + 1),
            "my spare credits to my needs": (spare + 5 * credit) / (shopping + 5 * credit),
            "inflation": jnp.clip(auction.inflation(table), 0.25, 4),
            "better players left per empty slot": (better + 1) / (room[role] + 1),
            "better players left per slot of mine": (better + 1) / (mine[role] + 1),
        }
        amounts = {
            "value": pool.surplus[player] / points,
            "gain": gain,
            "reference price": reference / budget,
            "my credits": ledger.credits[0] / budget,
            "my slots in the role": mine[role] / quotas[role],
            "my score in the role": role_score / points / quotas[role],
            "the rivals' credits": ledger.credits[1:].sum() / rivals / budget,
            "the rivals' highest bid": rival_highest / budget,
            "rivals with room": (highest[1:] > 0).sum() / rivals,
            "empty slots in the role": room[role] / auction.teams / quotas[role],
            "value per player left in the role": (unsold.value / (unsold.needed + 1))[role]
            / points,
            "premium left in the role": unsold.premium[role] / auction.teams / budget,
            "value left": unsold.value.sum() / points / all_slots,
            "empty slots": room.sum() / all_slots,
            "teams": auction.teams / 8,
            "first price": 1.0 - auction.ascending,
        }
        logs = jnp.log(jnp.hstack(list(ratios.values())))
        return jnp.hstack([logs, *amounts.values(), jnp.arange(len(mine)) == role, mine / quotas])
