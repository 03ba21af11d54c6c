"""The answers of news services, and ninjs."""

from collections.abc import Iterable, Iterator
from typing import Any

from newsprism.formats.declared.declaration import Fields, Service, pick
from newsprism.formats.record import Record


def _first(row: Fields, path: str) -> Any:
    return value[0] if isinstance(value := pick(row, path), list) else value


def _main(row: Fields, name: str) -> Any:
    """Of ninjs 2's versions of a headline or a body."""
    versions = [one for one in row[name] if isinstance(one, dict)] if isinstance(row.get(name), list) else []
    return max(
        versions, key=lambda one: (one.get("role") == "main", len(str(one.get("value")))), default={}
    ).get("value")


def _post(row: Fields) -> str:
    parts = row["text"] if isinstance(row["text"], list) else [row["text"]]
    return "".join(
        str(part.get("text", "") if isinstance(part, dict) else part or "") for part in parts
    ).strip()


def _excerpts(row: Fields) -> str:
    opening, hit = (str(row.get(name) or "").strip() for name in ("Opening Text", "Hit Sentence"))
    return opening if hit.strip(". …") in opening else f"{opening}\n{hit}".strip()


SERVICES = (
    Service(
        "NewsAPI",
        ("urlToImage", "publishedAt", "source"),
        {},
        skips=lambda row: row.get("title") == "[Removed]",
    ),
    Service("GDELT", ("seendate", "domain", "title"), {}),
    Service(
        "the Guardian",
        ("webTitle", "webPublicationDate"),
        {
            "id": "id",
            "title": "fields.headline|webTitle",
            "text": "fields.body|fields.bodyText|fields.trailText|fields.standfirst",
            "partial": lambda row: not pick(row, "fields.body|fields.bodyText"),
            "published": "webPublicationDate",
            "source": lambda row: pick(row, "fields.publication") or "The Guardian",
            "url": "webUrl",
            "lang": "fields.lang",
            "topics": "tags.webTitle",
            "image": "fields.thumbnail",
        },
    ),
    Service(
        "the New York Times",
        ("web_url|des_facet", "pub_date|published_date"),
        {
            "id": "_id|uri",
            "title": "headline.main|title|headline",
            "text": lambda row: max(
                (str(row.get(name) or "") for name in ("lead_paragraph", "abstract", "snippet")), key=len
            ),
            "partial": lambda _: True,
            "published": "pub_date|published_date",
            "source": lambda row: pick(row, "source") or "The New York Times",
            "url": "web_url|url",
            "keywords": "keywords.value|des_facet",
        },
    ),
    Service(
        "Event Registry",
        ("uri", "dateTimePub|dateTime", "isDuplicate|dataType"),
        {
            "id": lambda row: f"eventregistry:{row['uri']}",
            "title": "title",
            "text": "body",
            "partial": lambda row: str(row.get("body") or "...").endswith("..."),
            "published": "dateTimePub|dateTime",
            "source": "source.title|source.uri",
            "url": "url",
            "lang": "lang",
            "image": "image",
        },
    ),
    Service(
        "Meltwater",
        ("Hit Sentence", "Opening Text|Influencer|Reach"),
        {
            "id": lambda row: str(row.get("Document ID") or "").strip('"'),
            "title": "Headline|Title",
            "text": _excerpts,
            "partial": lambda _: True,
            "published": lambda row: (
                row.get("Date")
                if ":" in str(row.get("Date"))
                else f"{row.get('Date') or ''} {row.get('Time') or ''}".strip()
            ),
            "source": "Source|Source Name",
            "url": "URL",
            "lang": "Language",
            "keywords": "Keywords",
        },
    ),
    Service(
        "Telegram",
        ("channel", "type", "text", "date"),
        {
            "id": lambda row: f"telegram:{pick(row, 'channel.id')}:{row.get('id')}",
            "text": _post,
            "published": "date_unixtime|date",
            "source": "channel.name|from",
        },
        skips=lambda row: row["type"] != "message" or not _post(row),
    ),
    Service(
        "ninjs",
        (
            "uri",
            "headline|headlines",
            "versioncreated|firstcreated|versionCreated|bodies|body_text|body_html",
        ),
        {
            "id": "uri",
            "title": lambda row: row.get("headline") or _main(row, "headlines"),
            "text": lambda row: pick(row, "body_xhtml|body_html|body_text") or _main(row, "bodies"),
            "published": "firstcreated|firstCreated|versioncreated|versionCreated",
            "source": lambda row: _first(
                row, "copyrightholder|copyrightHolder|infosources.name|infosource.name|source"
            ),
            "lang": "language",
        },
    ),
)


def as_articles(records: Iterable[Record]) -> Iterator[Record]:
    """A service without `fields` has the usual names."""
    shape, service = None, None
    for record in records:
        if shape != (shape := record.fields.keys()):
            service = next((one for one in SERVICES if one.knows(record.fields)), None)
        if not (service and service.skips(record.fields)):
            yield (
                record._replace(fields=service.read(record.fields)) if service and service.fields else record
            )
