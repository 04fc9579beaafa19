"""`analyze` on the SDSC job log, report included, beside loading and clustering it in Python."""

import shutil

from harness import MEDEA, SHARED, WORK, measure, python, report

LOG = SHARED / "public/swf/SDSC-BLUE-2000-4.2-cln.swf.gz"
PEER = f"""
import numpy, pandas
from sklearn.cluster import KMeans
from sklearn.metrics import calinski_harabasz_score
from sklearn.preprocessing import scale
jobs = pandas.read_csv({str(LOG)!r}, comment=";", delim_whitespace=True, header=None)[[2, 3, 4]]
points = scale(numpy.log1p(jobs[(jobs >= 0).all(axis=1)]))
for k in range(2, 11):
    labels = KMeans(k, n_init=STARTS, random_state=0).fit_predict(points)
    print(k, calinski_harabasz_score(points, labels))
"""


def main() -> None:
    if not LOG.exists():
        print(f"skipped: there is no {LOG}")
        return
    ours = measure(
        [MEDEA, "analyze", LOG, "-o", "sdsc"],
        before=lambda: shutil.rmtree(WORK / "sdsc", ignore_errors=True),
    )
    for starts, target in ((10, 1), (1, None)):
        peer = measure(python(PEER.replace("STARTS", str(starts))), repeats=1)
        report(
            f"analyze SDSC / pandas and scikit-learn with n_init={starts}",
            ours.seconds / peer.seconds,
            f"{ours.seconds:.2f} s, {peer.seconds:.2f} s",
            at_most=target,
        )


main()
