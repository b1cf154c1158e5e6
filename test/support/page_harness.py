"""The `ui` command in a process of its own, and a real browser on its page."""

import json
import os
import select
import shutil
import subprocess
import sys
import time
import traceback
import urllib.error
import urllib.request

import pytest


def until(condition, timeout=40):
    deadline = time.monotonic() + timeout
    while not (result := condition()):
        assert time.monotonic() < deadline, f"timed out at {traceback.format_stack(limit=4)[:-1]}"
        time.sleep(0.05)
    return result


class Server:
    def __init__(self, *arguments, port=0):
        command = [sys.executable, "-m", "uq_perception", "ui", "--port", port, *arguments]
        self.process = subprocess.Popen(list(map(str, command)), stdout=subprocess.PIPE, text=True)
        if not select.select([self.process.stdout], [], [], 90)[0]:
            self.close()
        self.link = self.process.stdout.readline().split()[1]
        self.root = self.link.partition("?")[0]
        self.port = self.root.rstrip("/").rpartition(":")[2]

    def ask(self, path, body=None, **headers):
        """The status, and the content."""
        if isinstance(body, dict):
            body, headers["Content-Type"] = json.dumps(body).encode(), "application/json"
        headers = {name.replace("_", "-"): value for name, value in headers.items()}
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        try:
            response = direct.open(
                urllib.request.Request(self.root + path, body, headers), None, 60
            )
        except urllib.error.HTTPError as refusal:
            response = refusal
        with response:
            is_json = "json" in response.headers.get("Content-Type", "")
            return response.status, json.load(response) if is_json else response.read()

    def close(self):
        self.process.kill()
        self.process.communicate(timeout=10)


class Browser:
    def __init__(self, width=1366, height=850):
        from selenium import webdriver

        program, driver = shutil.which("chromium"), shutil.which("chromedriver")
        if not (program and driver):
            (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("no chromium-driver")
        options = webdriver.ChromeOptions()
        options.binary_location = program
        for flag in ("--headless", "--no-proxy-server", "--disable-component-update"):
            options.add_argument(flag)
        options.add_argument("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.*")
        options.add_argument(f"--window-size={width},{height}")
        if os.geteuid() == 0:  # Chromium's sandbox does not start as root
            options.add_argument("--no-sandbox")
        options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
        self.driver = webdriver.Chrome(options, webdriver.ChromeService(driver))
        self.actions = lambda: webdriver.ActionChains(self.driver)

    def one(self, selector):
        return until(lambda: self.driver.find_elements("css selector", selector))[0]

    def texts(self, selector):
        script = "return [...document.querySelectorAll(arguments[0])].map((e) => e.textContent)"
        return self.driver.execute_script(script, selector)

    def shows(self, selector, text, timeout=40):
        try:
            until(lambda: any(text in shown for shown in self.texts(selector)), timeout)
        except AssertionError:
            pytest.fail(f"no {text!r} in {selector}, but: {self.one('body').text}")

    def point(self, x, y):
        """Moves the mouse to a pixel of a 640 x 480 frame."""
        stage = self.one("#stage")
        scale = stage.size["width"] / 640
        return self.actions().move_to_element_with_offset(
            stage, (x - 320) * scale, (y - 240) * scale
        )

    def select(self, box):
        self.one("#boxes .box")
        self.point(*box.centre).click().perform()

    def type(self, selector, text):
        field = self.one(selector)
        field.clear()
        field.send_keys(text + "\n")

    def script_errors(self):
        return [e["message"] for e in self.driver.get_log("browser") if e["source"] != "network"]

    def close(self):
        self.driver.quit()
