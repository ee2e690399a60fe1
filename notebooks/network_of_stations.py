# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
#   stationbook:
#     id: network
#     on_request: true
# ---

# %% [markdown]
# # Does the result hold at other stations?
#
# Each of the five studies was made at one place. Its winning model may owe the win to that
# climate, or to those years. The remedy sounds easy: run it at many stations and count. But
# stations differ in how hard they are, their records cover different years, and neighbours live
# through the same weather. Ten of them can be less than ten pieces of evidence.
#
# You will:
#
# 1. choose a test period that a set of stations can share;
# 2. ask two questions at every one of them, with cheap models;
# 3. rank the models and the stations, and see how firm those ranks are;
# 4. measure how much certainty is invented by treating neighbours as independent.
#
# **Time:** about 40 minutes. **Needs:** the pages on
# [baselines and skill](../book/concepts/baselines.md) and on
# [comparing models](../book/concepts/comparing.md).

# %% tags=["parameters"]
station = "busan"  # your own station: a bundled name, a file or a service address
start = ""  # first year or date to read
end = ""  # last year or date to read
drop = []  # variables to leave out
column = []  # names for columns that are not recognised
select = ""  # one station from a file of several
keep = []  # columns to carry that are no standard variable
header = ""  # column names, for a file that has none
encoding = ""  # the encoding of a file whose letters come out wrong
effort = "standard"  # quick, standard or paper
test_year = 0  # first test year; 0 takes the one that the most stations can share
results_folder = ""  # the folder of a run on several stations, to compare its results instead
experiments = []  # which of that folder's results, as in lisbon/day_ahead

# %% tags=["hide-input"]
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from sklearn.compose import ColumnTransformer
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from xgboost import XGBRegressor

from stationbook import load
from stationbook.chapter import Chapter
from stationbook.display import network
from stationbook.display.words import as_text, label, listing, name_of, say
from stationbook.errors import CannotRun, InputError
from stationbook.evaluation.backtest import backtest
from stationbook.evaluation.network import compare_stations, on_shared_period, station_losses
from stationbook.evaluation.splits import Holdout
from stationbook.features.calendar import calendar_terms, season
from stationbook.features.lags import lags
from stationbook.features.rows import usable_predictors
from stationbook.models.baselines import (
    BASELINES,
    Calendar,
    Climatology,
    DampedPersistence,
    Persistence,
)
from stationbook.results import read_predictions, read_scores
from stationbook.stations.bundled import catalogue

chapter = Chapter("network", globals(), needs={"variables": ["tmean"], "years": 5, "step": "day"})
record = chapter.read_station()

# %% [markdown]
# ## One test period for all
#
# The network is the book's bundled stations and your own, which takes the place of any bundled
# one with its name. If you give a `results_folder`, the stations of that run are the network
# instead, nothing is fitted, and your station is only highlighted.
#
# A model tested on calm years at one station and on stormy years at another tells you about the
# years. So all stations are tested on the same five, or fewer if your record is short. A station
# qualifies if it has four fifths of the days in each of them, and as many again in the ten years
# before, which are its training years. Of the periods for which your station qualifies, we take
# the one with the most stations, and then the latest.

# %%
bundled = [] if results_folder else catalogue().index
records = {name: load(name).data for name in bundled} | {record.name: record.data}

days = pd.DataFrame({name: data["tmean"].resample("YS").count() for name, data in records.items()})
days = days.asfreq("YS").fillna(0).rename(index=lambda date: date.year)
test_years = min(5, round(days[record.name].sum() / 365 - 1) // 2)

to_test = days.rolling(test_years).min().shift(1 - test_years)
to_train = days.rolling(10, min_periods=1).sum().shift(1)
qualifies = (to_test >= 0.8 * 365) & (to_train >= 0.8 * 365 * test_years)
possible = qualifies[qualifies[record.name]].sum(axis=1).loc[lambda count: count > 1]

# %% tags=["remove-input"]
if not results_folder:
    if possible.empty:
        raise CannotRun(f"This needs test years that {record.name} shares with a bundled station.")
    if test_year and test_year not in possible:
        raise InputError(f"test_year must be one of {', '.join(map(str, possible.index))}.")

# %%
first = 0 if results_folder else test_year or possible[::-1].idxmax()
members = [] if results_folder else list(qualifies.columns[qualifies.loc[first]])
years = slice(str(first - 10), str(first + test_years - 1))


# %% tags=["remove-input"]
def names(stations):
    return ", ".join(as_text(label(name)) for name in stations) or "none"


if members:
    _, ax = plt.subplots(figsize=(8, 1.2 + 0.25 * len(records)))
    edges = [*days.index, days.index[-1] + 1], np.arange(len(records) + 1) - 0.5
    shades = ax.pcolormesh(*edges, days.T, cmap="Blues", vmin=0, vmax=500)
    ax.axvspan(first, first + test_years, facecolor="none", edgecolor="black", linewidth=2)
    ax.set_yticks(range(len(records)), map(label, days), parse_math=False)
    ax.invert_yaxis()
    ax.grid(False)
    ax.set_xlabel("Year")
    plt.colorbar(shades, label="Days with a temperature").ax.set_ylim(0, 366)
    chapter.figure("records", "The years that each station covers, with the test period boxed.")
    say(
        f"The box is the test period, **{first}–{years.stop}**, which {len(members)} of the "
        f"{len(records)} stations share. Left out: {names(days.columns.drop(members))}. Set "
        "`test_year` to move the box: a later period may say more about today, at the price of "
        "any record that has ended by then."
    )

# %% [markdown]
# ## Two cheap questions
#
# ### Do lag models beat damped persistence?
#
# The Gharbia and Crary studies forecast tomorrow from the last few days' temperatures. The simple
# answer to beat is damped persistence: the normal for the date, plus a share of today's departure
# from normal. We try least squares on eight lags, much as in Gharbia, and then least squares and
# XGBoost with three annual waves added. Nothing is tuned, so no station is favoured.

# %%
trees = chapter.by_effort(quick=50, standard=150, paper=300)
boosted = XGBRegressor(n_estimators=trees, learning_rate=7.5 / trees, max_depth=3, n_jobs=1)
only_lags = ColumnTransformer([("lags", "passthrough", slice(0, 8))])
lag_models = {
    "linear": make_pipeline(only_lags, LinearRegression()),
    "seasonal_linear": LinearRegression(),
    "xgboost": boosted,
}
simple = {
    "persistence": Persistence(),
    "climatology": Climatology(),
    "damped_persistence": DampedPersistence(),
}


def from_lags(data):
    y = data["tmean"]
    X = lags(y, range(1, 9)).join(calendar_terms(y.index, 3))
    return backtest(lag_models, X, y, split=Holdout(first), horizon=1, baselines=simple, n_jobs=1)


# %% [markdown]
# ### Do non-thermal predictors beat the calendar?
#
# The Lisbon, Zonguldak and Keosauqua studies estimate temperature from other weather at the same
# time. We give two models the annual waves and whichever of the day's non-thermal measurements a
# station has, and set them against the waves alone. A station with no such measurement sits this
# question out: scoring it as "no gain" would blame the weather for a missing instrument.

# %%
wanted = ["radiation", "sunshine", "cloud", "humidity", "precipitation", "wind", "pressure"]
weather_models = {"linear": LinearRegression(), "xgboost": boosted}


def from_weather(data, predictors):
    X = data[predictors].join(calendar_terms(data.index, 3))
    rivals = {"baselines": {"calendar": Calendar(3)}, "n_jobs": 1}
    return backtest(weather_models, X, data["tmean"], split=Holdout(first), **rivals)


# %% [markdown]
# Each question becomes one long table of predictions, with a column that names the station, and
# a baseline to measure it against.

# %%
lagged, non_thermal, predictors = {}, {}, {}
for name in members:
    data = records[name].loc[years]
    lagged[name] = from_lags(data)
    predictors[name] = usable_predictors(data, wanted, data["tmean"])
    if predictors[name]:
        non_thermal[name] = from_weather(data, predictors[name])

questions = {}
asked = {"lags": (lagged, "damped_persistence"), "non_thermal": (non_thermal, "calendar")}
for key, (tables, reference) in asked.items():
    if len(tables) > 1:
        questions[key] = pd.concat(tables, names=["station"]).reset_index("station"), reference
    if record.name in tables:
        chapter.keep(**{key: tables[record.name]})

# %% tags=["remove-input"]
if members:
    kinds = pd.Series({name: listing(used) for name, used in predictors.items()})
    say(
        "The non-thermal predictors that are complete enough in these years:\n\n"
        + "\n".join(f"- {names(kind.index)}: {used}." for used, kind in kinds.groupby(kinds))
    )

# %% [markdown]
# ### Or the results of your own run
#
# `stationbook run` takes many stations, and leaves their predictions in one folder. Given that
# folder, we compare the `experiments` that you name, or else those below. Each is taken at its
# shortest horizon and cut to the test dates that the most stations share, and its strongest
# baseline is the reference. Without a folder, the next two cells do nothing.

# %%
usual = ["forecast/own_station", "gharbia/published", "crary/daily_validated"]
usual += ["lisbon/day_ahead", "zonguldak/rolling_non_thermal", "keosauqua/additive"]
chosen, saved_stations, passed_over = [], [], []
if results_folder:
    saved = read_scores(results_folder)
    saved_stations = saved["station"].unique()
    saved = saved[saved["model"].isin(BASELINES)]
    held = list((saved["chapter"] + "/" + saved["experiment"]).unique())
    chosen = list(np.ravel(experiments)) or [key for key in usual if key in held] or held
    if not set(chosen) <= set(held):
        raise InputError(f"experiments must be among those with a baseline: {', '.join(held)}.")

# %%
for key in chosen:
    study, experiment = key.split("/")
    rows = read_predictions(results_folder, study).query("experiment == @experiment")
    for target, table in rows[rows["horizon"] == rows["horizon"].min()].groupby("target"):
        try:
            table = on_shared_period(table)
            mae = station_losses(table).mean().groupby("model").mean()
        except InputError as reason:
            passed_over.append(f"{key} ({target}): {reason}")
        else:
            questions[f"{study}_{experiment}_{target}"] = table, mae.filter(BASELINES).idxmin()

# %% tags=["remove-input"]
if not questions:
    raise CannotRun(" ".join(["This needs results that two stations share.", *passed_over[:1]]))
titles = {"lags": "Lag models", "non_thermal": "Non-thermal predictors"}
for key, (table, _) in questions.items() if results_folder else ():
    study, experiment, target = table[["chapter", "experiment", "target"]].iloc[0]
    titles[key] = as_text(f"{label(study)}, {name_of(experiment)}, {name_of(target)}")
    absent = [name for name in saved_stations if name not in set(table["station"])]
    say(
        f"**{titles[key]}**: {table['station'].nunique()} stations, from "
        f"{table['date'].min():%Y-%m-%d} to {table['date'].max():%Y-%m-%d}. Without such results "
        f"for those dates: {names(absent)}."
    )
for reason in passed_over:
    say(f"Passed over: {as_text(reason)}")

# %% [markdown]
# ## Which model, over the whole network?
#
# Errors in degrees cannot be pooled fairly. A continental winter is harder than a tropical
# island, and would dominate the mean. So at each station we turn a model's MAE into two figures
# that have no unit. Its **skill** is the share of the reference's MAE that it removes:
#
# $$
# \text{skill} = 1 - \frac{\mathrm{MAE}_\text{model}}{\mathrm{MAE}_\text{reference}}.
# $$
#
# Its **rank** is its place among the models there. Skill says how much is gained, and rank how
# consistently. We average both over the stations.
#
# For their uncertainty, we build many other test periods from runs of consecutive dates, drawn
# with replacement, and work everything out again in each. The important step is that **every
# station gets the same dates**. A cold wave that fooled a model across a whole country is then
# drawn, or missed, for the whole country at once.

# %%
resamples = chapter.by_effort(quick=500, standard=2000, paper=10_000)
standings = {
    key: compare_stations(table, reference, resamples=resamples)
    for key, (table, reference) in questions.items()
}
leaders = {key: standings[key].overall.index.drop(questions[key][1])[0] for key in questions}

# %% tags=["remove-input"]
headings = {
    "skill": "Mean skill",
    "skill_lower": "Skill from",
    "skill_upper": "Skill to",
    "rank": "Mean rank",
    "rank_lower": "Rank from",
    "rank_upper": "Rank to",
    "first": "Share of resamples led",
}
say("Dots are the test period itself, and bars hold 95% of the resamples.")
for key, (_, reference) in questions.items():
    overall, leader = standings[key].overall, leaders[key]
    mean, low, high = overall.loc[leader, ["skill", "skill_lower", "skill_upper"]]
    outcome = "beats" if low > 0 else "loses to" if high < 0 else "cannot be told from"
    say(
        f"**{titles[key]}.** Apart from the reference, the best mean rank belongs to "
        f"{name_of(leader)}. Over the network it **{outcome} {name_of(reference)}**: its mean "
        f"skill is {mean:+z.1%} ({low:+z.1%} to {high:+z.1%}). It leads in "
        f"{overall['first'][leader]:.0%} of the resamples"
        + (", so first place is open." if overall["first"].max() < 0.95 else ".")
    )
    network.model_ranks(overall, reference)
    chapter.figure(f"{key}_models", "Each model's mean skill and mean rank, with intervals.")
    chapter.table(overall.rename(columns=headings), f"{key}_models", digits=3)

# %% [markdown]
# A firm rank is not a large gain. A model that is better by a hair everywhere ranks first every
# time, so read the left panel before the right. And the leader was picked on these same days,
# which flatters it a little.
#
# ## Does it hold at each station?
#
# A mean can hide a station where the model does harm. Here is the leading model at every one,
# from the highest skill to the lowest. The right panel shows each station's place in that order,
# and how far it moves between resamples. Where those bars overlap, a league table of stations
# would be ranking luck.

# %% tags=["remove-input"]
for key, (_, reference) in questions.items():
    by_station = standings[key].by_station
    rows = by_station.loc[leaders[key]]
    ours = "Your station is not in this comparison."
    if record.name in rows.index:
        own = rows.loc[record.name]
        unsure = bool(own.place_lower < own.place_upper)
        ours = (
            f"At {names([record.name])}, shaded, the skill is {own.skill:+z.1%} "
            f"({own.skill_lower:+z.1%} to {own.skill_upper:+z.1%}). That is place {own.place:g}"
            + f", or {own.place_lower:g} to {own.place_upper:g} in the resamples" * unsure
            + "."
        )
    say(
        f"**{titles[key]}.** {label(leaders[key])} is clearly better than {name_of(reference)} at "
        f"{(rows.skill_lower > 0).sum()} of {len(rows)} stations, and clearly worse at "
        f"{(rows.skill_upper < 0).sum() or 'none'}. {ours}"
    )
    network.station_skills(by_station, leaders[key], reference, record.name)
    chapter.figure(f"{key}_stations", "The leading model's skill at each station, with intervals.")
    in_degrees = by_station["mae"].unstack("model")[standings[key].overall.index]
    in_degrees.columns = [f"{label(model)}, MAE (°C)" for model in in_degrees]
    ordered = rows["skill"].sort_values(ascending=False).to_frame("Leader's skill")
    chapter.table(ordered.join(in_degrees), f"{key}_stations", digits=3)

# %% [markdown]
# Before you explain a difference between stations by their climates, check what else differs:
# the predictors that each has, and whether its daily mean is measured or is the midpoint of the
# extremes. Remember too that one 95% interval in twenty misses, so in a large network a few
# stations will stand out by chance.
#
# ## How many stations is that, really?
#
# Take the first comparison, and work out for each day how much smaller the leader's error was
# than the reference's. If two stations gain and lose on the same days, the second one tells you
# little that the first had not.

# %%
question = next(iter(questions))
predictions, reference = questions[question]
leader = leaders[question]

loss = station_losses(predictions)
gain = loss[reference] - loss[leader]
alike = gain.corr()

# %% tags=["remove-input"]
n = len(alike)
order = alike.mean().sort_values(ascending=False).index
_, ax = plt.subplots(figsize=(6.5, 5.2))
shades = ax.imshow(alike.loc[order, order], cmap="RdBu_r", vmin=-1, vmax=1)
ticks = range(0, n, 1 + n // 30), [label(name) for name in order[:: 1 + n // 30]]
ax.set_xticks(*ticks, rotation=90, parse_math=False)
ax.set_yticks(*ticks, parse_math=False)
ax.grid(False)
plt.colorbar(shades, label="Correlation of the gains")
chapter.figure("alike", "A heatmap of the correlation between the stations' gains.")
pairs = alike.where(np.triu(np.ones((n, n), bool), 1)).stack().dropna()
say(
    "Red away from the diagonal marks stations that share their luck. The most alike are "
    f"{' and '.join(names([name]) for name in pairs.idxmax())}, with a correlation of "
    f"{pairs.max():.2f}; the mean over all pairs is {pairs.mean():z.2f}."
)

# %% [markdown]
# Now make the mistake on purpose. Resample each station with dates of its own, as if the others
# did not exist, and compare the intervals for the mean skill. The width of an interval shrinks
# with the square root of the amount of independent evidence, so the two widths $w$ tell us how many
# independent stations the network is worth:
#
# $$
# n_\text{effective} = n \left(\frac{w_\text{independent}}{w_\text{shared dates}}\right)^2.
# $$

# %%
apart = compare_stations(predictions, reference, jointly=False, resamples=resamples)
ways = {"Shared dates": standings[question], "As if independent": apart}
intervals = pd.DataFrame({way: found.overall.loc[leader] for way, found in ways.items()}).T
width = intervals["skill_upper"] - intervals["skill_lower"]
effective = len(alike) * (width["As if independent"] / width["Shared dates"]) ** 2

# %% tags=["remove-input"]
shown = intervals.filter(like="skill").rename(columns=headings).rename_axis("Resampling")
chapter.table(shown, "independence", digits=3)
narrower = 1 - width["As if independent"] / width["Shared dates"]
say(
    f"Assuming independence makes the interval {narrower:.0%} too narrow. For this question, "
    f"**{n} stations are worth about {max(effective, 1):.0f}**."
    if narrower > 0.1
    else f"Here the interval is no more than a tenth too narrow, if at all, so for this question "
    f"the {n} stations are close to independent. Neighbours often are not."
)

# %% [markdown]
# The same trap waits in any test that counts stations, such as a sign test on wins or Friedman's
# test on ranks: each takes its rows to be independent.
#
# One limit remains even with shared dates. Our intervals say what other *weather* might have
# done at these stations. They say nothing about other *places*. The bundled stations are those
# that could be shipped with a book, and eight of the twelve are in South Korea. To learn about
# deserts or mountains, you need stations there.
#
# ## Exercises

# %% [markdown] tags=["exercise"] mistake="Averaging the stations' skills, which is the chapter's figure. Pooling averages the errors first and divides once."
# ### 1. Pool the errors instead
#
# `loss[leader]` and `loss[reference]` hold absolute errors, with a column for each station.
# Average each over dates, then over stations, and put the skill from those two numbers in
# `pooled_skill`. Which stations count for more than they did in the mean skill?

# %% tags=["solution", "hide-cell"] answer="pooled_skill"
pooled_skill = 1 - loss[leader].mean().mean() / loss[reference].mean().mean()
hardest = loss[reference].mean().sort_values(ascending=False)
say(
    f"Pooled skill is {pooled_skill:.4f}, against a mean skill of "
    f"{standings[question].overall.skill[leader]:.4f}. Pooling weights a station by its "
    f"reference's error, so {names(hardest.index[:1])} counts "
    f"{hardest.iloc[0] / hardest.iloc[-1]:.1f} times as much as {names(hardest.index[-1:])}."
)

# %% [markdown] tags=["exercise"] mistake="Including the diagonal of ones in the mean correlation, which makes the network look smaller than it is."
# ### 2. Count the stations another way
#
# For $n$ equally noisy stations whose pairs have a mean correlation $r$, theory gives
# $n / (1 + (n - 1)\,r)$ independent ones. Work that out from `alike`, and put it in
# `by_formula`. Why need it not agree with `effective`?

# %% tags=["solution", "hide-cell"] answer="by_formula"
r = np.nanmean(alike.to_numpy()[np.triu_indices(len(alike), 1)])
by_formula = float(len(alike) / (1 + (len(alike) - 1) * r))
say(
    f"The formula gives {by_formula:.1f} and the resamples {effective:.1f}. The formula sees only "
    "what stations share on the same date, and takes them to be equally noisy. Runs of dates also "
    "catch weather that reaches one station a day after another."
)

# %% [markdown] tags=["exercise"] mistake="Choosing the season with the largest gain in degrees, which favours the season with the largest errors. Divide by the reference's MAE in that season."
# ### 3. Does it hold all year?
#
# Group `loss` by `season(loss.index)`. In each season, find the leader's skill at each station
# and average it over the stations. Put the four values, as a Series, in `skill_by_season`.

# %% tags=["solution", "hide-cell"] answer="skill_by_season"
seasonal = loss.groupby(season(loss.index)).mean()
skill_by_season = (1 - seasonal[leader] / seasonal[reference]).mean(axis=1)
say(
    f"Mean skill runs from {skill_by_season.min():+z.1%} in {skill_by_season.idxmin()} to "
    f"{skill_by_season.max():+z.1%} in {skill_by_season.idxmax()}. If a network spans both "
    "hemispheres, these groups of months mix summers with winters."
)

# %% [markdown]
# ## Take-aways
#
# - Compare stations on the same dates, by skill against each one's own baseline. Say which
#   stations were left out, and why.
# - Give a rank with its uncertainty, and with the size of the gain behind it.
# - Neighbours share their weather. Resample dates for all of them together, and add distant
#   stations before you add close ones.
#
# ## Methods for this run

# %% tags=["remove-input"]
chapter.methods(
    (
        "That record served only to highlight a station. Saved predictions were compared for "
        f"{'; '.join(titles[key] for key in questions)}, each on the test dates that the most "
        "stations shared and against its strongest baseline. "
        if results_folder
        else f"With the bundled stations, it made a network of {len(members)} "
        f"({names(members)}), each trained on up to ten years and tested on {first}–{years.stop}. "
        "Daily mean temperature was forecast one day ahead by least squares on eight lags, and by "
        f"least squares and XGBoost ({trees} trees of depth 3) on those lags and three annual "
        "harmonics, against damped persistence. At the "
        f"{len(non_thermal)} stations with non-thermal measurements, it was also estimated from "
        "those of the same day and the harmonics, against the harmonics alone. "
    )
    + "Skill in MAE and the models' ranks were averaged over stations. Their 95% intervals came "
    f"from {resamples:,} circular block-bootstrap resamples that drew the same dates at all "
    "stations."
)

# %% [markdown]
# ## References
#
# - Wilks (1997). Resampling hypothesis tests for autocorrelated fields. *Journal of Climate* 10,
#   65–82.
# - Demšar (2006). Statistical comparisons of classifiers over multiple data sets. *Journal of
#   Machine Learning Research* 7, 1–30.
