"""Calling a running Orbit over HTTP, as its owner or as an agent."""

import json
import re
import ssl
from functools import partial

import httpx2
import pytest

# Building the default context reads the system's certificates, which costs more than most tests.
_NO_CERTIFICATES = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)


class Refused(Exception):
    def __init__(self, response):
        super().__init__(f"{response.status_code} {response.text}")
        assert response.headers["content-type"] == "application/problem+json", response.text
        self.status, self.headers = response.status_code, response.headers
        self.code, self.detail = response.json()["code"], response.json()["detail"]


def refusal(call, *args, **kwargs):
    """How a call was refused: `.status`, `.code`, `.detail` and `.headers`."""
    with pytest.raises(Refused) as caught:
        call(*args, **kwargs)
    return caught.value


def mentioned(answer, *words):
    """Those of `words` that the answer holds as whole words. A random id can hold a short word by chance."""
    text = json.dumps(answer).replace("\\n", " ")
    return [word for word in words if re.search(rf"\b{re.escape(word)}\b", text)]


class Api:
    """Paths are under /api/v1. Keyword arguments are the query of a GET or DELETE, and else the JSON body."""

    def __init__(self, http, key):
        self.http, self.key = http, key

    def request(self, method, path, headers=None, **options):
        """The bare response."""
        headers = {"Authorization": f"Bearer {self.key}"} | (headers or {})
        return self.http.request(method, f"/api/v1{path}", headers=headers, **options)

    def get(self, path, /, **query):
        return self._json("GET", path, params=query or None)

    def delete(self, path, /, **query):
        return self._json("DELETE", path, params=query or None)

    def post(self, path, /, **body):
        return self._json("POST", path, content=json.dumps(body))

    def put(self, path, /, **body):
        return self._json("PUT", path, content=json.dumps(body))

    def patch(self, path, /, **body):
        return self._json("PATCH", path, content=json.dumps(body))

    def inbox(self, group="needs_action", **query):
        return self.get("/inbox", group=group, **query)["items"]

    def resolve(self, item, resolution, **body):
        return self.post(f"/inbox/{item['id']}/resolve", resolution=resolution, **body)

    def _json(self, method, path, **options):
        response = self.request(method, path, **options)
        if response.is_error:
            raise Refused(response)
        return response.json() if response.content else None


class Agent:
    """Each tool is a method: `scout.result(content="…")`. `read` is `orbit_get`."""

    def __init__(self, api, agent_id):
        self.api, self.id, self.key = api, agent_id, api.key

    def call(self, tool, /, **arguments):
        return self.api.post(f"/tools/{tool}", **{"agent_id": self.id} | arguments)

    def __getattr__(self, tool):
        return partial(self.call, tool)

    def start(self, **arguments):
        return self.heartbeat(status="running", **arguments)

    def finish(self, status="idle", **arguments):
        return self.heartbeat(status=status, **arguments)

    def read(self, **arguments):
        return self.call("get", **arguments)


class Workspace:
    def __init__(self, url, home):
        self.url, self.home = url, home
        self.http = httpx2.Client(base_url=url, verify=_NO_CERTIFICATES, trust_env=False, timeout=60)
        self.owner = Api(self.http, (home / "owner.key").read_text())
        self.agent_key = (home / "agent.key").read_text()

    def agent(self, name, **key):
        """An agent on the shared `agent.key`, or, given the settings of a key, on a new one bound to it."""
        secret = self.owner.post("/keys", **{"name": name, "agent_id": name} | key)["key"] if key else self.agent_key
        return Agent(Api(self.http, secret), name)

    def close(self):
        self.http.close()
