"""Group a whole collection anew."""

from dataclasses import dataclass

from newsprism.collection.placing import place_all
from newsprism.collection.storage.contents import last_row
from newsprism.collection.storage.database import Database
from newsprism.collection.storage.editor import Editor
from newsprism.collection.storage.members import all_members
from newsprism.collection.storage.settings import save_breadth
from newsprism.collection.writing import Writer
from newsprism.model import Model


@dataclass(frozen=True, slots=True)
class Regrouping:
    breadth: float
    articles: int
    moved: int
    """How many are now under another story's id."""
    stories_before: int
    stories: int


def regroup(database: Database, breadth: float, model: Model) -> Regrouping:
    # The long part only reads, so that other programs can go on adding.
    with database.read() as connection:
        placement = place_all(connection, breadth, model) if last_row(connection) else None
    with database.write() as connection:
        save_breadth(connection, breadth)
        before = [member.story for member in all_members(connection)]
        if placement:
            Writer(editor := Editor(connection), placement).write()
            editor.finish()
        after = [member.story for member in all_members(connection)]
    moved = sum(old != new for old, new in zip(before, after, strict=True))
    return Regrouping(breadth, len(after), moved, len(set(before)), len(set(after)))
