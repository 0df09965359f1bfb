rules:
  - id: go-invalid-request
    languages: [go]
    severity: ERROR
    message: &message >-
      Every Kubernetes version rejects this list. resourceVersionMatch needs a resourceVersion, Exact needs one other
      than "0", a resourceVersion is a number that the server gave out, and a field selector knows only =, == and !=.
      Leaving out both version options always works, at the price of a read from etcd before 1.31.
    metadata: &metadata
      code: KH106
      category: correctness
      technology: [kubernetes]
      references:
        - https://kubernetes.io/docs/reference/using-api/api-concepts/#semantics-for-get-and-list
        - https://kubernetes.io/docs/concepts/overview/working-with-objects/field-selectors/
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
                  $VARIABLE.$FIELD = $_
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
          regex: |-
            (?sx)
            \w*(?i:meta|v1)\w*\.ListOptions\{
            ( (?=.*ResourceVersionMatch:\s*("|\w+\.ResourceVersionMatch)(Exact|NotOlderThan)) (?!.*ResourceVersion:)
            | (?=.*ResourceVersionMatch:\s*("|\w+\.ResourceVersionMatch)Exact) (?=.*ResourceVersion:\s*"0")
            | .*ResourceVersion:\s*"[A-Za-z]
            | .*FieldSelector:\s*"[\w.]+\s(not)?in\s*\( )
      - focus-metavariable: $LIST

  - id: go-invalid-request-raw-limit
    languages: [go]
    severity: WARNING
    message: >-
      controller-runtime overwrites Raw.Limit with the outer Limit, even when that is zero, so the whole collection
      comes back on every Kubernetes version. Use client.Limit, and follow the continue token or the result is cut
      off. Only an uncached reader can page.
    metadata: *metadata
    patterns:
      - pattern: '$CLIENT.ListOptions{..., Raw: &$META.ListOptions{..., Limit: $LIMIT, ...}, ...}'
      - pattern-not: '$CLIENT.ListOptions{..., Limit: $_, ...}'
      - focus-metavariable: $LIMIT

  - id: python-invalid-request
    languages: [python]
    severity: ERROR
    message: *message
    metadata: *metadata
    patterns:
      # Spares parsing the files with nothing to find.
      - pattern-regex: '(?s)\A.*\.list_(namespaced_|\w+_for_all_|node\b|persistent_|cluster_custom).*'
      - pattern-either:
          - patterns:
              - pattern: $API.$LIST(..., resource_version_match="...", ...)
              - pattern-not: $API.$LIST(..., resource_version=$_, ...)
              - pattern-not: $API.$LIST(..., send_initial_events=$_, ...)
              - pattern-not: $API.$LIST(..., **$_, ...)
          - pattern: $API.$LIST(..., resource_version="0", resource_version_match="Exact", ...)
          - pattern: $API.$LIST(..., resource_version="=~/^[A-Za-z]+$/", ...)
          - pattern: $API.$LIST(..., field_selector="=~/^[\w.]+ (not)?in ?[(]/", ...)
      - metavariable-regex:
          metavariable: $LIST
          regex: '^list_(namespaced_\w+|\w+_for_all_namespaces|node|persistent_volume|cluster_custom_object)$'
      - focus-metavariable: $LIST

  - id: python-invalid-request-integer-version
    languages: [python]
    severity: WARNING
    message: >-
      resource_version must be a string: version 37 of the kubernetes client raises on the integer 0, which older ones
      sent as "0". Write "0", which every Kubernetes version answers from its cache with data that may be stale.
    metadata: *metadata
    patterns:
      - pattern-regex: '(?s)\A.*\.list_(namespaced_|\w+_for_all_|node\b|persistent_|cluster_custom).*'
      - pattern: $API.$LIST(..., resource_version=0, ...)
      - metavariable-regex:
          metavariable: $LIST
          regex: '^list_(namespaced_\w+|\w+_for_all_namespaces|node|persistent_volume|cluster_custom_object)$'
      - focus-metavariable: $LIST

  - id: python-invalid-request-read-version
    languages: [python]
    severity: ERROR
    message: >-
      The read methods of the official client take no resource_version, and raise when given one. Drop it. The price
      is a read of one key from etcd, on every Kubernetes version.
    metadata: *metadata
    patterns:
      # Spares parsing the files with nothing to find.
      - pattern-regex: '(?s)\A.*\.read_(namespace|node|persistent_).*'
      - pattern: $API.$READ(..., resource_version=$_, ...)
      - metavariable-regex:
          metavariable: $READ
          regex: '^read_(namespaced_\w+|node|namespace|persistent_volume)$'
      - focus-metavariable: $READ
