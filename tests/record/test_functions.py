"""Instrumented functions, the filter and <medea/annotate.h>, on programs/functions.c."""

import unittest
from collections import Counter
from pathlib import Path

from recording import medea, program, record, shell


class Functions(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.trace = record(
            "functions", program("functions"), "--param policy=cyclic --param 'note=a b'"
        )

    def test_calls_are_counted_by_thread_and_not_in_a_forked_child(self):
        self.assertEqual(Counter(visit.thread for visit in self.trace.named("leaf")), {0: 10, 1: 3})

    def test_a_longjmp_leaves_the_stack_in_order(self):
        self.assertEqual(self.trace.named("iterate")[0].path, ("functions-cc", "main"))

    def test_iterations_regions_and_counters(self):
        self.assertEqual(
            [visit.attributes["ITERATION"] for visit in self.trace.named("step")], [5, 6, 7]
        )
        self.assertEqual(
            [visit.path[-1] for visit in self.trace.named('halo "west"')], ["step"] * 3
        )
        self.assertEqual(
            [event.value for _, event in self.trace.of_kind("Metric")], [1, 1 / 2, 1 / 3]
        )

    def test_parameters_reach_the_store_and_the_command_line_wins(self):
        facts = medea("sql 'SELECT name, value FROM run_parameters' functions")["rows"]
        expected = {"ranks": "1", "threads": "2", "size": "0.1", "policy": "cyclic", "note": "a b"}
        self.assertEqual({fact["name"]: fact["value"] for fact in facts}, expected)

    def test_annotations_do_nothing_without_the_recorder(self):
        done = shell(program("functions"))
        self.assertEqual((done.returncode, done.stdout, done.stderr), (0, "out\n", "err\n"))

    def test_no_call_is_lost_when_the_buffer_fills(self):
        shell(f"medea record -o many -- {program('functions')} 200000")
        rows = medea("components many")["components"]
        self.assertEqual(sum(row["visits"] for row in rows if row["region"] == "leaf"), 200003)


class Filter(unittest.TestCase):
    def test_the_last_matching_rule_decides(self):
        Path("rules").write_bytes(
            b"\xef\xbb\xbf# saved on Windows\r\nexclude *\r\n\r\n INCLUDE l*  # some\r\nexclude land"
        )
        trace = record("filtered", program("functions"), "--filter rules")
        self.assertEqual(
            {v.name for v in trace.visits}, {"functions-cc", "leaf", "step", 'halo "west"'}
        )

    def test_a_mistake_is_refused_before_the_run(self):
        Path("wrong").write_text("exclude leaf\nleaf\n")
        done = shell(f"medea record -o refused --filter wrong -- {program('functions')}")
        self.assertEqual((done.returncode, done.stdout), (1, ""))
        self.assertIn("wrong:2: expected", done.stderr)
        self.assertFalse(Path("refused").exists())


unittest.main()
