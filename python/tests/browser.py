"""Real Chromium. It finds things as a person does, by their words."""

import base64
import os
from itertools import product
from pathlib import Path

import pytest
from selenium import webdriver
from selenium.common import WebDriverException
from selenium.webdriver import ActionChains
from selenium.webdriver.support.wait import WebDriverWait
from shell import PATIENCE

TOOLS = os.environ.get("TIDEGATE_TEST_TOOLS")
WIDE, PHONE = 1280, 360
SERIOUS = """return axe.run({iframes: false, preload: false, resultTypes: ['violations'], runOnly: arguments[0] ?? undefined})
    .then(r => r.violations.filter(v => ['serious', 'critical'].includes(v.impact))
    .map(v => [v.id, v.nodes.slice(0, 3).map(n => n.html + n.failureSummary)]))"""

# The texts that hold a backtick, a flag, a section's id, "(s)" or an unrounded number.
JARGON = r"""Array.from(document.querySelectorAll(':is(main, dialog) :not(pre, code, textarea)'))
    .flatMap(e => [...e.childNodes]).map(node => node.data ?? '')
    .filter(text => /`|(^|\s)--[a-z]|section-\d|\w\(s\)|\d\.\d{10}/.test(text))"""


class Browser:
    def __init__(self, driver):
        self.driver = driver
        self.emulate(WIDE)

    def emulate(self, width, scheme="light"):
        metrics = {"width": width, "height": 860, "deviceScaleFactor": 1, "mobile": False}
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)
        features = [{"name": "prefers-color-scheme", "value": scheme}]
        self.driver.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": features})

    def go(self, address):
        self.driver.get(address)

    def eval(self, expression, *arguments):
        return self.driver.execute_script(f"return {expression}", *arguments)

    def wait_for(self, expression, *arguments, then=lambda found: None):
        """Waits until `expression` is truthy, through any loads of a page, and `then` has worked on it."""

        def look(_):
            if found := self.eval(expression, *arguments):
                then(found)
            return found

        try:
            return WebDriverWait(self.driver, PATIENCE, 0.1, [WebDriverException]).until(look)
        except WebDriverException:
            pytest.fail(f"never true: {expression} {arguments}\n{self.text()}\n{self.faults()}")

    def text(self):
        return self.eval("document.body.innerText")

    def find(self, selector, text="", then=lambda found: None):
        """The first that is shown and holds `text`."""
        shown = "e.checkVisibility() && (e.innerText ?? e.textContent).includes(arguments[1])"
        return self.wait_for(
            f"[...document.querySelectorAll(arguments[0])].find(e => {shown})", selector, text, then=then
        )

    def see(self, text, scope="body"):
        self.find(scope, text)

    def press(self, text, scope="main"):
        self.find(f"{scope} :is(a, button, label, summary)", text, lambda control: control.click())

    def click(self, text, again_after=None):
        """With the mouse, where the button stands: `press` may scroll. A second click makes it a double one."""
        box = self.eval("arguments[0].getBoundingClientRect()", self.find("button", text))

        def click(count):
            for kind in ("mousePressed", "mouseReleased"):
                at = {"x": box["x"] + 20, "y": box["y"] + 10, "button": "left", "clickCount": count}
                self.driver.execute_cdp_cmd("Input.dispatchMouseEvent", {"type": kind, **at})

        click(1)
        if again_after:
            again_after()
            click(2)

    def fill(self, name, text):
        self.find(f'[name="{name}"]', then=lambda control: (control.clear(), control.send_keys(text)))

    def value(self, name):
        return self.wait_for("document.getElementsByName(arguments[0])[0]", name).get_property("value")

    def choose(self, name, value):
        option = f'[name="{name}"][value="{value}"], [name="{name}"] [value="{value}"]'
        self.wait_for("document.querySelector(arguments[0])", option, then=lambda control: control.click())

    def keys(self, keys):
        ActionChains(self.driver).send_keys(keys).perform()

    def faults(self):
        """Uncaught errors and refusals by the content policy, since this was last asked."""
        return [entry for entry in self.driver.get_log("browser") if entry["source"] != "network"]

    def photograph(self, name):
        """Leaves a picture at each width and in each scheme, if `TIDEGATE_TEST_SCREENSHOTS` names a folder."""
        if folder := os.environ.get("TIDEGATE_TEST_SCREENSHOTS"):
            for width, scheme in product((PHONE, WIDE), ("dark", "light")):
                self.emulate(width, scheme)
                shot = self.driver.execute_cdp_cmd("Page.captureScreenshot", {})
                Path(folder, f"{name}-{width}-{scheme}.png").write_bytes(base64.b64decode(shot["data"]))

    def inspect(self, name):
        """Holds the page to what every page must meet."""
        self.wait_for("!document.querySelector('[aria-busy]')")
        self.photograph(name)
        assert self.faults() == [], name
        assert self.eval(JARGON) == [], name
        if not self.eval("Boolean(window.axe)"):
            self.driver.execute_script(Path(TOOLS, "axe.min.js").read_text())
        # Only these rules depend on the width or the colours.
        for width, scheme, rules in (
            (PHONE, "dark", ["color-contrast", "scrollable-region-focusable"]),
            (WIDE, "light", None),
        ):
            self.emulate(width, scheme)
            assert self.driver.execute_script(SERIOUS, rules) == [], f"{name} in {scheme}"
            assert self.eval("document.documentElement.scrollWidth <= innerWidth"), f"{name} is wider than {width}"


@pytest.fixture(scope="session")
def chromium():
    if not TOOLS:
        pytest.skip("needs Chromium, in TIDEGATE_TEST_TOOLS")
    options = webdriver.ChromeOptions()
    options.binary_location = f"{TOOLS}/chromium"
    for flag in ("headless", "no-sandbox", "disable-gpu", "disable-dev-shm-usage", "disable-background-networking"):
        options.add_argument(f"--{flag}")
    options.add_argument("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
    options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
    with webdriver.Chrome(options, webdriver.ChromeService(f"{TOOLS}/chromedriver")) as driver:
        yield driver


@pytest.fixture
def browser(chromium):
    """All tests share one Chromium, which is dear to start."""
    yield Browser(chromium)
    chromium.get("about:blank")
    chromium.execute_cdp_cmd("Network.clearBrowserCookies", {})
    chromium.get_log("browser")
