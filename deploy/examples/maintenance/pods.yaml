# Two pods for one node, which differ only in the runtime that they declare.
apiVersion: v1
kind: Pod
metadata:
  name: short
  namespace: research
  annotations: {berth.dev/expected-runtime: 5m}
spec:
  schedulerName: berth
  nodeSelector: {kubernetes.io/hostname: rack-1-node-1}
  containers:
    - {name: main, image: "registry.k8s.io/pause:3.10", resources: {limits: {nvidia.com/gpu: 1}}}
---
apiVersion: v1
kind: Pod
metadata:
  name: long
  namespace: research
  annotations: {berth.dev/expected-runtime: 2h}
spec:
  schedulerName: berth
  nodeSelector: {kubernetes.io/hostname: rack-1-node-1}
  containers:
    - {name: main, image: "registry.k8s.io/pause:3.10", resources: {limits: {nvidia.com/gpu: 1}}}
