apiVersion: berth.dev/v1alpha1
kind: Queue
metadata: {name: research}
spec:
  namespaces: [research]
  guarantee: {nvidia.com/gpu: 16}
---
apiVersion: berth.dev/v1alpha1
kind: Queue
metadata: {name: search}
spec:
  namespaces: [search]
  guarantee: {nvidia.com/gpu: 16}
