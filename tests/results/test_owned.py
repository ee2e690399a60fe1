import random
import shutil

import pytest

from stationbook.errors import InputError
from stationbook.results import owned
from stationbook.results.owned import OwnedFolder, files_in, safe_name


@pytest.fixture
def publish(tmp_path):
    def publish(files, **options):
        staging = tmp_path / "staging"
        shutil.rmtree(staging, ignore_errors=True)
        staging.mkdir()
        for name, text in files.items():
            (staging / name).write_bytes(text.encode())
        return OwnedFolder(tmp_path / "out").publish(staging, **options)

    return publish


def held(folder):
    return {n: (folder / n).read_bytes().decode() for n in files_in(folder) if n[0] != "."}


def test_our_files_are_replaced_and_removed_and_a_users_are_not(publish, tmp_path):
    out = tmp_path / "out"
    publish({"a": "1", "old": "1", "edited": "1"})
    (out / "notes").write_bytes(b"mine")
    (out / "edited").write_bytes(b"mine")
    publish({"a": "2"})
    assert held(out) == {"a": "2", "notes": "mine", "edited": "mine"}
    with pytest.raises(InputError, match="notes"):
        publish({"a": "3", "notes": "ours"})
    assert held(out)["a"] == "2"
    assert publish({"a": "3", "notes": "ours"}, around_theirs=True) == ["notes"]
    assert held(out) == {"a": "3", "notes": "mine", "edited": "mine"}


def test_a_users_file_does_not_become_ours_by_passing_through(publish, tmp_path):
    publish({"a": "1"})
    (tmp_path / "out" / "a").write_bytes(b"mine")
    publish({"a": "mine"})
    with pytest.raises(InputError):
        publish({"a": "2"})


def test_an_interruption_does_not_lock_us_out(publish, tmp_path, monkeypatch):
    publish({"a": "1", "b": "1"})
    moves = [owned.write_whole] * 2
    with monkeypatch.context() as patch, pytest.raises(IndexError):
        patch.setattr(owned, "write_whole", lambda *paths: moves.pop()(*paths))
        publish({"a": "2", "b": "2"})
    publish({"a": "3", "b": "3"})
    assert held(tmp_path / "out") == {"a": "3", "b": "3"}


def test_any_name_gives_one_plain_folder(tmp_path):
    rng = random.Random(0)
    names = ["".join(rng.choices("./\\:<> a1é", k=rng.randrange(8))) for _ in range(300)]
    for name in [*names, "../x", "CON", "index.html", "x" * 500]:
        safe = safe_name(name)
        assert (tmp_path / safe).resolve().parent == tmp_path.resolve()
        assert not set(safe) & set("/\\:<> ") and safe[0] != "." and len(safe) < 70
        assert safe not in ("CON", "index.html")
    assert safe_name("03772") == "03772"
    assert [safe_name("पुणे"), safe_name("Se\u0300te")] == ["पुणे", "Sète"]


def test_old_files_stay_while_a_spared_one_may_need_them(publish, tmp_path):
    publish({"notebook": "reads a", "a": "1"})
    (tmp_path / "out" / "notebook").write_bytes(b"mine")
    publish({"notebook": "reads b", "b": "2"}, around_theirs=True)
    assert held(tmp_path / "out") == {"notebook": "mine", "a": "1", "b": "2"}
    (tmp_path / "out" / "notebook").unlink()
    publish({"notebook": "reads b", "b": "2"}, around_theirs=True)
    assert held(tmp_path / "out") == {"notebook": "reads b", "b": "2"}
