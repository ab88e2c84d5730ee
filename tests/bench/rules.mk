# make bench          every speed benchmark, each beside its peers
# make bench-NAME     tests/bench/NAME.py alone; those on public data need DATA=FOLDER
.PHONY: bench

SPEED_BENCHMARKS = documents tokens pipeline search memory pack loops meaning cases models proxy

# PYTHON may name an interpreter that already has the requirements.
PYTHON ?= $(BUILD)/venv/bin/python
$(BUILD)/venv/bin/python: tests/bench/requirements.txt
	python3 -m venv --clear --copies $(BUILD)/venv
	$(BUILD)/venv/bin/pip install --quiet -r $<

BENCH_NEEDS = all $(HELPERS) $(filter $(BUILD)/%,$(PYTHON))
run_benchmark = echo "== $(1)" && BUILD=$(BUILD) DATA='$(DATA)' $(PYTHON) tests/bench/$(1).py

# One after another, even under -j.
bench: $(BENCH_NEEDS)
	@$(foreach name,$(SPEED_BENCHMARKS),$(call run_benchmark,$(name)) &&) :

bench-%: $(BENCH_NEEDS)
	@$(call run_benchmark,$*) $(ARGS)
