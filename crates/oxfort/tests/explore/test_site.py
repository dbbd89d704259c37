"""The site of the project `atlas`, opened from disk in Chromium."""

import json
import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path

import pytest
from playwright.sync_api import BrowserContext, Locator, Page, expect, sync_playwright

ATLAS = Path(__file__).parent.parent / "projects" / "atlas"
MARKUP = '</script><img src=x onerror="window.injected=1">'
AWKWARD_NAME = "a <b> & #1?.f90"


@pytest.fixture(scope="module")
def project(tmp_path_factory: pytest.TempPathFactory) -> Path:
    root = tmp_path_factory.mktemp("site") / "atlas"
    shutil.copytree(ATLAS, root)
    awkward = f"subroutine odd\n  character(*), parameter :: tag = '{MARKUP}' ! {MARKUP}\n  print *, tag, tag%x\nend\n"
    (root / "src" / AWKWARD_NAME).write_text(awkward)
    subprocess.run(["oxfort", "xref", "--html", "site", "--explain"], cwd=root, check=True)
    return root


@pytest.fixture(scope="module")
def browser(project: Path) -> Iterator[BrowserContext]:
    chromium = shutil.which("chromium")
    assert chromium, "scripts/test installs Chromium"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium).new_context(
            base_url=(project / "site").as_uri() + "/"
        )


@pytest.fixture
def page(browser: BrowserContext) -> Iterator[Page]:
    page = browser.new_page()
    faults: list[object] = []
    page.on("pageerror", lambda error: faults.append(error))
    page.on(
        "requestfailed", lambda request: faults.append(request.url) if "NOT_FOUND" in str(request.failure) else None
    )
    yield page
    page.close()
    assert faults == []


def name(page: Page, file: str, line: int, text: str) -> Locator:
    page.goto(f"source/{file}.html")
    return page.locator(f"#L{line}").get_by_role("link", name=text, exact=True).first


def search(page: Page, query: str) -> list[tuple[str, int, str]]:
    page.goto("index.html")
    page.get_by_role("searchbox").fill(query)
    page.keyboard.press("Enter")
    page.wait_for_selector("#summary")
    rows = page.locator(".hit").evaluate_all(
        "all => all.map(it => [decodeURIComponent(it.pathname), it.hash, it.lastChild.textContent])"
    )
    return [(path.split("/source/")[1].removesuffix(".html"), int(anchor[2:]), unit) for path, anchor, unit in rows]


@pytest.mark.parametrize(
    ("file", "line", "text", "target"),
    [
        ("app/main.f90", 14, "enlarge", "subroutine grow_circle(figure, factor)"),
        ("app/main.f90", 14, "factor", "real(dp), intent(in) :: factor"),
        ("app/main.f90", 16, "+", "type(circle) function join"),
        ("app/main.f90", 23, "tally", "SUBROUTINE TALLY"),
        ("app/main.f90", 30, "radius", "real(dp) :: radius, running"),
        ("app/main.f90", 30, "area", "function square_area"),
        ("src/geometry.f90", 40, "largest", "module procedure largest"),
        ("src/field.F90", 20, "SQUARE", "#define SQUARE(x)"),
        ("legacy/tally.f", 5, "10", "10 CALL FETCH"),
        ("legacy/tally.f", 6, "N CALLS", "INTEGER NCALLS"),
    ],
)
def test_a_reference_leads_to_its_definition(page: Page, file: str, line: int, text: str, target: str) -> None:
    name(page, file, line, text).click()
    expect(page.locator("li:target")).to_contain_text(target)
    expect(page.locator("li:target")).to_be_in_viewport()


def test_a_call_that_is_dispatched_leads_to_a_list(page: Page) -> None:
    name(page, "src/geometry.f90", 62, "area").click()
    expect(page.get_by_label("Overriding bindings").get_by_role("link")).to_contain_text(["circle%area", "square%area"])
    expect(page.get_by_label("Implementations").get_by_role("link")).to_contain_text(["circle_area", "square_area"])


def test_a_definition_leads_to_all_that_is_known(page: Page) -> None:
    name(page, "src/geometry.f90", 6, "shape").click()
    expect(page.get_by_label("Extending types").get_by_role("link")).to_contain_text(["circle", "square"])
    expect(page.get_by_label("References")).to_contain_text("class(shape), allocatable :: figure")
    name(page, "src/comparison.f90", 3, "largest").click()
    expect(page.get_by_label("Declarations")).to_contain_text("module function largest(circles)")
    page.get_by_label("Callers").get_by_role("link").click()
    expect(page.locator("li:target")).to_contain_text("largest(rings)")


def test_an_include_line_leads_to_its_file(page: Page) -> None:
    name(page, "legacy/tally.f", 4, "'state.inc'").click()
    expect(page.locator("#L3")).to_contain_text("COMMON /STATE/")


def test_every_page_has_the_text_of_its_file(page: Page, project: Path) -> None:
    page.goto("index.html")
    page.wait_for_selector(".files")
    links = page.locator(".files a").evaluate_all("all => all.map(it => [it.title, it.href])")
    assert len(links) == 9
    for path, address in links:
        page.goto(address)
        page.locator(".note").evaluate_all("all => all.forEach(it => it.remove())")
        assert page.locator("ol.code li").all_text_contents() == (project / path).read_text().splitlines()


@pytest.mark.parametrize(
    "query",
    [
        "defs:radius",
        "refs:circle%radius",
        "refs:geometry::grow_*",
        "defs:field::pi",
        "defs:enlarge",
        "writes:ncalls",
        "refs:/state/::total",
        "refs:fetch::total",
        "refs:operator(+)",
        "callers:circle_area",
        "callees:atlas",
        "unused:",
        "unused:geometry::*",
        "refs:rings callers:grow_circle",
        'path:src "NOT the radius"',
        "refs:radius hypot",
        "path:legacy",
    ],
)
def test_search_agrees_with_the_command(page: Page, project: Path, query: str) -> None:
    printed = subprocess.run(["oxfort", "xref", "--json", query], cwd=project, check=True, capture_output=True).stdout
    assert search(page, query) == [(hit["file"], hit["line"], hit["procedure"] or "") for hit in json.loads(printed)]


def test_search_says_why_it_found_nothing(page: Page) -> None:
    assert search(page, "defs:nothing") == []
    expect(page.locator("#summary")).to_have_text("Nothing matches.")
    search(page, "refs:")
    expect(page.get_by_role("alert")).to_contain_text("needs a name")


def test_source_text_stays_text(page: Page) -> None:
    assert search(page, "onerror") == [(f"src/{AWKWARD_NAME}", 2, "odd")]
    expect(page.locator(".hit")).to_contain_text(MARKUP)
    page.locator(".hit").click()
    page.locator("#L3").get_by_role("link").first.hover()
    expect(page.get_by_role("tooltip")).to_contain_text(MARKUP)
    expect(page.locator("#L3 .error")).to_contain_text("has no component")
    page.locator("#L2").get_by_role("link").click()
    expect(page.locator(".declaration")).to_contain_text(MARKUP)
    assert page.locator("img").count() == 0


def test_outline_anchors_marks_and_legend(page: Page) -> None:
    page.goto("source/src/geometry.f90.html")
    page.get_by_label("Outline").get_by_role("link", name="describe").last.click()
    expect(page.locator("li:target")).to_contain_text("subroutine describe")
    page.locator("#L62").click(position={"x": 40, "y": 10})
    assert page.url.endswith("#L62")
    expect(page.locator("ol.code .unused")).to_have_text(["label", "forgotten"])
    page.get_by_role("button", name="Legend").click()
    expect(page.get_by_text("Nothing in the project refers to it.")).to_be_visible()


def test_explanations_stand_beside_their_lines(page: Page) -> None:
    page.goto("source/src/field.F90.html")
    expect(page.locator("#L13 .note").filter(has_text="iterations at a time")).to_contain_text("vectorised")
    expect(page.locator("#L16 .note")).to_contain_text(["temporary"])
    expect(page.locator("#L18 .note").filter(has_text="total is a reduction")).to_be_visible()
    expect(page.locator(".code li.skipped")).to_have_text(["    print *, steps"])


def test_graphs_can_be_walked(page: Page) -> None:
    page.goto("index.html")
    page.get_by_role("link", name="Modules").click()
    expect(page.locator(".graph text")).to_have_count(3)
    expect(page.locator(".graph path")).to_have_count(2)
    page.get_by_role("link", name="Calls").click()
    page.locator(".graph a", has_text="subroutine tally").click()
    expect(page.get_by_label("Call graph").locator("text")).to_have_text(["atlas", "tally", "fetch"])


def test_the_theme_follows_the_system_until_it_is_chosen(page: Page) -> None:
    def is_dark() -> bool:
        return int(page.evaluate("getComputedStyle(document.body).backgroundColor")[4:].split(",")[0]) < 128

    page.goto("index.html")
    assert not is_dark()
    page.emulate_media(color_scheme="dark")
    assert is_dark()
    page.get_by_role("button", name="light and dark").click()
    page.goto("source/src/kinds.f90.html")
    assert not is_dark()
