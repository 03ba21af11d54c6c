"""Take an import out, and leave the collection as though it had never come."""

from dataclasses import dataclass

from newsprism.article.traits import traits_of
from newsprism.collection.storage import imports, sightings, versions
from newsprism.collection.storage.contents import load_article
from newsprism.collection.storage.database import Connection, Database
from newsprism.collection.storage.editor import Editor
from newsprism.collection.storage.sweeping import ask_for_sweep
from newsprism.collection.storage.versions import Version
from newsprism.collection.storing import BATCH, Storer, profile_key
from newsprism.text.profile import profile_job


@dataclass(frozen=True, slots=True)
class Undone:
    id: int
    removed: int
    restored: int
    """Articles that are again as they were before the import replaced them."""
    kept: int
    """Articles that another import has brought too."""


def undo(database: Database, storer: Storer, number: int) -> Undone:
    """Each step is whole or not at all, and the import is listed until the last, so it can be run again."""
    with database.write() as connection:
        imports.check_exists(connection, number)
        # A feed would bring everything back.
        imports.unfollow(connection, number)
    restored = 0
    while True:
        with database.read() as connection:
            expected = [version.article for version in _to_restore(connection, number).values()]
        ready = dict(zip(map(profile_key, expected), profile_job(storer.model).run(expected), strict=True))
        with storer.transaction() as connection:
            imports.check_exists(connection, number)
            if not (wanted := _to_restore(connection, number)):
                removed, kept = _take_out(connection, number)
                return Undone(number, removed, restored, max(kept - restored, 0))
            storer.store(
                connection, [(version.article, version.import_id) for version in wanted.values()], ready
            )
            versions.delete(connection, wanted)
        restored += len(wanted)


def _to_restore(connection: Connection, number: int) -> dict[int, Version]:
    """A batch of the versions that it replaced, unless another import has brought the same new wording."""
    wanted: dict[int, Version] = {}
    for row, id_ in imports.replacing(connection, number):
        earlier = [item for item in versions.earlier(connection, id_).items() if item[1].import_id != number]
        now, before = traits_of(load_article(connection, row)), traits_of(earlier[-1][1].article)
        if now.wording == before.wording or not sightings.other_imports(connection, id_, number, now):
            wanted.update(earlier[-1:])
        if len(wanted) == BATCH:
            break
    return wanted


def _take_out(connection: Connection, number: int) -> tuple[int, int]:
    """How many articles went, and how many stay."""
    unwanted, kept = [], 0
    for row, id_, credited in imports.brought(connection, number):
        if not (others := sightings.other_imports(connection, id_, number)):
            unwanted.append(row)
            continue
        kept += 1
        if credited == number:
            same = sightings.other_imports(connection, id_, number, traits_of(load_article(connection, row)))
            imports.credit(connection, (same or others)[0], row)
    versions.discard(connection, unwanted)
    (editor := Editor(connection)).remove(unwanted)
    editor.finish()
    imports.delete(connection, number)
    ask_for_sweep(connection)
    return len(unwanted), kept
