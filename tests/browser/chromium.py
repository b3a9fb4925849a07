"""Headless Chromium, kept off the network, and a page that tells on itself."""

import os
import re
import shutil
from contextlib import contextmanager
from urllib.parse import urljoin

from playwright.sync_api import expect, sync_playwright

_FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
DESKTOP, PHONE = {"width": 1280, "height": 760}, {"width": 360, "height": 740}

# The limit only stops a broken test hanging.
expect.set_options(timeout=60_000)


@contextmanager
def chromium():
    program = shutil.which(os.environ.get("CHROMIUM", "chromium"))
    assert program, "Put chromium on the PATH, or name it in CHROMIUM."
    with sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=program, args=_FLAGS)
        yield browser
        browser.close()


@contextmanager
def visit(browser, viewer, query="", **options):
    """Yield the page. It may throw nothing, break no policy, and ask only the viewer."""
    asked, faults = [], []
    with browser.new_context(**{"viewport": DESKTOP} | options) as context:
        context.set_default_timeout(60_000)
        context.on("request", lambda request: asked.append(request.url))
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(error.stack))
        page.on("console", lambda message: faults.append(message.text))
        page.goto(viewer + query)
        yield page
    assert asked
    assert [url for url in asked if not url.startswith(urljoin(viewer, "/"))] == []
    # A game or a viewer that is away makes requests fail, which the browser logs.
    assert [one for one in faults if not one.startswith("Failed to load resource")] == []


def is_too_wide(page):
    return page.evaluate("document.documentElement.scrollWidth > innerWidth")


def expect_decision(page, number):
    expect(page.locator("#decision h2")).to_contain_text(f"Decision {number}")
    expect(page.locator("#position")).to_have_text(re.compile(rf"^{number} of "))


def is_in_view(locator):
    """Whether nothing hides it: not the window's edge, a panel that scrolls, or the timeline."""
    return locator.evaluate(
        """thing => {
            const { left, right, top, bottom } = thing.getBoundingClientRect();
            const at = (y) => document.elementFromPoint((left + right) / 2, y);
            return [top + 2, bottom - 2].every((y) => thing.contains(at(y)));
        }"""
    )
