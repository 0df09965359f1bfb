rules:
  - id: go-unshared-etcd-client
    languages: [go]
    severity: WARNING
    message: &message >-
      Each etcd client opens its own connection, with a TLS handshake and perhaps a login, on every etcd version.
      Build one and share it, as it is safe for concurrent use. The price is that all calls share one connection:
      before etcd 3.4.28 and 3.5.10, keep a second client for watches.
    metadata: &metadata
      code: KH401
      category: performance
      technology: [etcd]
      references:
        - https://pkg.go.dev/go.etcd.io/etcd/client/v3
    patterns:
      - pattern: $ETCD.$NEW($CONFIG)
      - metavariable-regex:
          metavariable: $ETCD
          regex: '^(clientv3|v3|(?i:\w*etcd\w*))$'
      - metavariable-regex:
          metavariable: $NEW
          regex: '^New(FromURLs?)?$'
      - pattern-regex: '(?s)\A.*"(go\.etcd\.io|github\.com/coreos)/etcd/(client/v3|clientv3)".*'
      - pattern-either:
          - pattern-inside: for $_, $_ := range $_ { ... }
          - pattern-inside: for range $_ { ... }
          - pattern-inside: for { ...; $CLOSED.Close(); ... }
          # A counted loop, unless it counts attempts to connect.
          - patterns:
              - pattern-inside: for $_; $_; $_ { ... }
              - pattern-not-inside: |
                  for $_; $_; $_ {
                    ...
                    if $ERROR == nil { ... }
                    ...
                  }
              - pattern-not-inside: for $_; $_; $_ { ...; continue; ... }
          - pattern-inside: func $F($W http.ResponseWriter, $REQUEST *http.Request) { ... }
          - pattern-inside: func ($R $T) $F($W http.ResponseWriter, $REQUEST *http.Request) { ... }
          - pattern-inside: func ($R $T) Reconcile(...) { ... }
          - pattern-inside: wait.Until(...)
          - pattern-inside: wait.UntilWithContext(...)
          # A second client from one config, unless one of the two is there to watch.
          - patterns:
              - pattern-inside: |
                  $FIRST, $_ = $ETCD.New($CONFIG)
                  ...
              - pattern-inside: $SECOND, $_ = $ETCD.New($CONFIG)
              - pattern-not-inside: $FIRST, $_ = $ETCD.New($CONFIG)
              - pattern-not-regex: '(?s)\A.*(?i:watch).*'
      # Built on first use and kept.
      - pattern-not-inside: if $KEPT == nil { ... }
      - pattern-not-inside: if !$FOUND { ... }
      - pattern-not-inside: $ONCE.Do(...)
      - focus-metavariable: $NEW

  - id: python-unshared-etcd-client
    languages: [python]
    severity: WARNING
    message: *message
    metadata: *metadata
    patterns:
      - pattern-either:
          - pattern: etcd3.client(...)
          - pattern: etcd3.Etcd3Client(...)
          - pattern: aetcd.Client(...)
          - pattern: etcd3gw.client(...)
          - pattern: etcd3gw.Etcd3Client(...)
      - pattern-not: $NEW(..., session=$_, ...)
      - pattern-either:
          - patterns:
              - pattern-inside: |
                  for $ITEM in $ITEMS:
                      ...
              # A few attempts at connecting, or a client for each host, share nothing.
              - pattern-not-inside: |
                  for $ITEM in range(...):
                      try:
                          ...
                      except $PROBLEM:
                          ...
              - pattern-not: $NEW(..., host=<... $ITEM ...>, ...)
          - pattern-inside: |
              @$APP.$ROUTE("=~/^[/]/", ...)
              def $HANDLER(...):
                  ...
      # Built on first use and kept.
      - pattern-not-inside: |
          if $KEPT is None:
              ...
      - pattern-not-inside: |
          if not $KEPT:
              ...
      - pattern-not-inside: |
          if $KEY not in $KEPT:
              ...
