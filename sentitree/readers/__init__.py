"""Users' files, for every command: bytes to lines, any format to a table, and what it means."""
