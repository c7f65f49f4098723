import random

import pandas as pd
import pytest
from support import oracles
from support.corpora import HAN, edited, found_pairs, planted, scan, words

import reviewer
from reviewer.lexical import lsh


def spots(result):
    return {spot.name: spot.count for spot in result.blind_spots()}


def test_pairs_at_the_floor_are_found_and_their_jaccards_are_exact():
    texts = planted(400, length=30, most_edits=4)
    expected, found = oracles.pairs_above(texts, 0.5), found_pairs(scan(texts))
    assert sum(score < 0.6 for score in expected.values()) > 50
    assert len(found) >= 0.99 * len(expected)
    assert {pair: row.jaccard for pair, row in found.items()}.items() <= expected.items()


def test_a_copy_saved_another_way_is_an_exact_copy():
    result = scan(["café 1\nok", "cafe\u0301 １ \r\nok\u200b\n", "Café 1\nok"])
    assert result.removed()[["id", "kept_id", "reason"]].values.tolist() == [[1, 0, "exact"]]


def test_empty_rows_are_counted_and_kept_and_pair_with_nothing():
    result = scan(["", "  \n", None, "\u200b", "cat", "dog"])
    assert result.keep.all()
    assert not found_pairs(result)
    assert spots(result)["empty"] == 4


def test_texts_without_tokens_match_by_exact_copy_alone():
    result = scan(["😀😀", "😀😀", "🤮", "???", "!!!"])
    assert list(found_pairs(result)) == [(0, 1)]
    assert spots(result)["without_tokens"] == 4


def test_a_text_shorter_than_a_shingle_is_still_compared():
    assert found_pairs(scan(["thank you", "thank you!", "thank him"])).keys() == {(0, 1)}


@pytest.mark.parametrize("space", [" ", ""])
def test_a_short_text_inside_a_long_one_is_a_similar_passage(space):
    chance = random.Random(0)
    short, before, after, other = (
        words(chance, size, HAN) if not space else words(chance, size) for size in (20, 300, 300, 600)
    )
    result = scan([space.join(tokens) for tokens in (short, before + short + after, other + short[:14])])
    [(pair, row)] = found_pairs(result).items()
    assert (pair, row.channels, row.containment, row.verdict) == ((0, 1), "passage", 1.0, "similar")


def test_every_passage_is_found_wherever_it_and_its_page_stand(monkeypatch):
    monkeypatch.setattr("reviewer.lexical.passages._TASK_TOKENS", 500)
    chance = random.Random(0)
    pages = [words(chance, 200) for _ in range(60)]
    places = [(chance.choice([0, 50, 200 - size]), size) for size in range(13, 73)]
    parts = [page[start : start + size] for page, (start, size) in zip(pages, places, strict=True)]
    filler = ["", "short", " ".join(pages[0])]
    texts = [
        text for page, part in zip(pages, parts, strict=True) for text in (" ".join(part), " ".join(page), *filler)
    ]
    found = found_pairs(scan(texts))
    assert {pair for pair, row in found.items() if "passage" in row.channels} == {(5 * i, 5 * i + 1) for i in range(60)}


def test_a_chain_does_not_remove_its_far_end():
    chance, versions = random.Random(3), []
    tokens = words(chance, 200)
    for _ in range(12):
        tokens = edited(chance, tokens, 2)
        versions.append(" ".join(tokens))
    result = scan(versions)
    assert len(set(result.groups)) == 1
    assert 1 < result.keep.sum() < 12
    for receipt in result.removed().itertuples():
        assert result.keep[receipt.kept_id]
        assert (
            oracles.jaccard(oracles.shingles(versions[receipt.id]), oracles.shingles(versions[receipt.kept_id])) >= 0.9
        )


@pytest.mark.parametrize("with_ids", [True, False])
def test_row_order_and_thread_count_change_nothing(with_ids, monkeypatch):
    texts = planted(150, length=120, most_edits=3)
    frame = pd.DataFrame({"text": texts + texts[:60] + [text + " " for text in texts[:30]]})
    frame["id" if with_ids else "source"] = [f"r{number}" for number in range(len(frame))]
    first = reviewer.scan(frame, semantic="off")
    monkeypatch.setenv("REVIEWER_THREADS", "1")
    shuffled = frame.sample(frac=1, random_state=1)
    second = reviewer.scan(shuffled, semantic="off")
    assert 90 < len(first.removed()) < 240
    assert frame[first.keep].equals(shuffled[second.keep].sort_index())
    if with_ids:
        assert first.pairs().equals(second.pairs())
        assert first.removed().equals(second.removed())


def crowd(count, template, own, seed=0):
    chance = random.Random(seed)
    shared = " ".join(words(chance, template))
    return [f"{shared} {' '.join(words(chance, own))}" for _ in range(count)]


def test_a_crowd_of_near_copies_leaves_one_without_listing_all_its_pairs():
    result = scan(crowd(3000, 150, 2))
    assert result.keep.sum() == 1
    assert result.scan.pairs.size < 30 * 3000
    assert spots(result)["truncated_texts"] > 2900


def test_a_crowd_that_shares_only_a_template_stays_and_its_real_copies_go():
    pages = crowd(3000, 120, 30)
    result = scan([*pages, *(page + " again" for page in pages[:100])])
    assert sorted(result.removed()["id"]) == list(range(100))


def test_a_pivot_with_another_number_does_not_shield_the_crowd():
    pages = [f"version 1 {page}" for page in crowd(1500, 3000, 2)]
    assert scan([*pages, pages[0].replace("version 1", "version 2222222222")]).keep.sum() == 2


def test_many_dense_buckets_fall_back_to_pivots_within_the_pair_budget(monkeypatch):
    monkeypatch.setattr(lsh, "_PAIRS_ANYWAY", 0)
    result = scan([page for seed in range(3) for page in crowd(400, 150, 2, seed)])
    assert result.keep.sum() == 3
    assert result.scan.pairs.size < 30 * 1200


@pytest.mark.parametrize("texts", [[], ["one"], ["same"] * 3])
def test_the_smallest_corpora_work(texts, tmp_path):
    result = scan(texts)
    assert len(result.kept()) == len(set(texts))
    assert result.export(tmp_path / "out")["removed"] == len(result.pairs()) == len(texts) - len(set(texts))


def test_another_policy_needs_no_rescan_and_stores_nothing(tmp_path):
    result = scan(planted(50, length=120, most_edits=6), tmp_path)
    assert len(result.with_policy(jaccard=0.5).removed()) == 50
    assert len(reviewer.load(tmp_path).removed()) == len(result.removed()) < 50
