"""An article's address: the one spelling that all the URLs of a page have in common."""

import re
from urllib.parse import unquote

from ada_url import normalize_url

#: Query parameters that say how a reader came, and not which page this is.
_TRACKING = re.compile(
    r"(utm_\w+|at_\w+|ns_\w+|mc_[ce]id|pk_\w+|mtm_\w+|_hs\w+|__twitter_impression"
    r"|(fb|g|d|ms|tw|tt|y)clid|[gw]braid|msclkid|igshid|mkt_tok|_ga|_gl"
    r"|cmp|cmpid|icid|ito|ncid|ocid|smid|smtyp|xtor|ref_src|guccounter)(=|$)",
    re.IGNORECASE,
)


def address_of(url: str) -> str:
    """Leaves out the scheme, ``www.``, a last slash, an anchor and tracking parameters.

    Text that is no web address stands for itself.
    """
    url = url.strip()
    try:
        scheme, _, rest = normalize_url(url if "://" in url else f"https://{url}").partition("://")
    except ValueError:
        return url
    if scheme not in ("http", "https"):
        return url
    rest, _, fragment = rest.removeprefix("www.").partition("#")
    path, _, query = rest.partition("?")
    address = f"https://{unquote(path, errors='backslashreplace').rstrip('/')}"
    if kept := sorted(part for part in query.split("&") if part and not _TRACKING.match(part)):
        address += f"?{'&'.join(kept)}"
    # A site that is a single page tells its articles apart by such a fragment.
    return f"{address}#{fragment}" if fragment.startswith(("/", "!")) else address


def without_tracking(url: str) -> str:
    """The URL as it was written, less its tracking parameters. Other text stays as it is."""
    located, hash_sign, fragment = url.partition("#")
    page, _, query = located.partition("?")
    if not query or not page.lower().startswith(("http://", "https://")):
        return url
    kept = [part for part in query.split("&") if not _TRACKING.match(part)]
    return f"{page}{'?' if kept else ''}{'&'.join(kept)}{hash_sign}{fragment}"
