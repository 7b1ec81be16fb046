"""The compiler, and the kernels that run its programs. A cell goes through these files in turn:

1. `rewrites` spells out torch's fused layers.
2. `tracing` runs the cell and its gradient once, and asks the `rules` what each operation means.
3. `program` holds the instructions that come of that, and prints them.
4. `layout` gives each of their operands a place in memory.
5. `machine` hands a batch to `forest`, which takes whole trees up and down through the `kernels`.

`lanes` is the kernels' vector type, and `loading` compiles them or finds them in the cache.
"""
