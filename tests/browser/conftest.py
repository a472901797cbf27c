import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace
from urllib.request import urlopen

import pytest
from playwright.sync_api import expect, sync_playwright

expect.set_options(timeout=60_000)
BROWSERS = ("chromium", "chromium-browser", "google-chrome")


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """`app.py`, started as a Space starts it."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    uploads = tmp_path_factory.mktemp("uploads")
    settings = {"GRADIO_SERVER_PORT": str(port), "GRADIO_TEMP_DIR": str(uploads), "SPACE_ID": "a/b"}
    app = Path(__file__).parents[2] / "app.py"
    with subprocess.Popen([sys.executable, app], env=os.environ | settings) as process:
        try:
            url = f"http://127.0.0.1:{port}/"
            for _ in range(600):
                assert process.poll() is None
                with suppress(OSError), urlopen(url):
                    break
                time.sleep(0.2)
            yield SimpleNamespace(url=url, uploads=uploads)
        finally:
            process.kill()


@pytest.fixture(scope="session")
def browser():
    path = next(filter(None, map(shutil.which, BROWSERS)), None)
    if path is None:
        pytest.skip("Chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def page(browser, server):
    """The page on a small laptop. It must ask no other host for anything, and raise no error."""
    page = browser.new_page(viewport={"width": 1366, "height": 768})
    asked, errors = [], []
    page.on("request", lambda request: asked.append(request.url))
    page.on("pageerror", lambda error: errors.append(error))
    page.goto(server.url)
    expect(page.get_by_text("Drop a brain MRI slice here")).to_be_visible()
    yield page
    page.close()
    assert [url for url in asked if not url.startswith((server.url, "data:", "blob:"))] == []
    assert errors == []
