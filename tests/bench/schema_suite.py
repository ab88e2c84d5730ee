"""The required tests of the JSON Schema Test Suite for draft 2020-12."""

import sys

from common import data, report, run


def outcomes(*options: str) -> list[list[str]]:
    suite = data("json-schema-test-suite")
    files = sorted((suite / "tests" / "draft2020-12").glob("*.json"))
    output = run(["schema_suite", *options, suite / "remotes", *files])
    return [line.split("\t") for line in output.split("\n") if line]


def main() -> int:
    plain, bundled = outcomes(), outcomes("--bundle")
    # A schema that cannot be bundled is refused; one that is bundled must mean the same.
    faults = [row for row in plain if row[0] != "ok"] + [r for r in bundled if r[0] == "wrong"]
    for row in faults:
        print(*row)
    passed = sum(row[0] == "ok" for row in plain)
    report("required tests", f"{passed} of {len(plain)}", "all", passed == len(plain))
    verdicts = [row[0] for row in bundled]
    figure = ", ".join(f"{verdicts.count(word)} {word}" for word in ("ok", "error", "wrong"))
    report("the same, each schema bundled first", figure, "none wrong", "wrong" not in verdicts)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
