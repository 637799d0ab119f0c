"""A real auction's results: the league site's files, auction apps' exports and the tidy CSV."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

import pandas as pd

from fantajax.messages import Phrase
from fantajax.players.formats.exports import NEW_TEAM
from fantajax.players.formats.grids import NEW_BLOCK, read_grid
from fantajax.players.formats.identities import Register, clubs_of, has_official_ids, identify
from fantajax.players.formats.layouts import read_table
from fantajax.players.formats.names import same_club
from fantajax.players.formats.roles import MANTRA_ROLES, ROLE_OF, first_role, mantra_roles
from fantajax.players.tabular.headers import Layout
from fantajax.players.tabular.sheets import Row, Source, fold
from fantajax.players.tabular.tables import (
    FieldTable,
    Record,
    is_blank,
    lacking,
    log,
    more_than_a_few,
    some_of,
)
from fantajax.rules import ROLES

_NO_OWNER = ("svincolato", "svincolati", "libero", "nessuno")
_SITE_IMPORT = {"team": 0, "id": 1, "price": 2, "role": 3}
_SITE_HEADER = ["ruolo", "calciatore", "squadra", "costo"]
_COMMONEST_FIRST = (
    "C",
    "D",
    "A",
)  # of the roles in a roster that is longer than usual, as in Mantra
_USUAL_QUOTAS = (3, 8, 8, 6)


def read_league(
    source: Source,
    players: pd.DataFrame,
    *,
    budget: int | None = None,
    quotas: Sequence[int] | None = None,
    stats: pd.DataFrame | None = None,
    columns: Mapping[str, str] | None = None,
    encoding: str | None = None,
) -> pd.DataFrame:
    """The sales, in the file's order: `team, player_id, name, role, price, row, listed`.

    A player who is not in `players` is kept with `listed` False. The file, `stats` (from
    `read_stats`) or the rest of his roster gives his role. `budget` and `quotas` (P, D, C, A) are
    upper limits. `columns` and `encoding` are as in `load_players`. In `attrs` are all the
    `teams`, the `credits_left` that the file states, and the ids that have `guessed_roles`.
    """
    pool = Register(players)
    grid = partial(read_grid, pool=pool)
    table = read_table(source, "rosters", columns, encoding, _headerless, grid)
    table = table.where(not _is_separator(row) for row, _ in table.records)
    if not table.header and table.layout == _SITE_IMPORT:
        table = replace(table, records=[_with_whole_team(*record) for record in table.records])
    if not table.records:
        raise table.refusal(Phrase("it has no sales"))
    if not table.has("id"):
        table.require("name")
    slots = _with_teams(_without_remarks(table), pool)
    table = _sales_only(slots)
    sold = identify(table, pool, Register(stats))
    # Names that differ only in letter case are one team, spelt as it first appears.
    teams: dict[str, str] = {}
    for team in filter(_is_owner, slots.cells("team")):
        teams.setdefault(team.casefold(), team)
    sales = pd.DataFrame(
        {
            "team": [teams.setdefault(team.casefold(), team) for team in table.cells("team")],
            "player_id": [player.id for player in sold],
            "name": [player.name for player in sold],
            "role": [player.role for player in sold],
            "price": _prices(table),
            "row": [row.number for row, _ in table.records],
            "listed": [player.id in pool.by_id for player in sold],
        }
    )
    if table.has("mantra_roles"):
        sales["mantra_roles"] = mantra_roles(table)
    _check_season(sales, table, [player.departed for player in sold])
    sales["role"], guessed = _with_roles(sales, table, quotas)
    left = _credits_left([*slots.records, *table.records], teams, sales)
    _question_credits(sales, table, left, budget)
    budgets = {team: budget for team in teams.values() if budget is not None and team not in left}
    sales["price"] = _from_one_credit(sales, table, budgets, quotas)
    _check_rules(sales, table, budgets, quotas)
    sales.attrs = {"teams": list(teams.values()), "credits_left": left, "guessed_roles": guessed}
    sales.attrs["official_ids"] = has_official_ids(players)
    return sales


def _is_separator(row: Row) -> bool:
    """Some apps end the file with part of one."""
    return row.cells[:3] == NEW_TEAM[: len(row.cells)]


def _with_whole_team(row: Row, record: dict[str, str]) -> Record:
    """Apps do not quote the commas in a team's name."""
    if len(row.cells) <= 3 or row[1].isdecimal() or not all(map(str.isdecimal, row.cells[-2:])):
        return row, record
    *team, player, price = row.cells
    return row, record | {"team": ", ".join(team), "id": player, "price": price, "role": ""}


def _headerless(row: Row) -> Layout | None:
    is_sale = (
        len(row.cells) <= 4 and row[0] != NEW_BLOCK and row[1].isdecimal() and row[2].isdecimal()
    )
    return _SITE_IMPORT if row.cells[:3] == NEW_TEAM or is_sale else None


def _without_remarks(table: FieldTable) -> FieldTable:
    """Text typed across a roster: something else where the role goes, and no player or no price."""
    if not table.header:
        return table
    roles = {*ROLE_OF, *MANTRA_ROLES}
    remarks = [
        bool(role)
        and roles.isdisjoint(map(first_role, role.split("(")))
        and (nameless or not any(map(str.isdecimal, price)))
        for role, price, nameless in zip(
            table.cells("role"), table.cells("price"), _nameless(table), strict=True
        )
    ]
    if more_than_a_few(remarks) or all(remarks):
        return table  # the column is misunderstood, which reading it will say
    lines = table.with_cells(name=[" ".join(row.filled)[:60] for row, _ in table.records])
    lines.warn(remarks, Phrase("skipped as headings or notes"))
    return table.where(not remark for remark in remarks)


def _with_teams(table: FieldTable, pool: Register) -> FieldTable:
    """Find where the teams are: in a column that is not the clubs', or above their blocks."""

    def moved(**sources: str) -> FieldTable:
        return table.with_cells(**{field: table.cells(source) for field, source in sources.items()})

    titled = [
        field
        for field in ("heading", "sheet")
        if len(names := set(table.cells(field))) > 1 or table.has("credits_left")
        if not all(not name or fold(name) in ROLE_OF for name in names)
    ]
    if "team" in table.chosen and "team" in table.fields:
        return table
    clubs = "team" in table.fields and _holds_clubs(table, pool, bool(titled))
    if "team" in table.fields and not clubs:
        return table
    if clubs and "owner" not in table.fields and fold(table.header_of("club")) == "squadra":
        return moved(team="club", club="team")
    if source := "owner" if "owner" in table.fields else next(iter(titled), None):
        return moved(team=source, club="team" if clubs else "club")
    hint = Phrase(" ({header} holds the players' clubs)", header=repr(table.header_of("team")))
    raise table.missing("team", hint=hint if clubs else "")


def _holds_clubs(table: FieldTable, pool: Register, titled: bool) -> bool:
    if fold(table.header_of("team")) not in ("squadra", "team"):
        return False
    if "club" in table.fields and fold(table.header_of("club")) != "squadra":
        return False
    site = table.header and [fold(cell) for cell in table.header.filled] == _SITE_HEADER
    pairs = zip(table.cells("team"), clubs_of(table, pool), strict=True)
    agree = [same_club(team, club) for team, club in pairs if club]
    if len(agree) < 4:  # too few to tell, or the list has no clubs
        return "club" not in table.fields and ("owner" in table.fields or bool(site and titled))
    return sum(agree) > len(agree) / 2


def _is_owner(team: str) -> bool:
    return team not in ("", "-") and fold(team) not in _NO_OWNER


def _sales_only(table: FieldTable) -> FieldTable:
    """Without unsold players and empty slots."""
    table.require("team")
    table.require("price")
    unpaid = [is_blank(cell) or cell == "0" for cell in table.cells("price")]
    rows = zip(unpaid, map(_is_owner, table.cells("team")), _nameless(table), strict=True)
    table = _with_merged_teams(
        table.where(not free or (owned and not empty) for free, owned, empty in rows)
    )
    table = table.leave_out([not team for team in table.cells("team")], lacking("team"))
    table = table.leave_out(_nameless(table), lacking("name"))
    if not table.records:
        raise table.refusal(Phrase("it has no sales"))
    return table


def _with_merged_teams(table: FieldTable) -> FieldTable:
    """A cell that is merged down a roster holds the team in its first row only."""
    teams = table.cells("team")
    named = list(filter(None, teams))
    if not (more_than_a_few([not t for t in teams]) and teams[0] and len(set(named)) == len(named)):
        return table
    table.remark(Phrase("took each row with no team as that of the team above it"))
    return table.with_cells(team=pd.Series(teams).replace("", None).ffill().tolist())


def _nameless(table: FieldTable) -> list[bool]:
    players = zip(table.cells("name"), table.cells("id"), strict=True)
    return [is_blank(name) and is_blank(player) for name, player in players]


def _prices(table: FieldTable) -> list[int]:
    """A blank is 0."""
    prices = [
        0 if math.isnan(price) else int(price) for price in table.numbers("price", whole=True)
    ]
    free = [not price for price in prices]
    if sum(free) > len(free) / 2 and more_than_a_few(free):
        raise table.in_many_rows(free, lacking("price"))
    return prices


def _from_one_credit(
    sales: pd.DataFrame, table: FieldTable, budgets: Mapping[str, int], quotas: Sequence[int] | None
) -> pd.Series:
    """Some leagues give players for nothing, but in the game every sale costs a credit."""
    free, prices = sales["price"] == 0, sales["price"].clip(lower=1)
    table.warn(free, Phrase("no price, or a price of 0, so counted as 1 credit"))
    for team in set(budgets) & set(sales["team"][free]):
        roster = prices[sales["team"] == team]
        over = roster.sum() + max(sum(quotas or ()) - len(roster), 0) - budgets[team]
        if 0 < over <= free[roster.index].sum() and over < roster.max():
            prices[roster.idxmax()] -= over
            facts = {"team": team, "name": sales["name"][roster.idxmax()], "over": over}
            table.remark(
                Phrase("to keep {team} within its budget, {name} costs {over} less", **facts)
            )
    return prices


def _check_season(sales: pd.DataFrame, table: FieldTable, departed: list[bool]) -> None:
    """A few players arrive or leave after a list is saved. More mean another season's list."""
    unknown = (~sales["listed"] & ~pd.Series(departed)).tolist()
    if more_than_a_few(unknown):
        problem = Phrase(
            "{name} is not in the list, like {count} of the {all} players sold. Is the list that "
            "of this league's season, and are the names spelt as in it?",
            name=sales["name"][unknown.index(True)],
            count=sum(unknown),
            all=len(unknown),
        )
        raise table.error(unknown.index(True), problem)
    table = table.with_cells(name=sales["name"].tolist())
    table.warn(~sales["listed"], Phrase("not in the list"))


def _with_roles(
    sales: pd.DataFrame, table: FieldTable, quotas: Sequence[int] | None
) -> tuple[pd.Series, list[str]]:
    """Every sale's role, and the ids of those for whom it is only the likeliest.

    A missing one is a role with room in his roster, between its neighbours' if that is sorted.
    """
    roles, guessed = sales["role"].copy(), []
    most = [(roles == role).groupby(sales["team"]).sum().max() for role in ROLES]
    full = Counter(dict(zip(ROLES, quotas or most, strict=True)))
    for index, sale in sales[roles == ""].iterrows():
        roster = roles[sales["team"] == sale["team"]]
        room = full - Counter(roster)
        if not quotas and len(roster) != full.total():
            room = Counter(dict(zip(ROLES, _USUAL_QUOTAS, strict=True))) - Counter(roster)
        ranks = roster[roster != ""].map(ROLES.index)
        between = ROLES[max(ranks.loc[:index], default=0) : min(ranks.loc[index:], default=3) + 1]
        fitting = [role for role in room if role in between and ranks.is_monotonic_increasing]
        choices = fitting or list(room) or _COMMONEST_FIRST
        roles[index] = max(choices, key=room.__getitem__)
        if len(choices) > 1:
            guessed.append(sale["player_id"])
            problem = Phrase(
                "nothing gives the role of {name}, so he counts as {role}. To correct it, write "
                "P, D, C or A in a role column, or with no header in a cell after his price",
                name=sale["name"],
                role=roles[index],
            )
            log.warning(table.error(index, problem).phrase)
    return roles, guessed


def _credits_left(
    records: list[Record], teams: Mapping[str, str], sales: pd.DataFrame
) -> dict[str, int]:
    """By team. Bare figures beside the teams count if most make one budget with the spending."""

    def by_team(field: str) -> dict[str, int]:
        given = ((record["team"].casefold(), record.get(field)) for _, record in records)
        return {teams[team]: int(cell) for team, cell in given if cell and team in teams}

    spent, figures = sales.groupby("team")["price"].sum(), by_team("figure")
    budgets = Counter(n + spent.get(team, 0) for team, n in figures.items() if n != spent.get(team))
    are_credits = max(budgets.values(), default=0) > max(len(teams) / 2, 1)
    return (figures if are_credits else {}) | by_team("credits_left")


def _question_credits(
    sales: pd.DataFrame, table: FieldTable, left: Mapping[str, int], budget: int | None
) -> None:
    """Trades, refunds and top-ups part them, but so does a wrong budget."""
    spent = sales.groupby("team")["price"].sum()
    differ = [
        Phrase("{team} {stated}, not {rest}", team=team, stated=stated, rest=rest)
        for team, stated in left.items()
        if budget is not None and (rest := budget - spent.get(team, 0)) != stated
    ]
    if differ:
        facts = {"budget": budget, "teams": some_of(differ)}
        table.remark(
            Phrase("it states other credits than its prices leave of {budget}: {teams}", **facts)
        )


def _check_rules(
    sales: pd.DataFrame, table: FieldTable, budgets: Mapping[str, int], quotas: Sequence[int] | None
) -> None:
    room: Mapping[str, int] = {} if quotas is None else dict(zip(ROLES, quotas, strict=True))
    first_rows = sales.groupby("player_id")["row"].transform("first")
    sold_again = sales.duplicated("player_id")
    spent = sales.groupby("team")["price"].cumsum()
    bought = sales.groupby(["team", "role"]).cumcount() + 1
    for index, sale in enumerate(sales.itertuples()):
        if sold_again[index]:
            facts = {"name": sale.name, "id": sale.player_id, "row": first_rows[index]}
            problem = Phrase("{name} (id {id}) is sold twice, first in row {row}", **facts)
        elif spent[index] > budgets.get(sale.team, math.inf):
            total = spent[sales["team"] == sale.team].max()
            facts = {"team": sale.team, "total": total, "budget": budgets[sale.team]}
            problem = Phrase(
                "{team} overspends: {total} credits in all, on a budget of {budget}", **facts
            )
        elif bought[index] > room.get(sale.role, math.inf):
            facts = {"team": sale.team, "most": room[sale.role], "role": sale.role}
            problem = Phrase("{team} has more than the {most} of role {role} allowed", **facts)
        else:
            continue
        raise table.error(index, problem)
