"""Train `champion` by evolution strategies, in simulation alone.

python experiments/champion.py [--out FILE]    # the network, which it saves
python experiments/champion.py house-rules     # prints `AMENDMENTS`, from those in use
python experiments/champion.py alphabetical    # likewise, for their `by_name`
python experiments/champion.py mantra          # prints `NUMBERS`, likewise
"""

from pathlib import Path
from typing import Any, Literal

import jax
import numpy as np
import tyro
from lib.champion.evolution import Stage, evolve
from lib.champion.leagues import alphabetical_courses, courses, house_courses, mantra_courses

from fantajax.auction.play import purpose_key
from fantajax.baselines import champion
from fantajax.baselines.mantra import NUMBERS, MantraChampion, mantra_champion
from fantajax.cli import runtime
from fantajax.rules import ROLES

ROUNDS = {"network": 400, "house-rules": 30, "alphabetical": 120, "mantra": 40}


def network_nudges(network: float, roles: float, calls: float) -> champion.Champion:
    of_roles = np.arange(champion.FEATURES)[:, None] >= champion.FEATURES - len(ROLES)
    weights: Any = network / 2, network, np.where(of_roles, roles, network), calls
    return champion.Champion(champion.Weights(*weights), champion.Amendments(0, 0, 0, 0))


def main(
    part: tyro.conf.Positional[
        Literal["network", "house-rules", "alphabetical", "mantra"]
    ] = "network",
    out: Path = champion.SHIPPED,
    rounds: int | None = None,
    leagues: int = 48,
    seed: int = 0,
) -> None:
    jax.config.update("jax_cpu_enable_async_dispatch", False)  # so that threads run side by side
    runtime.configure()
    rounds, keys = rounds or ROUNDS[part], jax.random.split(purpose_key(seed, "training"), 3)
    bidder: Any = champion.load_champion()
    if part == "network":
        # First a set of terms for each role: with all weights free, their noise would drown those.
        first = Stage(max(rounds // 4, 1), network_nudges(0, 0.15, 0.15), learning_rate=0.4)
        second = Stage(max(rounds * 3 // 4, 1), network_nudges(0.03, 0.06, 0.12), 0.13)
        bidder, plan = bidder.replace(weights=champion.untrained(keys[0])), courses(leagues)
        facts = {"rounds": rounds, "leagues": leagues, "seed": seed}
        for stage, key in zip((first, second), keys[1:], strict=True):
            for bidder in evolve(bidder, stage, plan, key):  # noqa: B020
                champion.save_champion(out, bidder.weights, facts)
        return
    nudges: Any
    if part == "mantra":
        bidder, plan = mantra_champion(), mantra_courses()
        nudges = MantraChampion(network_nudges(0, 0, 0), 0.15, 0.15, 1.0, 0.15, 0.4)  # type: ignore[arg-type]
    else:
        terms = 0.2 * (np.array(champion.Terms._fields) != "shade")  # all its leagues ascend
        plan, amendments = house_courses(leagues), champion.Amendments(0.8, terms, 0.2, 0)
        if part == "alphabetical":
            plan, amendments = (
                alphabetical_courses(leagues),
                champion.Amendments(0, 0, 0, terms / 2),
            )
        nudges = network_nudges(0, 0, 0).replace(amendments=amendments)
    for found in evolve(bidder, Stage(rounds, nudges, 0.3), plan, keys[0]):
        tuned, names = (
            (found, NUMBERS) if part == "mantra" else (found.amendments, amendments._fields)
        )
        print({x: np.asarray(getattr(tuned, x), float).round(2).tolist() for x in names})


if __name__ == "__main__":
    tyro.cli(main)
