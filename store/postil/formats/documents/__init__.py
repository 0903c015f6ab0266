"""Text that has no annotation yet: plain text, PDF, subtitles, and the files of writers."""
