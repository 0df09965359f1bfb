rules:
  - id: go-list-polling
    languages: [go]
    severity: WARNING
    message: &message >-
      This list is sent again on every round of a timer, or for every request. Each one transfers everything, changed or not, and before
      Kubernetes 1.31 it is read from etcd too. An informer or a watch pays for one list and then for changes alone,
      at the price of a local copy that may lag a little.
    metadata: &metadata
      code: KH202
      category: performance
      technology: [kubernetes]
      references:
        - https://kubernetes.io/docs/reference/using-api/api-concepts/#efficient-detection-of-changes
    patterns:
      # Passes over generated files, and spares parsing those with nothing to find.
      - pattern-regex: '(?s)\A(?!.{0,2000}// Code generated ).*\.ListOptions\{.*'
      - pattern: $RESOURCE.$LIST($CTX, $OPTIONS)
      - metavariable-regex:
          metavariable: $LIST
          regex: '^List$'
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
            \w*(?i:meta|v1)\w*\.ListOptions\{(?!.*\b(Limit:|metadata\.name\b))
      - pattern-either:
          - pattern-inside: for range $TICKER.C { ... }
          - pattern-inside: for range time.Tick(...) { ... }
          - pattern-inside: for { ...; time.Sleep(...); ... }
          - pattern-inside: wait.Until(...)
          - pattern-inside: wait.UntilWithContext(...)
          - pattern-inside: wait.Forever(...)
          - pattern-inside: wait.JitterUntil(...)
          - pattern-inside: $CRON.AddFunc($SCHEDULE, func() { ... })
          - pattern-inside: func ($C $T) Collect($METRICS chan<- prometheus.Metric) { ... }
          - pattern-inside: func $F($W http.ResponseWriter, $REQUEST *http.Request) { ... }
          - pattern-inside: func ($S $T) $F($W http.ResponseWriter, $REQUEST *http.Request) { ... }
          - pattern-inside: func ($S $T) Handle($CTX context.Context, $REQUEST admission.Request) $_ { ... }
      # A loop that can end may be a short wait, and one that watches is not polling.
      - pattern-not-inside: for ... { ...; return ... }
      - pattern-not-inside: for ... { ...; break; ... }
      - pattern-not-inside: for ... { ...; $_.Watch(...); ... }
      - metavariable-regex:
          metavariable: $RESOURCE
          regex: |-
            (?sx)
            .*\b( (Pods|Secrets|ConfigMaps|ReplicaSets|Deployments|Jobs)\((""|\w+\.NamespaceAll)\)
                | Nodes\(\) )$
      - focus-metavariable: $LIST

  - id: python-list-polling
    languages: [python]
    severity: WARNING
    message: *message
    metadata: *metadata
    patterns:
      # Spares parsing the files with nothing to find.
      - pattern-regex: '(?s)\A.*\.list_(namespaced_|\w+_for_all_|node\b|persistent_|cluster_custom).*'
      - pattern: $API.$LIST(...)
      - pattern-not: $API.$LIST(..., limit=$_, ...)
      - pattern-not: $API.$LIST(..., field_selector=$_, ...)
      - pattern-not: $API.$LIST(..., watch=True, ...)
      - pattern-not: $API.$LIST(..., **$_, ...)
      - pattern-either:
          - pattern-inside: |
              while True:
                  ...
                  <... $TIME.sleep(...) ...>
                  ...
          - pattern-inside: |
              @$APP.route(...)
              def $VIEW(...):
                  ...
      # A loop that can end may be a short wait, and one that watches is not polling.
      - pattern-not-inside: |
          while True:
              ...
              return ...
      - pattern-not-inside: |
          while True:
              ...
              break
      - pattern-not-inside: |
          while True:
              ...
              for $EVENT in $WATCH.stream(...):
                  ...
      - metavariable-regex:
          metavariable: $LIST
          regex: '^list_((pod|secret|config_map|replica_set|deployment|job)_for_all_namespaces|node)$'
      - focus-metavariable: $LIST
