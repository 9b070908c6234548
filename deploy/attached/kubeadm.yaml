# What to add to the cluster's ClusterConfiguration. See docs/reference/attached.md.
# Kubernetes 1.30 has v1beta3, where extraArgs is a map: {config: /etc/kubernetes/berth/config.yaml}.
apiVersion: kubeadm.k8s.io/v1beta4
kind: ClusterConfiguration
scheduler:
  extraArgs:
    - {name: config, value: /etc/kubernetes/berth/config.yaml}
  extraVolumes:
    - name: berth
      hostPath: /etc/kubernetes/berth
      mountPath: /etc/kubernetes/berth
      readOnly: true
      pathType: Directory
