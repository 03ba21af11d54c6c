"""Which declared format a file is, and its records."""

from collections.abc import Iterator

from newsprism.errors import InputError
from newsprism.formats.declared.declaration import Export, complete
from newsprism.formats.declared.europresse import EUROPRESSE
from newsprism.formats.declared.factiva import FACTIVA_PAGE, FACTIVA_TEXT
from newsprism.formats.declared.nexis import NEXIS_PAGE, NEXIS_TEXT, NEXIS_UNI
from newsprism.formats.declared.proquest import PROQUEST
from newsprism.formats.declared.wires import WIRES, wire_fields, xml_tree
from newsprism.formats.record import Record
from newsprism.formats.sources import Source

# ProQuest numbers its articles as some of Nexis's languages do, so it comes first.
EXPORTS = (PROQUEST, NEXIS_TEXT, NEXIS_PAGE, NEXIS_UNI, FACTIVA_PAGE, FACTIVA_TEXT, EUROPRESSE)
# A page may open with hundreds of kilobytes of scripts.
CHARACTERS_SEARCHED = 1_000_000


def export_of(content: str, kind: str) -> Export | None:
    opening = content[:CHARACTERS_SEARCHED]
    return next((one for one in EXPORTS if kind in one.kinds and one.mark.search(opening)), None)


def wire_records(source: Source, encoding: str | None) -> Iterator[Record]:
    root = xml_tree(source.whole("document"), encoding)
    if not (wire := next((one for one in WIRES if root.tag.lower() in one.roots), None)):
        raise InputError(f"it is an XML file of the type <{root.tag[:40]}>, which cannot be read")
    for number, fields in enumerate(wire_fields(wire, root), 1):
        yield Record(f"{source.name}, item {number}", complete(fields))
