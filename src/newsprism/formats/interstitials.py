"""Recognise what a site shows in place of an article: a consent notice, an error, or a paywall.

The phrases are those in which a site speaks to its visitor, so that a report about cookies is still news.
"""

import re

from newsprism.formats.aboutness import shares_wording


def _any_of(phrases: str) -> re.Pattern[str]:
    return re.compile(
        "|".join(phrase.strip() for phrase in phrases.replace("\n", ";").split(";") if phrase.strip()), re.I
    )


_CONSENT = _any_of(
    r"""
    \b(?:we|our [\w ]{0,20}partners) (?:also )?(?:use|store)\b.{0,60}(?:cookies|your device|personal data)
    \b(?:this|our) (?:web)?site uses cookies
    \bwe (?:value|care about|respect) your privacy; before you continue to
    \b(?:accept|reject|allow) all(?: cookies)?["”'’]?(?:[.,]|$| to| or| you)
    you (?:agree|consent) to.{0,40}cookies
    (?:manage|change|withdraw) (?:your )?(?:consent|cookie|privacy (?:settings|choices)); your privacy choices
    \bwir(?: und unsere [\w ]{0,12}partner)? (?:verwenden|nutzen|setzen|speichern).{0,60}(?:cookies|endgerät)
    (?:verwenden|nutzen|setzen) wir.{0,60}cookies; (?:webseite|website|seite) (?:verwendet|nutzt) cookies
    alle akzeptieren; ihre einwilligung; ihre privatsphäre; datenschutzeinstellungen
    \b(?:nous|nos partenaires)\b.{0,40}utilisons.{0,40}cookies; site utilise des cookies; tout accepter
    continuer sans accepter
    (?:utilizamos|usamos|utiliza|utilizziamo|usiamo|utilizza) (?:\w+ )?cookies?\b.{0,90}
    aceptar tod[ao]s?\b; aceitar tod[ao]s\b; accetta tutt[io]
    (?:wij|we) gebruiken cookies; maakt gebruik van cookies
    alles accepteren
    (?:używamy|wykorzystujemy|korzysta z|używa) (?:plików|pliki) cookie; používáme.{0,20}cookies
    vi (?:använder|bruger|bruker).{0,20}(?:cookies|kakor|informasjonskapsler)
    käytämme evästeitä; sütiket használ
    (?:мы используем|сайт использует|ми використовуємо|сайт використовує).{0,20}(?:cookie|куки)
    çerez(?:ler|leri)? kullan(?:ıyoruz|maktayız|ılmaktadır); χρησιμοποι(?:ούμε|εί) cookies; folosim cookie
    (?:نستخدم|يستخدم).{0,30}ملفات تعريف الارتباط; (?:我们|我們|本网站|本網站|本站).{0,6}使用.{0,4}cookie
    (?:cookie|クッキー).{0,8}を(?:使用|利用)して(?:います|おり); 쿠키를 사용합니다; menggunakan cookie
    """
)
_ERROR = _any_of(
    r"""
    ^\W*(?:error |http |fehler )?(40\d|410|429|451|50[0-4])\W*($|(?<= )[-–—]|[|:]|error|page\b|not f|forb)
    \b(?:page|article|file|content) (?:was |is )?not (?:found|available); ^not found
    ^forbidden\W*$; ^access denied
    page (?:you\b.{0,40})?(?:does not|doesn.t|no longer) exists?
    page (?:you\b.{0,40})?(?:could not|cannot|can.t) be found
    (?:can.t|cannot|couldn.t|could not) find (?:the|that|this) page; internal server error; bad gateway
    service (?:temporarily )?unavailable; too many requests; ^just a moment; ^attention required
    checking your browser; (?:verify|confirm) (?:that )?you are (?:a )?human; are you a (?:robot|human)\?
    (?:enable|turn on) (?:javascript|js\b); not available in your (?:country|region|location)
    seite (?:wurde |konnte )?(?:leider )?nicht gefunden; page (?:est )?(?:introuvable|non trouvée)
    página no encontrada; página não encontrada; pagina non trovata
    pagina niet gevonden; nie znaleziono strony
    страница не найдена; сторінку не знайдено; sayfa bulunamadı; الصفحة غير موجودة
    页面不存在; 找不到(?:网页|頁面|页面)
    ページが見つかりません; 페이지를 찾을 수 없
    """
)
_PAYWALL = _any_of(
    r"""
    (?:subscribe|sign in|log in|register)\b.{0,40}to (?:continue|keep reading|read the (?:full|rest)|unlock)
    to (?:continue|keep) reading\b.{0,60}(?:subscri|sign|log ?in|register)
    to read the (?:full|rest)\b.{0,50}subscri
    (?:article|story|content) is (?:\w+ ){0,2}(?:for|to) (?:\w+ )?(?:subscribers|members)
    you(?: have|.ve) (?:reached|read|used)\b.{0,30}(?:limit|free articles); unlock this (?:article|story)
    weiterlesen mit; jetzt weiterlesen; (?:nur|exklusiv) für abonnent; um (?:den artikel )?weiterzulesen
    réservée? aux abonnés; il vous reste \d+[\d,. ]*% de cet article; abonnez-vous pour (?:lire|continuer)
    suscríbete para (?:seguir|continuar); (?:exclusivo|solo) para suscriptores; exclusivo para assinantes
    assine para continuar; riservato agli abbonati; abbonati per (?:continuare|leggere); alleen voor abonnees
    tylko dla (?:subskrybentów|prenumeratorów); только для подписчиков; abonelere özel; للمشتركين فقط
    订阅后.{0,6}(?:阅读|全文); 付费.{0,4}阅读; 有料(?:会員|記事); 会員限定
    """
)
_LONGEST_ERROR_PAGE = 600
_SHORTEST_HEADLINE = 20
_LONGEST_TEASER = 1500


def is_consent_notice(paragraph: str) -> bool:
    return len(paragraph) < 2000 and bool(_CONSENT.search(paragraph))


def is_error_page(title: str, text: str) -> bool:
    """A brief may report an error, or start its headline like one. Then its text takes up its headline."""
    if len(text) > _LONGEST_ERROR_PAGE:
        return False
    headline = max(re.split(r" [-–—|] ", title), key=len)
    said = sum(len(found[0]) for found in _ERROR.finditer(headline))
    if len(headline) >= _SHORTEST_HEADLINE and said < 0.4 * len(headline) and shares_wording(headline, text):
        return False
    return any(_ERROR.search(line) for line in [title, *text.splitlines()])


def is_paywall_notice(paragraph: str) -> bool:
    return len(paragraph) < 400 and bool(_PAYWALL.search(paragraph))


def is_teaser(text: str, walled: bool) -> bool:
    """Publishers mark whole paid articles too, when they send them to crawlers, so length also counts."""
    return walled and len(text) <= _LONGEST_TEASER
