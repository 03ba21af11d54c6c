"""Carry out a placement: split and merge stories, and store new articles in them."""

import time
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from newsprism.article import Article
from newsprism.collection.placing import Placement
from newsprism.collection.storage import members
from newsprism.collection.storage.database import Row
from newsprism.collection.storage.editor import Editor
from newsprism.collection.storage.new_articles import insert_article
from newsprism.collection.succession import Part, successors
from newsprism.text.profile import Profile


class Writer:
    """Articles are known here by their position in the placement.

    `former` has the old rows of those of the new `articles` that replace others.
    """

    def __init__(
        self,
        editor: Editor,
        placement: Placement,
        articles: Sequence[Article] = (),
        profiles: Sequence[Profile] = (),
        former: Mapping[int, Row] | None = None,
    ) -> None:
        self._editor, self._connection, self._assignment = editor, editor.connection, placement.assignment
        items = dict(enumerate(placement.items))
        self._new = {at: item for at, item in items.items() if isinstance(item, int)}
        self._articles = {at: articles[i] for at, i in self._new.items()}
        self._profiles = {at: profiles[i] for at, i in self._new.items()}
        self._former = {at: former[i] for at, i in self._new.items() if former and i in former}
        # A whole collection is grouped without the lock, so its articles may have moved or gone since.
        positions = {item.row: at for at, item in items.items() if not isinstance(item, int)}
        self._stored = {positions[m.row]: m for m in members.members_at(self._connection, positions)}
        self._rows = {at: member.row for at, member in self._stored.items()}
        present, originals = self._stored.keys() | self._new.keys(), placement.assignment.originals.tolist()
        self._originals = {at: originals[at] for at in sorted(present) if at != originals[at] in present}
        self._texts = sorted(present - self._originals.keys())

    def write(self) -> list[int]:
        """The rows of the new articles."""
        editor, groups = self._editor, self._assignment.groups.tolist()
        editor.unfold([m.row for at, m in self._stored.items() if m.original and not self._folded_aright(at)])
        unions, heirs = successors(self._parts(groups), max(groups) + 1)
        gathered = defaultdict(list)
        for at in self._texts:
            if at in self._former and self._former[at]["held"]:
                self._insert([at], self._former[at]["story"])
            elif at in self._new or not self._stored[at].held:
                gathered[unions[groups[at]]].append(at)
        # Stories are numbered as they are made, and the newest are shown first.
        for union, texts in sorted(gathered.items(), key=lambda item: min(map(self._day, item[1]))):
            self._gather(texts, heirs.get(union, []))
        for oldest, *others in heirs.values():
            for story in others:
                if not editor.are_apart(story, oldest):
                    editor.merge(story, oldest)
        for at, original in self._originals.items():
            self._fold(at, self._rows[original])
        roundups, partnered = self._assignment.roundups.tolist(), self._assignment.partnered.tolist()
        members.save_findings(
            self._connection, ((row, roundups[at], partnered[at]) for at, row in self._rows.items())
        )
        return [self._rows[at] for at in sorted(self._new, key=self._new.__getitem__)]

    def _folded_aright(self, at: int) -> bool:
        return at in self._originals and self._stored[at].original == self._rows.get(self._originals[at], -1)

    def _parts(self, groups: list[int]) -> Iterator[Part]:
        copies = members.copy_counts(self._connection, self._rows.values())
        for at, member in self._stored.items():
            if not self._folded_aright(at):
                yield Part(member.story, groups[at], 1 + copies.get(member.row, 0), member.held)
        # A new text takes over the story of the one it replaces, if that was alone or a user put it there.
        for at, row in self._former.items():
            if row["held"] or self._editor.is_empty(row["story"]):
                yield Part(row["story"], groups[at], 1, row["held"])

    def _day(self, at: int) -> float:
        """Stored articles come first, and undated ones last."""
        if at in self._stored:
            return -float("inf")
        return float("inf") if (day := self._profiles[at].day) is None else day

    def _gather(self, texts: list[int], heirs: list[int]) -> None:
        """Bring texts into the oldest of the stories that live on in them, or else into a new story."""
        if heirs:
            home = heirs[0]
        elif (first := min(texts, key=self._day)) in self._stored:
            home = self._editor.new_story(self._stored[first].fingerprint, self._stored[first].id)
        else:
            home = self._editor.new_story(self._profiles[first].fingerprint, self._articles[first].id)
        strays = defaultdict(list)
        for member in (self._stored[at] for at in texts if at in self._stored):
            if member.story not in heirs:
                strays[member.story].append(member.row)
        for story, rows in strays.items():
            if not self._editor.are_apart(story, home):
                self._editor.transfer(rows, story, home)
        if new := [at for at in texts if at in self._new]:
            self._insert(new, home)

    def _fold(self, at: int, original: int) -> None:
        """A copy goes where its original is. Where a user's choice forbids that, it stays independent."""
        if at in self._stored and self._folded_aright(at):
            return
        [theirs] = members.members_at(self._connection, [original])
        if at in self._new:
            former = self._former.get(at)
            story = self._editor.current(former["story"]) if former and former["held"] else theirs.story
            self._insert([at], story)
        [ours] = members.members_at(self._connection, [self._rows[at]])
        if ours.story != theirs.story:
            if ours.held or self._editor.are_apart(ours.story, theirs.story):
                return
            self._editor.transfer([ours.row], ours.story, theirs.story)
        self._editor.fold(ours.row, original, theirs.story)

    def _insert(self, positions: list[int], story: int) -> None:
        now = time.time()
        for at in positions:
            former = self._former.get(at)
            added, held = (former["added"], former["held"]) if former else (now, False)
            self._rows[at] = insert_article(
                self._connection, self._articles[at], self._profiles[at], story, added, held
            )
        self._editor.joined(story, [self._articles[at].id for at in positions])
