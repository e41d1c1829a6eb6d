# Needs your own image in place of `tidegate`, and a Secret `tidegate` with DATABASE_URL and your providers' keys.
apiVersion: apps/v1
kind: Deployment
metadata: { name: tidegate-api }
spec:
  replicas: 2
  selector: { matchLabels: { app: tidegate-api } }
  template:
    metadata: { labels: { app: tidegate-api } }
    spec:
      securityContext: { runAsNonRoot: true, runAsUser: 10001, fsGroup: 10001 }
      volumes: [{ name: models, emptyDir: {} }]
      containers:
        - name: api
          image: tidegate
          args: [serve, --workers, "0"]
          envFrom: [{ secretRef: { name: tidegate } }]
          ports: [{ name: http, containerPort: 8080 }]
          volumeMounts: [{ name: models, mountPath: /home/tidegate/.cache }]
          # The first start may be applying migrations.
          startupProbe: { httpGet: { path: /health, port: http }, periodSeconds: 2, failureThreshold: 150 }
          livenessProbe: { httpGet: { path: /health, port: http } }
          readinessProbe: { httpGet: { path: /ready, port: http } }
          # Requests still arrive until the Service has heard that the pod is going.
          lifecycle: { preStop: { exec: { command: [sleep, "5"] } } }
          resources: { requests: { cpu: 100m, memory: 1Gi } }
          securityContext: { allowPrivilegeEscalation: false, capabilities: { drop: [ALL] } }
---
apiVersion: v1
kind: Service
metadata: { name: tidegate-api }
spec:
  selector: { app: tidegate-api }
  ports: [{ name: http, port: 80, targetPort: http }]
---
# A worker has no probes: one that hangs loses its lease, and the others take over its steps.
apiVersion: apps/v1
kind: Deployment
metadata: { name: tidegate-worker }
spec:
  selector: { matchLabels: { app: tidegate-worker } }
  template:
    metadata: { labels: { app: tidegate-worker } }
    spec:
      # At SIGTERM a worker claims nothing more, and finishes its running steps.
      terminationGracePeriodSeconds: 600
      securityContext: { runAsNonRoot: true, runAsUser: 10001, fsGroup: 10001 }
      volumes: [{ name: models, emptyDir: {} }]
      containers:
        - name: worker
          image: tidegate
          args: [worker, --concurrency, "128"]
          envFrom: [{ secretRef: { name: tidegate } }]
          volumeMounts: [{ name: models, mountPath: /home/tidegate/.cache }]
          resources: { requests: { cpu: "1", memory: 2Gi } }
          securityContext: { allowPrivilegeEscalation: false, capabilities: { drop: [ALL] } }
