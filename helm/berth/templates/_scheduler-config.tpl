{{/* Attached, kube-scheduler would score all nodes for the pods that are not Berth's. */}}
{{- define "berth.offersAllNodes" -}}
{{- if and (ne .Values.mode "attached") .Values.kubeScheduler.allNodes }}true{{ end }}
{{- end }}

{{- define "berth.schedulerConfig" -}}
{{- include "berth.refuseTakenNames" . -}}
{{- $attached := eq .Values.mode "attached" -}}
apiVersion: kubescheduler.config.k8s.io/v1
kind: KubeSchedulerConfiguration
clientConnection:
  {{- if $attached }}
  # With --config, kube-scheduler ignores its --kubeconfig.
  kubeconfig: /etc/kubernetes/scheduler.conf
  {{- else }}
  # Outside a pod, also set kubeconfig.
  {{- end }}
  qps: {{ int .Values.kubeScheduler.qps }}
  burst: {{ int .Values.kubeScheduler.burst }}
leaderElection:
  leaderElect: true
  {{- if not $attached }}
  # Not the Lease of the cluster's own scheduler.
  resourceName: {{ include "berth.leaseName" . }}
  resourceNamespace: {{ toYaml .Release.Namespace }}
  # With the defaults, a standby can take 24 s to replace a leader that has died.
  leaseDuration: 12s
  renewDeadline: 8s
  retryPeriod: 1s
  {{- end }}
{{- if include "berth.offersAllNodes" . }}
# Berth passes one of them, so none is scored. With this, set BERTH_EXTENDER_ALL_NODES=true.
percentageOfNodesToScore: 100
{{- end }}
profiles:
  {{- if and $attached (ne .Values.schedulerName "default-scheduler") }}
  - schedulerName: default-scheduler
  {{- end }}
  {{- range include "berth.schedulerNames" . | splitList "," }}
  - schedulerName: {{ toYaml . }}
  {{- end }}
extenders:
  {{- if $attached }}
  {{- $ip := .Values.attached.clusterIP }}
  - urlPrefix: https://{{ ternary (printf "[%s]" $ip) $ip (contains ":" $ip) }}:8443/extender
    enableHTTPS: true
    tlsConfig:
      serverName: {{ include "berth.serverName" . }}
      # Without caFile, kube-scheduler would accept any server.
      caFile: /etc/kubernetes/berth/ca.crt
      certFile: /etc/kubernetes/berth/tls.crt
      keyFile: /etc/kubernetes/berth/tls.key
  {{- else }}
  - urlPrefix: http://127.0.0.1:8080/extender
  {{- end }}
    filterVerb: filter
    prioritizeVerb: prioritize
    preemptVerb: preempt
    # One step of Berth's score is worth 10 x weight. The default plugins give 1,200 at most.
    weight: 200
    # Send node names, not whole nodes.
    nodeCacheCapable: true
    # While Berth is down pods wait, rather than start outside their queue's limits.
    ignorable: false
    httpTimeout: 5s
{{- end }}
