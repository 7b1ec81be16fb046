"""Whether a text is English, by CLD2."""

import pycld2
import regex

_NOT_TEXT = regex.compile(r"[\p{Cc}\p{Cs}\p{Cn}]")  # CLD2 refuses these
_FEW_WORDS, _SAMPLE_CHARACTERS = 3, 2000


def is_english(text: str) -> bool:
    """A few words get the benefit of the doubt, and so does a text without any."""
    sample = text[:_SAMPLE_CHARACTERS]
    sample = sample if sample.isprintable() else _NOT_TEXT.sub(" ", sample)
    hint = {"hintLanguage": "en"} if sample.count(" ") < _FEW_WORDS else {}
    _, _, languages = pycld2.detect(sample, isPlainText=True, bestEffort=True, **hint)
    return languages[0][1] in ("en", "un")
