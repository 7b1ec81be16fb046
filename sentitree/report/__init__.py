"""What people like and dislike in a table of texts, as JSON and as one page."""
