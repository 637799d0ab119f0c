"""Proximal policy optimisation (Schulman et al. 2017), on discrete bids. See docs/agents.md."""

import math
from typing import Any, ClassVar, NamedTuple

import chex
import jax
import jax.numpy as jnp
import optax
from jax import Array

from fantajax.agents.agent import (
    MAX_BATCH,
    MAX_UPDATES_PER_STEP,
    MAX_WIDTH,
    Agent,
    Metrics,
    Trajectory,
    by_game,
    setting,
    size,
    sizes,
    update_count,
)
from fantajax.agents.kernels import uniform
from fantajax.agents.memory import Gates, memories, write
from fantajax.agents.networks import MLP, VALUE_UNIT, best_legal, pick, sample
from fantajax.agents.scalers import AnyScaler
from fantajax.agents.transitions import cycle_steps, fold, sum_later, td_errors
from fantajax.auction.game import Observation

ILLEGAL_LOGIT = -1e9


class State(NamedTuple):
    params: Any  # `actor`, `critic`, and with a memory `gates`
    opt_state: Any
    scaler: AnyScaler


class Batch(NamedTuple):
    """Lots to learn from: single decisions, or with a memory [steps, auctions]."""

    features: Array  # the game's, with no memory
    mask: Array
    action: Array
    log_prob: Array  # of the action, when it was played
    advantage: Array
    target: Array
    valid: Array


class PPO(Agent):
    """The clipped policy gradient, with generalised advantages and an optional memory."""

    name: ClassVar[str] = "ppo"
    game_defaults: ClassVar = by_game(
        league=dict(
            reward_scale=0.03,
            learning_rate=0.002,
            max_grad_norm=0.5,
            trace_decay=0.8,
            clip=0.2,
            critic_weight=0.5,
            updates_per_step=0.0025,
        ),
        sealed={},
    )

    reward_scale: float = setting(0.08, low=1e-9)
    """Rewards are multiplied by this before learning."""
    hidden: tuple[int, ...] = sizes((64, 64))
    """Widths of the hidden layers, of the actor and of the critic."""
    learning_rate: float = setting(0.0015)
    """At the start of training."""
    max_grad_norm: float = setting(2.0, low=1e-9)
    """Gradients are clipped to this global norm."""
    trace_decay: float = setting(0.4, high=1)
    """λ of the generalised advantages."""
    clip: float = setting(0.3, low=1e-9)
    """An action's probability earns nothing for moving by more than this share of itself."""
    entropy_bonus: float = setting(0.003)
    """The weight of the policy's entropy in the objective."""
    critic_weight: float = setting(1.0)
    """The weight of the critic's squared error."""
    batch_size: int = size(400, MAX_BATCH)
    """Decisions per update. With a memory, lots, rounded up to whole auctions."""
    updates_per_step: float = setting(0.004, high=MAX_UPDATES_PER_STEP, traced=False)
    """Updates per lot played."""
    memory: int = size(0, MAX_WIDTH, low=0)
    """Recurrent units carried through an auction; 0 for none."""

    def actor(self, actions: int) -> MLP:
        return MLP(self.hidden, actions, self.hidden_layers)

    @property
    def critic(self) -> MLP:
        return MLP(self.hidden, 1, self.hidden_layers)

    @property
    def gates(self) -> Gates:
        return Gates(self.hidden[-1:], self.memory, self.hidden_layers)

    def init(self, key: Array, blank: Observation) -> State:
        actor_key, critic_key, gates_key = jax.random.split(key, 3)
        inputs = jnp.concatenate([blank.features, jnp.zeros(self.memory)])
        params = {
            "actor": self.actor(len(blank.mask)).init(actor_key, inputs),
            "critic": self.critic.init(critic_key, inputs),
        }
        if self.memory:
            params["gates"] = self.gates.init(gates_key, blank.features)
        return State(params, self.transform.init(params), self.new_scaler(blank))

    def policy(self, state: State) -> Any:
        params = {name: x for name, x in state.params.items() if name != "critic"}
        return {"params": params, "scaler": state.scaler}

    def with_policy(self, state: State, policy: Any) -> State:
        return state._replace(params=state.params | policy["params"], scaler=policy["scaler"])

    def initial_memory(self) -> Any:
        return jnp.zeros(self.memory) if self.memory else None

    def perceive(self, policy: Any, memory: Any, obs: Observation) -> tuple[Any, Observation]:
        """Write the lot into the memory, which then follows the features."""
        if not self.memory:
            return memory, obs
        gates: Any = self.gates.apply(policy["params"]["gates"], policy["scaler"](obs.features))
        memory = write(memory, gates)
        return memory, obs._replace(features=jnp.concatenate([obs.features, memory], -1))

    def split_memory(self, perceived: Array) -> list[Array]:
        """The game's features, and the memory after them."""
        return jnp.split(perceived, [perceived.shape[-1] - self.memory], -1)

    def logits(self, params: Any, inputs: Array, mask: Array) -> Array:
        logits: Any = self.actor(mask.shape[-1]).apply(params["actor"], inputs)
        return jnp.where(mask, logits, ILLEGAL_LOGIT)

    def value(self, params: Any, inputs: Array) -> Array:
        outputs: Any = self.critic.apply(params["critic"], inputs)
        return VALUE_UNIT * outputs[..., 0]

    def inputs(self, scaler: AnyScaler, obs: Observation) -> Array:
        features, memory = self.split_memory(obs.features)
        return jnp.concatenate([scaler(features), memory], -1)

    def greedy(self, policy: Any, obs: Observation) -> Array:
        inputs = self.inputs(policy["scaler"], obs)
        return best_legal(self.logits(policy["params"], inputs, obs.mask), obs.mask)

    def act(self, state: State, obs: Observation, key: Array, progress: Array) -> tuple[Array, Any]:
        inputs = self.inputs(state.scaler, obs)
        logits = self.logits(state.params, inputs, obs.mask)
        weights = jnp.exp(logits - logits.max(-1, keepdims=True))
        action = sample(weights, uniform(key, weights.shape[:-1]))
        log_prob = jnp.log(pick(weights, action) / weights.sum(-1))
        return action, (log_prob, self.value(state.params, inputs))

    def assess(self, trajectory: Trajectory) -> Batch:
        """Every lot with its advantage, standardised over the round, and the critic's target."""
        folded = fold(trajectory, self.discount, self.reward_scale)
        log_prob, values = trajectory.extras
        errors = td_errors(folded, values, values)
        advantages = errors + sum_later(folded, errors, self.trace_decay)
        centred = advantages - _mean(advantages, folded.valid)
        return Batch(
            features=self.split_memory(trajectory.observation.features)[0],
            mask=trajectory.observation.mask,
            action=trajectory.action,
            log_prob=log_prob,
            advantage=centred * jax.lax.rsqrt(_mean(centred**2, folded.valid) + 1e-12),
            target=values + advantages,
            valid=folded.valid,
        )

    def loss(self, params: Any, scaler: AnyScaler, batch: Batch) -> tuple[Array, Metrics]:
        inputs = scaler(batch.features)
        if self.memory:
            gates: Any = self.gates.apply(params["gates"], inputs)
            inputs = jnp.concatenate([inputs, memories(gates)], -1)
        log_probs = jax.nn.log_softmax(self.logits(params, inputs, batch.mask))
        log_prob, values = pick(log_probs, batch.action), self.value(params, inputs)
        chex.assert_equal_shape([log_prob, batch.log_prob, batch.advantage, values, batch.target])

        log_ratio = log_prob - batch.log_prob
        ratio = jnp.exp(log_ratio)
        clipped = jnp.clip(ratio, 1 - self.clip, 1 + self.clip)
        terms = {
            "actor_loss": -jnp.minimum(ratio * batch.advantage, clipped * batch.advantage),
            "critic_loss": optax.l2_loss(values, batch.target),
            "entropy": -(jnp.exp(log_probs) * log_probs).sum(-1),
            "kl": ratio - 1 - log_ratio,
            "clipped": ratio != clipped,
        }
        metrics = {name: _mean(term, batch.valid) for name, term in terms.items()}
        loss = metrics["actor_loss"] + self.critic_weight * metrics["critic_loss"]
        return loss - self.entropy_bonus * metrics["entropy"], metrics

    def learn(
        self, state: State, trajectory: Trajectory, key: Array, progress: Array
    ) -> tuple[State, Metrics]:
        lots, (steps, auctions) = self.assess(trajectory), trajectory.reward.shape
        updates = update_count(self.fill * self.updates_per_step, trajectory, self.batch_size)
        if self.memory:
            # Auctions are independent, so taking them in turn is as good as shuffling them.
            width = min(math.ceil(self.batch_size / steps), auctions)
            chosen = jnp.arange(updates * width).reshape(updates, 1, width) % auctions
            batches = jnp.arange(steps)[:, None] * auctions + chosen
        else:
            batches = cycle_steps(key, lots.valid, updates, self.batch_size)
        rows = jax.tree.map(lambda x: x.reshape(steps * auctions, *x.shape[2:]), lots)

        def update(state: State, indices: Array) -> tuple[State, Metrics]:
            batch = jax.tree.map(lambda x: x.at[indices].get(mode="promise_in_bounds"), rows)
            grads, metrics = jax.grad(self.loss, has_aux=True)(state.params, state.scaler, batch)
            params, opt_state = self.descend(state.params, state.opt_state, grads, progress)
            return state._replace(params=params, opt_state=opt_state), metrics

        state, metrics = jax.lax.scan(update, state, batches)
        # Only now, since the ratios compare with the policy as it played.
        return state._replace(scaler=state.scaler.update(lots.features, lots.valid)), metrics


def _mean(values: Array, valid: Array) -> Array:
    return jnp.where(valid, values, 0).sum() / jnp.maximum(valid.sum(), 1)
