rules:
  - id: go-watch-restarts-from-scratch
    languages: [go]
    severity: INFO
    message: &message >-
      This watch is reopened with no resourceVersion, so on every Kubernetes version each reconnect replays all
      matching objects and misses the deletions in between. Use an informer, or list once, watch from the list's
      version, and reopen at the last version seen. The price is that you must list again after a 410.
    metadata: &metadata
      code: KH204
      category: performance
      technology: [kubernetes]
      references:
        - https://kubernetes.io/docs/reference/using-api/api-concepts/#efficient-detection-of-changes
        - https://kubernetes.io/docs/reference/using-api/api-concepts/#watch-bookmarks
    patterns:
      # Passes over generated files, and spares parsing those with nothing to find.
      - pattern-regex: '(?s)\A(?!.{0,2000}// Code generated ).*\.ListOptions\{.*'
      - pattern: $RESOURCE.$LIST($CTX, $OPTIONS)
      - metavariable-regex:
          metavariable: $LIST
          regex: '^Watch$'
      # A function that is handed list options may serve a reflector, whose calls belong to its informer.
      - pattern-not-inside: $CACHE.ListWatch{...}
      - pattern-not-inside: func(..., $GIVEN $_.ListOptions) ($RESULT, error) { ... }
      - pattern-not-inside: func($_.ListOptions) ($RESULT, error) { ... }
      - pattern-not-inside: func $F(..., $GIVEN $_.ListOptions) ($RESULT, error) { ... }
      - pattern-not-inside: func ($R $T) $F(..., $GIVEN $_.ListOptions) ($RESULT, error) { ... }
      - metavariable-regex:
          metavariable: $OPTIONS
          regex: |-
            (?sx)
            \w*(?i:meta|v1)\w*\.ListOptions\{(?!.*\b(ResourceVersion:|metadata\.name\b))
      - pattern-inside: for { ... }
      - focus-metavariable: $LIST

  - id: python-watch-restarts-from-scratch
    languages: [python]
    severity: INFO
    message: *message
    metadata: *metadata
    patterns:
      # Spares parsing the files with nothing to find.
      - pattern-regex: '(?s)\A.*\.list_(namespaced_|\w+_for_all_|node\b|persistent_|cluster_custom).*'
      - pattern: $WATCH.stream($API.$LIST, ...)
      - pattern-not: $WATCH.stream(..., resource_version=$_, ...)
      - pattern-not: $WATCH.stream(..., **$_, ...)
      - pattern-inside: |
          while True:
              ...
      - metavariable-regex:
          metavariable: $LIST
          regex: '^list_(namespaced_\w+|\w+_for_all_namespaces|node|persistent_volume|cluster_custom_object)$'
      - focus-metavariable: $LIST
