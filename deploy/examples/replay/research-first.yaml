apiVersion: berth.dev/v1alpha1
kind: Queue
metadata: {name: research}
spec:
  namespaces: [research]
  guarantee: {nvidia.com/gpu: 24}
---
apiVersion: berth.dev/v1alpha1
kind: Queue
metadata: {name: search}
spec:
  namespaces: [search]
  guarantee: {nvidia.com/gpu: 8}
