from support.project import Project

MANY_AT_ONCE = """
import sys
from concurrent.futures import ThreadPoolExecutor
from treewise.pipeline import warm

warm._FORKS.set_forkserver_preload(["treewise.pipeline.forked"])
sys.setswitchinterval(1e-6)

def job(number):
    warm.warm("treewise.common.files:write_text", [f"{number}.txt"], {}, {"text": "done"}, ["log"])

with ThreadPoolExecutor(8) as threads:
    list(threads.map(job, range(200)))
"""


def test_jobs_that_start_as_others_end_are_not_taken_for_failures(tmp_path):
    Project(tmp_path).run("python", "-c", MANY_AT_ONCE)
    assert len([*tmp_path.glob("*.txt")]) == 200
