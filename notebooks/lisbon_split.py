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
# Nath and colleagues (2025) compared nine machine-learning models on 35 years of daily weather for
# Lisbon from Open-Meteo's archive. That is a reanalysis, the output of a weather model, and not a
# station's readings. The best, a small neural network, gave each day's mean temperature with a mean
# absolute error (MAE) of 0.15 °C and an R² of 0.9967. That is about as fine as a good thermometer
# can read. How can a model be so accurate, and what could you use it for?
#
# You will:
#
# 1. run the paper's recipe, with nine models and one chronological split;
# 2. set its scores beside answers that need no machine learning;
# 3. find the predictors that already hold the temperature, and take them away;
# 4. turn the recipe into a forecast of tomorrow, and test whether it beats the simple answers.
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
from dataclasses import replace

import matplotlib.pyplot as plt
import pandas as pd
from sklearn.ensemble import GradientBoostingRegressor, RandomForestRegressor
from sklearn.linear_model import Lasso, LinearRegression, Ridge
from sklearn.neighbors import KNeighborsRegressor
from sklearn.neural_network import MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVR
from sklearn.tree import DecisionTreeRegressor

from stationbook import Holdout, evaluate
from stationbook.chapter import Chapter
from stationbook.display import figures
from stationbook.display.words import label, listing, name_of, say
from stationbook.evaluation.scores import score
from stationbook.features.calendar import calendar_terms, season
from stationbook.features.rows import study_period, usable_predictors

# %%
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

# %%
period = study_period(record.data["tmean"], (1990, 2024), test_from=2019, test_start=test_start)
data = record.data.loc[period.dates]
study = replace(record, data=data)
y = data["tmean"]

# %% [markdown]
# Few stations measure everything that the paper had. Where one of its predictors is missing, a
# close relative may stand in. Then we leave out the patchiest, until complete rows make up four
# fifths of the days.

# %%
wanted = ["tmax", "tmin", "radiation", "humidity", "dewpoint", "precipitation"]
wanted += ["wind", "gust", "pressure", "weather_code"]
stand_ins = {"pressure": "sea_level_pressure", "wind": "wind_max", "radiation": "sunshine"}
lacking = [name for name in stand_ins if not usable_predictors(data, [name], y)]
offered = wanted + [stand_ins[name] for name in lacking]
used = usable_predictors(data, offered, y)

# %% tags=["remove-input"]
patchy = [name for name in wanted if name in data and name not in used]
say(
    f"- Predictors beside the date: {listing(used)}.\n"
    f"- Left out as too patchy: {listing(patchy)}.\n"
    f"- Not in this record: {listing(name for name in wanted if name not in data)}."
)

# %% [markdown]
# The date enters as the sine and cosine of the day of the year, which puts 31 December next to
# 1 January. A weather code is a category, not an amount, so each code seen in training gets a
# column of its own. Here are the predictors, for the first three test days.

# %%
codes = []
if "weather_code" in used:
    codes = sorted(data["weather_code"][data.index < period.test_start].dropna().unique())


def same_day(data):
    table = data[used].drop(columns="weather_code", errors="ignore")
    for code in codes:
        table[f"code_{code:.0f}"] = data["weather_code"].dropna().eq(code).astype(float)
    return table.join(calendar_terms(data.index))


chapter.table(same_day(data).loc[period.test_start :].head(3).T, "predictors")

# %% [markdown]
# The whole recipe, for one model, is a fit and a prediction.

# %%
rows = same_day(data).join(y).dropna()
train, test = rows[rows.index < period.test_start], rows[rows.index >= period.test_start]
line = LinearRegression().fit(train.drop(columns="tmean"), train["tmean"])
errors = line.predict(test.drop(columns="tmean")) - test["tmean"]
print(f"MAE {errors.abs().mean():.3f} °C")

# %% [markdown]
# Here are the paper's nine models. All but the trees see standardised predictors, and the scaler
# sits in a pipeline, so it learns its means from the training years alone. The network is a
# multi-layer perceptron (MLP), KNN averages the nearest training days, and SVR is support vector
# regression.
#
# The paper says only that its settings were near the defaults. Three choices are ours. Lasso's
# default penalty is far too strong to give the paper's error, so we use a small one. The linear
# SVR uses scikit-learn's fast solver. And the network runs until its loss has levelled off.
# `quick` effort shrinks the two ensembles and stops the network sooner, which handicaps all three.

# %% tags=["models"]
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

# %% [markdown]
# Later we shall forecast from yesterday's values. To compare like with like, every experiment is
# tested on the same days: those on which both today and yesterday are complete.

# %%
complete = data[[*used, "tmean"]].notna().all(axis=1)
shared_days = data.index[complete & complete.shift(fill_value=False)]
same_test = {"split": Holdout(period.test_start), "test_days": shared_days, "store": chapter.store}

# %% [markdown]
# `evaluate` fits and tests every model. A horizon of 0 means the same day. It also scores
# [simple answers](../book/concepts/baselines.md) that the paper does not have, such as
# **persistence** (yesterday's temperature) and **climatology** (the normal for the date).


# %%
def importances(fit):
    if fit.name == "random_forest":
        return pd.Series(fit.model.feature_importances_, fit.X_train.columns)
    return None


published = evaluate(models, study, horizons=0, features=same_day, inspect=importances, **same_test)
published.sample

# %% tags=["hide-output"]
chapter.table(published.settings, "settings")

# %% [markdown]
# This is the paper's Table I for our record, best first, with the paper's own figures for Lisbon
# in the last three columns.

# %%
scores = published.scores()
theirs = [chapter.paper(metric, "published") for metric in ("mae", "rmse", "r2")]
chapter.table(scores[["mae", "rmse", "r2"]].join(theirs), "published_scores", digits=3)

# %%
best = published.best()
figures.score_bars(scores)
chapter.figure(
    "published_scores",
    f"Bars of MAE, RMSE and R². The best model is {name_of(best)}, at {scores.mae[best]:.2f} °C.",
)

# %% tags=["remove-input"]
worst = scores["mae"][published.models].idxmax()
say(
    f"The best model here is **{name_of(best)}**, with an MAE of {scores.mae[best]:.2f} °C and an "
    f"R² of {scores.r2[best]:.3f}; the weakest is {name_of(worst)}, with {scores.mae[worst]:.2f} "
    f"°C and {scores.r2[worst]:.3f}. Climatology, which knows only the date, has an R² of "
    f"{scores.r2['climatology']:.2f}."
)

# %% [markdown]
# R² is the share of the target's variance that a model accounts for. Wherever seasons are strong,
# most of that variance is the difference between summer and winter, which a calendar already
# knows. R² then crowds every sensible model against 1. Errors in degrees keep them apart.
#
# ### A closer look at the best model
#
# The paper plots its best model against the observations, and the distribution of its errors.
# We show the last year of the test; where the black line is hidden, the model is on top of it. A
# histogram centred away from zero can mean that the test years differ from the training years.

# %%
predictions = published.predictions
last_year = predictions[predictions["date"].isin(published.test_days[-365:])]
_, (left, right) = plt.subplots(1, 2, width_ratios=[2, 1])
figures.legend_above(figures.series(last_year, [best], ax=left))
figures.residual_histogram(predictions, best, ax=right)
chapter.figure(
    "best_model", f"A year of estimates, and errors biased by {scores.bias[best]:z.2f} °C."
)

# %% [markdown]
# One score for the year can hide a range. The authors found their largest errors in spring and
# autumn, and their smallest in summer. We draw the four best models, and name the seasons by their
# months, so that the figure reads the same in either hemisphere.

# %%
by_season = score(predictions.assign(season=season(predictions["date"])), by="season")["mae"]
by_season = by_season.unstack("model").sort_index()
figures.grouped_bars(by_season[scores["mae"][published.models].nsmallest(4).index], "MAE (°C)")
hardest = f"{label(best)} peaks at {by_season[best].max():.2f} °C, in {by_season[best].idxmax()}."
chapter.figure("error_by_season", f"Bars of MAE by season. {hardest}")

# %% [markdown]
# ## What is that score made of?
#
# A forest can report how much each predictor reduced its training error. The paper names
# radiation, humidity, pressure, wind and the season as the leading ones. But three of its
# predictors are themselves temperatures. Those with a share under 5% are drawn on a scale
# of their own, on the right.

# %%
thermal = ["tmax", "tmin", "dewpoint"]
if "random_forest" in models:
    share = 100 * published.found["random_forest"][0]
    panels = [part for part in (share[share >= 5], share[share < 5].nlargest(12)) if len(part)]
    _, axes = plt.subplots(1, len(panels), squeeze=False)
    for ax, part in zip(axes[0], panels, strict=True):
        figures.importance_bars(part, "Share of the reduction (%)", "random_forest", ax)
    held = f"Predictors that are temperatures hold {share.filter(thermal).sum():.1f}% of the total."
    chapter.figure("importances", f"Bars of the forest's importances. {held}")
    say(held)
else:
    chapter.empty("There is no random forest among the models.")

# %% [markdown]
# When two predictors say nearly the same thing, a forest divides the credit between them almost by
# chance, so trust their sum more than their order.
#
# ### Two formulas that learn nothing
#
# The authors took care to exclude indices such as apparent temperature. Yet the answer is still in
# their predictors, twice. First, a day's mean lies between its minimum and maximum, and all three
# come from one temperature curve. Many weather services *define* the mean as their **midpoint**.
#
# Second, relative humidity $H$ compares the vapour in the air, which the dew point $T_d$ fixes,
# with the most that air at temperature $T$ can hold. The **Magnus formula** ties the three
# together, so any two give the third:
#
# $$
# g = \frac{17.625\,T_d}{243.04 + T_d} - \ln\frac{H}{100},
# \qquad T = \frac{243.04\,g}{17.625 - g}.
# $$
#
# It holds at each moment, and nearly holds for daily means. `evaluate` has scored each formula
# whose inputs are among the predictors. Each dot is a test day, and the line is perfect agreement.

# %%
formulas = scores.filter(["midpoint", "magnus"], axis=0)["mae"]
if len(formulas):
    _, axes = plt.subplots(1, len(formulas), figsize=(4 * len(formulas), 3.6), squeeze=False)
    for ax, (name, error) in zip(axes[0], formulas.items(), strict=True):
        figures.scatter(predictions, name, ax).set_title(f"{label(name)}: MAE {error:.2f} °C")
    chapter.figure("magnus", f"A formula alone gives an MAE of {formulas.min():.2f} °C.")
else:
    chapter.empty("This record has neither both extremes, nor dew point with humidity.")

# %% [markdown]
# The models' real task is therefore to improve on the strongest simple answer. Do they?

# %%
chapter.verdict(published.verdict)

# %% tags=["remove-input"]
strongest = scores["baseline"].iloc[0]
behind = scores["mae"][published.models] > scores["mae"][strongest] + 1e-9
say(f"Models with a larger MAE than that baseline: {behind.sum()} of {len(behind)}.")

# %% [markdown]
# ### Take the thermometers away
#
# We run the recipe twice more, with the same models and test days. `no_thermal` drops the minimum,
# the maximum and the dew point. It asks how much the rest of the day's weather says about its
# temperature, so its fair rival is the calendar, which knows no temperature either.


# %% tags=["aside"]
def other_weather(data):
    return same_day(data).drop(columns=thermal, errors="ignore")


no_thermal = evaluate(models, study, horizons=0, features=other_weather, **same_test)
chapter.verdict(no_thermal.compare(against="calendar"))
if set(used) <= set(thermal):
    chapter.empty("This record has no other weather, so `no_thermal` knows only the date.")

# %% [markdown]
# `day_ahead` keeps every variable, and adds the mean itself, but predicts **tomorrow**. Only this
# one is a forecast: the others need the day to be over. See
# [leakage](../book/concepts/leakage.md).


# %% tags=["headline"]
def today(data):
    return same_day(data).join(data["tmean"])


day_ahead = evaluate(models, study, horizons=1, features=today, **same_test)
chapter.keep(published=published, day_ahead=day_ahead)

# %% tags=["aside"]
chapter.keep(no_thermal=no_thermal)
experiments = {"published": published, "no_thermal": no_thermal, "day_ahead": day_ahead}
mae = pd.DataFrame({name: result.scores()["mae"] for name, result in experiments.items()})
mae = mae.loc[scores.index]
figures.experiment_dots(mae, "MAE (°C)")
moves = ", ".join(f"{error:.2f}" for error in mae.loc[best])
chapter.figure("three_experiments", f"MAE in three experiments: {moves} °C for {name_of(best)}.")

# %% tags=["hide-output", "aside"]
chapter.table(mae.rename(columns=lambda name: f"{label(name)}, MAE (°C)"), "three_experiments")

# %% tags=["remove-input", "aside"]
spread = scores.mae[worst] - scores.mae[best]
shift = abs(mae.day_ahead[best] - mae.published[best])
larger, smaller = ("question", "model") if shift > spread else ("model", "question")
say(
    f"Read along a row. The MAE of {name_of(best)} is {mae.published[best]:.2f} °C as published, "
    f"{mae.no_thermal[best]:.2f} °C without the other temperatures and {mae.day_ahead[best]:.2f} "
    f"°C a day ahead. The models as published span {spread:.2f} °C. So here **the choice of "
    f"{larger} matters more than the choice of {smaller}**."
)

# %% [markdown]
# ## Does it hold at this station?
#
# The paper recommends its models for operational forecasting, so we judge them as forecasts first.
# The baseline to beat is usually **damped persistence**: the normal, plus the share of today's
# departure from normal that tends to last. One test period is only a sample of the weather, so each
# skill has a 95% interval; see [comparing models](../book/concepts/comparing.md). A bar wholly
# right of the line is a real gain.

# %% tags=["aside"]
day_ahead.plot("skill")
chapter.figure("day_ahead", f"Each model's skill a day ahead. {day_ahead.compare()}")
chapter.verdict(day_ahead.verdict)

# %% [markdown]
# Here is the chapter in one table, following the paper's winning model.

# %% tags=["headline"]
chapter.headline("mae", recipe=("published", "mlp"), past_only=("day_ahead", "mlp"))

# %% [markdown]
# What the paper tested, though, is a ranking on the same-day task: the network ahead of the linear
# models. That claim deserves its own verdict, against the best of those.

# %%
linear = scores.filter(["linear", "ridge", "lasso", "svr"], axis=0)["mae"]
if "mlp" not in models or linear.empty:
    outcome, evidence = "unclear", "The network, or every linear model, was left out of this run."
elif record.tmean_is_midpoint and "midpoint" in formulas:
    outcome, evidence = "unclear", "The mean here is the midpoint, so there is nothing to learn."
else:
    outcome = published.contrast("mlp", linear.idxmin())["outcome"]
    kernel = ", with a linear kernel" if linear.idxmin() == "svr" else ""
    evidence = f"The best linear model is {name_of(linear.idxmin())}{kernel}. "
    evidence += published.compare("mlp", linear.idxmin())

# %%
claim = "A neural network gives a day's mean temperature more accurately than linear models do."
chapter.conclude(claim, "a same-day estimate", outcome, evidence)

# %% [markdown]
# ## Exercises

# %% [markdown] tags=["exercise"]
# ### 1. Take the seasons out of R²
#
# In `day_ahead.predictions`, subtract climatology's prediction from both the observed and the
# predicted values of `damped_persistence`. Put the R² of these anomalies in `r2_of_anomalies`, and
# compare it with the ordinary R².

# %% tags=["solution", "hide-cell"] answer="r2_of_anomalies"
damped = day_ahead.predictions.query("model == 'damped_persistence'").set_index("date")
normal = day_ahead.predictions.query("model == 'climatology'").set_index("date")["predicted"]
anomalies = damped[["observed", "predicted"]].sub(normal, axis=0).assign(model="damped")
r2_of_anomalies = score(anomalies).loc["damped", "r2"]
say(
    f"R² is {day_ahead.scores().r2['damped_persistence']:.2f} on temperatures and "
    f"{r2_of_anomalies:.2f} on anomalies. The errors are identical; only the variance that they "
    "are measured against differs."
)


# %% tags=["marking", "remove-cell"]
def wrong_observed_only():
    """The normal came off the observed values only. It must come off both columns."""
    return score(anomalies.assign(predicted=damped["predicted"])).loc["damped", "r2"]


def wrong_normal_left_in():
    """That is the ordinary R², with the seasons still in it."""
    return day_ahead.scores().r2["damped_persistence"]


def right_from_the_errors():
    squared_errors = (damped["observed"] - damped["predicted"]) ** 2
    return 1 - squared_errors.mean() / (damped["observed"] - normal).var(ddof=0)


# %% [markdown] tags=["exercise"]
# ### 2. Drop only the extremes
#
# Evaluate a `LinearRegression()` at horizon 0 on `same_day` without `tmin` and `tmax`, but with
# the dew point. Pass `**same_test` to keep the test days. Put its MAE in `mae_with_dew_point`. Is
# it nearer to `published` or to `no_thermal`, and why?


# %% tags=["solution", "hide-cell"] answer="mae_with_dew_point"
def fewer(data):
    return same_day(data).drop(columns=["tmin", "tmax"], errors="ignore")


if "dewpoint" in used and "humidity" in used:
    trial = evaluate({"line": LinearRegression()}, study, horizons=0, features=fewer, **same_test)
    mae_with_dew_point = trial.scores().mae["line"]
    say(
        f"The MAE is {mae_with_dew_point:.2f} °C. Given both dew point and humidity, even a "
        "straight line can rebuild the temperature."
    )
else:
    chapter.empty("This exercise needs both dew point and humidity, and this record lacks one.")


# %% tags=["marking", "remove-cell"]
def wrong_dew_point_dropped():
    """The dew point went too, which only repeats the `no_thermal` experiment."""
    again = evaluate(LinearRegression(), study, horizons=0, features=other_weather, **same_test)
    return again.scores().mae["LinearRegression"]


def right_with_plain_scikit_learn():
    table = fewer(data).join(y).dropna()
    earlier, later = table[table.index < period.test_start], table.loc[trial.test_days]
    fitted = LinearRegression().fit(earlier.drop(columns="tmean"), earlier["tmean"])
    return (fitted.predict(later.drop(columns="tmean")) - later["tmean"]).abs().mean()


# %% [markdown] tags=["exercise"]
# ### 3. Look three days ahead
#
# Evaluate a `LinearRegression()` on the features `today`, with `horizons=3` and `**same_test`. Put
# its skill in MAE against plain **persistence**, as a share, in `skill_three_days`. How does that
# compare with its skill against the strongest baseline?

# %% tags=["solution", "hide-cell"] answer="skill_three_days"
trial = evaluate({"line": LinearRegression()}, study, horizons=3, features=today, **same_test)
skill_three_days = trial.contrast("line", "persistence")["skill"]
say(
    f"Skill is {skill_three_days:.3f} against persistence, and {trial.scores().skill['line']:.3f} "
    "against the strongest baseline. Always ask: skill against what?"
)


# %% tags=["marking", "remove-cell"]
def wrong_strongest_baseline():
    """That is the summary's skill, which is against the strongest baseline."""
    table = trial.scores()
    return None if table.baseline["line"] == "persistence" else table.skill["line"]


def wrong_persistence_of_yesterday():
    """Persistence kept yesterday's value, so it knew two days more than the model did."""
    return 1 - trial.scores().mae["line"] / y.diff().abs()[trial.test_days].mean()


def right_from_the_two_errors():
    return 1 - trial.scores().mae["line"] / y.diff(3).abs()[trial.test_days].mean()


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
    "The test below follows Nath et al. (2025). It was repeated on the same days without the "
    "predictors that are temperatures, and as a forecast of the next day.",
    published,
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
