# A level of your own between the zone and the rack, and a gang that must stay in one of its domains.
apiVersion: berth.dev/v1alpha1
kind: SchedulingPolicy
metadata:
  name: default
spec:
  topology:
    levels:
      - name: hall
        labels: [example.com/hall]
---
apiVersion: batch/v1
kind: Job
metadata:
  name: in-one-hall
spec:
  parallelism: 4
  completions: 4
  template:
    metadata:
      annotations:
        berth.dev/min-pods: "4"
        berth.dev/within: hall
    spec:
      schedulerName: berth
      restartPolicy: Never
      containers:
        - name: main
          image: busybox:1.37
          command: [sleep, "600"]
          resources:
            limits:
              nvidia.com/gpu: 1
