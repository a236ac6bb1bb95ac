# Has the Prometheus Operator scrape the DaemonSet's pods, with the token from their own Secret.
# This file has never met a cluster; see docs/install.md.
#
# Without the Operator, mount the Secret in Prometheus and add this scrape config:
#   - job_name: adit
#     authorization: {credentials_file: /etc/adit/api-token}
#     kubernetes_sd_configs:
#       - role: pod
#         selectors: [{role: pod, label: app.kubernetes.io/name=adit}]
#     relabel_configs:
#       - {source_labels: [__meta_kubernetes_pod_container_port_name], regex: api, action: keep}
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: adit
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: adit}
  podMetricsEndpoints:
    - port: api
      authorization:
        credentials: {name: adit, key: api-token}
