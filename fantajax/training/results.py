"""What a finished run leaves in its folder: policies, outcomes, a curve and a summary."""

import io
import logging
from operator import itemgetter
from typing import Any, NamedTuple

import jax
import numpy as np
import pandas as pd

from fantajax.agents import Agent
from fantajax.auction.play import Outcome, auction_keys, outcomes
from fantajax.auction.rules import rival_bidders
from fantajax.baselines.shipped import shipped_outcomes
from fantajax.games.auction_game import AuctionGame
from fantajax.games.tasks import any_league_games, find_task, normalise
from fantajax.runs.bidders import load_seeds
from fantajax.runs.checkpoint import Snapshot
from fantajax.runs.config import Training
from fantajax.runs.folder import AGENT, RESPONSE, RunFolder
from fantajax.runs.migrations import RESULTS_FORMAT
from fantajax.runs.playing import leads, outcomes_across
from fantajax.runs.policy import Policy, save_policy
from fantajax.storage import write_json, write_whole
from fantajax.training.metrics import MetricsLog


class Scores(NamedTuple):
    """Outcomes by bidder: the runs' as `AGENT`, [runs, auctions], and a baseline's in one row."""

    final: dict[str, Outcome]
    duel: dict[str, Outcome]  # among copies of a bidder: of a best response, and of that bidder
    training_leagues: dict[str, Outcome]  # where the final ones are held out


def score(
    training: Training,
    game: AuctionGame,
    agents: list[Agent],
    now: Snapshot,
    final: Outcome | None,
    duel: dict[str, Outcome],
) -> Scores:
    """Add the baselines to the runs' `final` outcomes, which held-out leagues leave to this."""
    names = training.final_baselines(game.name)
    keys = auction_keys(0, training.holdout, training.test_auctions)
    if final is None:
        weights = (jax.tree.map(itemgetter(run), now.best_policy) for run in range(len(agents)))
        policies = zip((agent.observing(game) for agent in agents), weights, strict=True)
        bidders: dict[str, Any] = {AGENT: [Policy(*policy, game.encoder) for policy in policies]}
        bidders |= {name: load_seeds(name, game) for name in names}
        held_out, met = any_league_games(game)
        in_training = outcomes_across(met, bidders, keys)
        if training.holdout == "sweep":  # tuning never sees the held-out leagues
            return Scores(in_training, duel, {})
        return Scores(outcomes_across([*held_out.values()], bidders, keys), duel, in_training)
    rules, occupants = game.origin.rules, game.opponents.occupants
    all_copies = rival_bidders(rules) == rules.rivals and len(occupants) == 1
    if all_copies and names and not training.self_play:  # the run is a best response to that bidder
        duel = {RESPONSE: final, AGENT: outcomes(game, occupants[0].bidder, keys)}
    results = {AGENT: final}
    for name in names:
        if training.holdout == "test" and (known := shipped_outcomes(name, game, len(keys))):
            results[name] = known
        else:
            logging.getLogger("fantajax").info("Scoring %s", name)
            results |= outcomes_across([game], {name: load_seeds(name, game)}, keys)
    return Scores(results, duel, {})


def save(
    top: RunFolder, logs: list[MetricsLog], training: Training, now: Snapshot, scores: Scores
) -> None:
    """Finish each point's folder, and a grid's."""
    summaries = {}
    for metrics in logs:
        folder, config = metrics.folder, metrics.folder.config()
        for seed, weights in _kept_policies(metrics, now).items():
            save_policy(folder.policy_path(seed), weights, config, seed)
        own = Scores._make(_own_rows(part, metrics.runs, now.diverged) for part in scores)
        places = (folder, folder.response, folder.training_leagues)
        for place, part in zip(places, own, strict=True):
            if part:
                place.save_outcomes(part)
        summary = _summary(config["agent"], training, own, now.seconds)
        metrics.close(now.history)
        levels = {} if training.holds_out_leagues else summary["baseline_returns"]
        write_whole(folder.path / "curve.png", _curve(metrics.table(now.history), summary, levels))
        write_json(folder.path / "summary.json", summary)
        summaries[folder.path.name] = summary
    if training.grid:
        overview = {"format": RESULTS_FORMAT, "agent": config["agent"], "grid": summaries}
        write_json(top.path / "summary.json", overview)


def _kept_policies(metrics: MetricsLog, now: Snapshot) -> dict[int, Any]:
    """By seed, the best weights of one folder's runs that did not diverge."""
    runs = enumerate(metrics.seeds, metrics.runs.start)
    return {
        seed: jax.tree.map(itemgetter(run), now.best_policy)
        for run, seed in runs
        if not now.diverged[run]
    }


def blank(results: Any, diverged: np.ndarray) -> Any:
    """[runs, auctions] results, with NaN for the runs that diverged."""
    return jax.tree.map(lambda x: np.where(diverged[:, None], np.nan, x), results)


def _own_rows(results: dict[str, Outcome], runs: slice, diverged: np.ndarray) -> dict[str, Outcome]:
    learners = {name: results[name] for name in (AGENT, RESPONSE) if name in results}
    return results | jax.tree.map(itemgetter(runs), blank(learners, diverged))


def _summary(agent: str, training: Training, own: Scores, seconds: float) -> dict[str, Any]:
    seeds, scores = training.seed_numbers, _by_seed(own.final[AGENT].score)
    baselines = {name: outcome for name, outcome in own.final.items() if name != AGENT}
    summary: dict[str, Any] = {
        "format": RESULTS_FORMAT,
        "agent": agent,
        "seeds": seeds,
        "scores": scores,
        "returns": _by_seed(own.final[AGENT].total_reward),
        "diverged": [seed for seed, score in zip(seeds, scores, strict=True) if score is None],
        "baselines": {name: _by_seed(x.score)[0] for name, x in baselines.items()},
        "baseline_returns": {name: _by_seed(x.total_reward)[0] for name, x in baselines.items()},
        "seconds": seconds,
    }
    if own.duel:
        summary["exploitability"] = _by_seed(leads(own.duel, RESPONSE, AGENT))
    if training.task:
        floor, reference = find_task(training.task).anchors
        anchors = [summary["baselines"].get(name, np.nan) for name in (floor, reference)]
        normalised = normalise(np.array(scores, float), *anchors)
        summary |= {"task": training.task, "normalised": _by_seed(normalised[:, None])}
        if reference in own.training_leagues:
            met, held_out = (leads(x, AGENT, reference) for x in (own.training_leagues, own.final))
            summary |= {"lead": _by_seed(held_out), "gap": _by_seed(met - held_out)}
    return summary


def _by_seed(results: Any) -> list[float | None]:
    return [None if np.isnan(mean) else mean for mean in results.mean(1, float).tolist()]


def _curve(metrics: pd.DataFrame, summary: dict[str, Any], levels: dict[str, float]) -> bytes:
    from matplotlib.figure import Figure  # late, to spare the time to the first update

    figure = Figure(figsize=(6.5, 4), layout="constrained")
    axes = figure.subplots()
    curves = metrics.pivot(index="auctions", columns="seed", values="validation_return")
    curves = curves.drop(columns=summary["diverged"])
    if not curves.empty:
        axes.plot(curves, color="#0072B2", alpha=0.25, linewidth=0.8)
        label = f"{summary['agent']}, mean of {curves.shape[1]} seeds"
        axes.plot(curves.mean(axis=1), color="#0072B2", marker=".", label=label)
    ranked = sorted(levels.items(), key=lambda item: -item[1])
    colours = ("#000000", "#D55E00", "#009E73", "#CC79A7")
    for (name, level), colour in zip(ranked, colours, strict=False):
        axes.axhline(level, color=colour, linestyle="--", linewidth=1, label=f"{name} (test)")
    axes.set(xlabel="Auctions played in training", ylabel="Return on validation auctions")
    if summary["diverged"]:
        axes.set_title(f"Diverged and not shown: seeds {summary['diverged']}", wrap=True)
    if axes.lines:
        axes.legend(loc="lower right")
    picture = io.BytesIO()
    figure.savefig(picture, format="png", dpi=150)
    return picture.getvalue()
