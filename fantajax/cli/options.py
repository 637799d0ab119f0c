"""The options that commands share, and one parser for all of them."""

import dataclasses
import logging
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Annotated, Any, TypeVar, get_args, get_origin, get_type_hints

import pandas as pd
import tyro

from fantajax.auction.rules import BASELINES, STYLES
from fantajax.cli.scoring_options import ScoringOptions
from fantajax.errors import UserError
from fantajax.players import SharedColumns, load_players, share_columns
from fantajax.rules import DEFAULT_GAME, OWN_SETTINGS, GameName, Order, Pricing, Rules
from fantajax.rules.settings import OpeningBid

T = TypeVar("T")
Flat = tyro.conf.arg(name="")  # a nested group's options take no prefix
_SPELLINGS = {  # of the words of a flag, each with an example
    "team_budgets": (r"(?P<team>\d{1,9})=(?P<credits>\d{1,9})", "0=520 3=480"),
    "kept": (r"(?P<team>\d{1,9}):\s*(?P<player>.+?)\s*=(?P<credits>\d{1,9})", "0:Davis=12"),
}


@dataclass(frozen=True)
class PoolOptions:
    """The players."""

    players: Path | None = None
    """A player list. Without one, the built-in fictional pool."""
    stats: Path | None = None
    """Last season's statistics, to sharpen the projections."""
    votes: Annotated[tuple[Path, ...], tyro.conf.arg(metavar="PATH ...")] = ()
    """The official marks, as files, folders or zips: earlier seasons, and this one so far."""
    matchday: int | None = None
    """The auction is held after this matchday: the forecasts see no later mark."""
    column: Annotated[tuple[str, ...], tyro.conf.arg(metavar="FIELD=HEADER ...")] = ()
    """Map a header of any file, as in `--column name=Chi stats.points=Media`; `id=` reads none."""
    encoding: str | None = None
    """The code page of text files that are not Unicode, such as cp850; by default cp1252."""

    @property
    def columns(self) -> SharedColumns:
        """For any reader's `columns=`: each takes what fits its file. `load` refuses the rest."""
        if any("=" not in text for text in self.column):
            raise UserError("write --column as FIELD=HEADER, such as name=Giocatore")
        return SharedColumns(text.split("=", 1) for text in self.column)

    def load(
        self,
        *rosters: Path | None,
        results: Path | None = None,
        season: str | None = None,
        without_season: str | None = None,
    ) -> pd.DataFrame:
        """The pool. Name the command's other files, since `--column` may be meant for them."""
        files = {"players": [self.players], "stats": [self.stats, results], "rosters": rosters}
        columns = share_columns(dict(self.columns), files, self.encoding)
        return load_players(
            self.players,
            self.stats,
            votes=self.votes,
            columns=columns,
            encoding=self.encoding,
            season=season,
            matchday=self.matchday,
            without_season=without_season,
        )


@dataclass(frozen=True)
class RuleOptions(ScoringOptions):
    """The rules. Whatever is not given comes from the rules file, or else is the default."""

    rules: Path | None = None
    """A rules file, such as `fantajax calibrate` writes."""
    game: GameName | None = None
    """By default that of the saved files, and otherwise season."""
    teams: int | None = None
    """From 4 to 16; by default 8."""
    budget: int | None = None
    """Credits per team; by default 500."""
    quotas: tuple[int, ...] | None = None
    """Slots for P, D, C and A; by default 3 8 8 6. In Mantra, for keepers and others: 3 25."""
    pricing: Pricing | None = None
    """By default ascending."""
    order: Order | None = None
    """By default managers call in turn; in league, role by role and dearest-first. In
    alphabetical the whole list comes up role by role, and in alphabetical-mixed all at once."""
    letter: str | None = None
    """Where an alphabetical order starts; by default it is drawn."""
    team_budgets: Annotated[tuple[str, ...] | None, tyro.conf.arg(metavar="TEAM=CREDITS ...")] = (
        None
    )
    """Budgets that are not the league's. Teams count from 0: the bidder, or the first named."""
    kept: Annotated[tuple[str, ...] | None, tyro.conf.arg(metavar="TEAM:PLAYER=PRICE ...")] = None
    """Players who are owned already, by id or name, and what each takes from the budget."""
    opening_bid: OpeningBid | None = None
    """Where the bidding on a player opens; by default at one credit."""
    keeper_clubs: int | None = None
    """Sell each club's keepers as one lot: a team buys those of 1 club, or of 2."""
    min_quotas: tuple[int, ...] | None = None
    """The fewest players that a team may end with, as in --quotas, which are then the most."""
    knowledge: float | None = None
    """In season, how well the rivals' news correlates with the truth, from 0 to 0.8. By default
    it follows from how fresh your files are, and is 0.35 on the built-in pool."""
    availability: float | None = None
    """In league, the chance that a player can be fielded; by default 0.75."""
    news: float | None = None
    """In league, the strength of hidden news; by default 1, and 0 turns it off."""
    rivals: tuple[str, ...] | None = None
    """Each rival is drawn from these: styles (balanced, the default, star-chasing, thrifty,
    early-spender), baselines, run folders and policy files. Repeat a name to make it likelier."""
    ceiling: float | None = None
    """In sealed, the share of the budget that caps the ceiling feature; by default 0.4."""
    observation: int | None = None
    """The version of what a learner sees; by default the game's usual one."""

    @classmethod
    def showing(cls, rules: Rules) -> "RuleOptions":
        """The defaults for `--help`. Flags that are typed in another form say theirs in words."""
        names = {x.name for x in dataclasses.fields(cls)} - {"bonus", "bands", "captain_bands"}
        names -= _SPELLINGS.keys()
        return cls(**{name: getattr(rules, name, None) for name in names})

    def load(
        self,
        saved: Rules | None = None,
        *,
        bidders: Iterable[str | Path | None] = (),
        default: GameName = DEFAULT_GAME,
    ) -> Rules:
        """The flags, over the rules file or else the rules `saved` with a run or a log.

        With neither, and no `--game`, the game is that of the runs and policies among the `bidders`
        and the rivals. No setting ever picks it.
        """
        flags = {name: getattr(self, name) for name in RuleOptions.__annotations__}
        given = {name: value for name, value in flags.items() if value is not None}
        for name in given.keys() & _SPELLINGS:
            given[name] = [_fields(name, word) for word in given[name]]
        if self.order and not self.order.startswith("alphabetical") and (self.rules or saved):
            given.setdefault("letter", None)
        kept = saved.rivals if saved else ()
        if self.rivals:
            given["rivals"] = tuple(_as_saved(name, kept) for name in self.rivals)
        base = Rules.load(given.pop("rules")) if self.rules else saved
        if base is None:
            names = [name for name in (*bidders, *(self.rivals or ())) if name]
            given["game"] = self.game or _trained_on(names) or default
            return Rules(**given | self.changes())
        moved = base.for_game(self.game or base.game)
        for name in OWN_SETTINGS.get(base.game, ()):
            if self.rules and getattr(moved, name) != getattr(base, name):
                message = "%s has no use for the %s of %s, a %s file"
                logging.getLogger("fantajax").warning(
                    message, moved.game, name, self.rules, base.game
                )
        return moved.replace(**given | self.changes(moved))

    def for_task(self, task: str, saved: Rules | None = None) -> Rules:
        """The task's rules, which the flags may not contradict."""
        from fantajax.games.tasks import task_rules  # late, as it imports JAX

        return task_rules(task, self.load(saved or task_rules(task)))


def _fields(setting: str, word: str) -> list[int | str]:
    pattern, example = _SPELLINGS[setting]
    if not (found := re.fullmatch(pattern, word.strip(" ,"))):
        raise UserError(f"write --{setting.replace('_', '-')} as in {example}, not {word}")
    return [text if name == "player" else int(text) for name, text in found.groupdict().items()]


def _as_saved(rival: str, kept: Sequence[str]) -> str:
    """A run keeps copies of its rivals, so only a path that is new to it has to exist."""
    for spelling in (rival, os.path.join(os.curdir, rival)):
        if spelling in kept:
            return spelling
    known = dict.fromkeys(chain(STYLES, *BASELINES.values()))
    if rival not in known and not os.path.exists(rival):
        raise UserError(
            f"--rivals names {rival}, and there is no such run folder or policy file; "
            f"the styles and baselines are {', '.join(known)}"
        )
    return rival


def _trained_on(names: Sequence[str | Path]) -> GameName | None:
    """The game of the saved bidders, if they have one in common."""
    paths = [name for name in names if os.path.exists(name)]
    if not paths:
        return None
    from fantajax.runs.bidders import trained_on  # late, as it imports JAX

    games = {game for path in paths if (game := trained_on(path))}
    return games.pop() if len(games) == 1 else None


@dataclass(frozen=True, kw_only=True)
class GameOptions:
    pool: Annotated[PoolOptions, Flat] = PoolOptions()
    rule: Annotated[RuleOptions, Flat] = RuleOptions()


@dataclass(frozen=True, kw_only=True)
class SeededOptions(GameOptions):
    seed: int = 0
    """Which auctions are played."""

    def __post_init__(self) -> None:
        require_between("--seed", self.seed, 0, 2**30)


def require_between(flag: str, value: float, low: int, high: int) -> None:
    if not low <= value <= high:
        raise UserError(f"{flag} must be from {low:,} to {high:,}, not {value}")


def parse(options: type[T], arguments: Sequence[str], command: str, default: Any = None) -> T:
    """Parse flags as people type them, and as W&B agents spell them."""
    words = _merge_columns(list(_respell(arguments, _flag_types(options))))
    return tyro.cli(
        options,
        args=words,
        prog=f"fantajax {command}",
        default=default or tyro.MISSING_NONPROP,
        config=(tyro.conf.HelptextFromCommentsOff,),  # spares tokenising the source
    )


def _flag_types(options: Any) -> dict[str, set[Any]]:
    """By flag, the types that its annotation mentions: `tuple[int, ...]` has tuple and int."""

    def mentioned(hint: Any) -> set[Any]:
        return {get_origin(hint) or hint}.union(*map(mentioned, get_args(hint)))

    found: dict[str, set[Any]] = {}
    hints = get_type_hints(options)
    for name, hint in ((x.name, hints[x.name]) for x in dataclasses.fields(options)):
        nested = dataclasses.is_dataclass(hint)
        found |= _flag_types(hint) if nested else {"--" + name.replace("_", "-"): mentioned(hint)}
    return found


def _respell(arguments: Sequence[str], types: dict[str, set[Any]]) -> Iterator[str]:
    """`--flag=True`, `--sizes=[64, 64]` and `--count=1000000.0`, in the parser's own spelling."""
    words = list(reversed(arguments))
    while words:
        word = words.pop()
        flag, equals, value = word.partition("=")
        flag = flag.replace("_", "-")
        kinds = types.get(flag, set())
        if not equals and words and _translate(flag, words[-1], kinds):
            value = words.pop()
        yield from _translate(flag, value, kinds) or [word]


def _translate(flag: str, value: str, kinds: set[Any]) -> list[str] | None:
    def whole(text: str) -> str:
        number = int in kinds and re.fullmatch(r"\d+\.\d*|\d+\.?\d*e\+?\d\d?", text)
        return str(int(float(text))) if number and float(text).is_integer() else text

    if bool in kinds and value.lower() in ("true", "false"):
        return [flag if value.lower() == "true" else f"--no-{flag[2:]}"]
    if tuple in kinds and (inside := re.fullmatch(r"[\[(](.*)[\])]", value)):
        items = re.findall(r"'[^']*'|\"[^\"]*\"|[^\s,]+", inside[1])
        return [flag, *(whole(item.strip("'\"")) for item in items)]
    return [flag, whole(value)] if whole(value) != value else None


def _merge_columns(words: list[str]) -> list[str]:
    """Let the flags of NAME=VALUE words be repeated; the parser would keep only the last."""
    kept: list[str] = []
    lists: dict[str, list[str]] = {}
    current = None
    for word in words:
        flag, _, value = word.partition("=")
        if flag in ("--column", "--grid", "--kept", "--team-budgets"):
            current = lists.setdefault(flag, [])
            current.extend([value] if value else [])
        elif current is not None and not word.startswith("-") and ("=" in word or not current):
            current.append(word)
        else:
            current = None
            kept.append(word)
    return kept + [word for flag, values in lists.items() for word in (flag, *values)]
