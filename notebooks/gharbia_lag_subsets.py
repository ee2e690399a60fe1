# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
#   stationbook:
#     id: gharbia
# ---

# %% [markdown]
# # Gharbia: how much does last week say about tomorrow?
#
# Elbeltagi and colleagues (2025) forecast the daily minimum and maximum temperature in the Nile
# Delta from nothing but their own past values, using 36 years of a reanalysis. They chose the
# past days by trying every combination, and compared five learners from the Weka toolkit. The
# winner was M5P, a tree with a linear equation in each leaf. Its root mean square error (RMSE) on
# the test years was 2.4 °C for the minimum and 2.9 °C for the maximum. These are true forecasts,
# a day ahead. How good are they, and is the winner really ahead?
#
# You will:
#
# 1. read autocorrelations, and choose lags by best-subset regression;
# 2. run the five learners, and read the rules of a model tree;
# 3. see what "training", "validation" and "test" scores each measure;
# 4. learn why a significant test may say nothing about accuracy, and run one that does.
#
# **Time:** about 60 minutes. **Needs:** linear regression, and the page on
# [baselines and skill](../book/concepts/baselines.md).

# %% tags=["parameters"]
station = "tunis"  # a bundled name, a file or a service address
start = ""  # first year or date to read
end = ""  # last year or date to read
drop = []  # variables to leave out
column = []  # names for columns that are not recognised
select = ""  # one station from a file of several
keep = []  # columns to carry that are no standard variable
header = ""  # column names, for a file that has none
encoding = ""  # the encoding of a file whose letters come out wrong
effort = "standard"  # quick, standard or paper
test_start = ""  # first test date; by default the last quarter of the days is tested
max_lag = 8  # the oldest day that may be chosen as a predictor, from 1 to 20
drop_outliers = False  # leave out the 1% of training days furthest from their normal
seed = 0  # for the random subspaces and the shuffled folds

# %% tags=["hide-input"]
from dataclasses import replace
from functools import partial

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns
import statsmodels.api as sm
from sklearn.compose import TransformedTargetRegressor
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import KFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler
from sklearn.svm import LinearSVR

from stationbook import Holdout, InSample, Tuned, evaluate
from stationbook.chapter import Chapter
from stationbook.display import figures
from stationbook.display.style import colours
from stationbook.display.taylor import taylor_detail, taylor_diagram
from stationbook.display.words import label, name_of, p_text, say, verdict, with_unit
from stationbook.errors import CannotRun, InputError
from stationbook.evaluation.hydrology import hydrological_scores
from stationbook.evaluation.ranks import dunn, friedman
from stationbook.evaluation.scores import skill, stack
from stationbook.evaluation.significance import compare, losses
from stationbook.features.lags import autocorrelation, lags
from stationbook.features.rows import study_period
from stationbook.features.subsets import MOST_CANDIDATES, best_subsets
from stationbook.models.additive import AdditiveRegression
from stationbook.models.baselines import Climatology
from stationbook.models.m5p import M5P
from stationbook.models.subspace import RandomSubspace
from stationbook.models.weka_linear import WekaLinearRegression
from stationbook.stations.aggregate import aggregate

# %%
chapter = Chapter(
    "gharbia",
    globals(),
    needs={"variables": ["tmin", "tmax"], "years": 3, "step": "day"},
    paper_site={"station": "open-meteo:30.87,31.03", "start": "1979", "end": "2014"},
)
record = chapter.read_station()

# %% [markdown]
# ## What did the paper do?
#
# Each target is predicted from its own **lags**: lag 1 is yesterday's value, lag 2 the day before.
# The first three quarters of the days train and the rest test, as the paper's abstract says (its
# text gives 10,221 and 2,768 days). We use its years, 1979–2014, if the record covers them. Lags
# are counted on the calendar, so a day just after a gap has none and is left out.

# %%
targets = ["tmin", "tmax"]
both = record.data["tmin"] + record.data["tmax"]
period = study_period(both, (1979, 2014), train_share=0.75, test_start=test_start)
data = record.data.loc[period.dates, targets]
early = data[data.index < period.test_start].asfreq("D")

# %% tags=["remove-input"]
if not 1 <= max_lag <= MOST_CANDIDATES:
    raise InputError(f"max_lag must be 1 to {MOST_CANDIDATES}: each lag doubles the subsets.")
for target in targets:
    late = lags(data[target], range(max_lag + 1)).dropna().index >= period.test_start
    if (~late).sum() < 365 or late.sum() < 30:
        raise CannotRun(
            f"This needs 365 training days and 30 test days that each follow {max_lag} days with "
            f"no gap, but {record.name} has {(~late).sum()} and {late.sum()}."
        )

# %% [markdown]
# The authors removed about 1% of their days as outliers, by a rule that they do not give. Ours,
# if you set `drop_outliers`, leaves out the training days furthest from the normal for their date.
# It never touches the test: a forecaster cannot skip the days that turn out to be hard.

# %%
normals, outliers = {}, {}
for target in targets:
    days = early[[target]].dropna()
    normals[target] = Climatology(trend="auto").fit(days, days[target])
    departure = (days[target] - normals[target].predict(days)).abs()
    outliers[target] = departure.nlargest(len(days) // 100 if drop_outliers else 0).index

# %% [markdown]
# ### How long is the memory?
#
# The **autocorrelation** at lag $k$ is the correlation between days $k$ apart. The **partial**
# autocorrelation is what remains once the days in between are known, so it shows what a further
# lag would add. A bar inside the grey band could be chance. We look at the training years only.

# %% tags=["hide-input", "aside"]
_, axes = plt.subplots(2, 4, figsize=(10, 4.6), sharex="col", sharey=True)
for row, target in zip(axes, targets, strict=True):
    daily = autocorrelation(early[target], 20)
    figures.correlogram(daily, "acf", "day", row[0]).set_title(label(target))
    figures.correlogram(daily, "pacf", "day", row[1])
    months = aggregate(early[target], "month", "mean")
    if months.count() >= 24:
        monthly = autocorrelation(months, min(24, months.count() // 2))
        figures.correlogram(monthly, "acf", "month", row[2])
        figures.correlogram(monthly, "pacf", "month", row[3])
memory = (
    f"The maximum's autocorrelation is {daily.acf[1]:.2f} at one day, {daily.acf[8]:.2f} at eight"
)
chapter.figure("autocorrelation", f"Daily and monthly ACF and PACF. {memory}.")
say(f"{memory}; the paper had 0.925 and 0.778.")

# %% [markdown]
# Any wave in the monthly panels, which need 24 complete months, is the annual cycle. That cycle
# also props up the daily bars: days a week apart are alike partly because they share a season.
#
# ### Choosing the lags
#
# Eight lags can be combined in 255 ways. Best-subset regression fits them all by least squares
# and keeps the best of each size. A larger subset always fits at least as well, so the sizes are
# compared by criteria that charge for each of the $p$ parameters. With $n$ days and a sum of
# squared errors SSE,
#
# $$
# \begin{aligned}
# C_p &= \mathrm{SSE} / \mathrm{MSE}_\text{all lags} + 2p - n, \\
# \mathrm{AIC} &= n \ln(\mathrm{SSE} / n) + 2p, \\
# \mathrm{SBC} &= n \ln(\mathrm{SSE} / n) + p \ln n.
# \end{aligned}
# $$
#
# Lower is better for these and for Amemiya's PC. The paper prints them all without saying which
# decided; we use Mallows' $C_p$, on the training days.

# %%
subsets, chosen = {}, {}
for target in targets:
    candidates = pd.DataFrame({k: early[target].shift(k) for k in range(1, max_lag + 1)})
    subsets[target] = best_subsets(candidates, early[target].drop(outliers[target]))
    chosen[target] = subsets[target].loc[subsets[target]["cp"].idxmin(), "predictors"]

# %%
chapter.table(subsets["tmax"].rename(columns={"predictors": "Lags, maximum"}), "subsets_tmax", 3)

# %% tags=["hide-output"]
chapter.table(subsets["tmin"].rename(columns={"predictors": "Lags, minimum"}), "subsets_tmin", 3)

# %% tags=["remove-input"]
chapter.settings(
    {
        "Candidate lags": (f"1 to {max_lag}", "1 to 8"),
        "Lags of the minimum": (chosen["tmin"], [1, 3, 4, 5, 6, 7, 8]),
        "Lags of the maximum": (chosen["tmax"], [1, 2, 3, 4, 5, 6, 8]),
        "Outliers dropped": ("1% of training days" if drop_outliers else "none", "about 1%"),
    }
)

# %% [markdown]
# Read down the R² column, and see how little the later lags add. With thousands of days, even a
# tiny gain pays for a parameter.
#
# A row of the features holds what is known at the end of its own day, and `evaluate` pairs it with
# the next day's value. So lag 1 needs no shift, and an outlier's row is that of the day before.


# %%
def past(data, target):
    table = pd.DataFrame({f"{target}_lag{k}": data[target].shift(k - 1) for k in chosen[target]})
    return table.drop(outliers[target] - pd.Timedelta(days=1), errors="ignore")


chapter.table(past(data, "tmax").dropna().tail(3).T, "predictors", digits=1)

# %% [markdown]
# ### The learners from Weka
#
# The paper prints no settings, so we start from Weka's defaults. Each of its five learners has been
# [checked against Weka itself](../book/manual/weka_learners.md).
#
# - **Linear regression** in Weka also drops weak and collinear predictors.
# - **Additive regression** is boosting with a few one-split trees, so it predicts in coarse steps.
# - **Random subspace** averages pruned trees that each see some of the lags.
# - **M5P** splits the days into groups, and fits a linear equation to each.
# - Weka's **support vector regression** (SVR) has a linear kernel, and scales every column to a
#   range of 1. Its tube is so narrow that it is nearly a fit to the least absolute error.

# %% tags=["models"]
unit_range = MinMaxScaler((-0.5, 0.5))
linear_svr = LinearSVR(epsilon=0.001, tol=1e-6, max_iter=1_000_000, random_state=0)
models = {
    "linear": WekaLinearRegression(),
    "additive_regression": AdditiveRegression(n_estimators=10, learning_rate=1.0),
    "random_subspace": RandomSubspace(random_state=seed),
    "m5p": M5P(),
    "svr": TransformedTargetRegressor(
        make_pipeline(unit_range, linear_svr), transformer=unit_range
    ),
}

# %% [markdown]
# `run` evaluates the models for both targets, and keeps the predictions under an experiment's name.
# `evaluate` adds [baselines](../book/concepts/baselines.md) that the paper does not have, among
# them **persistence** (the same as yesterday) and **damped persistence** (the normal, plus the
# share of yesterday's departure from normal that usually lasts). On a long record that normal
# follows the warming trend.


# %%
def run(name, models, days, split, features=past, inspect=None):
    study, results = replace(record, data=days), {}
    for target in targets:
        options = {"target": target, "split": split, "inspect": inspect, "store": chapter.store}
        results[target] = evaluate(
            models, study, features=partial(features, target=target), **options
        )
    chapter.keep(**{name: pd.concat(result.predictions for result in results.values())})
    return results


# %%
def rules(fit):
    return fit.model.export_text(decimals=3) if isinstance(fit.model, M5P) else None


later_years = Holdout(period.test_start)
published = run("published", models, data, later_years, inspect=rules)
published["tmax"].sample

# %% [markdown]
# Here are the test years, in the scores that hydrologists use. The Nash–Sutcliffe efficiency
# (NSE) is the R² of the other chapters; the paper's R² is the squared correlation, r². Willmott's
# $d$ runs from 0 to 1. RAE and RRSE give the absolute and the root squared error as percentages
# of those made by always predicting the test years' mean. The bias is predicted less observed.

# %%
measures = ["rmse", "mae", "bias", "nse", "d", "rae", "rrse", "r", "r_squared"]
scores = {target: hydrological_scores(published[target].predictions) for target in targets}
for target in targets:
    table = scores[target][measures].sort_values("rmse")
    table.insert(1, "paper_rmse", chapter.paper("rmse", "published", target))
    chapter.table(table.rename(index=label).rename_axis(label(target)), f"test_scores_{target}", 3)

# %% [markdown]
# Many columns are not many witnesses: NSE and RRSE are the RMSE rescaled, and RAE is the MAE
# rescaled, so they must rank the models as those two do.
#
# M5P's appeal is that it can be read. Follow the conditions down to a leaf, then use that leaf's
# equation (LM, for linear model). A tree with one leaf is a linear regression. With more, compare
# the weight on lag 1 from leaf to leaf: it says how far yesterday is trusted in each range of
# temperature. Tiny coefficients come from smoothing, which blends each leaf with its parents.

# %%
if "m5p" in models:
    for target in targets:
        print(label(target), *published[target].found["m5p"], sep="\n\n", end="\n\n")
else:
    chapter.empty("M5P is not among the models.")

# %% [markdown]
# ### The forecasts in pictures
#
# We follow the paper's winner, if it is among our models, through the whole test. Then come all the
# learners over its last 45 days. From afar, any forecast that starts from yesterday looks good.
# Close up, look for turns that come a day late.

# %%
followed = "m5p" if "m5p" in models else published["tmax"].best(metric="rmse")
lines = published["tmax"].predictions.pivot(index="date", columns="model", values="predicted")
echo = (
    f"The forecast of the maximum by {name_of(followed)} has a correlation of "
    f"{scores['tmax'].r[followed]:.3f} with its own day, and of "
    f"{lines[followed].corr(lines['persistence']):.3f} with the day before."
)

# %% tags=["hide-input", "aside"]
_, axes = plt.subplots(2, 2, figsize=(10, 5), sharex="col")
for (whole, zoom), result in zip(axes, published.values(), strict=True):
    rows = result.predictions
    figures.series(rows, [followed], ax=whole)
    figures.series(rows[rows["date"].isin(result.test_days[-45:])], result.models, zoom)
figures.legend_above(zoom, columns=6)
chapter.figure("series", f"Observed and predicted values against time. {echo}")
say(echo)

# %% [markdown]
# A **Taylor diagram** puts three scores in one picture. The angle gives a model's correlation with
# the observations, and the distance from the corner its standard deviation relative to theirs.
# The distance from the star, marked by dashed arcs, is then its RMSE with the bias taken out, in
# observed standard deviations. Nearer is better. The models crowd together, so the lower panels
# magnify their patch, on straight axes.

# %% tags=["hide-input", "aside"]
figure = plt.figure(figsize=(9, 8))
for place, target in enumerate(targets, start=1):
    whole, close = figure.add_subplot(2, 2, place, polar=True), figure.add_subplot(2, 2, place + 2)
    shown = scores[target].loc[[*models, "persistence", "damped_persistence", "climatology"]]
    taylor_diagram(shown, whole).set_title(label(target), pad=22)
    taylor_detail(shown.drop("climatology"), close)
figures.legend_above(whole, columns=5)
nearest = name_of(shown["r"].idxmax())
chapter.figure(
    "taylor", f"Taylor diagrams. For the maximum, {nearest} has the highest correlation."
)

# %% [markdown]
# ## What is that score made of?
#
# ### Three scores for one model
#
# The paper scores every learner three times. Beside the test on later years, `training` scores the
# days that were fitted. Its "validation" reshuffles days already used; we read that as ten-fold
# cross-validation on the training days, and call it `shuffled`. The abstract's figures, 2.4881 and
# 2.7696 °C, are those of the validation.

# %% tags=["headline"]
folds = KFold(chapter.by_effort(quick=3, standard=10, paper=10), shuffle=True, random_state=seed)
shuffled = run("shuffled", models, early, folds)

# %% tags=["aside"]
training = run("training", models, early, InSample())
phases = {"training": training, "shuffled": shuffled, "published": published}
rmse = {t: pd.DataFrame({p: phases[p][t].scores()["rmse"] for p in phases}) for t in targets}

# %% tags=["hide-input", "aside"]
_, axes = plt.subplots(1, 2, figsize=(9, 3.8), sharey=True)
for ax, target in zip(axes, targets, strict=True):
    dots = rmse[target].loc[[*models, "persistence", "damped_persistence"]]
    figures.experiment_dots(dots, f"RMSE of the {name_of(target)} (°C)", ax)
step = dots["published"] - dots["shuffled"]
change = (
    f"For the maximum, the step from shuffled days to the test years is {step[followed]:+z.2f} °C "
    f"for {name_of(followed)}, and {step['persistence']:+z.2f} °C for persistence."
)
chapter.figure("phases", f"RMSE on training days, shuffled folds and test years. {change}")
say(change)

# %% [markdown]
# The step from training to shuffled days shows how much a learner has memorised. Persistence learns
# nothing, so its step to the test years shows only how much harder or easier those years were.
#
# Shuffling puts a day's neighbours in the training set, which can
# [flatter a model](../book/concepts/splitting.md). For a small model of a series' own lags it
# often does little harm (Bergmeir and others, 2018). But these shuffled days also chose the lags,
# and only the test years show how a model fares in years that it has not seen.
#
# ### Defaults, or tuned?
#
# The paper describes tuning each learner for the lowest squared error, but gives neither the values
# tried nor those kept. So the small grids below are ours. Each is judged on the last fifth of the
# training days.

# %% tags=["aside"]
grids = {
    "additive_regression": {"n_estimators": [10, 100, 300], "learning_rate": [1.0, 0.2]},
    "random_subspace": {"share": [0.5, 0.75, 1.0]},
    "m5p": {"min_samples_split": [4, 100, 1000]},
    "svr": {"regressor__linearsvr__C": [0.1, 1.0], "regressor__linearsvr__epsilon": [0.001, 0.05]},
}

# %% tags=["aside"]
held_back = Holdout(f"{early.dropna().index[len(early.dropna()) * 4 // 5]:%Y-%m-%d}")
searches = {name: Tuned(model, grids.get(name, {}), cv=held_back) for name, model in models.items()}
tuned = run("tuned", searches, data, later_years)

# %% tags=["aside"]
ways = {"RMSE as above (°C)": published, "Tuned (°C)": tuned}
table = {(t, way): ways[way][t].scores()["rmse"][list(models)] for t in targets for way in ways}
chapter.table(pd.DataFrame(table), "tuned", digits=3)

# %% tags=["hide-cell", "aside"]
kept = pd.concat({t: tuned[t].settings.filter(["chose"]) for t in targets}, names=["target"])
chapter.table(kept, "tuned_settings")

# %% [markdown]
# Where tuning closes a gap, the ranking of the learners was partly a ranking of their defaults.
#
# ### A test that answers another question
#
# To show that its models differ, the paper runs Friedman's test on their shuffled predictions,
# with the observations as a further column. The test ranks the numbers within each day, and asks
# whether some columns tend to rank higher. Dunn's test then compares each pair of columns.


# %% tags=["aside"]
def side_by_side(result):
    wide = result.predictions.pivot(index=["date", "observed"], columns="model", values="predicted")
    return wide[result.models].reset_index("observed")


# %% tags=["aside"]
columns = {target: side_by_side(shuffled[target]) for target in targets}
overall = {target: friedman(columns[target]) for target in targets}
pairs = {target: dunn(columns[target]) for target in targets}

# %% tags=["remove-input", "aside"]
for target in targets:
    say(
        f"For the {name_of(target)}, Friedman's χ² is {overall[target].statistic:,.0f} "
        f"({p_text(overall[target].p_value)}). Pairs that differ at the 5% level, after "
        f"Bonferroni's correction: {(pairs[target].p_value < 0.05).sum()} of {len(pairs[target])}."
    )

# %% [markdown]
# What has been shown? The authors themselves warn, in their discussion and again in their
# conclusion, that a significant difference here need not mean that a model is better in practice.
# They are right, and the reason is that a high rank means a **warmer** prediction, not a closer
# one. To see it, we set two invented forecasts against the observations: one that is always
# 0.01 °C too warm, and one that gives the observed values on the wrong days.

# %% tags=["aside"]
truth = columns["tmax"]["observed"]
invented = {
    "Always 0.01 °C too warm": truth + 0.01,
    "On the wrong days": truth.sample(frac=1, random_state=seed).set_axis(truth.index),
}

# %% tags=["aside"]
trial = pd.DataFrame(columns=["rmse", "z", "p_value"], dtype=float)
for name, forecast in invented.items():
    test = dunn(pd.DataFrame({"observed": truth, "invented": forecast})).loc[
        ("observed", "invented")
    ]
    trial.loc[name] = np.sqrt(((forecast - truth) ** 2).mean()), test["z"], test["p_value"]
chapter.table(trial.rename_axis("Invented forecast"), "invented_forecasts")

# %% tags=["remove-input", "aside"]
nearly, useless = ("differs" if p < 0.05 else "does not differ" for p in trial["p_value"])
say(
    f"By Dunn's test the nearly perfect forecast **{nearly}** significantly from the observations, "
    f"and the useless one **{useless}**. The test detects a steady lean, however small, and takes "
    "no account of the size of an error."
)

# %% [markdown]
# ## Does it hold at this station?
#
# To rank accuracy, test the **errors**. The Diebold–Mariano test asks whether two models' squared
# errors differ on average, and allows for errors that come in spells; see
# [comparing models](../book/concepts/comparing.md). First we set every model against damped
# persistence. A bar wholly left of the line is a real gain.

# %% tags=["aside"]
against = {t: compare(published[t].predictions, "damped_persistence", "rmse") for t in targets}
_, axes = plt.subplots(2, 1, figsize=(8, 5.4))
for ax, target in zip(axes, targets, strict=True):
    shown = against[target].loc[[*models, "persistence"]]
    figures.differences(shown, "damped_persistence", "RMSE", ax).set_title(label(target))
said = {t: verdict(against[t], followed, "damped_persistence", "RMSE") for t in targets}
chapter.figure("differences", f"RMSE less damped persistence's. For the maximum: {said['tmax']}")

# %% tags=["remove-input", "aside"]
for target in targets:
    gain = skill(published[target].predictions, "persistence", "rmse")[followed]
    chapter.verdict(
        f"{label(target)}: {said[target]} Its skill against plain persistence is {gain:+z.1%}."
    )

# %% [markdown]
# That contest is not quite fair. Damped persistence knows the date, while the learners can only
# guess the season from the last few days. So we give them what it knows: tomorrow's normal, and
# today's departure from normal. Then we ask again whether they beat the strongest baseline.


# %% tags=["headline"]
def with_date(data, target):
    normal = normals[target]
    today = data[target] - normal.predict(data)
    dated = pd.DataFrame({"next_normal": normal.predict(data.shift(freq="D")), "departure": today})
    return past(data, target).join(dated)


# %% tags=["headline"]
dated = run("with_date", models, data, later_years, features=with_date)
for target in targets:
    chapter.verdict(f"{label(target)}: {dated[target].compare(followed, metric='rmse')}")

# %% [markdown]
# Here is the chapter in one table, for the maximum: the figure in the paper's abstract, its recipe
# on shuffled days, and then that last, even contest on the test years. The two are scored on
# different days, so compare each only with its own baseline.

# %% tags=["headline"]
chapter.headline("rmse", recipe=("shuffled", "m5p"), past_only=("with_date", "m5p"), target="tmax")

# %% [markdown]
# The paper's own claim is a ranking of its learners, for both targets. We test M5P against the best
# of the rest, on the test years. The claim holds if M5P is clearly ahead for both, and fails if it
# is clearly behind for either, or is pruned to one leaf and so becomes the linear regression.

# %%
outcomes, evidence = [], []
if "m5p" in models and len(models) > 1:
    for target, result in published.items():
        rivals = scores[target]["rmse"][result.models].drop("m5p")
        twins = rivals.index[(rivals - scores[target]["rmse"]["m5p"]).abs() < 1e-9]
        if len(twins):
            outcomes.append("same")
            evidence.append(f"{label(target)}: M5P gives just what {name_of(twins[0])} gives.")
        else:
            outcomes.append(result.contrast("m5p", rivals.idxmin(), metric="rmse")["outcome"])
            sentence = result.compare("m5p", rivals.idxmin(), metric="rmse")
            evidence.append(f"{label(target)}: {sentence}")

# %%
outcome = "unclear"
if "worse" in outcomes or "same" in outcomes:
    outcome = "fails"
elif outcomes == ["better", "better"]:
    outcome = "holds"

# %%
claim = "M5P forecasts tomorrow's minimum and maximum better than four other learners do."
evidence = " ".join(evidence) or "M5P, or every rival, was left out of this run."
chapter.conclude(claim, "a forecast a day ahead", outcome, evidence)

# %% [markdown]
# ## The paper's other tables and figures
#
# These complete the paper, and are folded. It draws its figures for the shuffled days; we draw them
# for the test years.
#
# **Table 1** describes the training and the test days. The validation days are the training days
# again.

# %% tags=["hide-cell"]
part = np.where(data.index < period.test_start, "Training", "Test")
statistics = ["count", "mean", "std", "min", "max", "skew", "kurt"]
names = [
    "Days",
    "Mean (°C)",
    "SD (°C)",
    "Least (°C)",
    "Greatest (°C)",
    "Skewness",
    "Excess kurtosis",
]
table = pd.concat({t: data[t].groupby(part, sort=False).agg(statistics) for t in targets})
chapter.table(table.set_axis(names, axis=1).rename_axis(["target", "part"]), "statistics")

# %% [markdown]
# **Figure 5** takes out a straight-line trend and then looks at each season, for which we take the
# calendar months. A month's index is the median of its detrended values. Its share of the variation
# is its standard deviation over the sum of all twelve. The residuals are what the trend and the
# index leave: the part that a forecast has to work for.

# %% tags=["hide-cell"]
years = (early.index - period.start).days.to_numpy() / 365.25
slopes = {
    t: Climatology(trend=True).fit(early[t].dropna(), early[t].dropna()).slope_ for t in targets
}
flat = pd.DataFrame({target: early[target] - slopes[target] * years for target in targets})
flat -= flat.mean()
by_month = flat.groupby(flat.index.month)
heights = {"Seasonal index (°C)": by_month.median()}
heights["Share of the variation (%)"] = 100 * by_month.std() / by_month.std().sum()
spreads = {"Detrended (°C)": flat, "Residual (°C)": flat - by_month.transform("median")}

_, axes = plt.subplots(2, 2, figsize=(9, 5))
for ax, (name, table) in zip(axes[:, 0], heights.items(), strict=True):
    table.rename(columns=label).plot.bar(ax=ax, rot=0, legend=False, xlabel="Month", ylabel=name)
for ax, (name, table) in zip(axes[:, 1], spreads.items(), strict=True):
    rows = table.assign(Month=table.index.month).melt("Month", var_name="target", value_name=name)
    looks = {"whis": (0, 100), "legend": False, "saturation": 1, "linewidth": 0.7}
    sns.boxplot(rows, x="Month", y=name, hue="target", ax=ax, **looks)
figures.legend_above(axes[0, 0])
span = np.ptp(by_month.median()["tmax"].dropna())
chapter.figure("seasons", f"The seasons by month. The index of the maximum spans {span:.1f} °C.")

# %% [markdown]
# **Tables 4 and 5** give every measure in all three phases. First comes the RMSE of the model that
# we follow, beside the paper's figures for M5P.

# %% tags=["hide-cell", "aside"]
table = {}
for target in targets:
    table[target, f"{label(followed)} here (°C)"] = rmse[target].loc[followed]
    printed = {phase: chapter.paper("rmse", phase, target).get("m5p", np.nan) for phase in phases}
    table[target, "The paper's M5P (°C)"] = pd.Series(printed)
chapter.table(pd.DataFrame(table).rename_axis("Phase"), "phases", digits=3)
rows = stack(**{p: pd.concat(phases[p][t].predictions for t in targets) for p in phases})
chapter.table(hydrological_scores(rows)[measures], "all_scores", digits=3)

# %% [markdown]
# **Figures 7 and 11** set each forecast against its observation. The black line is perfect
# agreement, and the dashed lines are the paper's 95% prediction band around a straight line through
# the dots. It describes this cloud; it could not be issued with a forecast. A band flatter than the
# black line means that the warmest days are forecast too cool and the coolest too warm. Violins
# show the same from the side. That is no fault: hedging towards the usual is how an uncertain
# forecast keeps its squared error low.

# %% tags=["hide-cell"]
panels = {
    "figsize": (2 * len(models) + 0.5, 4.6),
    "sharex": "row",
    "sharey": "row",
    "squeeze": False,
}
_, axes = plt.subplots(2, len(models), **panels)
for row, (target, result) in zip(axes, published.items(), strict=True):
    wide = side_by_side(result)
    grid = np.linspace(wide["observed"].min(), wide["observed"].max(), 20)
    for ax, name in zip(row, models, strict=True):
        line = sm.OLS(wide[name], sm.add_constant(wide["observed"])).fit()
        band = line.get_prediction(sm.add_constant(grid)).conf_int(obs=True)
        figures.scatter(result.predictions, name, ax).set_ylabel("")
        ax.plot(grid, band, "--", color="#555555", linewidth=0.8)
    row[0].set_ylabel(f"{label(target)},\npredicted (°C)")
fit = f"For the maximum, r² is at most {scores['tmax'].r_squared[list(models)].max():.2f}."
chapter.figure("scatter", f"Predicted against observed, with prediction bands. {fit}")

_, axes = plt.subplots(1, 2, figsize=(9, 3.6), sharey=True)
for ax, (target, result) in zip(axes, published.items(), strict=True):
    wide, palette = side_by_side(result).rename(columns=label), ["#BBBBBB", *colours(models)]
    sns.violinplot(wide, orient="h", cut=0, palette=palette, ax=ax)
    ax.set(xlabel=with_unit(target), ylabel="")
width = f"{label(followed)} keeps {scores['tmax'].sd_ratio[followed]:.0%} of the maximum's spread."
chapter.figure("violins", f"Violins of the observations and the predictions. {width}")

# %% [markdown]
# **Figures 8 and 12** show the residuals, observed less predicted. A normal distribution has no
# skewness or excess kurtosis. Negative skewness means that the worst misses are days cooler than
# forecast, and positive excess kurtosis that large misses are commoner than a normal curve says.

# %% tags=["hide-cell"]
_, axes = plt.subplots(2, len(models), **panels)
moments = {}
for row, (target, result) in zip(axes, published.items(), strict=True):
    for ax, name in zip(row, models, strict=True):
        figures.residual_histogram(result.predictions, name, ax).set(
            xlabel="Residual (°C)", ylabel=""
        )
    row[0].set_ylabel(f"{label(target)},\ndensity (per °C)")
    wide = side_by_side(result)
    moments[target] = wide[list(models)].rsub(wide["observed"], axis=0).agg(statistics[1:]).T
skewness = moments["tmax"].loc[followed, "skew"]
lean = f"For the maximum, those of {name_of(followed)} have a skewness of {skewness:z.2f}."
chapter.figure("residuals", f"Histograms of the residuals. {lean}")
table = pd.concat(moments, names=["target", "model"]).set_axis(names[1:], axis=1)
chapter.table(table, "residual_moments")

# %% [markdown]
# **Tables 6 to 9** give the quartiles of the columns that Friedman's test ranked, and Dunn's test
# of each pair.

# %% tags=["hide-cell"]
quartiles = pd.concat({target: columns[target].describe().T.loc[:, "min":] for target in targets})
quartiles.columns = [f"{name} (°C)" for name in ["Least", "Q1", "Median", "Q3", "Greatest"]]
chapter.table(quartiles.rename_axis(["target", "model"]), "friedman_quartiles")
chapter.table(pd.concat(pairs, axis=1), "dunn", digits=1)

# %% [markdown]
# ## Exercises

# %% [markdown] tags=["exercise"]
# ### 1. A stricter judge
#
# Offer `best_subsets` the table `lags(early["tmax"], range(1, 16))`, to predict `early["tmax"]`.
# Put the names of the lags that SBC prefers in the list `sbc_lags`. Does $C_p$ keep more or fewer?

# %% tags=["solution", "hide-cell"] answer="sbc_lags"
offered = lags(early["tmax"], range(1, 16))
longer = best_subsets(offered, early["tmax"])
sbc_lags = longer.loc[longer["sbc"].idxmin(), "predictors"]
say(
    f"SBC keeps {len(sbc_lags)} and $C_p$ keeps {longer['cp'].idxmin()}. SBC charges ln n, about "
    f"{np.log(early['tmax'].count()):.0f}, for a parameter, and $C_p$ charges 2. Distant lags that "
    "survive are mostly a way to estimate the season."
)


# %% tags=["marking", "remove-cell"]
def wrong_largest():
    """That subset has the largest SBC. Lower is better."""
    return longer.loc[longer["sbc"].idxmax(), "predictors"]


def right_with_statsmodels():
    rows = offered.join(early["tmax"]).dropna()
    fits = (sm.OLS(rows["tmax"], sm.add_constant(rows[s])).fit() for s in longer["predictors"])
    return list(min(fits, key=lambda each: each.bic).params.index[1:])


# %% [markdown] tags=["exercise"]
# ### 2. Better predictors, or a better learner?
#
# To `past(data, "tmax")`, add the latest minimum that is known when the forecast is made. Evaluate
# a `LinearRegression()` on `replace(record, data=data)`, with `target="tmax"` and
# `split=later_years`. Put its RMSE in `rmse_with_minimum`. Is the gain larger than that of changing
# the learner?


# %% tags=["solution", "hide-cell"] answer="rmse_with_minimum"
def line_on(features):
    options = {"target": "tmax", "features": features, "split": later_years}
    return evaluate({"line": LinearRegression()}, replace(record, data=data), **options)


attempt = line_on(lambda data: past(data, "tmax").join(data["tmin"]))
rmse_with_minimum = attempt.scores().rmse["line"]
say(
    f"The RMSE is {rmse_with_minimum:.3f} °C. On lags alone, the best learner had "
    f"{scores['tmax'].rmse[list(models)].min():.3f} °C. A new predictor helps only if it "
    "holds something that the others do not."
)


# %% tags=["marking", "remove-cell"]
def wrong_shifted_twice():
    """The minimum was shifted, so it is a day older than it need be. `evaluate` shifts for you."""
    return line_on(lambda data: past(data, "tmax").join(data["tmin"].shift())).scores().rmse["line"]


def right_with_plain_scikit_learn():
    X, y = past(data, "tmax").join(data["tmin"]).shift(freq="D"), data["tmax"]
    fitted = LinearRegression().fit(X.loc[attempt.training], y[attempt.training])
    errors = fitted.predict(X.loc[attempt.test_days]) - y[attempt.test_days]
    return np.sqrt((errors**2).mean())


# %% [markdown] tags=["exercise"]
# ### 3. Rank the errors instead
#
# Friedman's test does rank accuracy if it is given the sizes of the errors. From
# `published["tmax"].predictions`, make a table of absolute errors with a row for each day and a
# column for each model and baseline. Put `friedman`'s statistic in `chi2_of_errors`. Why is its
# p-value still too small?

# %% tags=["solution", "hide-cell"] answer="chi2_of_errors"
rows = published["tmax"].predictions.eval("error = predicted - observed")
errors = rows.pivot(index="date", columns="model", values="error")
chi2_of_errors = friedman(errors.abs()).statistic
first = errors.abs().round(9).rank(axis=1).mean().idxmin()
say(
    f"χ² is {chi2_of_errors:,.0f}, and {name_of(first)} has the best mean rank. The test counts "
    "each day as fresh evidence, but errors come in spells."
)


# %% tags=["marking", "remove-cell"]
def wrong_signed_errors():
    """The errors kept their signs, which ranks the forecasts by warmth again. Take their sizes."""
    return friedman(errors).statistic


def right_from_the_squares():
    return friedman(losses(published["tmax"].predictions, "rmse")).statistic


# %% [markdown]
# ## Take-aways
#
# - Choose lags on the training days, and look at the size of each gain as well as at the criterion.
# - Say which days a score comes from. Training, shuffled and later days answer different questions,
#   and a baseline scored on each shows how much of the difference is just the weather.
# - A test on predictions finds which run warmer. To find which are better, test the errors, and
#   include a baseline that knows the date.
#
# ## Methods for this run

# %% tags=["remove-input"]
dropped = " The 1% of training days furthest from normal were left out." if drop_outliers else ""
chapter.methods(
    "The test below follows Elbeltagi et al. (2025), and was made for the minimum too. Lags were "
    f"chosen from 1 to {max_lag} by exhaustive best subsets and Mallows' Cp on the training days."
    f"{dropped} The models were also scored on the training days and on {folds.n_splits} shuffled "
    "folds of them, where Friedman's and Dunn's tests were applied as published; and on the test "
    "days again after tuning, and when given the normal for the date. The chapter's verdicts test "
    "squared errors, and its figure of differences has block-bootstrap intervals.",
    published["tmax"],
)

# %% [markdown]
# ## References
#
# - Elbeltagi and others (2025). Air temperature estimation and modeling using data driven
#   techniques based on best subset regression model in Egypt. *Scientific Reports* 15, 20200.
#   [doi:10.1038/s41598-025-06277-2](https://doi.org/10.1038/s41598-025-06277-2)
# - Bergmeir, Hyndman and Koo (2018). A note on the validity of cross-validation for evaluating
#   autoregressive time series prediction. *Computational Statistics & Data Analysis*.
#   [doi:10.1016/j.csda.2017.11.003](https://doi.org/10.1016/j.csda.2017.11.003)
# - Quinlan (1992). Learning with continuous classes. *Proceedings of AI'92*, 343–348.
# - Taylor (2001). Summarizing multiple aspects of model performance in a single diagram. *Journal
#   of Geophysical Research* 106, 7183–7192.
#   [doi:10.1029/2000JD900719](https://doi.org/10.1029/2000JD900719)
