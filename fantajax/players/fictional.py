"""The built-in pool: an invented list and last season."""

import itertools
import zlib

import numpy as np
import pandas as pd

from fantajax.errors import UserError
from fantajax.players.forecast.history import FIGURES, SeasonRecord
from fantajax.players.forecast.projections import (
    BOUGHT,
    PRIOR_MATCHES,
    TYPICAL_POINTS,
    fitted_model,
    price_quality,
    value_at_rank,
)
from fantajax.players.pool import forecast_pool
from fantajax.players.schema import simple_pool
from fantajax.rules import MATCHES

_CLUBS = (
    "Acquaverna", "Borgolume", "Castelvento", "Duerive", "Erbalta", "Fontelupa", "Granpiano",
    "Isolalta", "Lagoscuro", "Montefalda", "Nebbiara", "Olmarina", "Portoquieto", "Querciola",
    "Roccabruma", "Selvadoro", "Torrelunga", "Ulivara", "Valdisole", "Zafferia",
)  # fmt: skip
_SYLLABLES = (
    "Bal Bor Cam Cer Dor Fal Fer Gal Lan Mar Mon Nar Pel Ros Sal Tor Val Zan",
    "av ed ig om uz asc erv ald",
    "ani elli etti ino oni otti ucci esi",
)
_NAMES = tuple(map("".join, itertools.product(*map(str.split, _SYLLABLES))))
_SIZES = {"P": (60, 66), "D": (176, 200), "C": (170, 190), "A": (88, 106)}
LARGEST_POOL = 576  # no fictional list is longer
_WITH_STATS = 0.75
# By role, Mantra positions in the official lists of 2025-26 and 2026-27: their percentage of the
# dearest 40% and of the others, and their Mantra price over their Classic one.
_POSITIONS: dict[str, dict[str, tuple[float, ...]]] = {
    "P": {"Por": (100, 100, 1)},
    "D": {
        "Dc": (43, 39, 1), "Dd;Dc": (6, 9, 1.11), "Ds;Dc": (6, 8, 1.11), "Ds;E": (16, 15, 1.01),
        "Dd;E": (9, 16, 1), "E": (9, 3, 0.93), "Dd;Ds;E": (3, 5, 1.12), "B;Ds;E": (3, 3, 1.15),
        "B;Dd;E": (5, 2, 1.16),
    },
    "C": {
        "M;C": (22, 46, 1.13), "C": (15, 13, 1), "C;T": (21, 16, 1), "T": (9, 2, 0.95),
        "T;A": (8, 1, 0.99), "W;A": (11, 4, 0.99), "W;T": (8, 4, 1.02), "W": (2, 7, 0.89),
        "E;W": (2, 3, 1.09), "C;W": (1, 2, 1), "E;C": (1, 1, 1.1), "E;M": (0, 1, 1.2),
    },
    "A": {"Pc": (65, 54, 0.98), "A": (30, 32, 1.01), "W;A": (5, 14, 1.07)},
}  # fmt: skip


def fictional_players(seed: int = 0, *, forecast: bool = False) -> pd.DataFrame:
    """About 530 invented players. Seeds differ as real seasons do; see docs/players.md.

    Their projections never change. With `forecast`, they are made as a real list's are instead.
    """
    if seed < 0:
        raise UserError(f"the seed must not be negative, got {seed}")
    # RandomState's stream is frozen across NumPy versions; Generator's is not.
    rng = np.random.RandomState([seed % 2**32, seed // 2**32 % 2**32])
    with_stats = rng.rand() < _WITH_STATS
    strength = rng.standard_normal(len(_CLUBS))
    parts = [_role(role, strength, rng) for role in _SIZES]
    players = pd.DataFrame({key: np.concatenate([p[key] for p in parts]) for key in parts[0]})
    players["id"] = [f"f{number:03d}" for number in rng.permutation(len(players)) + 1]
    players["name"] = [_NAMES[i] for i in rng.permutation(len(_NAMES))[: len(players)]]
    if not with_stats:
        players["last_appearances"] = players["last_points"] = np.nan
    if not forecast:
        return simple_pool(players)
    last = players.rename(columns=lambda name: name.removeprefix("last_"))
    record = SeasonRecord(last.reindex(columns=list(FIGURES)), MATCHES)
    return forecast_pool(players, {1: record} if with_stats else {})


def with_mantra_roles(players: pd.DataFrame) -> pd.DataFrame:
    """A pool that has them as it is, and an invented one with invented positions and prices."""
    if "mantra_roles" in players:
        return players
    if "club" not in players or not players["club"].isin(_CLUBS).all():
        raise UserError("Mantra needs a list with Mantra roles, in a column RM")
    cheap = players.groupby("role")["market_value"].rank(ascending=False, pct=True) > 0.4
    lottery = players["name"].map(lambda name: zlib.crc32(name.encode()))
    tiers = lottery.groupby([players["role"], cheap])
    quantiles = (tiers.rank() - 0.5) / tiers.transform("size")
    roles, prices = [], []
    for role, is_cheap, quantile in zip(players["role"], cheap, quantiles, strict=True):
        kinds = _POSITIONS[role]
        ends = np.cumsum([figures[is_cheap] for figures in kinds.values()])
        roles.append(list(kinds)[np.searchsorted(ends, 100 * quantile)])
        prices.append(kinds[roles[-1]][-1])
    return players.assign(mantra_roles=roles, mantra_market_value=players["market_value"] * prices)


def _role(role: str, strength: np.ndarray, rng: np.random.RandomState) -> dict[str, np.ndarray]:
    size = rng.randint(_SIZES[role][0], _SIZES[role][1] + 1)
    value = _values(role, size, rng)
    quality = price_quality(value / value[: BOUGHT[role]].mean())
    return {
        "role": np.full(size, role),
        "club": np.array(_CLUBS)[_clubs(role, size, strength, rng)],
        "market_value": value,
        **_last_season(role, quality, rng),
    }


def _values(role: str, size: int, rng: np.random.RandomState) -> np.ndarray:
    """The usual curve, dearest first, with this season's own level, steepness and bumps."""
    model = fitted_model()
    rank = np.arange(1, size + 1)
    usual = np.log(value_at_rank(rank * model["curves"][role]["rank"][-1] / size, role, model))
    level, tilt = 0.1 * rng.standard_normal(), 0.09 * rng.standard_normal()
    bumps = 0.13 * rng.standard_normal(size)
    bumps[0] += rng.exponential() * 0.2 * (role == "D")  # now and then, one defender towers
    # The last players cost 1 in every season.
    change = (level + tilt * (usual - usual[: BOUGHT[role] // 3].mean()) + bumps) * np.minimum(
        usual, 1
    )
    return np.sort(np.maximum(np.exp(usual + change).round(), 1))[::-1]


def _clubs(role: str, size: int, strength: np.ndarray, rng: np.random.RandomState) -> np.ndarray:
    """Clubs have equal shares of a role, and the strong ones tend to have its dear players."""
    clubs = len(strength)
    if role == "P":
        starters = np.argsort(-strength + 0.4 * rng.standard_normal(clubs))
        return np.concatenate([starters, np.resize(rng.permutation(clubs), size - clubs)])
    places = np.resize(rng.permutation(clubs), size)
    depth = np.arange(size) / size
    appeal = (1.2 - depth) * strength[places] - 4 * depth + 0.5 * rng.standard_normal(size)
    return places[np.argsort(-appeal)]


def _last_season(
    role: str, quality: np.ndarray, rng: np.random.RandomState
) -> dict[str, np.ndarray]:
    """Dear players have more often played in Serie A, more matches and better."""
    history = fitted_model()["history"][role]

    def mean(figure: str) -> np.ndarray:
        return np.polyval(history[figure]["polynomial"], quality)

    def draw(figure: str) -> np.ndarray:
        return mean(figure) + history[figure]["spread"] * rng.standard_normal(len(quality))

    played = rng.rand(len(quality)) < mean("played")
    matches = np.clip(np.round(MATCHES * draw("last_appearances")), 1, MATCHES)
    points = TYPICAL_POINTS[role] + draw("last_points") * (matches + PRIOR_MATCHES) / matches
    return {
        "last_appearances": np.where(played, matches, np.nan),
        "last_points": np.where(played, points, np.nan),
    }
