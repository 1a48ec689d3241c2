"""Headless Chromium, driven through the DevTools protocol on a pipe. It runs WebGPU on the CPU.

with Chromium() as browser:
    (result,) = browser.run_wgsl(text, [struct.pack("4f", 1, 2, 3, 4)], groups=(1, 1, 1))
"""

import base64
import contextlib
import functools
import http.server
import json
import os
import pathlib
import select
import shutil
import signal
import subprocess
import tempfile
import threading

PROGRAM = shutil.which("chromium") or shutil.which("chromium-browser")
HERE = pathlib.Path(__file__).resolve().parent
FLAGS = [
    "--headless",
    "--enable-unsafe-webgpu",  # WebGPU on Linux, and on a CPU
    "--use-webgpu-adapter=swiftshader",
    "--enable-features=Vulkan",
    "--use-vulkan=swiftshader",
    "--use-angle=swiftshader",
    "--disable-gpu-watchdog",
    "--disable-dev-shm-usage",
    "--no-first-run",
    # It reaches the test's own server and nothing else.
    "--disable-background-networking",
    "--disable-component-update",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


class PageError(Exception):
    """An exception in the page, such as WebGPU's refusal of a kernel."""


class QuietHandler(http.server.SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


class Chromium:
    """Serves `folder` on the loopback interface, and opens its `page`."""

    def __init__(self, folder=HERE, page="runner.html", timeout=300):
        self.timeout = timeout
        self.received, self.last_id, self.session = b"", 0, None
        with contextlib.ExitStack() as cleanup:
            handler = functools.partial(QuietHandler, directory=folder)
            server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler)
            threading.Thread(target=server.serve_forever, daemon=True).start()
            cleanup.callback(server.server_close)
            cleanup.callback(server.shutdown)
            self.start(cleanup)
            tab = self.send("Target.createTarget", url="about:blank")
            self.session = self.send("Target.attachToTarget", **tab, flatten=True)["sessionId"]
            self.send("Page.enable")
            self.send("Page.navigate", url=f"http://127.0.0.1:{server.server_port}/{page}")
            while self.evaluate("location.protocol + document.readyState") != "http:complete":
                pass
            self.cleanup = cleanup.pop_all()

    def start(self, cleanup):
        profile = cleanup.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True))
        flags = [*FLAGS, "--remote-debugging-pipe", f"--user-data-dir={profile}"]
        if os.geteuid() == 0:  # Chromium's sandbox does not run as root.
            flags.append("--no-sandbox")
        # The protocol is on descriptors 3 and 4.
        command = ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >&2', "sh", PROGRAM, *flags]
        self.process = cleanup.enter_context(
            subprocess.Popen(
                command,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                env={name: os.environ[name] for name in os.environ if not name.startswith("VK_")},
                start_new_session=True,
            )
        )
        cleanup.callback(os.killpg, self.process.pid, signal.SIGKILL)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.cleanup.close()

    def receive(self):
        while b"\0" not in self.received:
            if not select.select([self.process.stdout], [], [], self.timeout)[0]:
                raise TimeoutError(f"Chromium gave no answer in {self.timeout} s")
            if not (more := os.read(self.process.stdout.fileno(), 1 << 20)):
                raise EOFError("Chromium has ended")
            self.received += more
        message, _, self.received = self.received.partition(b"\0")
        return json.loads(message)

    def send(self, method, **parameters):
        self.last_id += 1
        message = {"id": self.last_id, "method": method, "params": parameters}
        if self.session:
            message["sessionId"] = self.session
        self.process.stdin.write(json.dumps(message).encode() + b"\0")
        self.process.stdin.flush()
        while (reply := self.receive()).get("id") != self.last_id:
            pass
        if "error" in reply:
            raise PageError(reply["error"]["message"])
        return reply["result"]

    def evaluate(self, expression):
        """Returns the value of a JavaScript expression, or of the promise that it gives."""
        reply = self.send(
            "Runtime.evaluate", expression=expression, awaitPromise=True, returnByValue=True
        )
        if "exceptionDetails" in reply:
            raise PageError(reply["result"].get("description", reply["exceptionDetails"]["text"]))
        return reply["result"].get("value")

    def call(self, function, *arguments):
        return self.evaluate(f"({function})(...{json.dumps(arguments)})")

    def run_wgsl(self, text, buffers, groups=(1, 1, 1), entry=None, constants=None):
        """Returns the buffers after one dispatch. The nth is binding n of group 0, and the kernel
        must use each. Needs runner.html."""
        encoded = [base64.b64encode(buffer).decode() for buffer in buffers]
        results = self.call("runWgsl", text, encoded, groups, entry, constants or {})
        return [base64.b64decode(result) for result in results]
