"""Which columns make up a document's text: by their names, or else by what they hold.

Rows that differ only in a column left out pass for exact copies. So in doubt the guess takes more columns, or none.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import pyarrow as pa
import pyarrow.compute as pc

from reviewer.arrays import whole
from reviewer.reading.names import BODIES, CHATS, CONTEXTS, PROMPTS, RESPONSES, TURNS, choice_columns, fold, present
from reviewer.reading.texts import join_columns
from reviewer.reading.values import is_list, is_text

_PAIRS = [
    *(("sentence1", "sentence2"), ("text1", "text2"), ("texta", "textb"), ("question1", "question2")),
    *(("premise", "hypothesis"), ("source", "target"), ("src", "tgt"), ("en", "zh")),
]
_VAGUE = ("code", "document", "article", "source", "src")  # As often a product's code, a file name or a site.
_MEDIA = ("image", "images", "video", "videos", "audio", "audios")  # One chat about two pictures is no copy.
_UNSPACED = "\u0e00-\u109f\u1780-\u17ff\u3040-\u9fff"  # Two characters of these scripts count as a word.
_WORD = re.compile(rf"[{_UNSPACED}]{{1,2}}|[^\W\d_][^\s{_UNSPACED}]*")
_SEEN_CHARACTERS = 200


@dataclass(frozen=True)
class _Content:
    """What a column holds. Each different value counts once, so that a repeated notice weighs little."""

    size: int
    words: float  # In the mean value.
    numeric: bool  # Such as dates and prices, however they are spelled.
    repetitive: bool  # Such as categories.

    @property
    def is_running_text(self) -> bool:
        return self.words >= (8 if self.numeric else 4)

    @property
    def is_text(self) -> bool:
        return self.is_running_text or (self.words >= 2 and not self.numeric)


def guess_text(rows: pa.Table) -> list[str]:
    """The text columns among those of some rows, or none if that is ambiguous."""
    names = rows.column_names
    named = _by_name(rows)
    others = [name for name in _wordy(rows) if name not in named]
    if [fold(name) for name in named] == ["text"]:
        others = present(RESPONSES, others)
    texts = {name: content for name in others if (content := _content(rows, name)).is_text}
    if named:
        return named + _beside(sum(_content(rows, name).size for name in named), texts) if texts else named
    varied = {name: content for name, content in texts.items() if len(names) == 1 or not content.repetitive}
    if running := [content.size for content in varied.values() if content.is_running_text]:
        return _beside(max(running), texts)
    return list(varied) if len(varied) == 1 else []


def names_settle_it(rows: pa.Table) -> bool:
    """Whether a body, a chat or a response is there by name, so that more rows would tell little more."""
    return any(fold(name.partition(".")[0]) in (*BODIES, *CHATS, *RESPONSES) for name in _by_name(rows))


def known_text_columns(table: pa.Table) -> list[str]:
    """All that hold text under a known name, in an order that the table's does not affect."""
    wordy = _wordy(table)
    return _with_fields([name for name in (*BODIES, *TURNS) if name not in _VAGUE], wordy, wordy)


def _beside(size: int, texts: dict[str, _Content]) -> list[str]:
    """The columns too large to leave out of a text of this size."""
    return [name for name, content in texts.items() if content.size >= (size / 2 if content.is_running_text else size)]


def _content(rows: pa.Table, name: str) -> _Content:
    texts = whole(join_columns([rows[name]], len(rows)))
    different = pc.unique(texts)
    starts = [text for text in pc.utf8_slice_codeunits(different, 0, _SEEN_CHARACTERS).to_pylist() if text]
    seen = " ".join(starts)
    return _Content(
        size=pc.sum(pc.binary_length(different)).as_py() or 0,
        words=len(_WORD.findall(seen)) / max(len(starts), 1),
        numeric=len(re.findall(r"\d", seen)) > len(seen) / 8,
        repetitive=len(starts) <= sum(map(bool, pc.binary_length(texts).to_pylist())) / 4,
    )


def _by_name(rows: pa.Table) -> list[str]:
    names = rows.column_names
    wordy = [name for name in _wordy(rows) if fold(name) not in _VAGUE or _content(rows, name).words >= 2]
    body = (present(BODIES, wordy) or present(["text"], names))[:1]
    prompts, responses = present(PROMPTS, wordy), _with_fields(RESPONSES, names, wordy)
    if present(CHATS, wordy) or (prompts and (responses or not body)):
        asked = _with_fields((*CONTEXTS, *PROMPTS, *CHATS), names, wordy)
        return _with_fields(_MEDIA, wordy, wordy) + body + asked + choice_columns(names) + responses
    pairs = (found for pair in _PAIRS if len(found := present(pair, wordy)) == 2)
    return body or next(pairs, [])


def _with_fields(known: Iterable[str], names: Sequence[str], wordy: Sequence[str]) -> list[str]:
    """The known columns, and the text fields of known objects, such as `answers.text`."""
    fields = [(fold(name.partition(".")[0]), name) for name in wordy if "." in name]
    return [
        column
        for name in known
        for column in present([name], names) + [field for parent, field in fields if parent == name]
    ]


def _wordy(table: pa.Table) -> list[str]:
    return [field.name for field in table.schema if _holds_text(field.type)]


def _holds_text(kind: pa.DataType) -> bool:
    if is_list(kind):
        return pa.types.is_struct(kind.value_type) or _holds_text(kind.value_type)
    return is_text(kind)
