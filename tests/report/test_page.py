import html
import json
import re
from dataclasses import replace

import pytest
from report.awkward import NAMES, NOTES, QUICK, awkward_workspace

from texsom.core.access import tokens
from texsom.core.datasets import open_dataset
from texsom.core.errors import InputError
from texsom.core.review import edits
from texsom.core.studies.managing import create_study
from texsom.core.studies.planning import Request, plan_study
from texsom.core.studies.study import open_study
from texsom.core.workspace import open_workspace
from texsom.dashboard.report import build
from texsom.dashboard.report.build import build_report


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    return awkward_workspace(tmp_path_factory.mktemp("report"))


@pytest.fixture(scope="module")
def ws(workspace):
    return open_workspace(workspace.path)


@pytest.fixture(scope="module")
def page(ws):
    return build_report(ws, open_study(ws, "maps"), notes=NOTES)


def words(page, element_id):
    """The text of a section, list or notice."""
    inside = re.search(rf'<(\w+)[^>]* id="{element_id}".*?</\1>', page, re.DOTALL)[0]
    return " ".join(html.unescape(re.sub(r"<script.*?</script>|<[^>]*>", "", inside, flags=re.DOTALL)).split())


def embedded(page, element_id):
    return json.loads(re.search(rf'id="{element_id}">(.*?)</script>', page)[1])


def test_the_finding_gives_the_best_score_and_the_commonest_mix_up(workspace, page):
    best = workspace.compare("maps").iloc[0]
    finding = words(page, "finding")
    assert f"right class to {best.accuracy_mean:.1f} %" in finding
    assert f"± {best.accuracy_sd:.1f} points" in finding
    assert all(caution in finding for caution in workspace.cautions("maps"))

    tests = workspace.predictions("maps", best.setting).dropna(subset="predicted")
    errors = tests[tests.label != tests.predicted].value_counts(["label", "predicted"])
    label, given, count = re.match(r"(.+?) was taken for (.+?) in (\d+) of 16 tests", words(page, "mix-ups")).groups()
    assert errors[label, given] == errors.max() == int(count)


def test_the_table_has_each_class_with_its_scores(workspace, page):
    table = words(page, "scores")
    for name, recall in workspace.class_scores("maps")[["class", "recall"]].to_numpy():
        assert f"{name} 8 {100 * recall:.1f} %" in table


def test_names_and_notes_stay_text(page):
    assert embedded(page, "catalogue")["classes"] == sorted(NAMES)
    assert words(page, "notes") == " ".join(NOTES.split())


def test_notes_default_to_the_studys_own(ws):
    study = open_study(ws, "maps")
    study = replace(study, record=study.record._replace(note="Etched in nital."))
    assert words(build_report(ws, study), "notes") == "Etched in nital."
    assert "Etched in nital." not in build_report(ws, study, notes="")


def test_the_datasets_note_stands_under_the_title(ws, monkeypatch):
    data = open_dataset(ws, "awkward")
    noted = replace(data, record=data.record._replace(note="Computer-made images."))
    monkeypatch.setattr(build, "open_dataset", lambda *_: noted)
    assert "in 8 classes. Computer-made images." in words(build_report(ws, open_study(ws, "maps")), "top")


def test_it_holds_no_path_and_no_token(ws, monkeypatch):
    secrets = tokens(ws)
    reasons = [f"No such file: '{ws.files.cache / 'a.npy'}'", r"Denied: 'C:\\Users\\lab\\a.npy'", "Full: /var/lab/a"]
    monkeypatch.setattr(build, "study_cautions", lambda *_: [*reasons, "75/25 of </script>"])
    page = build_report(ws, open_study(ws, "maps"))
    assert not any(secret in page for secret in (str(ws.files.root.parent), secrets.owner, secrets.reviewer))
    assert words(page, "cautions").count("(a file)") == 3
    assert "75/25 of </script>" in words(page, "cautions")


def test_chosen_settings_are_shown_in_their_order(ws):
    study = open_study(ws, "maps")
    for chosen in ([0], [1, 0], [0, 1]):
        shown = re.findall(r'{"name":"(\w+)","answers"', build_report(ws, study, chosen))
        assert shown == [study.setting_names[number] for number in chosen]


def test_it_refuses_too_many_settings_and_those_without_runs(ws):
    with pytest.raises(InputError, match="at most 4"):
        build_report(ws, open_study(ws, "maps"), range(5))
    with pytest.raises(InputError, match="no finished runs of setting 3"):
        build_report(ws, open_study(ws, "maps"), [2])
    plan = plan_study(ws, Request("awkward", "petrov", {"epochs": [5]}))
    with pytest.raises(InputError, match="no finished runs"):
        build_report(ws, create_study(ws, plan, "not run"))


@pytest.mark.parametrize(
    ("protocol", "sentence"),
    [
        ("training-images", "learned from, and to {held_out_accuracy:.1f} % of images that it had never seen"),
        ("rotation", "Unturned, it got {held_out_accuracy:.1f} % right"),
        ("unknown-class", "It flagged {caught:.1f} % of the images of an untaught class"),
        ("one-split", "understates the uncertainty"),
    ],
)
def test_each_protocol_is_named_for_what_it_is(workspace, ws, protocol, sentence):
    score = workspace.run("awkward", protocol, protocol=protocol, repeats=1, **QUICK).iloc[0]
    page = build_report(ws, open_study(ws, protocol))
    assert sentence.format(**score) in words(page, "finding")
    assert ("This is a test on training images" in words(page, "finding")) == (protocol == "training-images")
    assert not re.search(r"\bnan\b", " ".join(words(page, part) for part in ("finding", "maps", "scores")))


def test_classifiers_without_a_map(workspace, ws):
    with pytest.warns(UserWarning, match="applies to none of the settings"):
        scores = workspace.run("awkward", "mapless", classifier="hamming,art2,majority,nearest", repeats=1, **QUICK)
    page = build_report(ws, open_study(ws, "mapless"), range(4))
    maps = words(page, "maps")
    assert "each class's template" in maps
    assert "the categories that formed" in maps
    assert maps.count("This classifier has no map.") == 2
    majority = scores.set_index("classifier").accuracy_mean["majority"]
    assert f"Majority class: {majority:.1f} %" in words(page, "rivals")


def test_a_report_short_of_room_says_so_and_keeps_typical_images(ws, page, monkeypatch):
    assert all(embedded(page, "thumbnails"))
    assert 'id="left-out"' not in page
    limit = len(page.encode()) - sum(map(len, embedded(page, "thumbnails"))) * 2 // 3
    monkeypatch.setattr(build, "MAX_BYTES", limit)
    monkeypatch.setattr(build, "MIN_IMAGE_BYTES", 0)
    short = build_report(ws, open_study(ws, "maps"), notes=NOTES)
    thumbnails = embedded(short, "thumbnails")
    assert len(short.encode()) <= limit
    assert f"The pictures of {thumbnails.count('')} of the 64 images are left out" in words(short, "left-out")
    assert all(thumbnails[images[0]] for images in embedded(short, "catalogue")["typical"])


def test_labels_changed_since_the_study_are_the_ones_shown(tmp_path):
    ws = open_workspace(awkward_workspace(tmp_path).path)
    before = embedded(build_report(ws, open_study(ws, "maps")), "catalogue")
    suspect, typical = before["suspects"][0][0], before["typical"][0][0]
    hashes = [before["hashes"][image] for image in (suspect, typical)]
    labels = open_dataset(ws, "awkward").labels
    edits.submit(ws, "awkward", [edits.Change(image, "relabel", labels[image].name, "bainite") for image in hashes])

    after = embedded(build_report(ws, open_study(ws, "maps")), "catalogue")
    assert after["classes"][after["labels"][suspect]] == "bainite"
    assert after["studied"] == before["studied"]
    assert suspect not in [image for image, *_ in after["suspects"]]
    assert typical not in after["typical"][0]
    assert after["key"] != before["key"]
