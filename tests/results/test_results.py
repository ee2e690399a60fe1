import csv
import io

import pandas as pd
import pytest

from stationbook.errors import InputError
from stationbook.results import drafts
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
        result_files.read_scores(tmp_path)
    (tmp_path / "run.json").write_text('{"format": 2, "chapters": {}}', encoding="utf-8")
    with pytest.raises(InputError, match="newer"):
        result_files.read_run(tmp_path)


def test_a_copied_station_folder_goes_by_its_own_name(tmp_path):
    for folder, name in {"a": "a", "a copy": "a", "b_c": "b/c"}.items():
        (tmp_path / folder).mkdir()
        result_files.write_run(tmp_path / folder, {"station": name, "chapters": {}})
    assert [run["station"] for run in result_files.station_runs(tmp_path).values()] == [
        "a",
        "a copy",
        "b/c",
    ]
