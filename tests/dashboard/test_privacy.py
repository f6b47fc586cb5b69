import asyncio
import importlib
import tempfile

from starlette.datastructures import Headers
from starlette.formparsers import MultiPartParser
from streamlit import net_util
from streamlit.runtime.media_file_storage import MediaFileKind
from streamlit.runtime.memory_media_file_storage import MemoryMediaFileStorage
from streamlit.runtime.memory_uploaded_file_manager import MemoryUploadedFileManager
from streamlit.web.server import server_util

from tests import studies


def test_a_large_upload_goes_through_no_temporary_file(monkeypatch):
    importlib.import_module("app")
    spills = []
    monkeypatch.setattr(tempfile.SpooledTemporaryFile, "rollover", lambda file: spills.append(file))

    async def upload():
        async def body():
            yield b'--b\r\nContent-Disposition: form-data; name="f"; filename="t.csv"\r\n\r\n'
            yield b"x" * 3_000_000 + b"\r\n--b--\r\n"

        form = await MultiPartParser(Headers({"content-type": "multipart/form-data; boundary=b"}), body()).parse()
        await form.close()
        return form["f"].size

    assert (asyncio.run(upload()), spills) == (3_000_000, [])


def test_a_foreign_origin_causes_no_outside_request(monkeypatch):
    importlib.import_module("app")
    requests = []
    monkeypatch.setattr(net_util, "_make_blocking_http_get", lambda url, **_: requests.append(url))
    monkeypatch.setattr(net_util, "get_internal_ip", lambda: None)
    assert not server_util.is_url_from_allowed_origins("http://elsewhere.example")
    assert requests == []


def test_large_downloads_that_differ_in_one_byte_are_two_files():
    importlib.import_module("app")
    storage, files = MemoryMediaFileStorage("/media"), [b"x" * 500_000 + own + b"x" * 4_000_000 for own in (b"a", b"b")]
    ids = [storage.load_and_get_id(data, "text/html", MediaFileKind.DOWNLOADABLE, "report.html") for data in files]
    assert [storage.get_file(each).content for each in ids] == files


def test_streamlit_holds_no_copy_of_an_upload(dashboard, monkeypatch):
    monkeypatch.setattr(MemoryUploadedFileManager, "remove_file", lambda _, session, file: dropped.append(file))
    dropped = []
    assert "The plan has not loaded." in dashboard.upload(studies.files(studies.plan(weights={"ok": 2}))).text
    assert len(dropped) == 2
