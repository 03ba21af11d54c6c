"""Add articles a batch at a time, and record what each import has brought."""

import hashlib
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from newsprism.article import Article
from newsprism.article.traits import Traits
from newsprism.collection.matching import Arrival, Decision, Matcher, Outcome, Rules
from newsprism.collection.storage import imports, sightings, versions
from newsprism.collection.storage.contents import rows_of
from newsprism.collection.storage.database import Connection, Database
from newsprism.collection.storage.sightings import Subject
from newsprism.collection.storage.views import story_id_of
from newsprism.collection.storing import BATCH, Profiled, Storer, profile_key
from newsprism.formats.reading import Reading
from newsprism.runtime.records import MappedSequence, RecordFile
from newsprism.runtime.results import Results
from newsprism.runtime.workers import Compute
from newsprism.text.profile import profile_job

Origin = Callable[[Connection, str], int]
"""Given a digest of the input, the number of its import. It raises if the import must not go on."""


@dataclass(frozen=True, slots=True)
class Addition:
    """What became of one article. `story` is None if it was refused, or stays removed."""

    id: str
    story: str | None
    outcome: Outcome
    given_id: str
    """It differs from `id` if another article had that id, or this one was stored with another."""


class Additions(Results[Addition]):
    import_id: int | None = None
    """What `undo` takes. None if there were no articles."""
    reading: Reading


class Adder:
    def __init__(self, database: Database, storer: Storer) -> None:
        self._database, self._storer = database, storer

    def add(
        self,
        arrivals: Sequence[Arrival],
        rules: Rules,
        origin: Origin,
        compute: Compute = Compute(),
        on_progress: Callable[[int, int], None] | None = None,
    ) -> Additions:
        expected, counts, digest = self._expected(arrivals, rules)
        packed = profile_job(self._storer.model, compute).run(expected, ahead=2 * BATCH)
        profiled = zip(map(profile_key, expected), packed, strict=True)
        additions, decisions, done = Additions(), list[tuple[str, Decision]](), 0
        for batch, count in zip(_batches(arrivals), counts, strict=True):
            ready = dict(islice(profiled, count))
            with self._storer.transaction() as connection:
                if additions.import_id:
                    imports.check_exists(connection, additions.import_id)
                additions.import_id = origin(connection, digest)
                decided = self._store(connection, batch, rules, additions.import_id, ready)
            decisions += (
                (a.article.id, d._replace(article=None)) for a, d in zip(batch, decided, strict=True)
            )
            if on_progress and count:
                on_progress(done := done + count, len(expected))
        next(profiled, None)
        with self._database.read() as connection:
            for given, (outcome, id_, _) in decisions:
                story = None if outcome in ("refused", "removed") else story_id_of(connection, id_)
                additions.append(Addition(id_, story, outcome, given))
        return additions

    def _expected(
        self, arrivals: Sequence[Arrival], rules: Rules
    ) -> tuple[Sequence[Article], list[int], str]:
        """What will likely be stored, to be read outside the lock; how much of it by each batch; a digest."""
        records, counts, digest = RecordFile(), [], hashlib.sha256()
        claims: dict[Subject, Traits] = {}
        for batch in _batches(arrivals):
            with self._database.read() as connection:
                matcher = Matcher(connection, rules)
                for arrival in batch:
                    matcher.decide(arrival)
                    digest.update(arrival.article.pack())
            claims |= {
                subject: claim
                for subject, claim in matcher.claims.items()
                if subject.article not in matcher.new
            }
            records.extend(map(Article.pack, matcher.to_store.values()))
            counts.append(len(matcher.to_store))
        rules.claims.update(claims)
        return MappedSequence(records, Article.unpack), counts, digest.hexdigest()

    def _store(
        self, connection: Connection, batch: list[Arrival], rules: Rules, import_: int, ready: Profiled
    ) -> list[Decision]:
        """Another writer may have come first, so the decisions that count are made here, under the lock."""
        matcher = Matcher(connection, rules)
        decisions = list(map(matcher.decide, batch))
        rules.claims.update(matcher.claims)
        versions.keep(
            connection,
            rows_of(connection, None, matcher.to_store),
        )
        versions.keep_unstored(connection, import_, matcher.superseded)
        self._storer.store(connection, [(article, import_) for article in matcher.to_store.values()], ready)
        sightings.forget(connection, matcher.restored)
        sightings.record(connection, import_, matcher.seen)
        outcomes = Counter(decision.outcome for decision in decisions)
        imports.count(connection, import_, outcomes["added"], outcomes["replaced"])
        return decisions


def _batches(arrivals: Sequence[Arrival]) -> Iterator[list[Arrival]]:
    return (list(arrivals[start : start + BATCH]) for start in range(0, len(arrivals), BATCH))
