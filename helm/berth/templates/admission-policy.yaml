{{- $policy := .Values.admissionPolicy }}
{{- if $policy.enabled }}
{{- if not (or $policy.namespaces $policy.namespaceSelector) }}
{{- fail "admissionPolicy.enabled needs admissionPolicy.namespaces or admissionPolicy.namespaceSelector" }}
{{- end }}
{{- $name := include "berth.fullname" . }}
{{- $exempt := append .Values.excludedNamespaces .Release.Namespace | uniq }}
{{- $selectors := include "berth.chosenNamespaces" (list . "admissionPolicy") | fromJson }}
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: {{ $name }}
  labels: {{- include "berth.labels" . | nindent 4 }}
spec:
  failurePolicy: Fail
  matchConstraints:
    namespaceSelector:
      matchExpressions:
        - {key: kubernetes.io/metadata.name, operator: NotIn, values: {{ toJson $exempt }}}
    resourceRules:
      # Neither field can be changed later.
      - apiGroups: [""]
        apiVersions: [v1]
        resources: [pods]
        operations: [CREATE]
  matchConditions:
    # Anyone can write an ownerReference, so it counts only from the controller.
    - name: not-of-a-daemon-set
      expression: |-
        !(request.userInfo.username in {{ toJson $policy.daemonSetControllers }}
          && has(object.metadata.ownerReferences)
          && object.metadata.ownerReferences.exists(owner, owner.apiVersion == "apps/v1" && owner.kind == "DaemonSet"))
    - name: not-a-kubelets-mirror-pod
      expression: '!("system:nodes" in request.userInfo.groups)'
  validations:
    - expression: object.spec.schedulerName in {{ include "berth.schedulerNames" . | splitList "," | toJson }}
      message: "pods of this namespace must set spec.schedulerName: {{ .Values.schedulerName }}"
      reason: Forbidden
    - expression: '!has(object.spec.nodeName) || object.spec.nodeName == ""'
      message: pods of this namespace may not set spec.nodeName; use a nodeSelector on kubernetes.io/hostname
      reason: Forbidden
{{- range $suffix, $selector := $selectors }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: {{ $name }}-{{ $suffix }}
  labels: {{- include "berth.labels" $ | nindent 4 }}
spec:
  policyName: {{ $name }}
  validationActions: {{ toJson $policy.validationActions }}
  matchResources:
    namespaceSelector: {{- toYaml $selector | nindent 6 }}
{{- end }}
{{- end }}
