# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
#   stationbook:
#     id: crary
# ---

# %% [markdown]
# # Crary: how do you pick the best of a hundred trials?
#
# Alomar and colleagues (2022) forecast the mean temperature of the next day, and of the next week,
# at Crary in North Dakota, where the continental climate brings large swings. They tried six kinds
# of model, each a hundred times with different settings. Support vector regression (SVR) won the
# daily contest, with a root mean square error (RMSE) of 3.592 °C and a correlation of 0.964. With
# so many trials, much depends on how the winner is chosen, and on which days it is tested.
#
# We had only the paper's abstract and one page of its methods. This chapter follows those, and
# says where it has had to choose for itself. The full paper may settle some of these points.
#
# You will:
#
# 1. forecast a day and a week ahead with six models, from lags chosen by autocorrelation;
# 2. choose settings by training error, as published, and then on years held back;
# 3. compare a chronological split with a random one;
# 4. find out in which months a forecast is hardest, and whether it beats simple rules.
#
# **Time:** about 50 minutes. **Needs:** the pages on [baselines](../book/concepts/baselines.md)
# and on [splitting time](../book/concepts/splitting.md).

# %% tags=["parameters"]
station = "champion"  # a bundled name, a file or a service address
start = ""  # first year or date to read
end = ""  # last year or date to read
drop = []  # variables to leave out
column = []  # names for columns that are not recognised
select = ""  # one station from a file of several
keep = []  # columns to carry that are no standard variable
header = ""  # column names, for a file that has none
encoding = ""  # the encoding of a file whose letters come out wrong
effort = "standard"  # quick, standard or paper
test_start = ""  # first test date; by default the last 30% of the rows are tested
max_lag = 8  # the most days or weeks that may be used as predictors, from 1 to 30
seed = 0  # for the trials, the forests and the random split

# %% tags=["hide-input"]
import time
from dataclasses import replace
from itertools import product

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from sklearn.ensemble import HistGradientBoostingRegressor, RandomForestRegressor
from sklearn.metrics import root_mean_squared_error
from sklearn.model_selection import ParameterGrid, ShuffleSplit
from sklearn.preprocessing import MinMaxScaler
from sklearn.svm import SVR
from sklearn.tree import DecisionTreeRegressor

from stationbook import Holdout, evaluate
from stationbook.chapter import Chapter
from stationbook.display import figures
from stationbook.display.style import colour
from stationbook.display.words import label, name_of, say
from stationbook.errors import CannotRun, InputError
from stationbook.evaluation.hydrology import hydrological_scores
from stationbook.evaluation.scores import score, stack
from stationbook.evaluation.significance import compare
from stationbook.evaluation.splits import InSample
from stationbook.evaluation.tuning import Tuned
from stationbook.features.lags import autocorrelation, lags
from stationbook.features.rows import study_period
from stationbook.models.arima import ARIMA
from stationbook.models.baselines import Climatology
from stationbook.models.thinned import Thinned

# %%
chapter = Chapter(
    "crary",
    globals(),
    needs={"variables": ["tmean"], "years": 4, "step": "week"},
    paper_site={"station": "open-meteo:48.05,-98.61", "start": "2000", "end": "2021"},
)
record = chapter.read_station()

# %% [markdown]
# ## What did the paper do?
#
# There are two series: daily means, and weekly means. Each is forecast one step ahead from its own
# past. The first 70% of the rows train, which for the paper was about 2000–2015 of 2000–2021. We
# use those years if the record covers them. A week made from days needs five of its seven, and a
# record that is already weekly runs at that scale alone.

# %%
period = study_period(record.data["tmean"], (2000, 2021), train_share=0.7, test_start=test_start)
study = replace(record, data=record.data.loc[period.dates, ["tmean"]])
studies = {"daily": study, "weekly": study.weekly()} if study.step == "day" else {"weekly": study}
last_training_day = period.test_start - pd.Timedelta(days=1)
early = {scale: studies[scale].data["tmean"][:last_training_day] for scale in studies}
finest = next(iter(studies))
later_years = Holdout(period.test_start)

# %% tags=["remove-input"]
if not 1 <= max_lag <= 30:
    raise InputError(f"max_lag must be 1 to 30, not {max_lag}.")
for each in studies.values():
    tested = lags(each.data, range(max_lag + 1)).dropna().index >= period.test_start
    if (~tested).sum() < 60 or tested.sum() < 20:
        raise CannotRun(
            f"This needs 60 training and 20 test {each.step}s that each follow {max_lag} with no "
            f"gap, but {record.name} has {(~tested).sum()} and {tested.sum()}."
        )
if "daily" not in studies:
    chapter.empty("This record is weekly, so the daily half of the study is left out.")

# %% [markdown]
# ### Which lags?
#
# A **lag** is an earlier value: lag 1 is the last one known. The paper picks its lags from the
# autocorrelation function (ACF) and the partial autocorrelation function (PACF). The ACF at lag $k$
# is the correlation between values $k$ steps apart. The PACF is what lag $k$ adds once all the
# nearer lags are known. With thousands of rows almost any lag is significant, so our rule also asks
# for a size: keep every lag up to the last whose PACF is both outside the 5% limits and larger than
# 0.1, as far as `max_lag`.

# %%
memory, last_lag = {}, {}
for scale in studies:
    memory[scale] = autocorrelation(early[scale], 30)
    strong = memory[scale].loc[:max_lag].query("abs(pacf) > limit and abs(pacf) > 0.1")
    last_lag[scale] = max(strong.index, default=1)

# %% tags=["hide-input"]
_, axes = plt.subplots(len(studies), 2, figsize=(8, 2.4 * len(studies)), sharey=True, squeeze=False)
for (left, right), scale in zip(axes, studies, strict=True):
    figures.correlogram(memory[scale], "acf", studies[scale].step, left).set_title(label(scale))
    figures.correlogram(memory[scale], "pacf", studies[scale].step, right)
    right.axvline(last_lag[scale] + 0.5, color="#555555", linestyle="--", linewidth=1)
kept = " and ".join(f"{last_lag[scale]} {scale}" for scale in studies)
chapter.figure("autocorrelation", f"ACF and PACF of the training years. Lags kept: {kept}.")

# %% [markdown]
# Bars inside the grey band could be chance, and lags left of the dashed line are kept. A trough in
# the weekly ACF near 26 weeks comes from pairing one half of the year with the other.
#
# A row of the features holds what is known at the end of its own day or week, and `evaluate` pairs
# it with the next value. So lag 1 needs no shift.


# %%
def past(scale):
    steps = range(1, last_lag[scale] + 1)
    return lambda data: pd.DataFrame({f"tmean_lag{k}": data["tmean"].shift(k - 1) for k in steps})


chapter.table(past("weekly")(studies["weekly"].data).dropna().tail(3).T, "predictors")

# %% [markdown]
# ### The models and their ranges
#
# Two of the paper's six models need a word. **ARIMA** predicts from $p$ past values and $q$ of its
# own past errors, and $d=1$ makes it work on changes. It is fitted once, then fed each test value
# after forecasting it, so it can remember more than the chosen lags. A kernel **SVR** compares
# every row with every other, so a long record could take hours. `Thinned` bounds its training rows,
# spread evenly over the years. Except at `quick` effort, it allows more than the paper's 5,600.
#
# Three choices are ours: the quantile tree predicts the median, the forest sees a third of the lags
# at each split, and boosting uses scikit-learn's fast, binned trees of 11 leaves.

# %% tags=["models"]
models = {
    "tree": DecisionTreeRegressor(random_state=seed),
    "quantile_tree": DecisionTreeRegressor(criterion="absolute_error", random_state=seed),
    "gradient_boosting": HistGradientBoostingRegressor(max_leaf_nodes=11, early_stopping=False),
    "arima": ARIMA(),
    "random_forest": RandomForestRegressor(max_features=1 / 3, random_state=seed),
    "svr": Thinned(SVR(), max_rows=chapter.by_effort(quick=2000, standard=6000, paper=6000)),
}

# %% [markdown]
# The authors worked in MATLAB, so their ranges need translating.
#
# | Model | The paper's range | In Python |
# |---|---|---|
# | SVR | `BoxConstraint` 0.7–1 | `C` |
# | | `KernelScale` $s$, 0.8–1 | `gamma` $=1/s^2$ |
# | | `Epsilon` 0.6–1 | `epsilon`, which we read as °C |
# | Decision tree | `MaxNumSplits` 1–8; depth 5–10 | `max_leaf_nodes`, one more; `max_depth` |
# | Random forest | 20–100 trees; leaves of 1–5 rows | `n_estimators`; `min_samples_leaf` |
# | Gradient boosting | 1–150 trees; learning rate 0–1 | `max_iter`; `learning_rate` |
# | Quantile tree, ARIMA | not on our page | our own ranges |
#
# The paper scales its data to run from 0 to 1. On that scale an `Epsilon` of 0.6 would forgive
# nearly any error, which is why we read it as degrees, and divide by the span of the training
# values. Each range below ends with its most flexible value; `quick` effort cuts two short.


# %%
most_terms = chapter.by_effort(quick=3, standard=10, paper=10)
most_trees = chapter.by_effort(quick=25, standard=100, paper=100)


# %%
def ranges(scale):
    span = early[scale].max() - early[scale].min()
    return {
        "tree": {"max_leaf_nodes": range(2, 10), "max_depth": range(5, 11)},
        "quantile_tree": {"min_samples_leaf": range(100, 4, -1)},
        "gradient_boosting": {
            "max_iter": range(1, 151),
            "learning_rate": np.linspace(0.01, 1, 100),
        },
        "arima": {"order": list(product(range(1, most_terms + 1), (1, 0), range(5)))},
        "random_forest": {
            "n_estimators": range(20, most_trees + 1),
            "min_samples_leaf": range(5, 0, -1),
        },
        "svr": {
            "estimator__C": np.linspace(0.7, 1, 7),
            "estimator__gamma": 1 / np.linspace(1, 0.8, 5) ** 2,
            "estimator__epsilon": np.linspace(1, 0.6, 5) / span,
        },
    }


# %% [markdown]
# A **trial** is one draw from a model's ranges, with no repeats. Lower efforts draw fewer, above
# all for the slow models. One trial is always the most flexible corner. A hundred trials judged by
# training error end near there, so a few trials then measure much the same recipe.

# %%
many = chapter.by_effort(quick=4, standard=12, paper=100)
few = chapter.by_effort(quick=2, standard=3, paper=100)


# %%
def trials(name, scale):
    grid = ParameterGrid(ranges(scale).get(name, {}))
    count = few if name in ("arima", "random_forest", "svr") else many
    corner = len(grid) - 1
    drawn = [corner, *np.random.default_rng(seed).permutation(corner)[: count - 1]]
    return [{key: [value] for key, value in grid[number].items()} for number in drawn]


# %% tags=["remove-input"]
settings = {f"Trials of {name_of(name)}": (len(trials(name, "weekly")), 100) for name in models}
chapter.settings(settings | {f"Lags, {s}": (last_lag[s], "by ACF and PACF") for s in studies})
if effort == "paper":
    began = time.perf_counter()
    for values in early.values():
        sample = lags(values, [0, 1]).dropna()
        ARIMA((8, 0, 3)).fit(sample[["tmean_lag1"]], sample["tmean_lag0"])
    minutes = (time.perf_counter() - began) * few * 12 / 60
    print(f"Estimate: about {np.ceil(minutes):.0f} min, from timing one ARIMA trial at each scale.")

# %% [markdown]
# `Tuned` scales the rows, runs the trials, keeps the one with the lowest RMSE on the rows that the
# `judge` picks, and returns its forecasts in degrees. Scaling would not alter ARIMA.


# %%
def tuned(name, scale, judge):
    scaler = None if name == "arima" else MinMaxScaler()
    scalers = {"transformer": scaler, "target_transformer": scaler}
    return Tuned(models[name], trials(name, scale), cv=judge, **scalers)


# %%
def run(scale, judge, split, inspect=None):
    searches = {name: tuned(name, scale, judge) for name in models}
    more = {"inspect": inspect, "store": chapter.store}
    return evaluate(searches, studies[scale], features=past(scale), split=split, **more)


# %% [markdown]
# ### The published recipe
#
# The paper keeps the trial with the lowest error **on the training rows**, so the judge is
# `InSample`. `evaluate` adds the [baselines](../book/concepts/baselines.md), among them
# **persistence** (no change) and **damped persistence** (the normal, plus the share of the last
# departure from normal that usually lasts).


# %%
def training_rmse(fit):
    return root_mean_squared_error(fit.y_train, fit.model.predict(fit.X_train))


published = {scale: run(scale, InSample(), later_years, training_rmse) for scale in studies}
chapter.keep(**published)
for result in published.values():
    say(result.sample)

# %% [markdown]
# The paper reports the RMSE, the mean absolute error (MAE), the correlation $r$, and Theil's
#
# $$
# U = \frac{\sqrt{\sum (p-o)^2}}{\sqrt{\sum p^2} + \sqrt{\sum o^2}},
# $$
#
# which runs from 0, when predictions $p$ match observations $o$, to 1. The abstract gives these for
# the daily SVR alone. At the weekly scale it says that the decision tree and SVR led. Compare the
# best model's $r$ with that of persistence: where seasons are strong, it comes almost free.

# %%
measures = ["rmse", "mae", "r", "theil_u"]
for scale, result in published.items():
    table = hydrological_scores(result.predictions)[measures].sort_values("rmse")
    if scale == "daily":
        printed = [chapter.paper(each, "daily")["svr"] for each in measures]
        table.loc["The paper's SVR, at Crary"] = printed
    chapter.table(table.rename(index=label).rename_axis(label(scale)), f"{scale}_scores", digits=3)

# %% [markdown]
# Here is the end of the test, with the best model and the worst. A small tree has only a few
# answers, so it moves in steps. Look also at the sudden turns in the black line. A model that sees
# only this station's past cannot see a front coming, so it tends to turn one step late.

# %%
ranking = {s: published[s].scores()["rmse"][list(models)].sort_values() for s in studies}

# %% tags=["hide-input"]
_, axes = plt.subplots(len(studies), 1, figsize=(8, 2.6 * len(studies)), squeeze=False)
for (ax,), (scale, result) in zip(axes, published.items(), strict=True):
    last = result.predictions[result.predictions["date"].isin(result.test_days[-100:])]
    figures.series(last, ranking[scale].index[[0, -1]].unique(), ax)
    ax.set(title=label(scale), ylabel="Mean (°C)")
    ax.legend(loc="lower right", bbox_to_anchor=(1, 1), ncols=3)
chapter.figure(
    "series", f"Forecasts and observations. {label(ranking[scale].idxmin())} is best weekly."
)

# %% [markdown]
# ## What is that score made of?
#
# ### Training error is a generous judge
#
# The authors knew the risk in their rule: they add that a model's training and test scores should
# be close, though our page gives no limit. Here are both, for the trials that were kept. A long bar
# marks a model that has learned noise, or test years unlike the training years.

# %%
_, axes = plt.subplots(1, len(studies), figsize=(8, 3.4), sharey=True, squeeze=False)
for ax, (scale, result) in zip(axes[0], published.items(), strict=True):
    fitted = pd.DataFrame(result.found, index=["training"]).T.assign(test=ranking[scale])
    figures.experiment_dots(fitted, f"{label(scale)} RMSE (°C)", ax)
widest = (fitted["test"] - fitted["training"]).fillna(0).idxmax()
chapter.figure("training_and_test", f"Training and test RMSE; {name_of(widest)} rises most weekly.")

# %% [markdown]
# Using the test scores to turn a trial down would let them into the choice, and they would no
# longer be a clean test. There is a way to get the same protection without them: hold back the last
# fifth of the **training** rows, judge the trials there, and refit the winner on all the training
# rows. The trials and the test rows stay the same.

# %%
held_back = {}
for scale, result in published.items():
    held_back[scale] = Holdout(f"{result.training[len(result.training) * 4 // 5]:%Y-%m-%d}")

# %% tags=["aside"]
validated = {scale: run(scale, held_back[scale], later_years) for scale in studies}
chapter.keep(**{f"{scale}_validated": validated[scale] for scale in studies})

# %% tags=["aside"]
change = pd.DataFrame({s: validated[s].scores()["rmse"] - ranking[s] for s in studies})
change = change.loc[list(models)].rename(columns=lambda s: f"{label(s)}: change in test RMSE (°C)")
chapter.table(change, "change_of_judge")

# %% [markdown]
# A negative change is a gain from the new judge. Training error favours whichever trial bends most:
# the smallest leaves, the most trees, the fastest learning. That does little harm where a range is
# narrow, as the paper's are for the SVR and the decision tree. The wider the range, the more the
# judge matters, so a contest judged this way partly ranks the ranges. A held-back judge can err
# too, since it sees only a few years. The folded table shows what each kept, with `epsilon` on the
# scale from 0 to 1.

# %% tags=["hide-cell", "aside"]
judges = {"Kept by training error": published, "Kept by held-back error": validated}
choices = {
    heading: pd.concat(
        {s: results[s].settings.reindex(columns=["chose"])["chose"] for s in studies}
    )
    for heading, results in judges.items()
}
chapter.table(pd.DataFrame(choices).rename_axis(["scale", "model"]), "kept_settings")

# %% [markdown]
# ### A random split
#
# The paper's second scenario draws the test rows at random from all the years, so that training and
# test share one climate. We keep the lags and the published judge. ARIMA needs an unbroken
# calendar, so we fit it with the test rows left blank; it still forecasts each from the past alone.

# %% tags=["aside"]
at_random = ShuffleSplit(1, test_size=0.3, random_state=seed)
shuffled = {scale: run(scale, InSample(), at_random) for scale in studies}
chapter.keep(**{f"{scale}_random": shuffled[scale] for scale in studies})

# %% tags=["aside"]
ways = {"As published": published, "Held-back judge": validated, "Random split": shuffled}
_, axes = plt.subplots(1, len(studies), figsize=(8, 4.2), sharey=True, squeeze=False)
for ax, scale in zip(axes[0], studies, strict=True):
    rmse = pd.DataFrame({way: results[scale].scores()["rmse"] for way, results in ways.items()})
    rmse = rmse.loc[[*models, "persistence", "damped_persistence"]]
    figures.experiment_dots(rmse, f"{label(scale)} RMSE (°C)", ax)
leader = name_of(rmse["Random split"].idxmin())
chapter.figure("three_experiments", f"RMSE in three experiments; {leader} leads on random weeks.")

# %% tags=["remove-input", "aside"]
for scale in studies:
    shift = shuffled[scale].scores()["rmse"] - published[scale].scores()["rmse"]
    say(
        f"At the {scale} scale, the random split changes the models' RMSE by "
        f"{shift[list(models)].median():+z.2f} °C at the median, and that of persistence by "
        f"{shift['persistence']:+z.2f} °C."
    )

# %% [markdown]
# Persistence learns nothing, so its change comes only from being tested on other rows. Take it as a
# rough guide to how much easier those are. A random split cannot say how a model will do in years
# to come, since it trains on rows from after each test row. It also puts each test value among the
# lags of some training rows; see [leakage](../book/concepts/leakage.md). The folded table has the
# paper's four measures for every experiment.

# %% tags=["hide-cell", "aside"]
runs = {f"{label(s)}, {way.lower()}": ways[way][s].predictions for s in studies for way in ways}
chapter.table(hydrological_scores(stack(**runs))[measures], "all_scores", digits=3)

# %% [markdown]
# ### Some months are harder
#
# The authors conclude that the errors depend strongly on how variable the temperature is, month by
# month. We follow their winner, if it is among our models, and set its error in each calendar month
# beside the standard deviation of that month's observations, over the test years.

# %%
followed = "svr" if "svr" in models else ranking["weekly"].idxmin()
by_month = {}
for scale, result in published.items():
    rows = result.predictions.assign(month=result.predictions["date"].dt.month)
    by_month[scale] = score(rows, by="month")["rmse"].unstack("model").sort_index()
    by_month[scale]["spread"] = rows.groupby("month")["observed"].std(ddof=0)

# %% tags=["hide-input"]
_, axes = plt.subplots(1, len(studies), sharey=True, squeeze=False)
for ax, (scale, table) in zip(axes[0], by_month.items(), strict=True):
    ax.bar(table.index, table["spread"], color="#DDDDDD", label="SD of the observations")
    for name in [followed, "persistence"]:
        ax.plot(table[name], "o-", color=colour(name), label=f"RMSE of {name_of(name)}")
    ax.set(title=label(scale), xlabel="Month", xticks=range(1, 13))
axes[0, 0].set_ylabel("Error or spread (°C)")
figures.legend_above(ax)
hardest = pd.Timestamp(2000, table[followed].idxmax(), 1).month_name()
chapter.figure("by_month", f"Errors and variability by month. Weekly errors peak in {hardest}.")

# %% tags=["remove-input"]
for scale, table in by_month.items():
    if len(table) > 5:
        link = table[followed].corr(table["spread"])
        say(
            f"Across the months, the {scale} RMSE has a correlation of {link:.2f} with the spread, "
            f"which {'bears out' if link > 0.6 else 'gives little support to'} that conclusion."
        )

# %% [markdown]
# If the hard months are hard for persistence too, the cause lies in the weather. For the same
# reason, an RMSE from one climate is no yardstick for another.
#
# ## Does it hold at this station?
#
# We take the models chosen on held-back years, and set each against damped persistence. The bars
# are 95% intervals from resampling runs of test rows; see
# [comparing models](../book/concepts/comparing.md). One wholly left of the line is a real gain.

# %% tags=["aside"]
_, axes = plt.subplots(len(studies), 1, figsize=(8, 2.6 * len(studies)), squeeze=False)
for (ax,), (scale, result) in zip(axes, validated.items(), strict=True):
    gaps = compare(result.predictions, "damped_persistence", "rmse").loc[[*models, "persistence"]]
    figures.differences(gaps.sort_values("difference"), "damped_persistence", "RMSE", ax)
    ax.set_title(label(scale))
chapter.figure("differences", f"RMSE less the baseline's. Weekly: {result.compare(metric='rmse')}")

# %% tags=["aside"]
for scale, result in validated.items():
    sentences = [result.compare(followed, rival, metric="rmse") for rival in ("persistence", None)]
    chapter.verdict(f"{label(scale)}: {' '.join(sentences)}")

# %% [markdown]
# That contest is not quite fair: the models were never told the date. From a few lags they must
# guess both the season and which way it is heading, which damped persistence simply looks up. So we
# give the model that we follow what the baseline knows: the normal for the next step, and the
# present departure from normal. (ARIMA could not use them: it reads nothing but lags.)


# %%
def with_date(scale):
    values = early[scale].dropna()
    normal = Climatology(trend="auto").fit(values.to_frame(), values)
    return lambda data: past(scale)(data).assign(
        next_normal=normal.predict(data.shift(freq=early[scale].index.freq)),
        departure=data["tmean"] - normal.predict(data),
    )


# %% tags=["headline"]
for scale in studies:
    search = {followed: tuned(followed, scale, held_back[scale])} if followed != "arima" else {}
    options = {"features": with_date(scale), "split": later_years, "store": chapter.store}
    dated = evaluate(search, studies[scale], **options)
    chapter.keep(**{f"{scale}_with_date": dated})
    if search:
        chapter.verdict(f"{label(scale)}, with the date: {dated.compare(metric='rmse')}")

# %% [markdown]
# The date tends to count for more over a week than over a day, because the weather's own memory has
# had longer to fade. Here is the chapter in one table: the paper's recipe, and then that last,
# even contest.

# %% tags=["headline"]
chapter.headline("rmse", recipe=(finest, "svr"), past_only=(f"{finest}_with_date", "svr"))

# %% [markdown]
# The paper's own claim is a ranking of its models, at the daily scale and under its own judge. We
# test the SVR against the best of the models that read the same lags. ARIMA's result is given too,
# but does not decide: its orders are our choice, and they let it remember more days.

# %%
rivals = ranking[finest].drop(["svr", "arima"], errors="ignore")
if "daily" not in studies:
    outcome, evidence = "unclear", "This record is weekly, and the claim is about days."
elif "svr" not in models or rivals.empty:
    outcome, evidence = "unclear", "The SVR, or every rival, was left out of this run."
else:
    outcome = published["daily"].contrast("svr", rivals.idxmin(), metric="rmse")["outcome"]
    evidence = published["daily"].compare("svr", rivals.idxmin(), metric="rmse")
    evidence += " Settings were chosen by training error, which lets trees overfit."
    if "arima" in models:
        evidence += f" ARIMA, which remembers more days, has {ranking['daily']['arima']:.2f} °C."

# %%
claim = "From the last few days, support vector regression forecasts tomorrow better than trees do."
chapter.conclude(claim, "a forecast a day ahead", outcome, evidence)

# %% [markdown]
# How much of that is the judge? Here is the same contest with settings chosen on held-back years.

# %% tags=["aside"]
if "svr" in models and len(rivals):
    rival = validated[finest].scores()["rmse"][rivals.index].idxmin()
    chapter.verdict(validated[finest].compare("svr", rival, metric="rmse"))

# %% [markdown]
# ## Exercises

# %% [markdown] tags=["exercise"]
# ### 1. Theil's U in kelvin
#
# Convert both the observed and the predicted values in `published["weekly"].predictions` to kelvin.
# Put the `theil_u` of `persistence`, from `hydrological_scores`, in `u_in_kelvin`. Has the forecast
# improved?

# %% tags=["solution", "hide-cell"] answer="u_in_kelvin"
celsius = published["weekly"].predictions
kelvin = celsius.assign(observed=celsius.observed + 273.15, predicted=celsius.predicted + 273.15)
u_in_kelvin = hydrological_scores(kelvin).theil_u["persistence"]
say(
    f"U goes from {hydrological_scores(celsius).theil_u['persistence']:.4f} to {u_in_kelvin:.4f} "
    "with the same errors. It divides by the distance from an arbitrary zero, so it also flatters "
    "a warm station."
)


# %% tags=["marking", "remove-cell"]
def wrong_observed_only():
    """Only the observations were converted. Both change unit, so the errors stay the same."""
    return hydrological_scores(celsius.assign(observed=kelvin.observed)).theil_u["persistence"]


def right_from_the_formula():
    rows = kelvin.query("model == 'persistence'")
    norm = np.linalg.norm
    return norm(rows.predicted - rows.observed) / (norm(rows.predicted) + norm(rows.observed))


# %% [markdown] tags=["exercise"]
# ### 2. Let the tree grow
#
# Wrap a `DecisionTreeRegressor(random_state=0)` in `Tuned`, over `max_leaf_nodes` of 4, 16, 64, 256
# and 1024, once with `cv=InSample()` and once with `cv=5`. Evaluate both on `studies["weekly"]`,
# with `past("weekly")` and `later_years`. Put the first test RMSE less the second in
# `cost_of_the_judge`.

# %% tags=["solution", "hide-cell"] answer="cost_of_the_judge"
tree, sizes = DecisionTreeRegressor(random_state=0), {"max_leaf_nodes": [4, 16, 64, 256, 1024]}
pair = {"training": Tuned(tree, sizes, cv=InSample()), "folds": Tuned(tree, sizes, cv=5)}
attempt = evaluate(pair, studies["weekly"], features=past("weekly"), split=later_years)
cost_of_the_judge = attempt.scores().rmse["training"] - attempt.scores().rmse["folds"]
say(
    f"Judging by training error changes the test RMSE by {cost_of_the_judge:+z.2f} °C. A larger "
    "tree never fits its own rows worse, so that judge takes as many leaves as the rows can fill."
)


# %% tags=["marking", "remove-cell"]
def wrong_training_errors():
    """Those are the errors on the training rows. Take the test's RMSE."""
    options = {"features": past("weekly"), "split": later_years, "inspect": training_rmse}
    found = evaluate(pair, studies["weekly"], **options).found
    return found["training"][0] - found["folds"][0]


def right_fitted_by_hand():
    y = studies["weekly"].data["tmean"]
    X, train, test = lags(y, range(1, last_lag["weekly"] + 1)), attempt.training, attempt.test_days
    errors = [m.fit(X.loc[train], y[train]).predict(X.loc[test]) - y[test] for m in pair.values()]
    return np.sqrt((errors[0] ** 2).mean()) - np.sqrt((errors[1] ** 2).mean())


# %% [markdown] tags=["exercise"]
# ### 3. Does the length of the record matter?
#
# The authors say that it does. Evaluate an `SVR(C=30)`, with `past("weekly")`, on a copy of
# `studies["weekly"]` that begins at `published["weekly"].training[-52]`: `replace` makes one. Put
# its RMSE on the same test weeks as before in `rmse_from_one_year`.

# %% tags=["solution", "hide-cell"] answer="rmse_from_one_year"
weeks = studies["weekly"]
short = replace(weeks, data=weeks.data.loc[published["weekly"].training[-52] :])
options = {"features": past("weekly"), "split": later_years}
attempt, whole = (evaluate({"svr": SVR(C=30)}, each, **options) for each in (short, weeks))
rmse_from_one_year = attempt.scores().rmse["svr"]
say(
    f"The RMSE is {rmse_from_one_year:.2f} °C from one year, and "
    f"{whole.scores().rmse['svr']:.2f} °C from all of them. Try other lengths too."
)


# %% tags=["marking", "remove-cell"]
def wrong_default_split():
    """The split was left to its default, which moves the test weeks. Pass `later_years`."""
    return evaluate({"svr": SVR(C=30)}, short, features=past("weekly")).scores().rmse["svr"]


def right_with_plain_scikit_learn():
    y = short.data["tmean"]
    X, train, test = lags(y, range(1, last_lag["weekly"] + 1)), attempt.training, attempt.test_days
    return np.sqrt(
        ((SVR(C=30).fit(X.loc[train], y[train]).predict(X.loc[test]) - y[test]) ** 2).mean()
    )


# %% [markdown]
# ## Take-aways
#
# - Training error rewards flexibility. Choose settings on held-back rows, and keep the test years
#   for one final look.
# - Another split means other test rows. Score a baseline on both before explaining a change.
# - Errors follow the variability of the month and the climate; $r$ and $U$ follow the seasons and
#   the unit. Compare a model with simple rules on the same rows, not with a score from elsewhere.
#
# ## Methods for this run

# %% tags=["remove-input"]
chapter.methods(
    "The test below follows the abstract and one page of Alomar et al. (2022), with lags chosen "
    "from the partial autocorrelation of the training years, and settings by training RMSE. At "
    "each time scale it was repeated with settings chosen on the last fifth of the training rows, "
    "and on a random split; one model was also given the normal for the date. The chapter's "
    "verdicts test squared errors, and its figure of differences has block-bootstrap intervals.",
    published[finest],
)

# %% [markdown]
# ## References
#
# - Alomar and others (2022). Data-driven models for atmospheric air temperature forecasting at a
#   continental climate region. *PLOS ONE* 17(11), e0277079.
#   [doi:10.1371/journal.pone.0277079](https://doi.org/10.1371/journal.pone.0277079)
# - Bergmeir and Benítez (2012). On the use of cross-validation for time series predictor
#   evaluation. *Information Sciences*.
#   [doi:10.1016/j.ins.2011.12.028](https://doi.org/10.1016/j.ins.2011.12.028)
