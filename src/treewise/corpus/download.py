"""One file over HTTP, whole or not at all."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import requests
from rich import progress
from rich.console import Console
from urllib3.exceptions import MaxRetryError

from treewise.errors import TreewiseError, UnavailableError
from treewise.files import atomic_file

ATTEMPTS = 4
CONNECT_SECONDS = 5.0
SILENCE_SECONDS = 60.0
FIRST_PAUSE_SECONDS = 1.0
_REPORT_SECONDS = 10.0
_PASSING_STATUSES = {408, 429, 500, 502, 503, 504}
_REMEDY = "Check the network and try again."


def download(url: str, target: Path) -> None:
    """Raises UnavailableError if the file cannot be had, TreewiseError if it arrives damaged."""
    for attempt in range(1, ATTEMPTS + 1):
        try:
            with atomic_file(target) as partial:
                _transfer(url, partial)
            return
        except requests.RequestException as failure:
            error, attempts = _diagnose(url, failure)
            if attempt >= attempts:
                raise error from None
            print(f"{error.cause}; trying again", file=sys.stderr)
            time.sleep(FIRST_PAUSE_SECONDS * 2 ** (attempt - 1))


def _transfer(url: str, target: Path) -> None:
    with requests.get(
        url,
        stream=True,
        timeout=(CONNECT_SECONDS, SILENCE_SECONDS),
        # Some servers label a .gz file as compressed in transit, which would unpack it.
        headers={"Accept-Encoding": "identity"},
    ) as response:
        response.raise_for_status()
        length = response.headers.get("Content-Length", "")
        total = int(length) if length.isdecimal() else None
        with target.open("wb") as stream, _progress(url, total) as report:
            for chunk in response.iter_content(1 << 16):
                stream.write(chunk)
                report(stream.tell())
        # urllib3 checks this itself only from version 2.
        if total is not None and response.raw.tell() < total:
            raise requests.exceptions.ChunkedEncodingError


def _diagnose(url: str, failure: requests.RequestException) -> tuple[TreewiseError, int]:
    """What to tell the user, and how many attempts such a failure is worth."""
    if isinstance(failure, requests.HTTPError):
        status = failure.response.status_code
        error = UnavailableError(f"{url} answered with HTTP status {status}", "Check the address.")
        return error, ATTEMPTS if status in _PASSING_STATUSES else 1
    if isinstance(failure, requests.exceptions.ChunkedEncodingError):
        return TreewiseError(f"the download of {url} broke off early", _REMEDY), ATTEMPTS
    if isinstance(failure, requests.exceptions.SSLError):
        remedy = "Behind a proxy, name its certificate in REQUESTS_CA_BUNDLE."
        return UnavailableError(f"no secure connection to {url} could be made", remedy), 1
    if not isinstance(failure, requests.ConnectionError | requests.Timeout):
        return TreewiseError(f"{url} cannot be downloaded ({failure})", "Check the address."), 1
    if failure.args and isinstance(failure.args[0], MaxRetryError):
        # No connection at all: most likely no network, so do not keep the user waiting.
        return UnavailableError(f"{url} cannot be reached", _REMEDY), 2
    return UnavailableError(f"{url} stopped answering", _REMEDY), ATTEMPTS


@contextmanager
def _progress(url: str, total: int | None) -> Iterator[Callable[[int], None]]:
    """Yield a function that takes the bytes so far. A log gets lines, a terminal a bar."""
    print(f"Downloading {url}", file=sys.stderr)
    if sys.stderr.isatty():
        columns = (progress.BarColumn(), progress.DownloadColumn(), progress.TransferSpeedColumn())
        with progress.Progress(*columns, console=Console(stderr=True)) as bar:
            task = bar.add_task("", total=total)
            yield lambda done: bar.update(task, completed=done)
        return
    last_report = time.monotonic()

    def report(done: int) -> None:
        nonlocal last_report
        if done == total or time.monotonic() - last_report >= _REPORT_SECONDS:
            last_report = time.monotonic()
            of_total = f" of {total / 1e6:.1f}" if total else ""
            print(f"  {done / 1e6:.1f}{of_total} MB", file=sys.stderr)

    yield report
