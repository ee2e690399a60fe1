"""Time and memory of whole commands, each from a cold start in an empty folder.

    python benchmarks/commands.py [--against OTHER] WHAT...

    targets                      a quick and a standard report, and `explore` on 12 stations
    report [EFFORT [STATION]]    a station's report
    stations COUNT...            `explore` on that many stations
    chapters [EFFORT [STATION]]  each chapter alone
    book                         the book, then an unchanged rebuild
    small [STATION]              help, check, forecast and workshop
    usual                        measure data/chapter_seconds.csv again, on one core

OTHER is another checkout's folder, or a git revision of this one. Each command is then run from
both, one after the other and with the same libraries. Give a file by its absolute path.

CPU time and memory are summed over the command's processes, which are looked at five times a
second. Memory is resident size, so pages that forks share are counted once for each. "First page"
is when a station's front page first exists.
"""

import argparse
import io
import itertools
import json
import os
import subprocess
import sys
import time
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from stationbook.chapter.contents import chapters
from stationbook.stations.bundled import catalogue

HERE = Path(__file__).resolve().parents[1]
PROGRAM = str(Path(sys.executable).with_name("stationbook"))


def timed(checkout: Path, folder: Path, arguments: list[str], **variables: str) -> float:
    environment = os.environ | {"PYTHONPATH": str(checkout / "helpers")} | variables
    out = folder / arguments[arguments.index("--out") + 1] if "--out" in arguments else None
    began, peak, cpu, first_page = time.perf_counter(), 0, {}, None
    process = psutil.Popen(
        [PROGRAM, *arguments], cwd=folder, env=environment, stdout=subprocess.DEVNULL
    )
    while process.poll() is None:
        with suppress(psutil.Error):
            family = [process, *process.children(recursive=True)]
            cpu |= {member: sum(member.cpu_times()[:2]) for member in family}
            peak = max(peak, sum(member.memory_info().rss for member in family))
        if not first_page and out and any(out.glob("*/index.html")):
            first_page = time.perf_counter() - began
        with suppress(psutil.TimeoutExpired):
            process.wait(0.2)
    seconds = time.perf_counter() - began
    page = f", first page {first_page or seconds:.1f} s" if arguments[0] == "run" else ""
    print(
        f"  {'this' if checkout == HERE else 'other':5} {seconds:6.1f} s, "
        f"CPU {sum(cpu.values()):.1f} s, {peak / 1e9:.2f} GB{page}, exit {process.returncode}",
        flush=True,
    )
    return seconds


def commands(folder: Path, what: str, *options: str) -> Iterator[list[str]]:
    effort, station = (*options, "", "")[:2]
    at_effort = ["--effort", effort or "standard"]
    if what == "targets":
        for each in (["report", "quick"], ["stations", "12"], ["report", "standard"]):
            yield from commands(folder, *each)
    elif what == "report":
        yield ["run", station or "busan", *at_effort, "--out", at_effort[1]]
    elif what == "stations":
        for count in options:
            sources = itertools.islice(itertools.cycle(catalogue().index), int(count))
            rows = "".join(f"{name}{n},{name}\n" for n, name in enumerate(sources))
            (listing := folder / f"{count}.csv").write_text(f"name,source\n{rows}", "utf-8")
            yield ["run", "--stations", str(listing), "--chapter", "explore", "--out", count]
    elif what == "chapters":
        for key, entry in chapters().items():
            source = station or entry.defaults["station"]
            yield ["run", source, "--chapter", key, *at_effort, "--out", key]
    elif what == "book":
        yield from [["build"], ["build"]]
    elif what == "small":
        source = options[0] if options else "busan"
        yield from [["--help"], ["check", source], ["forecast", source, "--days", "14"]]
        yield ["workshop", "kit", "--station", source]
    else:
        sys.exit(__doc__)


def usual_seconds(folder: Path) -> None:
    """The table from which a run orders its chapters and says how long is left."""
    chosen = [word for key in chapters() for word in ("--chapter", key)]
    runs = []
    for effort in ("quick", "standard"):
        line = ["run", "busan", *chosen, "--effort", effort, "--out", effort]
        timed(HERE, folder, line, LOKY_MAX_CPU_COUNT="1")
        runs.append(json.loads((folder / effort / "busan" / "run.json").read_bytes())["chapters"])
    rows = [[key, *(f"{run[key]['seconds']:.0f}" for run in runs)] for key in chapters()]
    text = "".join(",".join(row) + "\n" for row in [["chapter", "quick", "standard"], *rows])
    (HERE / "data" / "chapter_seconds.csv").write_bytes(text.encode())


def checked_out(other: str, folder: Path) -> Path:
    if Path(other).is_dir():
        return Path(other).resolve()
    archive = subprocess.check_output(["git", "archive", "--format=zip", other], cwd=HERE)
    zipfile.ZipFile(io.BytesIO(archive)).extractall(folder)
    return folder


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("--against", metavar="OTHER")
    parser.add_argument("what", nargs="+")
    asked = parser.parse_args()
    with TemporaryDirectory() as name:
        scratch = Path(name)
        if asked.what == ["usual"]:
            usual_seconds(scratch)
            return
        checkouts = {"this": HERE}
        if asked.against:
            checkouts["other"] = checked_out(asked.against, scratch / "checkout")
        for side, checkout in checkouts.items():
            (scratch / side).mkdir()
            subprocess.run([sys.executable, "-m", "compileall", "-q", checkout / "helpers"])
        for line in commands(scratch, *asked.what):
            print("stationbook", *(Path(word).name for word in line), flush=True)
            seconds = [timed(checkouts[side], scratch / side, line) for side in checkouts]
            if asked.against:
                print(f"  this is {seconds[1] / seconds[0]:.2f} times as fast")


if __name__ == "__main__":
    main()
