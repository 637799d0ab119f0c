import jax
import jax.numpy as jnp
import numpy as np

from fantajax.arrays.compile_hints import a_few_at_a_time, once, rarely


def test_once_changes_no_value_type_or_gradient():
    def f(x):
        doubled, positive = once((2 * x, x > 0))
        return jnp.where(positive, doubled**2, 0)

    x = jnp.array([-1.0, 0.5, 3.0])
    np.testing.assert_array_equal(f(x), [0, 1, 36])
    np.testing.assert_array_equal(jax.jit(jax.vmap(jax.grad(f)))(x), [0, 4, 24])
    assert once(x > 0).dtype == bool


def test_once_reaches_only_the_cpu():
    traced = jax.jit(once).trace(jnp.ones(3))
    assert "inlineable" in traced.lower(lowering_platforms=("cpu",)).as_text()
    assert "inlineable" not in traced.lower(lowering_platforms=("cuda",)).as_text()


def test_rarely_chooses_lane_by_lane():
    f = jax.vmap(lambda x: rarely(x > 1, lambda: 10 * x, -x))
    np.testing.assert_array_equal(f(jnp.arange(4)), [0, -1, 20, 30])
    np.testing.assert_array_equal(f(jnp.arange(2)), [0, -1])


def test_a_few_at_a_time_is_vmap():
    def f(x, shared):
        return {"sum": x.sum() + shared, "sorted": jnp.sort(x)}

    x = np.random.default_rng(0).integers(9, size=(2, 18, 3))
    found, expected = (
        jax.vmap(jax.vmap(g, (0, None)))(x, jnp.arange(2)) for g in (a_few_at_a_time(f), f)
    )
    jax.tree.map(np.testing.assert_array_equal, found, expected)
