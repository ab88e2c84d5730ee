# make check-servers: the tests on real OpenSearch and PostgreSQL, which it starts on loopback and
# stops. It has micromamba install OpenSearch into OPENSEARCH_DIR.
#
# To use servers of your own, give either or both of these. The tests remove what they make there,
# and those that need a server to themselves are left out.
#   CTX_TEST_OPENSEARCH=http://HOST:PORT
#   CTX_TEST_POSTGRES=postgresql://SUPERUSER@HOST:PORT/DATABASE
.PHONY: check-servers bench-opensearch

OPENSEARCH_DIR ?= $(BUILD)/opensearch
OPENSEARCH := $(if $(CTX_TEST_OPENSEARCH),,$(OPENSEARCH_DIR)/libexec/opensearch)

$(OPENSEARCH_DIR)/libexec/opensearch:
	@command -v micromamba >/dev/null || \
	{ echo "OpenSearch is missing: install micromamba, or give CTX_TEST_OPENSEARCH=URL" >&2; exit 1; }
	micromamba create --quiet --yes --prefix $(abspath $(OPENSEARCH_DIR)) --override-channels \
		--channel conda-forge 'opensearch=3.5'

SERVER_TESTS = opensearch.sh postgres.sh $(if $(CTX_TEST_OPENSEARCH),,opensearch_outage) \
	$(if $(CTX_TEST_POSTGRES),,postgres_own)

check-servers: test-programs $(OPENSEARCH)
	@SUITE=servers OPENSEARCH_DIR=$(abspath $(OPENSEARCH_DIR)) $(RUN_TESTS) $(or $(TESTS),$(SERVER_TESTS))

bench-opensearch: $(BENCH_NEEDS) $(OPENSEARCH)
	@BUILD=$(BUILD) DATA='$(DATA)' OPENSEARCH_DIR=$(abspath $(OPENSEARCH_DIR)) \
		bash tests/servers/with-opensearch $(PYTHON) tests/bench/opensearch.py $(ARGS)
