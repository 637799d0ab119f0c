from functools import partial

import jax
import jax.numpy as jnp
import numpy as np
import pytest

from fantajax.arrays.compile_hints import once, rarely
from fantajax.arrays.lockstep import in_lockstep, vmap_last

LANES = 5
RNG = np.random.default_rng(0)
TABLES = RNG.normal(size=(LANES, 7, 3, 5)).astype(np.float32)  # one axis is as long as the lanes
PLACES = np.array([[0, 2], [6, 1], [-1, -2], [9, 4], [-12, 0]], np.int32)  # some out of bounds
SHARED = jnp.asarray(RNG.normal(size=(7, 5)), jnp.float32)


def summing(table, places):
    def add(carry, row):
        total, count, unchanged = carry
        return (total + row * places[0], count + 1, unchanged), (total.max(), SHARED[0], row)

    return jax.lax.scan(add, (jnp.zeros((3, 5)), 0, places), table, reverse=True)


CASES = {
    "arithmetic": lambda x, at: (jnp.where(x > at[0], x * SHARED[:, None], 1.5), jnp.float32(2)),
    "shapes": lambda x, at: (x.T.reshape(5, -1), x[:, None, 1], jnp.stack([x[0, 0], SHARED[0]], 1)),
    "joins": lambda x, at: jnp.concatenate([x[:, 0], SHARED, jnp.pad(x[0], ((1, 0), (0, 0)))]),
    "one place": lambda x, at: (x[at[0]], x[:, at[1]], x[at[0], 1, at[1]], SHARED[at[0]]),
    "many places": lambda x, at: (x[at], x[:, at], x[at, at[::-1]], SHARED[at], x[at[:, None]]),
    "fixed places": lambda x, at: (x[jnp.array([3, 0])], x[..., jnp.array([[4, 0], [1, 1]])]),
    "filled": lambda x, at: (x.at[at].get(mode="fill", fill_value=7), x.at[at].get(mode="clip")),
    "a window": lambda x, at: jax.lax.dynamic_slice(x, (at[0], 0, at[1]), (2, 3, 1)),
    "along an axis": lambda x, at: jnp.take_along_axis(x[:2, 0], at[:, None] % 5, 1),
    "products": lambda x, at: (
        x[0, 0] @ SHARED.T,
        x[:, 0, 0] @ SHARED,
        x[0] @ x[1].T,
        x[0] @ SHARED.T,
    ),
    "no rule": lambda x, at: (jnp.sort(x, 0), x.at[at[1]].set(0), x.argmax(1), x.cumsum(2)),
    "one row set": lambda x, at: (x.at[:, at[1], at[0]].set(x[:, 0, 0]), SHARED.at[at[0]].set(1)),
    "whole numbers set": lambda x, at: (9e3 * x).astype(jnp.int16).at[:, at[1]].set(-32000),
    "whole numbers sorted": lambda x, at: [
        jnp.sort((3 * x).astype(jnp.int32).ravel()[:count]) for count in (1, 2, 7, 64, 105)
    ],
    "sums that differ in a constant": lambda x, at: (
        *(1 / (at * zero) for zero in (0.0, -0.0)),
        *(x.sum(axis) + k for axis in (0, 1, 0) for k in (1, 2)),
        *(jax.jit(jnp.add)(at, k) for k in (1, 1.0, True, 2)),
    ),
    "keys": lambda x, at: jax.random.normal(jax.random.fold_in(jax.random.key(1), at[0]), (3,)),
    "hints": lambda x, at: rarely(at[0] > 0, lambda: once((x.sum(), at)), (x[0, 0, 0], -at)),
    "branches": lambda x, at: jax.lax.cond(at[0] > 0, jax.nn.relu, jnp.negative, x),
    "a scan": summing,
    "a loop": lambda x, at: jax.lax.fori_loop(0, at[0], lambda i, y: y + i, x),
}


@pytest.mark.parametrize("name", CASES)
def test_it_gives_what_vmap_gives(name):
    @jax.jit
    def both(*arguments):
        return in_lockstep(CASES[name], *arguments), jax.vmap(CASES[name])(*arguments)

    ours, usual = map(jax.tree.leaves, both(TABLES, PLACES))
    for own, expected in zip(ours, usual, strict=True):
        np.testing.assert_allclose(own, expected, rtol=1e-5, atol=1e-6, strict=True)


def test_the_axes_are_as_given_and_the_results_have_theirs_last():
    scaled = vmap_last(lambda x, y: x["by"] * x["row"] + y, ({"by": None, "row": -1}, 0))
    rows = np.arange(6.0).reshape(3, 2)
    assert scaled({"by": 2, "row": rows}, np.array([0, 100])).tolist() == [
        [0, 102],
        [4, 106],
        [8, 110],
    ]


def test_a_repeated_sum_is_traced_once():
    def twice(x, at):
        return jnp.exp(x[at[0]]) * jnp.exp(x[at[0]])

    assert str(jax.make_jaxpr(partial(in_lockstep, twice))(TABLES, PLACES)).count("= exp") == 1


def test_what_is_rare_stays_a_branch_under_a_further_vmap():
    def step(x):
        return rarely(x > 0, lambda: jnp.sin(x), x)

    seeds = jax.vmap(lambda x: in_lockstep(step, x))
    assert "cond[" in str(jax.make_jaxpr(seeds)(jnp.zeros((2, 3))))
    np.testing.assert_allclose(seeds(jnp.array([[-1.0, 1.0]])), [[-1, np.sin(1)]], rtol=1e-6)


def test_a_gradient_passes_through_with_its_own_rules():
    halved = jax.custom_jvp(lambda x: x)
    halved.defjvp(lambda primals, tangents: (primals[0], tangents[0] / 2))
    loss = lambda x: in_lockstep(lambda row: halved(row)[1] ** 2, x).sum()  # noqa: E731
    assert jax.jit(jax.grad(loss))(jnp.array([[1.0, 2], [3, 4]])).tolist() == [[0, 2], [0, 4]]
