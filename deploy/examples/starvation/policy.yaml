# Holds nodes sooner than the default of 30s.
apiVersion: berth.dev/v1alpha1
kind: SchedulingPolicy
metadata:
  name: default
spec:
  starvation:
    after: 2s
