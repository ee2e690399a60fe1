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
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns
import statsmodels.api as sm
from sklearn.compose import TransformedTargetRegressor
from sklearn.ensemble import GradientBoostingRegressor
from sklearn.model_selection import KFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler
from sklearn.svm import LinearSVR

from stationbook.chapter import Chapter
from stationbook.display import figures
from stationbook.display.style import colour
from stationbook.display.taylor import taylor_diagram
from stationbook.display.words import label, listing, name_of, p_text, say, verdict, with_unit
from stationbook.errors import CannotRun, InputError
from stationbook.evaluation.backtest import backtest
from stationbook.evaluation.hydrology import hydrological_scores
from stationbook.evaluation.ranks import dunn, friedman
from stationbook.evaluation.scores import score, skill, stack
from stationbook.evaluation.significance import compare
from stationbook.evaluation.splits import Holdout, InSample
from stationbook.features.calendar import calendar_terms
from stationbook.features.lags import autocorrelation, lags
from stationbook.features.rows import study_period
from stationbook.features.subsets import MOST_CANDIDATES, best_subsets
from stationbook.models.baselines import Climatology, DampedPersistence, Persistence
from stationbook.models.m5p import M5P
from stationbook.models.subspace import RandomSubspace
from stationbook.models.weka_linear import WekaLinearRegression
from stationbook.stations.aggregate import aggregate

chapter = Chapter(
    "gharbia",
    globals(),
    needs={"variables": ["tmin", "tmax"], "years": 3, "step": "day"},
    paper_site={"station": "open-meteo:30.87,31.03", "start": "1979", "end": "2014"},
)
if not 1 <= max_lag <= MOST_CANDIDATES:
    raise InputError(f"max_lag must be 1 to {MOST_CANDIDATES}: each lag doubles the subsets.")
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
candidates = {target: lags(data[target], range(1, max_lag + 1)) for target in targets}
y = pd.DataFrame({t: data[t].where(candidates[t].notna().all(axis=1)) for t in targets})
early = data.index < period.test_start

# %% tags=["remove-input"]
if y[early].count().min() < 365 or y[~early].count().min() < 30:
    raise CannotRun(
        f"This needs 365 training days and 30 test days that each follow {max_lag} days with no "
        f"gap, but {record.name} has {y[early].count().min()} and {y[~early].count().min()}."
    )

# %% [markdown]
# The authors removed about 1% of their days as outliers, by a rule that they do not give. Ours,
# if you ask for it, drops the training days furthest from the normal for their date. It never
# touches the test: a forecaster cannot skip the days that turn out to be hard.

# %%
for target in targets if drop_outliers else []:
    days = y[early][[target]].dropna()
    departure = (days[target] - Climatology().fit(days, days[target]).predict(days)).abs()
    y.loc[departure.nlargest(len(days) // 100).index, target] = np.nan

# %% tags=["remove-input"]
counts = " and ".join(
    f"{y[early][t].count():,} training and {y[~early][t].count():,} test days for the {name_of(t)}"
    for t in targets
)
say(
    f"This run uses {'the paper’s years' if period.papers_years else 'the whole record'}, "
    f"{period.start:%Y-%m-%d} to {period.end:%Y-%m-%d}, and tests from "
    f"{period.test_start:%Y-%m-%d}. Its {len(data):,} days give {counts}. "
    f"Outliers were {'dropped from training' if drop_outliers else 'kept'}."
)

# %% [markdown]
# ### How long is the memory?
#
# The **autocorrelation** at lag $k$ is the correlation between days $k$ apart. The **partial**
# autocorrelation is what remains once the days in between are known, so it shows what a further
# lag would add. A bar inside the grey band could be chance. We look at the training years only.

# %%
_, axes = plt.subplots(2, 4, figsize=(10, 4.6), sharex="col", sharey=True)
memory = {}
for row, target in zip(axes, targets, strict=True):
    memory[target] = autocorrelation(data[early][target], 20)
    figures.correlogram(memory[target], "acf", "day", row[0]).set_title(label(target))
    figures.correlogram(memory[target], "pacf", "day", row[1])
    months = aggregate(data[early][target], "month", "mean")
    if months.count() >= 24:
        monthly = autocorrelation(months, min(24, months.count() // 2))
        figures.correlogram(monthly, "acf", "month", row[2])
        figures.correlogram(monthly, "pacf", "month", row[3])
chapter.figure("autocorrelation", "Daily and monthly ACF and PACF of the minimum and the maximum.")

# %% tags=["remove-input"]
acf, pacf = memory["tmax"]["acf"], memory["tmax"]["pacf"]
say(
    f"For the maximum, the autocorrelation is {acf[1]:.2f} at one day and {acf[8]:.2f} at eight "
    f"(the paper had 0.925 and 0.778). Once yesterday is known, no older day has a partial "
    f"autocorrelation larger in size than {pacf.iloc[1:].abs().max():.2f}. Any wave in the monthly "
    "panels, with a crest at 12 months, is the annual cycle. That cycle also props up the daily "
    "bars: days a week apart are alike partly because they share a season."
    + " A monthly panel is empty if there are under 24 complete months."
    * bool(months.count() < 24)
)

# %% [markdown]
# The paper's seasonal analysis takes out a straight-line trend and then looks at each season. We
# take the calendar months as the seasons. A month's **index** is the median of its detrended
# values, and the **residuals** are what the trend and the index leave.

# %%
parts = data[early].melt(var_name="target", ignore_index=False).dropna()
parts["month"] = parts.index.month
for target, days in parts.groupby("target"):
    warming = Climatology(trend=True).fit(days, days["value"]).slope_
    flat = days["value"] - warming * (days.index - period.start).days / 365.25
    parts.loc[parts["target"] == target, "detrended"] = (flat - flat.mean()).to_numpy()
by_month = parts.groupby(["month", "target"])["detrended"]
parts["residual"] = parts["detrended"] - by_month.transform("median")
seasonal_index, spread = by_month.median().unstack()[targets], by_month.std().unstack()[targets]

# %% tags=["hide-input"]
_, axes = plt.subplots(2, 2, figsize=(9, 5))
bars = {
    "Seasonal index (°C)": seasonal_index,
    "Share of the variation (%)": 100 * spread / spread.sum(),
}
for ax, (name, heights) in zip(axes[:, 0], bars.items(), strict=True):
    heights.rename(columns=label).plot.bar(ax=ax, rot=0, legend=False, xlabel="Month", ylabel=name)
for ax, name in zip(axes[:, 1], ["detrended", "residual"], strict=True):
    boxes = {"hue": "target", "whis": (0, 100), "legend": False, "saturation": 1, "linewidth": 0.7}
    sns.boxplot(parts.reset_index(), x="month", y=name, ax=ax, **boxes)
    ax.set(xlabel="Month", ylabel=f"{label(name)} (°C)")
figures.legend_above(axes[0, 0])
chapter.figure("seasons", "Seasonal indices, detrended values, variation and residuals by month.")

# %% tags=["remove-input"]
calm, wild = (
    pd.Timestamp(2000, m, 1).month_name() for m in spread["tmax"].agg(["idxmin", "idxmax"])
)
say(
    f"The index of the maximum spans {np.ptp(seasonal_index['tmax']):.1f} °C over the year, while "
    f"the days within a month have a standard deviation of {spread['tmax'].min():.1f} °C in {calm} "
    f"and {spread['tmax'].max():.1f} °C in {wild}. The lower left panel shows each month's "
    "standard deviation as a share of their sum. The residuals, at lower right, are the part "
    "that a forecast has to work for; whiskers reach the extremes."
)

# %% [markdown]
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
subsets = {t: best_subsets(candidates[t][early], y[early][t]) for t in targets}
chosen = {t: subsets[t].loc[subsets[t]["cp"].idxmin(), "predictors"] for t in targets}
X = {t: candidates[t][chosen[t]] for t in targets}


# %% tags=["remove-input"]
def numbers(names):
    return ", ".join(name.partition("_lag")[2] for name in names)


for target in targets:
    table = subsets[target].assign(predictors=subsets[target]["predictors"].map(numbers))
    chapter.table(
        table.rename(columns={"predictors": f"Lags of the {name_of(target)}"}),
        f"subsets_{target}",
        3,
    )
r2 = subsets["tmax"]["r2"]
say(
    f"$C_p$ chooses lags **{numbers(chosen['tmin'])}** for the minimum and "
    f"**{numbers(chosen['tmax'])}** for the maximum. The paper chose 1 and 3–8, and 1–6 and 8. Now "
    f"read down the R² column: for the maximum, one lag gives {r2.iloc[0]:.3f} and the whole set "
    f"{r2.iloc[-1]:.3f}. With thousands of days, even a tiny gain pays for a parameter."
)

# %% [markdown]
# ### Five learners from Weka
#
# The paper gives no settings, so we take Weka's defaults. Each learner below has been
# [checked against Weka itself](../book/manual/weka_learners.md).
#
# - **Linear regression** in Weka also drops weak and collinear predictors.
# - **Additive regression** is boosting with ten one-split trees, so it predicts in coarse steps.
# - **Random subspace** averages ten pruned trees that each see half of the lags.
# - **M5P** splits the days into groups, and fits a linear equation to each.
# - Weka's **support vector regression** (SVR) has a linear kernel, and scales every column to a
#   range of 1. Its tube is so narrow that it is nearly a fit to the least absolute error.

# %%
unit_range = MinMaxScaler((-0.5, 0.5))
linear_svr = LinearSVR(epsilon=0.001, tol=1e-6, max_iter=1_000_000, random_state=0)
learners = {
    "linear": WekaLinearRegression(),
    "additive_regression": GradientBoostingRegressor(
        n_estimators=10, learning_rate=1.0, max_depth=1, random_state=0
    ),
    "random_subspace": RandomSubspace(random_state=seed),
    "m5p": M5P(),
    "svr": TransformedTargetRegressor(
        make_pipeline(unit_range, linear_svr), transformer=unit_range
    ),
}

# %% [markdown]
# We add three baselines that the paper does not have: **persistence** (the same as yesterday),
# **climatology** (the normal for the date) and **damped persistence** (the normal, plus the share
# of yesterday's departure from normal that usually lasts).
#
# The paper scores every learner three times. `published` is its test on the later years.
# `training` scores the days that were fitted. `shuffled` is its "validation", which reshuffles
# days already used; we read that as ten-fold cross-validation on the training days.

# %%
baselines = {
    "persistence": Persistence(),
    "climatology": Climatology(),
    "damped_persistence": DampedPersistence(),
}
folds = chapter.by_effort(quick=3, standard=10, paper=10)


def run(target, days, split, **more):
    rivals = {"baselines": baselines, "history": lags(data[target], 1), "store": chapter.store}
    return backtest(learners, X[target], days[target], split=split, horizon=1, **rivals, **more)


def model_tree(fit):
    return fit.model if fit.name == "m5p" else None


tested, found = {}, {}
for target in targets:
    tested[target], found[target] = run(target, y, Holdout(period.test_start), inspect=model_tree)
published = pd.concat(tested.values())
training = pd.concat(run(target, y[early], InSample()) for target in targets)
shuffled = pd.concat(
    run(t, y[early], KFold(folds, shuffle=True, random_state=seed)) for t in targets
)
experiments = {"training": training, "shuffled": shuffled, "published": published}
chapter.keep(**experiments)

# %% tags=["remove-input"]
chapter.settings(
    {
        "Candidate lags": (f"1 to {max_lag}", "1 to 8"),
        "Lags chosen by": ("Cp, on the training days", "several criteria"),
        "Outliers dropped": ("1% of training days" if drop_outliers else "none", "about 1%"),
        "Shuffled folds": (folds, "not stated"),
    }
)

# %% [markdown]
# Here are the test years, in the scores that hydrologists use. The Nash–Sutcliffe efficiency
# (NSE) is the R² of the other chapters; the paper's R² is the squared correlation, r². Willmott's
# $d$ runs from 0 to 1. RAE and RRSE give the absolute and the root squared error as percentages
# of those made by always predicting the test years' mean. The bias is predicted less observed.

# %%
measures = ["rmse", "mae", "bias", "nse", "d", "rae", "rrse", "r", "r_squared"]
scores = hydrological_scores(stack(**experiments))
test = scores.loc["published"]
for target in targets:
    table = test.loc[target, measures].sort_values("rmse")
    table.insert(1, "paper_rmse", chapter.paper("rmse", "published", target))
    table = table.rename(index=label).rename_axis(label(target))
    chapter.table(table, f"test_scores_{target}", digits=3)

# %% tags=["remove-input"]
rmse = {target: test.loc[target, "rmse"] for target in targets}
best = {target: rmse[target][list(learners)].round(6).idxmin() for target in targets}
say(
    " ".join(
        f"For the {name_of(t)}, the best of the five is **{name_of(best[t])}**, with an RMSE of "
        f"{rmse[t][best[t]]:.3f} °C; the runner-up has "
        f"{rmse[t][list(learners)].nsmallest(2).max():.3f} °C."
        for t in targets
    )
    + " Many columns are not many witnesses: NSE and RRSE are the RMSE rescaled, and RAE is the "
    "MAE rescaled, so they must rank the models as those two do."
)

# %% [markdown]
# M5P's appeal is that it can be read. Follow the conditions down to a leaf, then use that leaf's
# equation (LM, for linear model).

# %%
trees = {target: found[target]["m5p"][0] for target in targets}
for target, tree in trees.items():
    print(f"{label(target)}\n\n{tree.export_text(decimals=3)}\n")

# %% tags=["remove-input"]
sizes = " and ".join(
    f"{tree.n_leaves_} {'leaf' if tree.n_leaves_ == 1 else 'leaves'} for the {name_of(target)}"
    for target, tree in trees.items()
)
say(
    f"Pruning left {sizes}. A tree with one leaf is a linear regression. With more, compare the "
    "weight on lag 1 from leaf to leaf: it says how far yesterday is trusted in each range of "
    "temperature. Tiny coefficients come from smoothing, which blends each leaf with its parents."
)

# %% [markdown]
# ### The forecasts in pictures
#
# The paper draws the next figures for its shuffled days; we draw them for the test years. First
# comes the whole test, and then its last 45 days.

# %%
_, axes = plt.subplots(2, 2, figsize=(10, 5), sharex="col")
for (whole, zoom), rows in zip(axes, tested.values(), strict=True):
    figures.series(rows, ["m5p"], ax=whole)
    figures.series(rows[rows["date"] > rows["date"].max() - pd.Timedelta(days=45)], learners, zoom)
figures.legend_above(zoom, columns=6)
chapter.figure("series", "Observed and predicted values over the test, and over its last 45 days.")

# %% tags=["remove-input"]
lines = tested["tmax"].pivot(index="date", columns="model", values="predicted")
say(
    "From afar, any forecast that starts from yesterday looks good. Close up, look for turns that "
    "come a day late. M5P's forecast of the maximum has a correlation of "
    f"{test.r['tmax', 'm5p']:.3f} with the day that it is for, and of "
    f"{lines['m5p'].corr(lines['persistence']):.3f} with the day before."
)

# %% [markdown]
# Next, each forecast is set against its observation. The black line is perfect agreement. The
# dashed lines are the paper's 95% prediction band, around a straight line through the dots. The
# band describes this cloud; it is not an interval that could be issued with a forecast.

# %% tags=["hide-input"]
_, axes = plt.subplots(2, 5, figsize=(10, 4.6), sharex="row", sharey="row")
for row, (target, rows) in zip(axes, tested.items(), strict=True):
    for ax, model in zip(row, learners, strict=True):
        dots = rows[rows["model"] == model]
        grid = np.linspace(dots["observed"].min(), dots["observed"].max(), 20)
        line = sm.OLS(dots["predicted"], sm.add_constant(dots["observed"])).fit()
        band = line.get_prediction(sm.add_constant(grid)).conf_int(obs=True)
        figures.scatter(rows, model, ax).plot(grid, band, "--", color="#555555", linewidth=0.8)
        ax.set_ylabel(f"{label(target)},\npredicted (°C)" if ax is row[0] else "")
chapter.figure("scatter", "Predicted against observed for five learners, with prediction bands.")

# %% [markdown]
# A band flatter than the black line means that the warmest days are forecast too cool and the
# coolest too warm. Stripes mark a model with few possible answers. Violins show the same from
# the side: compare the tips of each with those of the observations.


# %% tags=["hide-input"]
def side_by_side(rows):
    """The observations and each learner's predictions, a column each."""
    wide = rows.pivot(index=["date", "observed"], columns="model", values="predicted")
    return wide[list(learners)].reset_index("observed")


_, axes = plt.subplots(1, 2, figsize=(9, 3.6), sharey=True)
for ax, (target, rows) in zip(axes, tested.items(), strict=True):
    wide = side_by_side(rows)
    colours = ["#BBBBBB", *map(colour, learners)]
    sns.violinplot(wide.rename(columns=label), orient="h", cut=0, palette=colours, ax=ax)
    ax.set(xlabel=with_unit(target), ylabel="")
chapter.figure("violins", "Violins of the observed values and of each learner's predictions.")

# %% [markdown]
# Forecasts that are narrower than the weather are not at fault: hedging towards the usual is how
# an uncertain forecast keeps its squared error low. Now the errors themselves.

# %% tags=["hide-input"]
_, axes = plt.subplots(2, 5, figsize=(10, 4.4), sharex="row", sharey="row")
for row, (target, rows) in zip(axes, tested.items(), strict=True):
    for ax, model in zip(row, learners, strict=True):
        figures.residual_histogram(rows, model, ax).set(xlabel="Residual (°C)", ylabel="")
    row[0].set_ylabel(f"{label(target)},\ndensity (per °C)")
chapter.figure("residuals", "Histograms of observed less predicted, with smooth densities.")

errors = published[published["model"].isin(list(learners))].eval("residual = observed - predicted")
errors = errors.groupby(["target", "model"], sort=False)["residual"]
moments = errors.agg(["mean", "std", "min", "max", "skew", "kurt"])
names = ["Mean (°C)", "SD (°C)", "Least (°C)", "Greatest (°C)", "Skewness", "Excess kurtosis"]
chapter.table(moments.set_axis(names, axis=1), "residual_moments")

# %% tags=["remove-input"]
skewness, kurtosis = moments.loc[("tmax", "m5p"), ["skew", "kurt"]]
lean = f"the worst misses tend to be days {'cooler' if skewness < 0 else 'warmer'} than forecast"
tails = f"large misses are {'commoner' if kurtosis > 0 else 'rarer'} than a normal curve would say"
say(
    "A residual is observed less predicted. A normal distribution has no skewness or excess "
    f"kurtosis. For the maximum, M5P's residuals have a skewness of {skewness:+z.2f}, so "
    f"{lean if abs(skewness) > 0.15 else 'they are nearly symmetric'}. Their excess kurtosis is "
    f"{kurtosis:+z.2f}, so {tails if abs(kurtosis) > 0.3 else 'their tails are close to normal'}."
)

# %% [markdown]
# A **Taylor diagram** puts three scores in one picture. The angle gives a model's correlation with
# the observations, and the distance from the corner its standard deviation relative to theirs.
# The distance from the star, marked by dashed arcs, is then its RMSE with the bias taken out, in
# observed standard deviations. Nearer is better.

# %%
_, axes = plt.subplots(1, 2, figsize=(9, 4.8), subplot_kw={"polar": True})
for ax, target in zip(axes, targets, strict=True):
    taylor_diagram(test.loc[target], ax).set_title(label(target), pad=22)
figures.legend_above(ax, columns=5)
chapter.figure("taylor", "Taylor diagrams of the learners and the baselines on the test years.")

# %% tags=["remove-input"]
r = test.loc["tmax", "r"]
say(
    f"For the maximum, the five learners have correlations from {r[list(learners)].min():.3f} to "
    f"{r[list(learners)].max():.3f}. Persistence, which keeps the spread of the weather because it "
    f"is the weather a day late, has {r['persistence']:.3f}, and climatology "
    f"{r['climatology']:.3f}."
)

# %% [markdown]
# ## What is that score made of?
#
# ### Three scores for one model
#
# The abstract's figures, 2.4881 and 2.7696 °C, are those of the "validation". Here is each model's
# RMSE in all three phases.

# %%
_, axes = plt.subplots(1, 2, figsize=(9, 3.6), sharey=True)
phases = scores["rmse"].unstack("experiment")[list(experiments)]
for ax, target in zip(axes, targets, strict=True):
    dots = phases.loc[target].loc[[*learners, *baselines]]
    figures.experiment_dots(dots, f"RMSE of the {name_of(target)} (°C)", ax)
chapter.figure("phases", "Each model's RMSE on the training days, shuffled folds and test years.")

# %% tags=["remove-input"]
table = phases.xs("m5p", level="model").loc[targets].T
theirs = {t: [chapter.paper("rmse", e, t).get("m5p", np.nan) for e in experiments] for t in targets}
table = pd.concat(
    {"M5P's RMSE here (°C)": table, "In the paper (°C)": pd.DataFrame(theirs, table.index)}, axis=1
)
chapter.table(table, "phases", digits=3)
at = phases.loc["tmax"]
gap = (at["shuffled"] - at["training"])[list(learners)]
shift = at["published"] - at["shuffled"]
say(
    "The step from training to shuffled days shows how much a learner has memorised. For the "
    f"maximum it is largest for {name_of(gap.idxmax())}, at {gap.max():+z.2f} °C. The step from "
    f"shuffled days to the test years is {shift['m5p']:+z.2f} °C for M5P, and "
    f"{shift['persistence']:+z.2f} °C for persistence. Persistence learns nothing, so its step "
    "shows only how much harder or easier the later years were."
)

# %% [markdown]
# The folded table has every measure in all three phases, like the paper's Tables 4 and 5.

# %% tags=["hide-output"]
chapter.table(scores[measures], "all_scores", digits=3)

# %% [markdown]
# Shuffling puts a day's neighbours in the training set, which can
# [flatter a model](../book/concepts/splitting.md). For a small model of a series' own lags it
# often does little harm (Bergmeir and others, 2018). But these shuffled days also chose the lags,
# and only the test years show how a model fares in years that it has not seen.
#
# ### A test that answers another question
#
# To show that its models differ, the paper runs Friedman's test on their shuffled predictions,
# with the observations as a sixth column. The test ranks the six numbers within each day, and asks
# whether some columns tend to rank higher. Dunn's test then compares each pair of columns.

# %%
columns = {t: side_by_side(shuffled[shuffled["target"] == t]) for t in targets}
quartiles = pd.concat({t: columns[t].describe().T.loc[:, "min":] for t in targets})
quartiles.columns = [f"{name} (°C)" for name in ["Least", "Q1", "Median", "Q3", "Greatest"]]
chapter.table(quartiles.rename_axis(["target", "model"]), "friedman_quartiles")
pairs = pd.concat({target: dunn(columns[target]) for target in targets}, axis=1)
chapter.table(pairs, "dunn", digits=1)

# %% tags=["remove-input"]
overall = {target: friedman(columns[target]) for target in targets}
say(
    " ".join(
        f"For the {name_of(t)}, Friedman's χ² is {overall[t].statistic:,.0f} "
        f"({p_text(overall[t].p_value)}), and {(pairs[t, 'p_value'] < 0.05).sum()} of the "
        f"{len(pairs)} pairs differ at the 5% level after Bonferroni's correction."
        for t in targets
    )
)

# %% [markdown]
# What has been shown? A high rank means a **warmer** prediction, not a better one. To see the
# difference, we enter two invented forecasts, each in turn: one that is always 0.01 °C too warm,
# and one that gives the observed values on the wrong days, at random.

# %%
truth = columns["tmax"]["observed"]
invented = {
    "Always 0.01 °C too warm": truth + 0.01,
    "On the wrong days": truth.sample(frac=1, random_state=seed).set_axis(truth.index),
}
trial = pd.DataFrame(
    dunn(columns["tmax"].assign(invented=forecast)).loc[("observed", "invented"), ["z", "p_value"]]
    for forecast in invented.values()
).set_axis(list(invented))
trial.insert(0, "rmse", [np.sqrt(((f - truth) ** 2).mean()) for f in invented.values()])
chapter.table(trial.rename_axis("Invented forecast"), "invented_forecasts")

# %% tags=["remove-input"]
nearly, useless = ("differs" if p < 0.05 else "does not differ" for p in trial["p_value"])
say(
    f"By Dunn's test the nearly perfect forecast **{nearly}** significantly from the observations, "
    f"and the useless one, with an RMSE of {trial['rmse'].iloc[1]:.1f} °C, **{useless}**. The test "
    "detects a steady lean, however small, and takes no account of the size of an error."
)

# %% [markdown]
# ## Does it hold at this station?
#
# To rank accuracy, test the **errors**. The Diebold–Mariano test asks whether two models' squared
# errors differ on average, and allows for errors that come in spells; see
# [comparing models](../book/concepts/comparing.md). We set every model against damped persistence,
# which knows only yesterday and the date.

# %%
_, axes = plt.subplots(2, 1, figsize=(8, 5.4))
against = {target: compare(tested[target], "damped_persistence", "rmse") for target in targets}
for ax, target in zip(axes, targets, strict=True):
    shown = against[target].drop("climatology")
    figures.differences(shown, "damped_persistence", "RMSE", ax).set_title(label(target))
chapter.figure("differences", "Each model's RMSE less that of damped persistence, with intervals.")

# %% tags=["remove-input"]
say(
    "A bar wholly left of the line is a real gain. Climatology is left out, to keep the scale.\n\n"
    + "\n\n".join(
        f"For the **{name_of(t)}**, M5P's skill in RMSE against plain persistence is "
        f"{skill(tested[t], 'persistence', 'rmse')['m5p']:+z.1%}.\n\n"
        + "".join(
            f"- {verdict(compare(tested[t], rival, 'rmse'), 'm5p', rival, 'RMSE')}\n"
            for rival in ["persistence", "damped_persistence", "linear"]
        )
        for t in targets
    )
)

# %% [markdown]
# Damped persistence has one thing that the learners were never given: the date. They can only
# guess the season from the last few days. Here is the chapter in one table, for the maximum,
# starting from the figure in the paper's abstract.

# %%
chapter.headline("rmse", recipe=("shuffled", "m5p"), past_only=("published", "m5p"), target="tmax")

# %% [markdown]
# ## Exercises

# %% [markdown] tags=["exercise"] mistake="Choosing on all the days instead of the training days, or taking the largest SBC instead of the smallest."
# ### 1. A stricter judge
#
# Offer `best_subsets` lags 1 to 15 of `data["tmax"]`, on the training days (`early`). Put the
# names of the lags that SBC prefers in the list `sbc_lags`. Does $C_p$ keep more or fewer?

# %% tags=["solution", "hide-cell"] answer="sbc_lags"
longer = best_subsets(lags(data["tmax"], range(1, 16))[early], data["tmax"][early])
sbc_lags = longer.loc[longer["sbc"].idxmin(), "predictors"]
say(
    f"SBC keeps {len(sbc_lags)} ({numbers(sbc_lags)}) and $C_p$ keeps {longer['cp'].idxmin()}. SBC "
    f"charges ln n, about {np.log(y[early]['tmax'].count()):.0f}, for a parameter, and $C_p$ "
    "charges 2. Distant lags that survive are mostly a way to estimate the season."
)

# %% [markdown] tags=["exercise"] mistake="Adding the same day's minimum instead of yesterday's: it is not known when the forecast is made."
# ### 2. Better predictors, or a better learner?
#
# To `X["tmax"]`, add `calendar_terms(data.index, 2)` and yesterday's minimum. Backtest the linear
# learner on `y["tmax"]` with `Holdout(period.test_start)`, and put its RMSE in `richer_rmse`. Is
# the gain larger than that of changing from the linear learner to M5P?

# %% tags=["solution", "hide-cell"] answer="richer_rmse"
richer = X["tmax"].join([calendar_terms(data.index, 2), lags(data["tmin"], 1)])
linear = {"linear": learners["linear"]}
attempt = backtest(linear, richer, y["tmax"], split=Holdout(period.test_start), horizon=1)
richer_rmse = score(attempt).loc["linear", "rmse"]
say(
    f"The RMSE is {richer_rmse:.3f} °C. On lags alone it was {rmse['tmax']['linear']:.3f} °C for "
    f"the linear learner and {rmse['tmax']['m5p']:.3f} °C for M5P. No learner can use what it is "
    "not told."
)

# %% [markdown] tags=["exercise"] mistake="Raising the number of stages but keeping the learning rate at 1, or changing the depth as well."
# ### 3. A fairer trial for boosting
#
# Weka's default stops additive regression at ten stumps. Give `GradientBoostingRegressor` 100
# stumps (`max_depth=1`) at a learning rate of 0.2, with `random_state=0`. Put its test RMSE for
# the maximum in `boosted_rmse`.

# %% tags=["solution", "hide-cell"] answer="boosted_rmse"
patient = GradientBoostingRegressor(
    n_estimators=100, learning_rate=0.2, max_depth=1, random_state=0
)
attempt = backtest(
    {"boosted": patient}, X["tmax"], y["tmax"], split=Holdout(period.test_start), horizon=1
)
boosted_rmse = score(attempt).loc["boosted", "rmse"]
say(
    f"The RMSE is {boosted_rmse:.3f} °C, against {rmse['tmax']['additive_regression']:.3f} °C at "
    "Weka's defaults. A ranking of learners at their defaults is partly a ranking of the defaults."
)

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
chapter.methods(
    "Following Elbeltagi et al. (2025), daily minimum and maximum temperature from "
    f"{period.start:%Y-%m-%d} to {period.end:%Y-%m-%d} were each forecast one day ahead from their "
    f"own lags. Testing began on {period.test_start:%Y-%m-%d}, giving {counts}. "
    + "The 1% of training days furthest from climatology had been removed. "
    * drop_outliers
    + f"Exhaustive best-subset regression over lags 1 to {max_lag} on the training days, judged by "
    f"Mallows' Cp, chose lags {numbers(chosen['tmin'])} for the minimum and "
    f"{numbers(chosen['tmax'])} for the maximum. Python equivalents of five Weka learners "
    f"({listing(learners)}) were fitted at Weka's defaults, and scored on the training days, by "
    f"shuffled {folds}-fold cross-validation of those days, and on the test days. Friedman and "
    "Dunn tests were applied to the cross-validated predictions, as published. Accuracy on the "
    f"test days was compared with {listing(baselines)}, using Diebold–Mariano tests and 95% "
    "block-bootstrap intervals for differences in RMSE."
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
