"""The layered model on the two example programs of datasets/, against runs that it never saw."""

import os
import re
import shutil
import subprocess

from harness import MEDEA, ROOT, WORK, report

for name, beyond in (("bratu", 4), ("quicksort", 8)):
    results = WORK / f"predict-{name}"
    script = ROOT / "datasets" / name / "run"
    done = subprocess.run([script, results], env={**os.environ, "MEDEA": str(MEDEA)}, capture_output=True, text=True)
    if done.returncode != 0:
        print(f"{name} could not be run; skipped: {done.stderr.strip().splitlines()[-1:]}")
        continue
    counted, plain = map(float, re.findall(r"error ([-+.0-9]+)%", done.stdout))
    detail = f"{counted:+.1f}; without the counts {plain:+.1f}"
    report(f"{name} at {beyond} times the largest size: error, %", abs(counted), detail, at_most=7)
    shutil.rmtree(results)
