"""What the commands have the engine do."""
