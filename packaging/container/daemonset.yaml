# One adit on every node that has an NVIDIA card. This file has never met a cluster; see
# docs/install.md. The pools, the wallet and the API's token come from a Secret:
#   kubectl create secret generic adit --from-file=adit.json --from-file=api-token
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: adit
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: adit}
  template:
    metadata:
      labels: {app.kubernetes.io/name: adit}
    spec:
      nodeSelector: {nvidia.com/gpu.present: "true"}
      tolerations:
        - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
      automountServiceAccountToken: false
      terminationGracePeriodSeconds: 30  # adit goes on offering a found block for up to 10 s
      securityContext:
        runAsNonRoot: true
        fsGroup: 65534
        seccompProfile: {type: RuntimeDefault}
      initContainers:
        # Kubernetes makes the node's folder as root's, and adit is not root.
        - name: own-state
          image: &image registry.example/adit:latest  # replace with the one that you pushed
          command: [install, -d, -m, "700", -o, "65534", -g, "65534", /var/lib/adit]
          securityContext:
            runAsNonRoot: false
            runAsUser: 0
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL], add: [CHOWN, FOWNER]}
          volumeMounts:
            - {name: state, mountPath: /var/lib/adit}
      containers:
        - name: adit
          image: *image
          args:
            - --config=/etc/adit/adit.json
            - --worker=$(NODE_NAME)
            - --watchdog=exit
            - --api=0.0.0.0:4067
            - --api-token-file=/etc/adit/api-token
          env:
            - {name: STATE_DIRECTORY, value: /var/lib/adit}
            - name: NODE_NAME
              valueFrom:
                fieldRef: {fieldPath: spec.nodeName}
          ports:
            - {name: api, containerPort: 4067}
          # /healthz needs no token. It also fails while no pool answers, which is no reason for
          # a restart.
          readinessProbe:
            httpGet: {path: /healthz, port: api}
          resources:
            requests: {cpu: 100m, memory: 512Mi}
            limits: {nvidia.com/gpu: 1}  # the number of cards in a node
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: config, mountPath: /etc/adit, readOnly: true}
            - {name: state, mountPath: /var/lib/adit}
      volumes:
        - name: config
          secret:
            secretName: adit
            defaultMode: 0440
            items:
              - {key: adit.json, path: adit.json}
              - {key: api-token, path: api-token}
        # For Neptune blocks that could not be delivered, which must outlast the pod.
        - name: state
          hostPath: {path: /var/lib/adit, type: DirectoryOrCreate}
