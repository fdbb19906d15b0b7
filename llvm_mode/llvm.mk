# Finds LLVM, and sets LLVM_BIN, LLVM_INCLUDE, LLVM_CXXFLAGS, LLVM_VERSION and LLVM_MAJOR.

LLVM_OLDEST := 14
LLVM_ADVICE := install LLVM and Clang $(LLVM_OLDEST) or newer (Debian and Ubuntu: apt-get install \
    clang llvm-dev), or set LLVM_CONFIG

# Prints the version of llvm-config $(1), if it is new enough.
usable_version = $(1) --version 2>/dev/null | awk -F. '$$1 >= $(LLVM_OLDEST)' | grep .

ifeq ($(LLVM_CONFIG),)
override LLVM_CONFIG := $(shell \
    for name in llvm-config $$(seq -f llvm-config-%g 40 -1 $(LLVM_OLDEST)); do \
        $(call usable_version,$$name) >/dev/null && echo $$name && break; \
    done)
ifeq ($(LLVM_CONFIG),)
$(error No usable llvm-config is on PATH: $(LLVM_ADVICE))
endif
endif

LLVM_VERSION := $(shell $(call usable_version,$(LLVM_CONFIG)))
ifeq ($(LLVM_VERSION),)
$(error $(LLVM_CONFIG) is missing or too old: $(LLVM_ADVICE))
endif

LLVM_MAJOR := $(firstword $(subst ., ,$(LLVM_VERSION)))
LLVM_BIN := $(shell $(LLVM_CONFIG) --bindir)
LLVM_INCLUDE := $(shell $(LLVM_CONFIG) --includedir)
LLVM_CXXFLAGS := $(shell $(LLVM_CONFIG) --cxxflags)

ifeq ($(wildcard $(LLVM_BIN)/clang),)
$(error $(LLVM_BIN) has no clang: install it (Debian and Ubuntu: apt-get install clang-$(LLVM_MAJOR)))
endif
ifeq ($(wildcard $(LLVM_INCLUDE)/llvm/Pass.h),)
$(error $(LLVM_INCLUDE) lacks LLVM's headers: install them (Debian and Ubuntu: apt-get install \
    llvm-$(LLVM_MAJOR)-dev))
endif
