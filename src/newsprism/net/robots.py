"""What a site's robots.txt says to newsprism."""

import re

from protego import Protego

from newsprism.net.download import USER_AGENT

MAX_BYTES = 2**20

_OUR_GROUP = re.compile(rf"(?im)^\s*user[- ]?agent\s*:\s*({USER_AGENT}(?![\w-])[^\s#]*)")
_LONGEST_PAUSE = 60


class Robots:
    def __init__(self, content: bytes) -> None:
        text = content.decode("utf-8-sig", "replace")
        # A rule that was cut short would forbid more than it says.
        self._rules = Protego.parse(text.rpartition("\n")[0] if len(content) >= MAX_BYTES else text)
        # Protego would take a group for "news" as ours.
        self._name = found[1] if (found := _OUR_GROUP.search(text)) else "*"
        self.crawl_delay = min(self._rules.crawl_delay(self._name) or 0, _LONGEST_PAUSE)

    def allow(self, url: str) -> bool:
        return self._rules.can_fetch(url, self._name)
