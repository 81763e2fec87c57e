"""Which viseme each label of a lip-sync file stands for."""

# ruff: noqa: RUF001 - some letters of the IPA look like Latin ones

import unicodedata
from collections.abc import Callable, Sequence
from typing import TypeAlias

from ...motion.face.roles import VOWELS, Viseme

Alphabet: TypeAlias = Callable[[str], Viseme | None]  # takes a label in lower case

_SILENCES = {"", "sil", "sp", "spn", "pau", "rest", "h#", "<eps>", "<sil>", "<p:>", "_", "#"}


def _table(**labels: str) -> dict[str, Viseme]:
    return {label: Viseme[name] for name, text in labels.items() for label in text.split()}


_RHUBARB = _table(PP="a", SS="b", EH="c", AA="d", OH="e", OU="f", FF="g", NN="h", REST="x")
_PRESTON_BLAIR = _table(AA="ai", EH="e", OH="o", OU="u wq", DD="etc", NN="l", PP="mbp", FF="fv")
_FLEMING_DOBBS = _table(
    PP="mbp", NN="nltdr", FF="fv", TH="th", KK="gk", CH="sh", OH="o", EH="ehsz", AA="aa", IH="iy"
)
_ARPABET = _table(
    PP="p b m em",
    FF="f v",
    TH="th dh",
    DD="t d dx",
    KK="k g ng hh q eng",
    CH="ch jh sh zh",
    SS="s z",
    NN="n l el en nx",
    RR="r er axr",
    AA="aa ae ah ay aw",
    EH="eh ey ax",
    IH="ih iy ix y",
    OH="ao ow oy",
    OU="uh uw ux w wh",
)
_IPA = _table(
    PP="p b m ɓ ʙ",
    FF="f v ɱ ɸ β ʋ",
    TH="θ ð",
    DD="t d ʈ ɖ ɾ ɽ ɗ",
    KK="k g ɡ ŋ c ɟ q ɢ ɴ x ɣ χ h ɦ ħ ʕ ʔ ʁ ʀ ʝ ɰ ɠ",
    CH="ʃ ʒ ɕ ʑ ʂ ʐ ʧ ʤ",
    SS="s z ʦ ʣ",
    NN="n l ɫ ɲ ɳ ɭ ʎ ɬ ɮ ɺ ʟ",
    RR="r ɹ ɻ ɚ ɝ",
    AA="a ɑ æ ɐ ʌ ɶ",
    EH="e ɛ ə ɜ ɘ ɤ",
    IH="i ɪ ɨ j ɯ ᵻ",
    OH="o ɔ ɒ ø œ ɵ ɞ",
    OU="u ʊ ʉ y ʏ w ʍ ɥ",
)
_STOPS = "tdʈɖpkbgɡcɟ"


def _arpabet(label: str) -> Viseme | None:
    """Without its stress, and without the place in the word that Kaldi adds."""
    return _ARPABET.get(label.partition("_")[0].rstrip("0123"))


def _ipa(label: str) -> Viseme | None:
    """Without its marks of length, tone and color. A diphthong goes by its first part."""
    letters = [
        letter
        for letter in unicodedata.normalize("NFD", label)
        if unicodedata.category(letter) in ("Ll", "Lo", "Lu")
    ]
    if not letters or not all(letter in _IPA for letter in letters):
        return None
    first, *rest = (_IPA[letter] for letter in letters)
    if not rest or (first in VOWELS and all(own in (*VOWELS, Viseme.RR) for own in rest)):
        return first
    is_affricate = letters[0] in _STOPS and rest in ([Viseme.CH], [Viseme.SS], [Viseme.FF])
    return (first if first is Viseme.PP else rest[0]) if is_affricate else None


PHONETIC: tuple[Alphabet, ...] = (_arpabet, _ipa)
RHUBARB: tuple[Alphabet, ...] = (_RHUBARB.get, _PRESTON_BLAIR.get)
CARTOON: tuple[Alphabet, ...] = (_PRESTON_BLAIR.get, _FLEMING_DOBBS.get, _RHUBARB.get, *PHONETIC)


def translated(labels: Sequence[str], alphabets: Sequence[Alphabet]) -> dict[str, Viseme | None]:
    """By the first of the alphabets that know the most labels."""
    plain = [label.strip().lower() for label in labels]
    readings = [
        [Viseme.REST if label in _SILENCES else alphabet(label) for label in plain]
        for alphabet in alphabets
    ]
    return dict(zip(labels, min(readings, key=lambda one: one.count(None)), strict=True))
