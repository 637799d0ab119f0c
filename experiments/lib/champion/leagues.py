"""The leagues that `champion` trains in. Their pools are fictional, and only Mantra's built in."""

import dataclasses
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd

from fantajax.auction.auction import Padding
from fantajax.games.auction_game import AuctionGame
from fantajax.games.distribution import DOUBTED
from fantajax.games.mixture import shared_padding
from fantajax.games.presets import preset
from fantajax.players import fictional_players, load_players, with_errors
from fantajax.players.fictional import LARGEST_POOL
from fantajax.rules import MATCHES, Rooms, Rules

# Each is drawn evenly. No mix has `early-spender`, which stays unseen for tests.
VARIETY: dict[str, tuple] = {
    "budget": (250, 300, 500, 500, 500, 800, 1000),
    "pricing": (*["ascending"] * 4, "first-price"),
    "modifier": (False, False, True),
    "clean_sheet": (False, True),
    "knowledge": (0.15, 0.25, 0.35, 0.35, 0.35, 0.55),
    "rivals": (
        *[("balanced",)] * 3,
        ("balanced", "star-chasing"),
        ("balanced", "thrifty"),
        ("balanced", "star-chasing", "thrifty"),
    ),
}
DOUBT = 0.2  # of the log of each: the fitted rooms are a guess at real ones


class Course(NamedTuple):
    """Leagues that share one compiled program."""

    name: str
    games: list[AuctionGame]
    copies: tuple[float, ...]  # chances that a rival is a copy of the champion, drawn evenly
    visits: int  # in each round

    def draw(self, rng: np.random.Generator) -> tuple[AuctionGame, np.float32 | None]:
        copies = np.float32(rng.choice(self.copies)) if self.copies else None
        return self.games[rng.integers(len(self.games))], copies


def courses(count: int) -> list[Course]:
    rng = np.random.default_rng(0)
    pools = [_pool(seed, rng) for seed in range(1, count + 1)]

    def games(teams: tuple[int, ...], orders: tuple[str, ...]) -> list[AuctionGame]:
        drawn = [(pool, _rules({"teams": teams, "order": orders}, rng)) for pool in pools]
        padding = shared_padding(drawn)
        return [preset(*league, padding) for league in drawn]

    small, large = games((6, 8, 8, 8), ("called",)), games((10, 10, 12), ("called",))
    other_orders = games((6, 8, 8, 8), ("dearest-first", "by-role", "random", "random"))
    return [
        Course("among copies", small, (0.15, 0.15, 0.5, 1.0, 1.0), 3),
        Course("10 or 12 teams", large, (), 3),
        Course("other orders", other_orders, (), 3),
        Course("6 or 8 teams", small, (), 7),
    ]


def house_courses(count: int) -> list[Course]:
    games = _under_house_rules(count, Padding(size=LARGEST_POOL))
    return [
        Course("quotations", games(opening_bid=("quotation",)), (), 4),
        Course("short rosters", games(min_quotas=((2, 6, 6, 4),)), (), 2),
    ]


def alphabetical_courses(count: int) -> list[Course]:
    games = _under_house_rules(count, Padding(horizon=LARGEST_POOL, size=LARGEST_POOL), 2)
    return [Course("alphabetical", games(order=("alphabetical", "alphabetical-mixed")), (), 3)]


def _under_house_rules(
    count: int, padding: Padding, projected_every: int = 4
) -> Callable[..., list[AuctionGame]]:
    rng = np.random.default_rng(0)
    pools = [_pool(seed, rng, projected_every) for seed in range(1, count + 1)]

    def games(**choices: tuple) -> list[AuctionGame]:
        drawn = [(pool, _rules({"pricing": ("ascending",), **choices}, rng)) for pool in pools]
        return [preset(*league, padding) for league in drawn]

    return games


def mantra_courses() -> list[Course]:
    """On the built-in pool."""
    called, drawn = (Rules(roles="mantra", order=x) for x in ("called", "random"))
    return [
        Course("called", [preset(load_players(), called)], (), 2),
        Course("drawn", [preset(load_players(), drawn)], (), 1),
    ]


def _rules(choices: dict[str, tuple], rng: np.random.Generator) -> Rules:
    drawn = {name: x[rng.integers(len(x))] for name, x in (VARIETY | choices).items()}
    usual = Rooms()
    doubted = {name: getattr(usual, name) * rng.lognormal(0, DOUBT) for name in DOUBTED}
    rooms = dataclasses.replace(
        usual, **doubted, savvy=rng.uniform(0.15, 0.5), disorder=rng.uniform(0.15, 1.0)
    )
    return Rules(game="season", rooms=rooms, **drawn)


def _pool(seed: int, rng: np.random.Generator, projected_every: int = 4) -> pd.DataFrame:
    """Some have forecasts that stray from the list, as they do once matchdays have been played."""
    players = with_errors(fictional_players(seed, forecast=seed % projected_every > 0))
    stray, (quality, own) = rng.uniform(0, 0.5), rng.standard_normal((2, len(players)))
    presence = np.clip(players["appearances"] / MATCHES, 0.01, 0.99)
    odds = presence / (1 - presence) * np.exp(1.2 * stray * (0.5 * quality + 0.85 * own))
    return players.assign(
        projected_points=players["projected_points"]
        + stray * players["points_error"] * quality / 2,
        appearances=MATCHES * odds / (1 + odds),
    )
