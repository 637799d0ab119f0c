"""`fantajax train AGENT`, which the scripts in experiments/ call too."""

import dataclasses
import os
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import jax
import numpy as np
from rich import progress as bars

from fantajax.agents import AGENTS, Agent
from fantajax.analysis.evaluation import compare
from fantajax.analysis.statistics import mean
from fantajax.auction.play import Outcome
from fantajax.cli import runtime
from fantajax.cli.console import console, say, show_table
from fantajax.cli.options import Flat, GameOptions, RuleOptions, parse
from fantajax.cli.research.evaluate import show_comparison, stated_players
from fantajax.errors import UserError
from fantajax.plain_text import plain
from fantajax.rules import Rules
from fantajax.runs.bidders import saved_config
from fantajax.runs.config import Training, recall
from fantajax.runs.folder import AGENT, RESPONSE, RunFolder
from fantajax.runs.playing import leads
from fantajax.runs.policy import agent_settings
from fantajax.shell import command_line
from fantajax.training.devices import is_leader
from fantajax.training.run import CHECKPOINT_SECONDS, train

RUNS = Path("runs")


@dataclass(frozen=True, kw_only=True)
class Train(GameOptions):
    """Train an agent on many seeds, and score it beside the baselines."""

    training: Annotated[Training, Flat] = dataclasses.field(default_factory=Training)
    out: Path | None = None
    """The run folder; by default a new one under runs/."""
    resume: bool = False
    """Go on with the run in --out, or the latest under runs/. More --episodes lengthen it."""
    checkpoint_seconds: float = CHECKPOINT_SECONDS
    """The time between checkpoints. Ctrl-C and SIGTERM save one too."""
    wandb: bool = True
    """Log to Weights & Biases: online if you are logged in, otherwise offline."""
    project: str | None = None
    """The W&B project; by default $WANDB_PROJECT, or else fantajax."""
    distributed: bool = False
    """Join other processes through `jax.distributed`; see docs/speed.md."""
    repeatable: bool = False
    """On a GPU, use only deterministic kernels. A CPU always does."""


def parse_training(name: str, arguments: Sequence[str]) -> tuple[Any, RunFolder]:
    """The options, with `agent` among them, and the folder to train into."""
    if name not in AGENTS:
        raise UserError(f"name an agent to train: {', '.join(AGENTS)}")
    kind, command = AGENTS[name], f"train {name}"
    field = ("agent", Annotated[kind, Flat], dataclasses.field(default_factory=kind))
    spec: Any = dataclasses.make_dataclass(
        "Train", [field], bases=(Train,), frozen=True, kw_only=True
    )
    spec.__doc__ = Train.__doc__
    # The defaults depend on the saved run, or else on the game. A second pass lets every flag win.
    flags = [word for word in arguments if word not in ("-h", "--help")]
    options = parse(spec, flags, command)
    folder = RunFolder(options.out or _default_folder(name, options))
    if options.resume and folder.started:
        config = folder.config()
        if config["agent"] != name:
            raise UserError(f"{folder.path} holds a run of {config['agent']}, not {name}")
        agent, training, _ = recall(config)
        defaults = spec(
            agent=agent,
            training=training,
            repeatable=config["repeatable"],
            wandb=config.get("project", "") is not None,
            project=config.get("project"),
        )
    else:
        usual, rules = agent_settings(kind()), load_rules(options)
        changed = [key for key, x in agent_settings(options.agent).items() if x != usual[key]]
        agent = kind.for_game(rules.game, **{key: getattr(options.agent, key) for key in changed})
        source = saved_config(options.training.init) if options.training.init else {}
        defaults = spec(agent=recall(source)[0] if source.get("agent") == name else agent)
        if len(flags) < len(arguments):
            defaults = _for_help(defaults, options.training, rules)
    return parse(spec, arguments, command, defaults), folder


def _for_help(defaults: Any, training: Training, rules: Rules) -> Any:
    """With the values that an option left at None comes to."""
    training = training.resolved(defaults.agent, rules.game)
    varied = training.holds_out_leagues or (rules.game == "season" and not training.task)
    baselines = training.final_baselines(rules.game)
    training = dataclasses.replace(training, baselines=baselines, varied=varied)
    return dataclasses.replace(defaults, training=training, rule=RuleOptions.showing(rules))


def load_rules(options: Train, saved: Rules | None = None) -> Rules:
    if task := options.training.task:
        return options.rule.for_task(task, saved)
    return options.rule.load(saved, bidders=[options.training.init])


def _default_folder(name: str, options: Train) -> Path:
    if options.distributed:
        raise UserError("--distributed needs --out, a folder that every process can read")
    if not options.resume:
        return RUNS / f"{name}-{time.strftime('%Y%m%d-%H%M%S')}-{os.urandom(2).hex()}"
    earlier = sorted(RUNS.glob(f"{name}-*/config.json"), key=os.path.getmtime)
    if not earlier:
        raise UserError(f"there is no run of {name} under {RUNS}/ to resume: give --out")
    return earlier[-1].parent


def main(arguments: Sequence[str]) -> None:
    name, *rest = arguments or [""]
    if name in ("-h", "--help"):
        print(f"usage: fantajax train {{{','.join(AGENTS)}}} [--help]")
        return
    options, folder = parse_training(name, rest)
    runtime.configure(options.repeatable)
    if options.distributed:
        runtime.join_hosts()
    try:
        run_training(options, folder)
    except KeyboardInterrupt as stop:
        hint = f"Stopped. To go on from the last checkpoint: {_resume_command(options, folder)}"
        raise type(stop)(hint if folder.started else "Stopped before training began.") from None
    except OSError as error:
        if not folder.started or isinstance(error, BrokenPipeError):
            raise
        hint = f"Once that is fixed, go on with: {_resume_command(options, folder)}"
        raise UserError(f"{error}. {hint}") from error
    if is_leader():
        _show_result(folder)


def _resume_command(options: Any, folder: RunFolder) -> str:
    words = ["fantajax", "train", options.agent.name, "--resume", "--out", folder.path]
    if options.checkpoint_seconds != CHECKPOINT_SECONDS:
        words += ["--checkpoint-seconds", f"{options.checkpoint_seconds:g}"]
    return command_line(*words, *["--distributed"] * options.distributed)


def run_training(options: Any, folder: RunFolder, lines: bool = True) -> dict[str, Any]:
    saved = options.resume and folder.started
    rules = load_rules(options, recall(folder.config())[2] if saved else None)
    players = stated_players(options.pool)
    project = options.project or os.environ.get("WANDB_PROJECT") or "fantajax"
    with _progress(options.agent, lines) as report:
        return train(
            options.agent,
            folder.path,
            options.training,
            players=players,
            rules=rules,
            resume=options.resume,
            project=project if options.wandb else None,
            checkpoint_seconds=options.checkpoint_seconds,
            on_progress=report,
        )


@contextmanager
def _progress(agent: Agent, lines: bool) -> Iterator[Any]:
    """A bar in a terminal; elsewhere, if `lines`, a line at each evaluation."""
    screen = console(stderr=True)
    columns = (
        bars.TextColumn("{task.description}"),
        bars.BarColumn(),
        bars.TaskProgressColumn(),
        bars.TimeRemainingColumn(),
    )
    bar = bars.Progress(*columns, console=screen, disable=not screen.is_terminal, transient=True)
    task, said = bar.add_task("Compiling", total=None), set()

    def report(done: int, total: int, history: list[dict[str, Any]]) -> None:
        text = f"{done * agent.lockstep:,} of {total * agent.lockstep:,} auctions"
        returns = np.array(history[-1]["validation_return"] if history else [])
        if np.isfinite(returns).any():
            text += f", validation return {np.nanmean(returns):.1f}"
        bar.update(task, completed=done, total=total, description=text, visible=done < total)
        if lines and bar.disable and len(history) not in said and is_leader():
            said.add(len(history))
            left = bar.tasks[0].time_remaining
            say(text + (f", {left:.0f} s left" if left else ""))

    with bar if screen.is_terminal else nullcontext():
        yield report


def _show_result(folder: RunFolder) -> None:
    summary = folder.summary()
    if "grid" in summary:
        _show_grid(summary["grid"], folder.config()["training"]["holdout"])
    else:
        _show_seeds(folder, summary)
    print(f"\nSaved in {plain(folder.path)}")


def _show_grid(points: dict[str, Any], holdout: str) -> None:
    rows = []
    for name, summary in points.items():
        kept = [score for score in summary["scores"] if score is not None]
        rows.append((name, f"{np.mean(kept):.1f}" if kept else "-", len(summary["diverged"])))
    show_table(("settings", "mean score", "diverged seeds"), rows, f"On the {holdout} auctions")
    if holdout == "sweep":
        print("`fantajax evaluate` scores the folder of your choice on the test auctions.")


def _show_seeds(folder: RunFolder, summary: dict[str, Any]) -> None:
    kept = np.array([score is not None for score in summary["scores"]])
    if not kept.any():
        raise UserError(f"every seed diverged (see {folder.path}): try a lower --learning-rate")

    def without_diverged(results: dict[str, Outcome]) -> dict[str, Outcome]:
        return {summary["agent"]: jax.tree.map(lambda x: x[kept], results.pop(AGENT)), **results}

    results, task = without_diverged(folder.outcomes()), summary.get("task")
    task = task if summary["baselines"] else None
    met = without_diverged(folder.training_leagues.read_outcomes()) if "gap" in summary else None
    scores = results[summary["agent"]].score
    show_comparison(compare(results, task, met), scores.shape[1], task)
    scores = scores.mean(1)
    if len(scores) > 1:
        print(f"\n{len(scores)} seeds score from {scores.min():.1f} to {scores.max():.1f}.")
    if summary["diverged"]:
        print(f"Seeds {summary['diverged']} diverged, and are left out of these figures.")
    if "exploitability" in summary:
        _show_exploitability(folder)
    if levels := summary["baselines"]:
        best = max(levels, key=levels.get)
        print(f"{(scores > levels[best]).sum()} of them beat {best}, the best of these baselines.")


def _show_exploitability(folder: RunFolder) -> None:
    gains = leads(folder.response.read_outcomes(), RESPONSE, AGENT)
    gains = gains[np.isfinite(gains).all(1)]
    if not len(gains):
        print("Every best response diverged, so exploitability is unknown.")
        return
    gain = "{:+.1f} [{:+.1f}, {:+.1f}]".format(*mean(gains))
    _, training, rules = recall(folder.config())
    target = "a seed" if training.self_play else plain(rules.rivals[0])
    print(f"Exploitability: among copies of {target}, a fresh best response gains {gain}.")
