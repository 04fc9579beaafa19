"""`devices` on a large PyTorch trace and a large Nsight export, against merely reading them.

Both inputs are real traces from ../shared, repeated end to end.
"""

import gzip
import json
import re
import shutil
import sqlite3
import sys
from pathlib import Path

from harness import MEDEA, SHARED, WORK, in_turns, measure, python, report

TRACE_BYTES = 500_000_000
EXPORT_COPIES = 150
CUPTI = "CUPTI_ACTIVITY_KIND_"
TABLES = [CUPTI + kind for kind in ("KERNEL", "MEMCPY", "MEMSET", "RUNTIME", "SYNCHRONIZATION")]
TABLES.append("NVTX_EVENTS")


def as_pytorch_writes(event: dict[str, object]) -> str:
    """An event's text in the profiler's own layout."""
    arguments = json.dumps(event.pop("args", {}))[1:-1]
    tail = f',\n    "args": {{\n      {arguments}\n    }}' if arguments else ""
    return f"  {{\n    {json.dumps(event)[1:-1]}{tail}\n  }},\n"


def pytorch_trace() -> Path:
    path = WORK / "training.json"
    if path.exists():
        return path
    with gzip.open(SHARED / "public/gpu/resnet-rccl.json.gz") as real:
        text = "".join(map(as_pytorch_writes, json.load(real)["traceEvents"]))
    pieces = re.split(r'("(?:ts|correlation)": )(\d+)', text)
    numbers = [int(number) for number in pieces[2::3]]
    draft = path.with_suffix(".draft")
    with draft.open("w") as out:
        out.write('{"schemaVersion": 1, "traceEvents": [\n')
        for copy in range(-(-TRACE_BYTES // len(text))):
            pieces[2::3] = [str(number + 90_000 * copy) for number in numbers]
            out.write("".join(pieces))
        out.write("{}]}\n")
    return draft.rename(path)


def nsight_export() -> Path:
    path = WORK / "training.sqlite"
    if path.exists():
        return path
    draft = path.with_suffix(".draft")
    shutil.copyfile(SHARED / "public/gpu/nsys-2gpu-before.sqlite", draft)
    shifts = {"start": 310_000_000, "end": 310_000_000, "correlationId": 100_000}
    with sqlite3.connect(draft) as export:
        for table in TABLES:
            names = [column[1] for column in export.execute(f"PRAGMA table_info({table})")]
            columns = [f'"{n}" + ?1 * {shifts[n]}' if n in shifts else f'"{n}"' for n in names]
            export.execute(f"CREATE TEMP TABLE one_{table} AS SELECT * FROM {table}")
            for copy in range(1, EXPORT_COPIES):
                export.execute(
                    f"INSERT INTO {table} SELECT {', '.join(columns)} FROM one_{table}", (copy,)
                )
    return draft.rename(path)


if not (SHARED / "public/gpu").exists():
    print("devices: skipped, since ../shared is missing")
    sys.exit()

trace = pytorch_trace()
ours = measure([MEDEA, "devices", trace], repeats=2)
loading = measure(python(f"import json; json.load(open('{trace}'))"), repeats=1)
report(
    f"devices on {trace.stat().st_size / 1e6:.0f} MB of PyTorch's JSON / json.load",
    ours.seconds / loading.seconds,
    f"{ours.seconds:.2f} s, {loading.seconds:.2f} s",
    at_most=0.5,
)
report("its peak memory, MB", ours.megabytes, f"json.load: {loading.megabytes:.0f}", at_most=500)

export = nsight_export()
printing = [f"SELECT * FROM {table}" for table in TABLES]
# The least that sqlite3 can do with the columns that medea reads: add them up.
used = dict.fromkeys(TABLES[:3], "deviceId + streamId + correlationId + globalPid")
used[TABLES[3]] = "eventClass + globalTid + correlationId + nameId"
used[TABLES[4]] = "streamId + correlationId + globalPid + syncType + eventId"
used[TABLES[5]] = "eventType + globalTid + length(text)"
summing = [f'SELECT total(start + "end" + {used[table]}) FROM {table}' for table in TABLES]
ours, scan, least = in_turns(
    lambda: measure([MEDEA, "devices", export], repeats=1),
    lambda: measure(["sqlite3", export, ".output /dev/null", *printing], repeats=1),
    lambda: measure(["sqlite3", export, *summing], repeats=1),
    rounds=2,
)
report(
    f"devices on a {export.stat().st_size / 1e6:.0f} MB Nsight export / sqlite3's SELECT *",
    ours.seconds / scan.seconds,
    f"{ours.seconds:.2f} s, {scan.seconds:.2f} s; {ours.megabytes:.0f} MB",
    at_most=3,
)
report(
    "the same / sqlite3 only summing the columns used",
    ours.seconds / least.seconds,
    f"{least.seconds:.2f} s",
    at_most=3,
)
