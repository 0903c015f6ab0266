"""Running text: how tokens read as prose, and what their tags mean."""
