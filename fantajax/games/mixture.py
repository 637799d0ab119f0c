"""Many leagues as one game: their arrays are padded to one shape, and each auction draws one."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import pandas as pd
from jax import Array

from fantajax.arrays.compile_hints import once
from fantajax.arrays.lockstep import vmap_last
from fantajax.arrays.pytree import static
from fantajax.auction.auction import Padding
from fantajax.auction.bidder import Bidder
from fantajax.auction.game import Game, Layout, Observation
from fantajax.auction.pool import called_players, lot_count
from fantajax.auction.seating import Occupant, Viewer
from fantajax.games.auction_game import AuctionGame, State
from fantajax.games.presets import preset
from fantajax.rules import Rules


class League(NamedTuple):
    players: pd.DataFrame
    rules: Rules


def shared_padding(leagues: Sequence[tuple[pd.DataFrame, Rules]]) -> Padding:
    for _, rules in leagues:
        rules.require_classic("a mixture of leagues")
    any_order = len({rules.order == "called" for _, rules in leagues}) > 1
    return Padding(
        seats=max(rules.teams for _, rules in leagues),
        horizon=max(len(called_players(*x)) if any_order else lot_count(*x) for x in leagues),
        size=max(len(players) for players, _ in leagues),
        depth=max(max(rules.quotas) for _, rules in leagues),
        any_order=any_order,
    )


def games_of_one_shape(leagues: Sequence[League], like: AuctionGame) -> list[AuctionGame]:
    """They share compiled programs, and have the encoder and the reward of `like`."""
    padding = shared_padding(leagues)
    games = (preset(*league, padding) for league in leagues)
    return [game.replace(encoder=like.encoder, reward=like.reward) for game in games]


class MixtureState(NamedTuple):
    game: AuctionGame  # the league that this auction drew
    auction: State

    @property
    def done(self) -> Array:
        return self.auction.done

    @property
    def score(self) -> Array:
        return self.auction.score


class Mixture(Game):
    """`Leagues.game` makes one."""

    games: AuctionGame  # every array has a leading axis of leagues
    occupants: tuple[Occupant, ...] = ()  # the same in each
    copies: tuple[int, ...] = static((0,))  # of the learner among the rivals, round by round
    # Rounds of training take turns among strata of leagues, so that short auctions need not wait
    # for long ones. These are the most lots in each.
    strata: tuple[int, ...] = static(())
    round: Array | None = None  # of training, if they do

    @classmethod
    def of(cls, games: Sequence[AuctionGame], strata: int = 0, **fields: Any) -> "Mixture":
        if strata := min(strata, len(games)):
            games = sorted(games, key=lambda game: int(game.auction.lot_count))
        longest = (games[(k + 1) * len(games) // strata - 1] for k in range(strata))
        lots = tuple(int(game.auction.lot_count) for game in longest)
        stacked = jax.tree.map(lambda *x: jnp.asarray(np.stack(x)), *games)
        return cls(games[0].horizon, stacked, strata=lots, **fields)

    @property
    def name(self) -> str:  # type: ignore[override]
        return self.games.name

    @property
    def layout(self) -> Layout:
        return self.games.layout

    @property
    def count(self) -> int:
        return len(self.games.auction.budget)

    @property
    def steps(self) -> Array | int:
        if self.round is None:
            return self.horizon
        return jnp.array(self.strata)[self.stratum]

    @property
    def stratum(self) -> Array:
        """Short and long ones take turns, so that a brief replay holds both."""
        assert self.round is not None
        cycle, half = len(self.strata), -(-len(self.strata) // 2)
        return self.round % cycle // 2 + self.round % cycle % 2 * half

    @property
    def mean_steps(self) -> float:
        return float(np.mean(self.strata or self.horizon))

    def game(self, index: Array | int) -> AuctionGame:
        game = jax.tree.map(lambda x: jnp.asarray(x)[index], self.games)
        return game.replace(opponents=game.opponents.replace(occupants=self.occupants))

    def for_round(self, iteration: Array, learner: Callable[[Any], Bidder]) -> "Mixture":
        """All seeds share a round's length and its number of copies, which keeps them in step."""
        cycle, place = divmod(iteration, len(self.strata) or 1)
        game = self.replace(round=iteration) if self.strata else self
        if not any(self.copies):
            return game
        turn = cycle + place  # so that each stratum meets each number of copies
        count, copy = jnp.array(self.copies)[turn % len(self.copies)], learner(self.games.encoder)
        seats = range(1, 1 + max(self.copies))
        copies = (Copy(copy, seat=seat, present=seat <= count) for seat in seats)
        return game.replace(occupants=(*self.occupants, *copies))

    def leagues_of(self, keys: Array) -> Array:
        """A round of training goes on through its stratum, so all seeds read the same arrays."""
        if self.round is None:
            return jax.vmap(lambda key: jax.random.choice(key, self.count))(keys)
        cycle = self.round // len(self.strata)
        first, end = ((self.stratum + k) * self.count // len(self.strata) for k in (0, 1))
        start = cycle * (len(keys) + 1)  # so that no league keeps its place among the auctions
        return first + (start + jnp.arange(len(keys))) % (end - first)

    def draw(self, keys: Array) -> tuple[Game, Any]:
        games = vmap_last(self.replace(occupants=()).game)(once(self.leagues_of(keys)))
        axes = jax.tree.map(lambda _: -1, games)
        axes = axes.replace(opponents=axes.opponents.replace(occupants=None))
        return games.replace(opponents=games.opponents.replace(occupants=self.occupants)), axes

    def start(self, key: Array) -> MixtureState:
        start_key, league_key = jax.random.split(key)
        game = self.game(jax.random.choice(league_key, self.count))
        return MixtureState(game, game.start(start_key))

    def observe(self, state: MixtureState) -> Observation:
        return state.game.observe(state.auction)

    def advance(self, state: MixtureState, action: Array) -> tuple[MixtureState, Array]:
        auction, reward = state.game.advance(state.auction, action)
        return state._replace(auction=auction), reward

    def cost(self, state: MixtureState) -> Array:
        return state.game.cost(state.auction)


class Copy(Occupant):
    """In one seat that is known when the step compiles, so that its view costs nothing."""

    seat: int = static(1)
    present: Array | bool = True

    def each_seat(self, function: Callable[..., Any], *by_seat: Any) -> Any:
        return function(self.seat, *by_seat)

    def bids(self, view: Viewer, private: Any) -> Array:
        own = partial(super().bids, view, private)
        return jax.lax.cond(self.present, lambda: jnp.float32(own()), lambda: jnp.float32(0))

    def put(self, own: Array, by_team: Array, salt: Array) -> Array:
        return jnp.where(self.present & (jnp.arange(len(by_team)) == self.seat), own, by_team)
