"""`season`'s truth, what the room hears of it, and the season points of a roster."""

from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from fantajax.arrays import hash_rng
from fantajax.arrays.compile_hints import traced_once
from fantajax.arrays.hash_rng import Stream
from fantajax.auction.auction import Auction
from fantajax.auction.table import NOBODY
from fantajax.rules import ROLES
from fantajax.scoring.expectations import Expectations
from fantajax.scoring.scorer import Purchase, Scorer
from fantajax.scoring.squad import Squad
from fantajax.scoring.truth import Forecast

# The weights of a player's own two errors in the news, for a `knowledge` of 1. With these, the news
# correlates by about `knowledge` with both his quality and his presence.
NEWS_OF_QUALITY, NEWS_OF_PRESENCE = 1.13, 0.47
NUDGE = 0.25  # deviations of quality, over which a slope is measured


class Errors(NamedTuple):
    """[players] one auction's truth, as standard normal departures from the forecast."""

    quality: Array
    presence: Array
    news: Array


class Worth(NamedTuple):
    """[players] what each adds to a typical roster, and how that changes with the truth."""

    surplus: Array  # over a filler
    by_presence: Array  # for a whole season's presence
    by_quality: Array  # for one deviation of quality, over a whole season's presence
    par: Array  # the points of a typical roster


class SeasonScorer(Scorer):
    """A roster's expected season points, given how good its players are and how often they play."""

    forecast: Forecast
    expectations: Expectations
    worth: Worth
    knowledge: Array
    # [players] a straight-line account of a player's value, in points for one deviation of...
    per_quality: Array
    per_presence: Array
    per_news: Array
    start: Array  # the score before any purchase

    @classmethod
    def create(
        cls,
        forecast: Forecast,
        expectations: Expectations,
        role: np.ndarray,
        needed: Any,
        knowledge: float,
        worth: Worth | None = None,
    ) -> "SeasonScorer":
        """`needed` is each player's share of an average roster."""
        worth = worth or worth_of(forecast, expectations, role)
        f, w = jax.device_get((forecast, worth))
        flatness = np.sqrt(1 + f.presence_spread**2)
        density = np.exp(-((f.presence_centre / flatness) ** 2) / 2) / np.sqrt(2 * np.pi)
        per_presence = w.by_presence * f.ceiling * density * f.presence_spread / flatness
        per_presence *= (f.ahead == len(role)).all(1)  # a deputy's matches hang on another's
        per_quality = w.by_quality * f.presence
        of_quality, of_presence = NEWS_OF_QUALITY * knowledge, NEWS_OF_PRESENCE * knowledge
        per_news = per_quality * f.quality_loadings[:, 3] * of_quality
        per_news += per_presence * (f.presence_loadings[:, 2:] @ [of_quality, of_presence])
        numbers = (knowledge, per_quality, per_presence, per_news, w.par - needed @ w.surplus)
        arrays = jax.device_put([np.asarray(x, np.float32) for x in numbers])
        return cls(forecast, expectations, worth, *arrays)

    @traced_once
    def draw(self, key: Array) -> Errors:
        salt = hash_rng.salt_of(key)

        def normal(index: Array) -> Array:
            return hash_rng.normal(salt, Stream.TRUTH, index)

        own_quality, own_presence = self.forecast.own_errors(normal)
        of_quality, of_presence = (self.knowledge * x for x in (NEWS_OF_QUALITY, NEWS_OF_PRESENCE))
        rumour = hash_rng.normal(salt, Stream.NEWS, jnp.arange(len(own_quality)))
        news = of_quality * own_quality + of_presence * own_presence
        news += jnp.sqrt(1 - of_quality**2 - of_presence**2) * rumour
        return Errors(*self.forecast.errors(normal), news)

    def news(self, truth: Errors, player: Array) -> Array:
        return truth.news[player]

    def squad(self, roster: Array, truth: Errors) -> Squad:
        real, public = self.forecast.truth(truth.quality, truth.presence), self.expectations.players
        everyone = public._replace(**real._asdict())
        squad = jax.tree.map(lambda x: x[roster], everyone)
        return squad._replace(presence=squad.presence * (roster != NOBODY))

    @traced_once
    def score(self, roster: Array, truth: Errors) -> Array:
        return self.expectations.points(self.squad(roster, truth))

    def true_value(self, auction: Auction, truth: Errors, player: Array) -> Array:
        presence, worth = self.forecast.truth(truth.quality, truth.presence).presence, self.worth
        value = worth.surplus + worth.by_presence * (presence - self.forecast.presence)
        return jnp.maximum(value + worth.by_quality * presence * truth.quality, 0)[player]

    def luck(self, roster: Array, truth: Errors) -> Array:
        known = self.per_news * truth.news
        luck = self.per_quality * truth.quality + self.per_presence * truth.presence - known
        return jnp.where(roster == NOBODY, 0, luck[roster]).sum()

    def open_tally(self, auction: Auction) -> tuple[Any, Array]:
        return None, self.start

    def credit(
        self, auction: Auction, tally: None, truth: Errors, purchase: Purchase
    ) -> tuple[Any, Array]:
        """His value as far as the news shows it."""
        player = purchase.player
        value = self.worth.surplus[player] + self.per_news[player] * truth.news[player]
        return None, purchase.won * value


@jax.jit
def worth_of(forecast: Forecast, expectations: Expectations, role: Array) -> Worth:
    """One call of the scorer, which is slow to compile.

    It takes three versions of each player, and each role's filler and typical last player.
    """
    players = expectations.players
    always = players._replace(presence=jnp.ones_like(players.presence))
    better = always._replace(
        quality=always.quality + NUDGE * forecast.quality_spread,
        mark=always.mark + NUDGE * forecast.mark_spread,
    )
    last = jax.tree.map(lambda x: (x * expectations.last_slot).sum(1), expectations.typical)
    versions = (players, always, better, expectations.filler, last)
    roles = jnp.concatenate([jnp.tile(role, 3), jnp.tile(jnp.arange(len(ROLES)), 2)])
    points = jax.vmap(expectations.points_with, (None, 0, 0))(
        expectations.typical, roles, jax.tree.map(lambda *x: jnp.concatenate(x), *versions)
    )
    usual, at_best, nudged = points[: 3 * len(role)].reshape(3, -1)
    least, par = points[3 * len(role) :].reshape(2, -1)[:, role]
    # Points are linear in one player's presence, so two presences give the slope.
    by_presence = (at_best - usual) / jnp.maximum(1 - players.presence, 0.01)
    return Worth(usual - least, by_presence, (nudged - at_best) / NUDGE, par.max())
