"""Render results as one HTML page that needs nothing else to open."""

import os
from collections import Counter
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined

from newsprism.article.addresses import is_address
from newsprism.credibility.verdict import Verdict
from newsprism.formats.output import whole_file
from newsprism.report import wording
from newsprism.report.heatmap import heatmap, most_suspect_first, segments
from newsprism.similarity.evidence import Comparison
from newsprism.text.language import SUPPORTED, language_name

if TYPE_CHECKING:
    from newsprism.clustering.story import Story


def write_html(
    result: Comparison | Sequence[Story] | Sequence[Verdict], path: str | os.PathLike[str]
) -> None:
    """Write the result of `compare`, `stories` or `check` as a self-contained page."""
    if isinstance(result, Comparison):
        write_page("compare.html", Path(path), comparison=result)
    elif result and isinstance(result[0], Verdict):
        write_verdicts(cast("Sequence[Verdict]", result), Path(path))
    else:
        languages = Counter(
            member.lang for story in cast("Sequence[Story]", result) for member in story.members
        )
        write_page("stories.html", Path(path), stories=result, languages=languages.most_common())


def write_verdicts(verdicts: Sequence[Verdict], path: Path) -> None:
    write_page("check.html", path, verdicts=most_suspect_first(verdicts))


def write_page(template: str, path: Path, **context: Any) -> None:
    with whole_file(path) as stream:
        stream.writelines(environment().get_template(template).generate(context))


def _sides(comparison: Comparison) -> list[dict[str, Any]]:
    sides = []
    for side, lang in zip("ab", comparison.languages, strict=True):
        article = getattr(comparison, side)
        passages = list(enumerate((getattr(match, side) for match in comparison.matches), 1))
        fields = {
            field: segments(
                getattr(article, field), [(p.start, p.end, n) for n, p in passages if p.field == field]
            )
            for field in ("title", "text")
        }
        sides.append({"name": side, "article": article, "lang": lang, **fields})
    return sides


def _web_address(url: str | None) -> str | None:
    """Only web addresses become links, so that no article can plant a script."""
    return url if is_address(url) else None


@cache
def environment(*packages: str) -> Environment:
    """With the templates of `packages` beside the reports' own."""
    templates = Environment(
        loader=ChoiceLoader([PackageLoader(package) for package in ("newsprism.report", *packages)]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters.update(language=language_name, web_address=_web_address)
    templates.globals.update(wording=wording, heatmap=heatmap, sides=_sides, SUPPORTED=SUPPORTED)
    return templates
