"""Samples and MPI calls on one timeline."""

import sys
import unittest

from recording import SOURCES, VARIANT, medea, mpirun, shell


def paths(folder):
    return {row["callpath"]: row for row in medea(f"profile {folder} --by callpath")["callpaths"]}


class Ranks(unittest.TestCase):
    def test_each_call_has_its_stack_and_the_late_function_is_named(self):
        for folder, option in (("profiled", "--profile"), ("traced", "")):
            shell(f"medea record -o {folder} {option} -- {mpirun(2, 'late_function')}")
            found = paths(folder)
            for caller in ("advance", "check"):
                path = f"late_function-{VARIANT}/main/{caller}/total/MPI_Allreduce"
                self.assertEqual(found[path]["visits"], 40)
        delays = medea("critical-path traced")["delays"]
        first = next(row for row in delays if "/MPI_" not in row["callpath"])
        self.assertEqual(first["location"], 1)
        self.assertIn("/main/assemble", first["callpath"])
        faster = medea("whatif traced --scale assemble=0.5")["summary"]
        self.assertGreater(faster["measured"] - faster["seconds"], 0.05)

    def test_ranks_on_one_core_are_the_first_finding(self):
        for folder, option in (("crowded", ""), ("crowded-profile", "--profile")):
            shell(f"medea record -o {folder} {option} -- {mpirun(2, 'late_function')} share")
            found = medea(f"efficiency {folder}")
            self.assertRegex(found["findings"][0], "2 busy threads (are bound to core|share 1)")
            advice = medea(f"analyze {folder} -o {folder}-report")["findings"]
            self.assertNotIn("perfect network", " ".join(found["findings"] + advice))
            for row in found["account"]:
                self.assertGreater(row["descheduled"], 0.1)
                self.assertLessEqual(row["descheduled"], row["seconds"])

    def test_python_ranks_name_their_functions(self):
        if shell(f"{sys.executable} -c 'import mpi4py'").returncode != 0:
            self.skipTest("mpi4py is missing")
        script = f"{sys.executable} {SOURCES}/late_rank.py"
        shell(f"medea record -o py -- mpirun.{VARIANT} -n 2 {script}")
        found = {row["region"]: row["inclusive"] for row in medea("profile py")["regions"]}
        self.assertAlmostEqual(found["assemble"], 1, delta=0.3)
        self.assertAlmostEqual(found["collect"], 1, delta=0.3)


unittest.main()
