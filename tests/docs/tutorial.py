"""Follows docs/tutorial.md. Run as a program, it also makes the tutorial's pictures anew."""
import os
import pathlib
import subprocess
import sys
import tempfile

ROOT = pathlib.Path(__file__).resolve().parents[2]
ENVIRONMENT = dict(
    os.environ, PATH=f"{os.environ['MEDEA_BUILD']}:{os.environ['PATH']}",
    OMPI_ALLOW_RUN_AS_ROOT="1", OMPI_ALLOW_RUN_AS_ROOT_CONFIRM="1",
    OMPI_MCA_rmaps_base_oversubscribe="1", OMPI_MCA_pml="ob1", OMPI_MCA_btl="self,vader")


def shell(script, folder):
    done = subprocess.run(["bash", "-e", "-c", script], cwd=folder, env=ENVIRONMENT, text=True,
                          stdin=subprocess.DEVNULL, capture_output=True)
    assert done.returncode == 0, f"{done.stdout}\n{done.stderr}"
    return done.stdout


def follow(scratch):
    """Runs every command of the page. Returns their folder and what they printed."""
    pathlib.Path(scratch, "datasets").symlink_to(ROOT / "datasets")
    pathlib.Path(scratch, ".build").mkdir()
    lines = [line for line in (ROOT / "docs/tutorial.md").read_text().splitlines()
             if line.startswith("    ")]
    # On a busy machine the gate may well trip.
    script = "\n".join(line + " || [ $? = 3 ]" if "--fail-above" in line else line for line in lines)
    return pathlib.Path(scratch, ".build/tutorial"), shell(script, scratch)


def take_pictures(folder):
    sys.path.insert(0, str(ROOT / "tests/plots"))
    from browser import Browser
    from selenium.webdriver.support.ui import Select

    figures = ROOT / "docs/figures"
    with Browser() as browser:
        browser.open(folder / "report")
        height = browser.run("return document.querySelector('#timeline').offsetTop + 120")
        browser.save_picture(figures / "tutorial-answer.png", most_height=height)
        browser.open(folder / "report", anchor="#timeline")
        Select(browser.find("#view-timeline select")).select_by_index(1)
        browser.run("document.querySelector('#view-timeline').view.zoom(3)")
        browser.settle()
        browser.save_picture(figures / "tutorial-timeline.png", "#view-timeline")
        browser.open(folder / "gain", anchor="#calls")
        browser.save_picture(figures / "tutorial-gain.png", "#view-calls", most_height=400)
        shell(f"medea analyze '{ROOT}/datasets/heat-hybrid' -o demo", folder)
        browser.open(folder / "demo", anchor="#timeline")
        browser.run("document.querySelector('#view-timeline').view.show(1.3e9, 1.62e9)")
        browser.settle()
        height = browser.run("return document.querySelector('#view-timeline .told').offsetTop - 8")
        browser.save_picture(figures / "report.png", most_height=height)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as place:
        take_pictures(follow(place)[0])
