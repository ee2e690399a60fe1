"""How often the trend's 95% interval finds a trend in noise that has none.

    python benchmarks/trends.py

Beside each figure is that of ordinary least squares, on the same records.
"""

import numpy as np
import pandas as pd
from scipy import signal, stats

from stationbook.evaluation.trends import trend

RECORDS, CORRELATIONS = 2000, (0, 0.3, 0.5, 0.7)


def false_trends(years: int, correlation: float) -> str:
    shocks = np.random.default_rng(0).normal(size=(RECORDS, years + 50))
    records = signal.lfilter([1], [1, -correlation], shocks)[:, 50:]
    ours = pd.DataFrame([trend(pd.Series(values)) for values in records])
    plain = stats.pearsonr(np.arange(years)[None], records, axis=1).pvalue
    return f"{(ours['lower'] * ours['upper'] > 0).mean():.1%} ({(plain < 0.05).mean():.0%})"


if __name__ == "__main__":
    print("| Years |", " | ".join(f"Correlation {each}" for each in CORRELATIONS), "|")
    for years in (10, 15, 35, 70):
        print(f"| {years} |", " | ".join(false_trends(years, each) for each in CORRELATIONS), "|")
