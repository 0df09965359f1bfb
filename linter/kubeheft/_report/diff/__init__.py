"""The formats of `kubeheft diff`."""
