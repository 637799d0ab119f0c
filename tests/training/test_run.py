import json

import numpy as np
import pytest

from fantajax.arrays.files import load_arrays, save_arrays
from fantajax.auction.play import auction_keys, outcomes
from fantajax.cli import main
from fantajax.errors import UserError
from fantajax.runs.bidders import load_seeds, make_game
from fantajax.runs.config import recall
from fantajax.runs.folder import RunFolder
from fantajax.storage import claim
from fantajax.training import steps
from tests.training.support import (
    assert_same_seeds,
    contents,
    copy,
    refusal,
    resume,
    train,
    weights,
)


def test_the_folder_records_the_run(finished):
    summary, metrics, played = finished.summary(), finished.metrics(), finished.outcomes()
    assert (summary["format"], summary["agent"], summary["seeds"]) == (1, "ddqn", [0, 1, 2])
    assert summary["scores"] == pytest.approx(played["agent"].score.mean(1))
    assert summary["baselines"] == {"pass": pytest.approx(played["pass"].score.mean())}
    assert metrics[["auctions", "seed"]].values.tolist() == [
        [auctions, seed] for auctions in (8, 16) for seed in range(3)
    ]
    assert finished.config()["pool"]["players"] == len(finished.players())
    assert (finished.path / "curve.png").read_bytes().startswith(b"\x89PNG")


def test_seeds_differ(finished):
    assert len({weights(finished, seed).tobytes() for seed in range(3)}) == 3
    assert finished.metrics().train_return.nunique() == 6


def test_the_policy_kept_is_the_best_on_validation(finished):
    game = make_game(finished.players(), recall(finished.config())[2])
    keys = auction_keys(0, "validation", 8)
    played = [outcomes(game, x, keys).total_reward.mean() for x in load_seeds(finished.path, game)]
    best = finished.metrics().groupby("seed").validation_return.max()
    assert played == pytest.approx(best.tolist(), rel=1e-4)


def test_a_run_is_never_overwritten(finished, halfway, tmp_path, capsys):
    for name, source in (("finished", finished), ("halfway", halfway)):
        out = copy(source, tmp_path / name).path
        before = contents(out)
        assert "already holds a run" in refusal(capsys, train, out)
        assert "tau = " in refusal(capsys, resume, out, "--tau", "0.123")
        assert "budget = 500, not 300" in refusal(capsys, resume, out, "--budget", "300")
        assert "label = None, not mine" in refusal(capsys, resume, out, "--label", "mine")
        other = ["train", "td3", "--resume", "--out", str(out)]
        assert "a run of ddqn, not td3" in refusal(capsys, main, other)
        assert contents(out) == before


def test_resuming_a_finished_run_only_shows_it(finished, tmp_path, capsys):
    out = copy(finished, tmp_path / "run").path
    before = contents(out)
    resume(out)
    assert "3 seeds score" in capsys.readouterr().out
    assert contents(out) == before


@pytest.mark.parametrize("name", ["notes.txt", "players.json", ".chapter.draft"])
def test_a_folder_with_the_users_files_is_left_alone(name, tmp_path, capsys):
    (tmp_path / name).write_text("mine")
    assert "is not empty" in refusal(capsys, train, tmp_path, "--resume")
    assert {x.name: x.read_text() for x in tmp_path.iterdir()} == {name: "mine"}


def test_two_processes_cannot_share_a_folder(tmp_path, capsys):
    with claim(tmp_path):
        assert "another process" in refusal(capsys, train, tmp_path)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--seeds 0", "seeds must be at least 1"),
        ("--episodes -5", "episodes must be at least 1"),
        ("--learning-rate nan", "learning_rate must be a number"),
        ("--checkpoint-seconds nan", "checkpoint_seconds must be 0 or more"),
        ("--label \x1b[2J", "a label must be one line"),
        ("--baselines pacng", "no baseline 'pacng'"),
        ("--grid hidden=1,2", "not 'hidden'"),
        ("--grid tau=0.1;0.2", "write the grid as"),
        ("--grid tau=0.1,2", "tau must be at most 1"),
        ("--seeds 1000 --buffer-size 1000000000", "would not fit in memory"),
        ("--seeds 100000 --buffer-size 100000000000", "would not fit in memory"),
    ],
)
def test_bad_settings_are_refused_before_training(flags, message, tmp_path, capsys):
    assert message in refusal(capsys, train, tmp_path / "run", *flags.split())
    assert not contents(tmp_path)


def test_an_unwritable_folder_is_named(tmp_path, capsys):
    (tmp_path / "file").touch()
    out = tmp_path / "file" / "run"
    assert f"cannot write to {out}" in refusal(capsys, train, out)


@pytest.mark.parametrize("name", ["checkpoint.safetensors", "config.json", "players.json"])
@pytest.mark.parametrize(
    "damage", [lambda x: b"", lambda x: x[: len(x) // 2], lambda x: x[:-2] + b"\x01\x02"]
)
def test_a_damaged_file_is_named_and_kept(name, damage, halfway, quick, tmp_path, capsys):
    out = copy(halfway, tmp_path / "run").path
    (out / name).write_bytes(damage((out / name).read_bytes()))
    before = contents(out)
    assert f"{out / name} is damaged" in refusal(capsys, resume, out)
    assert contents(out) == before


def test_a_newer_format_is_refused(halfway, tmp_path, capsys):
    out = copy(halfway, tmp_path / "run").path
    (out / "config.json").write_text(json.dumps(halfway.config() | {"format": 99}))
    assert "from a newer fantajax" in refusal(capsys, resume, out)


def test_a_diverged_seed_is_reported_and_left_out(finished, halfway, quick, tmp_path, capsys):
    path = copy(halfway, tmp_path / "run").path / "checkpoint.safetensors"
    arrays, facts = load_arrays(path, "checkpoint", 3)
    for name in arrays:
        if name.startswith("state/params"):
            arrays[name][1] = np.nan
    save_arrays(path, arrays, facts)
    run = resume(path.parent)

    summary, shown = run.summary(), capsys.readouterr().out
    assert (summary["diverged"], summary["scores"][1]) == ([1], None)
    assert "Seeds [1] diverged" in shown
    assert f"{np.mean(finished.summary()['scores'][::2]):.1f}" in shown
    assert run.metrics().validation_return.isna().tolist() == [False] * 4 + [True, False]
    assert [x.stem for x in run.policy_paths()] == ["seed_0", "seed_2"]
    assert_same_seeds(run, finished, (0, 2))


def test_a_run_whose_seeds_all_diverge_fails(tmp_path, capsys):
    assert "every seed diverged" in refusal(capsys, train, tmp_path, "--learning-rate", "1e30")
    assert RunFolder(tmp_path).summary()["scores"] == [None] * 3


def test_a_grid_compiles_once_and_its_points_are_ordinary_runs(
    finished, tmp_path, monkeypatch, capsys
):
    traces, explore = [], steps.explore
    monkeypatch.setattr(steps, "explore", lambda *x: traces.append(1) or explore(*x))
    rate = finished.config()["settings"]["learning_rate"]
    grid = train(
        tmp_path, "--seeds", "2", "--grid", f"learning-rate=1e30,{rate}", "--holdout", "test"
    )
    assert len(traces) == 1

    wild, usual = (RunFolder(tmp_path / name) for name in grid.summary()["grid"])
    assert usual.config()["settings"] == finished.config()["settings"]
    assert_same_seeds(usual, finished, (0, 1))
    assert wild.summary()["diverged"] == [0, 1]
    rows = [line.split() for line in capsys.readouterr().out.splitlines()]
    assert ["learning_rate=1e+30", "-", "2"] in rows
    for folder, message in ((wild, "every seed"), (grid, "holds a grid")):
        with pytest.raises(UserError, match=message):
            folder.policy_paths()
