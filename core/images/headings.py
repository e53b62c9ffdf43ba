"""What the heading of a column in a label sheet means, in the commonest languages."""

import re
import unicodedata


def key(heading: str) -> str:
    """The heading's letters and digits, without case or accents."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKD", heading).casefold())


def _any(words: str) -> str:
    return f"(?:{'|'.join(map(key, words.split()))})"


class Meaning:
    """The headings that a regular expression over their keys describes."""

    def __init__(self, pattern: str) -> None:
        self._pattern = re.compile(pattern)

    def fits(self, heading: str) -> bool:
        return bool((letters := key(heading)) and self._pattern.fullmatch(letters))


_NAME = "name nom nombre nome nazwa имя название adı 名"
_NUMBER = "id n no nr num number nummer numéro numer номер key code código kennung bezeichnung label 番号 编号"
_OF = _any("of de del du do da di d della dela")
_FILES = _any(
    "image img file picture photo micrograph datei bild foto fichier archivo imagen arquivo immagine plik pliku файл "
    "файла dosya ファイル 画像 文件"
)
_LABELS = _any(
    "class classes label labels category categories klasse klassen kategorie classe catégorie clase categoría etiqueta "
    "étiquette etichetta klasa kategoria etykieta класс метка категория sınıf etiket ラベル クラス 分類 类别 标签"
)
_SPECIMENS = _any(
    "specimen specimens sample samples probe proben prüfling échantillon éprouvette muestra probeta campione provino "
    "amostra próbka próbki образец образца numune 試料 試験片 サンプル 样品 试样"
)
_ID = _any(f"{_NAME} {_NUMBER}")

# `Nom du fichier`, `Proben-Nr.`, `ID de muestra`: the word, with "name" or "number" before or after it.
FILE = Meaning(f"({_any(_NAME)}{_OF}?)?{_FILES}*{_any(f'{_NAME} path pfad id')}?")
LABEL = Meaning(f"({_any(_NAME)}{_OF}?)?{_LABELS}+{_any(_NAME)}?")
SPECIMEN = Meaning(f"({_ID}{_OF}?)?{_SPECIMENS}{_ID}?")
FOLDER = Meaning("(sub)?(folder|dir|directory)(name)?|split|ordner|dossier|carpeta")
NEVER_LABEL = Meaning(
    _any(
        "mag magnification scale detector width height date time note notes comment comments remark remarks index "
        "vergrößerung datum bemerkung bemerkungen kommentar grossissement remarque remarques commentaire commentaires "
        "aumento fecha notas comentarios observaciones"
    )
)
