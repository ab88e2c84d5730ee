"""Stands on loopback between a test and a real OpenSearch.

The build of OpenSearch on conda-forge has neither the security plugin nor the k-NN plugin, so this
plays their parts as their manuals describe them. It also lets a test act between two requests,
or change one.
"""

import argparse
import base64
import json
import math
import ssl
import subprocess
import urllib.error
import urllib.parse
import urllib.request
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("server", type=urllib.parse.urlsplit)
parser.add_argument("port_file", type=Path)
parser.add_argument("--tls", metavar="PEM", help="its certificate and key")
parser.add_argument("--client-ca", metavar="PEM", help="require a client certificate from this")
parser.add_argument("--authorization", help="require this value in that header")
parser.add_argument("--prefix", default="", help="serve below this path")
parser.add_argument("--knn", action="store_true", help="answer knn queries, and log them")
parser.add_argument("--before", nargs=2, metavar=("TEXT", "COMMAND"), help="a path holding TEXT")
parser.add_argument("--edit-search", metavar="FILTER", help="for jq, on each search request")
parser.add_argument("--edit-answer", metavar="FILTER", help="the same, on each search's reply")
OPTIONS = parser.parse_args()

dimensions: set[int] = set()


class RefusalError(Exception):
    """What the plugin answers with status 400."""


def forward(method: str, path: str, body: bytes) -> tuple[int, bytes]:
    login, _, host = OPTIONS.server.netloc.rpartition("@")
    headers = {"Content-Type": "application/json"}
    if login:
        encoded = base64.b64encode(urllib.parse.unquote_to_bytes(login)).decode()
        headers["Authorization"] = f"Basic {encoded}"
    url = f"{OPTIONS.server.scheme}://{host}{path}"
    try:
        reply = urllib.request.urlopen(
            urllib.request.Request(url, body or None, headers, method=method)
        )
    except urllib.error.HTTPError as refusal:
        reply = refusal
    with reply:
        return reply.status, reply.read()


def check_vector(vector: list[float]) -> None:
    if len(vector) not in dimensions or not any(vector):
        raise RefusalError("a vector must have the field's dimension, and not be all zeros")


def without_graph(index: dict[str, Any]) -> dict[str, Any]:
    """The vectors then stay in each document's _source."""
    field = index["mappings"]["properties"].pop("vector")
    method = {"name": "hnsw", "engine": "lucene", "space_type": "cosinesimil"}
    if index["settings"].pop("knn") != "true" or field["method"] != method:
        raise RefusalError("not a graph that can filter while it searches")
    dimensions.add(field["dimension"])
    return index


def nearest(path: str, knn: dict[str, Any]) -> dict[str, Any]:
    """A query for exactly the k nearest documents that pass the filter."""
    check_vector(knn["vector"])
    with open("knn.log", "a") as log:
        print(json.dumps(knn), file=log)
    search = {"size": 10000, "query": knn["filter"], "_source": ["vector"], "sort": ["id"]}
    hits = json.loads(forward("POST", path, json.dumps(search).encode())[1])["hits"]["hits"]

    def distance(hit: dict[str, Any]) -> float:
        vector = hit["_source"]["vector"]
        return -sum(a * b for a, b in zip(vector, knn["vector"], strict=True)) / math.hypot(*vector)

    ranked = sorted((hit for hit in hits if "vector" in hit["_source"]), key=distance)
    return {"ids": {"values": [hit["_id"] for hit in ranked[: knn["k"]]]}}


def as_knn_plugin(path: str, body: bytes) -> bytes:
    if "/_bulk" in path:
        for line in map(json.loads, body.splitlines()):
            if "vector" in line:
                check_vector(line["vector"])
        return body
    request = json.loads(body or b"{}")
    if "settings" in request:
        return json.dumps(without_graph(request)).encode()
    if knn := request.get("query", {}).get("knn"):
        return json.dumps({**request, "query": nearest(path, knn["vector"])}).encode()
    return body


def edited(path: str, body: bytes, jq_filter: str | None) -> bytes:
    if not jq_filter or "/_search" not in path:
        return body
    return subprocess.check_output(["jq", jq_filter], input=body)


class Handler(BaseHTTPRequestHandler):
    def answer(self, body: bytes) -> tuple[int, bytes]:
        given = self.headers["Authorization"]
        if given != OPTIONS.authorization:
            return 401, f"Unauthorized: {given}".encode()
        if not self.path.startswith(OPTIONS.prefix):
            return 400, b"not below the prefix"
        path = self.path.removeprefix(OPTIONS.prefix)
        if OPTIONS.before and OPTIONS.before[0] in path:
            subprocess.run(OPTIONS.before[1], shell=True, check=True)
        try:
            body = as_knn_plugin(path, body) if OPTIONS.knn else body
        except RefusalError as refusal:
            return 400, str(refusal).encode()
        status, reply = forward(self.command, path, edited(path, body, OPTIONS.edit_search))
        return status, edited(path, reply, OPTIONS.edit_answer)

    def serve(self) -> None:
        status, reply = self.answer(self.rfile.read(int(self.headers["Content-Length"] or 0)))
        self.send_response_only(status)
        self.send_header("Content-Length", str(len(reply)))
        self.end_headers()
        self.wfile.write(reply)

    do_GET = do_PUT = do_POST = do_DELETE = serve  # noqa: N815


gateway = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
if OPTIONS.tls:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(OPTIONS.tls)
    if OPTIONS.client_ca:
        context.load_verify_locations(OPTIONS.client_ca)
        context.verify_mode = ssl.CERT_REQUIRED
    gateway.socket = context.wrap_socket(gateway.socket, server_side=True)
OPTIONS.port_file.write_text(str(gateway.server_port))
gateway.serve_forever()
