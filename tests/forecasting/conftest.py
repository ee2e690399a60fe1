import csv
import io

import joblib
import pytest
from click.testing import CliRunner

from stationbook import bulletins, load
from stationbook.cli import main
from stationbook.models.blend import forecaster


@pytest.fixture(autouse=True)
def quickly(monkeypatch):
    """The networks and the worker processes take seconds; the slow tests ask for them by name."""
    monkeypatch.setattr(bulletins, "forecaster", lambda horizon: forecaster(horizon, networks=0))
    with joblib.parallel_config(backend="sequential"):
        yield


@pytest.fixture(scope="session")
def busan():
    return load("busan", start=2017, end=2022)


@pytest.fixture(scope="session")
def mokpo():
    return load("mokpo", start=2017, end=2022)


@pytest.fixture
def run():
    """Run the command. The result has its CSV as ``rows``."""

    def invoke(*arguments):
        result = CliRunner().invoke(main, ["forecast", *map(str, arguments)])
        result.rows = list(csv.DictReader(io.StringIO(result.stdout)))
        return result

    return invoke
