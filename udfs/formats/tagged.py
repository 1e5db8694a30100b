"""Formats that look like XML and are not: Europarl, WIT3's training files, WMT's SGML."""

import re
from collections.abc import Iterator

from tenor.schemas.errors import InputError
from tenor.udfs.formats.lines import LONGEST_LINE, Line
from tenor.udfs.formats.rows import Request, Row

EUROPARL_DAY = re.compile(r"ep-\d\d-\d\d-\d\d")
EUROPARL_MARKUP = re.compile(r"\s*<(CHAPTER(?=\s+ID)|SPEAKER(?=\s+\w+=)|P(?=>\s*$))", re.IGNORECASE)
WIT3_MARKUP = re.compile(
    r"\s*<(/?)(doc|url|keywords|speaker|talkid|title|description|reviewer|translator|transcript)(\s+\w+=[^>]*)?\s*/?>",
    re.IGNORECASE,
)
_SGML_TAG = re.compile(r"<(doc|seg)(\s[^<>]*)?>", re.IGNORECASE)
_SEG_END = re.compile(r"</seg\s*>", re.IGNORECASE)


def attribute(tag: str, name: str) -> str | None:
    """An attribute's value, quoted or not."""
    found = re.search(rf"""\b{name}\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s>]+))""", tag, re.IGNORECASE)
    return found[found.lastindex or 0] if found else None


def read_europarl(lines: Iterator[Line], request: Request) -> Iterator[Row]:
    """A chapter is a document, named by day and number: ep-00-01-17-003."""
    days = EUROPARL_DAY.findall(request.name)
    day = days[-1] if days else "chapter"
    doc, opens, paragraph = f"{day}-000", True, 0
    for number, text, fault in lines:
        if markup := EUROPARL_MARKUP.match(text):
            paragraph += 1
            if markup[1].upper() == "CHAPTER":
                doc, opens = f"{day}-{(attribute(text, 'id') or '').zfill(3)}", True
        else:
            yield Row(number, (text,), fault, doc, opens, f"paragraph {paragraph}")
            opens = False


def read_wit3(lines: Iterator[Line], request: Request) -> Iterator[Row]:
    """A talk is a document, named by its id. Older releases have no <doc>, and start a talk with <url>."""
    doc, opens, unclosed = None, True, None
    for number, text, fault in lines:
        markup = WIT3_MARKUP.match(text)
        if markup:
            closing, tag = markup[1], markup[2].lower()
            if tag in ("doc", "url", "talkid") and not closing:
                content = text[markup.end() :].partition("<")[0].strip()
                if not opens or tag == "talkid" or doc is None:
                    doc = attribute(text, "docid") if tag == "doc" else content
                opens = True
            if unclosed and not closing:
                raise InputError.at(request.name, unclosed, "<description> is never closed. Add </description>.")
            is_open = tag == "description" and not closing and not re.search(r"</description|/>", text, re.I)
            unclosed = number if is_open else None
        elif unclosed:
            unclosed = None if "</description" in text.lower() else unclosed
        elif text.strip() or doc is not None:
            yield Row(number, (text,), fault, doc, opens)
            opens = False
    if unclosed:
        raise InputError.at(request.name, unclosed, "<description> is never closed. Add </description>.")


def read_sgml(lines: Iterator[Line], request: Request) -> Iterator[Row]:
    """Whatever stands between <seg> and </seg> is text. Of several references, the first is read."""
    doc, opens = None, True
    systems: list[str | None] = []  # Who translated the first document, and who this one.
    for number, text, fault in lines:
        if fault and not _SGML_TAG.search(text):
            raise InputError.at(request.name, number, f"{fault}.")
        while tag := _SGML_TAG.search(text):
            text = text[tag.end() :]
            if tag[1].lower() == "doc":
                doc, opens = attribute(tag[0], "docid"), True
                systems = [*systems[:1], attribute(tag[0], "sysid")]
                continue
            first, segment = number, ""
            if not tag[0].endswith("/>"):
                while not (end := _SEG_END.search(text)):
                    segment += text + "\n"
                    number, text, later_fault = next(lines, (0, "", None))
                    fault = fault or later_fault
                    if not number or len(segment) > LONGEST_LINE or _SGML_TAG.search(text):
                        raise InputError.at(request.name, first, f"{fault or '<seg> is never closed. Add </seg>'}.")
                segment, text = segment + text[: end.start()], text[end.end() :]
            if len(set(systems)) <= 1:
                yield Row(first, (segment.strip(),), fault, doc, opens, f"segment {attribute(tag[0], 'id')}")
                opens = False
