"""A stand-in for the Hugging Face Hub on this computer, which can be told to misbehave."""

import hashlib
import json
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

lazy import huggingface_hub

LARGE = 100_000


class Hub(ThreadingHTTPServer):
    """Like the real one, it keeps large files at another address, and gives their SHA-256."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.answers, self.requests = {}, []
        self.status = None
        self.honours_ranges = True
        # What happens to the content of a large file on its way.
        self.spoil = bytes
        # While this is clear, a large file stops halfway.
        self.flowing = threading.Event()
        self.flowing.set()

    def publish(self, model, files):
        siblings = [{"rfilename": name, "size": len(data)} for name, data in files.items()]
        about = {"id": model.repository, "sha": model.revision, "siblings": siblings}
        listing = f"/api/models/{model.repository}/revision/{model.revision}"
        self.answers[listing] = json.dumps(about).encode()
        for name, data in files.items():
            self.answers[f"/{model.repository}/resolve/{model.revision}/{name}"] = data

    def ranges(self):
        return [headers["Range"] for _, headers in self.requests if "Range" in headers]


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_GET(self):
        hub, path = self.server, unquote(urlsplit(self.path).path)
        hub.requests.append((path, self.headers))
        data = hub.answers.get(path.removeprefix("/storage"))
        if hub.status or data is None:
            self._start(hub.status or 404, 0)
        elif len(data) < LARGE:
            checksum = hashlib.sha1(b"blob %d\0" % len(data) + data).hexdigest()
            self._start(200, len(data), {"ETag": f'"{checksum}"'})
            self._send(data)
        elif path.startswith("/storage"):
            self._send_large(data)
        else:
            checksum = hashlib.sha256(data).hexdigest()
            self._start(302, 0, {"Location": self._storage(), "X-Linked-Etag": f'"{checksum}"'})

    do_HEAD = do_GET

    def _storage(self):
        return f"http://localhost:{self.server.server_port}/storage{self.path}"

    def _send_large(self, data):
        hub = self.server
        asked = self.headers.get("Range") if hub.honours_ranges else None
        data = data[int(asked.removeprefix("bytes=").rstrip("-")) :] if asked else data
        self._start(206 if asked else 200, len(data))
        data = hub.spoil(data)
        self._send(data[: len(data) // 2])
        hub.flowing.wait()
        self._send(data[len(data) // 2 :])

    def _start(self, status, length, headers=None):
        self.send_response(status)
        for name, value in {"Content-Length": length, **(headers or {})}.items():
            self.send_header(name, value)
        self.end_headers()

    def _send(self, data):
        if self.command == "GET":
            with suppress(ConnectionError):
                self.wfile.write(data)


def point_client_at(address, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1,localhost")
    from huggingface_hub import constants, hf_api

    # The client reads HF_ENDPOINT and the like only when it is imported.
    template = constants.HUGGINGFACE_CO_URL_TEMPLATE.replace(constants.ENDPOINT, address)
    monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
    monkeypatch.setattr(constants, "ENDPOINT", address)
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_TELEMETRY", False)
    monkeypatch.setattr(hf_api.api, "endpoint", address)


@contextmanager
def serving(monkeypatch):
    with Hub() as hub:
        hub.address = f"http://127.0.0.1:{hub.server_port}"
        point_client_at(hub.address, monkeypatch)
        threading.Thread(target=hub.serve_forever, args=(0.01,)).start()
        try:
            yield hub
        finally:
            hub.flowing.set()
            hub.shutdown()
            huggingface_hub.close_session()


def pipeline_files(folder, language="en"):
    """A spaCy pipeline of rules, as a repository holds it. It knows `dogs` and `New York`."""
    import spacy

    nlp = spacy.blank(language)
    nlp.meta |= {"name": "rules", "version": "1.0"}
    nlp.add_pipe("sentencizer")
    rules = nlp.add_pipe("attribute_ruler")
    rules.add([[{"ORTH": "dogs"}]], {"POS": "NOUN", "MORPH": "Number=Plur"})
    rules.add([[{"ORTH": "thirds"}]], {"POS": "NOUN", "MORPH": "NumType=Frac|Number=Plur"})
    names = {"New York": "GPE", "Paris": "GPE", "Ann": "PERSON"}
    nlp.add_pipe("entity_ruler").add_patterns(
        [{"pattern": name, "label": kind} for name, kind in names.items()]
    )
    nlp.to_disk(folder)
    found = (path for path in sorted(folder.rglob("*")) if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in found}
