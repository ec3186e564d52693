"""Drives an ordinary Firefox through WebDriver BiDi. Playwright needs a patched build."""

import json
import subprocess
import time
from contextlib import contextmanager

from websockets.sync.client import connect


class Tab:
    def __init__(self, socket):
        self._socket = socket
        self._call("session.new", capabilities={})
        self._context = self._call("browsingContext.create", type="tab")["context"]

    def _call(self, method, **params):
        self._socket.send(json.dumps({"id": 0, "method": method, "params": params}))
        reply = json.loads(self._socket.recv(timeout=60))
        assert reply["type"] == "success", reply
        return reply["result"]

    def _act(self, kind, *actions):
        source = {"type": kind, "id": kind, "actions": actions}
        self._call("input.performActions", context=self._context, actions=[source])

    def goto(self, url):
        self._call("browsingContext.navigate", context=self._context, url=url, wait="complete")

    def back(self):
        self._call("browsingContext.traverseHistory", context=self._context, delta=-1)

    def find(self, selector, text=""):
        """Wait for an element that holds the text."""
        expression = f"""[...document.querySelectorAll({json.dumps(selector)})]
            .find((each) => (each.textContent || each.value || "").includes({json.dumps(text)}))"""
        target, give_up = {"context": self._context}, time.monotonic() + 30
        while time.monotonic() < give_up:
            found = self._call(
                "script.evaluate", expression=expression, target=target, awaitPromise=False
            )
            if node := found.get("result", {}).get("sharedId"):
                return {"sharedId": node}
            time.sleep(0.05)
        raise AssertionError(f"no {selector} holds {text!r}")

    def click(self, selector, text=""):
        origin = {"type": "element", "element": self.find(selector, text)}
        move = {"type": "pointerMove", "x": 0, "y": 0, "origin": origin}
        presses = ({"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp"))
        self._act("pointer", move, *presses)

    def type(self, keys):
        kinds = "keyDown", "keyUp"
        self._act("key", *({"type": kind, "value": key} for key in keys for kind in kinds))


@contextmanager
def open_tab(program, profile):
    command = [program, "--headless", "--profile", profile, "--remote-debugging-port=0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as firefox:
        try:
            address = next(line for line in firefox.stderr if "BiDi listening" in line).split()[-1]
            with connect(f"{address}/session", proxy=None, open_timeout=60) as socket:
                yield Tab(socket)
        finally:
            firefox.terminate()
