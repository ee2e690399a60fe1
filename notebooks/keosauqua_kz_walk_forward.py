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
# Al-Saeedi and colleagues (2025) estimated daily temperature at Keosauqua, Iowa, from the same
# day's sunshine, wind, moisture and river. They split each predictor into slow, seasonal and fast
# parts, and the R² of XGBoost rose from 0.80 to 0.91. They present this as forecasting, test it by
# walking forward in time, and caution that it is one place and one span of years. Their weather
# comes from NASA's gridded POWER data, not from a station. What does the split add, and could it
# have been known on the day?
#
# You will:
#
# 1. split a record with the Kolmogorov–Zurbenko (KZ) filter, and repeat the paper's comparison;
# 2. see why a walk-forward score means little until its refit step is stated;
# 3. measure how far into the future a predictor reads, and whether that helped;
# 4. check the models' errors, and give any model a prediction interval.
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
test_start = ""  # first test date; by default 2017, or the last third of the years used
refit_step = 0  # days between refits; 0 means a week, or two at quick effort

# %% tags=["hide-input"]
import time
from dataclasses import replace

import joblib
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from sklearn.compose import (
    TransformedTargetRegressor,
    make_column_selector,
    make_column_transformer,
)
from sklearn.cross_decomposition import PLSRegression
from sklearn.ensemble import RandomForestRegressor, VotingRegressor
from sklearn.linear_model import Lasso, LinearRegression, Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVR
from xgboost import XGBRegressor

from stationbook import Holdout, WalkForward, evaluate, look_ahead
from stationbook.chapter import Chapter
from stationbook.display import contrasts, diagnostics, figures, predictors
from stationbook.display.style import colour
from stationbook.display.words import label, listing, name_of, say, with_unit
from stationbook.errors import CannotRun
from stationbook.evaluation.importance import mean_weights, weights
from stationbook.evaluation.intervals import conformal, coverage
from stationbook.evaluation.paired import across
from stationbook.evaluation.residuals import diagnose
from stationbook.evaluation.scores import skill
from stationbook.features.calendar import calendar_terms
from stationbook.features.kz import decompose, kz
from stationbook.features.lags import lags
from stationbook.features.rows import study_period, usable_predictors
from stationbook.models.lstm import HOW_TO_INSTALL, LSTM, torch_is_installed
from stationbook.models.normal_interval import NormalInterval
from stationbook.models.smoothing import ExponentialSmoothing
from stationbook.models.thinned import Thinned

# %%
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
# The target is the day's mean temperature in 2009–2020. A record that lacks those years gives its
# latest twelve. The filters will need some years on either side, so we keep those where we can.

# %%
period = study_period(record.data["tmean"], (2009, 2020), test_from=2017, test_start=test_start)
if not period.papers_years and not test_start:
    period = study_period(record.data["tmean"].dropna().tail(4383), train_share=2 / 3)
margin = pd.DateOffset(years=3)
data = record.data.loc[period.start - margin : period.end + margin]
y = data["tmean"].loc[period.dates]

# %% [markdown]
# The predictors are seven other measurements of the same day. We use those that this record has,
# leaving out the patchiest until four fifths of the days are complete. Streamflow enters as its
# logarithm, plus 0.01 m³/s since rivers run dry. A record with none of the seven gets a stand-in:
# the day's range of temperature, which widens under clear, dry skies.

# %%
wanted = ["radiation", "soil_moisture", "wind", "humidity", "precipitation"]
wanted += ["streamflow", "groundwater_depth"]
used = usable_predictors(data, wanted, y)
if not used and len(usable_predictors(data, ["tmin", "tmax"], y)) < 2:
    raise CannotRun(f"This needs tmin and tmax, or one of {', '.join(wanted)}, on most days.")


# %%
def weather(data):
    if not used:
        return (data["tmax"] - data["tmin"]).to_frame("daily_range")
    table = data[used]
    if "streamflow" in used:
        table["log_streamflow"] = np.log(table.pop("streamflow").clip(lower=0) + 0.01)
    return table


# %%
study = y.to_frame().join(weather(data))
summary = study.agg(["mean", "std", "min", "max"]).T
chapter.table(summary.rename(index=with_unit, columns={"std": "SD"}), "variables")

# %% tags=["remove-input"]
say(
    f"This run uses {period.start:%Y-%m-%d} to {period.end:%Y-%m-%d}. Of the paper's predictors, "
    f"too patchy: {listing(name for name in wanted if name in data and name not in used)}. "
    f"Not in this record: {listing(name for name in wanted if name not in data)}."
)
if not used:
    say("**So the stand-in is the only predictor**, which is a weak test of the paper's idea.")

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
# The paper states only the first filter; the second is our choice. Nor does it say where a window
# lies. **We assume that each is centred on its day**, as is usual for this filter, and later try
# the other way too. Short gaps are bridged, and holes longer than half a window stay blank.

# %%
slow, fast = (365, 3), (15, 5)


def split_up(table, trailing=False):
    return decompose(table, slow, fast, trailing=trailing)


# %%
scales = split_up(data["tmean"])
sd = scales.side_by_side().loc[period.dates].std()
diagnostics.components(data["tmean"], scales, period.dates, reach=slow[1] * (slow[0] // 2))
spreads = "; ".join(f"{name_of(part)}: {value:.1f} °C" for part, value in sd.items())
chapter.figure("components", f"Temperature and its parts, with standard deviations of {spreads}.")

# %% [markdown]
# Mind the vertical scales. Near an end of the record or a hole, the long window is cut short and
# leans towards whichever season is left in it, which can look like a trend. That is why we filter
# first and cut the years afterwards. Any stretch that is still affected is dotted.
#
# ### The models
#
# The linear models see predictors and target standardised within each fold, and carry a textbook
# 95% interval for later. The small lasso penalty and the forest's settings are ours.


# %%
def standardised(*steps):
    pipeline = make_pipeline(*steps[:-1], StandardScaler(), steps[-1])
    return TransformedTargetRegressor(pipeline, transformer=StandardScaler())


trees = chapter.by_effort(quick=4, standard=30, paper=100)
boosting = chapter.by_effort(quick={"n_estimators": 15, "max_bin": 64}, standard={}, paper={})

# %% tags=["models"]
models = {
    "linear": NormalInterval(standardised(LinearRegression())),
    "ridge": NormalInterval(standardised(Ridge())),
    "lasso": NormalInterval(standardised(Lasso(0.01, max_iter=100_000))),
    "random_forest": RandomForestRegressor(trees, max_features=1 / 3, random_state=0),
    "xgboost": XGBRegressor(**boosting, n_jobs=1, random_state=0),
}

# %% [markdown]
# Walk-forward validation fits on all the past, predicts the next stretch, adds it to the past and
# fits again. The paper gives neither the first test date nor the length of a stretch. We test in
# the last third of the years, and by default **refit every week**. At `standard` effort only some
# of those weeks are tested, spread round the seasons: the same score, measured less precisely.
# `quick` tests a handful of fortnights.

# %%
step = refit_step or chapter.by_effort(quick=14, standard=7, paper=7)
folds = chapter.by_effort(quick=6, standard=30, paper=len(y))
folds = max(folds, 70 // step)  # a very short step still needs some days to score
walk = WalkForward(f"{period.test_start:%Y-%m-%d}", step).at_most(folds, y.index)
complete = study.notna().all(axis=1)
days = study.index[complete & complete.shift(fill_value=False)]

# %% [markdown]
# The main experiments are tested on the same days, those on which today and yesterday are complete.
# `evaluate` adds the baselines. Horizon 0 means an estimate from the same day's readings.


# %%
def temperature(data):
    return data["tmean"].loc[period.dates]


def run(features, only_these=None, **changes):
    usual = {"target": temperature, "horizons": 0, "split": walk, "test_days": days, "unit": "°C"}
    usual |= {"features": features, "inspect": weights, "store": chapter.store}
    return evaluate(only_these or models, replace(record, data=data), **usual | changes)


# %% tags=["remove-input", "aside"]
if effort == "paper":
    began = time.perf_counter()
    run(weather, split=Holdout(walk.test_start), store=None, n_jobs=1)
    fits = 7 * walk.get_n_splits(y)
    minutes = 2 * (time.perf_counter() - began) * fits / joblib.cpu_count() / 60
    print(f"Estimate: up to {minutes + 1:.0f} min for {fits:,} folds, from timing one.")

# %%
raw = run(weather)
raw.sample

# %% [markdown]
# That is `raw`, with no filter. Skill is the share of the strongest baseline's MAE that a model
# removes, with the ends of its 95% interval. The paper's own figures stand beside ours wherever its
# text prints one. They rest on its own record and predictors, so compare gains, not levels.

# %%
chapter.summary(raw, "raw", chapter.paper("r2", "raw"))

# %% [markdown]
# The paper's proposal, `additive`, gives the models all three parts of every predictor. A centred
# average reads later days, which `evaluate` refuses unless we allow **hindsight**. That label marks
# the whole experiment, but the baselines read no predictor, and score just what they did above.


# %%
def centred(data):
    return split_up(weather(data)).side_by_side()


additive = run(centred, hindsight=True)
chapter.summary(additive, "additive", chapter.paper("r2", "additive"))

# %% [markdown]
# The paper quotes its gain for XGBoost and for ridge, so we follow those two, as long as they are
# among the models.

# %%
followed = {name: models[name] for name in ("xgboost", "ridge") if name in models} or models
lead = next(iter(followed))
filter_gain = across(additive.predictions, raw.predictions, followed)
chapter.verdict(contrasts.changes(filter_gain, "With the filter,"))

# %% tags=["aside"]
_, axes = plt.subplots(1, len(models), figsize=(8, 2.3), sharex=True, sharey=True, squeeze=False)
for ax, name in zip(axes.flat, models, strict=True):
    figures.scatter(additive.predictions, name, ax=ax).label_outer()
closest = name_of(additive.best())
chapter.figure("scatter", f"Predicted against observed in additive: {closest} is the closest.")

# %% [markdown]
# A perfect model would lie on the line. A cloud flatter than the line is too warm on the coldest
# days and too cold on the warmest.
#
# ## What is that score made of?
#
# The paper's baseline is `raw`. Ours never see the predictors: the **calendar** is three annual
# waves, **persistence** is yesterday's temperature, and **damped persistence** blends that with the
# normal. The calendar is the like-for-like rival, since these models are not given yesterday's
# temperature either. Persistence shows what anyone with a thermometer already has.

# %%
chapter.verdict(additive.compare(lead, "calendar"))
chapter.verdict(additive.compare(lead))

# %% [markdown]
# ### How much does the refit step matter?
#
# We score the very same days again, with models that are refitted more or less often.

# %% tags=["aside"]
steps = chapter.by_effort(quick=[365], standard=[122, 365], paper=[1, 30, 122, 365])
by_step = {step: additive.scores()}
for other in set(steps) - {step}:
    again = {"split": WalkForward(walk.test_start, other), "test_days": additive.test_days}
    by_step[other] = run(centred, followed, hindsight=True, **again).scores()
by_step = pd.concat(by_step, names=["step"]).sort_index()["r2"].unstack()

# %% tags=["remove-input", "aside"]
_, ax = plt.subplots(figsize=(8, 3))
for name in [*followed, "calendar"]:
    ax.semilogx(by_step[name], "o-", color=colour(name), label=label(name))
ax.set(xlabel="Days between refits", ylabel="R² in additive", xticks=by_step.index)
ax.xaxis.set(major_formatter="{x:.0f}", minor_locator=plt.NullLocator())
figures.legend_above(ax)
r2 = ", ".join(f"{value:z.2f} at {each}" for each, value in by_step[lead].items())
chapter.figure("refit_step", f"R² of {name_of(lead)} by days between refits: {r2}.")
say(f"By the days between refits, the R² of {name_of(lead)} is {r2}.")

# %% [markdown]
# A falling line means that a model lives on fresh refits. How could a week's more rows matter,
# among thousands? A long-term curve hardly moves in a week, so it can serve as a **date stamp**:
# a tree finds the rows with nearly the same value, which are last week's, and recalls their
# temperature. If so, a plain count of days should help it too, with no filter at all. A straight
# line can do little with such a count, but can use smoothed sunshine as a calendar: see exercise 2.


# %% tags=["aside"]
def stamped(data):
    return weather(data).assign(day_count=(data.index - period.start).days)


date_stamp = run(stamped, followed)
stamp_gain = across(date_stamp.predictions, raw.predictions, followed)
chapter.verdict(contrasts.changes(stamp_gain, "With a count of days in place of the filter,"))

# %% [markdown]
# Set that beside the gain from the filter. If the count gives a tree as much, a date stamp is
# enough to explain the gain. If it gives much less, the filter holds something more.
#
# ### What does a centred filter know?
#
# Walking forward keeps future *rows* out of training. It does nothing about future values that
# were averaged into a row beforehand. To find them, `look_ahead` changes the end of the record,
# builds the predictors again and sees how early they change. It takes
# [any function](../book/manual/look_ahead.md) that makes predictors from a record. We try the
# centred filter, and a **trailing** one, in which each pass averages the last $m$ days.


# %% tags=["aside"]
def candidates(x):
    both = split_up(x).side_by_side().add_prefix("centred_")
    both = both.join(split_up(x, trailing=True).side_by_side().add_prefix("trailing_"))
    return both.join(lags(both["centred_tmean_short_term"], 1))


chapter.table(look_ahead(candidates, data["tmean"]), "look_ahead")

# %% [markdown]
# The steps are days, and anything above 0 is the future. Each centred pass reads half a window
# ahead, so KZ(365, 3) reaches 3 × 182 = 546 days, and KZ(15, 5) reaches 5 × 7 = 35. Even
# *yesterday's* short-term part cannot be worked out for another month.
#
# So the centred recipe cannot be run in real time. That does not show that the future *helped*.
# For that we need `additive_trailing`, though it changes two things at once. It loses the future,
# and it runs late: its seasonal part by 35 days. That can hurt, but can help too, since the seasons
# follow the sun by some weeks. So this measures what centring is worth, not the future alone.


# %% tags=["headline"]
def trailing(data):
    return split_up(weather(data), trailing=True).side_by_side()


additive_trailing = run(trailing)
future_gain = across(additive.predictions, additive_trailing.predictions, followed)
chapter.verdict(contrasts.changes(future_gain, "From the trailing filter to the centred one,"))

# %% [markdown]
# ### And as a forecast?
#
# `day_ahead` gives up the day itself as well. In return it gets what its baselines have: the
# latest temperature and the time of year. Without those, it would lose an unfair contest.


# %% tags=["headline"]
def known_today(data):
    return trailing(data).join([data["tmean"], calendar_terms(data.index, 3)])


day_ahead = run(known_today, horizons=1)
chapter.summary(day_ahead, "day_ahead")
chapter.verdict(day_ahead.verdict)

# %% tags=["headline"]
ladder = {"raw": raw, "additive": additive, "additive_trailing": additive_trailing}
ladder["day_ahead"] = day_ahead
chapter.keep(**ladder)
mae = pd.DataFrame({name: result.summary["mae"].droplevel(0) for name, result in ladder.items()})
chapter.table(mae.rename(columns=lambda name: f"{label(name)}, MAE (°C)"), "experiments")

# %% tags=["remove-input", "aside"]
figures.experiment_dots(mae, "MAE (°C)")
lowest = ", ".join(f"{name_of(name)} {mae[name][list(models)].min():.2f}" for name in mae)
chapter.figure("experiments", f"The lowest MAE of a model in each experiment, in °C: {lowest}.")

# %% [markdown]
# Read along a row to see what the filter and its centring are worth, then down to the baselines.
# `day_ahead` can beat the same-day estimates, because it alone is given a temperature and the date.
#
# ## Does it hold at this station?
#
# We put three questions to every model. The bars are 95% intervals that allow for errors coming
# in spells; see [comparing models](../book/concepts/comparing.md). A bar that crosses zero is no
# proof of a tie: its length shows how much this test leaves open.

# %% tags=["aside"]
pairs = {"Does the filter help?": raw, "Does centring it help?": additive_trailing}
questions = {
    ask: across(additive.predictions, old.predictions, models) for ask, old in pairs.items()
}
questions["Does the forecast beat its strongest baseline?"] = day_ahead.scores().loc[list(models)]
contrasts.skill_intervals(questions)
answers = [f"{ask} {table['skill'][lead]:+z.0%}." for ask, table in questions.items()]
chapter.figure("questions", f"The skill of {name_of(lead)}. {' '.join(answers)}")

# %% [markdown]
# The paper claims a gain for linear models and ensembles alike, and makes no claim about
# baselines. So the claim holds if both of the models that we follow clearly gain, and fails if
# either clearly loses.

# %%
found = contrasts.outcomes(filter_gain).reindex(["xgboost", "ridge"]).tolist()
outcome = "unclear"
if "worse" in found:
    outcome = "fails"
elif found == ["better", "better"]:
    outcome = "holds"

# %%
context = (
    f"With a trailing filter, which reads no later day, {name_of(lead)} has "
    f"{mae['additive_trailing'][lead]:.2f} °C. The calendar alone has "
    f"{mae['additive']['calendar']:.2f} °C."
)
if not used:
    context += " The only predictor is a stand-in, the day's range."

# %%
chapter.conclude(
    "Splitting the predictors into three time scales improves linear and tree models alike.",
    "a same-day estimate from other weather, through a filter that we take to be centred",
    outcome,
    f"{contrasts.changes(filter_gain, 'With the filter,')} {context}",
)

# %%
chapter.headline("r2", recipe=("additive", "xgboost"), past_only=("day_ahead", "xgboost"))

# %% [markdown]
# ## The rest of the paper
#
# The cells of this section are folded. They complete the paper's tables and figures, and nothing
# above depends on them.
#
# ### Smoothing makes variables alike
#
# The paper gives this as its reason for trying ridge and lasso. A long-term curve has only a few
# wiggles, so two of them can match by chance.

# %% tags=["hide-cell", "aside"]
parts = split_up(weather(data).join(data["tmean"])).side_by_side().loc[period.dates]
correlation = parts.corr()
below_diagonal = np.tri(len(correlation), k=-1, dtype=bool)
each_pair = correlation.where(below_diagonal).stack()
strong = each_pair[each_pair.abs() >= 0.7].sort_values(key=abs, ascending=False)
predictors.correlations(correlation)
chapter.figure("correlations", f"{len(strong)} of {each_pair.count()} correlations reach 0.7.")
if len(strong):
    chapter.table(strong.rename_axis(["first", "second"]).rename("r"), "correlated_pairs")

# %% [markdown]
# ### One time scale at a time
#
# Three more experiments predict one part of the temperature from the same part of the predictors.
# The paper gives its errors in standard deviations (SD) of the target, so we show both units. A
# smoothed curve hardly moves in a day, which makes persistence all but perfect on the slow parts.
# At `standard` effort, these three test half as many stretches.


# %% tags=["hide-cell", "aside"]
def part_of_temperature(scale, trailing=False):
    return lambda data: split_up(data["tmean"], trailing).side_by_side()[f"tmean_{scale}"][y.index]


def one_scale(scale):
    def features(data):
        return getattr(split_up(weather(data)), scale)

    fewer = walk.at_most(chapter.by_effort(quick=folds, standard=folds // 2, paper=folds), y.index)
    return run(features, target=part_of_temperature(scale), split=fewer, hindsight=True)


by_scale = {scale: one_scale(scale) for scale in ("long_term", "seasonal", "short_term")}
published = {"raw": raw, **by_scale, "additive": additive}

# %% tags=["hide-cell", "aside"]
scores = {}
for name, result in published.items():
    table = result.scores()[["mae", "rmse", "r2"]]
    in_sd = table[["mae", "rmse"]] / sd.get(result.target, y.std())
    scores[name] = table.join([in_sd.add_suffix("_sd"), chapter.paper("r2", name)])
chapter.table(pd.concat(scores, names=["experiment"]), "published_scores")

# %% tags=["hide-cell", "aside"]
diagnostics.tested_days({name: each.predictions for name, each in published.items()}, list(models))
best = {name: scores[name]["r2"][list(models)].max() for name in scores}
best = ", ".join(f"{name_of(name)} {value:z.2f}" for name, value in best.items())
chapter.figure("series", f"The tested days, set end to end. The best model's R²: {best}.")

# %% [markdown]
# ### What do the models lean on?
#
# A linear model's weights are its standardised coefficients, which have a sign. A tree model's
# are importances, which are positive and add up to 1. Both are averaged over the folds. Where the
# linear models disagree, correlated predictors are trading weight.

# %% tags=["hide-cell", "aside"]
leaning = {name: mean_weights(result.found) for name, result in published.items()}
sizes = leaning.pop("additive").abs()
if sizes.empty:
    chapter.empty("None of these models has coefficients or importances.")
else:
    predictors.weights(leaning)
    heaviest = name_of(leaning["raw"].abs().mean(axis=1).idxmax())
    chapter.figure("weights", f"Weights in four experiments. In raw, {heaviest} weighs most.")

# %% [markdown]
# For `additive`, the paper adds up the weights by predictor, variable and time scale; seasonal
# sunshine led. It also averages them by model, but a tree model's importances average the same
# whatever it has learned. We show in its place how much each model puts on its heaviest predictor.

# %% tags=["hide-cell", "aside"]
if not sizes.empty:
    shares = (sizes / sizes.sum()).droplevel(0, axis=1)
    share = shares.mean(axis=1)
    names = share.index.str.extract("(.+)_(long_term|seasonal|short_term)")
    views = {"By predictor": share.nlargest(7), "On each model's heaviest": shares.max()}
    views["By variable"] = share.groupby(names[0].to_numpy()).sum()
    views["By time scale"] = share.groupby(names[1].to_numpy()).sum()
    _, axes = plt.subplots(2, 2, figsize=(8, 5))
    for ax, (title, values) in zip(axes.flat, views.items(), strict=True):
        figures.importance_bars(values, "Share of the weight", ax=ax).set_title(title)
        ax.set_xlim(0, 1.35 * values.max())
    chapter.figure("importances", f"{label(share.idxmax())} has {share.max():.0%} of the weight.")

# %% [markdown]
# ### Special models for the short-term part
#
# The fast part was the paper's hardest, so it tried eight more models, of which it gives few
# details. In our version, AutoReg (least squares on lags), exponential smoothing and one LSTM read
# the last 14 days of the part itself. The multivariate LSTM adds the predictors' last 14 days.
# The other four read the same day's predictors: PLS, harmonic regression (which adds three annual
# waves), SVR, and the average of ridge, SVR and a forest. A missing lag counts as 0, an ordinary
# day. Smoothing that finds nothing to smooth is persistence under another name.


# %% tags=["hide-cell", "aside"]
def only(pattern):
    return make_column_transformer(("passthrough", make_column_selector(pattern)))


own, past, today, waves = "^tmean_lag", "_lag", "_today$", "_today$|_sin$|_cos$"
forest = RandomForestRegressor(trees, max_features=1 / 3, random_state=0)
svr = Thinned(SVR(), max_rows=chapter.by_effort(quick=500, standard=5000, paper=5000))
voting = VotingRegressor([("ridge", Ridge()), ("svr", svr), ("forest", forest)])
special = {
    "autoreg": standardised(only(own), LinearRegression()),
    "exponential_smoothing": make_pipeline(only(own), ExponentialSmoothing()),
    "pls": standardised(only(today), PLSRegression(min(2, study.shape[1] - 1))),
    "harmonic": standardised(only(waves), LinearRegression()),
    "svr": standardised(only(today), svr),
    "voting": standardised(only(today), voting),
}

# %% tags=["hide-cell", "aside"]
if effort == "quick":
    say("The two LSTMs are left out at quick effort.")
elif torch_is_installed():
    network = LSTM(steps=14, epochs=15)  # much longer, and it learns its training days by heart
    special["lstm"] = make_pipeline(only(own), network)
    special["lstm_multivariate"] = make_pipeline(only(past), network)
else:
    say(f"To add the two LSTMs, {HOW_TO_INSTALL}.")

# %% [markdown]
# These models are fitted once and tested on all the test years. The centred part's own lags hold
# the future (exercise 3), so we repeat the study on the trailing part. That is another target, with
# some of the seasons left in it, so R² is no guide. The second table gives the share of
# persistence's RMSE that each model removes on each. Expect it to fall for a model that reads no
# lags. Watch AutoReg's lead over damped persistence: what it keeps on the trailing part owes
# nothing to the future.


# %% tags=["hide-cell", "aside"]
def short_term_study(trailing):
    def features(data):
        quick_part = split_up(weather(data).join(data["tmean"]), trailing).short_term
        earlier = lags(quick_part, range(1, 15)).fillna(0)
        same_day = quick_part.drop(columns="tmean").add_suffix("_today")
        return same_day.join([earlier, calendar_terms(data.index, 3)])

    target, once = part_of_temperature("short_term", trailing), Holdout(walk.test_start)
    return run(features, special, target=target, split=once, hindsight=not trailing, inspect=None)


# %% tags=["hide-cell", "aside"]
short_term_special, short_term_trailing = short_term_study(False), short_term_study(True)
chapter.summary(short_term_special, "short_term_special", chapter.paper("r2", "short_term_special"))
versions = {"Skill, centred": short_term_special, "Skill, trailing": short_term_trailing}
skills = {name: skill(each.predictions, "persistence", "rmse") for name, each in versions.items()}
chapter.table(pd.DataFrame(skills).drop("persistence"), "short_term_trailing")

# %% tags=["hide-cell", "aside"]
chapter.keep(
    **by_scale,
    date_stamp=date_stamp,
    short_term_special=short_term_special,
    short_term_trailing=short_term_trailing,
)

# %% [markdown]
# ### Residuals and intervals
#
# Textbook intervals assume that errors are independent, of one variance and normal. The paper
# tests all three, and reports that none holds. Durbin–Watson is 2 for independent errors and less
# when they persist. A small Breusch–Pagan p says that their variance depends on the predictors, and
# a small Shapiro–Wilk p that they are not normal. Both tests assume independence too, so take their
# p-values as rough.

# %% tags=["hide-cell", "aside"]
tests = {}
for name, features in {"raw": weather, "additive": centred}.items():
    table = diagnose(published[name].predictions, features(data)).loc[list(models)]
    tests[name] = table.join(chapter.paper("durbin_watson", name))
chapter.table(pd.concat(tests, names=["experiment"]), "residual_tests")

# %% [markdown]
# Look for a bend or a funnel in (a), a long tail in (b), ends that leave the line in (c) and waves
# in (d).

# %% tags=["hide-cell", "aside"]
shown = next(iter(models))
for name in tests:
    diagnostics.residual_panels(published[name].predictions, shown)
    plt.suptitle(f"{label(shown)} in {name}")
    rmse = published[name].scores().loc[shown, "rmse"]
    chapter.figure(f"residuals_{name}", f"Residuals in {name}, whose RMSE is {rmse:.1f} °C.")

# %% [markdown]
# The paper gives intervals for its linear models, and leaves the trees to future work because of
# the cost. But a walk-forward test has already produced what is needed: a stream of honest errors.
# A **conformal** interval takes its width from the errors seen up to the day before, so the first
# thirty or so test days have none, and the trees are scored on fewer rows. Like the textbook one,
# ours takes no account of the season. The aim is 95%. Any band can cover that if it is wide enough,
# so read the width beside the coverage. The "practical uncertainty" in the paper's tables is half
# the width.

# %% tags=["hide-cell", "aside"]
banded, covered = {}, {}
for name in tests:
    rows = published[name].predictions.query("model in @models")
    banded[name] = rows.fillna(conformal(rows, level=0.95, seasonal=False))
    table = coverage(banded[name])
    table["width_sd"] = table["width"] / y.std()
    covered[name] = table.join([chapter.paper("coverage", name), chapter.paper("width_sd", name)])
chapter.table(pd.concat(covered, names=["experiment"]), "intervals", digits=3)

# %% tags=["hide-cell", "aside"]
latest = banded["additive"][banded["additive"]["date"].isin(additive.test_days[-365:])]
figures.legend_above(diagnostics.interval_band(latest, lead))
share_inside = covered["additive"].loc[lead, "coverage"]
chapter.figure("intervals", f"The intervals of {name_of(lead)} hold {share_inside:.0%} of days.")

# %% [markdown]
# ## Exercises

# %% [markdown] tags=["exercise"]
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


# %% tags=["marking", "remove-cell"]
def wrong_trusting_the_shift():
    """That trusts the shift. A lag of one day takes only one day off a centred window."""
    return -1


def wrong_no_shift():
    """That is the filter's own reach. The shift takes one day off it."""
    return 42


def right_by_arithmetic():
    return 3 * (29 // 2) - 1


# %% [markdown] tags=["exercise"]
# ### 2. Give the line a calendar
#
# Write a function of `data` that joins `calendar_terms(data.index, 3)` to `weather(data)`, with no
# filter. Pass it to `run` with the models `{"line": LinearRegression()}`, and put that model's MAE
# in `mae_with_calendar`. How does it compare with the linear models in `additive`?

# %% tags=["solution", "hide-cell"] answer="mae_with_calendar"
line = {"line": LinearRegression()}
dated = run(lambda data: weather(data).join(calendar_terms(data.index, 3)), line)
mae_with_calendar = dated.scores().loc["line", "mae"]
say(
    f"The MAE is {mae_with_calendar:.2f} °C, with no filter and no hindsight. The best model in "
    f"`additive` has {mae['additive'][additive.best()]:.2f} °C."
)


# %% tags=["marking", "remove-cell"]
def wrong_one_wave():
    """That is with one annual wave. Ask `calendar_terms` for three."""
    return run(lambda data: weather(data).join(calendar_terms(data.index)), line).scores().mae.line


def wrong_calendar_alone():
    """That is the calendar alone. Join it to the weather, and read the row of your own model."""
    return dated.scores().loc["calendar", "mae"]


def right_scaled():
    scaled = {"line": standardised(LinearRegression())}
    return run(lambda d: calendar_terms(d.index, 3).join(weather(d)), scaled).scores().mae.line


# %% [markdown] tags=["exercise"]
# ### 3. Forecast pure noise
#
# Shuffle the days with `y.sample(frac=1, random_state=0).set_axis(y.index)`, so that the past says
# nothing about the future. Take `split_up(...).short_term["tmean"]` of that, and drop its missing
# days. Fit `LinearRegression()` on its lags 1 to 14, with missing lags as 0, and put the R² that
# the model's `score` gives on those same days in `shuffled_r2`. What should it have been?

# %% tags=["solution", "hide-cell"] answer="shuffled_r2"
noise = split_up(y.sample(frac=1, random_state=0).set_axis(y.index)).short_term["tmean"].dropna()
earlier = lags(noise, range(1, 15)).fillna(0)
shuffled_r2 = LinearRegression().fit(earlier, noise).score(earlier, noise)
say(
    f"R² is {shuffled_r2:.3f}, where lags of noise should explain about 0. Today's value was "
    "averaged into the baseline of the days before it, so their short-term parts bear its trace."
)


# %% tags=["marking", "remove-cell"]
def wrong_shuffled_last():
    """You shuffled after filtering, which destroys the trace that the filter leaves."""
    part = split_up(y).short_term["tmean"].sample(frac=1, random_state=0).set_axis(y.index).dropna()
    before = lags(part, range(1, 15)).fillna(0)
    return LinearRegression().fit(before, part).score(before, part)


def right_by_correlation():
    return np.corrcoef(LinearRegression().fit(earlier, noise).predict(earlier), noise)[0, 1] ** 2


# %% [markdown]
# ## Take-aways
#
# - A walk-forward split protects the rows, not what was done to the columns beforehand. Check
#   what each predictor reads, then measure whether it mattered: a leak need not raise a score.
# - Smoothed weather can act as a calendar, or as a date stamp. Before crediting a decomposition,
#   score the calendar itself, and persistence, on the same days.
# - State the refit step: it is part of the recipe. To save time, test fewer folds.
# - Keep a test's errors: they give any model an interval almost for free.
#
# ## Methods for this run

# %% tags=["hide-cell", "aside"]
chapter.table(pd.concat([additive.settings, short_term_special.settings]), "models")

# %% tags=["remove-input", "aside"]
chapter.settings(
    {
        "Filters (window, passes)": (f"{slow} and {fast}, centred", "(365, 3); no other is stated"),
        "Days between refits": (step, "not stated"),
        "Stretches tested": ("all" if walk.every == 1 else f"1 in {walk.every}", "not stated"),
    }
)
chapter.methods(
    f"Following Al-Saeedi et al. (2025), daily mean temperature from {period.start:%Y-%m-%d} to "
    f"{period.end:%Y-%m-%d} was estimated from the same day's {listing(raw.features)}, each split "
    f"into three time scales by centred KZ{slow} and KZ{fast} filters. The models "
    f"({listing(models)}) were fitted to the raw predictors, to each scale and to all scales "
    f"together, in an expanding walk-forward test with a refit every {step} days, on "
    f"{len(additive.test_days):,} days from {walk.test_start}. The short-term part was also "
    f"modelled by {listing(special)}, each fitted once. The test was repeated with trailing "
    "filters, and a day ahead with the last temperature and annual harmonics added. Models were "
    "compared with persistence, damped persistence, climatology and the harmonics on the same "
    "days, by Diebold–Mariano tests of absolute error with Holm's correction."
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
