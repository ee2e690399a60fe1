"""How much seeded damage the quality checks mask, and how much that was sound goes with it.

    python benchmarks/quality.py [TRIALS]

Each trial cuts a stretch from one of six bundled stations, from subtropical to subarctic, keeps its
three temperatures, its two extremes or its maximum alone, and damages it in one way.
"""

import sys

import numpy as np
import pandas as pd

from stationbook import load
from stationbook.stations.quality import check

STATIONS = ["naha", "tunis", "busan", "seoul", "champion", "asahikawa"]
ELEMENTS = [["tmean", "tmin", "tmax"], ["tmin", "tmax"], ["tmax"]]
KINDS = [
    "zeros, a day",
    "zeros, 2 to 30 days",
    "spike of 15 °C",
    "spike of 20 to 30 °C",
    "°F for °C",
    "°C for °F",
    "tenths",
    "copied month",
    "stuck",
    "swapped extremes",
    "mean outside extremes",
]


def damage(data: pd.DataFrame, kind: str, random: np.random.Generator) -> pd.DataFrame:
    """Return a damaged copy. It is unchanged if the record lacks the elements for that damage."""
    data, column = data.copy(), random.integers(data.shape[1])
    day = random.integers(len(data))
    start = random.integers(len(data) - len(data) // 4)
    block = slice(start, start + random.integers(10, min(120, len(data) // 4)))
    sign = random.choice([-1, 1])
    if kind == "zeros, a day":
        data.iloc[day] = 0
    elif kind == "zeros, 2 to 30 days":
        data.iloc[start : start + random.integers(2, 31)] = 0
    elif kind == "spike of 15 °C":
        data.iloc[day, column] += sign * 15
    elif kind == "spike of 20 to 30 °C":
        data.iloc[day, column] += sign * random.uniform(20, 30)
    elif kind == "°F for °C":
        data.iloc[block] = data.iloc[block] * 1.8 + 32
    elif kind == "°C for °F":
        data.iloc[block] = (data.iloc[block] - 32) / 1.8
    elif kind == "tenths":
        data.iloc[block] *= 10
    elif kind == "copied month":
        lag = 365 if len(data) > 400 and sign > 0 else 31
        start = random.integers(lag, len(data) - 30)
        data.iloc[start : start + 30] = data.iloc[start - lag : start - lag + 30].to_numpy()
    elif kind == "stuck":
        data.iloc[block, column] = data.iloc[start, column]
    elif kind == "swapped extremes" and "tmin" in data:
        data.loc[data.index[block], ["tmin", "tmax"]] = data[["tmax", "tmin"]][block].to_numpy()
    elif kind == "mean outside extremes" and "tmean" in data:
        data.iloc[day, 0] = data.iloc[day]["tmax" if sign > 0 else "tmin"] + sign * random.uniform(
            3, 10
        )
    return data


def trial(record: pd.DataFrame, years: int, kind: str, seed: int) -> dict[str, float]:
    random = np.random.default_rng([seed, years, KINDS.index(kind), len(record)])
    start = random.integers(len(record) - 365 * years)
    fewest = {"swapped extremes": 2, "mean outside extremes": 1}.get(kind, 3)
    sound = record.iloc[start : start + 365 * years][ELEMENTS[seed % fewest]]
    damaged = damage(sound, kind, random)
    wrong = damaged.ne(sound) & sound.notna() & damaged.notna()
    gone = check(damaged, "day")[0].isna() & damaged.notna()
    return {
        "elements": sound.shape[1],
        "masked": gone[wrong].sum().sum() / wrong.sum().sum() if wrong.any().any() else np.nan,
        "sound lost": gone[~wrong].sum().sum(),
    }


def main(trials: int) -> None:
    records = {name: load(name).data for name in STATIONS}
    table = pd.DataFrame(
        {"kind": kind, "station": name, "years": years} | trial(record, years, kind, seed)
        for name, record in records.items()
        for years in (1, 3, 10)
        for kind in KINDS
        for seed in range(trials)
    )
    table["masked"] *= 100
    by_kind = table.groupby("kind", sort=False)[["masked", "sound lost"]].mean()
    splits = [table.pivot_table("masked", "kind", by) for by in ("years", "elements", "station")]
    print("Percent of the damaged values masked, and sound values lost in a trial")
    print(by_kind.round(1).to_string())
    print(pd.concat(splits, axis=1, keys=["years", "elements", ""]).loc[KINDS].round().to_string())


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 6)
