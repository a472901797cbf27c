"""The HTTP API, on the server of the browser tests."""

import json
import os
import re
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import Request, urlopen

import numpy as np
import pytest
from gradio_client import Client, handle_file
from gradio_client.exceptions import AppError
from PIL import Image

import btc
from tests.servers import serve

ROOT = Path(__file__).parents[2]


def example(language, server):
    code = re.search(rf"```{language}\n(.*?)```", (ROOT / "docs/api.md").read_text("utf-8"), re.S)[
        1
    ]
    return code.replace("http://127.0.0.1:7860/", server.url)


def cli_record(path):
    (record,) = btc.analyze_batch(path, explain=True)
    del record["path"]
    return json.loads(json.dumps(record)) | {"file": path.name}


@pytest.fixture(scope="module")
def client(server):
    client = Client(server.url, verbose=False, analytics_enabled=False)
    yield client
    client.close()


def test_the_python_example_runs(server, tumor_file, tmp_path):
    script = example("python", server) + "import json; print(json.dumps([record, both, said, pdf]))"
    settings = os.environ | {"GRADIO_ANALYTICS_ENABLED": "False", "GRADIO_TEMP_DIR": str(tmp_path)}
    out = subprocess.check_output([sys.executable, "-c", script], cwd=ROOT, env=settings, text=True)
    record, both, said, pdf = json.loads(out.splitlines()[-1])
    assert record == cli_record(tumor_file)
    assert [one["label"] == "notumor" for one in both] == [False, True]
    assert said["summary"] == btc.compare(tumor_file).summary
    assert Path(pdf).read_bytes().startswith(b"%PDF")


@pytest.mark.skipif(not shutil.which("curl"), reason="curl is not on PATH")
def test_the_curl_example_runs(server, tumor_file):
    out = subprocess.check_output(example("sh", server), shell=True, cwd=ROOT, text=True)
    assert json.loads(out.rpartition("data: ")[2]) == [cli_record(tumor_file)]


def test_the_overlay_comes_with_the_record(client, tumor_file):
    record = client.predict(handle_file(tumor_file), api_name="/overlay")
    picture = np.asarray(Image.open(urlopen(record.pop("overlay"))), int)
    assert record == cli_record(tumor_file)
    x, y = record["peak"]
    assert picture[y, x, 0] - picture[y, x, 2] > 100  # Yellow, on a grey scan.


def test_clients_at_once_get_their_own_records(client, tumor_file, healthy_file):
    def ask(path):
        return client.predict(handle_file(path), explain=True, api_name="/analyze")

    paths = [tumor_file, healthy_file, ROOT / "LICENSE"]
    with ThreadPoolExecutor(9) as pool:
        assert list(pool.map(ask, paths * 6)) == list(map(cli_record, paths)) * 6


def test_a_client_names_no_path_address_or_model_folder(client, server, tumor_file):
    with pytest.raises(AppError, match="must be one of"):
        client.predict(handle_file(tumor_file), str(ROOT / "weights/focus"), api_name="/analyze")
    for file in {"path": str(tumor_file)}, handle_file(f"{server.url}favicon.ico"):
        with pytest.raises(AppError, match="Upload the file itself"):
            client.predict(file, api_name="/analyze")


def test_a_password_guards_the_page_the_uploads_and_the_api(tmp_path, tumor_file):
    with serve(tmp_path, BTC_PASSWORD="pässword") as server:
        for route, body in ("config", None), ("gradio_api/upload", b""):
            with pytest.raises(HTTPError, match="401"):
                urlopen(Request(server.url + route, body))
        with pytest.raises(ValueError, match="Could not login"):
            Client(server.url, auth=("ward", "wrong"), analytics_enabled=False)
        client = Client(server.url, auth=("ward", "pässword"), analytics_enabled=False)
        assert client.predict(handle_file(tumor_file), api_name="/analyze")["status"] == "ok"
        client.close()
    assert list(server.uploads.glob("btc-*")) == []
