"""Group a whole collection anew."""

from dataclasses import dataclass

from newsprism.collection.contents import last_row
from newsprism.collection.database import Database
from newsprism.collection.editing import Editor
from newsprism.collection.placing import place_all
from newsprism.collection.storage.breadth import save_breadth
from newsprism.collection.storage.members import all_members
from newsprism.collection.writing import Writer


@dataclass(frozen=True, slots=True)
class Regrouping:
    breadth: float
    articles: int
    moved: int
    """How many are now under another story's id."""
    stories_before: int
    stories: int


def regroup(database: Database, breadth: float) -> Regrouping:
    # The long part only reads, so that other programs can go on adding.
    with database.read() as connection:
        placement = place_all(connection, breadth) if last_row(connection) else None
    with database.write() as connection:
        save_breadth(connection, breadth)
        before = [member.story for member in all_members(connection)]
        if placement:
            Writer(editor := Editor(connection), placement).write()
            editor.finish()
        after = [member.story for member in all_members(connection)]
    moved = sum(old != new for old, new in zip(before, after, strict=True))
    return Regrouping(breadth, len(after), moved, len(set(before)), len(set(after)))
