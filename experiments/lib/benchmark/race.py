"""How soon our DDQN and rejax's DQN reach `pacing` on `any-league`, after the same search."""

import itertools
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from fantajax.agents import DDQN
from fantajax.auction.play import auction_keys, outcomes
from fantajax.baselines import make_baseline
from fantajax.games.distribution import Leagues
from fantajax.games.mixture import Mixture
from fantajax.games.tasks import any_league_games
from fantajax.runs.bidders import as_learners_see, make_game
from fantajax.training.evaluator import EVALUATION_BATCH, Evaluator
from fantajax.training.loop import Trainer
from lib.benchmark.timing import Figure, time_to_reach

AUCTIONS = 1280  # a seed, in a trial and in the race
SEEDS, EVALUATIONS = 4, 10
RACE_EVALUATIONS = 40  # one after each of our rounds
Settings = dict[str, Any]
Curves = tuple[np.ndarray, np.ndarray]  # seconds, and [evaluations, runs] validation scores

# Both sides cross these with two variants of their own, and have `SHARED` otherwise.
GRID = {"learning_rate": (3e-4, 2e-3), "tau": (0.1, 0.01)}
SHARED: Settings = {
    "batch_size": 128,
    "buffer_size": 16_384,
    "discount": 1.0,
    "epsilon_start": 0.5,
    "epsilon_end": 0.15,
    "epsilon_decay": 0.2,
}
# What rejax lacks, and our defaults owe to a longer search, is off.
UNTUNED: Settings = {"final_rate": 1.0, "greedy_share": 0.0, "trace_ramp": 1e-9}


class Side(NamedTuple):
    variants: list[Settings]
    curves: Callable[[Settings, list[Settings], int], Curves]  # of a variant, runs, evaluations


@cache
def _leagues() -> tuple[Mixture, Mixture]:
    """To train on, with no copies, which rejax cannot seat; and the held-out ones, in turns."""
    game = as_learners_see(make_game())
    held_out = Mixture.of([*any_league_games(game)[0].values()], strata=1)
    return Leagues(copies=(0,)).game(game), held_out.replace(round=np.int32(0))


def _our_curves(variant: Settings, runs: list[Settings], evaluations: int) -> Curves:
    agents, (leagues, held_out) = (
        [DDQN(**SHARED, **UNTUNED, **variant, **x) for x in runs],
        _leagues(),
    )
    trainer = Trainer(agents, range(len(agents)), leagues, Evaluator(agents, held_out))
    start = trainer.start()
    trainer.warm_up()
    *_, now = trainer.train(
        start, AUCTIONS // trainer.agent.lockstep, evaluations, EVALUATION_BATCH
    )
    seconds, scores = ([x[name] for x in now.history] for name in ("seconds", "validation_score"))
    return np.array(seconds), np.array(scores)


def _rejax_curves(variant: Settings, runs: list[Settings], evaluations: int) -> Curves:
    from lib.benchmark import peers

    shared, own = peers.in_rejax_terms(SHARED) | variant, list(map(peers.in_rejax_terms, runs))
    return peers.learning_curves(*_leagues(), shared, own, AUCTIONS, evaluations)


SIDES = {
    "ours": Side([{"updates_per_step": 1 / lots} for lots in (32, 128)], _our_curves),
    # rejax updates once for each step of its `num_envs` auctions.
    "rejax": Side(
        [{"num_envs": n, "agent": "DuelingQNetwork", "normalize_rewards": True} for n in (32, 128)],
        _rejax_curves,
    ),
}


class Trial(NamedTuple):
    variant: Settings
    run: Settings
    score: float  # the mean over the second half of training


@cache
def _search(side: str) -> list[Trial]:
    """One seed for each point of the grid in each variant."""
    runs = [dict(zip(GRID, x, strict=True)) for x in itertools.product(*GRID.values())]
    trials = []
    for variant in SIDES[side].variants:
        _, scores = SIDES[side].curves(variant, runs, EVALUATIONS)
        late = np.nan_to_num(scores[len(scores) // 2 :]).mean(0)
        trials += [Trial(variant, run, score) for run, score in zip(runs, late, strict=True)]
    return trials


def tune(repeats: int) -> Iterator[Figure]:
    """Every trial of the race's searches."""
    for side in SIDES:
        for trial in _search(side):
            yield Figure(f"{side}: {trial.variant | trial.run}", trial.score)


def _pacing_level() -> float:
    """On the auctions that the learners are scored on."""
    held_out, pacing = _leagues()[1], make_baseline("pacing", make_game())
    keys = auction_keys(0, "validation", EVALUATION_BATCH)
    games = map(held_out.game, held_out.leagues_of(keys))
    return float(np.mean([outcomes(x, pacing, keys[i : i + 1]).score for i, x in enumerate(games)]))


def race(repeats: int) -> Iterator[Figure]:
    """Run once: its seeds are its repeats."""
    level, times, lengths = _pacing_level(), {}, {}
    yield Figure("pacing's score", level)
    for name, side in SIDES.items():
        best = max(_search(name), key=lambda trial: trial.score)
        seconds, scores = side.curves(best.variant, [best.run] * SEEDS, RACE_EVALUATIONS)
        times[name], lengths[name] = time_to_reach(level, seconds, scores), seconds[-1]
        yield Figure(f"{name}: best mean score of {best.variant | best.run}", scores.mean(1).max())
        yield Figure(f"{name}: seconds to reach pacing", times[name])
        yield Figure(f"{name}: seconds of training", lengths[name])

    # If rejax never gets there, the time that it trained for is a lower bound.
    bound = "" if np.isfinite(times["rejax"]) else ", at least"
    theirs = min(times["rejax"], lengths["rejax"])
    yield Figure(f"times sooner{bound}", theirs / times["ours"], "at least 10")
