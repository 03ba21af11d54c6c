"""NITF, NewsML-G2 and news sitemaps."""

from collections.abc import Iterator
from typing import Any

from newsprism.errors import InputError
from newsprism.formats.declared.declaration import Fields, Wire
from newsprism.formats.markup import plain, text_in

WIRES = (
    Wire(
        "NITF",
        ("nitf",),
        "self::nitf",
        {
            "title": ".//hl1|head/title",
            "text": ".//body.content",
            "published": ".//date.issue/@norm|.//date.release/@norm"
            "|.//pubdata/@date.publication|.//story.date/@norm",
            "source": ".//distributor|.//pubdata/@name|.//doc.copyright/@holder|.//doc-id/@regsrc",
            "url": ".//pubdata/@ex-ref",
            "lang": "@lang|body/@lang",
        },
    ),
    Wire(
        "NewsML-G2",
        ("newsmessage", "newsitem"),
        "descendant-or-self::newsItem"
        "[contentSet/inlineXML or contentSet/inlineData or contains(itemMeta/itemClass/@qcode, ':text')]",
        {
            "id": "@guid",
            "title": "contentMeta/headline[not(@role)]|contentMeta/headline|.//hl1|itemMeta/title",
            "text": "contentSet//body.content|contentSet/inlineXML//body"
            "|contentSet/inlineXML|contentSet/inlineData",
            "published": "itemMeta/firstCreated|contentMeta/contentCreated|itemMeta/versionCreated",
            "source": "rightsInfo/copyrightHolder/name|rightsInfo/copyrightHolder/@literal"
            "|itemMeta/provider/name|itemMeta/provider/@literal|contentMeta/creditline",
            "lang": "contentMeta/language/@tag|@lang",
        },
    ),
)
SITEMAP = Wire(
    "a news sitemap",
    ("urlset",),
    "url[news]",
    {
        "title": "news/title",
        "published": "news/publication_date|lastmod",
        "source": "news/publication/name",
        "url": "loc",
        "lang": "news/publication/language",
    },
)
SITEMAP_INDEX = Wire("a list of sitemaps", ("sitemapindex",), "sitemap", {"url": "loc", "changed": "lastmod"})


def xml_tree(content: bytes, encoding: str | None = None) -> Any:
    """Without namespaces, captions, and any entity that the file declares."""
    from lxml import etree

    parser = etree.XMLParser(
        encoding=encoding, resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True
    )
    try:
        root = etree.fromstring(content.lstrip(), parser)
    except (etree.XMLSyntaxError, LookupError) as error:
        raise InputError(f"it is faulty XML ({error})") from error
    etree.strip_elements(root, etree.Entity, "{*}media", with_tail=False)
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
        if lang := element.get("{http://www.w3.org/XML/1998/namespace}lang"):
            element.set("lang", lang)
    return root


def wire_fields(wire: Wire, root: Any) -> Iterator[Fields]:
    for item in root.xpath(wire.items):
        yield {
            field: next(filter(None, (_value(item, one) for one in str(path).split("|"))), "")
            for field, path in wire.fields.items()
        }


def _value(item: Any, path: str) -> str:
    if not (found := item.xpath(path)):
        return ""
    # An element without children may hold HTML or plain paragraphs.
    return (
        found[0].strip()
        if isinstance(found[0], str)
        else text_in(found[0])
        if len(found[0])
        else plain(found[0].text or "").strip()
    )
