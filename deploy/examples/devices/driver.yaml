# Stands in for a node and NVIDIA's DRA driver on it: three whole GPUs, and a fourth cut in two.
# It is for a sandbox. Do not apply it where the real driver runs.
apiVersion: v1
kind: Node
metadata:
  name: dra-node-1
  labels: {kubernetes.io/hostname: dra-node-1}
status:
  allocatable: {cpu: "32", memory: 256Gi, pods: "110"}
  conditions: [{type: Ready, status: "True"}]
---
apiVersion: resource.k8s.io/v1
kind: DeviceClass
metadata:
  name: gpu.nvidia.com
spec:
  selectors:
    - cel:
        expression: device.driver == "gpu.nvidia.com" && device.attributes["gpu.nvidia.com"].type == "gpu"
---
apiVersion: resource.k8s.io/v1
kind: DeviceClass
metadata:
  name: mig.nvidia.com
spec:
  selectors:
    - cel:
        expression: device.driver == "gpu.nvidia.com" && device.attributes["gpu.nvidia.com"].type == "mig"
---
apiVersion: resource.k8s.io/v1
kind: ResourceSlice
metadata:
  name: dra-node-1-gpu.nvidia.com
spec:
  driver: gpu.nvidia.com
  nodeName: dra-node-1
  pool: {name: dra-node-1, generation: 1, resourceSliceCount: 1}
  devices:
    - name: gpu-0
      attributes:
        type: {string: gpu}
        productName: {string: NVIDIA H100 80GB HBM3}
        cudaComputeCapability: {version: 9.0.0}
      capacity:
        memory: {value: 80Gi}
    - name: gpu-1
      attributes:
        type: {string: gpu}
        productName: {string: NVIDIA H100 80GB HBM3}
        cudaComputeCapability: {version: 9.0.0}
      capacity:
        memory: {value: 80Gi}
    - name: gpu-2
      attributes:
        type: {string: gpu}
        productName: {string: NVIDIA H100 80GB HBM3}
        cudaComputeCapability: {version: 9.0.0}
      capacity:
        memory: {value: 80Gi}
    - name: gpu-3-mig-0
      attributes:
        type: {string: mig}
        profile: {string: 3g.40gb}
        productName: {string: NVIDIA H100 80GB HBM3}
        cudaComputeCapability: {version: 9.0.0}
      capacity:
        memory: {value: 40Gi}
    - name: gpu-3-mig-1
      attributes:
        type: {string: mig}
        profile: {string: 3g.40gb}
        productName: {string: NVIDIA H100 80GB HBM3}
        cudaComputeCapability: {version: 9.0.0}
      capacity:
        memory: {value: 40Gi}
