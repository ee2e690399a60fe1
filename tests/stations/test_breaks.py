from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from stationbook import load
from stationbook.cli import main
from stationbook.stations.breaks import find_breaks
from stationbook.stations.station import Station


@pytest.fixture(scope="module")
def korea():
    return [load(name) for name in ("busan", "pohang", "ulleungdo", "gangneung")]


def stepped(station, size, date="2008-05-01"):
    data = station.data[["tmean"]].copy()
    data.loc[date:] += size
    return replace(station, data=data)


def months_from(breaks, date):
    return ((breaks["date"] - pd.Timestamp(date)).abs().dt.days / 30.4).tolist()


def network(seed, warming=0.04):
    """Four sound monthly records that share their weather and their warming."""
    random, months = np.random.default_rng(seed), pd.date_range("1990", "2024-12", freq="MS")
    shared = pd.Series(random.normal(0, 1.6, len(months)), months).ewm(alpha=0.75).mean()
    shared += 10 * np.sin(months.month / 1.91) + warming * np.arange(len(months)) / 12
    own = [shared + random.normal(0, 0.5, len(months)) for _ in range(4)]
    return [Station(str(n), each.to_frame("tmean"), "month") for n, each in enumerate(own)]


@pytest.mark.parametrize("size", [1, -1])
def test_a_degree_is_dated_and_sized_against_real_neighbours(korea, size):
    found = find_breaks(stepped(korea[0], size), korea[1:])
    clearest = found.nlargest(1, "score")  # Busan has smaller ones of its own.
    assert months_from(clearest, "2008-05")[0] <= 12
    assert clearest["step"].item() == pytest.approx(size, abs=0.25)
    assert clearest["against"].item() == "pohang, ulleungdo, gangneung"


def test_seeded_steps_are_dated_and_sound_records_are_left_in_peace():
    dated = alarms = alone = 0
    for seed in range(20):
        own, *others = network(seed)
        date = f"{1994 + seed}-07-01"
        found = find_breaks(stepped(own, (-1) ** seed, date), others)
        dated += min(months_from(found, date), default=99) <= 12
        alarms += len(find_breaks(own, others))
        alone += len(find_breaks(own))
    assert dated >= 18 and alarms <= 1 and alone <= 1


@pytest.mark.parametrize("count", [1, 2, 3])
def test_a_neighbours_break_is_not_blamed_on_the_station(count):
    own, first, *others = network(1)
    assert find_breaks(own, [stepped(first, 2), *others][:count]).empty


def test_a_step_up_and_a_step_back_are_both_found():
    own, *others = network(2)
    found = find_breaks(stepped(stepped(own, 1.5, "2001-01"), -1.5, "2005-01"), others)
    assert found["date"].dt.year.tolist() in ([2001, 2005], [2000, 2005], [2001, 2004])
    assert found["step"].tolist() == pytest.approx([1.5, -1.5], abs=0.3)


def test_alone_a_large_step_is_a_break_and_fast_warming_is_not():
    own = network(3, warming=0.15)[0]
    assert find_breaks(own).empty
    assert months_from(find_breaks(stepped(own, 3)), "2008-05") == [pytest.approx(0, abs=6)]


def test_years_that_no_neighbour_covers_are_tested_alone():
    own, *others = network(4)
    late = [replace(other, data=other.data["2012":]) for other in others]
    found = find_breaks(stepped(own, 3, "2001-01"), late)
    assert found["against"].tolist() == ["its own past"]


def test_known_real_breaks_are_found_without_neighbours():
    assert find_breaks(load("tunis"))[["variable", "date"]].to_numpy().tolist() == [
        ["tmin", pytest.approx(pd.Timestamp("1994-07"), abs=pd.Timedelta(days=183))]
    ]
    assert 2018 in find_breaks(load("seoul"), variables=["radiation"])["date"].dt.year.tolist()


def test_what_cannot_be_tested_gives_an_empty_table(korea):
    busan = korea[0]
    steady = replace(busan, data=busan.data[["tmin", "tmax"]] * 0 + 5)
    for found in [
        find_breaks(replace(busan, data=busan.data["2021":]), korea[1:]),
        find_breaks(busan, variables=["precipitation", "snow"]),
        find_breaks(steady, [steady]),
        find_breaks(busan, [busan, load("tunis")], ["tmean"]),
    ]:
        assert found.empty and list(found)[:3] == ["variable", "date", "step"]


def test_check_gives_each_break_a_line(korea, tmp_path):
    stepped(korea[0], 1.5).data.to_csv(tmp_path / "moved.csv")
    neighbours = [f"--neighbour={name}" for name in ("pohang", "ulleungdo", "tunis")]
    said = CliRunner().invoke(main, ["check", str(tmp_path / "moved.csv"), *neighbours]).output
    assert "- tmean rises by 1." in said and "°C from about 2008-0" in said
    assert "like weather: tunis." in said
