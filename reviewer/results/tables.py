"""A result as tables for people and their programs."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

from reviewer.arrays import strings, table_of, to_arrow
from reviewer.deciding.removal import EXACT
from reviewer.deciding.verdicts import DUPLICATE, NAMES, NONE, SIMILAR
from reviewer.scanning.pairs import Channel, Pairs, join
from reviewer.scanning.scan import Scan
from reviewer.text.guard import FINDINGS

if TYPE_CHECKING:
    from reviewer.results.result import Result

REASONS = ("exact", "jaccard", "cosine", "label")


def pairs_table(result: "Result", with_text: bool = False) -> pa.Table:
    scan, first = result.scan, result.scan.texts.representative
    copies = np.flatnonzero((scan.text_of >= 0) & (scan.by_document(first) != np.arange(scan.size)))
    copies = copies[np.argsort(scan.ranks[copies])]
    pairs = join([exact_pairs(scan, scan.text_of[copies]), result.candidates])
    a, b = first[pairs.a], np.concatenate([copies, first[result.candidates.b]])
    exact = np.where(np.isin(copies, result.decisions.held), SIMILAR, DUPLICATE)
    columns = {"id_a": scan.ids.take(to_arrow(a)), "id_b": scan.ids.take(to_arrow(b))} | score_columns(pairs)
    columns["channels"] = flag_names(pairs.channels, {each.value: str(each.name) for each in Channel}, ",")
    columns["verdict"] = named(np.concatenate([exact, result.verdicts]), NAMES)
    columns["label"] = named(np.concatenate([np.full(len(copies), NONE), result.labels]), NAMES)
    columns["guard"] = flag_names(pairs.guard, FINDINGS, "; ")
    if with_text:
        columns |= {"a": scan.originals.take(to_arrow(a)), "b": scan.originals.take(to_arrow(b))}
    return table_of(columns)


def receipts_table(result: "Result", rows: np.ndarray | None = None) -> pa.Table:
    """For the removed documents among `rows`, or all of them, in an order that the input's doesn't affect."""
    scan, receipts = result.scan, result.receipts
    rows = np.flatnonzero(receipts.removed) if rows is None else rows[receipts.removed[rows]]
    rows = rows[np.argsort(scan.ranks[rows])]
    link = receipts.pair[rows]
    evidence = join([result.candidates, exact_pairs(scan, np.zeros(1, np.int32))]).take(link)
    by_policy = np.append(result.policy_verdicts, DUPLICATE)[link] == DUPLICATE
    by_jaccard = evidence.jaccard >= (result.policy.jaccard or np.inf)
    reason = np.select([link == EXACT, by_policy & by_jaccard, by_policy], [0, 1, 2], 3)
    ids = {"id": scan.ids.take(to_arrow(rows)), "kept_id": scan.ids.take(to_arrow(receipts.kept_row[rows]))}
    return table_of(ids | {"reason": named(reason, REASONS)} | score_columns(evidence))


def documents_table(scan: Scan, rows: np.ndarray) -> pa.Table:
    taken, options = to_arrow(rows), scan.record.options
    text = options.text[0] if len(options.text) == 1 else "text"
    others = {name: scan.columns[name].take(taken) for name in scan.columns.column_names}
    return table_of({options.id or "id": scan.ids.take(taken), text: scan.originals.take(taken)} | others)


def exact_pairs(scan: Scan, texts: np.ndarray) -> Pairs:
    """Each text paired with itself, as its exact copies are."""
    one, blank = np.ones(len(texts)), np.zeros(len(texts), np.uint8)
    cosine = one if scan.embedded else one * np.nan
    return Pairs(texts, texts, one, one, cosine, blank, blank | np.uint8(Channel.exact))


def score_columns(pairs: Pairs) -> dict[str, pa.Array]:
    return {name: pa.array(getattr(pairs, name), from_pandas=True) for name in ("jaccard", "containment", "cosine")}


def named(codes: np.ndarray, names: Sequence[str]) -> pa.Array:
    """A name for each code, and null for -1."""
    choices = pa.concat_arrays([strings(names), pa.nulls(1, pa.large_string())])
    return choices.take(to_arrow(codes.astype(np.int64) % len(choices)))


def flag_names(bits: np.ndarray, names: Mapping[int, str], separator: str) -> pa.Array:
    values = range(2 * max(names))
    return named(bits, [separator.join(name for bit, name in names.items() if value & bit) for value in values])
