# Four pods that start together: two in each rack that they use, and one to a node.
apiVersion: batch/v1
kind: Job
metadata:
  name: pairs
  namespace: research
spec:
  parallelism: 4
  completions: 4
  template:
    metadata:
      annotations:
        berth.dev/min-pods: "4"
        berth.dev/cardinality: rack = 2 and node <= 1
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
