"""Notices that are written to one form, each about another company, town or person.

They are more alike than any two reports of one story, so no threshold can keep them apart.
"""

from tdtstream.detection.signals.words.engine import table
from tdtstream.detection.signals.words.engine.layout import Memory, slot_of
from tdtstream.detection.signals.words.engine.ring import vector_of
from tdtstream.detection.signals.words.engine.vectors import (
    IN_BODY,
    IN_TITLE,
    OPENS_TITLE,
    OVER_BODY,
    Vector,
    locate,
    seek,
)
from tdtstream.jit import inlined, kernel
from tdtstream.records.analysed import TermKind

#: A form has at least this many terms, and as many for each ordinary word that fills a blank.
MIN_TERMS = 3
#: For each term of the form, a notice may have this many words of its own outside the blanks.
MAX_REWORDED = 0.15
#: A word that opens a title may be a name, whatever its capital shows, if so few topics have it.
MAX_HOLDERS = 1.5
#: A notice with this many terms would name its subject in its body too.
MAX_BARE_TERMS = 40

_NAME, _NUMBER = int(TermKind.NAME), int(TermKind.NUMBER)


@kernel
def is_for_another(memory: Memory, vector: Vector, slot: int) -> bool:
    """Whether an article is worded as a topic's latest is, but about a subject new to the topic."""
    latest = memory.topics[slot]["latest"]
    if slot_of(memory, latest) != slot:
        return False
    other = vector_of(memory, latest)
    return _is_worded_alike(vector, other) and _has_new_subject(memory, vector, slot)


@inlined
def _is_worded_alike(vector: Vector, other: Vector) -> bool:
    shared = reworded = filled = j = 0
    has_body = False
    for i in range(len(vector)):
        places, kind = vector[i]["places"], vector[i]["kind"]
        if places and kind != _NUMBER:
            has_body |= places & (IN_BODY | OVER_BODY) != 0
            j, is_shared = seek(other, j, vector[i]["term"])
            is_blank = places & (OPENS_TITLE | IN_BODY) != 0 if places & IN_TITLE else kind == _NAME
            shared += is_shared
            reworded += not (is_shared or is_blank)
            if reworded > MAX_REWORDED * len(vector):
                return False
            filled += is_blank and not is_shared and kind != _NAME and places & IN_BODY != 0
    # Headlines of one story often differ by a word, so a lone one has to be a perfect match.
    is_close = reworded == 0 and abs(len(vector) - len(other)) <= 1
    if has_body:
        is_close = reworded <= MAX_REWORDED * shared
    if shared < MIN_TERMS * max(filled, 1) or not is_close:
        return False
    # A title that only adds a word, such as "Update", has put nothing in another's place.
    for i in range(len(other)):
        if other[i]["kind"] != _NUMBER and locate(vector, other[i]["term"]) < 0:
            return True
    return False


@kernel
def _has_new_subject(memory: Memory, vector: Vector, slot: int) -> bool:
    for entry in vector:
        places, kind = entry["places"], entry["kind"]
        if not places & IN_TITLE or kind == _NUMBER:
            continue
        if places & IN_BODY:
            is_subject = kind == _NAME or places & OPENS_TITLE != 0
        else:
            holders = memory.terms[table.find(memory.terms, entry["term"] + 1)]["holders"]
            is_rare = holders < MAX_HOLDERS
            is_subject = places & OPENS_TITLE != 0 and is_rare and len(vector) < MAX_BARE_TERMS
        if is_subject and locate(memory.profiles[slot], entry["term"]) < 0:
            return True
    return False
