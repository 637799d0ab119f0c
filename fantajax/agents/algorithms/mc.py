"""On-policy first-visit Monte Carlo control (Sutton and Barto). See docs/agents.md."""

import math
from typing import Any, ClassVar, Literal, NamedTuple, Self

import chex
import jax
import jax.numpy as jnp
import numpy as np
import optax
from jax import Array

from fantajax.agents.agent import (
    MAX_BATCH,
    MAX_UPDATES_PER_STEP,
    Agent,
    Metrics,
    Trajectory,
    anneal,
    by_game,
    setting,
    size,
    sizes,
    update_count,
)
from fantajax.agents.kernels import uniform
from fantajax.agents.networks import (
    QNetwork,
    best_legal,
    epsilon_greedy,
    pick,
    sample,
    value_taken,
)
from fantajax.agents.scalers import AnyScaler
from fantajax.agents.transitions import draw_steps, fold, returns_to_go, sum_later
from fantajax.arrays.pytree import static
from fantajax.auction.game import Observation
from fantajax.errors import UserError

# Sample averages never forget, so a table needs wide exploration from its first batch on.
TABLE_DEFAULTS = {"lockstep": 128, "epsilon_start": 0.6, "epsilon_end": 0.4, "reach": 1.0}
MAX_TABLE_STATES = 10**8


class NetworkState(NamedTuple):
    params: Any
    opt_state: Any
    scaler: AnyScaler


class TableState(NamedTuple):
    values: Array  # [states, actions] the mean return
    visits: Array
    low: Array  # the range of each binned feature, fixed by the first batch of auctions
    high: Array


def first_visits(labels: Array, valid: Array) -> Array:
    """[steps, auctions]: the valid steps whose label is new to their auction."""
    step = jnp.arange(len(labels))

    def strike_repeats(first: Array, earlier: Array) -> tuple[Array, None]:
        repeats = (labels == labels[earlier]) & valid[earlier] & (step > earlier)[:, None]
        return first & ~repeats, None

    return jax.lax.scan(strike_repeats, valid, step)[0]


def fingerprint(features: Array, action: Array) -> Array:
    """A 32-bit label that equal pairs of state and action share."""
    words = jax.lax.bitcast_convert_type(features, jnp.uint32)
    odd = np.random.RandomState(0).randint(0, 2**31, features.shape[-1], np.uint32) * 2 + 1
    return ((words ^ words >> 15) * odd).sum(-1) + action.astype(jnp.uint32)


class MC(Agent):
    """Monte Carlo control, with a network or a table."""

    name: ClassVar[str] = "mc"
    episodes: ClassVar = Agent.episodes | {"season": 25_600}
    game_defaults: ClassVar = by_game(
        league=dict(
            discount=1.0,
            reward_scale=0.01,
            learning_rate=0.001,
            table_features=(21, 9, 11),
            updates_per_step=0.002,
            epsilon_end=0.3,
            reach=0.8,
        ),
        sealed=dict(
            table_features=(6, 12, 14),
            table_bins=(8, 4, 4),
            updates_per_step=0.003,
            epsilon_start=0.8,
            epsilon_end=0.2,
            reach=0.2,
        ),
    )

    learning_rate: float = setting(0.0008)
    """At the start of training."""
    discount: float = setting(0.96, high=1)
    """Per lot."""
    hidden: tuple[int, ...] = sizes((32, 32))
    """Widths of the hidden layers."""
    reward_scale: float = setting(0.02, low=1e-9)
    """Rewards are multiplied by this before learning."""
    store: Literal["network", "table"] = static("network")
    """Where action values are kept."""
    table_features: tuple[int, ...] = sizes((18, 26, 8), low=0)
    """The features, by index, that make the table's state."""
    table_bins: tuple[int, ...] = sizes((6, 6, 4), MAX_TABLE_STATES)
    """How many equal bins each of them gets."""
    batch_size: int = size(256, MAX_BATCH)
    """Visits per network update."""
    updates_per_step: float = setting(0.003, high=MAX_UPDATES_PER_STEP, traced=False)
    """Network updates per lot played."""
    control_variate: float = setting(1.0, high=1)
    """How much of the luck of later exploration is taken out of the network's returns."""
    epsilon_start: float = setting(0.4, high=1)
    """The chance of a random legal action, at first."""
    epsilon_end: float = setting(0.25, high=1)
    """The chance at the end of its decay; 0 is valid."""
    epsilon_decay: float = setting(0.5, low=1e-9)
    """The share of training over which it decays."""
    reach: float = setting(1.0, low=1e-3, high=1)
    """A random action is this much as likely as the bid below it; 1 draws evenly."""

    @classmethod
    def for_game(cls, game: str, **settings: Any) -> Self:
        if game != "sealed" and settings.get("store") == "table":
            settings = TABLE_DEFAULTS | settings
        return super().for_game(game, **settings)

    def check(self) -> None:
        super().check()
        bins = self.table_bins
        if self.store == "table" and math.prod(bins) > MAX_TABLE_STATES:
            raise UserError(f"table_bins must make 1 to {MAX_TABLE_STATES:,} states, not {bins}")

    def network(self, obs: Observation) -> QNetwork:
        return QNetwork(self.hidden, obs.mask.shape[-1], "ladder", self.hidden_layers)

    def init(self, key: Array, blank: Observation) -> NetworkState | TableState:
        if self.store == "network":
            params = self.network(blank).init(key, blank.features)
            return NetworkState(params, self.transform.init(params), self.new_scaler(blank))
        features, bins, count = self.table_features, self.table_bins, len(blank.features)
        if (
            len(features) != len(bins)
            or min(bins, default=0) < 1
            or set(features) - {*range(count)}
        ):
            raise UserError(f"give table_features from 0 to {count - 1}, and table_bins for each")
        cells, edges = jnp.zeros((math.prod(bins), len(blank.mask))), jnp.zeros(len(bins))
        return TableState(cells, cells.astype(jnp.int32), edges, edges)

    def policy(self, state: NetworkState | TableState) -> Any:
        return state if self.store == "table" else super().policy(state)

    def with_policy(self, state: NetworkState | TableState, policy: Any) -> Any:
        return policy if self.store == "table" else super().with_policy(state, policy)

    def cell(self, table: TableState, features: Array) -> Array:
        share = (features[..., self.table_features] - table.low) / (table.high - table.low + 1e-6)
        bins = jnp.moveaxis((share * np.array(self.table_bins)).astype(jnp.int32), -1, 0)
        return jnp.ravel_multi_index(tuple(bins), self.table_bins, mode="clip")

    def values(self, policy: Any, obs: Observation) -> Any:
        if self.store == "table":
            return policy.values[self.cell(policy, obs.features)]
        return self.network(obs).apply(policy["params"], policy["scaler"](obs.features))[0]

    def greedy(self, policy: Any, obs: Observation) -> Array:
        return best_legal(self.values(policy, obs), obs.mask)

    def act(self, state: Any, obs: Observation, key: Array, progress: Array) -> tuple[Array, Any]:
        values = self.values(self.policy(state), obs)
        epsilon = anneal(self.epsilon_start, self.epsilon_end, progress / self.epsilon_decay)
        chances = epsilon_greedy(best_legal(values, obs.mask), obs.mask, epsilon, self.reach)
        action = sample(chances, uniform(key, chances.shape[:-1]))
        advantage = pick(values, action) - (chances * values).sum(-1)
        return action, (chances, advantage)

    def learn(
        self, state: Any, trajectory: Trajectory, key: Array, progress: Array
    ) -> tuple[Any, Metrics]:
        folded = fold(trajectory, self.discount, self.reward_scale)
        returns = returns_to_go(folded)
        complete = trajectory.decision & trajectory.done[-1]  # a cut-off episode has no return
        if self.store == "table":
            return self.average(state, trajectory, returns, complete)
        # Later actions' advantages have mean 0: taking them out removes noise and adds no bias.
        _, advantages = trajectory.extras
        returns -= self.control_variate * sum_later(folded, advantages, 1.0)
        visits = first_visits(
            fingerprint(trajectory.observation.features, trajectory.action), complete
        )
        scaler = state.scaler.update(trajectory.observation.features, visits)

        def update(state: NetworkState, steps: Any) -> tuple[NetworkState, Metrics]:
            batch = jax.tree.map(lambda x: x[steps], trajectory)
            chances, _ = batch.extras

            def loss_fn(params: Any) -> Array:
                features = scaler(batch.observation.features)
                outputs: Any = self.network(batch.observation).apply(params, features)
                q_taken, targets = value_taken(outputs, batch.action, chances), returns[steps]
                chex.assert_shape([q_taken, targets], (self.batch_size,))
                return optax.l2_loss(q_taken, targets).mean()

            loss, grads = jax.value_and_grad(loss_fn)(state.params)
            params, opt_state = self.descend(state.params, state.opt_state, grads, progress)
            return NetworkState(params, opt_state, scaler), {"loss": loss}

        shape = (
            update_count(self.fill * self.updates_per_step, trajectory, self.batch_size),
            self.batch_size,
        )
        updated, metrics = jax.lax.scan(update, state, draw_steps(key, visits, shape))
        return optax.tree.where(visits.any(), updated, state), metrics

    def average(
        self, table: TableState, trajectory: Trajectory, returns: Array, complete: Array
    ) -> tuple[TableState, Metrics]:
        """Fold each first visit's return into its cell's sample average."""
        binned = trajectory.observation.features[..., self.table_features]
        low = jnp.min(binned, (0, 1), where=complete[..., None], initial=jnp.inf)
        high = jnp.max(binned, (0, 1), where=complete[..., None], initial=-jnp.inf)
        first_batch = complete.any() & ~table.visits.any()
        table = optax.tree.where(first_batch, table._replace(low=low, high=high), table)

        cells = self.cell(table, trajectory.observation.features)
        pairs = (cells, trajectory.action)
        first = first_visits(cells * table.values.shape[1] + trajectory.action, complete)
        visits = table.visits.at[pairs].add(first)
        errors = first * (returns - table.values[pairs])
        values = table.values.at[pairs].add(errors / jnp.maximum(visits[pairs], 1))
        return table._replace(values=values, visits=visits), {"pairs_visited": (visits > 0).sum()}
