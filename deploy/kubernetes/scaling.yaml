# Needs KEDA. One worker for each 16 steps that are running or due.
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata: { name: tidegate-worker }
spec:
  scaleTargetRef: { name: tidegate-worker }
  # Timers and schedules need a live worker.
  minReplicaCount: 1
  maxReplicaCount: 8
  triggers:
    - type: postgresql
      metadata:
        connectionFromEnv: DATABASE_URL
        targetQueryValue: "16"
        query: >-
          SELECT count(*) FROM tidegate.jobs
          WHERE worker_id IS NOT NULL OR (run_at <= now() AND NOT paused AND (blocked_on IS NULL OR woken_at IS NOT NULL))
