"""`python -m treewise.pipeline OUTPUT` is what every rule of release 1's Snakefile runs."""

import json
import os
import sys
from pathlib import Path

from filelock import FileLock

from treewise.common.messages import plain_errors, show_progress
from treewise.pipeline.jobs import make
from treewise.pipeline.plan import SCRATCH
from treewise.pipeline.suite import FIGURES, TABLES, Suite
from treewise.pipeline.workflow import CONFIG, PUBLISHED, TRACK

output, suite = sys.argv[1], Suite(json.loads(os.environ[CONFIG]))
show_progress()
with plain_errors():
    if output in (TABLES, FIGURES, TRACK, PUBLISHED):
        from treewise.pipeline import reporting

        selection, uri = suite.selection, suite.params.tracking.uri
        if output == PUBLISHED:
            reporting.reference(selection, suite.params.mirrors, suite.params.hosts)
        elif output == TRACK:
            reporting.track(selection, uri)
        else:
            with FileLock(Path(SCRATCH, "shown.lock")):
                for needed in (*suite.corpora(), *suite.analyses()):
                    make(needed, suite.plan.jobs)
            getattr(reporting, Path(output).name)(Path(output), selection, uri)
    else:
        for needed in suite.job(output).needs:
            with FileLock(Path(SCRATCH, f"{Path(needed).parent.name}.lock")):
                make(needed, suite.plan.jobs)
        suite.job(output).run()
