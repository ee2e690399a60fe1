"""Open-Meteo's forecasts, from a stand-in on loopback whose values tell their own lead."""

import json
import zlib
from datetime import timedelta

import numpy as np
import pandas as pd
import pytest

from stationbook import forecast
from stationbook.errors import InputError
from stationbook.stations.services import fetching, previous_runs

ADDRESS, DAY = "open-meteo:51.5,0", pd.Timedelta(days=1)


def hourly(weather, name, hours):
    """The day's mean, with a daily wave, a bias of one degree a day of lead, and an error."""
    lead = int(name[-1]) if "previous" in name else 0
    days = hours.normalize()
    mean = weather["tmean"].reindex(days, method="ffill").to_numpy()
    error = np.array([zlib.crc32(f"{name}{day}".encode()) / 2**32 - 0.5 for day in days.unique()])
    wave = 4 * np.cos(2 * np.pi * hours.hour.to_numpy() / 24)
    return mean + wave + lead + (4 + lead) * error.repeat(24)


@pytest.fixture
def runs(services):
    def answer(path, query):
        assert path == "/v1/forecast"
        hours = pd.date_range(query["start_date"], f"{query['end_date']} 23:00", freq="h")
        names = query["hourly"].split(",")
        values = {name: hourly(services.weather, name, hours).tolist() for name in names}
        body = {"hourly": {"time": list(hours.strftime("%Y-%m-%dT%H:%M")), **values}}
        return 200, json.dumps(body | {"hourly_units": dict.fromkeys(names, "°C")})

    services.answer = answer
    services.today = pd.Timestamp(fetching.today())
    return services


def asked(runs):
    return [
        (q["hourly"].count("previous"), q["start_date"], q["end_date"]) for _, q in runs.requests
    ]


def test_hours_become_days_at_each_lead(runs):
    def lose_an_hour(text):
        body = json.loads(text)
        body["hourly"]["temperature_2m_previous_day2"][30] = None
        return json.dumps(body)

    runs.faults = [lose_an_hour]
    start, issued = pd.Timestamp("2024-03-01"), pd.Timestamp("2024-03-10")
    table, notes = previous_runs.download("Open-Meteo: 37.6, 127", start, issued, newest=False)
    assert (asked(runs), notes) == ([(7, "2024-03-01", "2024-03-17")], [])
    query = runs.requests[0][1]
    assert (query["models"], query["timezone"]) == ("gfs_seamless", "Etc/GMT-8")
    rows = table.set_index(["date", "horizon"])
    assert len(rows) == 17 * 7 - 1 and (start + DAY, 2) not in rows.index
    hours = pd.date_range(issued, periods=24, freq="h")
    mean = hourly(runs.weather, "temperature_2m_previous_day3", hours).mean()
    assert rows.loc[(issued, 3)].tolist() == pytest.approx([mean, mean - 4, mean + 4])


def test_a_morning_takes_the_newest_run_and_only_the_new_days(runs, monkeypatch):
    data = runs.weather.loc[runs.today - 100 * DAY : runs.today - DAY, ["tmean"]]
    forecast(data[:-9], days=1, guidance=ADDRESS, as_of=data.index[-10])
    runs.requests.clear()
    found = forecast(data, guidance=ADDRESS)
    days = [f"{runs.today + n * DAY:%Y-%m-%d}" for n in (-1, 0, 6)]
    archive, newest = asked(runs)
    assert archive[1] >= f"{runs.today - 3 * DAY:%Y-%m-%d}" and archive[2] == days[0]
    assert newest == (0, days[1], days[2])
    hours = pd.date_range(runs.today, periods=7 * 24, freq="h")
    means = hourly(runs.weather, "temperature_2m", hours).reshape(7, 24).mean(axis=1)
    np.testing.assert_allclose(found.table["guidance"], means)
    assert any("open-meteo.com" in note for note in found.notes)


def test_a_replay_never_reads_the_newest_run(runs):
    data = runs.weather.loc[runs.today - 70 * DAY : runs.today - DAY, ["tmean"]]
    forecast(data, days=1, guidance=ADDRESS, since=runs.today - timedelta(days=3))
    assert {leads for leads, *_ in asked(runs)} == {7}


def test_without_the_service_the_station_forecasts_alone(runs):
    data = runs.weather.loc[runs.today - 400 * DAY : runs.today - DAY, ["tmean"]]
    runs.faults = [(400, '{"error": true, "reason": "No data"}')]
    found = forecast(data, days=1, guidance=ADDRESS)
    assert found.table["predicted"].equals(forecast(data, days=1).table["predicted"])
    assert any("could not be downloaded" in note and "No data" in note for note in found.notes)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda text: text.replace("\\u00b0C", "\\u00b0F"), "not in °C"),
        (lambda text: text.replace("previous_day7", "other"), "lacks some"),
        (lambda text: text.replace("2024-03-17", "2024-03-18"), "hours asked for"),
    ],
)
def test_a_wrong_reply_is_not_used(runs, monkeypatch, spoil, message):
    monkeypatch.setattr(fetching, "WAITS", (0, 0))
    runs.faults = [spoil] * 3
    day = pd.Timestamp("2024-03-10")
    table, notes = previous_runs.download(ADDRESS, day, day, newest=False)
    assert table.empty and message in notes[0]


@pytest.mark.parametrize("place", ["91,0", "Berlin", "52,13,best_match"])
def test_a_bad_address_is_refused_before_any_request(runs, place):
    with pytest.raises(InputError, match="latitude|weather model must"):
        forecast("busan", guidance=f"open-meteo:{place}")
    assert not runs.requests
