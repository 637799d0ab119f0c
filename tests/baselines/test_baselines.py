"""The baselines at play, and their tuning."""

import itertools

import jax
import numpy as np
import pytest

from fantajax.auction.bidder import Bidder
from fantajax.auction.play import auction_keys, outcomes, transcripts
from fantajax.baselines import make_baseline, scripted, tuning
from fantajax.baselines.dp import SAMPLES
from fantajax.errors import UserError
from fantajax.games.sales import list_sales
from fantajax.rules import Rules
from fantajax.runs.bidders import make_game
from tests.compiling import optimised_jit


@pytest.fixture(autouse=True)
def no_tuned_numbers(tmp_path, monkeypatch):
    monkeypatch.setenv("FANTAJAX_CACHE", str(tmp_path))


@pytest.mark.parametrize(
    ("name", "ranking", "auctions"),
    [
        ("league", ["dp", "pacing", "market", "rival", "pass"], SAMPLES),
        ("sealed", ["dp", "half", "greedy"], 64),
    ],
)
def test_the_baselines_rank_as_they_should_in_return(name, ranking, auctions):
    game = make_game(rules=Rules(game=name))
    batches = auction_keys(0, "test", auctions).reshape(-1, 64)  # a size that other tests compile
    returns = {}
    for baseline in ranking:
        bidder = make_baseline(baseline, game, quick=True)
        play = optimised_jit(outcomes) if (name, baseline) == ("league", "dp") else outcomes
        returns[baseline] = np.hstack([play(game, bidder, k).total_reward for k in batches])
    for better, worse in itertools.pairwise(ranking):
        lead = returns[better] - returns[worse]
        assert lead.mean() > 2 * lead.std() / np.sqrt(len(lead)), (better, worse)


def test_a_rival_in_seat_0_fares_like_the_others():
    game = make_game(rules=Rules("league"))
    played = transcripts(game, make_baseline("rival", game), auction_keys(0, "test", SAMPLES))
    sales = list_sales(game, played)
    sales["value"] = np.maximum(np.asarray(game.auction.pool.surplus), 0)[sales["player"]]
    totals = sales.groupby(["team", "auction"])[["value", "price"]].sum()
    mine, others = totals.loc[0], totals.loc[1:]
    assert ((mine.mean() - others.mean()).abs() < 4 * others.std() / np.sqrt(SAMPLES)).all()


def test_a_baseline_of_the_other_game_is_refused():
    with pytest.raises(UserError, match="league has no baseline 'half'"):
        make_baseline("half", make_game(rules=Rules("league")))


def test_tuned_numbers_are_kept_for_their_own_game_and_quick_never_searches(monkeypatch):
    searched = []

    def search(family, game, prepared):
        searched.append(int(game.auction.budget))
        return np.array([2 * np.log(3), 0])

    monkeypatch.setattr(tuning, "tune", search)
    usual, rich = (
        make_game(rules=Rules(game="league", budget=400)),
        make_game(rules=Rules(game="league", budget=1000)),
    )
    asked = [(usual, True), (usual, False), (usual, False), (usual, True), (rich, False)]
    multiples = [make_baseline("market", *arguments).multiple for arguments in asked]
    start = np.exp(tuning.FAMILIES["market"].start[0] / 2)
    np.testing.assert_allclose(multiples, [start, 3, 3, 3, 3], rtol=1e-6)
    assert searched == [400, 1000]


def test_dp_is_solved_once_for_a_game(monkeypatch):
    game = make_game(rules=Rules("league"))
    first = make_baseline("dp", game, quick=True)
    monkeypatch.setattr(tuning, "solve_league", None)
    jax.tree.map(np.testing.assert_array_equal, make_baseline("dp", game, quick=True), first)


def test_a_game_that_holds_python_floats_is_tuned_and_told_from_others(monkeypatch):
    monkeypatch.setattr(tuning, "tune", lambda _, game, __: np.array([game.scorer.strength, 0]))
    game = make_game(rules=Rules("league"))
    for strength in (0.5, 1.5):
        louder = game.replace(scorer=game.scorer.replace(strength=strength))
        assert make_baseline("market", louder).multiple == pytest.approx(np.exp(strength / 2))


def test_jit_can_tell_bidders_apart_whose_fields_are_alike():
    bidders = (Bidder(), scripted.Rival(), scripted.SealedGreedy())
    first, second, third = map(jax.tree.structure, bidders)
    assert first != second != third != first
