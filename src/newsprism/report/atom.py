"""A tracked query's stories as an Atom feed."""

import re
from xml.etree.ElementTree import Element, SubElement, tostring

from newsprism.collection.tracking import Coverage
from newsprism.report import wording

ENTRIES = 100
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def atom_feed(coverage: Coverage, site: str) -> bytes:
    """`site` is where the web app is served. A story is one entry, dated when it first became relevant."""

    def add(parent: Element, **texts: str) -> None:
        for tag, text in texts.items():
            SubElement(parent, tag).text = _NOT_XML.sub(" ", text)

    tracker, feed = coverage.tracker, Element("feed", xmlns="http://www.w3.org/2005/Atom")
    updated = max(coverage.found, default=tracker.created).isoformat(timespec="seconds")
    add(
        feed,
        id=f"urn:newsprism:tracker:{tracker.id}:{tracker.created.timestamp():.0f}",
        title=tracker.query,
        updated=updated,
    )
    add(SubElement(feed, "author"), name="newsprism")
    SubElement(feed, "link", href=f"{site}/tracking/{tracker.id}")
    for story, found in zip(coverage.stories[:ENTRIES], coverage.found, strict=False):
        entry = SubElement(feed, "entry")
        extent = wording.coverage(story)
        add(
            entry,
            id=f"urn:newsprism:story:{story.id}",
            title=story.headline,
            updated=found.isoformat(timespec="seconds"),
        )
        add(entry, summary=" · ".join([*extent, *story.names]))
        SubElement(entry, "link", href=f"{site}/stories/{story.id}")
    return tostring(feed, "utf-8", xml_declaration=True)
