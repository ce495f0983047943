"""Keeping a channel connected for as long as it has a token."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from memarch.app.core import Core
from memarch.interfaces.channels.channel import Channel
from memarch.interfaces.channels.transport import Transport
from memarch.pulse.log import note
from memarch.records.errors import ConfigError, MemarchError
from memarch.services import Services
from memarch.settings import CHANNELS, ChannelName

log = logging.getLogger(__name__)

CHECK_SECONDS = 1.0


@contextmanager
def channels_running(core: Core) -> Iterator[None]:
    closing = threading.Event()
    keeper = threading.Thread(target=_keep, args=[core, closing], name="memarch-channels")
    keeper.start()
    try:
        yield
    finally:
        closing.set()
        keeper.join()


def _keep(core: Core, closing: threading.Event) -> None:
    connected: dict[ChannelName, tuple[str, Channel]] = {}
    followed: Services | None = None
    try:
        while not closing.is_set():
            if (services := core.services) is not followed:
                followed = services
                for name in CHANNELS:
                    _follow(core, name, connected)
            closing.wait(CHECK_SECONDS)
    finally:
        for _, channel in connected.values():
            channel.close()


def _follow(core: Core, name: ChannelName, connected: dict[ChannelName, tuple[str, Channel]]) -> None:
    services = core.services
    try:
        token = services.keys.channel_token(name, services.settings)
        if name in connected and connected[name][0] != token:
            connected.pop(name)[1].close()
            note(services, "channel", f"{name.capitalize()} is disconnected.")
        if token and name not in connected:
            connected[name] = token, Channel(core, name, _transport(name, token))
    except MemarchError as error:
        log.warning(text := f"{name.capitalize()} was not started. {error}")
        with suppress(MemarchError):
            note(services, "channel", text, "critical")


def _transport(name: ChannelName, token: str) -> Transport:
    try:
        if name == "telegram":
            from memarch.interfaces.channels.telegram import Telegram

            return Telegram(token)
        from memarch.interfaces.channels.discord import Discord

        return Discord(token)
    except ImportError:
        raise ConfigError(f"Its library is missing. Install memarch[{name}], and start the server again.") from None
