"""Numbers, in one spelling whatever the language: 1,500.5 and 1.500,5 and ١٥٠٠٫٥ are the same."""

import re
from decimal import Decimal
from functools import cache, lru_cache

import numpy as np
from babel import Locale, localedata
from text_to_num import text2num

from newsprism.text.calendar import calendar_words
from newsprism.text.sparse import SparseVector, count_bag, term_key
from newsprism.text.terms import prominence
from newsprism.text.words import Span, Words

_READ_BY_TEXT2NUM = frozenset("de en es fr it nl pt".split())
# In the others, two to twelve, which newspapers spell out. "One" is also an article in most languages.
_SPELLED = {
    "ar": "اثنان/اثنين ثلاثة/ثلاث أربعة/أربع خمسة/خمس ستة/ست سبعة/سبع ثمانية/ثماني تسعة/تسع عشرة",
    "bg": "две/два/двама три/трима четири/четирима пет/петима шест седем осем девет десет",
    "ca": "dos/dues tres quatre cinc sis set vuit nou deu onze dotze",
    "cs": "dva/dvě/dvou tři/tří čtyři/čtyř pět/pěti šest/šesti sedm osm devět deset jedenáct dvanáct",
    "da": "to tre fire fem seks syv otte ni ti elleve tolv",
    "el": "δύο τρία/τρεις τέσσερα/τέσσερις πέντε έξι επτά οκτώ εννέα δέκα έντεκα δώδεκα",
    "fa": "دو سه چهار پنج شش هفت هشت - ده یازده دوازده",
    "fi": "kaksi kolme neljä viisi kuusi seitsemän kahdeksan yhdeksän kymmenen",
    "he": "שניים/שתיים שלושה/שלוש ארבעה/ארבע חמישה/חמש שישה/שש שבעה/שבע שמונה תשעה/תשע עשרה/עשר",
    "hi": "दो तीन चार पांच/पाँच छह सात आठ नौ दस ग्यारह बारह",
    "hr": "dva/dvije/dvoje tri/troje četiri pet šest sedam osam devet deset",
    "hu": "két/kettő három négy öt hat hét nyolc kilenc tíz",
    "id": "dua tiga empat lima enam tujuh delapan sembilan sepuluh sebelas",
    "no": "to tre fire fem seks sju/syv åtte ni ti elleve tolv",
    "pl": "dwa/dwie/dwóch trzy/trzech cztery/czterech pięć/pięciu sześć/sześciu"
    " siedem osiem dziewięć dziesięć",
    "ro": "doi/două trei patru cinci șase șapte opt - zece",
    "ru": "два/две/двое/двух три/трое/трех четыре/четверо пять/пятеро шесть/шестеро"
    " семь восемь девять десять",
    "sv": "två tre fyra fem sex sju åtta nio tio elva tolv",
    "tr": "iki üç dört beş altı yedi sekiz dokuz on",
    "uk": "два/дві/двоє три/троє чотири/четверо - шість сім вісім - десять",
    "vi": "hai ba bốn - sáu bảy tám chín mười",
    "zh": "两/兩/两人/两名 三/三人/三名 四/四人 五/五人 六 七 八 九 十",
}
# What the CLDR lacks.
_LARGE = {
    "en": {"bn": 10**9, "mn": 10**6, "mln": 10**6, "lakh": 10**5, "crore": 10**7},
    "fr": {"millions": 10**6, "milliards": 10**9},
}
_YEAR = re.compile(r"(19|20)\d\d")


Number = Span[str]


@cache
def _spelled_numbers(lang: str) -> dict[str, str]:
    forms = _SPELLED.get(lang, "").split()
    return {word: str(value) for value, form in enumerate(forms, 2) for word in form.split("/")}


@cache
def _multipliers(lang: str) -> dict[str, int]:
    """Words such as "million" and "млн", from the CLDR's patterns for short numbers."""
    found = dict(_LARGE.get(lang, {}))
    for length in ("short", "long") if localedata.exists(lang) else ():
        for patterns in Locale.parse(lang).compact_decimal_formats.get(length, {}).values():
            for size, pattern in patterns.items():
                # One letter after a number is more often a unit.
                if word := re.fullmatch(r"0\s?([^\s'0.]{2,}|[^\0-\u3000])(?:'\.')?\.?", pattern.pattern):
                    found[word[1].lower()] = int(size)
    return found


@lru_cache(maxsize=2**17)
def _spelled_value(words: str, lang: str) -> str | None:
    if lang not in _READ_BY_TEXT2NUM:
        return _spelled_numbers(lang).get(words.lower())
    try:
        return str(text2num(words.lower(), lang))
    except ValueError:
        return None


def find_numbers(text: Words, lang: str) -> list[Number]:
    (words, gaps), multipliers = text, _multipliers(lang)
    numbers: list[Number] = []
    for i, word in enumerate(words):
        last = numbers[-1] if numbers and numbers[-1].end == i else None
        if word.text[0].isdecimal():
            digits = re.match(r"\d*", word.folded)[0]  # type: ignore[index]
            if last and (rest := _continuation(last, text, digits, lang)):
                numbers[-1] = Span(last.value + rest, last.start, i + 1)
            elif digits:
                numbers.append(Span(digits.lstrip("0") or "0", i, i + 1))
            if digits and (factor := multipliers.get(word.text[len(digits) :].lower())):
                numbers[-1] = _times(numbers[-1], factor, i + 1)
        elif last and gaps[i] in ("", " ", "-") and (factor := multipliers.get(word.text.lower())):
            numbers[-1] = _times(last, factor, i + 1)
        elif value := _spelled_value(word.text, lang):
            # "Twenty-five", and "two hundred and five".
            before = numbers[-1] if numbers and i - numbers[-1].end <= 1 else None
            if before and (whole := _spelled_value(text.phrase(before.start, i + 1), lang)):
                numbers[-1] = Span(whole, before.start, i + 1)
            else:
                numbers.append(Span(value, i, i + 1))
    return [one for one in numbers if one.value not in ("0", "1") or words[one.start].text[0].isdecimal()]


def _times(number: Number, factor: int, end: int) -> Number:
    return Span(f"{(Decimal(number.value) * factor).normalize():f}", number.start, end)


def _continuation(number: Number, text: Words, digits: str, lang: str) -> str:
    """What `digits` adds to the number before it, as a group of thousands or as decimals."""
    gap, previous = text.gaps[number.end], text.words[number.end - 1].text
    if "." in number.value or not previous.isdecimal():
        return ""
    # In "May 3 200 people", the 3 is a day.
    if (
        gap == " "
        and number.start
        and text.words[number.start - 1].text.lower() in calendar_words(lang)
        and len(previous) < 3
    ):
        return ""
    if (
        len(digits) == 3
        and len(previous) <= 3
        and number.value != "0"
        and gap in (",", ".", " ", "'", "’", "٬")
    ):
        return digits
    return f".{digits}" if digits and gap in (",", ".", "٫") else ""


def is_year(number: Number) -> bool:
    return number.end - number.start == 1 and bool(_YEAR.fullmatch(number.value))


def number_bag(numbers: list[Number], word_count: int) -> SparseVector:
    keys = np.array([term_key(number.value) for number in numbers], np.uint32)
    rarity = [1.5 if is_year(number) else min(len(number.value.rstrip("0")) + 1, 5) for number in numbers]
    return count_bag(
        keys, prominence(word_count)[[number.start for number in numbers]], np.array(rarity, float)
    )
