rules:
  - id: go-selector-scans-etcd-cluster-wide
    languages: [go]
    severity: WARNING
    message: &message >-
      Before Kubernetes 1.31, or with etcd older than 3.4.31 or 3.5.13, a list with a selector and no resourceVersion
      makes kube-apiserver read and decode everything in scope to return a few objects, because etcd cannot filter.
      Use an informer with the same selector, or list one namespace. resourceVersion "0" reads the watch cache
      instead, but the data may be stale and any limit is ignored. From 1.31 with a recent etcd it gains nothing.
    metadata: &metadata
      code: KH103
      category: performance
      technology: [kubernetes]
      references:
        - https://kubernetes.io/docs/reference/using-api/api-concepts/#semantics-for-get-and-list
        - https://github.com/kubernetes/enhancements/issues/2340
    patterns:
      # Passes over generated files, and spares parsing those with nothing to find.
      - pattern-regex: '(?s)\A(?!.{0,2000}// Code generated ).*\.ListOptions\{.*'
      - &go-list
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
          # A lookup by name reads one key, and a field selector in a variable may be one.
          - metavariable-regex:
              metavariable: $OPTIONS
              regex: |-
                (?sx)
                \w*(?i:meta|v1)\w*\.ListOptions\{
                (?=.*\b(Label|Field)Selector:)
                (?!.*\b(ResourceVersion:(?!\s*"")|Limit:))
                (?!.*(metadata\.name\b|ObjectNameField))
                (?!.*FieldSelector:\s*[\w.]+(\(\))?\s*[,}])
      - metavariable-regex:
          metavariable: $RESOURCE
          regex: |-
            (?sx)
            .*\b( (Pods|Secrets|ConfigMaps|ReplicaSets|Deployments|Jobs)\((""|\w+\.NamespaceAll)\)
                | Nodes\(\) )$
      - focus-metavariable: $LIST

  - id: go-selector-scans-etcd
    languages: [go]
    severity: INFO
    message: *message
    metadata: *metadata
    patterns:
      - pattern-regex: '(?s)\A(?!.{0,2000}// Code generated ).*\.ListOptions\{.*'
      - *go-list
      # Not what the rule above reports, nor kinds that stay small, nor Events.
      - metavariable-regex:
          metavariable: $RESOURCE
          regex: |-
            (?sx)
            (?!.*\b( (Pods|Secrets|ConfigMaps|ReplicaSets|Deployments|Jobs)\((""|\w+\.NamespaceAll)\)
                   | (Nodes|Namespaces|\w+Classes|ClusterRole\w+|CustomResourceDefinitions|CSIDrivers|\w+WebhookConfigurations)\(\)
                   | Events\(.*\) )$)
      - focus-metavariable: $LIST

  - id: python-selector-scans-etcd-cluster-wide
    languages: [python]
    severity: WARNING
    message: *message
    metadata: *metadata
    patterns:
      # Spares parsing the files with nothing to find.
      - pattern-regex: '(?s)\A.*\.list_(namespaced_|\w+_for_all_|node\b|persistent_|cluster_custom).*'
      - &python-list
        patterns:
          - pattern-either:
              - patterns:
                  - pattern: $API.$LIST(..., label_selector=$_, ...)
                  - pattern-not: $API.$LIST(..., field_selector=$_, ...)
              # A lookup by name reads one key, and a field selector in a variable may be one.
              - patterns:
                  - pattern: $API.$LIST(..., field_selector=$SELECTOR, ...)
                  - metavariable-regex:
                      metavariable: $SELECTOR
                      regex: (?s)(?!.*metadata\.name=).*["']
          - pattern-not: $API.$LIST(..., resource_version=$_, ...)
          - pattern-not: $API.$LIST(..., limit=$_, ...)
          - pattern-not: $API.$LIST(..., watch=True, ...)
          - pattern-not: $API.$LIST(..., **$_, ...)
      - metavariable-regex:
          metavariable: $LIST
          regex: '^list_((pod|secret|config_map|replica_set|deployment|job)_for_all_namespaces|node)$'
      - focus-metavariable: $LIST

  - id: python-selector-scans-etcd
    languages: [python]
    severity: INFO
    message: *message
    metadata: *metadata
    patterns:
      - pattern-regex: '(?s)\A.*\.list_(namespaced_|\w+_for_all_|node\b|persistent_|cluster_custom).*'
      - *python-list
      # The exact names of the official client, for kinds that grow with the cluster.
      - metavariable-regex:
          metavariable: $LIST
          regex: |-
            (?sx)
            ^list_( namespaced_(pod|secret|config_map|replica_set|deployment|job)
                  | (namespaced_|(?=\w+_for_all))
                    (service|service_account|endpoints|endpoint_slice|persistent_volume_claim|stateful_set
                    |daemon_set|cron_job|ingress|lease|custom_object)(_for_all_namespaces)?
                  | persistent_volume | cluster_custom_object )$
      - focus-metavariable: $LIST

  - id: go-selector-scans-etcd-drain
    languages: [go]
    severity: WARNING
    message: >-
      With no ChunkSize, a drain asks for its node's Pods in one list across all namespaces. Before Kubernetes 1.31, or
      with etcd older than 3.4.31 or 3.5.13, kube-apiserver reads every Pod from etcd at once to answer it. Set
      ChunkSize: 500, which bounds the memory but not the scan.
    metadata: *metadata
    patterns:
      - pattern-regex: '(?s)\A(?=.*\b(RunNodeDrain|GetPodsForDeletion)\()(?!.*\.ChunkSize\s*=).*kubectl/pkg/drain".*'
      - pattern: drain.Helper{...}
      - pattern-not: 'drain.Helper{..., ChunkSize: $_, ...}'

  - id: go-selector-scans-etcd-helm
    languages: [go]
    severity: WARNING
    message: >-
      Helm's list fetches every revision of every release, whatever its Filter, Selector and Limit. Before Kubernetes
      1.31, or with etcd older than 3.4.31 or 3.5.13, that reads all Secrets from etcd. Give Init a namespace, or keep
      an informer on the label owner=helm, at the price of holding those records in memory.
    metadata: *metadata
    patterns:
      - pattern-regex: '(?s)\A(?!.*"(memory|sql)").*helm\.sh/helm/v\d/pkg/action".*'
      - pattern-either:
          - pattern-inside: |
              $CONFIG.Init($GETTER, "", ...)
              ...
          - pattern-inside: |
              if $ERR := $CONFIG.Init($GETTER, "", ...); $TEST { ... }
              ...
      - pattern-either:
          - pattern: $ACTION.NewList($CONFIG).Run()
          - patterns:
              - pattern-inside: |
                  $LIST := $ACTION.NewList($CONFIG)
                  ...
              - pattern: $LIST.Run()
