"""sacremoses, brought level with today's `normalize-punctuation.perl | tokenizer.perl`."""

import re

import regex
from sacremoses import MosesPunctNormalizer, MosesTokenizer

from tenor.udfs.formats.languages import base_language

# Moses turns ’ into a double quote beside any letter but a-z, which breaks l’école. We keep the apostrophe.
_APOSTROPHE = regex.compile(r"(?<=[\p{L}\p{M}])’(?=\p{L})")
_LAST_FULL_STOP = re.compile(r"(?<=[^ .])\.$")
_DOTS = re.compile(r"\.{2,}")
_KEEP_WHOLE = "\x01"  # Text has lost its control characters by now.

# The library has these for three languages only, and in a form whose time is the square of a row of dots.
_PUNCTUATION_AFTER_QUOTES = [(',"', '",'), (r'(\.++)(?:(")(\s*[^<]))?', r"\2\1\3")]

# Inside a word, these stay where a lower-case letter follows: EU:ssa, il·lusió.
_JOINERS = {"fi": ":", "sv": ":", "ca": "·"}

_ALPHA, _ALNUM = r"\p{Alphabetic}", r"\p{Alphabetic}\p{Nd}"
_LOWER = regex.compile(r"\p{Lowercase}")


def _rule(pattern: str, replacement: str) -> tuple[regex.Pattern[str], str]:
    return regex.compile(pattern), replacement


class Moses(MosesTokenizer):  # type: ignore[misc]
    """Normalises and tokenises one language."""

    def __init__(self, lang: str) -> None:
        lang = base_language(lang)
        super().__init__(lang)
        self.lang = "fr" if lang in ("ca", "ga") else lang  # From here on it only picks the apostrophe rules.
        self.NONBREAKING_PREFIXES: frozenset[str] = frozenset(self.NONBREAKING_PREFIXES)
        # The library's own list of letters lacks Han, Hangul and more; Unicode's properties are Perl's.
        joiner = rf"(?!{_JOINERS[lang]}\p{{Ll}})" if lang in _JOINERS else ""
        self.PAD_NOT_ISALNUM = _rule(rf"{joiner}([^{_ALNUM}\s.'`,-])", r" \1 ")
        self._normaliser = MosesPunctNormalizer(lang, perl_parity=True, norm_quote_commas=lang == "en")
        if lang not in ("en", "cs", "cz"):
            self._normaliser.substitutions += _PUNCTUATION_AFTER_QUOTES

    def tokens(self, text: str) -> str:
        """Space-joined, unescaped tokens. Where `text` ends a line, pass them on to `end_line`."""
        text = _APOSTROPHE.sub("'", text) if "’" in text else text
        # The Perl script sees the line feed, and one of its quotation rules depends on that.
        normalised = self._normaliser.normalize(text + "\n")
        return " ".join(self.tokenize(normalised, escape=False))

    def replace_multidots(self, text: str) -> str:
        """The library marks these with a word, and so turns that word into dots wherever text has it."""
        return _DOTS.sub(rf" \g<0>{_KEEP_WHOLE} ", text)

    def restore_multidots(self, text: str) -> str:
        return text.replace(_KEEP_WHOLE, "")

    def islower(self, text: str) -> bool:
        return bool(_LOWER.match(text))

    def isanyalpha(self, text: str) -> bool:
        return bool(regex.search(_ALPHA, text))


def end_line(tokens: str) -> str:
    """Moses splits the full stop off a line's last word, even an abbreviation. The library does not."""
    return _LAST_FULL_STOP.sub(" .", tokens)
