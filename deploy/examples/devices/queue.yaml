# A team that may use two whole GPUs and one part of a GPU. See docs/reference/devices.md.
apiVersion: v1
kind: Namespace
metadata:
  name: speech
---
apiVersion: berth.dev/v1alpha1
kind: Queue
metadata:
  name: speech
spec:
  namespaces: [speech]
  max:
    nvidia.com/gpu: 2
    deviceclass.resource.kubernetes.io/mig.nvidia.com: 1
