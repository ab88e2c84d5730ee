"""Holds ctx-call to the providers' own SDKs, at a server on loopback that sends the sample replies.

Each SDK must accept its samples as its own types, ask at the same path as ctx-call, and read the
same text, tool call and usage. Google's is told the API version that ctx-call uses. Key and version
headers that differ are shown.
"""

import json
import subprocess
import sys
import tempfile
import time
import typing
from collections.abc import Callable
from pathlib import Path

import anthropic
import common
import openai
from google import genai

SAMPLES = common.ROOT / "tests" / "fuzz" / "inputs" / "reply"
KEY = "key-0123456789"
HELLO = [{"role": "user", "content": "Hello"}]

# The text, the call's id, name and arguments, the input, output and cached tokens, streamed text.
Reading = list[object]


def read_chat(url: str) -> Reading:
    client = openai.OpenAI(base_url=f"{url}/v1", api_key=KEY, _strict_response_validation=True)
    reply = client.chat.completions.create(model="m", messages=HELLO)
    events = client.chat.completions.create(model="m", messages=HELLO, stream=True)
    message, usage = reply.choices[0].message, reply.usage
    call = message.tool_calls[0]
    return [
        message.content,
        [call.id, call.function.name, json.loads(call.function.arguments)],
        [usage.prompt_tokens, usage.completion_tokens, usage.prompt_tokens_details.cached_tokens],
        "".join(event.choices[0].delta.content or "" for event in events),
    ]


def read_responses(url: str) -> Reading:
    client = openai.OpenAI(base_url=f"{url}/v1", api_key=KEY, _strict_response_validation=True)
    reply = client.responses.create(model="m", input=HELLO)
    events = client.responses.create(model="m", input=HELLO, stream=True)
    call, usage = reply.output[-1], reply.usage
    return [
        reply.output_text,
        [call.call_id, call.name, json.loads(call.arguments)],
        [usage.input_tokens, usage.output_tokens, usage.input_tokens_details.cached_tokens],
        "".join(event.delta for event in events if event.type == "response.output_text.delta"),
    ]


def read_anthropic(url: str) -> Reading:
    client = anthropic.Anthropic(base_url=url, api_key=KEY, _strict_response_validation=True)
    reply = client.messages.create(model="m", messages=HELLO, max_tokens=99)
    with client.messages.stream(model="m", messages=HELLO, max_tokens=99) as events:
        streamed = events.get_final_text()
    call, usage = reply.content[-1], reply.usage
    cached = usage.cache_read_input_tokens
    return [
        "".join(block.text for block in reply.content if block.type == "text"),
        [call.id, call.name, call.input],
        [
            usage.input_tokens + usage.cache_creation_input_tokens + cached,
            usage.output_tokens,
            cached,
        ],
        streamed,
    ]


def read_gemini(url: str) -> Reading:
    genai.types.GenerateContentResponse.model_validate_json((SAMPLES / "gemini.json").read_text())
    options = {"base_url": url, "api_version": "v1beta"}
    client = genai.Client(vertexai=False, api_key=KEY, http_options=options)
    reply = client.models.generate_content(model="m", contents="Hello")
    events = client.models.generate_content_stream(model="m", contents="Hello")
    call, usage = reply.function_calls[0], reply.usage_metadata
    prompt = usage.prompt_token_count
    return [
        reply.text,
        [call.id, call.name, call.args],
        [prompt, usage.total_token_count - prompt, usage.cached_content_token_count],
        "".join(event.text or "" for event in events),
    ]


def pack(api: str) -> str:
    request = json.dumps({"kind": "request", "task": "Hello"})
    return common.run(
        ["ctx-pack", "--no-policy", "--model", "m", "--budget", 999, "--reserve", 99, "--api", api],
        request,
    )


def read_ours(api: str, url: str) -> Reading:
    call = ["env", f"CTX_API_KEY={KEY}", "ctx-call", "--base-url", url]
    (reply,) = common.records(common.run(call, pack(api)), "response")
    return [
        reply["text"],
        list(reply["tool_calls"][0].values()),
        list(reply["usage"].values()),
        common.run([*call, "--format", "text", "--stream"], pack(api)).removesuffix("\n"),
    ]


def agrees(api: str, read_theirs: Callable[[str], Reading], folder: Path) -> bool:
    events = {
        "body": (SAMPLES / f"{api}.events").read_bytes().decode(),
        "headers": {"Content-Type": "text/event-stream"},
    }
    whole = {"body": (SAMPLES / f"{api}.json").read_text()}
    script, log, port = (folder / f"{api}.{name}" for name in ("script", "log", "port"))
    script.write_text("".join(json.dumps(reply | {"times": 1}) for reply in [whole, events] * 2))
    server = subprocess.Popen(
        [sys.executable, common.ROOT / "tests/helpers/mock_server.py", script, log, port]
    )
    try:
        while server.poll() is None and not (port.exists() and port.read_text()):
            time.sleep(0.02)
        url = f"http://127.0.0.1:{int(port.read_text())}"
        theirs, ours = read_theirs(url), read_ours(api, url)
    finally:
        server.terminate()
    asked = [json.loads(line) for line in log.read_text().splitlines()]
    theirs += [entry["path"] for entry in asked[:2]]
    ours += [entry["path"] for entry in asked[2:]]
    same = theirs == ours
    figure = "same" if same else f"theirs {theirs}, ours {ours}"
    common.report(f"{api}: whole and streamed, beside its SDK", figure, "same", same)
    headers = [
        {
            name: value
            for name, value in entry["headers"].items()
            if KEY in value or name == "anthropic-version"
        }
        for entry in asked[::2]
    ]
    if headers[0] != headers[1]:
        common.report(f"{api}: headers differ", f"theirs {headers[0]}, ours {headers[1]}")
    return same


def report_endings() -> None:
    """Which of the reasons for stopping that the SDKs know are errors to us."""
    chat = openai.types.chat.chat_completion.Choice.model_fields["finish_reason"].annotation
    replies = {
        **{r: {"choices": [{"message": {}, "finish_reason": r}]} for r in typing.get_args(chat)},
        **{
            r: {"object": "response", "output": [], "status": r}
            for r in typing.get_args(openai.types.responses.ResponseStatus)
        },
        **{
            r: {"type": "message", "content": [], "stop_reason": r}
            for r in typing.get_args(anthropic.types.StopReason)
        },
        **{r.value: {"candidates": [{"finishReason": r.value}]} for r in genai.types.FinishReason},
    }
    stream = common.SCRATCH / "replies.jsonl"
    stream.write_text(pack("openai"))
    endings: dict[str, list[str]] = {}
    for reason, reply in replies.items():
        output = subprocess.run(
            ["ctx-check", "--response", "-", stream],
            input=json.dumps(reply),
            capture_output=True,
            text=True,
        ).stdout
        responses = common.records(output, "response")
        endings.setdefault(responses[0]["finish"] if responses else "an error", []).append(reason)
    for ending, reasons in endings.items():
        common.report(f"read as {ending}", " ".join(reasons))


def main() -> None:
    readers = {
        "openai": read_chat,
        "openai-responses": read_responses,
        "anthropic": read_anthropic,
        "gemini": read_gemini,
    }
    with tempfile.TemporaryDirectory() as folder:
        results = [agrees(api, read, Path(folder)) for api, read in readers.items()]
    report_endings()
    sys.exit(not all(results))


if __name__ == "__main__":
    main()
