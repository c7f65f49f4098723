import pytest
from support.corpora import graded, read_jsonl, write_corpus, write_jsonl


@pytest.fixture
def labeller(run, tmp_path):
    """Scans 600 edited pairs, and gives a function that labels whatever a command asks for until it is content."""
    texts, truth = graded(600)
    run("scan", write_corpus(tmp_path / "corpus.jsonl", texts), "--semantic", "off")

    def label_for(*command, judge=truth):
        for _ in range(30):
            summary = run(*command, "--to-label", "todo.jsonl", "--overwrite", "--json")
            if not (rows := read_jsonl(tmp_path / "todo.jsonl")):
                return summary
            write_jsonl(tmp_path / "todo.jsonl", [row | {"label": judge(row["a"], row["b"])} for row in rows])
            run("labels", "import", "todo.jsonl", "--who", "script")
        raise AssertionError("It never stopped asking.")

    label_for.texts, label_for.truth = texts, truth
    return label_for
