"""Unmodified servers from Debian, fuzzed with --input socket."""
