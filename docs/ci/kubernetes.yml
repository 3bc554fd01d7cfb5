# Four pods collect a quarter of the databases each. Start assay-run once assay-collect has ended, well or not:
#   kubectl patch job assay-run -p '{"spec":{"suspend":false}}'
# The image is assay's with assay.hcl and its packs copied to /work. The Secret holds ASSAY_SIGNING_KEY, the
# databases' credentials and the bucket's. The claim is ReadWriteMany, and empty at the start.
apiVersion: batch/v1
kind: Job
metadata:
  name: assay-collect
spec:
  completionMode: Indexed
  completions: 4
  parallelism: 4
  backoffLimitPerIndex: 1
  template:
    spec:
      restartPolicy: Never
      securityContext: {runAsNonRoot: true, fsGroup: 65532}
      containers:
        - name: assay
          image: registry.example/assay-fleet
          command: [sh, -c]
          # Indexes count from 0, and shards from 1. Kubernetes turns $$ into $.
          args: ['i=$$((JOB_COMPLETION_INDEX + 1)); exec assay collect "/shards/$i.shard" --shard "$i/4" --out s3://evidence/fleet']
          envFrom: [{secretRef: {name: assay}}]
          volumeMounts: [{name: shards, mountPath: /shards}]
      volumes: [{name: shards, persistentVolumeClaim: {claimName: assay-shards}}]
---
apiVersion: batch/v1
kind: Job
metadata:
  name: assay-run
spec:
  suspend: true
  backoffLimit: 0 # a red run is a result, not something to try again
  template:
    spec:
      restartPolicy: Never
      securityContext: {runAsNonRoot: true, fsGroup: 65532}
      containers:
        - name: assay
          image: registry.example/assay-fleet
          command: [sh, -c]
          args: ['assay run --shards /shards --out s3://evidence/fleet; status=$?; rm -f /shards/*.shard; exit $status']
          envFrom: [{secretRef: {name: assay}}]
          volumeMounts: [{name: shards, mountPath: /shards}]
      volumes: [{name: shards, persistentVolumeClaim: {claimName: assay-shards}}]
