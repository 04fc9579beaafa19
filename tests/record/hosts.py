"""Hosts made of namespaces: each has its own network, name and steady clock. The launcher and the
bridge that joins them are in one more, which has no way out. All end with this process."""

import subprocess
import sys
import unittest
from pathlib import Path

LAUNCHER = "10.77.0.1"
CLOCKS_AHEAD_S = {"10.77.0.11": 3600, "10.77.0.12": 86400}


class Cluster:
    def __init__(self):
        self.holders = []
        self.inside = []
        head = self._hold("--user --map-root-user --net --uts")
        self.inside = ["nsenter", f"--target={head}", "--user", "--net", "--uts"]
        self.inside.append("--preserve-credentials")
        self._set_up(
            "hostname head; ip link set lo up; ip link add bridge0 type bridge; "
            f"ip address add {LAUNCHER}/24 dev bridge0; ip link set bridge0 up"
        )
        cases = ""
        for number, (address, ahead) in enumerate(CLOCKS_AHEAD_S.items(), 1):
            host = self._hold(f"--net --uts --time --monotonic={ahead} --fork")
            enter = f"nsenter --target={host} --net --uts --time"
            self._set_up(
                f"ip link add to{number} type veth peer name eth0 netns {host}; "
                f"ip link set to{number} master bridge0 up; {enter} sh -ec 'hostname node{number}; "
                f"ip link set lo up; ip address add {address}/24 dev eth0; ip link set eth0 up'"
            )
            cases += f"{address}) enter='{enter}';; "
        self.agent = Path("remote-shell").resolve()  # like ssh, it passes on no environment
        self.agent.write_text(
            '#!/bin/sh\nwhile [ "${1#-}" != "$1" ]; do shift; done\n'
            f"case $1 in {cases}*) exit 1;; esac\nshift\n"
            'exec $enter env -i PATH="$PATH" HOME="$PWD" TMPDIR="$PWD" sh -c "$*"\n'
        )
        self.agent.chmod(0o755)

    def _hold(self, options):
        """Returns a process that keeps new namespaces until its input is closed."""
        line = [*self.inside, "unshare", *options.split(), "sh", "-c", "echo $$; exec cat"]
        self.holders.append(subprocess.Popen(line, stdin=subprocess.PIPE, stdout=subprocess.PIPE))
        process = self.holders[-1].stdout.readline()
        if not process:
            self._skip("namespaces are not allowed here")
        return int(process)

    def _set_up(self, line):
        done = self.shell(line)
        if done.returncode:
            self._skip(f"no network between namespaces: {done.stderr}")

    def _skip(self, reason):
        self.close()
        print(f"skipped: {reason}", file=sys.stderr)
        raise unittest.SkipTest(reason)

    def shell(self, line):
        return subprocess.run(
            [*self.inside, "bash", "-ec", line], capture_output=True, text=True, timeout=120
        )

    def mpirun(self, kind, ranks_each):
        hosts = ",".join(f"{address}:{ranks_each}" for address in CLOCKS_AHEAD_S)
        count = ranks_each * len(CLOCKS_AHEAD_S)
        if kind == "mpich":  # over UCX's TCP, MPICH 4.0 often hangs even without medea
            return (
                f"env UCX_TLS=self,sysv mpirun.mpich -launcher ssh -launcher-exec {self.agent} "
                f"-localhost {LAUNCHER} -hosts {hosts} -n {count}"
            )
        return (
            f"env OMPI_MCA_btl=self,vader,tcp mpirun.openmpi --mca plm_rsh_agent {self.agent} "
            f"--mca plm_rsh_no_tree_spawn 1 --bind-to none -x HOME --host {hosts} -n {count}"
        )

    def close(self):
        for holder in self.holders:
            holder.communicate()
