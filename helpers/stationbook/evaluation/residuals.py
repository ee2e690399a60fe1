"""The classical tests of a regression's errors."""

import pandas as pd
from scipy import stats

from stationbook.errors import InputError
from stationbook.evaluation.scores import varying
from stationbook.features.lags import step_of

SHAPIRO_LIMIT = 5000  # SciPy's p-value is not accurate for more values


def diagnose(predictions: pd.DataFrame, X: pd.DataFrame) -> pd.DataFrame:
    """Test each model's residuals (observed less predicted), in order of date.

    Parameters
    ----------
    predictions : pandas.DataFrame
        One experiment of a backtest, in which each date is predicted once.
    X : pandas.DataFrame
        The predictors that the residuals' variance might depend on, complete on those dates.

    Returns
    -------
    pandas.DataFrame
        By model: ``residual_mean``; ``durbin_watson`` (2 without autocorrelation, less when
        errors persist; of neighbouring dates only); ``breusch_pagan_p_value`` (constant variance,
        in Koenker's form); and ``shapiro_wilk_p_value`` (normality, of the latest 5,000).
    """
    from statsmodels.stats.diagnostic import het_breuschpagan

    if varying(predictions) or predictions.duplicated(["model", "date"]).any():
        raise InputError("Diagnose one experiment at a time, with each date predicted once.")
    table = {}
    for name, rows in predictions.groupby("model", sort=False, observed=True):
        dated = rows.set_index("date").sort_index()
        residual = (dated["observed"] - dated["predicted"]).dropna()
        exog = X.reindex(residual.index)
        if exog.isna().any(axis=None):
            raise InputError("The predictors must be complete on the dates that were predicted.")
        exog = exog.loc[:, exog.nunique() > 1].assign(constant=1.0)
        table[name] = {
            "residual_mean": residual.mean(),
            "durbin_watson": _durbin_watson(residual, step_of(X.index)),
            "breusch_pagan_p_value": het_breuschpagan(residual, exog)[1]
            if exog.shape[1] > 1
            else 1.0,
            "shapiro_wilk_p_value": stats.shapiro(residual.iloc[-SHAPIRO_LIMIT:]).pvalue,
        }
    return pd.DataFrame(table).T.rename_axis("model")


def _durbin_watson(residual: pd.Series, step: pd.DateOffset) -> float:
    """The usual statistic, but for pairs on either side of a gap, which would look independent."""
    changes = residual.asfreq(step).diff()
    return (len(residual) - 1) * (changes**2).mean() / (residual**2).sum()
