# A gang that needs four whole nodes. If smaller jobs keep overtaking it, nodes are held for it.
apiVersion: batch/v1
kind: Job
metadata:
  name: pretrain
  namespace: research
spec:
  parallelism: 4
  completions: 4
  template:
    metadata:
      annotations:
        berth.dev/min-pods: "4"
    spec:
      schedulerName: berth
      restartPolicy: Never
      containers:
        - name: main
          image: busybox:1.37
          command: [sleep, "600"]
          resources:
            limits:
              nvidia.com/gpu: 8
