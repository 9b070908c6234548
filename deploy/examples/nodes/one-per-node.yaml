# Three pods that start together, each on a node of its own, and none in rack-2.
apiVersion: batch/v1
kind: Job
metadata:
  name: shards
  namespace: research
spec:
  parallelism: 3
  completions: 3
  template:
    metadata:
      annotations:
        berth.dev/min-pods: "3"
        berth.dev/max-per-node: "1"
        berth.dev/excluded: rack-2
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
