"""Text that has no annotation yet: plain text, PDF and docx."""
