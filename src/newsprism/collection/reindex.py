"""Read again the stored articles that another model profiled. Stories stay as they are."""

import threading
from itertools import islice

from newsprism.collection.contents import NewProfiles, load_article, still_stored
from newsprism.collection.database import Database, column
from newsprism.collection.index import invalidate
from newsprism.runtime.progress import log
from newsprism.runtime.records import MappedSequence
from newsprism.text.profile import profile_job, profile_version
from newsprism.weights import Weights

_BATCH = 512


class Reindexer:
    def __init__(self, database: Database) -> None:
        self._database, self._done, self._lock = database, False, threading.Lock()

    def update_profiles(self) -> None:
        with self._lock:
            if not self._done:
                self._replace_stale()
                self._done = True

    def _replace_stale(self) -> None:
        query = "SELECT row FROM profiles WHERE version < ?1 OR version > ?1"
        with self._database.read() as reading:
            if not column(reading, f"{query} LIMIT 1", profile_version(Weights())):
                return
        self._database.prepare_to_reindex()
        with self._database.read() as reading:
            stale = column(reading, query, profile_version(Weights()))
            log.warning("The model has changed, so %s stored articles are read again", f"{len(stale):,}")
            texts = MappedSequence(stale, lambda row: load_article(reading, row))
            profiled = zip(stale, profile_job(Weights()).run(texts), strict=True)
            while batch := dict(islice(profiled, _BATCH)):
                with self._database.write(reindexing=True) as connection:
                    rows = still_stored(connection, list(batch))
                    NewProfiles([batch[row] for row in rows]).save(connection, rows)
                    invalidate(connection, rows)
