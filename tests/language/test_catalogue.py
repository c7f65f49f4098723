import ast
import io
import json
import pickle
from pathlib import Path
from string import Formatter
from typing import get_args

import pytest
from babel.messages.extract import extract_from_dir
from babel.messages.mofile import read_mo, write_mo
from babel.messages.pofile import read_po

import reviewer
from reviewer.deciding.policy import KeepRule
from reviewer.errors import ReviewerError, cause_of
from reviewer.grouping.group import FATES
from reviewer.grouping.ranking import SHAPES
from reviewer.language import ENGLISH, LANGUAGES, LOCALE, best_for, later, nlater, speaking, translate
from reviewer.scanning.pairs import Channel
from reviewer.settings import SemanticMode
from reviewer.splitting.splits import PLACES
from reviewer.store.labels import LABELS
from reviewer.ui.words import stage_name

ROOT = Path(__file__).parents[2]
KEYWORDS = {"_": None, "ngettext": (1, 2), "later": None, "nlater": (1, 2)}


@pytest.fixture(scope="module", params=sorted(LANGUAGES.keys() - {ENGLISH}))
def path(request):
    return LOCALE / request.param / "LC_MESSAGES" / "reviewer.po"


@pytest.fixture(scope="module")
def catalogue(path):
    with path.open("rb") as file:
        return read_po(file)


def calls(*names):
    for file in [*ROOT.glob("pages/*.py"), *ROOT.glob("reviewer/**/*.py")]:
        for node in ast.walk(ast.parse(file.read_text("utf-8"))):
            if isinstance(node, ast.Call) and getattr(node.func, "id", None) in names:
                yield file.relative_to(ROOT), node


def forms(text):
    return [text] if isinstance(text, str) else list(text)


def placeholders(text):
    return {tuple(field) for _, *field in Formatter().parse(text) if field[0] is not None}


def test_the_catalogue_holds_the_messages_of_the_source_and_no_others(catalogue):
    found = [each for folder in ("pages", "reviewer") for each in extract_from_dir(ROOT / folder, keywords=KEYWORDS)]
    assert {each[2] for each in found} == {message.id for message in catalogue if message.id}


def test_every_message_is_translated_with_the_same_placeholders(catalogue):
    for message in filter(lambda message: message.id, catalogue):
        assert all(forms(message.string)) and not message.fuzzy, message.id
        assert len({frozenset(placeholders(text)) for text in forms(message.id) + forms(message.string)}) == 1, (
            message.id
        )


def test_babel_compiles_it_without_complaint(catalogue):
    """It takes the "% r" of "5% risk" for a placeholder, so such a percentage must go in as a value."""
    assert list(catalogue.check()) == []


def test_the_compiled_catalogue_is_not_stale(path, catalogue):
    def messages(compiled):
        return {
            each.id if isinstance(each.id, str) else each.id[0]: each.string for each in read_mo(compiled) if each.id
        }

    write_mo(fresh := io.BytesIO(), catalogue)
    assert messages(io.BytesIO(path.with_suffix(".mo").read_bytes())) == messages(io.BytesIO(fresh.getvalue()))


def test_a_message_with_values_is_a_literal_that_names_just_those():
    for file, call in calls(*KEYWORDS):
        given = {keyword.arg for keyword in call.keywords} | ({"n"} if len(call.args) == 3 else set())
        assert not isinstance(call.args[0], ast.JoinedStr), (file, call.lineno)
        if given and file.name != "language.py":
            assert {name for name, *_ in placeholders(call.args[0].value)} == given, (file, call.lineno)


def test_only_the_app_translates_so_nothing_stored_can_be_translated():
    files = {file for file, _ in calls("_", "ngettext", "translate")}
    outside = {file for file in files if file.parts[0] != "pages" and file.parts[1] != "ui"}
    assert outside == {Path("reviewer/language.py")}


def test_stored_words_and_the_names_of_stages_are_in_the_catalogue(catalogue):
    reports = [call for file, call in calls("progress", "report", "tracked") if "cli" not in file.parts]
    arguments = [each for call in reports for each in call.args]
    named = [each.value for each in arguments if isinstance(each, ast.Constant) and isinstance(each.value, str)]
    words = [*LABELS, *FATES, *SHAPES, *PLACES, *get_args(SemanticMode), *Channel.__members__, *named]
    assert named
    assert [word for word in words if word not in catalogue] == []


def test_a_stage_keeps_its_estimate():
    stage = "Embedding (semantic stage: fast, up to about 3 min in all)"
    assert stage_name(stage) == stage
    with speaking("zh"):
        assert stage_name(stage) == "正在向量化（语义阶段：快速，最多共约 3 分钟）"


@pytest.mark.parametrize(("tag", "code"), [("zh-CN", "zh"), ("zh-Hant-TW", "zh"), ("fr", "en"), (None, "en")])
def test_a_browser_gets_its_language_or_else_english(tag, code):
    assert best_for(tag) == code


def test_english_has_singulars():
    assert [nlater("{n} row", "{n} rows", count) for count in (0, 1, 2)] == ["0 rows", "1 row", "2 rows"]


def test_a_users_text_is_neither_translated_nor_formatted():
    with speaking("zh"):
        assert translate("Export") == "Export"
        assert translate(KeepRule("highest", "{rule} Export").describe()) == "保留 {rule} Export 最大的。"


def test_a_message_survives_being_raised_and_pickled():
    error = pickle.loads(pickle.dumps(ReviewerError(later("No file matches {name!r}. Check the path.", name="a"))))
    with speaking("zh"):
        assert translate(cause_of(error)) == "没有文件匹配 'a'，请检查路径。"


def test_what_a_chinese_reader_exports_is_english(tmp_path):
    corpus = tmp_path / "corpus.txt"
    corpus.write_text("one two three four\none two three four\n")
    with speaking("zh"):
        result = reviewer.scan(corpus, workspace=tmp_path / "review", semantic="off")
        result.export(tmp_path / "out")
        assert "语义阶段未开启" in " ".join(translate(spot.message) for spot in result.blind_spots())
    manifest = json.dumps(json.loads((tmp_path / "out" / "manifest.json").read_bytes()), ensure_ascii=False)
    assert "The semantic stage was off" in manifest
    assert not any("一" <= character <= "龥" for character in manifest)
