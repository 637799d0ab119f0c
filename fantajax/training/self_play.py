"""Training among other learners: self-play, and the best response that tests its result.

Every run meets its own networks only, so a seed's result does not depend on the others'.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from fantajax.agents import Agent
from fantajax.arrays import hash_rng
from fantajax.arrays.hash_rng import Stream
from fantajax.auction.bidder import Bidder
from fantajax.auction.game import Game
from fantajax.auction.play import Outcome
from fantajax.auction.seating import Occupant
from fantajax.games.mixture import Mixture
from fantajax.runs.checkpoint import Snapshot
from fantajax.runs.policy import Policy
from fantajax.training import steps
from fantajax.training.evaluator import Evaluator
from fantajax.training.loop import Trainer

GENERATIONS = 8  # each but the first starts with a snapshot, and trains a best response to it
MEMBERS = 2 * GENERATIONS - 3  # the last best response comes too late to be met
CURRENT_SHARE = 0.5  # of the iterations, those whose network is the learner as it is now
RESPONSE_EVERY = 2  # the best response trains at one iteration in this many
_ROOM_DRAWS = np.array([16, 17], np.int32)  # in `Stream.SEATS`, past those of the seats themselves


class Mix(NamedTuple):
    """The shares of auctions that have visitors; the rest are the game's own rooms."""

    network: Any
    baselines: Any
    least_seats: Any  # a visitor holds a share of the rivals' seats from this up


POPULATION = Mix(*np.array([0.5, 0.25, 0], np.float32))
ALL_NETWORKS = Mix(*np.array([1, 0, 1], np.float32))


class Visitor(Occupant):
    """An occupant who comes only to the auctions whose own draw falls within its `chance`."""

    least_seats: Any = 0.0

    def put(self, own: Array, by_team: Array, salt: Array) -> Array:
        room, fullness = hash_rng.uniform(salt, Stream.SEATS, jnp.asarray(_ROOM_DRAWS))
        comes = (self.chance[0] <= room) & (room < self.chance[1])
        share = self.least_seats + 1.25 * fullness  # so a fifth of its tables are all its own
        return Occupant(self.bidder, self.seats, (0.0, comes * share)).put(own, by_team, salt)


def with_visitors(
    game: Any, agent: Agent, weights: Any, baselines: tuple[Bidder, ...], mix: Mix
) -> Game:
    """The game or mixture, with a network or one of the baselines in some rivals' seats."""
    one = game.game(0) if isinstance(game, Mixture) else game
    seats = jnp.arange(1, one.auction.seats)
    visitors: list[tuple[Bidder, Any]] = [(Policy(agent, weights, one.encoder), (0.0, mix.network))]
    for index, bidder in enumerate(baselines):
        low, high = (mix.network + mix.baselines * x / len(baselines) for x in (index, index + 1))
        visitors.append((bidder, (low, high)))
    occupants = tuple(
        Visitor(x, seats, chance, least_seats=mix.least_seats) for x, chance in visitors
    )
    if isinstance(game, Mixture):
        return game.replace(occupants=(*game.occupants, *occupants))
    return game.replace(
        opponents=game.opponents.replace(occupants=(*game.opponents.occupants, *occupants))
    )


class _AmongNetworks(Trainer):
    """Its compiled programs take, for each run, the weights of the network that it meets."""

    def __init__(
        self,
        agents: Sequence[Agent],
        seeds: Sequence[int],
        game: Game,
        baselines: tuple[Bidder, ...] = (),
        evaluator: Evaluator | None = None,
    ) -> None:
        self.baselines = jax.device_get(baselines)
        super().__init__(agents, seeds, game, evaluator)
        self._among = Evaluator(agents, self.evaluator.game, _evaluate_among)

    def _trace_exploring(self, agent: Agent, seed: Array, state: Any, *when: Any) -> Any:
        self.baselines = self.shifts.lanes.share(self.baselines)
        own, shared = (agent, seed, state, self.agent.policy(state)), (self.game, self.baselines)
        return self.shifts.lanes.map(_explore, 4).trace(*own, *shared, POPULATION, *when)

    def _learn(
        self, state: list[Any], networks: list[Any], mix: Mix, stage: int, progress: float
    ) -> tuple[list[Any], Any]:
        shared = (self.game, self.baselines, mix, np.int32(stage), np.float32(progress))
        turns = zip(self.agents, self.seeds, state, networks, strict=True)
        after, metrics = zip(*(self._iterate(*x, *shared) for x in turns), strict=True)
        return list(after), self.shifts.gather(metrics)

    def evaluate_among(
        self, policies: Any, networks: Any, purpose: str, count: int, game: Game | None = None
    ) -> Outcome:
        """Each run's policy, with its network in every other seat."""
        return self._among.outcomes((policies, networks), purpose, count, game)


class BestResponse(_AmongNetworks):
    """Fresh learners, each among copies of one of the `targets`, which have an axis of runs."""

    def __init__(
        self, agents: Sequence[Agent], seeds: Sequence[int], game: Game, targets: Any
    ) -> None:
        # No learner has a negative seed, so these share no draw with their targets.
        super().__init__(agents, [-1 - seed for seed in seeds], game)
        self.targets, self._targets = targets, self.shifts.spread(targets)

    def iterate(self, state: list[Any], iteration: int, iterations: int) -> tuple[list[Any], Any]:
        return self._learn(state, self._targets, ALL_NETWORKS, iteration, iteration / iterations)

    def evaluate(
        self, policies: Any, purpose: str, count: int, game: Game | None = None
    ) -> Outcome:
        return self.evaluate_among(policies, self.targets, purpose, count, game)


class Contest(NamedTuple):
    """One run's state in self-play."""

    learner: Any
    response: Any  # a second learner, which plays against `target` alone
    target: Any  # the learner's policy as this generation began
    members: Any  # [MEMBERS] policies: a snapshot, the best response to it, the next snapshot...


class SelfPlay(_AmongNetworks):
    """Opponents keep changing, so no validation can pick a best policy: a run keeps its last."""

    learners = 2
    keeps_last = True

    def __init__(
        self,
        agents: Sequence[Agent],
        seeds: Sequence[int],
        game: Game,
        baselines: tuple[Bidder, ...] = (),
        evaluator: Evaluator | None = None,
    ) -> None:
        super().__init__(agents, seeds, game, baselines, evaluator)
        lanes, self.seed_numbers = self.shifts.lanes, list(seeds)
        self._open, self._draw = lanes.map(_open_contest, 2), lanes.map(_member, 3)
        self._renew = lanes.map(_next_generation, 2)

    def first_state(self, policies: Any = None) -> list[Contest]:
        return list(map(self._open, self.agents, super().first_state(policies)))

    def policies(self, state: list[Contest]) -> Any:
        return super().policies([x.learner for x in state])

    def iterate(self, state: list[Any], iteration: int, iterations: int) -> tuple[list[Any], Any]:
        generation, progress = _generation(iteration, iterations), iteration / iterations
        if iteration and generation > _generation(iteration - 1, iterations):
            turns = zip(self.agents, state, strict=True)
            state = [self._renew(*turn, np.int32(generation)) for turn in turns]

        stored = max(2 * generation - 1, 0)
        picks = np.array([_pick(seed, iteration, stored) for seed in self.seed_numbers], np.int32)
        networks = list(map(self._draw, self.agents, state, self.shifts.spread(picks)))
        learners = [x.learner for x in state]
        learners, metrics = self._learn(learners, networks, POPULATION, iteration, progress)

        responses = [x.response for x in state]
        if generation and iteration % RESPONSE_EVERY == 0:
            targets, stage = [x.target for x in state], -2 - iteration  # draws of its own
            responses, _ = self._learn(responses, targets, ALL_NETWORKS, stage, progress)
        state = [
            x._replace(learner=learner, response=response)
            for x, learner, response in zip(state, learners, responses, strict=True)
        ]
        return state, metrics | {"population": np.full(len(picks), stored)}

    def validations(self, now: Snapshot, policies: Any, auctions: int) -> dict[str, np.ndarray]:
        def score(own: Any, others: Any) -> Any:
            return self.evaluate_among(own, others, "validation", auctions).score.mean(1)

        responses = super().policies([x.response for x in now.state])
        targets = self.shifts.gather(x.target for x in now.state)
        return {
            "score_among_copies": score(policies, policies),
            "response_gain": score(responses, targets) - score(targets, targets),
        }


def _generation(iteration: int, iterations: int) -> int:
    return iteration * min(GENERATIONS, iterations) // iterations


def _pick(seed: int, iteration: int, stored: int) -> int:
    """One of the stored members, or -1 for the learner itself."""
    rng = np.random.default_rng([seed, iteration])
    return -1 if not stored or rng.random() < CURRENT_SHARE else int(rng.integers(stored))


def _explore(
    agent: Agent,
    seed: Array,
    state: Any,
    weights: Any,
    game: Game,
    baselines: tuple[Bidder, ...],
    mix: Mix,
    *when: Array,
) -> Any:
    return steps.explore(
        agent, seed, state, with_visitors(game, agent, weights, baselines, mix), *when
    )


def _evaluate_among(
    agent: Agent, policies: tuple[Any, Any], game: Game, key_data: Array
) -> steps.Watched:
    policy, weights = policies
    game = with_visitors(game, agent, weights, (), ALL_NETWORKS)
    return steps.evaluate(agent, policy, game, jax.random.wrap_key_data(key_data))


def _copy(tree: Any) -> Any:
    """A learner's arrays are donated at its next iteration, so nothing else may share them."""
    return jax.tree.map(jnp.copy, tree)


def _open_contest(agent: Agent, learner: Any) -> Contest:
    policy = agent.policy(learner)
    members = jax.tree.map(lambda x: jnp.stack([x] * MEMBERS), policy)
    return Contest(learner, _copy(learner), _copy(policy), members)


def _member(agent: Agent, contest: Contest, pick: Array) -> Any:
    current = agent.policy(contest.learner)
    return jax.tree.map(
        lambda own, all_: jnp.where(pick < 0, own, all_[pick]), current, contest.members
    )


def _next_generation(agent: Agent, contest: Contest, generation: Array) -> Contest:
    """Store the response and the learner. The next response starts from the learner's state."""
    snapshot, at = agent.policy(contest.learner), 2 * (generation - 1)

    def store(members: Array, response: Array, own: Array) -> Array:
        # The first generation has no response: the snapshot is written over it.
        return members.at[jnp.maximum(at - 1, 0)].set(response).at[at].set(own)

    members = jax.tree.map(store, contest.members, agent.policy(contest.response), snapshot)
    return Contest(contest.learner, _copy(contest.learner), _copy(snapshot), members)
