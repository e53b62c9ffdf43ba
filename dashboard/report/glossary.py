"""What the short names in a study's settings stand for."""

from ...core.analysis.comparison import Board
from ...core.classifiers.registry import CLASSIFIERS
from ...core.features.registry import FEATURE_SETS, parts
from ...core.naming import phrase
from ...core.preprocessing.registry import PREPROCESSINGS


def short_names(board: Board) -> list[tuple[str, str]]:
    """(name, meaning) for each feature set, preprocessing and classifier in use. One name may have two meanings."""
    settings = [entry.setting for entry in board.entries]
    features = [(part, f"Features: {FEATURE_SETS[part].title}.") for s in settings for part in parts(s.features)]
    preparations = [
        (phrase("preprocess", s.preprocess), f"How the features are prepared: {PREPROCESSINGS[s.preprocess].title}.")
        for s in settings
    ]
    classifiers = [(s.classifier, f"Classifier: {CLASSIFIERS[s.classifier].title}.") for s in settings]
    return list(dict.fromkeys([*features, *preparations, *classifiers]))
