"""Hints that spare the compiled step needless work. None changes a value.

`lockstep` knows `once` and `in_any_lane` by their names.
"""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar, cast

import jax
import jax.numpy as jnp
from jax import Array
from jax.experimental.xla_metadata import set_xla_metadata

T = TypeVar("T")
F = TypeVar("F", bound=Callable[..., Any])

FEW = 8  # lanes


@jax.jit
def once(value: T) -> T:
    """`value`, computed a single time.

    On a CPU, XLA copies cheap arithmetic into every loop that reads its result, so a number that
    all seats share is worked out again for each. It drops an `optimization_barrier` before that,
    but cannot see through a call that stays a call.
    """

    def through_a_call(value: T) -> T:
        with set_xla_metadata(inlineable="false"):
            return _copy(value)

    return jax.lax.platform_dependent(value, cpu=through_a_call, default=lambda value: value)


@jax.jit
def _copy(value: T) -> T:
    return jax.tree.map(jnp.copy, value)


def traced_once(function: F) -> F:
    """For a large part of a step, which every program on arrays of these shapes then shares."""
    return cast(F, jax.jit(function))


def rarely(condition: Array, compute: Callable[[], T], otherwise: T) -> T:
    """`compute() if condition else otherwise`, skipped under `vmap` unless some lane needs it.

    A `lax.cond` on a batched condition would run both branches every time.
    """

    def choose() -> T:
        return jax.tree.map(partial(jax.lax.select, condition), compute(), otherwise)

    return jax.lax.cond(in_any_lane(condition), choose, lambda: otherwise)


def either(condition: Array | bool, usual: Callable[[], T], other: Callable[[], T]) -> T:
    """`usual() if condition else other()`. A Python boolean compiles only its own branch."""
    if isinstance(condition, bool):
        return usual() if condition else other()
    return rarely(~condition, other, usual())


def a_few_at_a_time(function: Callable[..., T]) -> Callable[..., T]:
    """Under `vmap` on a CPU, it takes small batches of lanes, whose arrays stay in the cache."""
    batched = jax.custom_batching.custom_vmap(function)

    @batched.def_vmap
    def _(size: int, mapped: list[Any], *arguments: Any) -> tuple[T, Any]:
        tree: Any
        leaves, tree = jax.tree.flatten(arguments)
        own = {at: leaves[at] for at, x in enumerate(jax.tree.leaves(mapped)) if x}

        def in_one_lane(own: dict[int, Array]) -> T:
            return function(*tree.unflatten(own.get(at, x) for at, x in enumerate(leaves)))

        few = max(n for n in range(1, FEW + 1) if size % n == 0)
        few = few if jax.default_backend() == "cpu" else size
        results = jax.lax.map(in_one_lane, own, batch_size=few)
        return results, jax.tree.map(lambda _: True, results)

    return batched


@jax.jit
def in_any_lane(condition: Array) -> Array:
    return _in_any_lane(condition)


@jax.custom_batching.custom_vmap
def _in_any_lane(condition: Array) -> Array:
    return condition


@_in_any_lane.def_vmap
def _(size: int, batched: list[bool], condition: Array) -> tuple[Array, bool]:
    return _in_any_lane(condition.any()), False
