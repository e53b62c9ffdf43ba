"""Plain words for a stored setting and study, for captions and a paper's methods section."""

from ..classifiers.registry import CLASSIFIERS
from ..features.registry import FEATURE_SETS, parts
from ..naming import differing, phrase
from ..preprocessing.registry import PREPROCESSINGS
from ..setting import Setting
from ..studies.study import Study
from .trends import ordered

_TRAINERS = {"petrov": "Petrov's batch rule", "kohonen": "Kohonen's batch rule", "minisom": "MiniSom's online rule"}
_LATTICES = {"hex": "hexagonal", "rect": "rectangular"}


def describe_setting(setting: Setting) -> str:
    """Every factor that applies, in one sentence."""
    factors = setting.factors
    details = {
        part: [FEATURE_SETS[part].title, *(phrase(name, factors[name]) for name in FEATURE_SETS[part].factors)]
        for part in parts(setting.features)
    }
    features = " and ".join(f"{part} ({', '.join(words)})" for part, words in details.items())
    preprocessing = _lower(PREPROCESSINGS[setting.preprocess].title)
    if setting.components:
        preprocessing += f" ({setting.components} kept)"
    kind = CLASSIFIERS[setting.classifier]
    if setting.classifier == "som":
        empty = "left unclassified" if setting.empty_nodes == "unclassified" else "sent to the nearest labelled node"
        classifier = (
            f"a {setting.topology} {_LATTICES[setting.lattice]} map trained by {_TRAINERS[setting.trainer]} for "
            f"{setting.epochs} epochs, with {phrase('labelling', setting.labelling)} and images on empty nodes {empty}"
        )
    else:
        classifier = ", ".join([f"classifier: {kind.title}", *(phrase(name, factors[name]) for name in kind.factors)])
    novelty = ""
    if setting.novelty != "off":
        outcome = "flagged" if setting.novelty == "flag" else "left unclassified"
        novelty = f"; unusual images {outcome} at {setting.false_alarms:g} % false alarms"
    return f"Features {features}; {preprocessing}; {classifier}{novelty}."


def methods_paragraph(study: Study, setting: int, dataset: str) -> str:
    """How the study was run, with one of its settings in full."""
    design, repeats = study.design, study.record.repeats
    specimens = f" from {design.specimens} specimens" if design.specimens else ""
    sentences = [f"The dataset {dataset} held {design.images} images{specimens} in {len(design.classes)} classes."]
    if any(design.recipe.crop):
        sentences.append(
            "Margins of {}, {}, {} and {} pixels (top, bottom, left, right) were cut off.".format(*design.recipe.crop)
        )
    if design.recipe.tile:
        sentences.append(f"The images are tiles of {design.recipe.tile} pixels a side.")
    sentences.append(f"There were {repeats} repeats from seed {design.seed}. {study.protocol.meaning}")
    if design.protocol != "training-images":
        whole = "each specimen and all copies of an image" if design.specimens else "all copies of an image"
        sentences.append(
            f"Splits came from stratified {design.folds}-fold cross-validation ({100 / design.folds:.0f} % tested), "
            f"keeping {whole} on one side. All preprocessing was fitted on the training part alone."
        )
    if factors := differing(study.settings):
        swept = "; ".join(
            f"{name.replace('_', ' ')} "
            + ", ".join(map(str, ordered(name, [s.factors[name] for s in study.settings if name in s.factors])))
            for name in factors
        )
        sentences.append(f"{len(study.settings)} settings were compared on the same splits ({swept}).")
    sentences.append(f"The setting reported used these parts. {describe_setting(study.settings[setting])}")
    sentences.append("Accuracy is the mean over the repeats, and an unclassified image counts as an error.")
    versions = ", ".join(f"{name} {value}" for name, value in design.environment.items())
    return " ".join([*sentences, *design.notes, f"It ran with {versions}."])


def _lower(title: str) -> str:
    return title[0].lower() + title[1:]
