"""Find the bylines, datelines and outlet names in a text."""

import regex

from newsprism.text.sentences import Span

_NAME = r"\p{Lu}[\p{L}\p{M}\d&.-]{0,30}"
_OUTLET_WORDS = """
    Times Post News Herald Tribune Gazette Journal Chronicle Observer Guardian Telegraph Mail Mirror
    Daily Press Wire Newswire Dispatch Courier Examiner Inquirer Enquirer Sentinel Bulletin Globe Ledger
    Magazine Report Reporter Weekly Monitor Media Radio TV Zeitung Tagesspiegel Anzeiger Diario Jornal
    Folha Gazeta Gazetesi Haber Noticias Corriere
"""
_OUTLETS = """
    Reuters REUTERS AP AFP UPI dpa EFE ANSA TASS Xinhua Bloomberg BBC CNN CNBC MSNBC NBC CBS ABC NPR PBS CBC
    RT Sputnik Politico POLITICO Axios Vox HuffPost BuzzFeed Buzzfeed Breitbart Infowars InfoWars Newsweek
    Forbes Onion Clickhole ClickHole Beaverton Borowitz Spoof Squib SatireWire NaturalNews NewsTarget
    Postillon Gorafi Zaytung Spiegel Figaro Jazeera Getty
"""
_PHRASES = "Babylon Bee|USA Today|USA TODAY|Russia Today|New Yorker|Le Monde|El País|Agence France.Presse"
_OUTLET = (
    rf"(?:\b[Tt]he )?\b(?:{_NAME} ){{0,3}}(?:{'|'.join((_OUTLET_WORDS + _OUTLETS).split())}|{_PHRASES})s?\b"
    r"(?: \p{Lu}[\p{L}\d]+){0,2}"
)
_ADDRESS = (
    r"https?://\S+|\b[\w-]{1,40}(?:\.[\w-]{1,40}){0,3}\.(?:com|org|net|info|news|co\.uk|ca|de|fr|br|tr)\b\S*"
)
_BY = (
    r"(?:(?:Written|Posted|Reported|Reporting|Story|Edited) by|By|BY|by|Von|Par|Por|Di|Door|Author:|Source:)"
)
_BYLINE = rf"^[ (]*{_BY} {_NAME}(?: (?:{_NAME}|and|for|of|the|de|van|von|[|/–—-])){{0,12}}[ ).]*$"
_CREDIT = r"\((?:Additional reporting|Reporting|Writing|Editing) by [^()]{0,300}\)"
# "By Ada Quill, Staff Writer - ", "LAGOS (Wire) — " and "(Wire) " in front of the first sentence.
_AGENCY = r"\([^()\n]{0,40}\)[-–—: ]*"
_LEAD_IN = (
    rf"^ *(?:{_BY} )?\p{{Lu}}[\p{{L}}.]{{0,30}}(?: ?/? ?{_NAME}){{0,7}}+ ?"
    rf"(?:(?:[–—|]|--|(?<= )- )[-–— ]*(?:{_AGENCY})?|{_AGENCY}(?<=[-–—:] *|\) (?=\p{{Lu}})))"
    rf"|^ *{_AGENCY}"
    rf"|\A\s*{_BY} {_NAME}(?: {_NAME}){{1,7}}?(?:(?<=\p{{Ll}}\.)|:) "
)
_ATTRIBUTION = regex.compile("|".join([_BYLINE, _CREDIT, _LEAD_IN, _ADDRESS, _OUTLET]), regex.MULTILINE)


def attribution_spans(text: str) -> list[Span]:
    """Where a text says who wrote or published it. More is found once its commas are removed."""
    return [found.span() for found in _ATTRIBUTION.finditer(text)]


def without_attribution(text: str) -> str:
    return _ATTRIBUTION.sub(" ", text)


def without_own_name(text: str, publisher: str) -> str:
    """A training text without the name that its publisher's domain spells, such as "The Daily Quill"."""
    stem = publisher.lower().removeprefix("www.").partition(".")[0].removeprefix("the").replace("-", "")
    if len(stem) < 5 or not stem.isalpha():
        return text
    return regex.sub(rf"\b(?:[Tt]he ?)?(?=\p{{Lu}})(?i:{' ?'.join(stem)})(?:\.com)?\b", "", text)
