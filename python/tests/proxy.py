"""A reverse proxy that serves a Tidegate under a path, and that can lose an answer."""

import http.client
from contextlib import closing, suppress

from loopback import QuietHandler, Server

PREFIX = "/tools/console"


class Proxy(Server):
    request_queue_size = 64

    def __init__(self):
        super().__init__(Handler)
        self.url += PREFIX
        self.behind = ""
        self.strays = []
        """What was asked for outside the prefix."""
        self.loses = None
        """The end of a path. The next POST there is passed on, and its answer is not."""


class Handler(QuietHandler):
    def pass_on(self):
        if not self.path.startswith(f"{PREFIX}/"):
            self.server.strays.append(self.path)
            return self.send_error(404)
        body = self.rfile.read(int(self.headers["content-length"] or 0))
        behind = http.client.HTTPConnection(self.server.behind.removeprefix("http://"))
        with closing(behind), suppress(ConnectionError, http.client.IncompleteRead):
            behind.request(self.command, self.path.removeprefix(PREFIX), body, dict(self.headers))
            answer = behind.getresponse()
            if self.command == "POST" and self.server.loses and self.path.endswith(self.server.loses):
                self.server.loses = None
                return self.send_error(504)
            self.send_response_only(answer.status)
            for name, value in answer.getheaders():
                if name.lower() != "transfer-encoding":
                    self.send_header(name, value)
            self.end_headers()
            while part := answer.read1():
                self.wfile.write(part)

    do_GET = do_POST = do_PUT = do_DELETE = pass_on
