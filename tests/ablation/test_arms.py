import random

import numpy as np
import pandas as pd
import pytest
from support import oracles
from support.corpora import read_jsonl, words, write_corpus, write_jsonl

import reviewer
from reviewer import ReviewerError

ARMS = ("none", "exact", "near")


@pytest.fixture(scope="module")
def pool():
    """200 texts. The first 40 have two exact copies, and the next 40 a longer near copy from a mirror."""
    chance = random.Random(0)
    texts = [" ".join(words(chance, chance.randint(110, 150) if row < 80 else row % 40 + 1)) for row in range(200)]
    texts += texts[:40] * 2 + [f"{text} more" for text in texts[40:80]]
    return pd.DataFrame({"id": range(320), "text": texts, "source": ["web"] * 280 + ["mirror"] * 40})


@pytest.fixture(scope="module")
def result(pool):
    return reviewer.scan(pool, semantic="off")


@pytest.mark.parametrize("budget", [None, 12_000])
def test_the_written_arms_have_one_budget_and_the_record_accounts_for_every_difference(run, tmp_path, pool, budget):
    run("scan", write_jsonl(tmp_path / "in.jsonl", pool.to_dict("records")), "--semantic", "off")
    summary = run("experiment", "-o", "out", "--json", *(["--budget", budget] if budget else []))
    arms = {name: {row["id"]: row["text"] for row in read_jsonl(tmp_path / "out" / f"{name}.jsonl")} for name in ARMS}
    for name, rows in arms.items():
        tokens = sum(len(oracles.tokens(text)) for text in rows.values())
        assert tokens == summary["arms"][name]["tokens"]
        assert 0.998 * summary["budget"] <= tokens <= summary["budget"] == (budget or summary["budget"])
    for name in ("exact", "near"):
        changes = read_jsonl(tmp_path / "out" / f"changes-{name}.jsonl")
        left, came = (
            {row["id"] for row in changes if row["role"] in roles}
            for roles in (("went", "displaced"), ("stand-in", "refill"))
        )
        assert (set(arms["none"]) - set(arms[name]), set(arms[name]) - set(arms["none"])) == (left, came)
        assert all(row["kept_id"] in arms[name] for row in changes if row["role"] == "went")
        assert summary["arms"][name]["roles"]["refill"]["rows"] > 0
    different = {
        name: (set(rows.values()), {t.removesuffix(" more") for t in rows.values()}) for name, rows in arms.items()
    }
    assert len(different["none"][0]) < len(arms["none"])
    assert len(different["exact"][1]) < len(different["exact"][0]) == len(arms["exact"])
    assert len(different["near"][1]) == len(arms["near"])


def test_by_default_the_strongest_arm_is_the_export(result):
    assert (result.experiment().mask("near") == result.keep).all()


def test_what_the_strongest_arm_alone_removes_is_near_copies_and_is_in_the_report(tmp_path, result):
    experiment = result.experiment()
    alone = experiment.removed_by_near_alone()
    assert 0 < len(alone) <= 40 and set(alone) <= set(range(40, 80))
    summary = experiment.write(tmp_path / "out")
    assert [each["step"] for each in summary["if_training_gets_worse"]] == ["Representatives", "Coverage", "Refill"]
    assert '<mark class="changed">more</mark>' in (tmp_path / "out" / "report.html").read_text()
    mirror = next(each for each in summary["shares"]["source"] if each["value"] == "mirror")
    assert mirror["near"]["rows"] == 40 > mirror["none"]["rows"]


def test_arms_depend_on_the_seed_and_not_on_row_order(pool, result):
    shuffled = pool.sample(frac=1, random_state=0)
    first, second = result.experiment(5000), reviewer.scan(shuffled, semantic="off").experiment(5000)
    for name in ARMS:
        assert set(pool["id"][first.mask(name)]) == set(shuffled["id"][second.mask(name)])
        assert first.changes(name).equals(second.changes(name))
        assert not np.array_equal(first.mask(name), result.experiment(5000, seed=1).mask(name))


def test_a_budget_that_would_need_repeats_is_refused(result):
    with pytest.raises(ReviewerError, match="no row is repeated"):
        result.experiment(result.experiment().budget + 1)


@pytest.mark.parametrize("texts", [[], [""], ["one row"], ["the same"] * 9, ["north", "south"]])
def test_a_pool_with_nothing_to_compare_is_written_with_a_warning(run, tmp_path, texts):
    run("scan", write_corpus(tmp_path / "in.jsonl", texts), "--semantic", "off")
    assert "hold the same rows" in run("experiment", "-o", "out").output
    assert [len(read_jsonl(tmp_path / "out" / f"{name}.jsonl")) for name in ARMS] == [len(set(texts))] * 3
