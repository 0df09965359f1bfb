"""The formats of `kubeheft audit`. HTML is in `_report/html`."""
