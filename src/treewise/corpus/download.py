"""One file over HTTP, whole or not at all.

urllib3 asks again until the server answers, and heeds its Retry-After. google-resumable-media,
which works with any server, asks for the rest of an answer that broke off.
"""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

import requests
from google.resumable_media.requests import RawDownload
from requests.adapters import HTTPAdapter
from rich import progress
from rich.console import Console
from urllib3 import BaseHTTPResponse, Retry
from urllib3.exceptions import ConnectTimeoutError, HTTPError

from treewise.common.errors import TreewiseError, UnavailableError
from treewise.common.files import atomic_file

ATTEMPTS = 4
CONNECT_SECONDS = 5.0
SILENCE_SECONDS = 60.0
_REPORT_SECONDS = 10.0
_REMEDY = "Check the network and try again."
Report = Callable[[int, int | None], None]  # takes the bytes so far, and all of them if known


class _ToldRetry(Retry):
    def sleep(self, response: BaseHTTPResponse | None = None) -> None:
        seconds = (response and self.get_retry_after(response)) or self.get_backoff_time()
        cause = f"HTTP status {response.status}" if response else "no answer"
        print(f"  {cause}; trying again in {seconds:.0f} s", file=sys.stderr)
        super().sleep(response)


_RETRY = _ToldRetry(
    total=ATTEMPTS - 1,
    connect=1,  # most likely there is no network, so do not keep the user waiting
    other=0,
    status_forcelist=(408, 429, 500, 502, 503, 504),
    backoff_factor=1,
    raise_on_status=False,
)


def download(url: str, target: Path) -> None:
    """Raises UnavailableError if the file cannot be had, TreewiseError if it arrives damaged."""
    with (
        atomic_file(target) as partial,
        partial.open("wb") as file,
        requests.Session() as session,
        _progress(url) as report,
    ):
        for scheme in ("http://", "https://"):
            session.mount(scheme, HTTPAdapter(max_retries=_RETRY))
        transfer = _Transfer(session, file, report)
        # Some servers label a .gz file as compressed in transit, so nothing is unpacked.
        resuming = RawDownload(
            url, stream=transfer, headers={"Accept-Encoding": "identity"}, checksum=None
        )
        try:
            resuming.consume(transfer, timeout=(CONNECT_SECONDS, SILENCE_SECONDS))
        except HTTPError:
            raise _broken_off(url) from None


class _Transfer:
    """What RawDownload asks and writes to. It checks that the pieces make one file."""

    def __init__(self, session: requests.Session, file: BinaryIO, report: Report) -> None:
        self._session, self._file, self._report = session, file, report
        self._total: int | None = None
        self._version: tuple[str | None, ...] = ()
        self._starts: list[int] = []

    def request(self, method: str, url: str, **options: Any) -> requests.Response:
        self._starts.append(done := self._file.tell())
        if self._starts.count(done) > ATTEMPTS:  # it gets no further
            raise _broken_off(url)
        try:
            response = self._session.request(method, url, **options)
            response.raise_for_status()
        except requests.RequestException as failure:
            raise _diagnosis(url, failure) from None
        if response.status_code not in (200, 206):
            raise _refused(url, response.status_code)
        version = tuple(map(response.headers.get, ("ETag", "Last-Modified")))
        if not done:
            length = response.headers.get("Content-Length", "")
            self._version, self._total = version, int(length) if length.isdecimal() else None
        elif any(now not in (None, then) for now, then in zip(version, self._version, strict=True)):
            raise TreewiseError(f"{url} changed during its download", "Try again.")
        elif response.status_code == 200:  # this server sends only whole files
            while done and (known := response.raw.read(min(done, 1 << 20))):
                done -= len(known)
        return response

    def write(self, chunk: bytes) -> None:
        self._file.write(chunk)
        self._report(self._file.tell(), self._total)


def _broken_off(url: str) -> TreewiseError:
    return TreewiseError(f"the download of {url} broke off early", _REMEDY)


def _refused(url: str, status: int) -> TreewiseError:
    return UnavailableError(f"{url} answered with HTTP status {status}", "Check the address.")


def _diagnosis(url: str, failure: requests.RequestException) -> TreewiseError:
    if isinstance(failure, requests.HTTPError):
        return _refused(url, failure.response.status_code)
    if isinstance(failure, requests.exceptions.SSLError):
        remedy = "Behind a proxy, name its certificate in REQUESTS_CA_BUNDLE."
        return UnavailableError(f"no secure connection to {url} could be made", remedy)
    if not isinstance(failure, requests.ConnectionError | requests.Timeout):
        return TreewiseError(f"{url} cannot be downloaded ({failure})", "Check the address.")
    reason = getattr(next(iter(failure.args), None), "reason", None)
    if isinstance(reason, ConnectTimeoutError) or isinstance(
        failure, requests.exceptions.ProxyError
    ):
        return UnavailableError(f"{url} cannot be reached", _REMEDY)
    return UnavailableError(f"{url} stopped answering", _REMEDY)


@contextmanager
def _progress(url: str) -> Iterator[Report]:
    """A log gets lines, a terminal a bar."""
    print(f"Downloading {url}", file=sys.stderr)
    if sys.stderr.isatty():
        columns = (progress.BarColumn(), progress.DownloadColumn(), progress.TransferSpeedColumn())
        with progress.Progress(*columns, console=Console(stderr=True)) as bar:
            task = bar.add_task("", total=None)
            yield lambda done, total: bar.update(task, completed=done, total=total)
        return
    last_report = time.monotonic()

    def report(done: int, total: int | None) -> None:
        nonlocal last_report
        if done == total or time.monotonic() - last_report >= _REPORT_SECONDS:
            last_report = time.monotonic()
            of_total = f" of {total / 1e6:.1f}" if total else ""
            print(f"  {done / 1e6:.1f}{of_total} MB", file=sys.stderr)

    yield report
