"""How to read the input, and the record of what was read."""

from dataclasses import dataclass

FORMATS = ("jsonl", "json", "csv", "tsv", "parquet", "arrow", "xlsx", "txt", "document", "html")
"""`txt` is a line a document; `document` and `html` are a file a document."""


@dataclass(frozen=True)
class ReadOptions:
    """Whatever is left empty is guessed, file by file. Nested fields are dotted: `meta.body`."""

    text: tuple[str, ...] = ()
    id: str | None = None
    format: str | None = None
    encoding: str | None = None
    delimiter: str | None = None
    sheet: str | None = None
    header_row: int | None = None  # Counted from 1; 0 means that there is no header.
    skip_bad_rows: bool = False

    def __post_init__(self) -> None:
        object.__setattr__(self, "text", (self.text,) if isinstance(self.text, str) else tuple(self.text))


@dataclass(frozen=True)
class Source:
    """One input file and how it was read: enough to read the same rows again, or to see that it changed."""

    path: str
    name: str  # The path below the folder that all inputs share.
    format: str
    compression: str | None = None
    size: int = 0
    digest: str = ""
    rows: int = 0
    text: tuple[str, ...] = ()
    encoding: str | None = None
    bom: bool = False
    newline: str = "\n"
    delimiter: str | None = None
    spaced: bool = False  # A space follows each delimiter, and is no part of the value.
    sheet: str | None = None
    header_row: int | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "text", tuple(self.text))

    @property
    def is_document(self) -> bool:
        return self.format in ("document", "html")


@dataclass(frozen=True)
class Skipped:
    """A row that could not be read. In Parquet and Arrow files `line` is the row's number."""

    file: str
    line: int
    cause: str
