"""`jax.random`'s own numbers, in fewer kernels on a CPU.

There JAX runs the rounds of Threefry (Salmon et al. 2011) as a loop. Each draw then takes some
twenty kernels to compile, and a hundred launches to run.
"""

import numpy as np
from jax import Array
from jax.extend.random import threefry2x32_p
from jax.interpreters import mlir

from fantajax.arrays.compile_hints import once

ROTATIONS = (13, 15, 26, 6, 17, 29, 16, 24)
PARITY = np.uint32(0x1BD11BDA)


def threefry(first_key: Array, second_key: Array, left: Array, right: Array) -> tuple[Array, Array]:
    keys = first_key, second_key, first_key ^ second_key ^ PARITY
    left, right = left + first_key, right + second_key
    for turn in range(20):
        left, bits = left + right, ROTATIONS[turn % 8]
        right = left ^ (right << bits | right >> (32 - bits))
        if turn % 4 == 3:
            done = turn // 4 + 1
            left, right = left + keys[done % 3], right + keys[(done + 1) % 3] + np.uint32(done)
    return once((left, right))


def unroll_on_cpu() -> None:
    """For every program that this process compiles from now on."""
    mlir.register_lowering(threefry2x32_p, mlir.lower_fun(threefry), platform="cpu")
