"""Decide what becomes of arriving articles: which stored one each is, and which version to keep."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import chain, count
from typing import Literal, NamedTuple

from newsprism.article import Article
from newsprism.article.identity import completed, corrected, is_misdated, is_verbatim, sameness
from newsprism.article.traits import IdKind, Traits, traits_of, with_suffix
from newsprism.collection.storage import sightings
from newsprism.collection.storage.contents import load_article, stored_row
from newsprism.collection.storage.database import Connection
from newsprism.collection.storage.sightings import Subject

Outcome = Literal["added", "replaced", "unchanged", "refused", "removed"]

_GIVEN = (IdKind.NUMBER, IdKind.OWN)


class Arrival(NamedTuple):
    article: Article
    entry: Article | None = None
    """What its feed said, where its page has given more."""
    known: bool = False
    """It was dealt with on an earlier poll, and only shows that its article is still in the feed."""


class Decision(NamedTuple):
    outcome: Outcome
    id: str
    article: Article | None = None
    """What to store."""


@dataclass(frozen=True)
class Rules:
    from_feed: bool = False
    replace: bool = False
    restore: bool = False
    claims: dict[Subject, Traits] = field(default_factory=dict)
    """The articles that the input has word for word. An edit does not arrive beside its own original."""


class Matcher:
    """For one batch. It writes nothing, and its decisions take the earlier ones into account."""

    def __init__(self, connection: Connection, rules: Rules) -> None:
        self._connection, self._rules = connection, rules
        self.to_store: dict[str, Article] = {}
        self.new: set[str] = set()
        self.superseded: list[Article] = []
        """Versions that a later one of the batch replaced before they were stored."""
        self.seen: list[tuple[Subject, Traits]] = []
        self.restored: set[int] = set()
        self.claims: dict[Subject, Traits] = {}
        self._forms: dict[Subject, list[Traits]] = {}
        self._by_key: dict[int, list[Subject]] = defaultdict(list)

    def decide(self, arrival: Arrival) -> Decision:
        article = arrival.article
        forms = [traits_of(one) for one in (article, arrival.entry) if one]
        subject = self._best_match(article, forms)
        if subject and subject.removed and self._comes_back(subject):
            self.restored.add(subject.removed)
            subject = None
        if arrival.known:
            self.claims |= {subject: forms[0]} if subject else {}
            return Decision("unchanged", article.id)
        if subject is None:
            decision = self._newcomer(article, forms[0])
        elif subject.article is None:
            decision = Decision("removed", article.id)
        else:
            decision = self._known(subject.article, article, forms)
        if decision.outcome != "refused":
            self._remember(subject or Subject(decision.id), forms)
        if decision.article:
            self.superseded += filter(None, [self.to_store.get(decision.id)])
            self.to_store[decision.id] = decision.article
            self.new |= {decision.id} if decision.outcome == "added" else set()
        return decision

    def _comes_back(self, subject: Subject) -> bool:
        """What went only for its age was not unwanted. A feed would still bring it back unasked."""
        rules = self._rules
        return rules.restore or (
            not rules.from_feed and sightings.was_pruned(self._connection, subject.removed)
        )

    def _remember(self, subject: Subject, forms: list[Traits]) -> None:
        known = self._seen_as(subject)
        if not known or any(is_verbatim(form, other) for form in forms for other in known):
            self.claims[subject] = forms[0]
        known += forms
        for form in forms:
            self.seen.append((subject, form))
            for key in filter(None, (form.id, form.address, *form.wording)):
                self._by_key[key].append(subject)

    def _seen_as(self, subject: Subject) -> list[Traits]:
        if subject not in self._forms:
            self._forms[subject] = sightings.seen_as(self._connection, subject)
        return self._forms[subject]

    def _best_match(self, article: Article, forms: list[Traits]) -> Subject | None:
        subjects: list[Subject] = []
        for form in forms:
            subjects += sightings.lookalikes(self._connection, form, article.id, with_suffix(article))
            subjects += chain.from_iterable(
                self._by_key[key][-25:] for key in (form.id, form.address, *form.wording)
            )
        ranks = {
            subject: (agreement, subject.article == article.id, not subject.removed, str(subject))
            for subject in set(subjects)
            if subject.removed not in self.restored
            and (agreement := self._agreement(subject, forms))
            and not self._is_claimed_by_another(subject, forms)
        }
        return max(ranks, key=ranks.__getitem__, default=None)

    def _agreement(self, subject: Subject, forms: list[Traits]) -> int:
        known = self._seen_as(subject)
        # Of an entry removed under format 1, only its id is left.
        if subject.removed < 0 and (first := known[-1]).wording == (0, 0):
            return any(form.id == first.id and first.id_kind != IdKind.NUMBER for form in forms)
        return sameness(forms, known)

    def _is_claimed_by_another(self, subject: Subject, forms: list[Traits]) -> bool:
        claim, form = self.claims.get(subject) or self._rules.claims.get(subject), forms[0]
        if claim is None or (claim.id == form.id and form.id_kind == IdKind.OWN):
            return False
        # Within one input, even row numbers tell articles apart.
        if claim.id != form.id and all(not one.scope and one.id_kind in _GIVEN for one in (claim, form)):
            return not any(known.id == form.id for known in self._seen_as(subject))
        if claim.address == form.address != 0 and (claim.scope != form.scope or not form.scope):
            return False
        # Two entries of one feed, with two links, may have only their summary in common.
        if (
            claim.scope == form.scope != 0
            and claim.address != form.address
            and not (claim.whole and form.whole)
        ):
            return not any(known.address == form.address for known in self._seen_as(subject))
        if not any(is_verbatim(one, known) for one in forms for known in self._seen_as(subject)):
            return True
        # Rows of one input that differ only in their dates are not two readings of one row.
        return claim.wording == form.wording and claim.time != form.time and not form.address

    def _current(self, id_: str) -> Article | None:
        if id_ in self.to_store:
            return self.to_store[id_]
        row = stored_row(self._connection, id_)
        return load_article(self._connection, row["row"]) if row else None

    def _newcomer(self, article: Article, traits: Traits) -> Decision:
        if traits.id_kind == IdKind.OWN and self._current(article.id):
            if self._rules.replace:
                return Decision("replaced", article.id, article)
            return Decision("refused", article.id)
        id_ = next(id_ for id_ in _ids_for(article) if not self._current(id_))
        return Decision("added", id_, article if id_ == article.id else replace(article, id=id_))

    def _known(self, id_: str, new: Article, forms: list[Traits]) -> Decision:
        old, known, rules = self._current(id_), self._seen_as(Subject(id_)), self._rules
        assert old
        if new == old and not rules.replace:
            return Decision("unchanged", id_)
        if rules.replace:
            article = replace(new, id=id_)
            differs = article.pack() != old.pack()
        else:
            article = self._next_version(old, new, forms, known)
            differs = _essentials(article) != _essentials(old)
        return Decision("replaced", id_, article) if differs else Decision("unchanged", id_)

    def _next_version(self, old: Article, new: Article, forms: list[Traits], known: list[Traits]) -> Article:
        if _essentials(new) == _essentials(old):
            return old
        current, form = traits_of(old), forms[0]
        seen_before = {sightings.form_of(one) for one in forms} <= set(map(sightings.form_of, known))
        if form.wording == current.wording and not self._rules.from_feed:
            # Only the date, the outlet or the address differs. Under another id, neither is the newer.
            return (
                corrected(old, new) if new.id == old.id or is_misdated(form, current) else completed(old, new)
            )
        # A stale feed or an old file must not take a correction back. Some feeds date every entry now.
        if seen_before:
            return completed(old, new) if form.title == current.title else old
        if form.wording != current.wording and is_verbatim(form, current):
            # The row was read again with other columns, which is a correction only if it reads no less.
            ours, theirs = (sum(map(bool, _essentials(one))) for one in (old, new))
            return replace(new, id=old.id) if theirs >= ours else old
        from_elsewhere = form.scope and all(one.scope != form.scope for one in known)
        if from_elsewhere and not (current.time and form.time > current.time + 60):
            return completed(old, new)
        source = old.source if form.scope and old.source else new.source
        url = old.url if form.address == current.address else new.url
        return corrected(old, replace(new, source=source, url=url))


def _ids_for(article: Article) -> Iterator[str]:
    yield article.id
    yield from (with_suffix(article, "+" * attempt) for attempt in count())


def _visible(text: str) -> str:
    unspaced = "".join(text.split())
    return unspaced if unspaced.isprintable() else "".join(filter(str.isprintable, unspaced))


def _essentials(article: Article) -> tuple:
    """Spreadsheets change line ends and control characters, and that is no new version."""
    title, text = (_visible(part) for part in (article.title, article.text))
    return title, text, article.published, (article.source or "").strip(), (article.url or "").strip()
