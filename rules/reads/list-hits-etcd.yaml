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
      # The rule for wrangler has these.
      - pattern-not-regex: 'V1\(\)\.(Pod|Secret|ConfigMap|ReplicaSet|Deployment|Job)\(\)\.List\((""|\w+\.NamespaceAll),'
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

  - id: go-list-hits-etcd-kubectl
    languages: [go]
    severity: WARNING
    message: &kubectl-message >-
      --sort-by and --chunk-size=0 switch kubectl's paging off, so the whole collection comes in one response. Before
      Kubernetes 1.31, or with etcd older than 3.4.31 or 3.5.13, it is also read from etcd. Drop the flag and sort in
      your own code, or list one namespace. The price of paging is more requests.
    metadata: *metadata
    patterns:
      - pattern-regex: &mentions-unpaged '(?s)\A.*--(sort-by|chunk-size).*'
      - pattern-either:
          - pattern: exec.Command(...)
          - pattern: exec.CommandContext(...)
      # One command, in a list or a line: a heavy kind, everywhere, unpaged, with no selector and no watch.
      - pattern-regex: &unpaged-get |-
          (?x)
          \b(kubectl|oc)["',\s]+get["',\s]+
          (?=[^|;&)]*--(sort-by|chunk-size["',\s=]+0\b))
          (?![^|;&)]*["'\s]-(l|w\b|-selector|-field-selector|-watch))
          ( (po|pods?|secrets?|cm|configmaps?|rs|replicasets?|deploy|deployments?|jobs?)
            (?=["'\s])(?=[^|;&)]*["'\s](-A|--all-namespaces)["'\s])
          | (no|nodes?)(?=["',\s]+-) )

  - id: python-list-hits-etcd-kubectl
    languages: [python]
    severity: WARNING
    message: *kubectl-message
    metadata: *metadata
    patterns:
      - pattern-regex: *mentions-unpaged
      - pattern-either:
          - pattern: subprocess.$RUN(...)
          - pattern: os.system(...)
          - pattern: os.popen(...)
      - pattern-regex: *unpaged-get

  - id: go-list-hits-etcd-builder
    languages: [go]
    severity: WARNING
    message: >-
      A resource.Builder does not page unless it is asked to, so the whole collection comes in one response. Before
      Kubernetes 1.31, or with etcd older than 3.4.31 or 3.5.13, it is also read from etcd. Add RequestChunksOf(500),
      at the price of more requests.
    metadata: *metadata
    patterns:
      - pattern-regex: '(?s)\A.*ResourceTypeOrNameArgs\(.*'
      - pattern: $BUILDER.$DO()
      - metavariable-regex:
          metavariable: $DO
          regex: '^Do$'
      # Only a chain that is written in one piece shows that a step is left out.
      - metavariable-regex:
          metavariable: $BUILDER
          regex: |-
            (?sx)
            (?=.*\bNewBuilder\()(?=.*\bAllNamespaces\(true\))(?!.*(RequestChunksOf|Selector))
            .*ResourceTypeOrNameArgs\(true,\s*"(pods|secrets|configmaps|replicasets|deployments|jobs|nodes)"\)
      - focus-metavariable: $DO

  - id: go-list-hits-etcd-wrangler
    languages: [go]
    severity: WARNING
    message: >-
      A wrangler controller's List goes to the server. Before Kubernetes 1.31, or with etcd older than 3.4.31 or 3.5.13,
      it reads the whole collection from etcd. Page it with Limit and Continue, or use the controller's Cache(), but
      that keeps every object in memory and may lag.
    metadata: *metadata
    patterns:
      - pattern-regex: '(?s)\A(?!.{0,2000}// Code generated ).*/generated/controllers/.*'
      - pattern-either:
          - pattern: $GROUP.V1().$KIND().$LIST("", $META.ListOptions{})
          - pattern: $GROUP.V1().$KIND().$LIST($META.NamespaceAll, $META.ListOptions{})
      - metavariable-regex:
          metavariable: $KIND
          regex: '^(Pod|Secret|ConfigMap|ReplicaSet|Deployment|Job)$'
      - metavariable-regex:
          metavariable: $LIST
          regex: '^List$'
      - focus-metavariable: $LIST

  - id: python-list-hits-etcd-airflow
    languages: [python]
    severity: WARNING
    message: >-
      This hook method fetches every Job in the cluster in one response. Before Kubernetes 1.31, or with etcd older than
      3.4.31 or 3.5.13, they are also read from etcd. Use list_jobs_from_namespace, or page with limit and _continue on
      the hook's batch_v1_client, at the price of more requests.
    metadata: *metadata
    patterns:
      - pattern-regex: '(?s)\A(?=.*airflow).*\.list_jobs_all_namespaces\(.*'
      - pattern: $HOOK.list_jobs_all_namespaces()
