import errno
import io
import re
import shlex
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import stationbook
from stationbook.cli import main
from stationbook.paths import SOURCES


@pytest.fixture
def call(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda line: CliRunner().invoke(main, shlex.split(line), catch_exceptions=False)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("run missing.csv", "missing.csv"),
        ("run empty.csv", "empty"),
        ("run binary.csv", "binary.csv"),
        ("check binary.csv", "binary.csv"),
        ("run atlantis", "busan"),
        ("run busan --start 2024", "This needs"),
        ("run busan -p test_strat 2019", "test_start"),
        ("run busan -p effort fast", "standard"),
        ("run busan --chapter lisboa", "lisbon"),
        ("run busan busan", "Two stations"),
        ("run busan --out empty.csv", "in the way"),
        ("run busan --out .", "not written by Stationbook"),
        ("build --out .", "not written by Stationbook"),
        ("run --stations missing.csv", "name and source"),
        ("workshop kit --station busan --start 2024", "No chapter"),
    ],
)
def test_wrong_input_gets_one_message_and_writes_nothing(call, tmp_path, line, message):
    files = {
        "empty.csv": b"",
        "binary.csv": np.random.default_rng(0).bytes(4000),
        "index.html": b"!",
    }
    for name, content in files.items():
        (tmp_path / name).write_bytes(content)
    result = call(line)
    assert result.exit_code == 2
    assert message in result.stderr and len(result.stderr.strip().splitlines()) == 1
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == files


def test_an_exported_station_reads_back_the_same(call, tmp_path):
    text = call("check jeju --csv").stdout
    assert pd.read_csv(io.StringIO(text)).columns[0] == "date"
    (tmp_path / "copy.csv").write_text(text, encoding="utf-8")
    pd.testing.assert_frame_equal(stationbook.load("copy.csv").data, stationbook.load("jeju").data)


def test_check_says_which_chapters_can_run(call):
    said = call("check naha --start 2024").stdout
    assert re.search(r"explore +can run", said)
    assert re.search(r"zonguldak +cannot run. This needs \d+ years", said)


def test_help_imports_no_heavy_library():
    code = "import sys, stationbook.cli; print({'pandas', 'numpy', 'sphinx'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code]).strip() == b"set()"


def test_every_command_in_the_docs_parses():
    pages = [SOURCES / "README.md", *(SOURCES / "book").rglob("*.md")]
    text = "\n".join(page.read_text(encoding="utf-8") for page in pages)
    lines = re.findall(r"^(?:\$ )?stationbook ([^>|#\n]+)", text, re.MULTILINE)
    assert len(lines) > 10
    for name, *arguments in map(shlex.split, lines):
        main.commands[name].make_context(name, arguments)


def test_init_writes_a_book_that_commands_use_and_never_replaces_a_file(
    call, tmp_path, monkeypatch
):
    assert call("init mine").exit_code == call("init mine").exit_code == 0
    toc = tmp_path / "mine" / "_toc.yml"
    toc.write_text(
        "root: book/welcome\nchapters: [{file: 'notebooks/lisbon_split.ipynb'}]", "utf-8"
    )
    assert "_toc.yml is already there" in call("init mine").stderr
    monkeypatch.chdir(tmp_path / "mine" / "notebooks")
    result = call("check naha")
    assert f"Using the book in {toc.parent}" in result.stderr
    assert re.search("lisbon +can run", result.stdout) and "zonguldak" not in result.stdout


def test_another_jupyter_book_is_not_taken_for_ours(call, tmp_path):
    (tmp_path / "_toc.yml").write_text("root: intro", "utf-8")
    (tmp_path / "_config.yml").write_text("title: Other", "utf-8")
    result = call("check naha")
    assert "zonguldak" in result.stdout and not result.stderr


@pytest.mark.parametrize(
    ("number", "message", "status"), [(errno.ENOSPC, "no room", 1), (errno.EROFS, "read-only", 2)]
)
def test_a_disk_that_cannot_be_written_gets_one_message(call, monkeypatch, number, message, status):
    def refuse(path, *arguments, **options):
        raise OSError(number, "refused", str(path))

    monkeypatch.setattr("pathlib.Path.mkdir", refuse)
    for line in ("run naha --chapter explore", "init mine"):
        result = call(line)
        assert (result.exit_code, result.stderr.count("\n")) == (status, 1)
        assert message in result.stderr
