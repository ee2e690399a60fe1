"""The findings page, a report's front page and the comparison, written from made-up results."""

import json

import nbformat
import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup

from stationbook.chapter.contents import chapters
from stationbook.publishing import generated, index
from stationbook.publishing.front_page import front_page, title
from stationbook.results import files
from stationbook.results.folder import StationFolder
from stationbook.results.reading import station_runs
from stationbook.results.units import Unit
from stationbook.stations.station import Station
from stationbook.study.standing import standing, variables_in

DAYS = pd.date_range("2020-01-01", "2020-12-31")
RECORD = Station("x", pd.DataFrame({"tmean": 1.0}, DAYS), source="a file", title="Fair Isle")


def experiment(name, horizon, dates, **errors):
    """Predictions whose errors are these multiples of one seeded series of mean size 1."""
    size = np.random.default_rng(0).uniform(0.5, 1.5, (len(errors), len(dates)))
    size /= size.mean(axis=1, keepdims=True)
    rows = pd.DataFrame({"date": dates, "observed": np.arange(len(dates)) % 7})
    tables = [
        rows.assign(model=model, predicted=rows["observed"] + error * each)
        for (model, error), each in zip(errors.items(), size, strict=True)
    ]
    about = {"chapter": "lisbon", "experiment": name, "target": "tmean", "horizon": horizon}
    return pd.concat(tables).assign(**about, fold=0, lower=np.nan, upper=np.nan)


def lisbon(name, outcome="holds", dates=DAYS, midpoint=0.4, ahead=0.9, reads=("tmin", "wind")):
    sides = {
        "recipe": experiment("published", 0, dates, mlp=0.2, midpoint=midpoint, persistence=2),
        "past_only": experiment("day_ahead", 1, dates, mlp=ahead, persistence=1),
    }
    headline = {"target": "tmean", "metric": "mae", "is_midpoint": midpoint < 0.1}
    headline["paper"] = {"model": "mlp", "score": 0.1535}
    for side, rows in sides.items():
        found = standing(rows, "mlp", is_midpoint=headline["is_midpoint"])
        headline[side] = found | {"experiment": rows["experiment"].iloc[0], "reads": list(reads)}
    verdict = {"claim": "It *wins*.", "task": "an estimate", "outcome": outcome, "evidence": "So."}
    facts = {"station": name, "rehearsal": False, "headline": headline, "verdict": verdict}
    return facts, pd.concat(sides.values())


def save(path, key, facts, predictions=None, **changes):
    about = {"station": path.name, "source": "", "data_hash": "1", "versions": {}, "marks": ["a"]}
    record = about | {"chapter": key, "parameters": {"effort": "standard"}} | changes
    contents = {f"{key}.ipynb": b"{}"}
    if facts:
        contents[f"findings/{key}.json"] = json.dumps(facts).encode()
    rows = {}
    if predictions is not None:
        rows[files.PREDICTIONS] = files.prediction_rows(predictions[files.PREDICTION_COLUMNS])
    folder = StationFolder(path)
    folder.save(Unit.pack(record, contents, rows))
    folder.remember(about, {})


def front(path, **outcomes):
    folder, views, pages = StationFolder(path), path.parent / "views", path.parent / "pages"
    pages.mkdir()
    folder.write_views(views)
    run = folder.run
    run["chapters"] |= outcomes
    return front_page(RECORD, run, views, pages).replace("\\", ""), views


def compared(out):
    index.write(out, station_runs(out), {}, running=False)
    page = BeautifulSoup((out / "index.html").read_bytes(), "html.parser")
    return " ".join(page.get_text(" ").split())


def test_the_front_page_answers_all_four_questions(tmp_path):
    path = tmp_path / "here"
    save(path, "explore", {"climate": ["It is mild.", ""], "faults": ["It has a break."]})
    save(path, "lisbon", *lisbon("Fair Isle", "fails"))
    reach = {"text": "Three days.", "days": 3, "skill": {1: [0.2, 0.15, 0.25], 4: [0, -0.1, 0.1]}}
    save(path, "forecast", {"forecast": reach})
    page, views = front(path, crary={"outcome": "skipped", "reason": "Too short."})
    assert page.startswith("# Fair Isle\n")
    for words in [
        "- It is mild.\n\n",
        "- It has a break.",
        "At Fair Isle, the claim does not hold.",
        "clearly beats its strongest simple baseline in the Lisbon study",
        "Lisbon: +50.0% (",
        "There is no verdict for Crary",
        "Three days.",
        "+15.0% to +25.0%",
    ]:
        assert words in page
    assert (views / "figures" / "verdicts.pdf").read_bytes().startswith(b"%PDF")
    skill = pd.read_csv(views / "tables" / "verdicts.csv", index_col="side")["skill"]
    assert skill.to_dict() == pytest.approx({"recipe": 0.5, "past_only": 0.1})


@pytest.mark.parametrize(
    ("has_facts", "changes", "words", "has_verdict"),
    [
        (False, {}, "Run it again for a verdict", False),
        (True, {"marks": ["b"]}, "on a record from another source", False),
        (True, {"data_hash": "0"}, "That was found on an earlier version of the record", True),
    ],
)
def test_an_old_or_foreign_result_is_not_passed_off_as_this_records(
    tmp_path, has_facts, changes, words, has_verdict
):
    facts, predictions = lisbon("here")
    save(tmp_path / "here", "lisbon", facts if has_facts else None, predictions, **changes)
    page, _ = front(tmp_path / "here")
    assert words in page
    assert ("the claim holds" in page) == has_verdict


def test_a_title_keeps_its_letters_and_no_markup():
    assert title(Station("São Paulo, O'Hare (2)", RECORD.data)) == "São Paulo, O’Hare (2)"
    assert not set("<>&") & set(title(Station("<b>a</b> & c", RECORD.data)))


def test_the_comparison_counts_verdicts_on_the_same_days_and_marks_the_rest(tmp_path):
    stations = {
        "tree": lisbon("tree"),
        "gappy": lisbon("gappy", "fails", DAYS[DAYS.month != 3], ahead=1.2, reads=["tmin"]),
        "exact": lisbon("exact", midpoint=0.02),
        "late": lisbon("late", "unclear", DAYS + pd.Timedelta(days=1000)),
    }
    for name, made in stations.items():
        save(tmp_path / name, "lisbon", *made)
    text = compared(tmp_path)
    for words in [
        "holds at 1 of 3 stations, does not hold at 1 and cannot be decided at 1",
        "At 1 more station it is not counted",
        "Not counted: exact, where",
        "against persistence On the shared dates: better",
        "MLP beats the strongest baseline at 2 of 2 stations, on the same 335 days",
        "MLP beats the strongest baseline at 2 of 3 stations and loses to it at 1",
        "Not tested on those dates: late (366 days from 2022-09-27 to 2023-09-27)",
        "Without wind speed.",
        "exact * 0.02 midpoint",
        "tree 0.40 midpoint",
    ]:
        assert words in text
    scores = pd.read_csv(tmp_path / "comparison.csv")
    assert set(scores["n"]) == {335}
    assert set(scores.loc[scores["identity"], "station"]) == {"exact"}
    own = stations["tree"][1].query("experiment == 'day_ahead' and date.dt.month != 3")
    mae = (own["predicted"] - own["observed"]).abs().groupby(own["model"]).mean()
    skill = pd.read_csv(tmp_path / "verdicts.csv", index_col=["station", "side"])["skill"]
    assert skill["tree", "past_only"] == pytest.approx(1 - mae["mlp"] / mae["persistence"])


def test_results_with_no_findings_are_compared_and_their_identity_marked(tmp_path):
    save(tmp_path / "a", "lisbon", None, lisbon("a")[1])
    save(tmp_path / "b", "lisbon", None, lisbon("b", midpoint=0.02)[1])
    text = compared(tmp_path)
    assert "Not comparable. At b, the mean is the midpoint" in text
    assert "Do the papers hold" not in text


def test_the_findings_page_is_written_from_the_executed_notebooks(tmp_path):
    assert "have not been executed" in generated.findings(tmp_path)
    facts = {"lisbon": lisbon("Busan")[0], "gharbia": lisbon("Tunis", "unclear", ahead=1)[0]}
    facts["gharbia"]["headline"]["recipe"] |= {"first": "1990-01-01", "shuffled": True}
    facts["lisbon"]["headline"]["past_only"]["baseline_score"] = 0.5
    facts["gharbia"]["headline"]["past_only"]["skill"] = 0
    for key, found in facts.items():
        output = nbformat.v4.new_output("display_data", metadata={"findings": found})
        notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(outputs=[output])])
        nbformat.write(notebook, tmp_path / chapters()[key].path.name)
    page = generated.findings(tmp_path)
    assert r"It \*wins\*" in page
    page = page.replace("\\", "")
    for words in [
        "holds in 1 of the 2 studies (Lisbon); it cannot be decided in 1 (Gharbia)",
        "it cannot be told from that baseline in 1 (Gharbia)",
        "MAE 0.1535 °C",
        "training dates mixed among its test dates",
        "**MLP** is a multilayer perceptron",
    ]:
        assert words in page
    assert page.count("data:image/png") == page.count("tested on different years") == 1
    assert page.count("opposite orders") == 1


def test_a_feature_is_traced_to_the_variable_that_it_is_named_after():
    features = ["wind_max_lag1", "sea_level_pressure", "log_streamflow_seasonal", "day_sin"]
    assert variables_in(features) == ["wind_max", "sea_level_pressure", "streamflow"]
