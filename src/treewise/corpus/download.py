"""One file over HTTP, whole or not at all."""

import sys
import time
from pathlib import Path

import pooch
import requests

from treewise.common.errors import TreewiseError, UnavailableError
from treewise.common.files import atomic_file

ATTEMPTS = 4
CONNECT_SECONDS = 5.0
SILENCE_SECONDS = 60.0
_BUSY = (408, 429, 500, 502, 503, 504)
_REMEDY = "Check the network and try again."


def download(url: str, target: Path) -> None:
    """Raises UnavailableError if the file cannot be had, TreewiseError if it arrives damaged."""
    print(f"Downloading {url}", file=sys.stderr)
    downloader = pooch.HTTPDownloader(
        progressbar=sys.stderr.isatty(),
        chunk_size=1 << 16,
        timeout=(CONNECT_SECONDS, SILENCE_SECONDS),
        headers={"Accept-Encoding": "identity"},
    )
    with atomic_file(target) as partial:
        for attempt in range(1, ATTEMPTS + 1):
            try:
                downloader(url, partial, None)
                return
            except requests.RequestException as failure:
                error, attempts = _diagnosis(url, failure, has_begun=partial.stat().st_size > 0)
                if attempt >= attempts:
                    raise error from None
                asked = getattr(failure.response, "headers", {}).get("Retry-After", "")
                seconds = int(asked) if asked.isdecimal() else attempt
                print(f"  {error.cause}; trying again in {seconds} s", file=sys.stderr)
                time.sleep(seconds)


def _diagnosis(
    url: str, failure: requests.RequestException, has_begun: bool
) -> tuple[TreewiseError, int]:
    """The error, and how many attempts it is worth."""
    if isinstance(failure, requests.HTTPError):
        status = failure.response.status_code
        error = UnavailableError(f"{url} answered with HTTP status {status}", "Check the address.")
        return error, ATTEMPTS if status in _BUSY else 1
    if has_begun or isinstance(failure, requests.exceptions.ChunkedEncodingError):
        return TreewiseError(f"the download of {url} broke off early", _REMEDY), ATTEMPTS
    if isinstance(failure, requests.exceptions.SSLError):
        remedy = "Behind a proxy, name its certificate in REQUESTS_CA_BUNDLE."
        return UnavailableError(f"no secure connection to {url} could be made", remedy), 1
    if isinstance(failure, requests.ConnectionError | requests.Timeout):
        # Most likely there is no network, so do not keep the user waiting.
        return UnavailableError(f"{url} cannot be reached, or stopped answering", _REMEDY), 2
    return TreewiseError(f"{url} cannot be downloaded ({failure})", "Check the address."), 1
