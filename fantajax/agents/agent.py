"""What the training loop asks of an agent."""

import dataclasses
import math
from functools import cache
from typing import Annotated, Any, ClassVar, Literal, NamedTuple, Self, get_origin

import jax.numpy as jnp
import optax
from flax import struct
from jax import Array
from pydantic import Field, FiniteFloat, TypeAdapter
from tyro.conf import Suppress

from fantajax.agents.kernels import clip_by_global_norm
from fantajax.agents.networks import Layers
from fantajax.agents.scalers import AnyScaler, Scaler, SetScaler
from fantajax.agents.torsos import TORSOS
from fantajax.arrays.pytree import static
from fantajax.arrays.shapes import Batch, Key
from fantajax.auction.game import Game, Layout, Observation
from fantajax.errors import UserError
from fantajax.validation import between, user_errors

Metrics = dict[str, Array]

# Far past what fits in memory or in a day, and short of what overflows an array's index.
MAX_LOCKSTEP = MAX_WIDTH = MAX_BATCH = 1_000_000
MAX_LIST = 100
MAX_BUFFER = 10**12
MAX_UPDATES_PER_STEP = 1000
MAX_DRAWS = 2**31 - 1  # of transitions, in one round of updates

# `sealed` has few features, and gaps between actions that are a tenth of `league`'s.
SEALED = {"lockstep": 16, "hidden": (32, 32), "learning_rate": 3e-3, "reward_scale": 0.1}


def by_game(league: dict[str, Any], sealed: dict[str, Any]) -> dict[str, dict[str, Any]]:
    """`game_defaults`: `league`'s changes to the fields' own, and `sealed`'s to those."""
    return {"season": {}, "league": league, "sealed": league | SEALED | sealed}


def setting(default: Any, low: float = 0, high: float = math.inf, traced: bool = True) -> Any:
    """A number with its valid range. Traced ones may differ within one `vmap`."""
    return _checked(default, Annotated[FiniteFloat, between(low, high)], traced)


def shaping_weight(default: float) -> Any:
    requirement = Annotated[float, between(0, 1)]
    return struct.field(default=default, kw_only=True, metadata={"requirement": requirement})


def size(default: int, high: int, low: int = 1) -> Any:
    """An integer that fixes a shape."""
    return _checked(default, Annotated[int, between(low, high)])


def sizes(default: tuple[int, ...], high: int = MAX_WIDTH, low: int = 1) -> Any:
    """A short list of such integers."""
    return numbers(default, Annotated[int, between(low, high)])


def numbers(default: tuple[float, ...], kind: Any) -> Any:
    """A short list of numbers of one kind, which fixes shapes."""
    return _checked(default, Annotated[tuple[kind, ...], Field(min_length=1, max_length=MAX_LIST)])


def _checked(default: Any, requirement: Any, traced: bool = False) -> Any:
    return struct.field(pytree_node=traced, default=default, metadata={"requirement": requirement})


def _derived(default: Any) -> Any:
    """A static field that is no setting: it has no flag, and no file records it."""
    return struct.field(
        pytree_node=False, default=default, kw_only=True, repr=False, metadata={"derived": True}
    )


class Budgets(dict[str, int]):
    """By game. One with no entry gets `league`'s."""

    def __missing__(self, game: str) -> int:
        return self.get("league", Agent.episodes["league"])


class Trajectory(NamedTuple):
    """Whole auctions played with frozen parameters: every array starts [steps, auctions]."""

    observation: Observation
    action: Array
    reward: Array
    alive: Array  # the auction had not ended before this step
    done: Array  # it has ended after it
    extras: Any  # whatever `act` returned beside the action

    @property
    def decision(self) -> Array:
        return self.alive & self.observation.has_choice


class Agent(struct.PyTreeNode):
    """Its fields are its settings, and its methods are pure.

    `progress` runs from 0 to 1 over training. Observations come with any leading batch shape.
    """

    name: ClassVar[str]
    episodes: ClassVar[dict[str, int]] = Budgets(league=12_800, sealed=3_200)
    game_defaults: ClassVar[dict[str, dict[str, Any]]] = {}  # the fields' own suit `season`

    # `Node`'s guard, under a name that leaves `kind` free for a subclass's setting.
    _class: Annotated[Any, Suppress] = _derived(None)
    layout: Annotated[Layout, Suppress] = _derived(Layout())  # the game's, set by `observing`
    fill: Annotated[float, Suppress] = _derived(1.0)  # the share of its horizon that a round plays

    lockstep: int = size(32, MAX_LOCKSTEP)
    """Auctions played side by side between two rounds of learning."""
    hidden: tuple[int, ...] = sizes((64, 32))
    """Widths of the hidden layers."""
    discount: float = setting(1.0, high=1)
    """Per lot."""
    reward_scale: float = setting(0.03, low=1e-9)
    """Rewards are multiplied by this before learning."""
    optimizer: Literal["adam", "sgd"] = static("adam")
    """`sgd` is plain, with no momentum."""
    learning_rate: float = setting(1e-3)
    """At the start of training."""
    final_rate: float = setting(0.02, high=1)
    """The learning rate falls linearly to this share of itself; 1 keeps it constant."""
    max_grad_norm: float = setting(10.0, low=1e-9)
    """Gradients are clipped to this global norm."""
    shaping: float = shaping_weight(1.0)
    """The weight in the rewards of the encoding's potential, if it has one."""
    torso: str = struct.field(pytree_node=False, default="mlp", kw_only=True)
    """The networks' hidden layers: `mlp`, `sets` or a registered name."""

    def __init_subclass__(cls, **options: Any) -> None:
        cls.episodes = Budgets(cls.episodes)
        super().__init_subclass__(**options)

    def __post_init__(self) -> None:
        object.__setattr__(self, "_class", type(self))

    @classmethod
    def for_game(cls, game: str, **settings: Any) -> Self:
        """The agent with the defaults that suit a game, and any other `settings`."""
        defaults = cls.game_defaults.get(game, cls.game_defaults.get("league", {}))
        return cls(**defaults | settings)

    def observing(self, game: Game) -> Self:
        """The agent, told where a game's observations hold sets, and how long its rounds are."""
        return self.replace(layout=game.layout, fill=game.mean_steps / game.horizon)

    def init(self, key: Key, blank: Observation) -> Any:
        """The training state, given zeros in the shape of one observation."""
        raise NotImplementedError

    def act(self, state: Any, obs: Observation, key: Key, progress: Array) -> tuple[Batch, Any]:
        """An exploring action, and extras for `learn`."""
        raise NotImplementedError

    def learn(
        self, state: Any, trajectory: Trajectory, key: Array, progress: Array
    ) -> tuple[Any, Metrics]:
        raise NotImplementedError

    def shaped(self, trajectory: Trajectory) -> Trajectory:
        """With potential-based shaping (Ng, Harada and Russell 1999), which moves no optimum.

        The potential is not discounted, so a discount below 1 trusts it for the distant lots.
        """
        if self.layout.potential is None:
            return trajectory
        potential = trajectory.observation.features[..., self.layout.potential] * trajectory.alive
        change = jnp.roll(potential, -1, 0) * ~trajectory.done - potential
        return trajectory._replace(reward=trajectory.reward + self.shaping * change)

    def policy(self, state: Any) -> Any:
        """The part of the state that `greedy` needs, and that a policy file holds."""
        return {"params": state.params, "scaler": state.scaler}

    def with_policy(self, state: Any, policy: Any) -> Any:
        """A state from `init`, set to go on from a saved policy: the inverse of `policy`."""
        return state._replace(**policy)

    def greedy(self, policy: Any, obs: Observation) -> Batch:
        raise NotImplementedError

    def initial_memory(self) -> Any:
        """What the agent remembers as one auction starts."""
        return None

    def perceive(self, policy: Any, memory: Any, obs: Observation) -> tuple[Any, Observation]:
        """The memory after a lot, and the observation to give `act`, `greedy` and `learn`."""
        return memory, obs

    @property
    def hidden_layers(self) -> Layers:
        """What `--torso` names, for `MLP` and `QNetwork`."""
        if self.torso not in TORSOS:
            raise UserError(f"no torso is called {self.torso!r}; there are {', '.join(TORSOS)}")
        return Layers(TORSOS[self.torso], self.layout)

    def new_scaler(self, blank: Observation) -> AnyScaler:
        if self.layout.sets:
            return SetScaler.create(blank.features, self.layout)
        return Scaler.create(blank.features)

    @property
    def transform(self) -> optax.GradientTransformation:
        scale = optax.scale_by_adam() if self.optimizer == "adam" else optax.identity()
        return optax.chain(clip_by_global_norm(self.max_grad_norm), scale)

    def descend(
        self, params: Any, opt_state: Any, grads: Any, progress: Array, speed: Array | float = 1.0
    ) -> tuple[Any, Any]:
        """One optimiser step: the new parameters, and the new state of `transform`."""
        rate = speed * self.learning_rate * anneal(1.0, self.final_rate, progress)
        updates, opt_state = self.transform.update(grads, opt_state)
        return optax.tree.add_scale(params, -rate, updates), opt_state

    def check(self) -> None:
        """Refuse settings out of range."""
        values = {field.name: getattr(self, field.name) for field in setting_fields(self)}
        plain = {k: x.item() if getattr(x, "shape", None) == () else x for k, x in values.items()}
        with user_errors():
            _validator(self._class).validate_python(plain)
        _ = self.hidden_layers


def setting_fields(agent: Agent | type[Agent]) -> list[dataclasses.Field]:
    return [field for field in dataclasses.fields(agent) if not field.metadata.get("derived")]


@cache
def _validator(agent: type[Agent]) -> TypeAdapter:
    def requirement(field: dataclasses.Field) -> Any:
        choices = field.type if get_origin(field.type) is Literal else Any
        return field.metadata.get("requirement", choices)

    requirements = [(field.name, requirement(field)) for field in setting_fields(agent)]
    return TypeAdapter(dataclasses.make_dataclass("Settings", requirements))


def anneal(start: Array | float, end: Array | float, progress: Array) -> Array:
    """A straight line from `start` to `end`, flat once progress passes 1."""
    return start + (end - start) * jnp.minimum(progress, 1)


def update_count(per_step: float, trajectory: Trajectory, batch_size: int = 1) -> int:
    count = max(round(per_step * trajectory.reward.size), 1)
    if count * batch_size > MAX_DRAWS:
        raise UserError(
            f"{count:,} updates of {batch_size:,} transitions are too many for one round: "
            "lower updates_per_step, batch_size or lockstep"
        )
    return count
