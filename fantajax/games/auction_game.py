"""A game: an auction, opponents, a scorer and an encoding, played from seat 0."""

from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import pandas as pd
from flax import struct
from jax import Array

from fantajax.arrays import hash_rng
from fantajax.arrays.compile_hints import once, rarely
from fantajax.arrays.pytree import Node
from fantajax.auction.auction import Auction, AuctionState
from fantajax.auction.bidder import Hearing, View
from fantajax.auction.game import Game, Layout, Observation
from fantajax.auction.ledger import Sale
from fantajax.auction.seating import Lot, Seating, SeatingState, Tell
from fantajax.auction.table import Table
from fantajax.games.encoding import Encoder
from fantajax.rules import Rules
from fantajax.rules.opening import Opening
from fantajax.scoring.scorer import Purchase, Scorer


class Reward(Node):
    """What a learner gets for a lot. By default, the points that it added to the score."""

    def __call__(self, points: Array, purchase: Purchase) -> Array:
        return points


class Account(NamedTuple):
    """One team's running score."""

    tally: Any  # the scorer's
    score: Array


class State(NamedTuple):
    seating: SeatingState
    truth: Any
    account: Account

    @property
    def table(self) -> Table:
        return self.seating.auction_state.table

    @property
    def player(self) -> Array:
        return self.seating.auction_state.player

    @property
    def done(self) -> Array:
        return self.seating.auction_state.done

    @property
    def score(self) -> Array:
        return self.account.score


class Origin:
    """What a game was made from. All compare equal, so that `jit` never compiles again for one."""

    def __init__(self, players: pd.DataFrame, rules: Rules) -> None:
        self.players, self.rules = players, rules

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Origin)

    def __hash__(self) -> int:
        return 0

    def __repr__(self) -> str:
        return "Origin"


class AuctionGame(Game):
    """`replace` any part with your own: see docs/extending.md."""

    auction: Auction
    opponents: Seating
    scorer: Scorer
    encoder: Encoder
    reward: Reward
    origin: Origin = struct.field(pytree_node=False)  # for the host alone
    name: str = struct.field(pytree_node=False, kw_only=True, default="")  # type: ignore[misc]
    dynamics: int = struct.field(pytree_node=False, kw_only=True, default=1)  # type: ignore[misc]

    @property
    def encoding(self) -> int | str:  # type: ignore[override]
        return self.encoder.version

    @property
    def layout(self) -> Layout:
        return self.encoder.layout

    def start(self, key: Array) -> State:
        salt = hash_rng.roll(key)
        truth = self.scorer.draw(hash_rng.key_of(salt))
        seating = self.opponents.start(self.auction, salt, self.tell(truth))
        return State(seating, truth, self.open_account(truth, 0))

    def opened(self, opening: Opening, horizon: int = 0) -> "AuctionGame":
        """The same game, for teams that bring these credits and players, in the fewest steps."""
        auction = self.auction.opened(opening)
        horizon = max(int(auction.lot_count), horizon)
        return self.replace(horizon=horizon, auction=auction.replace(horizon=horizon))

    def open_account(self, truth: Any, seat: Array | int) -> Account:
        """A team's holdings are in the score that it starts from, and earn it no reward."""
        auction, account = self.auction, Account(*self.scorer.open_tally(self.auction))
        if auction.holdings is None:
            return account

        def credit(table: Table, player: Array, sale: Sale, account: Account) -> Account:
            purchase = self._purchase(table.record(auction.pool, player, sale), player, sale, seat)
            tally, points = self.scorer.credit(auction, account.tally, truth, purchase)
            return Account(tally, account.score + points)

        return auction.replay(auction.holdings, credit, account)[1]

    def _purchase(self, after: Table, player: Array, sale: Sale, seat: Array | int) -> Purchase:
        table, pool = after.seen_from(seat), self.auction.pool
        return Purchase(
            player=player,
            role=pool.role[player],
            won=sale.buyer[seat],
            price=sale.price,
            roster=table.roster(pool),
            slots=table.ledger.slots[:, 0],
        )

    def tell(self, truth: Any) -> Tell:
        """The only way from the truth to a bidder."""

        def tell(hears: Hearing, player: Array) -> Array:
            if hears == "truth":
                return self.scorer.true_value(self.auction, truth, player)
            return self.scorer.news(truth, player) if hears == "news" else jnp.zeros(player.shape)

        return tell

    def view(self, state: State, seat: Array | int = 0) -> View:
        return View(self.auction, state.table.seen_from(seat), state.player)

    def observe(self, state: State, seat: Array | int = 0) -> Observation:
        features, mask = self.encoder.observe(self.view(state, seat))
        return Observation(features, mask & (~state.done | (jnp.arange(len(mask)) == 0)))

    def advance(self, state: State, action: Array) -> tuple[State, Array]:
        state, reward, _ = self.sell(state, once(self.encoder.bid(self.view(state), action)))
        return state, reward

    def recount(self, state: State, action: Array, after: State) -> Lot:
        """The lot, with the learner's bid alone."""
        bid = self.auction.legal(
            state.table, state.player, self.encoder.bid(self.view(state), action)
        )
        paid = state.table.ledger.credits - after.table.ledger.credits
        return Lot(state.player, bid[None], Sale(paid > 0, paid.sum()), ~state.done)

    def sell(self, state: State, bid: Any = None, call: Any = None) -> tuple[State, Array, Lot]:
        """One lot, given the learner's bid in credits: the next state, its reward, the record."""
        seating, lot = self.opponents.run_lot(
            self.auction, state.seating, self.tell(state.truth), bid, call
        )
        ending = seating.auction_state.done & ~state.done
        account, reward = self.credit(
            state.account, state.truth, seating.auction_state, lot, ending, 0
        )
        return State(seating, state.truth, account), reward, lot

    def credit(
        self,
        account: Account,
        truth: Any,
        auction_state: AuctionState,
        lot: Lot,
        ending: Array,
        seat: Array | int,
    ) -> tuple[Account, Array]:
        """A team's account and reward after a lot. The last lot makes up the final score."""
        purchase = self._purchase(auction_state.table, lot.player, lot.sale, seat)
        tally, points = self.scorer.credit(self.auction, account.tally, truth, purchase)
        points *= lot.held
        score = account.score + points

        def at_the_end() -> tuple[Array, Array]:
            roster = self.auction.final_roster(auction_state, seat)
            final = jnp.float32(self.scorer.score(roster, truth))
            return final, final - score - self.scorer.luck(roster, truth)

        score, rest = rarely(ending, at_the_end, (score, jnp.float32(0)))
        return Account(tally, score), lot.held * self.reward(points + rest, purchase)

    def final_score(self, auction_state: AuctionState, truth: Any, seat: Array | int) -> Array:
        return jnp.float32(self.scorer.score(self.auction.final_roster(auction_state, seat), truth))

    def final_scores(self, state: State) -> Array:
        """[teams] once the auction is over."""
        seats = jnp.arange(self.auction.seats)
        return jax.vmap(self.final_score, (None, None, 0))(
            state.seating.auction_state, state.truth, seats
        )

    def cost(self, state: State) -> Array:
        return self.auction.cost(state.seating.auction_state, 0)

    def for_all_teams(self) -> "AuctionGame":
        """The same game, going on until every team's auction is over and not just team 0's."""
        if hasattr(self.auction, "plays_out"):
            return self.replace(auction=self.auction.replace(plays_out=True))
        return self
