"""Greedy play by the policies of many runs, all on the same auctions."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import Any

import jax
import numpy as np
from jax import Array

from fantajax.agents import Agent
from fantajax.auction.game import Game
from fantajax.auction.play import Outcome, auction_keys
from fantajax.training import steps
from fantajax.training.devices import Shifts, compile_soon, stack_agents

EVALUATION_BATCH = 64  # auctions a seed plays in lockstep when it is scored
USUAL_KEYS = 1024  # drawn even for fewer auctions, since each count compiles


def _play_alone(agent: Agent, policy: Any, game: Game, key_data: Array) -> steps.Watched:
    return steps.evaluate(agent, policy, game, jax.random.wrap_key_data(key_data))


class Evaluator:
    """One compiled program validates, scores and records behaviour, in `game` unless told another.

    `play(agent, policy, game, key_data)` plays a batch of auctions for one run.
    """

    def __init__(
        self, agents: Sequence[Agent], game: Game, play: Callable[..., Any] = _play_alone
    ) -> None:
        self.game, self.shifts = game, Shifts(len(agents), EVALUATION_BATCH * game.horizon)
        self._agents = agents
        self._game, self._play = self.shifts.lanes.share(game), self.shifts.lanes.map(play, 2)

    def compile_soon(self) -> None:
        """So that the compiler is at work while Python prepares the training."""
        agent, blank = self._agents[0].observing(self.game), self.game.blank_observation()
        policy = jax.eval_shape(lambda: agent.policy(agent.init(jax.random.key(0), blank)))
        own = self.shifts.lanes.shapes_for((jax.tree.map(np.float32, agent), policy))
        compile_soon(self._play.lower(*own, self._game, _batches("validation", 1)[0]))

    @cached_property
    def _agents_by_shift(self) -> list[Any]:
        return self.shifts.spread(stack_agents(self._agents).observing(self.game))

    def outcomes(
        self, policies: Any, purpose: str, count: int, game: Game | None = None
    ) -> Outcome:
        """[runs, count], for `policies` with an axis of runs."""
        batches = self._turns(policies, purpose, count, game)
        parts = [self.shifts.gather(x.outcome for x in turns) for turns in batches]
        return jax.tree.map(lambda *x: np.hstack(x)[:, :count], *parts)

    def watch(self, policies: Any, game: Game) -> steps.Watched:
        """By run, every lot of the first validation auctions."""
        [turns] = self._turns(policies, "validation", 1, game)
        return self.shifts.gather(turns)

    def _turns(
        self, policies: Any, purpose: str, count: int, game: Game | None
    ) -> Iterator[list[steps.Watched]]:
        """Batch by batch, the result of each shift."""
        game = self._game if game is None else self.shifts.lanes.share(game)
        turns = list(zip(self._agents_by_shift, self.shifts.spread(policies), strict=True))
        for batch in _batches(purpose, count):
            yield [self._play(*turn, game, batch) for turn in turns]


def _batches(purpose: str, count: int) -> list[np.ndarray]:
    """The data of the keys of at least `count` auctions."""
    batches = -(-count // EVALUATION_BATCH)
    keys = auction_keys(0, purpose, max(batches * EVALUATION_BATCH, USUAL_KEYS))
    return np.split(np.asarray(jax.random.key_data(keys))[: batches * EVALUATION_BATCH], batches)
