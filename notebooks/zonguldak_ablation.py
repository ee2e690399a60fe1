# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
#   stationbook:
#     id: zonguldak
# ---

# %% [markdown]
# # Zonguldak: what is left when you take the thermometers away?
#
# A study of Zonguldak, on the Black Sea coast of Türkiye, estimated each month's mean temperature
# from that month's other weather. Ordinary least squares (OLS) reached a mean absolute error
# (MAE) of 0.74 °C. Then the authors did something that too few do: they removed predictors, a
# group at a time, to see where the accuracy came from. Without the minimum and the maximum the
# error rose to 1.17 °C, and the plain average for each calendar month gave 1.28 °C. Such an
# experiment is called an **ablation**.
#
# You will:
#
# 1. measure how far the predictors repeat one another;
# 2. tune ten models inside a cross-validation, so that tuning cannot flatter them;
# 3. split their accuracy into thermometers, calendar and other weather;
# 4. test the differences year by year, and see why importance measures disagree.
#
# **Time:** about 60 minutes. **Needs:** the pages on [baselines](../book/concepts/baselines.md) and
# [splitting time](../book/concepts/splitting.md).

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
monthly_extremes = True  # from daily data, take the month's extremes; False takes mean daily ones

# %% tags=["hide-input", "recipe"]
import time
from functools import cache

import joblib
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns
from sklearn.cross_decomposition import PLSRegression
from sklearn.ensemble import GradientBoostingRegressor, RandomForestRegressor
from sklearn.linear_model import ElasticNet, HuberRegressor, Lasso, LinearRegression, Ridge
from sklearn.model_selection import KFold, ParameterGrid, RepeatedKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVR
from xgboost import XGBRegressor

from stationbook.chapter import Chapter
from stationbook.display import figures
from stationbook.display.style import colour
from stationbook.display.words import is_clear, label, listing, name_of, say, verdict, with_unit
from stationbook.errors import CannotRun
from stationbook.evaluation.backtest import backtest
from stationbook.evaluation.importance import permutation_importance, vip
from stationbook.evaluation.paired import bootstrap_mean, wilcoxon_holm
from stationbook.evaluation.scores import score, stack
from stationbook.evaluation.splits import RollingOrigin
from stationbook.evaluation.tuning import Tuned
from stationbook.features.calendar import circular
from stationbook.features.collinearity import condition_number, variance_inflation
from stationbook.features.imputation import MonthMedianImputer
from stationbook.features.lags import lags
from stationbook.features.rows import study_period
from stationbook.models.baselines import Climatology, DampedPersistence, Midpoint, Persistence
from stationbook.stations.aggregate import aggregate

# %% tags=["hide-input"]
chapter = Chapter(
    "zonguldak",
    globals(),
    needs={"variables": ["tmean", "tmin", "tmax"], "years": 8, "step": "month"},
    paper_site={"station": "open-meteo:41.45,31.79", "start": "2000", "end": "2022"},
)
record = chapter.read_station()

# %% [markdown]
# ## What did the paper do?
#
# ### One row a month
#
# The authors received monthly values for 2000–2022. We build them from days where we must,
# leaving a month blank if too many of its days are missing. Their maximum and minimum average
# 25.8 and 6.2 °C around a mean of 14.4 °C. That is too wide for means of daily values on a mild
# coast, so we read them as **the month's extremes**. The month and the wind directions go round
# in circles, so each enters as a sine and a cosine. Where a record has each day's highest wind but
# no mean wind, the month's average of those highs stands in for it.

# %% tags=["recipe"]
monthly = record.monthly(extremes=monthly_extremes).require("tmean", "tmin", "tmax", years=8)
table = monthly.data.assign(month=monthly.data.index.month)
if record.step == "day" and "precipitation" in record.data:
    table["precipitation_max"] = aggregate(record.data["precipitation"], "month", "max")
if record.step == "day" and "wind_max" in record.data and "wind" not in table:
    table["wind"] = aggregate(record.data["wind_max"], "month", "mean")
for name, turn in {"month": 12, "wind_direction": 360, "gust_direction": 360}.items():
    if name in table:
        table = table.join(circular(table[name], turn))

table = table.dropna(subset=["tmean", "tmin", "tmax"])
period = study_period(table["tmean"], (2000, 2022), test_from=2005)
table = table.loc[period.dates]

# %% [markdown]
# The predictors fall into five groups. Gaps in them will be filled, so a patchy predictor costs
# no rows. We leave one out only if it never varies or is blank in more than half of the months.

# %% tags=["recipe"]
directions = [f"{name}_direction_{part}" for name in ("wind", "gust") for part in ("sin", "cos")]
wanted = {
    "thermal": ["tmax", "tmin"],
    "seasonal": ["month_sin", "month_cos"],
    "humidity": ["humidity"],
    "precipitation": ["precipitation_max", "precipitation"],
    "wind": ["wind", "gust" if "gust" in table else "wind_max", *directions],
}
usable = table.columns[(table.notna().mean() >= 0.5) & (table.nunique() > 1)]
groups = {group: [name for name in names if name in usable] for group, names in wanted.items()}
X, y = table[sum(groups.values(), [])], table["tmean"]

# %% tags=["remove-input"]
kind = "each month's extremes" if monthly.monthly_extremes else "monthly means of daily extremes"
unused = [name for name in sum(wanted.values(), []) if name not in X]
identity = monthly.tmean_is_midpoint
say(
    f"This run uses {'the paper’s years' if period.papers_years else 'the whole record'}, "
    f"{period.start:%Y-%m} to {period.end:%Y-%m}: **{len(y):,} of "
    f"{len(monthly.data.loc[period.dates]):,} months** have all three temperatures. The minimum "
    f"and maximum are {kind}.\n\n"
    f"- Left out as blank or constant: {listing(name for name in unused if name in table)}.\n"
    f"- Not in this record: {listing(name for name in unused if name not in table)}."
    + identity
    * "\n\n**At this station the target is an identity**: the mean is the midpoint of two of the "
    "predictors. With those two, the scores only show how well a model learns to average."
)
summary = table[["tmean", *X]].agg(["mean", "std", "min", "max"]).T
summary = summary.assign(missing=table.isna().sum()).rename(index=with_unit, columns={"std": "SD"})
chapter.table(summary.rename(index={with_unit("precipitation_max"): "Wettest day (mm)"}), "summary")

# %% [markdown]
# ### Predictors that repeat one another
#
# Most weather follows the sun, so most predictors follow each other. The first column below shows
# what each says about the target; the others show what they say about one another.

# %%
correlation = table[["tmean", *X]].rename(columns=label).corr().iloc[1:, :-1]
_, ax = plt.subplots(figsize=(8, 2.4 + 0.3 * len(correlation)))
numbers = {
    "annot": True,
    "fmt": "z.2f",
    "annot_kws": {"size": 8},
    "cbar_kws": {"label": "Pearson r"},
}
above = np.triu(np.ones(correlation.shape, bool), 1)
sns.heatmap(correlation, mask=above, vmin=-1, vmax=1, cmap="RdBu_r", ax=ax, **numbers).grid(False)
chapter.figure("correlation", "A heatmap of correlations among the target and the predictors.")

# %% [markdown]
# Pairs can miss a predictor that several others fix between them. The **variance inflation
# factor** regresses predictor $j$ on all the rest:
#
# $$\mathrm{VIF}_j = \frac{1}{1 - R_j^2}.$$
#
# At a VIF of 10, the variance of that predictor's OLS coefficient is ten times what it would be
# if the predictor stood alone. This harms the reading of coefficients far more than it harms
# predictions. The **condition number** sums up the whole table; above about 30 is thought severe.

# %%
filled = MonthMedianImputer().set_output(transform="pandas").fit_transform(X)
vif, condition = variance_inflation(filled), condition_number(filled)
chapter.table(vif.sort_values(ascending=False).rename("VIF").rename_axis("Predictor"), "vif")

# %% tags=["remove-input"]
closest = X.corrwith(y).abs().idxmax()
say(
    f"The target is most closely tied to {name_of(closest)} (r = {y.corr(X[closest]):.2f}). "
    f"Predictors with a VIF above 10: {listing(vif.index[vif > 10])}. The condition number is "
    f"{condition:.1f}, {'above' if condition > 30 else 'below'} the usual limit. The paper's "
    "largest VIF was 11.4, for the minimum temperature, and its condition number was 9.0."
)

# %% [markdown]
# ### Ten models, tuned inside each fold
#
# Six models are linear. OLS ("linear regression" in the tables) and its outlier-resistant cousin
# Huber are the references. Ridge, lasso and elastic net shrink their coefficients, and partial
# least squares (PLS) regresses on a few blends of the predictors: four remedies for collinearity.
# The other four can bend: a support vector machine (SVR) and three ensembles of trees.

# %% tags=["recipe"]
SEED = 42
estimators = {
    "linear": LinearRegression(),
    "huber": HuberRegressor(max_iter=1000),
    "pls": PLSRegression(),
    "ridge": Ridge(),
    "lasso": Lasso(max_iter=100_000),
    "elastic_net": ElasticNet(max_iter=100_000),
    "svr": SVR(),
    "random_forest": RandomForestRegressor(random_state=SEED),
    "gradient_boosting": GradientBoostingRegressor(random_state=SEED),
    "xgboost": XGBRegressor(random_state=SEED, n_jobs=1),
}
trees = ["random_forest", "gradient_boosting", "xgboost"]

# %% [markdown]
# Each has settings to choose. These are the paper's grids; PLS also tries every number of
# components, up to the number of predictors.

# %% tags=["recipe"]
paper_grids = {
    "linear": {},
    "huber": {"alpha": [0.0001, 0.001, 0.01, 0.1], "epsilon": [1.2, 1.35, 1.5]},
    "ridge": {"alpha": [0.01, 0.1, 1, 10, 100]},
    "lasso": {"alpha": [0.001, 0.01, 0.1, 1, 10]},
    "elastic_net": {"alpha": [0.001, 0.01, 0.1, 1], "l1_ratio": [0.2, 0.5, 0.8]},
    "svr": {"C": [1, 10, 100], "epsilon": [0.05, 0.1, 0.2], "gamma": ["scale", 0.1, 0.01]},
    "random_forest": {
        "n_estimators": [200, 400],
        "max_depth": [None, 6, 12],
        "min_samples_leaf": [1, 2, 5],
    },
    "gradient_boosting": {
        "n_estimators": [200, 400],
        "learning_rate": [0.05, 0.1],
        "max_depth": [2, 3],
    },
    "xgboost": {
        "n_estimators": [300, 600],
        "learning_rate": [0.03, 0.05, 0.1],
        "max_depth": [2, 3, 4],
        "subsample": [0.8, 1.0],
        "colsample_bytree": [0.8, 1.0],
        "min_child_weight": [1, 5],
        "reg_alpha": [0.0, 0.1],
        "reg_lambda": [1.0, 5.0],
    },
}

# %% [markdown]
# XGBoost alone has 576 candidates, and the whole protocol takes hours. Lower efforts search less.
# The manual's page on [tuning](../book/manual/tuning.md) measures what that costs in accuracy.

# %% tags=["recipe", "hide-input"]
standard_grids = paper_grids | {
    "huber": {"alpha": [0.0001], "epsilon": [1.2, 1.5]},
    "svr": {"C": [1, 10], "epsilon": [0.05, 0.2], "gamma": ["scale", 0.1, 0.01]},
    "random_forest": {"n_estimators": [100], "min_samples_leaf": [1, 5]},
    "gradient_boosting": {"n_estimators": [100, 200], "learning_rate": [0.1], "max_depth": [2, 3]},
    "xgboost": {
        "n_estimators": [150, 300],
        "learning_rate": [0.05],
        "max_depth": [2, 3],
        "subsample": [0.8],
    },
}
quick_grids = paper_grids | {
    "huber": {},
    "elastic_net": {"alpha": [0.001, 0.01, 0.1]},
    "svr": {"C": [10], "gamma": [0.01, 0.1]},
    "random_forest": {"n_estimators": [20], "min_samples_leaf": [2]},
    "gradient_boosting": {"n_estimators": [50], "learning_rate": [0.2]},
    "xgboost": {"n_estimators": [60], "learning_rate": [0.15], "max_depth": [2]},
}

# %% [markdown]
# If we picked the setting with the best test score, that score would be too good. **Nested
# cross-validation** prevents this. An outer split sets test months aside. An inner five-fold
# split of the remaining months picks the setting with the lowest RMSE, which is then refitted on
# all of them and tested once.
#
# Whatever is learned from data belongs inside too. Gaps are filled with the training months'
# median for that calendar month, the target is standardised, and so are the predictors of all but
# the trees. `Tuned` does this, and picks what scikit-learn's `GridSearchCV` would, sooner.


# %% tags=["recipe"]
def tuned(grids, predictors, cv, memory=None):
    grids = grids | {"pls": {"n_components": range(1, predictors.shape[1] + 1)}}
    scaled = make_pipeline(MonthMedianImputer(), StandardScaler())
    return {
        name: Tuned(
            estimator,
            grids[name],
            cv=cv,
            transformer=MonthMedianImputer() if name in trees else scaled,
            target_transformer=StandardScaler(),
            memory=memory,
        )
        for name, estimator in estimators.items()
    }


inner = KFold(5, shuffle=True, random_state=SEED)

# %% [markdown]
# The ablation is four lists of columns. `non_thermal` drops the two temperatures, and `seasonal`
# keeps only the month. The last is a check: the paper's precipitation total was blank for five
# years, so the authors also tried `non_thermal` without it.

# %% tags=["recipe"]
non_thermal = X.drop(columns=groups["thermal"])
scenarios = {
    "full": X,
    "non_thermal": non_thermal,
    "seasonal": X[groups["seasonal"]],
    "no_precipitation_total": non_thermal.drop(columns="precipitation", errors="ignore"),
}

# %% [markdown]
# There are two kinds of outer split. The main one deals months at random into five folds. The
# other, a **rolling origin**, starts with five years and tests each later year on a model tuned
# and fitted on the years before. Its inner splits run forward too, from three years on (our
# choice), and it uses only years with at least six months.

# %%
grids = chapter.by_effort(quick_grids, standard_grids, paper_grids)
repeats = chapter.by_effort(quick=1, standard=1, paper=15)
outer = RepeatedKFold(n_splits=5, n_repeats=repeats, random_state=SEED)

y_rolling = y[y.groupby(y.index.year).transform("size") >= 6]
years = y_rolling.index.year.nunique()
if years < 8:
    raise CannotRun(f"This needs 8 years with at least six months each, but there are {years}.")
step = int(np.ceil((years - 5) / chapter.by_effort(quick=6, standard=18, paper=years)))
rolling_inner, rolling_outer = RollingOrigin(3, step), RollingOrigin(3 + max(step, 2), step)

# %% tags=["remove-input"]
sizes = {
    name: (len(ParameterGrid(grids[name])), len(ParameterGrid(paper_grids[name]))) for name in grids
}
chapter.settings(
    {
        "Outer folds": (f"5 × {repeats}", "5 × 15"),
        "Years before the first rolling test": (rolling_outer.first_years, 5),
        "Years between refits": (step, 1),
        **{
            f"Candidates, {name_of(name)}": sizes[name]
            for name in ["huber", "elastic_net", "svr", *trees]
        },
    }
)
if effort == "paper":
    began = time.perf_counter()
    for model in tuned(grids, X, [next(inner.split(X))]).values():
        model.fit(X, y)
    distinct = len({tuple(predictors) for predictors in scenarios.values()})
    searches = distinct * outer.get_n_splits() * inner.get_n_splits() + 2 * years
    hours = (time.perf_counter() - began) * searches / joblib.cpu_count() / 3600
    print(f"Estimate: up to {hours:.1f} hours for {searches:,} inner splits, from timing one.")

# %% [markdown]
# Every scenario gets the same folds, so their scores can be subtracted. Two baselines come along:
# **climatology**, the training mean of each calendar month, and the **midpoint** of minimum and
# maximum. While each fitted model is at hand, `look` notes its settings and what it leans on.


# %%
def look(fit):
    seen = {"settings": fit.model.best_params_}
    if fit.name == "pls":
        seen["vip"] = pd.Series(vip(fit.model.best_estimator_), fit.X_train.columns)
    if fit.name == "gradient_boosting":
        held_out = (fit.model, fit.X_test, fit.y_test)
        seen["single"] = permutation_importance(*held_out, repeats=30, seed=SEED)
        seen["grouped"] = permutation_importance(*held_out, groups, repeats=30, seed=SEED)
    return seen


def shared(columns):
    midpoint = {"midpoint": Midpoint()} if "tmin" in columns else {}
    baselines = {"climatology": Climatology()} | midpoint
    return {"baselines": baselines, "history": X[groups["thermal"]], "allow_missing": True}


# %%
@cache
def cross_validate(*columns):
    predictors = X[list(columns)]
    models = tuned(grids, predictors, inner)
    options = shared(columns) | {"store": chapter.store}
    return backtest(models, predictors, y, split=outer, inspect=look, **options)


results, found = {}, {}
for name, predictors in scenarios.items():
    results[name], found[name] = cross_validate(*predictors)

# %% [markdown]
# ### With every predictor
#
# Like the paper, we score each fold and average. The interval resamples the folds 10,000 times.
# Folds share training months, so, as the authors say, it describes the luck of the split and is
# not a confidence interval.

# %%
by_fold = score(stack(**results), by="fold")
full = by_fold.loc["full"].unstack("model")
spread = {metric: bootstrap_mean(full[metric]) for metric in ("mae", "rmse", "r2")}
order = spread["mae"]["mean"].sort_values().index
chapter.table(pd.concat(spread, axis=1).loc[order], "full_scores")

# %%
_, axes = plt.subplots(1, 3, figsize=(8, 4), sharey=True)
for ax, metric in zip(axes, spread, strict=True):
    boxes = full[metric][order].filter(order.intersection(list(estimators))).rename(columns=label)
    palette = {label(name): colour(name) for name in estimators}
    sns.boxplot(boxes, orient="h", palette=palette, fliersize=2, ax=ax)
    ax.set(xlabel=label(metric), ylabel="")
chapter.figure("full_folds", "Boxplots of each model's MAE, RMSE and R² over the outer folds.")

# %% tags=["remove-input"]
means = by_fold.groupby(["experiment", "model"], sort=False).mean()
mae = means["mae"].unstack("experiment").loc[order, list(scenarios)]
ten = mae.loc[list(estimators)]
best, worst = ten["full"].idxmin(), ten["full"].idxmax()
say(
    f"Each box holds the middle half of {outer.get_n_splits()} folds. The lowest mean MAE is "
    f"{mae.full[best]:.2f} °C, for **{name_of(best)}**, and the highest of the ten is "
    f"{mae.full[worst]:.2f} °C, for {name_of(worst)}. Where boxes overlap, another split could "
    "swap the order. In the paper the linear models and SVR tied at 0.74 °C, ahead of the trees."
)

# %% [markdown]
# Tuning is itself uncertain. This table counts the folds in which each value won. A setting that
# changes from fold to fold usually matters little; one that always sits at the edge of its grid
# suggests that the grid should be wider.

# %% tags=["hide-input"]
chosen = pd.DataFrame(
    (scenario, model, key, str(value))
    for scenario in ("full", "non_thermal", "seasonal")
    for model, folds in found[scenario].items()
    for seen in folds
    for key, value in seen["settings"].items()
    if model == "pls" or len(grids[model][key]) > 1
).set_axis(["scenario", "model", "Setting", "value"], axis=1)
chosen["Setting"] = "‘" + chosen["Setting"] + "’"
counts = chosen.pivot_table(
    "value",
    ["model", "Setting"],
    "scenario",
    lambda values: ", ".join(f"{value} ({n})" for value, n in values.value_counts().items()),
    sort=False,
)
chapter.table(counts, "settings_chosen")

# %% [markdown]
# ## What is that score made of?
#
# Here is the ablation, the paper's Table 5. The second table takes its differences: what the
# thermometers add to the other weather, and what the other weather adds to the calendar.

# %%
three = ["full", "non_thermal", "seasonal"]
theirs = pd.DataFrame({name: chapter.paper("mae", name) for name in three})
columns = {"MAE in this run (°C)": mae, "MAE in the paper (°C)": theirs.reindex(order)}
chapter.table(pd.concat(columns, axis=1), "ablation")
gains = {
    "Gain from the thermometers (°C)": ten["non_thermal"] - ten["full"],
    "Gain from other weather (°C)": ten["seasonal"] - ten["non_thermal"],
}
chapter.table(pd.DataFrame(gains), "ablation_gains")

# %%
ax = figures.experiment_dots(ten.loc[order.intersection(ten.index), three], "MAE (°C)")
ax.axvline(mae.loc["climatology", "full"], color=colour("climatology"), linestyle="--", zorder=0)
chapter.figure("ablation", "Each model's MAE in three scenarios, with a line for climatology.")

# %% tags=["remove-input"]
typical = ten.median()
has_weather = non_thermal.shape[1] > len(groups["seasonal"])
without_total = (ten["no_precipitation_total"] - ten["non_thermal"]).abs()
say(
    f"The dashed line is climatology, at {mae.full['climatology']:.2f} °C; only a marker to its "
    f"left beats the twelve averages. The median MAE is {typical.full:.2f} °C "
    f"with everything, {typical.non_thermal:.2f} °C without the thermometers and "
    f"{typical.seasonal:.2f} °C with the month alone. "
    + (not has_weather) * "This record has no other weather, so the last two are the same. "
    + (
        f"Dropping the precipitation total moves an MAE by at most {without_total.max():.3f} °C."
        if "precipitation" in X
        else "There is no precipitation total to drop."
    )
)

# %% [markdown]
# Mind the reference. Given only the month, a linear model can draw a single sine wave, whereas
# climatology has twelve free values. Other weather can improve on the wave merely by hinting at
# the season, so climatology is the fairer test of what it adds.
#
# ### What do the models lean on?
#
# The paper asks in two ways. **Variable importance in projection** (VIP) measures how much a
# predictor weighs in the PLS components that explain the target. Its squares average 1, so above
# 1 is above average. **Permutation importance** shuffles a predictor among the test months and
# records the fall in gradient boosting's R², which can exceed 1 because R² can go negative.
#
# Shuffling one of two twins understates it, since the other still speaks. It also makes months
# that never happen, with a winter minimum and a summer maximum. Shuffling a **whole group** at
# once keeps its members consistent with each other. In the paper, shuffling the thermal group cost
# 1.52 of R² and the season 0.03; without the thermometers, the season's cost rose to 1.89.

# %% tags=["hide-input"]
measures = {
    "vip": ("pls", "VIP in PLS"),
    "single": ("gradient_boosting", "Fall in R², one predictor shuffled"),
    "grouped": ("gradient_boosting", "Fall in R², a group shuffled"),
}
relevance = {}
for measure, (model, xlabel) in measures.items():
    for name in ("full", "non_thermal"):
        folds = pd.DataFrame([seen[measure] for seen in found[name][model]])
        relevance[measure, name] = bootstrap_mean(folds).sort_values("mean", ascending=False)
    height = 1.2 + 0.26 * len(relevance[measure, "full"])
    for ax, name in zip(plt.subplots(1, 2, figsize=(8, height))[1], three, strict=False):
        mean, lower, upper = relevance[measure, name].to_numpy().T
        names = relevance[measure, name].index.map(str.title if measure == "grouped" else label)
        ax.barh(names, mean, color=colour(model))
        ax.hlines(range(len(mean)), lower, upper, color=colour("observed"))
        ax.axvline(measure == "vip", color=colour("observed"), linewidth=0.8)
        ax.set(title=label(name), xlabel=xlabel, ylim=(len(relevance[measure, "full"]) - 0.5, -0.5))
        ax.grid(axis="y", visible=False)
    chapter.figure(f"importance_{measure}", f"{xlabel}: bars with and without the thermometers.")

# %% tags=["remove-input"]
lead = {key: rows["mean"] for key, rows in relevance.items()}
above_average = lead["vip", "full"].loc[lambda scores: scores > 1].index
say(
    "Bars are means over the folds, with their bootstrap intervals. With every predictor, VIP "
    f"is above 1 for {listing(above_average)}. Gradient boosting leans most on "
    f"{name_of(lead['single', 'full'].idxmax())}, and among the groups on the "
    f"**{lead['grouped', 'full'].idxmax()}** one. Shuffling the season costs it "
    f"{lead['grouped', 'full']['seasonal']:z.3f} of R² while it has the thermometers, and "
    f"{lead['grouped', 'non_thermal']['seasonal']:z.3f} when it does not. The climate is the same "
    "in both panels: importance belongs to a model and its other predictors, and shows no cause."
)

# %% [markdown]
# ## Does it hold at this station?
#
# Random folds let a model train on the months either side of a test month, and on later years.
# The rolling origin allows neither. It also gives one score for each test year, and years are
# much nearer to independent than folds are, so they can be tested. These are still estimates of a
# month from its own weather, not forecasts.


# %%
@cache
def roll(*columns):
    predictors = X[list(columns)]
    memory = None if chapter.store is None else str(chapter.store.folder)
    models = tuned(grids, predictors, rolling_inner, memory)
    options = shared(columns) | {"store": chapter.store}
    return backtest(models, predictors, y_rolling, split=rolling_outer, **options)


rolled = {"rolling_full": roll(*X), "rolling_non_thermal": roll(*non_thermal)}
by_year = score(stack(**rolled).assign(year=lambda rows: rows["date"].dt.year), by="year")
yearly = {name: by_year.loc[name, "mae"].unstack("model") for name in rolled}

# %% tags=["hide-input"]
averages = by_year.groupby(["experiment", "model"])[["mae", "rmse"]].mean()
columns = {name: averages.loc[name].join(chapter.paper("mae", name)) for name in rolled}
chapter.table(pd.concat(columns, axis=1).loc[order], "rolling_scores")

# %% [markdown]
# The **Wilcoxon signed-rank test** asks whether one model's yearly MAE is consistently above or
# below another's. Among ten or so such tests one may pass by luck, so **Holm's correction** raises
# the p-values to allow for their number; see [comparing models](../book/concepts/comparing.md).
# First, with every predictor, does anything beat OLS? In the paper nothing did, and only the
# random forest and the baselines were clearly worse. Read the size of a difference as well as its
# p-value: given enough years, a thousandth of a degree can be significant.

# %%
against_ols = wilcoxon_holm(yearly["rolling_full"], "linear").sort_values("difference")
headings = {"difference": "MAE difference (°C)", "won": "Years won", "p_value": "holm_p_value"}
chapter.table(against_ols.rename(columns=headings), "against_ols", digits=3)

# %% tags=["remove-input"]
test_years = len(yearly["rolling_full"])
clear = against_ols.loc[is_clear(against_ols), "difference"]
say(
    f"Over {test_years} test years, clearly better than OLS: {listing(clear.index[clear < 0])}. "
    f"Clearly worse: {listing(clear.index[clear > 0])}."
    + (test_years < 9)
    * " **With under nine test years no corrected result can be significant**, in this table "
    "or the next, even if one model wins every year. That is a lack of evidence, not a tie."
)

# %% [markdown]
# Second, without the thermometers, does anything beat climatology? In the paper all ten did on
# average, but only gradient boosting passed the test, with a gain of 0.15 °C.

# %%
against_climatology = wilcoxon_holm(yearly["rolling_non_thermal"], "climatology")
against_climatology = against_climatology.sort_values("difference")
figures.differences(against_climatology, "climatology")
chapter.figure("against_climatology", "Each non-thermal model's MAE less climatology's.")
chapter.table(against_climatology.rename(columns=headings), "against_climatology", digits=3)

# %% tags=["remove-input"]
leader = against_climatology.index[0]
winners = against_climatology[is_clear(against_climatology)].query("difference < 0").index
say(
    "Bars are 95% intervals from resampling years. They are not corrected, so one can miss zero "
    f"while its test fails. The best model, {name_of(leader)}, wins "
    f"{against_climatology.won[leader]} of {test_years} years. "
    + verdict(against_climatology, leader, "climatology")
)

# %% [markdown]
# ### The three hypotheses
#
# The authors expected that (H1) the four remedies for collinearity would do at least as well as
# the four flexible models; (H2) removing the thermometers would cost much accuracy; and (H3) the
# season would explain much of the rest, with other weather adding something. They found H2
# supported, and H1 and H3 partly so. Our rules for a verdict use the yearly errors, averaged
# within each family for H1 and over all ten models for H2.

# %%
families = {"constrained": ["pls", "ridge", "lasso", "elastic_net"], "flexible": ["svr", *trees]}
h1 = {}
for name, errors in yearly.items():
    family_errors = pd.DataFrame(
        {key: errors[names].mean(axis=1) for key, names in families.items()}
    )
    h1[name] = wilcoxon_holm(family_errors, "flexible").loc["constrained"]
h1 = pd.DataFrame(h1).T
overall = pd.DataFrame({name: yearly[name][list(estimators)].mean(axis=1) for name in yearly})
h2 = wilcoxon_holm(overall, "rolling_full")
calendar_r2 = means.loc[("seasonal", "climatology"), "r2"]

# %% tags=["remove-input"]
grades = ["not supported", "partly supported", "supported"]
holds = (h1["difference"] <= 0.05) & ~(is_clear(h1) & (h1["difference"] > 0))
scatter = {key: full["mae"][names].std().mean() for key, names in families.items()}
cost = h2["difference"].iloc[0]
h2_grade = grades[2 * int(cost > 0)] if is_clear(h2).iloc[0] else "undecided"
adds = has_weather and len(winners) > 0
say(
    f"- **H1 is {grades[holds.sum()]}.** The constrained family's MAE less the flexible one's is "
    f"{h1.difference.iloc[0]:+z.2f} °C with every predictor and {h1.difference.iloc[1]:+z.2f} °C "
    "without the thermometers. We count it as holding where it is neither 0.05 °C behind "
    "nor significantly behind. With every predictor, MAE has a standard deviation over folds of "
    f"{scatter['constrained']:.2f} °C in the first family and {scatter['flexible']:.2f} °C in the "
    f"second.\n- **H2 is {h2_grade}.** Removing the thermometers changes MAE by {cost:+z.2f} °C "
    f"(95% interval {h2.lower.iloc[0]:+z.2f} to {h2.upper.iloc[0]:+z.2f} °C).\n"
    f"- **H3 is {grades[int(calendar_r2 >= 0.5) + adds]}.** Climatology has an R² of "
    f"{calendar_r2:.2f}, {'over' if calendar_r2 >= 0.5 else 'under'} half of the variance. "
    + (
        f"Models that clearly beat it without the thermometers: {listing(winners)}."
        if has_weather
        else "This record has no other weather, so the second half cannot be tested."
    )
)

# %% [markdown]
# ### And as a forecast?
#
# The authors say plainly that theirs is not one. To see how much that matters, we give OLS only
# **last month's** values and the calendar, on the same rolling origin.

# %%
last_month = lags(X.drop(columns=groups["seasonal"]).join(y).asfreq("MS"), 1)
known = X[groups["seasonal"]].join(last_month)
ols = {"linear": tuned(grids, known, rolling_inner)["linear"]}
simple = {"persistence": Persistence(), "climatology": Climatology()}
simple["damped_persistence"] = DampedPersistence()
options = {"baselines": simple, "history": known[["tmean_lag1"]], "allow_missing": True}
month_ahead = backtest(ols, known, y_rolling, split=rolling_outer, horizon=1, **options)
chapter.keep(**results, **rolled, month_ahead=month_ahead)
chapter.headline("mae", recipe=("full", "linear"), past_only=("month_ahead", "linear"))

# %% tags=["remove-input"]
ahead = score(month_ahead)["mae"]
say(
    f"These scores pool all test months. A month ahead, the MAE of OLS is "
    f"{ahead['linear']:.2f} °C, against {ahead['climatology']:.2f} °C for climatology and "
    f"{ahead['persistence']:.2f} °C for repeating last month."
)

# %% [markdown]
# ## Exercises

# %% [markdown] tags=["exercise"] mistake="Regressing the target on the predictors, or leaving tmin among its own predictors. A VIF never involves the target."
# ### 1. A VIF by hand
#
# Drop `tmax` from `filled`. Using only `LinearRegression`, work out the VIF of `tmin` among the
# columns that remain, and put it in `vif_tmin`. Does dropping its twin cure the collinearity?

# %% tags=["solution", "hide-cell"] answer="vif_tmin"
others = filled.drop(columns=["tmax", "tmin"])
vif_tmin = 1 / (1 - LinearRegression().fit(others, filled["tmin"]).score(others, filled["tmin"]))
say(
    f"The VIF goes from {vif['tmin']:.1f} to {vif_tmin:.1f}. What remains comes from the calendar "
    "and any other weather, which say much of what the minimum says wherever seasons are strong."
)

# %% [markdown] tags=["exercise"] mistake="Replacing the first wave instead of joining the second to it, or making a new random split instead of using outer."
# ### 2. Give the line a better calendar
#
# Join a second harmonic, `circular(table["month"].rename("half"), 6)`, to the `seasonal`
# predictors. Backtest `LinearRegression()` with `split=outer`, and put the MAE that `score` gives
# in `mae_two_waves`. How much of what seemed to come from other weather does it recover?

# %% tags=["solution", "hide-cell"] answer="mae_two_waves"
two_waves = scenarios["seasonal"].join(circular(table["month"].rename("half"), 6))
trial = backtest({"linear": LinearRegression()}, two_waves, y, split=outer)
mae_two_waves = score(trial).loc["linear", "mae"]
say(
    f"The MAE is {mae_two_waves:.2f} °C, against {mae.seasonal['linear']:.2f} with one wave and "
    f"{mae.non_thermal['linear']:.2f} in `non_thermal`. An ablation credits a group of predictors "
    "with whatever the smaller model could not express, so make that model as good as you can."
)

# %% [markdown] tags=["exercise"] mistake="Forgetting that the test is two-sided, which halves the p-value, or leaving out Holm's factor of twenty."
# ### 3. How many years does a test need?
#
# If one model wins in all of $n$ years, Wilcoxon's two-sided p-value is $2 / 2^n$. Holm multiplies
# the smallest p-value by the number of comparisons. You plan to compare 20 models with
# climatology. Put in `years_needed` the fewest test years that could give p < 0.05.

# %% tags=["solution", "hide-cell"] answer="years_needed"
years_needed = next(n for n in range(1, 100) if 20 * 2 / 2**n < 0.05)
say(
    f"It takes {years_needed} test years, and the winner could not lose even one. Every model "
    "added to a comparison makes it harder to show anything about the others."
)

# %% [markdown]
# ## Take-aways
#
# - To learn what a score is made of, remove predictors and refit on the same folds. An importance
#   measure only says what one fitted model happens to use.
# - Imputation, scaling and tuning all learn from data, so all belong inside the training fold.
# - Measure other weather against climatology, not against a single sine wave.
# - Repeated folds reuse the same months. Test differences on separate years, and allow for the
#   number of models that you tried.
#
# ## Methods for this run

# %% tags=["remove-input"]
chapter.methods(
    f"Monthly mean temperature in {len(y):,} months from {period.start:%Y-%m} to "
    f"{period.end:%Y-%m} was estimated from the same month's {listing(X)}, the minimum and maximum "
    f"being {kind}. Ten models ({listing(estimators)}) were tuned by inner five-fold RMSE, over "
    f"{'the published' if effort == 'paper' else 'reduced'} grids, within 5 × {repeats} outer "
    f"folds (seed {SEED}). Calendar-month median imputation and standardisation were fitted "
    "within each training set. The analysis was repeated on the same folds without the minimum and "
    f"maximum, {'without the precipitation total too, ' * ('precipitation' in X)}"
    "and with the month alone. A rolling origin, retuned "
    f"every {'year' if step == 1 else f'{step} years'} on chronological splits, gave {test_years} "
    "test years, whose MAEs were compared by Wilcoxon signed-rank tests with Holm's correction and "
    "10,000-resample bootstrap intervals. Relevance was measured by VIP for PLS, and by 30 "
    "permutations of each test fold, singly and in groups, for gradient boosting. OLS was also "
    "tested on the rolling origin with only the previous month's values."
)

# %% [markdown]
# ## References
#
# - *Interpretable machine learning for monthly mean air temperature modeling under correlated
#   meteorological predictors: a single-station case study in Zonguldak, Türkiye.*
# - Cawley and Talbot (2010). On over-fitting in model selection and subsequent selection bias in
#   performance evaluation. *Journal of Machine Learning Research* 11, 2079–2107.
# - Holm (1979). A simple sequentially rejective multiple test procedure. *Scandinavian Journal of
#   Statistics* 6, 65–70.
# - Wold, Sjöström and Eriksson (2001). PLS-regression: a basic tool of chemometrics.
#   *Chemometrics and Intelligent Laboratory Systems* 58, 109–130.
