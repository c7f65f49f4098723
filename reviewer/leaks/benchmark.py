"""Reading benchmarks, whose columns are guessed for the usual layouts."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from string import ascii_uppercase
from typing import Any, NamedTuple

import pyarrow as pa

from reviewer.errors import ReviewerError
from reviewer.language import later
from reviewer.leaks.items import Item
from reviewer.leaks.settings import ItemColumns
from reviewer.reading.batches import open_sources
from reviewer.reading.corpus import read_table
from reviewer.reading.names import choice_columns, find, guess_id, listed
from reviewer.reading.options import ReadOptions, Skipped, Source
from reviewer.reading.values import spell

_CONTEXTS = ("context", "passage", "article")
_QUESTIONS = (
    *("question", "question.stem", "problem", "prompt", "query", "instruction", "ctx", "goal", "input", "text"),
    *("sentence", "问题", "题目", "题干"),
)
_CHOICES = ("choices", "choices.text", "question.choices", "options", "endings", "mc1_targets.choices", "选项")
_ANSWERS = ("answer", "answerKey", "answers.text", "answers", "target", "label", "gold", "output", "答案")
_EXPLANATIONS = ("explanation", "solution", "canonical_solution", "rationale", "cot_content", "code", "解析")
_LETTERED = re.compile(r"\s*[(（]?([A-Z])[.)）．、:：]\s*")
_LONGEST_ANSWER = 60  # Characters. A longer answer is a worked solution.


class Benchmarks(NamedTuple):
    items: list[Item]
    columns: dict[str, ItemColumns]
    """For each file's path, with the guesses filled in."""
    notes: list[str]
    """Such as a file or a sheet that was not read."""


def read_benchmarks(inputs: Sequence[str | Path], asked: ItemColumns) -> Benchmarks:
    """Each input is one benchmark: a file, a folder or a glob."""
    if not inputs:
        raise ReviewerError(later("Name at least one benchmark file."))
    files, columns, notes = [], {}, []
    for name, given in zip(_names(inputs), inputs, strict=True):
        sources, left_out = open_sources([given], ReadOptions())
        notes += left_out
        for source in sources:
            table = _table(source, notes)
            columns[source.path] = _guess(table.column_names, asked, source.name)
            file = name if len(sources) == 1 else f"{name}/{source.name}"
            files.append((file, _items(table, columns[source.path], name)))
    return Benchmarks(_with_unique_ids(files), columns, notes)


def column_names(inputs: Sequence[str | Path]) -> list[str]:
    """Those of the first file."""
    return _table(open_sources(inputs, ReadOptions())[0][0], []).column_names


def _names(inputs: Sequence[str | Path]) -> list[str]:
    """The file's name, or as much of its path as tells it from the others: many are called `test.jsonl`."""
    paths = [Path(each).absolute() for each in inputs]
    if len(set(paths)) < len(paths):
        raise ReviewerError(later("A benchmark is named twice. Name each one once."))
    for depth in range(max(len(path.parts) for path in paths)):
        names = ["/".join([*path.parts[-1 - depth : -1], path.stem]) for path in paths]
        if len(set(names)) == len(names):
            return names
    return list(map(str, paths))


def _table(source: Source, notes: list[str]) -> pa.Table:
    table = _as_mmlu(source, notes) if source.format == "csv" else None
    table = read_table(source.path, notes=notes) if table is None else table
    if not len(table):
        raise ReviewerError(later("The benchmark {name} has no items. Check the file.", name=source.name))
    return table


def _as_mmlu(source: Source, notes: list[str]) -> pa.Table | None:
    """MMLU's own files have no header: a question, four choices and a letter."""
    bad: list[Skipped] = []
    own_notes: list[str] = []
    options = ReadOptions(delimiter=",", header_row=0, skip_bad_rows=True)
    table = read_table(source.path, options, skipped=bad, notes=own_notes)
    if table.num_columns != 6 or not set(table.column(5).to_pylist()) <= set("ABCD"):
        return None
    if bad:  # Read again, to be refused with its line and cause.
        read_table(source.path, options)
    notes += own_notes
    return table.rename_columns(["question", *"ABCD", "answer"])


def _guess(names: list[str], asked: ItemColumns, file: str) -> ItemColumns:
    def named(given: Iterable[str | None]) -> tuple[str, ...]:
        if missing := [name for name in given if name and not find(name, names)]:
            raise ReviewerError(
                later(
                    "The benchmark {file} has no column {missing!r}. It has {names}.",
                    file=file,
                    missing=missing[0],
                    names=listed(names),
                )
            )
        return tuple(str(find(name, names)) for name in given if name)

    def first(known: Iterable[str]) -> tuple[str, ...]:
        return tuple(found for name in known if (found := find(name, names)))[:1]

    if not asked.question and not first(_QUESTIONS):
        raise ReviewerError(
            later(
                "The benchmark {file} has no question column. Give --question one of: {names}.",
                file=file,
                names=listed(names),
            )
        )
    question = first(_QUESTIONS)
    if question == first(["instruction"]):  # Often the same for every item, with the question itself in `input`.
        question += first(["input"])
    return ItemColumns(
        named(asked.question) or first(_CONTEXTS) + question,
        named(asked.choices) or first(_CHOICES) or tuple(choice_columns(names)),
        next(iter(named([asked.answer]) or first(_ANSWERS)), None),
        next(iter(named([asked.explanation]) or first(_EXPLANATIONS)), None),
        next(iter(named([asked.item_id])), guess_id(names)),
    )


def _items(table: pa.Table, columns: ItemColumns, benchmark: str) -> list[Item]:
    items = []
    for number, row in enumerate(table.to_pylist(), 1):
        choices = _without_letters([text for name in columns.choices for text in _texts(row[name])])
        answer, worked = _answer(row.get(columns.answer), choices)
        given = row.get(columns.item_id)
        item_id = number if given in (None, "") else given if isinstance(given, int) else spell(given)
        question = "\n".join(text for name in columns.question for text in _texts(row[name]))
        explanation = "\n".join(_texts(row.get(columns.explanation))) or worked
        items.append(Item(item_id, benchmark, question, choices, answer, explanation))
    return items


def _texts(cell: Any) -> list[str]:
    if isinstance(cell, dict):
        return _texts(cell.get("text", cell.get("content", list(cell.values()))))
    if isinstance(cell, list):
        return [text for each in cell for text in _texts(each)]
    return [] if cell in (None, "") else [spell(cell)]


def _without_letters(choices: list[str]) -> list[str]:
    """`A. Paris` as `Paris`, if every choice is lettered so. One cell may hold them all, a line each."""
    lines = choices[0].splitlines() if len(choices) == 1 else choices
    marks = [mark for line in lines if (mark := _LETTERED.match(line))]
    if "".join(mark[1] for mark in marks) != ascii_uppercase[: len(lines)]:
        return choices
    return [mark.string[mark.end() :] for mark in marks]


def _answer(cell: Any, choices: list[str]) -> tuple[str, str]:
    """The short answer and the worked one. A letter, or a number counted from 0, names a choice."""
    given = next(iter(_texts(cell)), "").strip()
    by_key = {key: choice for i, choice in enumerate(choices[:26]) for key in (ascii_uppercase[i], str(i))}
    if given in by_key and not (isinstance(cell, str) and given.isdigit() and given in choices):
        return by_key[given], ""
    worked, mark, result = given.rpartition("####")  # GSM8K ends each solution so.
    if mark:
        return result.strip(), worked.strip()
    return (given, "") if len(given) <= _LONGEST_ANSWER or given in choices else ("", given)


def _with_unique_ids(files: list[tuple[str, list[Item]]]) -> list[Item]:
    """Where files share ids, all ids get their file's name in front. A repeat within a file gets its count behind."""
    owners = Counter(each for _, items in files for each in {str(item.id) for item in items})
    shared = max(owners.values()) > 1
    seen: Counter[str] = Counter()
    unique = []
    for file, items in files:
        for item in items:
            name = f"{file}/{item.id}" if shared else item.id
            seen[str(name)] += 1
            unique.append(item._replace(id=name if seen[str(name)] == 1 else f"{name}#{seen[str(name)]}"))
    return unique
