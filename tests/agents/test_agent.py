import json
import re
from pathlib import Path
from typing import ClassVar

import chex
import jax
import numpy as np
import pytest

from fantajax.agents import AGENTS, DDQN, MACE, MC, TD3, Agent
from fantajax.agents.agent import anneal, setting
from fantajax.arrays.pytree import static
from fantajax.auction.game import Layout
from fantajax.cli.research.train import parse_training
from fantajax.errors import UserError
from fantajax.rules import Rules
from fantajax.runs.bidders import make_game
from fantajax.runs.migrations import lift_config
from fantajax.runs.policy import agent_settings, make_agent
from fantajax.training import steps
from tests.agents.support import BLANK, make_trajectory


@pytest.fixture(scope="module", params=["league", "sealed"])
def game(request):
    return make_game(rules=Rules(game=request.param))


@pytest.mark.parametrize(
    ("name", "settings"),
    [*((name, {}) for name in AGENTS), ("mc", {"store": "table"}), ("ppo", {"memory": 4})],
)
def test_every_agent_iterates_on_both_games_with_one_trace(game, name, settings):
    agent = AGENTS[name].for_game(game.name, **settings)
    agent.check()
    chex.clear_trace_counter()
    iterate = jax.jit(chex.assert_max_traces(steps.iterate, 1))
    start = state = jax.eval_shape(steps.init, agent, 0, game.blank_observation())
    for rate in (1e-3, 1e-2):
        state, metrics = iterate.eval_shape(
            agent.replace(learning_rate=rate), 0, state, game, 0, 0.0
        )
    chex.assert_trees_all_equal_shapes_and_dtypes(start, state)
    assert len(metrics) > 1 and {x.shape for x in metrics.values()} == {()}


def test_a_games_defaults_yield_to_the_users_settings():
    assert DDQN.for_game("season") == DDQN() != DDQN.for_game("league")
    agent = DDQN.for_game("sealed", lockstep=5)
    assert (agent.lockstep, agent.reach) == (5, DDQN.game_defaults["sealed"]["reach"])


@pytest.mark.parametrize(
    ("agent", "message"),
    [
        (DDQN(discount=1.5), "discount must be at most 1"),
        (DDQN(learning_rate=float("nan")), "learning_rate must be a number"),
        (DDQN(batch_size=0), "batch_size must be at least 1"),
        (DDQN(batch_size=1e3), "batch_size must be a whole number"),
        (DDQN(updates_per_step=1e9), "updates_per_step must be at most 1000"),
        (DDQN(lockstep=10**400), "lockstep must be at most"),
        (DDQN(buffer_size=10**30), "buffer_size must be at most"),
        (DDQN(tau="high"), "tau must be a number"),
        (DDQN(optimizer="rmsprop"), "optimizer must be one of adam, sgd"),
        (DDQN(torso="cnn"), "no torso is called 'cnn'; there are mlp, sets"),
        (DDQN(hidden=(10**30,)), "hidden must be at most"),
        (DDQN(hidden=(8,) * 10_000), "hidden .* at most 100 items"),
        (DDQN(hidden=64), "hidden must be a list"),
        (TD3(policy_delay=10**9), "policy_delay must be"),
        (MC(store="table", table_bins=(10**4,) * 3), "table_bins must make"),
        (MACE(target_period=2**40), "target_period must be"),
        (MACE(offsets=(0.0,) * 1000), "offsets .* at most 100 items"),
        (DDQN(hidden=()), "hidden .* at least 1 item"),
        (MACE(offsets=()), "offsets .* at least 1 item"),
        (MACE(offsets=(0.0, 1.5)), "offsets must be at most 1"),
        (MACE(offsets=(float("nan"),)), "offsets must be"),
    ],
)
def test_a_setting_out_of_range_is_named(agent, message):
    with pytest.raises(UserError, match=message):
        agent.check()


@pytest.mark.parametrize(("features", "bins"), [((0, 1), (4,)), ((2,), (4,)), ((0,), (0,))])
def test_a_table_that_does_not_fit_the_observation_is_refused(features, bins):
    with pytest.raises(UserError, match="table_features from 0 to 1"):
        MC(store="table", table_features=features, table_bins=bins).init(None, BLANK)


def test_a_round_with_more_draws_than_an_array_can_index_is_refused():
    agent = DDQN(updates_per_step=1000, batch_size=10**6, hidden=(2,))
    trajectory = make_trajectory(
        [[1, 2, 3]], extras=(np.zeros((3, 1)),) * 2 + (np.zeros((3, 1, 3)),)
    )
    state = jax.eval_shape(agent.init, jax.random.key(0), BLANK)
    with pytest.raises(UserError, match="3,000 updates of 1,000,000 transitions are too many"):
        jax.eval_shape(agent.learn, state, trajectory, jax.random.key(0), 0.0)


def test_two_agents_with_the_same_fields_never_share_compiled_code():
    class Bold(Agent):
        kind: str = static("mine")
        noise: float = setting(0.1)

    class Timid(Agent):
        kind: str = static("mine")
        noise: float = setting(0.1)

    # `jit` runs the code it has for an equal structure.
    assert jax.tree.structure(Bold()) != jax.tree.structure(Timid())
    assert jax.tree.structure(Bold()) == jax.tree.structure(Bold(noise=0.2))
    assert Bold().kind == "mine"


def test_stored_settings_hold_neither_the_guard_nor_the_layout():
    stored = Path(__file__).parents[1] / "fixtures" / "runs" / "finished" / "config.json"
    config = json.loads(stored.read_bytes())
    added = {"torso": "mlp", "shaping": 1}
    agent = make_agent("ddqn", lift_config(config)["settings"])
    assert agent_settings(agent) == config["settings"] | added
    with pytest.raises(UserError, match="no setting 'layout'"):
        make_agent("ddqn", {"layout": []})


def test_a_game_with_no_entry_gets_leagues_budget_and_defaults():
    class Own(DDQN):
        episodes: ClassVar = {"league": 7}
        game_defaults: ClassVar = {"league": {"tau": 0.5}, "sealed": {}}

    assert (DDQN.episodes["mine"], Own.episodes["mine"], DDQN.episodes["sealed"]) == (
        12_800,
        7,
        3_200,
    )
    assert (Own.for_game("mine").tau, Own.for_game("sealed").tau) == (0.5, DDQN().tau)
    assert MC.for_game("mine", store="table") == MC.for_game("league", store="table")


@pytest.mark.parametrize("agent", [*(x() for x in AGENTS.values()), MC(store="table")])
def test_a_state_that_is_given_a_policy_plays_it_and_has_it_as_its_target(agent):
    blank = BLANK._replace(features=np.zeros(64, np.float32))
    shapes = jax.eval_shape(agent.init, jax.random.key(0), blank)
    fresh, trained = (
        jax.tree.map(lambda x, fill=x: np.full(x.shape, fill), shapes) for x in (0, 1)
    )
    state = agent.with_policy(fresh, agent.policy(trained))
    assert jax.tree.structure(state) == jax.tree.structure(fresh)
    chex.assert_trees_all_equal(agent.policy(state), agent.policy(trained))
    part = getattr(state, "actor", state)
    assert all(x.all() for x in jax.tree.leaves(getattr(part, "target", ())))


def test_shaping_pays_each_change_of_potential_and_takes_the_first_off_the_return():
    trajectory = make_trajectory([[1, 2, 3]])
    features = np.array([[[5.0, 0]], [[7, 0]], [[4, 0]]])
    trajectory = trajectory._replace(observation=trajectory.observation._replace(features=features))
    agent = DDQN(shaping=1.0).replace(layout=Layout(potential=0))
    assert agent.shaped(trajectory).reward.ravel().tolist() == [1 + 2, 2 - 3, 3 - 4]
    assert agent.replace(discount=0.5).shaped(trajectory).reward[0] == 1 + 2
    for plain in (DDQN(), agent.replace(shaping=0.0)):
        assert plain.shaped(trajectory).reward.ravel().tolist() == [1, 2, 3]


def test_annealing_is_linear_and_then_flat():
    np.testing.assert_allclose(anneal(1.0, 0.2, np.array([0, 0.5, 1, 3])), [1, 0.6, 0.2, 0.2], 1e-6)


def test_sgd_clips_the_gradient_and_decays_its_rate():
    agent = DDQN(optimizer="sgd", learning_rate=0.1, final_rate=0.5, max_grad_norm=5.0)
    params, grads = np.ones(2, np.float32), np.array([30.0, 40.0], np.float32)
    stepped, _ = jax.jit(agent.descend)(params, agent.transform.init(params), grads, 1.0)
    np.testing.assert_allclose(stepped, [1 - 0.05 * 3, 1 - 0.05 * 4], rtol=1e-6)


@pytest.mark.parametrize("name", AGENTS)
def test_the_flags_that_the_docs_give_each_agent_are_valid(name):
    page = Path(__file__).parents[2] / "docs" / "agents.md"
    [flags] = re.findall(rf"```sh\nfantajax train {name} ([^`]*)```", page.read_text("utf-8"))
    agent = parse_training(name, flags.replace("\\", "").split())[0].agent
    agent.check()
    assert agent != AGENTS[name]()
