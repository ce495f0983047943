import pytest

from tests.support.servers import served_here


class Api:
    def __init__(self, client):
        self.client = client

    def get(self, route, /, status=200, **query):
        return _checked(self.client.get(route, params=query), status)

    def post(self, route, /, status=200, **body):
        return _checked(self.client.post(route, json=body or None), status)

    def said(self, thread):
        return [one["text"] for one in self.post("call/read_transcript", thread=thread)["messages"]]


def _checked(response, status):
    assert response.status_code == status, response.text
    return response.json()


@pytest.fixture
def api(home, model_in_environment):
    with served_here(home) as client:
        yield Api(client)
