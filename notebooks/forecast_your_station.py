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
# wrong it may be, and it has been tried on years that it never saw. We build one here, and keep
# count of what each part earns.
#
# You will:
#
# 1. climb from "same as today" to a blend of three learners, one step at a time;
# 2. see what a station cannot know by itself, and what its neighbours can tell it;
# 3. measure skill from 1 to 14 days ahead, and find where it ends;
# 4. check that a 90% interval holds in every season, and issue a forecast.
#
# **Time:** about 60 minutes. **Needs:** a little pandas and scikit-learn, and the pages on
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

# %% tags=["hide-input"]
from functools import partial

import matplotlib.pyplot as plt
import pandas as pd
from sklearn.linear_model import Ridge

from stationbook.chapter import Chapter
from stationbook.display import figures, forecasts
from stationbook.display.words import as_text, is_clear, listing, name_of, say, verdict
from stationbook.evaluation.backtest import backtest
from stationbook.evaluation.intervals import coverage
from stationbook.evaluation.scores import score, stack
from stationbook.evaluation.significance import compare
from stationbook.evaluation.splits import Holdout
from stationbook.features.calendar import season
from stationbook.features.recent import recent_weather
from stationbook.forecasting import issue, plan_for, predictors, replay
from stationbook.models.anomalies import OnAnomalies
from stationbook.models.baselines import Climatology, DampedPersistence, Persistence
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

# %%
plan = plan_for(record, target, test_start, years=chapter.by_effort(16, 40, 40))
data = record.data.loc[plan.start :]
y = data[target]


def tested(predictions):
    return predictions[predictions["date"] >= plan.test_start]


# %% tags=["remove-input"]
train_days = y[y.index < plan.calibration_start].count()
say(
    f"The target is the day's **{name_of(target)}**. Training has {train_days:,} observed days "
    f"from {plan.start:%Y-%m-%d}, calibration starts on {plan.calibration_start:%Y-%m-%d}, and the "
    f"test has {y[plan.test_start :].count():,} days from {plan.test_start:%Y-%m-%d}."
    + (plan.start > record.data[target].first_valid_index())
    * " The earliest years are left out, as this run has a limit on how many it trains on."
)

# %% [markdown]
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

# %%
baselines = {
    "persistence": Persistence(),
    "climatology": Climatology(trend=plan.trend),
    "damped_persistence": DampedPersistence(trend=plan.trend),
}
same_test = {"split": Holdout(plan.calibration_start), "horizon": 1, "n_jobs": 1}
no_trend = {"climatology_without_trend": Climatology()} if plan.trend else {}
simple = tested(backtest(baselines | no_trend, X.iloc[:, :1], y, **same_test))
simple_scores = score(simple)
chapter.table(simple_scores[["mae", "rmse", "bias"]], "simple_answers")

# %% tags=["remove-input"]
bias = simple_scores["bias"]
say(
    f"Bias is the mean of forecast less observed. Climatology's is {bias['climatology']:+z.2f} °C"
    + (
        f" with the trend and {bias['climatology_without_trend']:+z.2f} °C without. "
        if plan.trend
        else "; this record is too short for a trend. "
    )
    + verdict(compare(simple, "persistence", "rmse"), "damped_persistence", "persistence", "RMSE")
)

# %% [markdown]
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

# %%
ridge = {"ridge": OnAnomalies(Ridge(alpha=50))}
linear = tested(backtest(ridge, X, y, allow_missing=True, **same_test))

# %% tags=["remove-input"]
against_damped = compare(pd.concat([simple, linear]), "damped_persistence", "rmse")
say(
    f"This record has {listing(data)}, from which come {X.shape[1]} predictors. "
    + verdict(against_damped, "ridge", "damped_persistence", "RMSE")
)

# %% [markdown]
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
# `replay` does for each of the 14 horizons what we have just done by hand for the first: it calls
# `backtest` with that horizon's model and the three baselines. It also adds the intervals, which
# we come to later.

# %%
past = {"own_station": replay(model_for, known, plan)}
own = tested(past["own_station"])
tomorrow = pd.concat([own.query("horizon == 1"), linear])

# %% [markdown]
# ### What one station cannot know
#
# Before adding anything, look at what is still wrong. We sort the test days into five equal groups
# by how much the temperature really changed from the day before, and ask how much of that change
# the blend saw coming.

# %%
wide = tomorrow.pivot(index="date", columns="model", values="predicted")
change = wide[["blend"]].assign(observed=y).sub(wide["persistence"], axis=0)
fifths = ["Largest falls", "Second fifth", "Middle fifth", "Fourth fifth", "Largest rises"]
group = pd.qcut(change["observed"].rank(method="first"), 5, labels=fifths)
by_change = change.groupby(group)[["observed", "blend"]].mean()
figures.grouped_bars(by_change, "Mean change from the day before (°C)")
chapter.figure("changes", "Observed and forecast change in five groups of days, falls to rises.")

# %% tags=["remove-input"]
squared = ((change["blend"] - change["observed"]) ** 2).groupby(group).sum()
fall, rise = by_change.iloc[0], by_change.iloc[-1]
say(
    f"On the days of the largest falls, the temperature changed by {fall['observed']:+z.1f} °C and "
    f"the blend expected {fall['blend']:+z.1f} °C. For the largest rises the figures are "
    f"{rise['observed']:+z.1f} and {rise['blend']:+z.1f} °C. These two groups are 40% of the days "
    f"and hold **{squared.iloc[[0, -1]].sum() / squared.sum():.0%} of the squared error**."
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

# %%
others = chapter.read_neighbours()
if others:
    known_nearby = recent_weather(data, target, [other.data for other in others])
    past["with_neighbours"] = replay(model_for, known_nearby, plan)

# %% [markdown]
# Which neighbour is worth most? The ridge of step 4 is quick enough to try each one alone.

# %%
gains = []
for other in others:
    pair = predictors(recent_weather(data, target, [other.data]), horizon=1)
    trial = tested(backtest(ridge, pair, y, allow_missing=True, **same_test))
    gains.append(score(linear).rmse["ridge"] - score(trial).rmse["ridge"])
gains = pd.Series(gains, [other.name for other in others], dtype=float)

# %% tags=["remove-input"]
if others:
    figures.importance_bars(gains, "Fall in the ridge's day-1 RMSE (°C)", "ridge")
    chapter.figure("neighbours", "Bars of how much each neighbour alone lowers the error.")
    names = ", ".join(as_text(other.name) for other in others)
    say(
        f"This run's neighbours: {names}. "
        + (
            f"Alone, **{as_text(gains.idxmax())}** lowers the ridge's RMSE by {gains.max():.2f} °C"
            + ", the most of any" * (len(others) > 1)
            + ". "
            if gains.max() >= 0.005
            else "None, taken alone, lowers the ridge's RMSE by a hundredth of a degree. "
        )
        + "Look at a map. A very close neighbour mostly repeats what we know. The best tend to "
        "lie half a day to a day upwind, though one downwind can still show which way the air is "
        "moving. The bars do not add up, since neighbours share much of what they know."
    )
else:
    say(
        "**This run has no neighbours**, so the two cells above did nothing and the climb stops at "
        "step 5. To take this step, set `neighbours` to a list of files or addresses. Choose two "
        "to eight places 100 to 500 km away, most of them on the side that your weather comes "
        "from, with years of record in common with yours. The share of the error that you saw on "
        "days of large change is what they could help with."
    )

# %% [markdown]
# ### What did each step earn?
#
# Every row is scored on the same days. We rank by RMSE, the error that these models were fitted to
# minimise, and test each learner against the step before it; see
# [comparing models](../book/concepts/comparing.md).

# %%
steps = tomorrow
if others:
    nearby = tested(past["with_neighbours"]).query("horizon == 1 and model == 'blend'")
    steps = pd.concat([tomorrow, nearby.assign(model="blend_with_neighbours")])
order = [*baselines, "ridge", "blend", *["blend_with_neighbours"] * bool(others)]
ladder = score(steps).loc[order]
figures.score_bars(ladder, ["rmse", "mae"])
chapter.figure("steps", "Bars of the day-1 RMSE and MAE after each step.")

# %% tags=["remove-input"]
lines = [
    f"- {verdict(compare(steps, before, 'rmse'), after, before, 'RMSE')}"
    for before, after in zip(order[2:], order[3:], strict=False)
]
best = ladder["rmse"].idxmin()
say(
    "\n".join(lines) + f"\n\nThe lowest RMSE is that of **{name_of(best)}**, "
    f"{ladder.rmse[best]:.2f} °C"
    + (
        ". Learning has not paid here, as can happen with few training years or steady weather."
        if best in baselines
        else f", against {ladder.rmse['persistence']:.2f} °C for persistence."
    )
)

# %% [markdown]
# ## Where does skill end?
#
# Persistence soon becomes too easy to beat, so further ahead we use two harder references. Skill
# against **climatology** asks whether today's weather says anything about that day at all. Skill
# against **damped persistence** asks whether machine learning adds anything to one line of
# arithmetic. The bands are 95% intervals for the gain, from resampling whole runs of days.

# %%
experiments = {name: tested(table) for name, table in past.items()}
final = "with_neighbours" if others else "own_station"


def skill_against(reference):
    pairs = stack(**experiments).query("model in ['blend', @reference]")
    found = {}
    for key, rows in pairs.groupby(["experiment", "horizon"], sort=False):
        test = compare(rows, reference, "rmse")
        gain = -test.loc["blend", ["difference", "upper", "lower"]] / score(rows).rmse[reference]
        found[key] = (*gain, is_clear(test)["blend"])
    table = pd.DataFrame(found.values(), pd.Index(found), ["skill", "low", "high", "clear"])
    return table.rename_axis(["experiment", "horizon"])


skills = {name: skill_against(name) for name in ("climatology", "damped_persistence")}

# %%
_, axes = plt.subplots(1, 2)
for ax, (reference, table) in zip(axes, skills.items(), strict=True):
    forecasts.skill_by_horizon(table, reference, ax)
figures.legend_above(ax)
chapter.figure("skill", "Skill from 1 to 14 days ahead against two baselines, with 95% bands.")


# %% tags=["remove-input"]
def lasts(holds):
    days = int(holds.cummin().sum())
    return {0: "no days", 1: "one day", 14: "all 14 days"}.get(days, f"{days} days")


normal, damped = (table.loc[final] for table in skills.values())
say(
    f"{'With' if others else 'Without'} neighbours, skill against climatology is "
    f"{normal.skill[1]:z.0%} on day 1, {normal.skill[3]:z.0%} on day 3 and {normal.skill[7]:z.0%} "
    "on day 7. Counting from tomorrow, a gain that chance would not explain lasts for "
    f"**{lasts(normal['clear'] & (normal['skill'] > 0))}** against climatology, and for "
    f"**{lasts(damped['clear'] & (damped['skill'] > 0))}** against damped persistence. Clear is "
    "not the same as large: a gain of 5% or more on climatology lasts for "
    f"{lasts(normal['skill'] >= 0.05)}."
)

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
# - The interval widens a little after each miss and narrows a little after each hit, which brings
#   coverage back when the climate or an instrument drifts (Gibbs and Candès, 2021).
#
# An interval could be right over the year by being too wide in one season and too narrow in
# another, so we check apart each season that has at least 20 test days.

# %%
blend = experiments[final].query("model == 'blend'")
covered = coverage(blend.assign(season=season(blend["date"])), by="season").query("n >= 20")
forecasts.coverage_by_season(covered, 0.9)
chapter.figure("coverage", "Coverage and width of the 90% intervals by horizon, a line a season.")

# %% tags=["remove-input"]
overall = coverage(blend)["coverage"]
first_day = covered.xs(1, level="horizon").droplevel("model")
say(
    f"On the left, the black line is the promise. Over the whole test the intervals cover "
    f"{overall.min():.1%} to {overall.max():.1%} of days, depending on the horizon; single seasons "
    f"range from {covered['coverage'].min():.0%} to {covered['coverage'].max():.0%}. A season has "
    f"only about {first_day['n'].mean():.0f} test days, and misses come in spells, so some scatter "
    "is to be expected. On the right is the price: tomorrow's interval is "
    f"{first_day['width'].min():.1f} °C wide in {first_day['width'].idxmin()} and "
    f"{first_day['width'].max():.1f} °C in {first_day['width'].idxmax()}."
)

# %% [markdown]
# ## Issue the forecast
#
# The test has done its job, so `issue` refits every model on all the years up to the last observed
# day, and predicts the next 14. The intervals carry on from the backtest's errors. If a sensor or
# a neighbour has not reported on that day, `issue` leaves it out and runs the backtest again, so
# that the interval belongs to the forecast that we can really make.

# %%
outlook = issue(model_for, known_nearby if others else known, plan, past=past[final])
issued = y.last_valid_index()
forecasts.fan(y[:issued].tail(28), outlook, 0.9)
chapter.figure("fan", "Four weeks of observations, then a 14-day forecast in its 90% interval.")
chapter.table(outlook.loc[:, :"backtest_mae"], "outlook", digits=1)

# %% tags=["remove-input"]
first, last = outlook.iloc[0], outlook.iloc[-1]
say(
    f"**This forecast starts from {issued:%Y-%m-%d}, where the record ends, whatever today's date "
    f"is.** For {first['date']:%Y-%m-%d} it gives {first['predicted']:z.1f} °C, with a 90% "
    f"interval of {first['lower']:z.1f} to {first['upper']:z.1f} °C. By day 14 it lies "
    f"{abs(last['predicted'] - last['climatology']):.1f} °C from the normal, and the interval is "
    f"{last['upper'] - last['lower']:.1f} °C wide. The line shows what to expect on average, not "
    "what the weather will look like: the real days will jump about, and one in ten should fall "
    "outside the band."
)

# %% [markdown]
# The command `stationbook forecast` runs these same functions, and can do so
# [every morning for several stations](../book/manual/forecast.md).
#
# ### When should you use it?
#
# **A weather service's forecast will beat this one.** It starts from satellites, balloons and
# aircraft all round the globe and follows the air by the laws of physics, so it sees next week's
# front while it is still over another continent. It stays useful for a week or more (Bauer and
# colleagues, 2015). If you can get one for your site, use it.
#
# A station model is still the right tool when you cannot: at a logger with no connection, or for
# past years for which no forecasts were kept. It serves as a fallback when a feed fails, and as a
# check on a sensor, since a reading far outside yesterday's interval deserves a look. It knows
# your own frost hollow or rooftop, which a model's grid may not. And it is the baseline that any
# paid or published forecast for your site ought to beat.

# %% tags=["remove-input"]
chapter.keep(**experiments | {"own_station": pd.concat([own, linear])})

# %% [markdown]
# ## Exercises

# %% [markdown] tags=["exercise"] mistake="Dropping columns from X by name, which leaves in predictors derived from the other variables, or forgetting tested() and so scoring the calibration year too."
# ### 1. Only one thermometer
#
# Build the predictors again from `data[[target]]` alone and backtest `ridge` on them, as in
# step 4. Put its test RMSE in `rmse_alone`. How much of step 4's gain came from the other
# variables?

# %% tags=["solution", "hide-cell"] answer="rmse_alone"
alone = predictors(recent_weather(data[[target]], target), horizon=1)
rmse_alone = score(tested(backtest(ridge, alone, y, allow_missing=True, **same_test))).rmse["ridge"]
say(
    f"The RMSE is {rmse_alone:.2f} °C, against {ladder.rmse['damped_persistence']:.2f} for damped "
    f"persistence and {ladder.rmse['ridge']:.2f} with every variable. Only the difference from "
    "that last figure is owed to other instruments."
)

# %% [markdown] tags=["exercise"] mistake="Taking the 90% quantile of the signed errors, or taking a separate quantile in each season, which makes every season right by construction."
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

# %% [markdown] tags=["exercise"] mistake="Raising the day-1 damping to the seventh power, which is the assumption under test, or fitting on the test years too."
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

# %% [markdown]
# ## Take-aways
#
# - Build a forecast in steps, and make each step beat the one before on the same days. Damped
#   persistence, not persistence, is the simple answer to beat.
# - Better information usually earns more than a better learner. Tomorrow's air is upwind today,
#   so look for a neighbour before you tune a model.
# - Say where skill ends. Beyond that day, the honest forecast is the normal and its spread.
# - An interval is a promise that can be checked. Check it at each horizon and in each season.
#
# ## Methods for this run

# %% tags=["remove-input"]
chapter.methods(
    f"Daily {name_of(target)} was forecast 1 to 14 days ahead, with one model for each horizon, "
    f"from the latest values and changes of {listing(data)} and the target's 7-, 30- and 90-day "
    "means"
    + (f", and again with the differences from {names}" if others else "")
    + ". Predictors and target were expressed as anomalies from three annual harmonics and a trend "
    "fitted on the training days; missing predictors were set to their normal. The model was a "
    "ridge regression with seasonally varying coefficients. Its day-1 residuals were modelled by "
    f"{settings.trees[1]} boosted trees (XGBoost) and {settings.networks[1]} multilayer perceptron"
    + f"s, and those of days 2 and 3 by as many trees and {settings.networks[2]}"
    * bool(settings.networks[2])
    + ". It was fitted "
    f"once, on {train_days:,} days before {plan.calibration_start:%Y-%m-%d}, and tested on daily "
    f"forecasts for {plan.test_start:%Y-%m-%d} to {issued:%Y-%m-%d}. Adaptive conformal 90% "
    "intervals were calibrated from the year in between and updated as errors became known. "
    f"Forecasts were compared with {listing(baselines)} ({'with' if plan.trend else 'without'} a "
    "linear trend) on the same days, using Diebold–Mariano tests and 95% block-bootstrap "
    "intervals for differences in RMSE."
)

# %% [markdown]
# ## References
#
# - Bauer, Thorpe and Brunet (2015). The quiet revolution of numerical weather prediction. *Nature*
#   525, 47–55. [doi:10.1038/nature14956](https://doi.org/10.1038/nature14956)
# - Gibbs and Candès (2021). Adaptive conformal inference under distribution shift.
#   [arXiv:2106.00170](https://arxiv.org/abs/2106.00170)
