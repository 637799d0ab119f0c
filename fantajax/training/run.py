"""A whole run: from settings to a finished folder."""

import dataclasses
import logging
import math
import shutil
from collections.abc import Callable
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import jax
import numpy as np
import pandas as pd

from fantajax.agents import Agent
from fantajax.auction.game import Game
from fantajax.auction.play import Outcome
from fantajax.baselines import check_baselines, make_baseline
from fantajax.errors import UserError
from fantajax.games.auction_game import AuctionGame
from fantajax.games.distribution import varied_leagues
from fantajax.rules import Rules
from fantajax.runs.bidders import policy_files, saved_config
from fantajax.runs.checkpoint import History, Snapshot
from fantajax.runs.config import Training, describe, differences, recall
from fantajax.runs.folder import AGENT, RESPONSE, SPARE_METRICS, RunFolder
from fantajax.runs.policy import load_policies
from fantajax.storage import claim, write_json
from fantajax.training import results
from fantajax.training.behaviour import describe_behaviour
from fantajax.training.checkpointing import CheckpointedTrainer
from fantajax.training.devices import highest_on_any_host, is_leader, wait_for_hosts
from fantajax.training.evaluator import Evaluator
from fantajax.training.loop import Trainer
from fantajax.training.metrics import MetricsLog
from fantajax.training.run_game import RunGame, from_game, from_rules
from fantajax.training.self_play import BestResponse, SelfPlay
from fantajax.training.wandb.tracker import Tracker

CHECKPOINT_SECONDS = 300.0

log = logging.getLogger("fantajax")


def train(
    agent: Agent,
    out: str | Path,
    training: Training | None = None,
    *,
    players: pd.DataFrame | None = None,
    rules: Rules | None = None,
    game: AuctionGame | None = None,
    resume: bool = False,
    project: str | None = None,
    checkpoint_seconds: float = CHECKPOINT_SECONDS,
    on_progress: Callable[[int, int, History], None] = lambda *_: None,
) -> dict[str, Any]:
    """Train into the folder `out`, and return its summary.

    A `game` of your own brings its players and rules, and the baselines are scored in it too.
    With `resume`, what is not given is as the run saved it, and more `episodes` lengthen the run.
    `project` names a W&B project to log to. `on_progress` hears of the iterations done, their
    total, and the evaluations so far. If it raises, or on Ctrl-C or SIGTERM, the run is saved
    before it stops.
    """
    if not checkpoint_seconds >= 0:
        raise UserError(f"checkpoint_seconds must be 0 or more, not {checkpoint_seconds}")
    folder = RunFolder(out)
    saved = folder.config() if resume and folder.started else None
    training = training or (recall(saved)[1] if saved else Training())
    if game is None:
        setup = from_rules(folder, saved, training, players, rules)
    elif players is None and rules is None:
        setup = from_game(folder, saved, training, game)
    else:
        raise UserError("a game brings its own players and rules: give no others")
    run = _Run(agent, folder, setup, project)
    run.check_folder(resume)  # before the folder is touched, and again once it is ours
    with claim(folder.path) if is_leader() else nullcontext():
        run.check_folder(resume)
        unfinished = not folder.finished or run.lengthens(folder.config())
        wait_for_hosts()
        if unfinished or run.tracker.incomplete:
            with run.tracker:
                if unfinished:
                    run.complete(checkpoint_seconds, on_progress)
        wait_for_hosts()
    return folder.summary() if is_leader() else {}


class _Run:
    def __init__(
        self, agent: Agent, folder: RunFolder, setup: RunGame, project: str | None
    ) -> None:
        self.folder, self.setup, self.game = folder, setup, setup.game
        self.asked_episodes = setup.training.episodes or 0
        self.training = training = setup.training.resolved(agent, self.game.name)
        self.config = describe(agent, training, self.game, **setup.facts)
        self.config["project"] = project
        self.final_auctions = (self.config["training"]["holdout"], training.test_auctions)
        # Each point of a grid gets a run folder of its own, and a slice of the runs.
        points, seeds = training.grid_points(agent), training.seed_numbers
        self.points = {RunFolder(folder.path / name): point for name, point in points.items()}
        self.logs = self._logs(list(self.points))
        self.agents = [point for point in points.values() for _ in seeds]
        self.seeds = seeds * len(points)
        self.tracker = Tracker(project if is_leader() else None, folder, list(self.points), seeds)
        self.sparring = training.sparring_baselines(self.game.name)
        check_baselines((*training.final_baselines(self.game.name), *self.sparring), self.game.name)
        if training.varied and "dp" in self.sparring:
            raise UserError("dp is solved for one pool, so it cannot spar in varied leagues")

    def _logs(self, folders: list[RunFolder]) -> list[MetricsLog]:
        seeds, count = self.training.seed_numbers, self.training.seeds
        return [
            MetricsLog(folder, seeds, slice(index * count, (index + 1) * count))
            for index, folder in enumerate(folders)
        ]

    def lengthens(self, saved: dict[str, Any]) -> bool:
        return self.asked_episodes > saved["training"]["episodes"]

    def check_folder(self, resume: bool) -> None:
        path = self.folder.path
        if not self.folder.started:
            return self.folder.require_unused(self.game.origin.players)
        if not resume:
            raise UserError(f"{path} already holds a run: add --resume, or choose another --out")
        saved = self.folder.config()
        if saved["agent"] != self.config["agent"]:
            raise UserError(f"{path} holds a run of {saved['agent']}, not {self.config['agent']}")
        for section, name in differences(saved, self.config):
            if name != "episodes" or not self.lengthens(saved):
                raise UserError(
                    f"cannot resume {path}: its {section} have {name} = "
                    f"{saved[section].get(name)}, not {self.config[section].get(name)}"
                )
        lost = self.folder.finished and not self.folder.checkpoint_path.exists()
        if lost and self.lengthens(saved):
            raise UserError(f"{path} has no checkpoint to lengthen: start a run with --init {path}")

    def complete(self, checkpoint_seconds: float, on_progress: Callable[..., None]) -> None:
        training, first_policies = self.training, self._first_policies()
        trainer = self._make_trainer()
        episodes = self.config["training"]["episodes"]
        responding = episodes if training.response_episodes is None else training.response_episodes
        iterations = math.ceil(episodes / trainer.agent.lockstep)
        total = iterations + training.self_play * math.ceil(responding / trainer.agent.lockstep)
        learner = CheckpointedTrainer(trainer, self.folder, self.logs, training, checkpoint_seconds)
        now = learner.restore(first_policies)
        trainer.warm_up()
        if is_leader():
            self._begin(str(trainer.shifts.lanes))

        def report(now: Snapshot) -> None:
            self.tracker.start()  # no sooner, so that it never delays the first update
            on_progress(now.iteration, total, now.history)

        on_progress(now.iteration, total, now.history)
        now = learner.train(now, iterations, report)

        duel: dict[str, Outcome] = {}
        if total > iterations:
            duel = self._respond(
                BestResponse(self.agents, self.seeds, self.game, now.best_policy),
                total - iterations,
                checkpoint_seconds,
                lambda own: on_progress(iterations + own.iteration, total, now.history),
            )
        final = None
        if not training.holds_out_leagues:  # which the leader plays alone
            final = trainer.evaluate(now.best_policy, *self.final_auctions, self.game)
        watched = None
        if highest_on_any_host(bool(self.tracker.shown_members))[0]:
            watched = trainer.evaluator.watch(now.best_policy, self.game)
        if is_leader():
            self._save_behaviour(now, watched)
            scores = results.score(training, self.game, self.agents, now, final, duel)
            results.save(self.folder, self.logs, training, now, scores)

    def _respond(
        self,
        trainer: BestResponse,
        iterations: int,
        checkpoint_seconds: float,
        report: Callable[[Snapshot], None],
    ) -> dict[str, Outcome]:
        """Train each run's best response, and score both among copies of the run's policy."""
        folder, logs = self.folder.response, self._logs([x.response for x in self.points])
        responder = CheckpointedTrainer(trainer, folder, logs, self.training, checkpoint_seconds)
        last = responder.train(responder.restore(), iterations, report)
        response = trainer.evaluate(last.best_policy, *self.final_auctions)
        return {
            RESPONSE: results.blank(response, last.diverged),
            AGENT: trainer.evaluate(trainer.targets, *self.final_auctions),
        }

    def _make_trainer(self) -> Trainer:
        training = self.training
        if training.leagues and not training.holds_out_leagues:
            evaluator = self._start_evaluator(self.game)  # it compiles while the leagues are built
            game = self._training_game()
        else:
            game = self._training_game()
            evaluator = self._start_evaluator(game)
        if training.self_play:
            # `rival` is no visitor: the game's own rooms are in the population already.
            baselines = tuple(make_baseline(x, self.game) for x in self.sparring if x != "rival")
            return SelfPlay(self.agents, self.seeds, game, baselines, evaluator)
        return Trainer(self.agents, self.seeds, game, evaluator)

    def _training_game(self) -> Game:
        if self.training.leagues:
            return self.training.leagues.game(self.game)
        return varied_leagues(self.game) if self.training.varied else self.game

    def _start_evaluator(self, game: Game) -> Evaluator:
        evaluator = Evaluator(self.agents, game)
        evaluator.compile_soon()
        return evaluator

    def _first_policies(self) -> Any:
        """With `init`, the weights that each run starts from. The seeds go round a folder's."""
        source, agent = self.training.init, self.agents[0]
        if source is None or self.folder.checkpoint_path.exists():
            return None
        files = policy_files(source, self.game.name)
        config, own = saved_config(source), (agent.name, self.game.encoding)
        if (trained := (config["agent"], config["game"]["encoding"])) != own:
            message = "{} is a {} policy of encoding {}, and this run is {} with encoding {}"
            raise UserError(message.format(source, *trained, *own))
        weights = [policy.weights for policy in load_policies(files, self.game, agent)]
        by_run = (weights[seed % len(weights)] for seed in self.seeds)
        return jax.tree.map(lambda *x: np.stack(x), *by_run)

    def _save_behaviour(self, now: Snapshot, watched: Any) -> None:
        """Of the learners that W&B shows."""
        for metrics in self.logs[: len(self.tracker.shown_members)]:
            runs = enumerate(self.tracker.shown_seeds, metrics.runs.start)
            if shown := {seed: run for run, seed in runs if not now.diverged[run]}:
                behaviour = describe_behaviour(watched, shown, self.game)
                write_json(metrics.folder.path / "behaviour.json", behaviour)

    def _begin(self, device: str) -> None:
        log.info("Training %d runs of %s on %s", len(self.agents), self.config["agent"], device)
        single = dataclasses.replace(self.training, grid=())
        configs = {self.folder: self.config}
        for folder, agent in self.points.items() if self.training.grid else ():
            configs[folder] = describe(agent, single, self.game, **self.setup.facts)
        for folder, config in configs.items():
            if folder.started:
                self._reopen(folder)
            else:
                folder.begin(config | {"device": device}, self.game.origin.players)
            if self.training.self_play and self.training.response_episodes != 0:
                folder.response.path.mkdir(exist_ok=True)
        self.setup.opponents.keep()

    def _reopen(self, folder: RunFolder) -> None:
        """Record the code that resumes a run, and its new length."""
        config, code = folder.config(), self.config["code"]
        if code not in (config["code"], *config.get("resumed_by", [])):
            config.setdefault("resumed_by", []).append(code)
            if folder == self.folder:
                log.warning("other code began this run, so it may not end as it would have")
        if self.lengthens(config):
            for name in ("summary.json", SPARE_METRICS):
                (folder.path / name).unlink(missing_ok=True)
            shutil.rmtree(folder.response.path, ignore_errors=True)  # it answered another policy
            config.setdefault("lengthened_from", []).append(config["training"]["episodes"])
            config["training"]["episodes"] = self.asked_episodes
        if config != folder.config():
            write_json(folder.path / "config.json", config)
