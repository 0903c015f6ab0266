"""brat's stand-off."""
