"""The values decide: what is read has to look like weather, and a suggestion has to be right."""

import shlex

import numpy as np
import pandas as pd
import pytest

from stationbook import load
from stationbook.errors import InputError

AIR = ["tmin", "tmean", "tmax"]
SCALES = {"°C": (1, 0), "°F": (1.8, 32), "K": (1, 273.15), "0.1 °C": (10, 0)}


@pytest.fixture(scope="module")
def busan():
    return load("busan", start=2015, end=2018).data


def refusal(read, text, **options):
    """The message, and the values of the --column options on its Try line."""
    with pytest.raises(InputError) as error:
        read(text, **options)
    message = str(error.value)
    last = message.splitlines()[-1]
    words = shlex.split(last.removeprefix("Try: ")) if last.startswith("Try: ") else []
    assert set(words[::2]) <= {"--column"} and message.count("Try:") == bool(words)
    return message, words[1::2]


def agree(station, truth, tolerance=0.06):
    np.testing.assert_allclose(station.data[truth.columns], truth, atol=tolerance)


@pytest.mark.parametrize("seed", range(10))
def test_meaningless_names_are_read_after_one_refusal(read, seed):
    random = np.random.default_rng(seed)
    name = ["busan", "asahikawa", "naha", "tunis", "champion"][seed % 5]
    data = load(name, start=1996, end=1998).data
    air = data[["tmin", "tmax"] if name in ("tunis", "champion") else AIR].round(1)
    factor, offset = list(SCALES.values())[seed % 4]
    others = data.filter(["humidity", "precipitation", "wind", "gust", "pressure", "sunshine"])
    table = (air * factor + offset).round(2).join(others).sample(frac=1, axis=1, random_state=seed)
    headers = [f"x{n}" for n in random.permutation(table.shape[1])]
    text = table.to_csv(header=headers, index_label="k", date_format="%Y%m%d")
    agree(read(text, column=refusal(read, text)[1]), air)


@pytest.mark.parametrize("name", AIR)
def test_a_lone_unknown_temperature_stops_the_read_and_its_kind_is_not_guessed(read, busan, name):
    text = busan[[name, "precipitation"]].to_csv(header=["q7", "rain (mm)"])
    message, options = refusal(read, text)
    assert "'q7'" in message and not options
    assert list(read(text, column="q7=ignore").data) == ["precipitation"]
    assert read(text, keep="q7").kept == ["q7"]


@pytest.mark.parametrize("extreme", ["tmin", "tmax"])
def test_a_mean_and_one_extreme_are_not_suggested_as_the_two_extremes(read, busan, extreme):
    assert not refusal(read, busan[["tmean", extreme]].to_csv(header=["u", "v"]))[1]


def test_a_restless_maximum_in_fahrenheit_is_not_taken_for_humidity(read):
    days = pd.date_range("2019", "2020-12-31")
    high = pd.Series(np.random.default_rng(0).uniform(62, 95, len(days)), days).round(1)
    assert read(high.to_csv(header=["Max Temp (F)"])).data["tmax"].count() == len(days)


def test_two_sets_of_temperatures_are_listed_and_neither_is_suggested(read, busan):
    table = pd.concat([busan[AIR], busan[AIR].shift(3) - 1], axis=1)
    message, options = refusal(read, table.to_csv(header=list("abcefg")))
    assert all(f"'{name}'" in message for name in "abcefg") and not options


def test_what_is_named_as_another_temperature_does_not_stop_the_read(read, busan):
    text = busan[["tmean", "precipitation"]].to_csv(header=["Soil temp (°C)", "rain (mm)"])
    assert list(read(text).data) == ["precipitation"]


def test_one_refusal_names_every_doubt(read, busan):
    table = busan[["tmax", "tmin"]] * 1.8 + 32
    text = table.round(2).to_csv(header=["tmin", "tmax"])
    message, options = refusal(read, text)
    assert "impossible in °C" in message and "swapped" in message
    agree(read(text, column=options), busan[["tmin", "tmax"]])


def test_an_open_doubt_withholds_the_suggestion_but_not_the_other_doubts(read, busan):
    table = busan[["tmax", "tmin"]].set_axis(["tmin", "tmax"], axis=1)
    text = pd.concat([table.assign(code="A"), table.add(1).assign(code="B")]).to_csv()
    message, options = refusal(read, text)
    assert "2 stations: 'A', 'B'" in message and "swapped" in message and not options
    options = refusal(read, text, select="A")[1]
    agree(read(text, select="A", column=options), busan[["tmin", "tmax"]])


@pytest.mark.parametrize("header", ['a "b"', "$(x)", "`x`", ""])
def test_a_header_that_a_shell_would_read_is_suggested_by_its_number(read, busan, header):
    text = busan[["tmin", "tmax"]].to_csv(header=["u", header])
    assert refusal(read, text)[1] == ["u=tmin[°C]", "#3=tmax[°C]"]


@pytest.mark.parametrize(
    ("make", "unit", "cause"),
    [
        (lambda data: data["pressure"] / 33.8639, "°C", "hardly moves"),
        (lambda data: data["precipitation"].clip(upper=40), "°C", "like rain"),
        (lambda data: load("seoul", start=2015, end=2018).data["humidity"], "°F", "like humidity"),
        (lambda data: data["pressure"], "°C", "no usual unit"),
    ],
)
def test_not_even_the_user_can_make_another_variable_a_temperature(read, busan, make, unit, cause):
    text = make(busan).round(2).to_csv(header=["x"])
    assert cause in refusal(read, text, column=f"x=tmean[{unit}]")[0]


def test_a_mean_outside_its_extremes_is_refused(read, busan):
    text = busan[AIR].assign(tmean=busan["tmin"] - 25).to_csv()
    assert refusal(read, text)[1] == ["tmean=ignore"]


def test_a_temperature_of_unstated_kind_gets_a_note_or_is_placed_by_its_extremes(read, busan):
    assert "does not say which" in " ".join(read(busan["tmin"].to_csv(header=["Temp"])).notes)
    agree(read(busan[AIR].to_csv(header=["u", "Temp", "v"])), busan[AIR])
    morning = busan[AIR].assign(tmean=busan["tmin"] + 0.5)
    assert read(morning.to_csv(header=["tmin", "Temp", "tmax"])).tmean_is_midpoint


def test_a_true_mean_is_preferred_to_a_midpoint(read, busan):
    table = busan[AIR].assign(midpoint=(busan["tmin"] + busan["tmax"]) / 2).iloc[:, [0, 2, 3, 1]]
    agree(
        read(table.to_csv(header=[f"T_DAILY_{x}" for x in ("MIN", "MAX", "MEAN", "AVG")])),
        busan[AIR],
    )


def test_a_mountain_in_fahrenheit_is_not_taken_for_a_hot_plain(read, busan):
    mountain = (busan["tmean"] * 0.45 - 10.5) * 1.8 + 32
    message, options = refusal(read, mountain.round(1).to_csv(header=["Mean Temp"]))
    assert "°C or °F" in message and not options


@pytest.mark.parametrize("unit", ["°C", "°F"])
def test_the_dew_point_settles_the_unit_of_a_few_days(read, unit):
    hours = pd.date_range("2020-03-01", periods=72, freq="h")
    air, dew = 3 + 3 * np.sin(hours.hour * np.pi / 12), -2
    humidity = 100 * np.exp(17.62 * (dew / (243.12 + dew) - air / (243.12 + air)))
    factor, offset = SCALES[unit]
    table = {"Temp": air * factor + offset, "Dew": dew * factor + offset, "RH": humidity}
    data = read(pd.DataFrame(table, hours).round(1).to_csv()).data
    assert data[["tmean", "dewpoint"]].mean().tolist() == pytest.approx([3, -2], abs=0.05)


@pytest.mark.parametrize(
    ("before", "after", "years", "day"),
    [
        ("°F", "°C", 4, "2018-01-01"),
        ("°C", "°F", 4, "2016-07-19"),
        ("0.1 °C", "°C", 4, "2017-03-10"),
        ("°C", "K", 4, "2016-11-02"),
        ("°C", "°F", 1, "2015-06-15"),
    ],
)
def test_a_lasting_switch_of_unit_is_dated(read, busan, before, after, years, day):
    truth = busan["tmean"][: str(2014 + years)]
    one, other = (truth * SCALES[unit][0] + SCALES[unit][1] for unit in (before, after))
    text = one.where(truth.index < day, other).round(2).to_csv(header=["Mean Temp"])
    message, options = refusal(read, text)
    assert f"from {before} to {after} on {day}" in message and not options
    agree(read(text, start=day), truth[day:].to_frame())


@pytest.mark.parametrize("name", ["champion", "asahikawa"])
def test_hard_winters_in_fahrenheit_are_no_switch(read, name):
    for first, last in [(1983, 1983), (1989, 1990), (1990, 2005)]:
        truth = load(name, start=first, end=last).data[["tmin"]]
        station = read((truth * 1.8 + 32).to_csv(header=["Low (F)"]))
        assert station.data["tmin"].count() >= 0.99 * len(truth)


def test_other_units_are_ranked_by_their_values(read, busan):
    table = {
        "Temp (F)": busan["tmean"] * 1.8 + 32,
        "cloud": (busan["cloud"] / 12.5).round(),
        "pressure": busan["pressure"] * 100,
        "precipitation": (busan["precipitation"] / 25.4).round(2),
        "wind": busan["wind"] / 0.44704,
    }
    station = read(pd.DataFrame(table).to_csv())
    agree(station, busan[["pressure", "precipitation"]], 0.13)
    agree(station, busan[["cloud"]], 6.3)
    assert "wind" not in station.data
    assert "wind=wind[UNIT]" in " ".join(station.notes)


@pytest.mark.parametrize(
    ("header", "layout"),
    [
        ("date", "%y%j"),
        ("date", "%y%m%d"),
        ("date", "%Y-%m-%d 24:00"),
        ("date", "%Y%m%d24"),
        ("date", "%Y年%m月%d日"),
        ("date", "%d%b%Y"),
        ("date (mm/dd/yyyy)", "%d/%m/%Y"),
        ("a,b,c", "%Y,%m,%d"),
        ("a,b,c", "%d,%m,%Y"),
        ("a,b", "%Y,%j"),
        ("year,day", "%Y,%j"),
        ("yy,mm,dd", "%y,%m,%d"),
    ],
)
def test_dates_are_told_by_their_values(read, header, layout):
    days = pd.date_range("1999-11-01", "2000-03-01")
    rows = "".join(f"{day:{layout}},{day.day}\n" for day in days)
    data = read(f"{header},tmean\n{rows}").data
    assert data.index.equals(days) and (data["tmean"] == days.day).all()


def test_no_inferred_date_lies_in_the_future(read):
    with pytest.raises(InputError, match="none in the past"):
        read("date,tmean\n75500,1\n75501,2\n")
    this_year = pd.Timestamp.now().year
    days = pd.date_range(f"{this_year - 102}", f"{this_year - 97}")
    text = pd.Series(days.day, days, name="tmean").to_csv(date_format="%d.%m.%y")
    assert read(text).data.index.equals(days)


def test_a_forecast_after_the_record_is_left_out(read):
    today = pd.Timestamp.now().normalize()
    days = pd.date_range(end=today + pd.Timedelta(days=14), periods=40)
    station = read(pd.Series(days.day, days, name="tmean").to_csv())
    assert station.data.index[-1] <= today + pd.Timedelta(days=1)
    assert "still to come" in " ".join(station.notes)


@pytest.mark.parametrize("rule", ["MS", "ME", "W-MON"])
def test_coarser_rows_among_days_are_left_out_and_named(read, busan, rule):
    rain = busan[["precipitation"]]
    days = rain["2017-01-01":"2017-03-31"]
    coarse = [part.resample(rule).sum() for part in (rain[:"2016-11"], rain["2017-05":])]
    station = read(pd.concat([coarse[0], days, coarse[1]]).to_csv())
    agree(station, days)
    assert "in a file of days" in " ".join(station.notes)


def test_rain_follows_its_temperatures_into_tenths(read, seoul):
    truth = seoul[["tmin", "tmax", "precipitation"]]
    text = (truth * 10).round().astype(int).to_csv(header=False)
    header = "date,tmin,tmax,precipitation"
    agree(read(text, header=header, column=refusal(read, text, header=header)[1]), truth)


def test_rain_that_may_be_in_tenths_is_not_read_on_the_word_of_its_name(read, seoul):
    text = seoul.assign(precipitation=(seoul["precipitation"] * 10).round()).to_csv()
    station = read(text)
    assert "precipitation" not in station.data and "mm or 0.1 mm" in " ".join(station.notes)
    agree(read(text, column="precipitation=precipitation[0.1 mm]"), seoul)


@pytest.mark.parametrize("factor", [1, 10])
def test_a_year_of_rain_in_tenths_is_masked_and_one_in_whole_mm_is_not(read, busan, factor):
    data = busan[[*AIR, "precipitation"]].copy()
    data.loc["2016", "precipitation"] = (data.loc["2016", "precipitation"] * factor).round()
    rain = read(data.to_csv()).data["precipitation"]
    assert rain["2016"].sum() == (data.loc["2016", "precipitation"].sum() if factor == 1 else 0)
    agree(read(data.to_csv()), data.loc[:, AIR])
    assert rain["2017-03":].count() == data.loc["2017-03":, "precipitation"].count()


@pytest.mark.parametrize(("wettest", "days"), [(60, 1), (300, 3)])
def test_codes_are_not_rain(read, seoul, wettest, days):
    truth = seoul.assign(precipitation=seoul["precipitation"].clip(upper=wettest - 15))
    truth.iloc[200, 3] = wettest
    truth.iloc[[*range(10, 10 + days), 400], 3] = np.nan
    coded = truth.fillna(99.9)
    coded.iloc[400, 3] = 888.8
    agree(read(coded.to_csv()), truth)


def test_files_keep_their_own_order_of_dates_and_one_file_cannot_mix_them(read, seoul, tmp_path):
    (folder := tmp_path / "years").mkdir()
    orders = {"2001": "%d/%m/%Y", "2002": "%m/%d/%Y", "2003": "%d/%m/%Y"}
    texts = {year: seoul.loc[year].to_csv(date_format=order) for year, order in orders.items()}
    for year, text in texts.items():
        (folder / f"st417_{year}.csv").write_text(text)
    agree(station := load(folder), seoul)
    assert station.name == "st417"
    with pytest.raises(InputError, match="st417_2002.csv.*cannot be dmy"):
        load(folder, column="date=date[dmy]")
    mixed = texts["2001"] + texts["2002"].partition("\n")[2] + texts["2003"].partition("\n")[2]
    assert "--column" not in refusal(read, mixed)[0]
    assert "cannot be dmy" in refusal(read, mixed, column="date=date[dmy]")[0]


@pytest.fixture(scope="module")
def air(seoul):
    hours = seoul.loc["2001", "tmean"].resample("h").interpolate()
    return (hours - 4 * np.cos((hours.index.hour - 3) * np.pi / 12)).round(1)


def test_a_loggers_own_temperature_is_never_suggested(read, air):
    message, options = refusal(
        read, pd.DataFrame({"Temp. kotelo (°C)": air + 4, "Termohigro (°C)": air}).to_csv()
    )
    assert "kotelo" in message and "Termohigro" in message and not options
    assert not refusal(read, (air + 4).to_csv(header=["Temp. interna (°C)"]))[1]


@pytest.mark.parametrize("step", ["h", "D"])
def test_a_sluggish_temp_is_not_taken_for_the_air(read, air, step):
    table = pd.DataFrame({"Temp (°C)": air.ewm(span=200).mean(), "AT2m": air})
    table = table.resample(step).mean().round(1)
    message, options = refusal(read, table.to_csv())
    assert "'AT2m'" in message and not options
    means = read(table.to_csv(), column="AT2m=tmean[°C]").data["tmean"]
    np.testing.assert_allclose(means[:300], air.resample("D").mean()[:300], atol=0.06)
    assert "tmean" in read(table.to_csv(header=["x1", "Temp (°C)"])).data
    if step == "h":
        assert "soil" in refusal(read, table[["Temp (°C)"]].to_csv())[0]


def test_a_measurement_is_no_part_of_the_date_and_blank_days_are_named(read, air):
    table = pd.DataFrame({"tmean": air, "HR (%)": 70 - air, "DD (°)": 180})[: 24 * 20]
    table.loc["2001-01-05", "tmean"] = np.nan
    station = read(table.to_csv())
    notes = " ".join(station.notes)
    assert "humidity" in station.data and "'DD (°)'" in notes and "tmean on 2001-01-05" in notes


def test_dates_without_a_year_say_so(read):
    assert "as the year" in refusal(read, "Mo,Dy,tmax,tmin\n1,1,3,1\n1,2,4,0\n1,3,5,2\n")[0]
