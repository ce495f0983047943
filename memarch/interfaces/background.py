"""What `memarch serve` does besides answering requests."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from memarch.app.core import Core
from memarch.app.upkeep import do_upkeep
from memarch.interfaces.channels.running import channels_running
from memarch.pulse.scheduler import Scheduler


@contextmanager
def running_in_background(core: Core) -> Iterator[None]:
    """Run the pulse and the chat channels that are set up, each on threads of its own."""
    with Scheduler(core, partial(do_upkeep, core)).beating(), channels_running(core):
        yield
