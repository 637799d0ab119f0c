import shutil
from pathlib import Path

import jax
import numpy as np
import pandas as pd
import pytest

from fantajax.arrays.files import load_arrays, save_arrays
from fantajax.auction.play import auction_keys, outcomes, transcripts
from fantajax.errors import UserError
from fantajax.rules import Rules
from fantajax.runs.bidders import load_bidder, make_game
from fantajax.runs.config import recall
from fantajax.testing.bidder_contract import check_bidder
from fantajax.training import steps
from fantajax.training.behaviour import describe_behaviour
from tests.training.support import contents


@pytest.fixture(scope="module")
def game(finished):
    return make_game(finished.players(), recall(finished.config())[2])


def test_a_policy_plays_away_from_its_folder_and_play_never_changes_it(finished, game, tmp_path):
    path = shutil.copy(finished.policy_paths()[1], tmp_path)
    policy, keys = load_bidder(path, game), auction_keys(0, "test", 8)
    files, arrays = contents(tmp_path), jax.tree.map(np.array, policy.weights)
    first = outcomes(game, policy, keys).score
    outcomes(game, policy, auction_keys(1, "test", 8))

    np.testing.assert_allclose(first, finished.outcomes()["agent"].score[1], rtol=1e-5)
    np.testing.assert_array_equal(outcomes(game, policy, keys).score, first)
    jax.tree.map(np.testing.assert_array_equal, policy.weights, arrays)
    assert contents(tmp_path) == files


def test_the_behaviour_shown_is_that_of_the_policy_in_play(finished, game):
    policy = load_bidder(finished.policy_paths()[1], game)
    agent, keys = recall(finished.config())[0], auction_keys(0, "validation", 32)
    watched = jax.jit(steps.evaluate)(agent.observing(game), policy.weights, game, keys)
    shown = describe_behaviour(jax.tree.map(lambda x: np.array(x)[None], watched), {1: 0}, game)
    played = jax.device_get(
        transcripts(game, policy, auction_keys(0, "validation", shown["auctions"]))
    )
    lots, players = played.lots, finished.players()
    paid = lots.sale.buyer[..., 0] * lots.sale.price
    roles = players["role"].to_numpy()[lots.player]
    spending = {role: (paid * (roles == role)).sum(1).mean() for role in "PDCA"}
    assert shown["spending"][1] == pytest.approx(spending) and paid.any()

    sample = pd.DataFrame(shown["sample"]["rows"], columns=shown["sample"]["columns"])
    first = jax.tree.map(lambda x: x[0][lots.held[0]], lots)
    assert sample["player"].tolist() == players["name"][first.player].tolist()
    assert sample["bid"].tolist() == first.bids[:, 0].tolist()
    assert (sample["price"] * (sample["buyer"] == "agent")).sum() == paid[0].sum()
    assert sum(shown["actions"][1][1:]) == (lots.held & (lots.bids[..., 0] > 0)).sum()


def test_a_released_policy_plays_a_new_game_through_its_own_encoding():
    stored = Path(__file__).parents[1] / "fixtures" / "runs" / "finished"
    season = make_game(rules=Rules(game="season", teams=4, quotas=(1, 2, 2, 1), observation=2))
    ensemble = load_bidder(stored, season)
    assert (season.encoding, ensemble.members.encoder.version) == (2, 1)
    check_bidder(ensemble, season)
    with pytest.raises(UserError, match="no version 2 of its dynamics, only 1"):
        make_game(rules=Rules(game="league", dynamics=2))


def test_a_policy_of_another_game_is_refused_by_name(finished):
    sealed = make_game(finished.players(), Rules(game="sealed"))
    with pytest.raises(UserError, match="trained on league, and cannot play sealed"):
        load_bidder(finished.path, sealed)


def test_other_files_are_not_policies(finished, halfway, game):
    for path, message in (
        (finished.path / "checkpoint.safetensors", "is a checkpoint file, not a policy"),
        (finished.path / "config.json", "not a policy file"),
        (finished.path / "policies", "not a run folder"),
        (halfway.path, "has not finished"),
    ):
        with pytest.raises(UserError, match=message):
            load_bidder(path, game)


def test_a_policy_from_a_newer_version_is_refused(finished, game, tmp_path):
    arrays, facts = load_arrays(finished.policy_paths()[0], "policy", 3)
    for change in (
        {"format": 4},
        {"game": facts["game"] | {"encoding": 99}},
        {"settings": facts["settings"] | {"novelty": 1}},
    ):
        save_arrays(tmp_path / "policy", arrays, facts | change)
        with pytest.raises(UserError, match="newer"):
            load_bidder(tmp_path / "policy", game)
