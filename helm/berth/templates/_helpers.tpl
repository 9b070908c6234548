{{/* The stem of every object's name. Short enough for the longest suffix to fit in 63 characters. */}}
{{- define "berth.fullname" -}}
{{- ternary .Release.Name (printf "%s-berth" .Release.Name) (contains "berth" .Release.Name) | trunc 40 | trimSuffix "-" -}}
{{- end }}

{{- define "berth.selectorLabels" -}}
app.kubernetes.io/name: berth
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "berth.labels" -}}
{{ include "berth.selectorLabels" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end }}

{{/* Takes an image's values, and the tag to use if they give none. */}}
{{- define "berth.image" -}}
{{- if .image.digest -}}
{{ .image.repository }}@{{ .image.digest }}
{{- else -}}
{{ .image.repository }}:{{ .image.tag | default .defaultTag }}
{{- end -}}
{{- end }}

{{/* Upstream has no image for a vendor's version, such as v1.31.2-eks-7f9249a or v1.31.2+k3s1. */}}
{{- define "berth.kubeSchedulerImage" -}}
{{- $cluster := semver .Capabilities.KubeVersion.Version -}}
{{- $tag := printf "v%d.%d.%d" $cluster.Major $cluster.Minor $cluster.Patch -}}
{{- include "berth.image" (dict "image" .Values.kubeScheduler.image "defaultTag" $tag) -}}
{{- end }}

{{/* Side by side it is kube-scheduler's Lease, which Berth follows. Attached it is Berth's own. */}}
{{- define "berth.leaseName" -}}
{{ include "berth.fullname" . }}{{ if eq .Values.mode "side-by-side" }}-scheduler{{ end }}
{{- end }}

{{/* The name in Berth's certificate. */}}
{{- define "berth.serverName" -}}
{{ include "berth.fullname" . }}-extender.{{ .Release.Namespace }}.svc
{{- end }}

{{- define "berth.tlsSecretName" -}}
{{ .Values.attached.tls.secretName | default (printf "%s-extender-tls" (include "berth.fullname" .)) }}
{{- end }}

{{- define "berth.apiSecretName" -}}
{{ .Values.api.tls.secretName | default (printf "%s-api-tls" (include "berth.fullname" .)) }}
{{- end }}

{{/* Takes the root and a key of the values. Gives, as JSON, a selector for each way to be chosen. */}}
{{- define "berth.chosenNamespaces" -}}
{{- $root := first . }}
{{- $key := last . }}
{{- $choice := get $root.Values $key }}
{{- $selectors := dict }}
{{- with $choice.namespaces }}
{{- range . }}
{{- if has . (append $root.Values.excludedNamespaces $root.Release.Namespace) }}
{{- fail (printf "%s.namespaces lists %s, which is Berth's own namespace or one of excludedNamespaces" $key .) }}
{{- end }}
{{- end }}
{{- $listed := dict "key" "kubernetes.io/metadata.name" "operator" "In" "values" . }}
{{- $_ := set $selectors "listed" (dict "matchExpressions" (list $listed)) }}
{{- end }}
{{- with $choice.namespaceSelector }}
{{- $_ := set $selectors "selected" . }}
{{- end }}
{{- toJson $selectors }}
{{- end }}

{{/* All that Berth answers to, separated by commas. */}}
{{- define "berth.schedulerNames" -}}
{{- prepend (.Values.extraSchedulerNames | default list) .Values.schedulerName | uniq | join "," -}}
{{- end }}

{{/* Not empty if Berth stands in for Volcano, and so sets the phase of PodGroups. */}}
{{- define "berth.isVolcano" -}}
{{- if has "volcano" (include "berth.schedulerNames" . | splitList ",") }}true{{ end }}
{{- end }}

{{/* Two schedulers of one name would race for its pods. Without a cluster, lookup finds nothing. */}}
{{- define "berth.refuseTakenNames" -}}
{{- with .Values.extraSchedulerNames }}
{{- $deployments := (lookup "apps/v1" "Deployment" "" "").items | default list }}
{{- range $name := . }}
{{- if eq $name "default-scheduler" }}
{{- fail "extraSchedulerNames cannot list default-scheduler: use webhook.namespaces, or schedulerName with mode=attached" }}
{{- end }}
{{- $usual := printf "%s-scheduler" (trimSuffix "-scheduler" $name) }}
{{- range $deployments }}
{{- if and (gt (int .spec.replicas) 0) (has $usual (list .metadata.name (dig "labels" "app" "" .metadata))) }}
{{- fail (printf "extraSchedulerNames lists %s, but that scheduler is installed as Deployment %s/%s: remove it or scale it to 0" $name .metadata.namespace .metadata.name) }}
{{- end }}
{{- end }}
{{- end }}
{{- end }}
{{- end }}

{{/* Not empty if the webhook has anything to do. */}}
{{- define "berth.hasWebhook" -}}
{{- with .Values.webhook }}
{{- if and .enabled (or .gate .namespaces .namespaceSelector) }}true{{ end }}
{{- end }}
{{- end }}

{{/* Not empty if Berth makes the webhook's certificate itself. */}}
{{- define "berth.ownsCertificate" -}}
{{- if not .Values.webhook.tls.certManager.enabled }}{{ include "berth.hasWebhook" . }}{{ end }}
{{- end }}

{{/* An upgrade with --reuse-values has none of the newer defaults. */}}
{{- define "berth.webhookPort" -}}
{{ .Values.webhook.port | default 10250 | int }}
{{- end }}

{{- define "berth.user" -}}
system:serviceaccount:{{ .Release.Namespace }}:{{ include "berth.fullname" . }}
{{- end }}

{{/* Side by side, Berth shares an account with its kube-scheduler, which may delete pods already. */}}
{{- define "berth.deletesPods" -}}
{{- $wanted := .Values.rbac.deletePods }}
{{- range append (values .Values.queues) .Values.policy }}
{{- if or (dig "eviction" "budgetDeadline" "" (. | default dict)) (dig "limits" "maxRuntime" "" (. | default dict)) }}{{ $wanted = true }}{{ end }}
{{- end }}
{{- if and $wanted (eq .Values.mode "attached") }}true{{ end }}
{{- end }}
