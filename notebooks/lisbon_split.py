# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
#   stationbook:
#     id: lisbon
# ---

# %% [markdown]
# # Lisbon: what does an R² of 0.997 measure?
#
# Nath and colleagues (2025) compared nine machine-learning models on 35 years of daily weather in
# Lisbon. The best, a small neural network, gave each day's mean temperature with a mean absolute
# error (MAE) of 0.15 °C and an R² of 0.9967. That is about as fine as a good thermometer can
# read. How can a model be so accurate, and what could you use it for?
#
# You will:
#
# 1. run the paper's recipe, with nine models and one chronological split;
# 2. set its scores beside answers that need no machine learning;
# 3. find the predictors that already hold the temperature, and take them away;
# 4. turn the recipe into a forecast of tomorrow, and test whether it beats "same as today".
#
# **Time:** about 45 minutes. **Needs:** a little pandas and scikit-learn, and the page on
# [baselines and skill](../book/concepts/baselines.md).

# %% tags=["parameters"]
station = "jeju"  # a bundled name, a file or a service address
start = ""  # first year or date to read
end = ""  # last year or date to read
drop = []  # variables to leave out
column = []  # names for columns that are not recognised
select = ""  # one station from a file of several
keep = []  # columns to carry that are no standard variable
header = ""  # column names, for a file that has none
encoding = ""  # the encoding of a file whose letters come out wrong
effort = "standard"  # quick, standard or paper
test_start = ""  # first test date; by default the paper's, or its proportion of the record

# %% tags=["hide-input"]
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from sklearn.ensemble import GradientBoostingRegressor, RandomForestRegressor
from sklearn.linear_model import Lasso, LinearRegression, Ridge
from sklearn.neighbors import KNeighborsRegressor
from sklearn.neural_network import MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVR
from sklearn.tree import DecisionTreeRegressor

from stationbook.chapter import Chapter
from stationbook.display import figures
from stationbook.display.words import label, listing, name_of, say, verdict
from stationbook.evaluation.backtest import backtest
from stationbook.evaluation.scores import score, skill, stack
from stationbook.evaluation.significance import compare
from stationbook.evaluation.splits import Holdout
from stationbook.features.calendar import calendar_terms, season
from stationbook.features.lags import lags
from stationbook.features.rows import study_period, usable_predictors
from stationbook.models.baselines import Climatology, Midpoint, Persistence

chapter = Chapter(
    "lisbon",
    globals(),
    needs={"variables": ["tmean"], "years": 3, "step": "day"},
    paper_site={"station": "open-meteo:38.72,-9.14", "start": "1990", "end": "2024"},
)
record = chapter.read_station()

# %% [markdown]
# ## What did the paper do?
#
# The target is the day's mean temperature. The predictors are other measurements **of the same
# day**, and the date. The authors trained on 1990–2018 and tested on 2019–2024, so no test year
# was seen in training: a sound way to [split time](../book/concepts/splitting.md). We use their
# years if this record covers them, and otherwise split the whole record in their proportions.
#
# Few stations measure everything that the paper had. We take the predictors that this one has,
# leaving out the patchiest until complete rows make up four fifths of the days.

# %%
period = study_period(record.data["tmean"], (1990, 2024), test_from=2019, test_start=test_start)
data = record.data.loc[period.dates]
y = data["tmean"]

wanted = ["tmax", "tmin", "radiation", "humidity", "dewpoint", "precipitation"]
wanted += ["wind", "gust", "pressure", "weather_code"]
used = usable_predictors(data, wanted, y)

# %% [markdown]
# The date enters as the sine and cosine of the day of the year, which puts 31 December next to
# 1 January. A weather code is a category, not an amount, so each code seen in training gets a
# column of its own.
#
# We shall also need yesterday's values. To compare like with like, every experiment in this
# chapter is tested on the same days: those on which both today and yesterday are complete.

# %%
weather = data[used]
if "weather_code" in used:
    code = weather.pop("weather_code")
    for seen in sorted(code[code.index < period.test_start].dropna().unique()):
        weather[f"code_{seen:.0f}"] = code.eq(seen).astype(float).where(code.notna())

calendar = calendar_terms(data.index)
same_day = weather.join(calendar)
yesterday = lags(weather.join(y), 1).join(calendar)
history = yesterday.join(weather)

# %% tags=["remove-input"]
complete = same_day.join(y).dropna().index
train_days = (complete < period.test_start).sum()
test_days = (history.join(y).dropna().index >= period.test_start).sum()
patchy = [name for name in wanted if name in data and name not in used]
say(
    f"This run uses {'the paper’s years' if period.papers_years else 'the whole record'}, "
    f"{period.start:%Y-%m-%d} to {period.end:%Y-%m-%d}, and tests from "
    f"{period.test_start:%Y-%m-%d}. Of {len(data):,} days, **{train_days:,} train and "
    f"{test_days:,} test**.\n\n"
    f"- Predictors beside the date: {listing(used)}.\n"
    f"- Left out as too patchy: {listing(patchy)}.\n"
    f"- Not in this record: {listing(name for name in wanted if name not in data)}."
)

# %% [markdown]
# Here are the nine models. All but the trees see standardised predictors, and the scaler sits in
# a pipeline, so it learns its means from the training years alone.
#
# The paper says only that its settings were near the defaults. Three choices are ours. Lasso's
# default penalty is far too strong to give the paper's error, so we use a small one. The linear
# SVR uses scikit-learn's fast solver, with the usual tube of 0.1 °C. And the network runs until
# its loss has levelled off. `quick` effort shrinks the two ensembles and stops the network sooner,
# which handicaps all three.

# %%
trees = chapter.by_effort(quick=10, standard=100, paper=100)
stages = chapter.by_effort(quick=40, standard=100, paper=100)
tolerance = chapter.by_effort(quick=0.002, standard=0.0001, paper=0.0001)


def scaled(model):
    return make_pipeline(StandardScaler(), model)


models = {
    "linear": scaled(LinearRegression()),
    "ridge": scaled(Ridge()),
    "lasso": scaled(Lasso(alpha=0.01, max_iter=10_000)),
    "knn": scaled(KNeighborsRegressor()),
    "tree": DecisionTreeRegressor(random_state=0),
    "svr": scaled(LinearSVR(epsilon=0.1, tol=0.01, max_iter=100_000, random_state=0)),
    "gradient_boosting": GradientBoostingRegressor(n_estimators=stages, random_state=0),
    "random_forest": RandomForestRegressor(trees, random_state=0),
    "mlp": scaled(MLPRegressor(tol=tolerance, max_iter=2000, random_state=0)),
}

# %% tags=["remove-input"]
chapter.settings(
    {
        "Trees in the forest": (trees, "near the default, 100"),
        "Boosting stages": (stages, "near the default, 100"),
        "Network stops at a gain below": (tolerance, "near the default, 0.0001"),
        "Lasso penalty": (0.01, "not stated"),
    }
)

# %% [markdown]
# The paper compares its models with each other. We add three answers that need no learning
# worth the name: **persistence** (yesterday's temperature), **climatology** (the training years'
# mean for the time of year) and, where the station has both, the **midpoint** of the day's
# minimum and maximum. One call fits everything and returns one row for each model and test day.

# %%
baselines = {"persistence": Persistence("tmean_lag1"), "climatology": Climatology()}
midpoint = {"midpoint": Midpoint()} if {"tmin", "tmax"} <= set(used) else {}
same_test = {"split": Holdout(period.test_start), "history": history, "store": chapter.store}


def importances(fit):
    if fit.name == "random_forest":
        return pd.Series(fit.model.feature_importances_, fit.X_train.columns)
    return None


published, found = backtest(
    models, same_day, y, baselines=baselines | midpoint, inspect=importances, **same_test
)

# %% [markdown]
# This is the paper's Table I for our record, best first, with the paper's own figures for Lisbon
# in the last three columns.

# %%
scores = score(published).sort_values("mae")
theirs = [chapter.paper(metric, "published") for metric in ("mae", "rmse", "r2")]
chapter.table(scores[["mae", "rmse", "r2"]].join(theirs), "published_scores", digits=3)

# %%
figures.score_bars(scores)
chapter.figure("published_scores", "Bars of MAE, RMSE and R² for nine models and the baselines.")

# %% tags=["remove-input"]
learned = scores.loc[list(models)]
best, worst = learned["mae"].idxmin(), learned["mae"].idxmax()
identity = record.tmean_is_midpoint and bool(midpoint)
say(
    f"The best of the nine here is **{name_of(best)}**, with an MAE of "
    f"{scores.mae[best]:.2f} °C; the weakest is {name_of(worst)}, with {scores.mae[worst]:.2f} °C. "
    f"Their R² values are {scores.r2[best]:.3f} and {scores.r2[worst]:.3f}. Now find climatology "
    f"in the right-hand panel: knowing only the date gives an R² of {scores.r2['climatology']:.2f}."
    + identity
    * "\n\n**At this station the target is an identity.** Its mean temperature is the midpoint of "
    "the minimum and the maximum, and both are predictors. These scores show how well each model "
    "learns to average two numbers; what error remains is rounding or the model's own."
)

# %% [markdown]
# R² is the share of the target's variance that a model accounts for. Wherever seasons are strong,
# most of that variance is the difference between summer and winter, which a calendar already
# knows. R² then crowds every sensible model against 1. Errors in degrees keep them apart.
#
# ### A closer look at the best model
#
# The paper plots its best model against the observations, and the distribution of its errors.
# We show the last year of the test, so that single days can be seen.

# %%
_, (left, right) = plt.subplots(1, 2, width_ratios=[2, 1])
last_year = published[published["date"] > published["date"].max() - pd.Timedelta(days=365)]
figures.legend_above(figures.series(last_year, [best], ax=left))
figures.residual_histogram(published, best, ax=right)
chapter.figure("best_model", "A year of observed and predicted values, and a histogram of errors.")

# %% tags=["remove-input"]
errors = published.query("model == @best").eval("observed - predicted")
say(
    f"Where the black line is hidden, the model is on top of it. Over the whole test, "
    f"{(errors.abs() <= 0.5).mean():.0%} of its errors are within half a degree, the largest is "
    f"{errors.abs().max():.1f} °C, and their mean is {errors.mean():+z.2f} °C. A histogram centred "
    "away from zero means that the test years differ from the training years."
)

# %% [markdown]
# The authors found their largest errors in spring and autumn, and their smallest in summer. We
# name the seasons by their months, so that the figure reads the same in either hemisphere.

# %%
by_season = score(published.assign(season=season(published["date"])), by="season")["mae"]
by_season = by_season.unstack("model").sort_index()
shown = list(dict.fromkeys([best, "linear", "random_forest", "mlp", *midpoint]))
figures.grouped_bars(by_season[shown], "MAE (°C)")
chapter.figure("error_by_season", "Bars of each model's MAE in each season.")

# %% tags=["remove-input"]
seasonal = by_season[best]
say(
    f"The MAE of {name_of(best)} is {seasonal.max():.2f} °C in every season."
    if f"{seasonal.min():.2f}" == f"{seasonal.max():.2f}"
    else f"{label(best)} does best in {seasonal.idxmin()} ({seasonal.min():.2f} °C) and worst in "
    f"{seasonal.idxmax()} ({seasonal.max():.2f} °C). One score for the year hides that range."
)

# %% [markdown]
# ## What is that score made of?
#
# A forest can report how much each predictor reduced its training error. The paper names
# radiation, humidity, pressure, wind and the season as the leading ones.

# %%
(importance,) = found["random_forest"]
figures.importance_bars(importance.nlargest(12), "Share of the reduction in error", "random_forest")
chapter.figure("importances", "Bars of the random forest's importance for each predictor.")

# %% tags=["remove-input"]
thermal = [name for name in ("tmax", "tmin", "dewpoint") if name in used]
say(
    f"The leading predictor here is **{name_of(importance.idxmax())}**. "
    + (
        f"The predictors that are themselves temperatures ({listing(thermal)}) hold "
        f"{importance[thermal].sum():.1%} of the total. When two predictors say nearly the same "
        "thing, the forest divides the credit between them almost by chance, so trust their sum "
        "more than their order."
        if thermal
        else "This record offers no other temperature as a predictor, so it lacks the paper's "
        "main advantage."
    )
)

# %% [markdown]
# A day's mean temperature lies between its minimum and its maximum, and all three are read from
# one thermometer. Many weather services *define* the mean as their midpoint. The authors did
# take care to exclude indices such as apparent temperature, but with the two extremes left in,
# the model's task is to correct the midpoint for the shape of the day. Did it manage that?

# %% tags=["remove-input"]
if identity:
    say("Here there is nothing to correct: the mean is the midpoint.")
elif midpoint:
    say(
        f"The midpoint alone has an MAE of {scores.mae['midpoint']:.2f} °C and an R² of "
        f"{scores.r2['midpoint']:.3f}. " + verdict(compare(published, "midpoint"), best, "midpoint")
    )
else:
    say("This record lacks usable extremes, so that cannot be tested here.")

# %% [markdown]
# ### The temperature hidden in the humidity
#
# Dropping the minimum and the maximum is not enough. Relative humidity $H$ compares the vapour in
# the air, which the dew point $T_d$ fixes, with the most that air at temperature $T$ can hold.
# The Magnus formula ties the three together, so any two give the third:
#
# $$
# g = \frac{17.625\,T_d}{243.04 + T_d} - \ln\frac{H}{100},
# \qquad T = \frac{243.04\,g}{17.625 - g}.
# $$
#
# It holds at each moment, and nearly holds for daily means. Nothing in the next cell is fitted.

# %%
moist = data.reindex(columns=["dewpoint", "humidity", "tmean"]).query("humidity > 0").dropna()
g = 17.625 * moist["dewpoint"] / (243.04 + moist["dewpoint"]) - np.log(moist["humidity"] / 100)
magnus = pd.DataFrame({"observed": moist["tmean"], "predicted": 243.04 * g / (17.625 - g)})

# %% tags=["remove-input"]
if len(magnus):
    _, ax = plt.subplots(figsize=(5, 4))
    figures.scatter(magnus.assign(model="magnus"), "magnus", ax=ax)
    ax.set(title="", ylabel="From dew point and humidity (°C)")
    chapter.figure("magnus", "Temperature from the Magnus formula against the observed mean.")
    say(
        f"Each dot is one of {len(magnus):,} days, and the line marks perfect agreement. From dew "
        "point and humidity alone, the formula gives the mean temperature with an MAE of "
        f"**{(magnus.predicted - magnus.observed).abs().mean():.2f} °C**."
    )
else:
    say("This record lacks dew point or humidity, so the formula cannot be tried on it.")

# %% [markdown]
# ### Take the thermometers away
#
# So we run the recipe twice more, with the same models and test days.
#
# - `no_thermal` drops the minimum, the maximum and the dew point. It asks how much the rest of
#   the day's weather says about its temperature.
# - `day_ahead` keeps every variable, the mean included, but only **yesterday's** values. The
#   date is known in advance, so it stays. This is the only one of the three that is a forecast:
#   the others need the day to be over. See [leakage](../book/concepts/leakage.md).

# %%
other_weather = same_day.drop(columns=["tmin", "tmax", "dewpoint"], errors="ignore")
no_thermal = backtest(models, other_weather, y, baselines=baselines, **same_test)
day_ahead = backtest(models, yesterday, y, horizon=1, baselines=baselines, **same_test)
experiments = {"published": published, "no_thermal": no_thermal, "day_ahead": day_ahead}
chapter.keep(**experiments)

# %%
mae = score(stack(**experiments))["mae"].droplevel("horizon").unstack("experiment")
mae = mae.loc[scores.index, list(experiments)]
figures.experiment_dots(mae, "MAE (°C)")
chapter.figure("three_experiments", "Each model's MAE in the three experiments, a row a model.")
chapter.table(mae.rename(columns=lambda name: f"{label(name)}, MAE (°C)"), "three_experiments")

# %% tags=["remove-input"]
spread = mae.loc[list(models), "published"].max() - mae.loc[best, "published"]
shift = abs(mae.loc[best, "day_ahead"] - mae.loc[best, "published"])
larger, smaller = ("question", "model") if shift > spread else ("model", "question")
say(
    f"Read along a row. The MAE of {name_of(best)} is {mae.published[best]:.2f} °C as published, "
    f"{mae.no_thermal[best]:.2f} °C without the other temperatures and "
    f"{mae.day_ahead[best]:.2f} °C a day ahead. A baseline's markers lie on top of each other, "
    f"since it ignores the predictors. Changing the question moves that model by {shift:.2f} °C, "
    f"while the nine models as published span {spread:.2f} °C: here **the choice of "
    f"{larger} matters more than the choice of {smaller}**."
)

# %% [markdown]
# ## Does it hold at this station?
#
# As a forecast, a model has to beat persistence. One test period is only a sample of the
# weather, so we ask how large each gain is and how sure we can be of it. The bars are 95%
# intervals from resampling whole runs of days, since errors come in spells; see
# [comparing models](../book/concepts/comparing.md).

# %%
against_persistence = compare(day_ahead, "persistence").sort_values("difference")
figures.differences(against_persistence, "persistence")
chapter.figure("day_ahead", "Each model's day-ahead MAE less that of persistence, with intervals.")

# %% tags=["remove-input"]
forecaster = mae.loc[list(models), "day_ahead"].idxmin()
losers = [name for name in models if against_persistence.difference[name] > 0]
say(
    f"A bar wholly left of the line is a real gain. The best forecaster is {name_of(forecaster)}, "
    f"with a skill of {skill(day_ahead, 'persistence')[forecaster]:+z.0%} against persistence. "
    f"{verdict(against_persistence, forecaster, 'persistence')} Having been picked on these same "
    f"days, it is slightly flattered. Models with a larger MAE than persistence: {listing(losers)}."
    "\n\nThe paper's other finding was that the network beats the linear models. On its own "
    f"same-day task, here: {verdict(compare(published, 'linear'), 'mlp', 'linear')}"
)

# %% [markdown]
# Here is the whole chapter in one table, following the paper's winning model.

# %%
chapter.headline("mae", recipe=("published", "mlp"), past_only=("day_ahead", "mlp"))

# %% [markdown]
# ## Exercises

# %% [markdown] tags=["exercise"]
# ### 1. Take the seasons out of R²
#
# Subtract climatology's prediction from both the observed and the predicted values of the linear
# model in `day_ahead`. Put the R² of these anomalies in `anomaly_r2`, and compare it with the
# model's ordinary R².

# %% tags=["solution", "hide-cell"] answer="anomaly_r2"
rows = day_ahead.query("model == 'linear'").set_index("date")
normal = day_ahead.query("model == 'climatology'").set_index("date")["predicted"]
anomalies = rows.assign(observed=rows["observed"] - normal, predicted=rows["predicted"] - normal)
anomaly_r2 = score(anomalies).loc["linear", "r2"]
say(
    f"R² is {score(rows).loc['linear', 'r2']:.2f} on temperatures and {anomaly_r2:.2f} on "
    "anomalies. The errors are identical; only the variance that they are measured against differs."
)


# %% tags=["marking", "remove-cell"]
def wrong_observed_only():
    """The normal came off the observed values only. It must come off both columns."""
    return score(anomalies.assign(predicted=rows["predicted"])).loc["linear", "r2"]


def wrong_squared_correlation():
    """That is the squared correlation, which forgives a bias. R² is made from the errors."""
    return anomalies["observed"].corr(anomalies["predicted"]) ** 2


def right_from_the_errors():
    squared_errors = (rows["observed"] - rows["predicted"]) ** 2
    return 1 - squared_errors.mean() / (rows["observed"] - normal).var(ddof=0)


# %% [markdown] tags=["exercise"]
# ### 2. Drop only the extremes
#
# Backtest the linear model on `same_day` without `tmin` and `tmax`, but with the dew point.
# Pass `baselines=baselines, **same_test` to keep the test days. Put its MAE in
# `mae_without_extremes`. Is it nearer to `published` or to `no_thermal`, and why?

# %% tags=["solution", "hide-cell"] answer="mae_without_extremes"
if "dewpoint" in used:
    fewer = same_day.drop(columns=["tmin", "tmax"], errors="ignore")
    trial = backtest({"linear": models["linear"]}, fewer, y, baselines=baselines, **same_test)
    mae_without_extremes = score(trial).loc["linear", "mae"]
    say(
        f"The MAE is {mae_without_extremes:.2f} °C, against {mae.published['linear']:.2f} as "
        f"published and {mae.no_thermal['linear']:.2f} in `no_thermal`. Given both dew point and "
        "humidity, even a linear model can rebuild the temperature from them."
    )
else:
    chapter.empty("This record has no usable dew point, so this would only repeat `no_thermal`.")


# %% tags=["marking", "remove-cell"]
def wrong_dew_point_dropped():
    """The dew point went too, which only repeats the `no_thermal` experiment."""
    return mae.loc["linear", "no_thermal"]


def right_with_plain_scikit_learn():
    complete = fewer.join(y).dropna()
    train = complete[complete.index < period.test_start]
    test = complete.loc[trial["date"].unique()]
    line = LinearRegression().fit(train[fewer.columns], train["tmean"])
    return (line.predict(test[fewer.columns]) - test["tmean"]).abs().mean()


# %% [markdown] tags=["exercise"]
# ### 3. Look three days ahead
#
# Give the linear model `lags(weather.join(y), 3)` and the calendar, with `horizon=3` and
# `split=Holdout(period.test_start)`. Put its skill in MAE against a fair persistence in
# `skill_day_3`.

# %% tags=["solution", "hide-cell"] answer="skill_day_3"
earlier = lags(weather.join(y), 3).join(calendar)
rivals = {"linear": models["linear"], "persistence": Persistence("tmean_lag3")}
trial = backtest(rivals, earlier, y, horizon=3, split=Holdout(period.test_start))
skill_day_3 = skill(trial, "persistence")["linear"]
say(
    f"Skill is {skill_day_3:.3f}, against {skill(day_ahead, 'persistence')['linear']:.3f} a day "
    f"ahead, with an MAE of {score(trial).loc['linear', 'mae']:.2f} °C. Skill can rise while a "
    "forecast gets worse, if its baseline gets worse faster. Always ask: skill against what?"
)


# %% tags=["marking", "remove-cell"]
def wrong_persistence_of_yesterday():
    """Persistence kept yesterday's value, so it knew two days more than the model did."""
    errors = y.diff().abs()[trial["date"].unique()]
    return 1 - score(trial).loc["linear", "mae"] / errors.mean()


def right_from_the_two_errors():
    errors = y.diff(3).abs()[trial["date"].unique()]
    return 1 - score(trial).loc["linear", "mae"] / errors.mean()


# %% [markdown]
# ## Take-aways
#
# - Before reading a score, ask what the model knew and when. Estimating a day's mean from that
#   day's other readings can fill a gap in a record, but it is not a forecast.
# - A chronological split keeps test years out of training. It cannot keep the answer out of the
#   predictors, and physics can put it there under another name.
# - Where seasons are strong, R² is high for the calendar alone. Report errors in degrees, beside
#   the best simple answer on the same days.
#
# ## Methods for this run

# %% tags=["remove-input"]
chapter.methods(
    f"Following Nath et al. (2025), daily mean temperature from {period.start:%Y-%m-%d} to "
    f"{period.end:%Y-%m-%d} was estimated from the sine and cosine of the day of the year"
    + f" and the same day's {listing(used)}"
    * bool(used)
    + f". Nine regression models ({listing(models)}) were fitted on {train_days:,} complete days "
    f"before {period.test_start:%Y-%m-%d} and tested on {test_days:,} later days. Predictors were "
    "standardised on the training days for all but the tree models. The forest had "
    f"{trees} trees, boosting {stages} stages and the lasso a penalty of 0.01. The analysis was "
    "repeated without temperature predictors, and with only the previous day's values. Models were "
    f"compared with {listing(baselines | midpoint)} on the same days, using Diebold–Mariano tests "
    "and 95% block-bootstrap intervals for differences in MAE."
)

# %% [markdown]
# ## References
#
# - Nath, Ishaan, Bhattacharjee and Sarkar (2025). A comprehensive comparative analysis of machine
#   learning algorithms for daily temperature prediction in Lisbon, Portugal (1990–2024). Preprint.
#   [doi:10.21203/rs.3.rs-8391655/v1](https://doi.org/10.21203/rs.3.rs-8391655/v1)
# - Alduchov and Eskridge (1996). Improved Magnus form approximation of saturation vapor pressure.
#   *Journal of Applied Meteorology* 35, 601–609.
# - Kapoor and Narayanan (2023). Leakage and the reproducibility crisis in machine-learning-based
#   science. *Patterns*. [doi:10.1016/j.patter.2023.100804](https://doi.org/10.1016/j.patter.2023.100804)
