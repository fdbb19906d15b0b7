# The installed tree can be moved: the commands find lib/afl relative to themselves.

PREFIX ?= /usr/local
DESTINATION = $(DESTDIR)$(PREFIX)

.PHONY: install
install: all
	install -d "$(DESTINATION)"/{bin,lib/afl,share/afl,share/doc/mobfuzz}
	install -m 755 afl-fuzz $(COMPILER_COMMANDS) $(TOOL_COMMANDS) "$(DESTINATION)/bin"
	ln -sf afl-fuzz "$(DESTINATION)/bin/afl-mobfuzz"
	install -m 644 $(COMPILER_LIBRARIES) $(TOOL_LIBRARIES) "$(DESTINATION)/lib/afl"
	cp -R dictionaries testcases "$(DESTINATION)/share/afl"
	cp -R $(wildcard README.md) docs "$(DESTINATION)/share/doc/mobfuzz"
	chmod -R a+rX "$(DESTINATION)"/share/{afl,doc/mobfuzz}

install: private SHELL := bash
