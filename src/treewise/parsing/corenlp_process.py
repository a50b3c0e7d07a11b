"""CoreNLP as a filter: a line of text in, a JSON document out.

It opens no port, and it ends when its input does, so it cannot outlive us however we end.
"""

import json
import os
import re
import subprocess
import tempfile
import weakref
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress
from itertools import chain
from pathlib import Path
from typing import IO, Any, cast

# A share, not -Xmx, so that a user's -Xmx in JAVA_TOOL_OPTIONS wins.
_JAVA_OPTIONS = ("-XX:MaxRAMPercentage=50", "-XX:+UseSerialGC", "-XX:-UsePerfData")
_PROTOCOL = {"outputFormat": "json", "output.prettyPrint": "true", "encoding": "utf-8"}


class CoreNLPProcess:
    """Java is started on first use, and again after a line has made it fail."""

    def __init__(
        self, java: str, class_path: Sequence[Path], properties: Mapping[str, str], threads: int
    ) -> None:
        flags = ((f"-{key}", value) for key, value in {**properties, **_PROTOCOL}.items())
        self._command = [java, *_JAVA_OPTIONS, f"-XX:ActiveProcessorCount={threads}"]
        self._command += "-cp", os.pathsep.join(str(entry.absolute()) for entry in class_path)
        self._command += "edu.stanford.nlp.pipeline.StanfordCoreNLP", *chain.from_iterable(flags)
        self._running = False
        self._resources = ExitStack()
        weakref.finalize(self, self._resources.close)

    def annotate(self, line: str) -> list[dict[str, Any]]:
        """The sentences of a line, which must be neither empty nor hold a line break."""
        if not self._running:
            self._start()
        try:
            return self._exchange(line)
        except BaseException:  # half an answer would be taken for the next line's
            self._running = False
            self._resources.close()
            raise

    def _start(self) -> None:
        self._log = self._resources.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        self._process = subprocess.Popen(
            self._command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=self._log
        )
        self._resources.callback(_stop, self._process)
        self._running = True

    def _exchange(self, line: str) -> list[dict[str, Any]]:
        request, answer = cast(tuple[IO[bytes], ...], (self._process.stdin, self._process.stdout))
        with suppress(BrokenPipeError):  # then the output ends too, and the log says why
            request.write(line.encode() + b"\n")
            request.flush()
        rows: list[bytes] = []
        for row in answer:
            if rows or row.rstrip() == b"{":  # Java prints its own warnings here too
                rows.append(row)
            if row.rstrip() == b"}":
                document = json.loads(b"".join(rows).decode(errors="replace"), strict=False)
                return document["sentences"]
        raise RuntimeError(f"CoreNLP stopped with status {self._process.wait()}: {self._cause()}")

    def _cause(self) -> str:
        self._log.seek(0)
        log = self._log.read().decode(errors="replace")
        causes = re.findall(r'^(?:Exception in thread ".*?"|Caused by:|Error:) (.*)', log, re.M)
        return causes[-1] if causes else log[-200:]


def _stop(process: subprocess.Popen[bytes]) -> None:
    with suppress(BrokenPipeError), process:
        process.kill()
