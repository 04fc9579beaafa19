"""The report of 12 million events in headless Chromium: its size, its opening, and panning."""

import statistics
import sys

from harness import MEDEA, ROOT, WORK, made_trace, measure, report

sys.path.insert(0, str(ROOT / "tests/plots"))
from browser import Browser  # noqa: E402

EVENTS = 12_000_000
OPENED = 'return performance.getEntriesByType("navigation")[0].loadEventEnd'
UNFOLD = """
const start = performance.now();
document.querySelector("#timeline").open = true;
buildViews(document);
document.querySelector("#view-timeline canvas").getContext("2d").getImageData(0, 0, 1, 1);
return performance.now() - start;
"""
# Reading a pixel back makes the browser finish drawing.
PAN = """
const view = document.querySelector("#view-timeline").view, { start, end, stretches } = view.data;
const [from, to] = arguments[0] ? [stretches[0].start, stretches[0].end] : [start, end];
if (arguments[0]) view.arrange(20, view.data.names.map(() => true));
view.show(from, (from + to) / 2);
return Array.from({ length: 30 }, () => {
  const before = performance.now();
  view.pan(10, 0);
  view.paint();
  view.canvas.getContext("2d").getImageData(0, 0, 1, 1);
  return performance.now() - before;
});
"""


def main() -> None:
    with Browser() as browser:
        for ranks in (16, 1000):
            folder = WORK / f"page-{ranks}"
            measure([MEDEA, "analyze", made_trace(EVENTS, ranks), "-o", folder], repeats=1)
            of = f"12M events, {ranks} ranks"
            files = [folder / "index.html", *folder.glob("figures/*.svg")]
            size = sum(file.stat().st_size for file in files)
            report(f"MB of page and pictures, {of}", size / 1e6, at_most=15)
            openings, unfoldings = [], []
            for _ in range(3):
                browser.open(folder)
                openings.append(browser.run(OPENED) / 1e3)
                unfoldings.append(browser.run(UNFOLD) / 1e3)
            report(f"seconds to open, {of}", min(openings), at_most=1)
            report(f"seconds to unfold the timeline, {of}", min(unfoldings), at_most=1)
            for with_calls, what in ((False, "half the run"), (True, "calls")):
                frames = browser.run(PAN, with_calls)
                report(
                    f"ms a frame to pan {what}, {of}",
                    statistics.median(frames),
                    f"worst {max(frames):.0f}",
                    at_most=33,
                )


main()
