{{- if .Values.webhook.enabled }}
{{- $name := printf "%s-webhook" (include "berth.fullname" .) }}
{{- $host := printf "%s.%s.svc" $name .Release.Namespace }}
{{- $certManager := .Values.webhook.tls.certManager.enabled }}
{{- $exempt := dict "key" "kubernetes.io/metadata.name" "operator" "NotIn" "values" (append .Values.excludedNamespaces .Release.Namespace | uniq) }}
{{- $files := dict }}
apiVersion: v1
kind: Service
metadata:
  name: {{ $name }}
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "berth.labels" . | nindent 4 }}
    app.kubernetes.io/component: webhook
spec:
  # A standby answers as well as the leader.
  selector: {{- include "berth.selectorLabels" . | nindent 4 }}
  ports:
    - {name: https, port: 443, targetPort: 8445, appProtocol: https}
---
{{- if $certManager }}
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  name: {{ $name }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "berth.labels" . | nindent 4 }}
spec: {selfSigned: {}}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: {{ $name }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "berth.labels" . | nindent 4 }}
spec:
  commonName: {{ $name }}
  dnsNames: [{{ $host }}]
  secretName: {{ $name }}-tls
  duration: 8760h
  privateKey: {encoding: PKCS8, rotationPolicy: Never}
  issuerRef: {kind: Issuer, name: {{ $name }}}
{{- else }}
{{- /* An upgrade keeps the certificate, since the pods would see a new one only after a while. */}}
{{- $files = get (lookup "v1" "Secret" .Release.Namespace (printf "%s-tls" $name)) "data" }}
{{- if not $files }}
{{- $authority := genCA $name 3650 }}
{{- $certificate := genSignedCert $name nil (list $host) 3650 $authority }}
{{- $files = dict "ca.crt" (b64enc $authority.Cert) "tls.crt" (b64enc $certificate.Cert) "tls.key" (b64enc $certificate.Key) }}
{{- end }}
apiVersion: v1
kind: Secret
type: kubernetes.io/tls
metadata:
  name: {{ $name }}-tls
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "berth.labels" . | nindent 4 }}
data: {{- toYaml $files | nindent 2 }}
{{- end }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  name: {{ $name }}
  labels: {{- include "berth.labels" . | nindent 4 }}
  {{- if $certManager }}
  annotations:
    cert-manager.io/inject-ca-from: {{ .Release.Namespace }}/{{ $name }}
  {{- end }}
webhooks:
  {{- range $suffix, $selector := include "berth.chosenNamespaces" (list . "webhook") | fromJson }}
  - name: {{ $suffix }}.pods.berth.dev
    admissionReviewVersions: [v1]
    sideEffects: None
    # Without the gate a pod only costs kube-scheduler more: filter still guards the limits.
    failurePolicy: Ignore
    timeoutSeconds: {{ int $.Values.webhook.timeoutSeconds }}
    clientConfig:
      service: {name: {{ $name }}, namespace: {{ quote $.Release.Namespace }}, path: /webhook/pods, port: 443}
      {{- if not $certManager }}
      caBundle: {{ get $files "ca.crt" }}
      {{- end }}
    rules:
      - {apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [CREATE]}
    {{- $_ := set $selector "matchExpressions" (append ($selector.matchExpressions | default list) $exempt) }}
    namespaceSelector: {{- toYaml $selector | nindent 6 }}
    matchConditions:
      # A new node's agents must not wait for a webhook that is down.
      - name: not-of-a-daemon-set
        expression: |-
          !(has(object.metadata.ownerReferences)
            && object.metadata.ownerReferences.exists(owner, owner.apiVersion == "apps/v1" && owner.kind == "DaemonSet"))
  {{- end }}
{{- if .Values.webhook.gate }}
---
# RBAC cannot limit a patch to one field, and this right would also let Berth change any image.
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
      expression: request.userInfo.username == "system:serviceaccount:{{ .Release.Namespace }}:{{ include "berth.fullname" . }}"
  validations:
    - expression: |-
        !has(oldObject.spec.nodeName)
          && object.spec.containers == oldObject.spec.containers
          && object.spec.?initContainers.orValue([]) == oldObject.spec.?initContainers.orValue([])
      message: Berth may patch a pod only to lift its gate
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
{{- end }}
