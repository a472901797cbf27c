import base64
import io

import numpy as np
import pytest
from matplotlib import cbook
from PIL import Image
from playwright.sync_api import expect

import btc

SEND_FILE = """([kind, bytes]) => {
    const files = new DataTransfer();
    files.items.add(new File([new Uint8Array(bytes)], kind + ".png"));
    const options = {bubbles: true, cancelable: true, dataTransfer: files, clipboardData: files};
    document.body.dispatchEvent(new (kind == "drop" ? DragEvent : ClipboardEvent)(kind, options));
}"""


def upload(page, path):
    with page.expect_file_chooser() as dialog:
        page.get_by_role("button", name="Open files").click()
    dialog.value.set_files(path)
    expect(page.locator("#desk")).to_contain_text(str(path).rsplit("/", 1)[-1])


def choose_model(page, name):
    page.get_by_label("Model", exact=True).click()
    page.get_by_role("option", name=name).click()


def expect_bars(page, analysis, within="#answer"):
    page.wait_for_function(
        """([within, chances]) => chances.every((chance, i) =>
            Math.abs(document.querySelectorAll(within + ' meter')[i]?.value - chance) < 2e-4)""",
        arg=[within, list(analysis.probabilities.values())],
    )
    expect(page.locator(within).get_by_role("status")).to_contain_text(analysis.message)


def picture(locator):
    encoded = locator.get_attribute("src").partition(",")[2]
    return np.asarray(Image.open(io.BytesIO(base64.b64decode(encoded))))


def test_an_upload_shows_stages_probabilities_and_overlay(page, tumor_file):
    expect(page.get_by_text("For research and teaching, not diagnosis.")).to_be_visible()
    upload(page, tumor_file)
    analysis = btc.analyze(tumor_file, explain=True)
    expect_bars(page, analysis)

    titles = [
        "Grey",
        "Brighten",
        "Blur",
        "Threshold",
        "Erode",
        "Dilate",
        "Contour",
        "Crop",
        "Input",
    ]
    expect(page.locator("#strip li")).to_contain_text(titles)
    assert np.ptp(picture(page.get_by_alt_text("Contour")), axis=-1).max() > 100

    heat = picture(page.locator(".heat"))
    x, y = analysis.peak
    assert heat[y, x, 3] == 255
    assert (heat[..., 3] > 128).mean() < 0.1
    for part in ".heat", ".bars", "#outputs", "#strip":
        expect(page.locator(part)).to_be_in_viewport(ratio=0.99)


def test_the_controls_take_effect_at_once(page, tumor_file):
    page.get_by_role("button", name="Example 1").click()
    expect(page.locator(".heat")).to_have_css("opacity", "0.7")
    page.get_by_label("number input for Opacity").fill("25")
    expect(page.locator(".heat")).to_have_css("opacity", "0.25")

    page.get_by_role("radio", name="No tumor").check()
    expect(page.get_by_text("Empty map: no region speaks for no tumor")).to_be_visible()
    expect(page.locator(".heat")).to_have_count(0)

    choose_model(page, "sepse-paper")
    expect_bars(page, btc.analyze(tumor_file, "sepse-paper"))
    expect(page.locator("#strip li")).to_contain_text(["Grey", "Input"])
    expect(page.locator("#answer .caution")).to_contain_text("Unreliable")


@pytest.mark.parametrize("kind", ["drop", "paste"])
def test_a_scan_can_be_dropped_or_pasted(page, kind, healthy_file):
    page.evaluate(SEND_FILE, [kind, list(healthy_file.read_bytes())])
    expect_bars(page, btc.analyze(healthy_file))


def test_a_bad_file_or_a_photo_clears_the_last_answer(page, tmp_path, tumor_file):
    upload(page, tumor_file)
    (tmp_path / "bad.png").write_text("not an image")
    upload(page, tmp_path / "bad.png")
    expect(page.locator(".verdict")).to_contain_text("not an image")
    expect(page.locator("meter, .heat, #strip li")).to_have_count(0)

    upload(page, cbook.get_sample_data("grace_hopper.jpg", asfileobj=False))
    expect(page.locator(".verdict")).to_contain_text("does not look like a brain MRI")
    expect(page.locator("meter, .heat")).to_have_count(0)


def test_it_installs_as_an_app_and_exposes_nothing_else(page, server):
    assert page.request.get(f"{server.url}manifest.json").json()["display"] == "standalone"
    assert page.request.get(f"{server.url}monitoring").status == 403
    config = page.request.get(f"{server.url}config").json()
    assert not config["analytics_enabled"]
    assert config["max_file_size"] == 2 * 2**30
    endpoints = page.request.get(f"{server.url}gradio_api/info").json()["named_endpoints"]
    assert list(endpoints) == ["/analyze", "/overlay", "/batch", "/compare", "/report"]


@pytest.mark.parametrize("model", ["cerevian-paper", "sepse-paper"])
def test_real_kaggle_scans_are_classified(page, data, model):
    choose_model(page, model)
    right = 0
    for folder in sorted((data / "kaggle" / "Testing").iterdir()):
        for path in sorted(folder.iterdir())[20:200:90]:
            upload(page, path)
            analysis = btc.analyze(path, model)
            expect_bars(page, analysis)
            right += analysis.label == folder.name
    assert right >= 6
