"""Text that the package makes up: the demo's treebank, the bundled model's lessons, and typos."""
