import json
from itertools import product

import numpy as np
import pytest
from made_up import write_textures
from studies.quick import finished, outcomes, plan

from texsom.core.errors import InputError, NotFoundError
from texsom.core.importing import ImportOptions, import_images
from texsom.core.presets import PRESETS, parse_sweep
from texsom.core.studies.job import run_study
from texsom.core.studies.managing import create_study
from texsom.core.studies.planning import Request, plan_study
from texsom.core.studies.study_file import read_study_file, write_study_file


@pytest.fixture(scope="module")
def ws(stocked, tmp_path_factory):
    """Planning changes nothing, so its tests share a workspace."""
    ws = stocked()
    import_images(ws, write_textures(tmp_path_factory.mktemp("seven"), "abcdefg", per_class=4, side=16), "seven")
    return ws


def test_petrov_is_the_papers_whole_study(ws):
    four = {"none": None, "zscore": None, "pca": 5, "lda": 6}.items()
    epochs, topologies = (50, 100, 250, 500, 1000, 2500, 5000, 7500), ("3x20", "5x12", "6x10", "6x20", "10x12", "12x10")
    expected = (
        {(*way, "15x8", count) for way, count in product(four, epochs)}
        | {(*way, topology, 500) for way, topology in product(four, topologies)}
        | {("pca", k, "15x8", 500) for k in range(1, 11)}
        | {("lda", k, "15x8", 500) for k in range(1, 7)}
    )
    found = plan_study(ws, Request("seven", "petrov"))
    assert {(s.preprocess, s.components, s.topology, s.epochs) for s in found.settings} == expected
    assert (len(found.settings), found.repeats) == (70, 50)
    assert {(s.features, s.classifier, s.trainer, s.lattice, s.empty_nodes, s.novelty) for s in found.settings} == {
        ("paper34", "som", "petrov", "hex", "unclassified", "off")
    }


def test_a_presets_sweep_is_clipped_to_the_dataset(ws):
    settings = plan_study(ws, Request("grains", "petrov")).settings
    assert {s.components for s in settings if s.preprocess == "lda"} == {1, 2}


def test_a_factor_drops_the_sweeps(ws):
    (one,) = plan_study(ws, Request("seven", "petrov", parse_sweep({"preprocess": "lda", "epochs": "250"}))).settings
    assert (one.preprocess, one.components, one.topology, one.epochs) == ("lda", 6, "15x8", 250)


def test_lists_multiply_and_idle_factors_do_not(ws):
    settings = plan(ws, preprocess="zscore,pca", components=[2, 3], classifier="som,nearest", epochs="5,9,9").settings
    assert len(settings) == (1 + 2) * (2 + 1)


def test_akhmetshin_has_both_of_the_papers_classifiers(ws):
    wide, narrow, net = plan_study(ws, Request("grains", "akhmetshin")).settings
    assert [(s.features, s.classifier, s.lags) for s in (wide, narrow)] == [
        ("cumulants", "hamming", 64),
        ("cumulants", "hamming", 32),
    ]
    assert (net.features, net.classifier, np.prod(net.shape)) == ("sgld", "som", 20)


def test_the_default_is_one_setting_with_every_open_value_settled(ws):
    found = plan_study(ws, Request("grains"))
    (setting,) = found.settings
    assert (found.repeats, setting.features) == (20, PRESETS["recommended"].base["features"])
    assert min(setting.shape) >= 2


def test_a_sweep_takes_values_as_people_give_them():
    given = {"epochs": np.array([5, 9]), "topology": (15, 8), "lattice": " hex, rect,", "lags": None, "turns": 1}
    assert parse_sweep(given) == {"epochs": [5, 9], "topology": ["15x8"], "lattice": ["hex", "rect"], "turns": [1]}
    assert parse_sweep({"topology": [(15, 8), "8x15"]}) == {"topology": ["15x8", "8x15"]}


@pytest.mark.parametrize(
    ("wishes", "limit"),
    [
        ({"preprocess": "lda", "components": 6}, "with 3 classes in training the limit is 2"),
        ({"preprocess": "lda", "components": 2, "protocol": "unknown-class"}, "the limit is 1"),
        ({"preprocess": "pca", "components": 30}, "with 30 training images the limit is 29"),
        ({"preprocess": "pca", "components": 9, "features": "glcm"}, "glcm has 8 features"),
        ({"preprocess": "pca", "components": [None, 2]}, "components cannot be None"),
        ({"novelty": "flag", "protocol": "training-images"}, "one image a class"),
        ({"protocol": "other"}, "Choose from held-out"),
        ({"epochs": ""}, "at least one value for epochs"),
        ({"colour": "red"}, "no factor 'colour'"),
        ({"folds": 1}, "from 2 to 100"),
        ({"folds": 41}, "at least 41 specimens, and there are 40"),
        ({"seed": -1}, "from 0 to"),
        ({"repeats": 0}, "at least 1"),
    ],
)
def test_an_impossible_wish_is_refused_naming_the_limit(ws, wishes, limit):
    with pytest.raises(InputError, match=limit):
        plan(ws, **wishes)


def test_an_unknown_dataset_or_preset_lists_the_known_ones(ws):
    with pytest.raises(NotFoundError, match="'grains'"):
        plan(ws, dataset="grain")
    with pytest.raises(InputError, match="petrov"):
        plan_study(ws, Request("grains", "petrof"))


@pytest.mark.parametrize(
    ("classes", "side", "cause"),
    [
        ({"a": 6, "b": 1}, 16, "'b' is too small to split"),
        ({"a": 6}, 16, "at least 2 classes"),
        ({"a": 4, "b": 4}, 12, r"png is 12x12 pixels, but paper34 needs at least 16x16"),
    ],
)
def test_an_unfit_dataset_is_refused(grains, tmp_path, classes, side, cause):
    import_images(grains, write_textures(tmp_path, classes, side=side), "unfit")
    with pytest.raises(InputError, match=cause):
        plan(grains, dataset="unfit")


def test_a_single_specimen_is_split_by_region_and_the_study_says_so(grains, tmp_path):
    import_images(grains, write_textures(tmp_path, "ab", per_class=1, side=64), "tiles", ImportOptions(tile=16))
    study = create_study(grains, plan(grains, dataset="tiles"), "regions")
    (note,) = study.design.notes
    assert "'a', 'b'" in note and "cannot show how a new specimen would fare" in note
    for split in map(study.cohort.split, range(4)):
        tested = [study.cohort.images[i] for i in split.test]
        assert len(tested) == 8 and len({(tile.source, tile.left) for tile in tested}) == 2


def test_the_tiles_of_a_picture_stay_together(grains, tmp_path):
    import_images(grains, write_textures(tmp_path, "ab", per_class=4, side=32), "tiles", ImportOptions(tile=16))
    cohort = create_study(grains, plan(grains, dataset="tiles"), "tiles").cohort
    for split in map(cohort.split, range(4)):
        assert not {cohort.images[i].source for i in split.train} & {cohort.images[i].source for i in split.test}


def test_repeats_are_rounded_up_so_that_every_class_is_unknown_equally_often(ws):
    assert plan(ws, protocol="unknown-class", repeats=4).repeats == 6


def test_a_study_file_repeats_the_study_elsewhere_under_other_file_names(grains, stocked, textures, tmp_path):
    first = finished(grains, preprocess="lda,pca", seed=5, folds=3, repeats=2, protocol="rotation")
    for number, path in enumerate(sorted(textures.glob("*/*"), reverse=True)):
        (tmp_path / path.parent.name).mkdir(exist_ok=True)
        (tmp_path / path.parent.name / f"{number}.png").write_bytes(path.read_bytes())
    other = stocked()
    import_images(other, tmp_path, "renamed")
    request = read_study_file(other, write_study_file(first).encode(), "renamed")
    second = create_study(other, plan_study(other, request), "again")
    run_study(other, second)
    assert len(outcomes(first)) == 4 and outcomes(second) == outcomes(first)


def test_a_study_file_for_other_images_is_refused_unless_that_is_meant(ws):
    content = write_study_file(create_study(ws, plan(ws), "exported")).encode()
    with pytest.raises(InputError, match="--other-data"):
        read_study_file(ws, content, "seven")
    assert read_study_file(ws, content, "seven", other_data=True).dataset == "seven"
    for change, cause in [({"version": 2}, "Upgrade"), ({"settings": []}, "settings"), ({"format": "x"}, "format")]:
        with pytest.raises(InputError, match=cause):
            read_study_file(ws, json.dumps(json.loads(content) | change).encode(), "grains")
    with pytest.raises(InputError, match="not a study file"):
        read_study_file(ws, b"\x89PNG", "grains")
