import shutil
import subprocess
from dataclasses import replace

import pandas as pd
import pytest
from bs4 import BeautifulSoup
from sklearn.linear_model import Lasso, Ridge

from stationbook import InputError, Tuned, evaluate, judge

ODD = "=50% & <b>more</b> $_{#}^~\\ [é] α"


@pytest.fixture(scope="module")
def result(record):
    models = {ODD: Tuned(Ridge(), {"alpha": [1, 10]}), "lasso": Lasso(0.5)}
    return evaluate(models, replace(record, name="<i>x</i>"), horizons=[1, 3], features=["tmean"])


@pytest.fixture(scope="module")
def folder(result, tmp_path_factory):
    return result.save(tmp_path_factory.mktemp("paper")).parent


def test_the_page_links_every_file_and_keeps_names_as_text(folder):
    page = BeautifulSoup((folder / "index.html").read_bytes(), "html.parser")
    files = {f.relative_to(folder).as_posix() for f in folder.rglob("[!.]*") if f.is_file()}
    assert {link["href"] for link in page.find_all("a")} == files - {"index.html"}
    assert not page.find(["b", "i"]) and ODD in page.text
    assert "Lasso(alpha=0.5)" in page.text


def test_the_tables_hold_the_summary(result, folder):
    table = pd.read_csv(folder / "tables" / "summary.csv")
    assert table["mae"].tolist() == pytest.approx(result.summary["mae"].tolist())
    assert table["model"][0] == f"'{ODD}"
    for kind in ("tex", "html"):
        text = (folder / "tables" / f"summary.{kind}").read_text(encoding="utf-8")
        assert all(f"{mae:.3f}" in text for mae in table["mae"])


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs LaTeX")
def test_the_latex_compiles_with_no_package(folder, tmp_path):
    tables = "".join(f.read_text(encoding="utf-8") for f in folder.glob("tables/*.tex"))
    paper = rf"\documentclass{{article}}\begin{{document}}{tables}\end{{document}}"
    (tmp_path / "paper.tex").write_text(paper, encoding="utf-8")
    subprocess.run(["pdflatex", "-halt-on-error", "paper.tex"], cwd=tmp_path, check=True)


def test_a_judgement_does_not_replace_a_study(record, result, folder):
    with pytest.raises(InputError, match="holds a study"):
        judge(record, result.predictions).save(folder)


def test_saving_again_spares_an_edited_file(result, folder, tmp_path):
    shutil.copytree(folder, tmp_path / "copy")
    (tmp_path / "copy" / "methods.txt").write_text("Mine", encoding="utf-8")
    with pytest.raises(InputError, match="methods.txt"):
        result.save(tmp_path / "copy")
    assert (tmp_path / "copy" / "methods.txt").read_text(encoding="utf-8") == "Mine"
