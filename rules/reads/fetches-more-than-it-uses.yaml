rules:
  - id: python-fetches-more-than-it-uses
    languages: [python]
    severity: WARNING
    message: >-
      Every such object in the cluster is fetched only to be counted. On every Kubernetes version, a list with limit=1
      and no selector gives the number of the others in metadata.remaining_item_count. The price is that the server
      does not promise an exact figure.
    metadata:
      code: KH108
      category: performance
      technology: [kubernetes]
      references:
        - https://kubernetes.io/docs/concepts/overview/working-with-objects/field-selectors/
        - https://kubernetes.io/docs/reference/using-api/api-concepts/#retrieving-large-results-sets-in-chunks
    patterns:
      # Spares parsing the files with nothing to find.
      - pattern-regex: '(?s)\A.*\.list_(namespaced_|\w+_for_all_|node\b|persistent_|cluster_custom).*'
      - pattern: len($API.$LIST(...).items)
      - pattern-not: len($API.$LIST(..., limit=$_, ...).items)
      - pattern-not: len($API.$LIST(..., label_selector=$_, ...).items)
      - pattern-not: len($API.$LIST(..., field_selector=$_, ...).items)
      - pattern-not: len($API.$LIST(..., **$_, ...).items)
      - metavariable-regex:
          metavariable: $LIST
          regex: '^list_((pod|secret|config_map|replica_set|deployment|job)_for_all_namespaces|node)$'
      - focus-metavariable: $LIST
