# Generated from helm/berth by deploy/generate. See docs/reference/attached.md.
apiVersion: kubescheduler.config.k8s.io/v1
kind: KubeSchedulerConfiguration
clientConnection:
  # With --config, kube-scheduler ignores its --kubeconfig.
  kubeconfig: /etc/kubernetes/scheduler.conf
  qps: 500
  burst: 1000
leaderElection:
  leaderElect: true
profiles:
  - schedulerName: default-scheduler
  - schedulerName: berth
extenders:
  - urlPrefix: https://10.96.0.20:8443/extender
    enableHTTPS: true
    tlsConfig:
      serverName: berth-extender.berth.svc
      # Without caFile, kube-scheduler would accept any server.
      caFile: /etc/kubernetes/berth/ca.crt
      certFile: /etc/kubernetes/berth/tls.crt
      keyFile: /etc/kubernetes/berth/tls.key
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
