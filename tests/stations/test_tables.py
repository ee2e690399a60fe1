"""Anyone's table: real values written out in many ways must come back the same, or be refused."""

import gzip
import io
import zipfile

import numpy as np
import pandas as pd
import pytest

from stationbook.errors import InputError
from stationbook.stations.files import layouts
from stationbook.stations.files.columns import recognise

NAMES = {
    "tmean": ["tmean", "Mean Temp (°C)", "TAVG [degC]", "temp_avg_c", "Average temperature, C"],
    "tmin": ["TMIN", "Min. temperature (°C)", "Low °C", "MinTemp"],
    "tmax": ["Tmax", "Daily maximum air temperature in °C", "temp_max"],
    "precipitation": ["Precipitation", "Rainfall (mm)", "rain_mm", "Total rain in mm"],
    "pressure": ["pressure", "Station pressure (mbar)", "Air pressure"],
}
DATES = ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%y", "%Y%m%d", "%d %b %Y", "%B %d, %Y"]
DATES += ["%Y/%m/%d 09:00", "%a, %d-%b-%y", "%Y-%m-%dT00:00:00+09:00", "%m/%d/%Y 12:00:00 AM"]


def same(station, truth):
    assert station.data.index.equals(truth.index)
    np.testing.assert_allclose(station.data[truth.columns], truth, atol=1e-4)


@pytest.mark.parametrize("seed", range(33))
def test_any_mix_of_habits_gives_the_same_record(read, seoul, seed):
    random = np.random.default_rng(seed)
    truth = seoul.mask(random.random(seoul.shape) < 0.01)
    truth.iloc[[0, -1]] = seoul.iloc[[0, -1]]
    table = truth.rename(columns={name: random.choice(NAMES[name]) for name in NAMES})
    table.insert(0, random.choice(["Date", "DAY", "when"]), table.index.strftime(DATES[seed % 11]))
    if "when" in table and DATES[seed % 11] == "%Y%m%d":
        table = table.rename(columns={"when": "date"})
    separator, decimal = [",.", ";,", ";.", "\t.", "\t,", "|.", ",,"][seed % 7]
    text = (
        table.sample(frac=1, random_state=seed)
        .sample(frac=1, axis=1, random_state=seed)
        .to_csv(
            sep=separator,
            decimal=decimal,
            index=False,
            na_rep=random.choice(["", "NA", "-999", "---", "M", "9999"]),
            lineterminator=random.choice(["\n", "\r\n"]),
        )
    )
    title = random.choice(["", "\ufeff", f"My garden\nFrom{separator}2001-01-01\n\n"])
    same(read(title + text), truth)


def test_containers(read, seoul):
    text = seoul.to_csv().encode("utf-8")
    assert read(gzip.compress(text), "my.station.csv.gz").name == "my.station"
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        archive.writestr("about.txt", "Nothing here.")
        archive.writestr("data.txt", text)
    same(read(packed.getvalue()), seoul)
    with pd.ExcelWriter(book := io.BytesIO(), engine="openpyxl") as writer:
        pd.DataFrame({"About": ["my station"]}).to_excel(writer, sheet_name="Notes")
        seoul.to_excel(writer, sheet_name="Roof", startrow=3, startcol=2)
        seoul[:40].to_excel(writer, sheet_name="Lawn")
    with pytest.raises(InputError, match="'Roof', 'Lawn'.*--select"):
        read(book.getvalue())
    same(read(book.getvalue(), select="roof"), seoul)


@pytest.mark.parametrize(
    "text",
    [
        "Year,Month,Day,Temp\n,,,°F\n2020,March,1,50\n,,2,59\n",
        "Date\tTemp\n01-Mar-2020\t50 °F\n02-Mar-2020\t59 °F\n",
        "Date (dd/mm/yyyy),Temp (K)\n01/03/2020,283.15\n02/03/2020,288.15\nMean,285.65\n",
        "date,Temp (°F)\n-,°F\n2020-03-01,50\n2020-03-02,59\n",
        "date,temp (0.1 °C)\n43891,100\n43892,150\n",
        "time,tmean\n2020-02-29T21:00:00Z,10\n2020-03-01T21:00:00Z,15\n",
        "time,tmean\n2020-03-01T05:00:00Z,10\n2020-03-02T05:00:00Z,15\n",
        "time,tmean\n1583020800,10\n1583107200,15\n",
        "date,tmean\n2020-03-01,10\ndate,tmean\n2020-03-01,10\n2020-03-02,15\n",
        "year doy  tmean\n2020  61   10\n2020  62   15\n",
        "date,element,value,unit\n2020-03-01,TAVG,50,F\n2020-03-01,SNOW,3,in\n2020-03-02,TAVG,59,F\n",
        "Date,Temperature (°C),Soil (°C)\n,Mean,Mean\n2020-03-01,10,4\n2020-03-02,15,5\n",
        "date,x1\n2020-03-01,50\n2020-03-02,59\n\nx1: Mean air temperature (°F)\n",
        "Fecha;Temperatura media (ºC)\n1 de marzo de 2020;10\n2 de marzo de 2020;15\n",
        "date\t\ttmean\tx\n2020-03-01\t10\t1\n2020-03-02\t15\t2\n",
        '"date" "tmean"\n"1" 2020-03-01 10\n"2" 2020-03-02 15\n',
        "      date     x  tmean\n2020-03-01   1.5   10.0\n2020-03-02         15.0\n",
        "Mean temperature (°C)\nYear,Month,"
        + ",".join(map(str, range(1, 32)))
        + "\n2020,3,10,15\n",
        '[{"date": "2020-03-01", "tmean": 10}, {"date": "2020-03-02", "tmean": 15}]',
    ],
)
def test_small_layouts(read, text):
    same(read(text), pd.DataFrame({"tmean": [10, 15]}, pd.date_range("2020-03-01", periods=2)))


def test_cells(read):
    data = read(
        "date;tmin;Wind dir;precipitation;pressure\n2020-03-01;−1,5;NW;T;1.013,2\n"
        "2020-03-02;2-;north-east;1,25;998\n"
    ).data
    assert data.to_numpy().tolist() == [[-1.5, 0, 315, 1013.2], [-2, 1.25, 45, 998]]
    flow = read('date,streamflow\n2020-03-01,"1,234"\n2020-03-02,987\n2020-03-03,broken\n')
    assert flow.data["streamflow"].tolist() == [1234, 987]
    assert "'broken', first on 2020-03-03" in " ".join(flow.notes)


@pytest.mark.parametrize(
    "header",
    [
        "Soil temp (°C)",
        "Max Temp Flag",
        "apparent_temperature",
        "Min humidity",
        "Temp range",
        "TOBS",
        "In Temp",
        "PTemp_C",
        "Temp (soil)",
    ],
)
def test_lookalike_headers_are_not_taken(header):
    assert recognise(header) is None


@pytest.mark.parametrize(
    ("unit", "factor", "offset"), [("°C", 1, 0), ("°F", 1.8, 32), ("K", 1, 273.15), ("0.1", 10, 0)]
)
def test_an_unstated_unit_is_inferred_from_whole_years(read, seoul, unit, factor, offset):
    truth = seoul[["tmin", "tmax"]]
    station = read((truth * factor + offset).round(3).to_csv(header=["low", "high"]))
    same(station, truth)
    assert f"state no unit, and were read in {unit}" in " ".join(station.notes)


def test_doubt_stops_for_a_temperature_or_a_date_and_leaves_another_column_out(read):
    text = "Day,Temp,Wind speed\n01/03/2020,31.5,4\n02/03/2020,35,7.2\n"
    with pytest.raises(InputError, match=r'--column "Day=date\[dmy\]"'):
        read(text)
    with pytest.raises(InputError, match=r'°C or °F.*--column "Temp=tmean\[UNIT\]"'):
        read(text, column="Day=date[dmy]")
    options = ["day=date[mdy]", "Temp=tmax[F]"]
    station = read(text, column=options)
    assert station.data["tmax"].dropna().to_dict() == pytest.approx(
        {pd.Timestamp("2020-01-03"): -5 / 18, pd.Timestamp("2020-02-03"): 5 / 3}, abs=1e-6
    )
    assert list(station.data) == ["tmax"]
    assert '--column "Wind speed=wind[UNIT]"' in " ".join(station.notes)
    assert read(text, column=[*options, "Wind speed=wind[km/h]"]).data["wind"].iloc[-1] == 2


def test_a_strange_code_or_mixed_units_do_not_mislead_the_inference(read, seoul):
    coded = seoul[["tmax"]].mask(seoul["tmax"] > 31, 99.9)
    same(read(coded.to_csv(header=["high"])), coded.mask(coded > 60))
    strange = read(coded.replace(99.9, 88.8).to_csv(header=["high"])).data.dropna()
    assert len(strange) > 1000 and strange.equals(seoul.loc[strange.index, ["tmax"]])
    mixed = seoul[["tmin"]].assign(tmax=seoul["tmax"] * 1.8 + 32)
    with pytest.raises(InputError, match="no unit is stated"):
        read(mixed.to_csv(header=["low", "high"]))


def test_fahrenheit_under_a_celsius_name_is_refused_not_masked(read, seoul):
    with pytest.raises(InputError, match=r"impossible in °C.*\nTry: .*tmax\[°F\]"):
        read((seoul[["tmax"]] * 1.8 + 32).to_csv())


def test_weeks_keep_their_dates_and_months_take_their_first_day(read, seoul):
    weeks = seoul[["tmean"]].resample("W-THU").mean()
    same(station := read(weeks.to_csv()), weeks)
    assert station.step == "week"
    months = seoul[["tmean"]].resample("MS").mean()
    for dates in ("%Y-%m", "%b %Y", "%d/%m/%Y", "%Y%m"):
        same(station := read(months.to_csv(date_format=dates)), months)
        assert station.step == "month"
    same(read(seoul[["tmean"]].resample("ME").mean().to_csv()), months)


def test_a_year_by_month_table(read, seoul):
    months = seoul[["tmax"]].resample("MS").mean()
    grid = months.pivot_table("tmax", months.index.year, months.index.strftime("%b"), sort=False)
    text = grid.assign(Annual=grid.mean(axis=1)).to_csv(index_label="Year")
    same(read("Seoul: mean maximum temperature (°C)\n" + text), months)
    with pytest.raises(InputError, match="could be one: 'value'"):
        read(text)
    same(read(text, column="value=tmax[°C]"), months)


def test_hours_become_days_under_the_completeness_rule(read):
    hours = pd.date_range("2020-03-01", periods=96, freq="h")
    table = pd.DataFrame({"Date": hours.date, "Time": hours.strftime("%I:%M %p")})
    table = table.assign(tmean=hours.hour, precipitation=0.5, wind_direction=[350, 10] * 48)
    table["Solar (W/m2)"] = np.where(hours.hour == 12, 1200, 0)
    data = read(table.drop([*range(24, 28), *range(48, 53)]).to_csv(index=False)).data
    assert data.iloc[0].tolist() == pytest.approx([11.5, 0, 23, 12, 0, 4.32])
    assert data["tmean"].notna().tolist() == [True, True, False, True]
    assert data["precipitation"].notna().tolist() == [True, False, False, True]


def test_repeated_dates_that_disagree_are_named_and_never_averaged(read, seoul):
    station = read(seoul.to_csv() + "2002-05-05,1.0,,,,\n")
    assert station.data.loc["2002-05-05"].isna().tolist() == [True, False, False, False, False]
    assert "2002-05-05" in " ".join(station.notes)
    with pytest.raises(InputError, match="Dates repeat with different values: '2001-01-01'"):
        read(pd.concat([seoul, seoul + 1]).to_csv())


def test_several_stations_are_named_and_ids_keep_their_zeros(read):
    text = "station,date,tmean\n007,2020-03-01,1\n7,2020-03-01,2\n=1+1,2020-03-01,3\n"
    with pytest.raises(InputError, match="3 stations: '007', '7', '=1\\+1'"):
        read(text)
    station = read(text, select="007")
    assert (station.name, station.data["tmean"].item()) == ("007", 1)
    with pytest.raises(InputError, match="None is '8'"):
        read(text, select="8")


@pytest.mark.parametrize(
    ("year", "shuffled"), [(2202, True), (2005, True), (2004, False), (2003, False), (2000, False)]
)
def test_a_mistyped_year_costs_only_its_own_row(read, seoul, year, shuffled):
    rows = seoul.sample(frac=1, random_state=0) if shuffled else seoul
    station = read(rows.to_csv().replace("2002-05-05", f"{year}-05-05"))
    same(station, seoul.drop("2002-05-05").asfreq("D"))
    assert f"{year}-05-05" in " ".join(station.notes)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16"])
def test_accents_survive_any_usual_encoding(read, encoding):
    text = "station;date;Température\nSète;2020-03-01;1,5\nNîmes;2020-03-01;2\n"
    station = read(text.encode(encoding), select="Sète", column="Température=tmean[°C]")
    assert (station.name, station.data["tmean"].item()) == ("Sète", 1.5)


@pytest.mark.parametrize(
    ("encoding", "header"),
    [("cp949", "최고기온"), ("cp932", "最高気温"), ("cp1251", "Жара"), ("cp1254", "Sıcaklığı")],
)
def test_a_stated_encoding_lets_a_column_be_named(read, encoding, header):
    content = f"date,{header}\n2020-03-01,12\n".encode(encoding)
    assert read(content, encoding=encoding, column=f"{header}=tmax[°C]").data["tmax"].item() == 12
    with pytest.raises(InputError, match="not in the encoding utf-8"):
        read(content, encoding="utf-8")
    with pytest.raises(InputError, match="'klingon' is not known"):
        read(content, encoding="klingon")


def test_a_file_with_no_names_is_given_them(read, seoul):
    text = (seoul[["tmax", "tmin"]] * 1.8 + 32).to_csv(header=False, date_format="%Y %m %d")
    text = "My garden\n" + text.replace(",", " ")
    same(read(text, header="year,month,day,tmax[°F],tmin (F)"), seoul[["tmin", "tmax"]])
    with pytest.raises(InputError, match="gives 4 names, but its rows have 5 values"):
        read(text, header="year,month,day,tmax")
    with pytest.raises(InputError, match="whose columns have no names"):
        read(seoul.to_csv(), header="date,tmax")


def test_a_sheet_is_as_large_as_its_values_and_not_its_formatting(read, seoul):
    for value in (None, 1):
        with pd.ExcelWriter(book := io.BytesIO(), engine="openpyxl") as writer:
            seoul[:19].to_excel(writer)
            writer.book.active.cell(1_048_576, 52, value).number_format = "0.0"
        if value:
            with pytest.raises(InputError, match="limit of 50,000,000 cells"):
                read(book.getvalue())
        else:
            same(read(book.getvalue()), seoul[:19])


def test_a_span_past_the_limit_is_refused(read, seoul):
    with pytest.raises(InputError, match="1002-05-05.*limit of 500 years"):
        read(seoul.to_csv().replace("2002-05-05", "1002-05-05"))


def test_the_size_limit_counts_unpacked_bytes(read, seoul, monkeypatch):
    monkeypatch.setattr(layouts, "MAX_BYTES", 35_000)
    text = seoul.to_csv().encode("utf-8")
    seoul.to_excel(book := io.BytesIO(), engine="openpyxl")
    members = gzip.compress(text) + gzip.compress(b"\n")  # The last one declares a small size.
    for content in (text, gzip.compress(text), members, book.getvalue()[:]):
        with pytest.raises(InputError, match="limit"):
            read(content)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "empty"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "not text"),
        (gzip.compress(b"date,tmean\n" * 99)[:-12], "cut short"),
        (b"PAR1\x15\x04", "Parquet.*DataFrame"),
        (b"PK\x03\x04 and no more", "damaged"),
        ("date,tmean\n", "No table"),
        ("2020-03-01,1\n2020-03-02,2\n", "--header"),
        ("date,x\n2020-03-01,1\n", "No weather variable"),
        ("date,tmean\n2020-03-01,\n", "no values"),
        ("date,tmean,rain (mm)\n2020-03-01,12/3,0\n", "cells such as '12/3'"),
        ("date,tmean\n1/13/2020 0:51,1\n1/13/1020 1:51,2\n", "limit of 500 years"),
        ("year,tmean\n2019,1\n2020,2\n", "No dates"),
        ("date,tmean\n2020-03-01,25\n2020-03-02,(25.2)\n", "negative or estimated"),
        ("date,tmean (furlongs)\n2020-03-01,1\n", "furlongs"),
        ("date,tmin,tmax\n2020-03-01,1,5,9,5\n", "more values than the header"),
        ("date tmin tmax\n2020-03-01 1 5\n2020-03-02   5\n", "fewer values than the header"),
        ("date,tmean\n13/01/2020,1\n01/14/2020,2\n", "both '01/14/2020' and '13/01/2020'"),
        ("date,tmin,tmax\n2020-03-01,1,5\ndate,tmax,tmin\n2020-03-02,5,1\n", "second table"),
    ],
)
def test_what_cannot_be_read_is_refused_with_the_cause(read, content, message):
    with pytest.raises(InputError, match=f"Cannot read file.csv.*{message}"):
        read(content)


def test_damaged_files_never_crash(read, seoul):
    random = np.random.default_rng(0)
    outcomes = set()
    for attempt in range(60):
        text = list(seoul[:15].to_csv(date_format=DATES[attempt % 11]))
        for at in random.integers(len(text), size=random.integers(1, 12)):
            text[at] = random.choice([*'",;\n-/:. 09é', "", "99999"])
        try:
            outcomes.add(read("".join(text)).step)
        except InputError:
            outcomes.add("refused")
    assert outcomes == {"day", "refused"}
