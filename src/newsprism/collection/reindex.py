"""Read again the stored articles that another model profiled. Stories stay as they are."""

import threading
from itertools import islice

from newsprism.collection.storage.contents import NewProfiles, load_article, stale_rows, still_stored
from newsprism.collection.storage.database import Database
from newsprism.collection.storage.index import invalidate
from newsprism.model import Model
from newsprism.runtime.progress import log
from newsprism.runtime.records import MappedSequence
from newsprism.text.profile import profile_job

_BATCH = 512


class Reindexer:
    def __init__(self, database: Database, model: Model) -> None:
        self._database, self._model, self._done, self._lock = database, model, False, threading.Lock()

    def update_profiles(self) -> None:
        with self._lock:
            if not self._done:
                self._replace_stale()
                self._done = True

    def _replace_stale(self) -> None:
        with self._database.read() as reading:
            if not stale_rows(reading, self._model, limit=1):
                return
        self._database.prepare_to_reindex()
        with self._database.read() as reading:
            stale = stale_rows(reading, self._model)
            log.warning("The model has changed, so %s stored articles are read again", f"{len(stale):,}")
            texts = MappedSequence(stale, lambda row: load_article(reading, row))
            profiled = zip(stale, profile_job(self._model).run(texts), strict=True)
            while batch := dict(islice(profiled, _BATCH)):
                with self._database.write(reindexing=True) as connection:
                    rows = still_stored(connection, list(batch))
                    NewProfiles([batch[row] for row in rows]).save(connection, rows, self._model)
                    invalidate(connection, rows)
