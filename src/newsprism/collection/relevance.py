"""How well an article answers a few words: by their meaning together, and by which of them it has."""

import numpy as np

from newsprism.article import Article
from newsprism.clustering.candidates import index_entries
from newsprism.encoder.pieces import split_pieces
from newsprism.encoder.vectors import encode
from newsprism.model import Model
from newsprism.text.doc import Doc
from newsprism.text.profile import Profile, profiles_of
from newsprism.text.sparse import look_up, shared_weights

# A tracked query gathers the articles that reach this. docs/figures.md says how it was chosen.
RELEVANT = 0.47
MEANING_SHARE = 0.85

# In a longer query no one word moves the vector much.
_SHORT_QUERY = range(2, 5)
_EXPECTED_GAIN, _PENALTY = 0.15, 2


class Query:
    def __init__(self, text: str, model: Model) -> None:
        self.text, words = text, (doc := Doc(Article(title=text), model)).words.words
        self.profile = Profile.unpack(profiles_of([doc], model)[0].pack())
        self.entry = index_entries([self.profile])
        keys = []
        if len(words) in _SHORT_QUERY:
            keys = list(
                dict.fromkeys([max(words, key=lambda word: word.rarity), *(w for w in words[1:] if w.proper)])
            )
        rests = [split_pieces(" ".join(word.text for word in words if word != key)) for key in keys]
        self._keys = np.array([key.key for key in keys], np.uint32)
        self._gains = self.profile.vector.astype(np.float32) - encode(model.encoder, rests)

    def relevance(self, cosine: float, profile: Profile) -> float:
        coverage = np.square(shared_weights(self.profile.words, profile.words)[0]).sum()
        # Dengue is near "cholera outbreak", but no nearer than it is to "outbreak". So a key word that
        # the article lacks, as it would in another language, has to bring the query closer.
        lacking = ~look_up(profile.words.keys, self._keys)[1]
        shortfall = (_EXPECTED_GAIN - self._gains[lacking] @ profile.vector).max(initial=0)
        return float(MEANING_SHARE * cosine + (1 - MEANING_SHARE) * coverage - _PENALTY * shortfall)
