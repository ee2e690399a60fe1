"""Careful downloading: timeouts, bounded retries, and a cache of whole responses."""

import logging
import os
import tempfile
import time
from collections.abc import Callable, Mapping
from datetime import UTC, date, datetime, timedelta
from pathlib import Path
from typing import NamedTuple

from stationbook.errors import InputError
from stationbook.stations.files.layouts import check_size

WAITS = (1, 3)  # seconds before the second and the third attempt
CONNECT_SECONDS, READ_SECONDS, TOTAL_SECONDS, LONGEST_WAIT = 5, 120, 600, 65
OFFLINE = "There is no connection to the service; check the network."
SETTLING = timedelta(days=10)  # the services add to and revise their newest days


class DownloadError(InputError):
    """A service could not be reached, or did not send what was asked for."""


class TryAgain(DownloadError):
    """A failure that may pass, perhaps after a wait that the service names, in seconds."""

    def __init__(self, message: str, wait: float = 0) -> None:
        super().__init__(message)
        self.wait = wait


class Response(NamedTuple):
    """A whole response, the day that it was downloaded, and why it is old if it is."""

    content: bytes
    day: date
    failure: str = ""


def today() -> date:
    """Return the date in UTC, which is the last one that the services accept."""
    return datetime.now(UTC).date()


def get(url: str, query: Mapping[str, str | float] | None = None) -> bytes:
    """Make one request, and turn each way of failing into its error."""
    import httpx

    timeout = httpx.Timeout(READ_SECONDS, connect=CONNECT_SECONDS)
    deadline, body = time.monotonic() + TOTAL_SECONDS, bytearray()
    try:
        with httpx.stream(
            "GET", url, params=query, timeout=timeout, follow_redirects=True
        ) as reply:
            for chunk in reply.iter_bytes():
                body += chunk
                check_size(len(body))
                if time.monotonic() > deadline:
                    raise DownloadError(f"The reply took more than {TOTAL_SECONDS} s.")
    except (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError) as error:
        raise DownloadError(OFFLINE) from error
    except httpx.HTTPError as error:
        raise TryAgain(f"The reply was cut off or too slow ({type(error).__name__}).") from error
    if reply.status_code == 200:
        return bytes(body)
    reason = " ".join(body[:300].decode("utf-8", "replace").split())
    if reply.status_code == 404:
        raise DownloadError("The service has no such record (status 404).")
    message = f"The service answered with status {reply.status_code}: {reason!r}."
    if reply.status_code >= 500:
        raise TryAgain(message)
    if reply.status_code != 429:
        raise DownloadError(message)
    if "Hourly" in reason or "Daily" in reason:
        raise DownloadError(f"{message} The quota is spent; try again later.")
    after = reply.headers.get("Retry-After", "")
    raise TryAgain(message, int(after) if after.isdigit() else 61 if "Minutely" in reason else 5)


def persist(attempt: Callable[[], bytes]) -> bytes:
    """Call `attempt` up to three times, waiting as long as the service asks within reason."""
    for pause in WAITS:
        try:
            return attempt()
        except TryAgain as failure:
            if failure.wait > LONGEST_WAIT:
                raise
            if failure.wait > 10:
                logging.getLogger(__name__).warning("Waiting %d s for the quota.", failure.wait)
            time.sleep(max(pause, failure.wait))
    return attempt()


def cache_folder() -> Path:
    """Return where responses are kept: under ``STATIONBOOK_CACHE``, or the user's cache folder."""
    import platformdirs

    root = os.environ.get("STATIONBOOK_CACHE") or platformdirs.user_cache_dir("stationbook")
    return Path(root) / "downloads"


def cached(key: str, first: date, last: date, fetch: Callable[[], bytes]) -> Response:
    """Return a response that covers the days from `first` to `last`, downloading it if need be.

    A kept response serves for good once those days had settled when it was downloaded, and
    otherwise for ``STATIONBOOK_CACHE_HOURS`` (6). After that it still serves when the download
    fails, even if it lacks the newest days.
    """
    folder = cache_folder() / key
    hours = float(os.environ.get("STATIONBOOK_CACHE_HOURS") or 6)
    kept = {
        path: (date.fromisoformat(path.name[:10]), date.fromisoformat(path.name[11:]))
        for path in folder.glob("????-??-??_????-??-??")
    }
    spare = None
    for path in sorted(kept, key=lambda path: kept[path][1]):
        (start, end), written = kept[path], path.stat().st_mtime
        day = datetime.fromtimestamp(written, UTC).date()
        if start <= first and end >= min(last, day - timedelta(days=1)) and end >= first:
            spare = Response(path.read_bytes(), day)
            if end >= last and (last + SETTLING < day or time.time() - written < 3600 * hours):
                return spare
    try:
        content = fetch()
    except DownloadError as error:
        if spare:
            return spare._replace(failure=str(error))
        raise
    target = folder / f"{first}_{last}"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile(dir=folder, suffix=".part", delete=False) as part:
            part.write(content)
        Path(part.name).replace(target)
        for path, (start, end) in kept.items():
            if path != target and first <= start and end <= last:
                path.unlink(missing_ok=True)
    except OSError as error:
        raise DownloadError(f"It cannot be kept ({error}); set STATIONBOOK_CACHE.") from error
    return Response(content, today())
