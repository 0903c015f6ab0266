"""The search box and its helps."""
