"""Greedy play by the policies of many runs, all on the same auctions."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import jax
import numpy as np
from jax import Array

from fantajax.agents import Agent
from fantajax.auction.game import Game
from fantajax.auction.play import Outcome, auction_keys
from fantajax.training import steps
from fantajax.training.devices import Shifts, compile_soon

EVALUATION_BATCH = 64  # auctions a seed plays in lockstep when it is scored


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
        self._agent = agents[0].observing(game)
        self._agents = self.shifts.spread_agents([agent.observing(game) for agent in agents])
        self._game, self._play = self.shifts.lanes.share(game), self.shifts.lanes.map(play, 2)

    def compile_soon(self) -> None:
        """So that the compiler is at work while Python prepares the training."""
        agent, lanes, blank = self._agent, self.shifts.lanes, self.game.blank_observation()
        policy = jax.eval_shape(lambda: agent.policy(agent.init(jax.random.key(0), blank)))
        policies = jax.tree.map(lambda x: x.update(shape=(lanes.size, *x.shape)), policy)
        [keys] = _batches("validation", 1)
        compile_soon(self._play.lower(self._agents[0], lanes.shapes_of(policies), self._game, keys))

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
        turns = list(zip(self._agents, self.shifts.spread(policies), strict=True))
        for batch in _batches(purpose, count):
            yield [self._play(*turn, game, batch) for turn in turns]


def _batches(purpose: str, count: int) -> list[np.ndarray]:
    """The data of the keys of at least `count` auctions."""
    batches = -(-count // EVALUATION_BATCH)
    keys = jax.random.key_data(auction_keys(0, purpose, batches * EVALUATION_BATCH))
    return np.split(np.asarray(keys), batches)
