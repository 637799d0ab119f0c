"""Two changes of a learner's game, for the ablation in experiments/generalisation.py."""

from collections.abc import Callable
from typing import Any, NamedTuple, get_args

import jax
import jax.numpy as jnp
from jax import Array

from fantajax.agents.policy import Policy
from fantajax.auction.bidder import View
from fantajax.auction.game import Game, Layout, Observation
from fantajax.auction.table import NOBODY
from fantajax.baselines.calls import Whom, scripted_call

I_CALLED_HIM = 28  # of encoding 4's features
MOST_CALLS = 50  # by one team, in all but a few auctions


class Wrapped(Game):
    inner: Any

    @property
    def name(self) -> str:  # type: ignore[override]
        return self.inner.name

    @property
    def layout(self) -> Layout:
        return self.inner.layout

    @property
    def steps(self) -> Array | int:
        return self.inner.steps + self.horizon - self.inner.horizon

    @property
    def mean_steps(self) -> float:
        return self.inner.mean_steps

    def blank_observation(self) -> Observation:
        return self.inner.blank_observation()

    def for_round(self, iteration: Array, learner: Callable[[Any], Any]) -> Game:
        return self.replace(inner=self.inner.for_round(iteration, learner))


class Paired(Wrapped):
    """Common random numbers: two auctions at a time have one league, truth and room."""

    key: Any = None

    @classmethod
    def of(cls, game: Game) -> "Paired":
        return cls(game.horizon, game)

    def draw(self, keys: Array) -> tuple[Game, Any]:
        (games, axes), first = self.inner.draw(keys), jnp.arange(len(keys)) & ~1
        games = jax.tree.map(
            lambda axis, x: x if axis is None else x.take(first, axis),
            axes,
            games,
            is_leaf=lambda axis: axis is None,
        )
        return self.replace(inner=games, key=keys[first]), self.replace(inner=axes, key=0)

    def start(self, key: Array) -> Any:
        return self.inner.start(self.key)

    def observe(self, state: Any) -> Observation:
        return self.inner.observe(state)

    def advance(self, state: Any, action: Array) -> tuple[Any, Array]:
        return self.inner.advance(state, action)


class Turn(NamedTuple):
    auction: Any
    to_call: Array
    done: Array
    score: Array

    @classmethod
    def before(cls, state: Any) -> "Turn":
        return cls(state, state.table.caller[0], state.done, state.score)


class WithCalls(Wrapped):
    """Its turn to call is one more step, whose actions are the scripted calls."""

    @classmethod
    def of(cls, game: Game) -> "WithCalls":
        return cls(game.horizon + MOST_CALLS, game)

    def draw(self, keys: Array) -> tuple[Game, Any]:
        games, axes = self.inner.draw(keys)
        return self.replace(inner=games), self.replace(inner=axes)

    def start(self, key: Array) -> Turn:
        return Turn.before(self.inner.start(key))

    def observe(self, state: Turn) -> Observation:
        return _as_a_call(self.inner.observe(state.auction), state.to_call)

    def advance(self, state: Turn, action: Array) -> tuple[Turn, Array]:
        game, seating = self.inner, state.auction.seating
        player = jnp.where(state.to_call, scripted_call(game.view(state.auction), action), NOBODY)
        seating = seating._replace(auction_state=game.auction.call(seating.auction_state, player))
        called = Turn(state.auction._replace(seating=seating), jnp.bool_(False), *state[2:])
        sold, reward = game.advance(state.auction, action)
        after = jax.tree.map(lambda *x: jnp.where(state.to_call, *x), called, Turn.before(sold))
        return after, reward * ~state.to_call


class CallingPolicy(Policy):
    """One that was trained `WithCalls`."""

    def call(self, view: View, private: Any) -> Array:
        seen = _as_a_call(self.encoder.observe(view), jnp.bool_(True))
        return scripted_call(view, self.agent.greedy(self.weights, seen))


def _as_a_call(seen: Observation, to_call: Array) -> Observation:
    """It sees the best projected player, and a 2 for having called him."""
    calls = jnp.arange(len(seen.mask)) < len(get_args(Whom))
    features = seen.features.at[I_CALLED_HIM].add(to_call)
    return Observation(features, jnp.where(to_call, calls, seen.mask))
