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
# 1. see which variables the record has, where its gaps are and what the quality checks removed;
# 2. split temperature into an annual cycle, a trend and anomalies;
# 3. measure how long an anomaly lasts;
# 4. score the simple forecasts that any model has to beat.
#
# **Time:** about 35 minutes. **Needs:** a little pandas.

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
test_start = ""  # first test date; by default the last quarter of the record is tested

# %% tags=["hide-input"]
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import statsmodels.api as sm

from stationbook.chapter import Chapter
from stationbook.display import figures
from stationbook.display.style import PALETTE, colour
from stationbook.display.words import as_text, label, listing, name_of, say, verdict, with_unit
from stationbook.evaluation.backtest import backtest
from stationbook.evaluation.scores import score, skill
from stationbook.evaluation.significance import FEWEST_DATES, compare
from stationbook.evaluation.splits import Holdout
from stationbook.features.lags import autocorrelation, lags
from stationbook.features.rows import study_period
from stationbook.models.baselines import Climatology, DampedPersistence, Persistence
from stationbook.stations.variables import STEPS_PER_YEAR, variable

chapter = Chapter(
    "explore", globals(), needs={"variables": [["tmean", "tmax", "tmin"]], "years": 2}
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
target = next(name for name in ("tmean", "tmax", "tmin") if name in data)
y = data[target]

coverage = record.coverage().rename(columns={"percent": "Present (%)"})
coverage.insert(0, "unit", [variable(name).unit for name in coverage.index])
chapter.table(coverage, "coverage", digits=1)

# %% [markdown]
# A percentage does not say *where* the gaps are. One day lost in every ten is a nuisance, while
# three years lost together is a different record. So we draw each variable against time.

# %%
_, ax = plt.subplots(figsize=(8, 0.8 + 0.28 * data.shape[1]))
for row, name in enumerate(data):
    blank = data.index[data[name].isna()]
    ax.fill_between(data.index[[0, -1]], row - 0.35, row + 0.35, color="#DCE9F2")
    ax.plot(blank, np.full(len(blank), row), "|", color=PALETTE[1], ms=13, rasterized=True)
figures.name_rows(ax, data.columns)
chapter.figure("coverage", "A band for each variable, with a mark at every missing value.")

# %% tags=["remove-input"]
missing = y.loc[y.first_valid_index() : y.last_valid_index()].isna()
gaps = missing[missing].index.to_series().groupby((~missing).cumsum()).agg(["first", "size"])
patchy = coverage.index[coverage["Present (%)"] < 80]
say(
    "A missing value is an orange mark, drawn wide enough to see. Marks that line up across "
    "variables are dates on which the whole station was silent. "
    + (
        f"The {name_of(target)} has {len(gaps):,} gap{'s' * (len(gaps) > 1)}. The longest is "
        f"{gaps['size'].max():,} {step}{'s' * int(gaps['size'].max() > 1)} long, from "
        f"{gaps.loc[gaps['size'].idxmax(), 'first']:%Y-%m-%d}. "
        if len(gaps)
        else f"The {name_of(target)} has no gaps between its first value and its last. "
    )
    + (
        f"Present less than four fifths of the time: {listing(patchy)}. A model that needs "
        "such a variable loses every row that lacks it."
        if len(patchy)
        else "Every variable is present at least four fifths of the time."
    )
)

# %% [markdown]
# ### What was changed on the way in?
#
# Loading a station checks it. A value is **masked**, which means set to missing and listed, when
# it is physically impossible, when a minimum lies above its maximum, or when a sensor repeats one
# reading for implausibly long. Nothing is removed merely for being rare. A heat wave is the very
# thing that a forecast is wanted for, and a test without it would be too easy. Nothing is filled
# in, either.

# %%
masked = record.masked.groupby(["variable", "reason"])["date"].agg(["size", "min", "max"])
if len(masked):
    chapter.table(masked.set_axis(["values", "first", "last"], axis=1), "masked")

# %% tags=["remove-input"]
say(
    f"The checks masked {len(record.masked):,} of the values."
    if len(masked)
    else "The checks masked nothing in this record."
)
if record.notes:
    say("The notes on this record:\n\n" + "\n".join(f"- {as_text(n)}" for n in record.notes))

# %% [markdown]
# ## The annual cycle
#
# The **climatology** is the mean for each time of year. A single calendar day has only one value
# a year, so its mean would be jumpy; we pool the 21 days around it. Here it is fitted on the
# whole record, because we are describing. When we come to predict, it will see training years
# only.

# %%
known = y.dropna()
normal = pd.Series(Climatology().fit(known.to_frame(), known).predict(y.to_frame()), y.index)
anomaly = y - normal

# %%
day = y.index.day_of_year
_, ax = plt.subplots()
ax.plot(day, y, ".", ms=2, alpha=min(1, 2500 / len(known)), rasterized=True, label="Observed")
ax.plot(normal.groupby(day).first(), color=colour("observed"), lw=2, label="Climatology")
months = pd.date_range("2001-01-01", periods=12, freq="MS")
ax.set_xticks(months.day_of_year, months.strftime("%b"))
ax.set(ylabel=with_unit(target), xlim=(-3, 369))
figures.legend_above(ax)
chapter.figure("annual_cycle", "Every value against its time of year, with the climatology.")

# %% tags=["remove-input"]
by_month = normal.groupby(y.index.month_name()).mean()
spread = anomaly.groupby(y.index.month_name()).std()
seasonal_share = 1 - anomaly.var() / y.var()
say(
    f"Each dot is one {step}. The warmest month is {by_month.idxmax()} ({by_month.max():.1f} °C) "
    f"and the coolest is {by_month.idxmin()} ({by_month.min():.1f} °C). The cloud of dots is "
    f"widest in {spread.idxmax()}, with a standard deviation of {spread.max():.1f} °C, and "
    f"narrowest in {spread.idxmin()}, with {spread.min():.1f} °C.\n\n"
    f"**The annual cycle is {seasonal_share:.0%} of the variance.** A model that knew only the "
    f"date would have an R² of about {seasonal_share:.2f} here. Keep that number in mind whenever "
    "you read an R² for this station."
)

# %% [markdown]
# ## Anomalies and the trend
#
# An **anomaly** is a value less its climatology: how much warmer or colder it was than usual for
# the time of year. This is the weather, the part that a calendar cannot predict.
#
# To look for a slow change we average the anomalies by year, keeping years that are at least four
# fifths complete. Averaging anomalies, not temperatures, protects against gaps: a year that lost
# a winter month would otherwise look warm. Warm years tend to follow warm years, so the line's
# uncertainty uses Newey–West standard errors, which allow for that.

# %%
yearly = anomaly.groupby(y.index.year).agg(["mean", "count"])
annual = yearly.loc[yearly["count"] >= 0.8 * STEPS_PER_YEAR[step], "mean"]

trend = None
if len(annual) >= 10:
    decades = sm.add_constant(annual.index.to_numpy() / 10)
    errors = {"cov_type": "HAC", "cov_kwds": {"maxlags": 2, "use_correction": True}}
    trend = sm.OLS(annual.to_numpy(), decades).fit(use_t=True, **errors)

# %%
_, (top, bottom) = plt.subplots(2, sharex=True, figsize=(8, 4.8))
top.plot(anomaly, color=PALETTE[0], lw=0.3, rasterized=True)
top.set(ylabel="Anomaly (°C)", title=f"Each {step}")
middles = pd.to_datetime(annual.index.astype(str) + "-07-01")
bottom.bar(middles, annual, width=300, color=np.where(annual > 0, PALETTE[1], PALETTE[0]))
if trend:
    bottom.plot(middles, trend.fittedvalues, color=colour("observed"))
bottom.set(ylabel="Anomaly (°C)", title="Each year")
chapter.figure("anomalies", "Anomalies against time, and their annual means as bars.")

# %% tags=["remove-input"]
finding = f"With {len(annual)} complete years, fewer than ten, no trend is fitted."
if trend:
    low, high = trend.conf_int()[1]
    reading = "warming" if low > 0 else "cooling" if high < 0 else "no clear change"
    finding = (
        f"Over {len(annual)} complete years the line's slope is **{trend.params[1]:+z.2f} °C a "
        f"decade** (95% interval {low:+z.2f} to {high:+z.2f}): {reading}."
    )
say(
    f"Note the two scales. Single {step}s stray from normal with a standard deviation of "
    f"{anomaly.std():.1f} °C, and most of that cancels within a year. The largest anomalies were "
    f"{anomaly.max():+z.1f} °C ({anomaly.idxmax():%Y-%m-%d}) and {anomaly.min():+z.1f} °C "
    f"({anomaly.idxmin():%Y-%m-%d}). {finding}"
)

# %% [markdown]
# A trend at one station is not by itself a trend in the climate. A move, a new screen or a growing
# town can each add one, and a sudden step in the bars deserves a look at the station's history.
# Whatever its cause, a trend matters to a model: trained on early years and tested on late ones,
# it will be biased unless something tells it the level of the present.
#
# ## How long does the weather remember?
#
# The **autocorrelation** at lag $k$ is the correlation between a value and the one $k$ steps
# before it. We compute it for the temperatures and again for the anomalies. The **partial**
# autocorrelation asks what lag $k$ adds once all the shorter lags are known.

# %%
longest = {"day": 30, "week": 12, "month": 6}[step]
raw, memory = autocorrelation(y, longest), autocorrelation(anomaly, longest)

_, axes = plt.subplots(1, 3, sharey=True, figsize=(8, 3))
figures.correlogram(raw, "acf", step, ax=axes[0]).set_title("Temperature")
figures.correlogram(memory, "acf", step, ax=axes[1]).set_title("Anomaly")
figures.correlogram(memory, "pacf", step, ax=axes[2]).set_title("Anomaly, partial")
chapter.figure("autocorrelation", "Autocorrelation by lag of temperatures and of anomalies.")

# %% tags=["remove-input"]
faded = memory.index[memory["acf"] < 1 / np.e]
say(
    "The grey band is what pure noise would give. "
    f"At lag 1 the temperatures correlate at {raw.acf[1]:.2f} and the anomalies at "
    f"{memory.acf[1]:.2f}; at lag {longest}, at {raw.acf[longest]:z.2f} and "
    f"{memory.acf[longest]:z.2f}. The gap between the first two panels is the annual cycle. "
    + (
        f"An anomaly has typically faded to about a third of its size (1/e) by lag {faded[0]}. "
        if len(faded)
        else f"Even at lag {longest}, an anomaly keeps more than a third of its size. "
    )
    + f"After lag 1, the largest partial autocorrelation is {memory.pacf[1:].abs().max():.2f} in "
    "size. The smaller that is, the less older values add to the latest one."
)

# %% [markdown]
# ## The baselines to beat
#
# The cycle and the memory each suggest a forecast. **Climatology** says that it will be as usual
# for the date. **Persistence** says that it will be as it last was. **Damped persistence** takes
# climatology and adds the part of the last anomaly that usually survives. They are explained
# under [baselines and skill](../book/concepts/baselines.md).
#
# We fit them on the first three quarters of the record and test them on the rest. Each row of
# predictors belongs to the date being predicted, and holds the value from `horizon` steps before.

# %%
period = study_period(y, test_start=test_start)
baselines = {
    "persistence": Persistence(),
    "climatology": Climatology(),
    "damped_persistence": DampedPersistence(),
}
horizons = {"day": [1, 2, 3, 5, 7, 10, 14], "week": [1, 2, 3, 4], "month": [1, 2, 3]}[step]
split = Holdout(period.test_start)
predictions = pd.concat(
    backtest(baselines, lags(y, horizon), y, split=split, horizon=horizon, n_jobs=1)
    for horizon in horizons
)
chapter.keep(baselines=predictions)

# %% [markdown]
# The result is one long table, with a row for each model, horizon and test date. Every score and
# test in this book is computed from such a table. Here are the scores one step ahead, with the
# skill of each baseline against persistence.

# %%
next_step = predictions.query("horizon == 1")
scores = score(next_step).join(100 * skill(next_step, "persistence").rename("Skill (%)"))
chapter.table(scores, "baselines")

# %% [markdown]
# Bias is the mean of predicted less observed, so a negative bias in climatology means that the test
# years were warmer than the training years. Now let the forecast look further ahead.

# %%
mae = score(predictions)["mae"].unstack("model")
_, ax = plt.subplots()
for model, marker in zip(baselines, "osD", strict=True):
    ax.plot(mae[model], marker=marker, color=colour(model), label=label(model))
ax.set(xlabel=f"Horizon ({step}s)", ylabel="MAE (°C)", xticks=horizons, ylim=(0, None))
figures.legend_above(ax)
chapter.figure("baselines", "The MAE of three baselines against the forecast's horizon.")

# %% tags=["remove-input"]
overtaken = mae.index[mae["climatology"] < mae["persistence"]]
toughest = scores["mae"].idxmin()
rival = scores["mae"].drop(toughest).idxmin()
say(
    "Climatology's line is nearly flat, since it never looks at recent weather. "
    + (
        f"It first beats persistence {overtaken[0]} {step}{'s' * int(overtaken[0] > 1)} ahead. "
        if len(overtaken)
        else f"Persistence is still ahead of it at {horizons[-1]} {step}s. "
    )
    + f"**One {step} ahead, the score to beat at this station is an MAE of "
    f"{scores.mae[toughest]:.2f} °C**, from {name_of(toughest)}. "
    + (
        verdict(compare(next_step, rival), toughest, rival)
        if scores.n[toughest] >= FEWEST_DATES
        else "There are too few test dates to say whether its lead is real."
    )
)

# %% [markdown]
# A small lead can be luck, and errors come in spells, which makes luck last longer than a simple
# test assumes. [Comparing models](../book/concepts/comparing.md) explains how this book decides.
#
# ## Exercises

# %% [markdown] tags=["exercise"] mistake="Taking the month with the largest signed mean error, in which warm and cold misses cancel, instead of the mean absolute error."
# ### 1. When is persistence at its worst?
#
# From `next_step`, work out the MAE of persistence in each calendar month. Put the largest of them
# in `worst_month_mae`. Is it the month in which the anomalies vary most?

# %% tags=["solution", "hide-cell"] answer="worst_month_mae"
rows = next_step.query("model == 'persistence'")
monthly = (rows["predicted"] - rows["observed"]).abs().groupby(rows["date"].dt.month_name()).mean()
worst_month_mae = monthly.max()
say(
    f"Persistence is worst in {monthly.idxmax()}, with an MAE of {worst_month_mae:.2f} °C, and "
    f"best in {monthly.idxmin()}, with {monthly.min():.2f} °C. Anomalies vary most in "
    f"{spread.idxmax()}. A test over part of a year would not be a fair sample."
)

# %% [markdown] tags=["exercise"] mistake="Using the autocorrelation of the temperatures, which is mostly the annual cycle, instead of that of the anomalies."
# ### 2. Predict a score without running the model
#
# If anomalies have a standard deviation $\sigma$ and a lag-1 autocorrelation $r$, damped
# persistence should have an RMSE of $\sigma\sqrt{1 - r^2}$. Work that out from `anomaly` and
# `memory`, put it in `expected_rmse`, and compare it with the table.

# %% tags=["solution", "hide-cell"] answer="expected_rmse"
expected_rmse = anomaly.std() * np.sqrt(1 - memory.loc[1, "acf"] ** 2)
say(
    f"The formula gives {expected_rmse:.2f} °C and the backtest gave "
    f"{scores.rmse['damped_persistence']:.2f} °C. The formula describes the whole record, while "
    "the backtest had to predict years that it had not seen."
)

# %% [markdown] tags=["exercise"] mistake="Fitting the trend on the whole record, which lets the test years set the line."
# ### 3. Does a trend help climatology?
#
# Backtest `Climatology(trend=True)` on `lags(y, 1)`, with the same `split` and `horizon=1`. Put
# its bias in `bias_with_trend`. Is it nearer to zero than that of plain climatology?

# %% tags=["solution", "hide-cell"] answer="bias_with_trend"
trial = backtest({"trend": Climatology(trend=True)}, lags(y, 1), y, split=split, horizon=1)
bias_with_trend = score(trial).loc["trend", "bias"]
say(
    f"The bias is {bias_with_trend:+z.3f} °C with a trend and {scores.bias['climatology']:+z.3f} "
    "°C without. A line fitted to a few years is mostly noise, so extending it can also do harm."
)

# %% [markdown]
# ## Take-aways
#
# - Put a record on a complete calendar first, and look at where its gaps fall. Mask what is
#   impossible, keep what is merely extreme, and never fill in a target.
# - The annual cycle can be predicted for free. Its share of the variance is the R² of knowing
#   nothing about the weather.
# - The rest can be predicted only as far as anomalies last. Damped persistence uses both facts,
#   so a model earns its place by beating it on the same dates.
#
# ## Methods for this run

# %% tags=["remove-input"]
chapter.methods(
    f"The {name_of(target)} had {len(known):,} values, one a {step}, from {period.start:%Y-%m-%d} "
    f"to {period.end:%Y-%m-%d}. Anomalies were taken from a day-of-year climatology with a 21-day "
    "window. "
    + "A linear trend was fitted to the annual mean anomalies of years at least 80% complete, "
    "with Newey–West standard errors (two lags). "
    * bool(trend)
    + "Persistence, climatology and damped persistence were fitted on the values before "
    f"{period.test_start:%Y-%m-%d} and tested on the rest, 1 to {horizons[-1]} {step}s ahead."
)

# %% [markdown]
# ## References
#
# - World Meteorological Organization (2017). *WMO Guidelines on the Calculation of Climate
#   Normals*, WMO-No. 1203.
# - Newey and West (1987). A simple, positive semi-definite, heteroskedasticity and autocorrelation
#   consistent covariance matrix. *Econometrica* 55, 703–708.
# - Hewamalage, Ackermann and Bergmeir (2023). Forecast evaluation for data scientists: common
#   pitfalls and best practices.
#   [doi:10.1007/s10618-022-00894-5](https://doi.org/10.1007/s10618-022-00894-5)
