"""TD3 (Fujimoto, van Hoof and Meger 2018), on continuous bids. See docs/agents.md."""

import math
from typing import Any, ClassVar, Literal, NamedTuple

import chex
import flax.linen as nn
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
    by_game,
    setting,
    size,
    update_count,
)
from fantajax.agents.kernels import normal
from fantajax.agents.networks import (
    ADVANTAGE_UNIT,
    MLP,
    VALUE_UNIT,
    Layers,
    centre_gradient,
)
from fantajax.agents.replay import ReplayBuffer
from fantajax.agents.scalers import AnyScaler
from fantajax.agents.transitions import Transition, fold, look_ahead, td_errors
from fantajax.arrays.pytree import static
from fantajax.auction.game import Observation

ACTION_GAIN = 2.0  # gives the action about the spread of a scaled feature
MAX_POLICY_DELAY = 1000


class Critic(nn.Module):
    """Q(s, a), and the part of it that depends on the action (0 for the paper's `plain` form)."""

    hidden: tuple[int, ...]
    head: str
    layers: Layers

    @nn.compact
    def __call__(self, features: Array, action: Array) -> tuple[Array, Array]:
        inputs = jnp.concatenate([features, ACTION_GAIN * action[..., None]], -1)
        output = MLP(self.hidden, 1, self.layers)(inputs)[..., 0]
        if self.head == "plain":
            return output, jnp.zeros_like(output)
        advantage = ADVANTAGE_UNIT * 4 * output
        value = VALUE_UNIT * MLP(self.hidden, 1, self.layers)(features)[..., 0]
        return value + advantage, advantage


class Part(NamedTuple):
    """A network in training."""

    params: Any
    target: Any
    opt_state: Any


class State(NamedTuple):
    actor: Part
    critics: Part  # each tree holds a pair
    scaler: AnyScaler
    replay: ReplayBuffer


class TD3(Agent):
    """Twin delayed deterministic policy gradient."""

    name: ClassVar[str] = "td3"
    game_defaults: ClassVar = by_game(
        league=dict(
            reward_scale=0.03,
            head="plain",
            trace_decay=0.6,
            tau=0.1,
            actor_speed=1.0,
            saturation=0.0005,
            exploration_noise=0.5,
            smoothing_noise=0.2,
            warm_up=0.02,
        ),
        sealed=dict(
            head="duelling",
            trace_decay=0.98,
            updates_per_step=0.004,
            actor_speed=0.3,
            saturation=0.008,
            exploration_noise=0.2,
            smoothing_noise=0.05,
        ),
    )

    reward_scale: float = setting(0.1, low=1e-9)
    """Rewards are multiplied by this before learning."""
    learning_rate: float = setting(2e-3)
    """At the start of training."""
    head: Literal["plain", "duelling"] = static("duelling")
    """`duelling` gives each critic a separate network for the state's value."""
    trace_decay: float = setting(0.25, high=1)
    """λ of the multi-step targets; 0 gives one-step targets."""
    batch_size: int = size(128, MAX_BATCH)
    """Transitions per update."""
    buffer_size: int = size(16_384, MAX_BUFFER)
    """Transitions kept."""
    updates_per_step: float = setting(0.008, high=MAX_UPDATES_PER_STEP, traced=False)
    """Critic updates per lot played, rounded up to a multiple of the delay."""
    policy_delay: int = size(2, MAX_POLICY_DELAY)
    """Critic updates for each move of the actor and of all targets."""
    tau: float = setting(0.08, high=1)
    """How far the targets move each time."""
    actor_speed: float = setting(0.25)
    """The actor's learning rate over the critics'."""
    saturation: float = setting(0.004)
    """A penalty on the square of the actor's output before its tanh."""
    exploration_noise: float = setting(0.3)
    """The deviation of the noise on actions played."""
    smoothing_noise: float = setting(0.1)
    """The deviation of the noise on target actions."""
    smoothing_clip: float = setting(0.5)
    """That noise is clipped here."""
    warm_up: float = setting(0.0, high=1)
    """The share of training played uniformly at random."""

    @property
    def actor(self) -> MLP:
        return MLP(self.hidden, 1, self.hidden_layers)

    @property
    def critic(self) -> Critic:
        return Critic(self.hidden, self.head, self.hidden_layers)

    def init(self, key: Array, blank: Observation) -> State:
        actor_key, *critic_keys = jax.random.split(key, 3)
        action = jnp.float32(0)
        actor = self.actor.init(actor_key, blank.features)
        critics = [self.critic.init(k, blank.features, action) for k in critic_keys]
        return State(
            Part(actor, actor, self.transform.init(actor)),
            Part(critics, critics, self.transform.init(critics)),
            self.new_scaler(blank),
            ReplayBuffer.create(Transition.blank(blank, (action, action)), self.buffer_size),
        )

    def pre_tanh(self, actor: Any, features: Array) -> Any:
        """The actor's output before its tanh."""
        return jnp.squeeze(self.actor.apply(actor, features), -1)  # type: ignore[arg-type]

    def value(self, critic: Any, features: Array, action: Array) -> Any:
        return self.critic.apply(critic, features, action)[0]

    def value_taken(self, critic: Any, features: Array, action: Array, mirror: Array) -> Array:
        """As `networks.value_taken`, with the action that the opposite noise would have played."""
        baseline: Any = self.critic.apply(critic, features, mirror)[1]
        return centre_gradient(self.value(critic, features, action), baseline)

    def policy(self, state: State) -> Any:
        return {"params": state.actor.params, "scaler": state.scaler}

    def with_policy(self, state: State, policy: Any) -> State:
        actor = state.actor._replace(params=policy["params"], target=policy["params"])
        return state._replace(actor=actor, scaler=policy["scaler"])

    def greedy(self, policy: Any, obs: Observation) -> Array:
        return jnp.tanh(self.pre_tanh(policy["params"], policy["scaler"](obs.features)))

    def act(self, state: State, obs: Observation, key: Array, progress: Array) -> tuple[Array, Any]:
        best = self.greedy(self.policy(state), obs)
        # One draw serves both phases: erf turns a normal number into a uniform one.
        noise = jnp.multiply.outer(jnp.array([1, -1]), normal(key, best.shape))
        noisy = jnp.clip(best + self.exploration_noise * noise, -1, 1)
        action, mirror = jnp.where(progress < self.warm_up, jax.lax.erf(noise / 2**0.5), noisy)
        value = self.value(state.critics.params[0], state.scaler(obs.features), best)
        return action, (value, mirror)

    def targets(self, state: State, batch: Transition, noise: Array) -> Array:
        """The lower of the target critics, at the target actor's action plus clipped noise."""
        features = state.scaler(batch.next.features)
        noise = jnp.clip(self.smoothing_noise * noise, -self.smoothing_clip, self.smoothing_clip)
        action = jnp.clip(jnp.tanh(self.pre_tanh(state.actor.target, features)) + noise, -1, 1)
        q1, q2 = (self.value(critic, features, action) for critic in state.critics.target)
        return batch.reward + batch.discount * jnp.minimum(q1, q2)

    def update_critics(
        self, state: State, batch: Transition, noise: Array, progress: Array
    ) -> tuple[State, Metrics]:
        targets, features = self.targets(state, batch, noise), state.scaler(batch.features)
        action, mirror = batch.action

        def loss_fn(critics: Any) -> Array:
            q1, q2 = (self.value_taken(critic, features, action, mirror) for critic in critics)
            chex.assert_equal_shape([q1, q2, targets, batch.reward])
            return (optax.l2_loss(q1, targets) + optax.l2_loss(q2, targets)).mean()

        params, target, opt_state = state.critics
        loss, grads = jax.value_and_grad(loss_fn)(params)
        params, opt_state = self.descend(params, opt_state, grads, progress)
        metrics = {"critic_loss": loss, "target": targets.mean() / self.reward_scale}
        return state._replace(critics=Part(params, target, opt_state)), metrics

    def update_actor(self, state: State, batch: Transition, progress: Array) -> tuple[State, Array]:
        """Climb the first critic, then move every target."""
        features = state.scaler(batch.features)

        def loss_fn(actor: Any) -> Array:
            pre_tanh = self.pre_tanh(actor, features)
            q = self.value(state.critics.params[0], features, jnp.tanh(pre_tanh))
            chex.assert_equal_shape([pre_tanh, q, batch.reward])
            return (self.saturation * pre_tanh**2 - q).mean()

        def follow(part: Part) -> Part:
            return part._replace(
                target=optax.incremental_update(part.params, part.target, self.tau)
            )

        params, target, opt_state = state.actor
        loss, grads = jax.value_and_grad(loss_fn)(params)
        params, opt_state = self.descend(params, opt_state, grads, progress, self.actor_speed)
        actor = follow(Part(params, target, opt_state))
        return state._replace(actor=actor, critics=follow(state.critics)), loss

    def learn(
        self, state: State, trajectory: Trajectory, key: Array, progress: Array
    ) -> tuple[State, Metrics]:
        folded = fold(trajectory, self.discount, self.reward_scale)
        # Every action is noisy, and correcting for each would amplify the critic's errors.
        values, mirror = trajectory.extras
        folded = look_ahead(folded, td_errors(folded, values, values), values, self.trace_decay)
        transitions = Transition.link(trajectory, folded, (trajectory.action, mirror))
        replay = state.replay.add(transitions, folded.valid)
        scaler = state.scaler.update(trajectory.observation.features, folded.valid)

        def critic_step(state: State, draws: tuple[Array, Array]) -> tuple[State, Metrics]:
            indices, noise = draws
            return self.update_critics(state, replay.take(indices), noise, progress)

        def cycle(state: State, draws: tuple[Array, Array]) -> tuple[State, Metrics]:
            state, metrics = jax.lax.scan(critic_step, state, draws)
            indices, _ = draws
            state, loss = self.update_actor(state, replay.take(indices[-1]), progress)
            return state, {**metrics, "actor_loss": loss}

        updates = update_count(self.fill * self.updates_per_step, trajectory, self.batch_size)
        cycles = math.ceil(updates / self.policy_delay)
        shape = (cycles, self.policy_delay, self.batch_size)
        index_key, noise_key = jax.random.split(key)
        draws = (replay.draw(index_key, shape), jax.random.normal(noise_key, shape))
        return jax.lax.scan(cycle, state._replace(replay=replay, scaler=scaler), draws)
