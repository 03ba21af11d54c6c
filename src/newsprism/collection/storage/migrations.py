"""The file's format. Its version is the number of migrations applied. Never edit one: append another."""

from sqlite3 import Connection

APPLICATION_ID = 0x4E505253

_FORMAT_1 = """
    CREATE TABLE stories (
        number INTEGER PRIMARY KEY AUTOINCREMENT,
        id TEXT NOT NULL UNIQUE,
        merged_into INTEGER REFERENCES stories ON DELETE CASCADE,
        created REAL NOT NULL,
        pinned INTEGER NOT NULL DEFAULT 0,
        dismissed INTEGER NOT NULL DEFAULT 0,
        -- The rest sums up its articles. `sample` lists those that gave the headline and the names.
        articles INTEGER NOT NULL DEFAULT 0, texts INTEGER, outlets INTEGER, start TEXT, "end" TEXT,
        heat REAL, languages TEXT, headline TEXT, headline_lang TEXT, names TEXT, sample TEXT
    );
    CREATE INDEX stories_by_heat ON stories (pinned, heat) WHERE articles > 1 OR pinned;
    CREATE INDEX stories_by_size ON stories (texts);
    CREATE INDEX merged_stories ON stories (merged_into) WHERE merged_into IS NOT NULL;

    CREATE TABLE articles (
        row INTEGER PRIMARY KEY AUTOINCREMENT,
        id TEXT NOT NULL UNIQUE,
        fingerprint TEXT NOT NULL,
        story INTEGER NOT NULL REFERENCES stories,
        -- What linkage found. A story is one cluster, or several that a user has put together.
        cluster INTEGER NOT NULL,
        moved INTEGER NOT NULL DEFAULT 0,
        original INTEGER,
        roundup INTEGER NOT NULL,
        lang TEXT NOT NULL, outlet TEXT COLLATE NOCASE, published TEXT,
        added REAL NOT NULL,
        -- When it was published or else added; and the earlier of the two, which no future date can raise.
        time REAL NOT NULL, fresh REAL NOT NULL,
        url TEXT, headline TEXT NOT NULL
    );
    CREATE INDEX articles_by_story ON articles (story, lang, time, outlet);
    CREATE INDEX articles_by_cluster ON articles (cluster, fingerprint) WHERE original IS NULL;
    CREATE INDEX copies ON articles (original) WHERE original IS NOT NULL;
    CREATE INDEX articles_by_language ON articles (lang);
    CREATE INDEX articles_by_outlet ON articles (outlet);
    CREATE INDEX articles_by_time ON articles (time);
    CREATE INDEX dated_articles ON articles (time) WHERE published IS NOT NULL;
    CREATE INDEX articles_by_freshness ON articles (fresh, story);
    CREATE INDEX articles_by_address ON articles (url) WHERE url IS NOT NULL;

    -- The article as it was given, in JSON. The next five tables are derived from it.
    CREATE TABLE contents (
        row INTEGER PRIMARY KEY REFERENCES articles ON DELETE CASCADE,
        article TEXT NOT NULL
    );
    CREATE TABLE profiles (
        row INTEGER PRIMARY KEY REFERENCES articles ON DELETE CASCADE,
        version TEXT NOT NULL, profile BLOB NOT NULL
    );
    CREATE INDEX profiles_by_version ON profiles (version);
    CREATE TABLE signposts (
        row INTEGER PRIMARY KEY REFERENCES articles ON DELETE CASCADE,
        signpost BLOB NOT NULL
    );
    CREATE TABLE countries (
        row INTEGER REFERENCES articles ON DELETE CASCADE, country TEXT, PRIMARY KEY (row, country)
    ) WITHOUT ROWID;
    CREATE INDEX countries_by_code ON countries (country);
    CREATE TABLE verdicts (
        row INTEGER PRIMARY KEY REFERENCES articles ON DELETE CASCADE,
        version TEXT NOT NULL, verdict BLOB NOT NULL
    );
    CREATE VIRTUAL TABLE words USING fts5 (
        title, text, content='', tokenize="unicode61 remove_diacritics 2 categories 'L* N* Co M*'"
    );

    -- Stories that a user has parted, in both orders.
    CREATE TABLE apart (
        a INTEGER REFERENCES stories ON DELETE CASCADE, b INTEGER REFERENCES stories ON DELETE CASCADE,
        PRIMARY KEY (a, b)
    ) WITHOUT ROWID;
    CREATE INDEX apart_reversed ON apart (b);
    CREATE TABLE changes (
        cursor INTEGER PRIMARY KEY AUTOINCREMENT,
        kind TEXT NOT NULL, story TEXT NOT NULL, articles TEXT NOT NULL, "into" TEXT, at REAL NOT NULL
    );
    -- Rises whenever signposts change other than by being added, so that each process reads them again.
    CREATE TABLE generation (number INTEGER NOT NULL);
    INSERT INTO generation VALUES (0);

    CREATE TABLE feeds (
        number INTEGER PRIMARY KEY AUTOINCREMENT,
        url TEXT NOT NULL UNIQUE, typed INTEGER NOT NULL, title TEXT, etag TEXT, modified TEXT,
        added REAL NOT NULL, asked REAL NOT NULL,
        polled REAL NOT NULL DEFAULT 0, not_before REAL NOT NULL DEFAULT 0,
        last_success REAL, last_new REAL, last_error REAL, error TEXT, notice TEXT
    );
    CREATE TABLE entries (
        feed INTEGER REFERENCES feeds ON DELETE CASCADE, id TEXT,
        fingerprint TEXT NOT NULL, tries_left INTEGER NOT NULL, seen REAL NOT NULL, PRIMARY KEY (feed, id)
    ) WITHOUT ROWID;

    CREATE TABLE trackers (
        number INTEGER PRIMARY KEY AUTOINCREMENT,
        query TEXT NOT NULL, exact INTEGER NOT NULL, created REAL NOT NULL,
        read_until INTEGER NOT NULL DEFAULT 0, UNIQUE (query, exact)
    );
    CREATE TABLE tracked (
        tracker INTEGER REFERENCES trackers ON DELETE CASCADE,
        row INTEGER REFERENCES articles ON DELETE CASCADE,
        PRIMARY KEY (tracker, row)
    ) WITHOUT ROWID;
    CREATE INDEX tracked_by_article ON tracked (row);
"""

_FORMAT_2 = """
    -- A held article stays in the story where a user put it. A story of several clusters was merged by one.
    ALTER TABLE articles RENAME COLUMN moved TO held;
    UPDATE articles SET held = 1 WHERE story IN (
        SELECT story FROM articles
        WHERE original IS NULL AND cluster NOT IN (SELECT cluster FROM articles WHERE held)
        GROUP BY story HAVING count(DISTINCT cluster) > 1
    );
    -- SQLite before 3.35 cannot drop a column, so `cluster` goes by making the table anew.
    CREATE TABLE new_articles (
        row INTEGER PRIMARY KEY AUTOINCREMENT,
        id TEXT NOT NULL UNIQUE,
        fingerprint TEXT NOT NULL,
        story INTEGER NOT NULL REFERENCES stories,
        held INTEGER NOT NULL DEFAULT 0,
        original INTEGER,
        roundup INTEGER NOT NULL,
        lang TEXT NOT NULL, outlet TEXT COLLATE NOCASE, published TEXT,
        added REAL NOT NULL,
        time REAL NOT NULL, fresh REAL NOT NULL,
        url TEXT, headline TEXT NOT NULL
    );
    INSERT INTO sqlite_sequence SELECT 'new_articles', seq FROM sqlite_sequence WHERE name = 'articles';
    INSERT INTO new_articles SELECT row, id, fingerprint, story, held, original, roundup, lang, outlet,
        published, added, time, fresh, url, headline FROM articles;
    DROP TABLE articles;
    ALTER TABLE new_articles RENAME TO articles;
    CREATE INDEX articles_by_story ON articles (story, lang, time, outlet);
    CREATE INDEX copies ON articles (original) WHERE original IS NOT NULL;
    CREATE INDEX articles_by_language ON articles (lang);
    CREATE INDEX articles_by_outlet ON articles (outlet);
    CREATE INDEX articles_by_time ON articles (time);
    CREATE INDEX dated_articles ON articles (time) WHERE published IS NOT NULL;
    CREATE INDEX articles_by_freshness ON articles (fresh, story);
    CREATE INDEX texts_by_story ON articles (story, fingerprint) WHERE original IS NULL;
    CREATE INDEX held_articles ON articles (story) WHERE held;

    -- Whether another text has scored as the same event; null until it has been looked at.
    ALTER TABLE articles ADD COLUMN partnered INTEGER;
    ALTER TABLE stories ADD COLUMN texts_when_grouped INTEGER NOT NULL DEFAULT 0;
    CREATE TABLE settings (breadth REAL NOT NULL);
    INSERT INTO settings VALUES (0);
"""

_FORMAT_3 = """
    -- `digest` is that of the whole input, by which the same one is known again.
    CREATE TABLE imports (
        number INTEGER PRIMARY KEY AUTOINCREMENT,
        kind TEXT NOT NULL, name TEXT NOT NULL, digest TEXT UNIQUE, started REAL NOT NULL,
        notes TEXT NOT NULL, added INTEGER NOT NULL DEFAULT 0, replaced INTEGER NOT NULL DEFAULT 0
    );
    -- The import that brought its present version.
    ALTER TABLE articles ADD COLUMN import INTEGER;
    CREATE INDEX articles_by_import ON articles (import);
    DROP INDEX IF EXISTS articles_by_address;
    CREATE TABLE versions (
        number INTEGER PRIMARY KEY,
        article TEXT NOT NULL, import INTEGER NOT NULL, replaced REAL NOT NULL, content TEXT NOT NULL
    );
    CREATE INDEX versions_by_article ON versions (article);

    -- Of a stored `article`, or of one that was `removed` from that row. The rest are digests.
    CREATE TABLE sightings (
        number INTEGER PRIMARY KEY,
        article TEXT, removed INTEGER NOT NULL, import INTEGER, form INTEGER NOT NULL,
        id INTEGER NOT NULL, address INTEGER, title INTEGER, text INTEGER, traits BLOB NOT NULL,
        UNIQUE (article, import, form)
    );
    -- Of those, the ones that went only for their age.
    CREATE TABLE pruned (removed INTEGER PRIMARY KEY);
    CREATE INDEX sightings_of_removed ON sightings (removed) WHERE removed != 0;
    CREATE INDEX sightings_by_import ON sightings (import, article);
    CREATE INDEX sightings_by_id ON sightings (id);
    CREATE INDEX sightings_by_address ON sightings (address) WHERE address IS NOT NULL;
    CREATE INDEX sightings_by_title ON sightings (title) WHERE title IS NOT NULL;
    CREATE INDEX sightings_by_text ON sightings (text) WHERE text IS NOT NULL;

    -- `url` stays as it was given, with any password. `scope` is the prefix of its articles' ids.
    ALTER TABLE feeds ADD COLUMN moved_to TEXT;
    ALTER TABLE feeds ADD COLUMN scope TEXT;
    ALTER TABLE feeds ADD COLUMN import INTEGER;
    ALTER TABLE entries RENAME TO old_entries;
    CREATE TABLE entries (
        feed INTEGER REFERENCES feeds ON DELETE CASCADE, digest TEXT,
        tries_left INTEGER NOT NULL, seen REAL NOT NULL, PRIMARY KEY (feed, digest)
    ) WITHOUT ROWID;
    CREATE TABLE site_pages (
        number INTEGER PRIMARY KEY, site INTEGER NOT NULL, page INTEGER NOT NULL, lines BLOB NOT NULL,
        UNIQUE (site, page)
    );

    -- The rows whose index entries have changed or gone, so that each process reads those again.
    DROP TABLE generation;
    CREATE TABLE stale_entries (number INTEGER PRIMARY KEY AUTOINCREMENT, row INTEGER NOT NULL);
    -- The folder of its model, or null for the packaged one.
    ALTER TABLE settings ADD COLUMN model TEXT;
    ALTER TABLE signposts RENAME TO index_entries;
    ALTER TABLE index_entries RENAME COLUMN signpost TO entry;
    -- Whether words of removed articles may still be in the file's bytes.
    ALTER TABLE settings ADD COLUMN unswept INTEGER NOT NULL DEFAULT 0;
    UPDATE settings SET unswept = EXISTS (SELECT 1 FROM changes);
    UPDATE stories SET headline = '', names = '[]' WHERE merged_into IS NOT NULL;
"""
_FORMAT_4 = """
    ALTER TABLE articles ADD COLUMN topic TEXT;
    ALTER TABLE articles ADD COLUMN kind TEXT;
    CREATE INDEX articles_by_topic ON articles (topic);
    CREATE INDEX articles_by_kind ON articles (kind);
    -- An article's main names, the most prominent first.
    CREATE TABLE names (
        row INTEGER REFERENCES articles ON DELETE CASCADE, rank INTEGER,
        type TEXT NOT NULL, name TEXT NOT NULL, key TEXT NOT NULL, PRIMARY KEY (row, rank)
    ) WITHOUT ROWID;
    CREATE INDEX names_by_key ON names (key);
"""


def _run(connection: Connection, script: str) -> None:
    """`executescript` would commit first."""
    for statement in script.split(";\n"):
        connection.execute(statement)


def m001_articles_and_stories(connection: Connection) -> None:
    _run(connection, _FORMAT_1)


def m002_stories_that_split(connection: Connection) -> None:
    _run(connection, _FORMAT_2)


def m003_imports_and_identity(connection: Connection) -> None:
    from newsprism.collection.storage.format_3 import fill

    _run(connection, _FORMAT_3)
    fill(connection)


def m004_topics_and_names(connection: Connection) -> None:
    _run(connection, _FORMAT_4)


MIGRATIONS = (
    m001_articles_and_stories,
    m002_stories_that_split,
    m003_imports_and_identity,
    m004_topics_and_names,
)
