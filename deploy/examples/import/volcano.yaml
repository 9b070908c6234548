apiVersion: scheduling.volcano.sh/v1beta1
kind: Queue
metadata: {name: ml}
spec:
  deserved: {nvidia.com/gpu: 8}
---
apiVersion: scheduling.volcano.sh/v1beta1
kind: Queue
metadata: {name: ml.prod}
spec:
  parent: ml
  priority: 10
  deserved: {nvidia.com/gpu: 6}
  capability: {nvidia.com/gpu: 8}
---
apiVersion: scheduling.volcano.sh/v1beta1
kind: Queue
metadata: {name: experiments}
spec:
  parent: ml
  deserved: {nvidia.com/gpu: 2}
