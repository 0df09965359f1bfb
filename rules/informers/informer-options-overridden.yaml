rules:
  - id: go-informer-options-overridden
    languages: [go]
    severity: WARNING
    message: >-
      A tweak function runs for watches as well as lists, so on every Kubernetes version this replaces the point that
      a watch resumes from: each reconnect replays all objects and misses deletions. Leave ResourceVersion alone. To
      get a paged first list, clear it only when it is "0"; the price is a read from etcd before 1.34.
    metadata: &metadata
      code: KH305
      category: correctness
      technology: [kubernetes]
      references:
        - https://kubernetes.io/docs/reference/using-api/api-concepts/#efficient-detection-of-changes
    patterns:
      # Passes over generated files, and spares parsing those with nothing to find.
      - pattern-regex: '(?s)\A(?!.{0,2000}// Code generated ).*\.ResourceVersion = .*'
      - pattern: $OPTIONS.ResourceVersion = "..."
      - pattern-inside: $PACKAGE.$TAKER(..., func($OPTIONS *$META.ListOptions) { ... }, ...)
      - pattern-not-inside: if $CONDITION { ... }
      - metavariable-regex:
          metavariable: $TAKER
          regex: '^(WithTweakListOptions|NewFiltered\w+)$'

  - id: python-informer-options-overridden
    languages: [python]
    severity: WARNING
    message: >-
      Unlike client-go, this informer repeats its full list at every resync_period, and before Kubernetes 1.31 each
      one is read from etcd. Leave the period at 0, as the watch keeps the cache current. The price is that handlers
      are no longer called again for unchanged objects.
    metadata: *metadata
    patterns:
      - pattern: kubernetes.informer.SharedInformer(..., resync_period=$PERIOD, ...)
      - metavariable-comparison:
          comparison: $PERIOD > 0
