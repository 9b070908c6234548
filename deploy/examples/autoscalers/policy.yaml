# New nodes are held for a waiting gang for 20 minutes, and marked against scale-down meanwhile.
apiVersion: berth.dev/v1alpha1
kind: SchedulingPolicy
metadata:
  name: default
spec:
  autoscaling:
    holdFor: 20m
    preventScaleDown: true
