# Eight GPUs from 02:00 to 06:00 UTC each night. Others borrow them for the rest of the day.
apiVersion: berth.dev/v1alpha1
kind: Queue
metadata: {name: batch}
spec:
  namespaces: [batch]
  guarantee: {nvidia.com/gpu: 16}
  reservations: {maxShare: 50%, maxDailyAverage: 25%}
---
apiVersion: berth.dev/v1alpha1
kind: Reservation
metadata: {name: nightly}
spec:
  queue: batch
  resources: {nvidia.com/gpu: 8}
  pods: 2
  start: "2025-01-01T02:00:00Z"
  duration: 4h
  repeat: {every: 24h}
