import pandas as pd
from bs4 import BeautifulSoup

from stationbook.display.tables import to_html


def test_ids_are_put_into_words_but_a_stations_name_is_kept():
    table = pd.DataFrame({"knn": [-1.234]}, pd.Index(["random_forest"], name="model"))
    assert ">Random forest</th>" in to_html(table) and "<td>−1.23</td>" in to_html(table)
    assert ">random_forest</th>" in to_html(table.rename_axis("station"))


def test_a_list_is_shown_without_its_brackets():
    assert ">1, 4, 8</td>" in to_html(pd.DataFrame({"size": [3], "lags": [[1, 4, 8]]}))


def test_every_row_label_is_a_header_and_text_stays_text():
    rows = pd.MultiIndex.from_tuples([(1, "</tr><b>x")], names=["horizon", "station"])
    columns = pd.MultiIndex.from_product([["Test"], ["mae", "Verdict"]])
    table = pd.DataFrame([[0.5, "better"]], rows, columns)
    page = BeautifulSoup(to_html(table, file='a"b'), "html.parser")
    assert [cell.text for cell in page.select("th[scope=row]")] == ["1", "</tr><b>x"]
    assert [cell.get("style") for cell in page("td")] == [None, "text-align: left"]
    assert page.select_one("th[colspan='2']").text == "Test"
    assert page.table["data-file"] == 'a"b' and not page.b
