"""Reports in headless Chromium: what a reader sees, and what the timeline and call tree answer."""
import json
import os
import pathlib
import re
import subprocess
import tempfile
import unittest

from browser import PHONE, Browser
from selenium.webdriver.support.ui import Select

ROOT = pathlib.Path(__file__).resolve().parents[2]
BUILD = pathlib.Path(os.environ["MEDEA_BUILD"])
WORK = tempfile.TemporaryDirectory()
TIMELINE = "#view-timeline .timeline"
MARKUP = "</script><!--<img src=x onerror=\"document.title='run'\">\\u0041 `'\u2028"


def shell(command):
    done = subprocess.run(command, shell=True, cwd=WORK.name, capture_output=True, text=True,
                          env=dict(os.environ, PATH=f"{BUILD}:{os.environ['PATH']}"))
    assert done.returncode == 0, f"{command}\n{done.stderr}"
    return done.stdout


def analyze(inputs, folder):
    shell(f"medea analyze {inputs} -o '{folder}'")
    return pathlib.Path(WORK.name, folder)


def write_late_sender(name, steps, slow_step):
    """A PICL trace of steps of 100 us. Rank 1 waits 20 us in each, and 5 ms more in one."""
    lines = [[], []]
    time = 0
    for step in range(steps):
        late = 5000 if step == slow_step else 0
        for rank, at, record in ((0, 0, "-3 7"), (0, 70 + late, "-4 7"), (1, 0, "-3 7"),
                                 (1, 50, "-4 7")):
            lines[rank].append(f"{record} {(time + at) / 1e6:.6f} {rank} 0 0")
        time += late
        lines[0] += [f"-3 -21 {(time + 70) / 1e6:.6f} 0 0 3 2 2048 1 1",
                     f"-4 -21 {(time + 80) / 1e6:.6f} 0 0 0"]
        lines[1] += [f"-3 -51 {(time - late + 50) / 1e6:.6f} 1 0 1 2 1",
                     f"-4 -51 {(time + 90) / 1e6:.6f} 1 0 3 2 2048 1 0"]
        time += 100
    pathlib.Path(WORK.name, name).write_text("\n".join(lines[0] + lines[1]) + "\n")


def write_calls(name, calls):
    events = [{"ph": "X", "pid": 1, "tid": 1, "name": function, "ts": 1000 * start,
               "dur": 1000 * length} for function, start, length in calls]
    pathlib.Path(WORK.name, name).write_text(json.dumps(events))


class Page(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.browser = Browser()
        cls.addClassCleanup(cls.browser.driver.quit)
        data = ROOT / "datasets"
        cls.hybrid = analyze(data / "heat-hybrid", "hybrid")
        cls.reports = [cls.hybrid, analyze(data / "node-load.sadf", "node"),
                       analyze(f"{data}/lammps-half-unbalanced {data}/lammps-half-balanced", "two")]
        write_calls("before.json", [("main", 0, 100), ("solve", 0, 60), ("copy", 10, 30),
                                    ("output", 60, 30), ("copy", 60, 10), (MARKUP, 90, 5)])
        write_calls("after.json", [("main", 0, 130), ("solve", 0, 120), ("copy", 10, 90),
                                   (MARKUP, 120, 5)])
        cls.calls = analyze("before.json", "calls")

    def tearDown(self):
        self.assertEqual(self.browser.errors(), [])

    def timeline(self, script):
        return self.browser.run("const view = document.querySelector('#view-timeline').view;" + script)

    def click_timeline(self, row, seconds, depth=None):
        x, y = self.timeline(f"return [view.x({seconds} * 1e9), view.middle({row})]")
        self.browser.click(TIMELINE, x, y if depth is None else y + 18 + 15 * depth)
        return self.browser.find("#view-timeline .told").text

    def call_rows(self):
        return self.browser.run(
            "return Array.from(document.querySelectorAll('#view-calls tbody tr'), (row) => ["
            "  row.querySelectorAll('button')[1].textContent,"
            "  ...Array.from(row.cells, (cell) => cell.textContent).slice(1)])")

    def test_the_first_screen_is_short_and_its_links_lead_somewhere(self):
        for report in self.reports:
            self.browser.open(report)
            self.assertLess(len(self.browser.run("return document.body.innerText").split()), 700)
            self.assertGreater(self.browser.find(".answer img").get_property("naturalWidth"), 0)
            links = self.browser.find_all(".findings a")
            self.assertIn(len(links), (1, 2, 3))
            for link in links:
                link.click()
                self.assertTrue(self.browser.find(link.get_property("hash")).is_displayed())
            self.browser.unfold_all()
            self.assertEqual(self.browser.run(
                "return Array.from(document.querySelectorAll('[href], [src]'), (at) => at.href || at.src)"
                "  .filter((address) => !address.startsWith('file:'))"), [])

    def test_nothing_is_cut_off_on_a_phone(self):
        for report in self.reports:
            self.browser.open(report, PHONE)
            self.browser.unfold_all()
            self.assertEqual(self.browser.run(
                "return Array.from(document.querySelectorAll('body *:not(.tip)'))"
                "  .filter((at) => at.getBoundingClientRect().right > innerWidth)"
                "  .map((at) => at.outerHTML.slice(0, 80)).slice(0, 5)"), [])
            self.assertEqual(self.browser.run(
                "return Array.from(document.images).filter((at) => at.naturalWidth > 440).length"), 0)

    def test_paper_has_every_column_under_its_heading(self):
        names = [f"measure_{i:02}" for i in range(30)]
        rows = [",".join(str(100000 + 100 * row + i) for i in range(30)) for row in range(90)]
        pathlib.Path(WORK.name, "wide.csv").write_text("\n".join([",".join(names)] + rows))
        shell("medea sql 'SELECT * FROM wide' wide.csv --report paper")
        self.browser.open(pathlib.Path(WORK.name, "paper"))
        self.browser.save_pdf(pathlib.Path(WORK.name, "paper.pdf"))
        pages = shell("pdftotext -layout paper.pdf -").split("\f")
        for column, name in enumerate(names):
            for row in range(90):
                number = str(100000 + 100 * row + column)
                self.assertTrue(any(number in page and name in page for page in pages), number)

    def test_paper_has_the_folded_figures(self):
        self.browser.open(self.reports[2])
        self.browser.save_pdf(pathlib.Path(WORK.name, "two.pdf"))
        printed = shell("pdftotext two.pdf -")
        for axis in ("mean time per location", "share up to it"):
            figures = self.reports[2].glob("figures/*.svg")
            drawn = [at for at in figures if "narrow" not in at.name and f">{axis}" in at.read_text()]
            self.assertGreater(len(drawn), 1)
            self.assertEqual(printed.count(axis), len(drawn))

    def test_a_wait_tells_whom_it_waited_for(self):
        write_late_sender("short.trf", 20, 10)
        self.browser.open(analyze("short.trf", "short"), anchor="#timeline")
        told = self.click_timeline(1, 0.004)
        self.assertRegex(told, r"rank 1 waited 5.02 ms in .* for rank 0")
        self.assertRegex(told, r"rank 0 spent 100% in .*7")
        self.assertRegex(self.click_timeline(1, 0.004, depth=0), r"5.04 ms[\s\S]*Receives 2 KiB from rank 0")
        colour = self.timeline("return [...view.canvas.getContext('2d').getImageData("
                               "  view.x(3e6), view.y(1) + 4, 1, 1).data]")
        self.assertEqual(colour, [230, 159, 0, 255])
        self.assertNotIn("--window", self.browser.find(".reach").text)

    def test_the_wheel_zooms_around_the_pointer_and_dragging_pans(self):
        self.browser.open(self.hybrid, anchor="#timeline")
        length, under = self.timeline("return [view.to - view.from, view.time(600)]")
        self.browser.mouse("mouseWheel", TIMELINE, 600, 60, deltaX=0, deltaY=-480)
        self.browser.settle()
        self.assertAlmostEqual(self.timeline("return view.to - view.from") / length, 0.25)
        self.assertAlmostEqual(self.timeline(f"return view.x({under})"), 600, delta=1)
        self.browser.mouse("mousePressed", TIMELINE, 600, 60, button="left", clickCount=1)
        self.browser.mouse("mouseMoved", TIMELINE, 400, 60, button="left")
        self.browser.mouse("mouseReleased", TIMELINE, 400, 60, button="left", clickCount=1)
        self.assertAlmostEqual(self.timeline(f"return view.x({under})"), 400, delta=1)

    def test_a_small_trace_is_in_the_timeline_whole(self):
        def one(query):
            return json.loads(shell(f"medea sql '{query}' --db hybrid/medea.db --json"))["rows"][0]["x"]

        def total(items):
            return self.timeline(f"return view.data.{items}.length.reduce((a, b) => a + b) / 1e9")

        self.browser.open(self.hybrid, anchor="#timeline")
        self.assertAlmostEqual(total("calls"), one("SELECT sum(duration) AS x FROM visits"), 6)
        waits = json.loads(shell("medea waits heat-hybrid --db hybrid/medea.db --json"))
        self.assertAlmostEqual(total("waits"), waits["summary"]["waiting"], 6)
        self.assertEqual(self.timeline("return view.data.messages.row.length"),
                         one("SELECT count(*) AS x FROM messages"))
        self.assertEqual(self.timeline("return view.data.iterations.start.length"), 80)

    def test_a_large_trace_keeps_its_worst_stretch_and_says_how_to_see_another(self):
        write_late_sender("it is long.trf", 60000, 41234)
        self.browser.open(analyze("'it is long.trf'", "a long one"), anchor="#timeline")
        Select(self.browser.find("#view-timeline select")).select_by_index(1)
        self.browser.settle()
        self.assertIn("rank 1 waited 5.02 ms", self.browser.find("#view-timeline .told").text)
        self.assertEqual(self.browser.find_all(".reach code"), [])

        start = self.timeline("const [a, b] = view.data.stretches.slice(-2);"
                              "view.show((a.end + b.start) / 2, (a.end + b.start) / 2 + 1e6);"
                              "view.paint(); return view.from")
        command = self.browser.find(".reach code").text
        shell(command)
        self.browser.open(pathlib.Path(WORK.name, "a long one/window"), anchor="#timeline")
        self.assertAlmostEqual(self.timeline("return view.from"), start, delta=2e4)
        self.assertEqual(self.browser.find_all(".reach code"), [])
        self.assertIn(self.timeline("return view.data.waits.row.length"), (10, 11))

    def test_sorting_keeps_the_call_tree_a_tree(self):
        self.browser.open(self.calls, anchor="#calls")
        self.assertEqual([row[:2] for row in self.call_rows()],
                         [["all", "100 ms"], ["main", "100 ms"], ["solve", "60 ms"], ["copy", "30 ms"],
                          ["output", "30 ms"], ["copy", "10 ms"], [MARKUP, "5 ms"]])
        for _ in range(2):
            self.browser.find("#view-calls th:nth-child(2)").click()
        self.assertEqual([row[0] for row in self.call_rows()],
                         ["all", "main", MARKUP, "output", "copy", "solve", "copy"])
        shell("medea profile before.json --by callpath --report tree")
        self.browser.open(pathlib.Path(WORK.name, "tree"))
        self.browser.unfold_all()
        for _ in range(2):
            self.browser.find(".table th:nth-child(3)").click()
        names = [cell.text for cell in self.browser.find_all(".table td:first-child")]
        self.assertEqual(names[:1] + names[2:], ["main", ". output", ". . copy", ". solve", ". . copy"])

    def test_calls_can_be_searched_and_tell_their_callers(self):
        self.browser.open(self.calls, anchor="#calls")
        self.browser.click("#view-calls canvas", 20, 70)
        self.assertIn("called from solve for 30 ms; output for 10 ms",
                      self.browser.find("#view-calls .told").text)
        self.browser.find("#view-calls input").send_keys("COP")
        self.assertEqual(self.browser.find("#view-calls .found").text, "Matches take 40 ms, 40% of all")
        self.assertNotIn(MARKUP, [row[0] for row in self.call_rows()])
        Select(self.browser.find("#view-calls select")).select_by_index(1)
        self.assertEqual(self.call_rows()[1][:2], ["copy", "40 ms"])

    def test_a_comparison_shows_what_grew_and_what_is_gone(self):
        self.browser.open(analyze("before.json after.json", "change"), anchor="#calls")
        self.assertIn("copy is slower: it takes 90 ms in place of 40 ms",
                      self.browser.find(".findings li").text)
        self.assertIn(["solve", "60 ms", "120 ms", "+60 ms", "0 s"], [row[:5] for row in self.call_rows()])
        self.assertIn(["output", "30 ms", "0 s", "-30 ms", "-20 ms"], [row[:5] for row in self.call_rows()])

    def test_names_stay_text(self):
        self.browser.open(self.calls, anchor="#timeline")
        self.browser.unfold_all()
        self.assertIn(MARKUP[:50], self.click_timeline(0, 0.092, depth=1))
        self.assertEqual(self.browser.driver.title, "before")
        self.assertEqual(self.browser.find_all("img[onerror]"), [])
        self.assertEqual(len(re.findall("</script", (self.calls / "index.html").read_text())), 3)


if __name__ == "__main__":
    unittest.main()
