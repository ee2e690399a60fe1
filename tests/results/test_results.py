import csv
import io

import numpy as np
import pandas as pd
import pytest

from stationbook.errors import InputError
from stationbook.results import drafts, read_scores
from stationbook.results import files as result_files


@pytest.mark.parametrize("text", ["=1+1", "+1", "-a", "@x", " =1", "\t1"])
def test_text_never_becomes_a_formula(text):
    table = pd.DataFrame({text: [text], "number": [-1.5]}, index=[text])
    header, row = csv.reader(io.StringIO(result_files.to_csv(table, index=True)))
    assert [header[1], *row] == [f"'{text}"] * 3 + ["-1.5"]


def test_a_fold_store_outlives_its_process_and_ignores_a_half_written_file(tmp_path):
    drafts.FoldStore(tmp_path)["a"] = [1]
    (tmp_path / "b.partial").write_bytes(b"cut")
    assert dict(drafts.FoldStore(tmp_path)) == {"a": [1]}


def test_a_newer_format_and_an_empty_folder_are_refused(tmp_path):
    with pytest.raises(InputError, match="no results"):
        read_scores(tmp_path)
    (tmp_path / "here").mkdir()
    (tmp_path / "here" / "run.json").write_text('{"format": 3}', encoding="utf-8")
    with pytest.raises(InputError, match="newer"):
        read_scores(tmp_path)


def test_predictions_are_written_as_pandas_would_write_them():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(
        {
            "model": rng.choice(["a", 'b, "c"', "é\nf"], 200),
            "kind": pd.Categorical(rng.choice(["x,y", "z"], 200)),
            "fold": rng.integers(0, 3, 200),
            "date": rng.choice(pd.date_range("1850", periods=50), 200),
            "predicted": (rng.normal(size=200) * 10.0 ** rng.integers(-4, 9, 200)).round(6),
            "lower": rng.choice([np.nan, -1.5], 200),
            "upper": None,
        }
    )
    expected = table.to_csv(index=False, header=False, lineterminator="\n").encode()
    assert result_files.prediction_rows(table) == expected
    assert result_files.prediction_rows(table[:0]) == b""
