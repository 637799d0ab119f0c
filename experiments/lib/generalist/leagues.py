"""The leagues that `generalist` trains in. None uses the built-in pool or a real list."""

import dataclasses
import multiprocessing
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from typing import NamedTuple

import jax
import numpy as np

from fantajax.auction.auction import Padding
from fantajax.auction.pool import LOTS_PER_SLOT
from fantajax.cli import runtime
from fantajax.games.auction_game import AuctionGame
from fantajax.games.distribution import Leagues, stray_rooms
from fantajax.games.presets import preset
from fantajax.players import fictional_players
from fantajax.players.fictional import LARGEST_POOL
from fantajax.rules import Rules
from fantajax.training.limits import usable_cores

PARTS = 8  # of a course, each made by one process

USUAL = Leagues(per_pool=2, seed=100)
HOUSE = Leagues(
    order=(*["called"] * 5, "random", "alphabetical", "alphabetical", "alphabetical-mixed"),  # type: ignore[arg-type]
    opening_bid=("one", "quotation"),
    keeper_clubs=(0, 0, 0, 1, 1, 2),
    optional_slots=(0, 0, 0, 1, 2),
    budget_spread=(0, 0, 0.1, 0.3),
    kept=(0, 0, 0, 3, 8),
    scoring=(
        *[{}] * 3,
        {"captain": True},
        {"substitutions": 3, "bench": 7},
        {"substitutions": 11, "stand_in": (3, 4)},
        {"bonuses": {"goals": 4, "assists": 1.5}, "substitution_mode": "traditional"},
    ),
    steady=False,
    seed=200,
)
MANTRA = Leagues(
    order=("called", "called", "called", "random", "by-role"),
    quotas=((3, 8, 8, 6),),
    per_pool=2,
    seed=300,
)


class Courses(NamedTuple):
    """Each is many leagues, along the first axis of its arrays."""

    usual: AuctionGame
    house_rules: AuctionGame
    mantra: AuctionGame
    unseen: AuctionGame  # shaped like the usual ones, to follow its progress


def courses(count: int) -> Courses:
    """With `count` usual leagues, and fewer of the others."""
    spawn, on_a_cpu = multiprocessing.get_context("spawn"), partial(runtime.configure, False, True)
    with ProcessPoolExecutor(usable_cores(), spawn, on_a_cpu) as workers:

        def begin(make: Callable, leagues: Leagues, total: int, parts: int = PARTS) -> list:
            parts = min(parts, total)
            return [
                workers.submit(_on_the_host, make, leagues, total // parts, part)
                for part in range(parts)
            ]

        house = begin(Leagues.games, HOUSE, max(count // 5, 12), parts=1)  # padded as a whole
        mantra, usual = begin(_in_mantra, MANTRA, max(count // 12, 1)), begin(_usual, USUAL, count)
        unseen = begin(_usual, dataclasses.replace(USUAL, seed=400), count)
        games = (
            [x for part in parts for x in part.result()] for parts in (usual, house, mantra, unseen)
        )
        return Courses(*(jax.tree.map(lambda *x: jax.device_put(np.stack(x)), *x) for x in games))


def _on_the_host(make: Callable, leagues: Leagues, count: int, part: int) -> list[AuctionGame]:
    return jax.device_get(make(dataclasses.replace(leagues, count=count, seed=leagues.seed + part)))


def _padding(leagues: Leagues, rules: Rules) -> Padding:
    seats = max(leagues.teams)
    lots = int(LOTS_PER_SLOT * seats * rules.slots)
    return Padding(seats, lots, LARGEST_POOL, max(rules.quotas), any_order=True)


def _usual(leagues: Leagues) -> list[AuctionGame]:
    drawn = leagues.draw(fictional_players(), Rules())
    return [preset(*league, _padding(leagues, Rules())) for league in drawn]


def _in_mantra(leagues: Leagues) -> list[AuctionGame]:
    games, usual = [], Rules(roles="mantra")
    for index, (pool, rules) in enumerate(leagues.draw(fictional_players(), Rules())):
        rooms = stray_rooms(usual.rooms, leagues.room_spread, leagues.seed * 2**32 + index)
        rules = rules.replace(roles="mantra", rooms=rooms)
        games.append(preset(pool, rules, _padding(leagues, usual)))
    return games
