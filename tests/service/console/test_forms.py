import json
import re
import subprocess

import pytest
from playwright.sync_api import expect

TASKS = ["ground-spill", "oil-id", "oma-d50"]
SPILL = {"Volume": "100", "Oil density": "800", "Groundwater depth": "4.25"}
FLASK = {
    "Mixing time": "360",
    "Water temperature": "15",
    "Oil concentration": "400",
    "Clay concentration": "400",
    "Clay type": "Kaolinite",
}
MARKUP = "<img src=x onerror=alert(1)>"


def number_in(text):
    return float(re.search(r"\d[\d.]*", text.replace("\u202f", ""))[0])


def headline(console):
    return console.result.locator(".headline strong").first


def test_a_spill_shows_its_risk_section_balance_and_course(console):
    console.open("ground-spill")
    reply = console.calculate(SPILL | {"Ground type": "Sand"})

    chance = 100 * reply["prediction"]["groundwater_probability"]
    assert number_in(headline(console).inner_text()) == pytest.approx(chance, abs=1)
    layers = console.region("Where the oil is")
    section = layers.get_by_role("img", name="Cross-section after 10")
    expect(section).to_contain_text(re.compile("Surface.*Topsoil.*Ground.*Groundwater.*4.25"))
    expect(layers.get_by_role("img", name="over time")).to_be_visible()

    def masses():
        return [number_in(row) for row in layers.get_by_role("listitem").all_inner_texts()]

    places = ("evaporated", "ponded", "soil", "ground", "groundwater")
    stated = masses()
    assert stated == [reply["layers"][f"{place}_kg"] for place in places]
    layers.get_by_role("slider").press("End")
    expect(layers.get_by_role("img", name="Cross-section after 100")).to_be_visible()
    assert masses()[-1] > stated[-1]
    assert sum(masses()) == pytest.approx(100 * 800)


def test_a_located_spill_gives_its_map(console):
    console.open("ground-spill")
    console.page.get_by_text("More inputs").click()
    console.calculate(SPILL | {"Latitude": "47.5", "Longitude": "-95"})
    _, content = console.download("Download the map (GeoJSON)")
    corner = json.loads(content)["features"][0]["geometry"]["coordinates"][0][0]
    assert corner == pytest.approx([-95, 47.5], abs=0.01)


def test_a_sample_shows_ranked_oils_the_shortlist_and_the_fresh_oil(console):
    console.open("oil-id")
    sample = {"Density": "900", "Viscosity": "60", "Water temperature": "15"}
    prediction = console.calculate(sample)["prediction"]

    expect(headline(console)).to_have_text(prediction["oil"])
    rows = console.region("Candidates").get_by_role("listitem").all_inner_texts()
    assert len(rows) == 12
    for row, oil in zip(rows, prediction["candidates"], strict=True):
        assert row.startswith(oil["name"])
        assert oil["adios_id"] in row
        assert ("shortlist" in row) == (oil["code"] in prediction["shortlist"])
        assert number_in(row.splitlines()[-1]) == pytest.approx(100 * oil["probability"], abs=1)
    fresh = console.region("The oil when it was fresh").locator(".headline")
    assert number_in(fresh.inner_text()) == prediction["fresh_api_gravity"]

    for name in ("Maya", "Kuwait"):
        console.field("Add to suspects").select_option(name)
    assert console.calculate({})["inputs"]["suspects"] == ["Maya", "Kuwait"]

    console.calculate({"Density": "720", "Viscosity": "0.6", "Suspects": ""})
    expect(headline(console)).to_have_text("No oil named")
    expect(fresh).to_be_visible()


def test_aggregates_show_their_size_interval_and_fate(console):
    console.open("oma-d50")
    console.calculate(FLASK)
    # The published equation gives 24.76, and 1.645 times its 10.5 µm lies to either side.
    expect(headline(console)).to_have_text("24.8 µm")
    expect(console.figure("90% interval")).to_have_text("7.49 to 42 µm")
    expect(console.figure("Fate")).to_have_text("May sink")

    console.calculate({"Clay concentration": "40"})
    expect(console.figure("Fate")).to_have_text("Floats")
    expect(console.result).to_contain_text("Clay concentration: The experiments covered 200 to 800")

    console.calculate({"Oil concentration": "0"})
    expect(headline(console)).to_have_text("No aggregates")


@pytest.mark.parametrize("task", TASKS)
def test_the_switch_draws_the_spread_and_names_its_driver(console, client, task):
    console.open(task)
    console.try_example()
    shares = console.reply_to(console.page.get_by_role("switch").check)["uncertainty"][
        "sensitivity"
    ]

    spread = console.region("Uncertainty from the inputs")
    expect(spread.locator(".band").first).to_be_visible()
    schemas = client.get("/openapi.json").json()["components"]["schemas"]
    fields = schemas[task.title().replace("-", "") + "Input"]["properties"]
    expect(spread).to_contain_text(
        f"{fields[max(shares, key=shares.get)]['title']} has the largest"
    )
    expect(spread.get_by_role("listitem")).to_have_count(len(shares))

    console.reply_to(console.page.get_by_role("switch").uncheck)
    expect(spread).to_have_count(0)


def test_own_spreads_are_sent_and_their_errors_stand_beside_them(console):
    console.open("ground-spill")
    console.page.get_by_role("switch").check()
    reply = console.calculate(SPILL | {"Vary": "My own spreads", "Spreads": "volume_m3:50..200"})
    assert reply["uncertainty"]["perturbed"] == {"volume_m3": "50..200"}
    console.calculate({"Spreads": "volume:10%"})
    expect(console.field("Spreads")).to_have_accessible_description(re.compile("'volume_m3'"))


def test_typed_amounts_are_never_misread(console):
    console.open("ground-spill")
    console.fill(SPILL)
    barrel = 0.158987295
    for unit, typed, cubic_metres in [
        ("m³", "1,5", 1.5),
        ("m³", "1 500", 1500),
        ("m³", "630 bbl", 630 * barrel),
        ("bbl", "1,5", 1.5 * barrel),
        ("bbl", "1e3", 1000 * barrel),
        ("tonnes", "8", 10),
        ("gal", "630bbl", 630 * barrel),
    ]:
        console.fill({"Volume": "", "Volume unit": unit})
        reply = console.calculate({"Volume": typed})
        assert reply["inputs"]["volume_m3"] == pytest.approx(cubic_metres, rel=1e-5)
    # The menu's gallons were overruled, so they are not on show.
    expect(console.field("Volume unit")).to_be_hidden()
    expect(console.field("Volume")).to_have_accessible_description(re.compile(r"as 100\.162\sm³"))

    for typed in ("1,500", "0x10", "9" * 400, "1e999", "10-20", "Infinity"):
        errors = console.calculate({"Volume": "1", "Time": typed})["errors"]
        assert [error["field"] for error in errors] == ["time_days"]


def test_errors_stand_beside_their_fields_as_text(console):
    console.open("ground-spill")
    console.calculate(SPILL)
    more = console.page.get_by_text("More inputs")
    more.click()
    console.fill({"Soil moisture": "12"})
    more.click()
    console.calculate({"Volume": MARKUP})

    expect(console.field("Volume")).to_be_focused()
    expect(console.field("Volume")).to_have_accessible_description(re.compile(re.escape(MARKUP)))
    expect(console.page.get_by_role("form").get_by_text("Was per cent meant?")).to_be_visible()
    expect(console.page.locator("[aria-invalid=true]")).to_have_count(2)
    expect(headline(console)).to_have_count(0)

    console.calculate({"Volume": "100", "Soil moisture unit": "%"})
    expect(console.page.locator("[aria-invalid=true]")).to_have_count(0)
    expect(headline(console)).to_be_visible()


def test_a_result_is_withdrawn_when_an_input_changes(console):
    console.open("oma-d50")
    console.calculate(FLASK)
    for change in (
        {"Mixing time": "7"},
        {"Mixing time unit": "h"},
        {"Clay type": "Montmorillonite"},
    ):
        console.fill(change)
        expect(console.result.get_by_role("status")).to_contain_text("The inputs have changed")
        expect(console.result.locator("[inert]")).to_have_css("filter", re.compile("blur"))
        console.reply_to(lambda: console.press("Calculate again"))
        expect(console.result.locator("[inert]")).to_have_count(0)


def test_a_slow_reply_is_dropped_once_its_inputs_have_changed(console):
    console.open("oma-d50")
    console.fill(FLASK)
    console.page.route("**/oma-d50", lambda route: None, times=1)
    with console.page.expect_request(lambda request: request.method == "POST"):
        console.press("Calculate")
    with console.page.expect_event("requestfailed"):
        console.fill({"Mixing time": "480"})
    expect(console.result.get_by_role("status")).to_contain_text("The inputs have changed")
    expect(headline(console)).to_have_count(0)


def test_a_lost_connection_is_said_and_keeps_the_inputs(console):
    console.open("oma-d50")
    console.calculate(FLASK)
    console.page.context.set_offline(True)
    console.press("Calculate")
    expect(console.result.get_by_role("alert")).to_contain_text("The server did not answer")
    console.page.context.set_offline(False)
    console.calculate({})
    expect(headline(console)).to_have_text("24.8 µm")


@pytest.mark.parametrize("task", TASKS)
def test_any_figure_may_be_missing(console, task):
    console.open(task)
    console.page.get_by_role("switch").check()
    whole = console.try_example()
    figures = [key for key, value in whole["prediction"].items() if type(value) not in (list, bool)]
    reply = {}
    console.page.route(re.compile(r"uncertainty="), lambda route: route.fulfill(json=reply))
    for missing in (figures, figures[::2], figures[1::2]):
        reply |= whole | {"prediction": whole["prediction"] | dict.fromkeys(missing)}
        console.calculate({})
        expect(headline(console)).to_be_visible()
        assert not re.search(
            r"null|NaN|undefined|false", console.result.inner_html().replace('"false"', "")
        )


@pytest.mark.parametrize("task", TASKS)
def test_every_example_is_sent_as_the_schema_has_it_and_fits_a_phone(console, client, task):
    console.page.set_viewport_size({"width": 320, "height": 640})
    console.open(task)
    console.page.get_by_role("switch").check()
    body = client.get("/openapi.json").json()["paths"][f"/{task}"]["post"]["requestBody"]
    examples = body["content"]["application/json"]["examples"].values()
    for button, example in zip(console.examples(), examples, strict=True):
        expected = client.post(f"/{task}", json=example["value"]).json()
        assert console.reply_to(button.click)["inputs"] == expected["inputs"]
        expect(headline(console)).to_be_in_viewport()
        assert console.page.evaluate("document.documentElement.scrollWidth") == 320
        assert not re.search(r"\bsafe", console.page.inner_text("body"), re.IGNORECASE)


def test_the_keyboard_alone_gets_an_answer(console):
    console.open("ground-spill")
    keyboard = console.page.keyboard

    def tab_to(target):
        for _ in range(20):
            keyboard.press("Tab")
            if target.evaluate("element => element === document.activeElement"):
                return
        pytest.fail(f"Tab does not lead to {target}")

    tab_to(console.page.get_by_role("link", name="Aggregates"))
    keyboard.press("Enter")
    for label, value in FLASK.items():
        tab_to(console.field(label))
        keyboard.type(value)
    tab_to(console.page.get_by_role("switch"))
    keyboard.press("Space")
    assert "uncertainty" in console.reply_to(lambda: keyboard.press("Enter"))
    expect(console.result.get_by_role("status")).to_contain_text("24.8 µm")
    tab_to(console.page.get_by_label("Drop a table here"))


def test_the_curl_command_sends_the_same_request_whatever_was_typed(console, tmp_path):
    def run():
        shell = ["sh", "-c", console.curl()]
        return json.loads(subprocess.run(shell, cwd=tmp_path, capture_output=True).stdout)

    console.open("oma-d50")
    console.page.get_by_role("switch").check()
    reply = console.calculate(
        FLASK | {"Mixing time": "6,5 h", "Vary": "Least certain inputs by 10%"}
    )
    assert run() == reply

    reply = console.calculate({"Mixing time": "'; touch a; '$(touch b)\\\"`touch c`"})
    assert run() == reply
    assert list(tmp_path.iterdir()) == []


def test_the_card_describes_the_model_that_answered(console, client):
    models = {model["name"]: model for model in client.get("/models/oma-d50").json()["models"]}
    console.open("oma-d50")
    about = console.region("About the model")
    expect(about).to_contain_text(models["screening"]["description"])
    expect(about).to_contain_text("Based on an equation")

    console.page.get_by_text("More inputs").click()
    assert console.calculate(FLASK | {"Model": "rf, version 1"})["model"]["name"] == "rf"
    expect(about).to_contain_text(models["rf"]["description"])
    score = models["rf"]["scores"][0]
    expect(about).to_contain_text(score["split"])
    shown = about.locator("dt:text-is('RMSE (µm)') + dd").first.inner_text()
    assert float(shown) == pytest.approx(score["metrics"]["rmse_um"], rel=1e-3)
