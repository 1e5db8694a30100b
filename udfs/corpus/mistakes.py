"""Signs that a file is not what the user said it is."""

import re
from collections import Counter
from itertools import product

import pyarrow as pa
import pyarrow.compute as pc
import regex

from tenor.udfs.formats.languages import base_language
from tenor.udfs.text.closed_words import function_words

STRETCH_ROWS, SAMPLE_ROWS = 2000, 40
MOST_MARKS = 3  # From any one word, since a formula can repeat a y that is no French.

# Languages that their script gives away. Any other is taken to be written in Latin letters.
_SCRIPTS = {
    "ar fa": "Arabic",
    "bg ru uk": "Cyrillic",
    "el": "Greek",
    "he": "Hebrew",
    "hi": "Devanagari",
    "ja": "Hiragana",
    "ko": "Hangul",
    "th": "Thai",
    "zh": "Han",
}


def swapped_stretches(src: pa.Array, tgt: pa.Array, src_lang: str, tgt_lang: str) -> list[range]:
    """The rows where each language's marks stand mostly on the other side.

    A mark is a function word of that language alone, or a run of its script.
    """
    stretches = []
    for start in range(0, len(src), STRETCH_ROWS):
        rows = range(start, min(start + STRETCH_ROWS, len(src)))
        sample = pa.array(rows[:: -(-len(rows) // SAMPLE_ROWS)])
        texts = [" ".join(line[:400] for line in side.take(sample).to_pylist()).lower() for side in (src, tgt)]
        langs = [(src_lang, tgt_lang), (tgt_lang, src_lang)]
        src_in_src, src_in_tgt, tgt_in_src, tgt_in_tgt = (_marks(text, *pair) for pair, text in product(langs, texts))
        if src_in_tgt + tgt_in_src > 4 * (src_in_src + tgt_in_tgt) + 5:
            stretches.append(rows)
    return stretches


def _marks(text: str, lang: str, other: str) -> int:
    script, other_script = (
        next((name for langs, name in _SCRIPTS.items() if base_language(each) in langs.split()), None)
        for each in (lang, other)
    )
    if script and script != other_script:
        return len(regex.findall(rf"\p{{{script}}}{{1,4}}", text))
    # Short words are shared with too many languages that have no list: de, a, in, is.
    own = {word for word in function_words(lang) - function_words(other) if len(word) > 2 or function_words(other)}
    return sum(min(count, MOST_MARKS) for word, count in Counter(re.findall(r"\w+", text)).items() if word in own)


def first_tokenised_line(lines: pa.Array) -> int | None:
    """Where Moses' own output first shows, if that is what `lines` are. Tokenising it again would harm it."""
    lines = lines[:STRETCH_ROWS]
    escaped = pc.match_substring_regex(lines, r"&(apos|quot);.*\.\s*$")
    spaced = pc.and_(escaped, pc.match_substring_regex(lines, r" \.\s*$"))
    return pc.index(spaced, True).as_py() if 2 * spaced.true_count > escaped.true_count else None
