# side-by-side runs a second kube-scheduler with Berth in its pod, and works on any cluster.
# attached runs Berth alone, behind the cluster's own kube-scheduler. See docs/reference/attached.md.
mode: side-by-side

image:
  # Berth's image. None is published, so build and push one. See docs/tasks/install.md.
  repository: berth
  # If empty, the chart's appVersion.
  tag: ""
  # A digest such as sha256:..., in place of the tag.
  digest: ""
  # When the kubelet pulls it.
  pullPolicy: IfNotPresent
# Secrets for the registry, such as [{name: registry}].
imagePullSecrets: []

# Berth manages the pods with this schedulerName. In attached mode it may be default-scheduler.
schedulerName: berth
# More names that Berth answers to, such as [yunikorn], for operators that overwrite schedulerName.
# Never list a scheduler that is installed. See docs/reference/frameworks.md.
extraSchedulerNames: []
# Berth never manages the pods of these namespaces.
excludedNamespaces: [kube-system]

# The spec of the SchedulingPolicy, such as {eviction: {mode: Observe}}. See docs/reference/resources.md.
policy: {}
# The spec of each Queue, by name. Like the policy, a Queue stays in the cluster when you take it
# out of these values or uninstall the release.
queues: {}
# The spec of each Partition, by name. These stay in the cluster too.
partitions: {}

rbac:
  # Lets Berth patch nodes, for the policy's autoscaling.preventScaleDown. See docs/reference/holds.md.
  # Turning that on in the policy above grants it too.
  patchNodes: false
  # Lets Berth see, before it evicts, that admission would deny a binding. See docs/reference/placement.md.
  # RBAC cannot tell a dry run from a real binding, which Berth never makes.
  dryRunBindings: false
  # In attached mode, lets Berth delete pods, for eviction.budgetDeadline and limits.maxRuntime. See docs/reference/eviction.md.
  # Setting either in the policy or the queues above grants it too.
  deletePods: false

# One replica leads and the others stand by. In attached mode, attached.nodeNames sets the number.
replicas: 2
resources:
  # What Berth's container requests.
  requests: {cpu: 500m, memory: 1Gi}
  # The heap is 70% of the memory limit. For sizing, see docs/reference/performance.md.
  limits: {memory: 1Gi}
# More variables for Berth's container, such as JDK_JAVA_OPTIONS.
extraEnv: []

# If empty, side-by-side mode uses a class of the chart's own, with the highest value that a user
# may give, and attached mode uses system-cluster-critical.
priorityClassName: ""
# More labels for Berth's pods.
podLabels: {}
# More annotations for Berth's pods.
podAnnotations: {}
podSecurityContext:
  # The restricted level of Pod Security requires this.
  runAsNonRoot: true
  # Any user will do. On OpenShift, set it to null.
  runAsUser: 65532
  # On OpenShift, set it to null.
  runAsGroup: 65532
  # The restricted level of Pod Security requires a profile.
  seccompProfile: {type: RuntimeDefault}
# Tolerations of Berth's pods.
tolerations: []
# The node selector of Berth's pods, in side-by-side mode.
nodeSelector: {}
# The affinity of Berth's pods, in side-by-side mode.
affinity: {}

# The second kube-scheduler, in side-by-side mode.
kubeScheduler:
  image:
    # The stock image.
    repository: registry.k8s.io/kube-scheduler
    # If empty, the cluster's version at the last install or upgrade, without a vendor's suffix.
    # helm template needs --kube-version for this.
    tag: ""
    # A digest, in place of the tag.
    digest: ""
    # When the kubelet pulls it.
    pullPolicy: IfNotPresent
  # Its limit on requests to the API server each second. The stock 50 would slow a large gang down.
  qps: 500
  # The burst that it may send above that limit.
  burst: 1000
  # It offers Berth every node that fits instead of a sample, which saves a write for each pod.
  # Above 2,000 nodes that saves nothing, and false halves its cpu.
  allNodes: true
  # More command-line arguments.
  extraArgs: []
  resources:
    # What its container requests.
    requests: {cpu: 200m, memory: 256Mi}
    # Its container's limits.
    limits: {memory: 2Gi}

# Settings for attached mode.
attached:
  # Required. One Berth runs on each of these nodes. Its pods name their node, since kube-scheduler
  # can schedule nothing while Berth is down.
  nodeNames: []
  # The address that kube-scheduler calls: on the host's network it cannot resolve a Service's name.
  # It must be free, and in the cluster's Service range. This one is in kubeadm's default range.
  clusterIP: 10.96.0.20
  tls:
    # A Secret with tls.crt, tls.key and ca.crt. If empty, <release>-extender-tls.
    secretName: ""
    certManager:
      # Have cert-manager fill that Secret, and issue kube-scheduler's certificate, from a CA
      # that signs nothing else.
      enabled: false

# The JSON API and the console over TLS, for callers with a Kubernetes token. See docs/reference/api.md.
api:
  # Opens port 8444, adds a Service, and lets Berth create TokenReviews and SubjectAccessReviews.
  enabled: false
  service:
    # An Ingress or Gateway in front must speak HTTPS to it, and keep the Authorization header.
    type: ClusterIP
    # The Service's port.
    port: 443
    # The Service's annotations.
    annotations: {}
  tls:
    # A Secret with tls.crt and tls.key. If empty, <release>-api-tls. Pods do not start without it,
    # and they take up new contents with no restart.
    secretName: ""
    certManager:
      # Have cert-manager fill that Secret from this issuer, such as {kind: ClusterIssuer, name: ca}.
      issuerRef: {}
      # Names for the certificate besides the Service's.
      dnsNames: []

podDisruptionBudget:
  # Adds a PodDisruptionBudget for Berth's own pods.
  enabled: true

networkPolicy:
  # Adds a NetworkPolicy that admits traffic only to Berth's listeners.
  enabled: true
  # NetworkPolicy peers that may reach the metrics and health port. If empty, any may.
  metricsFrom: []
  # In attached mode, peers that may reach the extender's port. If empty, any may.
  verbsFrom: []
  # With api.enabled, peers that may reach the API and the console. If empty, any may.
  apiFrom: []

# Keeps pods that would wait behind a scheduling gate, where they slow nobody else down. It fails
# open. See docs/reference/webhook.md.
webhook:
  # Installs the webhook.
  enabled: true
  # In these namespaces, pods that name no scheduler are sent to Berth.
  namespaces: []
  # Selects more such namespaces, as in {matchLabels: {tier: shared}}.
  namespaceSelector: {}
  # If false, the webhook only sets schedulerName.
  gate: true
  # After this long, the API server creates the pod unchanged.
  timeoutSeconds: 3
  # The one port above 443 that the API server of a private GKE or a usual EKS cluster can reach.
  # On Fargate the kubelet has it, so choose another.
  port: 10250
  tls:
    certManager:
      # Have cert-manager issue the certificate. Otherwise each replica makes and renews its own.
      enabled: false

flowSchemas:
  # Keeps the API server from making Berth's requests wait behind others, or its Lease behind its
  # other requests.
  enabled: true

admissionPolicy:
  # In the namespaces below, rejects pods that name another scheduler or a node.
  enabled: false
  # The namespaces that it applies to.
  namespaces: []
  # Selects more such namespaces by their labels.
  namespaceSelector: {}
  # [Warn, Audit] tries the policy out and refuses nothing.
  validationActions: [Deny]
  # The users under which the DaemonSet controller may run. Their DaemonSet pods are exempt.
  daemonSetControllers:
    - system:serviceaccount:kube-system:daemon-set-controller
    - system:kube-controller-manager

deletionGuard:
  # Refuses to delete a Queue that has running pods, unless it is annotated to allow that.
  enabled: true

monitoring:
  serviceMonitor:
    # Adds a ServiceMonitor. It needs the Prometheus Operator's CRDs.
    enabled: false
    # How often Prometheus scrapes.
    interval: 30s
    # The labels by which your Prometheus selects it.
    labels: {}
  rules:
    # Adds a PrometheusRule with the alerts. It needs the Prometheus Operator's CRDs.
    enabled: false
    # The labels by which your Prometheus selects it.
    labels: {}
  dashboards:
    # Adds ConfigMaps for Grafana's dashboard sidecar.
    enabled: false
    # The labels by which the sidecar selects them.
    labels: {grafana_dashboard: "1"}
    # If empty, the release's namespace.
    namespace: ""
