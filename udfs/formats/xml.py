"""Real XML: TMX, WMT's sets since 2021, and the mteval files of WIT3 and older WMT."""

from collections.abc import Iterator
from itertools import chain
from typing import IO, Any

from lxml import etree

from tenor.schemas.errors import InputError
from tenor.udfs.formats.languages import find_language
from tenor.udfs.formats.rows import Request, Row

Element = Any

# TMX elements that hold the original document's formatting codes, not its text.
_CODES = frozenset({"bpt", "ept", "it", "ph", "ut"})
_XML_LANG = "{http://www.w3.org/XML/1998/namespace}lang"


def elements(stream: IO[bytes], name: str, tags: tuple[str, ...]) -> Iterator[Element]:
    """Each element with one of `tags`, once it is complete. Those before it are freed."""
    parser = etree.iterparse(
        stream,
        ("start", "end"),
        resolve_entities=False,
        remove_comments=True,
        remove_pis=True,
        no_network=True,
    )
    try:
        _, root = next(parser)
        declarations = root.getroottree().docinfo.internalDTD
        for entity in declarations.iterentities() if declarations is not None else ():
            raise InputError(
                f"{name}, above line {root.sourceline}: it declares the entity &{entity.name};. Entities can "
                "expand hugely or name a file, so none is read. Write out its text, and remove the declaration."
            )
        for event, element in parser:
            if event == "end":
                element.tag = element.tag.rpartition("}")[2].lower()
                if element.tag in tags:
                    yield element
                    element.clear()
                    while element.getprevious() is not None:
                        del element.getparent()[0]
    except etree.XMLSyntaxError as error:
        raise InputError.at(
            name,
            error.lineno or 1,
            f"the XML cannot be read: {' '.join(error.msg.split())}. Mend it; "
            "--format sgml reads <seg> files that have a bare & or < in their text.",
        ) from None


def read_xml(stream: IO[bytes], request: Request) -> Iterator[Row]:
    units = elements(stream, request.name, ("tu", "doc"))
    first = next(units, None)
    if first is None:
        return
    if first.tag == "tu":
        yield from _tmx(chain([first], units), request)
    elif first.find("src") is not None:
        yield from _wmt(chain([first], units), request)
    else:
        yield from _mteval(chain([first], units), request)


def _text(element: Element) -> str:
    if not isinstance(element.tag, str):
        return str(element.text)  # An entity that is not declared, such as &nbsp;. Tokenising knows those.
    if element.tag in _CODES:
        return ""
    inner = "".join(_text(child) + (child.tail or "") for child in element)
    return f"{element.text or ''}{inner}" or " " * (element.tag == "br")


def _tmx(units: Iterator[Element], request: Request) -> Iterator[Row]:
    """A unit that lacks one language gets an empty side. One that lacks both belongs to another pair."""
    seen: set[str] = set()
    for unit in units:
        variants = unit.findall("tuv")
        labels = [variant.get(_XML_LANG) or variant.get("lang") or "" for variant in variants]
        seen.update(labels)
        places = [find_language(lang, labels) for lang in request.langs.values()]
        if any(place is not None for place in places):
            texts = ("" if at is None else "".join(map(_text, variants[at].findall("seg"))) for at in places)
            docs = (prop.text for prop in unit.findall("prop") if "doc" in prop.get("type", "").lower())
            yield Row(unit.sourceline, tuple(texts), doc=next(docs, None))
    for lang in request.langs.values():
        if find_language(lang, sorted(seen)) is None:
            raise InputError(f"{request.name} has no {lang}, only {', '.join(sorted(seen))}. Check --src and --tgt.")


def _wmt(docs: Iterator[Element], request: Request) -> Iterator[Row]:
    """A side is the source or the first reference in its language. Hypotheses are no training data."""
    for doc in docs:
        versions = doc.findall("src") + doc.findall("ref")
        labels = [version.get("lang", "") for version in versions]
        sides = []
        for lang in request.langs.values():
            if (place := find_language(lang, labels)) is None:
                problem = f"this <doc> has no <src> or <ref> in {lang}, only in {', '.join(labels)}."
                raise InputError.at(request.name, doc.sourceline, f"{problem} Check --src and --tgt.")
            segments = list(versions[place].iter("seg"))
            sides.append({seg.get("id", str(number)): seg for number, seg in enumerate(segments)})
            if len(sides[-1]) < len(segments):
                raise InputError.at(request.name, doc.sourceline, "a <seg> id repeats in this <doc>. Renumber them.")
        segments_by_id = sides[-1] | sides[0]
        for number, seg_id in enumerate(dict.fromkeys(chain(*sides))):
            texts = tuple(_text(side[seg_id]).strip() if seg_id in side else "" for side in sides)
            yield Row(segments_by_id[seg_id].sourceline, texts, None, doc.get("id"), not number, f"segment {seg_id}")


def _mteval(docs: Iterator[Element], request: Request) -> Iterator[Row]:
    """Of several sets of references, the first is read."""
    if len(request.langs) > 1:
        raise InputError(f"{request.name} holds one language. Give the other one as a second input.")
    first_set = None
    for doc in docs:
        this_set = doc.getparent().get("refid"), doc.get("sysid")
        first_set = first_set or this_set
        for number, seg in enumerate(doc.iter("seg") if this_set == first_set else ()):
            place = f"segment {seg.get('id')}"
            yield Row(seg.sourceline, (_text(seg).strip(),), None, doc.get("docid"), not number, place)
