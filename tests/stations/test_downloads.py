import json
import os
import time

import pandas as pd
import pytest

from stationbook import load
from stationbook.errors import InputError
from stationbook.stations.services import fetching
from stationbook.stations.services.fetching import DownloadError

ADDRESSES = ["open-meteo:38.72,-9.14", "power:40.73,-91.96", "ghcn:KSM00047108", "usgs:05490500"]
PERIOD = {"start": "2019-01", "end": "2019-03"}
every_service = pytest.mark.parametrize("address", ADDRESSES)


@pytest.fixture(autouse=True)
def waits(monkeypatch, services):
    services.newest = pd.Timestamp("2019-12-31")
    services.weather = services.weather.loc["1980":]
    asked = []
    monkeypatch.setattr(fetching.time, "sleep", asked.append)
    return asked


def kept():
    return [path for path in fetching.cache_folder().rglob("*") if path.is_file()]


@pytest.mark.parametrize(("address", "count"), [*zip(ADDRESSES, [16, 11, 4, 1], strict=True)])
def test_values_arrive_in_standard_units_and_then_come_from_the_cache(services, address, count):
    station = load(address, **PERIOD)
    truth = services.weather.loc["2019-01":"2019-03"]
    assert station.data.shape == (90, count)
    for name in station.data.drop(columns=["tmean"] * address.startswith("ghcn")):
        assert station.data[name].to_numpy() == pytest.approx(truth[name].to_numpy(), abs=1e-3)
    assert "Downloaded on" in station.credit
    assert ":" not in station.name
    services.stop()
    again = load(address, **PERIOD)
    assert again.data.equals(station.data) and again.notes == station.notes
    assert len(load(address, start="2019-02", end="2019-02").data) == 28


def test_open_meteo_is_pinned_to_one_model_and_a_fixed_offset(services):
    assert load("open-meteo:48.05,-98.61", **PERIOD).kind == "reanalysis"
    load("open-meteo:+41.45, +31.79", **PERIOD)
    asked = [(query["models"], query["timezone"]) for _, query in services.requests]
    assert asked == [("era5", "Etc/GMT+7"), ("era5", "Etc/GMT-2")]


def test_power_asks_for_radiation_only_from_1984():
    coverage = load("power:40,-91", start="1983-12", end="1984-01").coverage()
    assert coverage.loc[["tmean", "radiation"], "first"].dt.year.tolist() == [1983, 1984]


def test_usgs_pages_are_followed_and_sources_join(services):
    services.page_size = 25
    station = load("power:40.73,-91.96+usgs:05490500+usgs:405451091483301", **PERIOD)
    assert station.data[["tmean", "streamflow", "groundwater_depth"]].count().tolist() == [90] * 3
    sites = [query.get("monitoring_location_id") for _, query in services.requests]
    assert sites.count("USGS-05490500") == 4
    assert "POWER" in station.credit and "Geological Survey" in station.credit


FAULTS = {
    "busy": (503, "Overloaded"),
    "throttled": (429, "Slow down", {"Retry-After": 2}),
    "empty": (200, ""),
    "hung up": "cut",
    "cut short": lambda body: body[:-30] + "Internal error",
}


@every_service
@pytest.mark.parametrize("fault", FAULTS)
def test_a_lasting_fault_fails_after_three_attempts_and_keeps_nothing(services, address, fault):
    services.newest = pd.Timestamp("1989-03-31")
    services.faults = [FAULTS[fault]] * 4
    with pytest.raises(DownloadError, match=f"Cannot download {address}"):
        load(address, start="1989-01", end="1989-03")
    assert len(services.requests) == 3
    assert not kept()
    assert len(load(address, start="1989-01", end="1989-03").data) == 90  # one fault, then well


def test_a_minutely_quota_is_waited_out_and_an_hourly_one_is_not(services, waits):
    services.faults = [(429, '{"error": true, "reason": "Minutely API request limit exceeded"}')]
    load(ADDRESSES[0], **PERIOD)
    assert waits == [61]
    for spent in [(429, '{"reason": "Hourly API request limit"}'), (429, "", {"Retry-After": 900})]:
        services.faults = [spent]
        with pytest.raises(DownloadError, match="429"):
            load("open-meteo:1,1", **PERIOD)
    assert waits == [61]


@every_service
def test_no_network_is_said_at_once(services, address, waits):
    services.stop()
    with pytest.raises(DownloadError, match="no connection"):
        load(address, **PERIOD)
    assert not waits


def test_a_reply_that_lacks_a_variable_or_a_day_is_refused(services):
    def without_gusts(body):
        body = json.loads(body)
        del body["daily"]["wind_gusts_10m_max"]
        return json.dumps(body)

    services.faults = [without_gusts]
    with pytest.raises(DownloadError, match="lacks wind_gusts_10m_max"):
        load(ADDRESSES[0], **PERIOD)
    services.faults = [lambda body: body.replace('"20190214"', '"20190213"')] * 3
    with pytest.raises(DownloadError, match="lacks days of T2M, the first being 20190214"):
        load(ADDRESSES[1], **PERIOD)
    assert not kept()


def test_the_units_that_a_reply_declares_win(services):
    services.faults = [lambda body: body.replace('"m/s"', '"km/h"')]
    wind = load(ADDRESSES[0], **PERIOD).data["wind"]
    assert wind.iloc[0] == pytest.approx(services.weather.loc["2019-01-01", "wind"] / 3.6, abs=1e-5)


def test_the_newest_days_are_refreshed_and_still_served_offline(services, monkeypatch):
    today = fetching.today()
    start = str(today - pd.Timedelta(days=60))

    def go_back(days):
        monkeypatch.setattr(fetching, "today", lambda: today - pd.Timedelta(days=days))
        services.newest = pd.Timestamp(fetching.today()) - pd.Timedelta(days=5)

    def age(days):
        os.utime(kept()[0], (time.time() - days * 86400,) * 2)

    go_back(4)
    first = load(ADDRESSES[0], start=start)
    assert load(ADDRESSES[0], start=start).data.equals(first.data)
    assert len(services.requests) == 1
    age(4)
    go_back(2)
    second = load(ADDRESSES[0], start=start)
    assert len(second.data) == len(first.data) + 2
    assert len(kept()) == 1
    age(2)
    go_back(0)
    services.stop()
    offline = load(ADDRESSES[0], start=start)
    assert offline.data.equals(second.data)
    assert any("a newer one could not be had" in note for note in offline.notes)


def test_a_shorter_download_does_not_pass_for_a_longer_one(services):
    load(ADDRESSES[0], **PERIOD)
    services.stop()
    with pytest.raises(DownloadError):
        load(ADDRESSES[0], start=2019, end=2019)


@pytest.mark.parametrize("address", ["ghcn:USW00000000", "usgs:00000000"])
def test_an_unknown_station_is_named(address, waits):
    with pytest.raises(DownloadError, match=f"{address}.* has no"):
        load(address, **PERIOD)
    assert not waits


@pytest.mark.parametrize(
    "address", ["open-meteo:91,0", "power:1", "power:1,2&x=3", "ghcn:../../x", "usgs:12"]
)
def test_a_malformed_address_is_refused_before_any_request(services, address):
    with pytest.raises(InputError, match="should have"):
        load(address)
    assert not services.requests
