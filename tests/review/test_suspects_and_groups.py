import numpy as np
import pytest
from made_up import write_textures
from studies.quick import finished

from texsom import Workspace
from texsom.core.analysis.predictions import prediction_tables
from texsom.core.datasets import open_dataset
from texsom.core.importing import ImportOptions, import_images
from texsom.core.review import edits
from texsom.core.review.discovery import agreement, discover
from texsom.core.review.edits import Change
from texsom.core.review.suspects import find_suspects, unreviewed


def test_a_planted_wrong_label_heads_the_queue_until_it_is_reviewed(grains):
    planted = next(
        image for image, label in sorted(open_dataset(grains, "grains").labels.items()) if label.name == "fine"
    )
    edits.name_images(grains, "grains", [planted], "coarse", replace=True)
    study = finished(grains, preprocess="pca", components=2, topology="3x2", epochs=150, repeats=12)
    queue = find_suspects(study, 0)
    assert (queue[0].image.hash, queue[0].label, queue[0].suggested, queue[0].tally) == (
        planted,
        "coarse",
        "fine",
        "3 of 3 times",
    )
    order = [(suspect.times / suspect.tested, suspect.margin) for suspect in queue]
    assert order == sorted(order, reverse=True)
    table = next(prediction_tables(study)).dropna(subset="predicted")
    assert {s.image.file: s.times for s in queue} == table["file"][
        table["label"] != table["predicted"]
    ].value_counts().to_dict()
    edits.submit(grains, "grains", [Change(planted, "confirm", "coarse")])
    assert unreviewed(queue, open_dataset(grains, "grains")) == queue[1:]


@pytest.mark.slow
def test_labels_changed_at_random_on_neu_head_the_queue(real_data, tmp_path):
    from benchmarks.review import share_found

    workspace = Workspace(tmp_path)
    assert share_found(workspace, real_data / "neu", seed=0) >= 95


def test_groups_found_without_labels_match_the_textures_and_can_be_named(grains, tmp_path):
    write_textures(tmp_path / "two", {"a": 20, "unused": 0, "also unused": 0, "b": 12})
    import_images(grains, tmp_path / "two", "two", ImportOptions(labels_from="none"))
    data = open_dataset(grains, "two")
    found = discover(grains.files, data, "multiscale")
    groups = found.groups(2)
    assert agreement(data, groups[found.node]) is None
    members = [[data.usable[i] for i in found.members(np.flatnonzero(groups == group))] for group in (0, 1)]
    assert [{image.file[0] for image in group} for group in members] == [{"a"}, {"b"}]

    edits.name_images(grains, "two", [image.hash for image in members[1][:5]], "rough")
    edits.name_images(grains, "two", list(data.images), "smooth")
    named = open_dataset(grains, "two")
    assert named.class_sizes == {"rough": 5, "smooth": 27}
    assert discover(grains.files, named, "multiscale").node.tolist() == found.node.tolist()
    assert agreement(named, groups[found.node]).purity == pytest.approx(100 * (20 + 7) / 32)
