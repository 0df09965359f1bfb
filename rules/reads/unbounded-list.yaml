rules:
  - id: go-unbounded-list
    languages: [go]
    severity: WARNING
    message: &message >-
      This list comes from the watch cache, but in one response that holds every such object in the cluster. Before
      Kubernetes 1.33 the server also builds all of it in memory. Add a selector, list one namespace or use an
      informer. To page it, drop resourceVersion "0"; the price is that pages are read from etcd before 1.34.
    metadata: &metadata
      code: KH104
      category: performance
      technology: [kubernetes]
      references:
        - https://kubernetes.io/docs/reference/using-api/api-concepts/#retrieving-large-results-sets-in-chunks
        - https://github.com/kubernetes/enhancements/issues/5116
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
            \w*(?i:meta|v1)\w*\.ListOptions\{(?=.*ResourceVersion:\s*"0")(?!.*\b(Limit|\w+Selector):)
      - metavariable-regex:
          metavariable: $RESOURCE
          regex: |-
            (?sx)
            .*\b( (Pods|Secrets|ConfigMaps|ReplicaSets|Deployments|Jobs)\((""|\w+\.NamespaceAll)\)
                | Nodes\(\) )$
      - focus-metavariable: $LIST

  - id: python-unbounded-list
    languages: [python]
    severity: WARNING
    message: *message
    metadata: *metadata
    patterns:
      # Spares parsing the files with nothing to find.
      - pattern-regex: '(?s)\A.*\.list_(namespaced_|\w+_for_all_|node\b|persistent_|cluster_custom).*'
      - pattern: $API.$LIST(..., resource_version="0", ...)
      - pattern-not: $API.$LIST(..., limit=$_, ...)
      - pattern-not: $API.$LIST(..., label_selector=$_, ...)
      - pattern-not: $API.$LIST(..., field_selector=$_, ...)
      - pattern-not: $API.$LIST(..., watch=True, ...)
      - pattern-not: $API.$LIST(..., **$_, ...)
      - pattern-not-inside: len($API.$LIST(...).items)
      - metavariable-regex:
          metavariable: $LIST
          regex: '^list_((pod|secret|config_map|replica_set|deployment|job)_for_all_namespaces|node)$'
      - focus-metavariable: $LIST
