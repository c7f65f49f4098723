"""English words that are stored, or come from another process, listed here so that `_(word)` finds them."""

import re

from reviewer.language import _, later

STORED = {
    "labels": (later("duplicate"), later("similar"), later("distinct"), later("skip"), later("conflict")),
    "channels": (
        later("exact"),
        later("minhash"),
        later("semantic"),
        later("passage"),
        later("random"),
        later("imported"),
    ),
    "semantic modes": (later("off"), later("fast"), later("full"), later("auto"), later("pending")),
    "units": (later("token"), later("character")),
    "languages": (later("en"), later("zh"), later("mixed"), later("other")),
    "shapes": (later("copies"), later("close"), later("chain"), later("template")),
    "fates": (later("kept"), later("removed"), later("kept: pinned"), later("kept: protected")),
    "places": (later("train"), later("validation"), later("test"), later("dropped")),
    "reposts": (later("id"), later("from"), later("now"), later("family_of"), later("in")),
    "changes": (later("label"), later("before"), later("now")),
    "leak kinds": (
        later("verbatim"),
        later("with answer"),
        later("partial"),
        later("paraphrase"),
        later("translation"),
    ),
    "leak layers": (later("lexical"),),
    "leak verdicts": (later("unreviewed"), later("leak"), later("related"), later("unrelated")),
    "items": (later("question"), later("choices"), later("answer"), later("explanation")),
    "alterations": (
        later("with its answer"),
        later("reformatted"),
        later("a tenth of the tokens dropped"),
        later("a quarter of the tokens dropped"),
        later("numbers changed"),
        later("choices reordered"),
        later("question without its choices"),
    ),
    "reasons": (later("the cautious default"), later("set by hand"), later("certified"), later("a new keep rule")),
    "stages": (
        later("Starting"),
        later("Reading"),
        later("Finding exact copies"),
        later("Hashing shingles"),
        later("Comparing signatures"),
        later("Finding passages"),
        later("Verifying pairs"),
        later("Rescoring the other engine's pairs"),
        later("Loading the model"),
        later("Reading with the token table"),
        later("Embedding"),
        later("Indexing vectors"),
        later("Finding neighbours"),
        later("Scoring semantic pairs"),
        later("Saving"),
        later("Reading the benchmark"),
        later("Indexing the benchmark"),
        later("Embedding the items"),
        later("Searching the corpus"),
        later("Sampling the corpus"),
        later("The stored leak search is damaged, and is being rebuilt"),
        later("The stored scan is damaged, and is being rebuilt"),
    ),
    "outcomes": (
        later("The scan was cancelled."),
        later("The scan was interrupted. Run it again to go on."),
        later("The scan was stopped before it finished. Run it again to go on."),
        later("The leak search was cancelled."),
        later("The leak search was interrupted. Run it again to go on."),
        later("The leak search was stopped before it finished. Run it again to go on."),
    ),
}

_TIMED = re.compile(r"(.+) \(semantic stage: (full|fast), \D*([\d.]+) (min|hours) in all\)")


def kind_name(kind: str) -> str:
    return _(kind.replace("_", " "))


def stage_name(stage: str) -> str:
    """A stage as a job reports it, which may hold a number or the semantic stage's estimate."""
    if found := re.fullmatch(r"Scoring windows, round (\d+)", stage):
        return _("Scoring windows, round {number}", number=found[1])
    if found := re.fullmatch(r"Fitting windows, pass (\d+)", stage):
        return _("Fitting windows, pass {number}", number=found[1])
    if not (found := _TIMED.fullmatch(stage)):
        return _(stage)
    name, mode, count, unit = found.groups()
    time = _("{count} min", count=count) if unit == "min" else _("{count} hours", count=count)
    if mode == "full":
        return _("{stage} (semantic stage: full, about {time} in all)", stage=_(name), time=time)
    return _("{stage} (semantic stage: fast, up to about {time} in all)", stage=_(name), time=time)
