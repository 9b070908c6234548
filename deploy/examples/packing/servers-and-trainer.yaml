# Three small servers that share a node, which leaves a whole one for the trainer.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: servers
spec:
  replicas: 3
  selector:
    matchLabels:
      app: servers
  template:
    metadata:
      labels:
        app: servers
      annotations:
        # Without this, the replicas would take two nodes, so as to outlast the loss of one.
        berth.dev/placement: Pack
    spec:
      schedulerName: berth
      containers:
        - name: main
          image: busybox:1.37
          command: [sleep, "600"]
          resources:
            limits:
              nvidia.com/gpu: 1
---
apiVersion: v1
kind: Pod
metadata:
  name: trainer
  labels:
    app: trainer
spec:
  schedulerName: berth
  restartPolicy: Never
  containers:
    - name: main
      image: busybox:1.37
      command: [sleep, "600"]
      resources:
        limits:
          nvidia.com/gpu: 4
