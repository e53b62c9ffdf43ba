import pytest
from playwright.sync_api import expect
from report.awkward import NAMES, NOTES, awkward_workspace

from texsom.core.analysis.predictions import runs_of
from texsom.core.analysis.results import study_results
from texsom.core.studies.study import open_study
from texsom.core.workspace import open_workspace

CLASSES = sorted(NAMES)


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    made = awkward_workspace(tmp_path_factory.mktemp("report"))
    made.report("maps", made.path.parent / "report.html", notes=NOTES)
    return made


@pytest.fixture
def report(page, workspace):
    """The report, opened from disk with requests blocked. It must make none and raise no error."""
    address = (workspace.path.parent / "report.html").as_uri()
    requests, errors = [], []
    page.route(lambda url: url != address, lambda route: route.abort())
    page.on("request", lambda request: requests.append(request.url))
    page.on("pageerror", lambda error: errors.append(error.message))
    page.on("console", lambda message: message.type == "error" and errors.append(message.text))
    page.goto(address)
    yield page
    assert {url for url in requests if not url.startswith(("data:", "blob:"))} == {address}
    assert not errors


def files_behind(page, kind, place):
    """Click a node or cell of the first panel, and close the gallery after noting its files."""
    plot = page.locator(f".panel .{kind} .drawn").first
    plot.locator(".scatterlayer .trace").last.locator(".point").nth(place).click(force=True)
    expect(page.locator("#gallery")).to_be_visible()
    files = page.locator("#gallery .file").all_text_contents()
    page.keyboard.press("Escape")
    return sorted(files)


def test_names_are_plain_and_clicks_find_the_right_images(report, workspace):
    expect(report.locator("figure:not([hidden]) .plot:not(.drawn)")).to_have_count(0, timeout=30_000)
    assert report.locator(".class h3").all_text_contents() == CLASSES
    assert report.locator(".panel .cell").first.locator(".ytick").all_text_contents() == CLASSES
    assert report.locator("#notes").text_content() == NOTES

    study = open_study(open_workspace(workspace.path), "maps")
    results = study_results(study)
    run = runs_of(study, results.best())[results.median_repeat(results.best())]
    node = int(run.arrays["node"][0])
    on_node = [*run.split.train[run.arrays["train_node"] == node], *run.split.test[run.arrays["node"] == node]]
    assert files_behind(report, "node", node) == sorted(study.cohort.images[i].file for i in on_node)

    tests = workspace.predictions("maps", results.best() + 1).dropna(subset="predicted")
    label, given = tests[tests.label != tests.predicted].value_counts(["label", "predicted"]).idxmax()
    cell = CLASSES.index(label) * (len(CLASSES) + 1) + CLASSES.index(given)
    in_cell = tests.file[(tests.label == label) & (tests.predicted == given)]
    assert files_behind(report, "cell", cell) == sorted(set(in_cell))

    report.get_by_role("button", name="Find images").click()
    seen = report.locator("#gallery .file").all_text_contents()
    while (forward := report.locator("#gallery").get_by_role("button", name="Next")).is_enabled():
        forward.click()
        seen += report.locator("#gallery .file").all_text_contents()
    assert sorted(seen) == sorted(workspace.images("awkward").file)


def test_marks_survive_a_reload_and_import_as_a_new_label_version(report, workspace, tmp_path):
    suspects = workspace.suspects("maps")
    cards = report.locator(".suspect")
    expect(cards.first).to_contain_text(f"{suspects.times[0]} of {suspects.tested[0]} times")
    cards.nth(0).get_by_role("button", name="It is").click()
    cards.nth(1).get_by_role("button", name="Label is right").click()
    cards.nth(2).get_by_role("button", name="Exclude").click()
    cards.nth(3).get_by_label("Comment").fill("Out of <i>focus</i>")
    cards.nth(4).locator("> .tile").click()
    viewer = report.locator("#viewer")
    expect(viewer.locator("h3")).to_have_text(suspects.file[4])
    viewer.get_by_label("Relabel").select_option(label="+ A new class…")
    viewer.get_by_label("New class").fill("constructor")
    viewer.get_by_role("button", name="Use this class").click()

    warnings = []
    report.on("dialog", lambda dialog: (warnings.append(dialog.type), dialog.accept()))
    report.reload()
    assert warnings == ["beforeunload"]
    expect(report.locator("#reminder")).to_have_text("5 marks, not saved yet")
    report.get_by_label("Your name").fill("Lab 2")
    with report.expect_download() as download:
        report.get_by_role("button", name="Save review file").click()
    download.value.save_as(tmp_path / "review.json")
    report.goto(report.url)
    assert warnings == ["beforeunload"]

    version = workspace.datasets().label_version[0]
    proposals = workspace.import_review("awkward", tmp_path / "review.json").set_index("file").loc[suspects.file[:5]]
    assert proposals.action.tolist() == ["relabel", "confirm", "exclude", "comment", "relabel"]
    assert (proposals.comment.iloc[3], set(proposals.who)) == ("Out of <i>focus</i>", {"Lab 2"})
    workspace.accept("awkward", proposals.id)
    images = workspace.images("awkward").set_index("file").loc[suspects.file[:5]]
    assert workspace.datasets().label_version[0] == version + 1
    assert images.label.tolist() == [suspects.suggested[0], *suspects.label[1:4], "constructor"]
    assert images.status.tolist() == ["confirmed", "confirmed", "excluded", "given", "confirmed"]


def test_the_policy_refuses_anything_from_outside(page, workspace):
    page.goto((workspace.path.parent / "report.html").as_uri())
    refused = page.evaluate(
        """() => new Promise((resolve) => {
            addEventListener("securitypolicyviolation", (event) => resolve(event.effectiveDirective));
            Object.assign(new Image(), { onload: () => resolve("loaded"), src: "source/__init__ 0.png" });
        })"""
    )
    assert refused == "img-src"
