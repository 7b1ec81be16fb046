"""Whether runs really differ, and on which sentences."""
