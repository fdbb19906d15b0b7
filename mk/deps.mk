# `make deps GOAL...` installs what those goals need, and `make deps` alone what building and
# testing need. No part of the Makefile may look for a tool while it is read, before this has run.

OTHER_GOALS := $(or $(filter-out deps,$(MAKECMDGOALS)),test)
DEPS_GROUPS := build $(if $(filter test%,$(OTHER_GOALS)),test) \
               $(filter test-llvm test-cluster test-sarif deb lint bench,$(OTHER_GOALS))

.PHONY: deps
deps:
	@LLVM_VERSIONS='$(LLVM_VERSIONS)' scripts/install-deps $(DEPS_GROUPS)

# The other goals must wait for deps. Those that take long use all cores in a make of their own.
ifneq ($(filter deps,$(MAKECMDGOALS)),)
.NOTPARALLEL:
endif
