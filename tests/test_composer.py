"""The composer page, in Chromium."""

import pytest
from playwright.sync_api import expect, sync_playwright

from support.processes import chromium_path, http_server, launch_chromium

TEXT = "😀 <img src=x onerror=alert(1)> is a tag.\nThe build takes a long time."
MIXED = "Our cache is a million times faster. The build takes a long time."
TOKEN = "sésame 芝麻"


@pytest.fixture(scope="module")
def served(installed, program):
    program(chromium_path())
    expect.set_options(timeout=60_000)
    with http_server(env={"HYPERBOLE_TOKEN": TOKEN}) as server, sync_playwright() as playwright:
        yield server.url, launch_chromium(playwright)


class Composer:
    def __init__(self, page):
        self.page, self.box = page, page.get_by_role("textbox", name="Your message")
        self.first = page.get_by_role("list", name="Rewrites").get_by_role("button").first
        self.status, self.token = page.get_by_role("status"), page.get_by_label("This server needs its token")
        self.underlines = page.locator(".underlines > .literal, .underlines > .hyperbole")

    def unlock(self, token=f" {TOKEN} "):
        self.token.fill(token)
        self.token.press("Enter")

    def put_cursor(self, phrase):
        self.box.evaluate("(box, phrase) => box.setSelectionRange(...Array(2).fill(box.value.indexOf(phrase)))", phrase)

    def rewritten(self, text):
        return text.replace(self.first.locator("del").inner_text(), self.first.locator("ins").inner_text())


@pytest.fixture
def composer(served):
    url, browser = served
    with browser.new_context(viewport={"width": 340, "height": 640}, permissions=["clipboard-read"]) as context:
        page, requests, errors = context.new_page(), [], []
        page.on("request", lambda request: requests.append(request.url))
        page.on("pageerror", lambda error: errors.append(error))
        page.goto(url)
        composer = Composer(page)
        composer.unlock()
        expect(composer.token).to_be_hidden()
        yield composer
    assert errors == []
    assert all(address.startswith(url) for address in requests)


def test_flags_score_dial_rewrites_and_undo(composer):
    page, box, first = composer.page, composer.box, composer.first
    box.fill(TEXT)
    for apply in (first.click, lambda: box.press("Alt+1"), lambda: first.press("Enter")):
        composer.put_cursor("long")
        expect(first.locator("del")).to_have_text("a long time")
        assert page.get_by_role("meter", name="Likelihood of exaggeration").evaluate("meter => meter.value") < 0.5
        expected = composer.rewritten(TEXT)
        apply()
        expect(box).to_have_value(expected)
        box.press("ControlOrMeta+z")
        expect(box).to_have_value(TEXT)
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth && !document.images.length")

    box.fill("Our cache is a million times faster.")
    page.get_by_role("radio", name="plain").check()
    expect(first.locator("ins")).not_to_contain_text("million")


def test_the_key_rewrites_the_phrase_at_the_cursor_or_nothing(composer):
    composer.box.fill(MIXED)
    composer.put_cursor("long")
    expect(composer.first.locator("del")).to_have_text("a long time")
    composer.put_cursor("million")
    composer.box.press("Alt+1")
    expect(composer.first.locator("del")).to_contain_text("million")
    expect(composer.box).to_have_value(MIXED)
    expected = composer.rewritten(MIXED)
    composer.box.press("Alt+1")
    expect(composer.box).to_have_value(expected)


def test_typing_keeps_later_underlines_and_is_undone_as_one(composer):
    composer.box.fill(MIXED)
    expect(composer.underlines.nth(1)).to_be_visible()
    composer.page.route("**/v1/*", lambda route: None)  # No answer comes.
    composer.box.press("ControlOrMeta+Home")
    composer.box.press_sequentially("Well now. ", delay=30)
    assert composer.underlines.count() >= 2
    expect(composer.status).to_have_text("Working…")
    expect(composer.page.locator(".score")).to_have_text("–")
    composer.box.press("ControlOrMeta+z")
    expect(composer.box).to_have_value(MIXED)


def test_a_failure_is_told_plainly_and_clears_by_itself(composer):
    composer.page.route("**/v1/*", lambda route: route.fulfill(status=502, body="<html>Bad Gateway"))
    composer.box.fill(MIXED)
    expect(composer.status).to_have_text("The server is not answering. Trying again…")
    composer.page.unroute_all()
    expect(composer.status).to_contain_text("rewrite")
    composer.box.fill("word " * 4001)
    expect(composer.status).to_contain_text("too long")
    expect(composer.underlines).to_have_count(0)


def test_a_wrong_token_is_named_and_the_draft_outlives_a_reload(composer):
    composer.box.fill(MIXED)
    composer.page.reload()
    composer.unlock("sésame")
    expect(composer.page.get_by_role("alert")).to_have_text("That token is wrong.")
    composer.page.keyboard.type(TOKEN + "\n")
    expect(composer.first).to_be_visible()
    expect(composer.box).to_have_value(MIXED)


def test_a_long_message_is_toned_down_and_copied_on_a_phone(composer):
    text = "".join(f"Room {n} is on the left.\n" for n in range(30)) + MIXED
    composer.box.fill(text)
    composer.put_cursor("long")
    expect(composer.page.get_by_role("listitem").filter(has=composer.page.locator("ins")).last).to_be_in_viewport(
        ratio=1
    )
    composer.page.get_by_role("button", name="Tone down this message").click()
    expect(composer.status).to_contain_text("A preview")
    expected = composer.rewritten(text)
    composer.first.click()
    expect(composer.box).to_have_value(expected)
    composer.page.get_by_role("button", name="Copy").click()
    assert composer.page.evaluate("navigator.clipboard.readText()") == expected
