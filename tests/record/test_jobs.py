"""MPI jobs that span hosts, or end badly, on programs/ring.c. This host plays the others."""

import os
import signal
import subprocess
import time
import unittest
from collections import Counter
from pathlib import Path

from recording import BUILD, VARIANT, Trace, medea, mpirun, program, record, shell

RING = Counter({(0, 1, 1, 4): 20, (1, 0, 1, 4): 20})


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def descendants(process):
    tasks = Path(f"/proc/{process}/task").glob("*/children")
    children = [int(child) for task in tasks for child in task.read_text().split()]
    return children + [other for child in children for other in descendants(child)]


def start_hanging(folder):
    Path("hanging").unlink(missing_ok=True)
    line = f"exec medea record -o {folder} -- {mpirun(2, 'ring')} hang >/dev/null 2>&1"
    job = subprocess.Popen(["sh", "-c", line], stdin=subprocess.DEVNULL, start_new_session=True)
    wait_until(Path("hanging").exists)
    time.sleep(0.2)
    return job


class Hosts(unittest.TestCase):
    def test_the_recorder_reaches_ranks_behind_a_remote_shell(self):
        agent = Path("agent").resolve()  # like ssh, it passes on no environment
        agent.write_text(
            '#!/bin/sh\nwhile [ "${1#-}" != "$1" ]; do shift; done\nshift\ntouch used\n'
            'exec env -i PATH="$PATH" HOME="$HOME" TMPDIR="$PWD" sh -c "$*"\n'
        )
        agent.chmod(0o755)
        options = {
            "openmpi": f"--mca plm_rsh_agent {agent} --mca oob_tcp_if_include lo -x HOME --host",
            "mpich": f"-launcher ssh -launcher-exec {agent} -localhost 127.0.0.1 -hosts",
        }[VARIANT]
        trace = record("remote", f"mpirun.{VARIANT} {options} 127.0.0.2:2 -n 2 {program('ring')}")
        self.assertTrue(Path("used").exists())
        self.assertEqual(trace.messages(), RING)

    def test_clocks_that_differ_and_drift_are_brought_together(self):
        Path("elsewhere").write_text(
            f'LD_PRELOAD="$LD_PRELOAD:{BUILD}/tests/record/libother_host.so" exec "$@"'
        )
        trace = record("clocks", f"{mpirun(1, 'ring')} : -n 1 sh elsewhere {program('ring')}")
        self.assertIn("other", [node.name for node in trace.definitions.system_tree_nodes])
        self.assertNotIn("WARNINGS", trace.properties)
        # The error is at most half a round trip, which on a busy machine is a time slice.
        self.assertEqual(trace.messages(slack_ns=20e6), RING)


class Versions(unittest.TestCase):
    def test_a_function_that_the_mpi_lacks_does_not_seem_to_be_there(self):
        command = f"{mpirun(1, 'ring')} newer"
        self.assertEqual(record("newer", command).out, shell(command).stdout)


class Endings(unittest.TestCase):
    def test_a_crashed_rank_loses_nothing(self):
        trace = record("crash", f"{mpirun(2, 'ring')} crash", status=None)
        self.assertNotEqual(trace.status, 0)
        self.assertEqual(trace.messages(), RING)
        self.assertIn("ranks 0 to 1 ended before MPI_Finalize", trace.err)

    def test_an_abort_keeps_its_status(self):
        self.assertEqual(
            len(record("abort", f"{mpirun(2, 'ring')} abort", status=5).named("MPI_Abort")), 1
        )

    def test_a_job_told_to_stop_shows_where_it_was_stuck(self):
        job = start_hanging("stopped")
        job.terminate()
        job.wait()
        trace = Trace("stopped")
        self.assertIn("MEDEA::CUT_OFF", trace.properties)
        self.assertGreater(max(visit.seconds for visit in trace.named("MPI_Recv")), 0.1)

    def test_a_job_killed_with_its_recorder_is_finished_by_the_next_command(self):
        job = start_hanging("killed")
        early = shell("medea components killed")
        for process in [job.pid, *descendants(job.pid)]:
            try:
                os.kill(process, signal.SIGKILL)
            except ProcessLookupError:
                pass
        job.wait()
        self.assertIn("killed is still being recorded", early.stderr)
        shell("flock killed/raw/run true")
        self.assertFalse(Path("killed/traces.otf2").exists())
        self.assertIn("cut off", " ".join(medea("components killed")["warnings"]))
        self.assertEqual(Trace("killed").messages(), RING)
        self.assertFalse(Path("killed/raw").exists())


unittest.main()
