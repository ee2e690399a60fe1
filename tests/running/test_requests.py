import pytest

from stationbook.chapter.contents import chapter
from stationbook.commands.options import as_settings
from stationbook.errors import InputError
from stationbook.running.lists import read_list
from stationbook.running.requests import Request

LISBON, FORECAST = chapter("lisbon"), chapter("forecast")


def test_text_takes_the_type_of_the_default():
    settings = [("select", "007"), ("neighbours", "[007, b]"), ("neighbours", "power:1,2")]
    request = Request("03772", [LISBON, FORECAST], settings)
    request.check()
    values = request.parameters(FORECAST)
    assert (values["station"], values["select"]) == ("03772", "007")
    assert values["neighbours"] == ["007", "b", "power:1,2"]
    assert "neighbours" not in request.parameters(LISBON)


@pytest.mark.parametrize(
    "text",
    [
        "name,source,test_start\n007,a.csv,2019-01-01\nb,busan,\n",
        "\ufeffOurs\r\n\r\nName; Source; Test_Start\r\n007; a.csv; 2019-01-01\r\n;;\r\nb;busan;",
    ],
)
def test_a_list_is_read_however_it_was_saved(text, tmp_path):
    (tmp_path / "a.csv").touch()
    (tmp_path / "list.csv").write_bytes(text.encode())
    first, second = read_list(tmp_path / "list.csv", [LISBON], [("test_start", "2010")])
    assert (first.name, first.source, second.source) == ("007", str(tmp_path / "a.csv"), "busan")
    assert [r.parameters(LISBON)["test_start"] for r in (first, second)] == ["2019-01-01", "2010"]


def test_a_cell_replaces_a_list_from_the_command_line(tmp_path):
    (tmp_path / "a+b.csv").touch()
    (tmp_path / "list.csv").write_bytes("name,source,drop\nSète,a+b.csv+naha,wind".encode("cp1252"))
    (request,) = read_list(tmp_path / "list.csv", [LISBON], [("drop", "cloud")])
    assert (request.name, request.source) == ("Sète", f"{tmp_path / 'a+b.csv'}+naha")
    assert request.options["drop"] == ["wind"]


def test_a_header_in_square_brackets_is_not_a_list():
    settings = as_settings({"column": ("[T1]=tmean[°C]",), "drop": (), "end": None})
    assert Request("x.csv", [LISBON], settings).options["column"] == ["[T1]=tmean[°C]"]


@pytest.mark.parametrize(
    "text",
    ["", "a,b\n1,2", "name,source\nx,", "name,source\nx,power:1,2", "name,source\nx,y\nx,p:1,2"],
)
def test_a_wrong_list_is_refused(text, tmp_path):
    (tmp_path / "list.csv").write_bytes(text.encode())
    with pytest.raises(InputError, match="list.csv"):
        read_list(tmp_path / "list.csv", [LISBON], [])


@pytest.mark.parametrize(
    "text",
    [
        "- {name: 007, source: a.csv, test_start: 2019-01-01, drop: [wind]}\n- busan",
        "name: 007\nstation: a.csv\ntest_start: 2019-01-01\ndrop: wind\n---\nstation: busan\nend:",
        "007:\n  station: a.csv\n  test_start: 2019-01-01\n  drop:\n  - wind\nbusan:",
        "late: &late {test_start: 2019-01-01}\ndrop: []\nstations:\n"
        "- {<<: *late, name: 007, source: a.csv, drop: [wind]}\n- {source: busan, start: null}",
    ],
)
def test_a_list_may_be_yaml(text, tmp_path):
    (tmp_path / "a.csv").touch()
    (tmp_path / "list.yml").write_bytes(text.encode())
    first, second = read_list(tmp_path / "list.yml", [LISBON], [("test_start", "2010")])
    assert (first.name, first.source, second.source) == ("007", str(tmp_path / "a.csv"), "busan")
    assert [r.parameters(LISBON)["test_start"] for r in (first, second)] == ["2019-01-01", "2010"]
    assert [r.options["drop"] for r in (first, second)] == [["wind"], []]
    assert second.options["start"] == second.options["end"] == ""


@pytest.mark.parametrize("text", ["", "- [", "- name: x", "stations: []"])
def test_a_wrong_yaml_list_is_refused(text, tmp_path):
    (tmp_path / "list.yaml").write_bytes(text.encode())
    with pytest.raises(InputError, match="list.yaml"):
        read_list(tmp_path / "list.yaml", [LISBON], [])
