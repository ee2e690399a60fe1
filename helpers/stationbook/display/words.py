"""Names for ids, and sentences worded from results."""

import re
import string
from collections.abc import Iterable
from typing import Any

import pandas as pd
from IPython.display import Markdown, display

from stationbook.errors import all_of
from stationbook.stations.variables import VARIABLES

# Only ids that do not read well with their underscores made spaces.
NAMES = {
    "calendar": "calendar alone",
    "magnus": "Magnus formula",
    "linear": "linear regression",
    "seasonal_linear": "linear with seasons",
    "huber": "Huber",
    "pls": "PLS",
    "svr": "SVR",
    "knn": "KNN",
    "tree": "decision tree",
    "xgboost": "XGBoost",
    "mlp": "MLP",
    "arima": "ARIMA",
    "m5p": "M5P",
    "lstm": "LSTM",
    "lstm_multivariate": "multivariate LSTM",
    "autoreg": "AutoReg",
    "harmonic": "harmonic regression",
    "voting": "voting ensemble",
    "short_term": "short-term",
    "long_term": "long-term",
    "precipitation_max": "wettest day",
    "non_thermal": "non-thermal",
    "no_precipitation_total": "non-thermal, no rain total",
    "rolling_full": "rolling, full",
    "rolling_non_thermal": "rolling, non-thermal",
}
METRICS = {
    "mae": "MAE (°C)",
    "rmse": "RMSE (°C)",
    "r2": "R²",
    "bias": "Bias (°C)",
    "n": "Rows",
    "p_value": "p-value",
    "backtest_mae": "Backtest MAE (°C)",
    "mae_sd": "MAE (SD)",
    "rmse_sd": "RMSE (SD)",
    "mse": "MSE (°C²)",
    "nse": "NSE",
    "d": "Willmott's d",
    "rae": "RAE (%)",
    "rrse": "RRSE (%)",
    "r": "r",
    "r_squared": "r²",
    "theil_u": "Theil's U",
    "adjusted_r2": "Adjusted R²",
    "aic": "AIC",
    "sbc": "SBC",
    "pc": "PC",
    "z": "z",
    "vif": "VIF",
    "residual_mean": "Residual mean (°C)",
    "durbin_watson": "Durbin–Watson",
    "breusch_pagan_p_value": "Breusch–Pagan p",
    "shapiro_wilk_p_value": "Shapiro–Wilk p",
    "width": "Mean width (°C)",
    "width_sd": "Mean width (SD)",
    "half_width": "Half-width (°C)",
}
LEVEL = 0.05


class Words(str):
    """Plain text, which a notebook shows as prose."""

    def _repr_markdown_(self) -> str:
        return "\n\n".join(map(as_text, self.split("\n\n")))


def say(text: str) -> None:
    """Show Markdown as a cell's output. Put anything that a user wrote through ``as_text``."""
    display(text if isinstance(text, Words) else Markdown(text))


def as_text(text: Any, links: bool = False) -> str:
    """Markdown that shows ``text`` just as it is; ``links`` keeps plain web addresses live."""
    address = r"https://[\w./-]*[\w/]|" if links else ""
    return re.sub(
        f"{address}[{re.escape(string.punctuation)}]",
        lambda found: f"<{found[0]}>" if len(found[0]) > 1 else f"\\{found[0]}",
        " ".join(str(text).split()),
    )


def name_of(key: str) -> str:
    """A model, variable or predictor as it is written inside a sentence."""
    key = str(key)
    if lagged := re.fullmatch(r"(.+)_lag(\d+)", key):
        return f"{name_of(lagged[1])}, lag {lagged[2]}"
    if wave := re.fullmatch(r"(.+)_(sin|cos)", key):
        return f"{name_of(wave[1])} ({'sine' if wave[2] == 'sin' else 'cosine'})"
    if part := re.fullmatch(r"(.+)_(long_term|seasonal|short_term)", key):
        return f"{name_of(part[1])}, {name_of(part[2])}"
    if key in VARIABLES:
        return VARIABLES[key].label.lower()
    return NAMES.get(key, key.replace("_", " ") if key.islower() else key)


def label(key: Any) -> Any:
    """An id as a heading or tick label. Anything that is not an id is returned as it is."""
    if not (isinstance(key, str) and re.fullmatch(r"[a-z][a-z0-9_]*", key)):
        return key
    if key.startswith("paper_"):
        return f"Paper's {label(key.removeprefix('paper_'))}"
    return METRICS.get(key, title_of(key))


def title_of(model: Any) -> str:
    """A model's name at the start of a line. One called "d" or "n" is no metric."""
    name = name_of(model)
    return name[:1].upper() + name[1:] if str(model).islower() else name


def with_unit(variable: str) -> str:
    """An axis label such as ``Mean temperature (°C)``."""
    known = VARIABLES.get(variable)
    return f"{known.label} ({known.unit})" if known else label(variable)


def listing(keys: Iterable[str], none: str = "none") -> str:
    """Ids as ``a, b and c``."""
    return all_of([name_of(key) for key in keys]) or none


def p_text(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {p:.3f}"


def is_clear(comparison: pd.DataFrame) -> pd.Series:
    """For each row of ``compare``: do the test and the interval both rule out no difference?"""
    return (comparison["p_value"] < LEVEL) & (comparison["lower"] * comparison["upper"] > 0)


def verdict(comparison: pd.DataFrame, model: str, reference: str, metric: str = "MAE") -> str:
    """A sentence on one row of ``compare``, which can come out either way."""
    gap, low, high, p = comparison.loc[model, ["difference", "lower", "upper", "p_value"]]
    digits = 2 if min(abs(gap), high - low) >= 0.03 else 3
    evidence = f"95% interval {low:+z.{digits}f} to {high:+z.{digits}f} °C, {p_text(p)}"
    ours, theirs = label(model), name_of(reference)
    if not is_clear(comparison)[model]:
        split = " The test and the interval disagree, and we ask for both."
        return (
            f"{ours} and {theirs} cannot be told apart: their {metric}s differ by "
            f"{gap:+z.{digits}f} °C ({evidence}).{split * bool(p < LEVEL or low * high > 0)}"
        )
    return (
        f"{ours} is {'better' if gap < 0 else 'worse'} than {theirs} by more than chance would "
        f"explain: the difference in {metric} is {gap:+z.{digits}f} °C ({evidence})."
    )
