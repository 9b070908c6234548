{{- $name := include "berth.fullname" . -}}
{{- $sideBySide := eq .Values.mode "side-by-side" -}}
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ $name }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "berth.labels" . | nindent 4 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ $name }}
  labels: {{- include "berth.labels" . | nindent 4 }}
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
  {{- if include "berth.isVolcano" . }}
  # The kind has no status subresource, so guards.yaml narrows this to the phase.
  - apiGroups: [scheduling.volcano.sh]
    resources: [podgroups]
    verbs: [patch]
  {{- end }}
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
  {{- if include "berth.deletesPods" . }}
  # For eviction.budgetDeadline. guards.yaml narrows this to pods that have had notice.
  - apiGroups: [""]
    resources: [pods]
    verbs: [delete]
  {{- end }}
  {{- if .Values.rbac.dryRunBindings }}
  - apiGroups: [""]
    resources: [pods/binding]
    verbs: [create]
  {{- end }}
  - apiGroups: [""]
    resources: [events]
    verbs: [create, patch]
  {{- if or .Values.rbac.patchNodes (dig "autoscaling" "preventScaleDown" false .Values.policy) }}
  - apiGroups: [""]
    resources: [nodes]
    verbs: [patch]
  {{- end }}
  # To lift gates, also those left by a webhook that is off by now. guards.yaml narrows these two.
  - apiGroups: [""]
    resources: [pods]
    verbs: [patch]
  {{- if include "berth.ownsCertificate" . }}
  - apiGroups: [admissionregistration.k8s.io]
    resources: [mutatingwebhookconfigurations]
    resourceNames: [{{ $name }}-webhook]
    verbs: [get, patch]
  {{- end }}
  {{- if .Values.api.enabled }}
  - apiGroups: [authentication.k8s.io]
    resources: [tokenreviews]
    verbs: [create]
  - apiGroups: [authorization.k8s.io]
    resources: [subjectaccessreviews]
    verbs: [create]
  {{- end }}
{{- $roles := dict $name $name }}
{{- if $sideBySide }}
{{- /* The cluster's own roles, since what kube-scheduler needs changes with its version. */}}
{{- $_ := set $roles (printf "%s-kube-scheduler" $name) "system:kube-scheduler" }}
{{- $_ := set $roles (printf "%s-volume-scheduler" $name) "system:volume-scheduler" }}
{{- end }}
{{- range $binding, $role := $roles }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ $binding }}
  labels: {{- include "berth.labels" $ | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: {{ quote $role }}}
subjects:
  - {kind: ServiceAccount, name: {{ $name }}, namespace: {{ quote $.Release.Namespace }}}
{{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: {{ $name }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "berth.labels" . | nindent 4 }}
rules:
  # RBAC cannot limit a create to one name.
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [create]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [{{ include "berth.leaseName" . }}]
    verbs: [get, {{ ternary "update" "patch" $sideBySide }}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: {{ $name }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "berth.labels" . | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ $name }}}
subjects:
  - {kind: ServiceAccount, name: {{ $name }}, namespace: {{ quote .Release.Namespace }}}
