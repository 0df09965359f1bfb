rules:
  - id: go-informer-without-watchlist
    languages: [go]
    severity: INFO
    message: >-
      Before client-go v0.35 (controller-runtime v0.23), informers start with a list that arrives in one piece, unless
      WatchListClient is turned on. If go.mod is older, upgrade, or from v0.31 set the variable
      KUBE_FEATURE_WatchListClient to true. Servers have WatchList by default on Kubernetes 1.32 and from 1.34.
      Elsewhere the informer falls back to a list, but behind a proxy or an aggregated API that drops the closing
      bookmark it never syncs.
    metadata: &metadata
      code: KH301
      category: performance
      technology: [kubernetes]
      references:
        - https://github.com/kubernetes/enhancements/issues/3157
        - https://kubernetes.io/docs/reference/using-api/api-concepts/#streaming-lists
    patterns:
      # Passes over generated files, and spares parsing those with nothing to find.
      - pattern-regex: '(?s)\A(?!.{0,2000}// Code generated ).*\.New\w*(Informer|Manager\().*'
      - pattern: $PACKAGE.$NEW($CLIENT, ...)
      - pattern-not-inside: |
          $CLIENT := fake.$_(...)
          ...
      - pattern-not: $PACKAGE.$NEW(..., $PACKAGE.WithNamespace(...), ...)
      # A file that names the gate has made its choice.
      - pattern-not-regex: '(?s)\A.*WatchListClient.*'
      - metavariable-regex:
          metavariable: $PACKAGE
          regex: '^(?i:\w*informer\w*|\w*v1\w*|externalversions|ctrl|manager)$'
      - metavariable-regex:
          metavariable: $NEW
          regex: |-
            (?sx)
            ^New(Filtered)?( (Dynamic)?SharedInformerFactory(WithOptions)?
                           | (Pod|Secret|ConfigMap|Node)Informer
                           | Manager )$
      - pattern-not: manager.NewManager(...)
      - focus-metavariable: $NEW

  - id: python-informer-without-watchlist
    languages: [python]
    severity: INFO
    message: >-
      kopf starts by listing each handled resource in one piece. From kopf 1.45, set
      settings.watching.initial_streaming = True to receive the objects one at a time. Servers have WatchList by
      default on Kubernetes 1.32 and from 1.34, but kopf has no fallback: on any other server the operator exits.
    metadata: *metadata
    patterns:
      - pattern: |
          @kopf.on.startup(...)
          def $HANDLER(..., settings, ...):
              ...
      - pattern-not-regex: '(?s)\A.*initial_streaming\s*=\s*True.*'
      - focus-metavariable: $HANDLER

  - id: informer-without-watchlist-switched-off
    languages: [regex]
    severity: WARNING
    message: >-
      WatchListClient is switched off, so each informer starts with a list that arrives in one piece. Servers have
      WatchList by default on Kubernetes 1.32 and from 1.34. Remove the switch unless the program talks to a proxy or
      an aggregated API that drops the closing bookmark, behind which a streaming informer never syncs.
    metadata: *metadata
    paths:
      include: ['*.go', '*.yaml', '*.yml', '*.tpl', '*Dockerfile*', '*Containerfile*']
      exclude: ['*_test.go']
    patterns:
      - pattern-regex: |-
          (?mx)^(?![ \t]*(\#|//)).*?\K
          \b(KUBE_FEATURE_)?WatchListClient["']?
          ( [ \t]*[=:,][ \t]* | ,?\s+value:[ \t]* )
          ["']?(?i:false)\b
