"""The manual's links lead somewhere, and its commands run.

Each page gets a fresh copy of a folder with the files and runs that the examples name.
"""

import os
import random
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")), *sorted(ROOT.glob("datasets/**/*.md"))]
ENVIRONMENT = {
    **os.environ,
    "PATH": f"{os.environ['MEDEA_BUILD']}:{os.environ['PATH']}",
    "ROOT": str(ROOT),
    "OMP_WAIT_POLICY": "passive",
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "OMPI_MCA_mpi_yield_when_idle": "1",
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "self,vader",
}

SET_UP = r"""
data=$ROOT/tests/data
ln -s "$ROOT/datasets" datasets
mpicc -g -I "$ROOT/record/include" "$ROOT/tests/docs/solver.c" -o solver && cp solver app
printf 'app:\n\tMEDEA_CC=mpicc $(CC) -I $(ROOT)/record/include $(ROOT)/tests/docs/solver.c -o app\n' > Makefile
medea record -o run -- mpirun -n 3 ./app
medea import run --run melt && medea import jobs.swf --run jobs-log
cp -r "$data/gpu-straggler" training
cp -r run scorep-run && cp timings.csv times.csv && cp "$data/steps.sacct" jobs.sacct
cp "$data/benchmarks/hyperfine.json" old.json && cp old.json new.json
cp "$data/machine-v1.json" cluster.json && cp cluster.json laptop.json
mkdir traces && cp "$data"/host-?.json traces && gzip < traces/host-a.json > rank0.json.gz
gzip < "$(ls "$data"/paraver/*.prv)" > solver.prv.gz && cp "$data"/paraver/*.pcf solver.pcf
printf 'Export\n\nday;seconds\n01/02/2024;1,5\n' > export.txt
for policy in block cyclic; do for ranks in 2 4 8 16 32; do
    folder=runs/policy=$policy/ranks=$ranks/r1 && mkdir -p $folder
    printf '# metric: time (ns)\nmain;solve %d\n' $((${#policy} * 32000 / ranks)) > $folder/p.folded
done; done
for n in 32 64 128; do for ranks in 1 2 4; do
    folder=small/n=$n/ranks=$ranks && mkdir -p $folder
    printf '# metric: time (us)\nmain;solve %d\n' $((n * n / ranks)) > $folder/p.folded
done; done
"""

PAJE = """%EventDef PajeCreateContainer 1
% Time date\n% Alias string\n% Type string\n% Container string\n% Name string\n%EndEventDef
%EventDef PajeSetVariable 2
% Time date\n% Type string\n% Container string\n% Value double\n%EndEventDef
1 0 h H 0 host\n2 0 load h 1\n2 1 load h 3\n2 2 load h 2
"""


def write_tables(folder):
    draw = random.Random(1)
    timings, jobs = ["version,size,seconds"], ["; MaxProcs: 64\n; UnixStartTime: 1709208000"]
    vmstat = ["procs ----memory---- ---swap-- ---io--- -system- -----cpu------"]
    vmstat += ["r b swpd free buff cache si so bi bo in cs us sy id wa st"]
    for i in range(1, 121):
        timings.append(f"{'old' if i % 2 else 'new'},{i},{i * draw.lognormvariate(0, 0.1):.4f}")
        seconds = min(int(draw.lognormvariate(6, 1)) + 1, 2000)
        jobs.append(
            f"{i} {i * 900} {draw.randrange(500)} {seconds} {2 ** (i % 5)} -1 -1 -1 2000 -1 1 "
            f"{i % 7} 1 -1 {i % 2} -1 -1 -1"
        )
        vmstat.append(f"1 0 0 900 8 70 0 0 0 0 90 {draw.randrange(200, 300)} 20 5 75 0 0")
    for name, lines in ("timings.csv", timings), ("jobs.swf", jobs), ("vmstat.txt", vmstat):
        (folder / name).write_text("\n".join(lines) + "\n")
    (folder / "platform.paje").write_text(PAJE)


def code_lines(page):
    fenced = False
    for line in page.read_text().replace("\\\n", " ").splitlines():
        if line.startswith("```"):
            fenced = not fenced
        elif fenced or line.startswith("    "):
            yield line.strip()


def commands(page):
    """Those of medea that are no synopsis, which has words in capitals outside quotes."""
    lines = code_lines(page)
    for line in lines:
        if re.match(r"(mpirun .*)?medea(-mpi)? (?!\w+:)", line):
            while line.count('"') % 2:
                line += " " + next(lines)
            if not re.search(r"\b[A-Z]{3,}\b", re.sub(r"'.*?'|\".*?\"| #.*", "", line)):
                line = re.sub(r"mpirun -n \d\d+", "mpirun -n 2", line)  # not a cluster's worth
                yield re.sub(r"\| *flamegraph.pl", "", line)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", text).lower().replace(" ", "-") for text in headings}


class Manual(unittest.TestCase):
    def shell(self, line, folder):
        done = subprocess.run(
            ["bash", "-e", "-o", "pipefail", "-c", line],
            cwd=folder,
            env=ENVIRONMENT,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
        )
        self.assertEqual(done.returncode, 0, f"{line}\n{done.stderr}")

    def test_links(self):
        for page in PAGES:
            for target in re.findall(r"\]\((?!https?:)([^)]+)\)", page.read_text()):
                path, _, anchor = target.partition("#")
                with self.subTest(page=page.name, link=target):
                    linked = page.parent / path if path else page
                    self.assertTrue(linked.exists())
                    if anchor:
                        self.assertIn(anchor, anchors(linked))

    def test_commands(self):
        with tempfile.TemporaryDirectory() as scratch:
            model = Path(scratch, "model")
            model.mkdir()
            write_tables(model)
            self.shell(SET_UP, model)
            count = 0
            for number, page in enumerate(PAGES):
                folder = shutil.copytree(model, Path(scratch, str(number)), symlinks=True)
                # A pattern that a page shows is there for its commands.
                if pattern := re.search(r"```\n(name:.*?)```", page.read_text(), re.DOTALL):
                    (folder / "small.pattern").write_text(pattern[1])
                for line in commands(page) if page.name != "tutorial.md" else ():  # has its own test
                    for recorded in re.findall(r"medea record .*?-o (\S+)", line):
                        shutil.rmtree(folder / recorded, ignore_errors=True)
                    with self.subTest(page=page.name):
                        self.shell(line, folder)
                    count += 1
            self.assertGreater(count, 50)


unittest.main()
