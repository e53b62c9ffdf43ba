import re
import shutil

import pytest
from playwright.sync_api import expect
from report.awkward import NAMES, awkward_workspace
from serving import serving
from studies.quick import ended, finished

from texsom import Workspace
from texsom.core.analysis.comparison import leaderboard
from texsom.core.analysis.predictions import runs_of
from texsom.core.datasets import open_dataset
from texsom.core.review.edits import open_proposals
from texsom.core.studies.job import run_study
from texsom.core.studies.managing import extend_study
from texsom.core.studies.study import list_studies, open_study
from texsom.core.workspace import open_workspace

PATIENCE = 120_000
expect.set_options(timeout=PATIENCE)

PLACE_OF = """(plot, wanted) => {
  const trace = plot._fullData.find((one) => one.name === "targets");
  const i = trace.customdata.findIndex((data) => String(data) === String(wanted));
  const { xaxis, yaxis } = plot._fullLayout;
  const box = plot.getBoundingClientRect();
  return [box.left + xaxis._offset + xaxis.l2p(trace.x[i]), box.top + yaxis._offset + yaxis.l2p(trace.y[i])];
}"""


@pytest.fixture(autouse=True)
def local_and_sound(page):
    """No page asks another host for anything, or shows an exception."""
    page.set_default_timeout(PATIENCE)
    foreign = []
    page.route(
        lambda url: not url.startswith("http://127.0.0.1:"),
        lambda route: foreign.append(route.request.url) or route.abort(),
    )
    yield
    assert not foreign
    assert not page.get_by_test_id("stException").count()


def at_rest(page):
    for _ in range(2):
        page.wait_for_timeout(300)
        expect(page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")


def plots(page, kind):
    return page.locator(f'[class*="st-key-clickable-{kind}"] .js-plotly-plot')


def files_behind(page, kind, *data):
    """Click the node or cell that carries `data`, and give the files of the images that open."""
    expect(plots(page, kind).locator(".scatterlayer .point").first).to_be_attached()
    at_rest(page)
    plots(page, kind).evaluate("plot => plot.scrollIntoView({block: 'center'})")
    page.mouse.click(*plots(page, kind).evaluate(PLACE_OF, list(data)), delay=50)
    images = page.get_by_role("dialog").locator(".gallery img")
    expect(images.first).to_be_visible()
    at_rest(page)
    return sorted(image.get_attribute("alt") for image in images.all())


def close_dialog(page):
    page.get_by_role("dialog").get_by_role("button", name="Close").click()
    expect(page.get_by_role("dialog")).to_have_count(0)


def test_from_an_empty_workspace_to_maps_and_matrices(page, textures, tmp_path):
    with serving(tmp_path / "ws") as server:
        page.goto(server.url)
        page.get_by_role("radio", name="Upload files or a ZIP").click()
        page.get_by_test_id("stFileUploaderDropzoneInput").and_(page.locator("[multiple]")).set_input_files(
            shutil.make_archive(tmp_path / "grains", "zip", textures)
        )
        page.get_by_role("button", name="Import 40 files").click()
        expect(page.get_by_text("40 files found = 40 imported")).to_be_visible()
        page.get_by_role("button", name="Launch a study").click()
        page.get_by_role("radio", name="Petrov et al.").click()
        expect(page.get_by_text("3,300 runs")).to_be_visible()
        page.get_by_role("spinbutton", name="Repeats").fill("4")
        page.keyboard.press("Enter")
        expect(page.get_by_text("264 runs")).to_be_visible()
        page.get_by_role("button", name=re.compile("Launch$")).dblclick()
        expect(page.get_by_text("Best setting")).to_be_visible()
        (study,) = list_studies(open_workspace(tmp_path / "ws"))
        assert ended(study).done == 264
        expect(page.get_by_role("button", name="Cancel")).to_have_count(0)
        page.get_by_role("radio", name="Side by side").click()
        expect(plots(page, "map-training")).to_have_count(2)
        expect(plots(page, "matrix")).to_have_count(2)
        expect(plots(page, "matrix-0").locator(".xtick")).to_have_text(["coarse", "fine", "medium", "(Unclassified)"])
        left, right = (plot.bounding_box() for plot in plots(page, "matrix").all())
        assert left["y"] == right["y"]
        assert left["x"] + left["width"] <= right["x"]


def test_one_click_on_a_demo_leads_to_a_finished_comparison(page, tmp_path):
    with serving(tmp_path / "ws") as server:
        page.goto(server.url)
        expect(page.get_by_text("Synthetic cork")).to_be_visible()
        page.get_by_role("button", name="Run a comparison").last.click()
        expect(plots(page, "matrix")).to_have_count(2)
        status = ended(list_studies(open_workspace(tmp_path / "ws"))[0])
        assert (status.state, status.failed) == ("finished", 0)
        expect(page.get_by_role("button", name="Cancel")).to_have_count(0)
        page.get_by_text("to know about these scores").click()
        expect(page.get_by_text("cannot show how a new specimen would fare")).to_be_visible()


def test_clicks_find_the_right_images_and_a_pasted_link_shows_the_same_view(page, tmp_path):
    workspace = awkward_workspace(tmp_path)
    study = open_study(open_workspace(workspace.path), "maps")
    run, files = runs_of(study, 1)[2], [image.file for image in study.cohort.images]
    with serving(workspace.path) as server:
        page.goto(f"{server.url}compare?section=side&settings={study.record.id}.2,{study.record.id}.1")
        page.get_by_role("combobox", name="Run").click()
        page.get_by_role("option", name="Repeat 3").click()
        page.get_by_role("radio", name="All repeats").click()
        expect(page).to_have_url(re.compile("repeat=3.*pool=all"))

        node = int(run.arrays["node"][0])
        on_node = [*run.split.train[run.arrays["train_node"] == node], *run.split.test[run.arrays["node"] == node]]
        for _ in range(2):  # The same node opens again.
            assert files_behind(page, "map-training-0", node) == sorted(files[i] for i in on_node)
            close_dialog(page)

        tests, classes = workspace.predictions("maps", 2).dropna(subset="predicted"), sorted(NAMES)
        label, given = tests[tests["label"] != tests["predicted"]].value_counts(["label", "predicted"]).idxmax()
        in_cell = set(tests["file"][(tests["label"] == label) & (tests["predicted"] == given)])
        assert files_behind(page, "matrix-0", classes.index(label), classes.index(given)) == sorted(in_cell)
        page.get_by_role("dialog").locator(".gallery button").first.click()
        expect(page.get_by_role("dialog").get_by_text("Nearest training images in repeat 3")).to_have_count(2)
        expect(page.get_by_role("dialog").get_by_text(f"Label: {label}")).to_be_visible()
        close_dialog(page)

        at_rest(page)
        expect(page.locator(".key span")).to_have_text(classes)
        expect(plots(page, "matrix-0").locator(".ytick")).to_have_text(classes)
        plots(page, "matrix-0").hover()
        with page.expect_download() as saved:
            plots(page, "matrix-0").locator('[data-title^="Download"]').click()
        assert saved.value.path().read_text().startswith("<svg")
        link, seen = page.url, page.locator(".heading, .caption").all_text_contents()
        page.goto("about:blank")

    workspace.run("awkward", "a newer study", preset="petrov", epochs=5, repeats=1)
    with serving(workspace.path, port=server.port):
        page.goto(link)
        expect(page.locator(".heading, .caption")).to_have_text(seen)


def test_the_back_and_forward_buttons_bring_their_views(page, grains):
    finished(grains, preprocess="zscore,pca")
    with serving(grains.files.root) as server:
        page.goto(f"{server.url}compare")
        expect(page).to_have_url(re.compile("section=board"))
        page.get_by_role("radio", name="Trends").click()
        expect(page).to_have_url(re.compile("section=trends"))
        for travel, section in ((page.go_back, "Leaderboard"), (page.go_forward, "Trends")):
            at_rest(page)
            travel()
            expect(page.get_by_role("radio", name=section)).to_be_checked()


def tick(page, row):
    """The table is a canvas, with rows of equal height below its header."""
    at_rest(page)
    page.get_by_test_id("stDataFrame").click(position={"x": 16, "y": 17 + 33 * row})
    at_rest(page)


def test_a_tick_stays_with_its_setting_when_results_arrive(page, grains):
    study = finished(grains, preprocess="none,zscore,pca")
    second = leaderboard(study).entries[1]
    with serving(grains.files.root) as server:
        page.goto(f"{server.url}compare")
        expect(page.get_by_test_id("stDataFrame")).to_be_visible()
        tick(page, 2)
        run_study(grains, extend_study(grains, study.record.id, baselines=True), workers=1)
        page.get_by_role("button", name="Show side by side").first.click()
        expect(page).to_have_url(re.compile(f"section=side&settings={second.id}&"))


def test_a_reviewers_link_browses_and_proposes_and_nothing_more(page, grains):
    finished(grains, preprocess="none", repeats=8)
    with serving(grains.files.root, "--token") as server:
        owner, reviewer = server.tokens
        page.set_extra_http_headers({"X-Texsom-Role": "owner"})
        page.goto(f"{server.url}review?token={reviewer}")
        page.get_by_role("button", name="Relabel").first.click()
        expect(page.get_by_text("has gone to the owner")).to_be_visible()
        assert "token" not in page.url
        assert reviewer not in page.evaluate("document.cookie")
        for name in ("Launch", "Workspace"):
            page.get_by_role("link", name=name).click()
            expect(
                page.get_by_text(re.compile(f"Only the owner can {'launch' if name == 'Launch' else 'manage'}"))
            ).to_be_visible()
        page.goto(f"{server.url}?adding=1")
        expect(page.get_by_text("40 images")).to_be_visible()
        at_rest(page)
        expect(page.get_by_role("button", name=re.compile("Add images|Import|Delete|Launch"))).to_have_count(0)

        page.locator(".gallery button").first.click()
        picture = page.get_by_role("dialog").locator('img[src*="/media/"]').get_attribute("src")
        assert page.request.get(picture).ok
        assert server.get("/" + picture.removeprefix(server.url)).status == 401

        data = open_dataset(grains, "grains")
        assert (data.record.version, len(open_proposals(grains, data))) == (1, 1)
        page.goto(f"{server.url}review?review=proposals&token={owner}")
        page.get_by_role("button", name="Accept 1 ticked").click()
        expect(page.get_by_text("Accepted 1 proposal")).to_be_visible()
        assert Workspace(grains.files.root).datasets()["label_version"].tolist() == [2]
