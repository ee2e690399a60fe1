# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
#   stationbook:
#     id: your_study
#     on_request: true
# ---

# %% [markdown]
# # Your study: does your model beat the simple answers?
#
# The five studies all went through one test. This chapter is that test with nothing else around
# it, and it is the one to copy: change the features and the models, and every table and sentence
# follows.
#
# You will:
#
# 1. write down what is known at the end of a day;
# 2. fit one model by hand, and then hand the work to `evaluate`;
# 3. read a verdict, and see a leak refused.
#
# **Time:** about 30 minutes. **Needs:** a little pandas and scikit-learn, and the page on
# [baselines and skill](../book/concepts/baselines.md).

# %% tags=["parameters"]
station = "gangneung"  # a bundled name, a file or a service address
start = ""  # first year or date to read
end = ""  # last year or date to read
drop = []  # variables to leave out
column = []  # names for columns that are not recognised
select = ""  # one station from a file of several
keep = []  # columns to carry that are no standard variable
header = ""  # column names, for a file that has none
encoding = ""  # the encoding of a file whose letters come out wrong
effort = "standard"  # quick, standard or paper
target = "tmean"  # the variable to predict
horizons = [1, 3]  # how many days ahead

# %% tags=["hide-input"]
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.linear_model import Ridge
from sklearn.model_selection import TimeSeriesSplit
from sklearn.preprocessing import StandardScaler

from stationbook import InputError, Tuned, evaluate
from stationbook.chapter import Chapter
from stationbook.display.words import as_text, say
from stationbook.features.calendar import calendar_terms
from stationbook.features.rows import usable_predictors

chapter = Chapter("your_study", globals(), needs={"variables": [], "years": 3, "step": "day"})
record = chapter.read_station()

# %% [markdown]
# ## What is known at the end of a day?
#
# Look at the table before modelling it. We take the variables that this record has on most days,
# with any columns named in `keep`.

# %%
y = record.require(target, years=3).data[target]
wanted = ["tmean", "tmin", "tmax", "humidity", "cloud", "pressure", *record.kept]
others = usable_predictors(record.data.drop(columns=target), wanted, y)
chapter.table(record.data[[target, *others]].tail(), "last_days")

# %% [markdown]
# The features are a function of that table, with one rule: **row D holds what is known at the end
# of day D**. Today's value is allowed, and so is a mean of the last week. There is no shifting by
# the horizon here, so the same function serves for tomorrow and for next week.


# %%
def features(data):
    today = data[[target, *others]]
    change = today.diff().add_suffix("_change")
    week = data[target].rolling(7, min_periods=5).mean().rename("last_week")
    return today.join([change, week, calendar_terms(data.index, 2)])


# %% [markdown]
# ## One model, by hand
#
# To predict tomorrow, move each row one day on, so that it stands beside the value that it has to
# predict. Then fit on the first four fifths of the days, and predict the rest.

# %%
rows = features(record.data).shift(1).assign(wanted=y).dropna()
train, test = rows[: len(rows) * 4 // 5], rows[len(rows) * 4 // 5 :]
by_hand = Ridge().fit(train.drop(columns="wanted"), train["wanted"])
errors = by_hand.predict(test.drop(columns="wanted")) - test["wanted"]
print(f"Mean absolute error: {errors.abs().mean():.2f}")

# %% [markdown]
# Is that good? Alone, the number cannot say. It needs the simple answers beside it, on the same
# days, and some idea of how much of the difference is luck.
#
# ## The whole test
#
# A model is anything with `fit` and `predict`. The ridge here chooses its own penalty, on
# [splits](../book/concepts/splitting.md) inside the training years, so the test days play no part.

# %% tags=["models"]
penalties = {"alpha": [0.1, 10, 1000]}
models = {
    "ridge": Tuned(Ridge(), penalties, cv=TimeSeriesSplit(3), transformer=StandardScaler()),
    "gradient_boosting": HistGradientBoostingRegressor(max_depth=4, random_state=0),
}

# %% [markdown]
# `evaluate` shifts the features for each horizon, holds back the last fifth of the record, and
# adds the baselines.

# %%
result = evaluate(models, record, target=target, horizons=horizons, features=features)
chapter.keep(own=result)
result.sample

# %%
chapter.summary(result, "scores")

# %% [markdown]
# **Skill** is the share of the strongest baseline's error that a model removes. A bar that crosses
# zero could be luck; see [comparing models](../book/concepts/comparing.md).

# %%
result.plot("skill")
chapter.figure("skill", f"Each model's skill, with its interval. {result.compare()}")
chapter.verdict(result.verdict)

# %% [markdown]
# Always look at the predictions themselves. A forecast that follows the observations a day late
# has learned little more than persistence.

# %%
result.plot("series")
chapter.figure("series", f"The last days of the test, observed and predicted. {result.compare()}")

# %% [markdown]
# ## What if a feature cheats?
#
# A centred mean looks harmless, but its row D holds tomorrow. Before it fits anything, `evaluate`
# changes the end of the record and sees whether an earlier row moves; see
# [leakage](../book/concepts/leakage.md).


# %%
def leaky(data):
    return features(data).assign(smooth=data[target].rolling(3, center=True).mean())


try:
    evaluate(models, record, target=target, features=leaky)
except InputError as refusal:
    say(as_text(refusal))

# %% [markdown]
# ## Exercises

# %% [markdown] tags=["exercise"]
# ### 1. What would the leak have bought?
#
# Evaluate `{"plain": Ridge()}` on `leaky` one day ahead, for this `target`, with `hindsight=True`.
# Put its skill, as a share, in `leaky_skill`.

# %% tags=["solution", "hide-cell"] answer="leaky_skill"
cheat = evaluate({"plain": Ridge()}, record, target=target, features=leaky, hindsight=True)
leaky_skill = cheat.scores().loc["plain", "skill"]
say(f"The skill is {leaky_skill:.3f}: a mean of three days, less two, gives the third.")


# %% tags=["marking", "remove-cell"]
def wrong_honest_features():
    """That is the skill of the honest `features`. Pass `leaky`."""
    return evaluate({"plain": Ridge()}, record, target=target, features=features).contrast()[
        "skill"
    ]


def right_from_the_errors():
    mae = cheat.scores()["mae"]
    return 1 - mae["plain"] / mae.drop("plain").min()


# %% [markdown] tags=["exercise"]
# ### 2. Skill against what?
#
# Evaluate `{"plain": Ridge()}` on `features` seven days ahead, for this `target`. Put its skill
# against **persistence**, as a share, in `skill_over_persistence`. Why is the summary's lower?

# %% tags=["solution", "hide-cell"] answer="skill_over_persistence"
week_on = evaluate({"plain": Ridge()}, record, target=target, horizons=7, features=features)
skill_over_persistence = week_on.contrast("plain", "persistence")["skill"]
say(f"{as_text(week_on.compare('plain', 'persistence'))} {as_text(week_on.compare('plain'))}")


# %% tags=["marking", "remove-cell"]
def wrong_strongest_baseline():
    """That is the summary's skill, against the strongest baseline. Set it against persistence."""
    row = week_on.scores().loc["plain"]
    return None if row["baseline"] == "persistence" else row["skill"]


def right_from_the_table():
    mae = week_on.scores()["mae"]
    return 1 - mae["plain"] / mae["persistence"]


# %% [markdown]
# ## Take-aways
#
# - Write the features as a function of the record, so that they can be checked.
# - Report skill against the strongest simple answer, with its interval.
# - Each idea that you try on the same test days flatters the best one a little. Keep some years
#   back with `end`, and use them once.
#
# `result.save("paper")` writes the figures and tables for a paper. The
# [manual](../book/manual/evaluate.md) has the other options.
#
# ## Methods for this run

# %%
result.methods
