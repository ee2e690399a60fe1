"""Wall time and peak memory of whole commands, each from a cold start in an empty folder.

    python benchmarks/commands.py chapters [EFFORT [STATION]]   each chapter alone
    python benchmarks/commands.py report [EFFORT [STATION]]     a station's report
    python benchmarks/commands.py book                          the book, then an unchanged rebuild
    python benchmarks/commands.py small [STATION]               help, check, forecast and workshop
    python benchmarks/commands.py stations COUNT...             `explore` on that many stations

Give a file by its absolute path. Memory is summed over the command's processes.
"""

import itertools
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from stationbook.chapter.contents import chapters
from stationbook.stations.bundled import catalogue


def timed(folder: str, *arguments: str) -> None:
    command = [str(Path(sys.executable).with_name("stationbook")), *arguments]
    began, peak = time.perf_counter(), 0
    # A whole report's own output has each chapter's time.
    whole = arguments[0] == "run" and "--chapter" not in arguments
    process = psutil.Popen(command, cwd=folder, stdout=None if whole else subprocess.DEVNULL)
    while process.poll() is None:
        with suppress(psutil.Error):
            family = [process, *process.children(recursive=True)]
            peak = max(peak, sum(member.memory_info().rss for member in family))
            process.wait(0.5)
    print(
        f"{time.perf_counter() - began:7.1f} s {peak / 1e9:5.2f} GB  exit {process.returncode}  "
        + " ".join(Path(argument).name for argument in arguments),
        flush=True,
    )


def main(what: str, *options: str) -> None:
    effort, station = (*options, "", "")[:2]
    effort_option = ["--effort", effort or "standard"]
    with TemporaryDirectory() as folder:
        if what == "chapters":
            for key, entry in chapters().items():
                source = station or entry.defaults["station"]
                timed(folder, "run", source, "--chapter", key, *effort_option, "--out", key)
        elif what == "report":
            timed(folder, "run", station or "busan", *effort_option)
        elif what == "book":
            timed(folder, "build")
            timed(folder, "build")
        elif what == "small":
            source = options[0] if options else "busan"
            timed(folder, "--help")
            timed(folder, "check", source)
            timed(folder, "forecast", source, "--days", "14")
            timed(folder, "workshop", "kit", "--station", source)
        elif what == "stations":
            for count in options:
                sources = itertools.islice(itertools.cycle(catalogue().index), int(count))
                rows = "".join(f"{name}{n},{name}\n" for n, name in enumerate(sources))
                Path(folder, f"{count}.csv").write_text(f"name,source\n{rows}", encoding="utf-8")
                listing = ["--stations", f"{count}.csv"]
                timed(folder, "run", *listing, "--chapter", "explore", "--out", count)
        else:
            sys.exit(__doc__)


if __name__ == "__main__":
    main(*sys.argv[1:] or ["help"])
