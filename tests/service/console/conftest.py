import re
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

expect.set_options(timeout=30_000)


class Console:
    """The page as a user meets it: by labels and roles."""

    def __init__(self, page, url):
        self.page, self.url = page, url
        self.result = self.region("Result")

    def open(self, task):
        self.page.goto(f"{self.url}/#{task}")
        expect(self.page.get_by_role("form", name="Inputs")).to_be_visible()

    def region(self, name):
        return self.page.get_by_role("region", name=name, exact=True)

    def field(self, label):
        return self.page.get_by_role("form").get_by_label(label, exact=True)

    def press(self, name):
        self.page.get_by_role("button", name=name, exact=True).click()

    def fill(self, values):
        for label, value in values.items():
            field = self.field(label)
            if field.evaluate("field => field.tagName") == "SELECT":
                field.select_option(label=value)
            else:
                field.fill(value)

    def reply_to(self, action):
        """The service's reply to what `action` sends, once the page has shown it."""
        with self.page.expect_response(lambda reply: reply.request.method == "POST") as sent:
            action()
        expect(self.result).to_have_attribute("data-state", re.compile("answered|refused"))
        return sent.value.json()

    def calculate(self, values):
        self.fill(values)
        return self.reply_to(lambda: self.press("Calculate"))

    def examples(self):
        return self.page.get_by_role("group", name="Examples").get_by_role("button").all()

    def try_example(self):
        return self.reply_to(self.examples()[0].click)

    def figure(self, label):
        return self.result.locator(f"dt:text-is('{label}') + dd")

    def upload(self, name, content):
        file = {"name": name, "mimeType": "", "buffer": content}
        self.page.get_by_label("Drop a table here").set_input_files(file)

    def download(self, button):
        with self.page.expect_download() as started:
            self.press(button)
        return started.value.suggested_filename, started.value.path().read_bytes()

    def curl(self):
        return self.region("The same request with curl").locator("code").text_content()


@pytest.fixture(scope="session")
def chromium():
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    return path or pytest.skip("The console's tests need chromium on PATH")


# Not for the session: Playwright keeps an event loop running in this thread until it stops.
@pytest.fixture(scope="module")
def browser(chromium):
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu"])


@pytest.fixture(scope="package")
def server(chromium, live_server):
    with live_server() as running:
        yield running


@pytest.fixture
def console(browser, server):
    """Fails any test in which the page throws, breaks its policy or turns to another host."""
    requested, faults = [], []

    def log(message):
        if message.type == "error" and not message.text.startswith("Failed to load resource"):
            faults.append(message.text)

    with browser.new_context(viewport={"width": 1280, "height": 900}) as context:
        context.on("request", lambda request: requested.append(request.url))
        page = context.new_page()
        page.on("pageerror", faults.append)
        page.on("console", log)
        yield Console(page, server.url)
    assert faults == []
    own = (f"{server.url}/", f"blob:{server.url}/", "data:")
    assert requested
    assert [url for url in requested if not url.startswith(own)] == []
