"""In headless Chromium. Each test also fails on a console error, a dialog or an outside request."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.analysis.worlds import RISER
from tests.commands import records, serving, some_of_the_photos, stylestream, wait_until
from tests.web.hostile import HOSTILE

PAGES = (
    "",
    "city",
    "city?city=Seoul",
    "style",
    "style?style=sporty",
    "style?style=family:0",
    "compare",
    "runway",
    "search",
    "pipeline",
)
_QUIET = (
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
)

expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium") or shutil.which("google-chrome")):
        pytest.skip("needs chromium on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=_QUIET)


@pytest.fixture
def page(browser):
    troubles, opened = [], browser.new_page()
    opened.on("console", lambda said: said.type == "error" and troubles.append(said.text))
    opened.on("pageerror", lambda error: troubles.append(error))
    opened.on("dialog", lambda dialog: (troubles.append(dialog.message), dialog.dismiss()))
    opened.route(
        lambda url: not url.startswith(("http://127.0.0.1:", "file:")),
        lambda route: (troubles.append(route.request.url), route.abort()),
    )
    yield opened
    opened.close()
    assert troubles == []


def settled(page):
    expect(page.locator("[aria-busy=true]")).to_have_count(0)
    assert page.locator(".failing:visible").all_inner_texts() == []
    assert page.locator("[data-chart]").count() == page.locator("[data-chart] svg").count()


def test_every_page_draws_on_a_phone_in_the_dark_and_offers_its_csv(site, page):
    page.set_viewport_size({"width": 375, "height": 700})
    page.emulate_media(color_scheme="dark")
    for path in PAGES:
        page.goto(f"{site.url}/{path}")
        settled(page)
        assert page.evaluate("document.documentElement.scrollWidth") <= 375, path
        assert (
            page.locator(".csv").count() == page.locator("[data-panel]:not(:has(.empty))").count()
        )
        for download in page.locator(".csv").all():
            assert (
                page.request.get(site.url + download.get_attribute("href"))
                .headers["content-type"]
                .startswith("text/csv")
            )


def test_from_an_alert_to_its_style_to_a_city_by_keyboard(site, page):
    page.goto(site.url)
    settled(page)
    card = page.locator(".alert", has=page.locator(f"h3 a[href*='style={RISER}&']")).first
    assert card.locator(".strip img").count() == 6
    card.locator("h3 a").press("Enter")
    expect(page.get_by_text("Paris is 4 months ahead of London")).to_be_visible()
    settled(page)
    page.locator(".links").get_by_role("link", name="London").press("Enter")
    expect(page.locator("h1")).to_have_text("London")
    page.get_by_label("When").select_option("2022-10")
    page.get_by_role("button", name="Show", exact=True).press("Enter")
    expect(page.get_by_text("2022-10 against 2022-09")).to_be_visible()
    assert page.url.endswith("/city?city=London&window=2022-10")


def test_an_analyst_renames_a_style_and_silences_and_acknowledges_its_alert(site, page):
    page.goto(f"{site.url}/style?style={RISER}")
    page.get_by_label("Your name for it").fill(HOSTILE)
    page.get_by_role("button", name="Rename").click()
    expect(page.locator("h1")).to_have_text(HOSTILE)
    expect(page.locator(".alert h3").first).to_have_text(HOSTILE)
    page.get_by_role("button", name="Silence for 90 days").first.click()
    expect(page.get_by_role("button", name="End the silence")).to_have_count(1)
    page.get_by_role("button", name="Acknowledge").first.click()
    expect(page.get_by_role("button", name="Mark as new")).to_have_count(1)
    assert sum(one["acknowledged"] for one in records("alerts", "--data", site.folder)) == 1


def test_the_sliders_bring_up_outfits_of_their_mix_and_the_scale_turns(site, page):
    page.goto(f"{site.url}/runway")
    settled(page)
    for name in ("street", "modern"):
        page.locator(f"#mix [name={name}]").press("Home")
    expect(page.locator("#nearest h2")).to_contain_text("nearest to 100% sporty")
    expect(page.locator("#nearest li strong").first).to_have_text(HOSTILE)
    expect(page.locator("#nearest .credit")).to_contain_text(HOSTILE)
    assert page.locator("#nearest .credit a").count() == 0
    page.reload()
    expect(page.locator("#mix [name=sporty]")).to_have_value("100")
    settled(page)
    tip = page.locator("#scale svg").get_by_text("sexy", exact=True)
    before, middle = tip.bounding_box(), page.locator("#scale svg").bounding_box()
    page.mouse.move(middle["x"] + 50, middle["y"] + 50)
    page.mouse.down()
    page.mouse.move(middle["x"] + 200, middle["y"] + 50, steps=5)
    wait_until(lambda: tip.bounding_box()["x"] < before["x"] - 100, 20)


def test_a_run_shows_live_and_a_dropped_photo_finds_its_look_alikes(data, tmp_path, page):
    (tmp_path / "m.csv").write_text("path,latitude,longitude,taken_at,photographer\n")
    with serving("run", "m.csv", "--follow", "--serve") as url:
        for path in PAGES[:2] + PAGES[3:4] + PAGES[6:] + PAGES[:1]:
            page.goto(f"{url}/{path}")
            settled(page)
        expect(page.get_by_text("no street photos yet")).to_be_visible()
        some_of_the_photos(data, tmp_path / "m.csv", 24)
        expect(page.get_by_role("link", name="Paris")).to_be_visible()
        query = "SELECT * FROM photos WHERE source LIKE '%/street%' AND people = 1 LIMIT 1"
        (photo,) = wait_until(lambda: records("sql", query), 60)
        page.goto(f"{url}/search")
        page.locator("input[type=file]").set_input_files(photo["source"])
        first = page.locator(".gallery li > a").first
        assert photo["photo_id"] in first.get_attribute("href")
        assert page.locator("meter").count() == 5
        with page.expect_download() as download:
            page.locator(".csv").click()
        assert photo["photo_id"] in download.value.path().read_text()
        first.click()
        expect(page.locator("[data-panel] .gallery li").first).to_be_visible()


@pytest.mark.parametrize(
    "of", [("--city", "Paris", "--window", "2022-06"), ("--brand", HOSTILE), ()]
)
def test_a_report_is_one_file_that_prints(site, tmp_path, page, of):
    stylestream("report", "-o", "report.html", *of, "--data", site.folder)
    page.goto((tmp_path / "report.html").as_uri())
    assert page.locator("h1").inner_text().startswith(of[1] if of else "All cities")
    assert page.locator("section").count() >= 6
    assert page.locator("script, link, a[href^='/']").count() == 0
    assert (
        page.evaluate(
            "[...document.images].every((one) => one.naturalWidth) && document.images.length"
        )
        > 12
    )
    assert page.pdf().count(b"/Type /Page\n") >= 2
