import numpy as np
import pandas as pd
import pytest

from fantajax.agents import DDQN, MC
from fantajax.analysis.report.comparison import pair_table, score_table
from fantajax.cli import main
from fantajax.errors import UserError
from fantajax.rules import Rules
from fantajax.runs.folder import RunFolder
from fantajax.storage import write_json
from tests.analysis.report.support import read_runs, write_run


def test_the_command_writes_every_file(tmp_path, capsys):
    runs = [
        write_run(tmp_path / "a", [10, 20, np.nan, 30, 100]),
        write_run(tmp_path / "b", [15, 25], agent=MC()),
        write_run(tmp_path / "c", [np.nan], agent=MC(lockstep=8)),
    ]
    main(["report", *map(str, runs), "--out", str(tmp_path / "out")])
    assert {file.name for file in (tmp_path / "out").iterdir()} == {
        *(f"{x}.{y}" for x in ("curves", "scores", "improvement") for y in ("pdf", "png")),
        *(f"{x}.{y}" for x in ("scores", "improvement") for y in ("md", "csv", "tex")),
    }
    scores = pd.read_csv(tmp_path / "out" / "scores.csv", index_col="bidder")
    assert list(scores.index) == ["ddqn", "mc lockstep=32", "pass", "mc lockstep=8"]
    ddqn = scores.loc["ddqn", ["seeds", "diverged", "mean_score", "IQM_score"]]
    assert ddqn.tolist() == [4, 1, 40, 25]
    pair = pd.read_csv(tmp_path / "out" / "improvement.csv").iloc[0]
    assert pair["against"] == "mc lockstep=32"
    assert (pair["difference"], pair["P_improvement"]) == (20, 5 / 8)
    assert "Diverged and left out of ddqn: seeds 2." in capsys.readouterr().out


def test_a_trained_run_reads_as_its_summary_says(small_run):
    summary = RunFolder(small_run).summary()
    learner, *baselines = read_runs([small_run])
    assert learner.score.mean(1) == pytest.approx(summary["scores"])
    assert {x.label: x.score.mean() for x in baselines} == pytest.approx(summary["baselines"])
    assert learner.curve.seconds[-1] * 3 == pytest.approx(summary["seconds"], rel=1e-4)


def test_seeds_pool_and_count_once_on_the_auctions_shared(tmp_path, caplog):
    first = write_run(tmp_path / "a", [10, 20], auctions=6)
    second = write_run(tmp_path / "b", [20, 30, 40], first=1)
    learner, baseline = read_runs([first, second, first])
    assert (learner.label, learner.seeds) == ("ddqn", (0, 1, 2, 3))
    assert learner.score.mean(1).tolist() == learner.curve.returns[:, -1].tolist()
    assert learner.score.mean(1).tolist() == [10, 20, 30, 40]
    assert (learner.score.shape, baseline.score.shape) == ((4, 4), (1, 4))
    assert "seeds [1] of ddqn are in two runs" in caplog.text


def test_a_grid_expands_to_points_that_share_its_clock(tmp_path):
    grid = write_run(tmp_path / "grid", [0, 0])
    for rate in (0.1, 0.2):
        write_run(grid / f"rate={rate}", [rate, rate], agent=DDQN(learning_rate=rate))
    write_json(grid / "summary.json", {"format": 1, "grid": {"rate=0.1": {}, "rate=0.2": {}}})
    slow, fast, _ = read_runs([grid])
    assert (slow.label, fast.label) == ("ddqn learning_rate=0.1", "ddqn learning_rate=0.2")
    assert slow.curve.seconds.tolist() == [3, 6]


def test_long_numbers_are_rounded_unless_two_would_look_alike(tmp_path):
    rates = (0.012345678, 0.5001, 0.5002)
    runs = [write_run(tmp_path / str(x), [x, x], agent=DDQN(learning_rate=x)) for x in rates]
    labels = [x.label.removeprefix("ddqn learning_rate=") for x in read_runs(runs)[:3]]
    assert labels == ["0.0123", "0.5001", "0.5002"]


def test_sealed_shows_the_return_too(tmp_path):
    run = write_run(tmp_path / "a", [10], rules=Rules(game="sealed"))
    row = score_table(read_runs([run])).rows[0]
    assert (row["mean score"].value, row["mean return"].value) == (10, 20)


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        ({("game", "name"): "sealed"}, r"games \(league and sealed\)"),
        ({("game", "dynamics"): 99}, "versions of the game's dynamics"),
        ({("pool", "fingerprint"): "other"}, "player lists"),
        ({("rules", "budget"): 800}, r"rules for budget \(500 and 800\)"),
        ({("training", "holdout"): "sweep"}, "holdouts"),
    ],
)
def test_runs_on_other_auctions_are_refused(tmp_path, edit, cause):
    runs = [write_run(tmp_path / "a", [1]), write_run(tmp_path / "b", [1], agent=MC(), edit=edit)]
    with pytest.raises(UserError, match=f"different {cause}"):
        read_runs(runs)


def test_mistakes_get_a_message_and_write_nothing(tmp_path, capsys):
    (write_run(tmp_path / "unfinished", [1]) / "summary.json").unlink()
    write_run(tmp_path / "lost", [np.nan])
    for name, message in {
        "nowhere": "not a run folder",
        "unfinished": "has not finished",
        "lost": "every seed diverged",
    }.items():
        with pytest.raises(SystemExit, match="2"):
            main(["report", str(tmp_path / name), "--out", str(tmp_path / "out")])
        assert message in capsys.readouterr().err
    assert not (tmp_path / "out").exists()


def test_two_seeds_get_no_interval_and_three_do(tmp_path):
    runs = [write_run(tmp_path / "a", [10, 20]), write_run(tmp_path / "b", [1, 2, 6], agent=MC())]
    two, three, baseline = results = read_runs(runs)
    scores, pairs = score_table(results), pair_table([(two, baseline), (three, baseline)])
    assert ["[" in "".join(row) for row in scores.shown()] == [False, True, True]
    assert ["[" in "".join(row) for row in pairs.shown()] == [False, True]
    assert scores.csv().splitlines()[1] == "ddqn,learner,2,4,15.0,,,15.0,,,100.0"
    assert "fewer than 3 seeds gets no interval" in scores.caption


@pytest.mark.parametrize(
    ("section", "name", "label"),
    [
        ("code", "class", "ddqn class=0123456789"),
        ("code", "source", "ddqn source=01234567"),
        ("code", "commit", "ddqn commit=01234567"),
        ("training", "label", "0123456789"),
    ],
)
def test_runs_of_other_code_or_another_label_are_never_pooled(section, name, label, tmp_path):
    first = write_run(tmp_path / "a", [1])
    other = write_run(tmp_path / "b", [2], first=1, edit={(section, name): "0123456789"})
    more = write_run(tmp_path / "c", [3], first=2, edit={(section, name): "0123456789"})
    ours, theirs, _ = read_runs([first, other, more])
    assert (ours.seeds, theirs.seeds, theirs.label) == ((0,), (1, 2), label)


def test_a_run_that_other_code_resumed_stands_apart(tmp_path):
    runs = [write_run(tmp_path / "a", [1]), write_run(tmp_path / "b", [2], first=1)]
    config = RunFolder(runs[1]).config()
    later = config["code"] | {"source": "later"}
    write_json(runs[1] / "config.json", config | {"resumed_by": [later]})
    assert read_runs(runs)[1].label.endswith("+later")


def test_one_label_on_two_agents_names_both(tmp_path):
    edit = {("training", "label"): "mine"}
    runs = [write_run(tmp_path / x.name, [1], agent=x, edit=edit) for x in (DDQN(), MC())]
    assert [x.label.split()[:2] for x in read_runs(runs)[:2]] == [
        ["mine", "agent=ddqn"],
        ["mine", "agent=mc"],
    ]
