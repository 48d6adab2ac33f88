"""The failures that are somebody's input or environment, not a bug."""

from enum import StrEnum

FULL_DISK = (
    "the disk is full: nothing that was stored is lost, so free some space and run this again"
)


class UserError(Exception):
    """Ends a command. The message is one line that names the cause and, if known, the cure."""


class UnknownError(UserError):
    """The store has no such city, brand, style or alert."""


class OutageError(UserError):
    """A server failed to do its part. The input is not at fault, and a later try may succeed."""


class StoppedError(Exception):
    """The command was asked to end while this was waiting."""


class Reason(StrEnum):
    """Why a photo was rejected."""

    MISSING_FILE = "missing_file"
    UNREADABLE = "unreadable"
    TOO_LARGE = "too_large"
    NO_PLACE = "no_place"
    NO_CITY = "no_city"
    NO_DATE = "no_date"
    BAD_ROW = "bad_row"
    GONE = "gone"
    DOWNLOAD_FAILED = "download_failed"
    FORBIDDEN_URL = "forbidden_url"
    FORGOTTEN = "forgotten"
    EXPIRED = "expired"
    BAD_MESSAGE = "bad_message"
    OTHER_HEADS = "other_heads"
    INTERNAL_ERROR = "internal_error"


class UnusableError(Exception):
    """One photo cannot be used, and trying again would not help. The others go on."""

    def __init__(self, reason: Reason, detail: str) -> None:
        super().__init__(detail)
        self.reason = reason
        self.detail = detail
