"""Builds the demo files from the texts in `seeds/`. Run it as `python data/build.py`.

A seed is a table with a `text`, a `source` and any of the keys in `REWRITTEN` and `REPLACED`.
Each document has a name, such as `en.router.edits.1`, by which `seeds/labels.toml` refers to it.
"""

import json
import random
import re
import tomllib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import Path
from typing import Any

Row = dict[str, Any]

FOLDER = Path(__file__).parent
SEED = 7
LABELLER = "example (model-labelled)"
LANGUAGES = ("en", "zh")
REWRITTEN = ("paraphrases", "translations", "same_topic")  # Lists of whole texts.
REPLACED = ("edits", "numbers", "negations", "near_copies")  # Lists of [old, new].
DATE_LINES = {"en": "Reposted {:%Y-%m-%d}", "zh": "转载于 {:%Y-%m-%d}"}
FILLINGS_PER_TEMPLATE = 20
COPIES_PER_STYLE = 3
FULL_WIDTH = {code: code + 0xFEE0 for code in range(ord("!"), ord("~") + 1)}


@dataclass(frozen=True)
class Document:
    name: str
    text: str
    source: str


def read_seeds(name: str) -> Row:
    return tomllib.loads((FOLDER / "seeds" / f"{name}.toml").read_text(encoding="utf-8"))


def draw(*key: object) -> float:
    """A number in [0, 1) fixed by the key, so that a new seed text leaves the other draws alone."""
    return random.Random(f"{SEED}{key}").random()


def shuffled(documents: Iterable[Document], purpose: str) -> list[Document]:
    return sorted(documents, key=lambda document: draw(purpose, document.name))


def published(document_name: str, source: str) -> date:
    """Originals date from one year and mirrors from the next."""
    year = 2025 if source == "mirror" else 2024
    return date(year, 1, 1) + timedelta(days=int(365 * draw("date", document_name)))


def replace_once(text: str, old: str, new: str) -> str:
    if text.count(old) != 1:
        raise ValueError(f"{old!r} must occur exactly once in {text!r}")
    return text.replace(old, new)


def with_variants(name: str, seed: Row) -> Iterator[Document]:
    yield Document(name, seed["text"], seed["source"])
    for key in REWRITTEN + REPLACED:
        for number, entry in enumerate(seed.get(key, []), 1):
            text = entry if key in REWRITTEN else replace_once(seed["text"], *entry)
            yield Document(f"{name}.{key}.{number}", text, seed["source"])


def repost(name: str, text: str, language: str) -> Document:
    date_line = DATE_LINES[language].format(published(name, "mirror"))
    return Document(name, f"{date_line}\n{text}", "mirror")


def seed_documents(language: str) -> Iterator[Document]:
    short = read_seeds(f"short_{language}")
    for name, seed in short.items():
        yield from with_variants(f"{language}.{name}", seed)
    quotable = {name: seed["text"] for name, seed in short.items()}
    for name, seed in read_seeds(f"long_{language}").items():
        text = seed["text"].format_map(quotable)
        yield from with_variants(f"{language}.{name}", seed | {"text": text})
        yield repost(f"{language}.{name}.repost", text, language)


def exact_copies(originals: list[Document]) -> Iterator[Document]:
    styles = {
        "same": lambda text: text,
        "crlf": lambda text: text.replace("\n", "\r\n"),
        "wide": lambda text: re.sub(r"[\d()?]", lambda match: match[0].translate(FULL_WIDTH), text),
        "padded": lambda text: text + "  ",
    }
    for style, restyle in styles.items():
        affected = [each for each in originals if style == "same" or restyle(each.text) != each.text]
        for original in shuffled(affected, style)[:COPIES_PER_STYLE]:
            yield Document(f"{original.name}.{style}", restyle(original.text), "mirror")


def versions(language: str, chain: Row) -> Iterator[Document]:
    text = chain["text"]
    yield Document(f"{language}.chain.0", text, "docs")
    for number, (old, new) in enumerate(chain["steps"], 1):
        text = replace_once(text, old, new)
        yield Document(f"{language}.chain.{number}", text, "docs")


def fillings(language: str, template: Row) -> Iterator[Document]:
    for number in range(FILLINGS_PER_TEMPLATE):
        name = f"{language}.template.{number}"
        values = {slot: options[number % len(options)] for slot, options in template["slots"].items()}
        code = 1000 + int(9000 * draw("code", name))
        yield Document(name, template["text"].format(code=code, **values), "support")


def leak_page(leak: Row, item: Row) -> Document:
    choices = sorted(item.get("choices", []), key=lambda choice: draw("choice", choice))
    listed = "\n".join(f"({letter}) {choice}" for letter, choice in zip("abcd", choices, strict=False))
    return Document(f"leak.{item['id']}", leak["page"].format(shuffled_choices=listed, **item), "forum")


def benchmark_pages() -> Iterator[Document]:
    benchmark = read_seeds("benchmark")
    items = {item["id"]: item for item in benchmark["items"]}
    for leak in benchmark["leaks"]:
        yield leak_page(leak, items[leak["item"]])
    for number, text in enumerate(benchmark["not_leaks"], 1):
        yield Document(f"not-leak.{number}", text, "docs")


def all_documents() -> Iterator[Document]:
    series = read_seeds("series")
    for language in LANGUAGES:
        originals = list(seed_documents(language))
        yield from originals
        yield from exact_copies(originals)
        yield from versions(language, series["chain"][language])
        yield from fillings(language, series["template"][language])
    for source, texts in series["singles"].items():
        for number, text in enumerate(texts, 1):
            yield Document(f"single.{source}.{number}", text, source)
    yield from benchmark_pages()


def corpus_rows() -> dict[str, Row]:
    """The corpus in file order, by document name."""
    return {
        document.name: {
            "id": f"doc-{number:04}",
            "text": document.text,
            "source": document.source,
            "date": published(document.name, document.source).isoformat(),
            "quality": round(0.3 + 0.7 * draw("quality", document.name), 2),
        }
        for number, document in enumerate(shuffled(all_documents(), "order"), 1)
    }


def label_rows(corpus: dict[str, Row]) -> list[Row]:
    rows = [
        {"a": corpus[a]["text"], "b": corpus[b]["text"], "label": label, "labeller": LABELLER}
        for label, pairs in read_seeds("labels").items()
        for a, b in pairs
    ]
    return sorted(rows, key=lambda row: draw("label", row["a"], row["b"]))


def build() -> dict[str, str]:
    """The content of each demo file, by file name."""
    corpus, benchmark = corpus_rows(), read_seeds("benchmark")
    tables = {
        "corpus.jsonl": list(corpus.values()),
        "labels.jsonl": label_rows(corpus),
        "benchmark.jsonl": [
            {field: item.get(field) for field in ("id", "question", "choices", "answer")} for item in benchmark["items"]
        ],
        "planted.jsonl": [
            {"item_id": leak["item"], "doc_id": corpus[f"leak.{leak['item']}"]["id"], "kind": leak["kind"]}
            for leak in benchmark["leaks"]
        ],
    }
    return {name: "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows) for name, rows in tables.items()}


if __name__ == "__main__":
    for file_name, content in build().items():
        (FOLDER / file_name).write_text(content, encoding="utf-8", newline="\n")
