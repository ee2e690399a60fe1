"""A stand-in for the download services, on loopback, so that no test needs the network."""

import json
import re
import threading
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

import numpy as np
import pandas as pd
import pytest

from stationbook.paths import DATA

# The service's name for a variable: ours, its unit, and its values per one of ours.
OPEN_METEO = {
    "temperature_2m_mean": ("tmean", "°C", 1),
    "temperature_2m_min": ("tmin", "°C", 1),
    "temperature_2m_max": ("tmax", "°C", 1),
    "dew_point_2m_mean": ("dewpoint", "°C", 1),
    "relative_humidity_2m_mean": ("humidity", "%", 1),
    "precipitation_sum": ("precipitation", "mm", 1),
    "wind_speed_10m_mean": ("wind", "km/h", 3.6),
    "wind_speed_10m_max": ("wind_max", "km/h", 3.6),
    "wind_gusts_10m_max": ("gust", "km/h", 3.6),
    "wind_direction_10m_dominant": ("wind_direction", "°", 1),
    "surface_pressure_mean": ("pressure", "hPa", 1),
    "pressure_msl_mean": ("sea_level_pressure", "hPa", 1),
    "shortwave_radiation_sum": ("radiation", "MJ/m²", 1),
    "sunshine_duration": ("sunshine", "s", 3600),
    "soil_moisture_0_to_7cm_mean": ("soil_moisture", "m³/m³", 1),
    "weather_code": ("weather_code", "wmo code", 1),
}
POWER = {
    "T2M": ("tmean", "C", 1),
    "T2M_MIN": ("tmin", "C", 1),
    "T2M_MAX": ("tmax", "C", 1),
    "T2MDEW": ("dewpoint", "C", 1),
    "RH2M": ("humidity", "%", 1),
    "PRECTOTCORR": ("precipitation", "mm/day", 1),
    "WS10M": ("wind", "m/s", 1),
    "WD10M": ("wind_direction", "Degrees", 1),
    "PS": ("pressure", "kPa", 0.1),
    "GWETROOT": ("soil_moisture", "1", 1),
    "ALLSKY_SFC_SW_DWN": ("radiation", "MJ/m^2/day", 1),
}
USGS = {
    "00060": ("streamflow", "ft^3/s", 1 / 0.3048**3),
    "72019": ("groundwater_depth", "ft", 1 / 0.3048),
}


@cache
def weather():
    """Seoul's record, repeated from 1961 to today, with invented values for what it lacks."""
    seoul = pd.read_csv(DATA / "seoul.csv.gz", index_col="date", parse_dates=True)
    cycle = seoul.asfreq("D").interpolate().loc["1989":"2020"].round(2)
    days = pd.date_range("1961-01-01", pd.Timestamp.now("UTC").date())
    data = cycle.iloc[(days - cycle.index[0]).days % len(cycle)].set_axis(days)
    random = np.random.default_rng(0)
    wet = data["precipitation"].ewm(span=30).mean()
    return data.assign(
        wind_max=data["wind"] * random.uniform(1.3, 2, len(days)),
        gust=data["wind"] * random.uniform(2, 3.5, len(days)),
        wind_direction=random.normal(270, 70, len(days)).round() % 360,
        sea_level_pressure=data["pressure"] + random.normal(10, 0.3, len(days)),
        soil_moisture=0.15 + 0.3 * wet / (wet + 5),
        weather_code=np.where(data["precipitation"] > 0, 61, 1),
        streamflow=5 + 20 * wet,
        groundwater_depth=6 - 0.2 * wet.ewm(span=200).mean(),
    ).round(3)


class Services:
    """Answers as Open-Meteo, NASA POWER, GHCN-Daily and USGS do.

    `requests` lists each (path, query). Each entry of `faults` spoils one request, in turn: a
    (status, body) or (status, body, headers) to send instead, "cut" to hang up half way, or a
    function that edits the right body. `newest` is the last day with values. A USGS site of 15
    digits is a well, one of zeros is unknown, and any other is a river. `series` lists its
    (id, statistic, days, offset in feet), and its days from `provisional` on are marked so.
    """

    def __init__(self):
        self.weather = weather()
        self.newest = self.weather.index[-6]
        self.requests, self.faults, self.page_size = [], [], 2000
        self.series, self.provisional = [("first", "00003", slice(None), 0)], pd.Timestamp.max
        services = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                address = urlsplit(self.path)
                query = dict(parse_qsl(address.query))
                services.requests.append((address.path, query))
                fault = services.faults.pop(0) if services.faults else None
                reply = fault if isinstance(fault, tuple) else services.answer(address.path, query)
                status, body, headers = (*reply, {})[:3]
                body = (fault(body) if callable(fault) else body).encode("utf-8")
                self.send_response(status)
                for name, value in {"Content-Length": len(body), **headers}.items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(body[: len(body) // 2] if fault == "cut" else body)

            def log_message(self, *_):
                pass

        self.server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server.server_port}"
        threading.Thread(target=self.server.serve_forever, args=(0.01,), daemon=True).start()

    def stop(self):
        """Close the port, which is how having no network looks to a client."""
        self.server.shutdown()
        self.server.server_close()

    def answer(self, path, query):
        if path == "/v1/archive":
            return self.open_meteo(query)
        if path == "/api/temporal/daily/point":
            return self.power(query)
        if re.match("/data/global-historical-climatology-network-daily/access/(KS|US1)", path):
            return self.ghcn(path.split("/")[-1].removesuffix(".csv"))
        if path == "/ogcapi/v1/collections/daily/items":
            return self.usgs(path, query)
        return 404, "Not found"

    def days(self, first, last):
        return self.weather.loc[: self.newest].reindex(pd.date_range(first, last))

    def open_meteo(self, query):
        if not "1940" <= query["start_date"] <= query["end_date"] <= str(self.weather.index[-1]):
            return 400, json.dumps({"error": True, "reason": "Dates are out of allowed range"})
        data = self.days(query["start_date"], query["end_date"])
        units, daily = {"time": "iso8601"}, {"time": list(data.index.strftime("%Y-%m-%d"))}
        for name in query["daily"].split(","):
            ours, units[name], factor = OPEN_METEO[name]
            if units[name] == "km/h" and query.get("wind_speed_unit") == "ms":
                units[name], factor = "m/s", 1
            daily[name] = [None if np.isnan(value) else value for value in data[ours] * factor]
        return 200, json.dumps({"utc_offset_seconds": 0, "daily_units": units, "daily": daily})

    def power(self, query):
        data, names = self.days(query["start"], query["end"]), query["parameters"].split(",")
        if query["start"] < "1984":
            names = [name for name in names if name != "ALLSKY_SFC_SW_DWN"]
        data = data.set_axis(data.index.strftime("%Y%m%d"))
        values = {n: (data[POWER[n][0]] * POWER[n][2]).fillna(-999).to_dict() for n in names}
        body = {
            "properties": {"parameter": values},
            "header": {"fill_value": -999.0, "time_standard": query["time-standard"]},
            "parameters": {name: {"units": POWER[name][1]} for name in names},
        }
        return 200, json.dumps(body)

    def ghcn(self, station):
        data = self.days("1989", self.newest)
        table = pd.DataFrame({"STATION": station, "DATE": data.index}, index=data.index)
        table = table.assign(LATITUDE=37.6, LONGITUDE=127, ELEVATION=86, NAME="SEOUL CITY, KS")
        for name, ours in [("PRCP", "precipitation"), ("TMAX", "tmax"), ("TMIN", "tmin")]:
            table[name] = (data[ours] * 10).round().map("{:5.0f}".format)
            table[f"{name}_ATTRIBUTES"] = ",,S"
        return 200, table.to_csv(index=False, quoting=1)

    def usgs(self, path, query):
        site = query["monitoring_location_id"]
        code = "72019" if len(site) == len("USGS-") + 15 else "00060"
        ours, unit, factor = USGS[code]
        values = self.days(*(day[:10] for day in query["time"].split("/")))[ours].dropna()
        if code not in query["parameter_code"] or not site.strip("USG-0"):
            values = values[:0]
        rows = [
            (day, series, statistic, value * factor + offset)
            for series, statistic, days, offset in self.series
            for day, value in values[days][::-1].items()
        ]
        at = int(query.get("offset", 0))
        features = [
            {
                "id": f"{day:%Y%m%d}",
                "type": "Feature",
                "geometry": None,
                "properties": {
                    "monitoring_location_id": site,
                    "time_series_id": series,
                    "parameter_code": code,
                    "statistic_id": statistic,
                    "time": f"{day:%Y-%m-%d}",
                    "value": f"{value:.3f}",
                    "unit_of_measure": unit,
                    "approval_status": "Approved" if day < self.provisional else "Provisional",
                    "qualifier": None,
                },
            }
            for day, series, statistic, value in rows[at : at + self.page_size]
        ]
        following = f"{self.url}{path}?{urlencode(query | {'offset': at + self.page_size})}"
        links = [{"rel": "next", "href": following}] * (at + self.page_size < len(rows))
        return 200, json.dumps(
            {"features": features, "numberReturned": len(features), "links": links}
        )


@pytest.fixture
def services(monkeypatch, tmp_path):
    """Send every download, from this process or one that it starts, to a `Services`."""
    stand_in = Services()
    for service in ("OPEN_METEO", "POWER", "GHCN", "USGS"):
        monkeypatch.setenv(f"STATIONBOOK_{service}_URL", stand_in.url)
    monkeypatch.setenv("STATIONBOOK_CACHE", str(tmp_path / "cache"))
    monkeypatch.delenv("STATIONBOOK_CACHE_HOURS", raising=False)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    yield stand_in
    stand_in.stop()
