# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
#   stationbook:
#     id: explore
# ---

# %% [markdown]
# # What is in this record, and how hard is it to predict?
#
# A weather station's record is made by instruments that break, people who go on holiday and
# computers that write −999 when they mean "I don't know". It also has a structure that you can
# learn before fitting any model: a cycle of seasons, a slow drift, and weather that remembers
# the last few days. That structure decides what a good score is, and every later chapter leans
# on it.
#
# You will:
#
# 1. find the record's gaps, its impossible values and its breaks;
# 2. describe its climate: the normal, the trends, and its frost days and warm days;
# 3. measure how long an anomaly lasts;
# 4. score the simple forecasts that any model has to beat.
#
# One year of record is enough to begin. A section that needs more says so, and is left out.
#
# **Time:** about 45 minutes. **Needs:** a little pandas.

# %% tags=["parameters"]
station = "busan"  # a bundled name, a file or a service address
start = ""  # first year or date to read
end = ""  # last year or date to read
drop = []  # variables to leave out
column = []  # names for columns that are not recognised
select = ""  # one station from a file of several
keep = []  # columns to carry that are no standard variable
header = ""  # column names, for a file that has none
encoding = ""  # the encoding of a file whose letters come out wrong
effort = "standard"  # quick, standard or paper; this chapter is the same at each
neighbours = []  # stations to look for breaks against; "nearby" gives a bundled station's own
normal_years = [1991, 2020]  # the first and last year of the normal
frost_below = 0.0  # a frost day's minimum is below this, in °C
warm_above = 25.0  # a warm day's maximum is above this, in °C
test_start = ""  # first test date; by default the last quarter of the record is tested

# %% tags=["hide-input"]
import numpy as np
import pandas as pd

from stationbook import Holdout, evaluate
from stationbook.chapter import Chapter
from stationbook.display import climate as draw
from stationbook.display import climate_words as words
from stationbook.display.words import as_text, name_of, say
from stationbook.evaluation.significance import FEWEST_DATES
from stationbook.evaluation.trends import trend, trends
from stationbook.features.lags import autocorrelation
from stationbook.features.rows import study_period
from stationbook.models.baselines import Climatology
from stationbook.stations import climate
from stationbook.stations.breaks import find_breaks
from stationbook.stations.variables import variable

# %%
chapter = Chapter(
    "explore", globals(), needs={"variables": [["tmean", "tmax", "tmin"]], "years": 1}
)
record = chapter.read_station()

# %% [markdown]
# ## What was measured, and when?
#
# `record.data` is an ordinary pandas table in standard units. It has a row for every date from
# the first to the last, whether or not the file did. That matters: a date that is simply absent
# from a file escapes every count of missing values, and makes "the previous row" mean something
# other than "yesterday".
#
# We study the mean temperature, or the maximum or minimum if that is all there is.

# %%
data, step = record.data, record.step
temperatures = [name for name in ("tmean", "tmax", "tmin") if name in data]
target = temperatures[0]
y = data[target]

# %%
coverage = record.coverage().rename(columns={"percent": "Present (%)"})
coverage.insert(0, "unit", [variable(name).unit for name in coverage.index])
chapter.table(coverage, "coverage", digits=1)

# %% [markdown]
# A percentage does not say *where* the gaps are. One day lost in every ten is a nuisance, while
# three years lost together is a different record. So we mark every missing value, in orange. Marks
# that line up are dates on which the file has nothing at all: the station may have been silent, or
# the row lost on its way to us.

# %%
gaps = words.gaps(record, target)
draw.coverage(data)
chapter.figure("coverage", f"A band for each variable, marked where a value is missing. {gaps}")
say(gaps)

# %% [markdown]
# ### What was changed on the way in?
#
# Loading a station checks it. A value is **masked**, which means set to missing and listed, when
# it cannot be true: a minimum above its maximum, say, or a sensor that repeats one reading for
# weeks. A heat wave is kept, since it is the very thing that a forecast is wanted for. Nothing is
# filled in. [The checks](../book/manual/checks.md) are listed in the manual.

# %%
say(words.masked(record))
masked = record.masked.groupby(["variable", "reason"])["date"].agg(["size", "min", "max"])
if len(masked):
    chapter.table(masked.set_axis(["values", "first", "last"], axis=1), "masked")
if record.notes:
    say("The notes on this record:\n\n" + "\n".join(f"- {as_text(n)}" for n in record.notes))

# %% [markdown]
# ### Did the station change?
#
# A move, a new screen or a new instrument can shift every later value. Each of them looks
# plausible, so no check on single values sees such a **break**. We look for lasting steps in the
# monthly values, against the station's other instruments and its own past. That finds only large
# ones. With `neighbours`, the weather that they share cancels, and smaller steps show.

# %%
nearby = chapter.read_neighbours()
breaks = find_breaks(record, nearby)
changes = words.breaks(breaks, record)
say(changes)

# %%
if len(breaks):
    draw.breaks(breaks, data)
    chapter.figure("breaks", f"Monthly anomalies, and their mean between breaks. {changes}")
    chapter.table(breaks.rename(columns={"score": "Standard errors"}), "breaks", digits=1)

# %% [markdown]
# No value is changed for a break. Only the station's history can confirm one, and setting `start`
# to a later date is the simplest cure.
#
# ## What is normal here?
#
# A **normal** is a mean over 30 agreed years, at present 1991–2020. The World Meteorological
# Organization asks that each month be complete in at least 24 of them. A record that falls short
# gets an *average* of its own last 30 years or fewer, and is labelled so.

# %%
months = climate.by_month(record)
base = climate.base_period(months[target], normal_years)
normals = climate.monthly_normals(months.loc[base.dates], target)
usual = words.normals(normals, target, base, record.monthly_extremes)
say(usual)
chapter.table(words.with_units(normals, record), "normals", digits=1)

# %% [markdown]
# Day by day, the normal is the **climatology**. A calendar day has only one value a year, so its
# mean would be jumpy, and we pool the 21 days around it. An **anomaly** is a value less its
# climatology: how much warmer or colder it was than usual. That is the weather, the part that a
# calendar cannot predict.

# %%
known = y.loc[base.dates].dropna()
climatology = Climatology(window=21).fit(known.to_frame(), known)
normal = pd.Series(climatology.predict(y.to_frame()), y.index)
anomaly = y - normal

# %% [markdown]
# The anomalies' 10th and 90th percentiles make an **envelope** round the normal, which needs five
# years. In an ordinary year, one value in ten lies above it and one below. The record's last twelve
# months are drawn on top, and the normal precipitation beneath if there is any.

# %%
envelope = climate.envelope(anomaly.loc[base.dates], percentiles=[10, 90], window=21)
draw.annual_cycle(y, normal, envelope, normals, base, step)
chapter.figure("annual_cycle", f"The normal and the last twelve months, through the year. {usual}")
say(words.last_year(anomaly, envelope, step))

# %% [markdown]
# ## Is it changing?
#
# A trend needs ten years. We take the mean of each year, and of each season, and fit a straight
# line by least squares. Warm years tend to come in runs, and a run can pass for a trend. So the
# interval allows for a correlation between one year and the next, and for how little a short
# record can say about that correlation.

# %%
yearly = climate.yearly_means(months[temperatures])
slopes = trends(yearly)
warming = words.yearly_trend(slopes, target, breaks)

# %%
annual = yearly[target, "Year"] - normals.at["Year", target]
if annual.count() > 1:
    draw.yearly_anomalies(annual, base, trend(annual))
    chapter.figure("anomalies", f"Each year's anomaly as a bar. {warming}")

# %%
if slopes.empty:
    chapter.empty(warming)
else:
    by_season = words.seasonal_trends(slopes)
    say(f"**{warming}** {by_season}")
    draw.trends(slopes)
    chapter.figure("trends", f"Trends with their 95% intervals. {by_season}")
    chapter.table(slopes.rename(columns={"slope": "°C a decade"}), "trends")

# %% [markdown]
# "No clear change" is not "no change": read how wide the interval is. And one season can have a
# clear trend, and another none, though their intervals overlap too much for the two to differ.
#
# A trend at one station is not by itself a trend in the climate, since a break or a growing town
# can add one. Whatever its cause, it matters to a model. Trained on early years and tested on late
# ones, it will be biased unless something tells it the level of the present.
#
# ### Frost days and warm days
#
# A farmer feels a change of climate as a change in the number of days beyond a threshold. A
# missing day might have been one of them, so a year is counted only if it lacks no more than 15
# days, and no more than 3 of any month. In the tropics, raise `warm_above`.

# %%
extremes = data.reindex(columns=["tmin", "tmax"])
frost = climate.days_a_year(extremes["tmin"], below=frost_below)
warm = climate.days_a_year(extremes["tmax"], above=warm_above)
kinds = {
    f"Frost days (below {frost_below:g} °C)": frost,
    f"Warm days (above {warm_above:g} °C)": warm,
}
counts = pd.DataFrame(kinds).dropna(axis="columns", how="all")

# %% [markdown]
# A count that is the same nearly every year, such as none, has no trend worth fitting.

# %%
count_slopes = trends(counts.loc[:, counts.nunique() >= 5])
days = words.day_counts(counts, count_slopes, data.index)

# %%
if counts.empty:
    chapter.empty("Counting days needs a complete calendar year of daily minima or maxima.")
else:
    say(days)
if len(counts) > 1:
    draw.day_counts(counts, count_slopes)
    chapter.figure("day_counts", f"The counts, year by year. {days}")

# %% tags=["hide-cell"]
if len(counts):
    chapter.table(counts, "day_counts", digits=0)

# %% [markdown]
# ## How long does the weather remember?
#
# The **autocorrelation** at lag $k$ is the correlation between a value and the one $k$ steps
# before it. We compute it for the temperatures and again for the anomalies; the gap between the
# two is the annual cycle. The **partial** autocorrelation asks what lag $k$ adds once all the
# shorter lags are known, and the grey band is what pure noise would give.
#
# From here on we need two years: within one, the weather cannot be told from the seasons.

# %%
two_years = coverage.at[target, "years"] >= 1.96
longest = {"day": 30, "week": 12, "month": 6}[step]
raw, memory = autocorrelation(y, longest), autocorrelation(anomaly, longest)
lasting = words.memory(memory, 1 - anomaly.var() / y.var(), step)

# %%
if two_years:
    draw.correlograms(raw, memory, step)
    chapter.figure("autocorrelation", f"Autocorrelation by lag. {lasting}")
    say(lasting)
else:
    chapter.empty("Telling the weather from the seasons needs two years.")

# %% [markdown]
# ## The baselines to beat
#
# The cycle and the memory each suggest a forecast. **Climatology** and the **calendar** say that
# it will be as usual for the date. **Persistence** says that it will be as it last was. **Damped
# persistence** takes climatology and adds the part of the last anomaly that usually survives. They
# are explained under [baselines and skill](../book/concepts/baselines.md).
#
# We fit them on the first three quarters of the record and test them on the rest, at each horizon
# that leaves ten dates to test.

# %%
period = study_period(y, test_start=test_start)
split = Holdout(period.test_start)
wanted = {"day": [1, 2, 3, 5, 7, 10, 14], "week": [1, 2, 3, 4], "month": [1, 2, 3]}[step]
horizons = [h for h in wanted if y.diff(h).loc[period.test_start :].count() >= FEWEST_DATES]
can_test = two_years and 1 in horizons
too_short = f"Scoring a forecast needs two years of record, and {FEWEST_DATES} dates to test."

# %% [markdown]
# `evaluate` is the test that every model in this book goes through. It always adds the baselines,
# so with no model it scores them alone. Its `predictions` are one long table, with a row for each
# model, horizon and test date.

# %%
if can_test:
    test = {"target": target, "features": [target], "split": split, "n_jobs": 1}
    result = evaluate({}, record, horizons=horizons, **test)
    chapter.keep(baselines=result)
    next_step = result.predictions.query("horizon == 1")
    scores = result.scores(horizon=1)
    chapter.table(scores[["n", "mae", "rmse", "r2", "bias"]], "baselines")
else:
    chapter.empty(too_short)

# %% [markdown]
# Those are the scores one step ahead. Bias is the mean of predicted less observed, so a negative
# bias in climatology means that the test years were warmer than the training years. Now let the
# forecast look further ahead.

# %%
if can_test:
    to_beat = words.to_beat(result.summary["mae"], step)
    result.plot("errors")
    chapter.figure("baselines", f"The MAE of each baseline against the horizon. {to_beat}")
    say(f"{to_beat} {as_text(result.compare(*scores.index[:2], horizon=1))}")

# %% [markdown]
# A small lead can be luck, and errors come in spells, which makes luck last longer than a simple
# test assumes. [Comparing models](../book/concepts/comparing.md) explains how this book decides.
#
# ## Exercises

# %% [markdown] tags=["exercise"]
# ### 1. When is persistence at its worst?
#
# From `next_step`, work out the MAE of persistence in each calendar month, all Januaries together.
# Put the largest of the twelve in `worst_month_mae`. Is it the month in which the anomalies vary
# most?

# %% tags=["solution", "hide-cell"] answer="worst_month_mae"
if can_test:
    rows = next_step.query("model == 'persistence'")
    errors, month = rows["predicted"] - rows["observed"], rows["date"].dt.month_name()
    monthly = errors.abs().groupby(month).mean()
    worst_month_mae = monthly.max()
    say(
        f"Persistence is worst in {monthly.idxmax()}, with an MAE of {worst_month_mae:.2f} °C, and "
        f"best in {monthly.idxmin()}, with {monthly.min():.2f} °C. Anomalies vary most in "
        f"{anomaly.groupby(y.index.month_name()).std().idxmax()}."
    )
else:
    chapter.empty(too_short)


# %% tags=["marking", "remove-cell"]
def wrong_signed_errors():
    """The errors kept their signs, so warm and cold misses cancelled. Take their sizes first."""
    # From one month to the next, the season gives all of a month's errors one sign.
    return None if step == "month" else errors.groupby(month).mean().max()


def wrong_every_model():
    """That mixes the rows of all the baselines. Keep only those of persistence."""
    misses = (next_step["predicted"] - next_step["observed"]).abs()
    return misses.groupby(next_step["date"].dt.month).mean().max()


def right_from_the_record():
    misses = y.diff().abs().loc[period.test_start :]
    return misses.groupby(misses.index.month).mean().max()


# %% [markdown] tags=["exercise"]
# ### 2. Predict a score without running the model
#
# If anomalies have a standard deviation $\sigma$ and a lag-1 autocorrelation $r$, damped
# persistence should have an RMSE of $\sigma\sqrt{1 - r^2}$. Work that out from `anomaly.std()` and
# `memory`, put it in `rmse_by_formula`, and compare it with the table.

# %% tags=["solution", "hide-cell"] answer="rmse_by_formula"
if can_test:
    rmse_by_formula = anomaly.std() * np.sqrt(1 - memory.at[1, "acf"] ** 2)
    say(
        f"The formula gives {rmse_by_formula:.2f} °C and the test gave "
        f"{scores.at['damped_persistence', 'rmse']:.2f} °C. The formula describes the whole "
        "record, while the test was on years that the baseline had not seen."
    )
else:
    chapter.empty(too_short)


# %% tags=["marking", "remove-cell"]
def wrong_raw_autocorrelation():
    """That autocorrelation is the temperatures', which is mostly the annual cycle. Use `memory`."""
    return anomaly.std() * np.sqrt(1 - raw.at[1, "acf"] ** 2)


def right_from_the_variance():
    return (anomaly.var() * (1 - memory["acf"].iloc[0] ** 2)) ** 0.5


# %% [markdown] tags=["exercise"]
# ### 3. Does a trend help climatology?
#
# Evaluate the model `Climatology(trend=True)` one step ahead, with the same `**test` as above. Put
# its bias in `bias_with_trend`. Is it nearer to zero than that of plain climatology?

# %% tags=["solution", "hide-cell"] answer="bias_with_trend"
if can_test:
    trial = evaluate({"trend": Climatology(trend=True)}, record, horizons=1, **test)
    bias_with_trend = trial.scores().at["trend", "bias"]
    say(
        f"The bias is {bias_with_trend:+z.3f} °C with a trend and "
        f"{scores.at['climatology', 'bias']:+z.3f} °C without. A line fitted to a few years is "
        "mostly noise, so extending it can also do harm."
    )
else:
    chapter.empty(too_short)


# %% tags=["marking", "remove-cell"]
def bias_when_fitted_on(values):
    tested = y[trial.test_days]
    model = Climatology(trend=True).fit(values.to_frame(), values)
    return (model.predict(tested.to_frame()) - tested).mean()


def wrong_whole_record():
    """The line was fitted on the whole record, which lets the test years set it."""
    return bias_when_fitted_on(y.dropna())


def right_by_hand():
    return bias_when_fitted_on(y[trial.training])


# %% [markdown]
# ## Take-aways
#
# - Put a record on a complete calendar first, and look for its gaps and breaks. Mask what is
#   impossible, keep what is merely extreme, and never fill in a target.
# - Give a normal with its years, and a trend with its interval.
# - The annual cycle can be predicted for free. Its share of the variance is the R² of knowing
#   nothing about the weather.
# - The rest can be predicted only as far as anomalies last. Damped persistence uses both facts,
#   so a model earns its place by beating it on the same dates.
#
# ## Methods for this run

# %% tags=["remove-input"]
chapter.findings(climate=[usual, warming, days], faults=[gaps, words.masked(record), changes])

done = [f"Anomalies were taken from the {base}, pooled over {climatology.window} days."]
if len(slopes):
    done.append(
        "Trends were fitted by least squares to annual and seasonal means. Their intervals average "
        "Student's t over lag-1 correlations of the noise, weighted by restricted likelihood."
    )
if len(counts):
    done.append("Days were counted in years that lack at most 15, and at most 3 of any month.")
if can_test:
    done.append(
        f"The baselines were fitted on the {name_of(target)} before {period.test_start:%Y-%m-%d} "
        f"and tested on the rest, up to {horizons[-1]} {step}s ahead."
    )
chapter.methods(" ".join(done))

# %% [markdown]
# ## References
#
# - World Meteorological Organization (2017). *WMO Guidelines on the Calculation of Climate
#   Normals*, WMO-No. 1203.
# - Zhang and colleagues (2011). Indices for monitoring changes in extremes based on daily
#   temperature and precipitation data. *WIREs Climate Change* 2, 851–870. Our warm days are its
#   "summer days".
# - Harville (1974). Bayesian inference for variance components using only error contrasts.
#   *Biometrika* 61, 383–385.
# - Hewamalage, Ackermann and Bergmeir (2023). Forecast evaluation for data scientists: common
#   pitfalls and best practices.
#   [doi:10.1007/s10618-022-00894-5](https://doi.org/10.1007/s10618-022-00894-5)
