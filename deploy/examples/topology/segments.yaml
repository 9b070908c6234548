# Three tensor-parallel pairs. Indexes 0 and 1 share a rack, as do 2 and 3, and 4 and 5.
apiVersion: batch/v1
kind: Job
metadata:
  name: in-pairs
spec:
  completionMode: Indexed
  parallelism: 6
  completions: 6
  template:
    metadata:
      annotations:
        berth.dev/min-pods: "6"
        berth.dev/segment-size: "2"
        berth.dev/segment-within: rack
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
