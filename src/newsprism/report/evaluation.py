"""Show evaluations, in a terminal and as a page."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from rich.console import Console

from newsprism.evaluation import analyses
from newsprism.evaluation.labels import LabelEvaluation
from newsprism.evaluation.run import Evaluation
from newsprism.report.pages import write_page
from newsprism.report.terminal import plain, plain_table

Table = tuple[str, list[str], list[list[str]]]


def tables(results: Sequence[Evaluation]) -> list[Table]:
    """The figures as titled tables with a row for each system."""
    figures = [result.to_dict() for result in results]
    return _label_tables(figures) if isinstance(results[0], LabelEvaluation) else _rating_tables(figures)


def _label_tables(figures: list[dict[str, Any]]) -> list[Table]:
    labels = list(dict.fromkeys(label for each in figures for label in each["classes"]))
    rows = [
        [each["system"], *(f"{each[key]:.3f}" for key in ("accuracy", "macro_f1", "macro_precision"))]
        + [f"{each['classes'][label]['f1']:.3f}" if label in each["classes"] else "" for label in labels]
        for each in figures
    ]
    header = ["System", "Accuracy", "Macro F1", "Macro precision", *(f"F1 {label}" for label in labels)]
    return [(f"{figures[0]['articles']:,} articles", header, rows)]


def _with_interval(figure: dict[str, Any] | None, sign: str = "") -> str:
    return (
        "{:{sign}.3f} ({:.3f} to {:.3f})".format(figure["r"], *figure["interval"], sign=sign)
        if figure
        else ""
    )


def _rating_tables(figures: list[dict[str, Any]]) -> list[Table]:
    overall = [
        [
            each["system"],
            _with_interval(each["dimensions"]["Overall"]),
            _with_interval(each["difference"], "+"),
            f"{each['difference']['p']:.3f}" if each["difference"] else "",
        ]
        for each in figures
    ]
    count = figures[0]["dimensions"]["Overall"]["pairs"]
    title = f"Pearson r with Overall on {count:,} pairs, with 95% intervals"
    found = [(title, ["System", "r", "Against the first", "p"], overall)]
    for key, title in (("dimensions", "By dimension"), ("languages", "Overall, by language")):
        parts = {part: figure["pairs"] for each in figures for part, figure in each[key].items()}
        rows = [
            [part, f"{pairs:,}", *(_with_interval(each[key].get(part)) for each in figures)]
            for part, pairs in parts.items()
        ]
        if len(rows) > 1:
            found.append((title, ["", "Pairs", *(each["system"] for each in figures)], rows))
    return found


def show_evaluation(results: Sequence[Evaluation]) -> None:
    shown = tables(results)
    for result in results:
        if isinstance(result, LabelEvaluation):
            rows = [
                [label, *map(str, row)] for label, row in zip(result.labels, result.confusion, strict=True)
            ]
            shown.append(
                (f"{result.system}: gold labels down, predictions across", ["", *result.labels], rows)
            )
    console = Console(highlight=False)
    for title, header, rows in shown:
        table = plain_table(*header)
        for row in rows:
            table.add_row(*map(plain, row))
        console.print(plain(title, "bold"), table, "")


def write_evaluation(results: Sequence[Evaluation], path: Path) -> None:
    template = "labels.html" if isinstance(results[0], LabelEvaluation) else "ratings.html"
    write_page(template, path, results=results, tables=tables(results), analyses=analyses)
