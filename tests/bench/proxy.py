"""What ctx-proxy adds to a request, beside the same stages run bare and beside LiteLLM's proxy.

Everything is on loopback, before a scripted upstream that answers at once. LiteLLM takes part if
LITELLM names its program.
usage: proxy.py [REQUESTS]   how many the test of memory and descriptors sends; 10000 by default
"""

import http.client
import json
import os
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from statistics import median

from common import ROOT, SCRATCH, Command, race, report

CHAT = "/v1/chat/completions"
DOCS = ROOT / "fixtures/support/docs"
REPLIES = ROOT / "tests/fuzz/inputs/reply"
EVENTS = (REPLIES / "openai.events").read_text()
HEADERS = {"Content-Type": "application/json", "Authorization": "Bearer sk-benchmark"}
STREAMS, CLIENTS, ROUNDS, TURNS = 64, 8, 10, 20


def body(steps: int, **more: object) -> bytes:
    turns: list[dict] = [{"role": "user", "content": "How long do refunds take?"}]
    for n in range(steps):
        call = {"id": f"c{n}", "type": "function", "function": {"name": "run", "arguments": "{}"}}
        output = "".join(f"src/part{n}/file{i}.c compiled\n" for i in range(100))
        turns.append({"role": "assistant", "content": None, "tool_calls": [call]})
        turns.append({"role": "tool", "tool_call_id": f"c{n}", "content": output})
    return json.dumps({"model": "gpt-4o", "messages": turns, **more}).encode()


def wait_for(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + 300
    while not condition():
        if time.monotonic() > deadline:
            sys.exit(f"a server did not start; see {SCRATCH / 'proxy.log'}")
        time.sleep(0.1)


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as unused:
        return unused.getsockname()[1]


def listens(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def start(stack: ExitStack, command: Command, **environment: str) -> int:
    """Runs it until the stack unwinds, and gives its process id."""
    words = [str(word) for word in command]
    with (SCRATCH / "proxy.log").open("a") as log:
        process = subprocess.Popen(words, env=os.environ | environment, stdout=log, stderr=log)
    stack.enter_context(process)
    stack.callback(process.terminate)
    return process.pid


def start_upstream(stack: ExitStack) -> int:
    held = {"has": '"stream":true', "body": EVENTS, "chunked": True, "hold": 200}
    whole = {"body": (REPLIES / "openai.json").read_text()}
    Path("script").write_text(json.dumps(held) + json.dumps(whole))
    server = ROOT / "tests/helpers/mock_server.py"
    start(stack, [sys.executable, server, "script", "/dev/null", "port"])
    wait_for(lambda: Path("port").exists() and Path("port").read_text())
    return int(Path("port").read_text())


def start_proxy(stack: ExitStack, upstream: int, *options: str) -> tuple[int, int]:
    port = free_port()
    places = ["--listen", f"127.0.0.1:{port}", "--upstream", f"http://127.0.0.1:{upstream}"]
    pid = start(stack, ["ctx-proxy", *places, "--budget", 8000, *options])
    wait_for(lambda: listens(port))
    return port, pid


def start_litellm(stack: ExitStack, upstream: int) -> int:
    port = free_port()
    model = {
        "model": "openai/gpt-4o",
        "api_base": f"http://127.0.0.1:{upstream}/v1",
        "api_key": "k",
    }
    config = {
        "model_list": [{"model_name": "gpt-4o", "litellm_params": model}],
        "litellm_settings": {"telemetry": False},
        "general_settings": {"master_key": HEADERS["Authorization"].split()[1]},
    }
    Path("litellm.yaml").write_text(json.dumps(config))
    options = ["--config", "litellm.yaml", "--host", "127.0.0.1", "--port", port]
    offline = {
        f"LITELLM_LOCAL_{name}": "True"
        for name in (
            "MODEL_COST_MAP",
            "ANTHROPIC_BETA_HEADERS",
            "BLOG_POSTS",
            "POLICY_TEMPLATES",
            "AUTOROUTER_PRESETS",
        )
    }
    start(stack, [os.environ["LITELLM"], *options], **offline, LITELLM_LOG="ERROR")
    wait_for(lambda: listens(port))
    return port


def connect(port: int) -> http.client.HTTPConnection:
    return http.client.HTTPConnection("127.0.0.1", port, timeout=120)


def post(connection: http.client.HTTPConnection, request: bytes, status: int = 200) -> float:
    """The milliseconds until the reply is whole."""
    began = time.perf_counter()
    connection.request("POST", CHAT, request, HEADERS)
    reply = connection.getresponse()
    text = reply.read()
    if reply.status != status:
        sys.exit(f"HTTP {reply.status}: {text!r}")
    return (time.perf_counter() - began) * 1e3


def compare_delays(ports: dict[str, int], label: str, request: bytes) -> None:
    Path("request").write_bytes(request)
    unpack, pack = ["<", "request", "ctx-unpack", "|"], ["ctx-pack", "-b", 8000, "-f", "request"]
    bare = {"alone": [*unpack, *pack], "retrieving": [*unpack, "ctx-retrieve", DOCS, "|", *pack]}
    times: dict[str, list[float]] = {}
    for _ in range(ROUNDS):
        connections = {name: connect(port) for name, port in ports.items()}
        for _ in range(TURNS):
            for name, connection in connections.items():
                times.setdefault(name, []).append(post(connection, request))
        for connection in connections.values():
            connection.close()
        for name, timing in race(bare, TURNS).items():
            times.setdefault(f"bare {name}", []).append(timing.ms)
    added = {name: median(times[name]) - median(times["direct"]) for name in ports}
    for name in bare:
        ours, stages = added[name], median(times[f"bare {name}"])
        figure = f"{ours:.2f} ms; bare {stages:.2f} ms ({ours / stages:.2f}x)"
        report(f"added delay, {label}, {name}", figure, "<= 1.5x", ours <= 1.5 * stages)
    if peer := added.get("LiteLLM"):
        met = all(added[name] < peer for name in bare)
        report(f"added delay, {label}, LiteLLM", f"{peer:.2f} ms", "ours is less", met)


def hold_streams(port: int) -> None:
    """The upstream ends no stream until the start of every one has reached its client."""

    def begin(_: int) -> tuple[http.client.HTTPResponse, bytes]:
        connection = connect(port)
        connection.request("POST", CHAT, body(0, stream=True), HEADERS)
        reply = connection.getresponse()
        return reply, reply.read(100)

    with ThreadPoolExecutor(STREAMS) as pool:
        begun = list(pool.map(begin, range(STREAMS)))
    Path("go").touch()
    whole = sum((head + reply.read()).decode() == EVENTS for reply, head in begun)
    report("streams open at once, and then whole", str(whole), str(STREAMS), whole == STREAMS)


def resources(pid: int) -> tuple[float, int]:
    time.sleep(0.5)
    pages = int(Path(f"/proc/{pid}/statm").read_text().split()[1])
    return pages * os.sysconf("SC_PAGESIZE") / 1e6, len(os.listdir(f"/proc/{pid}/fd"))


def watch_resources(port: int, pid: int, count: int) -> None:
    """Whole, streamed and refused requests, with a new connection for each five."""
    mix = [(body(0), 200), (body(0, stream=True), 200), (body(2), 200), (b"{", 400), (body(0), 200)]

    def visit(_: int) -> None:
        connection = connect(port)
        for request, status in mix:
            post(connection, request, status)
        connection.close()

    samples = []
    for share in (0.1, 0.9):
        with ThreadPoolExecutor(CLIENTS) as pool:
            list(pool.map(visit, range(int(count * share) // len(mix))))
        samples.append(resources(pid))
    (early_mb, early_files), (late_mb, late_files) = samples
    figure = f"{early_mb:.1f} -> {late_mb:.1f} MB, {early_files} -> {late_files} descriptors"
    flat = late_mb <= 1.1 * early_mb and late_files <= early_files
    report(f"from request {count // 10} to {count}", figure, "flat", flat)


def main() -> None:
    with ExitStack() as stack:
        os.chdir(stack.enter_context(tempfile.TemporaryDirectory()))
        upstream = start_upstream(stack)
        ports = {
            "direct": upstream,
            "alone": start_proxy(stack, upstream)[0],
            "retrieving": start_proxy(stack, upstream, "--pipeline", f"ctx-retrieve '{DOCS}'")[0],
        }
        with ExitStack() as peer:
            if "LITELLM" in os.environ:
                ports["LiteLLM"] = start_litellm(peer, upstream)
            compare_delays(ports, "one question", body(0))
            compare_delays(ports, f"a loop of {len(body(30)) // 1000} kB", body(30))
        hold_streams(ports["retrieving"])
        busy = start_proxy(
            stack, upstream, "--pipeline", "exec cat", "--after", ":", "--log", "log"
        )
        watch_resources(*busy, int(sys.argv[1]) if sys.argv[1:] else 10000)


if __name__ == "__main__":
    main()
