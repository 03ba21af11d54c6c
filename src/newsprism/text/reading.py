"""Pass articles through the encoder, which gives each `Doc` its tags."""

from collections.abc import Sequence
from itertools import islice

import numpy as np

from newsprism.encoder.reading import Reading, read_openings, tag_windows
from newsprism.model import Model
from newsprism.text.doc import Doc
from newsprism.text.tagging import piece_offsets, tags_in, windows


def read_docs(docs: Sequence[Doc], model: Model, device: str = "cpu") -> list[Reading]:
    """One pass over the opening of each."""
    headlines = [len(doc.headline_pieces) for doc in docs]
    readings = read_openings(model.encoder, model.heads, [doc.pieces for doc in docs], headlines, device)
    for doc, reading in zip(docs, readings, strict=True):
        if len(reading.positions):
            offsets = piece_offsets(doc.text, reading.positions[-1] + 1)
            doc.tags = tags_in(doc.text, doc.pieces, offsets, reading.positions, reading.tags)
            doc.characters_read = offsets[-1][1]
    return readings


def tag_whole(docs: Sequence[Doc], model: Model, device: str = "cpu") -> None:
    """Every word of each, at several times the cost."""
    offsets = [piece_offsets(doc.text, len(doc.pieces)) for doc in docs]
    cuts = [windows(doc.text, doc.pieces, own) for doc, own in zip(docs, offsets, strict=True)]
    stretches = [doc.pieces[cut] for doc, own in zip(docs, cuts, strict=True) for cut in own]
    chances = iter(tag_windows(model.encoder, model.heads, stretches, device))
    for doc, places, own in zip(docs, offsets, cuts, strict=True):
        tags = np.concatenate(list(islice(chances, len(own))))
        doc.tags = tags_in(doc.text, doc.pieces, places, np.arange(len(tags)), tags)
        doc.characters_read = len(doc.text)
