{{- if and .Values.webhook.enabled .Values.webhook.gate }}
{{- /* After an uninstall nobody would lift the gates that are left. The chart's own rights are gone by then. */}}
{{- $name := printf "%s-lift-gates" (include "berth.fullname" .) }}
{{- $hook := dict "helm.sh/hook" "post-delete" "helm.sh/hook-delete-policy" "before-hook-creation,hook-succeeded" }}
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ $name }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "berth.labels" . | nindent 4 }}
  annotations: {{- toYaml $hook | nindent 4 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ $name }}
  labels: {{- include "berth.labels" . | nindent 4 }}
  annotations: {{- toYaml $hook | nindent 4 }}
rules:
  - apiGroups: [""]
    resources: [pods]
    verbs: [list, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ $name }}
  labels: {{- include "berth.labels" . | nindent 4 }}
  annotations: {{- toYaml $hook | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: {{ $name }}}
subjects:
  - {kind: ServiceAccount, name: {{ $name }}, namespace: {{ quote .Release.Namespace }}}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: {{ $name }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "berth.labels" . | nindent 4 }}
  annotations:
    {{- toYaml $hook | nindent 4 }}
    helm.sh/hook-weight: "1"
spec:
  backoffLimit: 2
  # Inside helm's own timeout, so that an image that cannot be pulled ends in a clear failure.
  activeDeadlineSeconds: 240
  template:
    metadata:
      labels: {app.kubernetes.io/name: berth-lift-gates}
    spec:
      restartPolicy: Never
      serviceAccountName: {{ $name }}
      {{- include "berth.podSettings" . | nindent 6 }}
      {{- if eq .Values.mode "attached" }}
      # kube-scheduler may still be calling the Berth that has gone.
      nodeName: {{ first .Values.attached.nodeNames | quote }}
      {{- else }}
      nodeSelector: {{- toYaml (merge (dict "kubernetes.io/os" "linux") .Values.nodeSelector) | nindent 8 }}
      {{- end }}
      containers:
        - name: lift-gates
          image: {{ include "berth.image" (dict "image" .Values.image "defaultTag" .Chart.AppVersion) | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args: [lift-gates]
          resources:
            requests: {cpu: 100m, memory: 256Mi}
            limits: {memory: 512Mi}
          securityContext: {{- include "berth.containerSecurityContext" . | nindent 12 }}
          terminationMessagePolicy: FallbackToLogsOnError
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
      volumes:
        - name: tmp
          emptyDir: {sizeLimit: 64Mi}
{{- end }}
