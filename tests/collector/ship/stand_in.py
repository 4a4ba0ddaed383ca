"""An HTTP server on loopback that answers as it is told, for what a real collector will not do on request."""

import json
import threading
import time
from compression import zstd
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from footfall_agent.pseudonyms import fingerprint
from footfall_agent.spool.chunks import Chunk
from tests.collector.ship.hosts import KEY


@dataclass
class Post:
    path: str
    headers: object
    body: bytes
    time: float
    status: int


class StandIn(ThreadingHTTPServer):
    """Each POST takes the next of `answers`, as (status, headers, body), and after those `usual`."""

    def __init__(self, *answers, usual=(204, {}, b""), key=KEY, context=None):
        super().__init__(("127.0.0.1", 0), Handler)
        self.answers, self.usual, self.key = list(answers), usual, key
        self.posts = []
        if context:
            self.socket = context.wrap_socket(self.socket, server_side=True)
        self.url = f"{'https' if context else 'http'}://127.0.0.1:{self.server_address[1]}"
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def taken(self):
        return [Chunk.parse(zstd.decompress(post.body)) for post in self.posts if post.status == 204]

    def span_count(self):
        return sum(chunk.span_count for chunk in self.taken())


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        if key := self.server.key:
            self.answer(200, {}, json.dumps({"fingerprint": fingerprint(key.encode())}).encode())
        else:
            self.answer(404, {}, b"")

    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        answer = self.server.answers.pop(0) if self.server.answers else self.server.usual
        self.server.posts.append(Post(self.path, self.headers, body, time.monotonic(), answer[0]))
        if answer[0]:  # Otherwise the connection just closes.
            self.answer(*answer)

    def answer(self, status, headers, body):
        self.send_response(status)
        for name, value in (headers | {"Content-Length": len(body)}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass
