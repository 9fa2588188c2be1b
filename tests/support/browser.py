"""Drives headless Chromium through the DevTools protocol, over a pair of pipes."""

import base64
import json
import subprocess

from servers import wait_until


class Browser:
    def __init__(self, profile):
        options = ["--no-sandbox", "--disable-gpu", "--no-proxy-server", "--mute-audio"]
        options += ["--disable-background-networking", "--window-size=900,900"]
        options += [f"--user-data-dir={profile}", "--remote-debugging-pipe"]
        # It reads descriptor 3 and writes 4.
        launch = 'exec chromium-headless-shell "$@" 3<&0 4>&1 </dev/null >/dev/null'
        self.process = subprocess.Popen(
            ["sh", "-c", launch, "sh", *options], stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )
        self.received, self.count, self.session = b"", 0, {}
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", **target, flatten=True)

    def close(self):
        self.process.terminate()
        self.process.communicate()

    def call(self, method, **parameters):
        self.count += 1
        message = {"id": self.count, "method": method, "params": parameters, **self.session}
        self.process.stdin.write(json.dumps(message).encode() + b"\0")
        self.process.stdin.flush()
        while True:
            while b"\0" not in self.received:
                more = self.process.stdout.read1()
                assert more, "chromium-headless-shell is missing, or has ended"
                self.received += more
            text, self.received = self.received.split(b"\0", 1)
            if (answer := json.loads(text)).get("id") == self.count:
                assert "error" not in answer, answer
                return answer["result"]

    def value(self, expression):
        answer = self.call(
            "Runtime.evaluate", expression=expression, returnByValue=True, awaitPromise=True
        )
        assert "exceptionDetails" not in answer, answer
        return answer["result"].get("value")

    def wait_for(self, expression):
        return wait_until(lambda: self.value(expression))

    def middle_of(self, selector):
        element = f"document.querySelector({selector!r})"
        self.wait_for(f"{element}?.checkVisibility()")
        self.value(f"{element}.scrollIntoView({{block: 'nearest'}})")
        box = self.value(f"{element}.getBoundingClientRect().toJSON()")
        return {"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2}

    def click(self, selector):
        place = self.middle_of(selector)
        for kind in ["mousePressed", "mouseReleased"]:
            self.call("Input.dispatchMouseEvent", type=kind, button="left", clickCount=1, **place)

    def type(self, selector, text):
        def focus():
            self.click(selector)  # Chromium may drop a click that comes before its first frame
            return self.value(f"document.activeElement.matches({selector!r})")

        wait_until(focus)
        self.value("document.activeElement.select()")
        self.call("Input.insertText", text=text)

    def press(self, key, shift=False):
        """Tab or Enter."""
        event = {"key": key, "windowsVirtualKeyCode": {"Tab": 9, "Enter": 13}[key]}
        event |= {"modifiers": 8 * shift, "text": "\r" * (key == "Enter")}
        for kind in ["keyDown", "keyUp"]:
            self.call("Input.dispatchKeyEvent", type=kind, **event)

    def choose(self, selector, *paths):
        found = self.call("Runtime.evaluate", expression=f"document.querySelector({selector!r})")
        files = list(map(str, paths))
        self.call("DOM.setFileInputFiles", objectId=found["result"]["objectId"], files=files)

    def drop(self, selector, *paths):
        place = self.middle_of(selector)
        data = {"items": [], "files": list(map(str, paths)), "dragOperationsMask": 1}
        for kind in ["dragEnter", "dragOver", "drop"]:
            self.call("Input.dispatchDragEvent", type=kind, data=data, **place)

    def save_screenshot(self, path):
        path.write_bytes(base64.b64decode(self.call("Page.captureScreenshot")["data"]))
