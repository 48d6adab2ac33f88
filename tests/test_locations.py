import pytest

from stylestream.locations import without_secrets


@pytest.mark.parametrize(
    "url",
    [
        "https://me:s3cret@example.org/a.jpg?w=9",
        "https://example.org/a.jpg?w=9&X-Amz-Credential=s3cret%2F&X-Amz-Signature=s3cret",
        "https://example.org/a.jpg?sig=s3cret&w=9",
        "https://example.org/a.jpg?w=9&access_token=s3cret#top",
        "https://example.org/a.jpg?apiKey=s3cret&w=9",
    ],
)
def test_a_url_is_named_without_its_secrets(url):
    name = without_secrets(url)
    assert "s3cret" not in name
    assert name.startswith("https://example.org/a.jpg?")
    assert "w=9" in name
    assert without_secrets(name) == name


def test_urls_that_differ_only_in_a_token_keep_their_own_names():
    assert len({without_secrets(f"https://example.org/photo?key={one}") for one in "ab"}) == 2
