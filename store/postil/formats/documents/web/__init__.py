"""HTML, and the formats that are made of it or turn into it."""
