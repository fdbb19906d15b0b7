"""The benchmark of known bugs. docs/bug-benchmark.md has its method."""
