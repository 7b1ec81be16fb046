"""Figures, drawn trees, pages and sheets. Users' text stays text in all of them."""
