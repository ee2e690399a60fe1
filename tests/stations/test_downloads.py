import json
import shutil
import socket
import ssl
import subprocess
import threading
from contextlib import suppress
from types import SimpleNamespace

import pandas as pd
import pytest

from stationbook import load
from stationbook.errors import InputError
from stationbook.stations.services import cache, fetching
from stationbook.stations.services.downloads import parse_address
from stationbook.stations.services.fetching import DownloadError

ADDRESSES = ["open-meteo:38.72,-9.14", "power:40.73,-91.96", "ghcn:KSM00047108", "usgs:05490500"]
WELL = "usgs:405451091483301"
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
    return [path for path in cache.folder().rglob("*") if path.is_file()]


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


def asked_for(services):
    """The first and last day of each request since the last call, as YYYYMMDD."""
    spans = [
        query.get("time")
        or "/".join(query[key] for key in query if key.startswith(("start", "end")))
        for _, query in services.requests
    ]
    services.requests.clear()
    return [span.replace("-", "") for span in spans]


@pytest.fixture
def set_day(services, monkeypatch):
    """Move the clock to noon of a day on which the services are five days behind."""

    def set_day(day):
        now = pd.Timestamp(f"{day} 12:00", tz="UTC")
        monkeypatch.setattr(fetching, "today", now.date)
        monkeypatch.setattr(cache, "time", SimpleNamespace(time=now.timestamp))
        services.newest = pd.Timestamp(day) - pd.Timedelta(days=5)

    return set_day


@pytest.mark.parametrize(
    ("address", "since"),
    [(ADDRESSES[0], "20190302"), (ADDRESSES[1], "20190202"), (ADDRESSES[3], "20190523")],
)
def test_a_refresh_asks_only_for_new_days_and_those_that_may_change(
    services, set_day, address, since
):
    set_day("2019-06-01")
    first = load(address, start=2018)
    assert load(address, start=2018).data.equals(first.data) and len(asked_for(services)) == 1
    set_day("2019-06-04")
    services.weather = services.weather.copy()
    services.weather.loc["2019-05-25", ["tmean", "streamflow"]] += 1
    second = load(address, start=2018).data
    assert asked_for(services) == [f"{since}/20190604"]
    assert len(second) == len(first.data) + 3 and len(kept()) == 1
    change = (second - first.data).iloc[:, 0].dropna()
    assert change[change != 0].to_dict() == {pd.Timestamp("2019-05-25"): pytest.approx(1, abs=1e-3)}


@every_service
def test_an_old_copy_serves_offline_with_a_note(services, set_day, address):
    set_day("2019-06-01")
    first = load(address, start=2019)
    set_day("2019-06-20")
    services.stop()
    offline = load(address, start=2019)
    assert offline.data.equals(first.data)
    assert "copy of 2019-06-01, as a newer one could not be had" in " ".join(offline.notes)


def test_a_longer_period_fetches_only_its_ends(services):
    load(ADDRESSES[0], **PERIOD)
    data = load(ADDRESSES[0], start="2018-12", end="2019-04").data
    assert asked_for(services)[1:] == ["20181201/20181231", "20190401/20190430"]
    assert data["tmean"].tolist() == services.weather.loc["2018-12":"2019-04", "tmean"].tolist()


def test_empty_and_provisional_days_are_never_kept_for_good(services, monkeypatch):
    monkeypatch.setenv("STATIONBOOK_CACHE_HOURS", "0")
    services.newest, services.provisional = pd.Timestamp("2019-03-20"), pd.Timestamp("2019-02-01")
    both = f"{ADDRESSES[0]}+{ADDRESSES[3]}"
    assert len(load(both, **PERIOD).data) == 79 and asked_for(services)
    services.newest = services.provisional = pd.Timestamp("2019-12-31")
    assert load(both, **PERIOD).data.count().min() == 90
    assert asked_for(services) == ["20190321/20190331", "20190201/20190331"]
    load(both, **PERIOD)
    assert not asked_for(services)


def test_a_damaged_copy_is_fetched_afresh():
    first = load(ADDRESSES[0], **PERIOD)
    kept()[0].write_bytes(kept()[0].read_bytes()[:-200])
    assert load(ADDRESSES[0], **PERIOD).data.equals(first.data)


@pytest.mark.parametrize("hours", ["6h", "nan", "-1"])
def test_a_wrong_number_of_hours_is_named(monkeypatch, hours):
    monkeypatch.setenv("STATIONBOOK_CACHE_HOURS", hours)
    with pytest.raises(InputError, match="STATIONBOOK_CACHE_HOURS should be a number"):
        load(ADDRESSES[0], **PERIOD)


@pytest.mark.parametrize("place", ["USS0011J06S", "USR0000AALC", "US10adam001", "US10box_001"])
def test_every_form_of_ghcn_id_is_kept_as_the_service_spells_it(place):
    assert (
        parse_address(f"GHCN: {place}") == parse_address(f"ghcn:{place.lower()}") == f"ghcn:{place}"
    )


def test_options_reach_a_download(services):
    services.faults = [lambda body: body.replace("TMAX", "TOBS").replace("PRCP", "SNWD")]
    options = {"column": "TOBS=tmean[0.1 °C]", "keep": "SNWD=snow", "select": "seoul city, ks"}
    station = load("ghcn:US10box_001", **options, **PERIOD)
    assert (
        station.data["tmean"].tolist() == services.weather.loc["2019-01":"2019-03", "tmax"].tolist()
    )
    assert "snow" in station.data and station.title == "SEOUL CITY, KS"
    renamed = load(ADDRESSES[0], column="wind_max=wind", **PERIOD).data["wind"]
    assert renamed.iloc[0] == services.weather.loc["2019-01-01", "wind_max"]


@pytest.mark.parametrize(
    ("series", "select", "feet", "note"),
    [
        ([("a", "00008", slice(None), 1)], None, 1, "median"),
        ([("a", "31200", slice(None), 1)], None, 1, "noon"),
        ([("a", "00001", slice(None), 1), ("b", "00003", slice(None), 2)], None, 2, "a (maximum"),
        (
            [("a", "00003", slice("2019-01"), 1), ("b", "00003", slice(None), 2)],
            None,
            2,
            "--select",
        ),
        ([("a", "00003", slice(None), 1), ("b", "00003", slice(None), 2)], "B", 2, "series 'b'"),
        ([("a", "00003", slice(None), 1), ("b", "00002", slice(None), 2)], "minimum", 2, "'b'"),
        (
            [("a", "00003", slice("2019-01"), 1), ("b", "00003", slice("2019-02", None), 1)],
            None,
            1,
            "'b', 'a'",
        ),
    ],
)
def test_a_well_with_any_statistic_or_several_sensors_is_read(services, series, select, feet, note):
    services.series = series
    station = load(WELL, select=select, **PERIOD)
    truth = services.weather.loc["2019-01":"2019-03", "groundwater_depth"] + feet * 0.3048
    assert station.data["groundwater_depth"].tolist() == pytest.approx(truth.tolist(), abs=1e-3)
    assert note in " ".join(station.notes)


def test_a_usgs_key_is_not_sent_to_another_host_nor_a_link_to_one_followed(services, monkeypatch):
    sent, get = [], fetching.get
    monkeypatch.setenv("API_USGS_PAT", "secret")
    monkeypatch.setattr(fetching, "get", lambda *given: sent.append(given[2]) or get(*given))
    services.page_size = 25
    services.faults = [lambda body: body.replace("127.0.0.1", "localhost")]
    with pytest.raises(DownloadError, match="on another host"):
        load(ADDRESSES[3], **PERIOD)
    assert sent == [None]


@pytest.fixture
def raw_server(monkeypatch):
    """Send every service to a function that is handed each connection."""
    listener = socket.create_server(("127.0.0.1", 0))

    def start(handle, scheme="http"):
        def serve():
            with suppress(OSError):
                while connection := listener.accept()[0]:
                    with suppress(OSError), connection:
                        handle(connection)

        threading.Thread(target=serve, daemon=True).start()
        for name in ("OPEN_METEO", "POWER", "GHCN", "USGS"):
            url = f"{scheme}://127.0.0.1:{listener.getsockname()[1]}"
            monkeypatch.setenv(f"STATIONBOOK_{name}_URL", url)

    yield start
    listener.close()


@every_service
def test_a_reply_that_trickles_in_meets_the_deadline(raw_server, monkeypatch, address):
    done = threading.Event()

    def trickle(connection):
        connection.sendall(b"HTTP/1.1 200 OK\r\nServer: ")
        while not done.wait(0.02):
            connection.sendall(b"x")

    raw_server(trickle)
    monkeypatch.setattr(fetching, "TOTAL_SECONDS", 0.3)
    with pytest.raises(DownloadError, match="took more than 0.3 s"):
        load(address, **PERIOD)
    done.set()


@pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl to make a certificate")
def test_an_unknown_certificate_is_named_and_serves_once_trusted(raw_server, tmp_path, monkeypatch):
    command = (
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 1 "
        "-subj /CN=test -addext subjectAltName=IP:127.0.0.1 -addext extendedKeyUsage=serverAuth "
        "-keyout key.pem -out own.pem"
    )
    subprocess.run(command.split(), cwd=tmp_path, check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(tmp_path / "own.pem", tmp_path / "key.pem")

    def answer(connection):
        with context.wrap_socket(connection, server_side=True) as secure:
            secure.recv(10_000)
            secure.sendall(b"HTTP/1.1 404 Not Found\r\nContent-Length: 0\r\n\r\n")

    raw_server(answer, "https")
    with pytest.raises(DownloadError, match="certificate is not trusted"):
        load(ADDRESSES[0], **PERIOD)
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "own.pem"))
    with pytest.raises(DownloadError, match="no such record"):
        load(ADDRESSES[0], **PERIOD)


def test_a_slow_connection_is_not_called_none(raw_server, monkeypatch):
    raw_server(lambda connection: threading.Event().wait(1), "https")
    monkeypatch.setattr(fetching, "CONNECT_SECONDS", 0.1)
    with pytest.raises(DownloadError, match="did not answer within 0.1 s"):
        load(ADDRESSES[0], **PERIOD)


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
