"""Train the learners at their defaults, and score them beside `champion` in nine leagues.

python experiments/generalisation.py [BIDDER ...] [--ablation] [--players LIST] [--seeds N]

With --ablation, the bidders are variants of DDQN. Each bidder's scores join those that the results
already hold, so naming some measures only those again.
"""

import argparse
import time
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from lib.generalist.variants import CallingPolicy, Paired, WithCalls

from fantajax.agents import AGENTS
from fantajax.agents.policy import Policy
from fantajax.analysis.report.records import CompactResult, load_record, save_record
from fantajax.auction.bidder import Bidder
from fantajax.auction.play import auction_keys, in_batches, outcomes, play
from fantajax.auction.seating import Occupant
from fantajax.baselines import make_baseline
from fantajax.baselines.scripted import Constant
from fantajax.cli import run_guarded, runtime
from fantajax.cli.console import say
from fantajax.games.auction_game import AuctionGame
from fantajax.games.distribution import USUAL_ENCODING, Leagues
from fantajax.games.mixture import League, games_of_one_shape
from fantajax.games.presets import find_encoder
from fantajax.players import load_players
from fantajax.rules import Rules
from fantajax.runs.bidders import make_game
from fantajax.runs.config import Training, describe
from fantajax.training.loop import Trainer

SETTINGS: dict[str, dict[str, Any]] = {
    "default": {},
    "real list": {},
    "6 teams": {"teams": 6},
    "10 teams": {"teams": 10},
    "12 teams": {"teams": 12},
    "knowledge 0": {"knowledge": 0.0},
    "first price": {"pricing": "first-price"},
    "by role": {"order": "by-role"},
    "random order": {"order": "random"},
}
BESIDE_A_COPY = ("champion", "generalist", "ddqn")


class Learner(NamedTuple):
    agent: str = "ddqn"
    settings: dict[str, Any] = {}  # noqa: RUF012
    leagues: Leagues | None = Leagues()
    encoding: int = USUAL_ENCODING
    wrapper: type[Paired | WithCalls] | None = None
    episodes: int | None = None


LEARNERS = {name: Learner(name) for name in ("ddqn", "td3", "mc", "mace", "ppo")}
# The ablation's own DDQN trains for longer, on forecast pools alone and fewer random orders.
_ORDERS: Any = (*["called"] * 6, "dearest-first", "by-role", "random", "random")
_SLOWER: dict[str, Any] = {"learning_rate": 6e-4, "shaping": 1.0}
_SLOWER |= {"hidden": (64, 32), "updates_per_step": 0.008}
_PLAIN = Learner("ddqn", _SLOWER, Leagues(pools="forecast", order=_ORDERS), episodes=5_120)
VARIANTS = {
    "forecast pools": _PLAIN,
    "no shaping": _PLAIN._replace(settings=_SLOWER | {"shaping": 0.0}),
    "luck in the rewards": _PLAIN._replace(
        leagues=Leagues(pools="forecast", order=_ORDERS, steady=False)
    ),
    "market prices": _PLAIN._replace(encoding=1),
    "one league": _PLAIN._replace(leagues=None),
    "common random numbers": _PLAIN._replace(wrapper=Paired),
    "learned calls": _PLAIN._replace(wrapper=WithCalls),
}
BIDDERS = {
    "generalisation": ("champion", "generalist", *LEARNERS),
    "carry-over-ablation": ("champion", *VARIANTS, "no learning"),
}


@cache
def training_game(leagues: Leagues | None, encoding: int) -> Any:
    game = make_game(rules=Rules(observation=encoding))
    return leagues.game(game) if leagues else game


def train(agents: list[Any], seeds: list[int], learner: Learner) -> list[Bidder]:
    """Each seed's last policy, which is the one that a run on varied leagues keeps."""
    game = training_game(learner.leagues, learner.encoding)
    trainer = Trainer(agents, seeds, learner.wrapper.of(game) if learner.wrapper else game)
    episodes = learner.episodes or agents[0].episodes["season"]
    state, rounds = trainer.first_state(), -(-episodes // agents[0].lockstep)
    for iteration in range(rounds):
        state, _ = trainer.iterate(state, iteration, rounds)
    weights, encoder = trainer.policies(state), find_encoder("season", learner.encoding)
    by_seed = (jax.tree.map(lambda x, i=i: x[i], weights) for i in range(len(seeds)))
    kind = CallingPolicy if learner.wrapper is WithCalls else Policy
    return [kind(agents[0], own, encoder) for own in by_seed]


@cache
def seeds_of(name: str, seeds: int) -> list[Bidder]:
    if name == "no learning":  # the encoding's rule of thumb, at the level 0
        return [Constant(find_encoder("season", USUAL_ENCODING), jnp.float32(0))]
    if (learner := (LEARNERS | VARIANTS).get(name)) is None:
        return [make_baseline(name, make_game())]
    agent = AGENTS[learner.agent](**learner.settings)
    return train([agent] * seeds, list(range(seeds)), learner)


def setting_games(real_list: Path | None) -> dict[str, AuctionGame]:
    pools = dict.fromkeys(SETTINGS, load_players())
    pools["real list"] = real_list and load_players(real_list)
    leagues = {
        name: League(pool, Rules(knowledge=0.35).replace(**SETTINGS[name]))
        for name, pool in pools.items()
        if pool is not None
    }
    games = games_of_one_shape(list(leagues.values()), make_game())
    horizon = max(int(game.auction.lot_count) for game in games)
    return {name: game.replace(horizon=horizon) for name, game in zip(leagues, games, strict=True)}


@jax.jit
def outscored_beside_a_copy(game: AuctionGame, bidder: Bidder, keys: jax.Array) -> jax.Array:
    """The share of the other teams, its copy among them, that it outscores in each auction."""
    game = game.replace(opponents=game.opponents.with_occupant(Occupant(bidder, jnp.array([1]))))

    def share(key: jax.Array) -> jax.Array:
        scores = game.final_scores(play(game, bidder, key).state)
        return (scores[:2, None] > scores).sum(1).mean() / (len(scores) - 1)

    return in_batches(share, keys)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bidders", nargs="*", help="by default, all")
    parser.add_argument("--ablation", action="store_true")
    parser.add_argument("--players", type=Path, help="a real list, for one more league")
    parser.add_argument("--seeds", type=int, default=2)
    parser.add_argument("--auctions", type=int, default=1024)
    parser.add_argument("--out", type=Path, default=Path(__file__).with_name("results"))
    options = parser.parse_args()
    runtime.configure()
    title = "carry-over-ablation" if options.ablation else "generalisation"
    if unknown := set(options.bidders) - set(BIDDERS[title]):
        parser.error(f"no bidder {min(unknown)!r}; there are {', '.join(BIDDERS[title])}")

    games, keys = setting_games(options.players), auction_keys(0, "test", options.auctions)
    training = Training(seeds=options.seeds, test_auctions=options.auctions, leagues=Leagues())
    config = describe(
        AGENTS["ddqn"](), training, make_game(rules=Rules(observation=USUAL_ENCODING))
    )
    kept = load_record(options.out, title) if options.bidders else None
    if kept and (kept.facts["settings"], kept.facts["auctions"]) != (list(games), len(keys)):
        parser.error("the results kept are of other leagues or auctions: name no bidder")
    arrays, seconds = (kept.arrays, kept.facts["seconds_by_bidder"]) if kept else ({}, {})
    for name in dict.fromkeys(
        options.bidders if kept else ["champion", *(options.bidders or BIDDERS[title])]
    ):
        began, seeds = time.process_time(), seeds_of(name, options.seeds)
        for setting, game in games.items():
            arrays[f"{name}/{setting}"] = np.array([outcomes(game, x, keys).score for x in seeds])
        leads = {x: (arrays[f"{name}/{x}"] - arrays[f"champion/{x}"]).mean() for x in games}
        text = ", ".join(f"{setting} {lead:+.1f}" for setting, lead in leads.items())
        text += f"; mean {np.mean(list(leads.values())):+.1f}"
        if name in BESIDE_A_COPY and not options.ablation:
            shares = np.array([outscored_beside_a_copy(make_game(), x, keys) for x in seeds])
            arrays[f"{name}/beside a copy"] = shares
            text += f"; beside a copy it outscores {shares.mean():.1%}"
        say(f"{name}: {text}")
        seconds[name] = round(time.process_time() - began)
        facts = {
            "config": config,
            "bidders": [x for x in BIDDERS[title] if x in seconds],
            "settings": list(games),
            "auctions": len(keys),
            "seconds": sum(seconds.values()),
            "seconds_by_bidder": seconds,
        }
        save_record(options.out, title, CompactResult(facts, arrays))


if __name__ == "__main__":
    run_guarded(main)
