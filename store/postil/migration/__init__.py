"""Bringing a corpus file of an earlier format up to the present one."""
