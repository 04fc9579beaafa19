"""A report in headless Chromium, opened from disk."""
import base64
import os
import pathlib
import shutil

from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By

DESKTOP = (1280, 800)
PHONE = (390, 844)


class Browser:
    def __init__(self):
        options = webdriver.ChromeOptions()
        options.binary_location = shutil.which("chromium")
        for flag in ("headless", "disable-gpu", "disable-quic", "no-first-run", "disable-sync",
                     "disable-background-networking", "disable-component-update", "hide-scrollbars",
                     "disable-dev-shm-usage"):
            options.add_argument("--" + flag)
        if os.geteuid() == 0:  # Chromium does not start as root otherwise
            options.add_argument("--no-sandbox")
        options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
        self.driver = webdriver.Chrome(service=Service(shutil.which("chromedriver")),
                                       options=options)
        self.run = self.driver.execute_script

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.driver.quit()

    def open(self, folder, size=DESKTOP, anchor=""):
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", {
            "width": size[0], "height": size[1], "deviceScaleFactor": 1, "mobile": False})
        self.driver.get("about:blank")
        self.driver.get(pathlib.Path(folder, "index.html").resolve().as_uri() + anchor)
        self.settle()

    def settle(self):
        """Waits until what the last action asked for has been drawn."""
        self.driver.execute_async_script(
            "const next = () => new Promise(requestAnimationFrame);"
            "next().then(next).then(next).then(arguments[0])")

    def find(self, selector):
        return self.driver.find_element(By.CSS_SELECTOR, selector)

    def find_all(self, selector):
        return self.driver.find_elements(By.CSS_SELECTOR, selector)

    def unfold_all(self):
        self.run("for (const fold of document.querySelectorAll('details')) fold.open = true")
        self.settle()

    def mouse(self, kind, selector, x, y, **more):
        """Sends a real mouse event at (x, y) within an element."""
        box = self.run("return document.querySelector(arguments[0]).getBoundingClientRect()",
                       selector)
        self.driver.execute_cdp_cmd("Input.dispatchMouseEvent", {
            "type": kind, "x": box["left"] + x, "y": box["top"] + y, **more})

    def click(self, selector, x, y):
        self.mouse("mouseMoved", selector, x, y)
        for kind in ("mousePressed", "mouseReleased"):
            self.mouse(kind, selector, x, y, button="left", clickCount=1)
        self.settle()

    def errors(self):
        return [entry["message"] for entry in self.driver.get_log("browser")
                if entry["level"] == "SEVERE"]

    def save_picture(self, path, selector="body", most_height=4000):
        box = self.run("const box = document.querySelector(arguments[0]).getBoundingClientRect();"
                       "return {x: box.x + scrollX, y: box.y + scrollY, width: box.width,"
                       "        height: Math.min(box.height, arguments[1]), scale: 1}",
                       selector, most_height)
        shot = self.driver.execute_cdp_cmd("Page.captureScreenshot",
                                           {"clip": box, "captureBeyondViewport": True})
        pathlib.Path(path).write_bytes(base64.b64decode(shot["data"]))

    def save_pdf(self, path):
        printed = self.driver.execute_cdp_cmd("Page.printToPDF",
                                              {"paperWidth": 8.27, "paperHeight": 11.69})
        pathlib.Path(path).write_bytes(base64.b64decode(printed["data"]))
