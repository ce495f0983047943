import re
import socket
from contextlib import closing

import httpx
import pytest

from memarch.interfaces.http.serving import listening
from memarch.records.errors import ConfigError
from tests.support.homes import free_port, python
from tests.support.model_server import Say
from tests.support.servers import events_of, streamed


def test_a_taken_port_is_passed_over_and_named():
    said = []
    with socket.create_server(("127.0.0.1", 0)) as other:
        taken, free = other.getsockname()[1], free_port()
        with closing(listening([taken, free], said.append)) as listener:
            assert listener.getsockname() == ("127.0.0.1", free)
        with pytest.raises(ConfigError, match=f"port {taken}"):
            listening([taken], said.append)
    assert said == [f"Port {taken} is taken, so memarch uses {free}."]


def test_the_printed_link_holds_the_token_and_stopping_ends_a_turn_properly(server, model_in_environment):
    process = python("from memarch.__main__ import main; main()", "serve", "--port", 0)
    try:
        address, token = re.search(r"(http://\S+)/#token=(\S+)", process.stdout.readline()).groups()
        server.will(Say("The beginning of it", hang=True))
        with (
            httpx.Client(base_url=f"{address}/api", headers={"Authorization": f"Bearer {token}"}, timeout=90) as client,
            client.stream("GET", "events") as heard,
            streamed(client, "I live in Porto") as events,
        ):
            next(events)
            process.terminate()
            reply = list(events)[-1]["reply"]
            assert (reply["stopped"], reply["verdicts"][0]["outcome"]) == (True, "stored")
            assert list(events_of(heard))
        assert process.wait(60) == 0
    finally:
        process.kill()
        process.communicate()
