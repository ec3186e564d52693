"""Finds the countries that a text names, in any language, by the names in Unicode's CLDR."""

import re
from functools import cache

from babel import Locale, localedata
from babel.core import get_global

#: Languages in which a name may begin or end at any character.
_UNSPACED = {"ja", "zh", "ko", "th", "lo", "km", "my"}
_LOCALES = {"zh": ("zh", "zh_Hant", "zh_Hant_HK"), "sr": ("sr", "sr_Latn")}
_NOT_COUNTRIES = {"EU", "EZ", "QO", "UN", "XA", "XB", "ZZ"}
#: The cities of time zones stand for their countries. Other zones are named after mere words.
_ZONES = re.compile(r"(Africa|America|Asia|Australia|Europe)/[^/]+")
#: A country's name may lose its last vowel and gain this many letters: Italy, Italian.
_LONGEST_ENDING = 3
#: What news calls a country, where CLDR has only its full name. The code "-" marks a phrase that
#: contains a country's name but is not about it, such as "Japan time".
_EVERYDAY_NAMES = {
    "en": "US:US US:U.S. US:USA US:America GB:UK GB:Britain GB:British GB:England FR:French "
    "TR:Turkey TR:Turkish NL:Dutch CH:Swiss ES:Spanish PL:Polish GR:Greek IE:Irish DK:Danish "
    "NO:Norwegian FI:Finnish TH:Thai AF:Afghan CZ:Czech PS:Palestin PS:Palestinian PS:Gaza "
    "HK:Hong_Kong MM:Myanmar MM:Burma CD:Congo AE:UAE SA:Saudi",
    "ja": "US:アメリカ US:米国 GB:英国 AU:豪州 PS:パレスチナ HK:香港 MM:ミャンマー CD:コンゴ "
    "-:日本時間",
    "zh": "ID:印尼 AU:澳洲 MY:大马 MY:大馬 PS:巴勒斯坦 HK:香港 NZ:纽西兰 -:北京时间 -:北京時間",
    "ms": "US:AS US:Amerika TR:Turki",
    "id": "US:AS US:Amerika",
}

_WORD = re.compile(r"\w+")

#: By their first two characters, longest first: a name, its country, and its longest ending.
_Names = dict[str, list[tuple[str, str, int]]]


def countries_in(text: str, lang: str) -> set[str]:
    """Their two-letter codes."""
    names, unspaced = _names(lang), lang in _UNSPACED
    found, end = set(), 0
    for start in range(len(text)) if unspaced else (word.start() for word in _WORD.finditer(text)):
        for name, country, longest in names.get(text[start : start + 2], ()):
            if start < end or not text.startswith(name, start):
                continue
            ending = _WORD.match(text, start + len(name))
            if unspaced or not ending or len(ending[0]) <= longest:
                found.add(country)
                end = start + len(name)
    return found - {"-"}


@cache
def _names(lang: str) -> _Names:
    # Many languages leave a name as English has it.
    spellings = {} if lang in _UNSPACED else _spellings("en")
    for locale in filter(localedata.exists, _LOCALES.get(lang, (lang,))):
        spellings |= _spellings(locale)
    names: _Names = {}
    for name in sorted(spellings, key=len, reverse=True):
        names.setdefault(name[:2], []).append((name, *spellings[name]))
    return names


def _spellings(code: str) -> dict[str, tuple[str, int]]:
    locale, spellings = Locale.parse(code), {}
    for zone, country in get_global("zone_territories").items():
        if _ZONES.fullmatch(zone):
            city = locale.time_zones.get(zone, {}).get("city") or zone.partition("/")[2]
            spellings[city.replace("_", " ")] = country, 0
    everyday = [pair.split(":") for pair in _EVERYDAY_NAMES.get(code, "").split()]
    for country, name in [*locale.territories.items(), *everyday]:
        if country not in _NOT_COUNTRIES and not country.isdigit():
            stem = re.sub(r"(?<=....)[aeiouyаея]$", "", name.replace("_", " "))
            spellings[stem] = country, 0 if stem.isupper() else _LONGEST_ENDING
    return spellings
