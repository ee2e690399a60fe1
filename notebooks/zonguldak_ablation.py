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
# 2. tune models inside a cross-validation, so that tuning cannot flatter them;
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

# %% tags=["hide-input"]
import time
from dataclasses import replace

import joblib
import pandas as pd
from sklearn.cross_decomposition import PLSRegression
from sklearn.ensemble import GradientBoostingRegressor, RandomForestRegressor
from sklearn.linear_model import ElasticNet, HuberRegressor, Lasso, LinearRegression, Ridge
from sklearn.model_selection import KFold, RepeatedKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVR
from xgboost import XGBRegressor

from stationbook import RollingOrigin, evaluate
from stationbook.chapter import Chapter
from stationbook.display import contrasts, figures, predictors
from stationbook.display.style import colour
from stationbook.display.words import is_clear, label, listing, name_of, say, verdict, with_unit
from stationbook.errors import CannotRun
from stationbook.evaluation.importance import permutation_importance, vip
from stationbook.evaluation.paired import across, bootstrap_mean, wilcoxon_holm
from stationbook.evaluation.scores import score
from stationbook.evaluation.tuning import Tuned
from stationbook.features.calendar import circular
from stationbook.features.collinearity import condition_number, variance_inflation
from stationbook.features.imputation import MonthMedianImputer
from stationbook.features.rows import study_period
from stationbook.stations.aggregate import aggregate

# %%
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
# coast, so we read them as **the month's extremes**. Where a record has each day's highest wind but
# no mean wind, the month's average of those highs stands in for it.

# %%
monthly = record.monthly(extremes=monthly_extremes).require("tmean", "tmin", "tmax", years=8)
table = monthly.data.assign(month=monthly.data.index.month)
if record.step == "day" and "precipitation" in record.data:
    table["precipitation_max"] = aggregate(record.data["precipitation"], "month", "max")
if record.step == "day" and "wind_max" in record.data and "wind" not in table:
    table["wind"] = aggregate(record.data["wind_max"], "month", "mean")

# %% [markdown]
# The month and the wind directions go round in circles, so each enters as a sine and a cosine.

# %%
for name, turn in {"month": 12, "wind_direction": 360, "gust_direction": 360}.items():
    if name in table:
        table = table.join(circular(table[name], turn))

# %% [markdown]
# A month counts if it has all three temperatures, and a year if it has six such months. A record
# that lacks the paper's years gives its latest 23.

# %%
y = table.dropna(subset=["tmean", "tmin", "tmax"])["tmean"]
y = y[y.groupby(y.index.year).transform("size") >= 6]
if y.index.year.nunique() < 8:
    raise CannotRun("This needs 8 years with at least six months each.")
y = y.loc[study_period(y, (2000, 2022), test_from=2005).dates]
latest_years = y.index.year.unique()[-23:]
y = y[y.index.year.isin(latest_years)]
table = table.assign(tmean=y).loc[y.index[0] : y.index[-1]]

# %% [markdown]
# The predictors fall into five groups. Gaps in them will be filled, so a patchy predictor costs
# no rows. We leave one out only if it never varies or is blank in more than half of the months.

# %%
directions = [f"{name}_direction_{part}" for name in ("wind", "gust") for part in ("sin", "cos")]
wanted = {
    "thermal": ["tmax", "tmin"],
    "seasonal": ["month_sin", "month_cos"],
    "humidity": ["humidity"],
    "precipitation": ["precipitation_max", "precipitation"],
    "wind": ["wind", "gust" if "gust" in table else "wind_max", *directions],
}

# %%
rows = table.loc[y.index]
usable = rows.columns[(rows.notna().mean() >= 0.5) & (rows.nunique() > 1)]
groups = {group: [name for name in names if name in usable] for group, names in wanted.items()}
X = rows[[name for names in groups.values() for name in names]]
summary = rows[["tmean", *X]].agg(["mean", "std", "min", "max"]).T.assign(missing=rows.isna().sum())
chapter.table(summary.rename(index=with_unit, columns={"std": "SD"}), "summary")

# %% tags=["remove-input"]
kind = "each month's extremes" if monthly.monthly_extremes else "monthly means of daily extremes"
unused = [name for names in wanted.values() for name in names if name not in X]
say(
    f"This run uses {len(y):,} months from {y.index[0]:%Y-%m} to {y.index[-1]:%Y-%m}. The minimum "
    f"and maximum are {kind}.\n\n"
    f"- Left out as blank or constant: {listing(name for name in unused if name in table)}.\n"
    f"- Not in this record: {listing(name for name in unused if name not in table)}."
)

# %% [markdown]
# ### Predictors that repeat one another
#
# Most weather follows the sun, so most predictors follow each other. The first column below shows
# what each says about the target; the others show what they say about one another.

# %% tags=["aside"]
predictors.correlations(rows[["tmean", *X]].corr())
closest = X.corrwith(y).abs().idxmax()
tie = f"The target is most closely tied to {name_of(closest)} (r = {y.corr(X[closest]):.2f})."
chapter.figure("correlation", tie)

# %% [markdown]
# Pairs can miss a predictor that several others fix between them. The **variance inflation
# factor** regresses predictor $j$ on all the rest:
#
# $$\mathrm{VIF}_j = \frac{1}{1 - R_j^2}.$$
#
# At a VIF of 10, the variance of that predictor's OLS coefficient is ten times what it would be
# if the predictor stood alone. This harms the reading of coefficients far more than it harms
# predictions. The **condition number** sums up the whole table; above about 30 is thought severe.
# The paper's largest VIF was 11.4, for the minimum temperature, and its condition number was 9.0.

# %%
filled = MonthMedianImputer().set_output(transform="pandas").fit_transform(X)
vif = variance_inflation(filled)
chapter.table(vif.sort_values(ascending=False).rename_axis("Predictor"), "vif")
say(f"Here the condition number is {condition_number(filled):.1f}.")

# %% [markdown]
# ### Models, tuned inside each fold
#
# The paper has ten. OLS ("linear regression" in the tables) and its outlier-resistant cousin
# Huber are the references. Ridge, lasso and elastic net shrink their coefficients, and partial
# least squares (PLS) regresses on a few blends of the predictors: four remedies for collinearity.
# The other four can bend: a support vector machine (SVR) and three ensembles of trees.

# %% tags=["models"]
SEED = 42
models = {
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

# %% [markdown]
# Most have settings to choose. These are the paper's grids; PLS also tries every number of
# components, up to the number of predictors. A model with no grid is fitted as it stands.

# %%
paper_grids = {
    "huber": {"alpha": [0.0001, 0.001, 0.01, 0.1], "epsilon": [1.2, 1.35, 1.5]},
    "ridge": {"alpha": [0.01, 0.1, 1, 10, 100]},
    "lasso": {"alpha": [0.001, 0.01, 0.1, 1, 10]},
    "elastic_net": {"alpha": [0.001, 0.01, 0.1, 1], "l1_ratio": [0.2, 0.5, 0.8]},
    "svr": {"C": [1, 10, 100], "epsilon": [0.05, 0.1, 0.2], "gamma": ["scale", 0.1, 0.01]},
}

# %%
paper_grids["random_forest"] = {
    "n_estimators": [200, 400],
    "max_depth": [None, 6, 12],
    "min_samples_leaf": [1, 2, 5],
}
paper_grids["gradient_boosting"] = {
    "n_estimators": [200, 400],
    "learning_rate": [0.05, 0.1],
    "max_depth": [2, 3],
}
paper_grids["xgboost"] = {
    "n_estimators": [300, 600],
    "learning_rate": [0.03, 0.05, 0.1],
    "max_depth": [2, 3, 4],
    "subsample": [0.8, 1.0],
    "colsample_bytree": [0.8, 1.0],
    "min_child_weight": [1, 5],
    "reg_alpha": [0.0, 0.1],
    "reg_lambda": [1.0, 5.0],
}

# %% [markdown]
# XGBoost alone has 576 candidates, and the whole protocol takes hours. Lower efforts search less.
# The manual's page on [tuning](../book/manual/tuning.md) measures what that costs in accuracy.

# %%
standard_grids = paper_grids | {
    "huber": {},
    "elastic_net": {"alpha": [0.001, 0.01, 0.1]},
    "svr": {"C": [1, 10, 100], "gamma": [0.1, 0.01]},
    "random_forest": {"n_estimators": 100},
    "gradient_boosting": {"n_estimators": [100, 200], "learning_rate": 0.1, "max_depth": 2},
    "xgboost": {"n_estimators": 300, "learning_rate": 0.05, "max_depth": 2, "subsample": 0.8},
}

# %%
quick_grids = {
    "lasso": {"alpha": 0.01},
    "elastic_net": {"alpha": 0.01},
    "svr": {"C": 10, "gamma": 0.03},
    "random_forest": {"n_estimators": 10, "min_samples_leaf": 2},
    "gradient_boosting": {"n_estimators": 30, "learning_rate": 0.3, "max_depth": 2},
    "xgboost": {"n_estimators": 30, "learning_rate": 0.3, "max_depth": 2},
}
grids = chapter.by_effort(quick_grids, standard_grids, paper_grids)

# %% [markdown]
# If we picked the setting with the best test score, that score would be too good. **Nested
# cross-validation** prevents this. An outer split sets test months aside. An inner five-fold
# split of the remaining months picks the setting with the lowest RMSE, which is then refitted on
# all of them and tested once.
#
# Whatever is learned from data belongs inside too. Gaps are filled with the training months'
# median for that calendar month, the target is standardised, and so are the predictors of all but
# the trees. `Tuned` does this, and picks what scikit-learn's `GridSearchCV` would, sooner.

# %%
trees = ["random_forest", "gradient_boosting", "xgboost"]


def tuned(name, width, cv, **options):
    grid = ({"pls": {"n_components": range(1, width + 1)}} | grids).get(name, {})
    steps = [MonthMedianImputer()] if name in trees else [MonthMedianImputer(), StandardScaler()]
    scalers = {"transformer": make_pipeline(*steps), "target_transformer": StandardScaler()}
    return Tuned(models[name], grid, cv=cv, **scalers, **options)


# %% [markdown]
# The paper deals the months at random into five outer folds, and does so 15 times. Lower efforts
# deal less often. While each fitted model is at hand, `look` notes its settings and what it
# leans on.

# %%
inner = KFold(5, shuffle=True, random_state=SEED)
splits, repeats = chapter.by_effort(quick=(3, 1), standard=(5, 3), paper=(5, 15))
outer = RepeatedKFold(n_splits=splits, n_repeats=repeats, random_state=SEED)
shuffles = {"repeats": 30, "seed": SEED}


# %%
def look(fit):
    seen = {"settings": fit.model.best_params_}
    if fit.name == "pls":
        seen["vip"] = pd.Series(vip(fit.model.best_estimator_), fit.X_train.columns)
    if fit.name == "gradient_boosting":
        held_out = (fit.model, fit.X_test, fit.y_test)
        seen["single"] = permutation_importance(*held_out, **shuffles)
        seen["grouped"] = permutation_importance(*held_out, groups, **shuffles).rename(str.title)
    return seen


# %% [markdown]
# `evaluate` runs the folds and adds the baselines. Two of them are the paper's: **climatology**,
# the training mean of each calendar month, and the **midpoint** of minimum and maximum. The two
# kinds of persistence also know last month's mean. Horizon 0 means an estimate from the same
# month's readings.

# %%
months = replace(monthly, data=table)
usual = {"horizons": 0, "allow_missing": True, "store": chapter.store}


def cross_validate(columns):
    searches = {name: tuned(name, len(columns), inner) for name in models}
    return evaluate(searches, months, features=columns, split=outer, inspect=look, **usual)


# %% tags=["remove-input", "aside"]
if effort == "paper":
    began = time.perf_counter()
    for name in models:
        tuned(name, X.shape[1], [next(inner.split(X))]).fit(X, y)
    scenario_count = 2 if X.shape[1] == 4 else 4
    searches = (
        scenario_count * outer.get_n_splits() * inner.get_n_splits() + 2 * y.index.year.nunique()
    )
    hours = (time.perf_counter() - began) * searches / joblib.cpu_count() / 3600
    print(f"Estimate: up to {hours:.1f} hours for {searches:,} inner splits, from timing one.")

# %%
full = cross_validate(list(X))
full.sample

# %%
chapter.summary(full, "full", chapter.paper("mae", "full"))
chapter.verdict(full.verdict)

# %% [markdown]
# That table pools the test months, and its intervals are for the luck of the weather. The paper
# scores each fold instead, which shows the luck of the split. Overlapping boxes do not prove a tie,
# since a hard fold is hard for every model: the paired tests come later. In the paper the linear
# models and SVR tied at 0.74 °C, ahead of the trees.

# %% tags=["aside"]
order = [name for name in full.scores().index if name in models]
by_fold = score(full.predictions, by="fold")[["mae", "rmse", "r2"]].unstack("model")
contrasts.fold_boxes(by_fold.reindex(columns=order, level="model"))
ranking = f"{name_of(order[0])} has the lowest MAE, and {name_of(order[-1])} the highest"
chapter.figure("full_folds", f"Scores over {len(by_fold)} folds: {ranking}.")

# %% [markdown]
# ## What is that score made of?
#
# The ablation is a few lists of columns, all tested on the same folds. `non_thermal` drops the two
# temperatures, and `seasonal` keeps only the month. Like the paper's Table 5, we average over
# folds.

# %%
non_thermal = [name for name in X if name not in groups["thermal"]]
has_weather = non_thermal != groups["seasonal"]


def fold_means(result):
    return score(result.predictions, by="fold").groupby("model", sort=False).mean()


# %% tags=["aside"]
seasonal = cross_validate(groups["seasonal"])
other_weather = cross_validate(non_thermal) if has_weather else seasonal
results = {"full": full, "non_thermal": other_weather, "seasonal": seasonal}

# %% tags=["aside"]
mae = pd.DataFrame({name: fold_means(result)["mae"] for name, result in results.items()})
mae = mae.sort_values("full")
theirs = pd.DataFrame({name: chapter.paper("mae", name) for name in results}).reindex(mae.index)
chapter.table(
    pd.concat({"MAE here (°C)": mae, "MAE in the paper (°C)": theirs}, axis=1), "ablation"
)

# %% tags=["remove-input", "aside"]
ax = figures.experiment_dots(mae.loc[order], "MAE (°C)")
normal = mae.loc["climatology", "full"]
ax.axvline(normal, color=colour("climatology"), linestyle="--", zorder=0)
ax.text(normal, 1, "Climatology", transform=ax.get_xaxis_transform(), ha="center", va="bottom")
typical = mae.loc[order].median()
medians = (
    f"The median model's MAE is {typical['full']:.2f} °C with everything, "
    f"{typical['non_thermal']:.2f} °C without the thermometers and {typical['seasonal']:.2f} °C "
    f"with the month alone. Climatology has {normal:.2f} °C."
)
chapter.figure("ablation", medians)
say(medians)
if not has_weather:
    chapter.empty("This record has no other weather, so the last two scenarios are the same.")

# %% [markdown]
# Mind the reference. Given only the month, a linear model can draw a single sine wave, and other
# weather can improve on that merely by hinting at the season. So the authors also test against
# climatology, with its twelve free values. But twelve means are noisy, and where the seasons are
# smooth a few waves (**calendar alone** in the table) do better. A fair test takes the stronger.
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


# %% tags=["aside"]
def show_importance(measure, model, xlabel, line=0):
    if model not in models:
        return chapter.empty(f"This measure needs {name_of(model)}.")
    means = {}
    for scenario in ("full", "non_thermal"):
        each_fold = [seen[measure] for seen in results[scenario].found[model]]
        means[scenario] = bootstrap_mean(pd.DataFrame(each_fold))
    predictors.relevance(means, xlabel, model, line)
    first, second = (name_of(each["mean"].idxmax()) for each in means.values())
    alt = f"{xlabel}: the largest is {first}, and without the thermometers {second}."
    return chapter.figure(f"importance_{measure}", alt)


# %% tags=["aside"]
show_importance("vip", "pls", "VIP in PLS", line=1)
show_importance("single", "gradient_boosting", "Fall in R², one predictor shuffled")
show_importance("grouped", "gradient_boosting", "Fall in R², a group shuffled")

# %% [markdown]
# Bars are means over the folds, and their lines show how much the split moves that mean. The
# climate is the same in the left panels as in the right ones. As the authors stress, an importance
# belongs to a model and its other predictors, and shows no cause.
#
# ## Does it hold at this station?
#
# Random folds let a model train on the months either side of a test month, and on later years. The
# paper's **rolling origin** allows neither: it starts with five years, and tests each later year on
# a model tuned and fitted on the years before. Its inner splits run forward too, from three years
# on (our choice). At `quick` effort it refits only every ninth year.

# %%
stride = chapter.by_effort(quick=9, standard=1, paper=1)
rolling, rolling_inner = RollingOrigin(5, stride), RollingOrigin(3, stride)
memory = None if chapter.store is None else str(chapter.store.folder)


def roll(columns):
    searches = {name: tuned(name, len(columns), rolling_inner, memory=memory) for name in models}
    return evaluate(searches, months, features=columns, split=rolling, **usual)


# %%
def by_year(result):
    return score(result.predictions.assign(year=lambda rows: rows["date"].dt.year), by="year")


rolled = {"rolling_full": roll(list(X)), "rolling_non_thermal": roll(non_thermal)}
yearly = {name: by_year(result)["mae"].unstack("model") for name, result in rolled.items()}
lead = "linear" if "linear" in models else full.best()

# %% [markdown]
# That gives one score for each test year. Years are much nearer to independent than folds are, so
# they can be tested. The **Wilcoxon signed-rank test** asks whether one model's yearly MAE is
# consistently above or below another's. Among ten or so such tests one may pass by luck, so
# **Holm's correction** raises the p-values to allow for their number; see
# [comparing models](../book/concepts/comparing.md).
#
# First, with every predictor, does anything beat OLS? In the paper nothing did, and only the
# random forest and the baselines were clearly worse. Read the size of a difference as well as its
# p-value: given enough years, a thousandth of a degree can be significant.

# %% tags=["aside"]
against_lead = wilcoxon_holm(yearly["rolling_full"][[*models, "climatology", "midpoint"]], lead)
against_lead = against_lead.sort_values("difference")
headings = {"difference": "MAE difference (°C)", "won": "Years won", "p_value": "holm_p_value"}
chapter.table(against_lead.rename(columns=headings), "against_ols", digits=3)

# %% tags=["remove-input", "aside"]
test_years = len(yearly["rolling_full"])
clear = against_lead.loc[is_clear(against_lead), "difference"]
chapter.verdict(
    f"Over {test_years} test years, clearly better than {name_of(lead)}: "
    f"{listing(clear.index[clear < 0])}. Clearly worse: {listing(clear.index[clear > 0])}."
)
if len(against_lead) * 2 / 2**test_years >= 0.05:
    say(
        f"**With {test_years} test years no corrected result in this table can be significant**, "
        "even if one model wins every year. That is a lack of evidence, not a tie."
    )

# %% [markdown]
# Second, without the thermometers, does anything beat climatology? In the paper all ten did on
# average, but only gradient boosting passed the test, with a gain of 0.15 °C. The bars are 95%
# intervals from resampling years. They are not corrected, so one can miss zero while its test
# fails.

# %% tags=["aside"]
over_normal = wilcoxon_holm(yearly["rolling_non_thermal"][[*models, "climatology"]], "climatology")
over_normal = over_normal.sort_values("difference")
leader = verdict(over_normal, over_normal.index[0], "climatology")
figures.differences(over_normal, "climatology")
chapter.figure("against_climatology", leader)
chapter.table(over_normal.rename(columns=headings), "against_climatology", digits=3)
chapter.verdict(leader)

# %% [markdown]
# ### The three hypotheses
#
# The authors judged theirs in words; the rules here are ours, and use the yearly errors.
#
# **H1: the remedies for collinearity do at least as well as the flexible models.** The paper found
# this with every predictor, but not consistently without the thermometers. We average each family's
# errors, and take the flexible models' from the remedies', so a negative difference favours H1.
# "At least as well" needs its whole interval to lie below a margin of 0.05 °C. A difference that
# is merely not significant shows nothing either way.

# %% tags=["aside"]
families = dict.fromkeys(["pls", "ridge", "lasso", "elastic_net"], "constrained")
families |= dict.fromkeys(["svr", *trees], "flexible")
for name, errors in yearly.items():
    by_family = errors.T.groupby(families).mean().T
    if by_family.shape[1] == 2:
        h1 = by_family["constrained"] - by_family["flexible"]
        chapter.verdict(f"H1 ({name_of(name)}): {contrasts.within_margin(h1, margin=0.05)}")

# %% [markdown]
# **H2: removing the thermometers costs much accuracy.** The paper found so. We average the errors
# of all the models.

# %% tags=["aside"]
overall = pd.DataFrame({name: errors[list(models)].mean(axis=1) for name, errors in yearly.items()})
overall.columns = ["The average model with thermometers", "the one without"]
h2 = wilcoxon_holm(overall, "the one without")
chapter.verdict(f"H2: {verdict(h2, *overall.columns)}")

# %% [markdown]
# **H3: the season explains much of the rest, and other weather adds something.** The paper found
# the first part, with an R² of 0.92, and the second only for some models. Our reference is the
# stronger of the two baselines that know only the date, so that a model is not credited with
# other weather for merely drawing a smoother year.

# %%
rolling_scores = rolled["rolling_full"].scores()
date_only = rolling_scores.loc[["climatology", "calendar"], "mae"].idxmin()

# %% tags=["aside"]
season_r2 = rolling_scores.loc[date_only, "r2"]
over_date = wilcoxon_holm(yearly["rolling_non_thermal"][[*models, date_only]], date_only)
winners = over_date[is_clear(over_date)].query("difference < 0").index
second = f"Without the thermometers, the models that clearly beat it are: {listing(winners)}."
if not has_weather:
    second = "This record has no other weather, so the second part cannot be tested."
chapter.verdict(f"H3: {label(date_only)} has an R² of {season_r2:.2f}. {second}")

# %% [markdown]
# ### And as a forecast?
#
# The authors say plainly that theirs is not one. To see how much that matters, we predict each
# month from the one before, on the same rolling origin. Like its baselines, the model gets the last
# mean temperature, and a level for each calendar month in place of the single wave. (Damped
# persistence alone adds a trend, once it has 15 years.) That is many coefficients for the 60 months
# of the first fit, so a loss here may be overfitting, and a leaner model might do better.


# %%
def known_this_month(data):
    levels = pd.get_dummies(data["month"], prefix="month", drop_first=True, dtype=float)
    return data[["tmean", *X]].drop(columns=groups["seasonal"]).join(levels)


forecaster = {lead: tuned(lead, X.shape[1], rolling_inner, memory=memory)}
ahead = usual | {"horizons": 1, "features": known_this_month, "split": rolling}
month_ahead = evaluate(forecaster, months, **ahead)
chapter.summary(month_ahead, "month_ahead")
chapter.verdict(month_ahead.verdict)

# %% [markdown]
# ### The verdict
#
# The paper's main conclusion is H2. We give it a hard test, on the rolling origin: the headline
# model with the thermometers must clearly beat the *best* answer without them, model or baseline.
# And the paper says "largely", so that gain must be more than half of the model's whole gain over
# knowing only the date. In the paper's Table 6 it is about three quarters.

# %%
with_them, without = rolled.values()
rival = without.scores().index[0]
best_without = without.predictions.query("model == @rival").assign(model=lead)
thermometers = across(with_them.predictions, best_without, [lead])
outcome = contrasts.outcomes(thermometers)[lead]
evidence = f"Without the minimum and maximum, the best answer is {name_of(rival)}. "
evidence += contrasts.changes(thermometers, "Given them, and set against that answer,")

# %%
if outcome == "better":
    error_with, error_without = thermometers.loc[lead, ["mae", "against_mae"]]
    share = (error_without - error_with) / (rolling_scores.loc[date_only, "mae"] - error_with)
    evidence += f" That is {share:.0%} of its whole gain over {name_of(date_only)}."
    outcome = "holds" if share > 0.5 else "unclear"

# %%
chapter.conclude(
    "The high accuracy comes largely from the same month's minimum and maximum temperature.",
    "a same-month estimate, which the authors do not call a forecast",
    outcome,
    evidence,
)

# %%
chapter.keep(full=full, **rolled, month_ahead=month_ahead)
chapter.headline("mae", recipe=("full", "linear"), past_only=("month_ahead", lead))

# %% [markdown]
# ## The rest of the paper
#
# The cells of this section are folded. They complete the paper's tables, and nothing above depends
# on them.
#
# **Scores with every predictor** (its Figure 3), as means over folds. The interval resamples the
# folds 10,000 times. Folds share training months, so, as the authors say, it describes the luck of
# the split and is not a confidence interval.

# %% tags=["hide-cell", "aside"]
spread = {metric: bootstrap_mean(by_fold[metric]) for metric in ("mae", "rmse", "r2")}
chapter.table(pd.concat(spread, axis=1).loc[mae.index], "full_scores")

# %% [markdown]
# **The ablation's differences** (Table 5): what the thermometers add to the other weather, and what
# the other weather adds to the calendar. For OLS, the paper has 0.44 and 0.16 °C.

# %% tags=["hide-cell", "aside"]
gains = {
    "Gain from the thermometers (°C)": mae["non_thermal"] - mae["full"],
    "Gain from other weather (°C)": mae["seasonal"] - mae["non_thermal"],
}
chapter.table(pd.DataFrame(gains).loc[order], "ablation_gains")

# %% [markdown]
# **Every scenario's MAE, RMSE and R²**, with one more scenario (Table S5). The paper's
# precipitation total was blank for five years, so the authors also tried `non_thermal` without it.

# %% tags=["hide-cell", "aside"]
no_total = [name for name in non_thermal if name != "precipitation"]
check = cross_validate(no_total) if "precipitation" in X else other_weather
scenarios = results | {"no_precipitation_total": check}
chapter.keep(**scenarios)
means = pd.concat({k: fold_means(each) for k, each in scenarios.items()}, names=["experiment"])
chapter.table(means[["mae", "rmse", "r2"]], "scenario_scores")

# %% [markdown]
# **Where the gaps are** (Table S1), by year and by calendar month.

# %% tags=["hide-cell", "aside"]
blank = X.isna().loc[:, X.isna().any()]
if blank.empty:
    say("No predictor has a gap.")
else:
    in_years = blank.groupby(blank.index.year.rename("year")).sum()
    chapter.table(in_years[in_years.any(axis=1)], "missing_by_year")
    chapter.table(blank.groupby(blank.index.month.rename("month")).sum(), "missing_by_month")

# %% [markdown]
# **The settings that won** (Table S2), with the number of folds. One that changes from fold to fold
# usually matters little; one that always sits at the edge of its grid suggests a wider grid. Below
# `paper` effort some grids offer a single value, which wins unopposed.

# %% tags=["hide-cell", "aside"]
won = {}
for scenario, result in results.items():
    for model, folds in result.found.items():
        for key, values in pd.DataFrame(seen["settings"] for seen in folds).items():
            counts = [f"{value} ({n})" for value, n in values.value_counts(dropna=False).items()]
            won.setdefault(scenario, {})[model, f"‘{key}’"] = ", ".join(counts)
if won:
    chapter.table(pd.DataFrame(won).rename_axis(["model", "Setting"]), "settings_chosen")

# %% [markdown]
# **The rolling origin's periods** (Table S4) **and its scores** (Table 6), as means over years.

# %% tags=["hide-cell", "aside"]
periods = with_them.predictions.groupby("fold")["date"].agg(test_from="min", test_to="max")
periods.insert(0, "training_months", y.index.searchsorted(periods["test_from"]))
periods.insert(0, "training_from", y.index[0])
chapter.table(periods, "rolling_periods")

# %% tags=["hide-cell", "aside"]
averages = {}
for name, result in rolled.items():
    ours = by_year(result).groupby("model")[["mae", "rmse"]].mean()
    averages[name] = ours.join([chapter.paper("mae", name), chapter.paper("rmse", name)])
chapter.table(pd.concat(averages, axis=1).loc[mae.index], "rolling_scores")

# %% [markdown]
# ## Exercises

# %% [markdown] tags=["exercise"]
# ### 1. A VIF by hand
#
# Drop `tmax` from `filled`. Using only `LinearRegression`, work out the VIF of `tmin` among the
# columns that remain, and put it in `vif_of_tmin`. Does dropping its twin cure the collinearity?

# %% tags=["solution", "hide-cell"] answer="vif_of_tmin"
others = filled.drop(columns=["tmax", "tmin"])
vif_of_tmin = 1 / (1 - LinearRegression().fit(others, filled["tmin"]).score(others, filled["tmin"]))
say(
    f"The VIF goes from {vif['tmin']:.1f} to {vif_of_tmin:.1f}. The rest comes from the calendar "
    "and any other weather, which say much of what the minimum says wherever seasons are strong."
)


# %% tags=["marking", "remove-cell"]
def wrong_the_target():
    """You regressed the target on the predictors. A VIF never involves the target."""
    return 1 / (1 - LinearRegression().fit(others, y).score(others, y))


def wrong_r_squared():
    """That is the R². The VIF is 1 / (1 - R²)."""
    return 1 - 1 / vif_of_tmin


def right_with_the_helper():
    return variance_inflation(filled.drop(columns="tmax"))["tmin"]


# %% [markdown] tags=["exercise"]
# ### 2. Give the line a better calendar
#
# Write a function of `data` that joins `circular(data["month"].rename("half"), 6)`, a second
# harmonic, to the columns `month_sin` and `month_cos`. Evaluate `{"line": LinearRegression()}` on
# `months` with those features, `horizons=0` and `split=outer`. Put its MAE in `mae_second_wave`.
# How much of what seemed to come from other weather does it recover?


# %% tags=["solution", "hide-cell"] answer="mae_second_wave"
def two_waves(data):
    return data[["month_sin", "month_cos"]].join(circular(data["month"].rename("half"), 6))


def line_mae(features):
    line = {"line": LinearRegression()}
    return evaluate(line, months, features=features, horizons=0, split=outer).scores().mae["line"]


mae_second_wave, mae_one_wave = line_mae(two_waves), line_mae(["month_sin", "month_cos"])
say(
    f"The MAE is {mae_second_wave:.2f} °C, against {mae_one_wave:.2f} with one wave. Set that gain "
    "beside the ablation's. An ablation credits a group of predictors with whatever the smaller "
    "model could not express, so make that model as good as you can."
)


# %% tags=["marking", "remove-cell"]
def wrong_second_wave_alone():
    """The second wave has replaced the first. Join the two."""
    return line_mae(lambda data: circular(data["month"].rename("half"), 6))


def right_from_the_dates():
    def waves(data):
        month = pd.Series(data.index.month, data.index, name="m")
        return circular(month, 6).join(circular(month, 12), rsuffix="_year")

    return line_mae(waves)


# %% [markdown] tags=["exercise"]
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


# %% tags=["marking", "remove-cell"]
def wrong_one_sided():
    """That forgets that the test is two-sided, which doubles the p-value."""
    return next(n for n in range(1, 100) if 20 / 2**n < 0.05)


def wrong_uncorrected():
    """That leaves out Holm's factor of twenty."""
    return next(n for n in range(1, 100) if 2 / 2**n < 0.05)


def right_in_bits():
    return int(20 * 2 / 0.05).bit_length()


# %% [markdown]
# ## Take-aways
#
# - To learn what a score is made of, remove predictors and refit on the same folds. An importance
#   measure only says what one fitted model happens to use.
# - Imputation, scaling and tuning all learn from data, so all belong inside the training fold.
# - Measure other weather against the best answer that knows only the date.
# - Repeated folds reuse the same months. Test differences on separate years, and allow for the
#   number of models that you tried.
#
# ## Methods for this run

# %% tags=["hide-cell", "aside"]
chapter.table(full.settings, "models")

# %% tags=["remove-input", "aside"]
chapter.settings(
    {
        "Outer folds": (f"{splits} × {repeats}", "5 × 15"),
        "Years before the first rolling test": (rolling.first_years, 5),
        "Years between refits": (rolling.step, 1),
        "Grids": ("the paper's" if grids == paper_grids else "smaller", "its Table 3"),
    }
)
chapter.methods(
    f"Monthly mean temperature in {len(y):,} months from {y.index[0]:%Y-%m} to "
    f"{y.index[-1]:%Y-%m} was estimated from the same month's {listing(X)}. The minimum and "
    f"maximum were {kind}. The models ({listing(models)}) were tuned, where their grids offered a "
    f"choice, by RMSE in {inner.get_n_splits()} inner folds, "
    f"within {splits} × {repeats} outer folds (seed {SEED}), with calendar-month "
    "median imputation and standardisation fitted on each training set. The same folds were run "
    "without the minimum and maximum, and with the month alone. A rolling origin, retuned on "
    f"chronological splits, gave {test_years} test years, whose MAEs were compared by Wilcoxon "
    "signed-rank tests with Holm's correction and bootstrap intervals. Monthly errors were "
    f"compared by Diebold–Mariano tests. {label(lead)} was also tested a month ahead."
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
