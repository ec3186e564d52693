"""Words that turn up in news on any subject.

A stream learns from its articles which words are common. A new stream starts with these, so that
its first few articles are not linked by "police" and "Monday".
"""

import stopwordsiso
from Stemmer import Stemmer

from tdtstream.text.languages import ENGLISH, JAPANESE
from tdtstream.text.lexicon import TERM, term_of
from tdtstream.text.words import WordReader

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
#: Beside these, a language's published stop words count as everyday.
_OTHERS = {
    "de": """
        montag dienstag mittwoch donnerstag freitag samstag sonntag gestern abend nacht woche
        wochenende monat stunde minute tausend million milliarde prozent euro person frau kind
        familie gruppe mitglied behörde regierung staat land stadt region welt polizei sprecher
        minister präsident chef unternehmen haus bericht angaben laut teilte erklärte geben
        erwartet geplant bleiben sollen fall ende beginn leben tote verletzt derzeit zunächst
    """,
    "es": """
        lunes martes miércoles jueves viernes sábado domingo noche semana mes año hora minuto
        millón millones ciento euros persona hombre mujer niño familia vecino grupo miembro
        autoridad gobierno país nacional local ciudad zona región mundo policía portavoz ministro
        presidente jefe empresa servicio casa informe comunicado fuente anunció confirmó caso vida
        muerto herido
    """,
    "fr": """
        lundi mardi mercredi jeudi vendredi samedi dimanche hier demain matin soir nuit jour semaine
        mois année ans heure minute million milliard euros personne homme femme enfant famille
        habitant public groupe membre autorité gouvernement pays national local ville région monde
        police porte-parole ministre président chef entreprise service maison rapport communiqué
        source annoncé déclaré indiqué confirmé prévu pourra faire mettre prendre voir grand petit
        cas vie mort blessé
    """,
    "it": """
        lunedì martedì mercoledì giovedì venerdì sabato domenica mattina sera notte settimana mese
        minuto milione miliardo euro persona uomo donna bambino famiglia gruppo membro autorità
        governo paese nazionale città zona regione mondo polizia portavoce ministro presidente
        capo azienda servizio casa comunicato fonte annunciato dichiarato confermato morto ferito
    """,
    "nl": """
        maandag dinsdag woensdag donderdag vrijdag zaterdag zondag vandaag gisteren morgen avond
        nacht dag week maand jaar uur miljoen miljard procent euro mensen man vrouw kinderen groep
        regering kabinet land stad gemeente wereld politie woordvoerder minister president bedrijf
        huis meldt zegt zei laat weten gaat komt nieuwe grote twee drie gewond
    """,
    "pt": """
        segunda-feira terça-feira quarta-feira quinta-feira sexta-feira sábado domingo noite semana
        mês hora minuto milhão milhões euros reais pessoa homem mulher criança família grupo membro
        autoridade governo país nacional cidade região mundo polícia porta-voz ministro presidente
        chefe empresa serviço casa comunicado fonte anunciou afirmou disse informou caso vida morto
        ferido
    """,
    "ru": """
        понедельник вторник среда четверг пятница суббота воскресенье вчера завтра неделя месяц час
        тысяча миллион миллиард процент рублей мужчина женщина дети житель группа власти
        правительство страна город район область регион полиция представитель министр президент
        глава компания служба сообщил сообщает заявил рассказал отметил данным словам источник
        результате новый погиб пострадал
    """,
}


def everyday_terms(language: str = ENGLISH) -> list[int]:
    """The terms, ascending. Each language has its own, since "pain" is everyday only in French."""
    if language in (ENGLISH, JAPANESE):
        # Japanese text quotes English.
        stems = [*Stemmer("en").stemWords(_ENGLISH.split()), *_JAPANESE.split()]
        return sorted(set(map(term_of, stems)))
    words = [*stopwordsiso.stopwords(language), *_OTHERS.get(language, "").split()]
    reader = WordReader(language)
    return sorted({reader.read(word)[TERM] for word in words if word})
