"""A grid search that gives ``GridSearchCV``'s answer without repeating its work."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from copy import deepcopy
from functools import partial
from hashlib import sha256
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.stats import rankdata
from sklearn import clone
from sklearn.base import BaseEstimator, MetaEstimatorMixin, RegressorMixin
from sklearn.model_selection import ParameterGrid, check_cv
from sklearn.utils import Tags, check_array, column_or_1d, get_tags, indexable
from sklearn.utils.validation import check_is_fitted, check_memory, validate_data

from stationbook.errors import InputError
from stationbook.evaluation.candidates import Settings, predict_candidates, with_settings
from stationbook.evaluation.own_code import can_travel, digest
from stationbook.evaluation.splits import Gapped, RollingOrigin, WalkForward
from stationbook.evaluation.tasks import run_tasks

SCORINGS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "neg_root_mean_squared_error": lambda error: -np.sqrt(np.mean(error**2, axis=1)),
    "neg_mean_squared_error": lambda error: -np.mean(error**2, axis=1),
    "neg_mean_absolute_error": lambda error: -np.mean(np.abs(error), axis=1),
}


class Tuned(MetaEstimatorMixin, RegressorMixin, BaseEstimator):
    """A regressor that picks its own settings by cross-validation, then refits on all its rows.

    It picks and predicts as ``GridSearchCV`` does over
    ``TransformedTargetRegressor(make_pipeline(transformer, estimator), target_transformer)``,
    but transforms once a split, and fits once for all sizes of an ensemble or penalties of a ridge.

    Parameters
    ----------
    estimator : regressor
        Give the bare model and leave the preparation to ``transformer``: a pipeline works too,
        but is fitted whole for every candidate.
    param_grid : dict or list of dict
        The values to try for each of the estimator's settings, as in ``GridSearchCV``. A value
        that is not in a list is taken as it is, so ``list(ParameterSampler(...))`` will do.
        A lone candidate is not cross-validated.
    cv : int, splitter or list of (train, test)
        ``Holdout`` holds back one period, and ``InSample`` scores on the training rows. With
        ``RollingOrigin`` or ``WalkForward``, each fold of a backtest reuses the splits that it
        shares with the fold before.
    scoring : str
        ``"neg_root_mean_squared_error"``, ``"neg_mean_squared_error"`` or
        ``"neg_mean_absolute_error"``, in the target's own unit. The first of equals wins.
    transformer : transformer, optional
        Prepares the predictors, such as a pipeline that imputes and scales.
    target_transformer : transformer, optional
        Scales the target for fitting; predictions are scaled back.
    memory : str, optional
        A folder in which each split's scores are kept, so that a search that was stopped goes on
        from there. A change to your own code is noticed; empty it when a library changes.
    n_jobs : int
        Worker processes for the splits, as in joblib.

    Attributes
    ----------
    best_params_ : dict
    best_index_ : int
        The winner's position in ``cv_results_``.
    best_estimator_ : regressor
        The winner, fitted on the transformed rows.
    cv_results_ : dict
        By candidate: ``params``, ``split<k>_test_score``, ``mean_test_score`` and
        ``rank_test_score``.
    transformer_ : transformer or None
        Fitted on all the rows.
    target_transformer_ : transformer or None
        Likewise.

    Examples
    --------
    >>> model = Tuned(Ridge(), {"alpha": [0.1, 1, 10]}, transformer=StandardScaler())
    >>> model.fit(X, y).best_params_
    """

    def __init__(
        self,
        estimator: Any,
        param_grid: Mapping[str, Any] | Sequence[Mapping[str, Any]],
        *,
        cv: Any = 5,
        scoring: str = "neg_root_mean_squared_error",
        transformer: Any = None,
        target_transformer: Any = None,
        memory: str | None = None,
        n_jobs: int = -1,
    ) -> None:
        self.estimator = estimator
        self.param_grid = param_grid
        self.cv = cv
        self.scoring = scoring
        self.transformer = transformer
        self.target_transformer = target_transformer
        self.memory = memory
        self.n_jobs = n_jobs

    @property
    def folds_share_work(self) -> bool:
        """Whether a later fold of a backtest can reuse the inner splits of an earlier one."""
        cv = self.cv.splitter if isinstance(self.cv, Gapped) else self.cv
        return isinstance(cv, RollingOrigin | WalkForward)

    def fit(self, X: Any, y: Any, seen: dict[str, np.ndarray] | None = None) -> Self:
        """Search, then refit. ``seen`` carries scored splits between the folds of one backtest."""
        if self.scoring not in SCORINGS:
            raise InputError(f"scoring must be one of {', '.join(SCORINGS)}, not {self.scoring!r}.")
        X, y = validate_data(self, X, y, skip_check_array=True)
        X, y = indexable(_rows(X), check_array(column_or_1d(y, warn=True), ensure_2d=False))
        y = y.astype(float)
        candidates = _candidates(self.param_grid)
        scores = self._search(candidates, X, y, seen) if len(candidates) > 1 else []
        mean = np.mean(scores, axis=0) if scores else np.full(1, np.nan)
        if scores and not np.isfinite(mean).any():
            raise InputError("No candidate has a finite score on every inner split.")
        rank = rankdata(np.where(np.isnan(mean), np.inf, -mean), method="min")
        self.cv_results_ = {
            "params": candidates,
            **{f"split{k}_test_score": score for k, score in enumerate(scores)},
            "mean_test_score": mean,
            "rank_test_score": rank,
        }
        self.best_index_ = int(rank.argmin())
        self.best_params_ = candidates[self.best_index_]
        self.transformer_ = clone(self.transformer, safe=False)
        self.target_transformer_ = clone(self.target_transformer, safe=False)
        self.best_estimator_ = with_settings(self.estimator, self.best_params_)
        self.best_estimator_.fit(*_prepare(self.transformer_, self.target_transformer_, X, y))
        return self

    def predict(self, X: Any) -> np.ndarray:
        check_is_fitted(self, "best_estimator_")
        predicted = self.best_estimator_.predict(_transform(self.transformer_, X))
        return _restore(self.target_transformer_, np.ravel(predicted))

    def _search(
        self, candidates: list[Settings], X: Any, y: np.ndarray, seen: dict[str, np.ndarray] | None
    ) -> list[np.ndarray]:
        """Every candidate's score on each split."""
        splits = list(check_cv(self.cv).split(X, y))
        recipe = (
            self.estimator,
            candidates,
            self.scoring,
            self.transformer,
            self.target_transformer,
        )
        if seen is None and self.memory is None:
            names = [str(number) for number in range(len(splits))]
        else:
            names = _split_names(X, y, splits, digest(recipe) if self.memory else "")
        scores = {} if seen is None else seen
        score = check_memory(self.memory).cache(_score, ignore=["recipe", "X", "y", "split"])
        tasks = [
            partial(score, name, recipe, X, y, split)
            for name, split in zip(names, splits, strict=True)
            if name not in scores
        ]
        scores.update(run_tasks(tasks, self.n_jobs if can_travel(recipe) else 1))
        return [scores[name] for name in names]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        if hasattr(
            first := self.estimator if self.transformer is None else self.transformer,
            "__sklearn_tags__",
        ):
            tags.input_tags = deepcopy(get_tags(first).input_tags)
        return tags


def _rows(X: Any) -> Any:
    """A frame keeps its dates and names; the estimator itself checks the values."""
    if isinstance(X, pd.DataFrame):
        return X
    return check_array(X, accept_sparse="csr", dtype=None, ensure_all_finite=False)


def _split_names(X: Any, y: np.ndarray, splits: list[Any], search: str) -> list[str]:
    """A digest of the search and of each split's own rows, whatever else the record holds."""
    table = pd.DataFrame(X)
    rows = np.column_stack([pd.util.hash_pandas_object(table), y.view(np.uint64)])
    stamp = digest(search, str((type(X), table.columns.tolist(), table.dtypes.tolist())))
    return [
        stamp + "".join(sha256(rows[part].tobytes()).hexdigest() for part in split)
        for split in splits
    ]


def _score(name: str, recipe: Any, X: Any, y: np.ndarray, split: Any) -> tuple[str, np.ndarray]:
    """Every candidate's score on one split, which is prepared once for them all."""
    estimator, candidates, scoring, *transformers = recipe
    (transformer, scaler), (train, test) = clone(transformers, safe=False), split
    rows = getattr(X, "iloc", X)
    prepared = _prepare(transformer, scaler, rows[train], y[train])
    predicted = predict_candidates(
        estimator, candidates, *prepared, _transform(transformer, rows[test])
    )
    return name, SCORINGS[scoring](_restore(scaler, predicted) - y[test])


def _prepare(transformer: Any, scaler: Any, X: Any, y: np.ndarray) -> tuple[Any, np.ndarray]:
    """Fit both transformers on these rows, and return the rows as the estimator takes them."""
    if scaler is not None:
        y = np.ravel(scaler.fit_transform(y[:, None]))
    return X if transformer is None else transformer.fit_transform(X, y), y


def _transform(transformer: Any, X: Any) -> Any:
    return X if transformer is None else transformer.transform(X)


def _restore(scaler: Any, predicted: np.ndarray) -> np.ndarray:
    if scaler is None:
        return predicted
    return np.reshape(scaler.inverse_transform(predicted.reshape(-1, 1)), predicted.shape)


def _candidates(grid: Mapping[str, Any] | Iterable[Mapping[str, Any]]) -> list[Settings]:
    def as_list(values: Any) -> Any:
        return values if isinstance(values, list | tuple | range | np.ndarray) else [values]

    grids = [grid] if isinstance(grid, Mapping) else list(grid)
    if not grids:
        raise InputError("param_grid has no candidate; use {} for the estimator as it is.")
    return list(ParameterGrid([{key: as_list(part[key]) for key in part} for part in grids]))
