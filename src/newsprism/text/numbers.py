"""Numbers, in one spelling whatever the language: 1,500.5 and 1.500,5 and ١٥٠٠٫٥ are the same."""

import re
from functools import cache

import numpy as np

from newsprism.text.sparse import SparseVector, count_bag, term_key
from newsprism.text.terms import prominence
from newsprism.text.words import Span, Words

# Two to twelve, which newspapers spell out. "One" is also an article or pronoun in most languages.
_SPELLED = {
    "en": "two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen"
    " seventeen eighteen nineteen twenty",
    "ar": "اثنان/اثنين ثلاثة/ثلاث أربعة/أربع خمسة/خمس ستة/ست سبعة/سبع ثمانية/ثماني تسعة/تسع عشرة",
    "bg": "две/два/двама три/трима четири/четирима пет/петима шест седем осем девет десет",
    "ca": "dos/dues tres quatre cinc sis set vuit nou deu onze dotze",
    "cs": "dva/dvě/dvou tři/tří čtyři/čtyř pět/pěti šest/šesti sedm osm devět deset jedenáct dvanáct",
    "da": "to tre fire fem seks syv otte ni ti elleve tolv",
    "de": "zwei drei vier fünf sechs sieben acht neun zehn elf zwölf",
    "el": "δύο τρία/τρεις τέσσερα/τέσσερις πέντε έξι επτά οκτώ εννέα δέκα έντεκα δώδεκα",
    "es": "dos tres cuatro cinco seis siete ocho nueve diez once doce trece catorce quince",
    "fa": "دو سه چهار پنج شش هفت هشت - ده یازده دوازده",
    "fi": "kaksi kolme neljä viisi kuusi seitsemän kahdeksan yhdeksän kymmenen",
    "fr": "deux trois quatre cinq six sept huit neuf dix onze douze treize quatorze quinze seize",
    "he": "שניים/שתיים שלושה/שלוש ארבעה/ארבע חמישה/חמש שישה/שש שבעה/שבע שמונה תשעה/תשע עשרה/עשר",
    "hi": "दो तीन चार पांच/पाँच छह सात आठ नौ दस ग्यारह बारह",
    "hr": "dva/dvije/dvoje tri/troje četiri pet šest sedam osam devet deset",
    "hu": "két/kettő három négy öt hat hét nyolc kilenc tíz",
    "id": "dua tiga empat lima enam tujuh delapan sembilan sepuluh sebelas",
    "it": "due tre quattro cinque sei sette otto nove dieci undici dodici",
    "nl": "twee drie vier vijf zes zeven acht negen tien elf twaalf",
    "no": "to tre fire fem seks sju/syv åtte ni ti elleve tolv",
    "pl": "dwa/dwie/dwóch trzy/trzech cztery/czterech pięć/pięciu sześć/sześciu"
    " siedem osiem dziewięć dziesięć",
    "pt": "dois/duas três quatro cinco seis sete oito nove dez onze doze",
    "ro": "doi/două trei patru cinci șase șapte opt - zece",
    "ru": "два/две/двое/двух три/трое/трех четыре/четверо пять/пятеро шесть/шестеро"
    " семь восемь девять десять",
    "sv": "två tre fyra fem sex sju åtta nio tio elva tolv",
    "tr": "iki üç dört beş altı yedi sekiz dokuz on",
    "uk": "два/дві/двоє три/троє чотири/четверо - шість сім вісім - десять",
    "vi": "hai ba bốn - sáu bảy tám chín mười",
    "zh": "两/兩/两人/两名 三/三人/三名 四/四人 五/五人 六 七 八 九 十",
}
_YEAR = re.compile(r"(19|20)\d\d")


Number = Span[str]


@cache
def _spelled_numbers(lang: str) -> dict[str, str]:
    forms = _SPELLED.get(lang, "").split()
    return {word: str(value) for value, form in enumerate(forms, 2) for word in form.split("/")}


def find_numbers(text: Words, lang: str) -> list[Number]:
    words, gaps = text
    spelled = _spelled_numbers(lang)
    numbers: list[Number] = []
    for i, word in enumerate(words):
        if word.text[0].isdecimal():
            digits = re.match(r"\d*", word.folded)[0]  # type: ignore[index]
            last = numbers[-1] if numbers and numbers[-1].end == i and words[i - 1].text.isdecimal() else None
            if (
                last
                and "." not in last.value
                and (rest := _continuation(last, gaps[i], digits, words[i - 1].text))
            ):
                numbers[-1] = Span(last.value + rest, last.start, i + 1)
            elif digits:
                numbers.append(Span(digits.lstrip("0") or "0", i, i + 1))
        elif value := spelled.get(word.text.lower()):
            numbers.append(Span(value, i, i + 1))
    return numbers


def _continuation(number: Number, gap: str, digits: str, previous: str) -> str:
    """What `digits` adds to the number before it, as a group of thousands or as decimals."""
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
