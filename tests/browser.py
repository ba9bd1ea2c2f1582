"""Drives headless Chromium through its DevTools pipe, which needs no port and no driver.

    with Browser(profile_directory) as browser:
        browser.open(path)
        browser.click("th button")
        browser.texts("td")
"""

import base64
import json
import os
import select
import shutil
import signal
import subprocess

from harness import TIMEOUT

FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
         "--disable-background-networking", "--disable-component-update", "--hide-scrollbars",
         "--remote-debugging-pipe"]
CONTROL = 2


def find_chromium():
    return next(filter(None, map(shutil.which, ("chromium", "chromium-browser"))), None)


class Browser:
    def __init__(self, profile, width=1280, height=900):
        flags = [*FLAGS, f"--user-data-dir={profile}", *["--no-sandbox"] * (os.geteuid() == 0)]
        # Chromium reads descriptor 3 and writes 4.
        self._process = subprocess.Popen(
            ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >&2', "sh", find_chromium(), *flags],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, bufsize=0,
            start_new_session=True)
        self._unread, self._calls, self._session, self._events = b"", 0, {}, []
        try:
            self._attach(width, height)
        except BaseException:
            self.close()
            raise

    def _attach(self, width, height):
        target = self.call("Target.createTarget", url="about:blank")
        self._session = self.call("Target.attachToTarget", flatten=True, **target)
        for domain in ("Page", "Runtime", "Log", "Network"):
            self.call(f"{domain}.enable")
        self.resize(width, height)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def close(self):
        os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait()
        self._process.stdin.close()
        self._process.stdout.close()

    def _receive(self):
        while b"\0" not in self._unread:
            assert select.select([self._process.stdout], [], [], TIMEOUT)[0], "Chromium is silent"
            chunk = self._process.stdout.read(1 << 20)
            assert chunk, "Chromium has ended"
            self._unread += chunk
        text, _, self._unread = self._unread.partition(b"\0")
        message = json.loads(text)
        if "method" in message:
            self._events.append(message)
        return message

    def call(self, method, **params):
        self._calls += 1
        request = {"id": self._calls, "method": method, "params": params, **self._session}
        self._process.stdin.write(json.dumps(request).encode() + b"\0")
        while (message := self._receive()).get("id") != self._calls:
            pass
        assert "error" not in message, message
        return message["result"]

    def _seen(self, method):
        return [event["params"] for event in self._events if event["method"] == method]

    @property
    def errors(self):
        """Exceptions and the browser's complaints since the page was opened."""
        return self._seen("Runtime.exceptionThrown") + [
            each for each in self._seen("Log.entryAdded") if each["entry"]["level"] == "error"]

    @property
    def requests(self):
        return [each["request"]["url"] for each in self._seen("Network.requestWillBeSent")]

    def resize(self, width, height):
        self.call("Emulation.setDeviceMetricsOverride", width=width, height=height,
                  deviceScaleFactor=1, mobile=False)

    def open(self, path):
        """Returns once the page has been drawn."""
        self.evaluate("0")  # takes in what is left of the last page's events
        self._events.clear()
        self.call("Page.navigate", url=path.resolve().as_uri())
        while not self._seen("Page.loadEventFired"):
            self._receive()
        self.settle()
        assert not self.errors, self.errors

    def settle(self):
        self.evaluate("new Promise(done => requestAnimationFrame(() => setTimeout(done)))")

    def evaluate(self, expression):
        reply = self.call("Runtime.evaluate", expression=expression, returnByValue=True,
                          awaitPromise=True)
        assert "exceptionDetails" not in reply, reply
        return reply["result"].get("value")

    def each(self, selector, expression):
        """The expression's value for each `node` that matches."""
        return self.evaluate(
            f"[...document.querySelectorAll({json.dumps(selector)})].map(node => {expression})")

    def texts(self, selector):
        return self.each(selector, "node.textContent")

    def box(self, selector):
        """Scrolls to the first match, and gives its x, y, width and height."""
        return self.evaluate(f"""(node => {{
            node.scrollIntoView({{block: "center"}});
            const {{x, y, width, height}} = node.getBoundingClientRect();
            return [x, y, width, height];
        }})(document.querySelector({json.dumps(selector)}))""")

    def centre(self, selector):
        x, y, width, height = self.box(selector)
        return x + width / 2, y + height / 2

    def _mouse(self, action, point, **details):
        self.call("Input.dispatchMouseEvent", type=action, x=point[0], y=point[1], **details)

    def hover(self, point):
        self._mouse("mouseMoved", point)

    def drag(self, start, end):
        self._mouse("mousePressed", start, button="left", clickCount=1)
        if start != end:
            self._mouse("mouseMoved", end, button="left", buttons=1)
        self._mouse("mouseReleased", end, button="left", clickCount=1)

    def click(self, selector):
        point = self.centre(selector)
        self.drag(point, point)

    def wheel(self, point, delta, modifiers):
        self._mouse("mouseWheel", point, deltaX=0, deltaY=delta, modifiers=modifiers)
        self.settle()

    def press(self, key):
        self.call("Input.dispatchKeyEvent", type="keyDown", key=key)

    def screenshot(self, path):
        path.write_bytes(base64.b64decode(self.call("Page.captureScreenshot")["data"]))
