"""Headless Chromium with no network, driven by the DevTools protocol over a pipe."""

import atexit
import functools
import json
import subprocess
import tempfile
import time

# Chromium reads commands from descriptor 3 and answers on 4.
START = (
    'TMPDIR="$0" '
    "exec chromium --headless --no-sandbox --disable-gpu --no-first-run --remote-debugging-pipe "
    "--disable-background-networking --disable-component-update --disable-extensions "
    "--host-resolver-rules='MAP * ~NOTFOUND' --window-size=1280,900 "
    '--user-data-dir="$0" about:blank 3<&0 4>&1 </dev/null >/dev/null 2>&1'
)


KEY_CODES = {
    "Tab": 9,
    "Enter": 13,
    "ArrowLeft": 37,
    "ArrowUp": 38,
    "ArrowRight": 39,
    "ArrowDown": 40,
}


@functools.cache
def shared_browser():
    """Chromium takes longer to start than most tests take to run."""
    browser = Browser()
    atexit.register(browser.close)
    return browser


class Browser:
    def __init__(self):
        self.profile = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        self.process = subprocess.Popen(
            ["sh", "-c", START, self.profile.name], stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )
        self.unread = b""
        self.session = {}
        self.complaints = []
        tab = self.send("Target.createTarget", url="about:blank")
        self.session = self.send("Target.attachToTarget", flatten=True, **tab)
        self.send("Runtime.enable")
        self.send("Log.enable")
        self.send("Emulation.setFocusEmulationEnabled", enabled=True)

    def close(self):
        self.process.terminate()
        self.process.communicate()
        self.profile.cleanup()

    def receive(self):
        while b"\0" not in self.unread:
            more = self.process.stdout.read1()
            if not more:
                raise RuntimeError("Chromium has stopped, or is not installed")
            self.unread += more
        message, self.unread = self.unread.split(b"\0", 1)
        return json.loads(message)

    def send(self, method, **params):
        """Whatever the page logs or throws meanwhile goes to `complaints`."""
        command = {"id": 1, "method": method, "params": params, **self.session}
        self.process.stdin.write(json.dumps(command).encode() + b"\0")
        self.process.stdin.flush()
        while "id" not in (message := self.receive()):
            if message["method"].endswith(("entryAdded", "exceptionThrown", "consoleAPICalled")):
                self.complaints.append(message["params"])
        if "error" in message:
            raise RuntimeError(message["error"])
        return message["result"]

    def value(self, expression):
        answer = self.send(
            "Runtime.evaluate", expression=expression, returnByValue=True, awaitPromise=True
        )
        if "exceptionDetails" in answer:
            raise RuntimeError(answer["exceptionDetails"])
        return answer["result"].get("value")

    def wait(self, expression):
        deadline = time.monotonic() + 60
        while not self.value(expression):
            if time.monotonic() > deadline:
                raise TimeoutError(f"{expression}: {self.complaints}")
            time.sleep(0.02)

    def settle(self):
        """Returns when every view has followed the address."""
        self.value("address.shown.then(() => true)")

    def load(self, method, **params):
        self.value("window.isOld = true")
        self.send(method, **params)
        self.wait("!window.isOld && document.readyState === 'complete'")
        self.settle()

    def open(self, path, width=1280):
        self.send(
            "Emulation.setDeviceMetricsOverride",
            width=width,
            height=900,
            deviceScaleFactor=1,
            mobile=False,
        )
        self.load("Page.navigate", url=path.as_uri())

    def reload(self):
        self.load("Page.reload")

    def back(self):
        self.value("new Promise(done => { onpopstate = () => done(); history.back(); })")
        self.settle()

    def of(self, selector, expression):
        """The value of an expression in `x`, the first element that matches."""
        return self.value(f"(x => {expression})(document.querySelector({json.dumps(selector)}))")

    def each(self, selector, expression):
        found = f"document.querySelectorAll({json.dumps(selector)})"
        return self.value(f"Array.from({found}, x => {expression})")

    def texts(self, selector):
        return self.each(selector, "x.textContent")

    def rows(self, table):
        """The cells that the table of this name shows."""
        shown = f":not([hidden]) > [data-name={table}] tbody tr"
        return self.each(shown, "Array.from(x.cells, cell => cell.textContent)")

    def is_in_view(self, selector):
        top, bottom = self.of(selector, "['top', 'bottom'].map(k => x.getBoundingClientRect()[k])")
        return -1 <= top < bottom <= self.value("innerHeight") + 1

    def mouse(self, x, y, *kinds):
        for kind in kinds:
            button = "none" if kinds == ("Moved",) else "left"
            self.send(
                "Input.dispatchMouseEvent",
                type=f"mouse{kind}",
                x=x,
                y=y,
                button=button,
                clickCount=1,
            )
        self.settle()

    def click(self, selector):
        """With the mouse, in the middle of the element, or of a polygon's corners."""
        middle = """{
          x.scrollIntoView({block: 'center'});
          const box = x.getBoundingClientRect();
          if (!x.points) return [box.x + box.width / 2, box.y + box.height / 2];
          const corners = Array.from(x.points, at => at.matrixTransform(x.getScreenCTM()));
          return ['x', 'y'].map(k => corners.reduce((sum, at) => sum + at[k], 0) / corners.length);
        }"""
        self.mouse(*self.of(selector, middle), "Pressed", "Released")

    def press(self, *keys, on=None):
        """`on` gets the focus first."""
        if on:
            assert self.of(on, "(x.focus(), x === document.activeElement)"), f"{on} takes no keys"
        for key in keys:
            text = "\r" if key == "Enter" else key if len(key) == 1 else ""
            for kind in ("keyDown", "keyUp"):
                code = KEY_CODES.get(key, 0)
                self.send(
                    "Input.dispatchKeyEvent",
                    type=kind,
                    key=key,
                    text=text,
                    windowsVirtualKeyCode=code,
                )
            self.settle()

    def type(self, selector, text, *keys):
        """Replaces what an input holds."""
        self.of(selector, "(x.focus(), x.select())")
        self.send("Input.insertText", text=text)
        self.settle()
        self.press(*keys)
