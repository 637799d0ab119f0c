import dataclasses
import json
import shutil

import jax
import numpy as np
import pytest

from fantajax.advisor import Advisor
from fantajax.advisor.pricing.bidder_checks import check_bidder
from fantajax.auction.play import auction_keys, transcripts
from fantajax.errors import UserError
from fantajax.players import load_players
from fantajax.rules import ROLES, Rules
from fantajax.runs.bidders import load_bidder, make_game


@pytest.fixture(params=["champion", "pass", "policy"])
def any_bidder(request):
    return request.getfixturevalue("small_run") if request.param == "policy" else request.param


def leave_me_one_slot(advisor):
    for player in ("palo", "terzino", "mezzala", "tornante"):
        advisor.sold(player, "me", 5)


def replayed(advisor, players, transcript):
    """The advice before each lot of a simulated auction, in which I am the third team."""
    seats = ["team_3", *(team for team in advisor.teams if team != "team_3")]
    calls = jax.tree.map(lambda x: np.asarray(x)[0], transcript.lots)
    for player, buyer, price in zip(calls.player, *calls.sale, strict=True):
        yield advisor.advise(players["id"][player])
        if price:
            advisor.sold(players["id"][player], seats[buyer.argmax()], price)


def test_a_policy_of_league_gives_its_bids_of_the_simulated_season(small_run):
    players, game = load_players(), make_game()
    transcript = transcripts(game, load_bidder(small_run, game), auction_keys(0, "test", 1))
    advice = list(replayed(Advisor(players, small_run, me="team_3"), players, transcript))
    contested = np.asarray(transcript.lots.bids[0, :, 0] > 1)  # a bid of 1 is a call
    assert (np.array([x.bid for x in advice]) == transcript.lots.bids[0, :, 0])[contested].all()
    assert len({x.bid for x in advice}) > 3
    assert all(len(x.seeds) == 3 and sorted(x.seeds)[1] == x.bid for x in advice)
    assert all((x.price < x.bid) == (x.reason == "substitutes") for x in advice)
    assert all((x.price == x.bid) == (x.reason in ("bidder", "role full")) for x in advice)
    assert not any(x.out_of_turn for x in advice)


def test_the_last_good_player_is_worth_all_my_credits(start, any_bidder):
    advisor = start(any_bidder)
    leave_me_one_slot(advisor)
    advisor.sold("31", "team_2", 60)
    assert [advisor.advise(equal).price for equal in ("ramirez l", "bomberoni")] == [80, 80]
    advisor.sold("bomberoni", "team_3", 50)
    advisor.out("ramirez l")
    assert advisor.advise("ramirez a").price == 80
    assert advisor.advise("tribuna").reason != "last slot"
    assert (advisor.advise("ramirez l").price, advisor.advise("montelo").price) == (0, 0)


@pytest.mark.parametrize("bidder", ["champion", "pass"])
def test_advice_is_legal_in_any_order(start, players, bidder):
    rng = np.random.default_rng(0)
    for _ in range(3):
        advisor = start(bidder)
        for player in players.sample(frac=1, random_state=rng).itertuples():
            status = advisor.status()
            highest = (status["credits"] - status[list(ROLES)].sum(axis=1) + 1) * (
                status[player.role] > 0
            )
            advice = advisor.advise(player.id)
            assert 0 <= advice.price <= highest["team_1"] == advice.highest_bid
            assert advice.rivals == highest[1:][highest[1:] > advice.price].to_dict()
            if highest.any():
                buyer = rng.choice(highest.index[highest > 0])
                advisor.sold(player.id, buyer, rng.integers(highest[buyer]) + 1)
        assert len(advisor.sales()) == 20


def test_the_facts_around_the_price(start):
    advisor = start()
    advisor.sold("montelo", "team_2", 90)
    advice = advisor.advise("guantoni")
    assert [x.name for x in advice.alternatives] == ["Petrovic-Lazic V.", "Palo", "Riserva"]
    assert advice.rivals == {"team_3": 96, "team_4": 96}
    assert advisor.status().loc["team_2"].tolist() == [10, 0, 1, 1, 2, 7]


def test_the_plan_finishes_my_roster_with_who_is_left(start):
    advisor = start()
    leave_me_one_slot(advisor)
    advisor.sold("31", "team_2", 90)
    advisor.out("bomberoni")
    plan = advisor.plan()
    assert plan["name"].tolist() == ["Palo", "Terzino", "Mezzala", "Ramirez L.", "Tornante"]
    assert plan["owned"].tolist() == [True, True, True, False, True]
    assert plan["price"][~plan["owned"]].item() == advisor.advise("ramirez l").reference


def test_a_role_out_of_turn_warns_once_where_order_was_learnt(start, players, rules, caplog):
    advisor = start("greedy")
    assert [advisor.advise(x).out_of_turn for x in ("palo", "31", "32")] == [False, True, True]
    assert caplog.text.count("role A is out of turn") == 1
    assert not start().advise("31").out_of_turn
    assert not check_bidder("greedy", players, dataclasses.replace(rules, order="random"))


def test_a_policy_warns_away_from_its_training(small_run, players, tmp_path, caplog):
    assert check_bidder(
        small_run / "policies" / "seed_0.safetensors", load_players(), Rules(game="league")
    )
    assert not caplog.text
    check_bidder(small_run, players, Rules(game="league", budget=800))
    assert "trained with another player list, budget 500" in caplog.text

    caplog.clear()
    config = json.loads(
        shutil.copy(small_run / "config.json", tmp_path / "config.json").read_text()
    )
    config["training"]["varied"] = True
    (tmp_path / "config.json").write_text(json.dumps(config))
    assert not check_bidder(tmp_path, players, Rules(game="league", budget=800))
    assert not caplog.text


def test_league_rules_are_priced_as_the_same_league_of_season(start, rules):
    assert start(rules=rules.for_game("league")).advise("31") == start().advise("31")
    with pytest.raises(UserError, match="sealed"):
        start(rules=Rules(game="sealed"))


def test_generalist_prices_any_role_at_any_time(start, caplog):
    advisor = start("generalist")
    for _, players in advisor.prices().groupby("role"):
        assert players.sort_values(["adds", "top"])["top"].is_monotonic_increasing
    star, reserve = advisor.advise("31"), advisor.advise("tribuna")
    assert reserve.price < star.price <= star.highest_bid
    assert not star.out_of_turn and not caplog.text
