"""What a roster is projected to be worth: only eleven play, so depth counts for less and less."""

from math import comb

import jax.numpy as jnp
import numpy as np
import pandas as pd
from jax import Array

from fantajax.arrays.compile_hints import once
from fantajax.rules import ROLES, Rules


def depth_weights(rules: Rules) -> np.ndarray:
    """[roles, largest quota]: the chance that a role's k-th best player is fielded."""
    up = rules.availability
    weights = np.zeros((len(ROLES), max(rules.quotas)))
    for formation in rules.formations:
        for role, fielded in enumerate((1, *map(int, formation.split("-")))):
            for above in range(rules.quotas[role]):
                weights[role, above] += sum(
                    comb(above, fit) * up**fit * (1 - up) ** (above - fit)
                    for fit in range(min(fielded, above + 1))
                )
    return weights / len(rules.formations)


def role_indices(players: pd.DataFrame) -> np.ndarray:
    return np.fromiter(map(ROLES.index, players["role"].tolist()), np.int32)


def market_ranks(players: pd.DataFrame) -> np.ndarray:
    """0 for the dearest of each role; equal prices keep the pool's order."""
    role = role_indices(players)
    order = np.lexsort((-players["market_value"].to_numpy(float), role))
    return (order.argsort() - np.searchsorted(role[order], role)).astype(np.int32)


def replacement_levels(players: pd.DataFrame, rules: Rules) -> np.ndarray:
    """By role, the mean points of the players whom the league does not need.

    Where it needs them all, the role's lowest points stand in.
    """
    role, points = role_indices(players), players["projected_points"].to_numpy()
    spare = market_ranks(players) >= rules.teams * np.array(rules.quotas)[role]
    levels = np.zeros(len(ROLES))
    for r in np.unique(role):
        left = points[spare & (role == r)]
        levels[r] = left.mean() if len(left) else points[role == r].min()
    return levels


def surplus_points(players: pd.DataFrame, rules: Rules) -> np.ndarray:
    """Projected season points over replacement; a player's value is this, never below 0."""
    replacement = replacement_levels(players, rules)[role_indices(players)]
    return (players["appearances"] * (players["projected_points"] - replacement)).to_numpy()


def insert(values: Array, newcomer: Array) -> Array:
    """Add a value to rows that run from the best; a 0 changes nothing."""
    above = jnp.pad(
        values[..., :-1], [(0, 0)] * (values.ndim - 1) + [(1, 0)], constant_values=jnp.inf
    )
    return jnp.maximum(values, jnp.minimum(newcomer, above))


def gain(values: Array, weights: Array, newcomer: Array) -> Array:
    """What inserting it adds to the weighted sum."""
    return once(weights * (insert(values, newcomer) - values)).sum()
