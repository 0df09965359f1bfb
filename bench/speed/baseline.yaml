# What a team would write in ten minutes instead of installing kubeheft. Used only to compare speed.
rules:
  - id: go-list-with-no-version
    message: This List names no resourceVersion.
    severity: WARNING
    languages: [go]
    patterns:
      - pattern: $RECEIVER.List($CONTEXT, $META.ListOptions{...})
      - pattern-not: '$RECEIVER.List($CONTEXT, $META.ListOptions{..., ResourceVersion: $VERSION, ...})'
  - id: python-list-with-no-version
    message: This list call names no resource_version.
    severity: WARNING
    languages: [python]
    patterns:
      - pattern: $RECEIVER.$NAME(...)
      - metavariable-regex:
          metavariable: $NAME
          regex: list_(node|namespace|persistent_volume|(cluster|namespaced)_\w+|\w+_for_all_namespaces)$
      - pattern-not: $RECEIVER.$NAME(..., resource_version=$VERSION, ...)
