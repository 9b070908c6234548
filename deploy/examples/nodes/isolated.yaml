# Lets the queue research isolate, and runs a pod on a node that no other workload may use.
apiVersion: berth.dev/v1alpha1
kind: SchedulingPolicy
metadata:
  name: default
spec:
  isolation:
    queues: [research]
---
apiVersion: v1
kind: Pod
metadata:
  name: benchmark
  namespace: research
  annotations:
    berth.dev/isolated: "true"
spec:
  schedulerName: berth
  restartPolicy: Never
  containers:
    - name: main
      image: busybox:1.37
      command: [sleep, "600"]
      resources:
        requests:
          cpu: 500m
