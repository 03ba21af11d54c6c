"""Read e-mails, one or a mailbox of them, and pages that were saved in that form."""

import re
from collections.abc import Iterator
from email import message_from_bytes, policy
from typing import Any

from newsprism.errors import InputError
from newsprism.formats.declared.declaration import complete
from newsprism.formats.markup import html_tree, text_in
from newsprism.formats.record import Record
from newsprism.formats.sources import Source

_NEXT_MESSAGE = re.compile(rb"(?:\A|\n\r?\n)From [^\n]*\n(?=[\w-]+:)")
_LONGEST_HEADER = 4000


def mail_records(source: Source, own_id: str | None) -> Iterator[Record]:
    content = source.whole("document").removeprefix(b"\xef\xbb\xbf")
    messages = _NEXT_MESSAGE.split(content)[1:] if content.startswith(b"From ") else [content]
    for number, message in enumerate(messages, 1):
        where = f"{source.name}, message {number}" if len(messages) > 1 else source.name
        try:
            yield Record(where, complete(_fields(message) | {"id": len(messages) == 1 and own_id}))
        except InputError as error:
            yield Record(where, {}, str(error))
        except Exception as error:  # The parser of headers raises errors of many kinds.
            yield Record(where, {}, f"it is not a readable e-mail ({type(error).__name__})")


def _fields(content: bytes) -> dict[str, Any]:
    # That parser takes quadratic time.
    brief = policy.default.clone(
        header_factory=lambda name, value: policy.default.header_factory(name, value[:_LONGEST_HEADER])
    )
    message: Any = message_from_bytes(content, policy=brief)
    if (body := message.get_body(("html", "plain"))) is None:
        raise InputError("the e-mail has no text")
    text = (
        body.get_content()
        if body.get_content_charset()
        else body.get_payload(decode=True).decode(errors="replace")
    )
    if address := body["Content-Location"]:
        from newsprism.formats.pages import page_fields

        return page_fields(text, str(address))
    if body.get_content_subtype() == "html":
        page = html_tree(text)
        for hidden in page.xpath("//head | //body//*[contains(translate(@style, ' ', ''), 'display:none')]"):
            hidden.clear(keep_tail=True)
        text = text_in(page)
    senders = message["From"].addresses if message["From"] else ()
    return {
        "title": str(message["Subject"] or ""),
        "text": text.replace("\r\n", "\n").strip(),
        "published": message["Date"] and message["Date"].datetime,
        "source": senders and (senders[0].display_name or senders[0].domain),
    }
