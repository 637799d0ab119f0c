"""The rules of an auction: which lot comes up, which bids count, and who fills the holes."""

from collections.abc import Callable
from typing import Any, NamedTuple, Self, TypeVar

import jax
import jax.numpy as jnp
import numpy as np
import pandas as pd
from flax import struct
from jax import Array

from fantajax.arrays import hash_rng
from fantajax.arrays.compile_hints import once, rarely, traced_once
from fantajax.arrays.hash_rng import Stream
from fantajax.arrays.pytree import Node
from fantajax.auction import valuation
from fantajax.auction.ledger import Ledger, Sale, settle
from fantajax.auction.pool import Pool, Prospects, build_pool, called_players
from fantajax.auction.table import NOBODY, Table
from fantajax.rules import Rules
from fantajax.rules.lots import quotations
from fantajax.rules.opening import FREE, Opening
from fantajax.rules.reserve import highest_bid

T = TypeVar("T")

ORDER_SPREAD = 0.6  # of log price, when dearer players tend to come first
# A lot's rank is its role's, plus at most 24 either way for its price and noise: below 2**8 in all.
ROLE_RANKS, MIDDLE_RANK, LAST_RANK = 32, 24, 160


class AuctionState(NamedTuple):
    """An auction under way. Bidders see the table and the player, and nothing else."""

    table: Table
    player: Array  # on offer
    done: Array
    order: Any  # the lots to come, where they are drawn in advance
    salt: Array


class Padding(NamedTuple):
    """Least sizes of the arrays, so that different leagues can share one compiled program."""

    seats: int = 0  # further seats have no credits or slots
    horizon: int = 0
    size: int = 0  # of the pool
    depth: int = 0  # of a role in a roster
    any_order: bool = False  # called and drawn orders take one shape


class Auction(Node):
    """Whole credits, the reserve rule, and lots in a drawn order. All that it holds is public.

    Whatever takes a table speaks of team 0; `Table.seen_from` makes that any team.
    """

    horizon: int = struct.field(pytree_node=False)  # no auction has more lots
    pool: Pool
    weights: Array  # [roles, depth] the chance that the k-th best of a role plays
    teams: Array
    budget: Array
    quotas: Array  # [roles]
    ascending: Array
    opening: Table  # with every roster empty, and so before the `holdings`
    lot_count: Array
    lots: Array  # [horizon] the players who come up
    call_rank: Array  # [horizon] they come by this plus noise, lowest first
    knowledge: Array  # `Rules.knowledge`, or 0 in a game that has none
    expectations: Any = struct.field(default=None, kw_only=True)  # what else a game makes public
    # House rules. Each is None where it does not apply, and is then no part of the compiled step.
    holdings: Any = struct.field(default=None, kw_only=True)  # as sales, for `replay`
    quotations: Any = struct.field(default=None, kw_only=True)  # [players] where bids open
    min_quotas: Any = struct.field(default=None, kw_only=True)  # [roles]

    @classmethod
    def create(
        cls,
        players: pd.DataFrame,
        rules: Rules,
        prospects: Prospects,
        padding: Padding = Padding(),  # noqa: B008
        **fields: Any,
    ) -> Self:
        """`fields` are those that a subclass adds or sets otherwise."""
        pool, everyone = build_pool(players, prospects, max(padding.size, len(players)))
        lots = called_players(players, rules)
        rank = np.full(len(lots), float(MIDDLE_RANK))
        if rules.order == "dearest-first":
            rank -= np.log1p(pool.premium[lots]) / ORDER_SPREAD
        if rules.order != "random":
            rank += ROLE_RANKS * pool.role[lots]
        spare_lots = (0, max(padding.horizon - len(lots), 0))
        seated = (np.arange(max(padding.seats, rules.teams)) < rules.teams).astype(np.float32)
        quotas = np.array(rules.quotas, np.float32)
        depth = max(padding.depth, *rules.quotas)
        spare_depth = ((0, 0), (0, depth - prospects.weights.shape[1]))
        arrays = dict(
            pool=pool,
            weights=np.pad(prospects.weights, spare_depth).astype(np.float32),
            teams=np.float32(rules.teams),
            budget=np.float32(rules.budget),
            quotas=quotas,
            ascending=np.bool_(rules.pricing == "ascending"),
            opening=Table.opening(rules.budget * seated, quotas[:, None] * seated, everyone, depth),
            lot_count=np.int32(len(lots)),
            lots=np.pad(lots, spare_lots).astype(np.int32),
            call_rank=np.pad(rank, spare_lots, constant_values=LAST_RANK).astype(np.float32),
            knowledge=np.float32(rules.for_pool(players).knowledge or 0),
        )
        if rules.opening_bid == "quotation":
            spare_rows = (0, len(pool.role) - len(players))
            arrays["quotations"] = np.pad(quotations(players), spare_rows, "maximum").astype(
                np.float32
            )
        if rules.min_quotas is not None:
            arrays["min_quotas"] = np.array(rules.min_quotas, np.float32)
        horizon = fields.pop("horizon", len(lots) + spare_lots[1])
        return cls(horizon=horizon, **jax.device_put(arrays | fields))

    def opened(self, opening: Opening) -> Self:
        """The same auction, for teams that bring these credits and players. `horizon` stays.

        A holding counts as a sale at his usual price, so what he really cost misleads nobody.
        """
        role, premium, lots, slots, called = jax.device_get(
            (self.pool.role, self.pool.premium, self.lots, self.opening.ledger.slots, self.called)
        )
        rows = np.flatnonzero(opening.owners != FREE)
        owners, prices = opening.owners[rows], np.round(1 + premium[rows])
        holdings = np.zeros((len(role), 3), np.int32)
        holdings[: len(rows)] = np.c_[rows, owners, prices]
        credits = np.pad(opening.credits, (0, self.seats - len(opening.credits)))
        credits = credits + (owners == np.arange(self.seats)[:, None]) @ prices
        fewer = (owners >= 0).sum() if called else np.isin(lots[: int(self.lot_count)], rows).sum()
        arrays = dict(
            opening=self.opening._replace(ledger=Ledger(credits.astype(np.float32), slots)),
            holdings=holdings if len(rows) else None,
            lot_count=np.int32(int(self.lot_count) - fewer),
        )
        return self.replace(**jax.device_put(arrays))

    def replay(
        self, sales: Array, remember: Callable[[Table, Array, Sale, T], T], memory: T
    ) -> tuple[Table, T]:
        """The table after [n, 3] rows of player, seat and price, up to the first price of 0.

        `remember(table, player, sale, memory)` is shown each sale, with the table before it. A
        negative seat only takes the player out of the pool.
        """

        def record(lot: Array, before: tuple[Table, T]) -> tuple[Table, T]:
            (table, memory), (player, seat, price) = before, sales[lot]
            sale = Sale(jnp.arange(self.seats) == seat, price.astype(jnp.float32))
            after = table.record(self.pool, player, sale)
            after = after._replace(takings=jnp.where(seat < 0, table.takings, after.takings))
            return after, remember(table, player, sale, memory)

        return jax.lax.fori_loop(0, (sales[:, 2] > 0).sum(), record, (self.opening, memory))

    def first_table(self) -> Table:
        """Before the first lot."""
        if self.holdings is None:
            return self.opening
        return self.replay(self.holdings, lambda *_: None, None)[0]._replace(lot=self.opening.lot)

    @property
    def seats(self) -> int:
        return self.opening.caller.shape[-1]

    @property
    def called(self) -> Any:
        """Whether the managers call the players in turn."""
        return False

    @property
    def mean_value(self) -> Array:
        """Of a needed player: the unit of points in which other lists look alike."""
        everyone = self.opening.unsold
        return jnp.maximum(everyone.value.sum() / everyone.needed.sum(), 1e-3)

    # What a table says

    def gain(self, table: Table, player: Array) -> Array:
        """What he would add to team 0's projected score."""
        role = self.pool.role[player]
        owned = table.values(self.pool, role)
        return valuation.gain(owned, self.weights[role], self.pool.value(player))

    def highest_bid(self, table: Table, player: Array) -> Array:
        """Team 0's; 0 if it cannot bid."""
        highest = self.highest_bids(table, player)[0]
        if self.quotations is None:
            return highest
        return highest * (highest >= self.opening_bid(table, player))

    def highest_bids(self, table: Table, player: Array) -> Array:
        """[teams] each keeps 1 credit for every other player whom it must still buy."""
        role, ledger = self.pool.role[player], table.ledger
        if self.min_quotas is None:
            return ledger.highest_bids(role)
        owed = table.owed(self.min_quotas)
        return highest_bid(ledger.credits, owed.sum(0) + (owed[role] == 0), ledger.slots[role])

    def opening_bid(self, table: Table, player: Array) -> Array:
        """Where bids open at the quotation."""
        return self.quotations[player]

    def inflation(self, table: Table) -> Array:
        """The room's spare credits over the opening premiums of what it has still to buy."""
        room = table.ledger.slots.sum(1)
        spare = jnp.where(table.ledger.slots.sum(0) > 0, table.ledger.spare(), 0).sum()
        return spare / jnp.maximum((table.unsold.premium_per_slot(room) * room).sum(), 1)

    def reference_price(self, table: Table, player: Array) -> Array:
        """What he should fetch, given the money left in the room."""
        price = 1 + jnp.minimum(self.pool.premium[player] * self.inflation(table), self.budget - 1)
        return price if self.quotations is None else jnp.maximum(price, self.quotations[player])

    def better_to_wait(self, table: Table, player: Array) -> Array:
        """Whether the final fill is sure to give team 0 better players, who cost no more.

        That is so once nobody has a spare credit, while they outnumber the role's empty slots.
        """
        if self.called is True or self.quotations is not None:
            return jnp.bool_(False)

        def outnumbered() -> Array:
            slots = table.ledger.slots[self.pool.role[player]].sum()
            return table.unsold.count_among(self.pool.better[player]) >= slots

        penniless = jnp.logical_not(self.called) & (table.ledger.spare().sum() == 0)
        return rarely(penniless, outnumbered, jnp.bool_(False))

    def legal_bids(self, table: Table, player: Array, bids: Array) -> Array:
        """[teams] what the rules make of any numbers that the teams name."""
        highest = self.highest_bids(table, player)
        bids = jnp.where(bids >= 1, jnp.minimum(jnp.floor(bids), highest), 0)
        return bids if self.quotations is None else bids * (bids >= self.opening_bid(table, player))

    def legal(self, table: Table, player: Array, bid: Array) -> Array:
        return self.legal_bids(table, player, jnp.asarray(bid)[..., None])[..., 0]

    # The lots

    def start(self, salt: Array) -> AuctionState:
        order, table = self.draw_order(salt), self.first_table()
        if self.holdings is not None:
            order = order[jnp.argsort(~table.unsold.holds(order))]
        return AuctionState(table, order[0], jnp.bool_(False), order, salt)

    def draw_order(self, salt: Array) -> Array:
        rank = self.call_rank + hash_rng.normal(salt, Stream.ORDER, self.lots)
        rank += (
            hash_rng.uniform(salt, Stream.ORDER, self.lots + (1 << 16)) / 128
        )  # splits equal draws
        return sort_players(self.lots, rank, len(self.pool.role))

    def settle(self, state: AuctionState, bids: Array) -> Sale:
        priorities = hash_rng.priorities(state.salt, Stream.TIES, state.player, self.seats)
        sale = settle(bids, priorities, self.ascending)
        if self.quotations is None:
            return sale
        least = self.opening_bid(state.table, state.player) * sale.buyer.any()
        return sale._replace(price=jnp.maximum(sale.price, least))

    @traced_once
    def sell(self, state: AuctionState, bids: Array) -> tuple[AuctionState, Array, Sale]:
        """Settle the lot on every team's bid: the next state, the bids that counted, the sale."""
        held = ~state.done
        bids = once(held * self.legal_bids(state.table, state.player, bids))
        sale = once(self.settle(state, bids))
        table = state.table.record(self.pool, state.player, sale, held)
        if self.min_quotas is not None:
            table = table._replace(ledger=table.ledger.within_means(table.owed(self.min_quotas)))
        return self.move_on(state._replace(table=table)), bids, sale

    def move_on(self, state: AuctionState) -> AuctionState:
        """To the next lot, or the end."""
        lot = state.table.lot
        player = state.order[jnp.minimum(lot, self.lot_count - 1)]
        return state._replace(player=player, done=lot == self.lot_count)

    # The end

    def fill(self, state: AuctionState, team: Array | int) -> Array:
        """[roles, depth] the unsold players whom a team takes for its holes at the end, or NOBODY.

        Role by role, teams take turns in one drawn order, each picking the best projected value,
        or where bids open at the quotation, the best of the cheapest.
        The final table shows the holes as they were before this.
        """
        holes = state.table.ledger.slots.astype(jnp.int32)
        priority = hash_rng.priorities(state.salt, Stream.TURNS, 0, self.seats)
        turn = jnp.arange(self.weights.shape[1])
        rounds_ahead = turn[:, None] + (priority > priority[team])
        taken_before = jnp.minimum(holes[:, None, :], rounds_ahead).sum(-1)
        ranking = self.pool.by_value
        if self.quotations is not None:
            is_padding = ~self.opening.unsold.holds(ranking)
            keys = self.quotations[ranking], self.pool.role[ranking], is_padding
            ranking = ranking[jnp.lexsort(keys)]
        picks = self.best_unsold(state.table, taken_before, ranking)
        return jnp.where(turn < holes[:, team, None], picks, NOBODY)

    def best_unsold(self, table: Table, places: Array, ranking: Array | None = None) -> Array:
        """For [roles, n] places from 0, the unsold player who is that far from his role's best."""
        ranking = self.pool.by_value if ranking is None else ranking
        unsold_so_far = jnp.cumsum(table.unsold.holds(ranking))
        earlier_role = self.pool.role[ranking] < jnp.arange(len(self.quotas))[:, None]
        role_starts = (earlier_role & self.opening.unsold.holds(ranking)).sum(-1)
        places += jnp.append(0, unsold_so_far)[role_starts, None]
        return ranking[jnp.searchsorted(unsold_so_far, places, side="right")]

    @traced_once
    def final_roster(self, state: AuctionState, team: Array | int) -> Array:
        """[roles, depth] a team's players once the auction is over, and NOBODY past its quotas."""
        bought = state.table.seen_from(team).roster(self.pool)
        hole = jnp.arange(bought.shape[1]) - (bought != NOBODY).sum(1, keepdims=True)
        filled = jnp.take_along_axis(self.fill(state, team), jnp.maximum(hole, 0), 1)
        return jnp.where(hole < 0, bought, filled)

    def cost(self, state: AuctionState, team: Array | int) -> Array:
        """What it has spent in this auction."""
        credits, slots = state.table.ledger
        return (
            self.first_table().ledger.credits[team]
            - credits[team]
            + state.done * slots[:, team].sum()
        )


def sort_players(players: Array, rank: Array, pool_size: int) -> Array:
    """`players` along the last axis by their `rank`, which runs from 0 to 256."""
    # One array sorts much faster than keys with values: the player rides in the low bits.
    spread = 1 << (pool_size - 1).bit_length()
    packed = (rank * (2.0**23 / spread)).astype(jnp.int32) * spread + players
    return jax.lax.sort(packed, is_stable=False) % spread
