"""One run of `fit`, `validate` or `test`. The command, Python and the workers each make a
`RunConfig`, and hand it to `run`."""
