# Three pods that start together. Each needs a node of 8 cpus to itself.
apiVersion: batch/v1
kind: Job
metadata:
  name: solver
  namespace: research
spec:
  parallelism: 3
  completions: 3
  template:
    metadata:
      labels:
        app: solver
      annotations:
        berth.dev/min-pods: "3"
    spec:
      schedulerName: berth
      restartPolicy: Never
      containers:
        - name: main
          image: busybox:1.37
          command: [sleep, "600"]
          resources:
            requests:
              cpu: 7
