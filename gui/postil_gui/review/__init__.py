"""Correcting, and the queue of likely mistakes."""
