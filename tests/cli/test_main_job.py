import pandas as pd
import pytest
from support.corpora import planted, read_jsonl, write_corpus, write_jsonl

from reviewer.cli.main import main

TEXTS = [*planted(20, length=150, most_edits=4), "NA", "NA", ""]
FORMATS = {
    "jsonl": (
        lambda frame, path: write_jsonl(path, frame.to_dict("records")),
        lambda path: pd.DataFrame(read_jsonl(path)),
    ),
    "csv": (
        lambda frame, path: frame.to_csv(path, index=False),
        lambda path: pd.read_csv(path, dtype=str, na_filter=False),
    ),
    "parquet": (lambda frame, path: frame.to_parquet(path), pd.read_parquet),
}


@pytest.mark.parametrize("suffix", FORMATS)
def test_kept_plus_removed_is_the_input_and_every_receipt_names_a_kept_row(run, tmp_path, suffix):
    write, read = FORMATS[suffix]
    frame = pd.DataFrame({"id": [f"{number:03}" for number in range(len(TEXTS))], "text": TEXTS, "source": "web"})
    write(frame, path := tmp_path / f"corpus.{suffix}")
    before = path.read_bytes()
    assert run("scan", path, "--semantic", "off", "--json")["documents"] == len(TEXTS)
    manifest = run("export", "-o", "out", "--json")
    kept, removed = read(tmp_path / f"out/kept.{suffix}"), pd.DataFrame(read_jsonl(tmp_path / "out/removed.jsonl"))
    assert kept.equals(frame[~frame["id"].isin(removed["id"])].reset_index(drop=True))
    assert set(removed["kept_id"]) <= set(kept["id"])
    assert set(removed["reason"]) == {"exact", "jaccard"}
    assert (manifest["kept"], manifest["removed"]) == (len(kept), len(TEXTS) - len(kept))
    assert path.read_bytes() == before


def test_pairs_lists_an_exact_copy_once_with_its_representative(run, tmp_path):
    run("scan", write_corpus(tmp_path / "c.jsonl", ["a b c d e"] * 3 + ["a b c d e f"]), "--semantic", "off")
    run("pairs", "-o", "pairs.jsonl")
    rows = read_jsonl(tmp_path / "pairs.jsonl")
    assert sorted((*sorted((row["id_a"], row["id_b"])), row["channels"], row["verdict"]) for row in rows) == [
        ("d0", "d1", "exact", "duplicate"),
        ("d0", "d2", "exact", "duplicate"),
        ("d0", "d3", "minhash", "similar"),
    ]
    assert (rows[-1]["jaccard"], rows[-1]["containment"], rows[-1]["cosine"]) == (0.75, 1.0, None)


def test_score_keeps_rows_and_columns_and_needs_no_workspace(run, tmp_path):
    pairs = [("a b c d", "a b c d e"), ("x", "x "), ("", ""), ("cat", "dog"), ("!", "?")]
    write_jsonl(tmp_path / "p.jsonl", [{"a": a, "b": b, "n": n} for n, (a, b) in enumerate(pairs)])
    run("score", "p.jsonl", "-o", "scored.jsonl", "--semantic", "off")
    assert [(row["n"], row["jaccard"], row["verdict"]) for row in read_jsonl(tmp_path / "scored.jsonl")] == [
        (0, 2 / 3, "similar"),
        (1, 1.0, "duplicate"),
        (2, 0.0, "distinct"),
        (3, 0.0, "distinct"),
        (4, 0.0, "distinct"),
    ]
    assert not (tmp_path / "review").exists()


def test_score_follows_the_workspace_policy(run, tmp_path):
    run("scan", write_corpus(tmp_path / "c.jsonl", ["x"]), "--semantic", "off")
    run("policy", "--jaccard", "0.6")
    write_jsonl(tmp_path / "p.jsonl", [{"a": "a b c d", "b": "a b c d e"}])
    assert run("score", "p.jsonl", "-o", "s.csv", "--json")["verdicts"]["duplicate"] == 1


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("scan missing.jsonl", "missing.jsonl"),
        ("scan c.jsonl --text body", "body"),
        ("scan c.jsonl --floor 2", "floor"),
        ("scan c.jsonl --bands 64 --rows 8", "permutations"),
        ("scan c.jsonl --semantic maybe", "maybe"),
        ("scan c.jsonl -w c.jsonl", "is a file"),
        ("scan c.jsonl --policy c.jsonl", "not a policy"),
        ("pairs -o p.jsonl -w elsewhere", "no workspace"),
        ("pairs -o p.docx", "docx"),
        ("pairs -o c.jsonl --overwrite", "input"),
        ("score c.jsonl -o s.jsonl", "no column 'a'"),
        ("policy --jaccard 7", "jaccard"),
        ("calibrate --precision 90", "90"),
        ("compare", "labelled"),
        ("restore", "not damaged"),
    ],
)
def test_a_mistake_exits_2_with_its_cause_on_one_line(run, tmp_path, arguments, cause):
    run("scan", write_corpus(tmp_path / "c.jsonl", ["x"]), "--semantic", "off")
    outcome = run(*arguments.split(), exit_code=2)
    assert outcome.stderr.splitlines()[-1].startswith("Error: ")
    assert cause in outcome.stderr.splitlines()[-1]
    assert not outcome.stdout


def test_every_command_has_help_and_takes_json_and_a_workspace():
    for command in main.commands.values():
        for each in getattr(command, "commands", {"": command}).values():
            assert each.help
            assert {"as_json", "workspace"} <= {parameter.name for parameter in each.params}, each.name
