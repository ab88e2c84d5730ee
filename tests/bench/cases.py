"""The 30 golden cases, beside as many pipelines of four empty processes."""

from common import ROOT, race, report

SUITE = ROOT / "fixtures" / "support" / "cases.yaml"
FLOOR = "for i in $(seq 30); do /bin/true | /bin/true | /bin/true | /bin/true; done"

times = race({"suite": ["ctx-eval", SUITE], "floor": ["sh", "-c", FLOOR]}, rounds=5)
suite, floor = times["suite"].ms, times["floor"].ms
report("30 golden cases", f"{suite:.0f} ms", "about a second", suite < 1500)
report("  beside 30 pipelines of four empty processes", f"{suite / floor:.1f} times")
