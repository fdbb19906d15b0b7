# Static checks of all code, tests included. A C file is checked again only when it has changed.

LINT := $(BUILD)/lint
find_code = $(sort $(shell find .ci bench binary_mode cluster examples include llvm_mode protocol scripts src test tools -type f $(1)))
C_FILES := $(wildcard *.c) $(call find_code,-name '*.c')
CXX_FILES := $(call find_code,-name '*.cc' -o -type f -name '*.cpp')
HEADERS := $(wildcard *.h) $(call find_code,-name '*.h')
SHELL_FILES = $(call find_code,-name '*.bats' -o -type f -name '*.bash' \
                               -o -type f -perm -u+x ! -name '*.*')

# The slowest come first, so that the jobs end together.
LINT_STAMPS := $(patsubst %,$(LINT)/%.ok,$(CXX_FILES) $(C_FILES))

.PHONY: lint lint-format lint-shell lint-python lint-linux lint-includes lint-c format
lint:
	+@$(MAKE) $(PARALLEL) -s -k -Otarget lint-format lint-shell lint-python lint-linux \
	    lint-includes lint-c
	@echo 'lint: no findings'

lint-format:
	clang-format --dry-run --Werror $(C_FILES) $(CXX_FILES) $(HEADERS)

lint-shell:
	shellcheck --external-sources --source-path=SCRIPTDIR $(SHELL_FILES)

lint-python:
	scripts/ruff check --quiet --cache-dir $(LINT)/ruff .
	scripts/ruff format --quiet --diff --cache-dir $(LINT)/ruff .
	mypy --no-error-summary --cache-dir $(LINT)/mypy $(filter-out test/%,$(call find_code,-name '*.py'))

lint-linux:
	scripts/check-linux-names $(C_FILES) $(HEADERS)

lint-includes:
	scripts/check-includes

lint-c: $(LINT_STAMPS)

format:
	clang-format -i $(C_FILES) $(CXX_FILES) $(HEADERS)
	scripts/ruff format --quiet --no-cache .

LINT_C_FLAGS = $(PROJECT_FLAGS) $(LINT_EXTRA)
LINT_CXX_FLAGS = -std=c++17 -I. -Isrc -Wall -Wextra $(LINT_EXTRA)

# In C++ the path analyzer spends its time, half a minute a file, inside other people's templates.
TIDY_CXX_CHECKS := '--checks=-clang-analyzer-*'

# How far the path analyzer goes in one function. Its own default, 225000, takes seven times as long.
LINT_NODES ?= 30000

# GCC warns of things that clang does not, some of them only while it optimises.
LINT_COMPILE = $(CC) $(LINT_C_FLAGS) -O2 -Werror -S -o /dev/null $<

$(LINT)/%.c.ok: %.c .clang-tidy $(HEADERS)
	$(LINT_COMPILE)
	scripts/tidy $< -- $(LINT_C_FLAGS) -Xclang -analyzer-config -Xclang max-nodes=$(LINT_NODES)
	@mkdir -p $(@D) && touch $@

$(filter-out %.c.ok,$(LINT_STAMPS)): $(LINT)/%.ok: % .clang-tidy $(HEADERS)
	scripts/tidy $(TIDY_CXX_CHECKS) $< -- $(LINT_CXX_FLAGS)
	@mkdir -p $(@D) && touch $@

# The headers of the LLVM that clang-tidy belongs to, which are the ones that it can surely read.
TIDY_LLVM = $(dir $(realpath $(shell command -v clang-tidy)))..
$(LINT)/llvm_mode/pass/%: LINT_EXTRA = -isystem $(TIDY_LLVM)/include
$(LINT)/llvm_mode/driver/%: LINT_EXTRA = -DLLVM_BIN='""' -DLLVM_MAJOR=14
$(LINT)/bench/harnesses/%: LINT_EXTRA = -isystem /usr/include/cjson

# Targets are written for our compiler rather than GCC, and may use the macros that it defines.
$(LINT)/test/targets/% $(LINT)/bench/harnesses/%: LINT_COMPILE =
$(LINT)/test/targets/%: LINT_EXTRA = -Iinclude -include $(LINT)/afl_macros.h -Wno-missing-prototypes
$(filter $(LINT)/test/targets/%,$(LINT_STAMPS)): | $(LINT)/afl_macros.h

$(LINT)/afl_macros.h: llvm_mode
	@mkdir -p $(@D)
	echo '#pragma GCC system_header' >$@
	./afl-clang-fast -dM -E -x c /dev/null | grep '^#define __AFL' >>$@
