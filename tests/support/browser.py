"""Headless Chromium, driven over its DevTools pipe, and what any browser's tab can do."""

import base64
import itertools
import json
import os
import select
import subprocess
from contextlib import contextmanager
from pathlib import Path

from tests.support.cli import PATIENCE

_FLAGS = [
    "--headless",
    "--remote-debugging-pipe",
    "--no-first-run",
    *(
        f"--disable-{x}"
        for x in ("gpu", "quic", "background-networking", "component-update", "sync")
    ),
]
_KEY_CODES = {"Tab": 9, "Enter": 13, "Escape": 27}
SETTLED = """new Promise(done => {
  const wait = (frames) => frames ? requestAnimationFrame(() => wait(frames - 1)) : done();
  wait(3);
})"""


@contextmanager
def running_browser(program, home):
    (its_input, commands), (answers, its_output) = os.pipe(), os.pipe()
    # Chromium wants the pipes as descriptors 3 and 4.
    lend_pipes = ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >&2', "sh"]
    root = ["--no-sandbox"] * (os.geteuid() == 0)  # Chromium won't start as root without it
    with (home / "browser.log").open("w") as log:
        process = subprocess.Popen(
            [*lend_pipes, program, *_FLAGS, *root, f"--user-data-dir={home / 'profile'}"],
            stdin=its_input,
            stdout=its_output,
            stderr=log,
        )
    os.close(its_input)
    os.close(its_output)
    try:
        yield Browser(commands, answers)
    finally:
        os.close(commands)
        os.close(answers)
        process.terminate()
        process.wait(PATIENCE)


class Tab:
    """What needs only a way to `run` a script, and to `click_at` a place."""

    def each(self, selector, expression="e.textContent"):
        return self.run(f"[...document.querySelectorAll({selector!r})].map(e => {expression})")

    def click(self, selector, text="", across=0.5, down=0.5):
        """With the mouse, on the first such element whose text starts so."""
        box = self.run(f"""{{
          const found = [...document.querySelectorAll({selector!r})]
            .find(e => e.textContent.startsWith({json.dumps(text)}));
          found.scrollIntoView({{block: "center"}});
          found.getBoundingClientRect().toJSON();
        }}""")
        self.click_at(box["x"] + across * box["width"], box["y"] + down * box["height"])

    def go(self, steps):
        """Go back or forward, to another entry of the same page."""
        self.run(f"""new Promise(done => {{
          addEventListener("popstate", () => setTimeout(done), {{once: true}});
          history.go({steps});
        }})""")


class Browser(Tab):
    """One tab. `events` holds all that happened since its page was opened."""

    def __init__(self, commands, answers):
        self._commands, self._answers, self._unread = commands, answers, b""
        self._ids, self._session, self.events = itertools.count(1), {}, []
        target = self.send("Target.createTarget", url="about:blank")
        self._session = self.send("Target.attachToTarget", flatten=True, **target)
        for domain in ("Page", "Runtime", "Log", "Network"):
            self.send(f"{domain}.enable")
        self.send("Emulation.setFocusEmulationEnabled", enabled=True)

    def send(self, method, **params):
        message = {"id": next(self._ids), "method": method, "params": params, **self._session}
        os.write(self._commands, json.dumps(message).encode() + b"\0")
        answer = self._until(lambda found: found.get("id") == message["id"])
        assert "error" not in answer, answer
        return answer["result"]

    def _until(self, wanted):
        while True:
            while b"\0" not in self._unread:
                assert select.select([self._answers], [], [], PATIENCE)[0], "Chromium hangs"
                chunk = os.read(self._answers, 1 << 20)
                assert chunk, "Chromium has ended; see browser.log"
                self._unread += chunk
            text, self._unread = self._unread.split(b"\0", 1)
            self.events.append(message := json.loads(text))
            if wanted(message):
                return message

    def open(self, path, fragment="", width=1400, height=900, scheme="light"):
        size = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        self.send("Emulation.setDeviceMetricsOverride", **size)
        feature = {"name": "prefers-color-scheme", "value": scheme}
        self.send("Emulation.setEmulatedMedia", features=[feature])
        for url in ("about:blank", Path(path).resolve().as_uri() + fragment):
            self.events = []
            self.send("Page.navigate", url=url)
            if not self.happened("Page.loadEventFired"):
                self._until(lambda found: found.get("method") == "Page.loadEventFired")
        self.run(SETTLED)

    def reload(self):
        self.events = []
        self.send("Page.reload")
        if not self.happened("Page.loadEventFired"):
            self._until(lambda found: found.get("method") == "Page.loadEventFired")
        self.run(SETTLED)

    def type(self, selector, text):
        """In place of what the box holds."""
        self.click(selector)
        self.run("document.activeElement.select()")
        self.send("Input.insertText", text=text)

    def tap_at(self, x, y):
        for type, points in (("touchStart", [{"x": x, "y": y}]), ("touchEnd", [])):
            self.send("Input.dispatchTouchEvent", type=type, touchPoints=points)
        self.run(SETTLED)

    def happened(self, *methods):
        return [event["params"] for event in self.events if event.get("method") in methods]

    def complaints(self):
        return self.happened(
            "Runtime.exceptionThrown", "Runtime.consoleAPICalled", "Log.entryAdded"
        )

    def run(self, script):
        found = self.send(
            "Runtime.evaluate", expression=script, awaitPromise=True, returnByValue=True
        )
        assert "exceptionDetails" not in found, found
        return found["result"].get("value")

    def click_at(self, x, y):
        for type in ("mousePressed", "mouseReleased"):
            self.send("Input.dispatchMouseEvent", type=type, button="left", clickCount=1, x=x, y=y)

    def press_copy(self):
        self.send("Input.dispatchKeyEvent", type="keyDown", key="c", modifiers=2, commands=["copy"])

    def print_on_a4(self):
        printed = self.send("Page.printToPDF", paperWidth=8.27, paperHeight=11.69)
        return base64.b64decode(printed["data"])

    def press(self, *keys):
        for key, type in itertools.product(keys, ("keyDown", "keyUp")):
            text = "\r" * (key == "Enter" and type == "keyDown")
            code = _KEY_CODES.get(key, 0)
            self.send(
                "Input.dispatchKeyEvent", type=type, key=key, text=text, windowsVirtualKeyCode=code
            )

    def clipboard(self):
        permission = {"name": "clipboard-read"}
        self.send("Browser.setPermission", permission=permission, setting="granted")
        return self.run("navigator.clipboard.readText()")

    def screenshot(self, path):
        Path(path).write_bytes(base64.b64decode(self.send("Page.captureScreenshot")["data"]))
