# Two pools of nodes, and a queue that may use both. See docs/reference/partitions.md.
apiVersion: berth.dev/v1alpha1
kind: Partition
metadata: {name: secure}
spec:
  nodeSelector: {matchLabels: {pool: secure}}
  mode: Exclusive
---
apiVersion: berth.dev/v1alpha1
kind: Partition
metadata: {name: fast}
spec:
  nodeSelector: {matchLabels: {pool: fast}}
  mode: Lendable
---
apiVersion: berth.dev/v1alpha1
kind: Queue
metadata: {name: research}
spec:
  namespaces: [research]
  partitions:
    - {name: fast, guarantee: {nvidia.com/gpu: 100%}}
    - {name: secure, max: {nvidia.com/gpu: 50%}}
  defaultPartition: fast
