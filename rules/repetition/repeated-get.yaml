rules:
  - id: go-repeated-get
    languages: [go]
    severity: WARNING
    message: &message >-
      This get fetches an object again that the list above has just returned whole. On every Kubernetes version that
      is one more request for each object. Use the listed object. The price is that it is as old as the list.
    metadata: &metadata
      code: KH205
      category: performance
      technology: [kubernetes]
      references:
        - https://kubernetes.io/docs/reference/using-api/api-concepts/#efficient-detection-of-changes
    patterns:
      # Passes over generated files, and spares parsing those with nothing to find.
      - pattern-regex: '(?s)\A(?!.{0,2000}// Code generated ).*\.GetOptions\{.*'
      - pattern-inside: |
          $LISTED, $_ := $GROUP.$KIND(...).List(...)
          ...
      - pattern-inside: for $_, $ITEM := range $LISTED.Items { ... }
      - pattern: $GROUP.$KIND(...).$GET($CTX, $ITEM.Name, $_)
      - metavariable-regex:
          metavariable: $GET
          regex: '^Get$'
      # A fresh read before a write is meant.
      - pattern-not-inside: for $_, $_ := range $_ { ...; $GROUP.$KIND(...).Update(...); ... }
      - pattern-not-inside: for $_, $_ := range $_ { ...; $GROUP.$KIND(...).UpdateStatus(...); ... }
      - pattern-not-inside: for $_, $_ := range $_ { ...; $GROUP.$KIND(...).Delete(...); ... }
      - pattern-not-inside: func() $_ { ... }
      - focus-metavariable: $GET

  - id: python-repeated-get
    languages: [python]
    severity: WARNING
    message: *message
    metadata: *metadata
    patterns:
      # Spares parsing the files with nothing to find, and those in which a fresh read may precede a write.
      - pattern-regex: '(?s)\A(?!.*\.(replace|patch|delete)_).*\.read_(namespaced_|node).*'
      - pattern-either:
          - pattern-inside: |
              for $ITEM in $API.$LIST(...).items:
                  ...
          - patterns:
              - pattern-inside: |
                  $LISTED = $API.$LIST(...)
                  ...
              - pattern-inside: |
                  for $ITEM in $LISTED.items:
                      ...
      - pattern-either:
          - pattern: $API.$READ($ITEM.metadata.name, ...)
          - pattern: $API.$READ(..., name=$ITEM.metadata.name, ...)
      - metavariable-regex:
          metavariable: $LIST
          regex: '^list_(node|namespaced_pod|pod_for_all_namespaces)$'
      - metavariable-regex:
          metavariable: $READ
          regex: '^read_(node|namespaced_pod)(_status)?$'
      - focus-metavariable: $READ
