"""A Hugging Face hub on the loopback interface, with the faults that real networks have."""

import contextlib
import hashlib
import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, unquote, urlsplit

COMMIT = "c0" * 20
PAGE_SIZE = 3


def listing_entry(path, contents):
    blob = hashlib.sha1(b"blob %d\0" % len(contents) + contents).hexdigest()
    entry = {"type": "file", "path": path, "size": len(contents), "oid": blob}
    if path.endswith(".onnx"):
        entry |= {"oid": "0" * 40, "lfs": {"oid": hashlib.sha256(contents).hexdigest()}}
    return entry


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def reply(self, status, body=b"", headers=None, cut_after=None):
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **(headers or {})}.items():
            self.send_header(name, str(value))
        self.end_headers()
        with contextlib.suppress(ConnectionError):  # the client may have had enough
            self.wfile.write(body[:cut_after])

    def do_GET(self):
        hub, url = self.server, urlsplit(self.path)
        hub.requests.append((self.path, self.headers))
        route = rf"(?:/api/models)?/([^/]+/[^/]+)/(revision/main|\w+/{COMMIT})/?(.*)"
        repository, action, path = re.fullmatch(route, unquote(url.path)).groups()
        files = hub.repositories.get(repository)
        if hub.canned:
            if canned := hub.canned.pop(0):
                self.reply(*canned)
        elif files is None or (hub.token and self.headers["Authorization"] != hub.token):
            self.reply(401)
        elif action == "revision/main":
            self.reply(200, json.dumps({"sha": COMMIT}).encode())
        elif action.startswith("tree"):
            self.send_page(files, int(parse_qs(url.query).get("cursor", [0])[0]))
        elif hub.file_reply:
            self.reply(*hub.file_reply(self.path))
        elif hub.storage:
            self.reply(302, headers={"Location": hub.storage.url + self.path})
        else:
            self.send_file(path, hub.damage(files[path]))

    def send_page(self, files, start):
        end = start + PAGE_SIZE
        page = [listing_entry(*file) for file in files.items()][start:end]
        host = (self.server.storage or self.server).url
        link = {"Link": f'<{host}{urlsplit(self.path).path}?cursor={end}>; rel="next"'}
        self.reply(200, json.dumps(page).encode(), link if end < len(files) else None)

    def send_file(self, path, contents):
        hub = self.server
        start = int(self.headers.get("Range", "bytes=0-")[6:-1]) if hub.honours_ranges else 0
        hub.downloads.append((path, start))
        cut = hub.cuts.pop(0) if hub.cuts else None
        span = {"Content-Range": f"bytes {start}-{len(contents) - 1}/{len(contents)}"}
        self.reply(206 if start else 200, contents[start:], span if start else None, cut)


class MockHub(ThreadingHTTPServer):
    def __init__(self, tls=None):
        super().__init__(("127.0.0.1", 0), Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.server_port}"
        self.repositories = {}  # name: {path: contents}
        self.token = None  # the Authorization header to insist on
        self.storage = None  # another server, which files are redirected to
        self.canned = []  # (status, body, headers) of the next replies; None hangs up
        self.file_reply = None  # from a file's address, the (status, body, headers) to give instead
        self.cuts = []  # how many bytes each of the next downloads gets
        self.honours_ranges = True
        self.damage = lambda contents: contents
        self.requests = []
        self.downloads = []  # (path, first byte)
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()
