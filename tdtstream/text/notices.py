"""Takes out what a site or a news API says in place of an article, or after cutting one short.

Such words are the same on every page, so they would make unrelated articles one story. Most
articles have none, so a cheap test stands before each pattern.
"""

import re


def _any_line(patterns: str) -> str:
    return "|".join(line.strip() for line in patterns.strip().splitlines())


#: Whole titles, in lower case, of bot checks, paywalls, error pages and withdrawn items.
_TITLES = r"""
    \[(removed|deleted)\]|untitled|no title|loading|redirecting
    (just a|one) (moment|second|sec|more step)(,? please)?|please wait|hold on
    attention required|client challenge|pardon our interruption|checking your browser|captcha
    (security|browser|bot|human) (check|checkpoint|verification)
    (verification|captcha|javascript|subscription|log-?in|sign-?in) required
    are you (a )?(robot|human|bot)|robot or human
    (please )?verify(ing)? (that )?you( are|'re) .{,15}
    access (to this page has been )?denied|request (blocked|rejected)|(error )?40[34]( error)?
    (error )?([45]\d\d\W{1,3})?(forbidden|(page )?not found|too many requests)
    (error )?([45]\d\d\W{1,3})?(bad gateway|service unavailable)
    javascript is (disabled|not available)|before you continue( to \w+)?
    (subscribe|register|(log|sign) in) to (read|continue).{,20}|subscribers only
    einen moment,? bitte|nur einen moment|un instant|un momento|um momento
    しばらくお待ちください|ページが見つかりません(でした)?|アクセスが拒否されました
"""
_NOTICE_TITLE = re.compile(rf"({_any_line(_TITLES)})[\s.!?…。]*")
_TITLE_PARTS = re.compile(r" [-|–—] ")
_LONGEST_NOTICE_TITLE = 60

#: Sentences that speak to the reader, which a report about bots or paywalls does not.
_SENTENCES = r"""
    (verif|check|confirm|prov|sure|know).{,12} you( are|'re) (not )?(a )?(human|person|robot|bot)\b
    are you a (ro)?bot|think you (were|are) a (ro)?bot|unusual (traffic|activity) from your
    (checking|verifying) your (browser|connection|device)|security of your connection
    (^|please |you must |you need to )(enable|turn on|switch on|allow) (javascript|js|cookies)\b
    javascript (is|must be) (disabled|required|enabled)|your browser (supports|does not)
    (disable|turn off) (your|any) ad.?block|\b(ray|request|incident|reference) id:
    (^|please )(complete|solve) the captcha
    you (don't|do not) have permission to access|^(sorry, )?you have been blocked
    (^|please )(subscribe|register|log in|sign in)\b.{,40}?\b(read|reading|continue|unlock|access)\b
    ^to (continue|keep|read)\b.{,60}?\b(subscri|register|log in|sign in)
    ^already (a subscriber|subscribed)|only available in paid plans
    ^this (\w+ )?(article|content|story) is .{,40}?\b(subscribers|members)
    ^you( have|'ve) (reached|read|used) .{,40}?(free (articles?|stories)|article limit)
    aktivieren sie javascript|dass sie (ein mensch|kein roboter)|nur für abonnenten
    activ\w+ (le )?javascript|vous (êtes (un )?humain|n'êtes pas un robot)|réservée? aux abonnés
    (exclusivo|solo) para (suscriptores|assinantes)|riservato agli abbonati
    javascript ?を有効に|ロボットではない(こと)?を確認|人間であることを確認
    この記事は.{,8}会員(限定|記事)|続きを(読む|お読み).{,20}(登録|ログイン)
"""
_NOTICE = re.compile(_any_line(_SENTENCES))
#: Every sentence that `_NOTICE` matches contains one of these, which are far quicker to look for.
_CUES = (
    *("you", "subscri", "javascript", "cookies", "enable js", "any ad", " id:", "captcha"),
    *("log in", "sign in", "register", "members", "paid plans", "dass sie", "abonn", "vous "),
    *("suscriptores", "assinantes", "abbonati", "を確認", "会員", "続きを"),
)
#: A text is searched for notices only if it has a cue within this distance of either end.
_EDGE_CHARACTERS = 120
_SENTENCE = re.compile(r"(?:[^.!?。\n]++|[.!?](?!\s))*+[.!?。\n]?")
#: A longer text is a real article. Its notices are only a footer, and are left in.
_LONGEST_NOTICE_PAGE = 1000
_SHORTEST_LEAD = 40

#: NewsAPI's "cut wo… [+2219 chars]", and the links that end the summaries of blogs.
_CUT = re.compile(
    r"""(?: (?:(?<=\s)\w{1,30})?(?:…|\.\.\.)\s* )? \[\+?\d+\ chars?\]
      | ^\[(?:removed|deleted)\]
      | (?<=[.!?…\]。\n])\s?[\[(]?(?:read\ more|continue\ reading|続きを読む)[\])]?""",
    re.VERBOSE | re.IGNORECASE,
)
_CUT_ENDINGS = ("]", "ore", "ORE", "eading", "ore)", "読む", "読む)")
_AFTER_CUT = " \n.…»›→>"
_CUT_CHARACTERS = 60


def without_notices(title: str, text: str) -> tuple[str, str]:
    """The title and text, each empty if it is nothing but a notice."""
    if text.rstrip(_AFTER_CUT).endswith(_CUT_ENDINGS):
        text = _without_cut(text)
    title_is_notice = len(title) <= _LONGEST_NOTICE_TITLE and _is_notice_title(title)
    if len(text) > _LONGEST_NOTICE_PAGE:
        return "" if title_is_notice else title, text
    if title_is_notice:
        return "", ""
    if not text or not (notices := _find_notices(text)):
        return title, text
    kept = _without(text, notices)
    # A page that refuses to open often has its site's host name for a title.
    if not kept and (_find_notices(title) or ("." in title and " " not in title)):
        return "", ""
    return title, kept


def _without_cut(text: str) -> str:
    body = text.rstrip(_AFTER_CUT)
    cuts = _CUT.finditer(body, max(len(body) - _CUT_CHARACTERS, 0))
    return next((body[: cut.start()] for cut in cuts if cut.end() == len(body)), text)


def _is_notice_title(title: str) -> bool:
    """Whether any part of it is a notice, since a site may add its name on either side."""
    return any(map(_NOTICE_TITLE.fullmatch, _TITLE_PARTS.split(_plain(title))))


def _find_notices(text: str) -> list[str]:
    """The sentences that are notices."""
    edges = text[:_EDGE_CHARACTERS] + text[_EDGE_CHARACTERS:][-_EDGE_CHARACTERS:]
    if not _has_cue(edges.lower()):
        return []
    sentences = ((each, _plain(each)) for each in _SENTENCE.findall(text))
    return [sentence for sentence, plain in sentences if _has_cue(plain) and _NOTICE.search(plain)]


def _has_cue(text: str) -> bool:
    for cue in _CUES:  # noqa: SIM110 (`any` takes half as long again)
        if cue in text:
            return True
    return False


def _without(text: str, notices: list[str]) -> str:
    sentences = _SENTENCE.findall(text)
    if len(set(map(_plain, notices))) > 1 and 4 * sum(map(len, notices)) > len(text):
        # Several notices that fill a quarter of the text are a paywall's page, whose other
        # sentences are not news either. Only a lead before the first notice is kept.
        sentences = sentences[: sentences.index(notices[0])]
    kept = "".join(sentence for sentence in sentences if sentence not in notices)
    return kept if len(kept) >= _SHORTEST_LEAD else ""


def _plain(text: str) -> str:
    return text.strip().lower().replace("’", "'")
