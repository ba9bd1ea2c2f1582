"""Drives a headless browser with real input, and with no driver program: Chromium through its
DevTools pipe, and Firefox through its Marionette port.

    with Chromium(profile_directory) as browser:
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
import socket
import subprocess

from harness import TIMEOUT, wait_until

WIDTH, HEIGHT = 1280, 900

# {name: (Windows' key code, WebDriver's character)}
KEYS = {"Tab": (9, "\ue004"), "Enter": (13, "\ue006"), "Shift": (16, "\ue008"),
        "Control": (17, "\ue009"), "Escape": (27, "\ue00c"), "ArrowLeft": (37, "\ue012"),
        "ArrowUp": (38, "\ue013"), "ArrowRight": (39, "\ue014"), "ArrowDown": (40, "\ue015")}


class Browser:
    """A subclass has `evaluate`, `screenshot`, `resize`, `prefer`, and the input's primitives."""

    NAMES = ()

    @classmethod
    def find(cls):
        return next(filter(None, map(shutil.which, cls.NAMES)), None)

    def __init__(self, command, **streams):
        self._process = subprocess.Popen(command, stderr=subprocess.DEVNULL, bufsize=0,
                                         start_new_session=True, **streams)
        try:
            self._attach()
            self.resize(WIDTH, HEIGHT)
        except BaseException:
            self.close()
            raise

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def close(self):
        os.killpg(self._process.pid, signal.SIGKILL)
        self._process.communicate()

    def open(self, path, fragment=""):
        """Returns once the page has been drawn."""
        self._navigate("about:blank")  # or else a new fragment would not load it anew
        self._navigate(path.resolve().as_uri() + fragment)
        self.settle()
        assert not self.errors, self.errors

    def back(self):
        self.evaluate("""new Promise(done => {
            addEventListener("popstate", () => done(0), {once: true}); history.back(); })""")
        self.settle()

    def settle(self):
        self.evaluate("new Promise(done => requestAnimationFrame(() => setTimeout(done)))")

    def each(self, selector, expression):
        """The expression's value for each `node` that matches."""
        return self.evaluate(
            f"[...document.querySelectorAll({json.dumps(selector)})].map(node => {expression})")

    def texts(self, selector):
        return self.each(selector, "node.textContent")

    def box(self, selector, index=0):
        """Scrolls to a match, and gives its x, y, width and height."""
        return self.evaluate(f"""(node => {{
            node.scrollIntoView({{block: "center", inline: "nearest"}});
            const {{x, y, width, height}} = node.getClientRects()[0];
            return [x, y, width, height];
        }})(document.querySelectorAll({json.dumps(selector)})[{index}])""")

    def spot(self, selector, across=0.5, down=0.5, index=0):
        x, y, width, height = self.box(selector, index)
        return x + across * width, y + down * height

    def click_at(self, point):
        self.drag(point, point)

    def click(self, selector, text=None):
        """On the first match, or the first with that text."""
        index = 0 if text is None else self.texts(selector).index(text)
        self.click_at(self.spot(selector, index=index))

    def type(self, text):
        for character in text:
            self.press(character)

    def tap(self, point):
        self.touch([point, point])


class Chromium(Browser):
    NAMES = "chromium", "chromium-browser"
    FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
             "--disable-background-networking", "--disable-component-update", "--hide-scrollbars",
             "--remote-debugging-pipe"]
    MODIFIERS = {None: 0, "Control": 2, "Shift": 8}

    def __init__(self, profile):
        flags = [*self.FLAGS, f"--user-data-dir={profile}", *["--no-sandbox"] * (os.geteuid() == 0)]
        self._unread, self._calls, self._session, self._events = b"", 0, {}, []
        # Chromium reads descriptor 3 and writes 4.
        super().__init__(
            ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >&2', "sh", self.find(), *flags],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE)

    def _attach(self):
        target = self.call("Target.createTarget", url="about:blank")
        self._session = self.call("Target.attachToTarget", flatten=True, **target)
        for domain in ("Page", "Runtime", "Log", "Network"):
            self.call(f"{domain}.enable")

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
        os.writev(self._process.stdin.fileno(), [json.dumps(request).encode(), b"\0"])
        while (message := self._receive()).get("id") != self._calls:
            pass
        assert "error" not in message, message
        return message["result"]

    def _seen(self, method):
        return [event["params"] for event in self._events if event["method"] == method]

    @property
    def errors(self):
        """Exceptions, the browser's complaints and further requests since the page was opened."""
        return [*self._seen("Runtime.exceptionThrown"),
                *(each for each in self._seen("Log.entryAdded")
                  if each["entry"]["level"] == "error"),
                *self._seen("Network.requestWillBeSent")[1:]]

    def _navigate(self, address):
        self.evaluate("0")  # takes in what is left of the last page's events
        self._events.clear()
        self.call("Page.navigate", url=address)
        while not self._seen("Page.loadEventFired"):
            self._receive()

    def evaluate(self, expression):
        reply = self.call("Runtime.evaluate", expression=expression, returnByValue=True,
                          awaitPromise=True)
        assert "exceptionDetails" not in reply, reply
        return reply["result"].get("value")

    def resize(self, width, height, scale=1):
        self.call("Emulation.setDeviceMetricsOverride", width=width, height=height,
                  deviceScaleFactor=scale, mobile=False)

    def prefer(self, scheme):
        self.call("Emulation.setEmulatedMedia",
                  features=[dict(name="prefers-color-scheme", value=scheme)])

    def _mouse(self, action, point, **details):
        self.call("Input.dispatchMouseEvent", type=action, x=point[0], y=point[1], **details)

    def hover(self, point):
        self._mouse("mouseMoved", point)

    def drag(self, start, end):
        self._mouse("mousePressed", start, button="left", clickCount=1)
        if start != end:
            self._mouse("mouseMoved", end, button="left", buttons=1)
        self._mouse("mouseReleased", end, button="left", clickCount=1)

    def wheel(self, point, delta, modifier):
        self._mouse("mouseWheel", point, deltaX=0, deltaY=delta, modifiers=self.MODIFIERS[modifier])
        self.settle()

    def touch(self, *strokes):
        """Each finger's start and end."""
        for action, side in ("touchStart", 0), ("touchMove", 1), ("touchEnd", None):
            self.call("Input.dispatchTouchEvent", type=action, touchPoints=[
                dict(id=finger, x=stroke[side][0], y=stroke[side][1])
                for finger, stroke in enumerate(strokes) if side is not None])
            self.settle()

    def press(self, key, modifier=None):
        text = "\r" if key == "Enter" else "" if key in KEYS else key
        details = dict(key=key, windowsVirtualKeyCode=KEYS.get(key, [0])[0],
                       modifiers=self.MODIFIERS[modifier])
        self.call("Input.dispatchKeyEvent", type="keyDown", text=text, **details)
        self.call("Input.dispatchKeyEvent", type="keyUp", **details)

    def screenshot(self, path):
        path.write_bytes(base64.b64decode(self.call("Page.captureScreenshot")["data"]))


class Firefox(Browser):
    NAMES = "firefox-esr", "firefox"
    # Marionette sets those that stop updates and telemetry itself.
    PREFERENCES = {"marionette.port": 0, "network.dns.disabled": True,
                   "network.captive-portal-service.enabled": False,
                   "network.connectivity-service.enabled": False,
                   "dom.w3c_touch_events.enabled": 1, "ui.useOverlayScrollbars": 1}

    def __init__(self, profile):
        profile = profile.resolve()
        self._profile, self._calls = profile, 0
        profile.mkdir(exist_ok=True)
        (profile / "user.js").write_text("".join(
            f"user_pref({json.dumps(name)}, {json.dumps(value)});\n"
            for name, value in self.PREFERENCES.items()))
        super().__init__([self.find(), "--headless", "--marionette", "--no-remote",
                          "--remote-allow-system-access", "--profile", profile],
                         stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL,
                         env={**os.environ, "HOME": str(profile)})

    def _attach(self):
        file = self._profile / "MarionetteActivePort"
        port = wait_until(lambda: file.exists() and file.read_text(), "Firefox")
        with socket.create_connection(("127.0.0.1", int(port)), TIMEOUT) as connection:
            self._stream = connection.makefile("rwb")
        self._receive()
        self.call("WebDriver:NewSession")

    def _receive(self):
        length = b""
        while (byte := self._stream.read(1)) != b":":
            assert byte, "Firefox has ended"
            length += byte
        return json.loads(self._stream.read(int(length)))

    def call(self, command, **params):
        self._calls += 1
        request = json.dumps([0, self._calls, command, params]).encode()
        self._stream.write(b"%d:%s" % (len(request), request))
        self._stream.flush()
        _, _, error, result = self._receive()
        assert not error, error
        return result

    def evaluate(self, expression):
        return self.call("WebDriver:ExecuteScript", script=f"return ({expression});")["value"]

    def _in_chrome(self, expression):
        self.call("Marionette:SetContext", value="chrome")
        try:
            return self.evaluate(expression)
        finally:
            self.call("Marionette:SetContext", value="content")

    @property
    def errors(self):
        return self._in_chrome("""Services.console.getMessageArray().filter(each =>
            each instanceof Ci.nsIScriptError && each.sourceName.startsWith("file:")
            && each.flags === each.errorFlag).map(each => each.message)""")

    def _navigate(self, address):
        self._in_chrome("Services.console.reset()")
        self.call("WebDriver:Navigate", url=address)

    def resize(self, width, height):
        """A window cannot be as narrow as a phone, but the page within it can."""
        self.call("WebDriver:SetWindowRect", width=max(width, WIDTH), height=height + 100)
        self._in_chrome(f"""gBrowser.selectedBrowser.style.cssText =
            "max-width: {width}px; max-height: {height}px" """)
        wait_until(lambda: self.evaluate("innerWidth") == width, "the window's new size")

    def prefer(self, scheme):
        self._in_chrome(
            f"gBrowser.selectedBrowser.browsingContext.prefersColorSchemeOverride = '{scheme}'")
        wait_until(lambda: self.evaluate(f"matchMedia('(prefers-color-scheme: {scheme})').matches"))

    def _act(self, *sources):
        self.call("WebDriver:PerformActions", actions=list(sources))

    @staticmethod
    def _move(point):
        return dict(type="pointerMove", x=point[0], y=point[1])

    def _stroke(self, name, kind, start, end):
        return dict(type="pointer", id=name, parameters=dict(pointerType=kind), actions=[
            self._move(start), dict(type="pointerDown", button=0), self._move(end),
            dict(type="pointerUp", button=0)])

    @staticmethod
    def _keys(*actions):
        return dict(type="key", id="keys", actions=[
            dict(type=action, value=KEYS[key][1] if key in KEYS else key)
            for action, key in actions if key])

    def hover(self, point):
        self._act(dict(type="pointer", id="mouse", actions=[self._move(point)]))

    def drag(self, start, end):
        self._act(self._stroke("mouse", "mouse", start, end))
        self.call("WebDriver:ReleaseActions")  # so that two clicks are no double one

    def wheel(self, point, delta, modifier):
        self._act(self._keys(("keyDown", modifier)))
        self._act(dict(type="wheel", id="wheel", actions=[
            dict(type="scroll", x=round(point[0]), y=round(point[1]), deltaX=0, deltaY=delta)]))
        self._act(self._keys(("keyUp", modifier)))
        self.settle()

    def touch(self, *strokes):
        self._act(*(self._stroke(f"finger {number}", "touch", *stroke)
                    for number, stroke in enumerate(strokes)))
        self.settle()

    def press(self, key, modifier=None):
        self._act(self._keys(("keyDown", modifier), ("keyDown", key), ("keyUp", key),
                             ("keyUp", modifier)))

    def screenshot(self, path):
        path.write_bytes(base64.b64decode(
            self.call("WebDriver:TakeScreenshot", full=False)["value"]))
