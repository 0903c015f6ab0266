"""Planning a query and matching it."""
