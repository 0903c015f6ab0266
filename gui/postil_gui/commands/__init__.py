"""What the menus' commands ask the user, and then have the engine do."""
