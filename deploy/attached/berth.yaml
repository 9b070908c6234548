# Generated from helm/berth by deploy/generate. See docs/reference/attached.md.
---
# Egress stays open: a policy cannot name the API server in a way that holds on every cluster.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: berth
  namespace: "berth"
  labels:
    app.kubernetes.io/name: berth
    app.kubernetes.io/instance: "berth"
    app.kubernetes.io/version: "0.1.0"
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: berth
      app.kubernetes.io/instance: "berth"
  policyTypes: [Ingress]
  ingress:
    - ports:
        - {protocol: TCP, port: 9000}
    - ports:
        - {protocol: TCP, port: 10250}
    - ports:
        - {protocol: TCP, port: 8443}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: berth
  namespace: "berth"
  labels:
    app.kubernetes.io/name: berth
    app.kubernetes.io/instance: "berth"
    app.kubernetes.io/version: "0.1.0"
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: berth
      app.kubernetes.io/instance: "berth"
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: berth
  namespace: "berth"
  labels:
    app.kubernetes.io/name: berth
    app.kubernetes.io/instance: "berth"
    app.kubernetes.io/version: "0.1.0"
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: berth-scheduler
  namespace: "berth"
  labels:
    app.kubernetes.io/name: berth
    app.kubernetes.io/instance: "berth"
    app.kubernetes.io/version: "0.1.0"
data:
  config.yaml: |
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
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: berth
  labels:
    app.kubernetes.io/name: berth
    app.kubernetes.io/instance: "berth"
    app.kubernetes.io/version: "0.1.0"
rules:
  - apiGroups: [""]
    resources: [namespaces, nodes, persistentvolumeclaims, persistentvolumes, pods]
    verbs: [list, watch]
  - apiGroups: [apps]
    resources: [deployments, statefulsets]
    verbs: [list, watch]
  - apiGroups: [batch]
    resources: [jobs]
    verbs: [list, watch]
  # Where these are installed, they state the sizes of gangs.
  - apiGroups: [scheduling.x-k8s.io, scheduling.volcano.sh]
    resources: [podgroups]
    verbs: [list, watch]
  - apiGroups: [jobset.x-k8s.io]
    resources: [jobsets]
    verbs: [list, watch]
  - apiGroups: [leaderworkerset.x-k8s.io]
    resources: [leaderworkersets]
    verbs: [list, watch]
  - apiGroups: [ray.io]
    resources: [rayclusters]
    verbs: [list, watch]
  - apiGroups: [kubeflow.org]
    resources: [jaxjobs, mpijobs, paddlejobs, pytorchjobs, tfjobs, xgboostjobs]
    verbs: [list, watch]
  - apiGroups: [policy]
    resources: [poddisruptionbudgets]
    verbs: [list, watch]
  - apiGroups: [storage.k8s.io]
    resources: [csidrivers, csinodes, csistoragecapacities, storageclasses, volumeattachments]
    verbs: [list, watch]
  - apiGroups: [resource.k8s.io]
    resources: [deviceclasses, devicetaintrules, resourceclaims, resourceclaimtemplates, resourceslices]
    verbs: [list, watch]
  - apiGroups: [scheduling.k8s.io]
    resources: [priorityclasses]
    verbs: [list]
  - apiGroups: [berth.dev]
    resources: [partitions, queues, reservations, schedulingpolicies]
    verbs: [list, watch]
  - apiGroups: [berth.dev]
    resources: [partitions/status, queues/status, reservations/status, schedulingpolicies/status]
    verbs: [patch]
  - apiGroups: [berth.dev]
    resources: [records]
    verbs: [create, delete, get, list, update]
  - apiGroups: [""]
    resources: [pods/status]
    verbs: [patch]
  - apiGroups: [""]
    resources: [pods/eviction]
    verbs: [create]
  - apiGroups: [""]
    resources: [events]
    verbs: [create, patch]
  # To lift gates, also those left by a webhook that is off by now. guards.yaml narrows these two.
  - apiGroups: [""]
    resources: [pods]
    verbs: [patch]
  - apiGroups: [admissionregistration.k8s.io]
    resources: [mutatingwebhookconfigurations]
    resourceNames: [berth-webhook]
    verbs: [get, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: berth
  labels:
    app.kubernetes.io/name: berth
    app.kubernetes.io/instance: "berth"
    app.kubernetes.io/version: "0.1.0"
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "berth"}
subjects:
  - {kind: ServiceAccount, name: berth, namespace: "berth"}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: berth
  namespace: "berth"
  labels:
    app.kubernetes.io/name: berth
    app.kubernetes.io/instance: "berth"
    app.kubernetes.io/version: "0.1.0"
rules:
  # RBAC cannot limit a create to one name.
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [create]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [berth]
    verbs: [get, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: berth
  namespace: "berth"
  labels:
    app.kubernetes.io/name: berth
    app.kubernetes.io/instance: "berth"
    app.kubernetes.io/version: "0.1.0"
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: berth}
subjects:
  - {kind: ServiceAccount, name: berth, namespace: "berth"}
---
apiVersion: v1
kind: Service
metadata:
  name: berth-extender
  namespace: "berth"
  labels:
    app.kubernetes.io/name: berth
    app.kubernetes.io/instance: "berth"
    app.kubernetes.io/version: "0.1.0"
    app.kubernetes.io/component: extender
spec:
  clusterIP: "10.96.0.20"
  selector:
    app.kubernetes.io/name: berth
    app.kubernetes.io/instance: "berth"
  ports:
    - {name: verbs, port: 8443, targetPort: verbs}
---
apiVersion: v1
kind: Service
metadata:
  name: berth-metrics
  namespace: "berth"
  labels:
    app.kubernetes.io/name: berth
    app.kubernetes.io/instance: "berth"
    app.kubernetes.io/version: "0.1.0"
    app.kubernetes.io/component: metrics
spec:
  # Each replica is scraped by itself, ready or not.
  clusterIP: None
  publishNotReadyAddresses: true
  selector:
    app.kubernetes.io/name: berth
    app.kubernetes.io/instance: "berth"
  ports:
    - {name: metrics, port: 9000, targetPort: 9000}
---
apiVersion: v1
kind: Service
metadata:
  name: berth-webhook
  namespace: "berth"
  labels:
    app.kubernetes.io/name: berth
    app.kubernetes.io/instance: "berth"
    app.kubernetes.io/version: "0.1.0"
    app.kubernetes.io/component: webhook
spec:
  # A standby answers as well as the leader.
  selector:
    app.kubernetes.io/name: berth
    app.kubernetes.io/instance: "berth"
  ports:
    - {name: https, port: 443, targetPort: 10250, appProtocol: https}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: berth-0
  namespace: "berth"
  labels:
    app.kubernetes.io/name: berth
    app.kubernetes.io/instance: "berth"
    app.kubernetes.io/version: "0.1.0"
spec:
  replicas: 1
  strategy:
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
  selector:
    matchLabels:
      app.kubernetes.io/name: berth
      app.kubernetes.io/instance: "berth"
      berth.dev/replica: "0"
  template:
    metadata:
      labels:
        app.kubernetes.io/instance: berth
        app.kubernetes.io/name: berth
        app.kubernetes.io/version: 0.1.0
        berth.dev/replica: "0"
      annotations:
        kubectl.kubernetes.io/default-container: berth
    spec:
      # The pod is born on its node, so it starts while kube-scheduler can schedule nothing.
      nodeName: "control-plane-1"
      # No scheduler has this name, so Berth never manages its own pods.
      schedulerName: berth-unmanaged
      # On a full node, the kubelet makes room for a critical pod only.
      priorityClassName: "system-cluster-critical"
      serviceAccountName: berth
      enableServiceLinks: false
      securityContext:
        runAsGroup: 65532
        runAsNonRoot: true
        runAsUser: 65532
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: berth
          image: "berth:0.1.0"
          imagePullPolicy: IfNotPresent
          args: [serve]
          env:
            - name: BERTH_SCHEDULER_NAMES
              value: "berth"
            - name: BERTH_EXCLUDED_NAMESPACES
              value: "kube-system"
            - name: BERTH_INSTALLATION
              value: berth
            - name: BERTH_LEADERSHIP
              value: elect
            - name: BERTH_LEASE_NAME
              value: berth
            - name: BERTH_LEASE_NAMESPACE
              value: "berth"
            - name: BERTH_IDENTITY
              valueFrom:
                fieldRef: {fieldPath: metadata.name}
            - name: QUARKUS_MANAGEMENT_HOST
              value: 0.0.0.0
            - name: BERTH_ADVERTISE_ADDRESS
              valueFrom:
                fieldRef: {fieldPath: status.podIP}
            - name: BERTH_EXTENDER_TLS_HOST
              value: 0.0.0.0
            - name: BERTH_EXTENDER_TLS_DIR
              value: /etc/berth/tls
            - name: BERTH_EXTENDER_TLS_SERVER_NAME
              value: berth-extender.berth.svc
            - name: BERTH_WEBHOOK_GATE
              value: "true"
            - name: BERTH_WEBHOOK_TLS_HOST
              value: 0.0.0.0
            - name: BERTH_WEBHOOK_TLS_PORT
              value: "10250"
            - name: BERTH_WEBHOOK_CONFIGURATION
              value: berth-webhook
            - name: BERTH_WEBHOOK_TLS_SERVER_NAME
              value: berth-webhook.berth.svc
          ports:
            - {name: metrics, containerPort: 9000}
            - {name: verbs, containerPort: 8443}
            - {name: webhook, containerPort: 10250}
          # Ten minutes to list a large cluster.
          startupProbe:
            httpGet: {path: /q/health/ready, port: 9000}
            periodSeconds: 2
            timeoutSeconds: 2
            failureThreshold: 300
          readinessProbe:
            httpGet: {path: /q/health/ready, port: 9000}
            periodSeconds: 3
            timeoutSeconds: 3
            failureThreshold: 2
          livenessProbe:
            httpGet: {path: /q/health/live, port: 9000}
            periodSeconds: 10
            timeoutSeconds: 5
            failureThreshold: 3
          resources:
            limits:
              memory: 1Gi
            requests:
              cpu: 500m
              memory: 1Gi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          terminationMessagePolicy: FallbackToLogsOnError
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
            - {name: tls, mountPath: /etc/berth/tls, readOnly: true}
          lifecycle:
            # Time for the Service to stop sending calls here.
            preStop:
              sleep: {seconds: 3}
      volumes:
        - name: tmp
          emptyDir: {sizeLimit: 64Mi}
        - name: tls
          secret:
            secretName: "berth-extender-tls"
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: berth-1
  namespace: "berth"
  labels:
    app.kubernetes.io/name: berth
    app.kubernetes.io/instance: "berth"
    app.kubernetes.io/version: "0.1.0"
spec:
  replicas: 1
  strategy:
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
  selector:
    matchLabels:
      app.kubernetes.io/name: berth
      app.kubernetes.io/instance: "berth"
      berth.dev/replica: "1"
  template:
    metadata:
      labels:
        app.kubernetes.io/instance: berth
        app.kubernetes.io/name: berth
        app.kubernetes.io/version: 0.1.0
        berth.dev/replica: "1"
      annotations:
        kubectl.kubernetes.io/default-container: berth
    spec:
      # The pod is born on its node, so it starts while kube-scheduler can schedule nothing.
      nodeName: "control-plane-2"
      # No scheduler has this name, so Berth never manages its own pods.
      schedulerName: berth-unmanaged
      # On a full node, the kubelet makes room for a critical pod only.
      priorityClassName: "system-cluster-critical"
      serviceAccountName: berth
      enableServiceLinks: false
      securityContext:
        runAsGroup: 65532
        runAsNonRoot: true
        runAsUser: 65532
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: berth
          image: "berth:0.1.0"
          imagePullPolicy: IfNotPresent
          args: [serve]
          env:
            - name: BERTH_SCHEDULER_NAMES
              value: "berth"
            - name: BERTH_EXCLUDED_NAMESPACES
              value: "kube-system"
            - name: BERTH_INSTALLATION
              value: berth
            - name: BERTH_LEADERSHIP
              value: elect
            - name: BERTH_LEASE_NAME
              value: berth
            - name: BERTH_LEASE_NAMESPACE
              value: "berth"
            - name: BERTH_IDENTITY
              valueFrom:
                fieldRef: {fieldPath: metadata.name}
            - name: QUARKUS_MANAGEMENT_HOST
              value: 0.0.0.0
            - name: BERTH_ADVERTISE_ADDRESS
              valueFrom:
                fieldRef: {fieldPath: status.podIP}
            - name: BERTH_EXTENDER_TLS_HOST
              value: 0.0.0.0
            - name: BERTH_EXTENDER_TLS_DIR
              value: /etc/berth/tls
            - name: BERTH_EXTENDER_TLS_SERVER_NAME
              value: berth-extender.berth.svc
            - name: BERTH_WEBHOOK_GATE
              value: "true"
            - name: BERTH_WEBHOOK_TLS_HOST
              value: 0.0.0.0
            - name: BERTH_WEBHOOK_TLS_PORT
              value: "10250"
            - name: BERTH_WEBHOOK_CONFIGURATION
              value: berth-webhook
            - name: BERTH_WEBHOOK_TLS_SERVER_NAME
              value: berth-webhook.berth.svc
          ports:
            - {name: metrics, containerPort: 9000}
            - {name: verbs, containerPort: 8443}
            - {name: webhook, containerPort: 10250}
          # Ten minutes to list a large cluster.
          startupProbe:
            httpGet: {path: /q/health/ready, port: 9000}
            periodSeconds: 2
            timeoutSeconds: 2
            failureThreshold: 300
          readinessProbe:
            httpGet: {path: /q/health/ready, port: 9000}
            periodSeconds: 3
            timeoutSeconds: 3
            failureThreshold: 2
          livenessProbe:
            httpGet: {path: /q/health/live, port: 9000}
            periodSeconds: 10
            timeoutSeconds: 5
            failureThreshold: 3
          resources:
            limits:
              memory: 1Gi
            requests:
              cpu: 500m
              memory: 1Gi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          terminationMessagePolicy: FallbackToLogsOnError
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
            - {name: tls, mountPath: /etc/berth/tls, readOnly: true}
          lifecycle:
            # Time for the Service to stop sending calls here.
            preStop:
              sleep: {seconds: 3}
      volumes:
        - name: tmp
          emptyDir: {sizeLimit: 64Mi}
        - name: tls
          secret:
            secretName: "berth-extender-tls"
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  name: berth-webhook
  labels:
    app.kubernetes.io/name: berth
    app.kubernetes.io/instance: "berth"
    app.kubernetes.io/version: "0.1.0"
  annotations:
    # AKS would otherwise rewrite the selectors, and the next upgrade would conflict with that.
    admissions.enforcer/disabled: "true"
webhooks:
  - name: named.pods.berth.dev
    admissionReviewVersions: [v1]
    sideEffects: NoneOnDryRun
    # Without the gate a pod only costs kube-scheduler more: filter still guards the limits.
    failurePolicy: Ignore
    timeoutSeconds: 3
    # Berth or cert-manager adds the caBundle.
    clientConfig:
      service: {name: berth-webhook, namespace: "berth", path: /webhook/pods, port: 443}
    rules:
      - {apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [CREATE]}
    namespaceSelector:
      matchExpressions:
      - key: kubernetes.io/metadata.name
        operator: NotIn
        values:
        - kube-system
        - berth
    matchConditions:
      - name: names-berth
        expression: '(object.spec.schedulerName in ["berth"])'
      # A new node's agents must not wait for a webhook that is down.
      - name: not-of-a-daemon-set
        expression: |-
          !(has(object.metadata.ownerReferences)
            && object.metadata.ownerReferences.exists(owner, owner.apiVersion == "apps/v1" && owner.kind == "DaemonSet"))
---
apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: FlowSchema
metadata:
  name: berth-lease
  labels:
    app.kubernetes.io/name: berth
    app.kubernetes.io/instance: "berth"
    app.kubernetes.io/version: "0.1.0"
spec:
  matchingPrecedence: 250
  priorityLevelConfiguration: {name: leader-election}
  distinguisherMethod: {type: ByUser}
  rules:
    - subjects:
        - kind: ServiceAccount
          serviceAccount: {name: berth, namespace: "berth"}
      resourceRules:
        - apiGroups: [coordination.k8s.io]
          resources: [leases]
          verbs: ["*"]
          namespaces: ["berth"]
---
apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: FlowSchema
metadata:
  name: berth
  labels:
    app.kubernetes.io/name: berth
    app.kubernetes.io/instance: "berth"
    app.kubernetes.io/version: "0.1.0"
spec:
  matchingPrecedence: 850
  priorityLevelConfiguration: {name: workload-high}
  # One tenant's binds do not wait behind another's.
  distinguisherMethod: {type: ByNamespace}
  rules:
    - subjects:
        - kind: ServiceAccount
          serviceAccount: {name: berth, namespace: "berth"}
      resourceRules:
        - apiGroups: ["*"]
          resources: ["*"]
          verbs: ["*"]
          namespaces: ["*"]
          clusterScope: true
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: berth-queue-deletion
  labels:
    app.kubernetes.io/name: berth
    app.kubernetes.io/instance: "berth"
    app.kubernetes.io/version: "0.1.0"
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - apiGroups: [berth.dev]
        apiVersions: [v1alpha1]
        resources: [queues]
        operations: [DELETE]
  validations:
    - expression: |-
        oldObject.?status.?boundPods.orValue(0) == 0
          || oldObject.metadata.?annotations[?"berth.dev/allow-deletion"].orValue("") == "true"
      messageExpression: |-
        "queue " + oldObject.metadata.name + " still has " + string(oldObject.status.boundPods)
          + " running pods: stop and drain it first, or annotate it with berth.dev/allow-deletion=true"
      reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: berth-webhook
  labels:
    app.kubernetes.io/name: berth
    app.kubernetes.io/instance: "berth"
    app.kubernetes.io/version: "0.1.0"
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - {apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [UPDATE]}
  matchConditions:
    - name: by-berth
      expression: request.userInfo.username == "system:serviceaccount:berth:berth"
  validations:
    - expression: |-
        (!has(oldObject.spec.nodeName) || oldObject.?status.?conditions.orValue([]).exists(it, it.type == "berth.dev/TimeLimitReached" && it.status == "True"))
          && object.spec.containers == oldObject.spec.containers
          && object.spec.?initContainers.orValue([]) == oldObject.spec.?initContainers.orValue([])
      message: Berth may patch a pod only to lift its gate, or to end it for its time
      reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: berth-webhook-bundle
  labels:
    app.kubernetes.io/name: berth
    app.kubernetes.io/instance: "berth"
    app.kubernetes.io/version: "0.1.0"
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - {apiGroups: [admissionregistration.k8s.io], apiVersions: [v1], resources: [mutatingwebhookconfigurations], operations: [UPDATE]}
  matchConditions:
    - name: by-berth
      expression: request.userInfo.username == "system:serviceaccount:berth:berth"
  validations:
    - expression: |-
        object.webhooks.map(hook, hook.name) == oldObject.webhooks.map(hook, hook.name)
          && object.webhooks.map(hook, hook.?rules) == oldObject.webhooks.map(hook, hook.?rules)
          && object.webhooks.map(hook, hook.?namespaceSelector) == oldObject.webhooks.map(hook, hook.?namespaceSelector)
          && object.webhooks.map(hook, hook.?objectSelector) == oldObject.webhooks.map(hook, hook.?objectSelector)
          && object.webhooks.map(hook, hook.?matchConditions) == oldObject.webhooks.map(hook, hook.?matchConditions)
          && object.webhooks.map(hook, hook.?matchPolicy) == oldObject.webhooks.map(hook, hook.?matchPolicy)
          && object.webhooks.map(hook, hook.?failurePolicy) == oldObject.webhooks.map(hook, hook.?failurePolicy)
          && object.webhooks.map(hook, hook.?reinvocationPolicy) == oldObject.webhooks.map(hook, hook.?reinvocationPolicy)
          && object.webhooks.map(hook, hook.?sideEffects) == oldObject.webhooks.map(hook, hook.?sideEffects)
          && object.webhooks.map(hook, hook.?timeoutSeconds) == oldObject.webhooks.map(hook, hook.?timeoutSeconds)
          && object.webhooks.map(hook, hook.?admissionReviewVersions) == oldObject.webhooks.map(hook, hook.?admissionReviewVersions)
          && object.webhooks.map(hook, hook.?clientConfig.?service) == oldObject.webhooks.map(hook, hook.?clientConfig.?service)
          && object.webhooks.map(hook, hook.?clientConfig.?url) == oldObject.webhooks.map(hook, hook.?clientConfig.?url)
      message: Berth may patch its webhook only to add a certificate
      reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: berth-queue-deletion
  labels:
    app.kubernetes.io/name: berth
    app.kubernetes.io/instance: "berth"
    app.kubernetes.io/version: "0.1.0"
spec:
  policyName: berth-queue-deletion
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: berth-webhook
  labels:
    app.kubernetes.io/name: berth
    app.kubernetes.io/instance: "berth"
    app.kubernetes.io/version: "0.1.0"
spec:
  policyName: berth-webhook
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: berth-webhook-bundle
  labels:
    app.kubernetes.io/name: berth
    app.kubernetes.io/instance: "berth"
    app.kubernetes.io/version: "0.1.0"
spec:
  policyName: berth-webhook-bundle
  validationActions: [Deny]
