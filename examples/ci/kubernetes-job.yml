# Audits the whole project in four pods, and signs one verdict. It needs:
# - an image, project-with-corral, that has Corral, and the project with its dependencies in /project;
# - a ReadWriteMany claim, corral-records, and a secret, corral, with the key CORRAL_SIGNING_KEY.
# Apply this file, wait for corral-shards to complete, then resume the merge:
#   kubectl wait --for=condition=complete --timeout=2h job/corral-shards
#   kubectl patch job/corral-merge -p '{"spec":{"suspend":false}}'
apiVersion: batch/v1
kind: Job
metadata: { name: corral-shards }
spec:
  completionMode: Indexed
  completions: 4
  parallelism: 4
  template:
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      containers:
        - name: shard
          image: project-with-corral
          workingDir: /project
          command: [sh, -c]
          # Kubernetes counts from 0, and Corral from 1.
          args:
            - |
              index=`expr "$JOB_COMPLETION_INDEX" + 1`
              corral audit --jail none --shard "$index/4" --record "$RECORDS/shards/$index.json"
          env: [{ name: RECORDS, value: /records }]
          envFrom: [{ secretRef: { name: corral } }]
          volumeMounts: [{ name: records, mountPath: /records }]
      volumes: [{ name: records, persistentVolumeClaim: { claimName: corral-records } }]
---
apiVersion: batch/v1
kind: Job
metadata: { name: corral-merge }
spec:
  suspend: true
  backoffLimit: 0
  template:
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      containers:
        - name: merge
          image: project-with-corral
          workingDir: /project
          command: [sh, -c]
          args: ['corral merge "$RECORDS"/shards/*.json --record "$RECORDS/corral-record.json"']
          env: [{ name: RECORDS, value: /records }]
          envFrom: [{ secretRef: { name: corral } }]
          volumeMounts: [{ name: records, mountPath: /records }]
      volumes: [{ name: records, persistentVolumeClaim: { claimName: corral-records } }]
