# make check-release: builds the tarball and a clone afresh, installs each, and runs what it installed.
.PHONY: check-release

check-release: all dist
	@SUITE=release $(RUN_TESTS) $(TESTS)
