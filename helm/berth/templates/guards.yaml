{{- /* RBAC cannot limit a patch to one field, so these policies do. */}}
{{- $name := printf "%s-webhook" (include "berth.fullname" .) }}
{{- $policies := list $name }}
{{- $outOfTime := `oldObject.?status.?conditions.orValue([]).exists(it, it.type == "berth.dev/TimeLimitReached" && it.status == "True")` }}
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: {{ $name }}
  labels: {{- include "berth.labels" . | nindent 4 }}
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - {apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [UPDATE]}
  matchConditions:
    - name: by-berth
      expression: request.userInfo.username == "{{ include "berth.user" . }}"
  validations:
    - expression: |-
        (!has(oldObject.spec.nodeName) || {{ $outOfTime }})
          && object.spec.containers == oldObject.spec.containers
          && object.spec.?initContainers.orValue([]) == oldObject.spec.?initContainers.orValue([])
      message: Berth may patch a pod only to lift its gate, or to end it for its time
      reason: Forbidden
{{- if include "berth.ownsCertificate" . }}
{{- $policies = append $policies (printf "%s-bundle" $name) }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: {{ $name }}-bundle
  labels: {{- include "berth.labels" . | nindent 4 }}
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - {apiGroups: [admissionregistration.k8s.io], apiVersions: [v1], resources: [mutatingwebhookconfigurations], operations: [UPDATE]}
  matchConditions:
    - name: by-berth
      expression: request.userInfo.username == "{{ include "berth.user" . }}"
  validations:
    - expression: |-
        object.webhooks.map(hook, hook.name) == oldObject.webhooks.map(hook, hook.name)
          {{- range list "rules" "namespaceSelector" "objectSelector" "matchConditions" "matchPolicy" "failurePolicy" "reinvocationPolicy" "sideEffects" "timeoutSeconds" "admissionReviewVersions" "clientConfig.?service" "clientConfig.?url" }}
          && object.webhooks.map(hook, hook.?{{ . }}) == oldObject.webhooks.map(hook, hook.?{{ . }})
          {{- end }}
      message: Berth may patch its webhook only to add a certificate
      reason: Forbidden
{{- end }}
{{- if include "berth.isVolcano" . }}
{{- $phases := printf "%s-pod-groups" (include "berth.fullname" .) }}
{{- $policies = append $policies $phases }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: {{ $phases }}
  labels: {{- include "berth.labels" . | nindent 4 }}
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - {apiGroups: [scheduling.volcano.sh], apiVersions: ["*"], resources: [podgroups], operations: [UPDATE]}
  matchConditions:
    - name: by-berth
      expression: request.userInfo.username == "{{ include "berth.user" . }}"
  validations:
    - expression: |-
        object.?status.?phase.orValue("") == "Inqueue"
          && oldObject.?status.?phase.orValue("") in ["", "Pending"]
          {{- range list "spec" "metadata.?labels" "metadata.?annotations" "metadata.?ownerReferences" "metadata.?finalizers" }}
          && object.?{{ . }} == oldObject.?{{ . }}
          {{- end }}
      message: Berth may patch a PodGroup only to move it from Pending to Inqueue
      reason: Forbidden
{{- end }}
{{- if include "berth.deletesPods" . }}
{{- $deletions := printf "%s-pod-deletions" (include "berth.fullname" .) }}
{{- $policies = append $policies $deletions }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: {{ $deletions }}
  labels: {{- include "berth.labels" . | nindent 4 }}
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - {apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [DELETE]}
  matchConditions:
    - name: by-berth
      expression: request.userInfo.username == "{{ include "berth.user" . }}"
  validations:
    - expression: |-
        request.?dryRun.orValue(false)
          || oldObject.?status.?conditions.orValue([]).exists(it, it.type == "berth.dev/EvictionNotice")
          || {{ $outOfTime }}
      message: Berth may delete only a pod that has its notice of eviction, or is out of time
      reason: Forbidden
{{- end }}
{{- range $policies }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: {{ . }}
  labels: {{- include "berth.labels" $ | nindent 4 }}
spec:
  policyName: {{ . }}
  validationActions: [Deny]
{{- end }}
