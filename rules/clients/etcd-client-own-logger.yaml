rules:
  - id: go-etcd-client-own-logger
    languages: [go]
    severity: INFO
    message: >-
      With no Logger in its config, each etcd client builds a zap logger of its own, which takes 448 KiB in this
      process (clientv3 3.4 to 3.7). Share the client, or from 3.5 pass one shared Logger. The price is that the
      clients then share one log level and sampling budget.
    metadata:
      code: KH402
      category: performance
      technology: [etcd]
      references:
        - https://pkg.go.dev/go.etcd.io/etcd/client/v3#Config
        - https://github.com/uber-go/zap/blob/v1.27.0/zapcore/sampler.go
    patterns:
      - pattern-either:
          - patterns:
              - pattern: $ETCD.$NEW($ETCD.Config{...})
              - pattern-not: '$ETCD.$NEW($ETCD.Config{..., Logger: $_, ...})'
          - patterns:
              - pattern: $ETCD.$NEW($URLS)
              - metavariable-regex:
                  metavariable: $NEW
                  regex: '^NewFromURLs?$'
      - metavariable-regex:
          metavariable: $ETCD
          regex: '^(clientv3|v3|(?i:\w*etcd\w*))$'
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
      # Built on first use and kept.
      - pattern-not-inside: if $KEPT == nil { ... }
      - pattern-not-inside: if !$FOUND { ... }
      - pattern-not-inside: $ONCE.Do(...)
      - focus-metavariable: $NEW
