# Two ways to say when work ends, so that it may use held room until that is needed.
apiVersion: batch/v1
kind: Job
metadata:
  name: evaluate
  namespace: research
spec:
  parallelism: 1
  completions: 1
  template:
    metadata:
      annotations:
        berth.dev/expected-runtime: 2m
    spec:
      schedulerName: berth
      restartPolicy: Never
      containers:
        - name: main
          image: busybox:1.37
          command: [sleep, "60"]
          resources:
            limits:
              nvidia.com/gpu: 1
---
apiVersion: batch/v1
kind: Job
metadata:
  name: convert
  namespace: research
spec:
  parallelism: 1
  completions: 1
  activeDeadlineSeconds: 120
  template:
    spec:
      schedulerName: berth
      restartPolicy: Never
      containers:
        - name: main
          image: busybox:1.37
          command: [sleep, "60"]
          resources:
            limits:
              nvidia.com/gpu: 1
