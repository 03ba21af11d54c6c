"""Invented texts for tests."""

import random

from hypothesis import strategies as st

_ODD = ["", "😀👩‍👩‍👧", "没有空格的句子。", "ไม่มีช่องว่าง", "\u202eשלום abc مرحبا 12", "e\u0301ﬁ", "\0", "\n"]
ANY_TEXT = st.lists(st.text(max_size=30) | st.sampled_from(_ODD), max_size=5).map("".join)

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


def many_rows(count, seed=0):
    """Short reports of `count / 3` events, each in a town with a made-up name."""
    draw, rows = random.Random(seed), []

    def name():
        return "".join(
            draw.choices(["ka", "lor", "mi", "dun", "ve", "tos", "ri", "bal", "nu", "zen"], k=4)
        ).title()

    for number in range(count):
        if number % 3 == 0:
            town, mayor, firm, sum_ = name(), name(), name(), draw.randint(100, 9999)
            thing = draw.choice(["bridge", "school", "harbour", "library", "stadium", "clinic", "market"])
        text = (
            f"{town} will have a new {thing}, mayor {mayor} said. {firm} builds it for {sum_} million.",
            f"{firm} has won the {sum_} million contract for the {thing} in {town}. "
            f"{mayor} welcomed the deal.",
            f"At {sum_} million, the {thing} planned by {mayor} is the dearest in {town}, {firm} admits.",
        )[number % 3]
        rows.append(
            {"id": f"{seed}-{number}", "title": f"New {thing} for {town}", "text": text, "lang": "en"}
        )
    return rows


def followed(changes, stories=None):
    """The story of each article, as a client that follows the changes has it."""
    stories = dict(stories or {})
    for change in changes:
        if change["kind"] in ("created", "grown"):
            assert (change["kind"] == "created") <= (change["story"] not in stories.values())
            stories |= dict.fromkeys(change["articles"], change["story"])
        elif change["kind"] == "shrunk":
            assert {stories.pop(id_) for id_ in change["articles"]} == {change["story"]}
        elif change["kind"] == "merged":
            stories = {
                id_: change["into"] if story == change["story"] else story for id_, story in stories.items()
            }
        else:
            assert change["story"] not in stories.values()
    return stories
