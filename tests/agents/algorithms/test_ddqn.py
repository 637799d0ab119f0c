import jax
import numpy as np
import pytest

from fantajax.agents import DDQN
from fantajax.agents.transitions import Transition
from fantajax.auction.game import Observation
from fantajax.cli.research.train import parse_training
from tests.agents.support import fresh_state, quick_jit, with_outputs

TEXTBOOK = """--hidden 128 128 --head plain --trace-decay 0 --discount 0.99 --reward-scale 1
--optimizer sgd --learning-rate 1e-4 --final-rate 1 --batch-size 64 --buffer-size 50000
--tau 0.005 --epsilon-start 1 --epsilon-end 0.02 --reach 1 --greedy-share 0 --updates-per-step 1
--shaping 0"""

AGENT = DDQN.for_game(
    "league", hidden=(2,), head="plain", buffer_size=4, tau=0.25, greedy_share=0.0
)
# Action 2 looks best to both networks, but is legal only in the second row. The third row ends.
NEXT = Observation(np.zeros((3, 2), np.float32), np.array([[1, 1, 0], [1, 1, 1], [1, 1, 1]], bool))
BATCH = Transition(
    NEXT.features, (np.zeros(3, int), np.eye(3)), np.ones(3), np.array([0.5, 0.5, 0]), NEXT
)


@pytest.fixture(scope="module")
def state():
    state = fresh_state(AGENT)
    return state._replace(
        params=with_outputs(state.params, "MLP_0", "Dense_1", outputs=[1, 2, 3]),
        target=with_outputs(state.params, "MLP_0", "Dense_1", outputs=[20, 10, 100]),
    )


def test_the_online_network_picks_a_legal_action_and_the_target_values_it(state):
    assert quick_jit(AGENT.targets)(state, BATCH).tolist() == [1 + 10 / 2, 1 + 100 / 2, 1]


def test_plain_dqn_takes_the_targets_own_legal_maximum(state):
    targets = quick_jit(AGENT.replace(double=False).targets)(state, BATCH)
    assert targets.tolist() == [1 + 20 / 2, 1 + 100 / 2, 1]


def test_the_target_network_follows_softly(state):
    after, _ = quick_jit(AGENT.update)(state, BATCH, 0.0)
    old, online, new = (
        np.asarray(tree["params"]["MLP_0"]["Dense_1"]["bias"])
        for tree in (state.target, after.params, after.target)
    )
    assert online[0] > 1 and online[1:].tolist() == [2, 3]
    np.testing.assert_allclose(new, 0.75 * old + 0.25 * online, rtol=1e-6)


def test_epsilon_decays_and_exploration_stays_legal(state):
    agent = AGENT.replace(epsilon_start=1.0, epsilon_end=0.0, epsilon_decay=0.5, reach=1.0)
    obs = jax.tree.map(lambda x: np.repeat(x[:1], 4000, 0), NEXT)
    act = quick_jit(lambda progress: agent.act(state, obs, jax.random.key(0), progress)[0])
    for progress, passes in ((0.0, 0.5), (0.25, 0.25), (0.9, 0)):
        shares = np.bincount(act(progress), minlength=3) / 4000
        np.testing.assert_allclose(shares, [passes, 1 - passes, 0], rtol=0.1)


def test_a_share_of_the_auctions_never_explores(state):
    agent = AGENT.replace(epsilon_start=1.0, reach=1.0, greedy_share=0.25)
    obs = jax.tree.map(lambda x: np.repeat(x[:1], 4000, 0), NEXT)
    actions = np.asarray(quick_jit(agent.act)(state, obs, jax.random.key(0), 0.0)[0])
    assert set(actions[:1000]) == {1}
    assert actions[1000:].mean() == pytest.approx(0.5, abs=0.05)


def test_flags_reach_the_textbook_setting():
    options, _ = parse_training("ddqn", TEXTBOOK.split())
    assert options.agent == DDQN.for_game(
        "league",
        **dict(hidden=(128, 128), head="plain", trace_decay=0, discount=0.99, reward_scale=1),
        **dict(optimizer="sgd", learning_rate=1e-4, final_rate=1, batch_size=64, tau=0.005),
        **dict(buffer_size=50_000, epsilon_start=1, epsilon_end=0.02, reach=1, updates_per_step=1),
        greedy_share=0,
        shaping=0,
    )
