# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
#   stationbook:
#     id: keosauqua
# ---

# %% [markdown]
# # Keosauqua: does splitting the weather into time scales help?
#
# Al-Saeedi and colleagues (2025) estimated daily temperature at Keosauqua, Iowa, from sunshine,
# wind, moisture and a river. They split each predictor into slow, seasonal and fast parts, and
# the R² of XGBoost rose from 0.80 to 0.91. They tested it by walking forward in time. But the usual
# filter averages days on both sides. What did it add, and could it have been known that day?
#
# You will:
#
# 1. split a record with the Kolmogorov–Zurbenko (KZ) filter, and model each part;
# 2. check the models' errors, and give any model a prediction interval;
# 3. measure how far into the future a predictor reads, with a check that you can reuse;
# 4. repeat the study without the future, beside the calendar and "same as yesterday".
#
# **Time:** about 60 minutes. **Needs:** a little pandas and scikit-learn, and the pages on
# [splitting time](../book/concepts/splitting.md) and [leakage](../book/concepts/leakage.md).

# %% tags=["parameters"]
station = "seoul"  # a bundled name, a file or a service address
start = ""  # first year or date to read
end = ""  # last year or date to read
drop = []  # variables to leave out
column = []  # names for columns that are not recognised
select = ""  # one station from a file of several
keep = []  # columns to carry that are no standard variable
header = ""  # column names, for a file that has none
encoding = ""  # the encoding of a file whose letters come out wrong
effort = "standard"  # quick, standard or paper
test_start = ""  # first test date; by default 2017, or the last third of the record
refit_step = 0  # days between refits; 0 leaves it to the effort

# %% tags=["hide-input"]
import time

import joblib
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns
from sklearn import clone
from sklearn.compose import ColumnTransformer, TransformedTargetRegressor
from sklearn.cross_decomposition import PLSRegression
from sklearn.ensemble import RandomForestRegressor, VotingRegressor
from sklearn.linear_model import Lasso, LinearRegression, Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVR
from sklearn.tree import DecisionTreeRegressor
from xgboost import XGBRegressor

from stationbook.chapter import Chapter
from stationbook.display import diagnostics, figures
from stationbook.display.style import colour
from stationbook.display.words import is_clear, label, listing, name_of, say, verdict
from stationbook.errors import CannotRun
from stationbook.evaluation.backtest import backtest
from stationbook.evaluation.intervals import conformal, coverage
from stationbook.evaluation.look_ahead import look_ahead
from stationbook.evaluation.residuals import diagnose
from stationbook.evaluation.scores import score, skill, stack
from stationbook.evaluation.significance import compare
from stationbook.evaluation.splits import Holdout, WalkForward
from stationbook.features.calendar import calendar_terms
from stationbook.features.kz import decompose, kz
from stationbook.features.lags import lags
from stationbook.features.rows import study_period, usable_predictors
from stationbook.models.baselines import Calendar, Persistence
from stationbook.models.lstm import HOW_TO_INSTALL, LSTM, torch_is_installed
from stationbook.models.normal_interval import NormalInterval
from stationbook.models.smoothing import ExponentialSmoothing

chapter = Chapter(
    "keosauqua",
    globals(),
    needs={
        "variables": [
            "tmean",
            [
                "tmax",
                "humidity",
                "wind",
                "precipitation",
                "radiation",
                "soil_moisture",
                "streamflow",
                "groundwater_depth",
            ],
        ],
        "years": 4,
        "step": "day",
    },
    paper_site={
        "station": "power:40.73,-91.96+usgs:05490500+usgs:405451091483301",
        "start": "2009",
        "end": "2020",
    },
)
record = chapter.read_station()

# %% [markdown]
# ## What did the paper do?
#
# The target is the day's mean temperature in 2009–2020, and the predictors are seven other
# measurements of the same day. We use those that this record has, leaving out the patchiest until
# four fifths of the days are complete. Streamflow enters as its logarithm; we add 0.01 m³/s
# first, since rivers run dry. A record with none of the seven gets a stand-in: the day's range of
# temperature, which widens under clear, dry skies. A record that lacks the paper's years is used
# whole.

# %%
period = study_period(record.data["tmean"], (2009, 2020), test_from=2017, test_start=test_start)
data = record.data.loc[period.dates]
y = data["tmean"]

wanted = ["radiation", "soil_moisture", "wind", "humidity", "precipitation"]
wanted += ["streamflow", "groundwater_depth"]
used = usable_predictors(data, wanted, y)
weather = data[used]
if "streamflow" in used:
    weather["log_streamflow"] = np.log(weather.pop("streamflow").clip(lower=0) + 0.01)
if not used:
    if len(usable_predictors(data, ["tmin", "tmax"], y)) < 2:
        raise CannotRun(f"This needs tmin and tmax, or one of {', '.join(wanted)}, on most days.")
    weather["daily_range"] = data["tmax"] - data["tmin"]

# %% [markdown]
# ### Three time scales
#
# The filter $\mathrm{KZ}(m, k)$ is a moving average of $m$ days, applied $k$ times. Two of them
# cut a series $x$ into three parts that add up to it again:
#
# $$
# x = \underbrace{\mathrm{KZ}(365, 3)}_{\text{long-term}}
#   + \underbrace{\mathrm{KZ}(15, 5) - \mathrm{KZ}(365, 3)}_{\text{seasonal}}
#   + \underbrace{x - \mathrm{KZ}(15, 5)}_{\text{short-term}}.
# $$
#
# The paper states only the first filter; the second is our choice. We take it to use the standard
# form, in which each average is **centred** on its day. Short gaps are bridged, and holes longer
# than half a window stay blank.

# %%
parts = decompose(weather, slow=(365, 3), fast=(15, 5))
target = decompose(y, slow=(365, 3), fast=(15, 5))
diagnostics.components(y, target)
chapter.figure("components", "Temperature and its long-term, seasonal and short-term parts.")

# %% tags=["remove-input"]
sd = {scale: part["tmean"].std() for scale, part in target._asdict().items()}
say(
    f"Mind the vertical scales. The standard deviation is {sd['seasonal']:.1f} °C for the seasonal "
    f"part, {sd['short_term']:.1f} °C for the short-term part and {sd['long_term']:.1f} °C for the "
    "long-term part. Distrust the last within a year or so of either end or of a hole: its window "
    "is cut short there, so it leans towards whichever season is left in it."
)

# %% [markdown]
# Smoothing makes variables alike. The paper shows this with a heatmap and a list of the most
# correlated pairs, and gives it as the reason for trying ridge and lasso.

# %%
correlation = decompose(weather.join(y)).side_by_side().corr()
above_diagonal = np.triu(np.ones(correlation.shape, bool), 1)
pairs = correlation.where(above_diagonal).stack().rename_axis(["first", "second"]).rename("r")
strong = pairs[pairs.abs() >= 0.7].sort_values(key=abs, ascending=False)

# %% tags=["remove-input"]
_, ax = plt.subplots(figsize=(8, 3.5 + len(correlation) / 6))
shades = {"cmap": "RdBu_r", "vmin": -1, "vmax": 1, "xticklabels": True, "yticklabels": True}
named = correlation.rename(index=label, columns=label)
sns.heatmap(named, ax=ax, cbar_kws={"label": "Correlation"}, **shades).grid(False)
ax.tick_params(labelsize=8)
chapter.figure("correlations", "A heatmap of the correlations between all the components.")
say(
    "Each block on the diagonal is one time scale, and deep colour of either sign marks a close "
    f"pair. Pairs that reach 0.7 in size: {len(strong)} of {pairs.count()}. A long-term curve has "
    "only a few wiggles, so two of them can match by chance."
)
if len(strong):
    chapter.table(strong.to_frame("Correlation"), "correlated_pairs")

# %% [markdown]
# ### Five models, walking forward
#
# Walk-forward validation fits on all the past, predicts the next stretch, adds it to the past and
# fits again. The paper gives neither the first test date nor the length of a stretch. We test on
# the last third and let the effort set the step, which grows for records longer than twelve years.
#
# The linear models see predictors and target standardised within each fold, and carry a textbook
# 95% interval for later. The small lasso penalty and the forest's settings are ours.

# %%
longer = max(len(data) / 4383, 1)
step = refit_step or round(chapter.by_effort(quick=731, standard=122, paper=7) * longer**2)
trees = chapter.by_effort(quick=10, standard=40, paper=100)
epochs = chapter.by_effort(quick=3, standard=15, paper=50)


def standardised(model, columns=slice(None)):
    scale = ColumnTransformer([("scale", StandardScaler(), columns)])
    return TransformedTargetRegressor(make_pipeline(scale, model), transformer=StandardScaler())


linear = {"linear": LinearRegression(), "ridge": Ridge(), "lasso": Lasso(0.01, max_iter=100_000)}
ensembles = {
    "xgboost": XGBRegressor(n_jobs=1, random_state=0),
    "random_forest": RandomForestRegressor(trees, max_features=1 / 3, random_state=0),
}
models = {name: NormalInterval(standardised(model)) for name, model in linear.items()} | ensembles

# %% [markdown]
# There are five experiments, each a table of predictors and a target. `raw` uses no filter. The
# next three predict one part of the temperature from the same part of the predictors. `additive`,
# the paper's proposal, predicts the temperature itself from all the parts at once.

# %%
recipes = {
    "raw": (weather, y),
    "long_term": (parts.long_term, target.long_term["tmean"]),
    "seasonal": (parts.seasonal, target.seasonal["tmean"]),
    "short_term": (parts.short_term, target.short_term["tmean"]),
    "additive": (parts.side_by_side(), y),
}

# %% tags=["remove-input"]
if effort == "paper":
    rows, began = parts.side_by_side().join(y).dropna(), time.perf_counter()
    for model in models.values():
        clone(model).fit(rows.drop(columns="tmean"), rows["tmean"])
    folds = 7 * (len(y[period.test_start :]) // step + 1)
    minutes = (time.perf_counter() - began) * folds / joblib.cpu_count() / 60
    print(f"Estimate: under {minutes + 1:.0f} min for {folds:,} folds, from timing one.")

# %% [markdown]
# We add two baselines: **persistence**, yesterday's value of the target, and the **calendar**,
# three annual waves. Every experiment is tested on the same days, those on which today and
# yesterday are both complete. From each fit we keep the weight that it gave each predictor.

# %%
complete = weather.join(y).notna().all(axis=1)
train_days = complete[complete.index < period.test_start].sum()
comparable = complete & complete.shift(fill_value=False)
baselines = {"persistence": Persistence(), "calendar": Calendar(harmonics=3)}


def weights(fit):
    if fit.name in linear:
        return pd.Series(fit.model.estimator_.regressor_[-1].coef_, fit.X_train.columns)
    return pd.Series(fit.model.feature_importances_, fit.X_train.columns)


def walk(X, y, models=models, **options):
    usual = {"split": WalkForward(period.test_start, step), "baselines": baselines}
    history = lags(y, 1).where(comparable, axis=0)
    return backtest(models, X, y, history=history, store=chapter.store, **usual | options)


runs, found = {}, {}
for name, (X, goal) in recipes.items():
    runs[name], found[name] = walk(X, goal, inspect=weights)

# %% tags=["remove-input"]
test_days, refits = runs["raw"]["date"].nunique(), runs["raw"]["fold"].nunique()
say(
    f"This run uses {'the paper’s years' if period.papers_years else 'the whole record'}, "
    f"{period.start:%Y-%m-%d} to {period.end:%Y-%m-%d}, and tests from "
    f"{period.test_start:%Y-%m-%d}. Of {len(data):,} days, **{train_days:,} train the first fit "
    f"and {test_days:,} test**.\n\n"
    f"- Predictors: {listing(weather)}{', as a stand-in' * (not used)}.\n"
    f"- Left out as too patchy: {listing(n for n in wanted if n in data and n not in used)}.\n"
    f"- Not in this record: {listing(name for name in wanted if name not in data)}."
)
chapter.settings(
    {
        "Days between refits": (step if refits > 1 else "no refit", "not stated"),
        "Fits of each model": (refits, "not stated"),
        "Trees in the forest": (trees, "not stated"),
        "Predictors tried at a split": ("a third", "not stated"),
        "Lasso penalty": (0.01, "not stated"),
        "LSTM epochs": (epochs, "not stated"),
    }
)

# %% [markdown]
# The paper gives its errors in standard deviations (SD) of the target. We show degrees too, and
# its R² for Keosauqua wherever its text prints one.


# %%
def scored(name):
    table, spread = score(runs[name]), recipes[name][1].std()
    in_sd = (table[["mae", "rmse"]] / spread).add_suffix("_sd")
    return table[["mae", "rmse"]].join([in_sd, table["r2"], chapter.paper("r2", name)])


scores = pd.concat({name: scored(name) for name in recipes}, names=["experiment"])
chapter.table(scores, "published_scores")

# %% tags=["remove-input"]
r2 = scores["r2"].unstack("experiment")
top = r2.loc[list(models), ["long_term", "seasonal", "short_term"]].max()
_, axes = plt.subplots(5, figsize=(8, 8.5), sharex=True)
for ax, name in zip(axes, recipes, strict=True):
    recent = runs[name][runs[name]["date"] > period.end - pd.DateOffset(years=4)]
    figures.series(recent, ["ridge", "xgboost"], ax=ax).set(title=label(name), ylabel="°C")
figures.legend_above(ax)
chapter.figure("series", "Observed and predicted values over time in the five experiments.")
say(
    f"From `raw` to `additive`, R² goes from {r2.raw['ridge']:z.2f} to "
    f"{r2.additive['ridge']:z.2f} for ridge and from {r2.raw['xgboost']:z.2f} to "
    f"{r2.additive['xgboost']:z.2f} for XGBoost. Part "
    f"by part, the best R² of the five models is {top['long_term']:z.2f} long-term, "
    f"{top['seasonal']:z.2f} seasonal and {top['short_term']:z.2f} short-term"
    + "; below zero is worse than the test days' own mean"
    * bool(top.min() < 0)
    + ". In the figure, a jump in a smooth panel is a refit, or a tree changing leaf. Persistence "
    f"scores {r2.long_term['persistence']:.3f} on the long-term part, since a smoothed curve "
    "hardly moves in a day."
)

# %% [markdown]
# Plotting each prediction against its observation shows where the additive models go wrong.

# %%
_, axes = plt.subplots(1, 5, figsize=(8, 2.3), sharex=True, sharey=True)
for ax, name in zip(axes, models, strict=True):
    figures.scatter(runs["additive"], name, ax=ax).label_outer()
chapter.figure("scatter", "Predicted against observed temperature for the five additive models.")

# %% [markdown]
# A perfect model would lie on the line. A cloud flatter than the line is too warm on the coldest
# days and too cold on the warmest.
#
# ### How much does the refit step matter?
#
# On a smooth curve, the days just before a test day nearly give its answer, so frequent refits
# can reward memory. We vary the step over the last year, for ridge and for one tree like the
# forest's, which is quick to fit but noisy: read the slopes, not the wiggles.

# %%
steps = chapter.by_effort(quick=[20, 90, 365], standard=[3, 14, 60, 365], paper=[1, 3, 14, 60, 365])
tree = DecisionTreeRegressor(max_features=1 / 3, random_state=0)
cheap = {"ridge": make_pipeline(StandardScaler(), Ridge()), "tree": tree}
last_year = max(period.test_start, runs["raw"]["date"].max() - pd.Timedelta(days=364))

by_step = {}
for name in ("long_term", "additive"):
    X, goal = (table[complete][-4383:] for table in recipes[name])
    for days in steps:
        walked = walk(X, goal, cheap, split=WalkForward(last_year, days), baselines={})
        by_step[name, days] = score(walked)["mae"]
by_step = pd.DataFrame(by_step).T

# %% tags=["remove-input"]
_, axes = plt.subplots(1, 2, figsize=(8, 3))
for ax, name in zip(axes, ("long_term", "additive"), strict=True):
    for model, line in by_step.loc[name].items():
        ax.semilogx(line, "o-", color=colour(model), label=label(model))
    ax.set(title=label(name), xlabel="Days between refits", ylabel="MAE (°C)")
    ax.set_ylim(0, 1.1 * by_step.loc[name].max(axis=None))
    ax.set_xticks(steps, steps)
    ax.minorticks_off()
figures.legend_above(ax)
chapter.figure("refit_step", "MAE against the number of days between refits.")
often, yearly = by_step.xs(steps[0], level=1)["tree"], by_step.xs(365, level=1)["tree"]
say(
    f"A rising line means that frequent refits help. Refitted every {steps[0]} day"
    f"{'s' * (steps[0] > 1)} instead of once, the tree's MAE goes from {yearly['long_term']:.2f} "
    f"to {often['long_term']:.2f} °C on the long-term part, and from {yearly['additive']:.2f} to "
    f"{often['additive']:.2f} °C in `additive`. A walk-forward score needs its step stated."
)

# %% [markdown]
# ### What do the models lean on?
#
# A linear model's weights are its standardised coefficients, which have a sign. A tree model's
# are importances, which are positive and add up to 1. We average both over the folds.


# %%
def mean_weights(name):
    return pd.DataFrame({model: pd.DataFrame(found[name][model]).mean() for model in models})


additive = mean_weights("additive")
share = (additive.abs() / additive.abs().sum()).mean(axis=1)
scales = "_(long_term|seasonal|short_term)$"
views = {
    "By predictor": share.nlargest(7),
    "By physical variable": share.groupby(share.index.str.replace(scales, "", regex=True)).sum(),
    "By model": additive.abs().mean(),
    "By time scale": share.groupby(share.index.str.extract(scales, expand=False)).sum(),
}

# %% tags=["remove-input"]
_, axes = plt.subplots(2, 2, figsize=(8, 2.8 + 0.5 * weather.shape[1]), sharex=True, sharey=True)
for ax, name in zip(axes.flat, recipes, strict=False):
    named = mean_weights(name).rename(index=label, columns=label)
    sns.heatmap(named, ax=ax, annot=True, fmt="z.2f", cbar=False, **shades).grid(False)
    ax.set_title(label(name))
    ax.tick_params(axis="y", rotation=0)
chapter.figure("weights", "Each model's weight for each predictor in four experiments.")
say(
    "Red is positive and blue negative. Where the linear columns disagree, correlated predictors "
    "are trading weight. For `additive`, the paper sums up the sizes of the weights in four ways."
)

_, axes = plt.subplots(2, 2, figsize=(8, 5))
for ax, (title, values) in zip(axes.flat, views.items(), strict=True):
    unit = "Mean size of a weight" if title == "By model" else "Share of the weight"
    figures.importance_bars(values, unit, ax=ax).set_title(title)
    ax.set_xlim(0, 1.3 * values.max())
chapter.figure("importances", "The additive models' weights by predictor, variable, model, scale.")
by_scale = views["By time scale"]
say(
    f"The heaviest predictor here is **{name_of(share.idxmax())}**; at Keosauqua it was seasonal "
    f"radiation, which is close to being a calendar. The {name_of(by_scale.idxmax())} parts hold "
    f"{by_scale.max():.0%} of the weight. Read little into the panel by model: coefficients and "
    "importances are in different units."
)

# %% [markdown]
# ### Special models for the short-term part
#
# The fast part was the paper's hardest, so it tried eight more models, of which it gives few
# details. In our version, AutoReg (least squares on lags), exponential smoothing and one LSTM read
# the last 14 days of the part itself. The multivariate LSTM adds the predictors' last 14 days.
# The other four read the same day's predictors: PLS, harmonic regression (which adds three annual
# waves), SVR, and the average of ridge, SVR and the forest. A missing lag counts as 0, an
# ordinary day. Smoothing that finds nothing to smooth is persistence under another name.


# %%
def special_models(own, past, today, waves):
    members = [("ridge", Ridge()), ("svr", SVR()), ("forest", ensembles["random_forest"])]
    special = {
        "autoreg": standardised(LinearRegression(), own),
        "exponential_smoothing": make_pipeline(
            ColumnTransformer([("keep", "passthrough", own)]), ExponentialSmoothing()
        ),
        "pls": standardised(PLSRegression(min(2, len(today))), today),
        "harmonic": standardised(LinearRegression(), today + waves),
        "svr": standardised(SVR(), today),
        "voting": standardised(VotingRegressor(members), today),
    }
    if torch_is_installed():
        special["lstm"] = standardised(LSTM(steps=14, epochs=epochs), own)
        special["lstm_multivariate"] = standardised(LSTM(steps=14, epochs=epochs), past)
    return special


# %% [markdown]
# These start from at most eight years of training, and are refitted yearly at `paper` effort and
# otherwise fitted once.


# %%
def short_term_study(trailing):
    fast = decompose(weather.join(y), trailing=trailing).short_term
    goal, today = fast["tmean"], fast.drop(columns="tmean")
    past, waves = lags(fast, range(1, 15)).fillna(0), calendar_terms(fast.index, 3)
    own = list(past.filter(like="tmean"))
    special = special_models(own, list(past), list(today), list(waves))
    X = today.join([past, waves])[complete][max(train_days - 2922, 0) :]
    split = WalkForward(period.test_start, 366) if effort == "paper" else Holdout(period.test_start)
    return walk(X, goal, special, split=split)


runs["short_term_special"] = short_term_study(trailing=False)
special = score(runs["short_term_special"])[["mae", "rmse", "r2"]].sort_values("rmse")
chapter.table(special.join(chapter.paper("r2", "short_term_special")), "short_term_special")

# %% tags=["remove-input"]
say(
    f"Knowing only the temperature's own past, AutoReg has an R² of {special.r2['autoreg']:z.2f}; "
    f"the best of the first five models had {top['short_term']:z.2f}. The lowest RMSE in the table "
    f"belongs to **{name_of(special.index[0])}**."
    + f"\n\nTo add the two LSTM rows, {HOW_TO_INSTALL}."
    * (not torch_is_installed())
)

# %% [markdown]
# ### Residuals and intervals
#
# Textbook intervals assume that errors are independent, of one variance and normal. The paper
# tests all three. Durbin–Watson is 2 for independent errors and less when they persist. A small
# Breusch–Pagan p says that their variance depends on the predictors, and a small Shapiro–Wilk p
# that they are not normal. Both tests assume independence too, so take their p-values as rough.

# %%
main = ["raw", "additive"]
tests = {name: diagnose(runs[name], recipes[name][0]).loc[list(models)] for name in main}
tests = {name: tests[name].join(chapter.paper("durbin_watson", name)) for name in main}
tests = pd.concat(tests, names=["experiment"])
chapter.table(tests, "residual_tests")

# %% tags=["remove-input"]
for name in main:
    say(f"**Linear regression's residuals in `{name}`**")
    diagnostics.residual_panels(runs[name], "linear")
    chapter.figure(f"residuals_{name}", f"Four plots of the linear model's residuals in {name}.")
watson = tests.loc[("additive", "linear"), "durbin_watson"]
say(
    "Look for a bend or a funnel in (a), a long tail in (b), ends that leave the line in (c) and "
    f"waves in (d). In `additive`, a Durbin–Watson of {watson:.2f} means that one day's error and "
    f"the next have a correlation of about {1 - watson / 2:z.2f}. "
    + "Errors that persist are information left unused."
    * bool(watson < 1.5)
)

# %% [markdown]
# The paper gives intervals for its linear models, and leaves the trees to future work because of
# the cost. But a walk-forward test has already produced what is needed: a stream of honest errors.
# A **conformal** interval takes its width from the errors seen up to the day before. Ours scales
# them by season, and widens after a miss. One more fit, tested on the last of the training days,
# gives it errors to start from.

# %%
for name in main:
    X, goal = (table[complete][:train_days] for table in recipes[name])
    warm_up = backtest(ensembles, X, goal, split=Holdout(X.index[-min(365, train_days // 3)]))
    of_trees = runs[name]["model"].isin(ensembles)
    calibrated = conformal(pd.concat([warm_up, runs[name][of_trees]]), level=0.95)
    runs[name].loc[of_trees, ["lower", "upper"]] = calibrated[["lower", "upper"]][len(warm_up) :]

covered = {name: coverage(runs[name]).join(chapter.paper("coverage", name)) for name in main}
covered = pd.concat(covered, names=["experiment"])
chapter.table(covered, "intervals", digits=3)

# %% tags=["remove-input"]
ax = diagnostics.interval_band(runs["additive"].query("date >= @last_year"), "xgboost")
figures.legend_above(ax)
chapter.figure("intervals", "A year of XGBoost's predictions inside their conformal intervals.")
by_model = covered["coverage"].unstack("experiment")
textbook, adaptive = by_model.loc[list(linear)].stack(), by_model.loc[list(ensembles)].stack()
say(
    f"The aim is 95%. The textbook intervals cover {textbook.min():.1%} to {textbook.max():.1%} of "
    f"the test days, and the conformal ones {adaptive.min():.1%} to {adaptive.max():.1%}. The "
    "figure shows XGBoost in `additive`, with a cross for each miss. Its interval averages "
    f"±{covered.half_width['additive', 'xgboost']:.1f} °C. Any band can cover 95% if it is wide "
    "enough, so always read the width beside the coverage."
)

# %% [markdown]
# ## What is that score made of?
#
# Walking forward keeps future *rows* out of training. It does nothing about future values that
# were averaged into a row beforehand. To find them, `look_ahead` changes the end of the record,
# builds the predictors again and sees how early they change. It takes
# [any function](../book/manual/look_ahead.md) that makes predictors from a record.
#
# We try it on the paper's filter, and on a **trailing** one, in which each pass averages the last
# $m$ days.


# %%
def candidates(x):
    centred, trailing = decompose(x), decompose(x, trailing=True)
    table = {
        "Long-term, centred": centred.long_term,
        "Seasonal, centred": centred.seasonal,
        "Short-term, centred": centred.short_term,
        "Short-term, centred, lag 1": lags(centred.short_term, 1),
        "Seasonal, trailing": trailing.seasonal,
        "Seasonal, trailing, lag 1": lags(trailing.seasonal, 1),
        "Standardised on all days": (x - x.mean()) / x.std(),
    }
    return pd.DataFrame({name: values.squeeze() for name, values in table.items()})


chapter.table(look_ahead(candidates, y), "look_ahead")

# %% [markdown]
# The steps are days, and anything above 0 is the future. Each centred pass reads half a window
# ahead, so KZ(365, 3) reaches 3 × 182 = 546 days, and KZ(15, 5) reaches 5 × 7 = 35. Even
# *yesterday's* short-term part, which AutoReg read, cannot be worked out until 34 days from now.
#
# That shows that the recipe cannot be run in real time. It does not show that the future
# *helped*. For that we need experiments: `additive_trailing` uses the trailing filter, and
# `day_ahead` also gives up the day itself, which makes it a forecast. A trailing average also runs
# late. That can hurt, but it can help too, since the seasons follow the sun by some weeks.

# %%
known = decompose(weather, trailing=True).side_by_side()
runs["additive_trailing"] = walk(known, y)
runs["day_ahead"] = walk(lags(known, 1), y, horizon=1)
runs["short_term_trailing"] = short_term_study(trailing=True)
chapter.keep(**runs)

ladder = ["raw", "additive", "additive_trailing", "day_ahead"]
mae = pd.DataFrame({name: score(runs[name])["mae"] for name in ladder})
figures.experiment_dots(mae, "MAE (°C)")
chapter.figure("experiments", "Each model's MAE in four experiments, beside the baselines.")
chapter.table(mae.rename(columns=lambda name: f"{label(name)}, MAE (°C)"), "experiments")

# %% tags=["remove-input"]
winners = [name for name in models if mae.additive[name] < mae.additive["calendar"]]
say(
    "Read along a row to see what the filter and the future are worth, then down to the "
    f"baselines, which ignore the weather predictors. The calendar alone has an R² of "
    f"{r2.additive['calendar']:z.2f} and persistence {r2.additive['persistence']:z.2f}, against "
    f"{r2.additive[list(models)].max():z.2f} for the best additive model. Additive models with a "
    f"smaller MAE than the calendar: {listing(winners)}."
)

# %% [markdown]
# The short-term study has been repeated too. Because a trailing average runs late, what it leaves
# is a different target, with some of the seasons left in it. R² is then no guide. Compare instead
# each model's skill: the share of persistence's RMSE that it removes on the same target. Expect it
# to fall for a model that reads no lags, since that model cannot follow what was left in.

# %%
versions = {"Skill, centred": "short_term_special", "Skill, trailing": "short_term_trailing"}
skills = pd.DataFrame({k: skill(runs[name], "persistence", "rmse") for k, name in versions.items()})
chapter.table(skills.drop("persistence"), "short_term_trailing")

# %% tags=["remove-input"]
with_future, without = skills.loc["autoreg"]
say(
    f"AutoReg's skill is {with_future:+z.0%} on the centred part and {without:+z.0%} on the "
    "trailing one. Only the second could be had in real time. The third exercise shows how a "
    "centred part can be predictable when the weather is not."
)

# %% [markdown]
# ## Does it hold at this station?
#
# We put three questions to every model, on the same test days. The bars are 95% intervals from
# resampling runs of days; see [comparing models](../book/concepts/comparing.md).


# %%
def change(experiment, reference):
    both = stack(new=runs[experiment], old=runs[reference]).groupby("model")
    pairs = {name: both.get_group(name) for name in models}
    pairs = {name: rows.assign(model=rows.pop("experiment")) for name, rows in pairs.items()}
    return pd.DataFrame({name: compare(rows, "old").loc["new"] for name, rows in pairs.items()}).T


questions = {
    "Does the filter help?": (change("additive", "raw"), "raw"),
    "Does the future help?": (change("additive", "additive_trailing"), "additive_trailing"),
    "Is it a good forecast?": (compare(runs["day_ahead"], "persistence")[:5], "persistence"),
}

# %% tags=["remove-input"]
_, axes = plt.subplots(3, figsize=(8, 6.2))
answers = []
subjects = ["`additive` with `raw`", "`additive` with `additive_trailing`"]
subjects += ["`day_ahead` with persistence"]
for ax, subject, (title, (gaps, reference)) in zip(axes, subjects, questions.items(), strict=True):
    figures.differences(gaps, reference, ax=ax).set_title(title)
    clear = gaps["difference"][is_clear(gaps)]
    groups = {"smaller": clear.index[clear < 0], "larger": clear.index[clear > 0]}
    told = [f"clearly {how} for {listing(names)}" for how, names in groups.items() if len(names)]
    if len(clear) < len(gaps):
        told.append(f"within chance for {listing(gaps.index.drop(clear.index))}")
    answers.append(f"- **{title}** Comparing {subject}, the MAE is {'; '.join(told)}.")
chapter.figure("questions", "Differences in MAE with their intervals, for the three questions.")
say(
    "A bar wholly left of the line answers yes.\n\n" + "\n".join(answers) + "\n\nAnd the paper's "
    "best recipe, `additive`, against the date and nothing else: "
    + verdict(compare(runs["additive"], "calendar"), "xgboost", "calendar")
)

# %% [markdown]
# The authors caution that they studied one place. Here is this one in a table, following their
# winning model.

# %%
chapter.headline("r2", recipe=("additive", "xgboost"), past_only=("day_ahead", "xgboost"))

# %% [markdown]
# ## Exercises

# %% [markdown] tags=["exercise"] mistake="Trusting the shift: a lag of one day takes only one day off a centred window. Or using y inside the function in place of its argument, so that the check cannot change it."
# ### 1. Audit a colleague's predictor
#
# A colleague smooths the temperature with `kz(x, 29, 3)`, takes a seven-day rolling mean of the
# result with pandas' defaults, and shifts it by one day "to be safe". Write that as a function of
# `x`, run `look_ahead` on it with `y`, and put the latest step that it reads in `days_ahead`.

# %% tags=["solution", "hide-cell"] answer="days_ahead"
audit = look_ahead(lambda x: kz(x, 29, 3).rolling(7).mean().shift(1), y)
days_ahead = int(audit["latest_step"].iloc[0])
say(
    f"It reads {days_ahead} days ahead. Three passes of 14 days make 42, the rolling mean looks "
    "only back, and the shift takes off one. With `trailing=True` the answer would be -1."
)

# %% [markdown] tags=["exercise"] mistake="Joining y itself instead of its lag, which hands the model the answer and gives an MAE near zero."
# ### 2. Give the forecast a thermometer
#
# `day_ahead` never sees the target. Add its lag to `lags(known, 1)`, and pass the table to
# `walk` with `{"ridge": models["ridge"]}` and `horizon=1`. Put ridge's MAE in `mae_with_yesterday`.

# %% tags=["solution", "hide-cell"] answer="mae_with_yesterday"
trial = walk(lags(known.join(y), 1), y, {"ridge": models["ridge"]}, horizon=1)
mae_with_yesterday = score(trial).loc["ridge", "mae"]
say(
    f"With that one column, the MAE goes from {mae.day_ahead['ridge']:.2f} to "
    f"{mae_with_yesterday:.2f} °C. Persistence has {mae.day_ahead['persistence']:.2f} °C."
)

# %% [markdown] tags=["exercise"] mistake="Shuffling after the decomposition, which destroys the trace that the filter leaves and gives an R\u00b2 near zero."
# ### 3. Forecast pure noise
#
# Shuffle the days with `y.sample(frac=1, random_state=0).set_axis(y.index)`, so that the past says
# nothing about the future. Take the centred short-term part of that, and backtest
# `LinearRegression()` on its lags 1 to 14, with missing lags as 0 and
# `split=Holdout(period.test_start)`. Put the R² in `noise_r2`. What should it have been?

# %% tags=["solution", "hide-cell"] answer="noise_r2"
noise = decompose(y.sample(frac=1, random_state=0).set_axis(y.index)).short_term["tmean"]
past = lags(noise, range(1, 15)).fillna(0)
trial = backtest({"linear": LinearRegression()}, past, noise, split=Holdout(period.test_start))
noise_r2 = score(trial).loc["linear", "r2"]
say(
    f"R² is {noise_r2:.3f}, where an honest forecast of noise scores about 0. Today's value was "
    "averaged into the baseline of the days before it, so their short-term parts bear its trace."
)

# %% [markdown]
# ## Take-aways
#
# - A walk-forward split protects the rows, not what was done to the columns beforehand. Check
#   what each predictor reads, then measure whether it mattered: a leak need not raise a score.
# - Smoothed weather can act as a calendar. Before crediting a decomposition, score the calendar
#   itself, and persistence, on the same days.
# - State the refit step, and keep the errors: they give any model an interval almost for free.
#
# ## Methods for this run

# %% tags=["remove-input"]
schedule = f"refitted every {step:,} days" if refits > 1 else "fitted once"
chapter.methods(
    f"Following Al-Saeedi et al. (2025), daily mean temperature from {period.start:%Y-%m-%d} to "
    f"{period.end:%Y-%m-%d} was estimated from the same day's {listing(weather)}. Each series was "
    "split into long-term, seasonal and short-term components with centred KZ(365, 3) and "
    f"KZ(15, 5) filters. Five models ({listing(models)}) were fitted to the raw predictors, to "
    "each component and to all components together, in an expanding walk-forward test on "
    f"{test_days:,} days from {period.test_start:%Y-%m-%d}, {schedule}. The "
    f"forest had {trees} trees and the lasso a penalty of 0.01. The short-term component was also "
    f"modelled by {listing(name for name in special.index if name not in baselines)}, "
    f"{'refitted yearly' if effort == 'paper' else 'fitted once'}. Linear "
    "models had normal-theory 95% intervals, and tree models adaptive conformal ones. The analysis "
    "was repeated with trailing filters, and with only the previous day's values. Models were "
    "compared with persistence and three annual harmonics on the same days, using Diebold–Mariano "
    "tests and 95% block-bootstrap intervals for differences in MAE."
)

# %% [markdown]
# ## References
#
# - Al-Saeedi, Zhou, Fish, Tsakiri and Marsellos (2025). A methodological comparison of forecasting
#   models using KZ decomposition and walk-forward validation. *Mathematics* 13(21), 3410.
#   [doi:10.3390/math13213410](https://doi.org/10.3390/math13213410)
# - Rao and Zurbenko (1994). Detecting and tracking changes in ozone air quality.
#   [doi:10.1080/10473289.1994.10467303](https://doi.org/10.1080/10473289.1994.10467303)
# - Yang, Li and Jiang (2024). Research on information leakage in time series prediction based on
#   empirical mode decomposition. *Scientific Reports*.
#   [doi:10.1038/s41598-024-80018-9](https://doi.org/10.1038/s41598-024-80018-9)
# - Gibbs and Candès (2021). Adaptive conformal inference under distribution shift.
#   [arXiv:2106.00170](https://arxiv.org/abs/2106.00170)
