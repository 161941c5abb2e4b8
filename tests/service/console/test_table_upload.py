import csv
import io
import json
import re

import openpyxl
import pytest
from playwright.sync_api import expect

MARKUP = "<img src=x onerror=alert(1)>"
FLASKS = (
    "id;Mixing time (h);Water temperature (°C);oil_concentration_mg_l;clay_concentration_mg_l;"
    f"clay_type;Jar\n{MARKUP};6,0;15;400;400;kaolinite;blue\n007;6;288;400;400;kaolinite;red\n"
).encode("cp1252")


def test_a_table_shows_its_answers_and_failures_and_downloads(console):
    console.open("oma-d50")
    console.upload("flasks.csv", FLASKS)
    panel = console.region("Many cases at once")
    expect(panel.get_by_role("status")).to_have_text("flasks.csv: 1 of 2 rows answered, 1 failed.")
    expect(panel.get_by_role("alert")).to_contain_text(
        re.compile(r"Line 3 \(007\).*temperature: Got 288")
    )
    expect(panel).to_contain_text("not used as inputs: Jar")
    expect(panel.get_by_role("cell")).to_contain_text([MARKUP, "24.8 µm"])

    name, content = console.download("Download CSV")
    rows = list(csv.DictReader(io.StringIO(content.decode("utf-8-sig")), delimiter=";"))
    assert name == "flasks-results.csv"
    assert [(row["Jar"], row["d50_um"]) for row in rows] == [("blue", "24,76"), ("red", "")]
    _, content = console.download("Download Excel")
    headings, answered, _ = openpyxl.load_workbook(io.BytesIO(content)).active.values
    assert answered[headings.index("d50_um")] == 24.76

    console.page.get_by_role("switch").check()
    expect(panel.get_by_role("table")).to_have_count(0)
    console.press("Run the table again")
    _, content = console.download("Download JSON")
    assert "uncertainty" in json.loads(content)["results"][0]


@pytest.mark.parametrize("task", ["ground-spill", "oil-id", "oma-d50"])
def test_the_example_table_can_be_dropped_as_it_is(console, task):
    console.open(task)
    name, content = console.download("Get an example table")
    dragged = console.page.evaluate_handle(
        """([name, text]) => {
            const transfer = new DataTransfer();
            transfer.items.add(new File([text], name));
            return transfer;
        }""",
        [name, content.decode()],
    )
    console.page.dispatch_event("h1", "drop", {"dataTransfer": dragged})
    rows = len(console.examples())
    expect(console.region("Many cases at once")).to_contain_text(f"{rows} of {rows} rows answered")


def test_a_file_that_is_no_table_is_refused_with_the_services_reason(console, client):
    content = b"Dear all,\nthe results follow.\n"
    reason = client.post("/oma-d50/batch", content=content).json()["errors"][0]["message"]
    console.open("oma-d50")
    console.upload("flasks.csv", FLASKS)
    expect(console.page.get_by_role("table")).to_be_visible()
    console.upload("letter.txt", content)
    expect(console.page.get_by_role("alert")).to_contain_text(reason[:15])
    expect(console.page.get_by_role("button", name="Download")).to_have_count(0)
