import json
import os
import subprocess

import pytest
from playwright.sync_api import expect

KEY = "harbour-7f3a"


@pytest.fixture(scope="module")
def server(chromium, live_server):
    with live_server(api_keys=KEY) as running:
        yield running


def test_the_console_asks_for_the_key_and_keeps_it_out_of_sight(console):
    page, addresses = console.page, []
    page.on("request", lambda request: addresses.append(request.url))
    dialog = page.get_by_role("dialog")

    def offer(key):
        dialog.get_by_label("API key").fill(key)
        page.keyboard.press("Enter")

    page.goto(f"{console.url}/#oil-id")
    dialog.get_by_role("button", name="Cancel").click()
    expect(console.region("About the model")).to_contain_text("needs an API key")
    console.examples()[0].click()
    offer("a guess")
    expect(dialog).to_contain_text("That key was not accepted")
    offer(KEY)
    expect(console.region("Candidates")).to_be_visible()
    expect(console.region("About the model")).to_contain_text("Based on simulations")

    page.reload()
    reply = console.try_example()
    console.upload(*console.download("Get an example table"))
    assert b"fresh_api_gravity" in console.download("Download CSV")[1]
    assert KEY not in " ".join([page.content(), page.url, *addresses])
    with_key = os.environ | {"SPILLCAST_API_KEY": KEY}
    ran = subprocess.run(["sh", "-c", console.curl()], env=with_key, capture_output=True)
    assert json.loads(ran.stdout) == reply

    console.press("Forget key")
    expect(dialog).to_be_visible()


def test_swagger_ui_works_with_the_key_and_no_other_host(console):
    page = console.page
    page.goto(f"{console.url}/docs")
    page.get_by_text("How large do oil–mineral aggregates grow?").click()
    answer = page.locator(".live-responses-table")
    console.press("Execute")
    expect(answer).to_contain_text("An API key is needed")

    console.press("Authorize")
    page.locator(".auth-container input").fill(KEY)
    console.press("Apply credentials")
    console.press("Close")
    console.press("Execute")
    expect(answer).to_contain_text('"d50_um": 24.76')
