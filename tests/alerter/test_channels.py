import apprise
import pytest

from stylestream.alerter.channels import is_plain_webhook


@pytest.mark.parametrize(
    "url",
    [
        "https://hooks.slack.com/services/T000/B000/XXXX",
        "https://discord.com/api/webhooks/123/abc",
        "https://chat.googleapis.com/v1/spaces/AAA/messages?key=k&token=t",
    ],
)
def test_a_chats_own_url_is_left_to_apprise(url):
    """Nothing is sent."""
    assert not is_plain_webhook(url)
    assert apprise.Apprise().add(url)
    assert is_plain_webhook(url.replace(".com/", ".com.example.org/"))
