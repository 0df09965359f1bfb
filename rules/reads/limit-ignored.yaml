rules:
  - id: go-limit-ignored
    languages: [go]
    severity: WARNING
    message: &message >-
      On every Kubernetes version, the watch cache ignores the limit of a list with resourceVersion "0" and returns
      the whole collection at once. Drop the resourceVersion and follow the continue token to get real pages. The
      price is that pages are read from etcd: all of them before 1.31, and all but the first before 1.34.
    metadata: &metadata
      code: KH102
      category: performance
      technology: [kubernetes]
      references:
        - https://kubernetes.io/docs/reference/using-api/api-concepts/#semantics-for-get-and-list
        - https://kubernetes.io/docs/reference/using-api/api-concepts/#retrieving-large-results-sets-in-chunks
    patterns:
      # Passes over generated files, and spares parsing those with nothing to find.
      - pattern-regex: '(?s)\A(?!.{0,2000}// Code generated ).*\.ListOptions\{.*'
      - pattern-either:
          - pattern: $RESOURCE.$LIST($CTX, $OPTIONS)
          # A variable counts only while nothing changes it.
          - patterns:
              - pattern-inside: |
                  $VARIABLE := $OPTIONS
                  ...
              - pattern: $RESOURCE.$LIST($CTX, $VARIABLE)
              - pattern-not-inside: |
                  $VARIABLE := $META.ListOptions{...}
                  ...
                  $VARIABLE.ResourceVersion = $_
                  ...
              - pattern-not-inside: |
                  $VARIABLE := $META.ListOptions{...}
                  ...
                  $VARIABLE = $_
                  ...
              - pattern-not-inside: |
                  $VARIABLE := $META.ListOptions{...}
                  ...
                  $CHANGE(..., &$VARIABLE, ...)
                  ...
      - metavariable-regex:
          metavariable: $LIST
          regex: '^List$'
      # A function that is handed list options may serve a reflector, whose calls belong to its informer.
      - pattern-not-inside: $CACHE.ListWatch{...}
      - pattern-not-inside: func(..., $GIVEN $_.ListOptions) ($RESULT, error) { ... }
      - pattern-not-inside: func($_.ListOptions) ($RESULT, error) { ... }
      - pattern-not-inside: func $F(..., $GIVEN $_.ListOptions) ($RESULT, error) { ... }
      - pattern-not-inside: func ($R $T) $F(..., $GIVEN $_.ListOptions) ($RESULT, error) { ... }
      - pattern-not-inside: |
          $FAKE := fake.$NEW(...)
          ...
      - metavariable-regex:
          metavariable: $OPTIONS
          regex: '\w*(?i:meta|v1)\w*\.ListOptions\{'
      - metavariable-pattern:
          metavariable: $OPTIONS
          patterns:
            - pattern: '$META.ListOptions{..., ResourceVersion: "0", ...}'
            - pattern: '$META.ListOptions{..., Limit: $_, ...}'
            - pattern-not: '$META.ListOptions{..., Limit: 0, ...}'
      # Events honour the limit, and small kinds do no harm.
      - metavariable-regex:
          metavariable: $RESOURCE
          regex: |-
            (?sx)
            (?!.*\b( (Namespaces|\w+Classes|ClusterRole\w+|CustomResourceDefinitions|CSIDrivers|\w+WebhookConfigurations)\(\)
                   | Events\(.*\) )$)
      - focus-metavariable: $LIST

  - id: python-limit-ignored
    languages: [python]
    severity: WARNING
    message: *message
    metadata: *metadata
    patterns:
      # Spares parsing the files with nothing to find.
      - pattern-regex: '(?s)\A.*\.list_(namespaced_|\w+_for_all_|node\b|persistent_|cluster_custom).*'
      - pattern: $API.$LIST(..., resource_version="0", ...)
      - pattern: $API.$LIST(..., limit=$_, ...)
      - pattern-not: $API.$LIST(..., limit=None, ...)
      - pattern-not: $API.$LIST(..., limit=0, ...)
      - pattern-not: $API.$LIST(..., watch=True, ...)
      - metavariable-regex:
          metavariable: $LIST
          regex: '^list_(namespaced_\w+|\w+_for_all_namespaces|node|persistent_volume|cluster_custom_object)$'
      # Events honour the limit.
      - metavariable-regex:
          metavariable: $LIST
          regex: '(?!.*_event(_|$))'
      - focus-metavariable: $LIST
