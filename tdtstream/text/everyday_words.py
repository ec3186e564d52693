"""Words that turn up in news on any subject.

A stream soon learns which words are common. Until it has, these are known to be, so that its first
few articles are not linked by "police" and "Monday".
"""

from Stemmer import Stemmer

from tdtstream.text.lexicon import term_of

_ENGLISH = """
    monday tuesday wednesday thursday friday saturday sunday today yesterday tomorrow tonight
    morning afternoon evening night day week weekend month year time hour minute ago early earlier
    late later last next first second third one two three four five six seven eight nine ten dozen
    hundred thousand million billion percent number several many much least less another every
    people person man men woman women child children family resident public group member leader
    official authority government state country nation national local city town area region world
    international police officer spokesman spokeswoman spokesperson minister president chief head
    company business office department service home house news report statement source press media
    according announce tell told add ask call confirm claim believe expect plan want need know
    known think thought see seen show find found give given gave take taken took make made get got
    go going gone went come came leave left put set use work help try start begin began end
    continue remain become became follow include hold held keep bring lead led move run turn look
    receive return face meet open close happen cause kill die dead death injure
    new old big large small high low long good best major top former current recent latest early
    likely possible well still even back around across near nearly almost already never like away
    part way case thing issue place point side result problem reason life live name order change
"""
_JAPANESE = """
    年 月 日 時 分 週 曜 午前 午後 今年 昨年 今月 今回 現在 以上 以下 前 後 中 間 第 回 約 人 名 者
    円 万 同 県 市 町 区 国 日本 全国 政府 警察 男性 女性 会社 関係 問題 発表 報道 新聞 予定 可能
    性 的 化 確認 明らか 行う 受ける 述べる 話す 伝える 分かる 示す 求める 考える 使う 発生 開始
    決める 死亡 原因 影響 結果 今後 初めて 多い
"""


def everyday_terms() -> list[int]:
    stems = [*Stemmer("en").stemWords(_ENGLISH.split()), *_JAPANESE.split()]
    return sorted(set(map(term_of, stems)))
