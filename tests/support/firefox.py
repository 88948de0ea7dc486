"""Headless Firefox, driven over Marionette on loopback."""

import base64
import itertools
import json
import os
import socket
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

from tests.support.browser import SETTLED, Tab
from tests.support.cli import PATIENCE

_CONTROL = "\ue009"
_PREFERENCES = {
    "marionette.port": 0,  # any free one, which it writes into the profile
    "browser.startup.page": 0,
    "browser.region.network.url": "",
    "services.settings.server": "data:,",
    "network.dns.disabled": True,
    "network.trr.mode": 5,
    "network.proxy.type": 0,
    **dict.fromkeys(
        (
            "app.normandy.enabled",
            "app.update.enabled",
            "browser.newtabpage.enabled",
            "browser.safebrowsing.malware.enabled",
            "browser.safebrowsing.phishing.enabled",
            "datareporting.healthreport.uploadEnabled",
            "datareporting.policy.dataSubmissionEnabled",
            "dom.ipc.processPrelaunch.enabled",
            "dom.push.connection.enabled",
            "extensions.update.enabled",
            "media.gmp-manager.updateEnabled",
            "network.captive-portal-service.enabled",
            "network.connectivity-service.enabled",
        ),
        False,
    ),
}


@contextmanager
def running_firefox(program, home):
    lines = (f'user_pref("{name}", {json.dumps(value)});' for name, value in _PREFERENCES.items())
    (home / "user.js").write_text("\n".join(lines))
    with (home / "browser.log").open("w") as log:
        process = subprocess.Popen(
            [program, "--headless", "--marionette", "--no-remote", "--profile", home],
            stdout=log,
            stderr=log,
            env=os.environ | {"HOME": str(home), "MOZ_DISABLE_NONLOCAL_CONNECTIONS": "1"},
        )
    try:
        port, deadline = home / "MarionetteActivePort", time.monotonic() + PATIENCE
        while not (port.exists() and port.read_text()):
            assert process.poll() is None, "Firefox has ended; see browser.log"
            assert time.monotonic() < deadline, "Firefox hangs"
            time.sleep(0.1)
        with (
            socket.create_connection(("127.0.0.1", int(port.read_text())), PATIENCE) as connection,
            connection.makefile("rwb") as stream,
        ):
            yield Firefox(stream)
    finally:
        process.terminate()
        process.wait(PATIENCE)


class Firefox(Tab):
    def __init__(self, stream):
        self._stream, self._ids = stream, itertools.count(1)
        self._read()  # its greeting
        self.send("NewSession")

    def _read(self):
        digits = b""
        while (byte := self._stream.read(1)) != b":":
            assert byte, "Firefox has ended; see browser.log"
            digits += byte
        return json.loads(self._stream.read(int(digits)))

    def send(self, command, **params):
        message = json.dumps([0, next(self._ids), f"WebDriver:{command}", params]).encode()
        self._stream.write(b"%d:%s" % (len(message), message))
        self._stream.flush()
        _, _, error, result = self._read()
        assert error is None, error
        return result.get("value")

    def open(self, path, fragment="", width=1400, height=900):
        self.send("SetWindowRect", width=width, height=height)
        for url in ("about:blank", Path(path).resolve().as_uri() + fragment):
            self.send("Navigate", url=url)
        self.run(SETTLED)

    def run(self, script):
        # The page's policy forbids eval, so a block's last statement is returned by hand.
        *before, last = script.strip()[1:-1].strip().split("\n") if script[0] == "{" else [script]
        return self.send("ExecuteScript", script=f"{''.join(before)} return {last}", args=[])

    def click_at(self, x, y):
        steps = [{"type": "pointerMove", "x": round(x), "y": round(y)}]
        steps += [{"type": type, "button": 0} for type in ("pointerDown", "pointerUp")]
        self.send("PerformActions", actions=[{"type": "pointer", "id": "mouse", "actions": steps}])

    def _with_control(self, key):
        steps = [{"type": t, "value": k} for t in ("keyDown", "keyUp") for k in (_CONTROL, key)]
        self.send("PerformActions", actions=[{"type": "key", "id": "keys", "actions": steps}])

    def press_copy(self):
        self._with_control("c")

    def clipboard(self):
        """Paste it, since a page may not read it unasked."""
        self.run("document.body.appendChild(document.createElement('textarea')).focus()")
        self._with_control("v")
        return self.each("textarea", "e.value")[-1]

    def print_on_a4(self):
        return base64.b64decode(self.send("Print", page={"width": 21, "height": 29.7}))
