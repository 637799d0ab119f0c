"""Evolution strategies try each change, and its opposite, on the same auction."""

import jax.numpy as jnp
from jax import Array


def gains_over_opposites(returns: Array) -> Array:
    """The first half of `returns` less the second, clipped so that no lucky auction rules."""
    changed, opposite = jnp.split(returns, 2)
    gains = changed - opposite
    return jnp.clip(gains, -3 * gains.std(), 3 * gains.std())
