"""Which runs can be compared, which count as one learner, and what each learner is called."""

import dataclasses
import hashlib
import json
import logging
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from fantajax.analysis.report.results import Curve, Result, auction_terms, require_comparable
from fantajax.analysis.report.sources import Source, read_sources
from fantajax.errors import UserError
from fantajax.plain_text import one_line
from fantajax.runs.config import LEARNERS_OWN

# These say which seeds ran and how they were scored, and leave the learner as it is.
_BOOKKEEPING = ("seed", "seeds", "test_auctions", "baselines", "grid", "holdout", "task")
HASH_SHOWN = 8  # characters

log = logging.getLogger("fantajax")


def read_comparisons(paths: Sequence[str | Path]) -> dict[str, list[Result]]:
    """The results of each comparison, by the name of its subfolder; the main one has no name.

    A folder of results adds those on the auctions of the runs. Alone, it gives one for each game.
    """
    found = [source for path in paths for source in read_sources(Path(path))]
    named = {x.path.resolve(): x for x in found if not x.optional}
    offered = {x.path.resolve(): x for x in found if x.path.resolve() not in named}
    groups: dict[str, list[Source]] = {}
    for source in offered.values():
        groups.setdefault(_terms(source), []).append(source)

    if named:
        runs = list(named.values())
        require_comparable({str(x.path): x.config for x in runs})
        if groups and _terms(runs[0]) not in groups:
            game = runs[0].config["game"]["name"]
            nearest = max(offered.values(), key=lambda x: x.config["game"]["name"] == game)
            require_comparable({str(x.path): x.config for x in (runs[0], nearest)})
        return {"": _compare([*runs, *groups.get(_terms(runs[0]), [])])}

    trained = [group for group in groups.values() if any(x.learner for x in group)]
    main, *others = sorted(trained, key=len, reverse=True) or [[]]
    comparisons = {"": _compare(main)}
    for group in others:
        game = group[0].config["game"]["name"]
        comparisons[f"{game}-{len(comparisons)}" if game in comparisons else game] = _compare(group)
    return comparisons


def _terms(source: Source) -> str:
    return json.dumps(auction_terms(source.config), sort_keys=True)


def _compare(sources: list[Source]) -> list[Result]:
    """The learners, then the baselines that any source scored, on the auctions that all share."""
    pools: dict[str, list[Result]] = {}
    baselines: dict[str, Result] = {}
    for source in sources:
        if source.learner:
            recipe = json.dumps(_recipe(source.config), sort_keys=True)
            pools.setdefault(recipe, []).append(source.learner)
        for baseline in source.baselines:
            baselines.setdefault(baseline.label, baseline)
    if not pools:
        raise UserError("there is no trained run among these: add a run folder")
    bidders = [*(run for runs in pools.values() for run in runs), *baselines.values()]
    shared = min(x.score.shape[1] for x in bidders if x.kind != "reference")
    learners = [_pool([run.on_first(shared) for run in runs]) for runs in pools.values()]
    named = _tell_apart(learners, list(map(json.loads, pools)))
    return [*named, *(baseline.on_first(shared) for baseline in baselines.values())]


def _recipe(config: dict[str, Any]) -> dict[str, Any]:
    """All that makes two runs different learners."""
    plan = {name: x for name, x in config["training"].items() if name not in _BOOKKEEPING}
    plan |= {name: config["game"].get("parts", {}).get(name, "usual") for name in LEARNERS_OWN}
    plan["lengthened_from"] = config.get("lengthened_from")
    versions = {"encoding": config["game"]["encoding"], "fantajax": config["versions"]["fantajax"]}
    # A run that other code resumed is the work of both.
    authors = [config["code"], *config.get("resumed_by", [])]
    code = {
        name: "+".join(dict.fromkeys(author.get(name) or "unknown" for author in authors))
        for name in ("class", "source", "commit")
    }
    return {"agent": config["agent"]} | config["settings"] | plan | versions | code


def _pool(runs: list[Result]) -> Result:
    """Runs of one recipe as one, in which no seed counts twice."""
    seen: set[int] = set()
    parts = []
    for run in runs:
        own = {*run.seeds, *run.diverged}
        if own & seen:
            log.warning(
                "seeds %s of %s are in two runs, and count once", sorted(own & seen), run.label
            )
        if own - seen:
            parts.append(run.with_seeds(sorted(own - seen)))
        seen |= own
    curves = [part.curve for part in parts if part.curve]
    sizes = [len(part.seeds) + len(part.diverged) for part in parts]
    seconds = np.average([curve.seconds for curve in curves], axis=0, weights=sizes)
    return dataclasses.replace(
        parts[0],
        score=np.vstack([part.score for part in parts]),
        returns=np.vstack([part.returns for part in parts]),
        cost=np.hstack([part.cost for part in parts]),
        curve=Curve(curves[0].auctions, seconds, np.vstack([curve.returns for curve in curves])),
        seeds=tuple(seed for part in parts for seed in part.seeds),
        diverged=tuple(seed for part in parts for seed in part.diverged),
    )


def _tell_apart(learners: list[Result], recipes: list[dict[str, Any]]) -> list[Result]:
    """Learners of one name are told apart by what differs between them."""
    named = []
    for learner, recipe in zip(learners, recipes, strict=True):
        peers = [y for x, y in zip(learners, recipes, strict=True) if x.label == learner.label]
        differing = [k for k, x in recipe.items() if any(peer.get(k, x) != x for peer in peers)]
        if len({peer["source"] for peer in peers}) == len({_code(peer) for peer in peers}):
            differing = [name for name in differing if name != "commit"]  # it adds nothing
        shown = {name: _rounded(recipe[name], [x.get(name) for x in peers]) for name in differing}
        own = (f"{name}={_brief(name, value)}".replace(" ", "") for name, value in shown.items())
        named.append(dataclasses.replace(learner, label=one_line(" ".join([learner.label, *own]))))
    return named


def _code(recipe: dict[str, Any]) -> tuple[str, str]:
    return recipe["source"], recipe["commit"]


def _rounded(value: Any, others: list[Any]) -> Any:
    """A sweep draws long numbers. Three digits do, unless another has the same."""
    if not isinstance(value, float):
        return value
    alike = (isinstance(x, float) and x != value and f"{x:.3g}" == f"{value:.3g}" for x in others)
    return value if any(alike) else float(f"{value:.3g}")


def _brief(name: str, value: Any) -> Any:
    if name in ("source", "commit"):
        return "+".join(part[:HASH_SHOWN] for part in value.split("+"))
    if isinstance(value, dict):  # a distribution of leagues
        return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:HASH_SHOWN]
    return value
