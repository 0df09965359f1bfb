rules:
  - id: go-list-hits-etcd-cluster-wide
    languages: [go]
    severity: WARNING
    message: &message >-
      Before Kubernetes 1.31, or with etcd older than 3.4.31 or 3.5.13, a list with no resourceVersion reads the whole
      collection from etcd, and kube-apiserver holds several copies of it. Use an informer, list one namespace, or
      page with a limit, which bounds the memory at the price of more requests. resourceVersion "0" reads the watch
      cache instead, but the data may be stale and any limit is ignored. From 1.31 with a recent etcd it gains
      nothing.
    metadata: &metadata
      code: KH101
      category: performance
      technology: [kubernetes]
      references:
        - https://kubernetes.io/docs/reference/using-api/api-concepts/#semantics-for-get-and-list
        - https://github.com/kubernetes/enhancements/issues/2340
        - https://github.com/kubernetes/kubernetes/issues/59848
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
          - metavariable-regex:
              metavariable: $OPTIONS
              regex: |-
                (?sx)
                \w*(?i:meta|v1)\w*\.ListOptions\{
                (?!.*\b(ResourceVersion:(?!\s*"")|Limit:|\w+Selector:))
      - metavariable-regex:
          metavariable: $RESOURCE
          regex: |-
            (?sx)
            .*\b( (Pods|Secrets|ConfigMaps|ReplicaSets|Deployments|Jobs)\((""|\w+\.NamespaceAll)\)
                | Nodes\(\) )$
      - focus-metavariable: $LIST

  - id: go-list-hits-etcd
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

  - id: python-list-hits-etcd-cluster-wide
    languages: [python]
    severity: WARNING
    message: *message
    metadata: *metadata
    patterns:
      # Spares parsing the files with nothing to find.
      - pattern-regex: '(?s)\A.*\.list_(namespaced_|\w+_for_all_|node\b|persistent_|cluster_custom).*'
      - &python-list
        patterns:
          - pattern: $API.$LIST(...)
          - pattern-not: $API.$LIST(..., resource_version=$_, ...)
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

  - id: python-list-hits-etcd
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
