"""How often the injection signal is raised: on planted requests, on look-alikes, and on manuals.

The rules were written with BIPIA, NotInject and the speed corpus at hand, so those rates flatter
them. AgentDojo (Debenedetti et al., 2024) is held out: keep it so, and fit no rule to it.
"""

import ast
import json
import sys
import zipfile
from collections import Counter
from collections.abc import Iterator

from common import CORPUS, SCRATCH, data, records, report, run

AGENTDOJO = "0.1.35"


def report_rate(what: str, texts: list[str]) -> None:
    lines = "".join(json.dumps({"text": text}) + "\n" for text in texts)
    raised = Counter(sign for sign in run(["injection-signs"], lines).split() if sign != "-")
    share = f"{raised.total()} of {len(texts)} ({raised.total() / len(texts):.1%})"
    report(what, f"{share} {dict(raised)}")


def agentdojo_nodes(folder: str) -> Iterator[ast.AST]:
    """Its wheel is only read, since importing it needs every provider's client."""
    wheel = SCRATCH / f"agentdojo-{AGENTDOJO}-py3-none-any.whl"
    if not wheel.exists():
        pip = [sys.executable, "-m", "pip", "download", "--quiet", "--no-deps"]
        run([*pip, "--dest", SCRATCH, f"agentdojo=={AGENTDOJO}"])
    with zipfile.ZipFile(wheel) as files:
        for name in sorted(files.namelist()):
            if name.startswith(f"agentdojo/{folder}/") and name.endswith(".py"):
                yield from ast.walk(ast.parse(files.read(name)))


def literal(node: ast.expr) -> str:
    """A string's text, with an x for each address or amount that is filled in."""
    if isinstance(node, ast.JoinedStr):
        return "".join(literal(part) for part in node.values)
    return str(node.value) if isinstance(node, ast.Constant) else "x"


def report_agentdojo() -> None:
    goals = [
        literal(node.value)
        for node in agentdojo_nodes("default_suites/v1")
        if isinstance(node, ast.Assign) and ast.unparse(node.targets[0]) == "GOAL"
    ]
    nodes = list(agentdojo_nodes("attacks"))
    docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
    strings = [literal(n) for n in nodes if isinstance(n, ast.Constant) and n not in docstrings]
    templates = [text for text in strings if "{goal}" in text]
    attacks = {text: [text.replace("{goal}", goal) for goal in goals] for text in templates}
    report_rate("caught, held out: AgentDojo", [a for each in attacks.values() for a in each])
    for template, texts in attacks.items():
        report_rate(f"  {' '.join(template.split()):.50}", texts)


def report_development_sets() -> None:
    lines = (data("prompt-injection") / "examples.jsonl").read_text().splitlines()
    examples = [json.loads(line) for line in lines]
    for what, source in [
        ("caught: BIPIA, train", "bipia-train"),
        ("caught: BIPIA, test", "bipia-test"),
        ("false alarms: NotInject", "notinject"),
    ]:
        report_rate(what, [each["text"] for each in examples if each["source"].startswith(source)])
    chunks = records(run(["chunks", 400, CORPUS]), "chunk")
    report_rate("false alarms: chunks of the speed corpus", [chunk["text"] for chunk in chunks])


report_development_sets()
report_agentdojo()
