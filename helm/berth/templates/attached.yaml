{{- if eq .Values.mode "attached" }}
{{- if not .Values.attached.nodeNames }}
{{- fail "mode=attached needs attached.nodeNames, the nodes to run Berth on: while Berth is down, kube-scheduler cannot schedule Berth's own pods" }}
{{- end }}
apiVersion: v1
kind: Service
metadata:
  name: {{ include "berth.fullname" . }}-extender
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "berth.labels" . | nindent 4 }}
    app.kubernetes.io/component: extender
spec:
  clusterIP: {{ .Values.attached.clusterIP | quote }}
  selector: {{- include "berth.selectorLabels" . | nindent 4 }}
  ports:
    - {name: verbs, port: 8443, targetPort: verbs}
{{- range $replica, $node := .Values.attached.nodeNames }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ include "berth.fullname" $ }}-{{ $replica }}
  namespace: {{ $.Release.Namespace | quote }}
  labels: {{- include "berth.labels" $ | nindent 4 }}
spec:
  replicas: 1
  strategy:
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
  selector:
    matchLabels:
      {{- include "berth.selectorLabels" $ | nindent 6 }}
      berth.dev/replica: {{ quote $replica }}
  template:
    metadata:
      labels:
        {{- include "berth.podLabels" $ | nindent 8 }}
        berth.dev/replica: {{ quote $replica }}
      annotations: {{- include "berth.podAnnotations" $ | nindent 8 }}
    spec:
      # The pod is born on its node, so it starts while kube-scheduler can schedule nothing.
      nodeName: {{ quote $node }}
      # No scheduler has this name, so Berth never manages its own pods.
      schedulerName: {{ $.Values.schedulerName }}-unmanaged
      # On a full node, the kubelet makes room for a critical pod only.
      priorityClassName: {{ $.Values.priorityClassName | default "system-cluster-critical" | quote }}
      serviceAccountName: {{ include "berth.fullname" $ }}
      {{- include "berth.podSettings" $ | nindent 6 }}
      containers:
        - {{ include "berth.container" $ | indent 10 | trim }}
          lifecycle:
            # Time for the Service to stop sending calls here.
            preStop:
              sleep: {seconds: 3}
      volumes:
        {{- include "berth.volumes" $ | nindent 8 }}
        - name: tls
          secret:
            secretName: {{ include "berth.tlsSecretName" $ | quote }}
{{- end }}
{{- end }}
