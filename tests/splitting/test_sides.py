import pandas as pd

import reviewer
from reviewer.splitting.sides import split_column


def test_the_split_column_is_told_by_its_values():
    frame = pd.DataFrame({"text": list("abcd"), "topic": "train times", "source": ["train"] * 3 + ["test"]})
    assert split_column(reviewer.scan(frame, semantic="off").scan) == "source"
    assert split_column(reviewer.scan(frame.drop(columns="source"), semantic="off").scan) is None
