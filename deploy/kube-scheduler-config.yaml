# Generated from helm/berth by deploy/generate. See docs/reference/service.md.
apiVersion: kubescheduler.config.k8s.io/v1
kind: KubeSchedulerConfiguration
clientConnection:
  # Outside a pod, also set kubeconfig.
  qps: 500
  burst: 1000
leaderElection:
  leaderElect: true
  # Not the Lease of the cluster's own scheduler.
  resourceName: berth-scheduler
  resourceNamespace: kube-system
  # With the defaults, a standby can take 24 s to replace a leader that has died.
  leaseDuration: 12s
  renewDeadline: 8s
  retryPeriod: 1s
# Berth passes one of them, so none is scored. With this, set BERTH_EXTENDER_ALL_NODES=true.
percentageOfNodesToScore: 100
profiles:
  - schedulerName: berth
extenders:
  - urlPrefix: http://127.0.0.1:8080/extender
    filterVerb: filter
    prioritizeVerb: prioritize
    preemptVerb: preempt
    # One step of Berth's score is worth 10 x weight. The default plugins give 1,200 at most.
    weight: 200
    # Send node names, not whole nodes.
    nodeCacheCapable: true
    # While Berth is down pods wait, rather than start outside their queue's limits.
    ignorable: false
    httpTimeout: 5s
