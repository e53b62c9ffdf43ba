import numpy as np
import pytest
from evaluation.records import image
from hypothesis import given
from hypothesis import strategies as st

from texsom.core.evaluation.folds import assign_folds
from texsom.core.evaluation.protocols import PROTOCOLS
from texsom.core.evaluation.splits import Split, fit_seed, make_splits
from texsom.core.evaluation.units import find_units

seeds = st.integers(0, 2**32 - 1)
fold_counts = st.integers(2, 6)
class_sizes = st.lists(st.integers(2, 30), min_size=3, max_size=6)


@st.composite
def collections(draw):
    """Images whose specimens and copies cut across classes, and their labels."""
    sizes, rng = draw(class_sizes), np.random.default_rng(draw(seeds))
    y = rng.permutation(np.repeat(np.arange(len(sizes)), sizes))
    images = [image(i, specimen=f"s{rng.integers(len(y))}" if rng.random() < 0.6 else None) for i in range(len(y))]
    # Each class has an image that is on its own, so none is a single specimen.
    alone = np.unique(y, return_index=True)[1].tolist()
    others = [i for i in range(len(y)) if i not in alone]
    for i in alone:
        images[i] = image(i)
    for copy, original in rng.choice(others, (len(y) // 8, 2)):
        images[copy] = images[copy]._replace(copy_group=images[original].copy_group)
    return images, y


@given(class_sizes, fold_counts, seeds)
def test_single_images_are_stratified_as_evenly_as_whole_numbers_allow(sizes, folds, seed):
    y = np.repeat(3 + 4 * np.arange(len(sizes)), sizes)
    fold = assign_folds(y, np.arange(len(y)), folds, np.random.default_rng(seed))
    for part in [fold, *(fold[y == label] for label in set(y))]:
        assert np.ptp(np.bincount(part, minlength=folds)) <= 1


@given(st.integers(1, 4), st.integers(2, 9), fold_counts, seeds)
def test_equal_specimens_are_stratified_exactly(per_fold, size, folds, seed):
    groups = np.repeat(np.arange(3 * per_fold * folds), size)
    y = groups % 3
    fold = assign_folds(y, groups, folds, np.random.default_rng(seed))
    assert set(np.bincount(fold * 3 + y)) == {per_fold * size}


@given(collections(), st.integers(2, 4), seeds)
def test_each_round_tests_every_image_once(collection, folds, seed):
    images, y = collection
    splits = list(make_splits("held-out", y, find_units(images, y, folds)[0], folds, seed, range(2 * folds)))
    for one_round in splits[:folds], splits[folds:]:
        assert sorted(np.concatenate([split.test for split in one_round])) == list(range(len(y)))
    for split in splits:
        assert len(split.test) and sorted([*split.train, *split.test]) == list(range(len(y)))


@given(collections(), st.sampled_from(sorted(PROTOCOLS)), seeds)
def test_no_specimen_copy_or_turn_is_on_both_sides(collection, protocol, seed):
    images, y = collection
    for split in make_splits(protocol, y, find_units(images, y, 4)[0], 4, seed, range(9)):
        held_out = split.beside if protocol == "training-images" else [*split.tested, *split.beside]
        for kin in "hash", "specimen", "copy_group":
            trained = {getattr(images[i], kin) for i in split.trained} - {None}
            assert not trained & {getattr(images[i], kin) for i in held_out}


@given(collections(), st.sampled_from(sorted(PROTOCOLS)), st.integers(0, 11), seeds)
def test_a_repeat_ignores_the_other_repeats_and_all_names(collection, protocol, repeat, seed):
    images, y = collection
    renamed = [
        one._replace(file=one.file[::-1], copy_group=one.copy_group[::-1], specimen=one.specimen and one.specimen[::-1])
        for one in images
    ]
    among = list(make_splits(protocol, y, find_units(images, y, 4)[0], 4, seed, range(12)))[repeat]
    (alone,) = make_splits(protocol, y, find_units(renamed, y, 4)[0], 4, seed, range(repeat, repeat + 1))
    assert among.packed() == alone.packed() == Split.unpacked(alone.packed()).packed()


def test_rounds_and_seeds_give_new_splits_even_with_few_uneven_specimens():
    units = np.repeat(np.arange(30), np.arange(2, 32))
    splits = [split for seed in (0, 1) for split in make_splits("held-out", units % 3, units, 4, seed, range(24))]
    assert len({split.packed() for split in splits}) == 48
    assert len({fit_seed(seed, repeat) for seed in range(9) for repeat in range(9)}) == 81


def test_a_copy_links_two_specimens():
    images = [image(0, specimen="a"), image(1, specimen="a", copy_group="x"), image(2, specimen="b", copy_group="x")]
    units, divided = find_units([*images, image(3, specimen="b"), image(4), image(5)], np.array([0, 1] * 3), 4)
    assert (units.tolist(), divided) == ([0, 0, 0, 0, 1, 2], [])


@pytest.mark.parametrize(("rows", "columns", "along"), [(2, 8, "left"), (8, 2, "top")])
def test_the_tiles_of_a_lone_picture_are_divided_into_bands_across_its_long_side(rows, columns, along):
    corners = np.random.default_rng(0).permutation([(16 * r, 16 * c) for r in range(rows) for c in range(columns)])
    tiles = [image(i, top=t, left=s, source="p", copy_group="p", specimen="p") for i, (t, s) in enumerate(corners)]
    units, divided = find_units([*tiles, image(90), image(91)], np.array([0] * 16 + [1, 1]), 4)
    bands = {frozenset(getattr(tiles[i], along) for i in np.flatnonzero(units == unit)) for unit in units[:16]}
    assert divided == [0]
    assert bands == {frozenset({start, start + 16}) for start in (0, 32, 64, 96)}


def test_a_lone_specimen_is_divided_by_picture_but_never_between_copies():
    images = [image(i, specimen="s", copy_group=group) for i, group in enumerate("aabc")]
    copies = [image(i, copy_group="z") for i in (4, 5)]
    units, divided = find_units(images + copies, np.array([0, 0, 0, 0, 1, 1]), 4)
    assert (units.tolist(), divided) == ([0, 0, 1, 2, 3, 3], [0])


Y = np.repeat([0, 1, 2], [8, 12, 16])


def splits_of(protocol, repeats):
    return list(make_splits(protocol, Y, np.arange(len(Y)), 4, 7, range(repeats)))


def test_one_split_repeats_the_first_held_out_split():
    assert {split.packed() for split in splits_of("one-split", 6)} == {splits_of("held-out", 1)[0].packed()}


def test_rotation_turns_the_held_out_images_only():
    for turned, plain in zip(splits_of("rotation", 5), splits_of("held-out", 5), strict=True):
        assert turned.test.tolist() == turned.beside.tolist() == plain.test.tolist()
        assert (turned.train_turns.tolist(), turned.test_turns.tolist()) == ([0], [1, 2, 3])


def test_each_class_is_unknown_in_turn_and_a_round_tests_all_its_images():
    splits = splits_of("unknown-class", 12)
    for label in range(3):
        own = splits[label::3]
        assert all(split.unknown.tolist() == [label] and label not in Y[split.train] for split in own)
        assert sorted(np.concatenate([split.test for split in own])) == list(range(len(Y)))


def test_the_training_images_protocol_draws_one_image_a_class():
    splits = splits_of("training-images", 5)
    assert len({split.packed() for split in splits}) == 5
    for split in splits:
        assert Y[split.train].tolist() == [0, 1, 2] and split.tested.tolist() == split.trained.tolist()
        assert (len(split.tested), len(split.beside)) == (12, 33)
