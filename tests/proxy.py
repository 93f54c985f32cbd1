"""A reverse proxy on loopback that serves a page under a path prefix, which it strips."""

import socket
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from http.client import HTTPConnection, IncompleteRead
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any
from urllib.parse import urlsplit

_HOP_BY_HOP = {"connection", "keep-alive", "te", "trailer", "transfer-encoding", "upgrade"}


@contextmanager
def proxied(url: str, prefix: str) -> Iterator[str]:
    """Gives the public address of the server at `url`. It ends in the prefix, with no slash.

    Nothing is rewritten and no X-Forwarded header is added, so a page gets no help with the
    prefix. A path outside it is a 404. Replies are streamed.
    """
    with _Proxy(urlsplit(url).netloc, f"/{prefix.strip('/')}".rstrip("/")) as proxy:
        thread = threading.Thread(target=proxy.serve_forever, args=(0.05,), daemon=True)
        thread.start()
        try:
            yield f"http://127.0.0.1:{proxy.server_port}{proxy.prefix}"
        finally:
            proxy.shutdown()
            thread.join()
            for stream in proxy.streams.copy():  # Or the server would wait for them to end.
                with suppress(OSError):
                    stream.shutdown(socket.SHUT_RDWR)


class _Proxy(ThreadingHTTPServer):
    request_queue_size = 128  # A page may ask for many files at once.

    def __init__(self, upstream: str, prefix: str) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.upstream, self.prefix = upstream, prefix
        self.streams = set[socket.socket]()


class _Handler(BaseHTTPRequestHandler):
    server: _Proxy

    def _answer(self) -> None:
        prefix = self.server.prefix
        path, mark, query = self.path.partition("?")
        if path == prefix:  # As nginx does, since relative links need the slash.
            self.send_response(308)
            self.send_header("Location", f"{prefix}/{mark}{query}")
            self.end_headers()
        elif not path.startswith(f"{prefix}/"):
            self.send_error(404, "Outside the prefix")
        else:
            with suppress(ConnectionError):  # A browser hangs up when it leaves a page.
                self._forward(self.path.removeprefix(prefix))

    do_GET = do_HEAD = do_POST = do_PUT = do_PATCH = do_DELETE = do_OPTIONS = _answer

    def _forward(self, path: str) -> None:
        body = self._body()
        with closing(HTTPConnection(self.server.upstream)) as upstream:
            upstream.putrequest(self.command, path, skip_host=True, skip_accept_encoding=True)
            for name, value in self.headers.items():
                if name.lower() not in _HOP_BY_HOP:
                    upstream.putheader(name, value)
            if "Transfer-Encoding" in self.headers:
                upstream.putheader("Content-Length", str(len(body)))
            upstream.endheaders(body)
            self.server.streams.add(upstream.sock)
            with upstream.getresponse() as response:
                self.send_response_only(response.status, response.reason)
                for name, value in response.getheaders():
                    if name.lower() not in _HOP_BY_HOP:
                        self.send_header(name, value)
                self.end_headers()
                with suppress(IncompleteRead):
                    while chunk := response.read1():
                        self.wfile.write(chunk)

    def _body(self) -> bytes:
        if "Transfer-Encoding" not in self.headers:
            return self.rfile.read(int(self.headers.get("Content-Length", 0)))
        body = b""
        while size := int(self.rfile.readline(), 16):
            body += self.rfile.read(size)
            self.rfile.readline()
        self.rfile.readline()
        return body

    def log_message(self, format: str, *args: Any) -> None:
        pass
