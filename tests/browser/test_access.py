"""The owner's browser keeps the viewer's secret, and hands it to nobody else."""

import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

from playwright.sync_api import expect

from game_mod.tools.viewer.recordings import Shelf
from game_mod.tools.viewer.server import serving
from tests.browser.chromium import visit
from tests.support.ports import free_port
from tests.support.shared import RELEASED

RUN, TITLE = "?run=recording-1.jsonl", "Ironclad, seed DEMO"


def test_a_reports_link_works_once_the_printed_address_was_opened(browser, tmp_path):
    port, report = free_port(), tmp_path / "report.html"
    root = f"http://127.0.0.1:{port}/"
    report.write_text(f'<a href="{root}{RUN}#3">Watch</a>')
    with browser.new_context() as owners:
        page = owners.new_page()

        def follow_the_link():
            page.goto(report.as_uri())
            page.click("a")

        with serving(Shelf(RELEASED), port) as printed:
            follow_the_link()
            expect(page.locator("#remark")).to_contain_text("address that the viewer printed")
            expect(page.locator("#title")).to_be_empty()
            owners.new_page().goto(printed)
            expect(page.locator("#title")).to_have_text(TITLE)
        with serving(Shelf(RELEASED), port):
            page.goto(f"{root}mistyped/{RUN}")
            expect(page.locator("body")).to_contain_text("secret is missing or wrong")
            follow_the_link()
            expect(page.locator("#decision h2")).to_have_text("Decision 3")
            # A streaming program has a browser of its own, which has seen nothing yet.
            with visit(browser, printed, f"{RUN}&overlay#3") as overlay:
                expect(overlay.locator("#decision .taken")).to_contain_text("Big Swing")


@contextmanager
def another_port():
    heard = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            heard.append(f"{self.path}\n{self.headers}")
            self.send_error(404)

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/", heard
        finally:
            server.shutdown()


def test_another_port_of_this_host_learns_nothing(browser):
    with (
        serving(Shelf(RELEASED), 0) as printed,
        another_port() as (other, heard),
        browser.new_page() as page,
    ):
        page.goto(printed + RUN)
        expect(page.locator("#title")).to_have_text(TITLE)
        page.evaluate("url => { location.href = url }", other)
        page.wait_for_url(other)
        known = page.evaluate("[document.referrer, document.cookie, localStorage.length]")
    assert known == ["", "", 0]
    assert heard
    assert urlsplit(printed).path.strip("/") not in "".join(heard)
