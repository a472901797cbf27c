"""A package, so that the benchmarks can import its helpers."""
