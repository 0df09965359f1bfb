rules:
  - id: go-retry-without-backoff
    languages: [go]
    severity: WARNING
    message: &message >-
      When this read fails it is sent again at once. On every Kubernetes and etcd version, that adds load just when
      the server has too much, and a lasting failure such as a 403 becomes a flood. Pause with a growing, jittered
      delay. The price is a slightly slower recovery.
    metadata: &metadata
      code: KH203
      category: performance
      technology: [kubernetes]
      references:
        - https://pkg.go.dev/k8s.io/apimachinery/pkg/util/wait
    patterns:
      # Passes over generated files, and spares parsing those with nothing to find.
      - pattern-regex: '(?s)\A(?!.{0,2000}// Code generated ).*(ListOptions\{|WithPrefix\().*'
      # The read opens the loop, so nothing pauses between `continue` and the next attempt.
      - pattern-inside: |
          for {
            $RESULT, $ERROR := $RESOURCE.$LIST(...)
            if $ERROR != nil { $...HANDLER }
            ...
          }
      - pattern-either:
          - patterns:
              - pattern: $RESOURCE.$LIST($CTX, $META.ListOptions{...})
              - metavariable-regex:
                  metavariable: $LIST
                  regex: '^(List|Watch)$'
          - patterns:
              - pattern: $RESOURCE.$LIST($CTX, $KEY, ..., $ETCD.WithPrefix(), ...)
              - metavariable-regex:
                  metavariable: $LIST
                  regex: '^Get$'
      # Only logging: any other call may pause.
      - metavariable-regex:
          metavariable: $...HANDLER
          regex: '^([\w.]*(?i:log|fmt)[\w.]*\(.*\)\s*)*continue$'
      - focus-metavariable: $LIST

  - id: python-retry-without-backoff
    languages: [python]
    severity: WARNING
    message: *message
    metadata: *metadata
    patterns:
      # Spares parsing the files with nothing to find.
      - pattern-regex: '(?s)\A.*\.list_(namespaced_|\w+_for_all_|node\b|persistent_|cluster_custom).*'
      - pattern-inside: |
          while True:
              try:
                  $...ATTEMPT
              except $PROBLEM:
                  $...HANDLER
      - pattern-either:
          - pattern: $API.$LIST(...)
          - pattern: $WATCH.stream($API.$LIST, ...)
      - pattern-not-inside: |
          while True:
              ...
              <... $TIME.sleep(...) ...>
              ...
      - pattern-not-inside: |
          while True:
              ...
              <... $STOP.wait(...) ...>
              ...
      # Only logging: any other call may pause.
      - metavariable-regex:
          metavariable: $...HANDLER
          regex: '^(([\w.]*(?i:log|print)[\w.]*\(.*\)|pass|continue)\s*)+$'
      - metavariable-regex:
          metavariable: $LIST
          regex: '^list_(namespaced_\w+|\w+_for_all_namespaces|node|persistent_volume|cluster_custom_object)$'
      - focus-metavariable: $LIST
