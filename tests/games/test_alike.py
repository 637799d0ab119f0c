from functools import partial

import jax
import jax.numpy as jnp
import numpy as np
import pytest

from fantajax.arrays.lockstep import in_lockstep
from fantajax.auction.play import auction_keys
from fantajax.games.presets import preset
from fantajax.players import load_players
from fantajax.rules import Rules

SMALL = dict(teams=4, budget=60, quotas=(1, 2, 2, 1))
PLAYERS = load_players().groupby("role").head(16).reset_index(drop=True)


def every_action(game, key):
    """At each lot of an auction of random bids: [played, other] alike, and the same in effect."""

    def lot(state, key):
        actions = game.actions(state)
        afters, rewards = jax.vmap(game.advance, (None, 0))(state, actions)
        alike = jax.vmap(game.alike, (None, 0, 0))(state, actions, afters)
        effects = jnp.column_stack([afters.table.ledger.credits, rewards])
        same = (effects[:, None] == effects).all(-1) | state.done
        played = jax.random.choice(key, actions)
        return jax.tree.map(lambda x: x[played], afters), (alike, same)

    return jax.lax.scan(lot, game.start(key), jax.random.split(key, game.horizon))[1]


@jax.jit
def in_many_auctions(game):
    return in_lockstep(partial(every_action, game), auction_keys(0, "test", 32))


@pytest.mark.parametrize(
    "rules",
    [
        dict(observation=4),
        dict(observation=4, pricing="first-price"),
        dict(order="random", opening_bid="quotation", budget=150),
        dict(game="sealed"),
    ],
    ids=str,
)
def test_actions_are_alike_only_if_they_end_the_lot_in_the_same_way(rules):
    alike, same = jax.device_get(in_many_auctions(preset(PLAYERS, Rules(**SMALL | rules))))
    assert (same | ~alike).all()
    assert (alike == alike.swapaxes(-1, -2)).all() and alike.diagonal(0, -1, -2).all()
    contested = ~same.all((-1, -2))
    others = ~np.eye(alike.shape[-1], dtype=bool)
    assert (alike & others)[contested].sum() > 0.6 * (same & others)[contested].sum()
