"""Networks and action choices that agents share."""

from dataclasses import dataclass
from typing import Literal

import chex
import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from fantajax.agents.scalers import Scaler as Scaler  # a released import path
from fantajax.agents.torsos import Torso, dense, mlp
from fantajax.auction.game import Layout

Head = Literal["ladder", "duelling", "plain"]

# A state's value is far larger than the gaps between its actions, so each has its own unit.
VALUE_UNIT = 4.0
ADVANTAGE_UNIT = 0.025


@dataclass(frozen=True)
class Layers:
    """A torso on one layout of features."""

    torso: Torso
    layout: Layout

    def __call__(self, features: Array, hidden: tuple[int, ...]) -> Array:
        return self.torso(features, hidden, self.layout)


RELU_LAYERS = Layers(mlp, Layout())


class MLP(nn.Module):
    """Hidden layers, then a linear one that starts near zero."""

    hidden: tuple[int, ...]
    outputs: int
    layers: Layers = RELU_LAYERS

    @nn.compact
    def __call__(self, x: Array) -> Array:
        x = self.layers(x, self.hidden)
        return dense(self.outputs, gain=0.01)(x)


class QNetwork(nn.Module):
    """Action values, and the advantages in them (0 for the `plain` head).

    `duelling` adds advantages to a state value. They share no layer, or the value's gradient would
    drown theirs. `ladder` also builds each advantage on that of the bid below, since a higher bid
    wins whatever the lower would have won.
    """

    hidden: tuple[int, ...]
    actions: int
    head: Head
    layers: Layers = RELU_LAYERS

    @nn.compact
    def __call__(self, features: Array) -> tuple[Array, Array]:
        if self.head == "plain":
            values = MLP(self.hidden, self.actions, self.layers)(features)
            return values, jnp.zeros_like(values)
        value = VALUE_UNIT * MLP(self.hidden, 1, self.layers, name="value")(features)
        narrow = self.hidden[-1:] * len(self.hidden)
        tower = MLP(narrow, self.actions, self.layers, name="advantages")
        advantages = ADVANTAGE_UNIT * tower(features)
        if self.head == "ladder":
            advantages = advantages @ np.tri(self.actions, dtype=np.float32).T
        return value + advantages, advantages


def value_taken(outputs: tuple[Array, Array], action: Array, chances: Array) -> Array:
    """From a `QNetwork`'s outputs, the value of the action taken, to regress on a target.

    Advantages get only the part of the gradient that tells the action from those that might have
    been drawn with `chances`. Otherwise an error in the state's value would leak into the action
    that is mostly taken, and pass for an advantage.
    """
    values, advantages = outputs
    chex.assert_equal_shape([values, advantages, chances])
    return centre_gradient(pick(values, action), (chances * advantages).sum(-1))


def centre_gradient(value: Array, baseline: Array) -> Array:
    """`value` as it is, with the gradient of `value - baseline`."""
    return value - (baseline - jax.lax.stop_gradient(baseline))


def best_legal(values: Array, mask: Array) -> Array:
    """The first legal action of the highest value; two reductions outrun `argmax` on a CPU."""
    values = jnp.where(mask, values, -jnp.inf)
    beaten = values < values.max(-1, keepdims=True)
    return jnp.where(beaten | ~mask, mask.shape[-1] - 1, jnp.arange(mask.shape[-1])).min(-1)


def pick(values: Array, index: Array) -> Array:
    """`values[..., index]`, with a gradient that needs no scatter."""
    return jnp.where(jnp.arange(values.shape[-1]) == index[..., None], values, 0).sum(-1)


def sample(weights: Array, uniform: Array) -> Array:
    """An index drawn in proportion to `weights`, from one uniform number in [0, 1)."""
    cumulative = weights @ np.triu(np.ones((weights.shape[-1],) * 2, np.float32))
    beyond = cumulative > uniform[..., None] * cumulative[..., -1:]
    return best_legal(-cumulative, beyond & (weights > 0))


def epsilon_greedy(best: Array, mask: Array, epsilon: Array, reach: Array | float) -> Array:
    """Each action's chance. Exploring, a legal bid is `reach` times as likely as the one below."""
    actions = jnp.arange(mask.shape[-1])
    weights = mask * jnp.exp(actions * jnp.log(reach))
    greedy = actions == best[..., None]
    return (1 - epsilon) * greedy + epsilon * weights / weights.sum(-1, keepdims=True)
