rules:
  - id: go-events-from-etcd-cluster-wide
    languages: [go]
    severity: WARNING
    message: &message >-
      On every Kubernetes version, Events have no watch cache by default, so this reads every Event in scope from
      etcd, whatever its selector or resourceVersion. Keep to one namespace, and page lists with a limit. Paging takes
      more requests, and bounds the memory of each but not the total read.
    metadata: &metadata
      code: KH105
      category: performance
      technology: [kubernetes]
      references:
        - https://github.com/kubernetes/kubernetes/pull/96052
        - https://kubernetes.io/docs/reference/using-api/api-concepts/#retrieving-large-results-sets-in-chunks
    patterns:
      # Passes over generated files, and spares parsing those with nothing to find.
      - pattern-regex: '(?s)\A(?!.{0,2000}// Code generated ).*\.ListOptions\{.*'
      - &go-request
        patterns:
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
                \w*(?i:meta|v1)\w*\.ListOptions\{(?!.*\bLimit:)
      - metavariable-regex:
          metavariable: $LIST
          regex: '^(List|Watch)$'
      - metavariable-regex:
          metavariable: $RESOURCE
          regex: '(?s).*\bEvents\((""|\w+\.NamespaceAll)\)$'
      - focus-metavariable: $LIST

  - id: go-events-from-etcd
    languages: [go]
    severity: INFO
    message: *message
    metadata: *metadata
    patterns:
      - pattern-regex: '(?s)\A(?!.{0,2000}// Code generated ).*\.ListOptions\{.*'
      - *go-request
      - metavariable-regex:
          metavariable: $LIST
          regex: '^List$'
      - metavariable-regex:
          metavariable: $RESOURCE
          regex: '(?s).*\bEvents(?!\((""|\w+\.NamespaceAll)\))\(.*\)$'
      - focus-metavariable: $LIST

  - id: python-events-from-etcd-cluster-wide
    languages: [python]
    severity: WARNING
    message: *message
    metadata: *metadata
    patterns:
      # Spares parsing the files with nothing to find.
      - pattern-regex: '(?s)\A.*\.list_(namespaced_|\w+_for_all_|node\b|persistent_|cluster_custom).*'
      - pattern-either:
          - pattern: $API.$LIST(...)
          - pattern: $WATCH.stream($API.$LIST, ...)
      - pattern-not: $API.$LIST(..., limit=$_, ...)
      - pattern-not: $API.$LIST(..., **$_, ...)
      - metavariable-regex:
          metavariable: $LIST
          regex: '^list_event_for_all_namespaces$'
      - focus-metavariable: $LIST

  - id: python-events-from-etcd
    languages: [python]
    severity: INFO
    message: *message
    metadata: *metadata
    patterns:
      - pattern-regex: '(?s)\A.*\.list_(namespaced_|\w+_for_all_|node\b|persistent_|cluster_custom).*'
      - pattern: $API.$LIST(...)
      - pattern-not: $API.$LIST(..., limit=$_, ...)
      - pattern-not: $API.$LIST(..., watch=True, ...)
      - pattern-not: $API.$LIST(..., **$_, ...)
      - metavariable-regex:
          metavariable: $LIST
          regex: '^list_namespaced_event$'
      - focus-metavariable: $LIST
