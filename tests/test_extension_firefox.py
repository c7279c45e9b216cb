"""The zip in Firefox, with the real engine. What does not depend on the browser is tested in Chromium."""

import os
import subprocess
from contextlib import suppress

import pytest
from marionette_driver import By, errors
from marionette_driver.addons import Addons
from marionette_driver.keys import Keys
from marionette_driver.marionette import Marionette

from hyperbole_server.browser.register import FIREFOX_ID
from support.extension import EDITORS, FIELD, LOOK, MESSAGE, NOTHING, RANT, SOURCE, Home, after
from support.processes import free_port, wait_until

# What the browser's own prompt does when the writer agrees.
AGREE = """const [id, done] = arguments;
const { ExtensionPermissions } = ChromeUtils.importESModule("resource://gre/modules/ExtensionPermissions.sys.mjs");
const wanted = { permissions: [], origins: ["http://localhost/*"] };
ExtensionPermissions.add(id, wanted, WebExtensionPolicy.getByID(id).extension).then(() => setTimeout(done, 1000));"""


class Firefox(Marionette):
    def look(self):
        with suppress(errors.NoSuchElementException):
            root = self.find_element(By.CSS_SELECTOR, "[data-hyperbole]").shadow_root
            return NOTHING | self.execute_script(f"return ({LOOK}).call(arguments[0])", [root])
        return NOTHING

    def wait_for(self, part):
        return wait_until(lambda: self.look()[part], 60)

    def click(self, x, y):
        mouse = self.actions.sequence("pointer", "mouse", {"pointerType": "mouse"})
        mouse.pointer_move(round(x), round(y)).click().perform()

    def press(self, modifier, key):
        self.actions.sequence("key", "keys").key_down(modifier).send_keys(key).key_up(modifier).perform()

    def start_writing(self, address):
        self.navigate(address)
        box = self.find_element(By.CSS_SELECTOR, FIELD).rect
        wait_until(lambda: self.click(box["x"] + box["width"] - 60, box["y"] + 12) or self.look()["buttons"])

    def expect_state(self, text):
        with suppress(AssertionError):
            wait_until(lambda: self.execute_script("return state()", sandbox=None) == text, 5)
        assert self.execute_script("return state()", sandbox=None) == text


@pytest.fixture(scope="module")
def firefox(installed, program, page_url, tmp_path_factory):
    home, port = Home(tmp_path_factory.mktemp("home")), free_port()
    (home.folder / "user.js").write_text(f'user_pref("marionette.port", {port});')
    command = [
        program("firefox"),
        "--headless",
        "--marionette",
        "--remote-allow-system-access",
        "--profile",
        home.folder,
    ]
    assert "Firefox" in home.browser("install").stdout
    with subprocess.Popen(command, env=os.environ | home.env) as process:
        try:
            browser = Firefox(port=port)
            browser.raise_for_port(timeout=120)
            browser.start_session()
            Addons(browser).install(str(SOURCE / "hyperbole.zip"), temp=True)
            with browser.using_context("chrome"):
                browser.execute_async_script(AGREE, [FIREFOX_ID])
            yield browser
        finally:
            process.terminate()


@pytest.mark.parametrize("editor", EDITORS)
def test_a_rewrite_and_a_whole_message_are_each_undone_in_one_step(firefox, page_url, editor):
    firefox.start_writing(page_url(editor=editor, text=MESSAGE))
    firefox.click(*firefox.wait_for("underlines")[0])
    offer = firefox.wait_for("offers")[0]
    firefox.click(*offer["at"])
    firefox.expect_state(after(MESSAGE, offer))
    firefox.press(Keys.CONTROL, "z")
    firefox.expect_state(MESSAGE)

    firefox.start_writing(page_url(editor=editor, text=RANT))
    firefox.press(Keys.ALT, "0")
    firefox.press(Keys.ALT, "9")
    (offer,) = firefox.wait_for("offers")
    firefox.press(Keys.ALT, "1")
    firefox.expect_state(after(RANT, offer))
    wait_until(lambda: not firefox.look()["offers"])
    firefox.press(Keys.CONTROL, "z")
    firefox.expect_state(RANT)
