import jax
import numpy as np

from fantajax.arrays.threefry import threefry


def test_it_gives_the_known_answers_of_random123():
    keys = np.array([[0, 2**32 - 1, 0x13198A2E], [0, 2**32 - 1, 0x03707344]], np.uint32)
    counts = np.array([[0, 2**32 - 1, 0x243F6A88], [0, 2**32 - 1, 0x85A308D3]], np.uint32)
    assert np.array(jax.jit(threefry)(*keys, *counts)).tolist() == [
        [0x6B200159, 0x1CB996FC, 0xC4923A9C],
        [0x99BA4EFE, 0xBB002BE7, 0x483DF7A0],
    ]


def test_commands_draw_jaxs_own_numbers_with_no_loop():
    draw = jax.jit(lambda key: jax.random.uniform(key))
    assert draw(jax.random.key(0)) == np.float32(0.947667)
    assert "while" not in draw.lower(jax.random.key(0)).as_text()
