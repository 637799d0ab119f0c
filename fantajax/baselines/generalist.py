"""`generalist`: one learned bidder for every league, Mantra included.

A network sets the terms of a price from the table, and never sees the player. Whatever its weights,
the price rises with what he adds. experiments/generalist.py trains it.
"""

from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from fantajax.arrays.compile_hints import once
from fantajax.arrays.files import load_arrays
from fantajax.auction.auction import Auction
from fantajax.auction.bidder import Bidder, View
from fantajax.auction.ledger import Sale
from fantajax.auction.table import NOBODY
from fantajax.baselines.champion import MOST_ANCHOR
from fantajax.games.worth_encoding import HURDLE, PRESENCE, WorthEncoder, appraise
from fantajax.rivals.mantra import call_for_an_eleven
from fantajax.scoring.mantra_worth import OUTFIELD, Needs
from fantajax.scoring.squad import KEEPER

SHIPPED = Path(__file__).with_name("generalist.safetensors")
SHIPPED_DDQN = SHIPPED.with_stem("generalist_ddqn")  # what `--init generalist` starts from
GENERALIST_FORMAT = 1
OF_THE_TABLE = np.r_[5:18, 19:23, 29:50]  # the features of encoding 4 that ignore the player
DIRECT = 0.25  # the scale at which the features also reach the last layer
SIGNS = 10  # of a call


class Weights(NamedTuple):
    centre: Array  # [features] with `spread`, it standardises them
    spread: Array
    first: Array  # [features + 1, hidden]; each layer's last row is its bias
    second: Array
    output: Array  # [hidden + features + 1, terms]
    calls: Array  # [occasions, traits] of `appeal`


class Terms(NamedTuple):
    """How it trades in the role under way. At 0 it follows encoding 4's rule of thumb."""

    hurdle: Array  # what a slot is worth if it is kept
    rate: Array  # log of a factor on its credits per point
    bend: Array  # how that factor changes with a player's edge over the hurdle
    presence: Array  # log of a factor on what a regular's presence adds
    fit: Array  # how far it trusts what he adds to its own roster, beyond a typical one
    anchor: Array  # how far it follows the reference price
    curse: Array  # how much worse a player is, if the room lets him go for less than that
    # Log of the most that it offers in a first-price auction, over the reference...
    shade: Array
    shade_by_price: Array  # ...and its change with that price...
    shade_by_call: Array  # ...and with an early call
    readings: Array  # [SIGNS] what it makes of each of `Offer.signs`


class Offer(NamedTuple):
    """What the terms apply to. Points are in `Auction.mean_value`."""

    adds: Array
    fit: Array  # the part of that which a typical roster would not get
    presence: Array  # over a filler's
    slot_value: Array  # of the role's average player to come
    rate: Array  # its spare credits over the points that it has to win
    reference: Array  # his price
    usual_rate: Array  # the room's credits per point
    signs: Array  # [SIGNS] how far from his turn he was called, and by whom
    knowledge: Array
    ascending: Array


class Generalist(Bidder):
    """Its only state is in Mantra, where it keeps the slots that an eleven with no malus needs."""

    weights: Weights

    def start(self, auction: Auction, key: Any, news: Any) -> Needs | None:
        mantra = auction.expectations.mantra
        return mantra and Needs.at_first(mantra)

    def remember(self, view: View, sale: Sale, needs: Needs | None) -> Needs | None:
        mantra = view.auction.expectations.mantra
        return needs and needs.after(mantra.slots[view.player], sale.buyer[0])

    def terms(self, view: View) -> Terms:
        return once(network(self.weights, table_features(view)))

    def bid(self, view: View, needs: Needs | None) -> Array:
        price = 1 + premium(self.terms(view), offer(view))
        return jnp.clip(jnp.floor(price), 0, ceiling(view, needs))

    def call(self, view: View, needs: Needs | None) -> Array:
        choice = view.best_call(self.appeal(view))
        if needs is None:
            return choice
        return call_for_an_eleven(view, needs, view.table.ledger.slots[OUTFIELD, 0], choice)

    def appeal(self, view: View) -> Array:
        """[players] how much it would like to call each."""
        auction, table, role, everyone = view.auction, view.table, view.role, slice(None)
        pool, expected, slots = auction.pool, auction.expectations, table.ledger.slots[role]
        roster, usual_rate = table.roster(pool), _usual_rate(auction)
        quota, contested = jnp.maximum(auction.quotas[role], 1), (slots[1:] > 0).any()
        mine, theirs = slots[0] / quota, slots[1:].sum() / (auction.teams - 1) / quota
        rate = jnp.maximum(appraise(view).rate, 0.5)
        occasions = (
            *(1, 2 * mine - 1, 2 * (mine - theirs), slots[0] == 1, 4 * auction.knowledge - 1),
            *(jnp.clip(jnp.log(rate / usual_rate), -1, 1), role == KEEPER, role == OUTFIELD),
            *(expected.mantra is not None, jnp.minimum(_quoted_share(auction), 1) ** 4),
        )
        leanings = once((jnp.hstack(occasions)[:, None] * self.weights.calls).sum(0))

        presence = expected.players.presence - expected.filler.presence[pool.role]
        value = expected.outfield_adds(roster, everyone, pool.surplus) / auction.mean_value
        price, keepers = pool.premium / usual_rate, roster[KEEPER, :2]
        deputies = once(jnp.where(keepers == NOBODY, NOBODY, expected.deputy[keepers]))
        is_deputy = sum(jnp.arange(len(value)) == x for x in deputies)
        cost = 0 if auction.quotations is None else (auction.quotations - 1) / rate
        traits = (
            PRESENCE * presence,
            0.5 * is_deputy,
            3 * auction.knowledge * jnp.minimum(_earliness(view, everyone), 0),
            -cost,  # a call commits it to the quotation
            *(contested * x for x in (value, jnp.sqrt(price), jnp.maximum(value - price, 0))),
            contested * jnp.minimum(5 * price, 1),
        )
        usual = value + sum(traits[:4])
        return usual + sum(x * leanings[at] for at, x in enumerate(traits))


def network(weights: Weights, features: Array) -> Terms:
    """For any leading axes."""

    def layer(inputs: Array, matrix: Array) -> Array:
        return inputs @ matrix[:-1] + matrix[-1]

    inputs = standardised(weights, features)
    hidden = jnp.tanh(layer(jnp.tanh(layer(inputs, weights.first)), weights.second))
    outputs = layer(jnp.concatenate([hidden, DIRECT * inputs], -1), weights.output)
    return Terms._make([*jnp.moveaxis(outputs[..., :-SIGNS], -1, 0), outputs[..., -SIGNS:]])


def standardised(weights: Weights, features: Array) -> Array:
    return jnp.clip((features - weights.centre) / weights.spread, -6, 6)


def premium(terms: Terms, lot: Offer) -> Array:
    """The credits above 1 at which it would as soon go on without him; negative if it passes."""
    news = 4 * lot.knowledge * (terms.readings * lot.signs).sum(-1)
    edge = lot.adds + PRESENCE * jnp.exp(terms.presence) * lot.presence + news
    edge += 0.5 * jnp.tanh(terms.fit) * lot.fit
    edge -= HURDLE * lot.slot_value + terms.hurdle
    rate, small = lot.rate * jnp.exp(terms.rate), 0.2 * lot.usual_rate

    def to_the_reference(edge: Array) -> Array:
        return jnp.log((rate * jnp.maximum(edge, 0) + small) / (lot.reference - 1 + small))

    edge += lot.knowledge * jax.nn.softplus(terms.curse - 1) * to_the_reference(edge)
    bend = 0.5 * jnp.tanh(terms.bend) * jnp.log1p(jnp.maximum(edge, 0))
    anchor = MOST_ANCHOR * jnp.tanh(terms.anchor) * to_the_reference(edge)
    worth = rate * edge * jnp.exp(bend - anchor)

    # Paying its bid, it offers no more than should win.
    shade = terms.shade + terms.shade_by_call * (lot.signs[..., 0] + lot.signs[..., 1])
    shade += 0.5 * jnp.tanh(terms.shade_by_price) * jnp.log(lot.reference / lot.usual_rate)
    enough = 1.3 * jnp.exp(shade) * lot.reference
    shaded = worth * jax.lax.rsqrt(1 + (jnp.maximum(worth, 0) / enough) ** 2)
    return jnp.where(lot.ascending, worth, shaded)


def offer(view: View) -> Offer:
    auction, lot, expected = view.auction, appraise(view), view.auction.expectations
    presence = expected.players.presence[view.player] - expected.filler.presence[view.role]
    adds = lot.adds - PRESENCE * presence
    return Offer(
        adds=adds,
        fit=adds - auction.pool.surplus[view.player] / auction.mean_value,
        presence=presence,
        slot_value=lot.slot_values[view.role],
        rate=lot.rate,
        reference=view.reference_price,
        usual_rate=_usual_rate(auction),
        signs=_signs(view, presence),
        knowledge=auction.knowledge,
        ascending=auction.ascending,
    )


def _signs(view: View, presence: Array) -> Array:
    auction, caller, early = view.auction, view.table.caller, _earliness(view, view.player)
    sides = jnp.maximum(early, 0), jnp.minimum(early, 0)
    overtaken = view.table.to_come.count_among(auction.pool.dearer[view.player])
    overtaken /= overtaken + 1 + 0.12 * auction.teams * auction.quotas[view.role]
    dearness = jnp.tanh(jnp.log(view.reference_price / _usual_rate(auction)))
    by_rival = jnp.tanh(4 * early) / 4, overtaken / 2 - 0.25, early * presence, early * dearness / 2
    by_me = 0.25, early * presence
    return jnp.hstack(
        [
            caller[1:].any() * jnp.hstack([*sides, *by_rival]),
            caller[0] * jnp.hstack([*sides, *by_me]),
        ]
    )


def ceiling(view: View, needs: Needs | None) -> Array:
    """The most that it makes sense to bid, whatever he is worth."""
    auction, table, player = view.auction, view.table, view.player
    unbeatable = auction.highest_bids(table, player)[1:].max() + 1
    if auction.quotations is not None:
        unbeatable = jnp.maximum(unbeatable, auction.quotations[player])
    most = jnp.minimum(view.highest_bid, jnp.where(auction.ascending, jnp.inf, unbeatable))
    if needs is not None:
        slots, room = auction.expectations.mantra.slots[player], table.ledger.slots[OUTFIELD, 0]
        most *= needs.allow(slots, room) | (view.role != OUTFIELD)
    return most * ~auction.better_to_wait(table, player)


def table_features(view: View) -> Array:
    """Encoding 4's, and a few for the rules that it does not show."""
    auction, table, role = view.auction, view.table, view.role
    pool, ledger, usual_rate = auction.pool, table.ledger, _usual_rate(auction)
    mine, rivals = ledger.slots[:, 0], ledger.has_room(role)[1:]
    owed = mine if auction.min_quotas is None else table.owed(auction.min_quotas)[:, 0]
    later = mine * (jnp.arange(len(mine)) != role)
    bargains = jax.vmap(jax.vmap(table.to_come.count_among))(pool.bargains[:, ::2])
    bargains /= jnp.maximum(ledger.slots.sum(1), 1)[:, None]
    ratios = {
        "the other roles' bargains per slot": ((later[:, None] * bargains).sum(0) + 0.3)
        / (later.sum() + 1),
        "a point's credits": usual_rate / 20,
        "the richest rival's credits": (ledger.spare()[1:] * rivals).max() / auction.budget + 0.02,
        "players to come per slot": (table.to_come.needed[role] + 1)
        / (ledger.slots[role].sum() + 1),
        "lots per slot": auction.lot_count / (auction.teams * auction.quotas.sum()),
    }
    amounts = {
        "the quotations' share of the money": _quoted_share(auction),
        "my optional slots": jnp.log1p((mine - owed)[role]),
        "my last role": mine.sum() == mine[role],
        "one rival at most": rivals.sum() <= 1,
        "Mantra": auction.expectations.mantra is not None,
    }
    features = WorthEncoder().features(view)[OF_THE_TABLE]
    return jnp.hstack([features, jnp.log(jnp.hstack([*ratios.values()])), *amounts.values()])


def _earliness(view: View, players: Any) -> Array:
    """Rivals call first those of whom they have heard well, and pass over the others."""
    auction, role = view.auction, view.role
    needed = auction.teams * auction.quotas[role]
    sold, margin = needed - view.table.ledger.slots[role].sum(), 1 + 0.06 * needed
    ratio = (auction.pool.rank[players] + margin) / (sold + margin)
    return 2 * (ratio - 1) / (ratio + 1)  # a cheap log, between -2 and 2


def _quoted_share(auction: Auction) -> Any:
    """Of the room's spare credits. As it nears 1 nobody can raise, and the auction is a draft."""
    quoted = 0 if auction.quotations is None else auction.pool.needed @ (auction.quotations - 1)
    return quoted / (auction.opening.unsold.premium.sum() + 1)


def _usual_rate(auction: Auction) -> Array:
    everyone = auction.opening.unsold
    return (everyone.premium.sum() + 1) / everyone.needed.sum()


@cache
def load_generalist(path: Path = SHIPPED) -> Generalist:
    arrays, _ = load_arrays(path, "generalist", GENERALIST_FORMAT)
    return Generalist(Weights(**jax.device_put(arrays)))
