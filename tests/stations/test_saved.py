from dataclasses import fields, replace

import pandas as pd
import pytest

import stationbook
from stationbook.stations.saved import as_files, read_saved


@pytest.fixture(scope="module")
def station():
    data = stationbook.load("busan", start=2015, end=2017).data[["tmin", "tmax"]].copy()
    data.loc["2016-03-05", "tmax"] = 65
    return stationbook.load(data.assign(snow=0.1), keep="snow", name="Ørsted's <yard>")


def save(station, folder):
    for ending, content in as_files(station).items():
        (folder / f"a.b{ending}").write_bytes(content)
    return folder / "a.b.csv"


@pytest.mark.parametrize("step", ["day", "week", "month"])
def test_a_saved_record_comes_back_whole(station, step, tmp_path):
    station = {"day": station, "week": station.weekly(), "month": station.monthly()}[step]
    back = read_saved(save(station, tmp_path))
    assert 65 in back.masked["value"].tolist()
    for field in fields(station):
        ours, theirs = getattr(back, field.name), getattr(station, field.name)
        if isinstance(theirs, pd.DataFrame):
            pd.testing.assert_frame_equal(ours, theirs, check_exact=True, check_index_type=False)
        else:
            assert ours == theirs


def test_the_account_is_not_believed_of_edited_values(station, tmp_path):
    file = save(station, tmp_path)
    file.write_bytes(file.read_bytes().replace(b"\n", b"\r\n"))
    assert read_saved(file).name == station.name
    file.write_bytes(file.read_bytes().replace(b"0.1", b"0.2"))
    assert read_saved(file) is None


def test_load_gives_a_saved_record_its_notes_masked_values_and_credit(station, tmp_path):
    file = save(replace(station, credit="The caretaker."), tmp_path)
    whole, cut = stationbook.load(file), stationbook.load(file, start=2016)
    assert whole.notes == station.notes and whole.masked.equals(station.masked)
    assert whole.credit == cut.credit == "The caretaker."
    assert 65 in cut.masked["value"].tolist() and cut.data.index[0].year == 2016
