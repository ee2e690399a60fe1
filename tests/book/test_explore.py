"""The first chapter from file to front page, against plain pandas."""

import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup

import stationbook

pytestmark = pytest.mark.slow


def test_a_long_record_and_a_single_year(command, said, tmp_path):
    data = stationbook.load("asahikawa").data
    data.loc["2020"].to_csv(tmp_path / "short.csv")
    command(tmp_path, "run", "asahikawa", "short.csv", "--chapter", "explore")
    long, short = tmp_path / "results" / "asahikawa", tmp_path / "results" / "short"
    fronts = [BeautifulSoup((f / "index.html").read_bytes(), "html.parser") for f in (long, short)]

    yearly = data.resample("MS").mean().resample("YS").mean()
    trends = pd.read_csv(long / "tables" / "explore_trends.csv", index_col=[0, 1]).iloc[:, 0]
    for name, means in yearly.items():
        slope = 10 * np.polyfit(means.index.year, means, 1)[0]
        assert trends[name, "Year"] == pytest.approx(slope, abs=1e-3)
    normal = yearly.loc["1991":"2020", "tmean"].mean()
    assert fronts[0].h1.get_text().startswith("Asahikawa")
    assert f"In the 1991–2020 normal, the mean temperature is {normal:.1f} °C" in fronts[0].text
    links = {link["href"] for link in fronts[0].select("article a")}
    assert {"../index.html", "figures/explore_annual_cycle.pdf"} <= links

    frost = (data.loc["2020", "tmin"] < 0).sum()
    assert "In the 2020 average" in fronts[1].text
    assert f"(below 0 °C): {frost} in the one complete year" in fronts[1].text
    assert "no annual trend is fitted" in fronts[1].text
    assert "needs two years" in said(short / "explore_a_station.ipynb")
