# %% [markdown]
# # Is this computer ready?
#
# Choose **Run → Run All Cells**. Within a minute you should see a figure and the word **Ready**.
# If you see an error instead, show it to your instructor. Nothing here needs a network.

# %%
from sklearn.linear_model import Ridge
from statsmodels.tsa.stattools import acf
from xgboost import XGBRegressor

import stationbook
from stationbook.display import figures, style
from stationbook.display.words import say
from stationbook.evaluation.backtest import backtest
from stationbook.evaluation.scores import score
from stationbook.evaluation.splits import Holdout
from stationbook.features.lags import lags

data = stationbook.load("busan").data
y = data.filter(["tmean", "tmax", "tmin"]).iloc[:, 0]
models = {"ridge": Ridge(), "xgboost": XGBRegressor(n_estimators=20)}
split = Holdout(y.dropna().index[y.count() * 3 // 4])
predictions = backtest(models, lags(y, [1, 2]), y, split=split, horizon=1)

# %%
style.use()
figures.score_bars(score(predictions))

# %%
memory = acf(y, nlags=1, missing="conservative")[1]
say(f"**Ready.** Two models ran, and each value correlates with the next at {memory:.2f}.")

# %% [markdown]
# ## Where next
#
# Open a chapter and run it from the top. It runs to the end before you have solved anything.
