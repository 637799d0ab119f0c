import jax
import jax.numpy as jnp
import numpy as np
import pytest

from fantajax.auction.bidder import View
from fantajax.baselines import make_baseline
from fantajax.baselines.generalist import (
    SHIPPED,
    SHIPPED_DDQN,
    SIGNS,
    Offer,
    Terms,
    offer,
    premium,
    table_features,
)
from fantajax.games.distribution import DRAWN, Leagues
from fantajax.runs.bidders import make_game, saved_config
from tests.baselines.test_champion import played


@pytest.fixture(scope="module")
def game():
    return make_game()


def test_it_is_small_and_a_run_can_start_from_a_ddqn_of_any_league():
    assert SHIPPED.stat().st_size + SHIPPED_DDQN.stat().st_size < 2_000_000
    config = saved_config("generalist")
    leagues = Leagues(**config["training"]["leagues"])
    assert config["agent"] == "ddqn"
    assert all({*getattr(leagues, name)} == {*getattr(Leagues(), name)} for name in DRAWN)
    assert leagues.pools != "own"


def test_it_beats_the_room(game):
    scores, cost, _ = played(game, make_baseline("generalist", game))
    assert (scores[:, :1] > scores[:, 1:]).mean() > 0.64
    assert cost.mean() > 450


def test_whatever_the_terms_its_price_rises_with_what_a_player_adds():
    rng, cases = np.random.default_rng(0), (500, 1)
    numbers = rng.normal(0, 1, (len(Terms._fields) - 1, *cases))
    terms = Terms(*numbers, readings=rng.normal(0, 1, (*cases, SIGNS)))
    lot = Offer(
        adds=np.linspace(-3, 8, 100),
        fit=rng.uniform(-0.5, 0.5, cases),
        presence=rng.uniform(-0.5, 0.5, cases),
        slot_value=rng.uniform(0, 2, cases),
        rate=rng.lognormal(3, 1, cases),
        reference=1 + rng.lognormal(2, 2, cases),
        usual_rate=rng.lognormal(3, 0.5, cases),
        signs=rng.uniform(-0.3, 0.3, (*cases, SIGNS)),
        knowledge=rng.uniform(0, 0.8, cases),
        ascending=rng.random(cases) < 0.5,
    )
    prices = np.asarray(jax.jit(premium)(terms, lot))
    assert (np.diff(prices) >= -1e-5 * np.abs(prices[:, 1:])).all()
    assert (prices[:, 0] < 0).mean() > 0.9 and (prices[:, -1] > 0).mean() > 0.9


def test_its_terms_ignore_the_player_and_it_reads_only_a_call_that_was_made(game):
    @jax.jit
    def seen(caller):
        table = jax.tree.map(jnp.asarray, game.auction.opening._replace(caller=caller))
        players = jnp.flatnonzero(game.auction.pool.role == 2, size=100)
        views = View(game.auction, table, players), View(None, None, 0, None)
        return jax.vmap(lambda x: (table_features(x), offer(x).signs), [views[1]])(views[0])

    (features, unread), (_, read) = seen(np.zeros(8, bool)), seen(np.arange(8) == 3)
    np.testing.assert_allclose(features, np.tile(features[0], (100, 1)), atol=1e-6)
    assert not unread.any()
    assert (read[:, 0] > 0).mean() > 0.9 and not read[:, 6:].any()
