import pandas as pd
import pytest

from fantajax.errors import UserError
from fantajax.players import format_rosters, format_tidy, load_players, read_league

TIDY = "team,player_id,name,role,price\n"
ROSTERS = "$,$,$\nCittà FC,11,30\nCittà FC,31,12\n$,$,$\nReal Due,41,201\n"


@pytest.fixture
def pool(official, text_file):
    return load_players(text_file(official, "list.csv"))


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        (ROSTERS, [2, 3, 5]),
        (ROSTERS.replace(",", ";").replace("\n", "\r\n"), [2, 3, 5]),
        (ROSTERS.replace("$,$,$\n", "").replace(",30", ",30,a bargain"), [1, 2, 3]),
        (
            TIDY + "Città FC,11,Montipò,P,30\ncittà fc,31.0,Rossi,c,12\nReal Due,,VERDE,A,201",
            [2, 3, 4],
        ),
    ],
)
def test_both_forms_give_the_same_sales(pool, text_file, text, rows):
    sales = read_league(text_file(text), pool, budget=201, quotas=(1, 1, 1, 1))
    assert sales.to_dict("list") == {
        "team": ["Città FC", "Città FC", "Real Due"],
        "player_id": ["11", "31", "41"],
        "name": ["Montipò", "Rossi", "Verdé"],
        "role": ["P", "C", "A"],
        "price": [30, 12, 201],
        "row": rows,
        "listed": [True] * 3,
    }
    assert format_rosters(sales) == ROSTERS


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("Due,11,Montipò,P,5", r"row 3: Montipò \(id 11\) is sold twice, first in row 2"),
        ("Uno,41,Verdé,A,71", "row 3: Uno overspends: 101 credits in all, on a budget of 100"),
        ("Uno,12,Bianchi F.,P,1", "row 3: Uno has more than the 1 of role P"),
        ("Uno,41,Verdé,A,-1", "row 3: price '-1' is below 0"),
        ("Uno,41,Verdé,A,2.5", "row 3: price '2.5' is not a whole number"),
        ("Uno,410,Verdé,A,2", "row 3: unknown id 410: the list has Verdé as 41"),
        ("Uno,41,,C,2", "row 3: role C, but in the list id 41 is Verdé"),
        ("Uno,,Rossi,C,2", "row 3: Rossi could be .*id 31.*id 32"),
    ],
)
def test_a_broken_rule_is_named_with_its_row(pool, text_file, row, message):
    path = text_file(f"{TIDY}Uno,11,Montipò,P,30\n{row}\n")
    with pytest.raises(UserError, match=message):
        read_league(path, pool, budget=100, quotas=(1, 2, 2, 2))


@pytest.mark.parametrize(
    ("text", "stats"),
    [
        (TIDY + "Uno,77,Nuovo,D,9\n", None),
        ("$,$,$\nUno,77,9,D\n", None),
        ("$,$,$\nUno,77,9\n", pd.DataFrame({"id": ["77"], "name": ["Nuovo"], "role": ["D"]})),
    ],
)
def test_an_unlisted_player_of_known_role_is_kept_and_reported(
    pool, text_file, caplog, text, stats
):
    (sale,) = read_league(text_file(text), pool, stats=stats).itertuples()
    assert (sale.player_id, sale.role, sale.price, sale.listed) == ("77", "D", 9, False)
    assert "not in the list" in caplog.text and "(row 2)" in caplog.text


def test_another_seasons_list_is_refused(pool, text_file):
    rows = "".join(f"Uno,{100 + n},Nuovo {n},D,1\n" for n in range(6))
    with pytest.raises(UserError, match="this league's season"):
        read_league(text_file(TIDY + rows), pool)


def test_the_sites_file_has_names_exactly_and_the_tidy_one_has_no_formula(pool, text_file):
    sales = pool[:2].assign(team=["-Lupi-", "Totale"], player_id=["11", "12"], price=3)
    assert format_rosters(sales).splitlines()[1] == "-Lupi-,11,3"
    assert format_tidy(sales).splitlines()[1] == "'-Lupi-,11,Montipò,P,3"
    for write in (format_rosters, format_tidy):
        assert read_league(text_file(write(sales)), pool)["team"].tolist() == ["-Lupi-", "Totale"]


@pytest.mark.parametrize("first", [0, 1])
def test_row_numbers_are_never_exported_as_official_ids(long_list, text_file, first):
    pool = load_players(long_list.assign(Id=range(first, first + 28)))
    sales = read_league(text_file("team,name,price\nUno,Calandri,9\n"), pool)
    for arguments in ([sales], [pd.DataFrame(sales.to_dict()), pool]):
        with pytest.raises(UserError, match="not the official ones"):
            format_rosters(*arguments)


def test_an_unknown_player_in_a_long_roster_is_no_keeper(text_file):
    players = load_players()
    teams = {"Long": (3, 9, 9, 6), "Other": (4, 8, 8, 5)}
    rows = ["Long,99999,1"]
    for first, (team, counts) in zip((0, 10), teams.items(), strict=True):
        for role, count in zip("PDCA", counts, strict=True):
            ids = players["id"][players["role"] == role][first : first + count]
            rows += [f"{team},{x},1" for x in ids]
    rows += ["Long,99998,1"]
    sales = read_league(text_file("\n".join(["team,player_id,price", *rows])), players)
    assert sales["role"][~sales["listed"]].tolist() == ["C", "C"]
