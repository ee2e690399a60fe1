"""Careful requests: the system's certificates, bounded retries and one deadline."""

import json
import logging
import os
import ssl
import threading
import time
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from datetime import UTC, date, datetime
from typing import Any, TypeVar

from stationbook.errors import InputError
from stationbook.stations.files.layouts import check_size

T = TypeVar("T")
Query = Mapping[str, str | float] | None

WAITS = (1, 3)  # seconds before the second and the third attempt
CONNECT_SECONDS, READ_SECONDS, TOTAL_SECONDS, LONGEST_WAIT = 20, 120, 600, 65


class DownloadError(InputError):
    """A service could not be reached, or did not send what was asked for."""


class TryAgain(DownloadError):
    """A failure that may pass, perhaps after a wait that the service names, in seconds."""

    def __init__(self, message: str, wait: float = 0) -> None:
        super().__init__(message)
        self.wait = wait


def today() -> date:
    """Return the date in UTC, which is the last one that the services accept."""
    return datetime.now(UTC).date()


def root(name: str, usual: str) -> str:
    """Return a service's base address, which ``STATIONBOOK_<name>_URL`` overrides."""
    return (os.environ.get(f"STATIONBOOK_{name}_URL") or usual).rstrip("/")


def get(url: str, query: Query = None, secrets: Mapping[str, str] | None = None) -> bytes:
    """Make one request, and turn each way of failing into its error.

    `secrets` are headers. No redirection is followed with them, so they reach no other host.
    """
    import httpx

    timeout = httpx.Timeout(READ_SECONDS, connect=CONNECT_SECONDS)
    deadline, body = time.monotonic() + TOTAL_SECONDS, bytearray()
    try:
        with (
            httpx.Client(verify=_trust(), timeout=timeout, follow_redirects=not secrets) as client,
            client.stream("GET", url, params=query, headers=secrets) as reply,
        ):
            for chunk in reply.iter_bytes():
                body += chunk
                check_size(len(body))
                if time.monotonic() > deadline:
                    raise _too_slow()
    except httpx.ConnectTimeout as error:
        raise DownloadError(
            f"The service did not answer within {CONNECT_SECONDS} s: the network is slow, or "
            "blocks it."
        ) from error
    except httpx.ConnectError as error:
        raise DownloadError(_why_not_connected(error)) from error
    except httpx.ProxyError as error:
        raise DownloadError(f"The proxy refused the connection ({error}).") from error
    except (httpx.InvalidURL, httpx.UnsupportedProtocol) as error:
        raise DownloadError(f"{url!r} is not a web address.") from error
    except httpx.TimeoutException as error:
        raise TryAgain(f"The reply stalled for {READ_SECONDS} s.") from error
    except httpx.HTTPError as error:
        raise TryAgain("The reply was cut off.") from error
    if reply.status_code != 200:
        raise _refusal(reply.status_code, bytes(body), reply.headers.get("Retry-After", ""))
    return bytes(body)


def get_json(
    url: str, query: Query, *path: str, secrets: Mapping[str, str] | None = None
) -> tuple[Any, Any]:
    """Make one request; return the JSON reply and the part of it at `path`."""
    content = get(url, query, secrets)
    try:
        body = part = json.loads(content)
        for key in path:
            part = part[key]
    except (ValueError, KeyError, TypeError) as error:
        raise TryAgain("The reply was empty, cut off or not the expected JSON.") from error
    return body, part


def persist(attempt: Callable[[], T]) -> T:
    """Call `attempt` up to three times, waiting as long as the service asks within reason.

    One deadline covers every attempt, page and wait. A socket's own timeouts cannot keep it, as
    each byte that trickles in starts them afresh; so the work is done in a thread that can be left.
    """
    outcome: Future[T] = Future()

    def attempts() -> T:
        for pause in WAITS:
            try:
                return attempt()
            except TryAgain as failure:
                if failure.wait > LONGEST_WAIT or time.monotonic() + failure.wait > deadline:
                    raise
                if failure.wait > 10:
                    logging.getLogger(__name__).warning("Waiting %d s for the quota.", failure.wait)
                time.sleep(max(pause, failure.wait))
        return attempt()

    def work() -> None:
        try:
            outcome.set_result(attempts())
        except Exception as error:
            outcome.set_exception(error)

    deadline = time.monotonic() + TOTAL_SECONDS
    threading.Thread(target=work, daemon=True).start()
    try:
        return outcome.result(TOTAL_SECONDS)
    except TimeoutError:
        raise _too_slow() from None


def _trust() -> ssl.SSLContext:
    """Trust what the system trusts, a university's own certificates included."""
    import truststore

    context = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    if extra := os.environ.get("SSL_CERT_FILE"):
        try:
            context.load_verify_locations(extra)
        except OSError as error:
            raise DownloadError(f"SSL_CERT_FILE, {extra!r}, cannot be read ({error}).") from error
    return context


def _too_slow() -> DownloadError:
    return DownloadError(f"The reply took more than {TOTAL_SECONDS} s.")


def _why_not_connected(error: BaseException | None) -> str:
    while error and not isinstance(error, ssl.SSLError):
        error = error.__cause__ or error.__context__
    if isinstance(error, ssl.SSLCertVerificationError):
        return (
            f"The service's certificate is not trusted ({error}). If your network has certificates "
            "of its own, install them in the system or name their file in SSL_CERT_FILE."
        )
    if error:
        return f"A secure connection to the service could not be made ({error})."
    return "There is no connection to the service; check the network."


def _refusal(status: int, body: bytes, after: str) -> DownloadError:
    if status == 404:
        return DownloadError("The service has no such record (status 404).")
    reason = " ".join(body[:300].decode("utf-8", "replace").split())
    message = f"The service answered with status {status}: {reason!r}."
    if status >= 500:
        return TryAgain(message)
    if status != 429:
        return DownloadError(message)
    if "Hourly" in reason or "Daily" in reason:
        return DownloadError(f"{message} The quota is spent; try again later.")
    return TryAgain(message, int(after) if after.isdecimal() else 61 if "Minutely" in reason else 5)
