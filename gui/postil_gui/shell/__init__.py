"""The window around the panes: menus, files, status and messages."""
