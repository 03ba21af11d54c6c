"""Turn a template into a page, in the reader's languages where it can be."""

from collections.abc import Iterable
from dataclasses import fields
from typing import Any
from urllib.parse import urlencode

from fastapi import Request
from fastapi.responses import HTMLResponse, RedirectResponse

from newsprism.collection.storage.filters import Filter
from newsprism.report.charts import timeline
from newsprism.report.pages import environment
from newsprism.text.language import language_code

PAGE_SIZE = 25
_FILTERS = tuple(field.name for field in fields(Filter))


def readers_languages(request: Request) -> list[str]:
    tags = (part.partition(";")[0] for part in request.headers.get("accept-language", "").split(",")[:8])
    return list(dict.fromkeys(filter(None, map(language_code, tags))))


def render(
    request: Request,
    template: str,
    foreign: Iterable[tuple[str, str]] = (),
    status: int = 200,
    **context: Any,
) -> HTMLResponse:
    """`foreign` has the page's headlines and leads with their languages, in case the reader wants English."""
    site, asked = request.app.state.site, dict(request.query_params)
    foreign = [text for text in foreign if text[1] != "en"]

    def link(path: str = request.url.path, **changes: object) -> str:
        """An address with this request's parameters, but for those changed."""
        return address(path, **asked | {"offset": None} | changes)

    def filtered(path: str, **more: object) -> str:
        return address(path, **{name: asked.get(name) for name in _FILTERS} | more)

    page = (
        environment("newsprism.web")
        .get_template(template)
        .render(
            **context,
            asked=asked,
            rereading=site.collection.reindexer.progress,
            path=request.url.path,
            here=address(request.url.path, **asked),
            is_filtered=any(asked.get(name) for name in _FILTERS),
            filter_names=_FILTERS,
            can_translate=bool(site.translator and foreign),
            english=site.english(foreign) if site.translator and asked.get("translate") else {},
            address=address,
            link=link,
            filtered=filtered,
            choices=site.collection.commonest,
            timeline=timeline,
            share_of=lambda bar: (
                bar.articles / max(site.collection.published_between(bar.first, bar.last), 1)
            ),
            page_size=PAGE_SIZE,
        )
    )
    return HTMLResponse(page, status)


def address(path: str, /, **parameters: object) -> str:
    query = urlencode({name: value for name, value in parameters.items() if value})
    return f"{path}?{query}" if query else path


def see(target: str) -> RedirectResponse:
    """Go to a page of this site, whatever a form has asked for."""
    own = target.startswith("/") and target[1:2] not in ("/", "\\") and target.isprintable()
    return RedirectResponse(target if own else "/", 303)


def headlines(stories: Iterable[Any]) -> list[tuple[str, str]]:
    return [(story.headline, story.headline_lang) for story in stories]
