# Two departments share the GPUs two to one. Each lends to its own teams first.
apiVersion: berth.dev/v1alpha1
kind: Queue
metadata:
  name: ml
spec:
  guarantee: {nvidia.com/gpu: 2w}
  max: {nvidia.com/gpu: 75%}
---
apiVersion: berth.dev/v1alpha1
kind: Queue
metadata:
  name: training
spec:
  parent: ml
  namespaces: [training]
  guarantee: {nvidia.com/gpu: 50%}
---
apiVersion: berth.dev/v1alpha1
kind: Queue
metadata:
  name: serving
spec:
  parent: ml
  namespaces: [serving]
  guarantee: {nvidia.com/gpu: 1w}
---
apiVersion: berth.dev/v1alpha1
kind: Queue
metadata:
  name: science
spec:
  guarantee: {nvidia.com/gpu: 1w}
---
apiVersion: berth.dev/v1alpha1
kind: Queue
metadata:
  name: genomics
spec:
  parent: science
  namespaces: [genomics]
  guarantee: {nvidia.com/gpu: 100%}
