"""What differs from one provider's files to another's. A new provider is one more entry."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import pandas as pd

from stationbook.stations.station import Kind


class Flag(NamedTuple):
    """A column that says when another column's value is not to be used.

    Attributes
    ----------
    header : str
        A pattern for the flag column's squashed name, in which ``{}`` is the value column's. Of
        several matches, the first to the right of the value column counts.
    bad : str
        A pattern found in the flags of values to mask.
    reason : str
    only : str, optional
        The one variable that it applies to.
    """

    header: str
    bad: str
    reason: str = "flagged by the provider"
    only: str = ""


@dataclass(frozen=True)
class Provider:
    """How to recognise and read one provider's tables.

    Attributes
    ----------
    name, credit : str
    signature : str
        A pattern found in the file's titles or in its squashed headers, joined by commas.
    columns : mapping
        From a pattern for a squashed header to ``variable[unit]``, the best first. A unit that
        the file states wins. Headers that are not listed are read as in anyone's table.
    missing : tuple of float
        Numbers that stand for no value.
    flags : tuple of Flag
    fixes : mapping
        By variable, a function that undoes the provider's special codes, in its own units.
    units : callable, optional
        For a provider with several unit systems and no label: from the text of each variable's
        cells and the headers, to the unit in which each standard unit is written.
    remark : str
        What a reader of the results should know.
    """

    name: str
    signature: str
    credit: str = ""
    kind: Kind = "observations"
    columns: Mapping[str, str] = field(default_factory=dict)
    missing: tuple[float, ...] = (-9999, -999)
    flags: tuple[Flag, ...] = ()
    fixes: Mapping[str, Callable[[pd.Series], pd.Series]] = field(default_factory=dict)
    units: Callable[[Mapping[str, pd.Series], str], dict[str, str]] | None = None
    remark: str = ""


def _columns(text: str, suffix: str = "") -> dict[str, str]:
    pairs = re.findall(r"(\S+)=(\w+(?:\[.*?\])?)", text)
    return {f"({pattern}){suffix}": meaning for pattern, meaning in pairs}


def _ghcn_units(cells: Mapping[str, pd.Series], headers: str) -> dict[str, str]:
    """Tell NOAA's three unlabelled systems apart by the decimals that each one writes."""

    def decimals(*variables: str) -> int | None:
        texts = {text for name in variables if name in cells for text in cells[name].dropna()}
        places = [len(re.sub(r"^[^.,]*.?", "", text.strip())) for text in texts - {"0", "-9999"}]
        return max(places, default=None)

    rain, air = decimals("precipitation"), decimals("tmax", "tmin", "tmean")
    if rain == 2 or (air == 0 and (rain or (rain is None and headers.startswith("station,name")))):
        return {"°C": "°F", "mm": "inch", "m/s": "mph"}
    if rain or air:
        return {"°C": "°C", "mm": "mm", "m/s": "m/s"}
    if rain == 0 or headers.startswith("station,date,latitude"):
        return {"°C": "0.1 °C", "mm": "0.1 mm", "m/s": "0.1 m/s"}
    return {}


def _trace(values: pd.Series) -> pd.Series:
    return values.replace(-1, 0)


def _sky_hidden(oktas: pd.Series) -> pd.Series:
    return oktas.replace([9, -1], 8)


def _zero_is_blank(values: pd.Series) -> pd.Series:
    return values.mask(values == 0)


ANYONE = Provider(
    "a plain table",
    "",
    kind="unknown",
    missing=(-999999, -99999, -32768, -9999.9, -9999, -999.99, -999.9, -999, -99.99, -99.9, -99)
    + (99.99, 999, 999.9, 999.99, 9999, 9999.9, 32767, 99999),
)

PROVIDERS = (
    Provider(
        "Open-Meteo",
        r"utc_offset_seconds|\btemperature2m(mean|max|min)?\b",
        "Weather data by Open-Meteo.com (https://open-meteo.com/, CC BY 4.0; Zippenfenig 2023, "
        "doi:10.5281/zenodo.7970649), with ERA5 from the Copernicus Climate Change Service "
        "(doi:10.24381/cds.adbb2d47).",
        "reanalysis",
        _columns(
            """
            temperature2m(mean)?=tmean[°C] temperature2mmin=tmin[°C] temperature2mmax=tmax[°C]
            dewpoint2m(mean)?=dewpoint[°C] relativehumidity2m(mean)?=humidity[%]
            cloudcover(mean)?=cloud[%] precipitation(sum)?=precipitation[mm]
            windspeed10m(mean)?=wind[km/h] windspeed10mmax=wind_max[km/h]
            windgusts10m(max)?=gust[km/h] winddirection10m(dominant)?=wind_direction[degrees]
            surfacepressure(mean)?=pressure[hPa] pressuremsl(mean)?=sea_level_pressure[hPa]
            shortwaveradiationsum=radiation[MJ/m²] shortwaveradiation=radiation[W/m²]
            sunshineduration=sunshine[seconds] soilmoisture0to[17]cm(mean)?=soil_moisture[fraction]
            soilmoisture\\d+to\\d+cm(mean)?=soil_moisture[fraction]
        """,
            suffix="(bestmatch|era5.*|ecmwf.*|cerra)?",
        ),
        remark="These are a model's values for a grid cell. Its humidity and surface pressure are "
        "computed from its temperature.",
    ),
    Provider(
        "NASA POWER",
        r"NASA/POWER|\byear,(doy|mo,dy)\b.*\b(t2m(max|min)?|prectotcorr|allskysfcswdwn)\b",
        "The POWER Project of NASA Langley Research Center, funded by NASA's Earth Science/Applied "
        "Science Program.",
        "reanalysis",
        _columns("""
            t2m=tmean[°C] t2mmin=tmin[°C] t2mmax=tmax[°C] t2mdew=dewpoint[°C] rh2m=humidity[%]
            cloudamt=cloud[%] prectot(corr)?(sum)?=precipitation[mm] ws10m=wind[m/s] ws2m=wind[m/s]
            ws10mmax=wind_max[m/s] ws2mmax=wind_max[m/s] wd10m=wind_direction[degrees]
            wd2m=wind_direction[degrees] ps=pressure[kPa] slp=sea_level_pressure[kPa]
            allskysfcswdwn=radiation gwetroot=soil_moisture[fraction]
            gwet(top|prof)=soil_moisture[fraction]
        """),
        missing=(-999, -99),
        remark="These are a model's and satellites' values for a grid cell.",
    ),
    Provider(
        "CFSR for SWAT",
        r"\bdate,longitude,latitude,elevation,(m(ax|in)temperature|precipitation)\b",
        "NCEP Climate Forecast System Reanalysis, through Global Weather Data for SWAT.",
        "reanalysis",
        _columns("""
            date=date[mdy] maxtemperature=tmax[°C] mintemperature=tmin[°C]
            relativehumidity=humidity[fraction] solar=radiation[MJ/m²]
        """),
    ),
    Provider(
        "NDAWN",
        r"ndawn\.ndsu|\bstationname,latitude,longitude,elevation,year\b",
        "North Dakota Agricultural Weather Network (https://ndawn.ndsu.nodak.edu).",
        columns=_columns("""
            avg(air)?temp=tmean[°F] min(air)?temp=tmin[°F] max(air)?temp=tmax[°F]
            (total|avg)sol(ar)?rad=radiation[langleys] (total)?rainfall=precipitation[inch]
        """),
        flags=(
            Flag("numbermissing", r"^[3-9]|\d\d", "three or more days missing"),
            Flag("numbermissing", "[1-9]", "days missing from a total", "precipitation"),
        ),
        remark="NDAWN fills gaps with estimates from neighbouring stations; those were kept.",
    ),
    Provider(
        "USGS",
        r"\bagencycd,siteno\b|\bmonitoringlocationid\b",
        "U.S. Geological Survey, Water Data for the Nation.",
        columns=_columns(r"""
            \d*00060(00003)?=streamflow[ft³/s] \d*72019(00003)?=groundwater_depth[ft]
            \d*720190000[12]=groundwater_depth[ft] \d*0004500006=precipitation[inch]
            \d*0002000003=tmean[°C] \d*0002000001=tmax[°C] \d*0002000002=tmin[°C]
        """),
        missing=(-999999,),
        flags=(Flag("{}cd", "(?i)eqp|equip"),),
        remark="Provisional and estimated values were kept.",
    ),
    Provider(
        "GSOD",
        r"\btempattributes\b|\bfrshtt\b",
        "NOAA National Centers for Environmental Information, Global Surface Summary of the Day.",
        columns=_columns("""
            temp=tmean[°F] min=tmin[°F] max=tmax[°F] dewp=dewpoint[°F] prcp=precipitation[inch]
            wdsp=wind[knots] mxspd=wind_max[knots] gust=gust[knots] stp=pressure[hPa]
            slp=sea_level_pressure[hPa]
        """),
        missing=(9999.9, 999.9, 99.99),
        flags=(
            Flag("{}attributes", "^0$", "not measured", "pressure"),
            Flag("{}attributes", "[HI]", "not measured", "precipitation"),
        ),
        fixes={"pressure": lambda hpa: hpa.mask(hpa < 300, hpa + 1000)},
        remark="GSOD's days are UTC days.",
    ),
    Provider(
        "GHCN",
        r"^(?=.*\bstation\b).*\b(tmax|tmin|tavg|prcp)\b[\s\S]*\b[A-Z]{2}[A-Z0-9]{5}\d{4}\b",
        "NOAA National Centers for Environmental Information, Global Historical Climatology "
        "Network (Menne et al. 2012, doi:10.7289/V5D21VHZ); converted and checked here.",
        columns=_columns("""
            tavg=tmean tmin=tmin tmax=tmax prcp=precipitation awnd=wind wsf2=wind_max wsf5=gust
            wsfg=gust wdf5=gust_direction[degrees] wdfg=gust_direction[degrees] adpt=dewpoint
            awdr=wind_direction[degrees] rhav=humidity[%] astp=pressure aslp=sea_level_pressure
            tsun=sunshine[minutes] acsh=cloud[%]
        """),
        missing=(-9999,),
        flags=(Flag("{}attributes", "^[^,]*,[A-Z],"),),
        units=_ghcn_units,
        remark="GHCN's daily TAVG may cover the UTC day, and so lie outside that date's extremes.",
    ),
    Provider(
        "Meteostat",
        r"\bwspd\b.*\b(wpgt|pres)\b|\b(temp|tmax)source\b",
        "Meteostat (https://meteostat.net) and its data providers.",
        columns=_columns("""
            tavg|temp=tmean[°C] dwpt=dewpoint[°C] rhum=humidity[%] prcp=precipitation[mm]
            wspd=wind[km/h] wpgt=gust[km/h] wdir=wind_direction[degrees] cldc=cloud[oktas]
            pres=sea_level_pressure[hPa] tsun=sunshine[minutes]
        """),
        flags=(Flag("{}source", "mosmix|forecast", "a forecast, not an observation"),),
        remark="Meteostat fills gaps with forecasts, which can be masked only in files that have "
        "source columns.",
    ),
    Provider(
        "ECA&D",
        r"\bsouid,date\b",
        "European Climate Assessment & Dataset (Klein Tank et al. 2002, https://www.ecad.eu), for "
        "non-commercial research and education.",
        columns=_columns("""
            tg=tmean[0.1 °C] tn=tmin[0.1 °C] tx=tmax[0.1 °C] rr=precipitation[0.1 mm] hu=humidity[%]
            cc=cloud[oktas] fg=wind[0.1 m/s] fx=gust[0.1 m/s] dd=wind_direction[degrees]
            pp=sea_level_pressure[0.1 hPa] qq=radiation[W/m²] ss=sunshine[0.1 hours]
        """),
        missing=(-9999,),
        flags=(Flag("q{}", "^1$"),),
    ),
    Provider(
        "KNMI",
        r"\bstn,yyyymmdd\b",
        "Royal Netherlands Meteorological Institute (KNMI), CC BY 4.0.",
        columns=_columns("""
            tg|t=tmean[0.1 °C] tn=tmin[0.1 °C] tx=tmax[0.1 °C] td=dewpoint[0.1 °C] ug|u=humidity[%]
            ng|n=cloud[oktas] rh|rd=precipitation[0.1 mm] fg|fh=wind[0.1 m/s] fhx=wind_max[0.1 m/s]
            fxx|fx=gust[0.1 m/s] ddvec|dd=wind_direction[degrees] pg|p=sea_level_pressure[0.1 hPa]
            q=radiation[J/cm²] sq=sunshine[0.1 hours]
        """),
        missing=(),
        fixes={
            "precipitation": _trace,
            "sunshine": _trace,
            "cloud": _sky_hidden,
            "wind_direction": lambda degrees: degrees.mask(degrees.isin([0, 990])),
        },
    ),
    Provider(
        "DWD",
        r"\bstationsid,messdatum",
        "Deutscher Wetterdienst, Climate Data Center, CC BY 4.0.",
        columns=_columns("""
            messdatum(beginn)?=date tmk|tttu|mott=tmean[°C] tnk|motn=tmin[°C] txk|motx=tmax[°C]
            upm|rftu=humidity[%] nm|mon=cloud[oktas] rsk|rs|r1|morr=precipitation[mm] fm|f=wind[m/s]
            fx|mxfx=gust[m/s] pm|p0=pressure[hPa] sdk|mosds=sunshine[hours]
            fgstrahl=radiation[J/cm²]
        """),
        fixes={"cloud": _sky_hidden},
    ),
    Provider(
        "Environment Canada",
        r"\bclimateid(entifier)?\b|\bheatdegdays\b",
        "Environment and Climate Change Canada, Open Government Licence - Canada.",
        columns=_columns("""
            (mean)?temp(erature)?=tmean[°C] mintemp(erature)?=tmin[°C] maxtemp(erature)?=tmax[°C]
            totalprecip(itation)?|precipamount=precipitation[mm] stnpress=pressure[kPa]
            spdofmaxgust|speedmaxgust=gust[km/h] windspd|windspeed=wind[km/h]
            dirofmaxgust|directionmaxgust=gust_direction[10s deg]
            winddir(ection)?=wind_direction[10s deg] localdate=date
        """),
        fixes=dict.fromkeys(["gust", "gust_direction"], _zero_is_blank),
        remark="A gust is reported only when it passes about 30 km/h.",
    ),
    Provider(
        "Australia's BoM",
        r"\bproductcode,(bureauofmeteorology)?stationnumber\b|Bureau of Meteorology",
        "Australian Bureau of Meteorology.",
        columns=_columns("""
            (bureauofmeteorology)?stationnumber=station dailyglobalsolarexposure=radiation[MJ/m²]
        """),
        flags=(Flag("daysofaccumulation.*|periodover.*", r"^[2-9]|\d\d", "covers several days"),),
    ),
    Provider(
        "UK Met Office",
        r"\byyyy,mm,tmax,tmin,af\b",
        "Met Office historic station data, Open Government Licence v3.",
        columns=_columns("rain=precipitation[mm] sun=sunshine[hours]"),
        remark="Provisional and estimated values were kept.",
    ),
    Provider(
        "INMET",
        r"\bdatamedicao\b|\bdata,horautc\b",
        "Instituto Nacional de Meteorologia (INMET), Brazil.",
        columns=_columns("""
            temperatura(mediacompensada|doarbulboseco).*=tmean[°C] temperaturam.?nima.*=tmin[°C]
            temperaturam.?xima.*=tmax[°C] temperaturadopontodeorvalho.*=dewpoint[°C]
            umidaderelativadoar(media|horaria).*=humidity[%] nebulosidade.*=cloud[tenths]
            precipita.{0,2}ototal.*=precipitation[mm] ventovelocidade(media|horaria).*=wind[m/s]
            ventovelocidademaxima.*=wind_max[m/s] ventorajada.*=gust[m/s]
            ventodire.{0,2}ohoraria.*=wind_direction[degrees] insolacaototal.*=sunshine[hours]
            pressaoatmosfericaaoniveldomar.*=sea_level_pressure[hPa]
            pressaoatmosferica(media|aoniveldaestacao).*=pressure[hPa]
        """),
    ),
)
