# Generated from helm/berth by deploy/generate. See docs/reference/installation.md.
---
# GKE keeps system-cluster-critical to namespaces that have a quota for it.
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata:
  name: berth-scheduler
  labels:
    app.kubernetes.io/name: berth
    app.kubernetes.io/instance: "berth"
    app.kubernetes.io/version: "0.1.0"
value: 1000000000
description: For Berth's own pods, so that no workload preempts its scheduler.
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
      # Outside a pod, also set kubeconfig.
      qps: 500
      burst: 1000
    leaderElection:
      leaderElect: true
      # Not the Lease of the cluster's own scheduler.
      resourceName: berth-scheduler
      resourceNamespace: berth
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
kind: ClusterRoleBinding
metadata:
  name: berth-kube-scheduler
  labels:
    app.kubernetes.io/name: berth
    app.kubernetes.io/instance: "berth"
    app.kubernetes.io/version: "0.1.0"
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "system:kube-scheduler"}
subjects:
  - {kind: ServiceAccount, name: berth, namespace: "berth"}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: berth-volume-scheduler
  labels:
    app.kubernetes.io/name: berth
    app.kubernetes.io/instance: "berth"
    app.kubernetes.io/version: "0.1.0"
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "system:volume-scheduler"}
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
    resourceNames: [berth-scheduler]
    verbs: [get, update]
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
  name: berth
  namespace: "berth"
  labels:
    app.kubernetes.io/name: berth
    app.kubernetes.io/instance: "berth"
    app.kubernetes.io/version: "0.1.0"
spec:
  replicas: 2
  strategy:
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
  selector:
    matchLabels:
      app.kubernetes.io/name: berth
      app.kubernetes.io/instance: "berth"
  template:
    metadata:
      labels:
        app.kubernetes.io/instance: berth
        app.kubernetes.io/name: berth
        app.kubernetes.io/version: 0.1.0
      annotations:
        # kube-scheduler reads its configuration once.
        checksum/scheduler-config: "05dfe708abead198716f0cf7657a87c3428493fb78346e9fbfe66b86811d4b0b"
        kubectl.kubernetes.io/default-container: berth
    spec:
      schedulerName: default-scheduler
      priorityClassName: "berth-scheduler"
      serviceAccountName: berth
      enableServiceLinks: false
      securityContext:
        runAsGroup: 65532
        runAsNonRoot: true
        runAsUser: 65532
        seccompProfile:
          type: RuntimeDefault
      nodeSelector:
        kubernetes.io/os: linux
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: DoNotSchedule
          maxSkew: 1
          nodeTaintsPolicy: Honor
          matchLabelKeys: [pod-template-hash]
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: berth
              app.kubernetes.io/instance: "berth"
        - topologyKey: topology.kubernetes.io/zone
          whenUnsatisfiable: ScheduleAnyway
          maxSkew: 1
          nodeTaintsPolicy: Honor
          matchLabelKeys: [pod-template-hash]
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: berth
              app.kubernetes.io/instance: "berth"
      # As a sidecar, Berth is ready before kube-scheduler starts, and stops after it.
      initContainers:
        - name: berth
          image: "berth:0.1.0"
          imagePullPolicy: IfNotPresent
          args: [serve]
          env:
            - name: BERTH_SCHEDULER_NAMES
              value: "berth"
            - name: BERTH_EXCLUDED_NAMESPACES
              value: "kube-system"
            - name: BERTH_EXTENDER_ALL_NODES
              value: "true"
            - name: BERTH_INSTALLATION
              value: berth
            - name: BERTH_LEADERSHIP
              value: follow
            - name: BERTH_LEASE_NAME
              value: berth-scheduler
            - name: BERTH_LEASE_NAMESPACE
              value: "berth"
            - name: BERTH_IDENTITY
              valueFrom:
                fieldRef: {fieldPath: metadata.name}
            - name: QUARKUS_MANAGEMENT_HOST
              value: 0.0.0.0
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
          restartPolicy: Always
      containers:
        - name: kube-scheduler
          image: "registry.k8s.io/kube-scheduler:v1.34.3"
          imagePullPolicy: IfNotPresent
          command: [kube-scheduler]
          args:
            - --config=/etc/kube-scheduler/config.yaml
            # The lookup would need a role in kube-system, and only serves client certificates.
            - --authentication-skip-lookup=true
          # Berth writes its records while this kube-scheduler still holds the Lease.
          lifecycle:
            preStop:
              httpGet: {path: /q/flush, port: 9000}
          readinessProbe:
            httpGet: {path: /healthz, port: 10259, scheme: HTTPS}
            timeoutSeconds: 5
          livenessProbe:
            # Berth's port: beside a dead or stuck Berth, kube-scheduler is stopped, and so hands
            # its Lease to another pod.
            httpGet: {path: /q/health/ready, port: 9000}
            periodSeconds: 3
            timeoutSeconds: 3
            terminationGracePeriodSeconds: 5
            failureThreshold: 3
          resources:
            limits:
              memory: 2Gi
            requests:
              cpu: 200m
              memory: 256Mi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          terminationMessagePolicy: FallbackToLogsOnError
          volumeMounts:
            - {name: scheduler-config, mountPath: /etc/kube-scheduler, readOnly: true}
      volumes:
        - name: tmp
          emptyDir: {sizeLimit: 64Mi}
        - name: scheduler-config
          configMap:
            name: berth-scheduler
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
