{{- if include "berth.hasWebhook" . }}
{{- $name := printf "%s-webhook" (include "berth.fullname" .) }}
{{- $certManager := .Values.webhook.tls.certManager.enabled }}
{{- $exempt := dict "key" "kubernetes.io/metadata.name" "operator" "NotIn" "values" (append .Values.excludedNamespaces .Release.Namespace | uniq) }}
{{- $chosen := include "berth.chosenNamespaces" (list . "webhook") | fromJson }}
{{- /* The first sees the pods that name Berth, so that a pod that the others rename is seen once. */}}
{{- $webhooks := concat (ternary (list "named") list .Values.webhook.gate) (keys $chosen | sortAlpha) }}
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
    - {name: https, port: 443, targetPort: {{ include "berth.webhookPort" . }}, appProtocol: https}
{{- if $certManager }}
---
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
  dnsNames: [{{ $name }}.{{ .Release.Namespace }}.svc]
  secretName: {{ $name }}-tls
  duration: 8760h
  privateKey: {encoding: PKCS8, rotationPolicy: Never}
  issuerRef: {kind: Issuer, name: {{ $name }}}
{{- end }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  name: {{ $name }}
  labels: {{- include "berth.labels" . | nindent 4 }}
  annotations:
    # AKS would otherwise rewrite the selectors, and the next upgrade would conflict with that.
    admissions.enforcer/disabled: "true"
    {{- if $certManager }}
    cert-manager.io/inject-ca-from: {{ .Release.Namespace }}/{{ $name }}
    {{- end }}
webhooks:
  {{- range $suffix := $webhooks }}
  {{- $selector := get $chosen $suffix | default dict }}
  - name: {{ $suffix }}.pods.berth.dev
    admissionReviewVersions: [v1]
    sideEffects: NoneOnDryRun
    # Without the gate a pod only costs kube-scheduler more: filter still guards the limits.
    failurePolicy: Ignore
    timeoutSeconds: {{ int $.Values.webhook.timeoutSeconds }}
    # Berth or cert-manager adds the caBundle.
    clientConfig:
      service: {name: {{ $name }}, namespace: {{ quote $.Release.Namespace }}, path: /webhook/pods, port: 443}
    rules:
      - {apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [CREATE]}
    {{- $_ := set $selector "matchExpressions" (append ($selector.matchExpressions | default list) $exempt) }}
    namespaceSelector: {{- toYaml $selector | nindent 6 }}
    matchConditions:
      - name: {{ ternary "names-berth" "does-not-name-berth" (eq $suffix "named") }}
        expression: '{{ ternary "" "!" (eq $suffix "named") }}(object.spec.schedulerName in {{ include "berth.schedulerNames" $ | splitList "," | toJson }})'
      # A new node's agents must not wait for a webhook that is down.
      - name: not-of-a-daemon-set
        expression: |-
          !(has(object.metadata.ownerReferences)
            && object.metadata.ownerReferences.exists(owner, owner.apiVersion == "apps/v1" && owner.kind == "DaemonSet"))
  {{- end }}
{{- end }}
