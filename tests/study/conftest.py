import pytest

import stationbook


@pytest.fixture(scope="session")
def record():
    return stationbook.load("busan", start=2008, end=2017)
