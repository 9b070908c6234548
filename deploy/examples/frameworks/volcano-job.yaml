# A Job written for Volcano, with only schedulerName changed. Its three pods are a gang.
# Unless a Queue named training takes this namespace's pods, they go to the namespace's queue.
apiVersion: batch/v1
kind: Job
metadata:
  name: migrated
  namespace: default
  annotations:
    scheduling.volcano.sh/group-min-member: "3"
    scheduling.volcano.sh/queue-name: training
spec:
  parallelism: 3
  completions: 3
  template:
    spec:
      schedulerName: berth
      restartPolicy: Never
      containers:
        - name: main
          image: busybox:1.37
          command: [sleep, "600"]
          resources:
            requests:
              cpu: 100m
