"""Measures MobFuzz beside AFL++ and libFuzzer. See docs/benchmarks.md."""
