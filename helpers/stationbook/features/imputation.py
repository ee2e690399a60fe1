"""Filling gaps in predictors with what is usual for the time of year."""

from typing import Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from stationbook.errors import InputError


class MonthMedianImputer(OneToOneFeatureMixin, TransformerMixin, BaseEstimator):
    """Fill each gap with the training rows' median for that calendar month.

    It takes a frame indexed by date, so it goes first in a pipeline. A month with no value gets
    the column's overall median. A column with no value at all in the training rows becomes zero,
    even where later rows have values: a model cannot have learned how to read them.

    Attributes
    ----------
    medians_ : ndarray of shape (12, n_features)
        By month, January first; NaN for a column that had no value.
    """

    def fit(self, X: pd.DataFrame, y: object = None) -> Self:
        months = _months(X)
        medians = X.groupby(months).median().reindex(range(12)).to_numpy(dtype=float)
        self.medians_ = np.where(np.isnan(medians), X.median().to_numpy(dtype=float), medians)
        self.feature_names_in_, self.n_features_in_ = X.columns.to_numpy(), X.shape[1]
        return self

    def transform(self, X: pd.DataFrame) -> np.ndarray:
        check_is_fitted(self, "medians_")
        months, values = _months(X), X.to_numpy(dtype=float)
        if not np.array_equal(X.columns, self.feature_names_in_):
            raise InputError(f"The imputer was fitted on {self.feature_names_in_.tolist()}.")
        usual = self.medians_[months]
        return np.where(np.isnan(usual), 0.0, np.where(np.isnan(values), usual, values))


def _months(X: pd.DataFrame) -> np.ndarray:
    if not isinstance(X, pd.DataFrame) or not isinstance(X.index, pd.DatetimeIndex):
        raise InputError("Month medians need a frame indexed by date: impute before other steps.")
    return X.index.month.to_numpy() - 1
