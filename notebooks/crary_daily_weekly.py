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
from itertools import product

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from scipy.stats import randint, uniform
from sklearn.ensemble import HistGradientBoostingRegressor, RandomForestRegressor
from sklearn.model_selection import ParameterSampler, ShuffleSplit
from sklearn.preprocessing import MinMaxScaler
from sklearn.svm import SVR
from sklearn.tree import DecisionTreeRegressor

from stationbook.chapter import Chapter
from stationbook.display import figures
from stationbook.display.style import colour
from stationbook.display.words import label, listing, name_of, say, verdict
from stationbook.errors import CannotRun, InputError
from stationbook.evaluation.backtest import backtest
from stationbook.evaluation.hydrology import hydrological_scores
from stationbook.evaluation.scores import score, skill, stack
from stationbook.evaluation.significance import compare
from stationbook.evaluation.splits import Holdout, InSample
from stationbook.evaluation.tuning import Tuned
from stationbook.features.lags import autocorrelation, lags
from stationbook.features.rows import study_period
from stationbook.models.arima import ARIMA
from stationbook.models.baselines import Climatology, DampedPersistence, Persistence
from stationbook.models.thinned import Thinned

chapter = Chapter(
    "crary",
    globals(),
    needs={"variables": ["tmean"], "years": 4, "step": "week"},
    paper_site={"station": "open-meteo:48.05,-98.61", "start": "2000", "end": "2021"},
)
if not 1 <= max_lag <= 30:
    raise InputError(f"max_lag must be 1 to 30, not {max_lag}.")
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
series = {"daily": record.data["tmean"]} if record.step == "day" else {}
series["weekly"] = record.weekly().data["tmean"]
series = {scale: values.loc[period.dates] for scale, values in series.items()}
unit = {"daily": "day", "weekly": "week"}


def early(rows):
    return rows[rows.index < period.test_start]


# %% tags=["remove-input"]
for scale, values in series.items():
    whole = lags(values, range(max_lag + 1)).dropna()
    if len(early(whole)) < 60 or len(whole) - len(early(whole)) < 20:
        raise CannotRun(
            f"This needs 60 training and 20 test {unit[scale]}s that each follow {max_lag} with "
            f"no gap, but {record.name} has {len(early(whole))} and "
            f"{len(whole) - len(early(whole))}."
        )

# %% [markdown]
# ### Which lags?
#
# The paper picks its lags from the autocorrelation function (ACF) and the partial autocorrelation
# function (PACF). The ACF at lag $k$ is the correlation between values $k$ steps apart. The PACF
# is what lag $k$ adds once all the nearer lags are known. With thousands of rows almost any lag
# is significant, so our rule also asks for a size: keep every lag up to the last whose PACF is
# both outside the 5% limits and larger than 0.1, as far as `max_lag`.

# %%
memory, X, y = {}, {}, {}
for scale, values in series.items():
    memory[scale] = autocorrelation(early(values), 30)
    strong = memory[scale].loc[:max_lag].query("abs(pacf) > limit and abs(pacf) > 0.1")
    rows = lags(values, range(1, max(strong.index, default=1) + 1)).join(values).dropna()
    X[scale], y[scale] = rows.drop(columns="tmean"), rows["tmean"]

# %% tags=["hide-input"]
height = 0.6 + 2.1 * len(series)
_, axes = plt.subplots(len(series), 2, figsize=(8, height), sharey=True, squeeze=False)
for (left, right), scale in zip(axes, series, strict=True):
    figures.correlogram(memory[scale], "acf", unit[scale], left).set_title(label(scale))
    figures.correlogram(memory[scale], "pacf", unit[scale], right)
    right.axvline(X[scale].shape[1] + 0.5, color="#555555", linestyle="--", linewidth=1)
chapter.figure("autocorrelation", "ACF and PACF of the training years, with the last lag kept.")

# %% tags=["remove-input"]
used = {
    scale: f"{'lag 1' if X[scale].shape[1] == 1 else f'lags 1 to {X[scale].shape[1]}'}"
    for scale in series
}
train_rows = {scale: len(early(y[scale])) for scale in series}
say(
    "Bars inside the grey band could be chance, and lags left of the dashed line are kept. A "
    "trough in the weekly ACF near 26 weeks comes from pairing one half of the year with the "
    "other.\n\nThis run uses "
    f"{'the paper’s years' if period.papers_years else 'the whole record'}, "
    f"{period.start:%Y-%m-%d} to {period.end:%Y-%m-%d}, and tests from "
    f"{period.test_start:%Y-%m-%d}.\n\n"
    + "".join(
        f"- {label(scale)}: **{used[scale]}**. Of {len(series[scale]):,} {unit[scale]}s, "
        f"{train_rows[scale]:,} train and {len(y[scale]) - train_rows[scale]:,} test.\n"
        for scale in series
    )
    + "- This record is weekly, so the daily half of the study is left out."
    * ("daily" not in series)
)

# %% [markdown]
# ### Six models and their ranges
#
# The authors worked in MATLAB, so their settings need translating.
#
# | Model | The paper's range | In Python |
# |---|---|---|
# | SVR | `BoxConstraint` 0.7–1 | `C` |
# | | `KernelScale` $s$, 0.8–1 | `gamma` $=1/s^2$, so 1 to 1.5625 |
# | | `Epsilon` 0.6–1 | `epsilon`, which we read as °C |
# | Decision tree | `MaxNumSplits` 1–8; depth 5–10 | `max_leaf_nodes` 2–9; `max_depth` |
# | Random forest | 20–100 trees; leaves of 1–5 rows | `n_estimators`; `min_samples_leaf` |
# | Gradient boosting | 1–150 trees; learning rate 0–1 | `max_iter`; `learning_rate` |
# | Quantile tree | not on our page | leaves of 5–100 rows, predicting the median |
# | ARIMA | not on our page | $p$ 1–10, $d$ 0–1, $q$ 0–4 |
#
# The paper scales its data to run from 0 to 1. On that scale an `Epsilon` of 0.6 would forgive
# nearly any error, which is why we read it as degrees and divide by the range of the training
# values. We also choose to give the forest a third of the lags at each split, and to boost trees of
# 11 leaves with scikit-learn's fast, binned method. A quantile tree minimises the absolute error
# when its quantile is the median.
#
# Each trial is one random draw from these ranges. Lower efforts draw fewer, above all for the
# three slow models.

# %%
few = chapter.by_effort(quick=2, standard=3, paper=100)
many = chapter.by_effort(quick=5, standard=10, paper=100)
most_trees = chapter.by_effort(quick=30, standard=100, paper=100)
orders = chapter.by_effort(
    quick=[(3, 0, 0), (1, 1, 1)],
    standard=[(3, 0, 0), (2, 1, 1), (2, 0, 2)],
    paper=list(product(range(1, 11), (0, 1), range(5))),
)


def draw(trials, **ranges):
    return list(ParameterSampler(ranges, trials, random_state=seed))


def between(low, high):
    return uniform(low, high - low)


# %% [markdown]
# `Tuned` scales the rows, runs the trials, keeps the one with the lowest RMSE on the rows that
# `judge` picks, and returns its forecasts in degrees. Two models need a word more.
#
# **ARIMA** predicts from past values and from its own past errors; $p$ and $q$ count those terms,
# and $d=1$ makes it work on changes. It is fitted once, then fed each test value after forecasting
# it. Scaling would not alter it. Its likelihood can have several peaks, so one order may fit well
# in one experiment and poorly in the next.
#
# A kernel **SVR** compares every row with every other, so a long record could take hours.
# `Thinned` bounds it to `svr_rows` training rows, spread evenly over the years. Except at quick
# effort, the bound is above the paper's 5,600 or so.

# %%
svr_rows = chapter.by_effort(quick=2000, standard=6000, paper=6000)


def models(scale, judge):
    def tuned(model, trials):
        scalers = {"transformer": MinMaxScaler(), "target_transformer": MinMaxScaler()}
        return Tuned(model, trials, cv=judge, **scalers)

    degree = 1 / np.ptp(early(y[scale]))
    tube = between(0.6 * degree, degree)
    svr = tuned(SVR(), draw(few, C=between(0.7, 1), gamma=between(1, 1.5625), epsilon=tube))
    return {
        "tree": tuned(
            DecisionTreeRegressor(random_state=seed),
            draw(many, max_leaf_nodes=randint(2, 10), max_depth=randint(5, 11)),
        ),
        "quantile_tree": tuned(
            DecisionTreeRegressor(criterion="absolute_error", random_state=seed),
            draw(many, min_samples_leaf=randint(5, 101)),
        ),
        "gradient_boosting": tuned(
            HistGradientBoostingRegressor(max_leaf_nodes=11, early_stopping=False),
            draw(many, max_iter=randint(1, 151), learning_rate=between(0, 1)),
        ),
        "arima": Tuned(ARIMA(step=series[scale].index.freq), {"order": orders}, cv=judge),
        "random_forest": tuned(
            RandomForestRegressor(max_features=1 / 3, random_state=seed),
            draw(few, n_estimators=randint(20, most_trees + 1), min_samples_leaf=randint(1, 6)),
        ),
        "svr": Thinned(svr, svr_rows),
    }


# %% tags=["remove-input"]
chapter.settings(
    {
        "Trials of each tree and of boosting": (many, 100),
        "Trials of the SVR and of the forest": (few, 100),
        "Trials of ARIMA": (len(orders), 100),
        "Trees in the forest": (f"20 to {most_trees}", "20 to 100"),
        "Training rows for the SVR": (f"at most {svr_rows:,}", "about 5,600 days"),
        "Lags": ("; ".join(f"{scale}, {used[scale]}" for scale in series), "by ACF and PACF"),
    }
)
if effort == "paper":
    began = time.perf_counter()
    for scale in series:
        ARIMA((5, 1, 2), series[scale].index.freq).fit(early(X[scale]), early(y[scale]))
    # Three experiments, of which the random one is slower; the other models run alongside.
    minutes = (time.perf_counter() - began) * len(orders) * 4 / 60
    print(f"Estimate: about {np.ceil(minutes):.0f} min, from timing one ARIMA trial at each scale.")

# %% [markdown]
# ### The published recipe
#
# The paper keeps the trial with the lowest error **on the training rows**, so the judge is
# `InSample`. We score three baselines on the same test rows: **persistence** (no change),
# **climatology** (the normal for the date) and **damped persistence** (the normal, plus the share
# of the last departure from normal that usually lasts).

# %%
baselines = {
    "persistence": Persistence(),
    "climatology": Climatology(),
    "damped_persistence": DampedPersistence(),
}
experiments, searches = {}, {}


def search_of(fit):
    search = fit.model.estimator_ if fit.name == "svr" else fit.model
    return pd.DataFrame(search.cv_results_).eval("rmse = -mean_test_score")


def run(name, scale, judge, split):
    common = {"horizon": 1, "baselines": baselines, "inspect": search_of, "store": chapter.store}
    experiments[name], found = backtest(
        models(scale, judge), X[scale], y[scale], split=split, **common
    )
    searches[name] = {
        model: trials.nsmallest(1, "rmse").iloc[0] for model, (trials,) in found.items()
    }


for scale in series:
    run(scale, scale, InSample(), Holdout(period.test_start))

# %% [markdown]
# The paper reports the RMSE, the mean absolute error (MAE), the correlation $r$, and Theil's
#
# $$
# U = \frac{\sqrt{\sum (p-o)^2}}{\sqrt{\sum p^2} + \sqrt{\sum o^2}},
# $$
#
# which runs from 0, when predictions $p$ match observations $o$, to 1. Its daily SVR had an RMSE
# of 3.592 °C, an MAE of 2.745 °C, $r = 0.964$ and $U = 0.127$. At the weekly scale its decision
# tree and SVR led.

# %%
measures = ["rmse", "mae", "r", "theil_u"]
scores = {scale: hydrological_scores(experiments[scale]).sort_values("rmse") for scale in series}
for scale in series:
    table = scores[scale][measures].rename(index=label).rename_axis(label(scale))
    chapter.table(table, f"{scale}_scores", digits=3)

# %% tags=["remove-input"]
six = list(searches["weekly"])
ranking = {scale: scores[scale]["rmse"][six].sort_values() for scale in series}
best = {scale: ranking[scale].index[0] for scale in series}
say(
    " ".join(
        f"At the {scale} scale the best of the six is **{name_of(best[scale])}**, with an RMSE of "
        f"{ranking[scale].iloc[0]:.2f} °C, followed by {name_of(ranking[scale].index[1])} with "
        f"{ranking[scale].iloc[1]:.2f} °C. Persistence has "
        f"{scores[scale].rmse['persistence']:.2f} °C and a correlation of "
        f"{scores[scale].r['persistence']:.3f}."
        for scale in series
    )
    + " Where seasons are strong, a high correlation comes almost free."
)

# %% [markdown]
# Here is the end of the test, with the SVR and the decision tree.

# %% tags=["hide-input"]
_, axes = plt.subplots(len(series), 1, figsize=(8, height), squeeze=False)
for (ax,), scale in zip(axes, series, strict=True):
    last = experiments[scale][experiments[scale]["date"].isin(y[scale].index[-100:])]
    figures.series(last, ["svr", "tree"], ax).set(title=label(scale), ylabel="Mean (°C)")
figures.legend_above(ax)
chapter.figure("series", "Observed values and two models' forecasts at the end of the test.")

# %% [markdown]
# A tree with at most nine leaves has at most nine answers, so it moves in steps. Look also at the
# sudden turns in the black line. A model that sees only this station's past cannot see a front
# coming, so it tends to turn one step late.
#
# ## What is that score made of?
#
# ### Training error is a generous judge
#
# The authors knew the risk in their rule: they add that a model's training and test scores should
# be close, though our page gives no limit. Here are both, for the trials that were kept.

# %%
gaps = {}
_, axes = plt.subplots(1, len(series), figsize=(8, 3.2), sharey=True, squeeze=False)
for ax, scale in zip(axes[0], series, strict=True):
    fitted = {model: winner["rmse"] for model, winner in searches[scale].items()}
    gaps[scale] = pd.DataFrame({"training": fitted, "test": ranking[scale]}).loc[six]
    figures.experiment_dots(gaps[scale], f"{label(scale)} RMSE (°C)", ax)
chapter.figure("training_and_test", "Each model's RMSE on its training rows and on the test rows.")

# %% tags=["remove-input"]
first = next(iter(series))
gap = gaps[first].eval("test - training")
keenest = gaps[first]["training"].idxmin()
say(
    "A long line marks a model that has learned noise, or test years unlike the training years. At "
    f"the {first} scale, test less training RMSE runs from {gap.min():+z.2f} °C for "
    f"{name_of(gap.idxmin())} to {gap.max():+z.2f} °C for {name_of(gap.idxmax())}. The lowest "
    f"training error belongs to {name_of(keenest)}, which is number "
    f"{ranking[first].index.get_loc(keenest) + 1} of six on the test."
)

# %% [markdown]
# Using the test scores to turn a trial down would let them into the choice, and they would no
# longer be a clean test. There is a way to get the same protection without them: hold back the last
# fifth of the **training** rows, judge the trials there, and refit the winner on all the training
# rows. The trials and the test rows stay the same. The table shows what each judge kept, with
# `epsilon` on the scale from 0 to 1.

# %%
for scale in series:
    dates = early(y[scale]).index
    held_back = Holdout(dates[len(dates) * 4 // 5])
    run(f"{scale}_validated", scale, held_back, Holdout(period.test_start))


# %% tags=["remove-input"]
def written(settings):
    return ", ".join(
        f"{name} {value:.3g}" if isinstance(value, float) else f"{name} {value}"
        for name, value in settings.items()
    )


judges = {"": "Kept by training error", "_validated": "Kept by held-back error"}
kept = pd.DataFrame(
    {
        heading: {(s, m): written(searches[s + ending][m]["params"]) for s in series for m in six}
        for ending, heading in judges.items()
    }
)
change = pd.concat(
    {s: score(experiments[f"{s}_validated"])["rmse"][six] - ranking[s][six] for s in series}
)
kept["Change in test RMSE (°C)"] = change
chapter.table(kept.rename_axis(["scale", "model"]), "kept_settings", digits=3)
moved = change[change.abs() > 1e-9]
say(
    "Both judges led to the same forecasts here. With more trials they have more to disagree on."
    if moved.empty
    else f"The new judge changed {len(moved)} of the {len(change)} choices, and "
    f"{(moved < 0).sum()} of those lowered the test RMSE. The largest change is "
    f"{moved[moved.abs().idxmax()]:+z.2f} °C, for {moved.abs().idxmax()[0]} "
    f"{name_of(moved.abs().idxmax()[1])}."
)

# %% [markdown]
# Training error favours whichever trial bends most: the smallest leaves, the most trees, the
# fastest learning. That does little harm where a range is narrow, as the paper's are for the SVR
# and the decision tree. The wider the range, the more the judge matters. A held-back judge can err
# too, since it sees only a few years.
#
# ### A random split
#
# The paper's second scenario draws the test rows at random from all the years, so that training and
# test share one climate. We keep the lags and the published judge. ARIMA needs an unbroken
# calendar, so we fit it with the test rows left blank; it still forecasts each from the past alone.

# %%
for scale in series:
    run(f"{scale}_random", scale, InSample(), ShuffleSplit(1, test_size=0.3, random_state=seed))
chapter.keep(**experiments)

# %%
rmse = score(stack(**experiments))["rmse"].unstack("experiment").loc[[*six, *baselines]]
ways = {"": "As published", "_validated": "Held-back judge", "_random": "Random split"}
_, axes = plt.subplots(1, len(series), figsize=(8, 4), sharey=True, squeeze=False)
for ax, scale in zip(axes[0], series, strict=True):
    dots = pd.DataFrame({name: rmse[scale + ending] for ending, name in ways.items()})
    figures.experiment_dots(dots, f"{label(scale)} RMSE (°C)", ax)
chapter.figure("three_experiments", "Each model's test RMSE in the three experiments.")

# %% tags=["remove-input"]
shift = {scale: rmse[f"{scale}_random"] - rmse[scale] for scale in series}
say(
    " ".join(
        f"At the {scale} scale, the random split changes the RMSE of the six models by "
        f"{shift[scale][six].median():+z.2f} °C at the median, and that of persistence by "
        f"{shift[scale]['persistence']:+z.2f} °C."
        for scale in series
    )
    + " Persistence learns nothing, so its change comes only from being tested on other rows. "
    "Subtract it before crediting the split with anything."
)

# %% [markdown]
# A random split cannot say how a model will do in years to come, since it trains on rows from after
# each test row. It also puts each test value among the lags of some training rows; see
# [leakage](../book/concepts/leakage.md).
#
# ### Some months are harder
#
# The authors conclude that the errors depend strongly on how variable the temperature is, month by
# month. We set the SVR's error in each calendar month beside the standard deviation of that
# month's observations, over the test years.

# %%
by_month = {}
for scale in series:
    rows = experiments[scale].assign(month=experiments[scale]["date"].dt.month)
    by_month[scale] = score(rows, by="month")["rmse"].unstack("model").sort_index()
    by_month[scale]["spread"] = rows.groupby("month")["observed"].std(ddof=0)

# %% tags=["hide-input"]
_, axes = plt.subplots(1, len(series), sharey=True, squeeze=False)
for ax, (scale, table) in zip(axes[0], by_month.items(), strict=True):
    ax.bar(table.index, table["spread"], color="#DDDDDD", label="SD of the observations")
    for model in ["svr", "persistence"]:
        ax.plot(table[model], "o-", color=colour(model), label=f"RMSE of {name_of(model)}")
    ax.set(title=label(scale), xlabel="Month", xticks=range(1, 13))
axes[0, 0].set_ylabel("Error or spread (°C)")
figures.legend_above(ax)
chapter.figure("by_month", "Errors in each calendar month, over bars of that month's variability.")

# %% tags=["remove-input"]
sentences = []
for scale, table in by_month.items():
    low, high = (pd.Timestamp(2000, m, 1) for m in table["svr"].agg(["idxmin", "idxmax"]))
    link = table["svr"].corr(table["spread"]) if len(table) > 3 else np.nan
    sentences.append(
        f"The SVR's {scale} RMSE runs from {table['svr'].min():.2f} °C in {low.month_name()} to "
        f"{table['svr'].max():.2f} °C in {high.month_name()}."
        + f" Across the months its correlation with the spread is {link:.2f}, which "
        f"{'bears out' if link > 0.6 else 'gives little support to'} the paper's conclusion."
        * bool(np.isfinite(link))
    )
say(
    " ".join(sentences)
    + " If the hard months are hard for persistence too, the cause lies in the weather. For the "
    "same reason, an RMSE from one climate is no yardstick for another."
)

# %% [markdown]
# ## Does it hold at this station?
#
# We take the models chosen on held-back years, and set each against damped persistence. The bars
# are 95% intervals from resampling runs of test rows; see
# [comparing models](../book/concepts/comparing.md).

# %%
validated = {scale: experiments[f"{scale}_validated"] for scale in series}
against = {scale: compare(validated[scale], "damped_persistence", "rmse") for scale in series}
_, axes = plt.subplots(len(series), 1, figsize=(8, 2.8 * len(series)), squeeze=False)
for (ax,), scale in zip(axes, series, strict=True):
    shown = against[scale].sort_values("difference")
    figures.differences(shown, "damped_persistence", "RMSE", ax).set_title(label(scale))
chapter.figure("differences", "Each model's RMSE less that of damped persistence, with intervals.")

# %% tags=["remove-input"]
findings = ["A bar wholly left of the line is a real gain."]
for scale, rows in validated.items():
    rival = rmse[f"{scale}_validated"][six].drop("svr").idxmin()
    findings.append(
        f"At the **{scale}** scale, the SVR's skill in RMSE against plain persistence is "
        f"{skill(rows, 'persistence', 'rmse')['svr']:+z.1%}. Its strongest rival among the six is "
        f"{name_of(rival)}.\n\n"
        + "".join(
            f"- {verdict(compare(rows, other, 'rmse'), 'svr', other, 'RMSE')}\n"
            for other in [*baselines, rival]
        )
    )
say("\n\n".join(findings))

# %% [markdown]
# The six models were never told the date. From a few lags they must guess both the season and which
# way it is heading, which damped persistence simply looks up. That tends to count for more over a
# week than over a day, because the weather's own memory has had longer to fade. Here is the chapter
# in one table, following the paper's winning model.

# %%
chapter.headline("rmse", recipe=(first, "svr"), past_only=(f"{first}_validated", "svr"))

# %% [markdown]
# ## Exercises

# %% [markdown] tags=["exercise"] mistake="Adding 273.15 to the observations or to the predictions alone. Both change unit, so the errors stay the same."
# ### 1. Theil's U in kelvin
#
# Convert both the observed and the predicted values in `experiments["weekly"]` to kelvin. Put the
# SVR's `theil_u` from `hydrological_scores` in `u_kelvin`. Has the forecast improved?

# %% tags=["solution", "hide-cell"] answer="u_kelvin"
kelvin = experiments["weekly"].copy()
kelvin[["observed", "predicted"]] += 273.15
u_kelvin = hydrological_scores(kelvin).loc["svr", "theil_u"]
say(
    f"U goes from {scores['weekly'].theil_u['svr']:.4f} to {u_kelvin:.4f} with the very same "
    "errors. It divides by the distance from an arbitrary zero, so it also flatters a warm "
    "station."
)

# %% [markdown] tags=["exercise"] mistake="Reading the RMSE that the judge saw, which is a training error, instead of the backtest's RMSE on the test rows."
# ### 2. Let the tree grow
#
# Tune a `DecisionTreeRegressor(random_state=0)` over `max_leaf_nodes` of 4, 16, 64, 256 and 1024,
# once with `cv=InSample()` and once with `cv=5`. Backtest both on the weekly rows with
# `Holdout(period.test_start)`. Put the first test RMSE less the second in `price_of_the_judge`.

# %% tags=["solution", "hide-cell"] answer="price_of_the_judge"
tree, sizes = DecisionTreeRegressor(random_state=0), {"max_leaf_nodes": [4, 16, 64, 256, 1024]}
pair = {"training": Tuned(tree, sizes, cv=InSample()), "folds": Tuned(tree, sizes, cv=5)}
attempt = backtest(pair, X["weekly"], y["weekly"], split=Holdout(period.test_start), horizon=1)
price_of_the_judge = score(attempt).rmse["training"] - score(attempt).rmse["folds"]
say(
    f"Judging by training error changes the test RMSE by {price_of_the_judge:+z.2f} °C. A larger "
    "tree never fits its own rows worse, so that judge takes as many leaves as the rows can fill."
)

# %% [markdown] tags=["exercise"] mistake="Cutting the record before splitting it by share, which moves the test years too, so that the two scores are not comparable."
# ### 3. Does the length of the record matter?
#
# The authors say that it does. Keep only the last 52 weekly training rows and all the test rows,
# and backtest `models("weekly", InSample())["svr"]` with `Holdout(period.test_start)`. Put its
# RMSE in `short_rmse`.

# %% tags=["solution", "hide-cell"] answer="short_rmse"
recent = y["weekly"].loc[early(y["weekly"]).index[-52] :]
alone = {"svr": models("weekly", InSample())["svr"]}
attempt = backtest(alone, X["weekly"], recent, split=Holdout(period.test_start), horizon=1)
short_rmse = score(attempt).loc["svr", "rmse"]
say(
    f"The RMSE is {short_rmse:.2f} °C from 52 weeks, against {rmse['weekly']['svr']:.2f} °C from "
    f"all {train_rows['weekly']:,}. Try other lengths too: each added year tends to help less "
    "than the last."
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
    f"Following the abstract and one page of Alomar et al. (2022), {listing(series)} mean "
    f"temperature from {period.start:%Y-%m-%d} to {period.end:%Y-%m-%d} was forecast one step "
    f"ahead from its own past, with testing from {period.test_start:%Y-%m-%d}. Lags were chosen "
    "from the partial autocorrelation of the training years ("
    + "; ".join(f"{s}: {used[s]}, {train_rows[s]:,} training rows" for s in series)
    + f"). Six models ({listing(six)}) were compared, all but ARIMA on values min–max scaled on "
    f"the training rows. Settings were chosen from {many} random trials for each single tree and "
    f"for boosting, {few} for the SVR and the forest, and {len(orders)} ARIMA orders, first by "
    "training RMSE, as published, and then by RMSE on the last fifth of the training rows. The "
    f"SVR was fitted on at most {svr_rows:,} evenly spaced rows. The published procedure was "
    f"repeated on a random 70/30 split. Models were compared with {listing(baselines)} on the "
    "same rows, using Diebold–Mariano tests and 95% block-bootstrap intervals for differences in "
    "RMSE."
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
