"""REINFORCE with a baseline, on discrete bids. See docs/agents.md."""

from typing import Any, ClassVar, Literal, NamedTuple

import chex
import jax
import jax.numpy as jnp
from jax import Array

from fantajax.agents.agent import (
    SEALED,
    Agent,
    Metrics,
    Trajectory,
    setting,
)
from fantajax.agents.kernels import uniform
from fantajax.agents.networks import MLP, best_legal, pick, sample
from fantajax.agents.scalers import AnyScaler
from fantajax.agents.transitions import fold, returns_to_go
from fantajax.arrays.pytree import static
from fantajax.auction.game import Observation


class State(NamedTuple):
    params: Any
    opt_state: Any
    scaler: AnyScaler


class Reinforce(Agent):
    """The plain policy gradient: one step for each batch of auctions."""

    name: ClassVar[str] = "reinforce"
    game_defaults: ClassVar = {"sealed": SEALED | dict(learning_rate=1e-2)}

    variant: Literal["reward-to-go", "whole-return", "unmasked"] = static("reward-to-go")
    """What weighs each action; `unmasked` also trains on forced passes, as an ablation."""
    learning_rate: float = setting(2e-2)
    """At the start of training."""
    entropy_bonus: float = setting(0.0)
    """The weight of the policy's entropy in the objective."""

    def network(self, obs: Observation) -> MLP:
        return MLP(self.hidden, obs.mask.shape[-1], self.hidden_layers)

    def init(self, key: Array, blank: Observation) -> State:
        params = self.network(blank).init(key, blank.features)
        return State(params, self.transform.init(params), self.new_scaler(blank))

    def logits(self, policy: Any, obs: Observation) -> Any:
        return self.network(obs).apply(policy["params"], policy["scaler"](obs.features))

    def greedy(self, policy: Any, obs: Observation) -> Array:
        return best_legal(self.logits(policy, obs), obs.mask)

    def act(self, state: State, obs: Observation, key: Array, progress: Array) -> tuple[Array, Any]:
        chances = jax.nn.softmax(self.logits(self.policy(state), obs), where=obs.mask)
        return sample(chances, uniform(key, chances.shape[:-1])), None

    def credit(self, trajectory: Trajectory) -> Array:
        """The return that weighs each step, less the mean of the other auctions at that step."""
        # With every bid legal, every step counts as a decision and none is folded away.
        all_legal = trajectory.observation._replace(mask=jnp.ones_like(trajectory.observation.mask))
        every_step = trajectory._replace(observation=all_legal)
        returns = returns_to_go(fold(every_step, self.discount, self.reward_scale))
        if self.variant == "whole-return":
            returns = jnp.broadcast_to(returns[0], returns.shape)
        baseline = (returns.sum(1, keepdims=True) - returns) / max(self.lockstep - 1, 1)
        return returns - baseline

    def learn(
        self, state: State, trajectory: Trajectory, key: Array, progress: Array
    ) -> tuple[State, Metrics]:
        observation, credit = trajectory.observation, self.credit(trajectory)
        unmasked = self.variant == "unmasked"
        counted, allowed = (
            (trajectory.alive, True) if unmasked else (trajectory.decision, observation.mask)
        )

        def loss_fn(params: Any) -> tuple[Array, Array]:
            logits = self.logits({"params": params, "scaler": state.scaler}, observation)
            log_probs = jax.nn.log_softmax(jnp.where(allowed, logits, -1e9))
            entropy = -(jnp.exp(log_probs) * log_probs).sum(-1)
            log_prob = pick(log_probs, trajectory.action)
            chex.assert_equal_shape([credit, log_prob, entropy, counted])
            objective = credit * log_prob + self.entropy_bonus * entropy
            loss = -(counted * objective).sum(0).mean()
            return loss, (counted * entropy).sum() / jnp.maximum(counted.sum(), 1)

        (loss, entropy), grads = jax.value_and_grad(loss_fn, has_aux=True)(state.params)
        params, opt_state = self.descend(state.params, state.opt_state, grads, progress)
        scaler = state.scaler.update(observation.features, counted)
        return State(params, opt_state, scaler), {"loss": loss, "entropy": entropy}
