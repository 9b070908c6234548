{{- if .Values.networkPolicy.enabled }}
# Egress stays open: a policy cannot name the API server in a way that holds on every cluster.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: {{ include "berth.fullname" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "berth.labels" . | nindent 4 }}
spec:
  podSelector:
    matchLabels: {{- include "berth.selectorLabels" . | nindent 6 }}
  policyTypes: [Ingress]
  ingress:
    - ports:
        - {protocol: TCP, port: 9000}
      {{- with .Values.networkPolicy.metricsFrom }}
      from: {{- toYaml . | nindent 8 }}
      {{- end }}
    {{- $peers := dict }}
    {{- if eq .Values.mode "attached" }}
    {{- $_ := set $peers "8443" .Values.networkPolicy.verbsFrom }}
    {{- end }}
    {{- if .Values.api.enabled }}
    {{- $_ := set $peers "8444" .Values.networkPolicy.apiFrom }}
    {{- end }}
    {{- if include "berth.hasWebhook" . }}
    {{- /* No peer names the API server on every cluster. */}}
    {{- $_ := set $peers (include "berth.webhookPort" .) list }}
    {{- end }}
    {{- range $port, $from := $peers }}
    - ports:
        - {protocol: TCP, port: {{ $port }}}
      {{- with $from }}
      from:
        # A standby forwards to the leader.
        - podSelector:
            matchLabels: {{- include "berth.selectorLabels" $ | nindent 14 }}
        {{- toYaml . | nindent 8 }}
      {{- end }}
    {{- end }}
{{- end }}
