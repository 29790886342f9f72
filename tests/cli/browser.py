"""Headless Chromium with no network, driven by the DevTools protocol over a pipe."""

import json
import subprocess
import tempfile
import time

# Chromium reads commands from descriptor 3 and answers on 4.
START = (
    'TMPDIR="$0" '
    "exec chromium --headless --no-sandbox --disable-gpu --no-first-run --remote-debugging-pipe "
    "--disable-background-networking --disable-component-update --disable-extensions "
    "--host-resolver-rules='MAP * ~NOTFOUND' --window-size=1100,900 "
    '--user-data-dir="$0" about:blank 3<&0 4>&1 </dev/null >/dev/null 2>&1'
)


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
        answer = self.send("Runtime.evaluate", expression=expression, returnByValue=True)
        if "exceptionDetails" in answer:
            raise RuntimeError(answer["exceptionDetails"])
        return answer["result"].get("value")

    def wait(self, expression):
        deadline = time.monotonic() + 60
        while not self.value(expression):
            if time.monotonic() > deadline:
                raise TimeoutError(f"{expression}: {self.complaints}")
            time.sleep(0.02)

    def open(self, path):
        """Returns when every table and view has its content."""
        self.send("Page.navigate", url=path.as_uri())
        self.wait(
            f"location.href === '{path.as_uri()}' && document.readyState === 'complete' && "
            "[...document.querySelectorAll('output, .ruler')].every(x => x.textContent)"
        )

    def texts(self, selector):
        found = f"document.querySelectorAll({json.dumps(selector)})"
        return self.value(f"Array.from({found}, x => x.textContent)")

    def click(self, selector):
        """With the mouse, in the middle of the element, or of a polygon's corners."""
        x, y = self.value(
            f"""(target => {{
              target.scrollIntoView({{block: 'center'}});
              const box = target.getBoundingClientRect();
              if (!target.points) return [box.x + box.width / 2, box.y + box.height / 2];
              const corners = Array.from(target.points, x => x.matrixTransform(target.getScreenCTM()));
              return ['x', 'y'].map(k => corners.reduce((sum, at) => sum + at[k], 0) / corners.length);
            }})(document.querySelector({json.dumps(selector)}))"""
        )
        for kind in ("mousePressed", "mouseReleased"):
            self.send("Input.dispatchMouseEvent", type=kind, x=x, y=y, button="left", clickCount=1)
