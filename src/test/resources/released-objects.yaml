# One object of each kind, in the fields that 0.1.0 had.
apiVersion: berth.dev/v1alpha1
kind: SchedulingPolicy
metadata: {name: default}
spec:
  eviction: {notice: 1s, minRuntime: 10m}
---
apiVersion: berth.dev/v1alpha1
kind: Partition
metadata: {name: secure}
spec:
  nodeSelector: {matchLabels: {pool: secure}}
  mode: Exclusive
---
apiVersion: berth.dev/v1alpha1
kind: Queue
metadata: {name: ml}
spec:
  guarantee: {nvidia.com/gpu: 1w}
---
apiVersion: berth.dev/v1alpha1
kind: Queue
metadata: {name: owner}
spec:
  parent: ml
  namespaces: [owner]
  guarantee: {nvidia.com/gpu: 50%}
  reservations: {maxShare: 100%}
---
apiVersion: berth.dev/v1alpha1
kind: Queue
metadata: {name: guest}
spec:
  namespaces: [guest]
  max: {nvidia.com/gpu: 3}
---
apiVersion: berth.dev/v1alpha1
kind: Reservation
metadata: {name: nightly}
spec:
  queue: owner
  resources: {nvidia.com/gpu: 2}
  start: "2099-01-01T02:00:00Z"
  duration: 4h
  repeat: {every: 24h}
