import contextlib
import io
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest
from PIL import Image

from newsprism import Article, NewsprismError
from newsprism.net.download import Request, download
from newsprism.research import images


def png(size):
    stream = io.BytesIO()
    Image.new("1", size).save(stream, "PNG")
    return stream.getvalue()


@pytest.fixture
def server():
    """A local server, and the paths that it was asked for."""
    asked = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            targets = {"/moved": "/photo", "/loop": "/loop", "/file": "file:///photo.png"}
            self.send_response(302 if self.path in targets else 404 if self.path == "/gone" else 200)
            self.send_header("Location", targets.get(self.path, ""))
            self.end_headers()
            with contextlib.suppress(OSError):
                for _ in range(100 * (self.path == "/trickle")):
                    self.wfile.write(b"x")
                    time.sleep(0.05)
                self.wfile.write(b"x" * 5000 if self.path == "/large" else png((30, 30)))

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as running:
        threading.Thread(target=running.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{running.server_port}", asked
        running.shutdown()


def test_images_are_downloaded_only_when_asked_and_only_once(server, tmp_path, monkeypatch):
    monkeypatch.setattr(images, "process_settings", lambda: SimpleNamespace(cache=tmp_path))
    address, asked = server
    articles = [Article(title="A", image=f"{address}/moved")]
    assert images.find_images(articles, images.IMAGE_SETTINGS) == [None]
    assert images.find_images(articles, {"download_images": True, "allow_private": False}) == [None]
    assert asked == []
    for _ in range(2):
        [path] = images.find_images(articles, {"download_images": True, "allow_private": True})
        assert images.open_image(path).size == (30, 30)
    assert asked == ["/moved", "/photo"]


@pytest.mark.parametrize(
    ("path", "message"),
    [
        ("/large", "limit"),
        ("/trickle", "seconds"),
        ("/gone", "404"),
        ("/loop", "redirects"),
        ("/file", "only http"),
    ],
)
def test_a_download_has_limits(server, path, message):
    with pytest.raises(NewsprismError, match=message):
        download(Request(server[0] + path, 1000), 1 if path == "/trickle" else 20, allow_private=True)


@pytest.mark.parametrize(
    "content",
    [b"", png((30, 30))[:45], png((8000, 8000)), png((1, 1)), png((4, 4000))],
    ids=lambda content: len(content),
)
def test_an_unusable_image_is_missing(write, content, caplog):
    article = Article(title="A", image=str(write("a.png", content)))
    assert images.find_images([article], images.IMAGE_SETTINGS) == [None]
    assert "a.png" in caplog.text
