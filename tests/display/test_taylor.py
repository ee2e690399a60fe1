import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

from stationbook.display.taylor import taylor_detail, taylor_diagram
from stationbook.evaluation.hydrology import hydrological_scores


@pytest.mark.parametrize(("slope", "degrees"), [(0.8, 90), (2.5, 90), (-1, 180)])
def test_distance_from_the_observations_is_the_centred_error(slope, degrees):
    observed, noise = np.random.default_rng(0).normal(10, 3, size=(2, 200))
    predicted = slope * observed + noise
    rows = pd.DataFrame({"model": "m5p", "observed": observed, "predicted": predicted})
    ax = taylor_diagram(hydrological_scores(rows), Figure().add_subplot(polar=True))

    points = {line.get_label(): line.get_xydata()[0] for line in ax.lines}
    at = {name: radius * np.exp(1j * angle) for name, (angle, radius) in points.items()}
    centred_error = (predicted - observed).std() / observed.std()
    assert abs(at["M5P"] - at["Observed"]) == pytest.approx(centred_error)
    assert abs(at["M5P"]) < ax.get_rmax()
    assert ax.get_thetamax() == degrees


def test_the_detail_spreads_close_models_over_its_panel():
    scores = pd.DataFrame({"r": [0.921, 0.924], "sd_ratio": [0.93, 0.92]}, ["m5p", "svr"])
    ax = taylor_detail(scores, Figure().add_subplot())
    points = np.array([line.get_xydata()[0] for line in ax.lines])
    np.testing.assert_allclose(points, scores[["sd_ratio", "r"]])
    on_panel = ax.transLimits.transform(points)
    assert ((on_panel > 0) & (on_panel < 1)).all() and (np.ptp(on_panel, axis=0) > 0.7).all()
