"""Small files in each provider's layout, with the right values worked out by arithmetic."""

import json
import os
from pathlib import Path

import pandas as pd
import pytest

from stationbook import load
from stationbook.errors import InputError
from stationbook.stations.files import providers

POWER = (
    "-BEGIN HEADER-\nNASA/POWER Daily Data\nALLSKY_SFC_SW_DWN     Irradiance ({}) \n-END HEADER-\n"
)
ACCESS = '"STATION","DATE","LATITUDE","NAME","PRCP","PRCP_ATTRIBUTES","TMAX","TMAX_ATTRIBUTES"\n'
CDO = "STATION,NAME,DATE,PRCP,TMAX,AWND\n"
NDAWN = "Data from https://ndawn.ndsu.nodak.edu\nTable for March 1 2020\n"
RDB = "# USGS\nagency_cd\tsite_no\tdatetime\t{0}\t{0}_cd\n5s\t15s\t20d\t14n\t10s\n"

HOURS = pd.date_range("2020-03-01", periods=24, freq="h")


def hours(row):
    """A day of rows, in which {t} is the time and {n} is 40 to 63."""
    return "".join(row.format(t=time, n=40 + time.hour) + "\n" for time in HOURS)


# The file; and each variable's value on 1 March 2020, or None where it must not be read.
FILES = {
    "open-meteo": (
        "latitude,longitude,elevation,utc_offset_seconds\n1.0,2.0,3.0,0\n\n"
        "time,temperature_2m_mean (°F),windspeed_10m_max (kn),sunshine_duration (s),"
        "apparent_temperature_max (°F)\n2020-03-01,50,36,7200,40\n",
        {"tmean": 10, "wind_max": 18.52, "sunshine": 2, "tmax": None},
    ),
    "open-meteo, hours above days": (
        "latitude,longitude,utc_offset_seconds\n1.0,2.0,0\n\ntime,temperature_2m (°C)\n"
        "2020-03-01T00:00,1\n2020-03-01T01:00,2\n\ntime,temperature_2m_max (°C)\n2020-03-01,9\n",
        {"tmax": 9},
    ),
    "open-meteo json": (
        json.dumps(
            {
                "daily_units": {"time": "iso8601", "precipitation_sum": "inch"},
                "daily": {"time": ["2020-03-01", "2020-03-02"], "precipitation_sum": [1, None]},
            }
        ),
        {"precipitation": 25.4},
    ),
    "power by day of year": (
        POWER.format("kW-hr/m^2/day") + "YEAR,DOY,T2M,PS,RH2M,ALLSKY_SFC_SW_DWN\n"
        "2020,61,5,99.5,-999,2\n",
        {"tmean": 5, "pressure": 995, "radiation": 7.2, "humidity": None},
    ),
    "power by month and day": (
        POWER.format("W/m^2") + "YEAR,MO,DY,ALLSKY_SFC_SW_DWN\n2020,3,1,100\n",
        {"radiation": 8.64},
    ),
    "power monthly": (
        "-BEGIN HEADER-\nNASA/POWER\nPRECTOTCORR     Precipitation (mm/day) \n-END HEADER-\n"
        "PARAMETER,YEAR,JAN,FEB,MAR,APR,MAY,JUN,JUL,AUG,SEP,OCT,NOV,DEC,ANN\n"
        "T2M,2020,1,2,3,4,5,6,7,8,9,10,11,12,6.5\nPRECTOTCORR,2020,1,1,2,1,1,1,1,1,1,1,1,1,1.1\n",
        {"tmean": 3, "precipitation": 62},
    ),
    "cfsr": (
        '"Date","Longitude","Latitude","Elevation","Max Temperature","Min Temperature",'
        '"Relative Humidity"\n"3/1/2020","1","2","3","12","4","0.5",\n',
        {"tmax": 12, "tmin": 4, "tmean": 8, "humidity": 50},
    ),
    "ndawn weekly": (
        NDAWN + "Station Name,Year,Month,Day,Avg Temp,Number Missing,Total Solar Rad,"
        "Number Missing,Total Rainfall,Number Missing\n,,,,Degrees F,,Lys,,inch,\n"
        "Ada,2020,03,01,41,0,100,2,0.1,1\nAda,2020,03,08,41,0,100,0,,7\n",
        {"tmean": 5, "radiation": 4.184, "precipitation": None},
    ),
    "usgs river": (
        RDB.format("7_00060_00003") + "USGS\t05490500\t2020-03-01\t1000\tA:e\n"
        "USGS\t05490500\t2020-03-02\tIce\tP\n",
        {"streamflow": 28.316847},
    ),
    "usgs well": (
        RDB.format("7_72019_00001") + "USGS\t405451091483301\t2020-03-01\t10\tA\n",
        {"groundwater_depth": 3.048},
    ),
    "ghcn dly": (
        "USC00000001202003TMAX  125  6-9999   \nUSC00000001202003TMIN  -99 I6\n"
        "USC00000001202003PRCP   30T 6\n",
        {"tmax": 12.5, "precipitation": 3, "tmin": None},
    ),
    "ghcn by station": (
        "ID,DATE,ELEMENT,DATA_VALUE,M_FLAG,Q_FLAG,S_FLAG,OBS_TIME\n"
        "USC00000001,20200301,TMAX,125,,,7,0700\nUSC00000001,20200301,TMIN,20,,I,7,\n",
        {"tmax": 12.5, "tmin": None},
    ),
    "usgs, one row a value": (
        "monitoring_location_id,parameter_code,statistic_id,time,value,unit_of_measure,qualifier\n"
        "USGS-05490500,00060,00003,2020-03-01,1000,ft^3/s,ICE\n"
        "USGS-05490500,00010,00003,2020-03-01,4,degC,\n",
        {"streamflow": 28.316847, "tmean": None},
    ),
    "open-meteo in unix time, two models": (
        "latitude,longitude,elevation,utc_offset_seconds\n-41,175,3,46800\n\n"
        "time,temperature_2m_max_era5 (°C),temperature_2m_max_cerra (°C)\n1582974000,21,22\n",
        {"tmax": 21},
    ),
    "ghcn access": (
        ACCESS + '"USC00000001","2020-03-01","1.0","A, B","    5",",X,7","   75",",,7"\n',
        {"tmax": 7.5, "precipitation": None},
    ),
    "ghcn standard": (
        CDO + "USC00000001,A,2020-03-01,0.50,50,10\n",
        {"tmax": 10, "precipitation": 12.7, "wind": 4.4704},
    ),
    "ghcn metric": (
        CDO + "USC00000001,A,2020-03-01,0.5,5.0,10\n",
        {"tmax": 5, "precipitation": 0.5, "wind": 10},
    ),
    "gsod": (
        "STATION,DATE,TEMP,TEMP_ATTRIBUTES,STP,STP_ATTRIBUTES,GUST,PRCP,PRCP_ATTRIBUTES\n"
        "72429793812,2020-03-01,  50.0,24,004.0,24,999.9, 0.00,I\n",
        {"tmean": 10, "pressure": 1004, "gust": None, "precipitation": None},
    ),
    "meteostat": (
        "year,month,day,temp,temp_source,tmax,tmax_source,wspd,wspd_source,tsun,tsun_source\n"
        "2020,3,1,4,dwd_daily,9,isd_lite dwd_mosmix,36,metar,90,dwd_daily\n",
        {"tmean": 4, "wind": 10, "sunshine": 1.5, "tmax": None},
    ),
    "eca&d": (
        "EUROPEAN CLIMATE ASSESSMENT\n\nSTAID, SOUID,    DATE,   TX, Q_TX,   RR, Q_RR\n"
        "   1,   2,20200301,  -99,    0,   12,    1\n",
        {"tmax": -9.9, "precipitation": None},
    ),
    "knmi": (
        "BRON: KNMI\nTG = Etmaalgemiddelde (in 0.1 graden Celsius)\n\n"
        "# STN,YYYYMMDD,   TG,   RH,    Q,   PG\n\n  260,20200301,   61,   -1,  999, 9999\n",
        {"tmean": 6.1, "precipitation": 0, "radiation": 9.99, "sea_level_pressure": 999.9},
    ),
    "knmi hourly": (
        "# STN,YYYYMMDD,   HH,    T,    Q\n"
        + "".join(f"260,20200301,{hour},{10 * hour},50\n" for hour in range(1, 25)),
        {"tmean": 12.5, "tmin": 1, "tmax": 24, "radiation": 12},
    ),
    "dwd": (
        "STATIONS_ID;MESS_DATUM;  FX; TMK;  NM;eor\n   1;20200301;-999;  -5.2;  4.0;eor\n",
        {"tmean": -5.2, "cloud": 50, "gust": None},
    ),
    "dwd hourly": (
        "STATIONS_ID;MESS_DATUM;TT_TU;eor\n"
        + "".join(f"1;20200301{hour:02};{hour};eor\n" for hour in range(24)),
        {"tmean": 11.5},
    ),
    "environment canada": (
        "Climate ID,Date/Time,Max Temp (°C),Max Temp Flag,Total Rain (mm),Total Precip (mm),"
        "Dir of Max Gust (10s deg),Spd of Max Gust (km/h)\n1108395,2020-03-01,5,E,1,3,27,<31\n",
        {"tmax": 5, "precipitation": 3, "gust_direction": 270, "gust": None},
    ),
    "bom": (
        "Product code,Bureau of Meteorology station number,Year,Month,Day,"
        "Rainfall amount (millimetres),Period over which rainfall was measured (days),Quality\n"
        "IDCJAC0009,066062,2020,03,01,4.2,1,N\n",
        {"precipitation": 4.2},
    ),
    "bom daily weather observations": (
        '"Copyright 2003 Commonwealth Bureau of Meteorology"\n\n,"Date","Minimum temperature (°C)",'
        '"Direction of maximum wind gust ","Speed of maximum wind gust (km/h)",'
        '"9am Temperature (°C)"\n'
        ",2020-03-1,18.5,SSW,36,22\n",
        {"tmin": 18.5, "gust_direction": 202.5, "gust": 10, "tmean": None},
    ),
    "met office": (
        "Somewhere\nEstimated data is marked with a * after the value.\n"
        "   yyyy  mm   tmax    tmin      af    rain     sun\n"
        "              degC    degC    days      mm   hours\n"
        "   2020   3   11.0*    3.0       1     ---   150.5#  Provisional\n"
        "   2020   4   15.0     5.0       0     ---   200.0#  Provisional\nSite closed\n",
        {"tmax": 11, "tmean": 7, "sunshine": 150.5, "precipitation": None},
    ),
    "visual crossing": (
        "name,datetime,tempmax,tempmin,temp,feelslike,dew,precip,windspeed,solarenergy,stations\n"
        'X,2020-03-01,86,68,77,99,59,0.5,10,12.5,"A,B"\nX,2020-03-02,86,68,77,99,59,0,9,13,B\n',
        {"tmax": 30, "tmean": 25, "dewpoint": 15, "precipitation": 12.7, "wind_max": 4.4704},
    ),
    "iowa asos": (
        "station,valid,tmpf,dwpf,sknt,p01i,gust,feel\n"
        + hours("JFK,{t:%Y-%m-%d %H}:51,{n},M,18,0.01,36,0"),
        {"tmean": 65 / 6, "wind": 9.26, "gust": 18.52, "precipitation": 6.096},
    ),
    "lcd": (
        "STATION,DATE,DailyMaximumDryBulbTemperature,HourlyDryBulbTemperature,HourlyWindSpeed\n"
        + hours("1,{t:%Y-%m-%dT%H}:51:00,,{n},10")
        + "1,2020-03-01T23:59:00,68,,\n",
        {"tmean": 65 / 6, "tmax": 20, "wind": 4.4704},
    ),
    "dssat": (
        "*WEATHER DATA : X\n@ INSI   LAT  ELEV\n  XXXX  32.4  1320\n! From NASA/POWER\n"
        "@DATE  SRAD  TMAX  TMIN  DEWP  WIND\n20061  12.1  14.4  -0.8       172.8\n"
        "20062   -99  17.6   3.3   1.0  69.1\n",
        {"tmax": 14.4, "wind": 2, "dewpoint": None},
    ),
    "apsim": (
        "[weather.met.weather]\ntav = 9.4 (oC)\nyear day radn maxt mint\n() () (MJ/m^2) (oC) (oC)\n"
        "2020 61 4 4.1 -2.3\n",
        {"tmax": 4.1, "radiation": 4},
    ),
    "climpact": (
        "2020\t3\t1\t0\t23.7\t-99.9\n2020\t3\t2\t5\t24\t17\n",
        {"tmax": 23.7, "tmin": None, "precipitation": 0},
    ),
    "daymet": (
        "year,yday,dayl (s),srad (W/m^2),tmax (deg c)\n2020.0,61.0,40000.0,300.0,17.0\n",
        {"tmax": 17, "radiation": 12},
    ),
    "toa5, closed at midnight": (
        "TOA5,Site,CR1000,1,CR1000.Std.32,CPU:met.CR1,1,Daily\n"
        "TIMESTAMP,RECORD,BattV_Avg,AirTC_Avg,Rain_mm_Tot\nTS,RN,Volts,Deg C,mm\n,,Avg,Avg,Tot\n"
        "2020-03-02 00:00:00,0,12.9,0.7,3\n2020-03-03 00:00:00,1,12.8,1.6,0\n",
        {"tmean": 0.7, "precipitation": 3},
    ),
    "hobo": (
        'Plot Title: 1\n#,"Date Time, GMT-05:00","Temp, °F (LGR S/N: 1, SEN S/N: 1)"\n'
        + hours("1,{t:%m/%d/%Y %I:%M:%S %p},{n}")
        + "2,03/13/2020 01:00:00 AM,\n",
        {"tmean": 65 / 6},
    ),
    "davis": (
        "                     Temp     Hi    Low   Out     In\n"
        "    Date     Time     Out   Temp   Temp   Hum   Temp\n"
        + "-" * 52
        + "\n"
        + hours("{t:%Y-%m-%d} {t:%I:%M}{t:%p}    {n}.0   68.0   32.0    76   70.0"),
        {"tmean": 65 / 6, "tmax": 20, "tmin": 0, "humidity": 76},
    ),
    "jma": (
        (
            "ダウンロードした時刻：2023/10/20 10:42:31\n\n,東京,東京,東京,東京,東京\n"
            "年月日,平均気温(℃),平均気温(℃),最高気温(℃),最高気温(℃),平均雲量(10分比)\n"
            ",,品質情報,,品質情報,\n2020/3/1,9.5,8,14.0,4,7.5\n"
        ).encode("cp932"),
        {"tmean": 9.5, "tmax": None, "cloud": 75},
    ),
    "bmkg": (
        "Tanggal,Tn,Tx,RR\n01-03-2020,26,32.2,8888\nKeterangan :,,,\n8888: data tidak terukur,,,\n",
        {"tmax": 32.2, "precipitation": None},
    ),
    "météo-france": (
        "NUM_POSTE;NOM_USUEL;AAAAMMJJ;TN;QTN;TX;QTX;INST\n04039001;X;20200301;1.5;2;9.5;1;90\n",
        {"tmax": 9.5, "tmin": None, "sunshine": 1.5},
    ),
    "aemet": (
        'fecha,indicativo,tmed,prec,dir,racha\n2020-03-01,3195,"9,5",Ip,27,"8,3"\n',
        {"tmean": 9.5, "precipitation": 0, "gust_direction": 270, "gust": 8.3},
    ),
    "meteoswiss": (
        "station/location;date;gre000d0;sre000d0;tre200d0;ure200d0\nSIO;20200301;100;30;0.1;-\n",
        {"tmean": 0.1, "radiation": 8.64, "sunshine": 0.5, "humidity": None},
    ),
    "met éireann": (
        "Station Name: X\n\ndate,ind,maxtp,ind,mintp,gmin,wdsp\n01-mar-2020,0,9.7,0,6.8,4.7,18\n",
        {"tmax": 9.7, "tmin": 6.8, "wind": 9.26},
    ),
    "smhi": (
        "Stationsnamn;Stationsnummer\nX;53430\n\nFrån Datum Tid (UTC);Till Datum Tid (UTC);"
        "Representativt dygn;Lufttemperatur;Kvalitet;Lufttemperatur;Kvalitet;;Tidsutsnitt:\n"
        "2020-02-29 18:00:01;2020-03-01 18:00:00;2020-03-01;1.5;G;6.5;G\n",
        {"tmin": 1.5, "tmax": 6.5},
    ),
    "uscrn, with no names": (
        "53974 20200301 2.4 -96.61 39.10 18.9 2.5 10.7 11.7 0.0 16.72 C" + " -9999.0" * 16 + "\n",
        {"tmax": 18.9, "tmean": 11.7, "radiation": 16.72, "humidity": None},
    ),
}
NO_CREDIT = ("dssat", "apsim", "climpact", "toa5", "hobo", "davis")


@pytest.mark.parametrize("provider", FILES)
def test_a_providers_file(read, provider):
    content, expected = FILES[provider]
    station = read(content)
    row = station.data.loc["2020-03-01"].dropna()
    assert {name: row.get(name) for name in expected} == pytest.approx(expected)
    assert station.credit or provider.startswith(NO_CREDIT)


@pytest.mark.parametrize(
    ("provider", "title"), [("met office", "Somewhere"), ("jma", "東京"), ("ndawn weekly", "Ada")]
)
def test_a_station_that_the_file_names_gets_that_title(read, provider, title):
    assert read(FILES[provider][0]).title == title


def test_flagged_values_and_an_unfinished_day_are_reported(read):
    masked = read(FILES["ghcn dly"][0]).masked
    assert masked.iloc[0, 1:].tolist() == ["tmin", -9.9, "flagged by the provider"]
    days = "".join(f"2020-03-0{day},5,1,9\n" for day in range(1, 5))
    station = read(f"date,tmean,tmin,tmax\n{days}2020-03-05,NaN,3,3\n")
    assert len(station.data) == 4
    assert set(station.masked["reason"]) == {"unfinished day"}


def test_usgs_sites_with_their_own_headers_are_chosen_by_number(read):
    both = FILES["usgs river"][0] + FILES["usgs well"][0]
    with pytest.raises(InputError, match="05490500.*405451091483301"):
        read(both)
    assert list(read(both, select="405451091483301").data) == ["groundwater_depth"]


OWN = """
[[provider]]
name = "Hill Farm"
names = ["site_id", "a1"]
credit = "The Hill Farm Network."
missing = [-777]
columns = { a1 = "tmax[0.1 °F]", a2 = "precipitation[inch]" }
flags = [{ header = "q{}", bad = "^F$" }]
"""


def test_a_user_can_add_a_provider(read, tmp_path, monkeypatch):
    (own := tmp_path / "mine.toml").write_text(OWN, encoding="utf-8")
    monkeypatch.setenv("STATIONBOOK_PROVIDERS", str(own))
    station = read("site_id,obs_date,a1,q_a1,a2\n1,2020-03-01,500,,-777\n1,2020-03-02,9,F,1\n")
    assert station.data.fillna(-1).to_numpy().tolist() == [[10, -1], [-1, 25.4]]
    assert station.credit == "The Hill Farm Network."


@pytest.mark.parametrize(
    ("right", "wrong", "message"),
    [
        ("missing", "mising", "'mising' is not one of the keys"),
        ("tmax[0.1 °F]", "tmax[mm]", "not a variable with one of its units"),
        ("site_id", "(site_id", "missing \\)"),
        ("[[provider]]", "[provider]", "each entry starts"),
        ("[-777]", "-777", "missing cannot be -777"),
    ],
)
def test_a_slip_in_a_users_provider_is_named(read, tmp_path, monkeypatch, right, wrong, message):
    (own := tmp_path / "mine.toml").write_text(OWN.replace(right, wrong), encoding="utf-8")
    monkeypatch.setenv("STATIONBOOK_PROVIDERS", str(own))
    with pytest.raises(InputError, match=f"mine.toml cannot be used.*{message}"):
        read("date,tmean\n2020-03-01,1\n")


def test_the_built_in_providers_pass_the_same_checks(monkeypatch):
    monkeypatch.setenv("STATIONBOOK_PROVIDERS", str(Path(providers.__file__).with_suffix(".toml")))
    names = [provider.name for provider in providers.known()]
    assert names[: len(names) // 2] == names[len(names) // 2 :]


SAMPLES = Path(os.environ.get("STATIONBOOK_SAMPLES") or "no samples")
needs_samples = pytest.mark.skipif(not SAMPLES.is_dir(), reason="STATIONBOOK_SAMPLES is not set")
SEVERAL = {
    "eccc/vancouver-toronto_bulk_concatenated.csv": "Toronto Intl A",
    "ndawn/all-stations_daily_2022-10-29_30d.csv": "Crary",
}


@needs_samples
def test_every_real_sample_gives_its_expected_values_or_is_refused_with_the_cause():
    expected = pd.read_csv(SAMPLES / "expected.tsv", sep="\t")
    for file in pd.read_csv(SAMPLES / "index.tsv", sep="\t")["file"]:
        if file in SEVERAL or file.startswith("usgs-json"):  # the latter bundles many responses
            with pytest.raises(InputError, match="--select" if file in SEVERAL else "JSON"):
                load(SAMPLES / file)
            if file not in SEVERAL:
                continue
        data = load(SAMPLES / file, select=SEVERAL.get(file)).data
        for row in expected[expected["file"] == file].to_dict("records"):
            values = data[row["variable"]]
            assert values[row["date"]] == pytest.approx(row["value"], abs=0.06, rel=1e-3), row
            assert values.mean() == pytest.approx(row["mean"], abs=0.1, rel=0.01), row
            assert 0.98 <= values.count() / row["count"] <= 1.005, row
