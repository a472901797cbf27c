import csv
import io
import time

import nibabel
import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect
from pypdf import PdfReader

import btc
from tests.browser.test_page import expect_bars, picture, upload
from tests.writers import dicom, series, volume, write, zipped

MARKUP = "=<img src=x onerror=alert(1)>${7*7}{{7}}"


@pytest.fixture(scope="module")
def head(tumor_pixels, healthy_file):
    """Two healthy slices, three with a tumor, and blank padding."""
    healthy = np.asarray(Image.open(healthy_file).resize((256, 256)))
    return [healthy] * 2 + [tumor_pixels] * 3 + [tumor_pixels * 0]


def drop(page, *paths):
    page.locator("#inputs input[type=file]").first.set_input_files(paths)


def download(page, button):
    with page.expect_download() as started:
        page.get_by_role("button", name=button).click()
    return started.value.path().read_bytes()


def test_a_volume_opens_on_its_key_slice_and_scrolls(page, tmp_path, head):
    nibabel.save(volume(head), tmp_path / "head.nii.gz")
    upload(page, tmp_path / "head.nii.gz")
    expect_bars(page, btc.analyze(tmp_path / "head.nii.gz"))
    expect(page.locator("#viewer .name")).to_contain_text("Slice 3 of 6")
    expect(page.locator("#viewer .side")).to_have_text(["A", "L", "P", "R"])
    expect(page.locator(".heat")).to_have_count(1)
    for part in ".heat", ".curve", ".tools", ".bars":
        expect(page.locator(part)).to_be_in_viewport(ratio=0.99)

    page.get_by_label("Slice", exact=True).fill("5")
    expect(page.locator("#viewer .name")).to_contain_text("Slice 6 of 6 (not scored)")
    expect(page.locator(".heat")).to_have_count(0)
    page.locator("#viewer .stage").hover()
    page.mouse.wheel(0, -100)
    expect(page.locator("#viewer .name")).to_contain_text("Slice 5 of 6")
    expect(page.locator(".heat")).to_have_count(1)

    upload(page, (tmp_path / "head.nii.gz").rename(tmp_path / "again.nii.gz"))
    expect(page.get_by_label("Slice", exact=True)).to_have_value("2")


def test_a_bare_dicom_has_tools_a_report_and_a_comparison(page, tmp_path, tumor_pixels):
    upload(page, write(tmp_path, {"IM0001": dicom(tumor_pixels, EchoTime=90)}) / "IM0001")
    analysis = btc.analyze(tumor_pixels)
    expect_bars(page, analysis)
    expect(page.locator("#answer .caution")).to_contain_text("T2 scan. The models are weaker")

    shown = picture(page.locator(".scan"))
    page.get_by_label("Brightness").fill("2")
    page.get_by_label("Zoom").fill("3")
    expect(page.locator(".scan")).to_have_css("filter", "brightness(2) contrast(1)")
    expect(page.locator(".layers")).to_have_css("transform", "matrix(3, 0, 0, 3, 0, 0)")
    assert np.array_equal(picture(page.locator(".scan")), shown)

    report = download(page, "PDF report")
    assert analysis.message in PdfReader(io.BytesIO(report)).pages[0].extract_text()
    page.get_by_role("button", name="Compare models").click()
    expect(page.locator("#comparison h2")).to_have_text(btc.compare(tumor_pixels).summary)


def test_a_zip_opens_its_contrast_series_and_lists_the_others(page, server, tmp_path, head):
    files = series(head[:2], "a", 1, SeriesDescription=f"FLAIR CANARY {MARKUP}")
    files |= series(head, "b", 2, SeriesDescription="T1 +C") | {"autorun.inf": b"[a]"}
    drop(page, write(tmp_path, {"export.zip": zipped(files)}) / "export.zip")
    expect(page.locator("#viewer .name")).to_contain_text("T1 +C")
    expect(page.locator(".progress")).to_contain_text("2 of 2 scans done. Skipped 1 file")
    page.locator("#batch tbody").get_by_text(MARKUP).click()
    expect(page.locator("#viewer .name")).to_contain_text(MARKUP)
    expect(page.locator("#answer")).to_contain_text("FLAIR scan")
    report = PdfReader(io.BytesIO(download(page, "PDF report"))).pages[0].extract_text()
    table = download(page, "Download CSV").decode()
    assert MARKUP in report
    assert "CANARY" not in page.content() + report + table + server.log.read_text()


def test_a_mixed_batch_is_a_sortable_table_and_a_csv(page, tmp_path, head, healthy_file):
    files = series(head, ".") | {"=脑.png": healthy_file.read_bytes(), "broken.jpg": b"?"}
    drop(page, *write(tmp_path, files).iterdir())
    expect(page.locator(".progress")).to_contain_text("3 of 3 scans done")
    page.locator("#batch thead").get_by_text("No tumor").click()
    expect(page.locator("#batch tbody th")).to_have_text(["broken.jpg", "IM0", "=脑.png"])
    page.locator("#batch tbody").get_by_text("broken.jpg").click()
    expect(page.locator(".verdict")).to_contain_text("not an image")
    page.locator("#batch tbody").get_by_text("=脑.png").click()
    expect_bars(page, btc.analyze(healthy_file))

    table = download(page, "Download CSV")
    assert table.startswith(b"\xef\xbb\xbfpath,")
    rows = csv.DictReader(io.StringIO(table.decode("utf-8-sig")))
    assert [(row["path"], row["slices"]) for row in rows] == [
        ("'=脑.png", ""),
        ("IM0", "6"),
        ("broken.jpg", ""),
    ]


def test_visitors_stay_apart_and_leave_nothing_behind(page, browser, server, tmp_path, tumor_file):
    def kept():
        return [path for path in server.uploads.glob("*/tmp*/*") if path.read_bytes() == content]

    content = tumor_file.read_bytes() + b"only in this test"
    expect(page.get_by_text("Do not upload patient data")).to_be_visible()
    page.get_by_role("button", name="Example 5").click()
    other = browser.new_page()
    other.goto(server.url)
    upload(other, write(tmp_path, {"theirs.png": content}) / "theirs.png")
    page.get_by_role("radio", name="Glioma").check()
    assert "theirs" not in page.content()
    assert "5-volunteer" in PdfReader(io.BytesIO(download(page, "PDF"))).pages[0].extract_text()
    for private in kept()[0], tumor_file.parents[2] / "pyproject.toml":
        assert page.request.get(f"{server.url}gradio_api/file={private}").status == 403

    other.close()
    for _ in range(300):
        time.sleep(0.1 * len(kept()))
    assert kept() == []
