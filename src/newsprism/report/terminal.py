"""Render results for a terminal. Articles' text is never read as markup or as control codes."""

import re
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from rich.console import Console
from rich.padding import Padding
from rich.table import Column, Table
from rich.text import Text

from newsprism.credibility.verdict import Verdict
from newsprism.report import wording
from newsprism.report.heatmap import heatmap, most_suspect_first
from newsprism.similarity.evidence import Comparison
from newsprism.similarity.scorer import DIMENSIONS, Scores
from newsprism.text.language import SUPPORTED, language_name

if TYPE_CHECKING:
    from newsprism.clustering.story import Member, Story

_STORIES_SHOWN = 40
_MEMBERS_SHOWN = 8
_MATCHES_SHOWN = 5
_TERMS_SHOWN = 10
_HEATMAPS_SHOWN = 5
_VERDICTS_SHOWN = 100
_WARM = ("", "black on #ffe3d1", "black on #ffc09a", "bold black on #ff9a62")
_COOL = ("", "black on #dcedf9", "black on #b5d9f2", "bold black on #8cc4eb")


def plain(text: str, style: str = "") -> Text:
    return Text(re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", text), style)


def plain_table(*columns: str) -> Table:
    headers = (Column(plain(column), overflow="fold") for column in columns)
    return Table(*headers, box=None, header_style="bold", pad_edge=False)


def _language(lang: str) -> str:
    return language_name(lang) + ("" if lang in SUPPORTED else " (unsupported)")


def show_stories(stories: Sequence[Story]) -> None:
    console = Console(highlight=False)
    for story in stories[:_STORIES_SHOWN]:
        console.print(plain(story.headline, "bold"))
        facts = [*wording.coverage(story), ", ".join(map(_language, story.languages))]
        facts += ["round-up"] * story.members[0].roundup
        for line in filter(None, (" · ".join(facts), ", ".join(story.names))):
            console.print(Padding(plain(line, "dim"), (0, 2), expand=False))
        if len(story.members) > 1:
            console.print(Padding(_members(story.members), (0, 2), expand=False))
        console.print()
    if len(stories) > _STORIES_SHOWN:
        console.print(f"These are the first {_STORIES_SHOWN}. For all of them, use -o FILE or --html FILE.")
    console.print(wording.summary(stories))


def _members(members: Sequence[Member]) -> Table:
    table = Table.grid(padding=(0, 2))
    for member in members[:_MEMBERS_SHOWN]:
        mark = " (copy)" if member.copy_is_later else " (same text)"
        title = plain(member.article.title_or_opening) + plain(mark if member.copy_of else "", "dim")
        table.add_row(member.lang, plain(member.article.source_or_host or member.article.id, "cyan"), title)
    if len(members) > _MEMBERS_SHOWN:
        table.add_row("", "", f"and {len(members) - _MEMBERS_SHOWN:,} more")
    return table


def show_scores(scores: Sequence[Scores]) -> None:
    table = plain_table("a", "b", "similarity", *DIMENSIONS)
    for pair in scores:
        row = pair.to_dict()
        cells = ["" if row[name] is None else f"{row[name]:.2f}" for name in ("similarity", *DIMENSIONS)]
        table.add_row(plain(pair.a), plain(pair.b), *cells)
    Console().print(table)


def show_comparison(comparison: Comparison) -> None:
    console = Console(highlight=False)
    for label, article, lang in zip("AB", (comparison.a, comparison.b), comparison.languages, strict=True):
        console.print(plain(f"{label}  {article.title_or_opening}", "bold"), plain(_language(lang), "dim"))
    console.print(f"\nSimilarity {comparison.scores.similarity:.2f}. Scores run from 1 (most alike) to 4.\n")
    scores = Table.grid(padding=(0, 2))
    for name in DIMENSIONS:
        if (rating := getattr(comparison.scores, name.lower())) is not None:
            bar = Text(("█" * round((4 - rating) / 3 * 20)).ljust(20, "·"), "cyan")
            scores.add_row(name, f"{rating:.2f}", bar, wording.likeness(rating))
        else:
            scores.add_row(name, "", "", wording.NO_SCORE)
    console.print(scores, "")

    terms = plain_table("", "Both", "Only A", "Only B")
    for kind in ("names", "places", "numbers"):
        overlap = getattr(comparison, kind)
        lists = (overlap.shared, overlap.only_a, overlap.only_b)
        terms.add_row(
            kind.capitalize(),
            *(plain(", ".join(labels[:_TERMS_SHOWN]) or "-") for labels in lists),
        )
    console.print(terms, "")

    console.print(Text("Matching sentences" if comparison.matches else "No sentences match.", "bold"))
    matches = Table.grid(padding=(0, 2))
    for match in comparison.matches[:_MATCHES_SHOWN]:
        matches.add_row(f"{match.similarity:.2f}", "A", plain(match.a.text))
        matches.add_row("", "B", plain(match.b.text))
    console.print(matches)


def show_verdicts(verdicts: Sequence[Verdict]) -> None:
    console, ordered = Console(highlight=False), most_suspect_first(verdicts)
    mapped = [result for result in ordered if result.flagged or len(ordered) == 1][:_HEATMAPS_SHOWN]
    for result in mapped:
        console.print(
            plain(result.article.title_or_opening, "bold"), plain(wording.verdict(result), "italic"), sep="\n"
        )
        shades = _WARM if result.flagged else _COOL
        pieces = (plain(piece, shades[round(heat * 3)] if heat else "") for piece, heat in heatmap(result))
        console.print(Padding(Text.assemble(*pieces), (0, 2, 1, 2), expand=False))
    table = plain_table("id", "Verdict", "Headline")
    for result in ordered[len(mapped) :][:_VERDICTS_SHOWN]:
        table.add_row(
            plain(result.article.id), plain(wording.verdict(result)), plain(result.article.title_or_opening)
        )
    if table.rows:
        console.print(table, "")
    if len(ordered) > len(mapped) + _VERDICTS_SHOWN:
        console.print("These are the most suspect. For all of them, use -o FILE or --html FILE.")
    console.print(
        plain(wording.tally(result.verdict for result in verdicts)), Text(wording.CAVEAT, "dim"), sep="\n"
    )


def show_rows(rows: Sequence[Mapping[str, object]], when_empty: str = "") -> None:
    if not rows:
        Console().print(plain(when_empty))
        return
    table = plain_table(*(column.capitalize().replace("_", " ") for column in rows[0]))
    for row in rows:
        table.add_row(*(plain("" if value is None else str(value)) for value in row.values()))
    Console().print(table)
