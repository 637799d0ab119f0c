"""The one training loop: compiled iterations over all seeds, with evaluation between them."""

import time
from collections.abc import Iterator, Sequence
from functools import cached_property, partial
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from fantajax.agents import Agent
from fantajax.agents.kernels import QUICK_COMPILE
from fantajax.auction.game import Game
from fantajax.auction.play import Outcome
from fantajax.runs.checkpoint import Snapshot
from fantajax.training import steps
from fantajax.training.devices import Shifts, compile_soon, stack_agents
from fantajax.training.evaluator import Evaluator


class Trainer:
    """Trains `agents[i]` with `seeds[i]`. The agents may differ in their traced settings."""

    learners = 1  # that a run's state holds
    keeps_last = False  # a run keeps its last policy, and not the one that validated best

    def __init__(
        self,
        agents: Sequence[Agent],
        seeds: Sequence[int],
        game: Game,
        evaluator: Evaluator | None = None,
    ) -> None:
        """If the `evaluator` validates in another game, a run keeps its last policy, since one
        league says little of the others. That game must have the same encoding.
        """
        self.evaluator = evaluator or Evaluator(agents, game)
        self.keeps_last |= self.evaluator.game is not game
        self.agent = agents[0].observing(game)
        self.shifts = shifts = Shifts(len(seeds), self.agent.lockstep * game.horizon)
        lanes, blank = shifts.lanes, jax.device_get(self.evaluator.game.blank_observation())
        initialise = lanes.map(partial(steps.init, blank=blank), 2, cpu_options=QUICK_COMPILE)
        one_run = jax.tree.map(np.float32, self.agent), np.int32(0)
        init = initialise.trace(*lanes.shapes_for(one_run))

        shapes = lanes.shapes_of(init.out_info)
        size = len(shifts.runs) * sum(x.size * x.dtype.itemsize for x in jax.tree.leaves(shapes))
        # A checkpoint passes through two more copies.
        self._state_bytes = 3 * self.learners * size / lanes.mesh.size
        lanes.require_memory(self._state_bytes)
        self.agents = shifts.spread(stack_agents(agents).observing(game))
        self.seeds, self.game = shifts.spread(np.array(seeds, np.int32)), lanes.share(game)

        # Each program compiles while the next is traced, so the halves of an iteration are two.
        self._initialising = compile_soon(init.lower())
        own, when = (self.agents[0], self.seeds[0], shapes), (np.int32(0), np.float32(0))
        explore = self._trace_exploring(*own, *when)
        self._exploring = compile_soon(explore.lower())
        played = lanes.shapes_of(explore.out_info)
        learn = lanes.map(steps.learn, 4, donate=(2,)).lower(*own, played, *when)
        self._learning = compile_soon(learn)

    def _trace_exploring(self, agent: Agent, seed: Array, state: Any, *when: Any) -> Any:
        return self.shifts.lanes.map(steps.explore, 3).trace(agent, seed, state, self.game, *when)

    @cached_property
    def _programs(self) -> tuple[Any, Any]:
        programs = self._exploring.result(), self._learning.result()
        exploring, learning = (x.memory_analysis() for x in programs)
        scratch = max(exploring.temp_size_in_bytes, learning.temp_size_in_bytes)
        played = exploring.output_size_in_bytes * len(self.agents)
        self.shifts.lanes.require_memory(self._state_bytes + played + scratch)
        return programs

    def _iterate(self, agent: Agent, seed: Array, state: Any, *others: Any) -> tuple[Any, Any]:
        """`others` are the rest of the arguments of exploring, which end with the time."""
        explore, learn = self._programs
        return learn(agent, seed, state, explore(agent, seed, state, *others), *others[-2:])

    def warm_up(self) -> None:
        """Wait for the compiler, and refuse an iteration that would not fit."""
        _ = self._programs

    def first_state(self, policies: Any = None) -> list[Any]:
        """Fresh, but for any `policies`, which have an axis of runs."""
        state = list(map(self._initialising.result(), self.agents, self.seeds))
        if policies is None:
            return state
        adopt = self.shifts.lanes.map(_with_policy, 3, cpu_options=QUICK_COMPILE)
        return list(map(adopt, self.agents, state, self.shifts.spread(policies)))

    def policies(self, state: list[Any]) -> Any:
        """Every run's, on the host."""
        return self.shifts.gather(map(self.agent.policy, state))

    def start(self, policies: Any = None, validation_auctions: int = 1) -> Snapshot:
        """`policies` to start from are the best so far, until training validates better."""
        state, runs = self.first_state(policies), self.shifts.count
        best: Any = np.full(runs, -np.inf)
        if policies is not None:
            best = self.evaluate(policies, "validation", validation_auctions).total_reward.mean(1)
        return Snapshot(state, self.policies(state), best, np.zeros(runs, bool), 0, 0.0, [], {})

    def iterate(self, state: list[Any], iteration: int, iterations: int) -> tuple[list[Any], Any]:
        """The next state, and every run's metrics on the host."""
        when = (np.int32(iteration), np.float32(iteration / iterations))
        turns = zip(self.agents, self.seeds, state, strict=True)
        after, metrics = zip(*(self._iterate(*x, self.game, *when) for x in turns), strict=True)
        return list(after), self.shifts.gather(metrics)

    def train(
        self, now: Snapshot, iterations: int, evaluations: int, validation_auctions: int
    ) -> Iterator[Snapshot]:
        """Go on from `now`, yielding after each evaluation."""
        snapshots = self.snapshots(now, iterations, evaluations, validation_auctions)
        return (snapshot for snapshot in snapshots if not snapshot.metric_sums)

    def snapshots(
        self, now: Snapshot, iterations: int, evaluations: int, validation_auctions: int
    ) -> Iterator[Snapshot]:
        """Go on from `now`, yielding after each iteration. Only the latest snapshot stays valid."""
        stops = np.unique(np.ceil(np.linspace(0, iterations, evaluations + 1)).astype(int))
        for stop in stops.tolist():
            while now.iteration < stop:
                now = self._advance(now, iterations)
                if now.iteration == stop:
                    now = self._review(now, validation_auctions)
                yield now

    def _advance(self, now: Snapshot, iterations: int) -> Snapshot:
        began = time.perf_counter()
        state, metrics = self.iterate(now.state, now.iteration, iterations)
        with np.errstate(invalid="ignore"):
            sums = {
                name: (x.astype(float) + now.metric_sums.get(name, 0.0)).tolist()
                for name, x in metrics.items()
            }
        seconds = now.seconds + time.perf_counter() - began
        return now._replace(
            state=state, iteration=now.iteration + 1, seconds=seconds, metric_sums=sums
        )

    def _review(self, now: Snapshot, auctions: int) -> Snapshot:
        """Validate each run's policy, and keep it if it is the best so far."""
        policy = self.policies(now.state)
        outcome = self.evaluate(policy, "validation", auctions)
        reviewed = now.history[-1]["auctions"] // self.agent.lockstep if now.history else 0
        means = {
            name: np.divide(x, now.iteration - reviewed) for name, x in now.metric_sums.items()
        }
        finite = [
            np.isfinite(x).reshape(len(x), -1).all(1) for x in jax.tree.leaves((policy, means))
        ]
        diverged = now.diverged | ~np.all(finite, 0)
        returns = outcome.total_reward.mean(1)
        better = ~diverged & (self.keeps_last | (returns > now.best_return))
        means |= {"validation_return": returns, "validation_score": outcome.score.mean(1)}
        means |= self.validations(now, policy, auctions)
        entry = {name: np.where(diverged, np.nan, x).tolist() for name, x in means.items()}
        clock = {"auctions": now.iteration * self.agent.lockstep, "seconds": now.seconds}
        now.history.append(clock | entry)
        return now._replace(
            best_policy=jax.tree.map(
                lambda a, b: np.where(better, a.T, b.T).T, policy, now.best_policy
            ),
            best_return=np.where(better, returns, now.best_return),
            diverged=diverged,
            metric_sums={},
        )

    def validations(self, now: Snapshot, policies: Any, auctions: int) -> dict[str, np.ndarray]:
        """Further measures to log at each evaluation, with a value for each run."""
        return {}

    def evaluate(
        self, policies: Any, purpose: str, count: int, game: Game | None = None
    ) -> Outcome:
        """[runs, count] outcomes of greedy play, all runs on the same auctions."""
        return self.evaluator.outcomes(policies, purpose, count, game)


def _with_policy(agent: Agent, state: Any, policy: Any) -> Any:
    """Copied, since a state is donated, and its networks and their targets are one here."""
    return jax.tree.map(jnp.copy, agent.with_policy(state, policy))
