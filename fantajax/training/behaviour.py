"""How a run's policies bid: their spending, their actions, and one auction lot by lot."""

from operator import itemgetter
from typing import Any

import jax
import numpy as np
import pandas as pd

from fantajax.auction.seating import Lot
from fantajax.games.auction_game import AuctionGame
from fantajax.rules import ROLES
from fantajax.runs.migrations import RESULTS_FORMAT
from fantajax.training.steps import Watched

AUCTIONS = 16  # the first validation auctions
CONTINUOUS_BINS = 20


def describe_behaviour(watched: Watched, runs: dict[int, int], game: AuctionGame) -> dict[str, Any]:
    """`spending` and `actions` by seed, and the `sample` auction of the first seed.

    `runs` gives each seed's place among those `watched`.
    """
    players, spending, counts, samples = game.origin.players, {}, {}, []
    by_auction = jax.tree.map(lambda x: x.swapaxes(1, 2)[:, :AUCTIONS], watched[1:])
    for seed, run in runs.items():
        actions, decisions, lots = jax.tree.map(itemgetter(run), by_auction)
        if np.issubdtype(actions.dtype, np.integer):
            edges = np.arange(len(game.blank_observation().mask) + 1) - 0.5
        else:
            edges = np.linspace(-1, 1, CONTINUOUS_BINS + 1)
        chosen = actions[decisions].clip(edges[0], edges[-1])
        counts[seed] = np.histogram(chosen, edges)[0].tolist()
        paid = lots.held * lots.sale.buyer[..., 0] * lots.sale.price
        roles = players["role"].to_numpy()[lots.player]
        spending[seed] = {role: float(paid[roles == role].sum() / AUCTIONS) for role in ROLES}
        samples.append({"seed": seed, **_sample(jax.tree.map(itemgetter(0), lots), players)})
    return {
        "format": RESULTS_FORMAT,
        "auctions": AUCTIONS,
        "spending": spending,
        "action_edges": edges.round(4).tolist(),
        "actions": counts,
        "sample": samples[0],
    }


def _sample(lots: Lot, players: pd.DataFrame) -> dict[str, Any]:
    rows = []
    for index in np.flatnonzero(lots.held).tolist():
        player, buyers = players.iloc[int(lots.player[index])], lots.sale.buyer[index]
        team = "agent" if buyers[0] else f"rival {buyers.argmax()}" if buyers.any() else "nobody"
        bid, price = (round(float(x[index]), 2) for x in (lots.bids[:, 0], lots.sale.price))
        rows.append([index + 1, player["name"], player["role"], bid, team, price])
    return {"columns": ["lot", "player", "role", "bid", "buyer", "price"], "rows": rows}
