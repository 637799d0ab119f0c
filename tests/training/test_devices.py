import os
import subprocess
import sys

import jax
import numpy as np
import pytest

from fantajax.runs.bidders import make_game
from fantajax.runs.config import recall
from fantajax.runs.folder import RunFolder
from fantajax.training import devices, run, steps
from tests.training.support import arguments, assert_same_seeds, copy, free_port, resume

ROUNDING = 1e-3


def start(out, *flags, **variables):
    """On one device."""
    variables |= {"JAX_NUM_CPU_DEVICES": "1"}
    command = [sys.executable, "-m", "fantajax", *arguments(out, "--baselines", *flags)]
    return subprocess.Popen(command, env=os.environ | variables, stdout=subprocess.PIPE)


def outputs(*processes):
    try:
        shown = [process.communicate(timeout=300)[0] for process in processes]
    finally:
        for process in processes:
            process.kill()
    assert [process.returncode for process in processes] == [0] * len(processes)
    return shown


@pytest.fixture(scope="module")
def alone(tmp_path_factory):
    out = tmp_path_factory.mktemp("alone")
    outputs(start(out, "--seed", "2", "--seeds", "1"))
    return RunFolder(out)


def test_three_seeds_on_two_devices_learn_as_a_seed_alone_does(alone, finished):
    assert (alone.config()["device"], finished.config()["device"]) == ("1 x cpu", "2 x cpu")
    assert_same_seeds(alone, finished, (2,), ROUNDING)


def test_initial_weights_do_not_depend_on_the_other_seeds(finished, quick):
    agent, _, rules = recall(finished.config())
    game = make_game(finished.players(), rules)
    own = agent.policy(jax.jit(steps.init)(agent, 2, game.blank_observation()))
    among = run.Trainer([agent] * 3, [0, 1, 2], game).start().best_policy
    jax.tree.map(lambda a, b: np.testing.assert_allclose(a, b[2], atol=1e-6), own, among)


@pytest.mark.parametrize(
    ("count", "room", "shape"),
    [(1, 1, (1, 1)), (3, 5, (2, 2)), (16, 5, (2, 8)), (11, 5, (2, 6)), (5, 2, (3, 2))],
)
def test_shifts_are_even_and_give_every_run_back_in_order(count, room, shape):
    shifts, values = devices.Shifts(count, devices.CPU_LOTS // room), np.arange(count) * 7
    assert shifts.runs.shape == shape
    np.testing.assert_array_equal(shifts.gather(shifts.spread({"x": values}))["x"], values)


def test_a_run_resumed_in_one_shift_ends_as_it_does_in_two(
    halfway, finished, tmp_path, monkeypatch
):
    monkeypatch.setattr(devices, "LEAST_MAPPED", 2)
    assert_same_seeds(resume(copy(halfway, tmp_path / "run").path), finished, tolerance=ROUNDING)


def test_two_processes_match_one(alone, finished, tmp_path):
    shared = {"JAX_COORDINATOR_ADDRESS": f"127.0.0.1:{free_port()}", "JAX_NUM_PROCESSES": "2"}
    shown = outputs(*(start(tmp_path, "--distributed", JAX_PROCESS_ID=x, **shared) for x in "01"))
    assert [b"Saved in" in text for text in shown] == [True, False]
    together = RunFolder(tmp_path)
    assert together.config()["device"] == "2 x cpu on 2 hosts"
    assert_same_seeds(together, finished, tolerance=ROUNDING)
    assert_same_seeds(together, alone, (2,), ROUNDING)
