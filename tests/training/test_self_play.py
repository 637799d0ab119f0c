import functools

import jax
import jax.numpy as jnp
import numpy as np
import pytest

import fantajax
from fantajax.arrays.files import load_arrays
from fantajax.auction.play import auction_keys, outcomes
from fantajax.auction.seating import Occupant
from fantajax.baselines.scripted import Flat
from fantajax.cli import main
from fantajax.errors import UserError
from fantajax.runs.bidders import load_bidder, make_game
from fantajax.runs.config import Training, recall
from fantajax.runs.folder import RunFolder
from fantajax.training import run, self_play
from tests.training.support import assert_same_seeds, train

FLAGS = ("--self-play", "--sparring", "random", "--episodes", "32", "--response-episodes", "8")


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    """Eight iterations of self-play, one a generation, and two of the best response.

    Later runs of the module reuse its compiled programs.
    """
    made = {}

    def remembered(kind, agents, seeds, game, last, *validation):
        trainer = made[kind] = made.get(kind) or kind(agents, seeds, game, last, *validation)
        if kind is self_play.BestResponse:
            trainer.targets, trainer._targets = last, trainer.shifts.spread(last)
        return trainer

    with pytest.MonkeyPatch.context() as patch:
        for kind in (self_play.SelfPlay, self_play.BestResponse):
            patch.setattr(run, kind.__name__, functools.partial(remembered, kind))
        yield train(tmp_path_factory.mktemp("self-play") / "run", *FLAGS)


def stopped_after(iterations, played, out):
    def stop(done, total, history):
        assert total == 10
        if done == iterations:
            raise KeyboardInterrupt

    agent, training, rules = recall(played.config())
    with pytest.raises(KeyboardInterrupt):
        fantajax.train(agent, out, training, rules=rules, on_progress=stop)
    return RunFolder(out)


def test_it_logs_its_population_and_its_strength_among_copies(played):
    metrics = played.metrics()
    # Each generation after the first adds a snapshot, and then the response to it.
    assert metrics[metrics.seed == 0].population.tolist() == [np.mean([0, 1, 3, 5]), 10]
    assert np.isfinite(metrics[["score_among_copies", "response_gain"]]).all(axis=None)
    assert (metrics.score_among_copies != metrics.validation_score).all()
    assert played.response.metrics().auctions.max() == 8


def test_each_seed_stores_its_own_snapshots_and_responses(played, tmp_path):
    arrays, _ = load_arrays(
        stopped_after(4, played, tmp_path).path / "checkpoint.safetensors", "checkpoint", 3
    )
    name = next(x for x in arrays if x.startswith("state/members/params") and "kernel" in x)
    members, target = arrays[name], arrays[name.replace("members", "target")]
    np.testing.assert_array_equal(members[:, 4], target)
    # A response trains at even iterations, so the one to the first snapshot is still its copy.
    stored = members[:, [0, 2, 3, 4]].reshape(12, -1)
    assert len(np.unique(stored, axis=0)) == 12


@pytest.mark.parametrize("iterations", [3, 9], ids=["in self-play", "in the best response"])
def test_it_resumes_exactly(played, iterations, tmp_path, capsys):
    folder = stopped_after(iterations, played, tmp_path / "run")
    main(["train", "ddqn", "--resume", "--no-wandb", "--out", str(folder.path)])
    assert_same_seeds(folder, played)
    gains = played.summary()["exploitability"]
    assert folder.summary()["exploitability"] == gains
    assert f"a fresh best response gains {np.mean(gains):+.1f} [" in capsys.readouterr().out


def test_exploitability_is_measured_among_copies_of_each_seed(played):
    game, duel = make_game(rules=recall(played.config())[2]), played.response.read_outcomes()
    policy = load_bidder(played.policy_paths()[1], game)
    copies = game.replace(
        opponents=game.opponents.with_occupant(Occupant(policy, jnp.arange(1, 4)))
    )
    own = outcomes(copies, policy, auction_keys(0, "test", 8)).score
    np.testing.assert_allclose(duel["agent"].score[1], own, rtol=1e-5)
    gain = duel["best response"].score[1].mean() - float(own.mean())
    assert played.summary()["exploitability"][1] == pytest.approx(gain, abs=1e-3)


def test_the_population_fills_the_rooms_in_its_stated_shares():
    mix, salts = self_play.POPULATION, jax.random.bits(jax.random.key(0), (4000, 2), jnp.uint32)
    spans = [(0, mix.network), (mix.network, mix.network + mix.baselines)]

    def room(salt):
        seats = jnp.zeros(8)
        for mark, span in enumerate(spans, 1):
            visitor = self_play.Visitor(Flat(), jnp.arange(1, 8), span)
            seats = visitor.put(jnp.full(7, mark), seats, salt)
        return seats

    rooms = np.asarray(jax.jit(jax.vmap(room))(salts))
    networks, baselines = ((rooms == mark).sum(1) for mark in (1, 2))
    assert not rooms[:, 0].any() and not (networks * baselines).any()
    # A visitor's share of the seats is even from 0 to 1.25, so 1 in 10 of its rooms lack it.
    assert [np.mean(networks > 0), np.mean(baselines > 0)] == pytest.approx([0.45, 0.225], abs=0.03)
    assert np.mean(networks == 7) == pytest.approx(0.15, abs=0.02)
    assert set(networks) == set(range(8))


def test_its_settings_need_it():
    with pytest.raises(UserError, match="settings of --self-play"):
        Training(response_episodes=10)
