"""The tutorial's commands run, and show what it says. Times vary too much to test the gain."""
import json
import re
import tempfile
import unittest

from tutorial import follow, shell


class Tutorial(unittest.TestCase):
    def test_the_fix_evens_the_work_and_keeps_the_answer(self):
        with tempfile.TemporaryDirectory() as scratch:
            folder, printed = follow(scratch)
            first, second = re.findall(r"The stars span (.*)\.", printed)
            self.assertEqual(first, second)
            self.assertIn("star % ranks", (folder / "stars.c").read_text())
            account = json.loads(shell("medea efficiency before --json", folder))["account"]
            self.assertGreater(account[0]["waiting"], account[1]["waiting"])
            for report, view in (("report", "timeline"), ("gain", "calls"), ("gpu", "timeline")):
                self.assertIn(f'id="view-{view}"', (folder / report / "index.html").read_text())
            self.assertIn("user3", (folder / "cluster/index.html").read_text())


unittest.main()
