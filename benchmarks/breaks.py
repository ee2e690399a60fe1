"""How often a step is found and dated, and how often a sound record raises an alarm.

    python benchmarks/breaks.py [TRIALS]

No real record is known to be sound, so sound ones are made from the eight Korean stations in two
ways. *Shuffled*: the years are put in a random order, the same at every station, which keeps the
real weather and the real likeness of neighbours and scatters any real break. *Simulated*: the
monthly anomalies have those stations' covariance, and persist from month to month and from year to
year. Both get a warming of 0.2 to 0.5 °C a decade. *Real* is the records as they are, with whatever
breaks they have, so it gives no false alarms. A step falls at least three years from either end.
"""

import sys
import time

import numpy as np
import pandas as pd

from stationbook import load
from stationbook.stations.breaks import find_breaks
from stationbook.stations.neighbours import neighbour_sources
from stationbook.stations.station import Station

AIR = ["tmean", "tmin", "tmax"]
NAMES = sorted({"busan", *neighbour_sources("busan", "nearby")})
REAL = pd.concat(
    {name: load(name, end=2023).data[AIR].resample("MS").mean() for name in NAMES}, axis=1
)
YEARS = np.arange(len(REAL)) / 12
ANOMALIES = REAL - REAL.groupby(REAL.index.month).transform("mean")
ANOMALIES = ANOMALIES.fillna(0).apply(lambda x: x - np.polyval(np.polyfit(YEARS, x, 1), YEARS))


def sound(kind: str, random: np.random.Generator) -> pd.DataFrame:
    if kind == "real":
        return REAL
    if kind == "shuffled":
        values = random.permutation(ANOMALIES.to_numpy().reshape(-1, 12, REAL.shape[1]))
    else:
        values = np.zeros(REAL.shape)
        for memory, share in [(0.25, 0.95), (0.92, 0.05)]:
            shocks = random.multivariate_normal(0 * REAL.mean(), ANOMALIES.cov(), len(REAL))
            for month in range(1, len(REAL)):
                shocks[month] = memory * shocks[month - 1] + np.sqrt(1 - memory**2) * shocks[month]
            values += np.sqrt(share) * shocks
    warming = random.uniform(0.02, 0.05) * YEARS[:, None]
    return pd.DataFrame(values.reshape(REAL.shape) + warming, REAL.index, REAL.columns)


def trial(kind: str, count: int, random: np.random.Generator) -> dict[str, float]:
    records = sound(kind, random)
    name, *others = random.permutation(NAMES)[: count + 1]
    variable = random.choice(AIR)
    date = REAL.index[random.integers(36, len(REAL) - 36)]
    step = (REAL.index >= date)[:, None] * random.choice([-1, 1])

    def dates(own: pd.DataFrame, first: np.ndarray | int = 0) -> pd.Series:
        data = [records[other] + (first if other == others[0] else 0) for other in others]
        neighbours = [Station("neighbour", each, "month") for each in data]
        return find_breaks(Station(name, own, "month"), neighbours, [variable])["date"]

    def near(found: pd.Series) -> bool:
        return ((found - date).abs().dt.days <= 366).any()

    row = {f"{size} °C dated": near(dates(records[name] + size * step)) for size in (0.5, 1, 1.5)}
    if kind != "real":
        row["false alarm"] = len(dates(records[name])) > 0
        if count:
            row["blamed for a neighbour's"] = near(dates(records[name], step))
    return row


def main(trials: int) -> None:
    rows = {}
    for kind in ("shuffled", "simulated", "real"):
        for count in (3, 1, 0):
            random = np.random.default_rng(count)
            rows[kind, count] = pd.DataFrame(
                trial(kind, count, random) for _ in range(trials)
            ).mean()
    print((100 * pd.DataFrame(rows).T).rename_axis(["records", "neighbours"]).round(1).to_string())
    seoul, *others = (load(name) for name in ["seoul", "incheon", "gangneung", "mokpo"])
    for neighbours in ([], others):
        start = time.process_time()
        for _ in range(10):
            find_breaks(seoul, neighbours, ["tmin"])
        each = 100 * (time.process_time() - start)
        print(f"One variable, 35 years of days, {len(neighbours)} neighbours: {each:.0f} ms of CPU")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 300)
