# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
#   stationbook:
#     id: forecast
# ---

# %% [markdown]
# # How far ahead can a station forecast its own temperature?
#
# The studies in this book stop short of a forecast that someone could issue. That needs four
# things: it uses nothing later than the last observed day, it reaches beyond tomorrow, it says how
# wrong it may be, and it has been tried on years that it was not fitted to. We build one here, and
# keep count of what each part earns.
#
# You will:
#
# 1. climb from "same as today" to a blend of three learners, one step at a time;
# 2. see what a station cannot know by itself, and what its neighbours can tell it;
# 3. measure skill from 1 to 14 days ahead, and find where it ends;
# 4. check that a 90% interval holds in every season, and issue a forecast;
# 5. turn it into a chance of frost, and correct a weather model for this one spot.
#
# **Time:** about 75 minutes. **Needs:** a little pandas and scikit-learn, and the pages on
# [baselines and skill](../book/concepts/baselines.md) and [leakage](../book/concepts/leakage.md).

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
effort = "standard"  # quick, standard or paper
target = "tmean"  # tmean, tmin or tmax
test_start = ""  # first test date; by default the last fifth of the record, up to six years
neighbours = ["nearby"]  # other stations; nearby is those bundled within 500 km of a bundled one
guidance = ""  # a weather model's forecasts: a file, or open-meteo:LAT,LON

# %% tags=["hide-input"]
from dataclasses import replace
from functools import partial

import matplotlib.pyplot as plt
import pandas as pd
from sklearn.linear_model import Ridge

from stationbook import Holdout, evaluate
from stationbook.chapter import Chapter
from stationbook.display import figures, forecasts
from stationbook.display.words import as_text, listing, name_of, say
from stationbook.evaluation.backtest import backtest
from stationbook.evaluation.intervals import coverage
from stationbook.evaluation.scores import score
from stationbook.evaluation.summary import summarise
from stationbook.features.calendar import season
from stationbook.features.recent import recent_weather
from stationbook.forecasting import (
    chance,
    corrected,
    issue,
    plan_for,
    predictors,
    read_guidance,
    replay,
    running_early,
    verify,
)
from stationbook.models.anomalies import OnAnomalies
from stationbook.models.baselines import DampedPersistence
from stationbook.models.blend import forecaster

chapter = Chapter(
    "forecast",
    globals(),
    needs={"variables": [["tmean", "tmin", "tmax"]], "years": 3, "step": "day"},
)
record = chapter.read_station()

# %% [markdown]
# ## Set the rules first
#
# We [split time](../book/concepts/splitting.md) into three. The early years **train** the models.
# The next year **calibrates** the intervals: it gives us real forecast errors to learn their size
# from. The rest is the **test**, in which a forecast is issued at the end of every observed day.
# The models are not refitted along the way, so they never train on a test day.
#
# Some providers end the day at another hour for one temperature than for the rest, so that its row
# holds part of tomorrow. `running_early` names any such column, and we leave it out.

# %%
training_years = chapter.by_effort(quick=16, standard=40, paper=40)
plan = plan_for(record, target, test_start, years=training_years)
data = record.data.loc[plan.start :].drop(columns=running_early(record.data, target))
y = data[target]
split = Holdout(plan.calibration_start)


# %%
def tested(predictions):
    return predictions[predictions["date"] >= plan.test_start]


# %% tags=["remove-input"]
say(
    f"The target is the day's **{name_of(target)}**. Training starts on {plan.start:%Y-%m-%d}, "
    f"calibration on {plan.calibration_start:%Y-%m-%d} and the test on {plan.test_start:%Y-%m-%d}."
)

# %% [markdown]
# One caution. The models' *settings* were chosen by trying them on the book's bundled stations, so
# a score on one of those may flatter them a little. The manual has
# [scores on stations that played no part](../book/manual/forecast_accuracy.md).
#
# ## Tomorrow, one step at a time
#
# `recent_weather` makes one row for each day, holding what is known when that day ends. Nothing in
# it is fitted, and no row reads a later one. `predictors` then gives each row the date that it is
# to forecast, here one day later. The first column is the target's own last value, and any other
# temperature is given as its distance from that.

# %%
known = recent_weather(data, target)
X = predictors(known, horizon=1)
chapter.table(X.iloc[-3:, :5], "last_predictors", digits=1)

# %% [markdown]
# The last row is dated after the last observation: it is the one that a real forecast will use.
#
# ### Steps 1 to 3: three simple answers
#
# **Persistence** says that tomorrow will be like today. **Climatology** ignores today and gives
# the normal for the date, $c_t$. In a warming climate an average of past years runs cold, so we
# let the normal follow a straight line through the years, provided that there are at least 15 to
# fit it on. **Damped persistence** joins the two. It takes today's *anomaly*, its departure from
# the normal, and keeps the share $\phi$ that usually survives $h$ days:
#
# $$
# \hat{y}_{t+h} = c_{t+h} + \phi_h\,(y_t - c_t).
# $$
#
# ### Step 4: the rest of the weather
#
# Two equally warm days can have different sequels. Rising pressure and a falling dew point suggest
# that a cold front has just passed. A mean that sits oddly between the day's extremes hints at how
# the day *ended*, which matters more for tomorrow than how it began. So `known` also holds every
# other variable, its change since yesterday, and the target's means over the last 7, 30 and 90
# days, which stand in for the slow memory of soil and sea.
#
# Each of these has seasons of its own. `OnAnomalies` learns a normal for every column from the
# training years, hands the model the standardised anomalies, and adds the target's normal back to
# its answer. A missing value becomes an anomaly of zero, "nothing unusual", so one silent sensor
# does not stop the forecast. Inside it we put a ridge regression.
#
# ### Step 5: a blend
#
# A straight line gives each predictor one meaning, but weather is not like that. A clear sky warms
# a summer day and chills a winter night. The blend has three parts:
#
# - a **ridge** whose coefficients swing with the season;
# - **boosted trees** fitted to that ridge's errors, which are good at thresholds;
# - a few **small networks** fitted to the same errors, which are good at smooth interactions.
#
# The forecast is the ridge's, plus 30% of the trees' correction and 70% of the networks'. They
# make different mistakes, so their average tends to beat either. Each horizon gets a model of its
# own, instead of feeding tomorrow's guess back in as though it were an observation. The further
# ahead, the less there is to learn: the ridge's penalty rises, and within days it works alone.

# %%
model_for = partial(forecaster, networks=chapter.by_effort(quick=1, standard=3, paper=9))
settings = {day: model_for(day).regressor.get_params() for day in (1, 2, 3, 4, 7, 14)}
settings = pd.DataFrame(settings).T.rename_axis("Days ahead").astype(int)
chapter.table(settings[["alpha", "trees", "networks"]], "settings")

# %% [markdown]
# ### What did each step earn?
#
# `evaluate` supplies the simple answers, with a smoother normal called *the calendar alone*. It
# checks that no predictor reads the future, and scores everything on the same days. **Skill** is
# the share of the strongest simple answer's error that a model removes.

# %% tags=["models"]
models = {"ridge": OnAnomalies(Ridge(alpha=50)), "blend": model_for(1)}

# %%
tomorrow = evaluate(
    models,
    replace(record, data=data),
    target=target,
    features=partial(recent_weather, target=target),
    split=split,
    test_days=y[plan.test_start :].index,
    allow_missing=True,
)
chapter.summary(tomorrow, "steps")

# %%
figures.score_bars(tomorrow.scores()[::-1], ["mae", "rmse"])
chapter.figure("steps", f"Tomorrow's errors after each step. {tomorrow.compare()}")
chapter.verdict(tomorrow.verdict)

# %% [markdown]
# ### What one station cannot know
#
# Before adding anything, look at what is still wrong. We sort the test days into five equal groups
# by how much the temperature really changed from the day before, and ask how much of that change
# the best model saw coming.

# %%
best = tomorrow.best()
wide = tomorrow.predictions.pivot(index="date", columns="model", values="predicted")
change = wide[[best]].assign(observed=y).sub(wide["persistence"], axis=0)
fifths = ["Largest falls", "Second fifth", "Middle fifth", "Fourth fifth", "Largest rises"]
group = pd.qcut(change["observed"].rank(method="first"), 5, labels=fifths)
by_change = change.groupby(group)[["observed", best]].mean()

# %%
happened, expected = by_change.loc["Largest falls"]
figures.grouped_bars(by_change, "Mean change from the day before (°C)")
chapter.figure("changes", f"The largest falls were {happened:.1f} °C, forecast as {expected:.1f}.")

# %% tags=["remove-input"]
squared = ((change[best] - change["observed"]) ** 2).groupby(group).sum()
say(
    "The largest falls and rises are 40% of the days, and hold "
    f"**{squared.iloc[[0, -1]].sum() / squared.sum():.0%} of the squared error**."
)

# %% [markdown]
# A forecast that falls short in these groups is not too timid. We picked the days with hindsight,
# and a model that cannot tell which days they will be is right to hedge. What it lacks is
# information: a large change is usually new air arriving, and that air is not here yet. A cleverer
# learner has little left to find in one station's record.
#
# ### Step 6: the neighbours
#
# Outside the tropics, weather systems travel several hundred kilometres a day, mostly from west to
# east. Tomorrow's air is therefore over somebody else's thermometer today. For each neighbour we
# add the gap between its readings and ours, and how that gap has changed since yesterday. The
# pressure gaps also tell the model which way the wind is blowing. A missing gap again counts as
# "nothing unusual".
#
# Which neighbour is worth most? A ridge is quick enough to try each one alone.


# %%
def ridge_error(known):
    ridge = {"ridge": OnAnomalies(Ridge(alpha=50))}
    trial = backtest(ridge, predictors(known, 1), y, split=split, horizon=1, allow_missing=True)
    return score(tested(trial)).loc["ridge", "rmse"]


# %%
others = chapter.read_neighbours()
errors = {other.name: ridge_error(recent_weather(data, target, [other.data])) for other in others}
gains = ridge_error(known) - pd.Series(errors, dtype=float)

# %%
if others:
    figures.importance_bars(gains, "Fall in the ridge's day-1 RMSE (°C)", "ridge")
    chapter.figure("neighbours", f"The best, {gains.idxmax()}, gains {gains.max():.2f} °C.")
else:
    chapter.empty("This run has no neighbours. To take step 6, list some in `neighbours`.")

# %% [markdown]
# Choose two to eight places 100 to 500 km away, with years of record in common with yours, and look
# at a map. A very close neighbour mostly repeats what we know. The best tend to lie half a day to a
# day upwind, though one downwind can still show which way the air is moving. Their gains do not add
# up, since neighbours share much of what they know.
#
# ## Where does skill end?
#
# `replay` backtests the blend at each of 14 horizons, beside the simple answers. It also adds the
# intervals, which we come to next. We run it on the station alone, and with all the neighbours.

# %%
inputs = {"own_station": known}
if others:
    inputs["with_neighbours"] = recent_weather(data, target, [other.data for other in others])
past = {name: replay(model_for, table, plan) for name, table in inputs.items()}
experiments = {name: tested(table) for name, table in past.items()}
final = list(inputs)[-1]

# %% [markdown]
# Skill against **climatology** asks whether today's weather says anything about that day at all.
# Skill against **the strongest simple answer** at each horizon asks whether machine learning adds
# anything to one line of arithmetic. The bands are 95% intervals for the skill itself, and allow
# for errors that come in spells.


# %%
def skill_against(*references):
    tables = {name: summarise(rows, references) for name, rows in experiments.items()}
    table = pd.concat(tables, names=["experiment"]).xs("blend", level="model")
    return table.rename(columns={"lower": "low", "upper": "high"})


# %%
on_normal = skill_against("climatology")
on_strongest = skill_against("persistence", "climatology", "calendar", "damped_persistence")
days_clear = int((on_strongest.loc[final, "low"] > 0).cummin().sum())
days_useful = int((on_normal.loc[final, "skill"] >= 0.05).cummin().sum())

# %%
_, (left, right) = plt.subplots(1, 2)
forecasts.skill_by_horizon(on_normal, "climatology", left, "MAE")
forecasts.skill_by_horizon(on_strongest, "the strongest simple answer", right, "MAE")
figures.legend_above(right)
chapter.figure("skill", f"From tomorrow on, skill stays clear for {days_clear} of 14 days.")

# %% tags=["remove-input"]
reach = on_strongest.loc[final, ["skill", "low", "high", "mae"]]
spans = {0: "does not last a day", 1: "lasts one day", 14: "lasts all 14 days"}
text = (
    f"{'With' if others else 'Without'} neighbours, tomorrow's {name_of(target)} is forecast with "
    f"an MAE of {reach.mae[1]:.2f} °C, a skill of {reach.skill[1]:z.0%} ({reach.low[1]:z.0%} to "
    f"{reach.high[1]:z.0%}) against the strongest simple answer. A lead that chance would not "
    f"explain {spans.get(days_clear, f'lasts {days_clear} days')}, and a lead of 5% or more on "
    f"the normal {spans.get(days_useful, f'lasts {days_useful} days')}."
)
chapter.verdict(text)
skills = reach.drop(columns="mae").T.to_dict("list")
chapter.findings(forecast={"text": text, "days": days_clear, "skill": skills})
chapter.keep(**experiments, steps=tomorrow)

# %% [markdown]
# Any skill that lingers into the second week is not a forecast of particular fronts. It says that
# a warm or cool spell tends to go on, as it does beside a warm or cool sea, or that the normal
# itself has drifted since the training years.
#
# ## Can the intervals be trusted?
#
# Our intervals assume no bell curve. They are **conformal**: to cover 90% of future errors, go out
# as far as would have covered 90% of past ones. Three details make that work for weather.
#
# - Each horizon has its own errors, and a forecast may use only those already known when it is
#   issued. The error of last week's 14-day forecast is not known yet.
# - Errors are measured against their usual size at that time of year, so the interval is wide in
#   a changeable season and narrow in a settled one.
# - The interval widens a little after each miss and narrows a little after each hit, most of all
#   at that time of year. That brings coverage back when the climate or an instrument drifts (Gibbs
#   and Candès, 2021), or when one season has more surprises than its usual error suggests.
#
# An interval could be right over the year by being too wide in one season and too narrow in
# another, so we check apart each season that has at least 20 test days.

# %%
blend = experiments[final].query("model == 'blend'")
covered = coverage(blend.assign(season=season(blend["date"])), by="season").query("n >= 20")
least, most = covered["coverage"].agg(["min", "max"])
forecasts.coverage_by_season(covered, 0.9)
chapter.figure("coverage", f"By season and horizon, coverage runs from {least:.0%} to {most:.0%}.")

# %% tags=["remove-input"]
seasons = covered["coverage"].groupby("season").mean()
say(
    "On the left, the black line is the promise; on the right is its price. Over all horizons, "
    f"coverage is lowest in {seasons.idxmin()}, at {seasons.min():.0%}, and highest in "
    f"{seasons.idxmax()}, at {seasons.max():.0%}."
)

# %% [markdown]
# Misses come in spells, so a few years leave a season some points from 90%. But a season that is
# low at every horizon is a warning to whoever needs the forecast then: its errors were larger than
# the years before had taught.
#
# ## Issue the forecast
#
# The test has done its job, so `issue` refits every model on all the years up to the last observed
# day, and predicts the next 14. The intervals carry on from the backtest's errors. If a sensor or
# a neighbour has not reported on that day, `issue` leaves it out and runs the backtest again, so
# that the interval belongs to the forecast that we can really make.

# %%
outlook = issue(model_for, inputs[final], plan, past=past[final])
issued, first = y.last_valid_index(), outlook.iloc[0]
forecasts.fan(y[:issued].tail(28), outlook, 0.9)
chapter.figure("fan", f"From {issued:%Y-%m-%d}, the next day is put at {first.predicted:z.1f} °C.")
chapter.table(outlook.loc[:, :"backtest_mae"], "outlook", digits=1)

# %% [markdown]
# **This forecast starts where the record ends, whatever today's date is.** The line shows what to
# expect on average, not what the weather will look like: the real days will jump about, and one in
# ten should fall outside the band.
#
# ## What is the chance of frost?
#
# A grower does not ask how cold the night will be, but whether to cover the plants. One number
# answers that badly. A forecast hedges towards the usual, so it runs warm on the coldest nights,
# and "1 °C" does not say whether a frost is unlikely or nearly an even bet. The interval does.
#
# We forecast tomorrow's minimum if the record has as many of those as of the target. Where frost is
# rare we ask about the coldest tenth of days instead.

# %%
cold = "tmin" if "tmin" in data and data["tmin"].count() >= 0.99 * y.count() else target
threshold = 0 if (data[cold] < 0).mean() > 0.03 else round(data[cold].quantile(0.1), 1)
at_night = recent_weather(data.drop(columns=running_early(data, cold)), cold)
nights = replay(model_for, at_night, plan, days=1)
nights = tested(nights).query("model == 'blend'").dropna()
print(f"The event: {cold} below {threshold} °C")

# %% [markdown]
# `chance` lays a bell curve with slightly long tails over each forecast, so that 90% of it falls in
# that night's interval, and takes the part below the threshold. A chance is **calibrated** if it
# means what it says: of the nights given 30%, about three in ten should turn out cold.

# %%
nights = nights.assign(stated=chance(nights, below=threshold), event=nights["observed"] < threshold)
fifth = pd.cut(nights["stated"], [0, 0.2, 0.4, 0.6, 0.8, 1], include_lowest=True)
groups = nights.groupby(fifth).agg(
    stated=("stated", "mean"), happened=("event", "mean"), days=("event", "size")
)

# %%
gap = (groups["happened"] - groups["stated"]).abs().max()
forecasts.reliability(groups)
chapter.figure("reliability", f"In each fifth, outcomes lie within {gap:.2f} of the stated chance.")

# %% [markdown]
# Points on the line are calibrated; one that rests on a few dozen days can stray from it by luck.
# Calibration is not enough, though, since the season's usual chance is calibrated too. The **Brier
# score** is the mean squared gap between the chance and the outcome, 0 or 1. **Brier skill** is the
# share of the usual chance's score that the forecast removes.

# %%
checked = verify(nights, data[cold], below=threshold)
chapter.table(checked[["events", "hits", "misses", "false_alarms", "brier_skill"]], "chances")

# %% [markdown]
# That table takes a chance over a half as a warning, which is the same as trusting the single
# number. But if covering the plants costs a tenth of what a frost would destroy, it pays to act
# whenever the chance is over a tenth. Each user picks a row of this table:

# %%
rules = {}
for level in (0.5, 0.3, 0.1):
    warned = nights["stated"] > level
    caught, needless = warned & nights["event"], warned & ~nights["event"]
    rules[f"Act above {level:.0%}"] = {"hits": caught.sum(), "false_alarms": needless.sum()}
chapter.table(pd.DataFrame(rules).T, "warnings")

# %% [markdown]
# ## Correcting a weather model
#
# **A weather service's forecast will beat everything above.** It starts from satellites, balloons
# and aircraft all round the globe and follows the air by the laws of physics, so it sees next
# week's front while it is still over another continent (Bauer and colleagues, 2015).
#
# But it forecasts a grid cell some kilometres wide, not your frost hollow or rooftop. Its errors at
# one spot repeat, and what repeats can be learned: this is *model output statistics* (Glahn and
# Lowry, 1972), and it is where machine learning earns its place at a station. Forecasters call the
# model's output **guidance**. There are two steps:
#
# 1. Add the **running bias**, a mean of the model's recent errors that slowly forgets. It needs
#    only weeks of record, and it is the baseline to beat.
# 2. Fit a ridge to the error that is left, from the guidance's other columns, the change that it
#    forecasts, its last error and the season. With little history the ridge is hardly trusted.
#
# The guidance must be the forecasts *as they were issued*. A reanalysis has seen the observations,
# and would give a splendid backtest of a forecast that nobody can make.

# %%
source = chapter.guidance_source()
if source is None:
    chapter.empty("No guidance can be bundled. Set `guidance` to run this section on your own.")
else:
    weather_model = read_guidance(source, y)
    guided = corrected(weather_model, y)
    chapter.table(score(guided, by="horizon")["rmse"].unstack("model"), "guidance")

# %% tags=["remove-input"]
if source is not None:
    chapter.keep(guided=guided)
    rivals = set(guided["model"]) - {"forecast"}
    day, row = next(summarise(guided, rivals).xs("forecast", level="model").iterrows())
    say(
        f"The table has the RMSE in °C. On day {day} the corrected forecast has an MAE of "
        f"{row.mae:.2f} °C over {row.n:,} days, a skill of {row.skill:z.0%} ({row.lower:z.0%} to "
        f"{row.upper:z.0%}) against its strongest baseline, {name_of(row.baseline)}. "
        + as_text(" ".join([*weather_model.notes, weather_model.credit]), links=True)
    )

# %% [markdown]
# The manual has [measured figures](../book/manual/forecast_accuracy.md) for two weather models at
# eight stations. The command `stationbook forecast` runs this chapter's functions, with
# `--guidance` and `--below`, and can do so [every morning](../book/manual/forecast.md).
#
# The station's own forecast still has its uses: at a logger with no connection, for past years for
# which no forecasts were kept, and as the fallback when a feed fails. And it is the baseline that
# any paid or published forecast for your site ought to beat.
#
# ## Exercises

# %% [markdown] tags=["exercise"]
# ### 1. Only one thermometer
#
# Build the predictors again from `data[[target]]` alone, and backtest the ridge of step 6 on them.
# Put its test RMSE in `rmse_alone`.
# How much of step 4's gain came from the other variables?

# %% tags=["solution", "hide-cell"] answer="rmse_alone"
rmse_alone = ridge_error(recent_weather(data[[target]], target))
say(f"The RMSE is {rmse_alone:.2f} °C, against {ridge_error(known):.2f} with every variable.")


# %% tags=["marking", "remove-cell"]
def errors_alone():
    rows = predictors(recent_weather(data[[target]], target), 1)
    wanted = y.reindex(rows.index).dropna()
    train = wanted[wanted.index < plan.calibration_start]
    model = OnAnomalies(Ridge(alpha=50)).fit(rows.loc[train.index], train)
    later = wanted[plan.calibration_start :]
    return later - model.predict(rows.loc[later.index])


def wrong_calibration_year_scored():
    """The calibration year was scored too. Keep the test days with `tested`."""
    return (errors_alone() ** 2).mean() ** 0.5


def right_with_fit_and_predict():
    return (errors_alone()[plan.test_start :] ** 2).mean() ** 0.5


# %% [markdown] tags=["exercise"]
# ### 2. One width for the whole year
#
# Take the day-1 rows of `blend` and find the 90% quantile of their absolute errors. Suppose that
# every interval had that half-width. Put the share of days that it would cover in each season in
# a Series, `fixed_coverage`. The function `season` names a date's season.

# %% tags=["solution", "hide-cell"] answer="fixed_coverage"
day_one = blend.query("horizon == 1")
miss = (day_one["observed"] - day_one["predicted"]).abs()
fixed_coverage = (miss <= miss.quantile(0.9)).groupby(season(day_one["date"])).mean()
say(
    f"Coverage runs from {fixed_coverage.min():.0%} in {fixed_coverage.idxmin()} to "
    f"{fixed_coverage.max():.0%} in {fixed_coverage.idxmax()}, although hindsight made it 90% over "
    "all days. Whoever needs the forecast in one season only gets that season's figure."
)


# %% tags=["marking", "remove-cell"]
def wrong_signed_errors():
    """The quantile was of the signed errors. Take their sizes first."""
    limit = (day_one["observed"] - day_one["predicted"]).quantile(0.9)
    return (miss <= limit).groupby(season(day_one["date"])).mean()


def right_with_coverage():
    half = miss.quantile(0.9) + 1e-9
    fixed = day_one.assign(lower=day_one["predicted"] - half, upper=day_one["predicted"] + half)
    return coverage(fixed.assign(season=season(fixed["date"])), by="season")["coverage"]["blend"]


# %% [markdown] tags=["exercise"]
# ### 3. Does an anomaly fade at a steady rate?
#
# If it did, $\phi_7$ would equal $\phi_1^7$. Fit `DampedPersistence(trend=plan.trend)` to the
# first column of `predictors(known, 7)` and the target, on complete rows dated before
# `plan.calibration_start`. Put its `damping_` in `damping_7`.


# %% tags=["solution", "hide-cell"] answer="damping_7"
def damping(horizon):
    rows = predictors(known, horizon).iloc[:, :1].join(y).dropna()
    rows = rows[rows.index < plan.calibration_start]
    return DampedPersistence(trend=plan.trend).fit(rows.iloc[:, :1], rows[target]).damping_


damping_7 = damping(7)
say(
    f"After a week {damping_7:z.3f} of an anomaly is left, where steady fading from "
    f"{damping(1):.2f} a day would leave {damping(1) ** 7:.3f}. Fronts pass in days and warm "
    "seas last for months, so no one rate need fit. A model for each horizon assumes none."
)


# %% tags=["marking", "remove-cell"]
def wrong_steady_fading():
    """That is the day-1 damping to the seventh power, which is the assumption under test."""
    return damping(1) ** 7


def right_with_a_shift():
    rows = pd.DataFrame({"before": y.shift(7), "now": y}).dropna()
    rows = rows[rows.index < plan.calibration_start]
    return DampedPersistence("before", plan.trend).fit(rows[["before"]], rows["now"]).damping_


# %% [markdown] tags=["exercise"]
# ### 4. Is a chance better than yes or no?
#
# Replace each chance in `nights` by 1 if the forecast is below `threshold`, and by 0 if it is not.
# Put the Brier score of those answers in `brier_yes_no`, and compare it with `checked["brier"]`.

# %% tags=["solution", "hide-cell"] answer="brier_yes_no"
yes = (nights["predicted"] < threshold).astype(float)
brier_yes_no = ((yes - nights["event"]) ** 2).mean()
say(
    f"Yes or no scores {brier_yes_no:.3f}, and the chances {checked['brier'][1]:.3f}; lower is "
    "better. A sure answer that is wrong costs four times as much as an even bet."
)


# %% tags=["marking", "remove-cell"]
def wrong_root_taken():
    """A root was taken, as for an RMSE. The Brier score is the mean square itself."""
    return brier_yes_no**0.5


def right_from_the_counts():
    return (checked["misses"][1] + checked["false_alarms"][1]) / checked["n"][1]


# %% [markdown]
# ## Take-aways
#
# - Build a forecast in steps, and make each step beat the one before on the same days. Damped
#   persistence, not persistence, is the simple answer to beat.
# - Better information usually earns more than a better learner. Tomorrow's air is upwind today,
#   so look for a weather model, or a neighbour, before you tune anything.
# - Say where skill ends. Beyond that day, the honest forecast is the normal and its spread.
# - An interval is a promise that can be checked. Check it at each horizon and in each season.
# - For a decision, give a chance. The user's costs say how large a chance is worth acting on.
#
# ## Methods for this run

# %% tags=["remove-input"]
chapter.methods(
    f"Daily {name_of(target)} was forecast 1 to 14 days ahead, with a model for each horizon, from "
    f"the anomalies of {listing(data)} at the station, and from {len(others)} neighbours. The "
    f"blend, whose settings are tabulated above, was fitted on the days from {plan.start:%Y-%m-%d} "
    f"to {plan.calibration_start:%Y-%m-%d} and tested from {plan.test_start:%Y-%m-%d}. Skill in "
    "MAE was tested against the baselines on the same days, by the Diebold–Mariano test. "
    "Adaptive conformal 90% intervals were calibrated from the year before the test, and updated "
    f"as errors became known. Chances of a {name_of(cold)} below {threshold} °C came from "
    "Student's t distribution, scaled to each interval."
)

# %% [markdown]
# ## References
#
# - Bauer, Thorpe and Brunet (2015). The quiet revolution of numerical weather prediction. *Nature*
#   525, 47–55. [doi:10.1038/nature14956](https://doi.org/10.1038/nature14956)
# - Gibbs and Candès (2021). Adaptive conformal inference under distribution shift.
#   [arXiv:2106.00170](https://arxiv.org/abs/2106.00170)
# - Glahn and Lowry (1972). The use of model output statistics (MOS) in objective weather
#   forecasting. *Journal of Applied Meteorology* 11, 1203–1211.
