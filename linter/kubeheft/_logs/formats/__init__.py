"""The kinds of log other than plain audit events. Each module gives the fields of an event for one of its records."""
