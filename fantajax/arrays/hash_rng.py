"""Cheap random numbers for the inside of an auction.

On a CPU, `jax.random` would be most of a step. So `reset` draws 64 bits from its key, and each
later number is a hash of those bits, a stream and an index: no state, and nothing drawn unused.
"""

from enum import IntEnum
from functools import partial

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array


class Stream(IntEnum):
    ORDER = 1
    NEWS = 2
    NOISE = 3
    TIES = 4
    TASTE = 5
    STYLE = 6
    TURNS = 7
    CUSHION = 8
    SEATS = 9
    ROOM = 10
    GOSSIP = 11
    TRUTH = 12
    EXPLORATION = 13


def roll(key: Array) -> Array:
    """The salt of one auction."""
    return jax.random.bits(key, (2,), jnp.uint32)


def key_of(salt: Array) -> Array:
    """The salt as a key, for parts that may draw either way."""
    return jax.random.wrap_key_data(salt, impl="threefry2x32")


def salt_of(key: Array) -> Array:
    return jax.random.key_data(key)[:2]


@partial(jax.jit, static_argnums=1)  # so that each shape is traced once
def bits(salt: Array, stream: Stream, index: Array) -> Array:
    """32 random bits for each index below 2**24."""
    return _mix(_mix((index.astype(jnp.uint32) | np.uint32(stream << 24)) ^ salt[0]) + salt[1])


def uniform(salt: Array, stream: Stream, index: Array) -> Array:
    return (bits(salt, stream, index) >> 8).astype(jnp.int32) * 2.0**-24


@partial(jax.jit, static_argnums=1)
def normal(salt: Array, stream: Stream, index: Array) -> Array:
    """Mean 0 and variance 1: the sum of four random bytes, a bell cut at 3.5 deviations."""
    word = bits(salt, stream, index)
    total = (word & 255) + (word >> 8 & 255) + (word >> 16 & 255) + (word >> 24)
    return (total.astype(jnp.int32) - 510) * (3 / (256**2 - 1)) ** 0.5


def priorities(salt: Array, stream: Stream, draw: Array | int, teams: int) -> Array:
    """Distinct random numbers, one for each of at most 16 teams."""
    team = jnp.arange(teams)
    return (bits(salt, stream, draw * 16 + team) >> 5).astype(jnp.int32) * 16 + team


def _mix(x: Array) -> Array:
    # The constants are those of Chris Wellons's "lowbias32".
    x = (x ^ x >> 16) * np.uint32(0x7FEB352D)
    x = (x ^ x >> 15) * np.uint32(0x846CA68B)
    return x ^ x >> 16
