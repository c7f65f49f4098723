import json

import pytest
from click.testing import CliRunner
from support.graphs import chain

import reviewer
from reviewer.calibration.certification import covered
from reviewer.calibration.removals import removals_digest
from reviewer.cli.main import main
from reviewer.deciding.policy import KeepRule

ROWS = [
    {"id": "old", "text": "the same words", "source": "web", "date": "0001年12月31日", "note": "fine", "blank": ""},
    {"id": "new", "text": "the same words", "source": "wiki", "date": "2024/1/5", "note": "3", "blank": ""},
    {"id": "undated", "text": "the same words", "source": "books", "date": "", "note": "4", "blank": ""},
]


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def command(*arguments, rows=None):
        if rows:
            (tmp_path / "data.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
            arguments = "scan", "data.jsonl", "--semantic", "off"
        return CliRunner().invoke(main, arguments, catch_exceptions=False)

    command(rows=ROWS)
    return command


def kept():
    return reviewer.load().kept()["id"].tolist()


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ("--by highest --column date", ["new"]),
        ("--by lowest --column date", ["old"]),
        ("--column source --priority books --priority web", ["undated"]),
        ("--protect source=web --protect source=books", ["old", "undated"]),
        ("--by lowest --column date --copies 2", ["old", "new"]),
        ("--within source", ["old", "new", "undated"]),
    ],
)
def test_the_rule_that_is_set_decides_what_is_kept(run, arguments, expected):
    assert run("keep", *arguments.split()).exit_code == 0
    assert kept() == expected


def test_a_dry_run_counts_the_change_and_stores_nothing(run):
    run("keep", "--by", "highest", "--column", "date")
    summary = json.loads(run("keep", "--by", "lowest", "--dry-run", "--json").stdout)
    assert (summary["newly_removed"], summary["newly_kept"], summary["applied"]) == (1, 1, False)
    assert kept() == ["new"]


def test_options_that_are_not_given_stay(run):
    run("keep", "--protect", "source=web", "--within", "source")
    run("keep", "--copies", "2", "--no-within")
    assert reviewer.load().policy.keep == KeepRule(protect_column="source", protect_values=("web",), copies=2)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--by highest", "needs a column"),
        ("--by highest --column dat", "no column 'dat'"),
        ("--by highest --column note", "holds 'fine'"),
        ("--by highest --column blank", "blank in every row"),
        ("--column date", "--column goes with"),
        ("--protect source=wikki", "No row has 'wikki'"),
        ("--protect wiki", "COL=VALUE"),
        ("--column source --priority news", "No row has 'news'"),
        ("--within crawl", "no column 'crawl'"),
        ("--copies 0", "--copies"),
    ],
)
def test_a_rule_that_does_not_fit_is_refused_and_not_stored(run, arguments, cause):
    refused = run("keep", *arguments.split())
    assert refused.exit_code == 2 and cause in refused.stderr
    assert reviewer.load().policy.keep == KeepRule()


def test_a_rule_whose_column_is_gone_says_so_and_can_be_changed(run):
    run("keep", "--by", "highest", "--column", "date")
    for refused in (run(rows=chain()), run("keep"), run("groups", "-o", "groups.csv")):
        assert refused.exit_code == 2 and "no column 'date'" in refused.stderr and "`reviewer keep`" in refused.stderr
    assert run("keep", "--column", "year").exit_code == 0
    assert kept() == ["v0", "v2", "v4"]


def test_a_rule_that_would_make_the_certificate_stale_says_so(run):
    run(rows=chain(4))
    result = reviewer.load()
    given = {"claim": "", "target": 0.9, "removals": 2, "attempt": 1, "scan": "an earlier one"}
    result.apply(certificate=given | {"covers": covered(result.policy), "removals_digest": removals_digest(result)})
    assert "stale" in run("keep", "--by", "highest", "--column", "year", "--dry-run").stdout
    assert "stale" not in run("keep", "--by", "lowest", "--column", "year", "--dry-run").stdout


def test_groups_are_written_in_rank_order(run, tmp_path):
    run(rows=[*chain(3), *({"id": f"c{i}", "text": "a copy"} for i in range(4))])
    for rank, expected in (("size", ["copies", "chain"]), ("hops", ["chain", "copies"])):
        assert json.loads(run("groups", "-o", f"{rank}.jsonl", "--rank", rank, "--json").stdout)["groups"] == 2
        assert [json.loads(line)["shape"] for line in (tmp_path / f"{rank}.jsonl").read_text().splitlines()] == expected
