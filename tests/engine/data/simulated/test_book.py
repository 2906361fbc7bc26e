import hashlib
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np
import pooch
import pytest
import rdata

from learnscope.engine.core.errors import InputError
from learnscope.engine.data.simulated import book
from learnscope.engine.data.simulated.simulations import Mixture
from learnscope.engine.runtime.progress import run_to_end


@pytest.fixture
def r_file(tmp_path):
    """Our own mixture, saved in the layout of the book's."""
    sample, axis = Mixture().sample(1), np.linspace(-3, 3, 9)
    means = sample.population.centres.reshape(-1, 2)
    parts = {"x": sample.x, "y": 1.0 * sample.labels, "means": means, "px1": axis, "px2": axis}
    rdata.write_rda(tmp_path / "mixture.rda", {"mixture.example": parts})
    return tmp_path / "mixture.rda"


@pytest.fixture
def server(r_file, tmp_path, monkeypatch):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.server.requests += 1
            self.send_response(self.server.status)
            self.end_headers()
            self.wfile.write(self.server.content)

        def log_message(self, *arguments):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.status, server.content = 0, 200, r_file.read_bytes()
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr(book, "ADDRESS", f"http://127.0.0.1:{server.server_port}/m.RData")
        monkeypatch.setattr(book, "SHA256", hashlib.sha256(server.content).hexdigest())
        monkeypatch.setattr(pooch, "os_cache", lambda name: tmp_path / "cache")
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def test_the_sample_is_downloaded_once(server):
    for _ in range(2):
        np.testing.assert_array_equal(
            run_to_end(book.download_book()).sample(1).x, Mixture().sample(1).x
        )
    assert server.requests == 1


@pytest.mark.parametrize(("status", "cause"), [(404, "refused"), (200, "not the expected file")])
def test_a_failed_download_says_how_to_open_the_file_and_keeps_nothing(
    server, tmp_path, status, cause
):
    server.status, server.content = status, b"something else"
    with pytest.raises(InputError, match=f"{cause}.*{book.ADDRESS}.*Open"):
        run_to_end(book.download_book())
    assert not list((tmp_path / "cache").glob("*"))


@pytest.mark.parametrize("kept", [0, 10, 500])
def test_a_damaged_file_is_refused_by_name(r_file, kept):
    r_file.write_bytes(r_file.read_bytes()[:kept])
    with pytest.raises(InputError, match=r"mixture\.rda"):
        book.read_book(r_file)


def test_the_posterior_equals_the_books_on_its_lattice(book_file):
    sample = book.read_book(book_file).sample(1)
    with pytest.warns(UserWarning, match="matrix"):
        printed = rdata.read_rda(book_file)["mixture.example"]["prob"]
    posterior, _ = sample.population.posterior(sample.lattice.nodes())
    np.testing.assert_allclose(posterior[1], printed, atol=1e-13)
