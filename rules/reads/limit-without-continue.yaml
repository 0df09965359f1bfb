rules:
  - id: go-limit-without-continue
    languages: [go]
    severity: WARNING
    message: &message >-
      This list asks for one page and never follows the continue token, so on every Kubernetes version anything past
      the limit is silently missed. Loop until the token is empty, at the price of one request for each page. Dropping
      the limit also gets everything, but in one large response.
    metadata: &metadata
      code: KH107
      category: correctness
      technology: [kubernetes]
      references:
        - https://kubernetes.io/docs/reference/using-api/api-concepts/#retrieving-large-results-sets-in-chunks
    patterns:
      # Passes over generated files, and spares parsing those with nothing to find.
      - pattern-regex: '(?s)\A(?!.{0,2000}// Code generated ).*\.ListOptions\{.*'
      - pattern: $RESOURCE.$LIST($CTX, $OPTIONS)
      - metavariable-regex:
          metavariable: $LIST
          regex: '^List$'
      # A function that is handed list options may serve a reflector, whose calls belong to its informer.
      - pattern-not-inside: $CACHE.ListWatch{...}
      - pattern-not-inside: func(..., $GIVEN $_.ListOptions) ($RESULT, error) { ... }
      - pattern-not-inside: func($_.ListOptions) ($RESULT, error) { ... }
      - pattern-not-inside: func $F(..., $GIVEN $_.ListOptions) ($RESULT, error) { ... }
      - pattern-not-inside: func ($R $T) $F(..., $GIVEN $_.ListOptions) ($RESULT, error) { ... }
      - metavariable-regex:
          metavariable: $OPTIONS
          regex: |-
            (?sx)
            \w*(?i:meta|v1)\w*\.ListOptions\{(?!.*\b(Continue|ResourceVersion):)
      - metavariable-pattern:
          metavariable: $OPTIONS
          patterns:
            - pattern: '$META.ListOptions{..., Limit: $LIMIT, ...}'
            # Smaller limits are probes.
            - metavariable-comparison:
                comparison: $LIMIT > 2
      - pattern-inside: |
          $PAGE, $ERROR := $RESOURCE.$LIST(...)
          ...
          for $_, $_ := range $PAGE.Items { ... }
      - pattern-not-inside: |
          $PAGE, $ERROR := $RESOURCE.$LIST(...)
          ...
          if <... $PAGE.Continue ...> { ... }
      - pattern-not-inside: |
          $PAGE, $ERROR := $RESOURCE.$LIST(...)
          ...
          if <... $PAGE.GetContinue() ...> { ... }
      - focus-metavariable: $LIST

  - id: python-limit-without-continue
    languages: [python]
    severity: WARNING
    message: *message
    metadata: *metadata
    patterns:
      # Spares parsing the files with nothing to find.
      - pattern-regex: '(?s)\A.*\.list_(namespaced_|\w+_for_all_|node\b|persistent_|cluster_custom).*'
      - pattern: $API.$LIST(..., limit=$LIMIT, ...)
      # Smaller limits are probes.
      - metavariable-comparison:
          comparison: $LIMIT > 2
      - pattern-not: $API.$LIST(..., _continue=$_, ...)
      - pattern-not: $API.$LIST(..., resource_version=$_, ...)
      - pattern-not: $API.$LIST(..., watch=True, ...)
      - pattern-not: $API.$LIST(..., **$_, ...)
      - pattern-either:
          - pattern-inside: $API.$LIST(...).items
          - patterns:
              - pattern-inside: |
                  $PAGE = $API.$LIST(...)
                  ...
                  <... $PAGE.items ...>
              - pattern-not-inside: |
                  $PAGE = $API.$LIST(...)
                  ...
                  <... $PAGE.metadata ...>
      - metavariable-regex:
          metavariable: $LIST
          regex: '^list_(namespaced_\w+|\w+_for_all_namespaces|node|persistent_volume|cluster_custom_object)$'
      - focus-metavariable: $LIST
