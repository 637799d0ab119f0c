"""The interface that every game offers to agents."""

from collections.abc import Callable
from typing import Any, ClassVar, NamedTuple

import jax
import jax.numpy as jnp
from flax import struct
from jax import Array
from jaxtyping import Bool, Float

from fantajax.arrays.pytree import Node
from fantajax.arrays.shapes import Key, Number, Scalar
from fantajax.errors import UserError


class Layout(NamedTuple):
    """`globals` features, then for each set `count` items of `width` features, item by item.

    An item's first feature is 1 if it is present, and 0 if it is padding. Features after the last
    set are global too, so `Layout()` describes any observation that has no sets.
    """

    globals: int = 0
    sets: tuple[tuple[int, int], ...] = ()  # (count, width)
    potential: int | None = None  # the feature that estimates the rewards to come, if one does

    def split(self, features: Array) -> tuple[Array, list[Array]]:
        """The global features, and each set as [..., count, width]."""
        described = self.globals + sum(count * width for count, width in self.sets)
        if described > features.shape[-1]:
            raise UserError(
                f"the encoding's layout describes {described} features, "
                f"and the observation has {features.shape[-1]}"
            )
        start, sets = self.globals, []
        for count, width in self.sets:
            block = features[..., start : start + count * width]
            sets.append(block.reshape(*features.shape[:-1], count, width))
            start += count * width
        return jnp.concatenate([features[..., : self.globals], features[..., start:]], -1), sets

    def join(self, global_features: Array, sets: list[Array]) -> Array:
        """The inverse of `split`."""
        before, after = global_features[..., : self.globals], global_features[..., self.globals :]
        blocks = [items.reshape(*items.shape[:-2], -1) for items in sets]
        return jnp.concatenate([before, *blocks, after], -1)


class Observation(NamedTuple):
    features: Float[Array, "*batch features"]
    mask: Bool[Array, "*batch actions"]  # the legal discrete ones; 0, the pass, always is

    @property
    def has_choice(self) -> Array:
        return self.mask[..., 1:].any(-1)


class Step(NamedTuple):
    state: Any
    observation: Observation
    reward: Array
    done: Array


class Game(Node):
    """A pytree: pass it to jitted functions as an argument, and other pools reuse the code.

    A state has `done` and `score`. A finished one is absorbing: no reward, and only the pass.
    """

    name: ClassVar[str]
    dynamics: ClassVar[int] = 1  # results of different dynamics are never pooled
    encoding: ClassVar[int] = 1  # of observations and actions, which a saved policy relies on

    horizon: int = struct.field(pytree_node=False)  # no episode takes more steps

    @property
    def layout(self) -> Layout:
        """Which of an observation's features form sets."""
        return Layout()

    @property
    def steps(self) -> Array | int:
        """No episode of this round of training takes more; at most `horizon`."""
        return self.horizon

    @property
    def mean_steps(self) -> float:
        """`steps`, over all rounds."""
        return self.horizon

    def for_round(self, iteration: Array, learner: Callable[[Any], Any]) -> "Game":
        """The game of one round of training. `learner(encoder)` is the learner as a bidder."""
        return self

    def start(self, key: Key) -> Any:
        raise NotImplementedError

    def observe(self, state: Any) -> Observation:
        raise NotImplementedError

    def advance(self, state: Any, action: Scalar) -> tuple[Any, Scalar]:
        """The next state and the reward."""
        raise NotImplementedError

    def recount(self, state: Any, action: Scalar, after: Any) -> Any:
        """What people may want to know of one step."""
        return None

    def score(self, state: Any) -> Scalar:
        return state.score

    def cost(self, state: Any) -> Scalar:
        return jnp.float32(0)

    def draw(self, keys: Array) -> tuple["Game", Any]:
        """The games to play and their axes, -1 or None. Only a mixture has one for each key."""
        return self, None

    def reset(self, key: Key) -> tuple[Any, Observation]:
        state = self.start(key)
        return state, self.observe(state)

    def step(self, state: Any, action: Number) -> Step:
        """An integer action picks a discrete bid; a float in [-1, 1] is a continuous one."""
        state, reward = self.advance(state, jnp.asarray(action))
        return Step(state, self.observe(state), reward, state.done)

    def blank_observation(self) -> Observation:
        """Zeros in the shape of an observation."""
        shapes = _first_observation.eval_shape(self, jax.random.key(0))
        return jax.tree.map(lambda x: jnp.zeros(x.shape, x.dtype), shapes)


@jax.jit  # so that it is traced once for games of one shape
def _first_observation(game: Game, key: Array) -> Observation:
    return game.reset(key)[1]


def is_discrete(action: Array) -> bool:
    return jnp.issubdtype(action.dtype, jnp.integer)
