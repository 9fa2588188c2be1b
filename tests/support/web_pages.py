"""Runs JavaScript against the npm package, in a browser's tab or in Node."""

import base64
import json
import mimetypes
import re
import subprocess
import uuid
from pathlib import Path
from urllib.parse import unquote, urlsplit

import mock_hub
import numpy as np

JS = Path(__file__).resolve().parents[2] / "js"
ISOLATION = {
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Embedder-Policy": "require-corp",
}
ARRAY_TYPES = {"BigInt64": "int64", "BigUint64": "uint64"}

# A test's code is the body of a function, which sees `args`, `site` and these helpers.
MODULE = """
const [args, site, device] = %s;
const failureOf = (work) => Promise.try(work).then(
  () => "no failure", (error) => `${error.kind ?? error.name}: ${error.message}`);
const bytesAt = async (url) => (await fetch(url)).bytes();
const notices = [];
async function load(entry) {
  const module = await import(entry);
  const onNotice = (message) => notices.push(message);
  module.configure({ device, threads: 2, hubEndpoint: site, onNotice });
  return module;
}
const encode = (_, value) => !ArrayBuffer.isView(value) ? value : {
  typed: value.constructor.name,
  base64: new Uint8Array(value.buffer, value.byteOffset, value.byteLength).toBase64(),
};
const test = async () => { %s };
export default await test().then(
  (value) => JSON.stringify({ value }, encode),
  (error) => JSON.stringify({ failure: `${error}\\n${error?.stack}` }));
"""


def decode(value):
    if "typed" not in value:
        return value
    name = value["typed"].removesuffix("Array")
    return np.frombuffer(base64.b64decode(value["base64"]), ARRAY_TYPES.get(name, name.lower()))


class Handler(mock_hub.Handler):
    def do_GET(self):
        site, path = self.server, unquote(urlsplit(self.path).path)
        if path.startswith("/api/") or "/resolve/" in path:
            return super().do_GET()
        file = site.folder / path[1:]
        if not file.is_file():
            return self.reply(404)
        headers = {"Content-Type": mimetypes.guess_type(file)[0] or "application/octet-stream"}
        headers |= {"Cache-Control": "no-store"} | (ISOLATION if site.is_isolated else {})
        if self.command == "HEAD":
            return self.reply(200, headers=headers | {"Content-Length": file.stat().st_size})
        body, status = file.read_bytes(), 200
        if file.name == "worker.js":
            body = site.worker_prefix.encode() + body
        if site.honours_ranges and (span := self.headers["Range"]):
            first, last = map(int, re.findall(r"\d+", span))
            headers["Content-Range"] = f"bytes {first}-{last}/{len(body)}"
            body, status = body[first : last + 1], 206
        site.served.append((path, body if "/dist/" in path else len(body)))
        return self.reply(status, body, headers)

    do_HEAD = do_GET


class Site(mock_hub.MockHub):
    """Serves a folder, and is a hub too. Each has a port, and so a cache, of its own."""

    def __init__(self, folder, is_isolated):
        super().__init__()
        self.RequestHandlerClass = Handler
        self.folder, self.is_isolated = folder, is_isolated
        self.worker_prefix = ""  # code that runs first in each of Shoal's workers
        self.served = []  # (path, size), or for the package's own files (path, bytes)

    def share(self, path):
        """The URL of a file, or those of a folder's files by their names."""
        if path.is_dir():
            files = [file for file in path.rglob("*") if file.is_file()]
            names = {str(file.relative_to(path)): file for file in files}
            return {name: self.share(file) for name, file in names.items() if name[0] != "."}
        link = self.folder / "files" / uuid.uuid4().hex / path.name
        link.parent.mkdir(parents=True)
        link.symlink_to(path)
        return f"{self.url}/{link.relative_to(self.folder)}"


class Browser:
    def __init__(self, name, has_webgpu):
        command = ["node", JS / "test/runner.ts", name, "webgpu" if has_webgpu else ""]
        self.process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        )

    def close(self):
        self.process.communicate()

    def run(self, site, module, page="index.html", **options):
        request = {"page": f"{site.url}/{page}", "module": f"{site.url}/{module.name}"}
        print(json.dumps(request | options, default=str), file=self.process.stdin, flush=True)
        return self.process.stdout.readline()


class Node:
    def close(self):
        pass

    def run(self, site, module):
        """It must exit by itself, though its workers are idle and not released."""
        script = f"console.log((await import({json.dumps(module.as_uri())})).default)"
        cache = f"XDG_CACHE_HOME={site.folder / 'caches' / str(site.server_port)}"
        command = ["env", cache, "node", "--input-type=module", "-e", script]
        return subprocess.check_output(command, text=True, timeout=1800)


class Tab:
    """`tab(code, name=value)` gives what the code returns. Each call is a new visit."""

    def __init__(self, runner, site, device):
        self.runner, self.site, self.device = runner, site, device

    def __call__(self, code, visit=None, **arguments):
        module = self.site.folder / f"{uuid.uuid4().hex}.mjs"
        module.write_text(MODULE % (json.dumps([arguments, self.site.url, self.device]), code))
        answer = json.loads(self.runner.run(self.site, module, **visit or {}), object_hook=decode)
        assert "failure" not in answer, answer["failure"]
        return answer.get("value")
