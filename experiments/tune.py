"""Run all the trials of a random sweep side by side, as lanes of one program.

python experiments/tune.py experiments/sweeps/ddqn.yaml [--trials N] [--out FILE] [flags of train]
"""

import argparse
import time
from pathlib import Path
from typing import Any

import jax
import numpy as np

from fantajax.cli import run_guarded, runtime
from fantajax.cli.console import say, show_table
from fantajax.cli.research.evaluate import stated_players
from fantajax.cli.research.train import load_rules, parse_training
from fantajax.errors import UserError
from fantajax.runs.folder import RunFolder
from fantajax.storage import write_json
from fantajax.training.evaluator import Evaluator
from fantajax.training.loop import Trainer
from fantajax.training.run_game import from_rules
from fantajax.training.sweeps.spec import Spec, flags

SHOWN = 10


def draw_trials(spec: Spec, count: int) -> list[dict[str, Any]]:
    """The same as `fantajax sweep` would draw."""
    if spec.method != "random":
        raise UserError("only the trials of `method: random` can run side by side")
    trials: list[dict[str, Any]] = []
    while len(trials) < count:
        trials.append({"parameters": spec.suggest(trials), "state": "running"})
    return [trial["parameters"] for trial in trials]


def returns_of(trials: list[Any]) -> np.ndarray:
    """[trials, seeds] of the policy that a run would keep, on the auctions kept for sweeps."""
    first, training = trials[0], trials[0].training
    if len({(jax.tree.structure(x.agent), x.training) for x in trials}) > 1:
        raise UserError("these trials differ in a size or a budget: use `fantajax sweep`")
    rules, seeds = load_rules(first), training.seed_numbers
    agents = [x.agent for x in trials for _ in seeds]
    players = stated_players(first.pool)
    game, training, *_ = from_rules(RunFolder("."), None, training, players, rules)
    leagues = training.leagues.game(game) if training.leagues else game
    trainer = Trainer(agents, seeds * len(trials), leagues, Evaluator(agents, game))
    episodes = training.episodes or first.agent.episodes[rules.game]
    budget = (-(-episodes // first.agent.lockstep), training.evaluations)
    for last in trainer.train(trainer.start(), *budget, training.validation_auctions):
        say(f"{last.history[-1]['auctions']:,} auctions, {last.seconds:.0f} s")
    returns = trainer.evaluate(last.best_policy, "sweep", training.test_auctions).total_reward
    return np.where(last.diverged, np.nan, returns.mean(1)).reshape(len(trials), -1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("file", type=Path)
    parser.add_argument("--trials", type=int, help="by default the file's run_cap")
    parser.add_argument("--out", type=Path, help="a JSON file for every trial")
    own, extra = parser.parse_known_args()
    spec, began = Spec.load(own.file), time.perf_counter()
    runtime.configure()
    drawn = draw_trials(spec, own.trials or spec.run_cap or 1)
    trials = [parse_training(spec.agent, [*spec.fixed, *flags(x), *extra])[0] for x in drawn]
    returns = returns_of(trials)

    finished = np.flatnonzero(np.isfinite(returns).all(1))
    best = finished[np.argsort(-returns[finished].mean(1))]
    rows = [
        (f"{returns[i].mean():.1f}", *(f"{drawn[i][name]:.3g}" for name in spec.searched))
        for i in best[:SHOWN]
    ]
    seconds, device = round(time.perf_counter() - began), jax.devices()[0].device_kind
    show_table(("objective", *spec.searched), rows, f"{len(drawn)} trials, {seconds} s on {device}")
    if own.out:
        ranked = [{"parameters": drawn[i], "returns": returns[i].tolist()} for i in best]
        write_json(own.out, {"agent": spec.agent, "flags": extra, "trials": ranked})


if __name__ == "__main__":
    run_guarded(main)
