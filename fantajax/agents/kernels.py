"""Standard operations, in the forms that XLA runs fastest on a CPU."""

import math
from typing import Any

import jax
import jax.numpy as jnp
import optax
from jax import Array

from fantajax.arrays import hash_rng

# Compiler options for programs that run for far less time than they take to optimise.
QUICK_COMPILE: dict[str, Any] = {"xla_backend_optimization_level": 0}


def uniform(key: Array, shape: tuple[int, ...]) -> Array:
    """Between 0 and 1, and never either: one kernel, where `jax.random` launches eighty."""
    places = jnp.arange(math.prod(shape)).reshape(shape)
    bits = hash_rng.bits(hash_rng.salt_of(key), hash_rng.Stream.EXPLORATION, places)
    return ((bits >> 9).astype(jnp.int32) + 0.5) * 2.0**-23


def normal(key: Array, shape: tuple[int, ...]) -> Array:
    return 2**0.5 * jax.lax.erf_inv(2 * uniform(key, shape) - 1)


@jax.custom_jvp
def relu(x: Array) -> Array:
    """Its gradient is a product, since a selection in place is not vectorised."""
    return jnp.maximum(x, 0)


@relu.defjvp
def _relu_jvp(primals: tuple[Array], tangents: tuple[Array]) -> tuple[Array, Array]:
    output = relu(*primals)
    return output, tangents[0] * jnp.sign(output)


def clip_by_global_norm(max_norm: Array | float) -> optax.GradientTransformation:
    """As optax's, whose sum over a whole matrix is not vectorised."""

    def squared_norm(x: Array) -> Array:
        return (x**2 @ jnp.ones(x.shape[1]) if x.ndim == 2 else x**2).sum()

    def clip(grads: Any, params: Any) -> Any:
        norm = jnp.sqrt(sum(map(squared_norm, jax.tree.leaves(grads))))
        return optax.tree.scale(jnp.minimum(max_norm / norm, 1), grads)

    return optax.stateless(clip)
