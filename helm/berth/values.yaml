# side-by-side: a second kube-scheduler with Berth in its pod. Works on any cluster.
# attached: Berth alone, called by the cluster's own kube-scheduler. See docs/attached.md.
mode: side-by-side

# No image is published. Build and push one, as the README describes.
image:
  repository: berth
  # Empty: the chart's appVersion.
  tag: ""
  # sha256:..., in place of the tag.
  digest: ""
  pullPolicy: IfNotPresent
imagePullSecrets: []

# Berth manages the pods with this schedulerName. Attached, it may be default-scheduler.
schedulerName: berth
# Berth never manages the pods of these namespaces.
excludedNamespaces: [kube-system]

# The spec of the SchedulingPolicy (docs/policy.md), such as {eviction: {mode: Observe}}.
policy: {}
# The spec of each Queue by name (docs/queues.md). Like the policy, a Queue stays in the cluster
# when it is taken out of these values, or the release is uninstalled.
queues: {}
# The spec of each Partition by name (docs/partitions.md). These stay in the cluster too.
partitions: {}

rbac:
  # Lets Berth patch nodes, for the policy's autoscaling.preventScaleDown (docs/autoscalers.md).
  # Turning that on in the policy above grants it too.
  patchNodes: false
  # Lets Berth see, before it evicts, that admission would deny a binding (docs/placement.md).
  # RBAC cannot tell a dry run from a real binding, which Berth never makes.
  dryRunBindings: false

# One acts and the others stand by. Attached, there is one for each of attached.nodeNames instead.
replicas: 2
# The heap is 70% of the memory limit.
resources:
  requests: {cpu: 500m, memory: 1Gi}
  limits: {memory: 1Gi}
# More variables for Berth's container, such as JDK_JAVA_OPTIONS.
extraEnv: []

# Empty: side by side, a class of the chart's own with the highest value that a user may give;
# attached, system-cluster-critical.
priorityClassName: ""
podLabels: {}
podAnnotations: {}
# On OpenShift, set runAsUser and runAsGroup to null.
podSecurityContext:
  runAsNonRoot: true
  runAsUser: 65532
  runAsGroup: 65532
  seccompProfile: {type: RuntimeDefault}
tolerations: []
# These two are for side by side only.
nodeSelector: {}
affinity: {}

# Side by side only.
kubeScheduler:
  image:
    repository: registry.k8s.io/kube-scheduler
    # Empty: the cluster's version at the last install or upgrade, without a vendor's suffix.
    tag: ""
    digest: ""
    pullPolicy: IfNotPresent
  # Its limit on requests to the API server. The stock 50 a second would slow a large gang down.
  qps: 500
  burst: 1000
  # It offers Berth every node that fits, and not a sample. Above 2,000 nodes, false saves it cpu.
  allNodes: true
  extraArgs: []
  resources:
    requests: {cpu: 200m, memory: 256Mi}
    limits: {memory: 2Gi}

# Attached only.
attached:
  # Required. One Berth runs on each of these nodes. Its pods name their node, since kube-scheduler
  # can schedule nothing while Berth is down.
  nodeNames: []
  # The address that kube-scheduler calls: on the host's network it cannot resolve a Service's name.
  # It must be free, and in the cluster's Service range. This one is in kubeadm's default range.
  clusterIP: 10.96.0.20
  tls:
    # A Secret with tls.crt, tls.key and ca.crt. Empty: <release>-extender-tls.
    secretName: ""
    certManager:
      # Have cert-manager fill that Secret, and issue kube-scheduler's certificate, from a CA
      # that signs nothing else.
      enabled: false

# The JSON API and the console over TLS, for callers with a Kubernetes token. See docs/exposing.md.
api:
  enabled: false
  service:
    type: ClusterIP
    port: 443
    annotations: {}
  tls:
    # A Secret with tls.crt and tls.key. Empty: <release>-api-tls.
    secretName: ""
    certManager:
      # Have cert-manager fill that Secret from this issuer, such as {kind: ClusterIssuer, name: ca}.
      issuerRef: {}
      # Names for the certificate besides the Service's.
      dnsNames: []

podDisruptionBudget:
  enabled: true

networkPolicy:
  enabled: true
  # NetworkPolicy peers that may reach the metrics and health port. Empty: any.
  metricsFrom: []
  # Attached: peers that may reach the verbs, given a client certificate. Empty: any.
  verbsFrom: []
  # With api.enabled: peers that may reach the API and the console. Empty: any.
  apiFrom: []

# Keeps pods that would wait behind a scheduling gate, where they slow nobody else down. It fails
# open. See docs/gates.md.
webhook:
  enabled: true
  # Pods that name no scheduler are sent to Berth in the namespaces that are listed or selected.
  namespaces: []
  namespaceSelector: {}
  # false: only set schedulerName.
  gate: true
  timeoutSeconds: 3
  # The one port above 443 that the API server of a private GKE or a usual EKS cluster can reach.
  # On Fargate the kubelet has it, so choose another.
  port: 10250
  tls:
    certManager:
      # Have cert-manager issue the certificate. Otherwise each replica makes and renews its own.
      enabled: false

# Keeps the API server from making Berth's requests wait behind others, and its Lease behind its own.
flowSchemas:
  enabled: true

# In the chosen namespaces, refuse pods that name another scheduler or a node.
admissionPolicy:
  enabled: false
  # A namespace is chosen if it is listed, or matches the label selector.
  namespaces: []
  namespaceSelector: {}
  # [Warn, Audit] tries the policy out and refuses nothing.
  validationActions: [Deny]
  # The users under which the DaemonSet controller may run. Their DaemonSet pods are exempt.
  daemonSetControllers:
    - system:serviceaccount:kube-system:daemon-set-controller
    - system:kube-controller-manager

# Refuse to delete a Queue that has running pods, unless it is annotated to allow that.
deletionGuard:
  enabled: true

monitoring:
  # These two need the Prometheus Operator's CRDs.
  serviceMonitor:
    enabled: false
    interval: 30s
    labels: {}
  rules:
    enabled: false
    labels: {}
  # ConfigMaps for Grafana's dashboard sidecar.
  dashboards:
    enabled: false
    labels: {grafana_dashboard: "1"}
    # Empty: the release's namespace.
    namespace: ""
