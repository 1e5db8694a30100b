"""The peer's middle stage: Moses tokens in, both sentiment factors out, by the real Pattern.

Run by the Python that has Pattern 3.6, with the language as its argument.
"""

import html
import sys
import types
from importlib import import_module


def label(score: float) -> str:
    return "NEU" if round(score, 9) == 0 else "POS" if score > 0 else "NEG"


def main(lang: str) -> None:
    # Pattern's English module downloads WordNet when it is imported, and sentiment does not use it.
    for name in ("pattern.text.en.wordnet", "pattern.en.wordnet"):
        sys.modules[name] = types.ModuleType(name)
    sentiment = import_module(f"pattern.text.{lang}").sentiment
    for line in sys.stdin:
        tokens, words = line.split(), html.unescape(line).lower().split()
        chunks = sentiment.assessments((word, None) for word in words)
        overall = label(sum(chunk[1] for chunk in chunks))
        factors = ["NUL|NUL"] * len(tokens)
        at = 0
        for members, polarity, *_ in chunks:
            for word in " ".join(members).split():
                if word != "!" and word in words[at:]:
                    at = words.index(word, at) + 1
                    factors[at - 1] = f"{label(polarity)}|{overall}"
        print(" ".join(f"{token}|{factor}" for token, factor in zip(tokens, factors, strict=True)))


if __name__ == "__main__":
    main(sys.argv[1])
