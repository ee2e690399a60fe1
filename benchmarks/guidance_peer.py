"""mlforecast with the same guidance. Run it with the Python of ``peers.txt``.

    python benchmarks/guidance_peer.py OBSERVED GUIDANCE TARGET HORIZON SINCE

It prints the forecasts of a ridge and of LightGBM, refitted each month on all that was known. They
learn the model's error, from its lags and running means, every column of guidance, the forecast
change and the season.
"""

import sys

import numpy as np
import pandas as pd
from lightgbm import LGBMRegressor
from mlforecast import MLForecast
from mlforecast.lag_transforms import ExponentiallyWeightedMean
from sklearn.impute import SimpleImputer
from sklearn.linear_model import RidgeCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

observed, guidance, target, horizon, since = sys.argv[1:]
lead = int(horizon)
y = pd.read_csv(observed, index_col=0, parse_dates=True).filter(like=target).iloc[:, 0].asfreq("D")
rows = pd.read_csv(guidance, index_col="date", parse_dates=True).query("horizon == @lead")
rows = rows.drop(columns="horizon").join(y.rename("observed")).dropna(subset=[target, "observed"])
angle = 2 * np.pi * rows.index.dayofyear / 365.25
rows = rows.assign(change=rows[target] - y.shift(lead), sin=np.sin(angle), cos=np.cos(angle))
rows = rows.assign(unique_id=0, ds=np.arange(len(rows)), y=rows.pop("observed") - rows[target])

ridge = make_pipeline(SimpleImputer(), StandardScaler(), RidgeCV(np.logspace(-1, 4, 11)))
trees = LGBMRegressor(
    n_estimators=200, learning_rate=0.03, num_leaves=15, extra_trees=True, n_jobs=1, verbose=-1
)
peer = MLForecast(
    {"mlforecast_ridge": ridge, "mlforecast_lightgbm": trees},
    freq=1,
    lags=[lead, lead + 1],
    lag_transforms={lead: [ExponentiallyWeightedMean(weight) for weight in (0.05, 0.25)]},
)
table = peer.preprocess(rows.reset_index(drop=True), static_features=[], dropna=False)
X, error = table[peer.ts.features_order_].set_axis(rows.index), rows["y"]
months = []
for _, month in X.loc[since:].groupby(X.loc[since:].index.to_period("M")):
    known = X.index <= month.index[0] - pd.Timedelta(days=lead)
    peer.fit_models(X[known], error[known].to_numpy())
    values = {name: month[target] + model.predict(month) for name, model in peer.models_.items()}
    months.append(pd.DataFrame(values))
print(pd.concat(months).to_csv())
