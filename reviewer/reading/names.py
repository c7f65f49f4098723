"""Column names: matching them loosely, and guessing which hold the text and the id."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import lru_cache
from string import ascii_uppercase

import pyarrow as pa

from reviewer.reading.values import is_list, is_text, spell

_IDS = ("id", "docid", "documentid", "uid", "uuid", "guid", "itemid", "taskid", "questionid", "编号", "序号")
_CHATS = ("messages", "conversations", "conversation", "dialog", "dialogue", "turns", "对话")
_BODIES = ("text", "content", "body", "document", "article", "code", "sentence", "文本", "正文", "内容")
_CONTEXTS = ("system", "systemprompt", "history", "context", "passage")
_PROMPTS = (
    *("instruction", "prompt", "question", "query", "problem", "input", "inputs", "choices", "options"),
    *("指令", "问题", "题目", "输入"),
)
_RESPONSES = (
    *("output", "outputs", "response", "completion", "answer", "answers", "solution", "target", "targets"),
    *("chosen", "rejected", "输出", "回答", "答案"),
)
_CHOICE_NAMES = ("{letter}", "option{letter}", "choice{letter}", "选项{letter}", "option{number}", "sol{number}")
_PAIRS = [
    *(("sentence1", "sentence2"), ("text1", "text2"), ("texta", "textb"), ("question1", "question2")),
    *(("premise", "hypothesis"), ("source", "target"), ("src", "tgt"), ("en", "zh")),
]
TURN_NAMES = (*_CONTEXTS, *_PROMPTS, *_CHATS, *_RESPONSES)
_PROSE = re.compile(r"[a-zA-Z] +[a-zA-Z]|[^\x00-\x7f]")
_SENTENCE_BYTES = 20
_TEXT_NAMES = {*_BODIES, *TURN_NAMES}


@lru_cache(maxsize=4096)
def fold(name: str) -> str:
    """A name without what people vary: `Doc ID`, `doc_id` and ` DocId ` are one."""
    return re.sub(r"[\s_\-\ufeff\u200b]+", "", unicodedata.normalize("NFKC", name)).casefold()


def is_text_name(name: str) -> bool:
    return fold(name) in _TEXT_NAMES


def is_known(name: str, wanted: Iterable[str]) -> bool:
    known = (*_TEXT_NAMES, *_IDS, "label", "title", "标题", *map(fold, wanted))
    return len(name) < 200 and fold(name) in known


def find(name: str, columns: Sequence[str]) -> str | None:
    """The column that a name means: the one spelled so, or else the first that folds to the same."""
    if name in columns:
        return name
    folded = fold(name)
    return next((column for column in columns if fold(column) == folded), None)


def listed(columns: Sequence[str]) -> str:
    shown = ", ".join(repr(name[:40]) for name in columns[:20])
    return shown + (", ..." if len(columns) > 20 else "") or "none"


def guess_id(columns: Sequence[str]) -> str | None:
    return next(iter(_present(_IDS, columns)), None)


def choice_columns(columns: Sequence[str]) -> list[str]:
    """Such as `A`, `B`, `C` and `D`."""
    for pattern in _CHOICE_NAMES:
        spelled = [pattern.format(letter=letter, number=i) for i, letter in enumerate(ascii_uppercase[:10], 1)]
        if len(_present(spelled[:2], columns)) == 2:
            return _present(spelled, columns)
    return []


def known_text_columns(table: pa.Table) -> list[str]:
    """All that hold text under a known name, in an order that the table's does not affect."""
    wordy = [field.name for field in table.schema if _holds_text(field.type)]
    return _with_fields((*_BODIES, *TURN_NAMES), wordy, wordy)


def guess_text(head: pa.Table, id_column: str | None) -> list[str]:
    """The columns that make up a document, judged by the first rows of a file.

    When in doubt it takes more columns, since rows that differ only in a column left out would pass for
    exact copies.
    """
    names = [name for name in head.column_names if name != id_column]
    wordy = [name for name in names if _holds_text(head[name].type)]
    named = _by_name(names, wordy)
    if [fold(name) for name in named] == ["text"] or _present((*_CHATS, *_RESPONSES), named):
        return named
    values = {name: [spell(value) for value in head[name].to_pylist() if value] for name in wordy}
    sizes = {name: sum(len(value.encode()) for value in values[name]) for name in wordy}
    prose = [name for name in wordy if any(map(_PROSE.search, values[name]))]
    chosen = named or sorted(prose or wordy, key=lambda name: -sizes[name])[:1]
    least = max(sum(sizes.get(name, 0) for name in chosen) / 2, _SENTENCE_BYTES * len(head))
    text = chosen + [name for name in prose if name not in chosen and sizes[name] >= least]
    return text if named else [name for name in names if name in text] or names[: len(names) == 1]


def _by_name(names: list[str], wordy: list[str]) -> list[str]:
    body = (_present(_BODIES, wordy) or _present(_BODIES[:1], names))[:1]
    prompts, responses = _present(_PROMPTS, wordy), _with_fields(_RESPONSES, names, wordy)
    if _present(_CHATS, wordy) or (prompts and (responses or not body)):
        asked = _with_fields((*_CONTEXTS, *_PROMPTS, *_CHATS), names, wordy)
        return body + asked + choice_columns(names) + responses
    pairs = (found for pair in _PAIRS if len(found := _present(pair, wordy)) == 2)
    return body or next(pairs, [])


def _with_fields(known: Iterable[str], names: list[str], wordy: list[str]) -> list[str]:
    """The known columns, and the text fields of known objects, such as `answers.text`."""
    fields = [(fold(name.partition(".")[0]), name) for name in wordy if "." in name]
    return [
        column
        for name in known
        for column in _present([name], names) + [field for parent, field in fields if parent == name]
    ]


def _holds_text(kind: pa.DataType) -> bool:
    if is_list(kind):
        return pa.types.is_struct(kind.value_type) or _holds_text(kind.value_type)
    return is_text(kind)


def _present(known: Iterable[str], columns: Sequence[str]) -> list[str]:
    return [found for name in known if (found := find(name, columns)) is not None]
