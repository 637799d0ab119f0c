"""The rivals of `league`: they follow the market, the news and their own tastes."""

import math
from typing import Any, NamedTuple, Self

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from fantajax.arrays import hash_rng
from fantajax.arrays.compile_hints import once, traced_once
from fantajax.arrays.hash_rng import Stream
from fantajax.auction.auction import Auction
from fantajax.auction.bidder import Crowd, View
from fantajax.auction.rules import STYLES, Style, rival_styles
from fantajax.rules import Rules

# Spreads were measured at these prices, on a budget of 500.
PRICE_BANDS = np.log([3, 9, 25, 80])
NEWS_SPREADS = (0.8, 0.55, 0.45, 0.3)


class Tastes(NamedTuple):
    """What each team is like in one auction."""

    roles: Array  # [roles, teams] a factor on its bids
    styles: tuple[Array, ...]  # each field of Style, by team
    cushion: Array  # [teams] credits that it will not part with
    salt: Array  # of its errors on each lot


def style_table(rules: Rules) -> np.ndarray:
    """[choices, fields of Style]. Repeating them gives mixes of one to four the same shape."""
    styles = [STYLES[name] for name in rival_styles(rules)]
    return np.resize(np.array(styles, np.float32), (math.lcm(12, len(styles)), len(Style._fields)))


def draw_tastes(salt: Array, auction: Auction, styles: Array, taste: Any, cushion: Any) -> Tastes:
    team, role = jnp.arange(auction.seats), jnp.arange(len(auction.quotas))[:, None]
    liking = hash_rng.normal(salt, Stream.TASTE, 16 * role + team)
    style = hash_rng.bits(salt, Stream.STYLE, team) % len(styles)
    kept = jnp.round(2 * cushion * hash_rng.uniform(salt, Stream.CUSHION, team))
    return Tastes(jnp.exp(taste * liking), tuple(styles[style].T), kept, salt)


def style_lean(view: View, tastes: Tastes, premium: Array) -> Array:
    """[teams] the log of the factor that each team's style puts on its bid."""
    boldness, star_bias, haste = tastes.styles
    roster_size = view.auction.quotas.sum()
    stardom = once(jnp.log((1 + premium) / (view.auction.budget / roster_size)))
    return boldness + star_bias * stardom + haste * view.table.ledger.slots.sum(0) / roster_size


class LeagueRivals(Crowd):
    """The fields of `Market` and the styles in play, as arrays."""

    styles: Array
    news_spread: Array  # [players] of log(1 + price), for one deviation of news
    noise_spread: Array  # [players] of a rival's log estimate
    shade: Array
    taste: Array
    token: Array
    patience: Array
    whim: Array
    cushion: Array

    @classmethod
    def create(cls, auction: Auction, rules: Rules, **fields: Any) -> Self:
        """`fields` are those that a subclass adds."""
        market = rules.crowd
        log_price = np.log1p(np.asarray(auction.pool.premium, float) * 500 / rules.budget)
        noise = np.geomspace(market.cheap_noise + 1e-9, market.dear_noise + 1e-9, len(PRICE_BANDS))
        numbers = {
            "styles": style_table(rules),
            "news_spread": np.interp(log_price, PRICE_BANDS, NEWS_SPREADS),
            "noise_spread": np.interp(log_price, PRICE_BANDS, noise),
            "shade": market.shade,
            "taste": market.taste,
            "token": market.token,
            "patience": market.patience,
            "whim": market.whim,
            "cushion": market.cushion * rules.budget,
        }
        return cls(**jax.device_put({name: np.float32(x) for name, x in numbers.items()}), **fields)

    def start(self, auction: Auction, key: Array, news: Any) -> Tastes:
        return draw_tastes(hash_rng.salt_of(key), auction, self.styles, self.taste, self.cushion)

    @traced_once
    def bids(self, view: View, tastes: Tastes) -> Array:
        spare, shopping = self.means(view, tastes)
        pace = tastes.roles[view.role] * spare / jnp.maximum(shopping.sum(0), 1)
        bid, temptation = self.appraise(view, tastes, view.news, pace)
        return jnp.minimum(bid, spare + 1) * self.impatient(view, pace, temptation)

    def means(self, view: View, tastes: Tastes) -> tuple[Array, Array]:
        """[teams] the credits that each will spend, and [roles, teams] what its slots should cost.

        Their ratio, with its taste for the role, is a team's pace.
        """
        ledger, to_come = view.table.ledger, view.table.to_come
        per_slot = to_come.premium_per_slot(ledger.slots.sum(1))
        spare = jnp.maximum(ledger.spare() - tastes.cushion, 0)
        return spare, per_slot[:, None] * tastes.roles * ledger.slots

    def appraise(self, view: View, tastes: Tastes, news: Array, pace: Array) -> tuple[Array, Array]:
        """[teams] bids and temptations. In credits of a 500 budget, a rival bids its

            estimate = (2 + shade x premium x pace) x exp(news + noise + style) - 1

        or 1 if that is under `token`. The 2 and the 1 let a player of no premium draw real bids.
        """
        auction, player = view.auction, view.player
        premium, unit = auction.pool.premium[player], auction.budget / 500
        noise = hash_rng.normal(tastes.salt, Stream.NOISE, 16 * player + jnp.arange(auction.seats))
        error = self.news_spread[player] * news + self.noise_spread[player] * noise
        usual = self.shade * premium * pace / unit
        estimate = (2 + usual) * jnp.exp(error + style_lean(view, tastes, premium)) - 1
        bid = jnp.maximum((estimate >= self.token) * jnp.round(estimate * unit), 1)
        return bid, jnp.exp(self.whim * (news + noise))

    def impatient(self, view: View, pace: Array, temptation: Array) -> Array:
        """Whether each bids at all.

        It keeps its slot while many dearer players are to come, and a rich team (by the root of
        its pace) keeps it longer, unless the news or a whim tempts it.
        """
        dearer = view.table.to_come.count_among(view.auction.pool.dearer[view.player])
        queue = dearer / jnp.maximum(view.table.ledger.slots.sum(1)[view.role], 1)
        return self.patience * queue * jnp.sqrt(pace) <= temptation
