import pytest
from hypothesis import given
from hypothesis import strategies as st

from texsom.core.errors import InputError
from texsom.core.naming import setting_names
from texsom.core.recommended import RECOMMENDED
from texsom.core.setting import Setting, choices, make_setting

settings = st.fixed_dictionaries(
    {name: st.sampled_from(choices(name)) for name in ("preprocess", "classifier", "trainer", "lattice", "novelty")},
    optional={
        "features": st.sampled_from(["glcm", "cumulants", "sgld+laws"]),
        "components": st.integers(1, 3),
        "epochs": st.integers(1, 3),
        "lags": st.integers(1, 3),
        "topology": st.sampled_from(["15x8", "8x15"]),
        "vigilance": st.sampled_from([0.5, 0.9]),
    },
).map(lambda factors: make_setting(**factors))


def test_a_factor_that_does_not_apply_changes_nothing():
    plain = make_setting(classifier="nearest")
    dressed = make_setting(classifier="nearest", epochs=3, components=2, lags=5, false_alarms=9, trainer="minisom")
    assert (dressed, hash(dressed)) == (plain, hash(plain))
    assert plain.factors == {"features": "paper34", "preprocess": "zscore", "classifier": "nearest", "novelty": "off"}


def test_spellings_of_one_setting_are_equal():
    spelled = make_setting(topology=" 015 X 8", epochs="500", features="paper34 + paper34")
    assert spelled == make_setting(topology=(15, 8)) == Setting() != make_setting(topology="8x15")


@given(settings)
def test_a_setting_is_made_again_from_its_factors(setting):
    assert make_setting(**setting.factors) == setting


@given(st.lists(settings, min_size=1, max_size=6, unique=True))
def test_different_settings_get_different_names(some):
    names = setting_names(some)
    assert len(set(names)) == len(some) and all(names)


def test_names_show_only_what_differs():
    some = [make_setting(preprocess="none", epochs=50), make_setting(preprocess="lda", components=2)]
    assert setting_names(some) == ["no preprocessing · 50 epochs", "lda · 500 epochs"]
    assert setting_names([*some, RECOMMENDED])[2] == "multiscale · shrinkage-lda · kohonen rule · auto · 32 epochs"


@pytest.mark.parametrize(
    ("factors", "rule"),
    [
        ({"epochs": 0}, "epochs cannot be 0.*greater than or equal to 1"),
        ({"epochs": "many"}, "epochs cannot be 'many'"),
        ({"topology": "15"}, "such as 15x8"),
        ({"topology": "0x8"}, "positive"),
        ({"topology": "101x100"}, "the limit is 10,000"),
        ({"features": "paper34+"}, "Choose from paper34"),
        ({"classifier": "forest"}, "Choose from som"),
        ({"vigilance": float("nan")}, "vigilance"),
        ({"turns": 2}, "1 or 4"),
    ],
)
def test_a_bad_value_is_refused_with_its_rule(factors, rule):
    with pytest.raises(InputError, match=rule):
        make_setting(**factors)
