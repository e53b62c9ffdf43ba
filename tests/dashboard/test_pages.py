import html
from dataclasses import replace
from pathlib import Path

import pytest
from report.awkward import NAMES, awkward_workspace
from streamlit.testing.v1 import AppTest
from studies.quick import ended, finished

import texsom.dashboard
from texsom.core.classifiers.registry import CLASSIFIERS
from texsom.core.datasets import list_datasets, open_dataset
from texsom.core.evaluation.protocols import PROTOCOLS
from texsom.core.models.fitting import list_models
from texsom.core.review.edits import Change, open_proposals, rename_class, submit
from texsom.core.studies.study import list_studies
from texsom.core.workspace import open_workspace
from texsom.dashboard.pictures import MAP_KINDS
from texsom.dashboard.server import GUARDED

APP = str(Path(texsom.dashboard.__file__).with_name("app.py"))
PAGES = ["datasets", "launch", "studies", "compare", "features", "review", "discover", "classify", "workspace"]
VIEWS = [
    *((page, {}) for page in PAGES),
    *(("compare", {"section": "trends", "plot": plot}) for plot in ("factor", "heat", "parallel", "cost")),
    ("compare", {"section": "side", "maps": ",".join(MAP_KINDS), "difference": "1", "pool": "all", "cells": "shares"}),
    ("compare", {"section": "export"}),
    *(("features", {"space": space}) for space in ("pca", "lda")),
    ("features", {"show": "ranking"}),
    *(("features", {"show": "image", "inside": inside}) for inside in ("laws", "glcm", "cumulants")),
    *(("review", {"review": section}) for section in ("images", "proposals", "classes", "history")),
]


@pytest.fixture
def visit(monkeypatch):
    def open_page(ws, page, **view):
        monkeypatch.setenv("TEXSOM_WORKSPACE", str(ws.files.root))
        app = AppTest.from_file(APP, default_timeout=180)
        app.query_params.update(view)
        return checked(app.switch_page(f"views/{page}.py").run())

    return open_page


@pytest.fixture(scope="module")
def awkward(tmp_path_factory):
    return open_workspace(awkward_workspace(tmp_path_factory.mktemp("awkward")).path)


def checked(app):
    assert not app.exception, app.exception[0].value
    return app


def words(app):
    return html.unescape(" ".join(element.proto.body for element in app.get("html")))


def widget(widgets, label):
    return next(one for one in widgets if one.label.startswith(label))


def click(app, label):
    return checked(widget(app.button, label).click().run())


@pytest.mark.parametrize("page", PAGES[1:7])
def test_an_empty_workspace_says_what_to_do_next(visit, tmp_path, page):
    app = visit(open_workspace(tmp_path), page)
    assert "yet" in words(app)
    assert len(app.button) == 1


@pytest.mark.parametrize(("page", "view"), VIEWS, ids=str)
def test_every_view_draws_and_gives_no_name_to_markdown(visit, awkward, page, view):
    app = visit(awkward, page, **view)
    assert "notice error" not in words(app)
    assert not any("</script>" in element.proto.body for element in app.get("html"))
    kinds = ("markdown", "caption", "title", "subheader", "button", "expander", "toggle", "selectbox", "button_group")
    read_as_markdown = [getattr(e, "label", None) or str(e.value) for kind in kinds for e in app.get(kind)]
    assert not [text for text in read_as_markdown for name in NAMES[:5] if name in text]


@pytest.mark.parametrize("protocol", list(PROTOCOLS))
def test_every_classifier_shows_side_by_side_under_every_protocol(visit, grains, protocol):
    study = finished(grains, classifier=",".join(list(CLASSIFIERS)[:4]), protocol=protocol)
    settings = ",".join(f"{study.record.id}.{number}" for number in range(1, 5))
    app = visit(grains, "compare", section="side", settings=settings, maps="training,mosaic")
    assert len(app.get("plotly_chart")) == 3 + 2 + 4
    for caption in (
        "each class's template of 34 bits",
        "categories formed at vigilance",
        "has no map",
        "the median run",
    ):
        assert caption in words(app)
    assert ("on training images" in words(app)) == (protocol == "training-images")
    assert ("Held-out figure" in words(app)) == (protocol in ("training-images", "rotation"))


def test_import_launch_and_extend(visit, textures, tmp_path):
    ws = open_workspace(tmp_path)
    app = visit(ws, "datasets")
    widget(app.text_input, "Path").set_value(f'"{textures}"').run()
    assert "40 image files" in words(app)
    assert not list_datasets(ws)
    widget(app.text_input, "Dataset name").set_value("grains")
    click(app, "Import 40 files")
    assert open_dataset(ws, "grains").class_sizes == {"coarse": 16, "fine": 12, "medium": 12}

    app = visit(ws, "launch")
    app.button_group(key="launch.preset").set_value("petrov").run()
    assert "3,300 runs" in words(app)
    app.toggle(key="launch.own").set_value(True).run()
    app.multiselect(key="launch.petrov.preprocess").set_value(["zscore", "lda"]).run()
    app.multiselect(key="launch.petrov.components").set_value(["6"]).run()
    assert "the limit is 2" in words(app)
    assert not [button for button in app.button if button.label == "Launch"]
    app.multiselect(key="launch.petrov.components").set_value([])
    app.number_input(key="launch.petrov.repeats").set_value(4).run()
    assert "8 runs" in words(app)
    assert "Roughly" in words(app)
    click(app, "Launch")
    (study,) = list_studies(ws)
    assert ended(study).done == 8

    click(visit(ws, "compare"), "Add baselines")
    assert ended(list_studies(ws)[0]).done == 24
    assert "Support vector machine" in words(visit(ws, "compare"))

    app = click(visit(ws, "studies"), "Clone")
    assert app.multiselect(key="launch.petrov.preprocess").value == ["zscore", "lda"]
    assert "24 runs" in words(app)


def test_studies_are_renamed_and_deleted_and_an_old_link_says_so(visit, grains):
    kept, study = finished(grains, "kept", seed=1), finished(grains, preprocess="zscore,pca")
    link = dict(visit(grains, "compare", section="side").query_params)
    app = visit(grains, "studies")
    widget(app.text_input, "Name").set_value("renamed")
    click(app, "Save")
    assert [one.name for one in list_studies(grains)] == ["renamed", "kept"]
    assert "deleted" not in words(visit(grains, "compare", **link))
    app.checkbox(key=f"sure.{study.record.id}").check().run()
    click(app, "Delete")
    assert list_studies(grains) == [kept]
    assert "The study that this link shows has been deleted" in words(visit(grains, "compare", **link))


def test_choices_survive_a_change_of_page(visit, awkward):
    app = visit(awkward, "compare", section="side")
    app.selectbox(key="choice.repeat").set_value("3").run()
    app.switch_page("views/features.py").run().switch_page("views/compare.py").run()
    assert "Repeat 3" in words(checked(app))


def test_relabelling_a_suspect_outdates_the_study_which_runs_again_in_one_click(visit, grains):
    finished(grains, preprocess="none", repeats=8)
    app = click(visit(grains, "review"), "Relabel")
    assert "Relabelled" in words(app)
    assert open_dataset(grains, "grains").record.version == 2
    app = visit(grains, "studies")
    assert "Out of date" in words(app)
    click(app, "Run again")
    again = list_studies(grains)[0]
    assert (again.record.label_version, ended(again).done) == (2, 8)


def test_a_click_never_declines_a_proposal_that_arrived_unseen(visit, grains):
    data, reviewer = open_dataset(grains, "grains"), replace(grains, owner=False)
    first, second = (Change(image, "exclude", data.label(image).name) for image in list(data.images)[:2])
    submit(reviewer, data.record.id, [first])
    app = visit(grains, "review", review="proposals")
    submit(reviewer, data.record.id, [second])
    click(app, "Decline")
    assert second.image in [proposal.hash for proposal in open_proposals(grains, data)]


def test_a_model_is_made_and_classifies_a_folder(visit, grains, textures):
    finished(grains, preprocess="lda")
    app = click(visit(grains, "classify"), "Fit on the whole dataset")
    rename_class(grains, "grains", "fine", "smooth")
    click(app.run(), "Fit on the whole dataset")
    assert sorted(model.name for model in list_models(grains)) == [f"study, setting 1, labels {n}" for n in (1, 2)]
    widget(app.button_group, "From").set_value("path").run()
    widget(app.text_input, "Path").set_value(str(textures / "coarse")).run()
    assert "16 images classified" in words(click(app, "Classify"))


def test_without_the_owners_header_a_guarded_page_only_proposes(visit, grains, monkeypatch):
    finished(grains, preprocess="none", repeats=8)
    monkeypatch.setenv(GUARDED, "token")
    for page in ("launch", "workspace"):
        assert "Only the owner" in words(visit(grains, page))
    assert [button.label for button in visit(grains, "studies").button] == ["Compare"]
    click(visit(grains, "review"), "Exclude")
    data = open_dataset(grains, "grains")
    assert (data.record.version, [p.action for p in open_proposals(grains, data)]) == (1, ["exclude"])
