{{- /* Helm never deletes these: losing one would end a guarantee, or turn Observe into Enforce. */}}
{{- with .Values.policy }}
---
apiVersion: berth.dev/v1alpha1
kind: SchedulingPolicy
metadata:
  name: default
  labels: {{- include "berth.labels" $ | nindent 4 }}
  annotations:
    helm.sh/resource-policy: keep
spec: {{- toYaml . | nindent 2 }}
{{- end }}
{{- range $name, $spec := .Values.queues }}
---
apiVersion: berth.dev/v1alpha1
kind: Queue
metadata:
  name: {{ quote $name }}
  labels: {{- include "berth.labels" $ | nindent 4 }}
  annotations:
    helm.sh/resource-policy: keep
spec: {{- toYaml $spec | nindent 2 }}
{{- end }}
{{- range $name, $spec := .Values.partitions }}
---
apiVersion: berth.dev/v1alpha1
kind: Partition
metadata:
  name: {{ quote $name }}
  labels: {{- include "berth.labels" $ | nindent 4 }}
  annotations:
    helm.sh/resource-policy: keep
spec: {{- toYaml $spec | nindent 2 }}
{{- end }}
