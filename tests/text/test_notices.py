import pytest

TITLE = "Otters return to the Lenn estuary"
LEAD = "Two otters were filmed in the Lenn estuary on Friday, the first since 1974."


@pytest.mark.parametrize(
    ("title", "text"),
    [
        ("[Removed]", "[Removed]"),
        ("Just a moment...", "Enable JavaScript and cookies to continue"),
        ("Attention Required! | Shieldco", "Why was this page stopped? The site uses a filter."),
        ("Harbour Post - Are you a robot?", ""),
        ("403 Forbidden", "nginx"),
        ("post.example", "Please enable JS and disable any ad blocker"),
        ("", "post.example\nVerifying you are human. This may take a few seconds. Ray ID: 91ab"),
        ("", "Bitte bestätigen Sie, dass Sie kein Roboter sind."),
        ("しばらくお待ちください...", "続行するには JavaScript を有効にしてください。"),
    ],
)
def test_a_page_that_is_only_a_notice_has_no_terms(read, title, text):
    assert read(text, title=title).terms == []


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("Subscribe to continue reading. Already a subscriber? Log in. Plans start at $1.", ""),
        ("We need to make sure you’re not a robot. Please enable cookies. Thanks for waiting.", ""),
        ("Cet article est réservé aux abonnés.", ""),
        ("ONLY AVAILABLE IN PAID PLANS", ""),
        ("[Removed]", ""),
        (
            f"{LEAD} This article is for subscribers only. Sign in to read it. Cancel any time.",
            LEAD,
        ),
        (f"Please enable JavaScript to watch this video\n{LEAD}", LEAD),
        (f"{LEAD} Volunteers who set the cam… [+2219 chars]", f"{LEAD} Volunteers who set the"),
        (f"{LEAD} ... [840 chars]", LEAD),
        (f"{LEAD} Continue reading →", LEAD),
    ],
)
def test_the_rest_of_an_article_is_read_as_if_the_notice_were_not_there(read, text, kept):
    assert read(text, "en", TITLE).text == read(kept, "en", TITLE).text


@pytest.mark.parametrize(
    ("title", "text", "word"),
    [
        ("Access denied to flood inspectors", "", "denied"),
        ("Browser drops cookies", "Users who enable JavaScript face a captcha.", "captcha"),
        ("Paper adds paywall", "Readers must subscribe to read its stories.", "subscribe"),
        ("Survey of pupils", "Teachers want children to read more", "read"),
        ("Statue [removed] from square", "", "removed"),
    ],
)
def test_news_about_such_things_is_kept(read, title, text, word):
    assert word in read(text, title=title).words
