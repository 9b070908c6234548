# Stands in for a Spark driver: it has the labels that spark-submit gives one.
apiVersion: v1
kind: Pod
metadata:
  name: report-driver
  namespace: default
  labels:
    app: report
    spark-app-selector: spark-report
    spark-role: driver
  annotations:
    berth.dev/workers: "2"
    berth.dev/worker-requests: cpu=2,memory=1Gi
spec:
  schedulerName: berth
  containers:
    - name: driver
      image: registry.k8s.io/pause:3.10
      resources:
        requests: {cpu: "1"}
