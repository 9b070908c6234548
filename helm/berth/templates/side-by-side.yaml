{{- if eq .Values.mode "side-by-side" }}
{{- if eq .Values.schedulerName "default-scheduler" }}
{{- fail "schedulerName can be default-scheduler only with mode=attached: side by side, two schedulers would bind the same pods" }}
{{- end }}
{{- if not .Values.priorityClassName }}
# GKE keeps system-cluster-critical to namespaces that have a quota for it.
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata:
  name: {{ include "berth.fullname" . }}-scheduler
  labels: {{- include "berth.labels" . | nindent 4 }}
value: 1000000000
description: For Berth's own pods, so that no workload preempts its scheduler.
---
{{- end }}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ include "berth.fullname" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "berth.labels" . | nindent 4 }}
spec:
  replicas: {{ int .Values.replicas }}
  strategy:
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
  selector:
    matchLabels: {{- include "berth.selectorLabels" . | nindent 6 }}
  template:
    metadata:
      labels: {{- include "berth.podLabels" . | nindent 8 }}
      annotations:
        # kube-scheduler reads its configuration once.
        checksum/scheduler-config: {{ include "berth.schedulerConfig" . | sha256sum | quote }}
        {{- include "berth.podAnnotations" . | nindent 8 }}
    spec:
      schedulerName: default-scheduler
      priorityClassName: {{ .Values.priorityClassName | default (printf "%s-scheduler" (include "berth.fullname" .)) | quote }}
      serviceAccountName: {{ include "berth.fullname" . }}
      {{- include "berth.podSettings" . | nindent 6 }}
      nodeSelector: {{- toYaml (merge (dict "kubernetes.io/os" "linux") .Values.nodeSelector) | nindent 8 }}
      {{- with .Values.affinity }}
      affinity: {{- toYaml . | nindent 8 }}
      {{- end }}
      topologySpreadConstraints:
        {{- range $key, $otherwise := dict "kubernetes.io/hostname" "DoNotSchedule" "topology.kubernetes.io/zone" "ScheduleAnyway" }}
        - topologyKey: {{ $key }}
          whenUnsatisfiable: {{ $otherwise }}
          maxSkew: 1
          nodeTaintsPolicy: Honor
          matchLabelKeys: [pod-template-hash]
          labelSelector:
            matchLabels: {{- include "berth.selectorLabels" $ | nindent 14 }}
        {{- end }}
      # As a sidecar, Berth is ready before kube-scheduler starts, and stops after it.
      initContainers:
        - {{ include "berth.container" . | indent 10 | trim }}
          restartPolicy: Always
      containers:
        - name: kube-scheduler
          image: {{ include "berth.kubeSchedulerImage" . | quote }}
          imagePullPolicy: {{ .Values.kubeScheduler.image.pullPolicy }}
          command: [kube-scheduler]
          args:
            - --config=/etc/kube-scheduler/config.yaml
            # The lookup would need a role in kube-system, and only serves client certificates.
            - --authentication-skip-lookup=true
            {{- range .Values.kubeScheduler.extraArgs }}
            - {{ quote . }}
            {{- end }}
          # Berth writes its records while this kube-scheduler still holds the Lease.
          lifecycle:
            preStop:
              httpGet: {path: /q/flush, port: 9000}
          readinessProbe:
            httpGet: {path: /healthz, port: 10259, scheme: HTTPS}
            timeoutSeconds: 5
          livenessProbe:
            {{- if gt (int .Values.replicas) 1 }}
            # Berth's port: beside a dead or stuck Berth, kube-scheduler is stopped, and so hands
            # its Lease to another pod.
            httpGet: {path: /q/health/ready, port: 9000}
            periodSeconds: 3
            timeoutSeconds: 3
            terminationGracePeriodSeconds: 5
            {{- else }}
            httpGet: {path: /healthz, port: 10259, scheme: HTTPS}
            initialDelaySeconds: 15
            timeoutSeconds: 5
            {{- end }}
            failureThreshold: 3
          resources: {{- toYaml .Values.kubeScheduler.resources | nindent 12 }}
          securityContext: {{- include "berth.containerSecurityContext" . | nindent 12 }}
          terminationMessagePolicy: FallbackToLogsOnError
          volumeMounts:
            - {name: scheduler-config, mountPath: /etc/kube-scheduler, readOnly: true}
      volumes:
        {{- include "berth.volumes" . | nindent 8 }}
        - name: scheduler-config
          configMap:
            name: {{ include "berth.fullname" . }}-scheduler
{{- end }}
