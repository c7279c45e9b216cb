"""The extension in Chromium, with the real engine."""

import subprocess
from contextlib import suppress

import psutil
import pytest
from playwright.sync_api import TimeoutError, expect, sync_playwright

from support.extension import EDITORS, FIELD, MESSAGE, NOTHING, RANT, SOURCE, Chromium, Home, after
from support.processes import chromium_path, wait_until

FLAT = "The build takes a long time."
SETTLE = 1500  # Milliseconds in which something that must not happen would have happened.


@pytest.fixture(scope="module")
def home(installed, tmp_path_factory):
    return Home(tmp_path_factory.mktemp("home"))


def switch(browser, page, on):
    if on:
        browser.agree_to("http://localhost/*")
    with browser.popup(page) as popup:
        popup.get_by_role("checkbox", name="Use on localhost").set_checked(on)
        popup.wait_for_timeout(500)


@pytest.fixture(scope="module")
def browser(program, page_url, home):
    program(chromium_path())
    expect.set_options(timeout=60_000)
    assert "Chromium" in home.browser("install").stdout
    with sync_playwright() as playwright:
        browser = Chromium(playwright, home)
        with browser.open(page_url()) as page:
            switch(browser, page, on=True)
        yield browser
        browser.context.close()


@pytest.fixture
def write(browser, page_url):
    """Opens an editor with a text in it, and clicks at its end."""
    opened, errors = [], []

    def open_page(editor, text, **where):
        opened.append(page := browser.open(page_url(editor=editor, text=text, **where)))
        page.on("pageerror", lambda error: errors.append(error))
        page.wait_for_timeout(200)
        page.locator(FIELD).click(position={"x": 560, "y": 12})
        page.keyboard.press("ControlOrMeta+End")
        return page

    yield open_page
    for page in opened:
        page.close()
    assert errors == []


def expect_state(page, text):
    with suppress(TimeoutError):
        page.wait_for_function("text => state() === text", arg=text, timeout=5000)
    assert page.evaluate("state()") == text
    on_screen = page.locator(FIELD).evaluate("field => field.value ?? field.textContent")
    assert [c for c in on_screen if c.isalnum()] == [c for c in text if c.isalnum()]


def open_card(browser, page):
    page.mouse.click(*browser.wait_for(page, "underlines")[0])
    return browser.wait_for(page, "offers")


def engines(home):
    hosts = (p for p in psutil.Process().children(recursive=True) if p.status() != psutil.STATUS_ZOMBIE)
    return [p for p in hosts if "host" in p.cmdline() and p.environ().get("HOME") == str(home.folder)]


@pytest.mark.parametrize("editor", EDITORS)
def test_a_rewrite_changes_the_phrase_alone_and_one_undo_restores_it(browser, write, editor):
    page = write(editor, MESSAGE)
    page.keyboard.type(" ok")
    offer = open_card(browser, page)[0]
    assert "long time" in offer["old"][0]
    page.mouse.click(*offer["at"])
    expect_state(page, after(MESSAGE, offer) + " ok")
    expect(page.locator(FIELD)).to_be_focused()
    page.keyboard.press("ControlOrMeta+z")
    expect_state(page, MESSAGE + " ok")


@pytest.mark.parametrize("editor", EDITORS)
def test_typing_goes_on_where_it_was(browser, write, editor):
    page = write(editor, RANT)
    for key in ("Alt+0", "Alt+9"):
        page.keyboard.press(key)
    (offer,) = browser.wait_for(page, "offers")
    page.keyboard.press("Alt+1")
    wait_until(lambda: "Rewritten" in (browser.look(page)["card"] or ""))
    page.keyboard.type(" Bye")
    expect_state(page, after(RANT, offer) + " Bye")


@pytest.mark.parametrize("editor", EDITORS)
def test_a_message_is_toned_down_by_keyboard_after_a_preview(browser, write, editor):
    page = write(editor, RANT)
    page.keyboard.press("Alt+0")
    page.keyboard.press("Alt+9")
    (offer,) = browser.wait_for(page, "offers")
    assert len(offer["old"]) == 2
    expect_state(page, RANT)
    page.keyboard.press("Alt+1")
    expect_state(page, after(RANT, offer))
    wait_until(lambda: not browser.look(page)["offers"])
    page.keyboard.press("ControlOrMeta+z")
    expect_state(page, RANT)
    page.keyboard.press("ControlOrMeta+Shift+Z")
    expect_state(page, after(RANT, offer))


def test_the_card_leaves_typing_enter_and_undo_to_the_page(browser, write):
    page = write("textarea", FLAT)
    open_card(browser, page)
    page.keyboard.press("Escape")
    wait_until(lambda: not browser.look(page)["card"])
    open_card(browser, page)
    page.keyboard.press("Enter")
    assert (page.evaluate("keys.at(-1)"), "Escape" in page.evaluate("keys")) == ("Enter", False)
    assert "\n" in page.evaluate("state()")
    assert not browser.look(page)["card"]
    page.keyboard.press("ControlOrMeta+z")
    browser.wait_for(page, "underlines")
    page.keyboard.press("ControlOrMeta+Home")
    page.keyboard.type("Oh dear. ", delay=30)
    assert browser.look(page)["underlines"]
    page.keyboard.press("ControlOrMeta+z")
    expect_state(page, FLAT)


def test_a_selection_gets_rewrites_at_the_level_on_the_dial_but_not_at_a_funeral(browser, write):
    def select(text, word):
        page = write("textarea", text)
        page.locator(FIELD).evaluate("(f, at) => f.setSelectionRange(at, at)", text.index(word))
        page.keyboard.press("Control+Shift+ArrowRight")
        return page

    page = select("The soup was salty today.", "salty")
    strong = browser.wait_for(page, "offers")
    page.mouse.click(*browser.look(page)["buttons"]["mild"])
    mild = browser.wait_for(page, "offers")
    assert strong[0]["old"] == mild[0]["old"] == ["salty"]
    assert strong[0]["new"] != mild[0]["new"]

    page = select("My grandmother died on Tuesday. The drive was long.", "long")
    wait_until(lambda: "Left alone" in browser.wait_for(page, "card"))
    assert not browser.look(page)["offers"]


def test_a_stale_rewrite_is_refused(browser, write):
    page = write("textarea", FLAT)
    open_card(browser, page)
    page.locator(FIELD).evaluate("field => { field.value = 'The page has put other words here.' }")
    page.keyboard.press("Alt+1")
    page.wait_for_timeout(SETTLE)
    expect_state(page, "The page has put other words here.")


def test_a_rewrite_across_formatting_is_not_offered(browser, write):
    page = write("prosemirror", "The build takes a lo**ng** time.")
    page.mouse.click(*browser.wait_for(page, "underlines")[0])
    wait_until(lambda: "would disturb formatting" in browser.wait_for(page, "card"))
    assert not browser.look(page)["offers"]


@pytest.mark.parametrize(
    "field",
    [
        '<input type="password">',
        '<textarea style="-webkit-text-security: disc"></textarea>',
        '<textarea name="cardNumber"></textarea>',
        "<label>Recovery phrase <textarea></textarea></label>",
        '<form><textarea></textarea><input autocomplete="cc-csc"></form>',
        '<div style="opacity: 0"><textarea></textarea></div>',
        '<textarea style="position: absolute; left: -999px"></textarea>',
    ],
)
def test_secret_and_hidden_fields_are_never_read(browser, write, field):
    page = write("textarea", FLAT)
    browser.wait_for(page, "underlines")
    page.evaluate("html => { document.body.insertAdjacentHTML('afterbegin', html) }", field)
    page.locator("input, textarea").first.focus()
    page.keyboard.type("It is slow.")
    assert browser.look(page) == NOTHING


def test_a_box_is_read_whatever_its_channel_is_called_but_not_the_mail_that_it_quotes(browser, write):
    page = write("contenteditable", FLAT)
    page.locator(FIELD).evaluate(
        """(field, text) => {
          field.ariaLabel = "Message #secret-santa";
          field.insertAdjacentHTML("beforeend", `<div class="gmail_quote">${text}</div>`);
        }""",
        "Our cache is a million times faster.",
    )
    page.keyboard.press("Alt+0")
    wait_until(lambda: "Flagged: “a long time”." in browser.wait_for(page, "card"))


def test_a_page_cannot_reach_the_engine(browser, page_url):
    with browser.open(page_url(editor="textarea")) as page:
        page.locator(FIELD).evaluate(
            """(field, text) => {
              field.focus();
              document.execCommand("insertText", false, text);
              for (const name of ["keydown", "pointerup", "beforeinput"])
                field.dispatchEvent(new Event(name, { bubbles: true }));
            }""",
            FLAT,
        )
        page.wait_for_timeout(SETTLE)
        assert (browser.look(page), page.evaluate("typeof chrome.runtime")) == (NOTHING, "undefined")
        page.keyboard.press("End")
        browser.wait_for(page, "underlines")
        assert page.evaluate("document.querySelector('[data-hyperbole]').shadowRoot") is None


def test_it_is_off_elsewhere_and_stops_at_once_when_switched_off(browser, write):
    elsewhere = write("textarea", FLAT, host="127.0.0.1")
    elsewhere.wait_for_timeout(SETTLE)
    assert browser.look(elsewhere) == NOTHING
    page = write("textarea", FLAT)
    open_card(browser, page)
    switch(browser, page, on=False)
    page.keyboard.press("Alt+1")
    page.wait_for_timeout(SETTLE)
    assert (browser.look(page), page.evaluate("state()")) == (NOTHING, FLAT)
    switch(browser, page, on=True)
    page.keyboard.press("End")
    assert browser.wait_for(page, "underlines")


def test_one_engine_serves_all_tabs_and_the_popup_says_what_is_wrong(browser, write, home, tmp_path):
    for page in (write("textarea", FLAT), write("quill", FLAT)):
        page.bring_to_front()
        browser.wait_for(page, "underlines")
    (engine,) = engines(home)
    home.browser("remove")
    engine.kill()
    with browser.popup(page) as popup:
        status, again = popup.get_by_role("status"), popup.get_by_role("button", name="Try again")
        expect(status).to_contain_text("hyperbole browser install")
        home.browser("install", "--models", tmp_path)
        again.click()
        expect(status).to_contain_text("is not a model bundle")
        home.browser("install", "--idle", 2)
        again.click()
        expect(status).to_have_text("The engine is ready.")
    wait_until(lambda: not engines(home))
    page.keyboard.type(" The queue was very slow.")
    wait_until(lambda: len(browser.wait_for(page, "underlines")) == 2)


def test_the_properties_of_offsets(program):
    subprocess.run([program("npm"), "test"], cwd=SOURCE, check=True)
