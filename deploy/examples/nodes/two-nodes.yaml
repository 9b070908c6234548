# A gang of two pods, each of which fills one of the demo's nodes.
apiVersion: batch/v1
kind: Job
metadata:
  name: finetune
  namespace: research
spec:
  parallelism: 2
  completions: 2
  template:
    metadata:
      annotations:
        berth.dev/min-pods: "2"
    spec:
      schedulerName: berth
      restartPolicy: Never
      containers:
        - name: main
          image: registry.k8s.io/pause:3.10
          resources:
            limits:
              nvidia.com/gpu: 4
