# Holds nodes sooner than the default of 30s, and for gangs that need up to 60% of the cluster.
apiVersion: berth.dev/v1alpha1
kind: SchedulingPolicy
metadata:
  name: default
spec:
  starvation:
    after: 2s
    maxHeldShare: 60%
