rules:
  - id: go-unscoped-informer
    languages: [go]
    severity: WARNING
    message: &message >-
      This informer lists, watches and keeps every Secret or ConfigMap in the cluster. Streaming (Kubernetes 1.32, and
      from 1.34) eases only its start. Give it a namespace or a selector, or watch metadata only. The price is that
      anything outside that scope must be read live.
    metadata: &metadata
      code: KH302
      category: performance
      technology: [kubernetes]
      references:
        - https://kubernetes.io/docs/concepts/overview/working-with-objects/field-selectors/
    patterns:
      # Passes over generated files, and spares parsing those with nothing to find.
      - pattern-regex: '(?s)\A(?!.{0,2000}// Code generated ).*(NewSharedInformerFactory|New(Secret|ConfigMap)Informer)\(.*'
      - pattern-either:
          - patterns:
              - pattern-inside: |
                  $FACTORY := $INFORMERS.NewSharedInformerFactory(...)
                  ...
              # The accessor gives back an informer that the factory was handed, with that one's scope.
              - pattern-either:
                  - patterns:
                      - pattern: $FACTORY.Core().V1().Secrets()
                      - pattern-not-inside: |
                          $FACTORY.InformerFor(&$CORE.Secret{}, ...)
                          ...
                  - patterns:
                      - pattern: $FACTORY.Core().V1().ConfigMaps()
                      - pattern-not-inside: |
                          $FACTORY.InformerFor(&$CORE.ConfigMap{}, ...)
                          ...
              - pattern: $FACTORY.Core().V1().$KIND()
          - pattern: $INFORMERS.NewSharedInformerFactory(...).Core().V1().$KIND()
          - pattern: $INFORMERS.$KIND($CLIENT, "", ...)
          - pattern: $INFORMERS.$KIND($CLIENT, $META.NamespaceAll, ...)
      - metavariable-regex:
          metavariable: $KIND
          regex: '^(Secrets|ConfigMaps|NewSecretInformer|NewConfigMapInformer)$'
      - focus-metavariable: $KIND

  - id: python-unscoped-informer
    languages: [python]
    severity: WARNING
    message: *message
    metadata: *metadata
    patterns:
      - pattern-either:
          - pattern: kubernetes.informer.SharedInformer($API.$LIST, ...)
          - pattern: kubernetes.informer.SharedInformer(..., list_func=$API.$LIST, ...)
      - pattern-not: $INFORMER(..., label_selector=$_, ...)
      - pattern-not: $INFORMER(..., field_selector=$_, ...)
      - pattern-not: $INFORMER(..., **$_, ...)
      - metavariable-regex:
          metavariable: $LIST
          regex: '^list_(secret|config_map)_for_all_namespaces$'
      - focus-metavariable: $LIST

  - id: go-unscoped-informer-knative
    languages: [go]
    severity: WARNING
    message: >-
      Importing this package starts an informer on every Secret or ConfigMap in the cluster, unless the program's
      context has a namespace scope. Streaming (Kubernetes 1.32, and from 1.34) eases only its start. Import its
      `filtered` package, or the one under namespacedkube. The price is that anything else must be read live.
    metadata: *metadata
    patterns:
      - pattern-regex: '(?s)\A(?!.{0,2000}// Code generated )(?!.*WithNamespaceScope\().*'
      - pattern-regex: '(?m)^(import)?[\w\t ]*\K"[\w./-]+/injection/kube/informers/core/v1/(secret|configmap)"$'

  - id: go-unscoped-informer-wrangler
    languages: [go]
    severity: WARNING
    message: *message
    metadata: *metadata
    patterns:
      - pattern-regex: '(?s)\A(?!.{0,2000}// Code generated ).*/generated/controllers/core".*'
      - pattern-either:
          - pattern-inside: |
              $FACTORY, $ERR := $CORE.NewFactoryFromConfig(...)
              ...
          - pattern-inside: |
              $FACTORY := $CORE.NewFactoryFromConfigOrDie(...)
              ...
      - pattern: $FACTORY.Core().V1().$KIND().$START(...)
      - metavariable-regex:
          metavariable: $KIND
          regex: '^(Secret|ConfigMap)$'
      - metavariable-regex:
          metavariable: $START
          regex: '^(Cache|OnChange|OnRemove)$'
      - focus-metavariable: $START
