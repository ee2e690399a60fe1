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
from dataclasses import replace

import numpy as np
import pandas as pd
from sklearn.compose import ColumnTransformer
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from xgboost import XGBRegressor

from stationbook import Holdout, evaluate, load
from stationbook.chapter import Chapter
from stationbook.display import network as draw
from stationbook.display import network_words as words
from stationbook.display.words import Words, as_text, say
from stationbook.evaluation import network
from stationbook.features.calendar import calendar_terms, season
from stationbook.features.lags import lags
from stationbook.features.rows import usable_predictors
from stationbook.models.baselines import Calendar
from stationbook.stations.bundled import catalogue
from stationbook.study.saved_questions import saved_questions

# %%
chapter = Chapter("network", globals(), needs={"variables": ["tmean"], "years": 5, "step": "day"})
record = chapter.read_station()

# %% [markdown]
# ## One test period for all
#
# The network is the book's bundled stations and your own, which takes the place of any bundled
# one with its name. If you give a `results_folder`, the stations of that run are the network
# instead, nothing is fitted, and your station is only highlighted.

# %%
bundled = [] if results_folder else catalogue().index
records = {name: load(name) for name in bundled} | {record.name: record}
days = network.days_by_year({name: each.data["tmean"] for name, each in records.items()})

# %% [markdown]
# A model tested on calm years at one station and on stormy years at another tells you about the
# years. So all stations are tested on the same five, or fewer if your record is short. A station
# qualifies if it has four fifths of the days in each of them, and as many again in the ten years
# before, which are its training years. Of the periods for which your station qualifies, we take
# the one with the most stations, and then the latest. Set `test_year` to move it: a later period
# may say more about today, at the price of any record that has ended by then.

# %%
members = {}
if not results_folder:
    years = network.choose_years(days, record.name, first=test_year)
    for name in years.members:
        members[name] = replace(records[name], data=records[name].data.loc[years.dates])

# %%
if members:
    shared = words.years(days, years)
    draw.records(days, years)
    chapter.figure("records", f"The years that each station covers, with the test boxed. {shared}")
    say(shared)

# %% [markdown]
# ## Two cheap questions
#
# Both are put to the same models. Nothing is tuned, so no station is favoured. Each model is also
# given as many annual waves as the calendar baseline has, so that it knows the time of year.

# %% tags=["models"]
trees = chapter.by_effort(quick=50, standard=150, paper=150)
models = {
    "seasonal_linear": LinearRegression(),
    "xgboost": XGBRegressor(n_estimators=trees, learning_rate=7.5 / trees, max_depth=3, n_jobs=1),
}

# %% [markdown]
# ### Do lag models beat damped persistence?
#
# The Gharbia and Crary studies forecast tomorrow from the last few days' temperatures. The simple
# answer to beat is damped persistence: the normal for the date, plus a share of today's departure
# from normal. Our features are today's temperature and that of the seven days before.

# %%
waves = Calendar().harmonics


def recent_days(data):
    return lags(data["tmean"], range(8)).join(calendar_terms(data.index, waves))


# %% [markdown]
# We add least squares on those lags alone, without the waves, much as in Gharbia.

# %%
only_lags = ColumnTransformer([("lags", "passthrough", slice(0, -2 * waves))])
lag_models = {"linear": make_pipeline(only_lags, LinearRegression())} | models
lagged = {
    name: evaluate(lag_models, each, features=recent_days, split=Holdout(years.first), n_jobs=1)
    for name, each in members.items()
}

# %% [markdown]
# ### Do non-thermal predictors beat the calendar?
#
# The Lisbon, Zonguldak and Keosauqua studies estimate temperature from other weather at the same
# time, which is a horizon of 0. We give the models whichever of the day's non-thermal measurements
# a station has, and set them against the waves alone. A station with no such measurement sits this
# question out: scoring it as "no gain" would blame the weather for a missing instrument.
# The two persistence baselines are scored too, though they know what these models do not:
# yesterday's temperature.

# %%
wanted = ["radiation", "sunshine", "cloud", "humidity", "precipitation", "wind", "pressure"]
usable = {
    name: usable_predictors(each.data, wanted, each.data["tmean"]) for name, each in members.items()
}
if usable:
    say(words.predictors(usable))


# %%
def from_weather(name):
    def weather(data):
        return data[usable[name]].join(calendar_terms(data.index, waves))

    split = Holdout(years.first)
    return evaluate(models, members[name], horizons=0, features=weather, split=split, n_jobs=1)


non_thermal = {name: from_weather(name) for name in members if usable[name]}

# %% [markdown]
# Each question becomes one long table of predictions, with a column that names the station, and
# a baseline to measure it against, its **reference**.

# %%
asked = {
    "lags": ("Lag models", lagged, "damped_persistence"),
    "non_thermal": ("Non-thermal predictors", non_thermal, "calendar"),
}

# %%
questions = {}
for key, (title, results, reference) in asked.items():
    if len(results) > 1:
        tables = [each.predictions.assign(station=name) for name, each in results.items()]
        questions[key] = network.Question(title, pd.concat(tables), reference)
    if record.name in results:
        chapter.keep(**{key: results[record.name]})

# %% [markdown]
# ### Or the results of your own run
#
# `stationbook run` takes many stations, and leaves their predictions in one folder. Given that
# folder, we compare the `experiments` that you name, or else those below. Each is taken at its
# shortest horizon and cut to the test dates that the most stations share, and its strongest
# baseline is the reference. Without a folder, the next cell does nothing.

# %%
usual = ["forecast/own_station", "gharbia/published", "crary/daily_validated"]
usual += ["lisbon/day_ahead", "zonguldak/rolling_non_thermal", "keosauqua/additive"]
if results_folder:
    questions, notes = saved_questions(results_folder, experiments, usual)
    say(Words("\n\n".join(notes)))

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
# Its **rank** is its place among the models and baselines there. Skill says how much is gained,
# and rank how consistently. We average both over the stations, and call the model with the best
# mean rank the **leader**.
#
# For their uncertainty, we build many other test periods from runs of consecutive dates, drawn
# with replacement, and work everything out again in each. The important step is that **every
# station gets the same dates**. A cold wave that fooled a model across a whole country is then
# drawn, or missed, for the whole country at once.

# %%
resamples = chapter.by_effort(quick=500, standard=2000, paper=10_000)
standings = {
    key: network.compare_stations(each.predictions, each.reference, resamples=resamples)
    for key, each in questions.items()
}

# %% [markdown]
# Dots are the test period itself, and bars hold 95% of the resamples.

# %%
for key, question in questions.items():
    verdict = words.overall(question, standings[key])
    chapter.verdict(verdict)
    draw.model_ranks(standings[key].overall, question.reference)
    chapter.figure(f"{key}_models", f"Each model's mean skill and mean rank. {verdict}")
    chapter.table(words.labelled(standings[key].overall), f"{key}_models", digits=1)

# %% [markdown]
# A firm rank is not a large gain. A model that is better by a hair everywhere ranks first every
# time, so read the left panel before the right. And the leader was picked on these same days,
# which flatters it a little.
#
# ## Does it hold at each station?
#
# A mean can hide a station where the model does harm. Here is the leading model at every one,
# from the highest skill to the lowest, with yours shaded. The right panel shows each station's
# place in that order, and how far it moves between resamples. Where those bars overlap, a league
# table of stations would be ranking luck.

# %%
for key, question in questions.items():
    found = standings[key]
    verdict = words.at_each(question, found, record.name)
    chapter.verdict(verdict)
    draw.station_skills(found.by_station, found.leader, question.reference, record.name)
    chapter.figure(f"{key}_stations", f"The leader's skill at each station. {verdict}")
    chapter.table(words.by_station(found), f"{key}_stations")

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
first = next(iter(questions))
_, predictions, reference = questions[first]
leader = standings[first].leader
loss = network.station_losses(predictions)
gain = loss[reference] - loss[leader]
alike = gain.corr()

# %% [markdown]
# Red away from the diagonal marks stations that share their luck.

# %%
draw.correlations(alike)
chapter.figure("alike", f"The correlations between the stations' gains. {words.alike(alike)}")
say(words.alike(alike))

# %% [markdown]
# Now make the mistake on purpose. Resample each station with dates of its own, as if the others
# did not exist, and compare the intervals for the mean skill.

# %%
apart = network.compare_stations(predictions, reference, jointly=False, resamples=resamples)
ways = {"Shared dates": standings[first], "As if independent": apart}
intervals = pd.DataFrame({way: found.overall.loc[leader] for way, found in ways.items()}).T
intervals = intervals.filter(like="skill").rename_axis("Resampling")
chapter.table(words.labelled(intervals), "independence")

# %% [markdown]
# The width of an interval shrinks with the square root of the amount of independent evidence. So
# the two widths $w$ tell us how many independent stations the network is worth:
#
# $$
# n_\text{effective} = n \left(\frac{w_\text{independent}}{w_\text{shared dates}}\right)^2.
# $$
#
# Both widths come from a few dozen runs of dates, and other years would give other widths. So
# `effective` is only a rough figure, and we report a range, which holds the true number
# more than nine times in ten.

# %%
width = intervals["skill_upper"] - intervals["skill_lower"]
effective = len(alike) * (width["As if independent"] / width["Shared dates"]) ** 2
fewest, most = network.effective_stations(loss, leader, reference)
chapter.verdict(words.worth(len(alike), fewest, most))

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

# %% [markdown] tags=["exercise"]
# ### 1. Pool the errors instead
#
# `loss[leader]` and `loss[reference]` hold absolute errors, with a column for each station.
# Average each over dates, then over stations, and put the skill from those two numbers, as a
# fraction, in `skill_of_pool`. Which stations count for more than they did in the mean skill?

# %% tags=["solution", "hide-cell"] answer="skill_of_pool"
skill_of_pool = 1 - loss[leader].mean().mean() / loss[reference].mean().mean()
weight = loss[reference].mean()
say(
    f"Pooled skill is {skill_of_pool:.4f}, against a mean skill of "
    f"{intervals['skill'].iloc[0]:.4f}. Pooling weights a station by its reference's error, so "
    f"{as_text(weight.idxmax())} counts {weight.max() / weight.min():.1f} times as much as "
    f"{as_text(weight.idxmin())}."
)


# %% tags=["marking", "remove-cell"]
def wrong_mean_of_skills():
    """That is the mean of the stations' skills. Pooling averages the errors, and divides once."""
    return (1 - loss[leader].mean() / loss[reference].mean()).mean()


def right_from_the_gains():
    return gain.mean().sum() / loss[reference].mean().sum()


# %% [markdown] tags=["exercise"]
# ### 2. Count the stations another way
#
# For $n$ equally noisy stations whose pairs have a mean correlation $r$, theory gives
# $n / (1 + (n - 1)\,r)$ independent ones. Work that out from `alike`, and put it in
# `stations_by_formula`. Why need it not agree with `effective`?

# %% tags=["solution", "hide-cell"] answer="stations_by_formula"
n = len(alike)
r = alike.to_numpy()[np.triu_indices(n, 1)].mean()
stations_by_formula = float(n / (1 + (n - 1) * r))
say(
    f"The formula gives {stations_by_formula:.1f} and the resamples {effective:.1f}. The formula "
    "sees only what stations share on the same date, and takes them to be equally noisy. Runs of "
    "dates also catch weather that reaches one station a day after another."
)


# %% tags=["marking", "remove-cell"]
def wrong_with_the_diagonal():
    """The mean correlation includes the diagonal of ones, which are no pairs of stations."""
    return n / (1 + (n - 1) * alike.mean(axis=None))


def right_from_the_sum():
    return n**2 / alike.sum().sum()


# %% [markdown] tags=["exercise"]
# ### 3. Does it hold all year?
#
# Group `loss` by `season(loss.index)`. In each season, find the leader's skill at each station, as
# a fraction, and average it over the stations. Put the values, as a Series, in `seasonal_skill`.

# %% tags=["solution", "hide-cell"] answer="seasonal_skill"
seasonal = loss.groupby(season(loss.index)).mean()
seasonal_skill = (1 - seasonal[leader] / seasonal[reference]).mean(axis=1)
say(
    f"Mean skill runs from {seasonal_skill.min():+z.1%} in {seasonal_skill.idxmin()} to "
    f"{seasonal_skill.max():+z.1%} in {seasonal_skill.idxmax()}. If a network spans both "
    "hemispheres, these groups of months mix summers with winters."
)


# %% tags=["marking", "remove-cell"]
def wrong_gain_in_degrees():
    """Those are gains in degrees. Divide each by the reference's MAE in that season."""
    return gain.groupby(season(gain.index)).mean().mean(axis=1)


def right_from_the_gains_by_season():
    return (gain.groupby(season(gain.index)).mean() / seasonal[reference]).mean(axis=1)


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
if results_folder:
    done = f"That record only highlighted a station. Saved results were compared. {' '.join(notes)}"
else:
    ran = lagged[record.name]
    settings = "; ".join(f"{name}, {what}" for name, what in ran.settings.iloc[:, 0].items())
    done = (
        f"With the bundled stations it made a network of {len(members)}, each trained on up to ten "
        f"years and tested on {years.first}–{years.last}. Daily mean temperature was forecast a "
        f"day ahead from {len(ran.features) - 2 * waves} lags and {waves} annual waves. At the "
        f"{len(non_thermal)} stations with non-thermal measurements, it was also estimated from "
        f"those of the same day and the waves. The models were: {settings}."
    )
chapter.methods(
    f"{as_text(done)} Skill in MAE and ranks were averaged over stations. Their 95% intervals came "
    f"from {resamples:,} block-bootstrap resamples that drew the same dates at all stations."
)

# %% [markdown]
# ## References
#
# - Wilks (1997). Resampling hypothesis tests for autocorrelated fields. *Journal of Climate* 10,
#   65–82.
# - Demšar (2006). Statistical comparisons of classifiers over multiple data sets. *Journal of
#   Machine Learning Research* 7, 1–30.
