"""What keeps the tests' time in JAX short."""

from functools import partial

import jax

from fantajax import baselines
from fantajax.baselines import dp
from fantajax.training import steps
from fantajax.training.devices import Lanes

# For the few programs that would run, unoptimised, for longer than they take to optimise.
optimised_jit = partial(jax.jit, compiler_options={"xla_backend_optimization_level": 1})


def remembering(function, key_of):
    known = {}

    def recall(*arguments, **options):
        key = key_of(*arguments, **options)
        if key not in known:
            known[key] = function(*arguments, **options)
        return known[key]

    return recall


def contents(tree):
    leaves, structure = jax.tree.flatten(tree)
    return structure, *(jax.device_get(x).tobytes() for x in leaves)


def work_of(function):
    """Each Trainer binds its blank observation anew."""
    if isinstance(function, partial) and function.func is steps.init:
        return steps.init, contents(function.keywords)
    return function


def share_work():
    """What would give the same result in many tests is done once in each process."""
    # Each Trainer makes its own `jit`s, which would trace and lower the same programs again.
    Lanes.map = remembering(
        Lanes.map,
        lambda lanes, function, *more, **options: (
            lanes.mesh,
            work_of(function),
            str((more, options)),
        ),
    )
    baselines.solve_sealed = remembering(dp.solve_sealed, contents)
    dp.induct = optimised_jit(dp.induct, static_argnums=3)
