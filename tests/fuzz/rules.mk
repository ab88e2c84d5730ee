# make fuzz           runs every libFuzzer target for FUZZ_SECONDS; FUZZ='stream yaml' picks some.
# Findings are written to build/libfuzzer/work/NAME. Once mended, keep each in tests/fuzz/inputs/NAME.
.PHONY: fuzz

FUZZ ?= $(filter-out driver,$(basename $(notdir $(wildcard tests/fuzz/*.c))))
FUZZ_SECONDS ?= 180
FUZZERS := $(FUZZ:%=$(BUILD)/tests/fuzz-%)

test-programs: $(FUZZERS)

$(FUZZERS): $(BUILD)/tests/fuzz-%: $(BUILD)/obj/tests/fuzz/%.o $(BUILD)/obj/tests/fuzz/driver.o $(LIBRARY)
	@mkdir -p $(@D)
	$(quiet)$(LINK) $(FUZZ_ENGINE)

fuzz:
	@$(MAKE) $(FUZZ:%=run-fuzzer-%) BUILD=$(BUILD)/libfuzzer CC=clang CFLAGS='-O1 -g' \
		FUZZ_ENGINE=-fsanitize=fuzzer SANITIZE='-fsanitize=address,undefined,fuzzer-no-link \
		-fno-sanitize-recover=all -DCTX_SANITIZE -DCTX_LIBFUZZER'

run-fuzzer-%: $(BUILD)/tests/fuzz-% $(SHIPPED)
	@mkdir -p $(BUILD)/work/$*/corpus
	@cd $(BUILD)/work/$* && CTX_CACHE_DIR=$$PWD/cache $(abspath $<) -timeout=20 \
		-max_total_time=$(FUZZ_SECONDS) corpus $(abspath tests/fuzz/inputs/$*) >log 2>&1 \
		&& echo "$*: $$(tail -n 1 log)" || { tail -n 40 log; exit 1; }
