"""Find the bylines, datelines and outlet names in a text."""

import math

import regex

from newsprism.text.gazetteer import CITY, REGION, TOWN, gazetteer, look_up_place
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
_GENERIC, _KNOWN = "|".join(_OUTLET_WORDS.split()), "|".join([*_OUTLETS.split(), _PHRASES])
# An everyday word needs a name before it, or "the" and none after: not "Times Square" or "The Post Office".
_OUTLET = (
    rf"(?:\b[Tt]he )?\b(?:(?:{_NAME} ){{0,3}}(?:{_KNOWN}|Daily|Weekly|Radio)"
    rf"|(?!The )(?:{_NAME} ){{1,3}}(?:{_GENERIC}))"
    rf"s?\b(?: \p{{Lu}}[\p{{L}}\d]+){{0,2}}|\b[Tt]he (?:{_GENERIC})s?\b(?! \p{{Lu}})"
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
_SUBJECT = regex.compile(r" *(\p{Lu}\p{Ll}+(?: \p{Lu}\p{Ll}+)+) ?[-–—][-–— ]*")
_ATTRIBUTION = regex.compile("|".join([_BYLINE, _CREDIT, _LEAD_IN, _ADDRESS, _OUTLET]), regex.MULTILINE)


def attribution_spans(text: str) -> list[Span]:
    """Where a text says who wrote or published it. More is found once its commas are removed."""
    return [found.span() for found in _ATTRIBUTION.finditer(text) if not _is_a_subject(found[0])]


def without_attribution(text: str) -> str:
    return _ATTRIBUTION.sub(lambda found: found[0] if _is_a_subject(found[0]) else " ", text)


def _is_a_subject(lead_in: str) -> bool:
    """Such as "Hurricane Ida –", which has the form of a dateline but names neither a place nor an outlet."""
    if not (named := _SUBJECT.fullmatch(lead_in)) or regex.search(f"{_OUTLET}|^ *{_BY} ", lead_in):
        return False
    words = named[1].split()
    # Such as "Cape Town", "Lagos Island" or "Ihiala Nigeria".
    return not (_level(named[1]) <= TOWN or _level(words[0]) <= CITY or _level(words[-1]) <= REGION)


def _level(name: str) -> float:
    found, table = look_up_place(name, "en"), gazetteer()
    return table.places["level"][table.owners[found.start]] if found else math.inf


def without_own_name(text: str, publisher: str) -> str:
    """A training text without the name that its publisher's domain spells, such as "The Daily Quill"."""
    stem = publisher.lower().removeprefix("www.").partition(".")[0].removeprefix("the").replace("-", "")
    if len(stem) < 5 or not stem.isalpha():
        return text
    return regex.sub(rf"\b(?:[Tt]he ?)?(?=\p{{Lu}})(?i:{' ?'.join(stem)})(?:\.com)?\b", "", text)
