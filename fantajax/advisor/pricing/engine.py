"""A bidder's prices for what each player adds to my roster, beside what the room should pay."""

import dataclasses
from pathlib import Path

import jax
import numpy as np
import pandas as pd

from fantajax.advisor.pricing.bidder_checks import TurnCheck
from fantajax.advisor.pricing.price_list import PriceList
from fantajax.advisor.pricing.quotes import (
    Quotes,
    bidder_quotes,
    champion_quotes,
    first_private,
    generalist_quotes,
    priced_by,
)
from fantajax.advisor.pricing.tables import replayed, table_of, turns
from fantajax.advisor.pricing.valuation import Valuation, valuation_of, without_the_absent
from fantajax.advisor.record.position import Position
from fantajax.auction.auction import Padding
from fantajax.auction.bidder import Rival
from fantajax.auction.pool import LOTS_PER_SLOT
from fantajax.baselines.champion import Champion
from fantajax.baselines.generalist import Generalist
from fantajax.games.presets import preset
from fantajax.players.prices import ExpectedPrices, PriceRange
from fantajax.rules import MATCHES, ROLES, Rules
from fantajax.runs.bidders import load_bidder, make_game

# The arrays have room for late signings and a newer list, which then compile nothing.
SPARE_ROWS, ROWS_STEP = 100, 256


class Engine:
    """Everything follows from the position, so an undo or a restart cannot drift."""

    _valuation: Valuation
    _valued: tuple[pd.DataFrame, frozenset[int]]  # the players and absences that it is of

    def __init__(self, players: pd.DataFrame, rules: Rules, bidder: str | Path, seed: int) -> None:
        self._bidder_name, self._seed, self._size = bidder, np.uint32(seed % 2**32), 0
        self._set_up(players, rules)

    def prices(self, position: Position) -> PriceList:
        valuation, count = self.valuation(position), len(position.players)
        gains = valuation.adds(position)
        quotes = self._quotes(position, valuation, gains)
        quotes = jax.tree.map(lambda x: np.asarray(x)[:count], quotes)
        expected, low, high = self.expected_prices(position, position.me)
        share = position.matchdays / MATCHES
        players = position.players.assign(appearances=position.players["appearances"] * share)
        return PriceList(
            position if share == 1 else dataclasses.replace(position, players=players),
            surplus=valuation.surplus[:count] * share,
            gains=gains[:count].astype(float) * share,
            presence=valuation.presence[:count] * share,
            deputy=valuation.deputy[:count],
            bids=quotes.bids.astype(int),
            seeds=quotes.seeds.astype(int),
            appeal=quotes.appeal,
            expected=expected,
            low=low,
            high=high,
            opening=self._opening_prices,
            turn=turns(position),
        )

    def expected_prices(self, position: Position, me: int | None = None) -> PriceRange:
        """In whole credits, and 1 for the sold."""
        self.valuation(position)
        paid = {sale.row: sale.price for sale in position.sales if sale.row is not None}
        room = self._market.room(paid, position.owners >= 0, position.credits, position.slots, me)
        prices = np.fmax(self._market.prices(room), 1)
        return PriceRange(*(np.round(x).astype(int) for x in prices))

    def valuation(self, position: Position) -> Valuation:
        listed = position.players if position.listed is None else position.listed
        if listed is not self._listed or position.rules != self._rules:
            self._set_up(listed, position.rules)
        players, absent = self._valued
        if players is not position.players or absent != position.out | position.injured:
            self._valued = position.players, position.out | position.injured
            self._valuation = valuation_of(self._valuation.game, without_the_absent(position))
        return self._valuation

    def _set_up(self, listed: pd.DataFrame, rules: Rules) -> None:
        if len(listed) > self._size:
            self._size = -(-(len(listed) + SPARE_ROWS) // ROWS_STEP) * ROWS_STEP
        whole = _with_stand_ins(listed, rules)
        if self._bidder_name in ("champion", "generalist"):
            most_lots = int(LOTS_PER_SLOT * rules.teams * rules.slots) + len(ROLES)
            most_lots = self._size if rules.is_alphabetical else most_lots
            horizon = 0 if rules.order == "called" else most_lots
            game = preset(whole, rules, Padding(horizon=horizon, size=self._size))
        else:
            game = make_game(whole, rules)  # as `evaluate` has tuned a baseline for it
        bidder = load_bidder(self._bidder_name, game, quick=True)
        self._bidder = game.opponents.crowd if isinstance(bidder, Rival) else bidder
        self.turns = TurnCheck(self._bidder_name, listed, rules)
        self._listed, self._rules, self._valuation = listed, rules, valuation_of(game, listed)
        self._valued = listed, frozenset()
        self._market = ExpectedPrices(listed, rules)
        self._opening_prices = self._market.after().expected

    def _quotes(self, position: Position, valuation: Valuation, gains: np.ndarray) -> Quotes:
        listed, mine, bidder = valuation.game.auction, valuation.auction, self._bidder
        if isinstance(bidder, Champion | Generalist) and position.rules.roles == "classic":
            table, usual = table_of(listed, position), valuation.usual_adds(position)
            quotes = champion_quotes if isinstance(bidder, Champion) else generalist_quotes
            return quotes(listed, mine, bidder, table, gains, usual)
        table, private = replayed(listed, position, bidder, first_private(mine, bidder, self._seed))
        if position.rules.roles == "mantra":
            mine = priced_by(mine, gains)
        return bidder_quotes(mine, bidder, table, private)


def _with_stand_ins(listed: pd.DataFrame, rules: Rules) -> pd.DataFrame:
    """A game must fill every roster, though a list may lack some whom the teams already own."""
    for role, quota in zip(ROLES, rules.quotas, strict=True):
        groups = listed["role"].map(rules.group_of)
        if (missing := rules.teams * quota - (groups == role).sum()) > 0:
            values = listed["market_value"].to_numpy()
            cheapest = listed.iloc[[np.lexsort((values, groups != role))[0]] * missing]
            stand_ins = cheapest.assign(role=role, club="", appearances=0.0)
            listed = pd.concat([listed, stand_ins], ignore_index=True)
    return listed
