"""Train `generalist` in simulation alone, and write it into the package.

python experiments/generalist.py [--out FILE] [--rounds N] [--width N] [--leagues N]
python experiments/generalist.py --ddqn [--out FILE]

In the first, a round plays 64 auctions in each of 1.5 x `width` leagues. The second is an ordinary
run of one seed, for `--init generalist`. Both go on from runs/ if they were stopped, and keep their
last weights.
"""

import shutil
from pathlib import Path

import tyro
from lib.generalist.leagues import courses
from lib.generalist.polish import polish
from lib.generalist.rounds import train as train_generalist

from fantajax import DDQN, Training, train
from fantajax.arrays.files import save_arrays
from fantajax.baselines.generalist import GENERALIST_FORMAT, SHIPPED, SHIPPED_DDQN
from fantajax.cli import run_guarded, runtime
from fantajax.cli.console import say
from fantajax.games.distribution import Leagues
from fantajax.runs.folder import RunFolder

AGENT = DDQN.for_game(
    "season",
    shaping=1.0,
    lockstep=128,
    hidden=(128, 64),
    batch_size=256,
    buffer_size=98_304,
    updates_per_step=0.002,
    learning_rate=1e-3,
    reward_scale=0.08,
    reach=1.0,
    epsilon_start=0.3,
    epsilon_end=0.15,
    tau=0.079,
    trace_decay=0.4,
    trace_ramp=0.03,
)
# More leagues than the default, lest a long run learn them by heart. It can afford the luck.
LEAGUES = Leagues(count=512, per_pool=1, copies=(0, 1), steady=False, seed=1)


def train_ddqn(out: Path) -> None:
    folder = RunFolder(Path("runs/generalist"))
    training = Training(seeds=1, episodes=320_000, leagues=LEAGUES, holdout="sweep", baselines=())
    train(AGENT, folder.path, training, resume=True)
    shutil.copyfile(folder.policy_paths()[0], out)


def main(
    ddqn: bool = False,
    out: Path | None = None,
    rounds: int = 600,
    width: int = 16,
    leagues: int = 768,
) -> None:
    runtime.configure()
    out = out or (SHIPPED_DDQN if ddqn else SHIPPED)
    if ddqn:
        train_ddqn(out)
    else:
        made, checkpoint = courses(leagues), Path("runs/generalist.safetensors")
        weights = train_generalist(made, rounds, width, checkpoint)
        weights = polish(weights, made, max(rounds // 6, 1), 3 * width)
        save_arrays(out, weights, {"kind": "generalist", "format": GENERALIST_FORMAT})
    say(f"Wrote {out}")


if __name__ == "__main__":
    run_guarded(lambda: tyro.cli(main, description=__doc__))
