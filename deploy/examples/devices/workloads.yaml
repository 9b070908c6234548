# Three pods claim a large GPU each. Two run, and the third waits as AtMaximum. The notebook gets half a GPU.
apiVersion: resource.k8s.io/v1
kind: ResourceClaimTemplate
metadata:
  name: large-gpu
  namespace: speech
spec:
  spec:
    devices:
      requests:
        - name: gpu
          exactly:
            deviceClassName: gpu.nvidia.com
            selectors:
              - cel:
                  expression: device.capacity["gpu.nvidia.com"].memory.compareTo(quantity("80Gi")) >= 0
              - cel:
                  expression: device.attributes["gpu.nvidia.com"].cudaComputeCapability.isGreaterThan(semver("8.0.0"))
---
apiVersion: resource.k8s.io/v1
kind: ResourceClaimTemplate
metadata:
  name: half-gpu
  namespace: speech
spec:
  spec:
    devices:
      requests:
        - name: gpu
          exactly:
            deviceClassName: mig.nvidia.com
            selectors:
              - cel:
                  expression: device.attributes["gpu.nvidia.com"].profile == "3g.40gb"
---
apiVersion: batch/v1
kind: Job
metadata:
  name: transcribe
  namespace: speech
spec:
  parallelism: 3
  completions: 3
  template:
    spec:
      schedulerName: berth
      restartPolicy: Never
      resourceClaims:
        - {name: gpu, resourceClaimTemplateName: large-gpu}
      containers:
        - name: main
          image: busybox:1.37
          command: [sleep, "600"]
          resources:
            claims: [{name: gpu}]
---
apiVersion: v1
kind: Pod
metadata:
  name: notebook
  namespace: speech
spec:
  schedulerName: berth
  restartPolicy: Never
  resourceClaims:
    - {name: gpu, resourceClaimTemplateName: half-gpu}
  containers:
    - name: main
      image: busybox:1.37
      command: [sleep, "600"]
      resources:
        claims: [{name: gpu}]
