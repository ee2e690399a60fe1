import json

import jupytext
import numpy as np
import pandas as pd
import pytest

from stationbook.chapter.answers import agrees, plain
from stationbook.chapter.exercises import Exercise, Marker, exercises_in, faults, verdict
from stationbook.chapter.replay import Worked, replay

TABLE = pd.Series({"a": 1.0, "b": 2.0})
EXERCISE = Exercise("x", "", "", "", 1e-4)
CHAPTER = '''
# %% tags=["parameters"]
days = 3

# %%
import pandas as pd
from stationbook.chapter.exercises import show_empty
%config InteractiveShell.cache_size = 0
y = pd.Series([1.0, 4.0, 2.0, 8.0, 3.0])

# %% [markdown]
# ## Dew

# %%
show_empty("No dew point.")

# %% [markdown] tags=["exercise"]
# ### 1. A mean

# %% tags=["solution"] answer="mean"
first = y.head(days)
mean = first.mean()

# %% tags=["marking"]
def wrong_all_days():
    """Every day
    was used."""
    return y.mean()

def right_by_hand():
    return first.sum() / days

# %% tags=["solution"] answer="borrowed"
borrowed = first.max()

# %% tags=["solution"] answer="largest"
largest = y.max()

# %% tags=["marking"]
def wrong_harmless():
    """It changes nothing."""
    return y.abs().max()

def right_but_not():
    return y.min()
'''
CELLS = jupytext.reads(CHAPTER, "py:percent").cells


@pytest.mark.parametrize(
    ("given", "expected", "right"),
    [
        (1.23, 1.2345, True),
        (np.float32(1.2345), 1.2345, True),
        (1.5, 1.5012, True),
        (1.2361, 1.2345, False),
        (1.2, 1.2345, False),
        ("1.2345", 1.2345, False),
        (pd.Series([1.2345]), 1.2345, False),
        (np.array(546), 546, True),
        (546.0, np.int64(546), True),
        (0.1 * 3 / 0.1, 3, True),
        (545, 546, False),
        (float("inf"), 546, False),
        (pd.Series([2.5], [7.0]), pd.Series([2.5], [7]), True),
        (pd.Series([9.0, 1.0, 2.0], ["a", "a", "b"]), TABLE, False),
        (True, 1, False),
        (np.array([546, 546]), 546, False),
        (" Ridge", "ridge", True),
        (0, "ridge", False),
        ("2020-01-05", pd.Timestamp("2020-01-05"), True),
        (np.datetime64("2020-01-05", "ns"), pd.Timestamp("2020-01-05"), True),
        ((3, 1), [1, 3], True),
        ({"lag10", "lag2"}, pd.Index(["lag2", "lag10"]), True),
        ([3, 1], (1, 3), False),
        ([1], [1, 3], False),
        (1, [1], False),
        ({"b": 2, "a": 1}, TABLE, True),
        (TABLE.iloc[:1], TABLE, False),
        (TABLE + 1, TABLE, False),
        (TABLE.to_frame("c")[::-1], TABLE.to_frame("c"), True),
        (TABLE.to_frame("c"), TABLE, False),
    ],
)
def test_answers_are_told_apart(given, expected, right):
    assert agrees(plain(given), plain(expected)) is right


@pytest.mark.parametrize(
    ("given", "words"),
    [
        (0.4567, "**Right."),
        (0.46, "three significant figures"),
        (0.457, "cannot be told from"),
        (0.45712, "The wrong days."),
        (0.8123, "Another slip."),
        (0.459, "only 0.50% too high"),
        (0.45658, "to three figures. Beyond"),
        (0.45691, "only 0.05% too high"),
        (0.81, "Another slip."),
        (45.67, "not a percentage"),
        (-0.4567, "the sign"),
        (float("nan"), "It is NaN"),
        ({"linear": 0.4567}, "should be a single number, but it holds a Series"),
    ],
)
def test_a_wrong_shape_too_few_digits_and_a_wrong_value_get_their_own_words(given, words):
    worked = Worked(0.4567, mistakes={"The wrong days.": 0.45712, "Another slip.": 0.8123})
    assert words in verdict(EXERCISE, worked, given)


def test_any_rounding_to_three_figures_passes_and_a_thousandth_off_does_not():
    random = np.random.default_rng(0)
    for right in (random.normal(size=300) * 10.0 ** random.integers(-3, 5, 300)).tolist():
        assert agrees(float(f"{right:.{random.integers(3, 9)}g}"), right)
        assert not agrees(right * 1.001, right)


def test_the_replay_finds_what_is_empty_and_what_an_author_should_mend(tmp_path):
    result, exercises = replay(CELLS, {"days": 2}, tmp_path), exercises_in(CELLS)
    assert result.empty_sections == {"Dew": "No dew point."}
    assert result.exercises["mean"].answer == 2.5
    assert result.exercises["mean"].mistakes == {"Every day was used.": 3.6}
    assert exercises["mean"].mistakes == ["Every day was used."]
    found = {name: faults(exercises[name], worked) for name, worked in result.exercises.items()}
    assert found["mean"] == []
    assert "'first' is not defined" in found["borrowed"][0]
    assert "right_but_not" in found["largest"][0] and "is not named" in found["largest"][1]


def test_nothing_that_a_student_does_reaches_the_right_answer(tmp_path, monkeypatch):
    class Awkward:
        def __str__(self):
            raise RuntimeError("no")

    (tmp_path / "checks.json").write_text(json.dumps(CELLS), encoding="utf-8")
    (tmp_path / "random.py").write_text("raise SystemExit(1)", encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    names = {"y": None, "pd": 0, "days": 5}
    marker = Marker("mine", {"days": 2}, names)
    assert "beside the `checks` folder" in marker.mark("mean")
    marker.use("checks.json")
    monkeypatch.chdir(tmp_path.parent)
    monkeypatch.setattr(pd.Series, "mean", lambda self: 0)
    assert marker.mark("mean").startswith("**Not answered yet")
    for given, words in [(2.5, "**Right."), (3.6, "Every day was"), (Awkward(), "**Not checked")]:
        names["mean"] = given
        assert words in marker.mark("mean")
    assert "is gone" in marker.mark("older") and '"mean"' in marker.mark(2.5)
    names["mean"] = max
    assert "brackets" in marker.mark("mean")


def test_a_mistake_without_a_sentence_is_a_fault():
    exercise = Exercise("x", "", "", "def wrong_median(): return 2.0", 1e-4)
    worked = Worked(1.0, mistakes={"wrong_median": 2.0}, other_ways={"right_too": 1.0})
    assert faults(exercise, worked) == [
        "wrong_median needs a docstring, which is what the student is told."
    ]
