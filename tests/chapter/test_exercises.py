import numpy as np
import pandas as pd
import pytest

from stationbook.chapter.exercises import agrees

TABLE = pd.Series({"a": 1.0, "b": 2.0})


@pytest.mark.parametrize(
    ("given", "expected", "right"),
    [
        (1.23, 1.2345, True),
        (1.25, 1.2345, False),
        ("1.2345", 1.2345, False),
        (pd.Series([1.2345]), 1.2345, False),
        (546, 546, True),
        (545, 546, False),
        (np.array([546, 546]), 546, False),
        (" Ridge", "ridge", True),
        (0, "ridge", False),
        ((1, 3), [1, 3], True),
        ([1], [1, 3], False),
        (1, [1], False),
        ({"b": 2, "a": 1}, TABLE, True),
        (TABLE.iloc[:1], TABLE, False),
        (TABLE + 1, TABLE, False),
    ],
)
def test_answers_are_told_apart(given, expected, right):
    assert agrees(given, expected) is right
