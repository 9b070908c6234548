{{- /* Not a finalizer: that would hold a Queue, and its CRD, for ever once Berth is uninstalled. */}}
{{- if .Values.deletionGuard.enabled }}
{{- $name := printf "%s-queue-deletion" (include "berth.fullname" .) }}
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: {{ $name }}
  labels: {{- include "berth.labels" . | nindent 4 }}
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
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: {{ $name }}
  labels: {{- include "berth.labels" . | nindent 4 }}
spec:
  policyName: {{ $name }}
  validationActions: [Deny]
{{- end }}
