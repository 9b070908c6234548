{{- if dig "flowSchemas" "enabled" true (toYaml .Values | fromYaml) }}
{{- $name := include "berth.fullname" . }}
{{- /* Side by side, kube-scheduler has Berth's account. The levels are those of the cluster's own scheduler. */}}
apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: FlowSchema
metadata:
  name: {{ $name }}-lease
  labels: {{- include "berth.labels" . | nindent 4 }}
spec:
  matchingPrecedence: 250
  priorityLevelConfiguration: {name: leader-election}
  distinguisherMethod: {type: ByUser}
  rules:
    - subjects:
        - kind: ServiceAccount
          serviceAccount: {name: {{ $name }}, namespace: {{ quote .Release.Namespace }}}
      resourceRules:
        - apiGroups: [coordination.k8s.io]
          resources: [leases]
          verbs: ["*"]
          namespaces: [{{ quote .Release.Namespace }}]
---
apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: FlowSchema
metadata:
  name: {{ $name }}
  labels: {{- include "berth.labels" . | nindent 4 }}
spec:
  matchingPrecedence: 850
  priorityLevelConfiguration: {name: workload-high}
  # One tenant's binds do not wait behind another's.
  distinguisherMethod: {type: ByNamespace}
  rules:
    - subjects:
        - kind: ServiceAccount
          serviceAccount: {name: {{ $name }}, namespace: {{ quote .Release.Namespace }}}
      resourceRules:
        - apiGroups: ["*"]
          resources: ["*"]
          verbs: ["*"]
          namespaces: ["*"]
          clusterScope: true
{{- end }}
