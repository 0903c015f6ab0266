"""The rules that keep annotation well formed. Edits, findings and patches all go through them."""
