"""Run folders, checkpoints, policies and sweeps of every version, lifted to today's."""

from typing import Any

import numpy as np

from fantajax.rules import OWN_SETTINGS, Rules
from fantajax.rules.migrations import lift_rules

RUN_FORMAT = 3  # of a config, a policy and a checkpoint
RESULTS_FORMAT = 1  # of a summary, the outcomes and the behaviour
SWEEP_FORMAT = 2

# What an older config may lack, each with the value that keeps its behaviour.
_TRAINING = {
    "self_play": False,
    **dict.fromkeys(("label", "task", "sparring", "response_episodes", "leagues", "init")),
}
# The fields of an agent's state that have another name since format 3.
_RENAMED_FIELDS = {"moments": "opt_state"}


def lift_config(stored: dict[str, Any]) -> dict[str, Any]:
    """A run's config, from its folder, a policy file or the paper's results."""
    version = stored.get("format", 1)
    if version == RUN_FORMAT:
        return stored
    config = {"code": {}, "repeatable": False} | stored | {"format": RUN_FORMAT}
    if "settings" in stored:  # which a study of the paper has not
        config["settings"] = {"shaping": 1.0} | stored["settings"]
    config["training"] = _TRAINING | stored["training"]
    unread = () if stored["rules"]["game"] == "season" else OWN_SETTINGS["season"]
    rules = {name: value for name, value in stored["rules"].items() if name not in unread}
    config["rules"] = Rules(**lift_rules(rules | {"format": version})).to_dict()
    config["pool"] = {"notes": {}} | stored["pool"]
    return config


def lift_checkpoint(
    arrays: dict[str, np.ndarray], facts: dict[str, Any]
) -> tuple[dict[str, np.ndarray], dict[str, Any]]:
    if facts["format"] == RUN_FORMAT:
        return arrays, facts
    # The old names stay too, since a user's own agent has kept them.
    renamed = {
        "/".join(_RENAMED_FIELDS.get(field, field) for field in name.split("/")): array
        for name, array in arrays.items()
    }
    return arrays | renamed, {"metric_sums": {}, "trained": False} | facts


def lift_sweep(stored: dict[str, Any]) -> dict[str, Any]:
    """Its `defaults` are the flags that give later trials the defaults of its first."""
    if stored["format"] == SWEEP_FORMAT:
        return stored
    defaults = ["--no-varied"]
    if "default_game" not in stored and "--rules" not in str(stored.get("flags")):
        defaults += ["--game", "league"]
    kept = {name: value for name, value in stored.items() if name != "default_game"}
    return kept | {"format": SWEEP_FORMAT, "defaults": defaults}
