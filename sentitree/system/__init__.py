"""The process and the disk: safe writes, the cache, signals, settings, and where runs lie."""
