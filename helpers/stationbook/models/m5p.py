"""M5P, a regression tree with a linear equation in each leaf, as Weka grows and prunes it.

An unpruned tree has nearly as many nodes as rows, so every stage handles a whole level of the tree
in one pass of array operations. The children of a level's k-th split node are nodes 2k and 2k + 1
of the next level.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from stationbook.errors import InputError
from stationbook.models.weka_linear import predictor_names, select_and_fit, write_equation

LEAF = -1
FLAT = 0.05  # a node is not split below this share of the target's standard deviation
EXACT = 1e-5  # nor kept split when one equation's error is below this share of it
DISTINCT = 1e-6  # the least difference that counts, between two values or two predictors' scores
ROUNDING = 1e-11  # what running sums of standardised values can be out by


@dataclass
class _Level:
    """The nodes at one depth of the unpruned tree."""

    n: np.ndarray
    feature: np.ndarray  # LEAF where the node is not split
    threshold: np.ndarray
    leaf_rows: np.ndarray  # the rows that end at this depth, leaf after leaf


def _starts(n: np.ndarray) -> np.ndarray:
    """Where each of consecutive groups of these sizes begins."""
    return np.cumsum(n) - n


def _best_splits(
    columns: np.ndarray, y: np.ndarray, order: np.ndarray, n: np.ndarray, least_sd: float, rows: int
) -> tuple[np.ndarray, np.ndarray]:
    """The predictor and threshold of each node, whose rows `order` sorts by every predictor."""
    starts, node = _starts(n), np.repeat(np.arange(len(n)), n)
    target = y[order[0]]
    deviation = target - (np.add.reduceat(target, starts) / n)[node]
    sd = np.sqrt(np.add.reduceat(deviation**2, starts) / n)
    splittable = (n >= rows) & (sd >= least_sd) & (sd > 0)
    # Within a node z and z² - 1 sum to zero, so running sums stay small from node to node.
    z = np.empty_like(y)
    z[order[0]] = deviation / np.where(splittable, sd, np.inf)[node]

    on_left = np.arange(len(node)) - starts[node] + 1
    smaller_side = np.minimum(on_left, n[node] - on_left)
    admissible = np.flatnonzero((smaller_side > np.maximum(n // 5, 1)[node]) & splittable[node])
    unit = splittable[node]

    feature, threshold = np.full(len(n), LEAF), np.full(len(n), np.nan)
    best = np.full(len(n), -np.inf)
    for j, sorted_rows in enumerate(order):
        x, sorted_z = columns[j][sorted_rows], z[sorted_rows]
        cuts = admissible[x[admissible + 1] - x[admissible] >= DISTINCT]
        owner = node[cuts]
        sums, excess = np.cumsum(np.pad([sorted_z, sorted_z**2 - unit], [(0, 0), (1, 0)]), axis=1)
        total = sums[cuts + 1] - sums[starts[owner]]
        extra = excess[cuts + 1] - excess[starts[owner]]
        gain = np.ones(len(cuts))
        for size, sign in (on_left[cuts], 1), (n[owner] - on_left[cuts], -1):
            variance = 1 + sign * extra / size - (total / size) ** 2
            gain -= size / n[owner] * np.where(variance > ROUNDING, variance, 0) ** 0.2

        top = np.full(len(n), -np.inf)
        np.maximum.at(top, owner, gain)
        tied = gain >= top[owner] - ROUNDING
        nodes, lowest = np.unique(owner[tied], return_index=True)
        score = top[nodes] * sd[nodes] ** 0.4
        wins = score > best[nodes] + DISTINCT
        nodes, cut = nodes[wins], cuts[tied][lowest[wins]]
        best[nodes], feature[nodes], threshold[nodes] = score[wins], j, (x[cut] + x[cut + 1]) / 2
    return feature, threshold


def _grow(X: np.ndarray, y: np.ndarray, min_samples_split: int) -> Iterator[_Level]:
    """Split until no node can be split, yielding the levels from the root down."""
    columns = np.ascontiguousarray(X.T)
    order, n, least_sd = np.argsort(columns, axis=1), np.array([len(y)]), FLAT * y.std()
    child = np.empty(len(y), dtype=np.intp)
    while len(n):
        feature, threshold = _best_splits(columns, y, order, n, least_sd, min_samples_split)
        split = feature != LEAF
        goes_on = np.repeat(split, n)
        yield _Level(n, feature, threshold, order[0, ~goes_on])

        order = order[:, goes_on]
        parent = np.repeat(np.arange(split.sum()), n[split])
        right = X[order[0], feature[split][parent]] > threshold[split][parent]
        child[order[0]] = 2 * parent + right
        n = np.bincount(child[order[0]])
        # A stable sort by child keeps each predictor's order; on small integers it is a radix sort.
        keys = child[order].astype(np.min_scalar_type(len(n)))
        order = np.take_along_axis(order, np.argsort(keys, axis=1, kind="stable"), axis=1)


def _adjusted_error(sse: np.ndarray, n: np.ndarray, parameters: np.ndarray) -> np.ndarray:
    """Training RMSE, inflated for the number of parameters that it took."""
    factor = np.where(n > parameters, (n + 2 * parameters) / np.maximum(n - parameters, 1), 10)
    return np.sqrt(sse / n) * factor


def _fit_nodes(levels: list[_Level], data: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Yield, from the deepest level up, each node's equation and whether pruning ends there.

    A node's sums of squares are pooled from its children's, so each row is read once.
    """
    width, exact = data.shape[1], EXACT * data[:, -1].std()
    means, scatter = np.empty((0, width)), np.empty((0, width, width))
    tested, sse, parameters = np.empty((0, width - 1), dtype=bool), np.empty(0), np.empty(0)
    below = np.empty(0)
    for level in reversed(levels):
        n, split = level.n, level.feature != LEAF
        # What the two children of each split node add up to.
        gap = means[::2] - means[1::2]
        share = below[::2] / n[split]
        pooled_means = means[1::2] + share[:, None] * gap
        between = np.einsum("m,mi,mj->mij", share * below[1::2], gap, gap)
        pooled_scatter = scatter[::2] + scatter[1::2] + between
        pooled_tested = (
            tested[::2] | tested[1::2] | np.eye(width - 1, dtype=bool)[level.feature[split]]
        )
        subtree_sse = sse[::2] + sse[1::2]
        subtree_parameters = parameters[::2] + parameters[1::2] + 1

        means, scatter = np.empty((len(n), width)), np.empty((len(n), width, width))
        tested = np.zeros((len(n), width - 1), dtype=bool)
        means[split], scatter[split], tested[split] = pooled_means, pooled_scatter, pooled_tested
        rows, sizes = data[level.leaf_rows], n[~split]
        means[~split] = np.add.reduceat(rows, _starts(sizes)) / sizes[:, None]
        rows -= np.repeat(means[~split], sizes, axis=0)
        scatter[~split] = np.add.reduceat(rows[:, :, None] * rows[:, None, :], _starts(sizes))

        # The leaves of the unpruned tree are constants.
        equations, sse = np.zeros((len(n), width)), scatter[:, -1, -1].copy()
        equations[:, -1] = means[:, -1]
        equations[split], sse[split] = select_and_fit(
            n[split], pooled_means, pooled_scatter, pooled_tested
        )
        parameters = np.count_nonzero(equations[:, :-1], axis=1) + 1

        error = _adjusted_error(sse[split], n[split], parameters[split])
        pays = (error > _adjusted_error(subtree_sse, n[split], subtree_parameters)) & (
            error >= exact
        )
        stays_split = np.flatnonzero(split)[pays]
        sse[stays_split], parameters[stays_split] = subtree_sse[pays], subtree_parameters[pays]
        ends = np.ones(len(n), dtype=bool)
        ends[stays_split] = False
        yield equations, ends
        below = n


class M5P(RegressorMixin, BaseEstimator):
    """Weka's M5P: a pruned, smoothed regression tree with a linear equation in each leaf.

    A split minimises the fifth root of the target's variance, weighted over two sides that each
    keep more than a fifth of the rows. Every node then gets a `WekaLinearRegression` on the
    predictors tested at or beneath it, a subtree is pruned when that one equation does as well for
    its number of parameters, and each leaf's equation is blended with those of its ancestors.

    Parameters
    ----------
    min_samples_split : int, default=4
        The fewest rows that a node needs to be split; at least 4.
    smoothing : float, default=15
        How many rows a parent's equation counts for when blended with a child's. 0 leaves the
        equations unsmoothed, like Weka's ``-U``.

    Attributes
    ----------
    feature_ : ndarray of shape (n_nodes,)
        The predictor that each node of the pruned tree tests, root first; -1 in a leaf.
    threshold_ : ndarray of shape (n_nodes,)
        A row goes left if its value is at most this.
    left_ : ndarray of shape (n_nodes,)
        The node to the left; the one to the right is the next.
    n_node_samples_ : ndarray of shape (n_nodes,)
        The training rows that reach each node.
    coef_ : ndarray of shape (n_nodes, n_features)
    intercept_ : ndarray of shape (n_nodes,)
        Each node's smoothed equation.
    n_leaves_ : int

    References
    ----------
    Quinlan (1992). Learning with continuous classes. Proceedings of AI'92, 343-348.

    Wang and Witten (1997). Induction of model trees for predicting continuous classes.
    Poster papers of the 9th European Conference on Machine Learning.
    """

    def __init__(self, min_samples_split: int = 4, smoothing: float = 15.0) -> None:
        self.min_samples_split = min_samples_split
        self.smoothing = smoothing

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Grow, prune and smooth the tree."""
        if not (self.min_samples_split >= 4 and 0 <= self.smoothing < np.inf):
            raise InputError("M5P needs min_samples_split of 4 or more and smoothing of 0 or more.")
        data = np.column_stack(validate_data(self, X, y, dtype=np.float64, y_numeric=True))
        levels = list(_grow(data[:, :-1], data[:, -1], self.min_samples_split))
        fitted = list(_fit_nodes(levels, data))[::-1]

        # Walk down what pruning left. A node's smoothed equation is `inherited + weight * own`.
        nodes, inherited, weight = np.array([0]), np.zeros((1, data.shape[1])), np.ones((1, 1))
        kept = []
        for depth, (level, (equations, ends)) in enumerate(zip(levels, fitted, strict=True)):
            own, split = equations[nodes], ~ends[nodes]
            feature = np.where(split, level.feature[nodes], LEAF)
            kept.append((feature, level.threshold[nodes], level.n[nodes], inherited + weight * own))
            if not split.any():
                break
            parents = np.repeat(np.flatnonzero(split), 2)
            left = 2 * _starts(level.feature != LEAF)[nodes[split]]
            nodes = np.column_stack([left, left + 1]).ravel()
            n = levels[depth + 1].n[nodes, None]
            passed_on = weight[parents] * n / (n + self.smoothing)
            inherited = inherited[parents] + (weight[parents] - passed_on) * own[parents]
            weight = passed_on

        self.feature_, self.threshold_, self.n_node_samples_, equations = (
            np.concatenate(part) for part in zip(*kept, strict=True)
        )
        self.coef_, self.intercept_ = equations[:, :-1], equations[:, -1]
        self.left_ = 1 + 2 * _starts(self.feature_ != LEAF)
        self.n_leaves_ = int((self.feature_ == LEAF).sum())
        return self

    def predict(self, X: ArrayLike) -> np.ndarray:
        """Apply to each row the equation of the leaf that it falls in."""
        check_is_fitted(self)
        values = validate_data(self, X, dtype=np.float64, reset=False)
        node = np.zeros(len(values), dtype=np.intp)
        while len(rows := np.flatnonzero(self.feature_[node] != LEAF)):
            at = node[rows]
            node[rows] = self.left_[at] + (values[rows, self.feature_[at]] > self.threshold_[at])
        return (values * self.coef_[node]).sum(axis=1) + self.intercept_[node]

    def export_text(self, decimals: int = 4) -> str:
        """The tree as indented rules, followed by the smoothed equation of each leaf."""
        check_is_fitted(self)
        names = predictor_names(self)
        rules: list[str] = []
        equations: list[str] = []

        def describe(node: int, rule: str, indent: str) -> None:
            if self.feature_[node] == LEAF:
                label = f"LM{len(equations) + 1}"
                rules.append(f"{rule or 'always'}: {label} ({self.n_node_samples_[node]} rows)")
                equation = write_equation(self.coef_[node], self.intercept_[node], names, decimals)
                equations.append(f"{label} = {equation}")
                return
            if rule:
                rules.append(f"{rule}:")
            name, threshold = names[self.feature_[node]], round(self.threshold_[node], decimals)
            for side, sign in enumerate(["<=", ">"]):
                describe(
                    self.left_[node] + side, f"{indent}{name} {sign} {threshold}", indent + "|   "
                )

        describe(0, "", "")
        return "\n".join([*rules, "", *equations])
