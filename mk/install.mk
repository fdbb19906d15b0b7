# The installed tree can be moved: the commands find lib/afl relative to themselves.

PREFIX ?= /usr/local
DESTINATION = $(DESTDIR)$(PREFIX)

# Those with an option table, which gives their manual page and their completion.
COMPILERS_WITH_OPTIONS := $(filter-out afl-as,$(COMPILER_COMMANDS))
COMMANDS_WITH_OPTIONS := afl-fuzz $(COMPILERS_WITH_OPTIONS) $(TOOL_COMMANDS)
help_flag_of = $(if $(filter $(1),$(COMPILERS_WITH_OPTIONS)),--mobfuzz-help,--help)

MAN := share/man/man1
COMPLETIONS := share/bash-completion/completions
INSTALLED_PROGRAMS := $(COMMANDS_WITH_OPTIONS) afl-as cluster/afl-slurm
INSTALLED_LIBRARIES := $(COMPILER_LIBRARIES) $(TOOL_LIBRARIES) $(TRANSLATOR_LIBRARY)
OWN_FOLDERS := lib/afl share/afl share/doc/mobfuzz

INSTALLED_FILES = \
    $(addprefix bin/,$(notdir $(INSTALLED_PROGRAMS)) afl-mobfuzz) \
    $(addprefix lib/afl/,$(INSTALLED_LIBRARIES) include/mobfuzz.h) include/mobfuzz.h \
    $(patsubst %,$(MAN)/%.1,$(COMMANDS_WITH_OPTIONS) afl-mobfuzz) \
    $(addprefix $(COMPLETIONS)/,$(COMMANDS_WITH_OPTIONS) afl-mobfuzz) \
    $(addprefix share/afl/,$(shell find dictionaries testcases -type f)) \
    $(addprefix share/doc/mobfuzz/,README.md $(wildcard docs/*))

define install_help
./$(1) $(call help_flag_of,$(1))=man >"$(DESTINATION)/$(MAN)/$(1).1"
./$(1) $(call help_flag_of,$(1))=bash >"$(DESTINATION)/$(COMPLETIONS)/$(1)"

endef

.PHONY: install uninstall deb
install uninstall: private SHELL := bash

install: all
	install -d "$(DESTINATION)"/{bin,include,lib/afl/include,$(MAN),$(COMPLETIONS)}
	install -d $(OWN_FOLDERS:%="$(DESTINATION)/%")
	install -m 755 $(INSTALLED_PROGRAMS) "$(DESTINATION)/bin"
	install -m 644 $$(ls $(INSTALLED_LIBRARIES) 2>/dev/null) "$(DESTINATION)/lib/afl"
	install -m 644 include/mobfuzz.h "$(DESTINATION)/lib/afl/include"
	install -m 644 include/mobfuzz.h "$(DESTINATION)/include"
	@$(foreach command,$(COMMANDS_WITH_OPTIONS),$(call install_help,$(command)))
	ln -sf afl-fuzz "$(DESTINATION)/bin/afl-mobfuzz"
	ln -sf afl-fuzz.1 "$(DESTINATION)/$(MAN)/afl-mobfuzz.1"
	ln -sf afl-fuzz "$(DESTINATION)/$(COMPLETIONS)/afl-mobfuzz"
	cp -R dictionaries testcases "$(DESTINATION)/share/afl"
	cp -R README.md docs "$(DESTINATION)/share/doc/mobfuzz"
	@cd "$(DESTINATION)" && chmod -R a+rX $(OWN_FOLDERS) $(filter-out lib/afl/%,$(INSTALLED_FILES))

# Only our own files, since lib/afl and share/afl may hold the user's too.
uninstall:
	@[ ! -d "$(DESTINATION)" ] || (cd "$(DESTINATION)" && $(RM) $(INSTALLED_FILES))
	@for folder in $(OWN_FOLDERS:%="$(DESTINATION)/%"); do \
	    [ ! -d "$$folder" ] || find "$$folder" -depth -type d -empty -delete; done

DEB_FOLDER ?= $(BUILD)
deb: all
	@$(RM) -r "$(DEB_FOLDER)/deb"
	+@$(MAKE) -s -o all install DESTDIR="$(DEB_FOLDER)/deb/debian/mobfuzz" PREFIX=/usr
	@scripts/make-deb "$(DEB_FOLDER)/deb" "$(DEB_FOLDER)" $$(cut -d' ' -f2 $(BUILD)/llvm_mode/llvm-in-use)
