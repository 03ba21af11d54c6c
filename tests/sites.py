"""Local stand-ins for news sites, and the real server as a child process."""

import re
import select
import signal
import socket
import subprocess
import sys
import threading
import time
from contextlib import contextmanager, suppress
from html import escape
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from socketserver import BaseRequestHandler, ThreadingTCPServer


class Site:
    """Serves `pages` on loopback. Each is a text, a (status, headers, text), or a function of the request."""

    def __init__(self, tls=None):
        self.pages, self.requests = {}, []
        site = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                site.requests.append((self.path, time.time(), self.headers))
                page = site.pages.get(self.path, (404, {}, ""))
                with suppress(ConnectionError):
                    if answer := page(self) if callable(page) else page:
                        status, headers, body = answer if isinstance(answer, tuple) else (200, {}, answer)
                        self.send_response(status)
                        for name, value in headers.items():
                            self.send_header(name, value)
                        self.end_headers()
                        self.wfile.write(body if isinstance(body, bytes) else body.encode())

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.port = self._server.server_port
        self.url = f"https://localhost:{self.port}" if tls else f"http://127.0.0.1:{self.port}"
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        threading.Thread(target=self._server.serve_forever, args=[0.02], daemon=True).start()

    def asked(self):
        return [path for path, _, _ in self.requests]

    def publish(self, articles, path="/feed.xml"):
        """A feed with a summary of each article, and its page."""
        self.pages |= {f"/{article.id}": page_of(article.title, article.text) for article in articles}
        self.pages[path] = rss([(a.id, a.title, a.text[:60], f"{self.url}/{a.id}") for a in articles])
        return self.url + path

    def close(self):
        self._server.shutdown()
        self._server.server_close()


class Proxy(ThreadingTCPServer):
    """An HTTP and SOCKS proxy on loopback, for which every host is the one `site`."""

    daemon_threads = True

    def __init__(self, site):
        self.asked, self.site = [], site
        super().__init__(("127.0.0.1", 0), _Relay)
        self.address = f"127.0.0.1:{self.server_address[1]}"
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Relay(BaseRequestHandler):
    def handle(self):
        client, first = self.request, self.request.recv(65536)
        with socket.create_connection(("127.0.0.1", self.server.site.port)) as site, suppress(OSError):
            if first[:1] == b"\5":
                client.sendall(b"\5\0")
                self.server.asked.append(client.recv(300)[5:-2].decode())
                client.sendall(b"\5\0\0\1" + bytes(6))
            elif first.startswith(b"CONNECT"):
                self.server.asked.append(first.split()[1].decode())
                client.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
            else:
                self.server.asked.append(first.split()[1].decode())
                site.sendall(re.sub(rb"http://[^/]+", b"", first, count=1))
            while data := (ready := select.select([client, site], [], [])[0][0]).recv(65536):
                (site if ready is client else client).sendall(data)


def trickle(request):
    request.send_response(200)
    request.end_headers()
    for _ in range(300):
        request.wfile.write(b" ")
        time.sleep(0.1)


def rss(entries, title="Island Courier"):
    """Each entry is an id, a headline, a summary, a link and maybe a date."""
    items = "".join(
        "<item>"
        + (f'<guid isPermaLink="false">{id_}</guid>' if id_ else "")
        + f"<title>{escape(headline)}</title><description>{escape(summary)}</description>"
        + f"<link>{escape(link)}</link>"
        + "".join(f"<pubDate>{date}</pubDate>" for date in dates if date)
        + "</item>"
        for id_, headline, summary, link, *dates in entries
    )
    return f'<?xml version="1.0"?><rss version="2.0"><channel><title>{title}</title>{items}</channel></rss>'


def page_of(title, text, head="", before="", after=""):
    paragraphs = "".join(f"<p>{escape(line)}</p>" for line in text.splitlines())
    return (
        f"<!doctype html><html><head><title>{escape(title)}</title>{head}</head><body>{before}"
        f"<article><h1>{escape(title)}</h1>{paragraphs}</article>{after}</body></html>"
    )


def start(*arguments, **options):
    command = [sys.executable, "-m", "newsprism", *map(str, arguments)]
    return subprocess.Popen(
        command, **{"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE, "text": True} | options
    )


@contextmanager
def serving(db, *options):
    """The address of `newsprism serve`. It must end quietly on Ctrl-C, with no error logged."""
    with start("serve", "--db", db, "--port", 0, *options) as server:
        try:
            address = next(
                filter(None, (re.search(r"http://\S+(?=/ )", line) for line in server.stderr)), None
            )
            assert address, "the server did not start"
            logged = []
            reader = threading.Thread(target=lambda: logged.extend(server.stderr))
            reader.start()
            yield address[0]
        finally:
            server.send_signal(signal.SIGINT)
        reader.join()
    assert "Traceback" not in "".join(logged), "".join(logged)


def eventually(condition, seconds=60):
    deadline = time.time() + seconds
    while not (result := condition()):
        assert time.time() < deadline, "it never happened"
        time.sleep(0.05)
    return result
