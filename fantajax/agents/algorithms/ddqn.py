"""Double DQN (van Hasselt, Guez and Silver 2016), on discrete bids. See docs/agents.md."""

from typing import Any, ClassVar, NamedTuple

import chex
import jax
import jax.numpy as jnp
import optax
from jax import Array

from fantajax.agents.agent import (
    MAX_BATCH,
    MAX_BUFFER,
    MAX_UPDATES_PER_STEP,
    Agent,
    Metrics,
    Trajectory,
    anneal,
    by_game,
    setting,
    shaping_weight,
    size,
    sizes,
    update_count,
)
from fantajax.agents.kernels import uniform
from fantajax.agents.networks import (
    Head,
    QNetwork,
    best_legal,
    epsilon_greedy,
    pick,
    sample,
    value_taken,
)
from fantajax.agents.replay import ReplayBuffer
from fantajax.agents.scalers import AnyScaler
from fantajax.agents.transitions import Transition, fold, look_ahead, td_errors
from fantajax.arrays.pytree import static
from fantajax.auction.game import Observation


class State(NamedTuple):
    params: Any
    target: Any
    opt_state: Any
    scaler: AnyScaler
    replay: ReplayBuffer


class DDQN(Agent):
    """Double DQN with replay and multi-step targets."""

    name: ClassVar[str] = "ddqn"
    episodes: ClassVar = Agent.episodes | {"season": 3_840}
    game_defaults: ClassVar = by_game(
        league=dict(
            shaping=1.0,
            hidden=(64, 64),
            reward_scale=0.03,
            final_rate=0.005,
            learning_rate=0.002,
            trace_decay=0.4,
            updates_per_step=0.004,
            tau=0.1,
            epsilon_start=0.4,
            epsilon_end=0.2,
            reach=0.7,
            greedy_share=0.25,
        ),
        sealed=dict(
            trace_decay=0.95,
            updates_per_step=0.006,
            epsilon_start=0.8,
            epsilon_decay=0.5,
            reach=0.2,
            greedy_share=0.0,
        ),
    )

    hidden: tuple[int, ...] = sizes((32, 32))
    """Widths of the hidden layers."""
    reward_scale: float = setting(0.2, low=1e-9)
    """Rewards are multiplied by this before learning."""
    learning_rate: float = setting(0.0009)
    """At the start of training."""
    shaping: float = shaping_weight(0.8)
    """The weight in the rewards of the encoding's potential, if it has one."""
    head: Head = static("ladder")
    """How the network's outputs become action values."""
    double: bool = static(True)
    """Let the online network pick the next action; False is plain DQN."""
    trace_decay: float = setting(0.3, high=1)
    """λ of the multi-step targets; 0 gives one-step targets."""
    trace_ramp: float = setting(0.25, low=1e-9)
    """λ falls from its tenth root over this share of training, so that values form fast."""
    batch_size: int = size(128, MAX_BATCH)
    """Transitions per update."""
    buffer_size: int = size(16_384, MAX_BUFFER)
    """Transitions kept."""
    updates_per_step: float = setting(0.006, high=MAX_UPDATES_PER_STEP, traced=False)
    """Updates per lot played."""
    tau: float = setting(0.3, high=1)
    """The target network moves this far toward the online one at each update."""
    epsilon_start: float = setting(0.6, high=1)
    """The chance of a random legal action, at first."""
    epsilon_end: float = setting(0.45, high=1)
    """The chance at the end of its decay."""
    epsilon_decay: float = setting(1.0, low=1e-9)
    """The share of training over which it decays."""
    reach: float = setting(1.0, low=1e-3, high=1)
    """A random action is this much as likely as the bid below it; 1 draws evenly."""
    greedy_share: float = setting(0.125, high=1)
    """The share of auctions played with no random actions."""

    def network(self, obs: Observation) -> QNetwork:
        return QNetwork(self.hidden, obs.mask.shape[-1], self.head, self.hidden_layers)

    def init(self, key: Array, blank: Observation) -> State:
        params = self.network(blank).init(key, blank.features)
        action, chances = jnp.int32(0), jnp.zeros(blank.mask.shape)
        replay = ReplayBuffer.create(Transition.blank(blank, (action, chances)), self.buffer_size)
        scaler = self.new_scaler(blank)
        return State(params, params, self.transform.init(params), scaler, replay)

    def with_policy(self, state: State, policy: Any) -> State:
        return state._replace(**policy, target=policy["params"])

    def values(self, policy: Any, obs: Observation) -> Any:
        return self.network(obs).apply(policy["params"], policy["scaler"](obs.features))[0]

    def greedy(self, policy: Any, obs: Observation) -> Array:
        """The state's own value changes no choice, so its tower is left out."""
        outputs: Any = self.network(obs).apply(policy["params"], policy["scaler"](obs.features))
        values, advantages = outputs
        return best_legal(values if self.head == "plain" else advantages, obs.mask)

    def act(self, state: State, obs: Observation, key: Array, progress: Array) -> tuple[Array, Any]:
        values = self.values(self.policy(state), obs)
        epsilon = anneal(self.epsilon_start, self.epsilon_end, progress / self.epsilon_decay)
        best = best_legal(values, obs.mask)
        # Random bids fill slots, which hides what a policy that always waits would come to.
        explores = jnp.arange(best.size).reshape(*best.shape, 1) >= self.greedy_share * best.size
        chances = epsilon_greedy(best, obs.mask, epsilon * explores, self.reach)
        action = sample(chances, uniform(key, best.shape))
        return action, (pick(values, action), pick(values, best), chances)

    def targets(self, state: State, batch: Transition) -> Array:
        """The online network picks the next legal action, and the target network values it."""
        target = {"params": state.target, "scaler": state.scaler}
        next_action = self.greedy(self.policy(state) if self.double else target, batch.next)
        return batch.reward + batch.discount * pick(self.values(target, batch.next), next_action)

    def update(self, state: State, batch: Transition, progress: Array) -> tuple[State, Metrics]:
        targets, features = self.targets(state, batch), state.scaler(batch.features)
        action, chances = batch.action

        def loss_fn(params: Any) -> Array:
            outputs: Any = self.network(batch.next).apply(params, features)
            if self.head == "plain":  # it has no advantages to centre, so spare reading `chances`
                q_taken = pick(outputs[0], action)
            else:
                q_taken = value_taken(outputs, action, chances)
            chex.assert_equal_shape([q_taken, targets, batch.reward])
            return optax.l2_loss(q_taken, targets).mean()

        loss, grads = jax.value_and_grad(loss_fn)(state.params)
        params, opt_state = self.descend(state.params, state.opt_state, grads, progress)
        target = optax.incremental_update(params, state.target, self.tau)
        metrics = {"loss": loss, "target": targets.mean() / self.reward_scale}
        return state._replace(params=params, target=target, opt_state=opt_state), metrics

    def learn(
        self, state: State, trajectory: Trajectory, key: Array, progress: Array
    ) -> tuple[State, Metrics]:
        folded = fold(trajectory, self.discount, self.reward_scale)
        q_taken, q_best, chances = trajectory.extras
        trace_decay = self.trace_decay ** anneal(0.1, 1.0, progress / self.trace_ramp)
        folded = look_ahead(folded, td_errors(folded, q_taken, q_best), q_best, trace_decay)
        transitions = Transition.link(trajectory, folded, (trajectory.action, chances))
        replay = state.replay.add(transitions, folded.valid)
        scaler = state.scaler.update(trajectory.observation.features, folded.valid)

        updates = update_count(self.fill * self.updates_per_step, trajectory, self.batch_size)
        batches = replay.draw(key, (updates, self.batch_size))
        return jax.lax.scan(
            lambda state, indices: self.update(state, replay.take(indices), progress),
            state._replace(replay=replay, scaler=scaler),
            batches,
        )
