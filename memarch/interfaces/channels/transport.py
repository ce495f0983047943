"""What a chat service must do for memarch. Only direct messages are used, so a user's id also names the chat."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol


class Button(NamedTuple):
    label: str
    data: str


class Inbox(Protocol):
    """Each of these may block, so call it off the event loop."""

    def connected(self, as_name: str) -> None: ...

    def receive(self, user: str, text: str) -> None: ...

    def press(self, user: str, data: str) -> None: ...


class TokenRefused(Exception):
    """Trying again with the same token is of no use."""


class Transport(Protocol):
    limit: int  # of one message, in UTF-16 code units

    async def listen(self, inbox: Inbox) -> None:
        """Connect, and hand over what arrives until cancelled."""

    async def send(self, user: str, text: str, buttons: Sequence[Button], verbatim: bool) -> None:
        """`verbatim` text is never read as markup, and is no longer than half the limit."""

    async def show_typing(self, user: str) -> None: ...
