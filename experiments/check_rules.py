"""The lead of bidders over `rival` in Mantra and under each house rule, for docs/rules.md."""

import numpy as np
import tyro
from lib.champion.house_rules import LEAGUES, scores_without_luck

from fantajax.auction.play import auction_keys
from fantajax.cli import runtime
from fantajax.rules import Rules
from fantajax.runs.bidders import load_bidder, make_game


def main(
    leagues: tuple[str, ...] = tuple(LEAGUES),
    bidders: tuple[str, ...] = ("champion", "generalist", "pacing"),
    auctions: int = 1024,
) -> None:
    """`pacing` is tuned in each league, which takes about a minute."""
    runtime.configure()
    keys = auction_keys(0, "test", auctions)
    for league in leagues:
        game = make_game(rules=Rules(**LEAGUES[league]))
        rival = scores_without_luck(game, load_bidder("rival", game), keys)
        for name in bidders:
            lead = np.asarray(scores_without_luck(game, load_bidder(name, game), keys) - rival)
            error = lead.std() / auctions**0.5
            print(f"{league:20}{name:12}{lead.mean():+6.1f} ± {error:.1f}", flush=True)


if __name__ == "__main__":
    tyro.cli(main)
