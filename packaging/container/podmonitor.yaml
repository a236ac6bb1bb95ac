# Has the Prometheus Operator scrape the DaemonSet's pods, with the token from their own Secret.
# This file has never met a cluster; see docs/install.md.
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
