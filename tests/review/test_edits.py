import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
from studies.quick import finished

from texsom.core.datasets import class_colours, open_dataset
from texsom.core.errors import ForbiddenError, InputError
from texsom.core.importing import import_images
from texsom.core.review import edits
from texsom.core.review.edits import Change
from texsom.core.review.review_file import import_review
from texsom.core.studies.managing import is_outdated


def now(ws):
    return open_dataset(ws, "grains")


def of_class(ws, name):
    return [image for image, label in sorted(now(ws).labels.items()) if label.name == name]


def review_file(*changes, **header):
    return json.dumps(
        {"format": "texsom-review", "version": 1, "dataset": "grains", "changes": changes} | header
    ).encode()


def test_one_submission_is_one_version_with_its_author(grains):
    a, b, c, d = of_class(grains, "fine")[:4]
    changes = [
        Change(a, "confirm", "fine"),
        Change(b, "relabel", "fine", " COARSE "),
        Change(c, "exclude", "fine"),
        Change(d, "comment", "fine", comment="dusty"),
    ]
    edits.submit(replace(grains, who="the expert"), "grains", changes)
    data = now(grains)
    assert [data.label(i) for i in (a, b, c, d)] == [
        ("fine", "confirmed"),
        ("coarse", "confirmed"),
        ("fine", "excluded"),
        ("fine", "given"),
    ]
    assert data.class_sizes == {"coarse": 17, "fine": 10, "medium": 12}
    newest = edits.history(grains, data)[0]
    assert (newest.version, newest.who, newest.summary) == (2, "the expert", "Relabelled 1, confirmed 1, excluded 1")
    assert [(comment.hash, comment.text) for comment in edits.comments(grains, data)] == [(d, "dusty")]


def test_a_study_keeps_its_labels_and_is_out_of_date_only_while_they_differ(grains):
    study, (a, b, *_) = finished(grains, repeats=1), of_class(grains, "fine")
    before = study.cohort.y.tolist()
    edits.submit(grains, "grains", [Change(a, "confirm", "fine")])
    assert not is_outdated(grains, study)
    edits.submit(grains, "grains", [Change(b, "relabel", "fine", "coarse")])
    assert is_outdated(grains, study)
    assert study.cohort.y.tolist() == before
    edits.undo(grains, "grains", 3)
    assert not is_outdated(grains, study)


def test_classes_are_added_renamed_merged_and_restored(grains):
    first, colours = now(grains).labels, class_colours(grains, now(grains).record.id)
    edits.add_class(grains, "grains", "pitted")
    with pytest.raises(InputError, match="'pitted' already"):
        edits.add_class(grains, "grains", "Pitted")
    edits.rename_class(grains, "grains", "fine", "Fine")
    assert class_colours(grains, now(grains).record.id)["Fine"] == colours["fine"]
    edits.rename_class(grains, "grains", "medium", "COARSE")
    assert now(grains).class_sizes == {"Fine": 12, "coarse": 28}
    assert edits.class_names(grains, now(grains)) == ["Fine", "coarse", "pitted"]
    assert [edits.undo(grains, "grains", version) for version in (3, 2)] == [12, 12]
    assert now(grains).labels == first
    with pytest.raises(InputError, match="cannot be undone"):
        edits.undo(grains, "grains", 1)


def test_undo_leaves_later_edits_alone(grains):
    a, b = of_class(grains, "fine")[:2]
    edits.submit(grains, "grains", [Change(image, "relabel", "fine", "coarse") for image in (a, b)])
    edits.submit(grains, "grains", [Change(b, "relabel", "coarse", "medium")])
    assert edits.undo(grains, "grains", 2) == 1
    assert [now(grains).label(image).name for image in (a, b)] == ["fine", "medium"]


def test_edits_at_once_lose_nothing(grains):
    contested, *others = of_class(grains, "fine")[:7]
    changes = [Change(image, "relabel", "fine", "coarse") for image in others]
    changes += [Change(contested, "relabel", "fine", name) for name in ("medium", "coarse")]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda change: edits.submit(grains, "grains", [change]), changes))
    data = now(grains)
    assert {data.label(image).name for image in others} == {"coarse"}
    (waiting,) = edits.open_proposals(grains, data)
    assert {waiting.label, data.label(contested).name} == {"medium", "coarse"}
    assert data.record.version == 8


def test_a_reviewer_only_proposes(grains):
    reviewer, (a, b, *_) = replace(grains, owner=False, who="the expert"), of_class(grains, "fine")
    edits.submit(reviewer, "grains", [Change(a, "relabel", "fine", "coarse", "too rough")])
    edits.name_images(reviewer, "grains", [b], "medium", replace=True)
    ids = [proposal.id for proposal in edits.open_proposals(grains, now(grains))]
    assert (now(grains).record.version, len(ids)) == (1, 2)
    for forbidden in (
        lambda: edits.settle(reviewer, "grains", accept=ids),
        lambda: edits.add_class(reviewer, "grains", "x"),
        lambda: edits.rename_class(reviewer, "grains", "fine", "x"),
        lambda: edits.undo(reviewer, "grains", 2),
        lambda: import_review(reviewer, "grains", review_file()),
    ):
        with pytest.raises(ForbiddenError):
            forbidden()
    edits.settle(grains, "grains", accept=ids[:1], decline=ids[1:])
    data = now(grains)
    assert [data.label(image).name for image in (a, b)] == ["coarse", "fine"]
    assert edits.history(grains, data)[0].summary == "Relabelled 1, as proposed by the expert"
    assert [comment.who for comment in edits.comments(grains, data)] == ["the expert"]
    assert not edits.open_proposals(grains, data)


def test_a_review_file_is_imported_once_and_disagreeing_ones_are_not_both_accepted(grains):
    mark = {"image": of_class(grains, "fine")[0], "action": "relabel", "seen": "fine", "label": "=1+1"}
    assert [import_review(grains, "grains", prefix + review_file(mark)) for prefix in (b"", b"\xef\xbb\xbf")] == [1, 0]
    assert import_review(grains, "grains", review_file(mark | {"action": "confirm"}, reviewer="another")) == 1
    with pytest.raises(InputError, match="disagree"):
        edits.settle(grains, "grains", accept=[p.id for p in edits.open_proposals(grains, now(grains))])
    assert now(grains).record.version == 1


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"", "damaged"),
        (review_file()[:-9], "damaged"),
        (b'{"format": "texsom-study", "version": 1}', "not a review"),
        (review_file(version=2, changes="anything"), "Upgrade texsom"),
        (review_file({"image": "0", "file": "x.png", "action": "exclude", "seen": None}), "such as x.png, are not in"),
    ],
)
def test_a_bad_review_file_names_its_fault(grains, content, words):
    with pytest.raises(InputError, match=words):
        import_review(grains, "grains", content)


def test_a_conflict_shows_its_labels_and_is_settled_by_relabelling(grains, textures, tmp_path):
    shutil.copytree(textures, tmp_path / "more")
    shutil.copy(tmp_path / "more/fine/0_000.png", tmp_path / "more/coarse/copy.png")
    import_images(grains, tmp_path / "more", "mixed")
    data = open_dataset(grains, "mixed")
    ((image, names),) = edits.conflicting_labels(grains, data).items()
    assert (names, len(data.sample.images)) == (["coarse", "fine"], 39)
    edits.submit(grains, "mixed", [Change(image, "relabel", data.label(image).name, "fine")])
    assert open_dataset(grains, "mixed").class_sizes["fine"] == 12
