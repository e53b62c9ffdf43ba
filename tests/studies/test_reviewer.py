from dataclasses import replace

import pytest
from studies.quick import finished, plan

from texsom.core import access, datasets, demos, importing, upkeep
from texsom.core.analysis.results import study_results
from texsom.core.errors import ForbiddenError
from texsom.core.models import classifying, fitting
from texsom.core.review import edits, review_file
from texsom.core.studies import job, launching, managing
from texsom.core.studies.study import open_study

OWNERS_ONLY = [
    (importing.import_images, "folder", "new"),
    (importing.preview_import, "folder"),
    (importing.preview_picture, "folder"),
    (demos.import_demo, "cork"),
    (datasets.delete_dataset, "grains"),
    (managing.create_study, "plan", "new"),
    (managing.launch_study, "plan", "new"),
    (managing.extend_study, "done"),
    (managing.describe_study, "done"),
    (managing.delete_study, "done"),
    (job.run_study, "study"),
    (launching.start_study, "study"),
    (launching.cancel_study, "study"),
    (fitting.fit_model, "study"),
    (fitting.keep_model, "model", "new"),
    (fitting.delete_model, "record"),
    (classifying.classify_server_path, "model", "folder", None),
    (edits.settle, "grains"),
    (edits.add_class, "grains", "new"),
    (edits.rename_class, "grains", "fine", "new"),
    (edits.undo, "grains", 2),
    (review_file.import_review, "grains", b"{}"),
    (upkeep.space_used,),
    (upkeep.reclaim_space,),
    (upkeep.back_up, "empty"),
    (access.tokens,),
]


@pytest.fixture(scope="module")
def things(stocked, textures, tmp_path_factory):
    ws = stocked()
    study = finished(ws, "done", repeats=1)
    model = fitting.fit_model(ws, study)
    return {
        "reviewer": replace(ws, owner=False),
        "folder": textures,
        "empty": tmp_path_factory.mktemp("empty"),
        "plan": plan(ws),
        "study": study,
        "model": model,
        "record": fitting.keep_model(ws, model, "kept"),
    }


@pytest.mark.parametrize("call", OWNERS_ONLY, ids=lambda call: call[0].__name__)
def test_a_reviewer_is_refused_and_changes_nothing(things, call):
    ws, (use_case, *arguments) = things["reviewer"], call
    before = ws.db.stamp(), set(ws.files.root.rglob("*"))
    with pytest.raises(ForbiddenError):
        use_case(ws, *(things.get(argument, argument) for argument in arguments))
    assert (ws.db.stamp(), set(ws.files.root.rglob("*"))) == before


def test_a_reviewer_can_browse(things):
    assert study_results(open_study(things["reviewer"], "done")).table.n.tolist() == [1]
