"""Column names: the known ones, and matching them loosely."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import lru_cache
from string import ascii_uppercase

_IDS = ("id", "docid", "documentid", "uid", "uuid", "guid", "itemid", "taskid", "questionid", "编号", "序号")
CHATS = ("messages", "conversations", "conversation", "dialog", "dialogue", "turns", "对话")
BODIES = ("text", "content", "body", "document", "article", "code", "sentence", "文本", "正文", "内容")
CONTEXTS = ("system", "systemprompt", "history", "context", "passage")
PROMPTS = (
    *("instruction", "prompt", "question", "query", "problem", "input", "inputs", "choices", "options"),
    *("指令", "问题", "题目", "输入"),
)
RESPONSES = (
    *("output", "outputs", "response", "completion", "answer", "answers", "solution", "target", "targets"),
    *("chosen", "rejected", "输出", "回答", "答案"),
)
_CHOICE_NAMES = ("{letter}", "option{letter}", "choice{letter}", "选项{letter}", "option{number}", "sol{number}")
TURNS = (*CONTEXTS, *PROMPTS, *CHATS, *RESPONSES)
_TEXT_NAMES = {*BODIES, *TURNS}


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
    return next(iter(present(_IDS, columns)), None)


def choice_columns(columns: Sequence[str]) -> list[str]:
    """Such as `A`, `B`, `C` and `D`."""
    for pattern in _CHOICE_NAMES:
        spelled = [pattern.format(letter=letter, number=i) for i, letter in enumerate(ascii_uppercase[:10], 1)]
        if len(present(spelled[:2], columns)) == 2:
            return present(spelled, columns)
    return []


def present(known: Iterable[str], columns: Sequence[str]) -> list[str]:
    return [found for name in known if (found := find(name, columns)) is not None]
