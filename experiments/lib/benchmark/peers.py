"""rejax on our games, through the gymnax adapter, with its evaluation off."""

from typing import Any

import flax.linen as nn
import jax
import numpy as np
import optax
import rejax
from rejax.algos.algorithm import register_init

from fantajax.agents import DDQN, PPO, TD3
from fantajax.auction.adapters.gymnax import GymnaxAuction, Params
from fantajax.auction.game import Game
from fantajax.auction.play import auction_keys
from fantajax.games.mixture import Mixture
from fantajax.training import steps
from fantajax.training.devices import Lanes
from fantajax.training.evaluator import EVALUATION_BATCH
from lib.benchmark.timing import Timing, clock, time_program

_NAMES = {
    "discount": "gamma",
    "epsilon_start": "eps_start",
    "epsilon_end": "eps_end",
    "epsilon_decay": "exploration_fraction",
}


def in_rejax_terms(settings: dict[str, Any]) -> dict[str, Any]:
    renamed = {_NAMES.get(name, name): x for name, x in settings.items() if name != "tau"}
    return renamed | ({"polyak": 1 - settings["tau"]} if "tau" in settings else {})


class TextbookDQN(rejax.DQN):
    """rejax has Adam built in; the textbook's plain SGD is cheaper, so it gets that too."""

    @register_init
    def initialize_network_params(self, rng: Any) -> Any:
        made = super().initialize_network_params(rng)
        sgd = optax.chain(optax.clip(self.max_grad_norm), optax.sgd(self.learning_rate))
        return made | {
            "q_ts": made["q_ts"].replace(tx=sgd, opt_state=sgd.init(made["q_ts"].params))
        }


def _create(kind: Any, env: GymnaxAuction, total: int, snapshots: int = 1, **settings: Any) -> Any:
    algorithm = kind.create(
        env=env,
        total_timesteps=total,
        eval_freq=total // snapshots,
        skip_initial_evaluation=True,
        normalize_observations=True,
        **settings,
    )
    return algorithm.replace(eval_callback=lambda *_: None)


def _replay_settings(agent: DDQN | TD3, envs: int) -> dict[str, Any]:
    """The agent's batches and rate of updates. rejax updates after each step of `envs` auctions."""
    return {
        "num_envs": envs,
        "num_epochs": round(envs * agent.updates_per_step),
        "batch_size": agent.batch_size,
        "buffer_size": agent.buffer_size,
        "fill_buffer": 0,
    }


def double_dqn(agent: DDQN, game: Game, envs: int, lots: int) -> Any:
    """The agent's layers in one tower, which is less work than the two of a `ladder` head."""
    kind = TextbookDQN if agent.optimizer == "sgd" else rejax.DQN
    settings = _replay_settings(agent, envs)
    peer = _create(kind, GymnaxAuction(game), lots, polyak=1 - agent.tau, **settings)
    return peer.replace(agent=peer.agent.clone(hidden_layer_sizes=agent.hidden, activation=nn.relu))


def td3(agent: TD3, game: Game, envs: int, lots: int) -> Any:
    networks: Any = {name: {"activation": "relu"} for name in ("actor_kwargs", "critic_kwargs")}
    settings = _replay_settings(agent, envs)
    peer = _create(rejax.TD3, GymnaxAuction(game, True), lots, **networks, **settings)
    return peer.replace(
        actor=peer.actor.clone(hidden_layer_sizes=agent.hidden),
        critic=peer.critic.clone(hidden_layer_sizes=agent.hidden),
    )


def ppo(agent: PPO, game: Game, envs: int, lots: int) -> Any:
    """The agent's networks, rollouts and batches, which must make whole epochs."""
    return _create(
        rejax.PPO,
        GymnaxAuction(game),
        lots,
        agent_kwargs={"activation": "relu", "hidden_layer_sizes": agent.hidden},
        num_envs=envs,
        num_steps=game.horizon,
        num_minibatches=envs * game.horizon // agent.batch_size,
        num_epochs=round(agent.updates_per_step * agent.batch_size),
    )


PEERS: dict[str, Any] = {"ddqn": double_dqn, "td3": td3, "ppo": ppo}


def time_training(algorithm: Any, seeds: int, sharded: bool, repeats: int) -> Timing:
    """As rejax's README runs it, or with the seeds spread over devices as ours are."""

    def train(seed: Any) -> Any:
        state = algorithm.train(jax.random.PRNGKey(seed))[0]
        return [getattr(state, name, None) for name in ("q_ts", "actor_ts", "critic_ts")]

    lanes = Lanes(seeds)
    if sharded:
        return time_program(lanes.map(train, 1), lanes.spread(np.arange(seeds)), repeats=repeats)
    return time_program(jax.jit(jax.vmap(train)), np.arange(seeds), repeats=repeats)


class LeaguesDQN(rejax.DQN):
    """Each of its auctions keeps to one league, so that no reset has to copy a league's arrays."""

    @property
    def vmap_reset(self) -> Any:
        return jax.vmap(self.env.reset, in_axes=(0, Params(0, None)))  # type: ignore[arg-type]

    @property
    def vmap_step(self) -> Any:
        return jax.vmap(self.env.step, in_axes=(0, 0, 0, Params(0, None)))  # type: ignore[arg-type]


def learning_curves(
    leagues: Mixture,
    held_out: Mixture,
    shared: dict[str, Any],
    runs: list[dict[str, float]],
    auctions: int,
    points: int,
) -> tuple[np.ndarray, np.ndarray]:
    """Seconds and [points, runs] validation scores of DQN. Scoring is off the clock, and masked."""
    envs, env = shared["num_envs"], GymnaxAuction(leagues.game(0))
    games = leagues.game(np.arange(envs) * leagues.count // envs)
    lots = round(auctions * float(games.auction.lot_count.mean()) / envs / points) * envs * points
    network = {"activation": "relu"}
    dqn = _create(LeaguesDQN, env, lots, points, agent_kwargs=network, fill_buffer=0, **shared)
    dqn = dqn.replace(
        env_params=dqn.env_params.replace(game=games),
        eval_callback=lambda _, state, key: (state.q_ts.params, state.obs_rms_state),
    )

    def train(seed: Any, settings: Any, dqn: Any) -> Any:
        return dqn.replace(**settings).train(jax.random.PRNGKey(seed))[1]

    def score(snapshot: Any) -> Any:
        def act(obs: Any, _: Any) -> Any:
            values = dqn.agent.apply(snapshot[0], dqn.normalize_obs(snapshot[1], obs.features))
            return jax.numpy.where(obs.mask, values, -np.inf).argmax(-1), None

        keys = auction_keys(0, "validation", EVALUATION_BATCH)
        return steps.rollout(held_out, act, keys, jax.random.key(0))[1].score.mean()

    lanes, snapshots = Lanes(len(runs)), []
    settings = jax.tree.map(lambda *x: np.array(x, np.float32), *runs)
    arguments = (*lanes.spread((np.arange(len(runs)), settings)), lanes.share(dqn))
    program = lanes.map(train, 2).lower(*arguments).compile()
    seconds = clock(lambda: snapshots.append(program(*arguments)) or snapshots)  # type: ignore[func-returns-value]
    scores = lanes.gather(lanes.map(lambda run: jax.lax.map(score, run), 1)(snapshots[0]))
    return seconds * np.arange(1, points + 1) / points, scores.T
