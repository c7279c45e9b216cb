"""The composer page, in Chromium."""

from playwright.sync_api import expect, sync_playwright

from support.processes import chromium_path, http_server, launch_chromium

TEXT = "😀 <img src=x onerror=alert(1)> is a tag.\nThe build takes a long time."


def test_flags_score_dial_rewrites_and_undo(installed, program):
    program(chromium_path())
    expect.set_options(timeout=60_000)
    with http_server() as server, sync_playwright() as playwright:
        page = launch_chromium(playwright).new_page(viewport={"width": 340, "height": 700})
        requests, errors = [], []
        page.on("request", lambda request: requests.append(request.url))
        page.on("pageerror", errors.append)
        page.goto(server.url)
        box, first = (
            page.get_by_role("textbox", name="Your message"),
            page.get_by_role("list", name="Rewrites").get_by_role("button").first,
        )

        box.fill(TEXT)
        expect(page.locator("mark").last).to_have_text("a long time")
        expect(page.get_by_role("status")).to_contain_text("“a long time”")
        box.press("ArrowLeft")
        expect(first).to_contain_text("The build takes")
        assert page.get_by_role("meter", name="Likelihood of exaggeration").evaluate("meter => meter.value") < 0.5
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth && !document.images.length")

        for apply in (first.click, lambda: box.press("Alt+1"), lambda: first.press("Enter")):
            replacement = first.locator("strong").inner_text()
            apply()
            expect(box).to_have_value(TEXT.replace("a long time", replacement))
            box.press("ControlOrMeta+z")
            expect(box).to_have_value(TEXT)

        box.fill("Our cache is a million times faster.")
        page.get_by_role("radio", name="plain").check()
        expect(first).not_to_contain_text("million")
        assert errors == []
        assert all(url.startswith(server.url) for url in requests)
