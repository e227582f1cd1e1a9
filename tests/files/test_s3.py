import os
import random
import socket
import threading
import time
from contextlib import contextmanager
from types import SimpleNamespace

import httpx2
import pytest
from moto.server import DomainDispatcherApplication, create_backend_app
from obstore.store import S3Store
from werkzeug import Request, Response
from werkzeug.serving import make_server

from app.core.settings import Settings
from app.transfer.restore import restore
from tests.files.samples import download, on_disk, pdf, upload
from tests.support.api import Agent, Api, refusal
from tests.support.servers import serving

sqlite_only = pytest.mark.parametrize("database", ["sqlite"])


@pytest.fixture
def listener():
    """Where Orbit looks for S3. With credentials given, the client asks no other address for them."""
    with socket.socket() as listener, pytest.MonkeyPatch.context() as patch:
        listener.bind(("127.0.0.1", 0))
        for name in [name for name in os.environ if name.startswith("AWS_") or name.lower().endswith("_proxy")]:
            patch.delenv(name)
        patch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{listener.getsockname()[1]}")
        for name in ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"):
            patch.setenv(name, "testing")
        yield listener


@contextmanager
def s3_on(listener):
    port = listener.getsockname()[1]
    listener.close()
    moto, s3 = DomainDispatcherApplication(create_backend_app), SimpleNamespace(alter=lambda request, answer: answer())

    @Request.application
    def serve(request):
        return s3.alter(request, lambda: Response.from_app(moto, request.environ, buffered=True))

    server = make_server("127.0.0.1", port, serve, threaded=True)
    threading.Thread(target=server.serve_forever, args=(0.05,)).start()
    try:
        httpx2.put(f"http://127.0.0.1:{port}/orbit", trust_env=False).raise_for_status()
        yield s3
    finally:
        server.shutdown()
        server.server_close()


@pytest.fixture
def s3(listener):
    """Its `alter` is given each request, and a function that gives moto's answer."""
    with s3_on(listener) as s3:
        yield s3


@pytest.fixture
def settings(settings, listener, request):
    return settings.model_copy(update={"blob_url": f"s3://orbit/{request.node.originalname}"})


def keys_in(url):
    return [each["path"] for each in S3Store.from_url(url, client_options={"allow_http": True}).list().collect()]


@pytest.mark.parametrize("database", ["postgresql"])
def test_each_step_of_an_upload_may_reach_another_server(s3, orbit, scout, settings, clock, tmp_path):
    data = random.Random(1).randbytes(11_000_000)
    with serving(settings.model_copy(update={"home": tmp_path / "second", "listen_port": 0}), clock) as second:
        begun = scout.file_init(ref="large", size=len(data))
        second.http.put(begun["upload_url"].removeprefix(orbit.url), content=data).raise_for_status()
        file = scout.file_commit(upload_id=begun["upload_id"])
        assert second.http.get(scout.read(ref="large")["download_url"].removeprefix(orbit.url)).content == data
        assert download(scout.api, file, {"Range": "bytes=6000000-6000009"}).content == data[6_000_000:6_000_010]
        upload(Agent(Api(second.http, scout.key), "scout"), pdf("Harbour"), "large")
        orbit.work()
        assert (scout.read(ref="large")["content"], len(keys_in(settings.blob_url))) == ("Harbour", 2)
        second.owner.delete(f"/files/{file['id']}", purge=True)
    assert (keys_in(settings.blob_url), on_disk(orbit.home)) == ([], [])


@sqlite_only
def test_a_backup_moves_blobs_from_s3_to_a_folder_and_into_another_prefix(s3, orbit, scout, tmp_path):
    files = [upload(scout, data, f"ref-{len(data)}") for data in (b"", b"one")]
    assert [download(scout.api, file).content for file in files] == [b"", b"one"]
    (tmp_path / "backup").write_bytes(orbit.owner.request("GET", "/backup").content)
    restore(Settings(home=tmp_path / "folder"), tmp_path / "backup")
    restore(Settings(home=tmp_path / "bucket", blob_url="s3://orbit/moved"), tmp_path / "backup")
    assert on_disk(tmp_path / "folder") == [b"", b"one"]
    assert keys_in("s3://orbit/moved") == keys_in(orbit.runtime.settings.blob_url)


@sqlite_only
def test_while_s3_is_away_files_are_a_503_and_the_rest_works(listener, orbit, scout):
    begun = scout.file_init(ref="a", size=3)
    away = orbit.http.put(begun["upload_url"], content=b"one")
    assert (away.status_code, away.headers["retry-after"]) == (503, "5")
    assert refusal(scout.file_put_text, ref="b", content="two").code == "storage_unavailable"
    assert scout.result(content="Still working")["version"] == 1
    with s3_on(listener):
        orbit.http.put(begun["upload_url"], content=b"one").raise_for_status()
    file = scout.file_commit(upload_id=begun["upload_id"])
    assert (download(scout.api, file).status_code, refusal(orbit.owner.get, "/backup").status) == (503, 503)
    assert orbit.owner.delete(f"/files/{file['id']}", purge=True)["status"] == "purged"
    assert "erase_blob" in orbit.stored_text()


@sqlite_only
def test_an_s3_that_never_answers_is_a_503(listener, scout):
    listener.listen()
    assert refusal(scout.file_put_text, ref="a", content="one").status == 503


@sqlite_only
def test_a_missing_bucket_is_named_before_anything_is_sent(s3, orbit, owner):
    orbit.runtime.settings.blob_url = "s3://mistyped"
    assert "bucket in ORBIT_BLOB_URL does not exist" in refusal(owner.get, "/backup").detail


def s3_error(status, code):
    return Response(f'<?xml version="1.0" encoding="UTF-8"?>\n<Error><Code>{code}</Code></Error>', status)


@sqlite_only
def test_without_the_right_to_list_a_missing_key_is_told_from_refused_credentials(s3, owner, scout, settings):
    denied = s3_error(403, "AccessDenied")
    s3.alter = lambda request, answer: denied if (moto := answer()).status_code == 404 else moto
    file = upload(scout, b"one")
    assert download(owner, file).content == b"one"
    [key] = set(keys_in(settings.blob_url)) - {"probe"}
    S3Store.from_url(settings.blob_url, client_options={"allow_http": True}).delete(key)
    assert download(owner, file).json()["code"] == "content_missing"
    s3.alter = lambda request, answer: denied
    assert "refuses Orbit's credentials" in download(owner, file).json()["detail"]


@sqlite_only
def test_a_404_that_is_not_about_the_key_is_neither_a_loss_nor_an_erasure(s3, orbit, owner, scout, settings, clock):
    file, working = upload(scout, b"one"), s3.alter
    s3.alter = lambda request, answer: s3_error(404, "NoSuchBucket")
    assert download(owner, file).status_code == 503
    owner.delete(f"/files/{file['id']}", purge=True)
    orbit.work()
    s3.alter = working
    clock.advance(minutes=1)
    orbit.work()
    assert keys_in(settings.blob_url) == []


@sqlite_only
def test_a_request_that_fails_late_is_tried_again(s3, owner, scout):
    delays = {"PUT": 5.1, "GET": 1.1}

    def fail_late(request, answer):
        if request.path.endswith("/probe") or request.method not in delays:
            return answer()
        request.get_data()
        time.sleep(delays.pop(request.method))
        return s3_error(503, "SlowDown")

    s3.alter = fail_late
    assert (download(owner, upload(scout, b"one")).content, delays) == (b"one", {})
