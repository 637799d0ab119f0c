"""A distribution of leagues, so that a policy serves lists and rules that it never saw.

A stored run resumes in the leagues that its settings draw: a change needs a new `version`.
"""

import dataclasses
from collections.abc import Iterable, Mapping
from contextlib import suppress
from string import ascii_uppercase
from typing import Annotated, Any, Literal, TypeVar

import jax.numpy as jnp
import numpy as np
import pandas as pd
from flax import struct
from jax import Array
from pydantic import Field

from fantajax.auction.alphabetical import AlphabeticalAuction
from fantajax.auction.called import AnyOrderAuction
from fantajax.auction.pool import needed_players, premiums
from fantajax.auction.rules import rival_bidders
from fantajax.auction.table import NOBODY
from fantajax.errors import UserError
from fantajax.games.auction_game import AuctionGame
from fantajax.games.mixture import League, Mixture, games_of_one_shape, shared_padding
from fantajax.games.presets import preset
from fantajax.games.season import SteadyScorer
from fantajax.players import fictional_players, with_errors
from fantajax.rules import MATCHES, Order, Pricing, Rooms, Rules, Scoring
from fantajax.rules.settings import OpeningBid
from fantajax.scoring.house_rules import HouseRules
from fantajax.validation import between, validated

T = TypeVar("T")
Options = Annotated[tuple[T, ...], Field(min_length=1, max_length=1000)]

DRAWN = (
    *("teams", "budget", "order", "rivals", "quotas"),
    *("pricing", "modifier", "clean_sheet", "knowledge"),
)
# The options that draw a house rule, each with the setting of `Rules` that it gives.
HOUSE_RULES = {
    "opening_bid": "opening_bid",
    "keeper_clubs": "keeper_clubs",
    "optional_slots": "min_quotas",
    "budget_spread": "team_budgets",
    "kept": "kept",
}
# The further settings of `Scoring` that change what a player is worth.
SCORING = (
    *("roles", "formations", "bonuses", "bands", "modifier_keeper", "captain", "captain_bands"),
    *("bench", "substitutions", "substitution_mode", "stand_in", "unmarked_booking"),
)
# The numbers of `Rooms` that the real auctions fix least well.
DOUBTED = ("shade", "taste", "cheap_noise", "dear_noise", "hearsay", "gossip", "choosiness")
# A projected list has fewer bargains. A learner that never meets one passes too much under an
# auctioneer.
MIXED_POOLS = ("forecast", "forecast", "projected")
ATTEMPTS = 20  # to draw rules that a pool can fill
USUAL_ENCODING = 4  # of a learner in `season`, unless another is asked for


@validated(kw_only=True)
class Leagues:
    """Each league draws evenly among the options of each setting, so repeat one to favour it."""

    teams: Options[int] = (6, 6, 8, 8, 8, 8, 10, 10, 10, 12, 12)
    budget: Options[int] = (250, 300, 500, 500, 500, 800, 1000)
    order: Options[Order] = (*["called"] * 5, "dearest-first", "by-role", *["random"] * 3)  # type: ignore[arg-type]
    rivals: Options[tuple[str, ...]] = (
        ("balanced",),
        ("balanced",),
        ("balanced", "star-chasing"),
        ("balanced", "thrifty"),
        ("balanced", "star-chasing", "thrifty"),
    )
    quotas: Options[tuple[int, ...]] = (
        *[(3, 8, 8, 6)] * 5,
        (2, 8, 8, 7),
        (3, 7, 7, 5),
        (2, 7, 7, 6),
    )
    pricing: Options[Pricing] = ("ascending", "ascending", "ascending", "ascending", "first-price")
    modifier: Options[bool] = (False, False, True)
    clean_sheet: Options[bool] = (False, True)
    knowledge: Options[float | None] = (0.0, 0.05, 0.05, 0.2, 0.2, 0.35, 0.35, 0.35, 0.55)
    # House rules. With None a league has the game's own, so the usual step never compiles them.
    opening_bid: Options[OpeningBid] | None = None
    keeper_clubs: Options[Annotated[int, between(0, 2)]] | None = None
    optional_slots: Options[Annotated[int, between(0, 29)]] | None = None
    """How far each role's least is below its most; one player at least is owed."""
    budget_spread: Options[Annotated[float, between(0, 0.9)]] | None = None
    """The share of the budget by which a team's credits may differ from it."""
    kept: Options[Annotated[int, between(0, 20)]] | None = None
    """Outfield players whom each team keeps, for 30% to 100% of their usual price."""
    scoring: Options[Mapping[str, Any]] | None = dataclasses.field(default=None, hash=False)
    """Settings of `Scoring`, such as `{"captain": True}`."""
    room_spread: Annotated[float, between(0, 0.5)] = 0.2
    """How far each league's `Rooms` stray from the fitted ones, as the deviation of a log."""
    pools: Literal["mixed", "forecast", "projected", "own"] = "mixed"
    """Fictional lists, forecast like real ones, projected like the built-in or both; or its own."""
    copies: Options[Annotated[int, between(0, 15)]] = (0, 0, 1)
    """Rivals' seats that the learner's own policy takes; rounds of training go through these."""
    steady: bool = True
    """Leave the season's luck out of the rewards: far less noise, for a little bias."""
    count: Annotated[int, between(1, 10_000)] = 128
    """Leagues drawn."""
    per_pool: Annotated[int, between(1, 10_000)] = 4
    """How many of them play on each fictional pool, which is slow to make."""
    seed: Annotated[int, between(0, 2**30)] = 0
    version: Literal[1] = 1

    def __post_init__(self) -> None:
        for name in DRAWN:
            for option in getattr(self, name):
                Rules(**{"quotas": (1, 0, 0, 0), name: option})
        for variant in self.scoring or ():
            Scoring(**variant).require_classic("a distribution of leagues")

    def holding(self, rules: Rules, names: Iterable[str]) -> "Leagues":
        """With the named settings fixed as `rules` have them; "players" fixes the pool."""
        fixed: dict[str, dict[str, Any]] = {name: {name: (getattr(rules, name),)} for name in DRAWN}
        fixed |= {"rooms": {"room_spread": 0.0}, "players": {"pools": "own"}}
        fixed |= {setting: {option: None} for option, setting in HOUSE_RULES.items()}
        fixed["rivals"] |= {"copies": (0,)}
        names = list(names)
        if rules.kept or rules.team_budgets:  # which speak of these teams, credits and players
            names = [*names, "teams", "budget", *["quotas", "players"] * bool(rules.kept)]
        changes = {k: x for name in names for k, x in fixed.get(name, {}).items()}
        if self.scoring:
            changes["scoring"] = [x if x.keys().isdisjoint(names) else {} for x in self.scoring]
        return dataclasses.replace(self, **changes)

    def options(self, own: Rules) -> dict[str, tuple[Any, ...]]:
        """By setting, all that the leagues have. `own` gives whatever is not drawn."""
        drawn = {name: getattr(self, name) for name in (*DRAWN, *HOUSE_RULES)}
        variants = [Scoring(**variant) for variant in self.scoring or ()]
        for name in {name for variant in self.scoring or () for name in variant} & {*SCORING}:
            drawn[name] = tuple(getattr(variant, name) for variant in variants)
        return {name: drawn.get(name) or (x,) for name, x in _as_options(own).items()}

    def lacks(self, rules: Rules, own: Rules | None = None) -> list[str]:
        """The settings in which `rules` lie outside what is drawn, be it by range or by kind."""

        def covers(name: str, value: Any, options: tuple[Any, ...]) -> bool:
            if name in SCORING:  # they only move players' worths, which a bidder sees
                return value in options or any(x != options[0] for x in options)
            if isinstance(value, str) or None in (value, *options):
                return value in (*options, None)
            within = (np.min(options, 0) <= value) & (value <= np.max(options, 0))
            return bool(np.all(within[1:] if name == "quotas" and rules.keeper_clubs else within))

        met, asked = self.options(own or Rules()), _as_options(rules)
        return [name for name, x in asked.items() if not covers(name, x, met[name])]

    def draw(self, players: pd.DataFrame, rules: Rules) -> list[League]:
        """`rules` give the settings that are not drawn. A pool too small for a draw draws again."""
        rules.require_classic("a distribution of leagues")
        rng, leagues = np.random.default_rng(self.seed), []
        for index in range(1, self.count + 1):
            seed = self.seed * 2**32 + index
            number, place = divmod(index - 1, self.per_pool)
            if place == 0:
                kind = MIXED_POOLS[number % 3] if self.pools == "mixed" else self.pools
                pool = players if kind == "own" else fictional_pool(seed, kind)
            for _ in range(ATTEMPTS):
                drawn = {name: _choice(rng, getattr(self, name)) for name in DRAWN}
                with suppress(UserError):
                    league = self._with_house_rules(dataclasses.replace(rules, **drawn), pool, rng)
                    league.check_pool(pool)
                    if self.room_spread:
                        league = league.with_crowd(stray_rooms(rules.rooms, self.room_spread, seed))
                    leagues.append(League(pool, league))
                    break
        if not leagues:
            raise UserError(
                "no league that was drawn has the players and the credits to fill its rosters"
            )
        return leagues

    def _with_house_rules(
        self, rules: Rules, pool: pd.DataFrame, rng: np.random.Generator
    ) -> Rules:
        if self.scoring:
            rules = rules.replace(**_choice(rng, self.scoring))
        if self.opening_bid:
            rules = rules.replace(opening_bid=_choice(rng, self.opening_bid))
        if self.keeper_clubs and (clubs := _choice(rng, self.keeper_clubs)):
            rules = rules.replace(keeper_clubs=clubs, quotas=(clubs, *rules.quotas[1:]))
        if self.optional_slots and (optional := _choice(rng, self.optional_slots)):
            rules = rules.replace(min_quotas=[max(x - optional, min(x, 1)) for x in rules.quotas])
        if self.budget_spread and (spread := _choice(rng, self.budget_spread)):
            extra = np.trunc(rules.budget * rng.uniform(-spread, spread, rules.teams)).astype(int)
            rules = rules.replace(team_budgets=list(enumerate((rules.budget + extra).tolist())))
        if self.kept and (each := _choice(rng, self.kept)):
            rules = rules.replace(kept=_kept_players(pool, rules, each, rng))
        return rules

    def games(self, like: AuctionGame | None = None) -> list[AuctionGame]:
        """Each league against its own crowd, all of one shape. See `game` for `like`."""
        like = like or _usual_game()
        players, rules = like.origin.players, like.origin.rules
        if "dp" in rival_bidders(rules):
            raise UserError("dp is solved for one pool, so it cannot be a rival in varied leagues")
        leagues = self.draw(players, rules)
        if {rival_bidders(league.rules) for league in leagues} - {(), rival_bidders(rules)}:
            raise UserError("only styles of rivals are drawn: seat other bidders in the game given")
        games = _with_the_same_house_rules(_in_any_order(leagues, like))
        if self.steady and rules.game == "season":
            games = [game.replace(scorer=SteadyScorer(**vars(game.scorer))) for game in games]
        return games

    def game(self, like: AuctionGame | None = None, strata: int = 8) -> Mixture:
        """The game that draws one of these leagues at each reset.

        Its encoder, reward, seated bidders and other settings are `like`'s, or else `season`'s.
        Rounds of training take turns among so many `strata` of leagues, by their length.
        """
        like = like or _usual_game()
        games = self.games(like)
        seats = jnp.arange(1, games[0].auction.seats)
        occupants = tuple(occupant.replace(seats=seats) for occupant in like.opponents.occupants)
        copies = tuple(min(number, len(seats)) for number in self.copies)
        return Mixture.of(games, strata, occupants=occupants, copies=copies)


def varied_leagues(game: AuctionGame, count: int = 128) -> Mixture:
    """`--varied` in `league`, and in runs stored before `Leagues`: it varies fewer settings."""
    rules = game.origin.rules
    if rules.game == "sealed":
        raise UserError("sealed cannot be varied")
    orders: Any = ("dearest-first", "dearest-first", "by-role", "random")
    leagues = Leagues(
        teams=(6, 8, 8, 8, 10, 10, 12),
        order=(rules.order,) * len(orders) if rules.order == "called" else orders,
        pools="projected",
        copies=(0,),
        steady=False,
        count=count,
        per_pool=1,
    )
    return leagues.holding(rules, (*DRAWN[4:], "rooms")).game(game, strata=0)


def fictional_pool(seed: int, kind: str = "forecast") -> pd.DataFrame:
    """A forecast pool's figures stray from its prices, as they do once matchdays are played."""
    if kind == "projected":
        return fictional_players(seed)
    players = with_errors(fictional_players(seed, forecast=True))
    rng = np.random.default_rng([seed, 1])
    stray, (quality, own) = rng.uniform(0, 0.5), rng.standard_normal((2, len(players)))
    presence = np.clip(players["appearances"] / MATCHES, 0.01, 0.99)
    odds = presence / (1 - presence) * np.exp(stray * (0.6 * quality + own))
    points = players["projected_points"] + stray * players["points_error"] * quality / 2
    return players.assign(projected_points=points, appearances=MATCHES * odds / (1 + odds))


def _usual_game() -> AuctionGame:
    return preset(fictional_players(), Rules(observation=USUAL_ENCODING))


def _as_options(rules: Rules) -> dict[str, Any]:
    """The settings that change how to bid, as the fields of `Leagues` measure them."""
    named = (*DRAWN, "opening_bid", "keeper_clubs", *SCORING)
    return {name: getattr(rules, name) for name in named if name != "rivals"} | {
        "optional_slots": int(np.subtract(rules.quotas, rules.min_quotas or rules.quotas).max()),
        "budget_spread": round(max(abs(x / rules.budget - 1) for x in rules.budgets), 2),
        "kept": -(-len(rules.kept) // rules.teams),
    }


def _kept_players(
    pool: pd.DataFrame, rules: Rules, each: int, rng: np.random.Generator
) -> list[tuple[int, str, int]]:
    """Dealt role by role, so that no team gets more than its quota."""
    wanted = np.flatnonzero(needed_players(pool, rules) & (pool["role"] != "P"))
    rows = rng.permutation(wanted)[: each * rules.teams]
    rows = rows[pool["role"].to_numpy()[rows].argsort(kind="stable")]
    prices = 1 + premiums(pool, rules)[rows] * rng.uniform(0.3, 1, len(rows))
    ids = pool["id"].iloc[rows]
    return [(at % rules.teams, str(x), int(prices[at])) for at, x in enumerate(ids)]


class _AnyOrderOrByName(AnyOrderAuction):
    orders: Array = struct.field(kw_only=True)  # as in `AlphabeticalAuction`, or all NOBODY

    def draw_order(self, salt: Array) -> Array:
        by_name = AlphabeticalAuction.draw_order(self, salt)  # type: ignore[arg-type]
        return jnp.where(by_name == NOBODY, super().draw_order(salt), by_name)


def _in_any_order(leagues: list[League], like: AuctionGame) -> list[AuctionGame]:
    """`games_of_one_shape`, even if only some of the orders are alphabetical."""
    if len({league.rules.is_alphabetical for league in leagues}) == 1:
        return games_of_one_shape(leagues, like)
    padding = shared_padding(leagues)
    games = [preset(*x, padding._replace(any_order=not x.rules.is_alphabetical)) for x in leagues]
    other = next(game.auction for game in games if isinstance(game.auction, AnyOrderAuction))
    unused: dict[str, Any] = vars(other) | {
        "takes_calls": jnp.array(False),
        "orders": jnp.full((len(ascii_uppercase), padding.horizon), NOBODY, jnp.int32),
    }
    parts = {"encoder": like.encoder, "reward": like.reward}
    return [
        x.replace(auction=_AnyOrderOrByName(**unused | vars(x.auction)), **parts) for x in games
    ]


def _with_the_same_house_rules(games: list[AuctionGame]) -> list[AuctionGame]:
    """Where one league has a house rule, the others get it too, in a form that changes nothing."""
    size = len(games[0].auction.pool.role)
    idle: dict[str, Any] = {
        "holdings": lambda auction: jnp.zeros((size, 3), jnp.int32),
        "quotations": lambda auction: jnp.ones(size),
        "min_quotas": lambda auction: auction.quotas,
    }
    used = [x for x in idle if any(getattr(game.auction, x) is not None for game in games)]
    own_scoring = any(getattr(game.auction.expectations, "house", None) for game in games)

    def padded(game: AuctionGame) -> AuctionGame:
        auction, scorer = game.auction, game.scorer
        missing = {name: idle[name](auction) for name in used if getattr(auction, name) is None}
        if own_scoring and auction.expectations.house is None:
            house = HouseRules(*map(jnp.asarray, HouseRules.of(game.origin.rules.scoring)))
            missing["expectations"] = auction.expectations._replace(house=house)
            scorer = scorer.replace(expectations=missing["expectations"])
        return game.replace(auction=auction.replace(**missing), scorer=scorer)

    return [padded(game) for game in games] if used or own_scoring else games


def _choice(rng: np.random.Generator, options: tuple[T, ...]) -> T:
    return options[rng.integers(len(options))]


def stray_rooms(usual: Rooms, spread: float, seed: int) -> Rooms:
    """Real rooms call in a looser order more often than in a stricter one."""
    rng = np.random.default_rng([seed, 2])
    factors = {name: rng.lognormal(0, spread) for name in DOUBTED}
    factors["disorder"] = rng.lognormal(1.5 * spread, 3 * spread)
    changes: Any = {name: min(getattr(usual, name) * x, 10) for name, x in factors.items()}
    shares = np.array(usual.shares) * rng.lognormal(0, spread / 2, len(usual.shares))
    return dataclasses.replace(
        usual,
        **changes,
        savvy=min(usual.savvy * rng.lognormal(0, 1.5 * spread), 1),
        shares=tuple(np.clip(shares, 0.001, 1).tolist()),
    )
