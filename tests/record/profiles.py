"""What the tests of online profiles share."""

import shlex

from recording import medea, shell

TIMED = ("time", "probe_time", "descheduled", "instructions", "cycles")


def rows(run, query):
    """The rows of a query on the run, as tuples."""
    medea(f"import {run} --db {run}.db --run run")
    found = medea(f"sql --db {run}.db {shlex.quote(query)}")["rows"]
    shell(f"rm {run}.db")
    return [tuple(row.values()) for row in found]


class Profile:
    def __init__(self, run):
        self.cells = rows(
            run,
            "SELECT location, region, callpath, iteration, metric, exclusive, inclusive FROM profile",
        )
        self.facts = dict(
            rows(
                run,
                "SELECT name, value FROM run_metadata UNION SELECT name, value FROM run_parameters",
            )
        )
        self.warnings = " ".join(medea(f"profile {run}")["warnings"])

    def totals(self, metric="visits", location=None):
        """By region, without the zeros."""
        sums = {}
        for where, region, _, iteration, name, value, _ in self.cells:
            if iteration is None and name == metric and location in (None, where) and value:
                sums[region] = sums.get(region, 0) + value
        return sums

    def series(self, region, metric="visits", location=0):
        """By iteration. An OpenMP construct goes by its name without the place."""
        sums = {}
        for where, name, _, iteration, measure, value, _ in self.cells:
            if iteration is not None and (where, measure) == (location, metric):
                if region in (name, name.split(" @")[0]):
                    sums[iteration] = sums.get(iteration, 0) + value
        return sums

    def counts(self):
        """All of the whole run that does not depend on timing."""
        return {
            (location, path, metric): value
            for location, _, path, iteration, metric, value, _ in self.cells
            if iteration is None and value and metric not in TIMED
        }


def profile(folder, command, options="--profile", status=0):
    done = shell(f"medea record -o {folder} {options} -- {command}")
    assert done.returncode == status, (done.returncode, done.stderr)
    recorded = Profile(folder)
    recorded.out, recorded.err = done.stdout, done.stderr
    return recorded
