"""The rivals of `season`: `league`'s, in a room with habits of its own, who also call players."""

from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import pandas as pd
from jax import Array

from fantajax.arrays import hash_rng
from fantajax.arrays.compile_hints import either, once, traced_once
from fantajax.arrays.hash_rng import Stream
from fantajax.auction.auction import LAST_RANK, MIDDLE_RANK, ROLE_RANKS, Auction, sort_players
from fantajax.auction.bidder import View
from fantajax.auction.called import CalledAuction, first_member, without_member
from fantajax.auction.ledger import Sale
from fantajax.auction.pool import LOTS_PER_SLOT, WORD, bit_set, called_players
from fantajax.auction.table import NOBODY
from fantajax.rivals.league import LeagueRivals, Tastes
from fantajax.rules import ROLES, Rules
from fantajax.scoring.squad import KEEPER

SETTLED = -2  # in place of the deputy whom a team is after: it will not look for one
DEPUTY_BID = 0.01  # of a budget, what a team offers at least for its keeper's deputy
SLACK = 0.01  # of a budget, what a rival finds for a role however much it has spent there
RICHEST_PACE = 2.0  # beyond which more credits make a rival no choosier


class Queue(NamedTuple):
    """The order in which the room means to call players."""

    players: Array
    place: Array  # [pool] of each player in it, or past its end
    waiting: Array  # [words] the places whose player is unsold


class Habits(NamedTuple):
    """What one auction's room is like, and what its teams are after."""

    tastes: Tastes
    deputies: Array  # [teams] of the keeper that each has bought, NOBODY before that, or SETTLED
    spent: Array  # [roles, teams] beyond 1 credit a player
    queue: Queue | None


class SeasonRivals(LeagueRivals):
    """The further fields of `Rooms`, as arrays."""

    hearsay: Array
    gossip: Array
    choosiness: Array
    split_spread: Array  # [roles]
    steepness_spread: Array
    style_spread: Array
    pairs: Array
    disorder: Array
    shortlist: Array  # the players whom a room may call...
    shortlist_rank: Array  # ...in this order, but for its news and gossip
    role_places: Array  # [roles, words] each role's places in a queue

    @classmethod
    def of(cls, auction: Auction, rules: Rules, players: pd.DataFrame) -> "SeasonRivals":
        rooms, listed = rules.rooms, called_players(players, rules)
        role = np.asarray(auction.pool.role)[listed]
        log_price = rooms.exponent * np.log(players["market_value"].to_numpy(float)[listed] + 1e-3)
        rank = ROLE_RANKS * role + np.clip(log_price.max() - log_price, 0, 12) + MIDDLE_RANK / 2
        length = (len(auction.lots) or int(LOTS_PER_SLOT * auction.horizon)) + len(ROLES)
        padding = (0, length - len(listed))
        numbers = {
            name: np.asarray(getattr(rooms, name), np.float32)
            for name in cls.__annotations__
            if hasattr(rooms, name)
        }
        arrays = {
            "shortlist": np.pad(listed, padding).astype(np.int32),
            "shortlist_rank": np.pad(rank, padding, constant_values=LAST_RANK).astype(np.float32),
            "role_places": bit_set(np.sort(role) == np.arange(len(ROLES))[:, None], length),
        }
        return cls.create(auction, rules, **jax.device_put(numbers | arrays))

    @traced_once
    def start(self, auction: Auction, key: Array, news: Any) -> Habits:  # type: ignore[override]
        tastes = super().start(auction, key, news)
        salt, team = tastes.salt, jnp.arange(auction.seats)
        room = hash_rng.normal(salt, Stream.ROOM, jnp.arange(len(ROLES) + 2))
        split, steepness, disorder = room[:-2], room[-2], room[-1]
        boldness, star_bias, haste = tastes.styles
        star_bias += self.steepness_spread * steepness
        star_bias += self.style_spread * hash_rng.normal(salt, Stream.ROOM, 16 + team)
        tastes = tastes._replace(
            roles=tastes.roles * jnp.exp(self.split_spread * split)[:, None],
            styles=(boldness, star_bias, haste),
        )
        deputies = jnp.where(
            hash_rng.uniform(salt, Stream.ROOM, 32 + team) < self.pairs, NOBODY, SETTLED
        )
        habits = Habits(tastes, deputies, jnp.zeros_like(tastes.roles), None)
        if not isinstance(auction, CalledAuction):
            return habits
        return habits._replace(queue=self._queue(salt, news, self.disorder * 1.3**disorder))

    def _queue(self, salt: Array, news: Array, disorder: Array) -> Queue:
        listed, places = self.shortlist, jnp.arange(len(self.shortlist), dtype=jnp.int16)
        earlier = self.news_spread[listed] * self._opinion(salt, listed, news[listed])
        earlier += disorder * hash_rng.normal(salt, Stream.ORDER, listed)
        players = sort_players(listed, self.shortlist_rank - jnp.clip(earlier, -8, 8), len(news))
        past_the_end = jnp.full(len(news), WORD * self.role_places.shape[1], jnp.int16)
        place = past_the_end.at[players].min(places)
        return Queue(players, place, self.role_places.sum(0))

    def _opinion(self, salt: Array, player: Array, news: Array) -> Array:
        """What the whole room thinks of him: the season's news, and gossip of its own."""
        return self.hearsay * news + self.gossip * hash_rng.normal(salt, Stream.GOSSIP, player)

    @traced_once
    def bids(self, view: View, habits: Habits) -> Array:  # type: ignore[override]
        tastes, auction, slots = habits.tastes, view.auction, view.table.ledger.slots
        opinion = once(self._opinion(tastes.salt, view.player, view.news))
        spare, pace = self._pace(view, habits)
        bid, temptation = self.appraise(view, tastes, opinion, pace)
        bid = jnp.minimum(bid, spare + 1)
        bid *= either(
            auction.called,
            lambda: self._worth_a_slot(view, pace, temptation),
            lambda: self.impatient(view, pace, temptation),
        )
        last_slot_is_kept = (view.role == KEEPER) & (habits.deputies >= 0) & (slots[KEEPER] == 1)
        for_deputy = jnp.maximum(bid, 1 + DEPUTY_BID * auction.budget)
        if auction.min_quotas is not None:  # rivals fill every slot, though they need not
            for_deputy = jnp.minimum(for_deputy, view.table.ledger.highest_bids(view.role))
        return jnp.where(habits.deputies == view.player, for_deputy, bid * ~last_slot_is_kept)

    def _worth_a_slot(self, view: View, pace: Array, temptation: Array) -> Array:
        """Whether each bids on a call.

        Every call is sold, so a team keeps a slot by passing on those far below what it plans to
        spend on one. That matters most for its last slots.
        """
        auction, slots = view.auction, view.table.ledger.slots
        per_slot = view.table.unsold.premium_per_slot(slots.sum(1))[view.role]
        plan = per_slot * jnp.minimum(pace, RICHEST_PACE)
        price = auction.pool.premium[view.player] + auction.budget / 500
        return price * temptation * jnp.sqrt(slots[view.role]) >= self.choosiness * plan

    def _pace(self, view: View, habits: Habits) -> tuple[Array, Array]:
        """Spare credits, and a pace: what is left of a team's budget for the role, over its needs.

        Whatever it saves or overspends on one role is spread over the later ones.
        """
        auction, role = view.auction, view.role
        spare, shopping = self.means(view, habits.tastes)
        taste, spent = habits.tastes.roles[role], habits.spent[role]
        in_role, in_all = shopping[role], jnp.maximum(shopping.sum(0), 1)
        whole_role = taste * auction.opening.unsold.premium[role] / auction.teams
        budgeted = (spare + spent) * whole_role / (whole_role + in_all - in_role + 1e-6)
        slack = SLACK * auction.budget
        left = jnp.maximum(budgeted - spent, 0) + slack * spare / in_all
        return spare, taste * left / (in_role + slack)

    def call(self, view: View, habits: Habits) -> Array:
        queue, caller = habits.queue, view.table.caller
        assert queue is not None
        place = first_member(queue.waiting & self.role_places[view.role])
        deputy = jnp.where(caller, habits.deputies, NOBODY).max()
        usual = queue.players.at[place].get(mode="clip")
        if view.auction.quotations is not None:
            usual = self._worth_his_quotation(view, habits, queue)
        return jnp.where((deputy >= 0) & (view.role == KEEPER), deputy, usual)

    def _worth_his_quotation(self, view: View, habits: Habits, queue: Queue) -> Array:
        """The first in the queue who fits the caller's plan, for him or for an average slot."""
        spare, pace = ((view.table.caller * x).sum() for x in self._pace(view, habits))
        per_slot = view.table.unsold.premium_per_slot(view.table.ledger.slots.sum(1))[view.role]
        limit = 1 + jnp.minimum(pace * jnp.maximum(view.auction.pool.premium, per_slot), spare)
        margin = limit - view.auction.quotations
        appeal = jnp.where(margin >= 0, 1 / (1.0 + queue.place), margin)
        return jnp.where(view.callable_players, appeal, -jnp.inf).argmax()

    @traced_once
    def remember(self, view: View, sale: Sale, habits: Habits) -> Habits:
        deputy, queue = view.auction.expectations.deputy[view.player], habits.queue
        on_offer = (deputy != NOBODY) & view.table.to_come.holds(deputy)
        deputies = jnp.where(habits.deputies == view.player, SETTLED, habits.deputies)
        deputies = jnp.where(sale.buyer & on_offer & (deputies == NOBODY), deputy, deputies)
        if queue is not None:
            queue = queue._replace(waiting=without_member(queue.waiting, queue.place[view.player]))
        bought = (jnp.arange(len(ROLES)) == view.role)[:, None] & sale.buyer
        return Habits(habits.tastes, deputies, habits.spent + bought * (sale.price - 1), queue)
