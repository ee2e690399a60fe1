"""Is this difference real? Tests and intervals that allow for errors that come in spells."""

from typing import Literal, NamedTuple

import numpy as np
import pandas as pd
from scipy import fft, stats

from stationbook.errors import InputError
from stationbook.evaluation.scores import tidy, varying

Metric = Literal["mae", "rmse"]
FEWEST_DATES = 10


class DieboldMariano(NamedTuple):
    """A negative ``statistic`` favours the model; ``p_value`` is two-sided."""

    statistic: float
    p_value: float


def losses(predictions: pd.DataFrame, metric: Metric = "mae") -> pd.DataFrame:
    """Absolute (``"mae"``) or squared (``"rmse"``) errors: a column a model, on shared dates."""
    names, predictions = predictions["model"].unique(), tidy(predictions)
    if mixed := varying(predictions):
        raise InputError(f"Compare one {mixed[0]} at a time: this table holds several.")
    if predictions.duplicated(["model", "date"]).any():
        raise InputError(
            "A date is predicted more than once, as in repeated folds. Those errors are not "
            "separate evidence, so no test is made on them."
        )
    error = (predictions["predicted"] - predictions["observed"]).abs()
    rows = predictions.assign(loss=error ** {"mae": 1, "rmse": 2}[metric])
    wide = rows.pivot(index="date", columns="model", values="loss").reindex(columns=names).dropna()
    if len(wide) < FEWEST_DATES:
        raise InputError(f"A comparison needs {FEWEST_DATES} shared dates; there are {len(wide)}.")
    return wide.rename_axis(columns="model")


def diebold_mariano(
    predictions: pd.DataFrame, model: str, reference: str, metric: Metric = "mae"
) -> DieboldMariano:
    """Test whether two models have the same expected loss.

    The variance of the mean loss difference comes from its ``0.4 n^(2/3)`` slowest cosine waves
    (fewer at long horizons), and the statistic is read against Student's t with that many
    degrees of freedom. This holds its level under autocorrelation better than a normal table.

    References
    ----------
    Diebold and Mariano (1995), doi:10.1080/07350015.1995.10524599.
    Lazarus, Lewis, Stock and Watson (2018), doi:10.1080/07350015.2018.1506926.
    """
    _require(predictions, model, reference)
    loss = losses(predictions[predictions["model"].isin([model, reference])], metric)
    return _equal_loss(loss[model] - loss[reference], _horizon(predictions))


def _horizon(predictions: pd.DataFrame) -> int:
    return int(predictions["horizon"].fillna(1).max()) if "horizon" in predictions else 1


def _slow_waves(values: pd.Series, horizon: int) -> np.ndarray:
    """Amplitudes whose mean square is the variance of the mean of ``values``."""
    n = len(values)
    waves = max(2, int(min(0.4 * n ** (2 / 3), n / (4 * max(horizon, 1)))))
    return fft.dct(values.to_numpy(), norm="ortho")[1 : waves + 1] / np.sqrt(n)


def _equal_loss(difference: pd.Series, horizon: int) -> DieboldMariano:
    if np.allclose(difference, 0, atol=1e-9):
        return DieboldMariano(0.0, 1.0)
    waves = _slow_waves(difference, horizon)
    statistic = float(difference.mean() / np.sqrt(max(np.mean(waves**2), 1e-300)))
    return DieboldMariano(statistic, float(2 * stats.t.sf(abs(statistic), len(waves))))


def skill_test(loss: pd.Series, reference: pd.Series, horizon: int) -> dict[str, float]:
    """The ``skill`` of one series of losses against another, its 95% interval and ``p_value``.

    The interval (``lower``, ``upper``) is Fieller's: every skill that the Diebold-Mariano test
    would not reject. So it leaves out zero exactly when the p-value is below 0.05.
    """
    found = dict.fromkeys(["skill", "lower", "upper"], np.nan)
    ours, theirs = loss.mean(), reference.mean()
    if theirs > 1e-9:
        u, v = _slow_waves(loss, horizon), _slow_waves(reference, horizon)
        limit = stats.t.ppf(0.975, len(u)) ** 2
        # Solve for r, the ratio of the errors: (ours - r theirs)² = limit × mean((u - r v)²).
        a = theirs**2 - limit * np.mean(v * v)
        b = ours * theirs - limit * np.mean(u * v)
        c = ours**2 - limit * np.mean(u * u)
        root = np.sqrt(max(b * b - a * c, 0))
        low, high = ((b - root) / a, (b + root) / a) if a > 0 else (0, np.inf)
        found = {"skill": 1 - ours / theirs, "lower": 1 - high, "upper": 1 - max(low, 0)}
    return found | {"p_value": _equal_loss(loss - reference, horizon).p_value}


def block_bootstrap(
    values: pd.DataFrame, *, block: int | None = None, resamples: int = 2000, seed: int = 0
) -> pd.DataFrame:
    """The mean of each column in each of many resampled records, one a row.

    A resample is made of runs of ``block`` rows (by default the square root of their number),
    wrapped round the end. All columns share the draws, so what links them is kept. Missing
    values are left out of a mean.
    """
    n = len(values)
    block = min(block or int(np.ceil(np.sqrt(n))), n)
    wrapped = pd.concat([values, values.iloc[: block - 1]]).rolling(block, min_periods=0)
    starts = np.random.default_rng(seed).integers(n, size=(-(-n // block), resamples))
    totals, counts = (
        sum(per_block[start] for start in starts)
        for per_block in (x.to_numpy()[block - 1 :] for x in (wrapped.sum(), wrapped.count()))
    )
    return pd.DataFrame(totals, columns=values.columns) / counts


def compare(predictions: pd.DataFrame, reference: str, metric: Metric = "mae") -> pd.DataFrame:
    """Each model against ``reference``, on the dates that all share.

    Returns
    -------
    pandas.DataFrame
        By model: the ``difference`` in ``metric`` (negative where the model is better), its 95%
        block-bootstrap interval (``lower``, ``upper``), and the Diebold-Mariano ``p_value``.
    """
    _require(predictions, reference)
    loss = losses(predictions, metric)
    power = {"mae": 1, "rmse": 0.5}[metric]
    errors, draws = loss.mean() ** power, block_bootstrap(loss) ** power
    gaps = draws.sub(draws[reference], axis=0)
    tests = [_equal_loss(loss[name] - loss[reference], _horizon(predictions)) for name in loss]
    return pd.DataFrame(
        {
            "difference": errors - errors[reference],
            "lower": gaps.quantile(0.025),
            "upper": gaps.quantile(0.975),
            "p_value": [test.p_value for test in tests],
        }
    ).drop(reference)


def _require(predictions: pd.DataFrame, *names: str) -> None:
    present = list(predictions["model"].unique())
    for name in names:
        if name not in present:
            raise InputError(
                f"The table has no model {name!r}; it has {', '.join(map(str, present))}."
            )
