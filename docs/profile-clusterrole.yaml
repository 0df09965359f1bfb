# What `kubeheft profile` needs: to list the built-in kinds, Secrets aside.
# Only --watch-seconds needs `watch`. For that flag, write [list, watch] wherever [list] stands.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: kubeheft-profile
rules:
  - apiGroups: [""]
    verbs: [list]
    resources:
      - configmaps
      - endpoints
      - events
      - limitranges
      - namespaces
      - nodes
      - persistentvolumeclaims
      - persistentvolumes
      - pods
      - podtemplates
      - replicationcontrollers
      - resourcequotas
      - serviceaccounts
      - services
  - resources: ["*"]
    verbs: [list]
    apiGroups:
      - admissionregistration.k8s.io
      - apiextensions.k8s.io
      - apiregistration.k8s.io
      - apps
      - autoscaling
      - batch
      - certificates.k8s.io
      - coordination.k8s.io
      - discovery.k8s.io
      - events.k8s.io
      - flowcontrol.apiserver.k8s.io
      - internal.apiserver.k8s.io
      - lifecycle.k8s.io
      - networking.k8s.io
      - node.k8s.io
      - policy
      - rbac.authorization.k8s.io
      - resource.k8s.io
      - scheduling.k8s.io
      - storage.k8s.io
      - storagemigration.k8s.io
      # Add the groups of your custom resources here. "*" would take in Secrets too.
  # Shows which fields of a custom resource can be selected.
  - apiGroups: [apiextensions.k8s.io]
    resources: [customresourcedefinitions]
    verbs: [get]
  # Counting Secrets takes the right to read them all. Without it, they are skipped.
  # - apiGroups: [""]
  #   resources: [secrets]
  #   verbs: [list]
