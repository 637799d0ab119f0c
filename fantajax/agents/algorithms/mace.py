"""MACE, a mixture of actor-critic experts (Peng, Berseth and van de Panne 2016).

It plays continuous bids. See docs/agents.md.
"""

from typing import Annotated, Any, ClassVar, NamedTuple

import chex
import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np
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
    numbers,
    setting,
    size,
    sizes,
    update_count,
)
from fantajax.agents.kernels import uniform
from fantajax.agents.networks import (
    MLP,
    Layers,
    QNetwork,
    best_legal,
    pick,
    sample,
    value_taken,
)
from fantajax.agents.replay import ReplayBuffer
from fantajax.agents.scalers import AnyScaler
from fantajax.agents.transitions import Transition, fold, look_ahead, td_errors
from fantajax.auction.game import Observation
from fantajax.validation import between


class Experts(nn.Module):
    """A trunk, one critic branch with a value per expert, and an actor branch for each."""

    hidden: tuple[int, ...]
    offsets: tuple[float, ...]
    layers: Layers

    @nn.compact
    def __call__(self, x: Array) -> tuple[tuple[Array, Array], Array]:
        *trunk, branch = self.hidden
        x = self.layers(x, tuple(trunk))
        experts = range(len(self.offsets))
        critic = QNetwork((branch,), len(experts), "duelling", name="critic")(x)
        actions = [MLP((-(-branch // 2),), 1, name=f"actor_{k}")(x) for k in experts]
        return critic, jnp.concatenate(actions, -1) + np.array(self.offsets, np.float32)


class Choice(NamedTuple):
    expert: Array
    action: Array
    chances: Array  # of each expert, when this one was drawn


class Extras(NamedTuple):
    expert: Array
    chances: Array
    explored_critic: Array  # the expert was not the best one
    explored_actor: Array  # the action was noisy or scripted
    taken: Array  # the expert's value
    best: Array


class State(NamedTuple):
    params: Any
    target: Any
    opt_state: Any
    scaler: AnyScaler
    critic_buffer: ReplayBuffer
    actor_buffer: ReplayBuffer
    queue: Any  # accepted (features, choice) pairs that wait to make a batch
    queued: Array
    updates: Array


class MACE(Agent):
    """Several actors, and a critic that hands each lot to one of them."""

    name: ClassVar[str] = "mace"
    episodes: ClassVar = Agent.episodes | {"season": 25_600}
    game_defaults: ClassVar = by_game(
        league=dict(
            hidden=(64, 32),
            learning_rate=0.001,
            offsets=(-0.9, -0.1, 0.4),
            trace_decay=0.6,
            buffer_size=8192,
            updates_per_step=0.006,
            target_period=25,
            actor_weight=0.01,
            noise=0.1,
            epsilon_start=0.5,
            epsilon_end=0.3,
            temperature_start=0.05,
            temperature_end=0.005,
            annealing=0.5,
        ),
        sealed=dict(
            offsets=(-0.5, 0.15, 0.4),
            trace_decay=0.98,
            updates_per_step=0.005,
            noise=0.05,
            epsilon_start=0.2,
            epsilon_end=0.1,
            temperature_start=0.1,
            temperature_end=0.01,
            base_start=0.02,
        ),
    )

    learning_rate: float = setting(0.0015)
    """At the start of training."""
    hidden: tuple[int, ...] = sizes((96,))
    """Widths of the hidden layers."""
    offsets: tuple[float, ...] = numbers(
        (-0.9, -0.4, -0.15, 0.1, 0.4), Annotated[float, between(-1, 1)]
    )
    """One expert for each: its bid before any learning, from -1 (pass) to 1."""
    trace_decay: float = setting(0.3, high=1)
    """λ of the multi-step targets; 0 gives one-step targets."""
    batch_size: int = size(128, MAX_BATCH)
    """Tuples per update."""
    buffer_size: int = size(16384, MAX_BUFFER)
    """Tuples kept in each of the two buffers."""
    updates_per_step: float = setting(0.009, high=MAX_UPDATES_PER_STEP, traced=False)
    """Updates per lot played; each is one step on the critic's and the actors' losses."""
    target_period: int = setting(12, low=1, high=10**9, traced=False)
    """Updates between hard copies of the target network."""
    actor_weight: float = setting(0.2)
    """The weight of the actors' loss beside the critic's."""
    noise: float = setting(0.08)
    """The deviation of exploring actions."""
    epsilon_start: float = setting(0.15, high=1)
    """The chance of adding that noise, at first."""
    epsilon_end: float = setting(0.15, high=1)
    """The chance after annealing."""
    temperature_start: float = setting(0.03, low=1e-9)
    """Of the softmax that draws the expert, at first, in scaled rewards."""
    temperature_end: float = setting(0.008, low=1e-9)
    """The temperature after annealing."""
    base_start: float = setting(0.1, high=1)
    """The chance of playing an offset as it is, at first."""
    base_end: float = setting(0.002, high=1)
    """The chance after annealing."""
    annealing: float = setting(1.0, low=1e-9)
    """The share of training over which the three anneal."""

    @property
    def experts(self) -> Experts:
        return Experts(self.hidden, self.offsets, self.hidden_layers)

    def init(self, key: Array, blank: Observation) -> State:
        params = self.experts.init(key, blank.features)
        choice = Choice(jnp.int32(0), jnp.float32(0), jnp.zeros(len(self.offsets)))
        buffer = ReplayBuffer.create(Transition.blank(blank, choice), self.buffer_size)
        queue = ReplayBuffer.create((blank.features, choice), 2 * self.batch_size).items
        opt_state, scaler = self.transform.init(params), self.new_scaler(blank)
        zero = jnp.int32(0)
        return State(params, params, opt_state, scaler, buffer, buffer, queue, zero, zero)

    def with_policy(self, state: State, policy: Any) -> State:
        return state._replace(**policy, target=policy["params"])

    def forward(self, params: Any, scaler: AnyScaler, features: Array) -> Any:
        """Every expert's value and action."""
        (values, _), actions = self.experts.apply(params, scaler(features))
        return values, actions

    def best_expert(self, policy: Any, obs: Observation) -> Choice:
        values, actions = self.forward(policy["params"], policy["scaler"], obs.features)
        expert = best_legal(values, jnp.ones(values.shape, bool))
        return Choice(
            expert,
            jnp.clip(pick(actions, expert), -1, 1),
            jax.nn.one_hot(expert, len(self.offsets)),
        )

    def greedy(self, policy: Any, obs: Observation) -> Array:
        return self.best_expert(policy, obs).action

    def act(
        self, state: State, obs: Observation, key: Array, progress: Array
    ) -> tuple[Array, Extras]:
        progress = progress / self.annealing
        values, actions = self.forward(state.params, state.scaler, obs.features)
        base_draw, expert_draw, noise_draw, quantile = uniform(key, (4, *values.shape[:-1]))
        scripted = base_draw < anneal(self.base_start, self.base_end, progress)
        noisy = noise_draw < anneal(self.epsilon_start, self.epsilon_end, progress)
        temperature = anneal(self.temperature_start, self.temperature_end, progress)
        chances = jnp.where(scripted[..., None], 1, jax.nn.softmax(values / temperature))
        expert = sample(chances, expert_draw)
        learned = jnp.clip(pick(actions, expert), -1, 1)
        learned += noisy * self.noise * jax.scipy.special.ndtri(quantile)
        action = jnp.where(scripted, jnp.asarray(self.offsets)[expert], learned)
        taken, best = pick(values, expert), values.max(-1)
        action = jnp.clip(action, -1, 1)
        return action, Extras(expert, chances, taken < best, scripted | noisy, taken, best)

    def target_value(self, state: State, features: Array) -> Array:
        return self.forward(state.target, state.scaler, features)[0].max(-1)

    def targets(self, state: State, batch: Transition) -> Array:
        return batch.reward + batch.discount * self.target_value(state, batch.next.features)

    def accepted(self, state: State, batch: Transition) -> Array:
        """The tuples that did better than the best expert, not just the chosen one, was to do."""
        return self.targets(state, batch) > self.target_value(state, batch.features)

    def critic_loss(self, params: Any, state: State, batch: Transition) -> Array:
        features = state.scaler(batch.features)
        critic: Any = self.experts.apply(params, features)[0]
        q_taken = value_taken(critic, batch.action.expert, batch.action.chances)
        targets = self.targets(state, batch)
        chex.assert_equal_shape([q_taken, targets, batch.reward])
        return optax.l2_loss(q_taken, targets).mean()

    def actor_loss(self, params: Any, state: State, features: Array, choice: Choice) -> Array:
        _, actions = self.forward(params, state.scaler, features)
        proposed = pick(actions, choice.expert)
        chex.assert_equal_shape([proposed, choice.action])
        return optax.l2_loss(proposed, choice.action).mean()

    def enqueue(self, state: State, batch: Transition, kept: Array) -> tuple[State, Any, Array]:
        """Queue the kept tuples. Also gives the queue's head, and whether it made a batch."""
        batch_size = self.batch_size
        place = jnp.where(kept, state.queued + jnp.cumsum(kept) - 1, 2 * batch_size)
        arrivals = (batch.features, batch.action)
        queue = jax.tree.map(
            lambda q, new: q.at[place].set(new, mode="drop"), state.queue, arrivals
        )
        queued = state.queued + kept.sum()
        ready = queued >= batch_size
        rest = jax.tree.map(lambda q: jnp.where(ready, jnp.roll(q, -batch_size, 0), q), queue)
        head = jax.tree.map(lambda q: q[:batch_size], queue)
        return state._replace(queue=rest, queued=queued - ready * batch_size), head, ready

    def update(self, state: State, indices: Any, progress: Array) -> tuple[State, Metrics]:
        critic_indices, actor_indices = indices
        critic_batch = state.critic_buffer.take(critic_indices)
        actor_batch = state.actor_buffer.take(actor_indices)
        kept = self.accepted(state, actor_batch) & (state.actor_buffer.size > 0)
        state, head, ready = self.enqueue(state, actor_batch, kept)

        def loss_fn(params: Any) -> tuple[Array, Metrics]:
            critic = self.critic_loss(params, state, critic_batch) * (state.critic_buffer.size > 0)
            actor = self.actor_loss(params, state, *head) * ready
            return critic + self.actor_weight * actor, {"critic_loss": critic, "actor_loss": actor}

        grads, metrics = jax.grad(loss_fn, has_aux=True)(state.params)
        params, opt_state = self.descend(state.params, state.opt_state, grads, progress)
        updates = state.updates + 1
        target = optax.tree.where(updates % self.target_period == 0, params, state.target)
        state = state._replace(params=params, target=target, opt_state=opt_state, updates=updates)
        return state, {**metrics, "acceptance": kept.mean()}

    def remember(self, state: State, trajectory: Trajectory) -> State:
        """Tuples with an explored action go to the actor buffer only, the rest to the critic's."""
        extras: Extras = trajectory.extras
        folded = fold(trajectory, self.discount, self.reward_scale)
        # An explored action's surprise is its own, so it stays out of earlier returns.
        errors = td_errors(folded, extras.taken, extras.best) * ~extras.explored_actor
        folded = look_ahead(folded, errors, extras.best, self.trace_decay)
        tuples = Transition.link(
            trajectory, folded, Choice(extras.expert, trajectory.action, extras.chances)
        )
        return state._replace(
            critic_buffer=state.critic_buffer.add(tuples, folded.valid & ~extras.explored_actor),
            actor_buffer=state.actor_buffer.add(tuples, folded.valid & extras.explored_actor),
            scaler=state.scaler.update(trajectory.observation.features, folded.valid),
        )

    def learn(
        self, state: State, trajectory: Trajectory, key: Array, progress: Array
    ) -> tuple[State, Metrics]:
        state = self.remember(state, trajectory)
        shape = (
            update_count(self.fill * self.updates_per_step, trajectory, self.batch_size),
            self.batch_size,
        )
        critic_key, actor_key = jax.random.split(key)
        draws = (
            state.critic_buffer.draw(critic_key, shape),
            state.actor_buffer.draw(actor_key, shape),
        )
        state, metrics = jax.lax.scan(lambda s, draw: self.update(s, draw, progress), state, draws)

        flags = {f"expert_{k}": trajectory.extras.expert == k for k in range(len(self.offsets))}
        flags["explored_critic"] = trajectory.extras.explored_critic
        flags["explored_actor"] = trajectory.extras.explored_actor
        decisions = jnp.maximum(trajectory.decision.sum(), 1)
        return state, metrics | {
            k: (x & trajectory.decision).sum() / decisions for k, x in flags.items()
        }
