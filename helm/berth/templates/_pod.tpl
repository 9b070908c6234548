{{/* What the pods of both modes have in common. */}}

{{- define "berth.podAnnotations" -}}
{{- toYaml (merge (dict "kubectl.kubernetes.io/default-container" "berth") .Values.podAnnotations) -}}
{{- end }}

{{- define "berth.podLabels" -}}
{{- toYaml (merge (include "berth.labels" . | fromYaml) .Values.podLabels) -}}
{{- end }}

{{- define "berth.podSettings" -}}
{{- /* A Service's variables would start with BERTH_, as the settings do. */ -}}
enableServiceLinks: false
{{- range $field := list "imagePullSecrets" "tolerations" }}
{{- with get $.Values $field }}
{{ $field }}: {{- toYaml . | nindent 2 }}
{{- end }}
{{- end }}
securityContext: {{- toYaml .Values.podSecurityContext | nindent 2 }}
{{- end }}

{{- define "berth.containerSecurityContext" -}}
allowPrivilegeEscalation: false
readOnlyRootFilesystem: true
capabilities:
  drop: [ALL]
{{- end }}

{{- define "berth.container" -}}
{{- $attached := eq .Values.mode "attached" -}}
name: berth
image: {{ include "berth.image" (dict "image" .Values.image "defaultTag" .Chart.AppVersion) | quote }}
imagePullPolicy: {{ .Values.image.pullPolicy }}
args: [serve]
env:
  - name: BERTH_SCHEDULER_NAMES
    value: {{ include "berth.schedulerNames" . | quote }}
  - name: BERTH_EXCLUDED_NAMESPACES
    value: {{ join "," .Values.excludedNamespaces | quote }}
  {{- if include "berth.offersAllNodes" . }}
  - name: BERTH_EXTENDER_ALL_NODES
    value: "true"
  {{- end }}
  - name: BERTH_INSTALLATION
    value: {{ include "berth.fullname" . }}
  - name: BERTH_LEADERSHIP
    value: {{ ternary "elect" "follow" $attached }}
  - name: BERTH_LEASE_NAME
    value: {{ include "berth.leaseName" . }}
  - name: BERTH_LEASE_NAMESPACE
    value: {{ .Release.Namespace | quote }}
  - name: BERTH_IDENTITY
    valueFrom:
      fieldRef: {fieldPath: metadata.name}
  - name: QUARKUS_MANAGEMENT_HOST
    value: 0.0.0.0
  {{- if $attached }}
  - name: BERTH_ADVERTISE_ADDRESS
    valueFrom:
      fieldRef: {fieldPath: status.podIP}
  - name: BERTH_EXTENDER_TLS_HOST
    value: 0.0.0.0
  - name: BERTH_EXTENDER_TLS_DIR
    value: /etc/berth/tls
  - name: BERTH_EXTENDER_TLS_SERVER_NAME
    value: {{ include "berth.serverName" . }}
  {{- end }}
  {{- if .Values.api.enabled }}
  - name: BERTH_API_TLS_HOST
    value: 0.0.0.0
  - name: BERTH_API_TLS_DIR
    value: /etc/berth/api-tls
  {{- end }}
  - name: BERTH_WEBHOOK_GATE
    value: {{ and .Values.webhook.enabled .Values.webhook.gate | quote }}
  {{- if include "berth.hasWebhook" . }}
  - name: BERTH_WEBHOOK_TLS_HOST
    value: 0.0.0.0
  - name: BERTH_WEBHOOK_TLS_PORT
    value: {{ include "berth.webhookPort" . | quote }}
  {{- if .Values.webhook.tls.certManager.enabled }}
  - name: BERTH_WEBHOOK_TLS_DIR
    value: /etc/berth/webhook-tls
  {{- end }}
  {{- end }}
  {{- if include "berth.ownsCertificate" . }}
  - name: BERTH_WEBHOOK_CONFIGURATION
    value: {{ include "berth.fullname" . }}-webhook
  - name: BERTH_WEBHOOK_TLS_SERVER_NAME
    value: {{ include "berth.fullname" . }}-webhook.{{ .Release.Namespace }}.svc
  {{- end }}
  {{- with .Values.extraEnv }}
  {{- toYaml . | nindent 2 }}
  {{- end }}
ports:
  - {name: metrics, containerPort: 9000}
  {{- if $attached }}
  - {name: verbs, containerPort: 8443}
  {{- end }}
  {{- if .Values.api.enabled }}
  - {name: api, containerPort: 8444}
  {{- end }}
  {{- if include "berth.hasWebhook" . }}
  - {name: webhook, containerPort: {{ include "berth.webhookPort" . }}}
  {{- end }}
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
resources: {{- toYaml .Values.resources | nindent 2 }}
securityContext: {{- include "berth.containerSecurityContext" . | nindent 2 }}
terminationMessagePolicy: FallbackToLogsOnError
volumeMounts:
  - {name: tmp, mountPath: /tmp}
  {{- if $attached }}
  - {name: tls, mountPath: /etc/berth/tls, readOnly: true}
  {{- end }}
  {{- if .Values.api.enabled }}
  - {name: api-tls, mountPath: /etc/berth/api-tls, readOnly: true}
  {{- end }}
  {{- if and (include "berth.hasWebhook" .) .Values.webhook.tls.certManager.enabled }}
  - {name: webhook-tls, mountPath: /etc/berth/webhook-tls, readOnly: true}
  {{- end }}
{{- end }}

{{- define "berth.volumes" -}}
- name: tmp
  emptyDir: {sizeLimit: 64Mi}
{{- if .Values.api.enabled }}
- name: api-tls
  secret:
    secretName: {{ include "berth.apiSecretName" . | quote }}
{{- end }}
{{- if and (include "berth.hasWebhook" .) .Values.webhook.tls.certManager.enabled }}
- name: webhook-tls
  secret:
    secretName: {{ include "berth.fullname" . }}-webhook-tls
{{- end }}
{{- end }}
