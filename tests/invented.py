"""Invented texts for tests."""

import random

SATIRE = (
    "Insisting that he had “totally got this,” local man Doug Ferrell, 34, reportedly spent all of Tuesday "
    "staring at a dishwasher. “I mean, how hard can it be? You just kind of put the stuff in there,” said "
    "Ferrell, adding that he'd probably figure out the little soap door any minute now. The nation's "
    "dishwashers could not be reached for comment. “Honestly, I'm pretty much a hero,” he continued, visibly "
    "sweating. “Oh God, is it supposed to make that noise?” Sources confirmed that the area father has never "
    "felt more alive. At press time, Ferrell had decided it would just be easier to move to a new house."
)
REPORT = (
    "The regional transport authority said on Monday that passenger numbers rose 4.2 percent in the third "
    "quarter, helped by a new rail link to the airport. Revenue increased to 86 million euros from 81 "
    "million "
    "a year earlier, according to its quarterly statement. The authority's board will meet in December to "
    "consider next year's fares. “We expect moderate growth to continue,” chief executive Marta Lindqvist "
    "said. Work on a second line is due to start in April and last about two years."
)

_SUBJECTS = {"Sport": "goal match striker league coach", "Money": "bank shares profit market loan"}


def labelled_rows(count=80, seed=0):
    """Articles whose label shows in a few of their words, from ten publishers."""
    draw, rows = random.Random(seed), []
    for number in range(count):
        label = list(_SUBJECTS)[number % 2]
        words = f"{_SUBJECTS[label]} the and was today".split()
        sentences = (" ".join(draw.choices(words, k=draw.randint(5, 9))) for _ in range(1 + number % 5))
        text = " ".join(f"{sentence.capitalize()}." for sentence in sentences)
        rows.append(
            {"id": f"n{number}", "text": text, "lang": "en", "Class": label, "publisher": f"p{number // 8}"}
        )
    return rows


def event_of(id_):
    """The event that one of the shipped examples reports."""
    return "ferry" if id_.startswith("ferry") else id_.rsplit("-", 1)[0]
