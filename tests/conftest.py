import os
import queue
import shutil
import signal
import socket
import subprocess
import sys
import threading
import time
import urllib.request
from contextlib import contextmanager, suppress
from pathlib import Path

import pandas as pd
import pytest

import pairsift

ROOT = Path(__file__).parent.parent
SAMPLES = Path(pairsift.__file__).parent / "samples"
QUICK = {"models": ["tfidf_cosine"], "denoise.enabled": False, "tracking.enabled": False}


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    """A cold cache, shared by the test workers, and no team's MLflow server."""
    base = tmp_path_factory.getbasetemp()
    shared = base.parent if "PYTEST_XDIST_WORKER" in os.environ else base
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PAIRSIFT_CACHE", os.environ.get("PAIRSIFT_TEST_CACHE", str(shared / "cache")))
        patch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
        patch.delenv("MLFLOW_TRACKING_URI", raising=False)
        patch.delenv("PAIRSIFT_TOKEN", raising=False)
        yield


@pytest.fixture(scope="session")
def root():
    return ROOT


@pytest.fixture(scope="session")
def samples():
    return SAMPLES


@pytest.fixture(scope="session")
def requirement_pairs():
    return pd.read_csv(SAMPLES / "requirement_pairs.csv")


@pytest.fixture
def quick_train(tmp_path):
    """Train the cheapest model into tmp_path/out."""

    def train(file=SAMPLES / "requirement_pairs.csv", task="conflicts", **settings):
        return pairsift.train(file, task, tmp_path / "out", **QUICK | settings)

    return train


@pytest.fixture(scope="session")
def free_port():
    def find():
        with socket.create_server(("127.0.0.1", 0)) as server:
            return server.getsockname()[1]

    return find


@pytest.fixture(scope="session")
def serving(free_port):
    """Start a server on loopback, wait until `path` answers, and give its address."""

    @contextmanager
    def start(command, path="/", **options):
        port = free_port()
        address = f"http://127.0.0.1:{port}"
        process = subprocess.Popen(
            [*command, "--host", "127.0.0.1", "--port", str(port)], start_new_session=True, **options
        )
        try:
            for _ in range(360):
                assert process.poll() is None, f"{command} has exited"
                with suppress(OSError), urllib.request.urlopen(address + path, timeout=30):
                    break
                time.sleep(0.5)
            yield address
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()

    return start


@pytest.fixture(scope="session")
def running():
    """Run an application of `create_app` on loopback in a thread, and give its address."""
    from pairsift.web.server.listener import listen
    from pairsift.web.server.running import Server

    @contextmanager
    def start(app):
        addresses = queue.Queue()
        with listen() as listener:
            server = Server(app, listener, addresses.put)
            thread = threading.Thread(target=server.run, daemon=True)
            thread.start()
            try:
                yield addresses.get(timeout=60)
            finally:
                server.should_exit = True
                thread.join()

    return start


@pytest.fixture(scope="session")
def data_dir():
    folder = Path(os.environ.get("PAIRSIFT_DATA", ROOT.parent / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip("the public data sets are absent; set PAIRSIFT_DATA to their folder")
    return folder


@pytest.fixture(scope="module")
def browser():
    """Headless Chromium. Playwright keeps an event loop running, so it must not outlast the module."""
    from playwright.sync_api import sync_playwright

    chromium = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not chromium:
        pytest.skip("Chromium is not on PATH")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=["--disable-quic"])
        yield browser
        browser.close()


@pytest.fixture
def open_page(browser):
    """Open a file or address, with any of Playwright's options for a page; a script error fails the test."""
    errors, pages = [], []

    def visit(target, width=1280, **options):
        page = browser.new_page(viewport={"width": width, "height": 900}, **options)
        pages.append(page)
        page.on("pageerror", lambda error: errors.append(error))
        page.goto(target.as_uri() if isinstance(target, Path) else target)
        return page

    yield visit
    for page in pages:
        page.close()
    assert not errors
