"""What the recorder's tests share: running `medea record`, and OTF2's own readers."""

import json
import os
import shlex
import subprocess
import tempfile
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

import otf2

BUILD = Path(os.environ["MEDEA_BUILD"])
VARIANT = os.environ["VARIANT"]
SOURCES = Path(__file__).resolve().parent / "programs"
_scratch = tempfile.TemporaryDirectory()
SCRATCH = Path(_scratch.name)

os.chdir(SCRATCH)
os.environ.update(
    PATH=f"{BUILD}:{os.environ['PATH']}",
    OMPI_ALLOW_RUN_AS_ROOT="1",
    OMPI_ALLOW_RUN_AS_ROOT_CONFIRM="1",
    OMPI_MCA_rmaps_base_oversubscribe="1",
    OMPI_MCA_mpi_yield_when_idle="1",
    OMPI_MCA_pml="ob1",
    OMPI_MCA_btl="self,vader",
    OMPI_MCA_odls_base_sigkill_timeout="0",
    UCX_TLS="self,sm",
    UCX_LOG_LEVEL="error",
    OMP_WAIT_POLICY="passive",
)
# Version 3.0 of the Python reader gives an InterComm the fields of a Comm as well, and so fails.
otf2.definitions.InterComm._fields = (
    tuple(
        {
            f.name: f
            for f in otf2.definitions.InterComm._fields
            if f.name not in ("group", "parent", "flags")
        }.values()
    )
    + otf2.definitions.Comm._fields[-2:]
)


def program(name):
    return shlex.quote(str(BUILD / "tests/record" / f"{name}-{VARIANT}"))


def mpirun(ranks, name):
    return f"mpirun.{VARIANT} -n {ranks} {program(name)}"


def shell(line):
    return subprocess.run(["bash", "-c", line], capture_output=True, text=True, timeout=120)


def medea(arguments):
    done = shell(f"medea {arguments} --json")
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def line_of(source, text):
    lines = (SOURCES / source).read_text().splitlines()
    return next(number for number, line in enumerate(lines, 1) if text in line)


@dataclass
class Visit:
    name: str
    rank: int
    thread: int
    path: tuple
    enter: int
    attributes: dict
    leave: int = 0
    events: list = field(default_factory=list)

    @property
    def seconds(self):
        return (self.leave - self.enter) / 1e9

    @property
    def site(self):
        source = self.attributes["SOURCE_CODE_LOCATION"]
        return self.attributes["CALLER"], Path(source.file).name, source.line_number


def _attributes(event):
    return {key.name: value for key, value in (event.attributes or {}).items()}


def _rank(location):
    return int(location.group.name.split()[-1])


def _is_recorders_total(event):
    return (
        isinstance(event, otf2.events.Metric)
        and event.metric.members[0].metric_type != otf2.MetricType.USER
    )


class Trace:
    """Reading one checks that otf2-print accepts it, and that its visits nest and end."""

    def __init__(self, folder):
        anchor = f"{folder}/traces.otf2"
        printed = shell(f"otf2-print -Werror --silent {anchor} && otf2-print -I {anchor}")
        assert printed.returncode == 0 and not printed.stderr, printed.stderr
        self.properties = printed.stdout
        self.visits, self.events, self.sampled, stacks = [], [], [], {}
        with otf2.reader.open(anchor) as reader:
            self.definitions = reader.definitions
            for location, event in reader.events:
                self._add(location, event, stacks.setdefault(location, []))
        assert not any(stacks.values())

    def _add(self, location, event, stack):
        rank = _rank(location)
        if isinstance(event, otf2.events.CallingContextSample) or _is_recorders_total(event):
            self.sampled.append((rank, event))
            return
        self.events.append((rank, event))
        region = getattr(event, "calling_context", event)
        if isinstance(event, (otf2.events.Enter, otf2.events.CallingContextEnter)):
            path = tuple(visit.name for visit in stack[-8:])
            thread = location._ref >> 32
            stack.append(
                Visit(region.region.name, rank, thread, path, event.time, _attributes(event))
            )
            self.visits.append(stack[-1])
        elif isinstance(event, (otf2.events.Leave, otf2.events.CallingContextLeave)):
            visit = stack.pop()
            assert visit.name == region.region.name and event.time >= visit.enter
            visit.leave = event.time
            visit.attributes.update(_attributes(event))
        elif stack:
            stack[-1].events.append(event)

    def named(self, name, rank=None):
        """Visits of a region; an OpenMP construct also goes by its name without the place."""
        return [
            v
            for v in self.visits
            if name in (v.name, v.name.split(" @")[0]) and rank in (None, v.rank)
        ]

    def of_kind(self, *kinds):
        return [(rank, event) for rank, event in self.events if type(event).__name__ in kinds]

    def ends(self, sending):
        """(sender, receiver, tag, bytes) and the time of each send or receive, in world ranks."""
        for rank, event in self.of_kind(
            *(("MpiSend", "MpiIsend") if sending else ("MpiRecv", "MpiIrecv"))
        ):
            comm = event.communicator
            groups = [comm.groupA, comm.groupB] if hasattr(comm, "groupA") else [comm.group]
            members = [[_rank(member) for member in group.members] for group in groups]
            peers = members[-1] if rank in members[0] else members[0]
            pair = (rank, peers[event.receiver]) if sending else (peers[event.sender], rank)
            yield (*pair, event.msg_tag, event.msg_length), event.time

    def messages(self, slack_ns=0):
        """Counts them, having checked that every send has its receive, and comes before it."""
        sends, receives = sorted(self.ends(True)), sorted(self.ends(False))
        assert [key for key, _ in sends] == [key for key, _ in receives]
        assert all(sent <= received + slack_ns for (_, sent), (_, received) in zip(sends, receives))
        return Counter(key for key, _ in sends)


def record(folder, command, options="", status=0):
    done = shell(f"medea record -o {folder} {options} -- {command}")
    assert status in (None, done.returncode), (done.returncode, done.stderr)
    trace = Trace(folder)
    trace.out, trace.err, trace.status = done.stdout, done.stderr, done.returncode
    return trace
