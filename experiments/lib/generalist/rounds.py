"""The course of training: which leagues each round visits, and how its steps shrink."""

import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import jax
import numpy as np

from fantajax.arrays.files import load_arrays, rebuild, save_arrays
from fantajax.baselines.generalist import Weights
from fantajax.cli.console import say
from fantajax.errors import UserError

from . import learning
from .leagues import Courses
from .learning import Learner, Pace

# By the share of training that is over. While the critic is young, returns are long, and the actor
# waits for it.
SCHEDULE = {
    0.0: Pace(0.3, 0.0, 2e-3, 0.1, 0.97, 6.0),
    0.02: Pace(0.3, 0.0, 2e-3, 0.1, 0.97, 6.0),
    0.05: Pace(0.28, 1e-3, 2e-3, 0.1, 0.95, 6.0),
    0.3: Pace(0.2, 8e-4, 1.5e-3, 0.08, 0.9, 4.0),
    0.75: Pace(0.15, 2e-4, 6e-4, 0.03, 0.9, 4.0),
    1.0: Pace(0.1, 5e-6, 1e-4, 0.003, 0.9, 4.0),
}
REVIEWS, LEAST_REVIEWED = 20, 48  # usual leagues
STATE = {"kind": "generalist's training", "format": 1}


def pace_at(progress: float) -> Pace:
    columns = zip(*SCHEDULE.values(), strict=True)
    return Pace(*(np.float32(np.interp(progress, list(SCHEDULE), x)) for x in columns))


def train(courses: Courses, rounds: int, width: int, checkpoint: Path) -> Weights:
    """Each round visits `width` usual leagues, and in turn half as many of another course."""
    learner, key = learning.untrained(courses.usual, jax.random.key(0)), jax.random.key(1)
    facts, done = STATE | {"rounds": rounds, "width": width}, 0
    if checkpoint.exists():
        arrays, saved = load_arrays(checkpoint, str(STATE["kind"]), 1)
        if facts.items() <= saved.items():
            learner, done = jax.device_put(rebuild(learner, arrays, checkpoint)), saved["done"]
    if done == rounds:
        return learner.weights
    trained_on, counts = courses[:3], (width, *[max(width // 2, 1)] * 2)

    def visit(course: int, index: int) -> learning.Lessons:
        own_key = jax.random.fold_in(jax.random.fold_in(key, index), course)
        pace = pace_at(index / rounds)
        return learning.visit(learner, trained_on[course], pace, own_key, counts[course])

    with ThreadPoolExecutor() as threads:  # so that the three compile side by side
        latest = list(threads.map(lambda course: visit(course, done), range(3)))
    if not done:
        learner = learning.scaled_to(learner, latest)
        latest = [visit(course, 0) for course in range(3)]
    began = time.perf_counter()
    for index in range(done + 1, rounds + 1):
        own_key = jax.random.fold_in(jax.random.key(2), index)
        learner = learning.improve(learner, latest, pace_at(index / rounds), own_key)
        for course in (0, 1 + index % 2):
            latest[course] = visit(course, index)
        if (rounds - index) % max(rounds // REVIEWS, 1) == 0:
            if not all(np.isfinite(x).all() for x in learner.weights):
                raise UserError(f"training diverged before round {index}")
            checkpoint.parent.mkdir(parents=True, exist_ok=True)
            save_arrays(checkpoint, learner, facts | {"done": index})
            seconds = time.perf_counter() - began
            say(f"Round {index} of {rounds}, {seconds:.0f} s: {_review(learner, courses, counts)}")
    return learner.weights


def _review(learner: Learner, courses: Courses, counts: tuple[int, ...]) -> str:
    """Its mean return with no noise, always in the same auctions."""
    calm, returns = pace_at(1)._replace(noise=np.float32(0)), []
    keys = jax.random.split(jax.random.key(3), -(-LEAST_REVIEWED // counts[0]))
    for name, course, count in zip(courses._fields, courses, (*counts, counts[0]), strict=True):
        if name != "usual":
            means = [learning.visit(learner, course, calm, key, count).mean_return for key in keys]
            returns.append(f"{name.replace('_', ' ')} {np.mean(means):.2f}")
    return ", ".join(returns)
