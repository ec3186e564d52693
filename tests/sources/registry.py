"""A stand-in for a Schema Registry, written from Confluent's documented REST API."""

import base64
import io
import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

import fastavro
from google.protobuf import text_format, timestamp_pb2
from google.protobuf.descriptor_pb2 import FileDescriptorProto
from google.protobuf.descriptor_pool import DescriptorPool
from google.protobuf.message_factory import GetMessageClass

AVRO, AVRO_KEY, PROTOBUF, JSON = 1, 2, 3, 4

_OUTLET = {"type": "record", "name": "news.Outlet", "fields": [{"name": "name", "type": "string"}]}
_ARTICLE = {
    "type": "record",
    "name": "news.Article",
    "fields": [
        {"name": "id", "type": ["null", "string"]},
        {"name": "title", "type": "string"},
        {"name": "published_at", "type": {"type": "long", "logicalType": "timestamp-micros"}},
        {"name": "outlet", "type": "news.Outlet"},
    ],
}
_OUTLET_FILE = """
    syntax: "proto3" package: "news" name: "outlet.proto"
    message_type { name: "Outlet" field { name: "name" number: 1 type: TYPE_STRING } }
"""
_ARTICLE_FILE = """
    syntax: "proto3" package: "news" name: "default"
    dependency: ["outlet.proto", "google/protobuf/timestamp.proto"]
    message_type { name: "Key" field { name: "id" number: 1 type: TYPE_STRING } }
    message_type { name: "Wire" nested_type { name: "Article"
        field { name: "id" number: 1 type: TYPE_STRING }
        field { name: "title" number: 2 type: TYPE_STRING }
        field { name: "published_at" number: 3 type_name: ".google.protobuf.Timestamp" }
        field { name: "outlet" number: 4 type_name: ".news.Outlet" }
    } }
"""


def _compiled(text):
    return text_format.Parse(text, FileDescriptorProto()).SerializeToString()


def _reference(name, subject):
    return [{"name": name, "subject": subject, "version": 1}]


_SCHEMAS = {
    f"/schemas/ids/{AVRO}": {
        "schema": json.dumps(_ARTICLE),
        "references": _reference("news.Outlet", "outlet"),
    },
    "/subjects/outlet/versions/1": {"schema": json.dumps(_OUTLET)},
    f"/schemas/ids/{AVRO_KEY}": {"schema": '"string"'},
    f"/schemas/ids/{PROTOBUF}": {
        "schemaType": "PROTOBUF",
        # A registry has this import built in, and lists no reference for it.
        "schema": _ARTICLE_FILE + 'dependency: "confluent/meta.proto"',
        "references": _reference("outlet.proto", "shared/outlet.proto"),
    },
    "/subjects/shared%2Foutlet.proto/versions/1": {
        "schemaType": "PROTOBUF",
        "schema": _OUTLET_FILE,
    },
    f"/schemas/ids/{JSON}": {"schemaType": "JSON", "schema": "{}"},
}


def framed(schema_id, payload):
    return b"\0" + schema_id.to_bytes(4) + payload


def avro(article):
    named = {}
    fastavro.parse_schema(_OUTLET, named)
    fastavro.schemaless_writer(out := io.BytesIO(), fastavro.parse_schema(_ARTICLE, named), article)
    return framed(AVRO, out.getvalue())


def avro_key(key):
    fastavro.schemaless_writer(out := io.BytesIO(), "string", key)
    return framed(AVRO_KEY, out.getvalue())


def protobuf(article):
    pool = DescriptorPool()
    pool.AddSerializedFile(timestamp_pb2.DESCRIPTOR.serialized_pb)
    for text in (_OUTLET_FILE, _ARTICLE_FILE):
        pool.AddSerializedFile(_compiled(text))
    message = GetMessageClass(pool.FindMessageTypeByName("news.Wire.Article"))(**article)
    return framed(PROTOBUF, b"\x04\x02\x00" + message.SerializeToString())  # The path is [1, 0].


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests += 1
        url = urlsplit(self.path)
        status, answer = 200, _SCHEMAS.get(url.path)
        if self.server.is_down:
            status, answer = 503, {"error_code": 50001}
        elif self.server.login != self.headers.get("Authorization"):
            status, answer = 401, {"error_code": 401}
        elif answer is None:
            code = 40403 if url.path.startswith("/schemas/ids/") else 404
            status, answer = 404, {"error_code": code}
        elif parse_qs(url.query).get("format") == ["serialized"]:
            answer = answer | {"schema": base64.b64encode(_compiled(answer["schema"])).decode()}
        self.send_response(status)
        self.send_header("Content-Length", len(body := json.dumps(answer).encode()))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@contextmanager
def serve(tls=None, login=None):
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        server.url = f"{'https' if tls else 'http'}://127.0.0.1:{server.server_port}"
        server.login = login and f"Basic {base64.b64encode(login.encode()).decode()}"
        server.is_down, server.requests = False, 0
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()
