# The least that `kubeheft audit` needs: lists and watches, with no bodies.
# Keep the RequestReceived stage. It is the only trace of a request that the server did not live to answer.
apiVersion: audit.k8s.io/v1
kind: Policy
rules:
  - level: Metadata
    verbs: [list, watch, deletecollection]
  - level: None
