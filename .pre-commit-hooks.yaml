- id: kubeheft
  name: kubeheft
  description: Find Kubernetes client calls that can run kube-apiserver or etcd out of memory.
  entry: kubeheft check
  language: python
  types_or: [go, python]
  # One process reads each project once, and reports a once-per-module finding once.
  require_serial: true
  minimum_pre_commit_version: "2.9.2"
