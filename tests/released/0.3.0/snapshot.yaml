apiVersion: v1
items:
- apiVersion: v1
  kind: Node
  metadata:
    annotations:
      example.com/rack: r1
      gpu: "2027-01-02T03:24:49.593592417Z"
      node.alpha.kubernetes.io/ttl: "0"
      reeve.dev/lock-holders: "{\"gpu\":{\"call\":\"2129e0fe75cb990531edef7e470a04aa\",\"token\":\"2129e0fe75cb990531edef7e470a04aa\",\"value\":\"2027-01-02T03:24:49.593592417Z\"}}"
    creationTimestamp: "2027-01-02T03:24:45Z"
    labels:
      pool: batch
    managedFields:
    - fieldsV1:
        "f:metadata":
          "f:annotations":
            "f:gpu": {}
            "f:reeve.dev/lock-holders": {}
      manager: reeve
      time: "2027-01-02T03:24:49Z"
    name: batch
    uid: cb0bd000-2018-4c61-a596-3bad29fc2eeb
  spec:
    taints:
    - effect: NoSchedule
      key: example.com/maintenance
  status:
    allocatable:
      cpu: "64"
      memory: 256Gi
    capacity:
      cpu: "64"
      memory: 256Gi
- apiVersion: v1
  kind: Node
  metadata:
    annotations:
      node.alpha.kubernetes.io/ttl: "0"
      reeve.dev/cordoned-gpus: "{\"GPU-00000000-0000-0000-0000-000000000002\":\"ECC errors\"}"
      reeve.dev/gpus: "{\"gpus\":[{\"healthy\":true,\"index\":0,\"model\":\"Stand-in 16GB\",\"reserved\":1,\"size\":15,\"spareMiB\":624,\"uuid\":\"GPU-00000000-0000-0000-0000-000000000000\"},{\"healthy\":true,\"index\":1,\"model\":\"Stand-in 16GB\",\"reserved\":1,\"size\":15,\"spareMiB\":624,\"uuid\":\"GPU-00000000-0000-0000-0000-000000000001\"},{\"healthy\":true,\"index\":2,\"model\":\"Stand-in 16GB\",\"reserved\":1,\"size\":15,\"spareMiB\":624,\"uuid\":\"GPU-00000000-0000-0000-0000-000000000002\"},{\"failed\":\"2027-01-02T03:24:48.375Z\",\"healthy\":false,\"index\":3,\"model\":\"Stand-in 16GB\",\"problem\":\"XID 79\",\"reserved\":1,\"size\":15,\"spareMiB\":624,\"uuid\":\"GPU-00000000-0000-0000-0000-000000000003\"}],\"links\":[[0,1,0,5],[0,2,0,5],[0,3,0,5],[1,2,0,5],[1,3,0,5],[2,3,0,5]],\"unit\":\"GiB\",\"usageIn\":\"default\"}"
      reeve.dev/retry-pods: "2027-01-02T03:25:02.527882832Z"
      volumes.kubernetes.io/controller-managed-attach-detach: "true"
    creationTimestamp: "2027-01-02T03:24:43Z"
    labels:
      beta.kubernetes.io/arch: amd64
      beta.kubernetes.io/os: linux
      kubernetes.io/arch: amd64
      kubernetes.io/hostname: node-1
      kubernetes.io/os: linux
    name: node-1
    uid: f8ca4226-ce7a-4c69-b060-cae92ca13ce1
  status:
    allocatable:
      aliyun.com/gpu-count: "4"
      aliyun.com/gpu-mem: "60"
      cpu: "2"
      ephemeral-storage: 12340592Ki
      hugepages-1Gi: "0"
      hugepages-2Mi: "0"
      memory: 24680164Ki
      pods: "110"
      reeve.dev/gpu-percent: "400"
    capacity:
      aliyun.com/gpu-count: "4"
      aliyun.com/gpu-mem: "60"
      cpu: "2"
      ephemeral-storage: 12340592Ki
      hugepages-1Gi: "0"
      hugepages-2Mi: "0"
      memory: 24681188Ki
      pods: "110"
      reeve.dev/gpu-percent: "400"
    conditions:
    - lastTransitionTime: "2027-01-02T03:24:43Z"
      reason: KubeletHasSufficientMemory
      status: "False"
      type: MemoryPressure
    - lastTransitionTime: "2027-01-02T03:24:43Z"
      reason: KubeletHasNoDiskPressure
      status: "False"
      type: DiskPressure
    - lastTransitionTime: "2027-01-02T03:24:43Z"
      reason: KubeletHasSufficientPID
      status: "False"
      type: PIDPressure
    - lastTransitionTime: "2027-01-02T03:24:43Z"
      reason: KubeletReady
      status: "True"
      type: Ready
- apiVersion: v1
  kind: Namespace
  metadata:
    creationTimestamp: "2027-01-02T03:24:39Z"
    labels:
      kubernetes.io/metadata.name: default
      reeve.dev/gpu-requests: translate
    name: default
    uid: 4488df13-33af-4ad2-b606-8e499969772f
- apiVersion: v1
  kind: Namespace
  metadata:
    creationTimestamp: "2027-01-02T03:24:39Z"
    labels:
      kubernetes.io/metadata.name: kube-node-lease
    name: kube-node-lease
    uid: dd0eebad-3c92-4ad8-a9aa-d7cca756bcaa
- apiVersion: v1
  kind: Namespace
  metadata:
    creationTimestamp: "2027-01-02T03:24:39Z"
    labels:
      kubernetes.io/metadata.name: kube-public
    name: kube-public
    uid: 130d8e8b-a97a-41b2-aa44-03c06b0279b8
- apiVersion: v1
  kind: Namespace
  metadata:
    creationTimestamp: "2027-01-02T03:24:39Z"
    labels:
      kubernetes.io/metadata.name: kube-system
    name: kube-system
    uid: b68d47fb-6b1d-4a66-9f7d-1c99e05972e6
- apiVersion: v1
  kind: Pod
  metadata:
    annotations:
      ALIYUN_COM_GPU_MEM_ASSIGNED: "true"
      ALIYUN_COM_GPU_MEM_ASSUME_TIME: "1798860286883462639"
      ALIYUN_COM_GPU_MEM_DEV: "15"
      ALIYUN_COM_GPU_MEM_IDX: ""
      ALIYUN_COM_GPU_MEM_POD: "8"
      reeve.dev/gpu-uuids: >-
        0=GPU-00000000-0000-0000-0000-000000000000,1=GPU-00000000-0000-0000-0000-000000000001
      reeve.dev/served: main
      scheduler.framework.gpushare.allocation: "{\"0\":{\"0\":4,\"1\":4}}"
      scheduler.framework.gpushare.assigned: "true"
      scheduler.framework.gpushare.assume-time: "1798860286883462639"
    creationTimestamp: "2027-01-02T03:24:46Z"
    deletionTimestamp: "2027-01-02T04:25:02Z"
    generation: 2
    labels:
      aliyun.com/gpu-count: "2"
    name: across
    namespace: default
    uid: 551e54f7-ea4b-43b4-89c9-a984c3d8c56c
  spec:
    containers:
    - name: main
      resources:
        limits:
          aliyun.com/gpu-mem: "8"
        requests:
          aliyun.com/gpu-mem: "8"
    nodeName: node-1
    preemptionPolicy: PreemptLowerPriority
    priority: 0
    schedulerName: gpu-1
    tolerations:
    - effect: NoExecute
      key: node.kubernetes.io/not-ready
      operator: Exists
      tolerationSeconds: 300
    - effect: NoExecute
      key: node.kubernetes.io/unreachable
      operator: Exists
      tolerationSeconds: 300
  status:
    containerStatuses:
    - name: main
      ready: true
    phase: Running
- apiVersion: v1
  kind: Pod
  metadata:
    annotations:
      ALIYUN_COM_GPU_MEM_ASSIGNED: "true"
      ALIYUN_COM_GPU_MEM_ASSUME_TIME: "1798860288772342226"
      ALIYUN_COM_GPU_MEM_DEV: "15"
      ALIYUN_COM_GPU_MEM_IDX: "0"
      ALIYUN_COM_GPU_MEM_POD: "3"
      gpu-fraction: "0.25"
      reeve.dev/gpu-request: "{\"limits\":{}}"
      reeve.dev/gpu-uuids: 0=GPU-00000000-0000-0000-0000-000000000000
      reeve.dev/served: fraction
    creationTimestamp: "2027-01-02T03:24:48Z"
    deletionTimestamp: "2027-01-02T04:25:02Z"
    generation: 2
    labels:
      spelling: kai
    name: fraction
    namespace: default
    uid: a0d47f5d-b770-4063-a0e6-cc3df1227278
  spec:
    containers:
    - name: fraction
      resources:
        limits:
          reeve.dev/gpu-percent: "25"
        requests:
          reeve.dev/gpu-percent: "25"
    nodeName: node-1
    preemptionPolicy: PreemptLowerPriority
    priority: 0
    schedulerName: gpu-1
    tolerations:
    - effect: NoExecute
      key: node.kubernetes.io/not-ready
      operator: Exists
      tolerationSeconds: 300
    - effect: NoExecute
      key: node.kubernetes.io/unreachable
      operator: Exists
      tolerationSeconds: 300
    - effect: NoSchedule
      key: nvidia.com/gpu
      operator: Exists
  status:
    containerStatuses:
    - name: fraction
      ready: true
    phase: Running
- apiVersion: v1
  kind: Pod
  metadata:
    annotations:
      reeve.dev/preempting: >-
        node-1,2027-01-02T03:25:02.662411624Z,2027-01-02T04:26:02.662413216Z,48842020-3adb-44e5-88d0-8e1afe3f2f61
    creationTimestamp: "2027-01-02T03:25:01Z"
    generation: 1
    labels:
      aliyun.com/gpu-count: "2"
    name: urgent
    namespace: default
    uid: 48842020-3adb-44e5-88d0-8e1afe3f2f61
  spec:
    containers:
    - name: main
      resources:
        limits:
          aliyun.com/gpu-mem: "28"
        requests:
          aliyun.com/gpu-mem: "28"
    preemptionPolicy: PreemptLowerPriority
    priority: 10
    schedulerName: gpu-1
    tolerations:
    - effect: NoExecute
      key: node.kubernetes.io/not-ready
      operator: Exists
      tolerationSeconds: 300
    - effect: NoExecute
      key: node.kubernetes.io/unreachable
      operator: Exists
      tolerationSeconds: 300
  status:
    phase: Pending
- apiVersion: v1
  data:
    report.json: "{\"guard\":{\"holdsEvictions\":false,\"holdsTaints\":false,\"nodes\":1,\"troubled\":1},\"policies\":[],\"scope\":{\"bindTimeout\":{\"nanos\":0,\"secs\":25},\"cnrLifecycle\":true,\"gpuEvictQps\":0.0,\"healthz\":{\"agentGraces\":{},\"agents\":{\"katalyst-agent\":\"app=katalyst-agent\"},\"dryRun\":false,\"evictQps\":0.1,\"evictThreshold\":0.2,\"grace\":{\"nanos\":0,\"secs\":0},\"nodeSelector\":\"pool=batch\",\"taintQps\":10.0,\"taintThreshold\":0.2},\"labelSelector\":\"\",\"memoryUnit\":\"GiB\",\"reapLocks\":[\"gpu\"],\"schedulerName\":\"default-scheduler\"},\"waiting\":{\"agentsDown\":{\"batch\":{\"katalyst-agent\":1798860285948587287},\"node-1\":{\"katalyst-agent\":1798860285948943819}},\"pausedLabels\":{},\"pausedTaints\":{},\"uncounted\":false}}"
  kind: ConfigMap
  metadata:
    creationTimestamp: "2027-01-02T03:24:46Z"
    name: reeve-status
    namespace: default
    uid: 1cb0c47a-e929-45f3-8682-fd922b12ad3c
- apiVersion: v1
  data:
    mix.json: "{\"capacity\":60,\"meanSize\":15,\"shapes\":[{\"asked\":28,\"bytes\":0,\"fleet\":60,\"gpus\":2,\"millicores\":0,\"resource\":\"memory\",\"selector\":\"\",\"share\":14},{\"asked\":8,\"bytes\":0,\"fleet\":60,\"gpus\":2,\"millicores\":0,\"resource\":\"memory\",\"selector\":\"\",\"share\":4},{\"asked\":4,\"bytes\":0,\"fleet\":60,\"gpus\":1,\"millicores\":0,\"resource\":\"percent\",\"selector\":\"\",\"share\":25}]}"
  kind: ConfigMap
  metadata:
    creationTimestamp: "2027-01-02T03:24:47Z"
    name: reeve-gpu-mix
    namespace: default
    uid: a3eed2e5-4328-45ac-9924-4d3250480889
- apiVersion: node.katalyst.kubewharf.io/v1alpha1
  kind: CustomNodeResource
  metadata:
    annotations:
      reeve.dev/copied-labels: example.com/size,pool
      reeve.dev/taints: "{\"reason\":\"the Node has the taint example.com/maintenance\",\"taints\":[{\"effect\":\"NoSchedule\",\"key\":\"example.com/maintenance\",\"qosLevel\":\"reclaimed_cores\"}]}"
    creationTimestamp: "2027-01-02T03:24:48Z"
    generation: 3
    labels:
      example.com/size: large
      pool: batch
      taint.reeve.dev/d2b055c0da77ff94: ""
      taint.reeve.dev/d781e278fc0b359c: "1798860300"
    managedFields:
    - fieldsV1:
        "f:metadata":
          "f:annotations":
            ".": {}
            "f:reeve.dev/copied-labels": {}
            "f:reeve.dev/taints": {}
          "f:labels":
            ".": {}
            "f:example.com/size": {}
            "f:pool": {}
            "f:taint.reeve.dev/d2b055c0da77ff94": {}
            "f:taint.reeve.dev/d781e278fc0b359c": {}
          "f:ownerReferences":
            ".": {}
            "k:{\"uid\":\"cb0bd000-2018-4c61-a596-3bad29fc2eeb\"}": {}
      manager: reeve
      time: "2027-01-02T03:25:00Z"
    name: batch
    ownerReferences:
    - apiVersion: v1
      blockOwnerDeletion: true
      controller: true
      kind: Node
      name: batch
      uid: cb0bd000-2018-4c61-a596-3bad29fc2eeb
    uid: 3f46b1d3-f471-432a-a1ee-6f844d1a22ee
  spec:
    taints:
    - effect: NoSchedule
      key: example.com/maintenance
      qosLevel: reclaimed_cores
- apiVersion: node.katalyst.kubewharf.io/v1alpha1
  kind: CustomNodeResource
  metadata:
    annotations:
      reeve.dev/copied-labels: >-
        beta.kubernetes.io/arch,beta.kubernetes.io/os,kubernetes.io/arch,kubernetes.io/hostname,kubernetes.io/os
    creationTimestamp: "2027-01-02T03:24:48Z"
    generation: 1
    labels:
      beta.kubernetes.io/arch: amd64
      beta.kubernetes.io/os: linux
      kubernetes.io/arch: amd64
      kubernetes.io/hostname: node-1
      kubernetes.io/os: linux
    managedFields:
    - fieldsV1:
        "f:metadata":
          "f:annotations":
            ".": {}
            "f:reeve.dev/copied-labels": {}
          "f:labels":
            ".": {}
            "f:beta.kubernetes.io/arch": {}
            "f:beta.kubernetes.io/os": {}
            "f:kubernetes.io/arch": {}
            "f:kubernetes.io/hostname": {}
            "f:kubernetes.io/os": {}
          "f:ownerReferences":
            ".": {}
            "k:{\"uid\":\"f8ca4226-ce7a-4c69-b060-cae92ca13ce1\"}": {}
      manager: reeve
      time: "2027-01-02T03:24:48Z"
    name: node-1
    ownerReferences:
    - apiVersion: v1
      blockOwnerDeletion: true
      controller: true
      kind: Node
      name: node-1
      uid: f8ca4226-ce7a-4c69-b060-cae92ca13ce1
    uid: c643b060-6dc9-4d1b-87f7-7d26168a4727
- apiVersion: apiextensions.k8s.io/v1
  kind: CustomResourceDefinition
  metadata:
    annotations: {}
    creationTimestamp: "2027-01-02T03:24:44Z"
    generation: 1
    name: customnoderesources.node.katalyst.kubewharf.io
    uid: e9079662-2226-4105-8d8e-3d50ccd81f0b
  spec:
    versions:
    - name: v1alpha1
      schema:
        openAPIV3Schema:
          properties:
            spec:
              properties:
                taints:
                  items:
                    properties:
                      effect:
                        type: string
                      key:
                        type: string
                      qosLevel:
                        enum:
                        - reclaimed_cores
                        - shared_cores
                        - dedicated_cores
                        - system_cores
                        type: string
                      timeAdded:
                        format: date-time
                        type: string
                      value:
                        type: string
                    required:
                    - key
                    - effect
                    - qosLevel
                    type: object
                  type: array
              type: object
              x-kubernetes-preserve-unknown-fields: true
- apiVersion: coordination.k8s.io/v1
  kind: Lease
  metadata:
    creationTimestamp: "2027-01-02T03:24:45Z"
    name: reeve
    namespace: default
    uid: 357e4850-8517-46fb-8d4f-8c2bd303443e
  spec:
    acquireTime: "2027-01-02T03:24:45.978141Z"
    holderIdentity: reeve_a78720f3
    leaseDurationSeconds: 15
    leaseTransitions: 0
    renewTime: "2027-01-02T03:25:02.166148Z"
- apiVersion: coordination.k8s.io/v1
  kind: Lease
  metadata:
    annotations:
      reeve.dev/gpu-usage: "[{\"index\":0,\"pods\":[{\"overForMillis\":12137,\"uid\":\"551e54f7-ea4b-43b4-89c9-a984c3d8c56c\",\"used\":8000},{\"uid\":\"a0d47f5d-b770-4063-a0e6-cc3df1227278\",\"used\":0}],\"total\":15984,\"unshared\":[],\"used\":8000},{\"index\":1,\"pods\":[{\"uid\":\"551e54f7-ea4b-43b4-89c9-a984c3d8c56c\",\"used\":0}],\"total\":15984,\"unshared\":[{\"pid\":1,\"pod\":null,\"usedMiB\":70}],\"used\":70},{\"index\":2,\"pods\":[],\"total\":15984,\"unshared\":[],\"used\":0},{\"flaw\":\"it is unhealthy\",\"index\":3,\"pods\":[],\"total\":0,\"unshared\":[],\"used\":0}]"
    creationTimestamp: "2027-01-02T03:24:45Z"
    labels:
      reeve.dev/gpu-usage: "true"
    managedFields:
    - fieldsV1:
        "f:metadata":
          "f:annotations":
            ".": {}
            "f:reeve.dev/gpu-usage": {}
          "f:labels":
            ".": {}
            "f:reeve.dev/gpu-usage": {}
          "f:ownerReferences":
            ".": {}
            "k:{\"uid\":\"f8ca4226-ce7a-4c69-b060-cae92ca13ce1\"}": {}
      manager: reeve
      time: "2027-01-02T03:25:01Z"
    name: reeve-gpu-usage-node-1
    namespace: default
    ownerReferences:
    - apiVersion: v1
      kind: Node
      name: node-1
      uid: f8ca4226-ce7a-4c69-b060-cae92ca13ce1
    uid: 9fa9d595-f5ea-495b-b260-99ec785ca882
  spec:
    leaseDurationSeconds: 60
    renewTime: "2027-01-02T03:25:01.117373Z"
- apiVersion: reeve.dev/v1alpha1
  kind: Policy
  metadata:
    generation: 1
    name: lock-expiry
  spec:
    settings:
      ttl: 87600h
    source:
      builtin:
        name: cel
    suspend: false
  status:
    conditions:
    - lastTransitionTime: "2027-01-02T03:25:00Z"
      message: The spec is cel 0.3.0 (revision c8fe2b25fde3)
      observedGeneration: 1
      reason: Loaded
      status: "True"
      type: Accepted
    - lastTransitionTime: "2027-01-02T03:25:00Z"
      message: cel 0.3.0 (revision c8fe2b25fde3) is in force
      observedGeneration: 1
      reason: Running
      status: "True"
      type: Ready
    current:
      digest: sha256:393a63afe04dc228a3062418b6ddc6dcab3bbcd9f5edad3f2096622c2b7b76dc
      name: cel
      namespace: default
      revision: c8fe2b25fde3
      settings:
        ttl: 87600h
      signedBy: null
      source:
        builtin:
          name: cel
      version: "0.3.0"
    observedGeneration: 1
    specDigest: 4b1385ecc0a6
- apiVersion: v1
  binaryData:
    policy.wasm.bundle: >-
      eyJtZWRpYVR5cGUiOiJhcHBsaWNhdGlvbi92bmQuZGV2LnNpZ3N0b3JlLmJ1bmRsZS52MC4zK2pzb24iLCAidmVyaWZpY2F0aW9uTWF0ZXJpYWwiOnsicHVibGljS2V5Ijp7ImhpbnQiOiJWWHdPNTM5cWlvb3krSVZUeWNXMlEwanlHN2tmOVBCQkJ3ckV4US9ZeEdVPSJ9fSwgIm1lc3NhZ2VTaWduYXR1cmUiOnsibWVzc2FnZURpZ2VzdCI6eyJhbGdvcml0aG0iOiJTSEEyXzI1NiIsICJkaWdlc3QiOiJTOHE2aGNsdkxzeEhqbmZ6aGhVWWVJZnQ1OWgwT2twME1VVFBiUlBMT3lzPSJ9LCAic2lnbmF0dXJlIjoiTUVRQ0lIZDg3QWFtVU9rQlpWbGhBa0gvcGNCdzQ2c01yR0hkSmRIMDhjbm5OTEdwQWlBZ0w0clhGbzBWVjVxTXprNEFwZWlhQldWK09RWm5VUm9ITzljZmR4Ykg5UT09In19
    policy.wasm.gz: >-
      H4sICAJuOGsAA21pcnJvci10YWludC53YXNtANRaW2wc13k+t7nszKw4vEm0Sddn1gJKOaJFGwIlyG7Nw5qWaVq2awSFgTigVuTK4pLibVeyXLgmXbuI46at0wRoUqQXoEUdpA0QBCjQhwLVgx9SIEAvSIo+FGhe+lDkRUD9kABC1P//z5nZ2SUp0rKAojbEmTlzzvm///6ff4fVW1erjLPgA85nYn5DsWB5rdWur7UlY3xdtFp8QyjmbdSXt1qSSb4l5dr6GzxsNdrt5bXXW8pr3Ghv1RUsXFxfa8ODZB5/Q7Fw6dpWvb28viZZwLeUWqtfbbT81fqlxmpLxfW1tfU2vS7toNbWlxqSVaKHOBvZajSuN85trK8uL755qv3mRqM1PfnY449Neiyo8hkOmBpbW+tbkkcjnA2+UW8tn1teP0VjMPEJmMj9iEvG7bzg+8igYtX1a+2Na+2JVnurUb8quZCCi2Izxvmy4JtieLXeak+sbzQsCxOX68urjSXYzV9cXW81lhhTLLFbTLiVil9hfOO3eBMo8mmhWo3Vy35IMllrtwIWKvbYF6422lfWl77YheGxS6vriysgy4k3tpbbjYn62tLE5dVrrSu8Ej3I2XDOmp3dcsxJfwDgiG52gif4jIccqV2MgjaXOZ9mDJiNXm/g+BIg57JDY3F1+ZQddTS84PdAaBGawTW+ASxHm9fAMpbby40WigpsYaXxZsu7Xl+9BrptXL7cWGy3YBrqcaJdX0YrknxDwcxwsb5RX1xuvyni+iowXG/XL602hE+zWh6IkxYtNWBgFXb3+TQne2ixwFkGD3cbxuU6UHSG4fN//wlnYNCcAbdzyUWxvc23L8ptusADu8jgRsEz3HL4J+mOsYv+9nY+ms+Aq2cHxU+5t7eESoJkcm9FfUqdM7WXKQ99YavRWr+2tQgC2lrf+CK9Yt7eFMd6JncRZt6+8iMZM1++9GLAuBA+8zwv9DwFF+bJwJeiwgLfj4SvRARDHMIG8yIWBCE8eTwOhBA4WeAMfAvPIoqUxzf42JgnYcA/Kre52dlR8TYzP/mALv8Kl+A/ReJfbVxd33pTsHhh4UqjvrFwqd5qSP74Yv3S8sLGequ90IW8fgkYs8gfWbzSWFyZyEMSG/zcIdaAZS1uLV9qsKFH95ltTbOYvrgM4hn+5cOCOJodTHpUH0jwIRTL4tUNdu5hgglKRPdZeGO5vXBpeW3p9cbawuTC1OMLj7NfT8oz2CvRwsISuNlCY20JdJdxZng86senHjvzxKOfOzlx4vTc8/MvXHjxpZlfe2b2V371uVeiH/0TfxHEP8Q012xcKPwTpl/a2dlh8fcjHm+LaTFNgzUJSty5yTdnqwwH7f+aRndoVLNT/EhNVblhmUhEDG+FSefghYDduZFN89ZmzVup+c1aYORmFsLECvyLYCbX3rNVBg/KDfjmrfnOgJzWEcxRzVp8kjHzD9vPN3VseLP0IMoPsnjIIq0MrFNVFse0RRbTbnFpBm6VxUCTN2s+TgQAIbLk6cDcvnPnTrDZoZxVdGg4oNUV3ITbTXBQFIPCDcawXlzPQhiNmpkCwh7OnK16MP0mpz9zo1YcCQkU5rdrVXMr2KxFxH+c8Ngu9/FJV6w0TNIcF6zmme2WCa5rz/jXt8w7v/1euAnvwru8U/u/2+9F3IT/gHRk0mYt0v55kmWogxXirNrMPBBheN3ceed2ANPttWne2VGrJr2OMlc6AXkiIyBQvglMgkCRXuToRR16pP/EihjmqL3Bot4SK/IY7TN2k+KeSQiboI0h93sgSxSZqjU2eACrBW3E8OThCJmxIjM2ySYpAU3SAyUoNFuQSGF4Udkko7JJRmWTVNoHXsAoPZSkjmerKqatSLVKR6WZuCVZ6DYIrMoAH04V1hrAsUAtisDEqJlnq4KsCHdAibwAsGkHtCIYj83Fl2hI2CG0ByNheH1+FEYAi45WcHcBAIGih5pGboGK9lYyhVfw86QW0T5arVgXhn9hERIeug4SPKIEJhU02JBM2Pzijtw0HLwhhjngVGwzo4AD+PHCMl9Mk2nfgYngGnh5CcIJJ9MjMfgIY1yk/Rh1GP2pygQx4iQfJYPvk/53Ou85GF24QrtRyAEZiw6VOdR7X3wQEYFECCXRQNTdZEh48f8EPLUxk6PhCrwkNYlGCndpTaGleuYG2BEIOJzLAmBY1EJzHEUejosxDA/jYgRgwCUFUHBJsgQvKqvihWVHnKThIdRoQ1rh2z5gLsUQQqacQqjph92rOm2eYEz32esrII8UAgS87zc3mrV+E8yjEfpZSrR01o+XIVSnhj1AzW6TCbcJXM/DJh5sA+EyBfKJBOZTjOC8dyYMod0dwWB6BCKFAcn93Qfv7cAWAFJXp+wTzsEAoRMINj1z4nyOjmaBQKQr5RmQbXTFzUAzO0IJ6cb5qgRH1pIcDDQ2JcB0mX03JUDhbtCKDKiDrz+HmU2DyYMxKEhgcEkLSrU+qF7gqt11frSm0Pn7NMYGWNeH8aSPrMqw882aeJrV5AXKfnKlBiEEw8j86DQz2ygUgN3nYGsP+VIgOu92xIgLEGb6ZTQrlIyY7qBIHYq0QCHMtXkKThEoAzGkHQx9FgMHbQCGPsDQl2M4jxi4iXIygCfN8QjDTrD3vwS3Zxg9nWIf4tOTjIxiF4Q+szHvZNDXhEIBQMgOiABAcBREoPkKpDoFKaBbEDIn3IeE/zAnTE/ftE8BWaO0FiFKVnOgZYHWQdAnNcl73D4dh6f+KaE12c4YXKIpMQKXcEoMaTK5FC7JlEjg4k2Bm4GPTWF9hE8UL0xfLroxZJ1RBaR5+i07mH7TXv8k4MG2OZZJ8/UdgIP5xHmvmCW1jaxmHsY9jBkucfuuxoIBm60FhvPAhnOBQQpyr7nDN7MAjUVMQBHy9CYNPryZVaiKWECjqBi/rcOtLIBVENQpDoc4BksELNkiLw/MBgZzSOUmadvJsmeyxMnwfqANLnSLbW4Bmp2dj9G90aybGNMD81OUPewjNJR4kIssE6ED/zy+c1BFGSqlJIIqkHqIULGAhJ0Rfg5VdKCKAmqIULsm7w8VAixCFZYx3iQUJEUE/18EXugCNwk9tLhzEWOVB7jRGkOLO0CyFRCkFTFBqXSJuEKTCTdWP4g7tCLummxxByXcYYFbFLiFxR0S7hD5+HkHt+jCDADn6LIxZzlAOI4YMoNIOoRpxw7xnDTESTPSzCDcmytUDgBkLAgCzGdD4OsQNSHAYQDDBAcFAkTNoBOvuAsWvBOvtGzWwGrmqpwsHIIF7wQLD4JFeIEq73AFMqXCQikPFgKDBc+DBRAFhiFuSoqaFK8hVmUS5RRombunpgCDjiysI0tyZMOmSicfRindnXy+Lbi3bSsTnh9/yFt5JslRJTqlwhGgnlfUvRHIK0Up6cr1Yk16mDUj3WvGDrPmePea8QPWwJTJZibBrqDaE+7og/KoSdwC3q5q3rs6V0Ec3+FckaSSmj1A1sSKOb6WSTrSYXFO8hK4IScJki0TxN5dVYkP4eRVrEkPs2ake83YAWtgCpVdEnmXHd6dsuHtqhWF6N2iSEDxNpfbj1ABaNKVGj9OtxS33VJ7rAa3bXdqALgLzdn0D3CuKxUNP29rxJBKxsJ2cQTUQyRZbrvgNE1LKf5dJcU2f1tsg/H7RmFkwhrmu1p+9+1aOKPf/2iWqkFp6//wI3uO37kBlfuF0pvSkZ7P2jpI81X00w7vWMUqlFXJvz3n317u3+DCOpirSiyogAYc+NHfA+3BGAVw8Peg4+8V8PfoAoXGaKVWAQlVOv6u0N+DUpUkHTwAB6U1un0MVS6FUTBhJCPnqmIXEc9WIBJ56gkqUCfaVoVE5mArPOH08Cgcj6LDo0Ae0cYsj8Ly6GLaPuTZHuRdTAs6Jokh19YaSc8rlhesPpy1MWfByyYaBNqFj8HsXo1Rmcn7Yoz37gz6vtD/BueiBEA5AKoA4FkAHA8umNIAh4cHb0ABtZfBgMmfHe2MYe1eIFMFMjzF4Z8OMpUj4yVkqoPsHOfbGFzgRER1IgYZF6coarLeCMOKCPNDTEY2MKnSmrtFJTs7Kc0OD5w95AJ+RvPhpJrZ0M3yEpRCohPj3VIQc6E7X5A3o+6+Zqh7zUHpEaZAVYK2Ba7Kq5THRlZrrgjfP+THOxLKcZKOZTTMhAt7qBsKfNxlemz02OyFfUfPyQFrc2zf4H3QSyco8eQ5OeQLnBwOWDPUvSY9zJqx7jUjB8lOGY2dpSLtgRQ9cAQXV/e1ExTXCE4T2rMW05UbOEZhToVg9yZ0xOtkzB9URAQZy7mphqOx9RE85U6wf8FJVZb+Dr2Fk/g5O9STosy/fefHj75k85cbAfUrGFDUtfMTpJoH8MAF8KAoQgPsLmOicE1p1DDlKNGJ37fz+O3nNamPNSlkWe134rfsylEc+zqzVTqOMCw6hT09CgzQyhkX4tMsN7C8NoRDgbQ2AqcMV1RmEZWaGepZYRWlqNaHl+kfUWgTaMEeJEE8cQV4ikUuh5p4kMW7tIkHXLxLirGwmc+DsBjjHRg4RkSFgLE0hUjmo39hPw0pxvYo2tb7hymHhDDiukzGtm3xQ3yN3b47Af5IkH4Dcc9Sah8XH5O2Bep5SvzAJVnADDVD+kHO4JDtLOJtSvHhBJhhgqUNdoA/yiqutJm1Z0800v0dxhY/cHLClE8WXy7pg1lqU8jDlKh5SV+sOahEpYIeRFvELNzFei0Yr75rgAwtbvqJBH3i1pdRVqGG0snDg3sTrcmtptNpRKFM6sDuVSn45yAvP7aNWh3QhrmbSOcmsuMmOoIQQbUOcdzd2FF5XaOwroEsi5m2q67JGzsIyIoJyjxbtgWAA2oY7OYBhcj20PZqHSnbOlIHtI4qVSiLuC71swxzckq8ohuDGO2MGB5uvo+2+d/MfII36R8XnTAQ1ye40lBj6GdfdqcF7dK5oW0/Q7k1kv7tfSh3EtLd3yP7s/ExZm6+i5AfMT96t8TNeag8OrFWOpASC5UULsz6PH+Sj2EJjV0wSaaNjTAJkST9nt3nTiyjbfE2ljGHjtP2/46BMWdgrDAwblq2c8iBJLwH9bNP00JlReDFXuEOdtiwcwhP4+x9fJpiod5NVprfnHcm7e1NVlmyahdZ0UUWvY59xRKipwn2IT6dY+pubDObfph5dZ4yDnN5CA+kUGmk+FNXkX5YDgfPGrAUexfd6SePFNhSFHejq5AuHqIUENzFN+a5wOa5YFeeU118K+T0a5ZTzB7sFPsqPj3J2N35vjJfVcTwMaCH9P1ubw+tt4e7vN1D+n5On6G6v56rm56+ZZ9C+/QX9qmPjsWQdD20w3Kw8x04vwDnQyEFEc+fqwZ7HOJCAFe5YNukKzU8K4QdcGFXEeCbv0HqZsxGOjHzLjjJLXGG6gDqIgtDxzYxg1n8pjwDviZQuKmNaD+zsceAXm+726QTkcBzb9nb/ZtsHBUdwMDSPHGT//qOzby8QX+7HMcDG8eDXXE87IqyIMkAE7CqRZCAa/FH+AvlRxCkohlM8ad+o4pVjGyWWoDUYo5n2Cvk56Bam5FkKSPJpGIzErztyki7C7fQVmrh3idt7CYktpuQ7OomdB2n0QdswSC1snqCWJtE+PsmneXdrzqfygx4lxnIagUzkioyEsS40n3xAw/kg+P5rwYwLktzjuX3Rf7iZqy0biRfB4UaWRS39gUrMa7DZAzjHE0Lcgu6T0onhn0qfGtcOx9Yk4Pb9+jWZjt7lEz/yhJ8/yl5BNJBmueWPxdFBvzUCSI/gOGRVeSVvT2cyc6vJXcr8PdyZnAA4Lhc4PtY4KPZuMBz+1CBR3QFHmELfI6HJnRYkIlHosYpaOnCFvhgV/QLPf6+67sCvwJ3oSvrfVfgx9rHS0LGjwmfSgGY5gp8LAhsgR+Co9pyXWGBX7F3qSvmFRb4bixs5vOgEkmsWQRY4AcI2McCH04yWIxiQAroJ1KB5b3sLUFl+ew3VCiHCpuUmry71CLicsbfRzFsD8WwT6sYvlsxqCxV8rjSvdXXmNXXiNXX0GfX15DV11BJXyP3U19j966v493OpLGUxA8MqnSQtx8R7OVW/5f643vobNzq7LjVmf7sOtNWZ7qks+P3U2fj966zk906G3fdjf8HWjpttTRptXTys2vppNXSyZKWJu+nlk7fu5ZOd2tpsqwlv0tLyF36p4jfNs5Afk5e01ZeT1l5nf3s8jpr5XW2JK+n7qe8pu9dXk/VEuwAPY0mmVCv0fwcG0JOfmdtD5a+vAnpUzISnWdCJ7potip1UojuBUAF0J+zontG2E+H3Hd59EEVmXsuuJHmCcmyPoKPdykJc4KRCJ0ww1yKz1gpfsya6VdzMT5HHxFaF0rPSHSrMRDUOUadG9dX8wvRIp18DATahys6Ynwhb78mTn6H6rs+U+s3X/vHvxxwEpvOBkhi/eastbgwG+xYXC62wdmq0v2F2F4FFINT4vNWbC/jciu2AK3ONSMHdIAHs6EmiS61X8Um9FUcfjQmSGKZNwMCJYsYQUEa+/2vD4yRgGd41ufMU+qK1QN+7JkN0TemGXUL8etFj0yampsg55et7P8ZZP/7uew/nw3GehBN2LeS9M1kIeeTTT1k78aLsePOhBGMbZxYbdm7EWf0pC1ZaCsqtJVabeX90FdBb+NN+s7kLBp9v+2HguDHV/VAr8oGyip7uTZg/vrH3xl2KnshGyaVDZjJPEgc3R0kjuKXwQOFypYAytEpcdGq7DVcvltlw6QylKRHvHbs3irAtz8qkCapRwlqyANLVASWwcIXRK6P16w+/gP08WGuj4vZ0VgftfoQhRYqhRZkoYVKoYW40MJQoYW40EJUaGHQ3iVlfTgaEI48d75xmlkCzWirmUnUzIDTzADEFz3cq5nhQjNkU8fI3LIB692D5PjZUbxM2y9bnspGKKZmw3g5nYU2/TxAiSl7EC/jIGSqHEappsjG8DKWxbYEfIiKw+yXbBPvYfdxjC3nZfpnrlN4izfx/Ol63VzzE+ITfkbe0PQ1zW08jPH8a9JbvDbkOoX4uIMfYXBaI2+ckd+DmxlxRn6bO419xTUYXWgsfVINl81M60FzGqN5Yn4BkXmTvpyxX8b65jXqZLvvMX1z8eAf8KDe6FpzwC9QvrnJkLigL5FrEWlO07FqEIa8NjWHaEfqG0e5Edf83k39EoqjOPcoGsBg77TB0jQMe/oY2G3mO4aXukldsbz07pF0MbzRvaZ9mDVvda25+wKYfhZl1I8/F/S7nwvQ/cHEz67qY70Lj5UoVXFaVR/pnXOkNKeCc0ZzEXTxog7DS9LNf3rAmvwXpQqyU3HsjOHqMfz1Y7R34Wj51w+c9kAZKoGvFFCj3tXRHlCLNekBa3KoIUINHdQHcfWDCPWB3oUPlIjRr0EjZajud6kcaqV3dWUPqMWa9IA1OdSAPllxUIdx9TBCHeldOFIipuzv/SWo/8ve08bGcVw3M7t7u8c98o4U9U1RS1puKFsU74t3R9lIswJc27DruE2KFC0C43Q8mt+k7ihKQoNIsWlXSVRUaF3AbQzUTe1aaGvARQ3DThWULdzEQeNCBZpUPxKgsY3CQNvALhzAKQyk72P2445HUlLcDwQ2vLzR7M7Xe2/evHnz3ht9lBV01Wkv7XToalgms02ZoKtkXWPqrh7E0gexq5tLkKg+xM8OxLuqDdyCrm55Qp5oNb5LbHuqHnQ1cLpwXW8QD7YHsaMH2q3PD8Ssz0PWvBxy5mnN53u87szTwTL6nqQzXUi9L+nkXnuaJJhFJ5BF46z6PFr1uux0simetiGpPa14GtiepLJE/YAp4M28qnYRb0bTgT3zLGy0Y2BzxoyjvKTQuUMvY1wSYbmFrT/IEPNDKSxxUfGiel6xp9iIWlObwUwFMOv6v4eZIph13RzMXC9F5+8j6oKiUZI8oHuEoNuCfZGw+ATKBiAnXcJfAOtF/XuBZAb/bTFbUk9i6jLQpvQvyNnMBRYZAoHjsowOnddlKKICb0rCQEFUuSrLaoSTr0HS4+Q6JPdw8mVIZjj5gsTjD0pehiQKPzBLnsHOAId4GjsCnX1K8gx6Et69zcINDKBs/ItOX4D0NelnQf6VJPvy1JL+taD7TGJBx0NR9ikWnPyn4GuT7N1+J/j6aUl21CREYxtPKhwVJS8pHBUlLygcFSXPKxwVJd+nUVHyHR5VKJ8+g1s+IAqbHIcYwL9FunCTJPeEb8EoXiOfgCR5npFO+VrwGfcaPjPgs9f5M0QtMKnvITSA9q4h1MgD6fnj3uOM1OfXysb7mP9ILB8qxfx3MP9VOetfw+oYdpk/0qKoOCauapJZ11i5IpmUUMw8LrRsCd89qXh3cgF+jyOk1+HleZ35RJCZKcPM5YLU8HmlhVIc2XRgrgTp+a3tLIR/bXOzE6LV/rsCs4gLfEg1ol6U7GiB6RfkMInvLwOnvY+sPG22GEmQp4+Ns7adp5sxno5HPACHzFeJ/GEGJvUxzyU+KKHZpj9mq4OwG9+WvKt4TfJO4FWJ24RRgDRvCV6WvJe4Ioe6A1oeAfgP94AQm/ljghaIcbBlnOXNyjsSdiTdyEuVdn3ZCbuKbu05RzzGDYhf0t4s2A2SIfhQL+3NePONezO2Owp2jf3hrjEV7hrDpZ12ktGu0Zw9DI2lnxsijgH8Ko0Hgunnhi2EMewnGcZpOvgDMO+AT0Q7mEUMzAK9cD1Lg3nHXd3dCPodoToK93/s2+ihxxpILtqn0ab6kdMa7fUbsfoNdO/zbF0/SBQ9bovGC7addtBEynOwif6AUhxNKSmvv72J/lgT/bi38pyIUtIuK9rsUPnmBE0oL4lN9AZNJHUTyuttb6I31kQvmpN4yaiJDC3KYRMDoS6PlEy4LgFb6wuc9Hidgl2yl5jzs4vwRR85vPwvyYCbr63blDnUWmZke1kzu0HW1BJ8dn4LZzFIHwQGpyf2zmiO9+g5Trgb8HYh7ga1It7bRbhLQP5gO+4GY7gbhK2O9HZp3CWQwpl7PKUb2QUrISeRi1zWq7n/tArsjoixpOPWTInwrMuJXAYhnYidgcXSsJBHx8uxFzJWGCdJlHZi6WQsvStI/66UxjlfaB0uGbdFtmjDpj6aMCPbeRON9AV5L5t44jx3ctgA1jAso/x2ryC0UBC/SE6Sos1CAe1LPZVu9QxyPy0i26NNLBBlzAJRxiwQ053twlzhPuoa9jn5OSs4814XkUEVmYqjXeYa21ehyTUKfqRXkVqoMv3v/Ol3biPmRV7PzAhIfUsaf1xAnCG5teHqGTzXtn3YvZw5iUo4bbMSM4d4/7qMFVrMIXBRRFtE5JO4ih8CdomHbWgjWFIDerdIpxMWDwnV7MA9bzdwOdA+PbDQqMBcVeIYB1DqQselzMsBWDxkPwlUINqBaSoqYCcMbZqabDVNNbSxPnYJTUPJ943OH0CuIzHbxPOHrRycyJo9REWIBOpg6uaRoDogQd0oEoxOSFAaCVlGwhFGwsjNImGEkTASQ8KRm0VC9uaRsGc4hVs6RkLKf/PdlwcQiAaqSbtDJJhDPQESzO2QgLZsoQl3DyOhp8XN6IN2JGClHRHR4mpEX6UAGSBhGRoZdwIUYBGoMDKKkWbVAfFL6oMnqYWmJJlpYipBlo2sftfuvUNW4NfLCmE+SrEREkVGVXE280qAqsoQyCk9iCqyHRNkhsoIQg83cvwh17cgrz8w6iZDak6lwjxArq4FkJtm5AZHU3cGvp4UjsAJT6hSuN/cysEa+3lI+1YeVgO4EaLUSJncLuFtlv2qIa9YJkdryLuT+AtqgpmHsk9+dKrcOf0DQyZiVrdGYHPUZkyk9JmUwoATvLcaFbQBR1xZaKgfnrHKWS1Qm+vkOUucGr1hz9Ou0fISY1gUo5wkcKuAwTfQ2QHlC6Av5wwQk7VCYreJcSvslYZ/YBU3mnLVVycxoShBtkOe3WC37QS3ghVDPoYisSCTetmNkghQh40uIPeexE6gEbGJHuDooEa++6zh2M4OinxXAt6kTUuvz+KyxbRUzwKHWZKJpxZEPP5bj67x8pd5jtdVXAfTs5nL7YZrMYMBXh9DghFlqily41LSPOeHrvJQeWzj8AuEVAxNssWwA1svAmICD1MDR0QV5hORADjUdRrAqrgbC9mAKTShl/jcu5+9pywckHZLTOOWIy7WmBvEGgPaUyjWGNBBkJrImTgm1pitYo1wX0J3W4QIbrGOI9zSLYYgGzwVIedzHB1CGxh7Es3tVWdzexSzLDYEtTYYgraa2yv2tFLsWC0Jl76OkKA4QoIZBUP4QxlZoccnrUf9AeIhVx5fhBRitBvRS21Gjwn2GURmhqnMs7ouIzSlR+qi1T2qD0/hpBea0kui4YjkvmIQYAkm4gES54FHh+7knfxj211jt5B5h8mm1EKb0k6zcEuyazXwRktm9ARi59eUpf1eicZkR7HZQr/XjfhEv9c459hoQmyynz5FPmqvWHHFKPRabRbyHFcEYY0StZky4iRMTUYErTCeEDu7olSAchd5v6rQrRXdKQPL06uMy/dM6Wx08tS4MYDtd1OwA+ggs/oUV4mvVun8NR60x6KVAeXAYDng8BoxdFu8KCDCgFknYVFA1UoSdlJ3E2SJlExUZcBIjqOGP1EmPgmSyQpgfUQJjidkxuIJoZ2+hNYTpOECiYRrB0Ydj1xEL2bJKZm+tvhrnMzwqRoTEiZEWwmLojch2LGE6dLqjkouih/hU/9Ij26FK6RF5jwjQg514bKT5GHDgkVsy9VFdVwOzxlDyxlXf2QSuDlYCMcYwX6hrlJ/4OAHHWqw2XcxQ33ACFREXACxMWlS9fDS0y+TLS+TqBdK3iF74Me9Q6YwYBbynxZUEG/eGgOCIGQEEHIDqhFBwKuQPXiW+xstbjQy9PX5rmB764trQNBkoeB/8Cgl0SaY7a79R2O6WIdUsXsgtRblYlbGf1erZTOz/ltra5ELzzDpEmE3ipm+RT5DrXTs5rV/8UgU/0Bs41f8a1RE66KwoA7zN8euJsBXMs/QINkQmxBMG0SlPZiRQSAX5PWOSszCeH3hPqtARot516L2V36SAK7jEEBGBjMUZfi49FGQyHv3D2HcJlqdDe6V0h1CV+xYh0yX+4AR3MI2mFf9PEhu5xokZidW+dyJm0MqOCYkncCsy8YxihqCAvoqqTl1OS4AFHdfUAKDjCS4IOw/woL0zuB3it5xDfyl9PtW/WX6lpTI8lg7mPrRc6VNfuockGRABKHHhMZ9RMhuRcnInzbmiCYOk5pXepoYVZko1ZzNrDNd3UsrsI70wiCWrWHPaJKkdXgEDJPmkZNTOxt130got6UP2qfX72KjY1gTcaMNU+ptG4UhzOaodcpPzOJCg7YRnjWMELn0D2IRpDv4mUeZlKb+W5DlgAAwJn6Mk+AOgcLe52dRboV38xzdrfW9ATVi6/5P/vwN8z7WARJXIb2rNSSYZWHzUNOwgV6nVtSa2KReroUO8gRPB67iHFUB4FoZFf+F3yK6/dsJumQENEzRx5DJ78ewdz7tFvzdq7hfZyAgW6Ye7lz1u9DjzcUdrcRoe84ng6ibXJK5KgZgTPnsSeyEr6PoewKINMW8ORWPvid09D0ydTL5mJEjGhqtsfdwkUJISoSkharXDfQBixIdex+GEXY/h337ydmTPjoNqgaSOVYgyRyIQ+JhcL1k5i9otcJ+GzQMjs5nRz2w2xv3s50aNynyH+3RYvWig3qXRxaILZEAFSr2Y5EAtedvPBLgkODFdrtRG2HDnRrCg7PuMk5yIrMICAYDwYp1FjkC1tEWtnCITGvDFUi4v9wiQosgH118kJyeuKAXIBFbWAQuLI7/I1pYMBKD/0Lc01V9FD/mo/gxsfgxb+P2soOU42kh57GYHGOSHOOQysu/wosYui3p82Q0hRRsA6nYItLIUG24r0Ae5tGfe/ez88wXWIZHJU2/lkshuaebaxqmkUI3M3SqTcZLnGNmHg1ydOyQLSzRZejADfs9wwKyD2dUNlyyOBKpgVNWfYInrek/Qf6WKZ68FNLTapW6FWv8E6TMwK3p4wGoUDHspwhYHtrMk1kri4AqNlOVzs2Q5HD1PNNLZpalgm6tzqMgBaTURSFg2Ol9JOwEzF0DtVos0B02Msf/42vPv/T6Y//0ozfFY5ix5/j7j/z+13/vh9/4u1fOPbb2YFCl9OK1cMk/e+SHX7r6zz+4PK8LXnz7S//6rSv/+ab52NpxCiCK6Ad24aCwBt0hXaYMDL5N/2kCF3DhVp5okrqkNRNlbeJ02YjT3XwYoQ/Hr/7m/foPfSjtf0WfqLF/ncOhh8+cJPcGYFO0UEMpiuoq+ReRgtFDaKU8g8oxjupqUhwOZG4cxxWLjepiOo4r7YxBeLmbNj5p/fndkbwXLzDnfl9F0AEeYWlBT4QnbcOoUC1xOlwTEjq6Kp/JjYp1OnbTVhvrwZmnDmZA5TkVnNBBpefu7zZIWYsz6p5uk3nbq8FnrwUHeWQLqV8gY0edHDKgGJULci6Z5Rf9cfKHhfmYOIDxR46JAVwl0FcQ5MLDhoNGPxiQJ/NSNOBX9RoWNoir1v2ks8ET3HU+jYR/Czfzl9yy/yJNjteF/70vxpbizBX+NeBJkkc7MuRB9m1XH1AQVMW+7eo9/pdwezQAr2I7IOAih/wbrucPZCciDraIGKVl2AgUACN6n4AakhLr2ngne+U3186LKC78MCDOwThJycxfBaQcRtQN9xn+te1KFeObVV/ec13b1V8NOh8apRFzjtrpsC1Ou/yN1N+ksMVob8UbrneVloA2LAWa/wcBhYW23ufQPkc8FZg5HaJAgv4zNG5i0fiHuDS3sQ8mmULnPgOPPBQ60B8aNkkLgJMfXbNNxGfAGSSr2uVhPiIK2qFlBl14YbMJS29rbI1NYgBgxnIQYiOIAZDaGAMAZYwEyxiJDTJGq+pXkv+fn4r5nmNoHh6HopmCZPvMF0kgNbUWL8bi3WelUp1DQG0B8IEI4P10zLU9wAeGNbgA4P0IcKcd4J26GQoJ/6Na62/quj7SWv+Maq0D3n3xQpx3r13QvPs61G/fCOTR/y/qt1iHflbUb8xDIvXboWhZ0VDuoG39mqSQjNd58rZyH3MyEtDp1J/kuiDijwP0yoR6A8w4IkZmxk7IjBWLk9pYQPhrEX9TOuBxSybRaoqoFjcvBh23wD8yf80VftUAQSLOR5BT4RxKs4FJp6NZc5v9vRns71Ww9zVx78uBifBWjta976agoP29GTuSNFT8SFbqaJLBTl8NSd7pB6eyGw3N9Ims0fFE1uAw4xi9bYsgR7Oorke+JvQAUXRGxU/nIGqCW6QptiG6U0sQNVdHpky7ou1YOEMYoyn6j0Sg7o+TUtClS+8kF2bw6ii+myt7tHA0O1c/Wz9TXVierx+tLS2MLeCL+mJ1sVb3Pj1d9+C1tzTlrUDygaXJ+seaHhU9Ol+tzTWnq811eQz/F8ngC2/dpa/pM29drKtj8Hescaq5Uhur1kqVqWo1n62NV2onarXJbK5eL+ezlRNThROl+kShWp4sT02UxuZnTjSqjbNjdJPRWLNRG5taWDnaaN50Rc2VSaqmebYJz2JtrHEab+AaW1x6aGW6Ua9ONj+M2perizN0rddPU1k05kb19EOr9drYwtIkVrguu0Rwi5q3tFpvTM0vnRawDZNSPAi/A/BY8NjwpAReUSeEA08SHiD58D8JjwtP1ZtaaixU6b4qb6VRnVnxZpAQFuqLfDWf16ivnGos1ie96qJHd455p6fri4TfU4uT9cb8WSzKN4t5kzOT3uLSihCnoYV7oP7fVkL0wO9dWDKbzeay+WwhW8yOZ0vZcraSnchlc7lcPlfIFXPjuVKunKvkJvLZfC6fzxfyxfx4vpQv5yv5iUK2kCvkC4VCsTBeKBXKhUphopgt5or5YqFYLI4XS8VysVKcGM+O58bz44Xx4vj4eGm8PF4ZnyhlS7lSvlQoFUvjpVKpXKqUJsrZcq6cLxfKxfJ4uVQulyvliUq2kqvkK4VKsTJeKVXKlUplYgK6OAHNT0DVE1BsArI0bH/a54GlT9Wm65On5uuNem2+OrNQn3yottSoN9vw1y0YhmmNO0fnZ+DphacPnh3w9Os8fLcTnl3w7IZnDzwLn/377x558N9qZ/w/+czJ/V9+5fYv/Lr8+uO/9O+pF//2qbe+9U2Tp0JIUYBunBAeZjbXAZef1XUegadGFzd6QJEzU2eJEIjmvemlpTlvqrG04FW9cBZ4PLUGgT7vh7KXNC3Gx7EXHv4eqWzFO9bVOv598Oj+AbdB+vJO1IEEMQdKAAFTZ6ExIYK+fly3sx8buju53FiaPFWrN5oyBclavdmsT46eOKu6T8+sjALPW15aBIK3s0fz45WjhQzm6ovVRnEGJ7JHS7mjOXkxulqwRwWXCNIFgoahhKRb7pSy+w2ZhU9yQjqHYDYtNVaaUnQdVOmQK/uIOL2u4o6gV8JsHNusm7JzN5UpYbSJ201DxC7ejF+6Gb/Ik672s78v3QXDQnCdTQIgR6PU1BJM5+COTgtKrdRdqzkDi0DSerhRrdWduSS8BpxONhP4+lSzmYDizaXFJn/XvZxa7mkYierDeNtlugu6NDlD13tmHKDrSej85LmG2em+yOTJpebofH21Pt9c7ptzGqa+E3JHf311pobd1BNkdHlpsnkuaDddbc6NVh+GT0erUyv1Rj/d9qlvKrXHjYbBw7En61PVU/MrTXO6Pr/cXN4dvgB6b2IPw7tM9yTSQKpG7FZHx5KIcZWBzV/8skeR2KOQkcrshjs4HRCR9qlPSalu9OpHufXNjSp+nSm2sl/tg251vhvSSNiSOphTi0ryTZo4oczOF1n2yc53SfapTtdR9hmbXiLZZyZSUihp6dsc5bnNZo26DailtnKqOo8TJkjCvDGb0zML0eTBWZV0QIDBEyp5wxMlUQAM3igqHBsKSbzudZ+SwmToAehbLlh0urBmwxBmQqhBJRWMw4IB2HgBJg+nL0GD6RP2bWpW7pTNT5jBZLWp0q7ENFS2Mt1r1041GtDtHWIg8StIWtb2V0PCRzdwdaXTDVhwTOqulTxgfjspgrt/lTzTtVeKHQzyUbxsdzRiHrat8B7gZdW1W4re+DfBpcD23k2vBd5Qb3RJMDR7Gi+f7Y+/jl0abN96XdcGd91liEy8Cn2JcGu9ulmYronWMeDXkNtlH5BbMceuBw2xO16OGN0osUoDVun+DrCDaqXY2Wl08MaxB2Urx+1hTppmjpvZAG1q0RC99iED+GR6a37c37W/re2QIxtip32LWt4VcusdMW69O+LWeK9yX7wGJlVD7LGH5basfEP39XXA++yPG8v75zIhmx+4MTZ/YANFARufhAoMMUiz7GB8lrk0y1J6lu0NZtmA8LB/weimTi3WRnmWyCF3LHaVdSK+pDqxNVXqRdXoEttQjovre5xafk5sQP3HGGmHGPW3uK4UFqN7RNjDau7Q1si+zU1LkYwQfLuwbzWWDy8fCVE8GkPx0QjFLvBqDRtjTFwPWqlrjErgdIDK/NwtISoLN4bKogssyQ7QN85MshRH3zDB+FbdxWyAvoIouz3Qc40y4NQV6w1g1CLTCaNGR76W7MDJdnXkVHZnBuVsZDpdnVmO3YHhdG3KTNzOrCS5CSNxOvCI1CYTv6fTdO7tMEv7Ok6wne5BKfZuus5YlrAtvGF8b+IztIJdxwXI8NWN3NXsAPWJLgPFPHfQ3qFmBVBLtOjsEgcTNWr6um9phm9v/IJpWkpTeint9sz/Lu9achqGgajHsfNtQgtS6EfqsrAJYsshWHICRKUuEFkUCY4BV+AM7LgKZwH/YsWJp2kkdiwjJ/H8/Oa92fgrsK3U9EqC9UqI5oAw0x6wme1kg13TmuG8lct70Z2C0gGrNdyHOi1Rek1tnzIHRIcVYhfola2S2fZDnJA0FVWwbP/GDQ5kCiO0v5Tg/qrT3/iYE+ljgft4onC07dfUlNssm4JA6cYXgQanfbsn5CwrgRQdWyV/5m+S7IX+yLBDnvJBDGncO0ezs/BFvszW3YvuW9XIhUD+zAtLdSsZMvhgclLQEilwKzrGTmDxvvJy+2ocJ6Z5ozOupM4I3Ee2sZth0kAhH/9bo0KHkUdHGhEPcutkBLFOh3EuGwNyk2PBKx+PXJAJbUYabXZDZgLD5MgXFo54qqRqqR6f5HxKKEBnabt7ea7hXbCnmKw8X+mOdf8AfqVJ/UIz8OlMhspMrqwOjcyKuDbqB3jSOTbyVJlvwLcFZo7f+AMGXaBl4oYlxBtotMGy6P4iRpEBthA6EDBS91LNaQ2xYhZUeRc3vyEoyGr/WqHBLsWiL956fBHMW8tO5Jk7TeH2xW4uwt72rXREDYOMLX1PGu6eKidL3aGW7nYrbR7cMUouBzJq6x7QA9t98d8X6OjxzS/lwkXHoIgAAA==
  immutable: true
  kind: ConfigMap
  metadata:
    name: reeve-taints-copy-8b4a61ba0faae9f0
    namespace: default
- apiVersion: reeve.dev/v1alpha1
  kind: Policy
  metadata:
    generation: 1
    name: taints
  spec:
    source:
      configMap:
        key: policy.wasm.gz
        name: mirror
    suspend: false
  status:
    conditions:
    - lastTransitionTime: "2027-01-02T03:24:59Z"
      message: The spec is mirror-taint 0.3.0 (revision fd5ca24269f0)
      observedGeneration: 1
      reason: Loaded
      status: "True"
      type: Accepted
    - lastTransitionTime: "2027-01-02T03:24:59Z"
      message: mirror-taint 0.3.0 (revision fd5ca24269f0) is in force
      observedGeneration: 1
      reason: Running
      status: "True"
      type: Ready
    current:
      digest: sha256:4bcaba85c96f2ecc478e77f38615187887ede7d8743a4a743144cf6d13cb3b2b
      name: mirror-taint
      namespace: default
      revision: fd5ca24269f0
      settings: {}
      signedBy: 557c0ee77f6a8a8a
      source:
        configMap:
          key: policy.wasm.gz
          name: reeve-taints-copy-8b4a61ba0faae9f0
      version: "0.3.0"
    observedGeneration: 1
    specDigest: 367e5a5351b8
- apiVersion: v1
  binaryData:
    policy.wasm: >-
      AGFzbQ0AAQAHigEBQgsBeAQAB2luc3RhbnQDAAABbwJzcwFwAgQABXBhaXJzAwADAXIDA25vdwEIc2V0dGluZ3MEBWV4dHJhBAQAB2NvbnRleHQDAAUBdwQACGR1cmF0aW9uAwAHAXIEBG5hbWVzBmxhYmVscwQLYW5ub3RhdGlvbnMEBWV4dHJhBAQABG5vZGUDAAkKHQEAGHJlZXZlOnBvbGljeS90eXBlc0AwLjEuMAUABw0BQgEEAAVlcnJvcgMBChgBABN3YXNpOmlvL2Vycm9yQDAuMi4wBQEGCgEDAAEFZXJyb3IHsgEBQgsEAA1vdXRwdXQtc3RyZWFtAwECAwIBAgQABWVycm9yAwABAWkCAXECFWxhc3Qtb3BlcmF0aW9uLWZhaWxlZAEDAAZjbG9zZWQAAAQADHN0cmVhbS1lcnJvcgMABAFoAAFwfQFqAAEFAUACBHNlbGYGCGNvbnRlbnRzBwAIBAAuW21ldGhvZF1vdXRwdXQtc3RyZWFtLmJsb2NraW5nLXdyaXRlLWFuZC1mbHVzaAEJChoBABV3YXNpOmlvL3N0cmVhbXNAMC4yLjAFAwYSAQMAAg1vdXRwdXQtc3RyZWFtBzIBQgUCAwIBBAQADW91dHB1dC1zdHJlYW0DAAABaQEBQAAAAgQACmdldC1zdGRlcnIBAwoaAQAVd2FzaTpjbGkvc3RkZXJyQDAuMi4wBQUBzecBAGFzbQEAAAABXA5gA39/fwF/YAJ/fwF/YAJ/fwBgAAF/YAR/f39/AGABfwBgAABgB39/f39/f38AYAN/f38AYAZ/f39/f38AYAV/f39/fwBgAX8Bf2AEf39/fwF/YAV/f39/fwF/AssBBBV3YXNpOmNsaS9zdGRlcnJAMC4yLjAKZ2V0LXN0ZGVycgADFXdhc2k6aW8vc3RyZWFtc0AwLjIuMC5bbWV0aG9kXW91dHB1dC1zdHJlYW0uYmxvY2tpbmctd3JpdGUtYW5kLWZsdXNoAAQTd2FzaTppby9lcnJvckAwLjIuMBRbcmVzb3VyY2UtZHJvcF1lcnJvcgAFFXdhc2k6aW8vc3RyZWFtc0AwLjIuMBxbcmVzb3VyY2UtZHJvcF1vdXRwdXQtc3RyZWFtAAUDTUwGBwIFCAkKBQUFAQUDBggDAgsBBQYICgAIAgwIBAIIDAUBBQABAAEAAQUNDQIBBgYICQUBCgYCAgIFBQUBAgIIBAIAAQABAgICAgwMBAUBcAEaGgUDAQACBhYDfwFBgIAEC38AQaCNBAt/AEGSjQQLB+cCDAZtZW1vcnkCAAtfX2hlYXBfYmFzZQMBMWNhYmlfcG9zdF9yZWV2ZTpwb2xpY3kvYWJvdXRAMC4xLjAjY2hlY2stc2V0dGluZ3MACytjYWJpX3Bvc3RfcmVldmU6cG9saWN5L2Fib3V0QDAuMS4wI2Rlc2NyaWJlAAwuY2FiaV9wb3N0X3JlZXZlOnBvbGljeS9sYWJlbC1tZXJnZUAwLjEuMCNtZXJnZQANJ3JlZXZlOnBvbGljeS9hYm91dEAwLjEuMCNjaGVjay1zZXR0aW5ncwAOIXJlZXZlOnBvbGljeS9hYm91dEAwLjEuMCNkZXNjcmliZQATJHJlZXZlOnBvbGljeS9sYWJlbC1tZXJnZUAwLjEuMCNtZXJnZQAVBm1lbWNtcAAbH2NhYmlfcmVhbGxvY193aXRfYmluZGdlbl8wXzYxXzEATgxjYWJpX3JlYWxsb2MATwpfX2RhdGFfZW5kAwIJHwEAQQELGSwqMTcmJygpJTNGR0hJSktMP0BBQjo7RU8KitQBTAIAC8QGAQh/AkACQAJAAkAgAkUNACABIAJBGGxqIQcgAyAEaiEIA0AgASIJQRhqIQEgCSgCBCICIAkoAghqIQogAyEEAkACQAJAA0AgAiAKRg0BAkACQCACLAAAIgtBf0wNACACQQFqIQIgC0H/AXEhDAwBCyACLQABQT9xIQ0gC0EfcSEMAkAgC0FfSw0AIAxBBnQgDXIhDCACQQJqIQIMAQsgDUEGdCACLQACQT9xciENAkAgC0FwTw0AIA0gDEEMdHIhDCACQQNqIQIMAQsgDUEGdCACLQADQT9xciAMQRJ0QYCA8ABxciIMQYCAxABGDQIgAkEEaiECCyAEIAhGDQICQAJAIAQsAAAiC0F/TA0AIARBAWohBCALQf8BcSELDAELIAQtAAFBP3EhDSALQR9xIQ4CQCALQV9LDQAgDkEGdCANciELIARBAmohBAwBCyANQQZ0IAQtAAJBP3FyIQ0CQCALQXBPDQAgDSAOQQx0ciELIARBA2ohBAwBCyANQQZ0IAQtAANBP3FyIA5BEnRBgIDwAHFyIgtBgIDEAEYNAyAEQQRqIQQLQS0hDQJAIAtB3wBGDQAgC0GAgMQARg0DIAshDQsgDCANRg0ADAILCyAEIAhGDQECQAJAIAQsAAAiAkF/TA0AIAJB/wFxIQIMAQsgBC0AAUE/cSELIAJBH3EhDQJAIAJBX0sNACANQQZ0IAtyIQIMAQsgC0EGdCAELQACQT9xciELAkAgAkFwTw0AIAsgDUEMdHIhAgwBCyALQQZ0IAQtAANBP3FyIA1BEnRBgIDwAHFyIgJBgIDEAEYNAgsgAkGAgMQARg0BCyABIAdHDQEMAgsLQQAhCyAJKAIUIgZBAEgNAiAGRQ0BIAkoAhAhBQtBASELQQAoAviMhIAAIgJBoI2EgAAgAkGgjYSAAEsbIgQgBmoiAiAESQ0BAkAgAkEQdiACQf//A3FBAEdqIg0/ACIMTQ0AIA0gDGsiDUEEIA1BBEsbQABBf0YNAgtBACACNgL4jISAACAGRQ0CIAQgBSAG/AoAAAwCC0EBIQRBACEGDAELIAsgBhCGgICAAAALIAAgBjYCDCAAIAQ2AgggACAGNgIEIABBADYCAAscAAJAIABFDQAgACABEJSAgIAAAAsQkYCAgAAAC2ABAn8CQCAAKAIAIgFFDQAgASAAKAIEIgJqQQAoAviMhIAARw0AQQAgAjYC+IyEgAALAkAgACgCDCIBRQ0AIAEgACgCECIAakEAKAL4jISAAEcNAEEAIAA2AviMhIAACwvABQEIfyABIAJqIQNBACEEIAEhAgJAAkADQCAEIQUCQAJAIAIiBCwAACIGQX9MDQAgBEEBaiECIAZB/wFxIQYMAQsgBC0AAUE/cSECIAZBH3EhBwJAIAZBX0sNACAHQQZ0IAJyIQYgBEECaiECDAELIAJBBnQgBC0AAkE/cXIhAgJAIAZBcE8NACACIAdBDHRyIQYgBEEDaiECDAELIAJBBnQgBC0AA0E/cXIgB0ESdEGAgPAAcXIhBiAEQQRqIQILIAIgBGsgBWohBAJAIAZBd2pBBUkNACAGQSBGDQAgBkGFAUkNAgJAAkACQAJAIAZBCHYiB0Fqag4bAAYGBgYGBgYGBgIGBgYGBgYGBgYGBgYGBgYBAwsgBkGALUYNAwwFCyAGQYDgAEYNAgwECyAGQf8BcS0A3IeEgABBAnENAQwDCyAHDQIgBkH/AXEtANyHhIAAQQFxRQ0CCyACIANHDQALQQAhBUEAIQQMAQsgAiADRg0AA0ACQCADIgdBf2oiAywAACIGQX9KDQACQAJAIAdBfmoiAy0AACIIwCIJQUBIDQAgCEEfcSEIDAELAkACQCAHQX1qIgMtAAAiCMAiCkFASA0AIAhBD3EhCAwBCyAHQXxqIgMtAABBB3FBBnQgCkE/cXIhCAsgCEEGdCAJQT9xciEICyAIQQZ0IAZBP3FyIQYLAkACQCAGQXdqQQVJDQAgBkEgRg0AIAZBhQFJDQECQAJAAkACQCAGQQh2IghBamoOGwAFBQUFBQUFBQUCBQUFBQUFBQUFBQUFBQUFAQMLIAZBgC1GDQMMBAsgBkGA4ABGDQIMAwsgBkH/AXEtANyHhIAAQQJxDQEMAgsgCA0BIAZB/wFxLQDch4SAAEEBcUUNAQsgAiADRw0BDAILCyAEIAJrIAdqIQQLIAAgBCAFazYCBCAAIAEgBWo2AgALiwQDAn8BfgJ/QQEhBkEEIQcCQAJAIAWtIAOtfiIIQiCIp0UNAEEAIQMMAQsCQCAIpyIDQYCAgIB4IARrTQ0AQQAhAwwBCwJAAkACQAJAAkACQCABRQ0AAkAgBSABbCIBIAJqQQAoAviMhIAARg0AIARBf2oiB0EAKAL4jISAACIFQaCNhIAAIAVBoI2EgABLG2oiBSAHSQ0DIAVBACAEa3EiBSADaiIHIAVJDQMCQCAHQRB2IAdB//8DcUEAR2oiCT8AIgpNDQAgCSAKayIJQQQgCUEESxtAAEF/Rg0EC0EAIAc2AviMhIAAIAVFDQMCQCABRQ0AIAUgAiAB/AoAAAsgBSECDAILIAMgAmoiByADSQ0CIAdBEHYgB0H//wNxQQBHaiIFPwAiAU0NAyAFIAFrIgVBBCAFQQRLG0AAQX9HDQMMAgsCQCADDQAgBCECDAQLIARBf2oiB0EAKAL4jISAACICQaCNhIAAIAJBoI2EgABLG2oiAiAHSQ0BIAJBACAEa3EiAiADaiIHIAJJDQECQCAHQRB2IAdB//8DcUEAR2oiBT8AIgFNDQAgBSABayIFQQQgBUEESxtAAEF/Rg0CC0EAIAc2AviMhIAACyACDQILIAAgBDYCBAwCC0EAIAc2AviMhIAACyAAIAI2AgRBACEGC0EIIQcLIAAgB2ogAzYCACAAIAY2AgALmAEBAn8jgICAgABBEGsiBSSAgICAACAFQQRqIAAoAgAiBiAAKAIEIAIgAWoiASAGQQF0IgIgASACSxsiAUEIQQQgBEEBRhsiAiABIAJLGyIBIAMgBBCJgICAAAJAIAUoAgRBAUcNACAFKAIIIAUoAgwQhoCAgAAACyAFKAIIIQQgACABNgIAIAAgBDYCBCAFQRBqJICAgIAACzoBAX8CQCAALQAARQ0AIAAoAggiAUUNACABIAAoAgQiAGpBACgC+IyEgABHDQBBACAANgL4jISAAAsLzAIBBX8CQCAAKAIEIgFFDQAgASAAKAIAIgJqQQAoAviMhIAARw0AQQAgAjYC+IyEgAALAkAgACgCDCIBRQ0AIAEgACgCCCICakEAKAL4jISAAEcNAEEAIAI2AviMhIAACwJAIAAoAhQiA0UNACADIQEgACgCECIEIQADQAJAIABBBGooAgAiAkUNACACIAAoAgAiBWpBACgC+IyEgABHDQBBACAFNgL4jISAAAsCQCAAQQxqKAIAIgJFDQAgAiAAQQhqKAIAIgVqQQAoAviMhIAARw0AQQAgBTYC+IyEgAALAkAgAEEUaigCACICRQ0AIAIgAEEQaigCACIFakEAKAL4jISAAEcNAEEAIAU2AviMhIAACyAAQRhqIQAgAUF/aiIBDQALIANBGGwiAEUNACAAIARqQQAoAviMhIAARw0AQQAgBDYC+IyEgAALC/kDAQd/IAAoAgwhASAAKAIIIQICQAJAAkAgAC0AAA0AAkAgAUUNACABIQMgAiEEA0ACQCAEQQRqKAIAIgVFDQAgBSAEKAIAIgZqQQAoAviMhIAARw0AQQAgBjYC+IyEgAALAkAgBEEMaigCACIFRQ0AIAUgBEEIaigCACIGakEAKAL4jISAAEcNAEEAIAY2AviMhIAACyAEQRBqIQQgA0F/aiIDDQALIAFBBHQiBEUNACAEIAJqQQAoAviMhIAARw0AQQAgAjYC+IyEgAALIAAoAhQiAUUNAiAAKAIQIQJBACEDAkACQCABQQFGDQAgAUEBcSEHIAFBfnEhBiACIQRBACEDA0ACQCAEQQRqKAIAIgVFDQAgBSAEKAIAIgBqQQAoAviMhIAARw0AQQAgADYC+IyEgAALAkAgBEEMaigCACIFRQ0AIAUgBEEIaigCACIAakEAKAL4jISAAEcNAEEAIAA2AviMhIAACyAEQRBqIQQgBiADQQJqIgNHDQALIAdFDQELIAIgA0EDdGoiBCgCBCIDRQ0AIAMgBCgCACIEakEAKAL4jISAAEcNAEEAIAQ2AviMhIAACyABQQN0IgRFDQIgBCACakEAKAL4jISAAEYNAQwCCyABRQ0BIAEgAmpBACgC+IyEgABHDQELQQAgAjYC+IyEgAALC5QLAgp/AX4jgICAgABBIGsiAiSAgICAAAJAQQAtAJGNhIAADQAQhICAgABBAEEBOgCRjYSAAAsCQAJAAkACQAJAIAFB1qrVKk8NAEEAIQMCQAJAIAFBGGwiBA0AQQQhBUEAIQYMAQtBACgC+IyEgAAiB0GgjYSAACAHQaCNhIAASxsiB0F8Sw0CIAdBA2pBfHEiBSAEaiIHIAVJDQICQCAHQRB2IAdB/P8DcUEAR2oiBj8AIghNDQAgBiAIayIGQQQgBkEESxtAAEF/Rg0DC0EAIAc2AviMhIAAIAEhBiAFRQ0CCyACQQA2AgwgAiAFNgIIIAIgBjYCBAJAIAFFDQBBACEGIAAhA0EAIQQDQCADQQxqKAIAIQggA0EIaigCACEJIANBBGooAgAhCiADKAIAIQsCQCAEIAIoAgRHDQAgAkEEahCPgICAACACKAIIIQULIAUgBmoiByAKNgIAIAdBFGogCDYCACAHQRBqIAk2AgAgB0EMaiAINgIAIAdBCGogCjYCACAHQQRqIAs2AgAgAiAEQQFqIgQ2AgwgA0EQaiEDIAZBGGohBiABIARHDQALAkAgAUEEdCAAakEAKAL4jISAAEcNAEEAIAA2AviMhIAACyACKAIIIQUgAigCBCEGIAEhAwsCQEEAKAKMjYSAAEH/////B3FFDQAQkICAgABFDQQLQQAoAoSNhIAADQJBAEEBNgKIjYSAACACQRBqIAUgA0GVgISAAEEKQZ+AhIAAQRAQhYCAgAAgAigCHCEKIAIoAhghByACKAIUIQgCQAJAIAIoAhBFDQAgCiEJIAchCgwBCyACQRBqIAUgA0HMgISAAEEFQdGAhIAAQQQQhYCAgAAgAikCGCEMIAIoAhQhBAJAIAIoAhBBAUcNACAMQiCIpyEJIAynIQoCQCAIDQAgBCEIDAILAkAgCCAHakEAKAL4jISAAEYNACAEIQgMAgtBACAHNgL4jISAACAEIQgMAQsCQCAIQYCAgIB4Rw0AIAQhCSAHIQgMAQsCQCAIRQ0AIAggB2pBACgC+IyEgABHDQBBACAHNgL4jISAAAtBgICAgHghCAJAIARFDQAgBCAMpyIHakEAKAL4jISAAEcNAEEAIAc2AviMhIAACwsCQCADRQ0AIAUhAwNAAkAgAygCACIHRQ0AIAcgA0EEaigCACIEakEAKAL4jISAAEcNAEEAIAQ2AviMhIAACwJAIANBDGooAgAiB0UNACAHIANBEGooAgAiBGpBACgC+IyEgABHDQBBACAENgL4jISAAAsgA0EYaiEDIAFBf2oiAQ0ACwsCQCAGRQ0AIAZBGGwgBWpBACgC+IyEgABHDQBBACAFNgL4jISAAAsCQAJAIAhBgICAgHhGDQBBAEEBOgDgjISAAAJAAkAgCCAJTQ0AIAggCmohB0EAKAL4jISAACEEAkAgCQ0AQQEhAyAHIARHDQJBACAKNgL4jISAAAwCCwJAIAcgBEYNAEEAKAL4jISAACIDQaCNhIAAIANBoI2EgABLGyIDIAlqIgcgA0kNCQJAIAdBEHYgB0H//wNxQQBHaiIEPwAiAU0NACAEIAFrIgRBBCAEQQRLG0AAQX9GDQoLQQAgBzYC+IyEgAAgCUUNAiADIAogCfwKAAAMAgsgCSAKaiIDIAlJDQgCQCADQRB2IANB//8DcUEAR2oiBz8AIgRNDQAgByAEayIHQQQgB0EESxtAAEF/Rg0JC0EAIAM2AviMhIAAIApFDQgLIAohAwtBACADNgLkjISAAEEAIAk2AuiMhIAADAELQQBBADoA4IyEgAALIAJBIGokgICAgABB4IyEgAAPCxCRgICAAAALQQQgBBCGgICAAAsAC0GIi4SAAEHpAEG8i4SAABCSgICAAAALQQEgCRCGgICAAAALfwEDfyOAgICAAEEQayIBJICAgIAAIAFBBGogACgCACICIAAoAgQgAkEBdCICQQQgAkEESxsiAkEEQRgQtYCAgAACQCABKAIEQQFHDQAgASgCCCABKAIMEIaAgIAAAAsgASgCCCEDIAAgAjYCACAAIAM2AgQgAUEQaiSAgICAAAsMAEEAKAL8jISAAEULFwBBl4SEgABBI0GohISAABCSgICAAAALRwEBfyOAgICAAEEgayIDJICAgIAAIAMgATYCECADIAA2AgwgA0EBOwEcIAMgAjYCGCADIANBDGo2AhQgA0EUahCtgICAAAALqBMCEX8CfiOAgICAAEEQayIAJICAgIAAAkBBAC0AkY2EgAANABCEgICAAEEAQQE6AJGNhIAACwJAAkACQAJAAkACQAJAAkACQAJAAkBBACgC+IyEgAAiAUGgjYSAACABQaCNhIAASxsiAkFvSw0AAkAgAkEQaiIBQRB2IAFB//8DcUEAR2oiAz8AIgRNDQAgAyAEayIDQQQgA0EESxtAAEF/Rg0BC0EAIAE2AviMhIAAIAJBACkAgICEgAA3AAAgAkEAKQCIgISAADcACCABQaCNhIAAIAFBoI2EgABLGyIEQXpLDQECQCAEQQVqIgFBEHYgAUH//wNxQQBHaiIDPwAiBU0NACADIAVrIgNBBCADQQRLG0AAQX9GDQILQQAgATYC+IyEgAAgBEEAKACQgISAADYAACAEQQAtAJSAhIAAOgAEQQAoAviMhIAAIgFBoI2EgAAgAUGgjYSAAEsbIgFBfEsNAiABQbR/Sw0CAkAgAUEDakF8cSIBQcgAaiIGQRB2IAZB/P8DcUEAR2oiAz8AIgVNDQAgAyAFayIDQQQgA0EESxtAAEF/Rg0DC0EAIAY2AviMhIAAIAFFDQJBACgC+IyEgAAiA0GgjYSAACADQaCNhIAASxsiBUF1Sw0DAkAgBUEKaiIDQRB2IANB//8DcUEAR2oiBz8AIghNDQAgByAIayIHQQQgB0EESxtAAEF/Rg0EC0EAIAM2AviMhIAAIAVBACkAlYCEgAA3AAAgBUEALwCdgISAADsACCADQaCNhIAAIANBoI2EgABLGyIDQW9LDQQCQCADQRBqIgdBEHYgB0H//wNxQQBHaiIIPwAiCU0NACAIIAlrIghBBCAIQQRLG0AAQX9GDQULQQAgBzYC+IyEgAAgA0EAKQCfgISAADcAACADQQApAKeAhIAANwAIIABBCGpBr4CEgABBHRCIgICAACAAKAIMIgdBf0wNBgJAIAcNAEEBIQoMBgsCQAJAQQAoAviMhIAAIghBoI2EgAAgCEGgjYSAAEsbIgogB2oiCCAKSQ0AIAAoAgghCyAIQRB2IAhB//8DcUEAR2oiCT8AIgxNDQEgCSAMayIJQQQgCUEESxtAAEF/Rw0BC0EBIAcQhoCAgAAAC0EAIAg2AviMhIAAIAdFDQUgCiALIAf8CgAADAULQQFBEBCGgICAAAALQQFBBRCGgICAAAALQQRByAAQlICAgAAAC0EBQQoQhoCAgAAAC0EBQRAQhoCAgAAACwJAAkBBACgC+IyEgAAiCEGgjYSAACAIQaCNhIAASxsiCEF6Sw0AAkAgCEEFaiIJQRB2IAlB//8DcUEAR2oiDD8AIgtNDQAgDCALayIMQQQgDEEESxtAAEF/Rg0BC0EAIAk2AviMhIAAIAhBACgAzICEgAA2AAAgCEEALQDQgISAADoABAJAQQAoAviMhIAAIglBoI2EgAAgCUGgjYSAAEsbIglBe0sNACAJQQRqIgxBEHYgDEH//wNxQQBHaiILPwAiDU0NAiALIA1rIgtBBCALQQRLG0AAQX9HDQILQQFBBBCGgICAAAALQQFBBRCGgICAAAALQQAgDDYC+IyEgAAgCUHywo3bBjYAACAAQdWAhIAAQRgQiICAgAAgACgCBCIMQX9MDQACQAJAIAwNAEEBIQsMAQtBACgC+IyEgAAiC0GgjYSAACALQaCNhIAASxsiCyAMaiINIAtJDQIgACgCACEOAkAgDUEQdiANQf//A3FBAEdqIg8/ACIQTQ0AIA8gEGsiD0EEIA9BBEsbQABBf0YNAwtBACANNgL4jISAACAMRQ0AIAsgDiAM/AoAAAsgAUKKgICAgAI3AgggASAFNgIEIAFBCjYCACABIAw2AkQgASALNgJAIAEgDDYCPCABQQQ2AjggASAJNgI0IAFChYCAgMAANwIsIAEgCDYCKCABQQU2AiQgASAHNgIgIAEgCjYCHCABIAc2AhggAUEQNgIUIAEgAzYCEEEAIAQ2AuiMhIAAQQBBBTYC7IyEgABBAEEQNgLkjISAAEEAIAI2AuCMhIAAQQAoAviMhIAAIgJBoI2EgAAgAkGgjYSAAEsbIgJBfEsNAiACQUxLDQICQCACQQNqQXxxIgJBMGoiBEEQdiAEQfz/A3FBAEdqIgU/ACIITQ0AIAUgCGsiBUEEIAVBBEsbQABBf0YNAwtBACAENgL4jISAACACRQ0CIAEpAgQiEUIgiCISpyEEIBGnIQUgEUL/////nwFWDQMgBUEKaiEIQQAoAviMhIAAIQ0CQCASQgBSDQACQCAIIA1HDQBBACAFNgL4jISAAAtBASEFDAQLAkAgCCANRg0AQQAoAviMhIAAIghBoI2EgAAgCEGgjYSAAEsbIg0gBGoiCCANSQ0FAkAgCEEQdiAIQf//A3FBAEdqIg8/ACIQTQ0AIA8gEGsiD0EEIA9BBEsbQABBf0YNBgtBACAINgL4jISAAAJAIARBCiAEQQpJGyIIRQ0AIA0gBSAI/AoAAAsgDSEFDAQLIAQgBWoiCCAESQ0EAkAgCEEQdiAIQf//A3FBAEdqIg0/ACIPTQ0AIA0gD2siDUEEIA1BBEsbQABBf0YNBQtBACAINgL4jISAACAFDQMMBAsQkYCAgAAAC0EBIAwQhoCAgAAAC0EEQTAQlICAgAAACyACQRA2AgwgAiAFNgIAIAIgBDYCBCACIAc2AhQgAiADNgIIIAIgCjYCECABKQIoIhFCIIgiEqchBCARpyEDAkAgEUL/////zwBWDQAgA0EFaiEFQQAoAviMhIAAIQcCQCASUA0AAkAgBSAHRg0AQQAoAviMhIAAIgVBoI2EgAAgBUGgjYSAAEsbIgcgBGoiBSAHSQ0DAkAgBUEQdiAFQf//A3FBAEdqIgg/ACIKTQ0AIAggCmsiCEEEIAhBBEsbQABBf0YNBAtBACAFNgL4jISAAAJAIARBBSAEQQVJGyIFRQ0AIAcgAyAF/AoAAAsgByEDDAILIAQgA2oiBSAESQ0CAkAgBUEQdiAFQf//A3FBAEdqIgc/ACIITQ0AIAcgCGsiB0EEIAdBBEsbQABBf0YNAwtBACAFNgL4jISAACADRQ0CDAELAkAgBSAHRw0AQQAgAzYC+IyEgAALQQEhAwsgAkEENgIkIAIgAzYCGCACIAQ2AhwgAiAMNgIsIAIgCTYCICACIAs2AigCQCAGQQAoAviMhIAARw0AQQAgATYC+IyEgAALQQAgAjYC8IyEgABBAEECNgL0jISAACAAQRBqJICAgIAAQeCMhIAADwtBASAEEIaAgIAAAAsNACABIAAQoYCAgAAAC545Ax5/AX4CfyOAgICAAEGgAWsiASSAgICAAAJAQQAtAJGNhIAADQAQhICAgABBAEEBOgCRjYSAAAsCQAJAAkACQAJAAkACQAJAAkACQAJAAkAgACgCDCICQdaq1SpPDQAgACgCCCEDAkACQAJAAkAgAkEYbCIEDQBBBCEFQQAhBgwBC0EAKAL4jISAACIGQaCNhIAAIAZBoI2EgABLGyIGQXxLDQEgBkEDakF8cSIFIARqIgYgBUkNAQJAIAZBEHYgBkH8/wNxQQBHaiIHPwAiCE0NACAHIAhrIgdBBCAHQQRLG0AAQX9GDQILQQAgBjYC+IyEgAAgAiEGIAVFDQELIAFBADYCGCABIAU2AhQgASAGNgIQAkAgAkUNAEEAIQggAyEGQQAhBwNAIAZBDGooAgAhCSAGQQhqKAIAIQogBkEEaigCACELIAYoAgAhDAJAIAcgASgCEEcNACABQRBqEI+AgIAAIAEoAhQhBQsgBSAIaiIEIAs2AgAgBEEUaiAJNgIAIARBEGogCjYCACAEQQxqIAk2AgAgBEEIaiALNgIAIARBBGogDDYCACABIAdBAWoiBzYCGCAGQRBqIQYgCEEYaiEIIAIgB0cNAAsgAkEEdCADakEAKAL4jISAAEcNAEEAIAM2AviMhIAACyAAKAIUIgJB1qrVKk8NAiAAKAIQIQMCQCACQRhsIgQNAEEEIQVBACEGDAILAkBBACgC+IyEgAAiBkGgjYSAACAGQaCNhIAASxsiBkF8Sw0AIAZBA2pBfHEiBSAEaiIGIAVJDQACQCAGQRB2IAZB/P8DcUEAR2oiBz8AIghNDQAgByAIayIHQQQgB0EESxtAAEF/Rg0BC0EAIAY2AviMhIAAIAIhBiAFDQILQQQgBBCGgICAAAALQQQgBBCGgICAAAALIAFBADYCJCABIAU2AiAgASAGNgIcAkAgAkUNAEEAIQggAyEGQQAhBwNAIAZBDGooAgAhCSAGQQhqKAIAIQogBkEEaigCACELIAYoAgAhDAJAIAcgASgCHEcNACABQRxqEI+AgIAAIAEoAiAhBQsgBSAIaiIEIAs2AgAgBEEUaiAJNgIAIARBEGogCjYCACAEQQxqIAk2AgAgBEEIaiALNgIAIARBBGogDDYCACABIAdBAWoiBzYCJCAGQRBqIQYgCEEYaiEIIAIgB0cNAAsgAkEEdCADakEAKAL4jISAAEcNAEEAIAM2AviMhIAACyAAKAIkIgJB1qrVKk8NACAAKAIgIQMgACgCHCENIAAoAhghDgJAAkAgAkEYbCIEDQBBBCEFQQAhBgwBCwJAQQAoAviMhIAAIgZBoI2EgAAgBkGgjYSAAEsbIgZBfEsNACAGQQNqQXxxIgUgBGoiBiAFSQ0AAkAgBkEQdiAGQfz/A3FBAEdqIgc/ACIITQ0AIAcgCGsiB0EEIAdBBEsbQABBf0YNAQtBACAGNgL4jISAACACIQYgBQ0BC0EEIAQQhoCAgAAACyABQQA2AjAgASAFNgIsIAEgBjYCKAJAIAJFDQBBACEIIAMhBkEAIQcDQCAGQQxqKAIAIQkgBkEIaigCACEKIAZBBGooAgAhCyAGKAIAIQwCQCAHIAEoAihHDQAgAUEoahCPgICAACABKAIsIQULIAUgCGoiBCALNgIAIARBFGogCTYCACAEQRBqIAo2AgAgBEEMaiAJNgIAIARBCGogCzYCACAEQQRqIAw2AgAgASAHQQFqIgc2AjAgBkEQaiEGIAhBGGohCCACIAdHDQALIAJBBHQgA2pBACgC+IyEgABHDQBBACADNgL4jISAAAsgACgCLCICQdaq1SpPDQAgACgCKCEDAkACQCACQRhsIgQNAEEEIQVBACEGDAELAkBBACgC+IyEgAAiBkGgjYSAACAGQaCNhIAASxsiBkF8Sw0AIAZBA2pBfHEiBSAEaiIGIAVJDQACQCAGQRB2IAZB/P8DcUEAR2oiBz8AIghNDQAgByAIayIHQQQgB0EESxtAAEF/Rg0BC0EAIAY2AviMhIAAIAIhBiAFDQELQQQgBBCGgICAAAALIAFBADYCPCABIAU2AjggASAGNgI0AkAgAkUNAEEAIQggAyEGQQAhBwNAIAZBDGooAgAhCSAGQQhqKAIAIQogBkEEaigCACELIAYoAgAhDAJAIAcgASgCNEcNACABQTRqEI+AgIAAIAEoAjghBQsgBSAIaiIEIAs2AgAgBEEUaiAJNgIAIARBEGogCjYCACAEQQxqIAk2AgAgBEEIaiALNgIAIARBBGogDDYCACABIAdBAWoiBzYCPCAGQRBqIQYgCEEYaiEIIAIgB0cNAAsgAkEEdCADakEAKAL4jISAAEcNAEEAIAM2AviMhIAACyAAKAI0IgJB1qrVKk8NACAAKAIwIQMCQAJAIAJBGGwiBg0AQQQhBUEAIQYMAQsgBkEEEJaAgIAAIgVFDQIgAiEGCyABQQA2AkggASAFNgJEIAEgBjYCQAJAIAJFDQBBACEIIAMhBkEAIQcDQCAGQQxqKAIAIQkgBkEIaigCACEKIAZBBGooAgAhCyAGKAIAIQwCQCAHIAEoAkBHDQAgAUHAAGoQj4CAgAAgASgCRCEFCyAFIAhqIgQgCzYCACAEQRRqIAk2AgAgBEEQaiAKNgIAIARBDGogCTYCACAEQQhqIAs2AgAgBEEEaiAMNgIAIAEgB0EBaiIHNgJIIAZBEGohBiAIQRhqIQggAiAHRw0ACyACQQR0IANqQQAoAviMhIAARw0AQQAgAzYC+IyEgAALIAAoAjwiAkHWqtUqTw0AIAAoAjghAwJAAkAgAkEYbCIGDQBBBCEFQQAhBgwBCyAGQQQQloCAgAAiBUUNAyACIQYLIAFBADYCVCABIAU2AlAgASAGNgJMAkAgAkUNAEEAIQggAyEGQQAhBwNAIAZBDGooAgAhCSAGQQhqKAIAIQogBkEEaigCACELIAYoAgAhDAJAIAcgASgCTEcNACABQcwAahCPgICAACABKAJQIQULIAUgCGoiBCALNgIAIARBFGogCTYCACAEQRBqIAo2AgAgBEEMaiAJNgIAIARBCGogCzYCACAEQQRqIAw2AgAgASAHQQFqIgc2AlQgBkEQaiEGIAhBGGohCCACIAdHDQALIAJBBHQgA2pBACgC+IyEgABHDQBBACADNgL4jISAAAsgACgCRCIKQavVqtUATw0AIAAoAkAhBUEAIQICQAJAIApBDGwiBg0AQQQhDEEAIQYMAQsgBkEEEJaAgIAAIgxFDQQgCiEGCyABQQA2AmAgASAMNgJcIAEgBjYCWAJAIApFDQBBACEGIAUhBEEIIQcDQCAEQQRqKAIAIQggBCgCACELAkAgBiABKAJYRw0AIAFB2ABqEJeAgIAAIAEoAlwhDAsgDCAHaiIJIAg2AgAgCUF8aiALNgIAIAlBeGogCDYCACABIAZBAWoiBjYCYCAEQQhqIQQgB0EMaiEHIAogBkcNAAsCQCAKQQN0IAVqQQAoAviMhIAARw0AQQAgBTYC+IyEgAALIAohAgsgASgCXCEPIAEoAlghECABKAJUIQkgASgCUCERIAEoAkwhEiABKAJIIQsgASgCRCETIAEoAkAhFCABKAI8IQggASgCOCEVIAEoAjQhFiABKAIwIQQgASgCLCEFIAEoAighFyABKAIkIQogASgCICEYIAEoAhwhGSABKAIQIRogASgCGCEHIAEoAhQhGxCYgICAACABQfAAaiAbIAdBlYCEgABBCkGfgISAAEEQEIWAgIAAIAEoAnwhHCABKAJ4IR0gASgCdCEeIAEoAnBBAUYNCiABQfAAaiAbIAdBzICEgABBBUHRgISAAEEEEIWAgIAAIAEpAnghHyABKAJ0ISACQCABKAJwQQFHDQAgH0IgiKchHCAfpyEGIB5FDQogHiAdakEAKAL4jISAAEcNCkEAIB02AviMhIAADAoLAkAgHkGAgICAeEcNACAdIR4gHCEdICAhHAwLCyABKAJ8IQMgASgCeCEQAkACQCAEDQBBBCEMDAELIARBGGwiBkEEEJaAgIAAIgxFDQUgBEEYbCELIAFB/ABqIQpBACEGIAQhCQNAIAsgBkYNASABQfAAaiAFQQRqKAIAIAVBCGooAgAQmYCAgAAgCiAFQRBqKAIAIAVBFGooAgAQmYCAgAAgDCAGaiIHIAEpAoABNwIQIAcgASkCeDcCCCAHIAEpAnA3AgAgBkEYaiEGIAVBGGohBSAJQX9qIgkNAAsLIAEgBDYCbCABIAw2AmggASAENgJkIAFBCGogFSAIIB0gHBCagICAAAJAIAEoAggiC0UNACABKAIMIQoCQAJAIAQNAEEAIQcMAQsgH0IgiKchCCAfpyEJIAxBKGohBkEAIQcCQANAAkAgBkFgaigCACAIRw0AIAZBXGooAgAgCSAIEJuAgIAARQ0CCyAGQRhqIQYgBCAHQQFqIgdHDQALIAQhBwwBCyAGQVhqEIeAgIAAAkAgB0EBaiAETw0AIAdBf3MgBGohDgNAIAZBcGohBQJAAkAgBkF4aigCACAIRw0AIAZBdGooAgAiDSAJIAgQm4CAgAANAAJAIAUoAgAiBUUNACAFIA1qQQAoAviMhIAARw0AQQAgDTYC+IyEgAALIAZBfGooAgAiBUUNASAFIAYoAgAiDWpBACgC+IyEgABHDQFBACANNgL4jISAAAwBCyAMIAdBGGxqIg0gBSkCEDcCECANIAUpAgg3AgggDSAFKQIANwIAIAdBAWohBwsgBkEYaiEGIA5Bf2oiDg0ACwsgASAHNgJsCyABQfAAaiAQIAMQmYCAgAAgAUH8AGogCyAKEJyAgIAAAkAgByAERw0AIAFB5ABqEI+AgIAAIAEoAmghDAsgDCAHQRhsaiIGIAEpAnA3AgAgBiABKQKAATcCECAGIAEpAng3AgggASAHQQFqIgQ2AmwLQQAhDQJAIAINAEEEIQ5BACEbDAgLIA8gAkEMbGohHCAERQ0FIARBGGwhCQNAIA8iC0EMaiEPIAsoAgghB0EAIQYCQANAAkAgDCAGaiIIQQhqKAIAIAdHDQAgCEEEaigCACALKAIEIAcQm4CAgABFDQILIAkgBkEYaiIGRw0ACyAPIQMgCyEPDAgLQQQhDkEAIRsgDyAcRw0AC0EAIQ0MBwsQkYCAgAAAC0EEIAYQhoCAgAAAC0EEIAYQhoCAgAAAC0EEIAYQhoCAgAAAC0EEIAYQhoCAgAAACyAPQQxqIQMgD0EIaigCACEHC0EEIQ4gAUGUAWogD0EEaigCACAHEJmAgIAAAkAgASgClAFBgICAgHhHDQBBACEbDAELQTBBBBCWgICAACIbRQ0BIBsgASgCnAE2AgggGyABKQKUATcCAEEBIQ0gAUEBNgKQASABIBs2AowBIAFBBDYCiAECQCADIBxGDQBBASENA0AgASgCaCEMAkACQAJAIAEoAmwiBEUNACAMIARBGGxqIQIMAQsgA0EMaiEGIANBCGooAgAhCwwBCwNAIAMiBUEMaiEDIAUoAggiC0F4cSEOIAwhCgJAA0ACQCAKQQhqKAIAIAtHDQAgCkEEaigCACEHIAUoAgQhCEEAIQYCQCALQQhJDQBBACEGIAshCQNAIAcgBmopAAAgCCAGaikAAFINASAGQQhqIQYgCUF4aiIJQQdLDQALIA4hBgsCQCAGIAtPDQADQCAHIAZqLQAAIAggBmotAABHDQEgCyAGQQFqIgZHDQAMBAsLIAYgC0YNAiAHIAZqLQAAIAggBmotAABGDQILIApBGGoiCiACRw0ACyADIQYgBSEDDAILIAMgHEYNAwwACwsgAUHwAGogA0EEaigCACALEJmAgIAAIAEoAnBBgICAgHhGDQECQCANIAEoAogBRw0AIAFBiAFqIA1BAUEEQQwQioCAgAAgASgCjAEhGwsgGyANQQxsaiIEIAEoAng2AgggBCABKQJwNwIAIAEgDUEBaiINNgKQASAGIQMgBiAcRw0ACyABKAJsIQQgASgCaCEMCyABKAKMASEOIAEoAogBIRsLAkAgHkUNACAeIB1qQQAoAviMhIAARw0AQQAgHTYC+IyEgAALAkAgIEUNACAgIBBqQQAoAviMhIAARw0AQQAgEDYC+IyEgAALAkAgAEHIAGpBACgC+IyEgABHDQBBACAANgL4jISAAAsgASgCZCEcQQBBADoAuIyEgAAgAUHwAGogBEEEdBCdgICAACAMIARBGGxqIQMgASgCcCEgIAwhBgJAAkACQAJAAkAgBEUNACAgIQcgDCEGAkADQCAGKAIAIglBgICAgHhGDQEgBkEUaigCACEIIAZBEGooAgAhBSAGQQxqKAIAIQsgBkEEaikCACIfpyECAkACQCAJIB9CIIgiH6ciCksNACACIQAMAQsCQCAfQgBSDQBBASEAIAkgAmpBACgC+IyEgABHDQFBACACNgL4jISAAAwBCyACIAlBASAKEJ6AgIAAIgBFDQULIAcgADYCACAHQQRqIAo2AgACQAJAIAsgCEsNACAFIQkMAQsCQCAIDQBBASEJIAsgBWpBACgC+IyEgABHDQFBACAFNgL4jISAAAwBCyAFIAtBASAIEJ6AgIAAIglFDQYLIAdBCGogCTYCACAHQQxqIAg2AgAgB0EQaiEHIAZBGGoiBiADRw0ADAMLCyAGQRhqIQYLIAMgBmtBGG4hByADIAZGDQADQAJAIAYoAgAiCEUNACAIIAZBBGooAgAiCWpBACgC+IyEgABHDQBBACAJNgL4jISAAAsCQCAGQQxqKAIAIghFDQAgCCAGQRBqKAIAIglqQQAoAviMhIAARw0AQQAgCTYC+IyEgAALIAZBGGohBiAHQX9qIgcNAAsLAkAgHEUNACAcQRhsIAxqQQAoAviMhIAARw0AQQAgDDYC+IyEgAALQQAgIDYCwIyEgABBACAENgLEjISAACABQfAAaiANQQN0EJ2AgIAAIA4gDUEMbGohCiABKAJwIQwgDiELAkAgDUUNACAMIQYgDiEHAkADQCAHIgQoAgAiB0GAgICAeEYNASAEQQRqKQIAIh+nIQkCQAJAIAcgH0IgiCIfpyIISw0AIAkhCwwBCwJAIB9CAFINAEEBIQsgByAJakEAKAL4jISAAEcNAUEAIAk2AviMhIAADAELIAkgB0EBIAgQnoCAgAAiC0UNBgsgBiALNgIAIAZBBGogCDYCACAGQQhqIQYgBEEMaiIHIApHDQALCyAEQQxqIQsLIAogC2siBkEMbiEHAkAgCiALRg0AQQAhBAJAIAZBdGpBDEkNACAHQQFxIQogB0H+////AXEhCCALIQZBACEEA0ACQCAGKAIAIgdFDQAgByAGQQRqKAIAIglqQQAoAviMhIAARw0AQQAgCTYC+IyEgAALAkAgBkEMaigCACIHRQ0AIAcgBkEQaigCACIJakEAKAL4jISAAEcNAEEAIAk2AviMhIAACyAGQRhqIQYgCCAEQQJqIgRHDQALIApFDQELIAsgBEEMbGoiBigCACIERQ0AIAQgBkEEaigCACIGakEAKAL4jISAAEcNAEEAIAY2AviMhIAACwJAIBtFDQAgG0EMbCAOakEAKAL4jISAAEcNAEEAIA42AviMhIAAC0EAIAw2AsiMhIAAQQAgDTYCzIyEgABBAEEAOgDQjISAAAwGC0EBIAoQhoCAgAAAC0EBIAgQhoCAgAAAC0EBIAgQhoCAgAAAC0EEQTAQhoCAgAAACyAgIR4gBiEdCwJAIAJFDQBBACEMAkAgAkEBRg0AIAJBAXEhISACQf7///8AcSEDIA8hBkEAIQwDQAJAIAYoAgAiAkUNACACIAZBBGooAgAiIGpBACgC+IyEgABHDQBBACAgNgL4jISAAAsCQCAGQQxqKAIAIgJFDQAgAiAGQRBqKAIAIiBqQQAoAviMhIAARw0AQQAgIDYC+IyEgAALIAZBGGohBiADIAxBAmoiDEcNAAsgIUUNAQsgDyAMQQxsaiIGKAIAIgxFDQAgDCAGQQRqKAIAIgZqQQAoAviMhIAARw0AQQAgBjYC+IyEgAALAkAgEEUNACAQQQxsIA9qQQAoAviMhIAARw0AQQAgDzYC+IyEgAALAkAgCUUNACARIQYDQAJAIAYoAgAiDEUNACAMIAZBBGooAgAiAmpBACgC+IyEgABHDQBBACACNgL4jISAAAsCQCAGQQxqKAIAIgxFDQAgDCAGQRBqKAIAIgJqQQAoAviMhIAARw0AQQAgAjYC+IyEgAALIAZBGGohBiAJQX9qIgkNAAsLAkAgEkUNACASQRhsIBFqQQAoAviMhIAARw0AQQAgETYC+IyEgAALAkAgDUUNACANIA5qQQAoAviMhIAARw0AQQAgDjYC+IyEgAALAkAgBEUNACAFIQYDQAJAIAYoAgAiCUUNACAJIAZBBGooAgAiDGpBACgC+IyEgABHDQBBACAMNgL4jISAAAsCQCAGQQxqKAIAIglFDQAgCSAGQRBqKAIAIgxqQQAoAviMhIAARw0AQQAgDDYC+IyEgAALIAZBGGohBiAEQX9qIgQNAAsLAkAgF0UNACAXQRhsIAVqQQAoAviMhIAARw0AQQAgBTYC+IyEgAALAkAgCEUNACAVIQYDQAJAIAYoAgAiBEUNACAEIAZBBGooAgAiCWpBACgC+IyEgABHDQBBACAJNgL4jISAAAsCQCAGQQxqKAIAIgRFDQAgBCAGQRBqKAIAIglqQQAoAviMhIAARw0AQQAgCTYC+IyEgAALIAZBGGohBiAIQX9qIggNAAsLAkAgFkUNACAWQRhsIBVqQQAoAviMhIAARw0AQQAgFTYC+IyEgAALAkAgC0UNACATIQYDQAJAIAYoAgAiBEUNACAEIAZBBGooAgAiCGpBACgC+IyEgABHDQBBACAINgL4jISAAAsCQCAGQQxqKAIAIgRFDQAgBCAGQRBqKAIAIghqQQAoAviMhIAARw0AQQAgCDYC+IyEgAALIAZBGGohBiALQX9qIgsNAAsLAkAgFEUNACAUQRhsIBNqQQAoAviMhIAARw0AQQAgEzYC+IyEgAALAkAgB0UNACAbIQYDQAJAIAYoAgAiBEUNACAEIAZBBGooAgAiCGpBACgC+IyEgABHDQBBACAINgL4jISAAAsCQCAGQQxqKAIAIgRFDQAgBCAGQRBqKAIAIghqQQAoAviMhIAARw0AQQAgCDYC+IyEgAALIAZBGGohBiAHQX9qIgcNAAsLAkAgGkUNACAaQRhsIBtqQQAoAviMhIAARw0AQQAgGzYC+IyEgAALAkAgCkUNACAYIQYDQAJAIAYoAgAiBEUNACAEIAZBBGooAgAiB2pBACgC+IyEgABHDQBBACAHNgL4jISAAAsCQCAGQQxqKAIAIgRFDQAgBCAGQRBqKAIAIgdqQQAoAviMhIAARw0AQQAgBzYC+IyEgAALIAZBGGohBiAKQX9qIgoNAAsLAkAgGUUNACAZQRhsIBhqQQAoAviMhIAARw0AQQAgGDYC+IyEgAALAkAgAEHIAGpBACgC+IyEgABHDQBBACAANgL4jISAAAtBAEEBOgC4jISAAAJAIB4gHE0NAAJAIBwNAAJAIB4gHWpBACgC+IyEgABHDQBBACAdNgL4jISAAAtBASEdDAELIB0gHkEBIBwQnoCAgAAiHQ0AQQEgHBCGgICAAAALQQAgHTYCwIyEgABBACAcNgLEjISAAAsgAUGgAWokgICAgABBuIyEgAALkwEBA39BACECAkACQCABQX9qIgNBACgC+IyEgAAiBEGgjYSAACAEQaCNhIAASxtqIgQgA0kNAEEAIQIgBEEAIAFrcSIDIABqIgEgA0kNAEEAIQIgAUEQdiABQf//A3FBAEdqIgQ/ACIATQ0BIAQgAGsiBEEEIARBBEsbQABBf0cNAQsgAg8LQQAgATYC+IyEgAAgAwt/AQN/I4CAgIAAQRBrIgEkgICAgAAgAUEEaiAAKAIAIgIgACgCBCACQQF0IgJBBCACQQRLGyICQQRBDBC1gICAAAJAIAEoAgRBAUcNACABKAIIIAEoAgwQhoCAgAAACyABKAIIIQMgACACNgIAIAAgAzYCBCABQRBqJICAgIAAC1QAAkACQAJAQQAoAoyNhIAAQf////8HcUUNABCQgICAAEUNAQtBACgChI2EgAANAUEAQQE2AoiNhIAADwtBiIuEgABB6QBBvIuEgAAQkoCAgAALAAurAQEEfwJAAkACQCACDQBBASEDDAELQQAoAviMhIAAIgNBoI2EgAAgA0GgjYSAAEsbIgMgAmoiBCADSQ0BAkAgBEEQdiAEQf//A3FBAEdqIgU/ACIGTQ0AIAUgBmsiBUEEIAVBBEsbQABBf0YNAgtBACAENgL4jISAACACRQ0AIAMgASAC/AoAAAsgACACNgIIIAAgAzYCBCAAIAI2AgAPC0EBIAIQhoCAgAAAC60EAQt/QQAhBUEAIQYCQAJAAkACQCACDgICAQALIAIhB0EAIQYDQCABIAdBAXYiCCAGaiIJQRhsaiIKQQRqKAIAIQtBACEMAkAgCkEIaigCACINIAQgDSAESRsiDkEISQ0AIA5BeHEhD0EAIQwgDiEKA0AgCyAMaikAACADIAxqKQAAUg0BIAxBCGohDCAKQXhqIgpBB0sNAAsgDyEMCwJAAkACQCAMIA5PDQADQCALIAxqLQAAIAMgDGotAABHDQEgDiAMQQFqIgxHDQAMAgsLIAwgDkYNACANIARrIAsgDGotAAAiCyADIAxqLQAAIgxrIAsgDEYbIQwMAQsgDSAEayEMCyAGIAkgDEEAShshBiAHIAhrIgdBAUsNAAsLIAEgBkEYbGoiB0EEaigCACEMAkAgB0EIaigCACIOIAQgDiAESRsiCkEISQ0AIApBeHEhDUEAIQUgCiELA0AgDCAFaikAACADIAVqKQAAUg0BIAVBCGohBSALQXhqIgtBB0sNAAsgDSEFCwJAAkACQCAFIApPDQADQCAMIAVqLQAAIAMgBWotAABHDQEgCiAFQQFqIgVHDQAMAgsLIAUgCkYNACAOIARrIAwgBWotAAAiDCADIAVqLQAAIgNrIAwgA0YbIQwMAQsgDiAEayEMCwJAIAxFDQBBACEFDAELIAYgAk8NASAHKAIUIQwgBygCECEFCyAAIAw2AgQgACAFNgIADwsgBiACELCAgIAAAAubAQEDf0EAIQMCQCACQQhJDQAgAkF4cSEEQQAhAyACIQUDQCAAIANqKQAAIAEgA2opAABSDQEgA0EIaiEDIAVBeGoiBUEHSw0ACyAEIQMLAkAgAyACTw0AA0AgACADai0AACABIANqLQAARw0BIAIgA0EBaiIDRw0AC0EADwsCQCADIAJHDQBBAA8LIAAgA2otAAAgASADai0AAGsLjwsBCX8jgICAgABBEGsiAySAgICAACABIAJqIQRBACEFIAEhBgJAA0AgBSEHAkAgBiAERw0AIANBADYCCCADQoCAgIAQNwIAIAQhCAwCCwJAAkAgBiwAACIIQX9MDQAgBkEBaiEJIAhB/wFxIQgMAQsgBi0AAUE/cSEJIAhBH3EhBQJAIAhBX0sNACAFQQZ0IAlyIQggBkECaiEJDAELIAlBBnQgBi0AAkE/cXIhCQJAIAhBcE8NACAJIAVBDHRyIQggBkEDaiEJDAELIAlBBnQgBi0AA0E/cXIgBUESdEGAgPAAcXIhCCAGQQRqIQkLAkAgCEFQakEKSQ0AIAcgBmsgCWohBSAJIQYgCEHf//8AcUG/f2pBGUsNAQsLIANBADYCCCADQoCAgIAQNwIAIAEgB2ohCCACIAdGDQAgA0EAIAIgB2siBkECdiAGQQNxQQBHaiIGQT8gBkE/SRsQtICAgAALQUEhAgJAA0AgCCAERg0BAkACQCAILAAAIgZBf0wNACAIQQFqIQggBkH/AXEhBgwBCyAILQABQT9xIQkgBkEfcSEFAkAgBkFfSw0AIAVBBnQgCXIhBiAIQQJqIQgMAQsgCUEGdCAILQACQT9xciEJAkAgBkFwTw0AIAkgBUEMdHIhBiAIQQNqIQgMAQsgCUEGdCAILQADQT9xciAFQRJ0QYCA8ABxciIGQYCAxABGDQIgCEEEaiEICwJAAkAgBkFQakEKSQ0AIAZB3///AHFBv39qQRpJDQACQAJAIAZBgAFJDQACQCAGQYAQSQ0AIANBD2ogA0EOaiAGQYCABEkbIAZBP3FBgAFyOgAACyADKAIIIQkMAQtBASEBIAMoAgghCQJAIAZBLkcNAEEBIQUMAwtBASEFIAZB3wBGDQILQQEhAUEtIQZBASEFDAELQQEhASADKAIIIQkCQCAGQYABTw0AQQEhBQwBC0ECIQVBACEBIAZBgBBJDQBBA0EEIAZBgIAESRshBQsgCSEHAkAgBSADKAIAIAlrTQ0AIAMgCSAFELSAgIAAIAMoAgghBwsgAygCBCAHaiEHAkACQCABDQAgBkE/cUGAf3IhASAGQQZ2IQoCQCAGQYAQTw0AIAcgAToAASAHIApBwAFyOgAADAILIAZBDHYhCyAKQT9xQYB/ciEKAkAgBkH//wNLDQAgByABOgACIAcgCjoAASAHIAtB4AFyOgAADAILIAcgAToAAyAHIAo6AAIgByALQT9xQYB/cjoAASAHIAZBEnZBcHI6AAAMAQsgByAGOgAACyADIAUgCWo2AgggAkEBaiICDQALCyADKAIEIgUgAygCCGohCCADKAIAIQICQANAAkAgBSAIIglHDQBBACEGQQEhCAwCCwJAIAlBf2oiCCwAACIGQX9KDQACQAJAIAlBfmoiCC0AACIHwCIBQUBIDQAgB0EfcSEHDAELAkACQCAJQX1qIggtAAAiB8AiBEFASA0AIAdBD3EhBwwBCyAJQXxqIggtAABBB3FBBnQgBEE/cXIhBwsgB0EGdCABQT9xciEHCyAHQQZ0IAZBP3FyIQYLAkAgBkFQakEKSQ0AIAZB3///AHFBv39qQRlLDQELC0EAIQcCQCAJIAVrIgZBAEgNAEEBIQdBACgC+IyEgAAiCEGgjYSAACAIQaCNhIAASxsiCCAGaiIJIAhJDQACQCAJQRB2IAlB//8DcUEAR2oiAT8AIgRNDQAgASAEayIBQQQgAUEESxtAAEF/Rg0BC0EAIAk2AviMhIAAIAZFDQEgCCAFIAb8CgAADAELIAcgBhCGgICAAAALIAAgBjYCCCAAIAg2AgQgACAGNgIAAkAgAkUNACACIAVqQQAoAviMhIAARw0AQQAgBTYC+IyEgAALIANBEGokgICAgAALtgEBBH8CQCABDQAgAEIANwIADwsCQEEAKAL4jISAACICQaCNhIAAIAJBoI2EgABLGyICQXxLDQAgAkEDakF8cSICIAFqIgMgAkkNAAJAIANBEHYgA0H//wNxQQBHaiIEPwAiBU0NACAEIAVrIgRBBCAEQQRLG0AAQX9GDQELQQAgAzYC+IyEgAAgAkUNACAAIAI2AgwgACABNgIIIABBBDYCBCAAIAI2AgAPC0EEIAEQlICAgAAAC5gCAQR/QQAhBAJAAkACQCABIABqQQAoAviMhIAARg0AIAJBf2oiBUEAKAL4jISAACIGQaCNhIAAIAZBoI2EgABLG2oiBiAFSQ0BQQAhBCAGQQAgAmtxIgUgA2oiAiAFSQ0BQQAhBAJAIAJBEHYgAkH//wNxQQBHaiIGPwAiB00NACAGIAdrIgZBBCAGQQRLG0AAQX9GDQILQQAgAjYC+IyEgAAgBUUNAQJAIAMgASADIAFJGyIDRQ0AIAUgACAD/AoAAAsgBQ8LIAMgAGoiASADSQ0AQQAhBCABQRB2IAFB//8DcUEAR2oiAz8AIgJNDQEgAyACayIDQQQgA0EESxtAAEF/Rw0BCyAEDwtBACABNgL4jISAACAAC58BAQF/I4CAgIAAQRBrIgMkgICAgAACQCACIAFqIgEgAk8NAEEAQQAQhoCAgAAACyADQQRqIAAoAgAiAiAAKAIEIAEgAkEBdCICIAEgAksbIgJBCCACQQhLGyICEKCAgIAAAkAgAygCBEEBRw0AIAMoAgggAygCDBCGgICAAAALIAMoAgghASAAIAI2AgAgACABNgIEIANBEGokgICAgAALmwMBBH8CQAJAIANBAE4NAEEBIQFBBCECQQAhAwwBCwJAAkACQAJAAkACQCABRQ0AAkAgASACakEAKAL4jISAAEYNAEEAKAL4jISAACIEQaCNhIAAIARBoI2EgABLGyIEIANqIgUgBEkNAgJAIAVBEHYgBUH//wNxQQBHaiIGPwAiB00NACAGIAdrIgZBBCAGQQRLG0AAQX9GDQMLQQAgBTYC+IyEgAAgAUUNBSAEIAIgAfwKAAAMBQsgAyACaiIBIANJDQEgAUEQdiABQf//A3FBAEdqIgQ/ACIFTQ0DIAQgBWsiBEEEIARBBEsbQABBf0cNAwwBC0EAKAL4jISAACIBQaCNhIAAIAFBoI2EgABLGyIEIANqIgEgBEkNACABQRB2IAFB//8DcUEAR2oiAj8AIgVNDQEgAiAFayICQQQgAkEESxtAAEF/Rw0BC0EBIQEgAEEBNgIEDAMLQQAgATYC+IyEgAAMAQtBACABNgL4jISAACACIQQLIAAgBDYCBEEAIQELQQghAgsgACACaiADNgIAIAAgATYCAAsNACABIAAQzYCAgAAAC+EDAQZ/I4CAgIAAQRBrIgMkgICAgAACQAJAAkACQAJAAkACQAJAIAJBAXFFDQAgAkEBdiEEDAELIAEtAAAiBEUNAUEAIQUgASEGQQAhBwNAIAZBAWohBgJAAkAgBMBBf0oNAAJAIARB/wFxQYABRw0AIAUgBi8AACIEaiEFIAYgBGpBAmohBgwCCyAGIARBA3FBCHgiCEEFdEGAgICABHEgCEEHdHJBHXZqIARBAXZBAnFqIARBAnZBAnFqIQYgBUUgB3IhBwwBCyAGIARB/wFxIgRqIQYgBSAEaiEFCyAGLQAAIgQNAAtBACEEIAcgBUEQSXENACAFQQF0IgRBf0wNBAsgBA0BC0EBIQZBACEEDAELQQAoAviMhIAAIgZBoI2EgAAgBkGgjYSAAEsbIgYgBGoiBSAGSQ0CAkAgBUEQdiAFQf//A3FBAEdqIgc/ACIITQ0AIAcgCGsiB0EEIAdBBEsbQABBf0YNAwtBACAFNgL4jISAAAsgA0EANgIIIAMgBjYCBCADIAQ2AgAgA0G4hISAACABIAIQo4CAgABFDQIgA0EPahCkgICAAAALEJGAgIAAAAtBASAEEIaAgIAAAAsgACADKAIINgIIIAAgAykCADcCACADQRBqJICAgIAAC/QEAQh/I4CAgIAAQRBrIgQkgICAgAACQAJAAkAgA0EBcQ0AIAItAAAiBQ0BQQAhBQwCCyAAIAIgA0EBdiABKAIMEYCAgIAAgICAgAAhBQwBCyABKAIMIQZBACEHA0AgAkEBaiEIAkACQAJAAkACQCAFwEF/Sg0AIAVB/wFxIglBgAFGDQEgCUHAAUcNAyAEIAE2AgQgBCAANgIAIARCoICAgAY3AgggAyAHQQN0aiIFKAIAIAQgBSgCBBGBgICAAICAgIAARQ0CQQEhBQwGCwJAIAAgCCAFQf8BcSIFIAYRgICAgACAgICAAA0AIAggBWohAgwEC0EBIQUMBQsCQCAAIAJBA2oiBSACLwABIgIgBhGAgICAAICAgIAADQAgBSACaiECDAMLQQEhBQwECyAHQQFqIQcgCCECDAELQaCAgIAGIQoCQCAFQQFxRQ0AIAJBBWohCCACKAABIQoLQQAhCQJAAkAgBUECcQ0AQQAhCyAIIQIMAQsgCEECaiECIAgvAAAhCwsCQAJAIAVBBHENACACIQgMAQsgAkECaiEIIAIvAAAhCQsCQAJAIAVBCHENACAIIQIMAQsgCEECaiECIAgvAAAhBwsCQCAFQRBxRQ0AIAMgC0H//wNxQQN0ai8BBCELCwJAIAVBIHFFDQAgAyAJQf//A3FBA3RqLwEEIQkLIAQgCTsBDiAEIAs7AQwgBCAKNgIIIAQgATYCBCAEIAA2AgACQCADIAdBA3RqIgUoAgAgBCAFKAIEEYGAgIAAgICAgABFDQBBASEFDAMLIAdBAWohBwsgAi0AACIFDQALQQAhBQsgBEEQaiSAgICAACAFC3sBAX8jgICAgABBIGsiASSAgICAACABQdYANgIEIAFB4ISEgAA2AgAgAUHQhISAADYCDCABIAA2AgggAUGBgICAAK1CIIYgAUEIaq2ENwMYIAFBgoCAgACtQiCGIAGthDcDEEGsgYSAACABQRBqQbiFhIAAEJKAgIAAAAsiACABKAIAQciFhIAAQQUgASgCBCgCDBGAgICAAICAgIAACzIBAX8CQCAAKAIAIgFFDQAgASAAKAIEIgBqQQAoAviMhIAARw0AQQAgADYC+IyEgAALC1oBAX8CQAJAAkAgAiAAKAIAIAAoAggiA2tNDQAgACADIAIQn4CAgAAgACgCCCEDDAELIAJFDQELIAJFDQAgACgCBCADaiABIAL8CgAACyAAIAMgAmo2AghBAAulAgEGfyAAKAIIIQICQAJAIAFBgAFPDQBBASEDDAELAkAgAUGAEE8NAEECIQMMAQtBA0EEIAFBgIAESRshAwsgAiEEAkAgAyAAKAIAIAJrTQ0AIAAgAiADEJ+AgIAAIAAoAgghBAsgACgCBCAEaiEEAkACQCABQYABSQ0AIAFBP3FBgH9yIQUgAUEGdiEGAkAgAUGAEE8NACAEIAU6AAEgBCAGQcABcjoAAAwCCyABQQx2IQcgBkE/cUGAf3IhBgJAIAFB//8DSw0AIAQgBToAAiAEIAY6AAEgBCAHQeABcjoAAAwCCyAEIAU6AAMgBCAGOgACIAQgB0E/cUGAf3I6AAEgBCABQRJ2QXByOgAADAELIAQgAToAAAsgACADIAJqNgIIQQALFAAgAEG4hISAACABIAIQo4CAgAALFAAgASAAKAIAIAAoAgQQq4CAgAALsgoBC38CQAJAIAAoAggiA0GAgIDAAXFFDQACQAJAAkACQAJAIANBgICAgAFxRQ0AIAAvAQ4iBA0BQQAhAgwCCwJAIAJBEEkNACACIAEgAUEDakF8cSIFayIGaiIHQQNxIQhBACEJQQAhCgJAIAEgBUYNAEEAIQRBACEKAkAgBkF8Sw0AQQAhBEEAIQoDQCAKIAEgBGoiCywAAEG/f0pqIAtBAWosAABBv39KaiALQQJqLAAAQb9/SmogC0EDaiwAAEG/f0pqIQogBEEEaiIEDQALCyABIARqIQsDQCAKIAssAABBv39KaiEKIAtBAWohCyAGQQFqIgYNAAsLAkAgCEUNACAFIAdB/P///wdxaiILLAAAQb9/SiEJIAhBAUYNACAJIAssAAFBv39KaiEJIAhBAkYNACAJIAssAAJBv39KaiEJCyAHQQJ2IQggCSAKaiEEA0AgBSEJIAhFDQUgCEHAASAIQcABSRsiB0EDcSEMAkACQCAHQQJ0Ig1B8AdxIgoNAEEAIQsMAQsgCSAKaiEGQQAhCyAJIQoDQCAKQQxqKAIAIgVBf3NBB3YgBUEGdnJBgYKECHEgCkEIaigCACIFQX9zQQd2IAVBBnZyQYGChAhxIApBBGooAgAiBUF/c0EHdiAFQQZ2ckGBgoQIcSAKKAIAIgVBf3NBB3YgBUEGdnJBgYKECHEgC2pqamohCyAKQRBqIgogBkcNAAsLIAggB2shCCAJIA1qIQUgC0EIdkH/gfwHcSALQf+B/AdxakGBgARsQRB2IARqIQQgDEUNAAsgCSAHQfwBcUECdGoiCygCACIKQX9zQQd2IApBBnZyQYGChAhxIQoCQCAMQQFGDQAgCygCBCIFQX9zQQd2IAVBBnZyQYGChAhxIApqIQogDEECRg0AIAsoAggiC0F/c0EHdiALQQZ2ckGBgoQIcSAKaiEKCyAKQQh2Qf+BHHEgCkH/gfwHcWpBgYAEbEEQdiAEaiEEDAQLAkAgAg0AQQAhBAwECyACQQNxIQtBACEFQQAhBAJAIAJBBEkNACACQQxxIQZBACEEQQAhBQNAIAQgASAFaiIKLAAAQb9/SmogCkEBaiwAAEG/f0pqIApBAmosAABBv39KaiAKQQNqLAAAQb9/SmohBCAGIAVBBGoiBUcNAAsgC0UNBAsgASAFaiEKA0AgBCAKLAAAQb9/SmohBCAKQQFqIQogC0F/aiILDQAMBAsLIAEgAmohBkEAIQIgASELIAQhBQNAIAsiCiAGRg0CAkACQCAKLAAAIgtBf0wNACAKQQFqIQsMAQsCQCALQWBPDQAgCkECaiELDAELIApBBEEDIAtBb0sbaiELCyALIAprIAJqIQIgBUF/aiIFDQALC0EAIQULIAQgBWshBAsgBCAALwEMIgpPDQAgCiAEayEJQQAhCkEAIQgCQAJAAkAgA0EddkEDcQ4EAgABAgILIAkhCAwBCyAJQf7/A3FBAXYhCAsgA0H///8AcSEEIAAoAgQhBSAAKAIAIQYCQANAIApB//8DcSAIQf//A3FPDQFBASELIApBAWohCiAGIAQgBSgCEBGBgICAAICAgIAADQMMAAsLQQEhCyAGIAEgAiAFKAIMEYCAgIAAgICAgAANASAJIAhrQf//A3EhCEEAIQoDQAJAIApB//8DcSAISQ0AQQAPC0EBIQsgCkEBaiEKIAYgBCAFKAIQEYGAgIAAgICAgAANAgwACwsgACgCACABIAIgACgCBCgCDBGAgICAAICAgIAAIQsLIAsLHAAgACgCACABIAAoAgQoAgwRgYCAgACAgICAAAs4AgF/AX4jgICAgABBEGsiASSAgICAACAAKQIAIQIgASAANgIMIAEgAjcCBCABQQRqEL2AgIAAAAv5BAIHfwF+IAAoAggiBUGAgIABcSIGQRV2IARqIQcCQAJAIAVBgICABHENAEEAIQEMAQsCQAJAIAINAEEAIQgMAQsgASwAAEG/f0ohCCACQQFGDQAgCCABLAABQb9/SmohCAsgCCAHaiEHC0ErQYCAxAAgBhshCQJAAkAgByAALwEMIgpPDQACQAJAAkAgBUGAgIAIcQ0AIAogB2shCkEAIQZBACELAkACQAJAIAVBHXZBA3EOBAIAAQACCyAKIQsMAQsgCkH+/wNxQQF2IQsLIAVB////AHEhCCAAKAIEIQcgACgCACEAA0AgBkH//wNxIAtB//8DcU8NAkEBIQUgBkEBaiEGIAAgCCAHKAIQEYGAgIAAgICAgABFDQAMBQsLIAAgACkCCCIMp0GAgID/eXFBsICAgAJyNgIIQQEhBSAAKAIAIgggACgCBCILIAkgASACEK+AgIAADQNBACEGIAogB2tB//8DcSEHA0AgBkH//wNxIAdPDQJBASEFIAZBAWohBiAIQTAgCygCEBGBgICAAICAgIAARQ0ADAQLC0EBIQUgACAHIAkgASACEK+AgIAADQIgACADIAQgBygCDBGAgICAAICAgIAADQIgCiALa0H//wNxIQtBACEGA0ACQCAGQf//A3EgC0kNAEEADwtBASEFIAZBAWohBiAAIAggBygCEBGBgICAAICAgIAARQ0ADAMLC0EBIQUgCCADIAQgCygCDBGAgICAAICAgIAADQEgACAMNwIIQQAPC0EBIQUgACgCACIGIAAoAgQiACAJIAEgAhCvgICAAA0AIAYgAyAEIAAoAgwRgICAgACAgICAACEFCyAFC0kAAkAgAkGAgMQARg0AIAAgAiABKAIQEYGAgIAAgICAgABFDQBBAQ8LAkAgAw0AQQAPCyAAIAMgBCABKAIMEYCAgIAAgICAgAALYwIBfwF+I4CAgIAAQSBrIgIkgICAgAAgAiABNgIMIAIgADYCCCACQYOAgIAArUIghiIDIAJBCGqthDcDGCACIAMgAkEMaq2ENwMQQfWAhIAAIAJBEGpB3ImEgAAQkoCAgAAAC70CAQd/I4CAgIAAQRBrIgIkgICAgABBCiEDIAAoAgAiBCEFAkAgBEHoB0kNAEEKIQMgBCEFA0AgAkEGaiADaiIGQXxqIAUiACAAQZDOAG4iBUGQzgBsayIHQf//A3FB5ABuIghBAXQvAM2FhIAAOwAAIAZBfmogByAIQeQAbGtB//8DcUEBdC8AzYWEgAA7AAAgA0F8aiEDIABB/6ziBEsNAAsLAkACQCAFQQlLDQAgBSEADAELIAJBBmogA0F+aiIDaiAFIAVB//8DcUHkAG4iAEHkAGxrQf//A3FBAXQvAM2FhIAAOwAACwJAAkAgBEUNACAARQ0BCyACQQZqIANBf2oiA2ogAEEBdC0AzoWEgAA6AAALIAFBAUEAIAJBBmogA2pBCiADaxCugICAACEDIAJBEGokgICAgAAgAwtSAQF/I4CAgIAAQRBrIgAkgICAgAAgAEEcNgIEIABB3IqEgAA2AgAgAEGCgICAAK1CIIYgAK2ENwMIQbCBhIAAIABBCGpB+IqEgAAQkoCAgAAACwIAC44BAQJ/I4CAgIAAQRBrIgMkgICAgAAgA0EEaiAAKAIAIgQgACgCBCACIAFqIgEgBEEBdCICIAEgAksbIgFBCCABQQhLGyIBQQFBARC1gICAAAJAIAMoAgRBAUcNACADKAIIIAMoAgwQhoCAgAAACyADKAIIIQIgACABNgIAIAAgAjYCBCADQRBqJICAgIAAC4sEAwJ/AX4Cf0EBIQZBBCEHAkACQCAFrSADrX4iCEIgiKdFDQBBACEDDAELAkAgCKciA0GAgICAeCAEa00NAEEAIQMMAQsCQAJAAkACQAJAAkAgAUUNAAJAIAUgAWwiASACakEAKAL4jISAAEYNACAEQX9qIgdBACgC+IyEgAAiBUGgjYSAACAFQaCNhIAASxtqIgUgB0kNAyAFQQAgBGtxIgUgA2oiByAFSQ0DAkAgB0EQdiAHQf//A3FBAEdqIgk/ACIKTQ0AIAkgCmsiCUEEIAlBBEsbQABBf0YNBAtBACAHNgL4jISAACAFRQ0DAkAgAUUNACAFIAIgAfwKAAALIAUhAgwCCyADIAJqIgcgA0kNAiAHQRB2IAdB//8DcUEAR2oiBT8AIgFNDQMgBSABayIFQQQgBUEESxtAAEF/Rw0DDAILAkAgAw0AIAQhAgwECyAEQX9qIgdBACgC+IyEgAAiAkGgjYSAACACQaCNhIAASxtqIgIgB0kNASACQQAgBGtxIgIgA2oiByACSQ0BAkAgB0EQdiAHQf//A3FBAEdqIgU/ACIBTQ0AIAUgAWsiBUEEIAVBBEsbQABBf0YNAgtBACAHNgL4jISAAAsgAg0CCyAAIAQ2AgQMAgtBACAHNgL4jISAAAsgACACNgIEQQAhBgtBCCEHCyAAIAdqIAM2AgAgACAGNgIAC+gBAQR/I4CAgIAAQSBrIgEkgICAgAAgASAANgIEIAFBhICAgACtQiCGIAFBBGqthDcDCCABQRRqQZOEhIAAIAFBCGoQooCAgAAgASgCHCEAIAEoAhQhAiABKAIYIQMQgICAgAAiBCADIABBgCAgAEGAIEkbIAFBFGoQgYCAgAACQCABLQAUQQFxRQ0AIAEtABgNACABKAIcIgBBf0YNACAAEIKAgIAACwJAIARBf0YNACAEEIOAgIAACwJAIAJFDQAgAiADakEAKAL4jISAAEcNAEEAIAM2AviMhIAACyABQSBqJICAgIAAC5sDAwV/AX4BfyOAgICAAEEwayICJICAgIAAIAAoAgAhA0EBIQACQCABKAIAIgRB3IuEgABBDCABKAIEIgEoAgwiBRGAgICAAICAgIAADQAgAiADKAIIIgYpAgA3AgggAkGDgICAAK1CIIYiByAGQQxqrYQ3AyAgAiAHIAZBCGqthDcDGCACQYKAgIAArUIghiACQQhqrYQ3AxAgBCABQe2AhIAAIAJBEGoQo4CAgAANACACQRBqIAMoAgAiASADKAIEKAIMIggRgoCAgACAgICAAEEEIQMgASEGAkACQCACKQMQQu26rbbNhdT14wCFIAIpAxhC+IKZvZXuxsW5f4WEUA0AIAJBEGogASAIEYKAgIAAgICAgAAgAikDEEKrgu6K0NfhqGyFIAIpAxhCjOiK5sm88uMEhYRCAFINASABQQRqIQZBCCEDCyABIANqKAIAIQEgBigCACEDIARB6IuEgABBAiAFEYCAgIAAgICAgAANASAEIAMgASAFEYCAgIAAgICAgAANAQtBACEACyACQTBqJICAgIAAIAAL3QIBA38jgICAgABBIGsiBSSAgICAAEEAQQAoAoyNhIAAIgZBAWo2AoyNhIAAAkACQAJAAkAgBkEASA0AAkACQAJAQQAtAICNhIAADQBBAEEBOgCAjYSAAEEAQQAoAvyMhIAAQQFqNgL8jISAAEEAKAKEjYSAACIGQX9MDQMgBkEBaiIHIAZIDQRBACAHNgKEjYSAAEEAKAKIjYSAAA0BQQAgB0F/ajYChI2EgAAMAgsgBSAAIAEoAhgRgoCAgACAgICAAAALIAVBCGogACABKAIUEYKAgIAAgICAgAAgBSAEOgAdIAUgAzoAHCAFIAI2AhggBSAFKQMINwIQIAVBEGoQtoCAgABBAEEAKAKEjYSAACIFQX9qNgKEjYSAACAFQQBMDQMLQQBBADoAgI2EgAAgAw0DCwALELKAgIAAAAtB/IuEgABBzQBBpIyEgAAQkoCAgAAACxC5gICAAAALAwAACwkAIABBADYCAAseACAAQQApAsSKhIAANwIIIABBACkCvIqEgAA3AgALDgBBAEEBOgCQjYSAAAALCwAgABC+gICAAAALmgEBA38jgICAgABBEGsiASSAgICAAAJAIAAoAgAiAigCBCIDQQFxRQ0AIAIoAgAhAiABIANBAXY2AgQgASACNgIAIAFBhIqEgAAgACgCBCAAKAIIIgAtAAggAC0ACRC4gICAAAALIAFBgICAgHg2AgAgASAANgIMIAFBoIqEgAAgACgCBCAAKAIIIgAtAAggAC0ACRC4gICAAAALNAEBfwJAIAAoAgAiAUEBSA0AIAEgACgCBCIAakEAKAL4jISAAEcNAEEAIAA2AviMhIAACwtYAAJAIAAoAgBBgICAgHhGDQAgASgCACAAKAIEIAAoAgggASgCBCgCDBGAgICAAICAgIAADwsgASgCACABKAIEIAAoAgwoAgAiACgCACAAKAIEEKOAgIAAC/ECAwJ/AX4CfyOAgICAAEEwayICJICAgIAAAkAgASgCAEGAgICAeEcNACABKAIMIQMgAkEANgIsIAJCgICAgBA3AiQgAkEkakHsiYSAACADKAIAIgMoAgAgAygCBBCjgICAABogAiACKAIsIgM2AiAgAiACKQIkIgQ3AxggASADNgIIIAEgBDcCAAsgASgCCCEDIAFBADYCCCABKQIAIQQgAUKAgICAEDcCACACIAM2AhAgAiAENwMIAkACQEEAKAL4jISAACIBQaCNhIAAIAFBoI2EgABLGyIBQXxLDQAgAUFwSw0AAkAgAUEDakF8cSIBQQxqIgNBEHYgA0H8/wNxQQBHaiIFPwAiBk0NACAFIAZrIgVBBCAFQQRLG0AAQX9GDQELQQAgAzYC+IyEgAAgAQ0BC0EEQQwQlICAgAAACyABIAIoAhA2AgggASACKQMINwIAIABB7IuEgAA2AgQgACABNgIAIAJBMGokgICAgAALpQECAn8BfiOAgICAAEEgayICJICAgIAAAkAgASgCAEGAgICAeEcNACABKAIMIQMgAkEANgIcIAJCgICAgBA3AhQgAkEUakHsiYSAACADKAIAIgMoAgAgAygCBBCjgICAABogAiACKAIcIgM2AhAgAiACKQIUIgQ3AwggASADNgIIIAEgBDcCAAsgAEHsi4SAADYCBCAAIAE2AgAgAkEgaiSAgICAAAufAQEBfyOAgICAAEEQayIDJICAgIAAAkAgAiABaiIBIAJPDQBBAEEAEIaAgIAAAAsgA0EEaiAAKAIAIgIgACgCBCABIAJBAXQiAiABIAJLGyICQQggAkEISxsiAhDEgICAAAJAIAMoAgRBAUcNACADKAIIIAMoAgwQhoCAgAAACyADKAIIIQEgACACNgIAIAAgATYCBCADQRBqJICAgIAAC5sDAQR/AkACQCADQQBODQBBASEBQQQhAkEAIQMMAQsCQAJAAkACQAJAAkAgAUUNAAJAIAEgAmpBACgC+IyEgABGDQBBACgC+IyEgAAiBEGgjYSAACAEQaCNhIAASxsiBCADaiIFIARJDQICQCAFQRB2IAVB//8DcUEAR2oiBj8AIgdNDQAgBiAHayIGQQQgBkEESxtAAEF/Rg0DC0EAIAU2AviMhIAAIAFFDQUgBCACIAH8CgAADAULIAMgAmoiASADSQ0BIAFBEHYgAUH//wNxQQBHaiIEPwAiBU0NAyAEIAVrIgRBBCAEQQRLG0AAQX9HDQMMAQtBACgC+IyEgAAiAUGgjYSAACABQaCNhIAASxsiBCADaiIBIARJDQAgAUEQdiABQf//A3FBAEdqIgI/ACIFTQ0BIAIgBWsiAkEEIAJBBEsbQABBf0cNAQtBASEBIABBATYCBAwDC0EAIAE2AviMhIAADAELQQAgATYC+IyEgAAgAiEECyAAIAQ2AgRBACEBC0EIIQILIAAgAmogAzYCACAAIAE2AgALHgAgAEEAKQLUioSAADcCCCAAQQApAsyKhIAANwIAC1oBAX8CQAJAAkAgAiAAKAIAIAAoAggiA2tNDQAgACADIAIQw4CAgAAgACgCCCEDDAELIAJFDQELIAJFDQAgACgCBCADaiABIAL8CgAACyAAIAMgAmo2AghBAAulAgEGfyAAKAIIIQICQAJAIAFBgAFPDQBBASEDDAELAkAgAUGAEE8NAEECIQMMAQtBA0EEIAFBgIAESRshAwsgAiEEAkAgAyAAKAIAIAJrTQ0AIAAgAiADEMOAgIAAIAAoAgghBAsgACgCBCAEaiEEAkACQCABQYABSQ0AIAFBP3FBgH9yIQUgAUEGdiEGAkAgAUGAEE8NACAEIAU6AAEgBCAGQcABcjoAAAwCCyABQQx2IQcgBkE/cUGAf3IhBgJAIAFB//8DSw0AIAQgBToAAiAEIAY6AAEgBCAHQeABcjoAAAwCCyAEIAU6AAMgBCAGOgACIAQgB0E/cUGAf3I6AAEgBCABQRJ2QXByOgAADAELIAQgAToAAAsgACADIAJqNgIIQQALFAAgAEHsiYSAACABIAIQo4CAgAALJAAgASgCACAAKAIAIAAoAgQgASgCBCgCDBGAgICAAICAgIAAC7oBAQV/AkACQEEAKAL4jISAACICQaCNhIAAIAJBoI2EgABLGyICQXxLDQAgAkF0Sw0AIAEoAgQhAyABKAIAIQQCQCACQQNqQXxxIgJBCGoiAUEQdiABQfz/A3FBAEdqIgU/ACIGTQ0AIAUgBmsiBUEEIAVBBEsbQABBf0YNAQtBACABNgL4jISAACACDQELQQRBCBCUgICAAAALIAIgAzYCBCACIAQ2AgAgAEHMi4SAADYCBCAAIAI2AgALFAAgAEHMi4SAADYCBCAAIAE2AgALDAAgACABKQIANwMACw0AIAAgARC8gICAAAALogMBA38CQAJAAkACQAJAIAENACADDQEgAg8LAkAgASAAakEAKAL4jISAAEYNACACQX9qIgRBACgC+IyEgAAiBUGgjYSAACAFQaCNhIAASxtqIgUgBEkNAyAFQQAgAmtxIgIgA2oiBCACSQ0DAkAgBEEQdiAEQf//A3FBAEdqIgU/ACIGTQ0AIAUgBmsiBUEEIAVBBEsbQABBf0YNBAtBACAENgL4jISAACACRQ0DAkAgAyABIAMgAUkbIgFFDQAgAiAAIAH8CgAACyACIQEMAgsgAyAAaiIBIANJDQIgAUEQdiABQf//A3FBAEdqIgM/ACICTQ0DIAMgAmsiA0EEIANBBEsbQABBf0cNAwwCCyACQX9qIgFBACgC+IyEgAAiAEGgjYSAACAAQaCNhIAASxtqIgAgAUkNASAAQQAgAmtxIgEgA2oiAyABSQ0BAkAgA0EQdiADQf//A3FBAEdqIgA/ACICTQ0AIAAgAmsiAEEEIABBBEsbQABBf0YNAgtBACADNgL4jISAAAsgAUUNACABDwsAC0EAIAE2AviMhIAAIAALEAAgACABIAIgAxDOgICAAAsLwQwBAEGAgAQLuAxhbm5vdGF0aW9uLWxhYmVsMC4zLjBhbm5vdGF0aW9uZXhhbXBsZS5jb20vcmFjayBUaGUgTm9kZSBhbm5vdGF0aW9uIHRvIHJlYWQubGFiZWxyYWNrIFRoZSBDTlIgbGFiZWwgdG8gd3JpdGUuwAE6wAE6wAAgaW5kZXggb3V0IG9mIGJvdW5kczogdGhlIGxlbiBpcyDAEiBidXQgdGhlIGluZGV4IGlzIMAAwAI6IMAAL3J1c3RjL2FjNjhmYWEyMGM1OGNiY2NkMDFlZTcyMDhiZjNiNmU5M2E3ZDdmOTYvbGlicmFyeS9hbGxvYy9zcmMvZm10LnJzAHBvbGljaWVzL3Nkay9zcmMvaGVscGVycy5ycwAvcnVzdGMvYWM2OGZhYTIwYzU4Y2JjY2QwMWVlNzIwOGJmM2I2ZTkzYTdkN2Y5Ni9saWJyYXJ5L3N0ZC9zcmMvc3lzL3N5bmMvcndsb2NrL25vX3RocmVhZHMucnMAL3J1c3RjL2FjNjhmYWEyMGM1OGNiY2NkMDFlZTcyMDhiZjNiNmU5M2E3ZDdmOTYvbGlicmFyeS9zdGQvc3JjL3Bhbmlja2luZy5ycwAvcnVzdGMvYWM2OGZhYTIwYzU4Y2JjY2QwMWVlNzIwOGJmM2I2ZTkzYTdkN2Y5Ni9saWJyYXJ5L2FsbG9jL3NyYy9yYXdfdmVjL21vZC5ycwDAAQoAY2FwYWNpdHkgb3ZlcmZsb3fCAQEAUAAAABwAAAAFAAAABQAAAAwAAAAEAAAABgAAAAcAAAAIAAAAAAAAAAAAAAABAAAACQAAAGEgZm9ybWF0dGluZyB0cmFpdCBpbXBsZW1lbnRhdGlvbiByZXR1cm5lZCBhbiBlcnJvciB3aGVuIHRoZSB1bmRlcmx5aW5nIHN0cmVhbSBkaWQgbm90AACyAAEASAAAAI8CAAAOAAAARXJyb3IwMDAxMDIwMzA0MDUwNjA3MDgwOTEwMTExMjEzMTQxNTE2MTcxODE5MjAyMTIyMjMyNDI1MjYyNzI4MjkzMDMxMzIzMzM0MzUzNjM3MzgzOTQwNDE0MjQzNDQ0NTQ2NDc0ODQ5NTA1MTUyNTM1NDU1NTY1NzU4NTk2MDYxNjI2MzY0NjU2NjY3Njg2OTcwNzE3MjczNzQ3NTc2Nzc3ODc5ODA4MTgyODM4NDg1ODY4Nzg4ODk5MDkxOTI5Mzk0OTU5Njk3OTg5OQAAAAoAAAAKAAAACgAAAAoAAAAKAAAACgAAAAoAAAAKAAAACgAAAAoAAAAKAAAACgAAAAoAAAAKAAAACgAAAAoAAAAKAAAAAgICAgICAgICAgIAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAICAAAAAAACAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAACAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAEAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAEAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAPsAAQAbAAAAEQAAAFEAAAAFAAAADAAAAAQAAAALAAAADAAAAA0AAAAAAAAACAAAAAQAAAAOAAAADwAAABAAAAARAAAAEgAAABAAAAAEAAAAEwAAABQAAAAVAAAAFgAAAG1dy9YsUOtjeEGmV3Ebi7krgVsBvYZR7Ay0wpzkyccEcndsb2NrIG92ZXJmbG93ZWQgcmVhZCBsb2NrcxcBAQBdAAAAFQAAACwAAABjYW5ub3QgbW9kaWZ5IHRoZSBwYW5pYyBob29rIGZyb20gYSBwYW5pY2tpbmcgdGhyZWFkdQEBAEwAAACQAAAACQAAAAAAAAAIAAAABAAAABcAAABwYW5pY2tlZCBhdCA6CgAABQAAAAwAAAAEAAAAGAAAAHJ3bG9jayBoYXMgbm90IGJlZW4gbG9ja2VkIGZvciByZWFkaW5nAAAXAQEAXQAAAD4AAAAJAAAAGQAAAABHCXByb2R1Y2VycwEMcHJvY2Vzc2VkLWJ5Ag13aXQtY29tcG9uZW50BzAuMjU4LjMQd2l0LWJpbmRnZW4tcnVzdAYwLjYxLjEBcwBhc20BAAAAAQgBYAR/f39/AAMCAQAEBQFwAQEBBxACATAAAAgkaW1wb3J0cwEAChEBDwAgACABIAIgA0EAEQAACwAvCXByb2R1Y2VycwEMcHJvY2Vzc2VkLWJ5AQ13aXQtY29tcG9uZW50BzAuMjU4LjMCBAEAAQAGKQQDAAAHY29udGV4dAMAAAhkdXJhdGlvbgMAAARub2RlAwAABXBhaXJzB1kGcHNrB3IDA3NldAkGcmVtb3ZlCg9hc2stYWdhaW4tYWZ0ZXILcgMEbmFtZXMHZGVmYXVsdHMEaGVscHNwDXIDBG5hbWVzB3ZlcnNpb25zCHNldHRpbmdzDgYPAQEAAwpnZXQtc3RkZXJyCAUBAQAAAAIQAQEBCmdldC1zdGRlcnIAAAYYAgAAAQABMAMAAg1vdXRwdXQtc3RyZWFtCAMBAxACUwEBAi5bbWV0aG9kXW91dHB1dC1zdHJlYW0uYmxvY2tpbmctd3JpdGUtYW5kLWZsdXNoAAEcW3Jlc291cmNlLWRyb3Bdb3V0cHV0LXN0cmVhbQACBgoBAwABBWVycm9yCAMBAxECYwIBARRbcmVzb3VyY2UtZHJvcF1lcnJvcgADAAADFXdhc2k6Y2xpL3N0ZGVyckAwLjIuMBIBFXdhc2k6aW8vc3RyZWFtc0AwLjIuMBICE3dhc2k6aW8vZXJyb3JAMC4yLjASAwYMAQACAQQGbWVtb3J5AW0AYXNtAQAAAAEIAWAEf39/fwACHwIGYWN0dWFsATAAAARzaGltCCRpbXBvcnRzAXABAQEJBwEAQQALAQAALwlwcm9kdWNlcnMBDHByb2Nlc3NlZC1ieQENd2l0LWNvbXBvbmVudAcwLjI1OC4zBjMBAQACLlttZXRob2Rdb3V0cHV0LXN0cmVhbS5ibG9ja2luZy13cml0ZS1hbmQtZmx1c2gIBwEBAAEBAwACGgIBAQEwAAQAAgIGYWN0dWFsEgUEc2hpbRIABy0CagEMAXNABAdjb250ZXh0BgRub2RlCApjbnItbGFiZWxzCQZjb3BpZWQKABIGbgMAAAEEJHJlZXZlOnBvbGljeS9sYWJlbC1tZXJnZUAwLjEuMCNtZXJnZQAAAQQMY2FiaV9yZWFsbG9jAAABBC5jYWJpX3Bvc3RfcmVldmU6cG9saWN5L2xhYmVsLW1lcmdlQDAuMS4wI21lcmdlCA0BAAAFBAMABAYABQcTBgwBAwAAB2luc3RhbnQE7gQAYXNtDQABAAcCAXgKGQEAE2ltcG9ydC10eXBlLWluc3RhbnQDAAAHBwJvAnNzcAIKFwEAEWltcG9ydC10eXBlLXBhaXJzAwADBxkBcgMDbm93AQhzZXR0aW5ncwQFZXh0cmEEChkBABNpbXBvcnQtdHlwZS1jb250ZXh0AwAFBwIBdwoaAQAUaW1wb3J0LXR5cGUtZHVyYXRpb24DAAcHJQFyBARuYW1lcwZsYWJlbHMEC2Fubm90YXRpb25zBAVleHRyYQQKXAQAEGltcG9ydC10eXBlLW5vZGUDAAkAFGltcG9ydC10eXBlLWNvbnRleHQwAwAGABFpbXBvcnQtdHlwZS1ub2RlMAMACgASaW1wb3J0LXR5cGUtcGFpcnMwAwAEBwMBcHMKGwEAFWltcG9ydC10eXBlLWR1cmF0aW9uMAMACAcjAmsPcgMDc2V0DQZyZW1vdmUOD2Fzay1hZ2Fpbi1hZnRlchAKGAEAEmltcG9ydC10eXBlLWNoYW5nZQMAEQctAmoBEgFzQAQHY29udGV4dAsEbm9kZQwKY25yLWxhYmVscw0GY29waWVkDgATChYBABFpbXBvcnQtZnVuYy1tZXJnZQEUCy0EAAdjb250ZXh0AwYAAAhkdXJhdGlvbgMIAAAEbm9kZQMKAAAFcGFpcnMDBAAHJQNwc2sWcgMDc2V0GAZyZW1vdmUZD2Fzay1hZ2Fpbi1hZnRlchoLDAEABmNoYW5nZQMbAActAmoBHAFzQAQHY29udGV4dBUEbm9kZRcKY25yLWxhYmVscxgGY29waWVkGQAdCw0BAAVtZXJnZQEAAQEeBe8BAQAACxFpbXBvcnQtZnVuYy1tZXJnZQECE2ltcG9ydC10eXBlLWluc3RhbnQDFBFpbXBvcnQtdHlwZS1wYWlycwMJE2ltcG9ydC10eXBlLWNvbnRleHQDBhRpbXBvcnQtdHlwZS1kdXJhdGlvbgMHEGltcG9ydC10eXBlLW5vZGUDCBRpbXBvcnQtdHlwZS1jb250ZXh0MAMGEWltcG9ydC10eXBlLW5vZGUwAwgSaW1wb3J0LXR5cGUtcGFpcnMwAwkVaW1wb3J0LXR5cGUtZHVyYXRpb24wAwcSaW1wb3J0LXR5cGUtY2hhbmdlAwwLJAEAHnJlZXZlOnBvbGljeS9sYWJlbC1tZXJnZUAwLjEuMAUEAAcFAUAAAA8GVwIAAAEEIXJlZXZlOnBvbGljeS9hYm91dEAwLjEuMCNkZXNjcmliZQAAAQQrY2FiaV9wb3N0X3JlZXZlOnBvbGljeS9hYm91dEAwLjEuMCNkZXNjcmliZQgLAQAACAMDAAAFCRUHEwJqAAFzQAEIc2V0dGluZ3MJABYGYwIAAAEEJ3JlZXZlOnBvbGljeS9hYm91dEAwLjEuMCNjaGVjay1zZXR0aW5ncwAAAQQxY2FiaV9wb3N0X3JlZXZlOnBvbGljeS9hYm91dEAwLjEuMCNjaGVjay1zZXR0aW5ncwgNAQAACgQDAAQGAAULFwS8AwBhc20NAAEABwcCbwJzc3AAChcBABFpbXBvcnQtdHlwZS1wYWlycwMAAQcYAXIDBG5hbWVzB2RlZmF1bHRzBGhlbHBzChkBABNpbXBvcnQtdHlwZS1zZXR0aW5nAwADBx4CcARyAwRuYW1lcwd2ZXJzaW9ucwhzZXR0aW5ncwUKHQEAF2ltcG9ydC10eXBlLWRlc2NyaXB0aW9uAwAGBwUBQAAABwowAgAUaW1wb3J0LWZ1bmMtZGVzY3JpYmUBCAASaW1wb3J0LXR5cGUtcGFpcnMwAwACBxMCagABc0ABCHNldHRpbmdzCQAKCh8BABppbXBvcnQtZnVuYy1jaGVjay1zZXR0aW5ncwELCwsBAAVwYWlycwMCAAcYAXIDBG5hbWVzB2RlZmF1bHRzBGhlbHBzCw0BAAdzZXR0aW5nAw0ABx4CcA5yAwRuYW1lcwd2ZXJzaW9ucwhzZXR0aW5ncw8LEQEAC2Rlc2NyaXB0aW9uAxAABwUBQAAAEQsQAQAIZGVzY3JpYmUBAAEBEgcTAmoAAXNAAQhzZXR0aW5ncwwAEwsWAQAOY2hlY2stc2V0dGluZ3MBAQEBFAWRAQEAAQYUaW1wb3J0LWZ1bmMtZGVzY3JpYmUBAxppbXBvcnQtZnVuYy1jaGVjay1zZXR0aW5ncwEEEWltcG9ydC10eXBlLXBhaXJzAwkTaW1wb3J0LXR5cGUtc2V0dGluZwMNF2ltcG9ydC10eXBlLWRlc2NyaXB0aW9uAw8SaW1wb3J0LXR5cGUtcGFpcnMwAwkLHgEAGHJlZXZlOnBvbGljeS9hYm91dEAwLjEuMAUGAACTDA5jb21wb25lbnQtbmFtZQHbAwAADAAKZ2V0LXN0ZGVycgFNaW5kaXJlY3Qtd2FzaTppby9zdHJlYW1zQDAuMi4wLVttZXRob2Rdb3V0cHV0LXN0cmVhbS5ibG9ja2luZy13cml0ZS1hbmQtZmx1c2gCDXJlc291cmNlLmRyb3ADDXJlc291cmNlLmRyb3AETWluZGlyZWN0LXdhc2k6aW8vc3RyZWFtc0AwLjIuMC1bbWV0aG9kXW91dHB1dC1zdHJlYW0uYmxvY2tpbmctd3JpdGUtYW5kLWZsdXNoBSRyZWV2ZTpwb2xpY3kvbGFiZWwtbWVyZ2VAMC4xLjAjbWVyZ2UGDGNhYmlfcmVhbGxvYwcuY2FiaV9wb3N0X3JlZXZlOnBvbGljeS9sYWJlbC1tZXJnZUAwLjEuMCNtZXJnZQghcmVldmU6cG9saWN5L2Fib3V0QDAuMS4wI2Rlc2NyaWJlCStjYWJpX3Bvc3RfcmVldmU6cG9saWN5L2Fib3V0QDAuMS4wI2Rlc2NyaWJlCidyZWV2ZTpwb2xpY3kvYWJvdXRAMC4xLjAjY2hlY2stc2V0dGluZ3MLMWNhYmlfcG9zdF9yZWV2ZTpwb2xpY3kvYWJvdXRAMC4xLjAjY2hlY2stc2V0dGluZ3MBCwACAQAGbWVtb3J5ATkAEQMABG1haW4BGXdpdC1jb21wb25lbnQtc2hpbS1tb2R1bGUCE3dpdC1jb21wb25lbnQtZml4dXABeAASBwAbd2l0LWNvbXBvbmVudC1zaGltLWluc3RhbmNlARV3YXNpOmNsaS9zdGRlcnJAMC4yLjACFXdhc2k6aW8vc3RyZWFtc0AwLjIuMAMTd2FzaTppby9lcnJvckAwLjIuMAQEbWFpbgUGYWN0dWFsBgVmaXh1cAHvAQUIABhyZWV2ZTpwb2xpY3kvdHlwZXNAMC4xLjABE3dhc2k6aW8vZXJyb3JAMC4yLjACFXdhc2k6aW8vc3RyZWFtc0AwLjIuMAMVd2FzaTpjbGkvc3RkZXJyQDAuMi4wBCxyZWV2ZTpwb2xpY3kvbGFiZWwtbWVyZ2VAMC4xLjAtc2hpbS1pbnN0YW5jZQUecmVldmU6cG9saWN5L2xhYmVsLW1lcmdlQDAuMS4wBiZyZWV2ZTpwb2xpY3kvYWJvdXRAMC4xLjAtc2hpbS1pbnN0YW5jZQcYcmVldmU6cG9saWN5L2Fib3V0QDAuMS4wAV8BBQAKZ2V0LXN0ZGVycgEuW21ldGhvZF1vdXRwdXQtc3RyZWFtLmJsb2NraW5nLXdyaXRlLWFuZC1mbHVzaAIFbWVyZ2UDCGRlc2NyaWJlBA5jaGVjay1zZXR0aW5ncwHAAQMNABt0eS1yZWV2ZTpwb2xpY3kvdHlwZXNAMC4xLjABFnR5LXdhc2k6aW8vZXJyb3JAMC4yLjACBWVycm9yAxh0eS13YXNpOmlvL3N0cmVhbXNAMC4yLjAEDW91dHB1dC1zdHJlYW0FGHR5LXdhc2k6Y2xpL3N0ZGVyckAwLjIuMAYHY29udGV4dAcIZHVyYXRpb24IBG5vZGUJBXBhaXJzEA1vdXRwdXQtc3RyZWFtEQVlcnJvchQHaW5zdGFudAFaBAIALXJlZXZlOnBvbGljeS9sYWJlbC1tZXJnZUAwLjEuMC1zaGltLWNvbXBvbmVudAEncmVldmU6cG9saWN5L2Fib3V0QDAuMS4wLXNoaW0tY29tcG9uZW50Ae8BBQgAGHJlZXZlOnBvbGljeS90eXBlc0AwLjEuMAETd2FzaTppby9lcnJvckAwLjIuMAIVd2FzaTppby9zdHJlYW1zQDAuMi4wAxV3YXNpOmNsaS9zdGRlcnJAMC4yLjAELHJlZXZlOnBvbGljeS9sYWJlbC1tZXJnZUAwLjEuMC1zaGltLWluc3RhbmNlBR5yZWV2ZTpwb2xpY3kvbGFiZWwtbWVyZ2VAMC4xLjAGJnJlZXZlOnBvbGljeS9hYm91dEAwLjEuMC1zaGltLWluc3RhbmNlBxhyZWV2ZTpwb2xpY3kvYWJvdXRAMC4xLjAALwlwcm9kdWNlcnMBDHByb2Nlc3NlZC1ieQENd2l0LWNvbXBvbmVudAcwLjI1OC4z
    policy.wasm.bundle: >-
      eyJtZWRpYVR5cGUiOiJhcHBsaWNhdGlvbi92bmQuZGV2LnNpZ3N0b3JlLmJ1bmRsZS52MC4zK2pzb24iLCAidmVyaWZpY2F0aW9uTWF0ZXJpYWwiOnsicHVibGljS2V5Ijp7ImhpbnQiOiJWWHdPNTM5cWlvb3krSVZUeWNXMlEwanlHN2tmOVBCQkJ3ckV4US9ZeEdVPSJ9fSwgIm1lc3NhZ2VTaWduYXR1cmUiOnsibWVzc2FnZURpZ2VzdCI6eyJhbGdvcml0aG0iOiJTSEEyXzI1NiIsICJkaWdlc3QiOiJobG9yeWtNTm52K2Q4dWhnaXp2ejlnakYrSDlhVG54Y3VtQ0NFMXpTazNVPSJ9LCAic2lnbmF0dXJlIjoiTUVVQ0lRQ21KMVVqcGU0Y0hGa2dJc2I5QllrdDR1QnRlQWIzUkg5bzNjVUxXQUM1VEFJZ0Jta29yOEZTbUgrSGJrQkZzaW5KeXlyUDJ4aWpqbEhiTHF1VDdXR1hxM1k9In19
  immutable: true
  kind: ConfigMap
  metadata:
    name: reeve-label-merge-copy-6dfc7b4efe5b2990
    namespace: default
- apiVersion: v1
  binaryData:
    policy.wasm: >-
      AGFzbQ0AAQAHigEBQgsBbwJzcwFwAAQABXBhaXJzAwABAXgEAAdpbnN0YW50AwADAXIDA25vdwQIc2V0dGluZ3MCBWV4dHJhAgQAB2NvbnRleHQDAAUBdwQACGR1cmF0aW9uAwAHAXIEBG5hbWVzBmxhYmVscwILYW5ub3RhdGlvbnMCBWV4dHJhAgQABG5vZGUDAAkKHQEAGHJlZXZlOnBvbGljeS90eXBlc0AwLjEuMAUABw0BQgEEAAVlcnJvcgMBChgBABN3YXNpOmlvL2Vycm9yQDAuMi4wBQEGCgEDAAEFZXJyb3IHsgEBQgsEAA1vdXRwdXQtc3RyZWFtAwECAwIBAgQABWVycm9yAwABAWkCAXECFWxhc3Qtb3BlcmF0aW9uLWZhaWxlZAEDAAZjbG9zZWQAAAQADHN0cmVhbS1lcnJvcgMABAFoAAFwfQFqAAEFAUACBHNlbGYGCGNvbnRlbnRzBwAIBAAuW21ldGhvZF1vdXRwdXQtc3RyZWFtLmJsb2NraW5nLXdyaXRlLWFuZC1mbHVzaAEJChoBABV3YXNpOmlvL3N0cmVhbXNAMC4yLjAFAwYSAQMAAg1vdXRwdXQtc3RyZWFtBzIBQgUCAwIBBAQADW91dHB1dC1zdHJlYW0DAAABaQEBQAAAAgQACmdldC1zdGRlcnIBAwoaAQAVd2FzaTpjbGkvc3RkZXJyQDAuMi4wBQUHjQEBQgoBbwJzdQFwAAQACnF1YW50aXRpZXMDAAEBcgMDa2V5cwV2YWx1ZXMGZWZmZWN0cwQACm5vZGUtdGFpbnQDAAMBcAQBcgMIY2FwYWNpdHkCC2FsbG9jYXRhYmxlAgZ0YWludHMFBAAMbm9kZS1kZXRhaWxzAwAGAUABBG5vZGVzAAcEAARub2RlAQgKHQEAGHJlZXZlOnBvbGljeS9mYWN0c0AwLjEuMAUGAY3tAQBhc20BAAAAAUkMYAJ/fwF/YAN/f38Bf2ACf38AYAABf2AEf39/fwBgAX8AYAN/f38AYAAAYAV/f39/fwBgBn9/f39/fwBgAX8Bf2AEf39/fwF/AusBBRV3YXNpOmNsaS9zdGRlcnJAMC4yLjAKZ2V0LXN0ZGVycgADFXdhc2k6aW8vc3RyZWFtc0AwLjIuMC5bbWV0aG9kXW91dHB1dC1zdHJlYW0uYmxvY2tpbmctd3JpdGUtYW5kLWZsdXNoAAQTd2FzaTppby9lcnJvckAwLjIuMBRbcmVzb3VyY2UtZHJvcF1lcnJvcgAFFXdhc2k6aW8vc3RyZWFtc0AwLjIuMBxbcmVzb3VyY2UtZHJvcF1vdXRwdXQtc3RyZWFtAAUYcmVldmU6cG9saWN5L2ZhY3RzQDAuMS4wBG5vZGUABgNNTAcAAQYABggABQkCBQUFAAUDBwYDAgoABQcGBgsGAgYEAgsFAAUBAAEAAAULBwcJBQAFBQEIBwICAgUFBQACAgYEAgEAAQACAgICCwsEBQFwARwcBQMBAAIGFgN/AUGAgAQLfwBB8IwEC38AQeKMBAsH5wIMBm1lbW9yeQIAC19faGVhcF9iYXNlAwExY2FiaV9wb3N0X3JlZXZlOnBvbGljeS9hYm91dEAwLjEuMCNjaGVjay1zZXR0aW5ncwAQK2NhYmlfcG9zdF9yZWV2ZTpwb2xpY3kvYWJvdXRAMC4xLjAjZGVzY3JpYmUAES5jYWJpX3Bvc3RfcmVldmU6cG9saWN5L2xhYmVsLW1lcmdlQDAuMS4wI21lcmdlABIncmVldmU6cG9saWN5L2Fib3V0QDAuMS4wI2NoZWNrLXNldHRpbmdzABMhcmVldmU6cG9saWN5L2Fib3V0QDAuMS4wI2Rlc2NyaWJlABgkcmVldmU6cG9saWN5L2xhYmVsLW1lcmdlQDAuMS4wI21lcmdlABoGbWVtY21wADgfY2FiaV9yZWFsbG9jX3dpdF9iaW5kZ2VuXzBfNjFfMQBPDGNhYmlfcmVhbGxvYwBQCl9fZGF0YV9lbmQDAgkhAQBBAQsbCQYMLi01KSorLCgyR0hJSktMTUBBQkM7PEZQCuvZAUwCAAsUACABIAAoAgQgACgCCBCHgICAAAuyCgELfwJAAkAgACgCCCIDQYCAgMABcUUNAAJAAkACQAJAAkAgA0GAgICAAXFFDQAgAC8BDiIEDQFBACECDAILAkAgAkEQSQ0AIAIgASABQQNqQXxxIgVrIgZqIgdBA3EhCEEAIQlBACEKAkAgASAFRg0AQQAhBEEAIQoCQCAGQXxLDQBBACEEQQAhCgNAIAogASAEaiILLAAAQb9/SmogC0EBaiwAAEG/f0pqIAtBAmosAABBv39KaiALQQNqLAAAQb9/SmohCiAEQQRqIgQNAAsLIAEgBGohCwNAIAogCywAAEG/f0pqIQogC0EBaiELIAZBAWoiBg0ACwsCQCAIRQ0AIAUgB0H8////B3FqIgssAABBv39KIQkgCEEBRg0AIAkgCywAAUG/f0pqIQkgCEECRg0AIAkgCywAAkG/f0pqIQkLIAdBAnYhCCAJIApqIQQDQCAFIQkgCEUNBSAIQcABIAhBwAFJGyIHQQNxIQwCQAJAIAdBAnQiDUHwB3EiCg0AQQAhCwwBCyAJIApqIQZBACELIAkhCgNAIApBDGooAgAiBUF/c0EHdiAFQQZ2ckGBgoQIcSAKQQhqKAIAIgVBf3NBB3YgBUEGdnJBgYKECHEgCkEEaigCACIFQX9zQQd2IAVBBnZyQYGChAhxIAooAgAiBUF/c0EHdiAFQQZ2ckGBgoQIcSALampqaiELIApBEGoiCiAGRw0ACwsgCCAHayEIIAkgDWohBSALQQh2Qf+B/AdxIAtB/4H8B3FqQYGABGxBEHYgBGohBCAMRQ0ACyAJIAdB/AFxQQJ0aiILKAIAIgpBf3NBB3YgCkEGdnJBgYKECHEhCgJAIAxBAUYNACALKAIEIgVBf3NBB3YgBUEGdnJBgYKECHEgCmohCiAMQQJGDQAgCygCCCILQX9zQQd2IAtBBnZyQYGChAhxIApqIQoLIApBCHZB/4EccSAKQf+B/AdxakGBgARsQRB2IARqIQQMBAsCQCACDQBBACEEDAQLIAJBA3EhC0EAIQVBACEEAkAgAkEESQ0AIAJBDHEhBkEAIQRBACEFA0AgBCABIAVqIgosAABBv39KaiAKQQFqLAAAQb9/SmogCkECaiwAAEG/f0pqIApBA2osAABBv39KaiEEIAYgBUEEaiIFRw0ACyALRQ0ECyABIAVqIQoDQCAEIAosAABBv39KaiEEIApBAWohCiALQX9qIgsNAAwECwsgASACaiEGQQAhAiABIQsgBCEFA0AgCyIKIAZGDQICQAJAIAosAAAiC0F/TA0AIApBAWohCwwBCwJAIAtBYE8NACAKQQJqIQsMAQsgCkEEQQMgC0FvSxtqIQsLIAsgCmsgAmohAiAFQX9qIgUNAAsLQQAhBQsgBCAFayEECyAEIAAvAQwiCk8NACAKIARrIQlBACEKQQAhCAJAAkACQCADQR12QQNxDgQCAAECAgsgCSEIDAELIAlB/v8DcUEBdiEICyADQf///wBxIQQgACgCBCEFIAAoAgAhBgJAA0AgCkH//wNxIAhB//8DcU8NAUEBIQsgCkEBaiEKIAYgBCAFKAIQEYCAgIAAgICAgAANAwwACwtBASELIAYgASACIAUoAgwRgYCAgACAgICAAA0BIAkgCGtB//8DcSEIQQAhCgNAAkAgCkH//wNxIAhJDQBBAA8LQQEhCyAKQQFqIQogBiAEIAUoAhARgICAgACAgICAAA0CDAALCyAAKAIAIAEgAiAAKAIEKAIMEYGAgIAAgICAgAAhCwsgCwuxFgIJfwF+I4CAgIAAQeAAayIDJICAgIAAAkACQAJAAkACQCACRQ0AIAJBGGwhBANAAkAgAUEIaigCACIFRQ0AAkACQCABQQRqKAIAIgIsAAAiBkF/TA0AIAJBAWohByAGQf8BcSEGDAELIAItAAFBP3EhByAGQR9xIQgCQCAGQV9LDQAgCEEGdCAHciEGIAJBAmohBwwBCyAHQQZ0IAItAAJBP3FyIQcCQCAGQXBPDQAgByAIQQx0ciEGIAJBA2ohBwwBCyAHQQZ0IAItAANBP3FyIAhBEnRBgIDwAHFyIgZBgIDEAEYNASACQQRqIQcLIAZB4wBHDQAgByACIAVqIgZGDQACQAJAIAcsAAAiBUF/Sg0AIActAAFBP3EhAiAFQR9xIQgCQCAFQWBPDQAgCEEGdCACciEFIAdBAmohAgwCCyACQQZ0IActAAJBP3FyIQICQCAFQXBPDQAgAiAIQQx0ciEFIAdBA2ohAgwCCyACQQZ0IActAANBP3FyIAhBEnRBgIDwAHFyIgVBgIDEAEYNAiAHQQRqIQIMAQsgB0EBaiECIAVB/wFxIQULIAVB7wBHDQAgAiAGRg0AAkACQCACLAAAIgdBf0oNACACLQABQT9xIQUgB0EfcSEIAkAgB0FgTw0AIAhBBnQgBXIhByACQQJqIQIMAgsgBUEGdCACLQACQT9xciEFAkAgB0FwTw0AIAUgCEEMdHIhByACQQNqIQIMAgsgBUEGdCACLQADQT9xciAIQRJ0QYCA8ABxciIHQYCAxABGDQIgAkEEaiECDAELIAJBAWohAiAHQf8BcSEHCyAHQfIARw0AIAIgBkYNAAJAAkAgAiwAACIHQX9KDQAgAi0AAUE/cSEFIAdBH3EhCAJAIAdBYE8NACAIQQZ0IAVyIQcgAkECaiECDAILIAVBBnQgAi0AAkE/cXIhBQJAIAdBcE8NACAFIAhBDHRyIQcgAkEDaiECDAILIAVBBnQgAi0AA0E/cXIgCEESdEGAgPAAcXIiB0GAgMQARg0CIAJBBGohAgwBCyACQQFqIQIgB0H/AXEhBwsgB0HlAEcNACACIAZGDQACQAJAIAIsAAAiB0F/Sg0AIAItAAFBP3EhBSAHQR9xIQgCQCAHQWBPDQAgCEEGdCAFciEHIAJBAmohAgwCCyAFQQZ0IAItAAJBP3FyIQUCQCAHQXBPDQAgBSAIQQx0ciEHIAJBA2ohAgwCCyAFQQZ0IAItAANBP3FyIAhBEnRBgIDwAHFyIgdBgIDEAEYNAiACQQRqIQIMAQsgAkEBaiECIAdB/wFxIQcLIAdB8wBHDQAgAiAGRg0DIAIsAAAiB0F/Sg0AIAdBYEkNACAHQXBJDQAgAi0AAkE/cUEGdCACLQABQT9xQQx0ciACLQADQT9xciAHQf8BcUESdEGAgPAAcXJBgIDEAEYNAwsgAUEYaiEBIARBaGoiBA0ACwsgA0ECNgIYQZ+AhIAAIQggA0GfgISAADYCFEGhgISAACEGDAELIAMgASgCFCICNgIYIAMgASgCECIINgIUIAggAmohBiACDQBBACECIAghAUEAIQcMAQtBACECIAghAQNAIAIhBwJAAkAgASICLAAAIgRBf0wNACACQQFqIQEgBEH/AXEhBAwBCyACLQABQT9xIQEgBEEfcSEFAkAgBEFfSw0AIAVBBnQgAXIhBCACQQJqIQEMAQsgAUEGdCACLQACQT9xciEBAkAgBEFwTw0AIAEgBUEMdHIhBCACQQNqIQEMAQsgAUEGdCACLQADQT9xciAFQRJ0QYCA8ABxciEEIAJBBGohAQsgASACayAHaiECAkAgBEF3akEFSQ0AIARBIEYNACAEQYUBSQ0CAkACQAJAAkAgBEEIdiIFQWpqDhsBBgYGBgYGBgYGAwYGBgYGBgYGBgYGBgYGBgIACyAFDQUgBEH/AXEtALSHhIAAQQFxRQ0FDAMLIARBgC1HDQQMAgsgBEGA4ABHDQMMAQsgBEH/AXEtALSHhIAAQQJxRQ0CCyABIAZHDQALQQAhB0EAIQIMAQsgASAGRg0AA0ACQCAGIgVBf2oiBiwAACIEQX9KDQACQAJAIAVBfmoiBi0AACIJwCIKQUBIDQAgCUEfcSEJDAELAkACQCAFQX1qIgYtAAAiCcAiC0FASA0AIAlBD3EhCQwBCyAFQXxqIgYtAABBB3FBBnQgC0E/cXIhCQsgCUEGdCAKQT9xciEJCyAJQQZ0IARBP3FyIQQLAkACQCAEQXdqQQVJDQAgBEEgRg0AIARBhQFJDQECQAJAAkACQCAEQQh2IglBamoOGwAFBQUFBQUFBQUCBQUFBQUFBQUFBQUFBQUFAQMLIARBgC1GDQMMBAsgBEGA4ABGDQIMAwsgBEH/AXEtALSHhIAAQQJxDQEMAgsgCQ0BIARB/wFxLQC0h4SAAEEBcUUNAQsgASAGRw0BDAILCyACIAFrIAVqIQILIAggB2ohAQJAAkACQAJAAkACQCACIAdrIgIOAgMAAQsgAS0AACIEQVVqDgMCAQIBCyABLQAAIQQLIAEgBEH/AXFBK0YiBGohAQJAAkAgAiAEayICQQlJDQBBACEEA0AgAkUNAiAErUIKfiIMQiCIpw0DIAEtAABBUGoiB0EJSw0DIAFBAWohASACQX9qIQIgByAMp2oiBCAHTw0ADAMLC0EAIQQgAkUNAANAIAEtAABBUGoiB0EJSw0CIAFBAWohASAHIARBCmxqIQQgAkF/aiICDQALCyADIAQ2AgwMAQsgA0GBgICAAK1CIIYiDEG4iYSAAK2ENwNQIAMgDEG0iYSAAK2ENwNIIANBCGpB54CEgAAgA0HIAGoQioCAgAAgAygCCEGAgICAeEYNACADIAMoAhA2AjAgAyADKQIINwMoIANBADYCUCADQoCAgIAQNwJIIANByABqQQBBAkEBQQEQi4CAgAAgAygCUCIBIQcCQCADKAJIIgIgAUcNACADQcgAaiABQQFBAUEBEIuAgIAAIAMoAkghAiADKAJQIQcLIAMoAkwiBCAHakHjADoAACADIAFBAWoiBzYCUAJAIAIgB0cNACADQcgAaiACQQFBAUEBEIuAgIAAIAMoAkghAiADKAJMIQQgAygCUCEHCyAEIAdqQe8AOgAAIAMgAUECaiIHNgJQAkAgAiAHRw0AIANByABqIAJBAUEBQQEQi4CAgAAgAygCSCECIAMoAkwhBCADKAJQIQcLIAQgB2pB8gA6AAAgAyABQQNqIgc2AlACQCACIAdHDQAgA0HIAGogAkEBQQFBARCLgICAACADKAJIIQIgAygCTCEEIAMoAlAhBwsgBCAHakHlADoAACADIAFBBGoiBzYCUAJAIAIgB0cNACADQcgAaiACQQFBAUEBEIuAgIAAIAMoAkwhBCADKAJQIQcLIAQgB2pB8wA6AAAgAyABQQVqNgJAIAMgAykCSDcDOCADQYKAgIAArUIghiIMIANBKGqthDcDWCADQYOAgIAArUIghiADQRRqrYQ3A1AgAyAMIANBOGqthDcDSCADQRxqQYSBhIAAIANByABqEIqAgIAAAkAgAygCOCIBRQ0AIAEgAygCPCICakEAKALIjISAAEcNAEEAIAI2AsiMhIAACwJAIAMoAigiAUUNACABIAMoAiwiAmpBACgCyIyEgABHDQBBACACNgLIjISAAAsgAyADKQIcIgw3AwggAyADKAIkNgIQIAynIgFBgICAgHhGDQAgACADKQIMNwIEIAAgATYCAAwBCyADKAIMIQEgAEGAgICAeDYCACAAIAE2AgQLIANB4ABqJICAgIAAC+IGAgt/AX4jgICAgABBEGsiAiSAgICAAEEKIQMgACgCACIEIQUCQCAEQegHSQ0AQQohAyAEIQUDQCACQQZqIANqIgZBfGogBSIAIABBkM4AbiIFQZDOAGxrIgdB//8DcUHkAG4iCEEBdC8ApYWEgAA7AAAgBkF+aiAHIAhB5ABsa0H//wNxQQF0LwClhYSAADsAACADQXxqIQMgAEH/rOIESw0ACwsCQAJAIAVBCUsNACAFIQAMAQsgAkEGaiADQX5qIgNqIAUgBUH//wNxQeQAbiIAQeQAbGtB//8DcUEBdC8ApYWEgAA7AAALAkACQCAERQ0AIABFDQELIAJBBmogA0F/aiIDaiAAQQF0LQCmhYSAADoAAAtBK0GAgMQAIAEoAggiAEGAgIABcSIFGyEEIABBgICABHFBF3YhCSACQQZqIANqIQoCQAJAIAVBFXZBCiADayILaiIHIAEvAQwiCE8NAAJAAkACQCAAQYCAgAhxDQAgCCAHayEMQQAhA0EAIQgCQAJAAkAgAEEddkEDcQ4EAgABAAILIAwhCAwBCyAMQf7/A3FBAXYhCAsgAEH///8AcSEHIAEoAgQhBiABKAIAIQUDQCADQf//A3EgCEH//wNxTw0CQQEhACADQQFqIQMgBSAHIAYoAhARgICAgACAgICAAEUNAAwFCwsgASABKQIIIg2nQYCAgP95cUGwgICAAnI2AghBASEAIAEoAgAiBSABKAIEIgYgBCAJELCAgIAADQNBACEDIAggB2tB//8DcSEHA0AgA0H//wNxIAdPDQJBASEAIANBAWohAyAFQTAgBigCEBGAgICAAICAgIAARQ0ADAQLC0EBIQAgBSAGIAQgCRCwgICAAA0CIAUgCiALIAYoAgwRgYCAgACAgICAAA0CIAwgCGtB//8DcSEIQQAhAwNAAkAgA0H//wNxIAhJDQBBACEADAQLQQEhACADQQFqIQMgBSAHIAYoAhARgICAgACAgICAAEUNAAwDCwtBASEAIAUgCiALIAYoAgwRgYCAgACAgICAAA0BIAEgDTcCCEEAIQAMAQtBASEAIAEoAgAiAyABKAIEIgUgBCAJELCAgIAADQAgAyAKIAsgBSgCDBGBgICAAICAgIAAIQALIAJBEGokgICAgAAgAAvhAwEGfyOAgICAAEEQayIDJICAgIAAAkACQAJAAkACQAJAAkACQCACQQFxRQ0AIAJBAXYhBAwBCyABLQAAIgRFDQFBACEFIAEhBkEAIQcDQCAGQQFqIQYCQAJAIATAQX9KDQACQCAEQf8BcUGAAUcNACAFIAYvAAAiBGohBSAGIARqQQJqIQYMAgsgBiAEQQNxQQh4IghBBXRBgICAgARxIAhBB3RyQR12aiAEQQF2QQJxaiAEQQJ2QQJxaiEGIAVFIAdyIQcMAQsgBiAEQf8BcSIEaiEGIAUgBGohBQsgBi0AACIEDQALQQAhBCAHIAVBEElxDQAgBUEBdCIEQX9MDQQLIAQNAQtBASEGQQAhBAwBC0EAKALIjISAACIGQfCMhIAAIAZB8IyEgABLGyIGIARqIgUgBkkNAgJAIAVBEHYgBUH//wNxQQBHaiIHPwAiCE0NACAHIAhrIgdBBCAHQQRLG0AAQX9GDQMLQQAgBTYCyIyEgAALIANBADYCCCADIAY2AgQgAyAENgIAIANBkISEgAAgASACEKaAgIAARQ0CIANBD2oQp4CAgAAACxCWgICAAAALQQEgBBCPgICAAAALIAAgAygCCDYCCCAAIAMpAgA3AgAgA0EQaiSAgICAAAuYAQECfyOAgICAAEEQayIFJICAgIAAIAVBBGogACgCACIGIAAoAgQgAiABaiIBIAZBAXQiAiABIAJLGyIBQQhBBCAEQQFGGyICIAEgAksbIgEgAyAEEI6AgIAAAkAgBSgCBEEBRw0AIAUoAgggBSgCDBCPgICAAAALIAUoAgghBCAAIAE2AgAgACAENgIEIAVBEGokgICAgAALFAAgASAAKAIAIAAoAgQQh4CAgAALYAECfwJAIAAoAgAiAUUNACABIAAoAgQiAmpBACgCyIyEgABHDQBBACACNgLIjISAAAsCQCAAKAIMIgFFDQAgASAAKAIQIgBqQQAoAsiMhIAARw0AQQAgADYCyIyEgAALC4sEAwJ/AX4Cf0EBIQZBBCEHAkACQCAFrSADrX4iCEIgiKdFDQBBACEDDAELAkAgCKciA0GAgICAeCAEa00NAEEAIQMMAQsCQAJAAkACQAJAAkAgAUUNAAJAIAUgAWwiASACakEAKALIjISAAEYNACAEQX9qIgdBACgCyIyEgAAiBUHwjISAACAFQfCMhIAASxtqIgUgB0kNAyAFQQAgBGtxIgUgA2oiByAFSQ0DAkAgB0EQdiAHQf//A3FBAEdqIgk/ACIKTQ0AIAkgCmsiCUEEIAlBBEsbQABBf0YNBAtBACAHNgLIjISAACAFRQ0DAkAgAUUNACAFIAIgAfwKAAALIAUhAgwCCyADIAJqIgcgA0kNAiAHQRB2IAdB//8DcUEAR2oiBT8AIgFNDQMgBSABayIFQQQgBUEESxtAAEF/Rw0DDAILAkAgAw0AIAQhAgwECyAEQX9qIgdBACgCyIyEgAAiAkHwjISAACACQfCMhIAASxtqIgIgB0kNASACQQAgBGtxIgIgA2oiByACSQ0BAkAgB0EQdiAHQf//A3FBAEdqIgU/ACIBTQ0AIAUgAWsiBUEEIAVBBEsbQABBf0YNAgtBACAHNgLIjISAAAsgAg0CCyAAIAQ2AgQMAgtBACAHNgLIjISAAAsgACACNgIEQQAhBgtBCCEHCyAAIAdqIAM2AgAgACAGNgIACxwAAkAgAEUNACAAIAEQmYCAgAAACxCWgICAAAALOgEBfwJAIAAtAABFDQAgACgCCCIBRQ0AIAEgACgCBCIAakEAKALIjISAAEcNAEEAIAA2AsiMhIAACwvMAgEFfwJAIAAoAgQiAUUNACABIAAoAgAiAmpBACgCyIyEgABHDQBBACACNgLIjISAAAsCQCAAKAIMIgFFDQAgASAAKAIIIgJqQQAoAsiMhIAARw0AQQAgAjYCyIyEgAALAkAgACgCFCIDRQ0AIAMhASAAKAIQIgQhAANAAkAgAEEEaigCACICRQ0AIAIgACgCACIFakEAKALIjISAAEcNAEEAIAU2AsiMhIAACwJAIABBDGooAgAiAkUNACACIABBCGooAgAiBWpBACgCyIyEgABHDQBBACAFNgLIjISAAAsCQCAAQRRqKAIAIgJFDQAgAiAAQRBqKAIAIgVqQQAoAsiMhIAARw0AQQAgBTYCyIyEgAALIABBGGohACABQX9qIgENAAsgA0EYbCIARQ0AIAAgBGpBACgCyIyEgABHDQBBACAENgLIjISAAAsL+QMBB38gACgCDCEBIAAoAgghAgJAAkACQCAALQAADQACQCABRQ0AIAEhAyACIQQDQAJAIARBBGooAgAiBUUNACAFIAQoAgAiBmpBACgCyIyEgABHDQBBACAGNgLIjISAAAsCQCAEQQxqKAIAIgVFDQAgBSAEQQhqKAIAIgZqQQAoAsiMhIAARw0AQQAgBjYCyIyEgAALIARBEGohBCADQX9qIgMNAAsgAUEEdCIERQ0AIAQgAmpBACgCyIyEgABHDQBBACACNgLIjISAAAsgACgCFCIBRQ0CIAAoAhAhAkEAIQMCQAJAIAFBAUYNACABQQFxIQcgAUF+cSEGIAIhBEEAIQMDQAJAIARBBGooAgAiBUUNACAFIAQoAgAiAGpBACgCyIyEgABHDQBBACAANgLIjISAAAsCQCAEQQxqKAIAIgVFDQAgBSAEQQhqKAIAIgBqQQAoAsiMhIAARw0AQQAgADYCyIyEgAALIARBEGohBCAGIANBAmoiA0cNAAsgB0UNAQsgAiADQQN0aiIEKAIEIgNFDQAgAyAEKAIAIgRqQQAoAsiMhIAARw0AQQAgBDYCyIyEgAALIAFBA3QiBEUNAiAEIAJqQQAoAsiMhIAARg0BDAILIAFFDQEgASACakEAKALIjISAAEcNAQtBACACNgLIjISAAAsLiQkCCn8BfiOAgICAAEEgayICJICAgIAAAkBBAC0A4YyEgAANABCFgICAAEEAQQE6AOGMhIAACwJAAkACQAJAAkAgAUHWqtUqTw0AQQAhAwJAAkAgAUEYbCIEDQBBBCEFQQAhBgwBC0EAKALIjISAACIHQfCMhIAAIAdB8IyEgABLGyIHQXxLDQIgB0EDakF8cSIFIARqIgcgBUkNAgJAIAdBEHYgB0H8/wNxQQBHaiIGPwAiCE0NACAGIAhrIgZBBCAGQQRLG0AAQX9GDQMLQQAgBzYCyIyEgAAgASEGIAVFDQILIAJBADYCECACIAU2AgwgAiAGNgIIAkAgAUUNAEEAIQYgACEDQQAhBANAIANBDGooAgAhCCADQQhqKAIAIQkgA0EEaigCACEKIAMoAgAhCwJAIAQgAigCCEcNACACQQhqEJSAgIAAIAIoAgwhBQsgBSAGaiIHIAo2AgAgB0EUaiAINgIAIAdBEGogCTYCACAHQQxqIAg2AgAgB0EIaiAKNgIAIAdBBGogCzYCACACIARBAWoiBDYCECADQRBqIQMgBkEYaiEGIAEgBEcNAAsCQCABQQR0IABqQQAoAsiMhIAARw0AQQAgADYCyIyEgAALIAIoAgwhBSACKAIIIQYgASEDCwJAQQAoAtyMhIAAQf////8HcUUNABCVgICAAEUNBAtBACgC1IyEgAANAkEAQQE2AtiMhIAAIAJBFGogBSADEIiAgIAAAkAgA0UNACAFIQMDQAJAIAMoAgAiB0UNACAHIANBBGooAgAiBGpBACgCyIyEgABHDQBBACAENgLIjISAAAsCQCADQQxqKAIAIgdFDQAgByADQRBqKAIAIgRqQQAoAsiMhIAARw0AQQAgBDYCyIyEgAALIANBGGohAyABQX9qIgENAAsLIAIoAhQhAwJAIAZFDQAgBkEYbCAFakEAKALIjISAAEcNAEEAIAU2AsiMhIAACwJAAkAgA0GAgICAeEYNACACKQIYIgynIQRBAEEBOgCwjISAAAJAAkAgAyAMQiCIIgynIgdNDQAgAyAEaiEBQQAoAsiMhIAAIQYCQCAMQgBSDQBBASEDIAEgBkcNAkEAIAQ2AsiMhIAADAILAkAgASAGRg0AQQAoAsiMhIAAIgNB8IyEgAAgA0HwjISAAEsbIgMgB2oiASADSQ0JAkAgAUEQdiABQf//A3FBAEdqIgY/ACIITQ0AIAYgCGsiBkEEIAZBBEsbQABBf0YNCgtBACABNgLIjISAACAHRQ0CIAMgBCAH/AoAAAwCCyAHIARqIgMgB0kNCAJAIANBEHYgA0H//wNxQQBHaiIBPwAiBk0NACABIAZrIgFBBCABQQRLG0AAQX9GDQkLQQAgAzYCyIyEgAAgBEUNCAsgBCEDC0EAIAM2ArSMhIAAQQAgBzYCuIyEgAAMAQtBAEEAOgCwjISAAAsgAkEgaiSAgICAAEGwjISAAA8LEJaAgIAAAAtBBCAEEI+AgIAACwALQdiKhIAAQekAQYyLhIAAEJeAgIAAAAtBASAHEI+AgIAAAAt/AQN/I4CAgIAAQRBrIgEkgICAgAAgAUEEaiAAKAIAIgIgACgCBCACQQF0IgJBBCACQQRLGyICQQRBGBCzgICAAAJAIAEoAgRBAUcNACABKAIIIAEoAgwQj4CAgAAACyABKAIIIQMgACACNgIAIAAgAzYCBCABQRBqJICAgIAACwwAQQAoAsyMhIAARQsXAEHtg4SAAEEjQYCEhIAAEJeAgIAAAAtHAQF/I4CAgIAAQSBrIgMkgICAgAAgAyABNgIQIAMgADYCDCADQQE7ARwgAyACNgIYIAMgA0EMajYCFCADQRRqEK+AgIAAAAvoCwMKfwJ+AX8CQEEALQDhjISAAA0AEIWAgIAAQQBBAToA4YyEgAALAkACQAJAAkACQAJAAkACQAJAQQAoAsiMhIAAIgBB8IyEgAAgAEHwjISAAEsbIgFBdUsNAAJAIAFBCmoiAEEQdiAAQf//A3FBAEdqIgI/ACIDTQ0AIAIgA2siAkEEIAJBBEsbQABBf0YNAQtBACAANgLIjISAACABQQApAKGAhIAANwAAIAFBAC8AqYCEgAA7AAggAEHwjISAACAAQfCMhIAASxsiAkF6Sw0BAkAgAkEFaiIAQRB2IABB//8DcUEAR2oiAz8AIgRNDQAgAyAEayIDQQQgA0EESxtAAEF/Rg0CC0EAIAA2AsiMhIAAIAJBACgAq4CEgAA2AAAgAkEALQCvgISAADoABEEAKALIjISAACIAQfCMhIAAIABB8IyEgABLGyIAQXxLDQIgAEFYSw0CAkAgAEEDakF8cSIAQSRqIgVBEHYgBUH8/wNxQQBHaiIDPwAiBE0NACADIARrIgNBBCADQQRLG0AAQX9GDQMLQQAgBTYCyIyEgAAgAEUNAkEAKALIjISAACIDQfCMhIAAIANB8IyEgABLGyIDQXpLDQMCQCADQQVqIgRBEHYgBEH//wNxQQBHaiIGPwAiB00NACAGIAdrIgZBBCAGQQRLG0AAQX9GDQQLQQAgBDYCyIyEgAAgA0EAKACagISAADYAACADQQAtAJ6AhIAAOgAEQQAoAsiMhIAAIgRB8IyEgAAgBEHwjISAAEsbIgRBfUsNBAJAIARBAmoiBkEQdiAGQf//A3FBAEdqIgc/ACIITQ0AIAcgCGsiB0EEIAdBBEsbQABBf0YNBQtBACAGNgLIjISAACAEQbboADsAAEEBIQZBAUUNBQJAQQANAEEAKALIjISAACIGQfCMhIAAIAZB8IyEgABLGyIGQS5qIgcgBkkNBwJAIAdBEHYgB0H//wNxQQBHaiIIPwAiCU0NACAIIAlrIghBBCAIQQRLG0AAQX9GDQgLQQAgBzYCyIyEgAAgBkGxgISAAEEu/AoAAAsgAEKFgICAIDcCCCAAIAM2AgQgAEEFNgIAIABCgoCAgOAFNwIUIAAgBDYCEEEAIAI2AriMhIAAQQBBBTYCvIyEgABBAEEKNgK0jISAAEEAIAE2ArCMhIAAQQAoAsiMhIAAIgFB8IyEgAAgAUHwjISAAEsbIgFBfEsNByABQWRLDQcCQCABQQNqQXxxIgFBGGoiAkEQdiACQfz/A3FBAEdqIgM/ACIHTQ0AIAMgB2siA0EEIANBBEsbQABBf0YNCAtBACACNgLIjISAACABRQ0HIAApAgQiCkIgiCILpyEDIAqnIQIgCkL/////zwBWDQggAkEFaiEHQQAoAsiMhIAAIQgCQCALQgBSDQACQCAHIAhHDQBBACACNgLIjISAAAtBASECDAkLAkACQCAHIAhGDQBBACgCyIyEgAAiB0HwjISAACAHQfCMhIAASxsiCCADaiIHIAhJDQECQCAHQRB2IAdB//8DcUEAR2oiCT8AIgxNDQAgCSAMayIJQQQgCUEESxtAAEF/Rg0CC0EAIAc2AsiMhIAAAkAgA0EFIANBBUkbIgdFDQAgCCACIAf8CgAACyAIIQIMCgsgAyACaiIHIANJDQACQCAHQRB2IAdB//8DcUEAR2oiCD8AIglNDQAgCCAJayIIQQQgCEEESxtAAEF/Rg0BC0EAIAc2AsiMhIAAIAINCQtBASADEI+AgIAAAAtBAUEKEI+AgIAAAAtBAUEFEI+AgIAAAAtBBEEkEJmAgIAAAAtBAUEFEI+AgIAAAAtBAUECEI+AgIAAAAsQloCAgAAAC0EBQS4Qj4CAgAAAC0EEQRgQmYCAgAAACyABIAI2AgAgASADNgIEIAFBAjYCDCABQS42AhQgASAENgIIIAEgBjYCEAJAIAVBACgCyIyEgABHDQBBACAANgLIjISAAAtBACABNgLAjISAAEEAQQE2AsSMhIAAQbCMhIAACw0AIAEgABClgICAAAALgUIDIH8BfAF+I4CAgIAAQaABayIBJICAgIAAAkBBAC0A4YyEgAANABCFgICAAEEAQQE6AOGMhIAACwJAAkACQAJAAkACQAJAAkAgACgCDCICQdaq1SpPDQAgACgCCCEDAkACQAJAAkAgAkEYbCIEDQBBBCEFQQAhBgwBC0EAKALIjISAACIGQfCMhIAAIAZB8IyEgABLGyIGQXxLDQEgBkEDakF8cSIFIARqIgYgBUkNAQJAIAZBEHYgBkH8/wNxQQBHaiIHPwAiCE0NACAHIAhrIgdBBCAHQQRLG0AAQX9GDQILQQAgBjYCyIyEgAAgAiEGIAVFDQELIAFBADYCCCABIAU2AgQgASAGNgIAAkAgAkUNAEEAIQggAyEGQQAhBwNAIAZBDGooAgAhCSAGQQhqKAIAIQogBkEEaigCACELIAYoAgAhDAJAIAcgASgCAEcNACABEJSAgIAAIAEoAgQhBQsgBSAIaiIEIAs2AgAgBEEUaiAJNgIAIARBEGogCjYCACAEQQxqIAk2AgAgBEEIaiALNgIAIARBBGogDDYCACABIAdBAWoiBzYCCCAGQRBqIQYgCEEYaiEIIAIgB0cNAAsgAkEEdCADakEAKALIjISAAEcNAEEAIAM2AsiMhIAACyAAKAIUIgJB1qrVKk8NAiAAKAIQIQMCQCACQRhsIgQNAEEEIQVBACEGDAILAkBBACgCyIyEgAAiBkHwjISAACAGQfCMhIAASxsiBkF8Sw0AIAZBA2pBfHEiBSAEaiIGIAVJDQACQCAGQRB2IAZB/P8DcUEAR2oiBz8AIghNDQAgByAIayIHQQQgB0EESxtAAEF/Rg0BC0EAIAY2AsiMhIAAIAIhBiAFDQILQQQgBBCPgICAAAALQQQgBBCPgICAAAALIAFBADYCFCABIAU2AhAgASAGNgIMAkAgAkUNAEEAIQggAyEGQQAhBwNAIAZBDGooAgAhCSAGQQhqKAIAIQogBkEEaigCACELIAYoAgAhDAJAIAcgASgCDEcNACABQQxqEJSAgIAAIAEoAhAhBQsgBSAIaiIEIAs2AgAgBEEUaiAJNgIAIARBEGogCjYCACAEQQxqIAk2AgAgBEEIaiALNgIAIARBBGogDDYCACABIAdBAWoiBzYCFCAGQRBqIQYgCEEYaiEIIAIgB0cNAAsgAkEEdCADakEAKALIjISAAEcNAEEAIAM2AsiMhIAACyAAKAIkIgJB1qrVKk8NACAAKAIgIQMgACgCHCENIAAoAhghDgJAAkAgAkEYbCIEDQBBBCEFQQAhBgwBCwJAQQAoAsiMhIAAIgZB8IyEgAAgBkHwjISAAEsbIgZBfEsNACAGQQNqQXxxIgUgBGoiBiAFSQ0AAkAgBkEQdiAGQfz/A3FBAEdqIgc/ACIITQ0AIAcgCGsiB0EEIAdBBEsbQABBf0YNAQtBACAGNgLIjISAACACIQYgBQ0BC0EEIAQQj4CAgAAACyABQQA2AiAgASAFNgIcIAEgBjYCGAJAIAJFDQBBACEIIAMhBkEAIQcDQCAGQQxqKAIAIQkgBkEIaigCACEKIAZBBGooAgAhCyAGKAIAIQwCQCAHIAEoAhhHDQAgAUEYahCUgICAACABKAIcIQULIAUgCGoiBCALNgIAIARBFGogCTYCACAEQRBqIAo2AgAgBEEMaiAJNgIAIARBCGogCzYCACAEQQRqIAw2AgAgASAHQQFqIgc2AiAgBkEQaiEGIAhBGGohCCACIAdHDQALIAJBBHQgA2pBACgCyIyEgABHDQBBACADNgLIjISAAAsgACgCLCICQdaq1SpPDQAgACgCKCEDAkACQCACQRhsIgQNAEEEIQVBACEGDAELAkBBACgCyIyEgAAiBkHwjISAACAGQfCMhIAASxsiBkF8Sw0AIAZBA2pBfHEiBSAEaiIGIAVJDQACQCAGQRB2IAZB/P8DcUEAR2oiBz8AIghNDQAgByAIayIHQQQgB0EESxtAAEF/Rg0BC0EAIAY2AsiMhIAAIAIhBiAFDQELQQQgBBCPgICAAAALIAFBADYCLCABIAU2AiggASAGNgIkAkAgAkUNAEEAIQggAyEGQQAhBwNAIAZBDGooAgAhCSAGQQhqKAIAIQogBkEEaigCACELIAYoAgAhDAJAIAcgASgCJEcNACABQSRqEJSAgIAAIAEoAighBQsgBSAIaiIEIAs2AgAgBEEUaiAJNgIAIARBEGogCjYCACAEQQxqIAk2AgAgBEEIaiALNgIAIARBBGogDDYCACABIAdBAWoiBzYCLCAGQRBqIQYgCEEYaiEIIAIgB0cNAAsgAkEEdCADakEAKALIjISAAEcNAEEAIAM2AsiMhIAACyAAKAI0IgJB1qrVKk8NACAAKAIwIQMCQAJAAkAgAkEYbCIGDQBBBCEFQQAhBgwBCyAGQQQQm4CAgAAiBUUNASACIQYLIAFBADYCOCABIAU2AjQgASAGNgIwAkAgAkUNAEEAIQggAyEGQQAhBwNAIAZBDGooAgAhCSAGQQhqKAIAIQogBkEEaigCACELIAYoAgAhDAJAIAcgASgCMEcNACABQTBqEJSAgIAAIAEoAjQhBQsgBSAIaiIEIAs2AgAgBEEUaiAJNgIAIARBEGogCjYCACAEQQxqIAk2AgAgBEEIaiALNgIAIARBBGogDDYCACABIAdBAWoiBzYCOCAGQRBqIQYgCEEYaiEIIAIgB0cNAAsgAkEEdCADakEAKALIjISAAEcNAEEAIAM2AsiMhIAACyAAKAI8IgJB1qrVKk8NASAAKAI4IQMCQAJAAkAgAkEYbCIGDQBBBCEFQQAhBgwBCyAGQQQQm4CAgAAiBUUNASACIQYLIAFBADYCRCABIAU2AkAgASAGNgI8AkAgAkUNAEEAIQggAyEGQQAhBwNAIAZBDGooAgAhCSAGQQhqKAIAIQogBkEEaigCACELIAYoAgAhDAJAIAcgASgCPEcNACABQTxqEJSAgIAAIAEoAkAhBQsgBSAIaiIEIAs2AgAgBEEUaiAJNgIAIARBEGogCjYCACAEQQxqIAk2AgAgBEEIaiALNgIAIARBBGogDDYCACABIAdBAWoiBzYCRCAGQRBqIQYgCEEYaiEIIAIgB0cNAAsgAkEEdCADakEAKALIjISAAEcNAEEAIAM2AsiMhIAACyAAKAJEIgpBq9Wq1QBPDQIgACgCQCECQQAhDwJAAkACQCAKQQxsIgYNAEEEIQxBACEGDAELIAZBBBCbgICAACIMRQ0BIAohBgsgAUEANgJQIAEgDDYCTCABIAY2AkgCQCAKRQ0AQQAhBiACIQRBCCEHA0AgBEEEaigCACEIIAQoAgAhCwJAIAYgASgCSEcNACABQcgAahCcgICAACABKAJMIQwLIAwgB2oiCSAINgIAIAlBfGogCzYCACAJQXhqIAg2AgAgASAGQQFqIgY2AlAgBEEIaiEEIAdBDGohByAKIAZHDQALAkAgCkEDdCACakEAKALIjISAAEcNAEEAIAI2AsiMhIAACyAKIQ8LIAEoAkwhECABKAJIIREgASgCRCEIIAEoAkAhEiABKAI8IRMgASgCOCEJIAEoAjQhFCABKAIwIRUgASgCLCELIAEoAighFiABKAIkIRcgASgCICEKIAEoAhwhBCABKAIYIRggASgCFCEMIAEoAhAhGSABKAIMIRogASgCACEbIAEoAgghByABKAIEIRwQnYCAgAAgAUHwAGogHCAHEIiAgIAAIAEoAnQhHQJAIAEoAnAiHkGAgICAeEYNAAJAIA9FDQBBACECAkAgD0EBRg0AIA9BAXEhHyAPQf7///8AcSEDIBAhBkEAIQIDQAJAIAYoAgAiBUUNACAFIAZBBGooAgAiIGpBACgCyIyEgABHDQBBACAgNgLIjISAAAsCQCAGQQxqKAIAIgVFDQAgBSAGQRBqKAIAIiBqQQAoAsiMhIAARw0AQQAgIDYCyIyEgAALIAZBGGohBiADIAJBAmoiAkcNAAsgH0UNAQsgECACQQxsaiIGKAIAIgJFDQAgAiAGQQRqKAIAIgZqQQAoAsiMhIAARw0AQQAgBjYCyIyEgAALAkAgEUUNACARQQxsIBBqQQAoAsiMhIAARw0AQQAgEDYCyIyEgAALAkAgCEUNACASIQYDQAJAIAYoAgAiAkUNACACIAZBBGooAgAiBWpBACgCyIyEgABHDQBBACAFNgLIjISAAAsCQCAGQQxqKAIAIgJFDQAgAiAGQRBqKAIAIgVqQQAoAsiMhIAARw0AQQAgBTYCyIyEgAALIAZBGGohBiAIQX9qIggNAAsLAkAgE0UNACATQRhsIBJqQQAoAsiMhIAARw0AQQAgEjYCyIyEgAALAkAgDUUNACANIA5qQQAoAsiMhIAARw0AQQAgDjYCyIyEgAALAkAgCkUNACAEIQYDQAJAIAYoAgAiCEUNACAIIAZBBGooAgAiAmpBACgCyIyEgABHDQBBACACNgLIjISAAAsCQCAGQQxqKAIAIghFDQAgCCAGQRBqKAIAIgJqQQAoAsiMhIAARw0AQQAgAjYCyIyEgAALIAZBGGohBiAKQX9qIgoNAAsLAkAgGEUNACAYQRhsIARqQQAoAsiMhIAARw0AQQAgBDYCyIyEgAALAkAgC0UNACAWIQYDQAJAIAYoAgAiBEUNACAEIAZBBGooAgAiCGpBACgCyIyEgABHDQBBACAINgLIjISAAAsCQCAGQQxqKAIAIgRFDQAgBCAGQRBqKAIAIghqQQAoAsiMhIAARw0AQQAgCDYCyIyEgAALIAZBGGohBiALQX9qIgsNAAsLAkAgF0UNACAXQRhsIBZqQQAoAsiMhIAARw0AQQAgFjYCyIyEgAALAkAgCUUNACAUIQYDQAJAIAYoAgAiBEUNACAEIAZBBGooAgAiCGpBACgCyIyEgABHDQBBACAINgLIjISAAAsCQCAGQQxqKAIAIgRFDQAgBCAGQRBqKAIAIghqQQAoAsiMhIAARw0AQQAgCDYCyIyEgAALIAZBGGohBiAJQX9qIgkNAAsLAkAgFUUNACAVQRhsIBRqQQAoAsiMhIAARw0AQQAgFDYCyIyEgAALAkAgB0UNACAcIQYDQAJAIAYoAgAiBEUNACAEIAZBBGooAgAiCGpBACgCyIyEgABHDQBBACAINgLIjISAAAsCQCAGQQxqKAIAIgRFDQAgBCAGQRBqKAIAIghqQQAoAsiMhIAARw0AQQAgCDYCyIyEgAALIAZBGGohBiAHQX9qIgcNAAsLAkAgG0UNACAbQRhsIBxqQQAoAsiMhIAARw0AQQAgHDYCyIyEgAALAkAgDEUNACAZIQYDQAJAIAYoAgAiBEUNACAEIAZBBGooAgAiB2pBACgCyIyEgABHDQBBACAHNgLIjISAAAsCQCAGQQxqKAIAIgRFDQAgBCAGQRBqKAIAIgdqQQAoAsiMhIAARw0AQQAgBzYCyIyEgAALIAZBGGohBiAMQX9qIgwNAAsLAkAgGkUNACAaQRhsIBlqQQAoAsiMhIAARw0AQQAgGTYCyIyEgAALIAEoAnghBgJAIABByABqQQAoAsiMhIAARw0AQQAgADYCyIyEgAALQQBBAToAiIyEgAAgHiAGTQ0KIAYNBQJAIB4gHWpBACgCyIyEgABHDQBBACAdNgLIjISAAAtBASEdDAoLAkACQAJAAkACQCAKDQBBBCEFDAELIApBGGwiBkEEEJuAgIAAIgVFDQMgCkEYbCEDQQAhCSAKIQIDQCADIAlGDQFBASEMQQEhCwJAIARBCGooAgAiB0UNAEEAKALIjISAACIGQfCMhIAAIAZB8IyEgABLGyILIAdqIgYgC0kNBCAEQQRqKAIAIRwCQCAGQRB2IAZB//8DcUEAR2oiCD8AIiBNDQAgCCAgayIIQQQgCEEESxtAAEF/Rg0FC0EAIAY2AsiMhIAAIAdFDQAgCyAcIAf8CgAACwJAIARBFGooAgAiCEUNAEEAKALIjISAACIGQfCMhIAAIAZB8IyEgABLGyIMIAhqIgYgDEkNAyAEQRBqKAIAIRECQCAGQRB2IAZB//8DcUEAR2oiID8AIhxNDQAgICAcayIgQQQgIEEESxtAAEF/Rg0EC0EAIAY2AsiMhIAAIAhFDQAgDCARIAj8CgAACyAEQRhqIQQgBSAJaiIGIAc2AgAgBkEUaiAINgIAIAZBEGogDDYCACAGQQxqIAg2AgAgBkEIaiAHNgIAIAZBBGogCzYCACAJQRhqIQkgAkF/aiICDQALCyABIAo2AlwgASAFNgJYIAEgCjYCVCABQfAAaiAOIA0QnoCAgAAgAUHgAGogASgCdCILIAEoAngiCBCfgICAAAJAAkACQCABKQNgQgFSDQAgASsDaCEhAkACQCAKDQBBACEEDAELIAVBKGohBkEAIQQCQANAAkAgBkFgaigCAEEQRw0AIAZBXGooAgAiBykAAELl8IXrho7bsi6FIAdBCGopAABC4961+7Kumr3lAIWEUA0CCyAGQRhqIQYgCiAEQQFqIgRHDQALIAohBAwBCyAGQVhqEI2AgIAAAkAgBEEBaiAKTw0AIARBf3MgCmohDANAIAZBcGohBwJAAkAgBkF4aigCAEEQRw0AIAZBdGooAgAiCSkAAELl8IXrho7bsi6FIAlBCGopAABC4961+7Kumr3lAIWEQgBSDQACQCAHKAIAIgdFDQAgByAJakEAKALIjISAAEcNAEEAIAk2AsiMhIAACyAGQXxqKAIAIgdFDQEgByAGKAIAIglqQQAoAsiMhIAARw0BQQAgCTYCyIyEgAAMAQsgBSAEQRhsaiIJIAcpAhA3AhAgCSAHKQIINwIIIAkgBykCADcCACAEQQFqIQQLIAZBGGohBiAMQX9qIgwNAAsLIAEgBDYCXAtBEEEBEJuAgIAAIgdFDQIgB0EAKQCIgISAADcACCAHQQApAICAhIAANwAAQQVBARCbgICAACIJRQ0BIAlBlYCEgABBkICEgAAgISAduGYbIgYtAAQ6AAQgCSAGKAAANgAAAkAgBCAKRw0AIAFB1ABqEJSAgIAAIAEoAlghBQsgBSAEQRhsaiIGQQU2AhQgBiAJNgIQIAZCkICAgNAANwIIIAYgBzYCBCAGQRA2AgAgASAEQQFqIgo2AlwLAkAgCEUNAEEAIQQCQCAIQQFGDQAgCEEBcSEMIAhBfnEhCCALIQZBACEEA0ACQCAGKAIAIgdFDQAgByAGQQRqKAIAIglqQQAoAsiMhIAARw0AQQAgCTYCyIyEgAALAkAgBkEYaigCACIHRQ0AIAcgBkEcaigCACIJakEAKALIjISAAEcNAEEAIAk2AsiMhIAACyAGQTBqIQYgCCAEQQJqIgRHDQALIAxFDQELIAsgBEEYbGoiBigCACIERQ0AIAQgBkEEaigCACIGakEAKALIjISAAEcNAEEAIAY2AsiMhIAACwJAIAEoAnAiBkUNACAGQRhsIAtqQQAoAsiMhIAARw0AQQAgCzYCyIyEgAALIAEoAoABIQsCQCABKAKEASIGRQ0AQQAhBAJAIAZBAUYNACAGQQFxIQwgBkF+cSEIIAshBkEAIQQDQAJAIAYoAgAiB0UNACAHIAZBBGooAgAiCWpBACgCyIyEgABHDQBBACAJNgLIjISAAAsCQCAGQRhqKAIAIgdFDQAgByAGQRxqKAIAIglqQQAoAsiMhIAARw0AQQAgCTYCyIyEgAALIAZBMGohBiAIIARBAmoiBEcNAAsgDEUNAQsgCyAEQRhsaiIGKAIAIgRFDQAgBCAGQQRqKAIAIgZqQQAoAsiMhIAARw0AQQAgBjYCyIyEgAALAkAgASgCfCIGRQ0AIAZBGGwgC2pBACgCyIyEgABHDQBBACALNgLIjISAAAsgASgCjAEhCQJAIAEoApABIgRFDQAgCSEGA0ACQCAGKAIAIgdFDQAgByAGQQRqKAIAIghqQQAoAsiMhIAARw0AQQAgCDYCyIyEgAALAkAgBkEMaigCACIHRQ0AIAcgBkEQaigCACIIakEAKALIjISAAEcNAEEAIAg2AsiMhIAACwJAIAZBGGooAgAiB0UNACAHIAZBHGooAgAiCGpBACgCyIyEgABHDQBBACAINgLIjISAAAsgBkEkaiEGIARBf2oiBA0ACwsCQCABKAKIASIGRQ0AIAZBJGwgCWpBACgCyIyEgABHDQBBACAJNgLIjISAAAsgASgCWCEDIA9FDQsgECAPQQxsaiEOAkACQCAKRQ0AIAMgCkEYbGohDAwBCyAQQQxqIQUgEEEIaigCACEJDAsLA0AgECICQQxqIRAgAigCCCIJQXhxIQUgAyELAkADQAJAIAtBCGooAgAgCUcNACALQQRqKAIAIQQgAigCBCEHQQAhBgJAIAlBCEkNAEEAIQYgCSEIA0AgBCAGaikAACAHIAZqKQAAUg0BIAZBCGohBiAIQXhqIghBB0sNAAsgBSEGCwJAIAYgCU8NAANAIAQgBmotAAAgByAGai0AAEcNASAJIAZBAWoiBkcNAAwECwsgBiAJRg0CIAQgBmotAAAgByAGai0AAEYNAgsgC0EYaiILIAxHDQALIBAhBSACIRAMDAsgECAORg0MDAALC0EBQQUQj4CAgAAAC0EBQRAQj4CAgAAAC0EBIAgQj4CAgAAAC0EBIAcQj4CAgAAAC0EEIAYQj4CAgAAAC0EEIAYQj4CAgAAAC0EEIAYQj4CAgAAAC0EEIAYQj4CAgAAACxCWgICAAAALIB0gHkEBIAYQoICAgAAiHQ0EQQEgBhCPgICAAAALQQQhICABQeAAaiAQQQRqKAIAIAkQoYCAgAAgASgCYEGAgICAeEYNAQJAQTBBBBCbgICAACIgRQ0AICAgASgCaDYCCCAgIAEpAmA3AgBBASENIAFBATYCnAEgASAgNgKYASABQQQ2ApQBAkAgBSAORg0AQQEhDQNAIAEoAlghAwJAAkACQCABKAJcIgpFDQAgAyAKQRhsaiEMDAELIAVBDGohBiAFQQhqKAIAIQkMAQsDQCAFIgJBDGohBSACKAIIIglBeHEhECADIQsCQANAAkAgC0EIaigCACAJRw0AIAtBBGooAgAhBCACKAIEIQdBACEGAkAgCUEISQ0AQQAhBiAJIQgDQCAEIAZqKQAAIAcgBmopAABSDQEgBkEIaiEGIAhBeGoiCEEHSw0ACyAQIQYLAkAgBiAJTw0AA0AgBCAGai0AACAHIAZqLQAARw0BIAkgBkEBaiIGRw0ADAQLCyAGIAlGDQIgBCAGai0AACAHIAZqLQAARg0CCyALQRhqIgsgDEcNAAsgBSEGIAIhBQwCCyAFIA5GDQMMAAsLIAFB8ABqIAVBBGooAgAgCRChgICAACABKAJwQYCAgIB4Rg0BAkAgDSABKAKUAUcNACABQZQBaiANQQFBBEEMEIuAgIAAIAEoApgBISALICAgDUEMbGoiBCABKAJ4NgIIIAQgASkCcDcCACABIA1BAWoiDTYCnAEgBiEFIAYgDkcNAAsgASgCXCEKIAEoAlghAwsgASgCmAEhICABKAKUASEcDAMLQQRBMBCPgICAAAALQQQhIAtBACENQQAhHAsCQCAAQcgAakEAKALIjISAAEcNAEEAIAA2AsiMhIAACyABKAJUIRBBAEEAOgCIjISAACABQfAAaiAKQQR0EKKAgIAAIAMgCkEYbGohACABKAJwIQ4gAyEGAkACQAJAAkACQCAKRQ0AIA4hBCADIQYCQANAIAYoAgAiCEGAgICAeEYNASAGQRRqKAIAIQcgBkEQaigCACECIAZBDGooAgAhCSAGQQRqKQIAIiKnIQwCQAJAIAggIkIgiCIipyILSw0AIAwhBQwBCwJAICJCAFINAEEBIQUgCCAMakEAKALIjISAAEcNAUEAIAw2AsiMhIAADAELIAwgCEEBIAsQoICAgAAiBUUNBQsgBCAFNgIAIARBBGogCzYCAAJAAkAgCSAHSw0AIAIhCAwBCwJAIAcNAEEBIQggCSACakEAKALIjISAAEcNAUEAIAI2AsiMhIAADAELIAIgCUEBIAcQoICAgAAiCEUNBgsgBEEIaiAINgIAIARBDGogBzYCACAEQRBqIQQgBkEYaiIGIABHDQAMAwsLIAZBGGohBgsgACAGa0EYbiEEIAAgBkYNAANAAkAgBigCACIHRQ0AIAcgBkEEaigCACIIakEAKALIjISAAEcNAEEAIAg2AsiMhIAACwJAIAZBDGooAgAiB0UNACAHIAZBEGooAgAiCGpBACgCyIyEgABHDQBBACAINgLIjISAAAsgBkEYaiEGIARBf2oiBA0ACwsCQCAQRQ0AIBBBGGwgA2pBACgCyIyEgABHDQBBACADNgLIjISAAAtBACAONgKQjISAAEEAIAo2ApSMhIAAIAFB8ABqIA1BA3QQooCAgAAgICANQQxsaiEKIAEoAnAhDCAgIQsCQCANRQ0AIAwhBiAgIQcCQANAIAciBCgCACIHQYCAgIB4Rg0BIARBBGopAgAiIqchCQJAAkAgByAiQiCIIiKnIghLDQAgCSELDAELAkAgIkIAUg0AQQEhCyAHIAlqQQAoAsiMhIAARw0BQQAgCTYCyIyEgAAMAQsgCSAHQQEgCBCggICAACILRQ0GCyAGIAs2AgAgBkEEaiAINgIAIAZBCGohBiAEQQxqIgcgCkcNAAsLIARBDGohCwsgCiALayIGQQxuIQcCQCAKIAtGDQBBACEEAkAgBkF0akEMSQ0AIAdBAXEhCiAHQf7///8BcSEIIAshBkEAIQQDQAJAIAYoAgAiB0UNACAHIAZBBGooAgAiCWpBACgCyIyEgABHDQBBACAJNgLIjISAAAsCQCAGQQxqKAIAIgdFDQAgByAGQRBqKAIAIglqQQAoAsiMhIAARw0AQQAgCTYCyIyEgAALIAZBGGohBiAIIARBAmoiBEcNAAsgCkUNAQsgCyAEQQxsaiIGKAIAIgRFDQAgBCAGQQRqKAIAIgZqQQAoAsiMhIAARw0AQQAgBjYCyIyEgAALAkAgHEUNACAcQQxsICBqQQAoAsiMhIAARw0AQQAgIDYCyIyEgAALQQAgDDYCmIyEgABBACANNgKcjISAAEEAQQA6AKCMhIAADAQLQQEgCxCPgICAAAALQQEgBxCPgICAAAALQQEgCBCPgICAAAALQQAgHTYCkIyEgABBACAGNgKUjISAAAsgAUGgAWokgICAgABBiIyEgAALkwEBA39BACECAkACQCABQX9qIgNBACgCyIyEgAAiBEHwjISAACAEQfCMhIAASxtqIgQgA0kNAEEAIQIgBEEAIAFrcSIDIABqIgEgA0kNAEEAIQIgAUEQdiABQf//A3FBAEdqIgQ/ACIATQ0BIAQgAGsiBEEEIARBBEsbQABBf0cNAQsgAg8LQQAgATYCyIyEgAAgAwt/AQN/I4CAgIAAQRBrIgEkgICAgAAgAUEEaiAAKAIAIgIgACgCBCACQQF0IgJBBCACQQRLGyICQQRBDBCzgICAAAJAIAEoAgRBAUcNACABKAIIIAEoAgwQj4CAgAAACyABKAIIIQMgACACNgIAIAAgAzYCBCABQRBqJICAgIAAC1QAAkACQAJAQQAoAtyMhIAAQf////8HcUUNABCVgICAAEUNAQtBACgC1IyEgAANAUEAQQE2AtiMhIAADwtB2IqEgABB6QBBjIuEgAAQl4CAgAALAAuDCwMHfwF8BX8jgICAgABBwABrIgMkgICAgAAgASACIANBBGoQhICAgAAgAygCCCIEQRhsIQJBACEBAkACQAJAIARB1arVKksNACADKAIEIQUCQAJAIAINAEEIIQZBACEHDAELQQghAUEAKALIjISAACIHQfCMhIAAIAdB8IyEgABLGyIHQXhLDQEgB0EHakF4cSIGIAJqIgcgBkkNAQJAIAdBEHYgB0H4/wNxQQBHaiIIPwAiCU0NACAIIAlrIghBBCAIQQRLG0AAQX9GDQILQQAgBzYCyIyEgAAgBCEHIAZFDQELIANBADYCJCADIAY2AiAgAyAHNgIcAkAgBEUNAEEAIQggBSECQQAhAQNAIAJBCGorAwAhCiACQQRqKAIAIQkgAigCACELAkAgASADKAIcRw0AIANBHGoQtoCAgAAgAygCICEGCyAGIAhqIgcgCTYCACAHQRBqIAo5AwAgB0EIaiAJNgIAIAdBBGogCzYCACADIAFBAWoiATYCJCACQRBqIQIgCEEYaiEIIAQgAUcNAAsgBEEEdCAFakEAKALIjISAAEcNAEEAIAU2AsiMhIAACyADKAIQIgRBGGwhAkEAIQEgBEHVqtUqSw0BIAMoAgwhBQJAAkAgAg0AQQghBkEAIQcMAQtBCCEBQQAoAsiMhIAAIgdB8IyEgAAgB0HwjISAAEsbIgdBeEsNAiAHQQdqQXhxIgYgAmoiByAGSQ0CAkAgB0EQdiAHQfj/A3FBAEdqIgg/ACIJTQ0AIAggCWsiCEEEIAhBBEsbQABBf0YNAwtBACAHNgLIjISAACAEIQcgBkUNAgsgA0EANgIwIAMgBjYCLCADIAc2AigCQCAERQ0AQQAhCCAFIQJBACEBA0AgAkEIaisDACEKIAJBBGooAgAhCSACKAIAIQsCQCABIAMoAihHDQAgA0EoahC2gICAACADKAIsIQYLIAYgCGoiByAJNgIAIAdBEGogCjkDACAHQQhqIAk2AgAgB0EEaiALNgIAIAMgAUEBaiIBNgIwIAJBEGohAiAIQRhqIQggBCABRw0ACyAEQQR0IAVqQQAoAsiMhIAARw0AQQAgBTYCyIyEgAALIAMoAhgiDEEkbCECQQAhASAMQePxuBxLDQIgAygCFCENAkACQCACDQBBBCEOQQAhBwwBC0EEIQFBACgCyIyEgAAiB0HwjISAACAHQfCMhIAASxsiB0F8Sw0DIAdBA2pBfHEiDiACaiIHIA5JDQMCQCAHQRB2IAdB/P8DcUEAR2oiCD8AIglNDQBBBCEBIAggCWsiCEEEIAhBBEsbQABBf0YNBAtBACAHNgLIjISAAEEEIQEgDCEHIA5FDQMLIANBADYCPCADIA42AjggAyAHNgI0AkAgDEUNAEEAIQggDSEBQQAhBwNAIAFBFGooAgAhCSABQRBqKAIAIQYgAUEMaigCACELIAFBCGooAgAhBSABQQRqKAIAIQQgASgCACEPAkAgByADKAI0Rw0AIANBNGoQt4CAgAAgAygCOCEOCyAOIAhqIgIgBDYCACACQSBqIAk2AgAgAkEcaiAGNgIAIAJBGGogCTYCACACQRRqIAs2AgAgAkEQaiAFNgIAIAJBDGogCzYCACACQQhqIAQ2AgAgAkEEaiAPNgIAIAMgB0EBaiIHNgI8IAFBGGohASAIQSRqIQggDCAHRw0ACyAMQRhsIA1qQQAoAsiMhIAARw0AQQAgDTYCyIyEgAALIAAgAygCJDYCCCAAIAMpAhw3AgAgACADKQIoNwIMIAAgAygCMDYCFCAAIAMpAjQ3AhggACADKAI8NgIgIANBwABqJICAgIAADwsgASACEI+AgIAAAAsgASACEI+AgIAAAAsgASACEI+AgIAAAAt4AQF/AkAgAkUNACACQRhsIQIDQAJAIAFBCGooAgBBA0cNACABQQRqKAIAIgMtAABB4wBHDQAgAy0AAUHwAEcNACADLQACQfUARw0AIAAgASsDEDkDCCAAQgE3AwAPCyABQRhqIQEgAkFoaiICDQALCyAAQgA3AwALmAIBBH9BACEEAkACQAJAIAEgAGpBACgCyIyEgABGDQAgAkF/aiIFQQAoAsiMhIAAIgZB8IyEgAAgBkHwjISAAEsbaiIGIAVJDQFBACEEIAZBACACa3EiBSADaiICIAVJDQFBACEEAkAgAkEQdiACQf//A3FBAEdqIgY/ACIHTQ0AIAYgB2siBkEEIAZBBEsbQABBf0YNAgtBACACNgLIjISAACAFRQ0BAkAgAyABIAMgAUkbIgNFDQAgBSAAIAP8CgAACyAFDwsgAyAAaiIBIANJDQBBACEEIAFBEHYgAUH//wNxQQBHaiIDPwAiAk0NASADIAJrIgNBBCADQQRLG0AAQX9HDQELIAQPC0EAIAE2AsiMhIAAIAALqwEBBH8CQAJAAkAgAg0AQQEhAwwBC0EAKALIjISAACIDQfCMhIAAIANB8IyEgABLGyIDIAJqIgQgA0kNAQJAIARBEHYgBEH//wNxQQBHaiIFPwAiBk0NACAFIAZrIgVBBCAFQQRLG0AAQX9GDQILQQAgBDYCyIyEgAAgAkUNACADIAEgAvwKAAALIAAgAjYCCCAAIAM2AgQgACACNgIADwtBASACEI+AgIAAAAu2AQEEfwJAIAENACAAQgA3AgAPCwJAQQAoAsiMhIAAIgJB8IyEgAAgAkHwjISAAEsbIgJBfEsNACACQQNqQXxxIgIgAWoiAyACSQ0AAkAgA0EQdiADQf//A3FBAEdqIgQ/ACIFTQ0AIAQgBWsiBEEEIARBBEsbQABBf0YNAQtBACADNgLIjISAACACRQ0AIAAgAjYCDCAAIAE2AgggAEEENgIEIAAgAjYCAA8LQQQgARCZgICAAAALnwEBAX8jgICAgABBEGsiAySAgICAAAJAIAIgAWoiASACTw0AQQBBABCPgICAAAALIANBBGogACgCACICIAAoAgQgASACQQF0IgIgASACSxsiAkEIIAJBCEsbIgIQpICAgAACQCADKAIEQQFHDQAgAygCCCADKAIMEI+AgIAAAAsgAygCCCEBIAAgAjYCACAAIAE2AgQgA0EQaiSAgICAAAubAwEEfwJAAkAgA0EATg0AQQEhAUEEIQJBACEDDAELAkACQAJAAkACQAJAIAFFDQACQCABIAJqQQAoAsiMhIAARg0AQQAoAsiMhIAAIgRB8IyEgAAgBEHwjISAAEsbIgQgA2oiBSAESQ0CAkAgBUEQdiAFQf//A3FBAEdqIgY/ACIHTQ0AIAYgB2siBkEEIAZBBEsbQABBf0YNAwtBACAFNgLIjISAACABRQ0FIAQgAiAB/AoAAAwFCyADIAJqIgEgA0kNASABQRB2IAFB//8DcUEAR2oiBD8AIgVNDQMgBCAFayIEQQQgBEEESxtAAEF/Rw0DDAELQQAoAsiMhIAAIgFB8IyEgAAgAUHwjISAAEsbIgQgA2oiASAESQ0AIAFBEHYgAUH//wNxQQBHaiICPwAiBU0NASACIAVrIgJBBCACQQRLG0AAQX9HDQELQQEhASAAQQE2AgQMAwtBACABNgLIjISAAAwBC0EAIAE2AsiMhIAAIAIhBAsgACAENgIEQQAhAQtBCCECCyAAIAJqIAM2AgAgACABNgIACw0AIAEgABDOgICAAAAL9AQBCH8jgICAgABBEGsiBCSAgICAAAJAAkACQCADQQFxDQAgAi0AACIFDQFBACEFDAILIAAgAiADQQF2IAEoAgwRgYCAgACAgICAACEFDAELIAEoAgwhBkEAIQcDQCACQQFqIQgCQAJAAkACQAJAIAXAQX9KDQAgBUH/AXEiCUGAAUYNASAJQcABRw0DIAQgATYCBCAEIAA2AgAgBEKggICABjcCCCADIAdBA3RqIgUoAgAgBCAFKAIEEYCAgIAAgICAgABFDQJBASEFDAYLAkAgACAIIAVB/wFxIgUgBhGBgICAAICAgIAADQAgCCAFaiECDAQLQQEhBQwFCwJAIAAgAkEDaiIFIAIvAAEiAiAGEYGAgIAAgICAgAANACAFIAJqIQIMAwtBASEFDAQLIAdBAWohByAIIQIMAQtBoICAgAYhCgJAIAVBAXFFDQAgAkEFaiEIIAIoAAEhCgtBACEJAkACQCAFQQJxDQBBACELIAghAgwBCyAIQQJqIQIgCC8AACELCwJAAkAgBUEEcQ0AIAIhCAwBCyACQQJqIQggAi8AACEJCwJAAkAgBUEIcQ0AIAghAgwBCyAIQQJqIQIgCC8AACEHCwJAIAVBEHFFDQAgAyALQf//A3FBA3RqLwEEIQsLAkAgBUEgcUUNACADIAlB//8DcUEDdGovAQQhCQsgBCAJOwEOIAQgCzsBDCAEIAo2AgggBCABNgIEIAQgADYCAAJAIAMgB0EDdGoiBSgCACAEIAUoAgQRgICAgACAgICAAEUNAEEBIQUMAwsgB0EBaiEHCyACLQAAIgUNAAtBACEFCyAEQRBqJICAgIAAIAULewEBfyOAgICAAEEgayIBJICAgIAAIAFB1gA2AgQgAUG4hISAADYCACABQaiEhIAANgIMIAEgADYCCCABQYSAgIAArUIghiABQQhqrYQ3AxggAUGFgICAAK1CIIYgAa2ENwMQQZ6BhIAAIAFBEGpBkIWEgAAQl4CAgAAACyIAIAEoAgBBoIWEgABBBSABKAIEKAIMEYGAgIAAgICAgAALMgEBfwJAIAAoAgAiAUUNACABIAAoAgQiAGpBACgCyIyEgABHDQBBACAANgLIjISAAAsLWgEBfwJAAkACQCACIAAoAgAgACgCCCIDa00NACAAIAMgAhCjgICAACAAKAIIIQMMAQsgAkUNAQsgAkUNACAAKAIEIANqIAEgAvwKAAALIAAgAyACajYCCEEAC6UCAQZ/IAAoAgghAgJAAkAgAUGAAU8NAEEBIQMMAQsCQCABQYAQTw0AQQIhAwwBC0EDQQQgAUGAgARJGyEDCyACIQQCQCADIAAoAgAgAmtNDQAgACACIAMQo4CAgAAgACgCCCEECyAAKAIEIARqIQQCQAJAIAFBgAFJDQAgAUE/cUGAf3IhBSABQQZ2IQYCQCABQYAQTw0AIAQgBToAASAEIAZBwAFyOgAADAILIAFBDHYhByAGQT9xQYB/ciEGAkAgAUH//wNLDQAgBCAFOgACIAQgBjoAASAEIAdB4AFyOgAADAILIAQgBToAAyAEIAY6AAIgBCAHQT9xQYB/cjoAASAEIAFBEnZBcHI6AAAMAQsgBCABOgAACyAAIAMgAmo2AghBAAsUACAAQZCEhIAAIAEgAhCmgICAAAsUACABIAAoAgAgACgCBBCHgICAAAscACAAKAIAIAEgACgCBCgCDBGAgICAAICAgIAACzgCAX8BfiOAgICAAEEQayIBJICAgIAAIAApAgAhAiABIAA2AgwgASACNwIEIAFBBGoQvoCAgAAAC0kAAkAgAkGAgMQARg0AIAAgAiABKAIQEYCAgIAAgICAgABFDQBBAQ8LAkAgAw0AQQAPCyAAIANBACABKAIMEYGAgIAAgICAgAALUgEBfyOAgICAAEEQayIAJICAgIAAIABBHDYCBCAAQayKhIAANgIAIABBhYCAgACtQiCGIACthDcDCEGigYSAACAAQQhqQciKhIAAEJeAgIAAAAsCAAuLBAMCfwF+An9BASEGQQQhBwJAAkAgBa0gA61+IghCIIinRQ0AQQAhAwwBCwJAIAinIgNBgICAgHggBGtNDQBBACEDDAELAkACQAJAAkACQAJAIAFFDQACQCAFIAFsIgEgAmpBACgCyIyEgABGDQAgBEF/aiIHQQAoAsiMhIAAIgVB8IyEgAAgBUHwjISAAEsbaiIFIAdJDQMgBUEAIARrcSIFIANqIgcgBUkNAwJAIAdBEHYgB0H//wNxQQBHaiIJPwAiCk0NACAJIAprIglBBCAJQQRLG0AAQX9GDQQLQQAgBzYCyIyEgAAgBUUNAwJAIAFFDQAgBSACIAH8CgAACyAFIQIMAgsgAyACaiIHIANJDQIgB0EQdiAHQf//A3FBAEdqIgU/ACIBTQ0DIAUgAWsiBUEEIAVBBEsbQABBf0cNAwwCCwJAIAMNACAEIQIMBAsgBEF/aiIHQQAoAsiMhIAAIgJB8IyEgAAgAkHwjISAAEsbaiICIAdJDQEgAkEAIARrcSICIANqIgcgAkkNAQJAIAdBEHYgB0H//wNxQQBHaiIFPwAiAU0NACAFIAFrIgVBBCAFQQRLG0AAQX9GDQILQQAgBzYCyIyEgAALIAINAgsgACAENgIEDAILQQAgBzYCyIyEgAALIAAgAjYCBEEAIQYLQQghBwsgACAHaiADNgIAIAAgBjYCAAvoAQEEfyOAgICAAEEgayIBJICAgIAAIAEgADYCBCABQYaAgIAArUIghiABQQRqrYQ3AwggAUEUakHpg4SAACABQQhqEIqAgIAAIAEoAhwhACABKAIUIQIgASgCGCEDEICAgIAAIgQgAyAAQYAgIABBgCBJGyABQRRqEIGAgIAAAkAgAS0AFEEBcUUNACABLQAYDQAgASgCHCIAQX9GDQAgABCCgICAAAsCQCAEQX9GDQAgBBCDgICAAAsCQCACRQ0AIAIgA2pBACgCyIyEgABHDQBBACADNgLIjISAAAsgAUEgaiSAgICAAAubAwMFfwF+AX8jgICAgABBMGsiAiSAgICAACAAKAIAIQNBASEAAkAgASgCACIEQayLhIAAQQwgASgCBCIBKAIMIgURgYCAgACAgICAAA0AIAIgAygCCCIGKQIANwIIIAJBgYCAgACtQiCGIgcgBkEMaq2ENwMgIAIgByAGQQhqrYQ3AxggAkGFgICAAK1CIIYgAkEIaq2ENwMQIAQgAUHfgISAACACQRBqEKaAgIAADQAgAkEQaiADKAIAIgEgAygCBCgCDCIIEYKAgIAAgICAgABBBCEDIAEhBgJAAkAgAikDEELtuq22zYXU9eMAhSACKQMYQviCmb2V7sbFuX+FhFANACACQRBqIAEgCBGCgICAAICAgIAAIAIpAxBCq4LuitDX4ahshSACKQMYQozoiubJvPLjBIWEQgBSDQEgAUEEaiEGQQghAwsgASADaigCACEBIAYoAgAhAyAEQbiLhIAAQQIgBRGBgICAAICAgIAADQEgBCADIAEgBRGBgICAAICAgIAADQELQQAhAAsgAkEwaiSAgICAACAAC38BA38jgICAgABBEGsiASSAgICAACABQQRqIAAoAgAiAiAAKAIEIAJBAXQiAkEEIAJBBEsbIgJBCEEYELOAgIAAAkAgASgCBEEBRw0AIAEoAgggASgCDBCPgICAAAALIAEoAgghAyAAIAI2AgAgACADNgIEIAFBEGokgICAgAALfwEDfyOAgICAAEEQayIBJICAgIAAIAFBBGogACgCACICIAAoAgQgAkEBdCICQQQgAkEESxsiAkEEQSQQs4CAgAACQCABKAIEQQFHDQAgASgCCCABKAIMEI+AgIAAAAsgASgCCCEDIAAgAjYCACAAIAM2AgQgAUEQaiSAgICAAAubAQEDf0EAIQMCQCACQQhJDQAgAkF4cSEEQQAhAyACIQUDQCAAIANqKQAAIAEgA2opAABSDQEgA0EIaiEDIAVBeGoiBUEHSw0ACyAEIQMLAkAgAyACTw0AA0AgACADai0AACABIANqLQAARw0BIAIgA0EBaiIDRw0AC0EADwsCQCADIAJHDQBBAA8LIAAgA2otAAAgASADai0AAGsL3QIBA38jgICAgABBIGsiBSSAgICAAEEAQQAoAtyMhIAAIgZBAWo2AtyMhIAAAkACQAJAAkAgBkEASA0AAkACQAJAQQAtANCMhIAADQBBAEEBOgDQjISAAEEAQQAoAsyMhIAAQQFqNgLMjISAAEEAKALUjISAACIGQX9MDQMgBkEBaiIHIAZIDQRBACAHNgLUjISAAEEAKALYjISAAA0BQQAgB0F/ajYC1IyEgAAMAgsgBSAAIAEoAhgRgoCAgACAgICAAAALIAVBCGogACABKAIUEYKAgIAAgICAgAAgBSAEOgAdIAUgAzoAHCAFIAI2AhggBSAFKQMINwIQIAVBEGoQtICAgABBAEEAKALUjISAACIFQX9qNgLUjISAACAFQQBMDQMLQQBBADoA0IyEgAAgAw0DCwALELGAgIAAAAtBzIuEgABBzQBB9IuEgAAQl4CAgAAACxC6gICAAAALAwAACwkAIABBADYCAAseACAAQQApApSKhIAANwIIIABBACkCjIqEgAA3AgALDgBBAEEBOgDgjISAAAALCwAgABC/gICAAAALmgEBA38jgICAgABBEGsiASSAgICAAAJAIAAoAgAiAigCBCIDQQFxRQ0AIAIoAgAhAiABIANBAXY2AgQgASACNgIAIAFB1ImEgAAgACgCBCAAKAIIIgAtAAggAC0ACRC5gICAAAALIAFBgICAgHg2AgAgASAANgIMIAFB8ImEgAAgACgCBCAAKAIIIgAtAAggAC0ACRC5gICAAAALNAEBfwJAIAAoAgAiAUEBSA0AIAEgACgCBCIAakEAKALIjISAAEcNAEEAIAA2AsiMhIAACwtYAAJAIAAoAgBBgICAgHhGDQAgASgCACAAKAIEIAAoAgggASgCBCgCDBGBgICAAICAgIAADwsgASgCACABKAIEIAAoAgwoAgAiACgCACAAKAIEEKaAgIAAC/ECAwJ/AX4CfyOAgICAAEEwayICJICAgIAAAkAgASgCAEGAgICAeEcNACABKAIMIQMgAkEANgIsIAJCgICAgBA3AiQgAkEkakG8iYSAACADKAIAIgMoAgAgAygCBBCmgICAABogAiACKAIsIgM2AiAgAiACKQIkIgQ3AxggASADNgIIIAEgBDcCAAsgASgCCCEDIAFBADYCCCABKQIAIQQgAUKAgICAEDcCACACIAM2AhAgAiAENwMIAkACQEEAKALIjISAACIBQfCMhIAAIAFB8IyEgABLGyIBQXxLDQAgAUFwSw0AAkAgAUEDakF8cSIBQQxqIgNBEHYgA0H8/wNxQQBHaiIFPwAiBk0NACAFIAZrIgVBBCAFQQRLG0AAQX9GDQELQQAgAzYCyIyEgAAgAQ0BC0EEQQwQmYCAgAAACyABIAIoAhA2AgggASACKQMINwIAIABBvIuEgAA2AgQgACABNgIAIAJBMGokgICAgAALpQECAn8BfiOAgICAAEEgayICJICAgIAAAkAgASgCAEGAgICAeEcNACABKAIMIQMgAkEANgIcIAJCgICAgBA3AhQgAkEUakG8iYSAACADKAIAIgMoAgAgAygCBBCmgICAABogAiACKAIcIgM2AhAgAiACKQIUIgQ3AwggASADNgIIIAEgBDcCAAsgAEG8i4SAADYCBCAAIAE2AgAgAkEgaiSAgICAAAufAQEBfyOAgICAAEEQayIDJICAgIAAAkAgAiABaiIBIAJPDQBBAEEAEI+AgIAAAAsgA0EEaiAAKAIAIgIgACgCBCABIAJBAXQiAiABIAJLGyICQQggAkEISxsiAhDFgICAAAJAIAMoAgRBAUcNACADKAIIIAMoAgwQj4CAgAAACyADKAIIIQEgACACNgIAIAAgATYCBCADQRBqJICAgIAAC5sDAQR/AkACQCADQQBODQBBASEBQQQhAkEAIQMMAQsCQAJAAkACQAJAAkAgAUUNAAJAIAEgAmpBACgCyIyEgABGDQBBACgCyIyEgAAiBEHwjISAACAEQfCMhIAASxsiBCADaiIFIARJDQICQCAFQRB2IAVB//8DcUEAR2oiBj8AIgdNDQAgBiAHayIGQQQgBkEESxtAAEF/Rg0DC0EAIAU2AsiMhIAAIAFFDQUgBCACIAH8CgAADAULIAMgAmoiASADSQ0BIAFBEHYgAUH//wNxQQBHaiIEPwAiBU0NAyAEIAVrIgRBBCAEQQRLG0AAQX9HDQMMAQtBACgCyIyEgAAiAUHwjISAACABQfCMhIAASxsiBCADaiIBIARJDQAgAUEQdiABQf//A3FBAEdqIgI/ACIFTQ0BIAIgBWsiAkEEIAJBBEsbQABBf0cNAQtBASEBIABBATYCBAwDC0EAIAE2AsiMhIAADAELQQAgATYCyIyEgAAgAiEECyAAIAQ2AgRBACEBC0EIIQILIAAgAmogAzYCACAAIAE2AgALHgAgAEEAKQKkioSAADcCCCAAQQApApyKhIAANwIAC1oBAX8CQAJAAkAgAiAAKAIAIAAoAggiA2tNDQAgACADIAIQxICAgAAgACgCCCEDDAELIAJFDQELIAJFDQAgACgCBCADaiABIAL8CgAACyAAIAMgAmo2AghBAAulAgEGfyAAKAIIIQICQAJAIAFBgAFPDQBBASEDDAELAkAgAUGAEE8NAEECIQMMAQtBA0EEIAFBgIAESRshAwsgAiEEAkAgAyAAKAIAIAJrTQ0AIAAgAiADEMSAgIAAIAAoAgghBAsgACgCBCAEaiEEAkACQCABQYABSQ0AIAFBP3FBgH9yIQUgAUEGdiEGAkAgAUGAEE8NACAEIAU6AAEgBCAGQcABcjoAAAwCCyABQQx2IQcgBkE/cUGAf3IhBgJAIAFB//8DSw0AIAQgBToAAiAEIAY6AAEgBCAHQeABcjoAAAwCCyAEIAU6AAMgBCAGOgACIAQgB0E/cUGAf3I6AAEgBCABQRJ2QXByOgAADAELIAQgAToAAAsgACADIAJqNgIIQQALFAAgAEG8iYSAACABIAIQpoCAgAALJAAgASgCACAAKAIAIAAoAgQgASgCBCgCDBGBgICAAICAgIAAC7oBAQV/AkACQEEAKALIjISAACICQfCMhIAAIAJB8IyEgABLGyICQXxLDQAgAkF0Sw0AIAEoAgQhAyABKAIAIQQCQCACQQNqQXxxIgJBCGoiAUEQdiABQfz/A3FBAEdqIgU/ACIGTQ0AIAUgBmsiBUEEIAVBBEsbQABBf0YNAQtBACABNgLIjISAACACDQELQQRBCBCZgICAAAALIAIgAzYCBCACIAQ2AgAgAEGci4SAADYCBCAAIAI2AgALFAAgAEGci4SAADYCBCAAIAE2AgALDAAgACABKQIANwMACw0AIAAgARC9gICAAAALogMBA38CQAJAAkACQAJAIAENACADDQEgAg8LAkAgASAAakEAKALIjISAAEYNACACQX9qIgRBACgCyIyEgAAiBUHwjISAACAFQfCMhIAASxtqIgUgBEkNAyAFQQAgAmtxIgIgA2oiBCACSQ0DAkAgBEEQdiAEQf//A3FBAEdqIgU/ACIGTQ0AIAUgBmsiBUEEIAVBBEsbQABBf0YNBAtBACAENgLIjISAACACRQ0DAkAgAyABIAMgAUkbIgFFDQAgAiAAIAH8CgAACyACIQEMAgsgAyAAaiIBIANJDQIgAUEQdiABQf//A3FBAEdqIgM/ACICTQ0DIAMgAmsiA0EEIANBBEsbQABBf0cNAwwCCyACQX9qIgFBACgCyIyEgAAiAEHwjISAACAAQfCMhIAASxtqIgAgAUkNASAAQQAgAmtxIgEgA2oiAyABSQ0BAkAgA0EQdiADQf//A3FBAEdqIgA/ACICTQ0AIAAgAmsiAEEEIABBBEsbQABBf0YNAgtBACADNgLIjISAAAsgAUUNACABDwsAC0EAIAE2AsiMhIAAIAALEAAgACABIAIgAxDPgICAAAsLkQwBAEGAgAQLiAxleGFtcGxlLmNvbS9zaXplc21hbGxsYXJnZWNvcmVzNjRzaXplLWxhYmVsMC4zLjAgQSBub2RlIHdpdGggYXQgbGVhc3QgdGhpcyBtYW55IGNvcmVzIGlzIGxhcmdlLsABOsABOsAAFGEgd2hvbGUgbnVtYmVyIGZyb20gwAQgdG8gwADABSBpcyAiwA8iLCBidXQgbXVzdCBiZSDAAMACOiDAAC9ydXN0Yy9hYzY4ZmFhMjBjNThjYmNjZDAxZWU3MjA4YmYzYjZlOTNhN2Q3Zjk2L2xpYnJhcnkvYWxsb2Mvc3JjL2ZtdC5ycwAvcnVzdGMvYWM2OGZhYTIwYzU4Y2JjY2QwMWVlNzIwOGJmM2I2ZTkzYTdkN2Y5Ni9saWJyYXJ5L3N0ZC9zcmMvc3lzL3N5bmMvcndsb2NrL25vX3RocmVhZHMucnMAL3J1c3RjL2FjNjhmYWEyMGM1OGNiY2NkMDFlZTcyMDhiZjNiNmU5M2E3ZDdmOTYvbGlicmFyeS9zdGQvc3JjL3Bhbmlja2luZy5ycwAvcnVzdGMvYWM2OGZhYTIwYzU4Y2JjY2QwMWVlNzIwOGJmM2I2ZTkzYTdkN2Y5Ni9saWJyYXJ5L2FsbG9jL3NyYy9yYXdfdmVjL21vZC5ycwDAAQoAY2FwYWNpdHkgb3ZlcmZsb3cAAJgBAQBQAAAAHAAAAAUAAAAHAAAADAAAAAQAAAAIAAAACQAAAAoAAAAAAAAAAAAAAAEAAAALAAAAYSBmb3JtYXR0aW5nIHRyYWl0IGltcGxlbWVudGF0aW9uIHJldHVybmVkIGFuIGVycm9yIHdoZW4gdGhlIHVuZGVybHlpbmcgc3RyZWFtIGRpZCBub3QAAKQAAQBIAAAAjwIAAA4AAABFcnJvcjAwMDEwMjAzMDQwNTA2MDcwODA5MTAxMTEyMTMxNDE1MTYxNzE4MTkyMDIxMjIyMzI0MjUyNjI3MjgyOTMwMzEzMjMzMzQzNTM2MzczODM5NDA0MTQyNDM0NDQ1NDY0NzQ4NDk1MDUxNTI1MzU0NTU1NjU3NTg1OTYwNjE2MjYzNjQ2NTY2Njc2ODY5NzA3MTcyNzM3NDc1NzY3Nzc4Nzk4MDgxODI4Mzg0ODU4Njg3ODg4OTkwOTE5MjkzOTQ5NTk2OTc5ODk5AAAADAAAAAwAAAAMAAAADAAAAAwAAAAMAAAADAAAAAwAAAAMAAAADAAAAAwAAAAMAAAADAAAAAwAAAAMAAAADAAAAAwAAAACAgICAgICAgICAgAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAgIAAAAAAAIAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAIAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAQAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAQAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAP////8HAAAADAAAAAQAAAANAAAADgAAAA8AAAAAAAAACAAAAAQAAAAQAAAAEQAAABIAAAATAAAAFAAAABAAAAAEAAAAFQAAABYAAAAXAAAAGAAAAG1dy9YsUOtjeEGmV3Ebi7krgVsBvYZR7Ay0wpzkyccEcndsb2NrIG92ZXJmbG93ZWQgcmVhZCBsb2Nrc+0AAQBdAAAAFQAAACwAAABjYW5ub3QgbW9kaWZ5IHRoZSBwYW5pYyBob29rIGZyb20gYSBwYW5pY2tpbmcgdGhyZWFkSwEBAEwAAACQAAAACQAAAAAAAAAIAAAABAAAABkAAABwYW5pY2tlZCBhdCA6CgAABwAAAAwAAAAEAAAAGgAAAHJ3bG9jayBoYXMgbm90IGJlZW4gbG9ja2VkIGZvciByZWFkaW5nAADtAAEAXQAAAD4AAAAJAAAAGwAAAABHCXByb2R1Y2VycwEMcHJvY2Vzc2VkLWJ5Ag13aXQtY29tcG9uZW50BzAuMjU4LjMQd2l0LWJpbmRnZW4tcnVzdAYwLjYxLjEBjAEAYXNtAQAAAAEOAmAEf39/fwBgA39/fwADAwIAAQQFAXABAgIHFAMBMAAAATEAAQgkaW1wb3J0cwEACh8CDwAgACABIAIgA0EAEQAACw0AIAAgASACQQERAQALAC8JcHJvZHVjZXJzAQxwcm9jZXNzZWQtYnkBDXdpdC1jb21wb25lbnQHMC4yNTguMwIEAQABAAYKAQMAAAVwYWlycwc1A3IDBG5hbWVzB2RlZmF1bHRzBGhlbHBzcAhyAwRuYW1lcwd2ZXJzaW9ucwhzZXR0aW5ncwkGIAMDAAAHY29udGV4dAMAAAhkdXJhdGlvbgMAAARub2RlByUDcHNrDHIDA3NldAcGcmVtb3ZlDg9hc2stYWdhaW4tYWZ0ZXIPBg8BAQADCmdldC1zdGRlcnIIBQEBAAAAAhABAQEKZ2V0LXN0ZGVycgAABhgCAAABAAEwAwACDW91dHB1dC1zdHJlYW0IAwEDEQJTAQECLlttZXRob2Rdb3V0cHV0LXN0cmVhbS5ibG9ja2luZy13cml0ZS1hbmQtZmx1c2gAARxbcmVzb3VyY2UtZHJvcF1vdXRwdXQtc3RyZWFtAAIGCgEDAAEFZXJyb3IIAwEDEgIaAQEBFFtyZXNvdXJjZS1kcm9wXWVycm9yAAMGBwEAAAEAATECbgIBAQRub2RlAAQAAAQVd2FzaTpjbGkvc3RkZXJyQDAuMi4wEgEVd2FzaTppby9zdHJlYW1zQDAuMi4wEgITd2FzaTppby9lcnJvckAwLjIuMBIDGHJlZXZlOnBvbGljeS9mYWN0c0AwLjEuMBIEBgwBAAIBBQZtZW1vcnkBfwBhc20BAAAAAQ4CYAR/f39/AGADf39/AAIqAwZhY3R1YWwBMAAABmFjdHVhbAExAAEEc2hpbQgkaW1wb3J0cwFwAQICCQgBAEEACwIAAQAvCXByb2R1Y2VycwEMcHJvY2Vzc2VkLWJ5AQ13aXQtY29tcG9uZW50BzAuMjU4LjMGMwEBAAIuW21ldGhvZF1vdXRwdXQtc3RyZWFtLmJsb2NraW5nLXdyaXRlLWFuZC1mbHVzaAgHAQEAAQEDAAYaAgEABARub2RlAAABBQxjYWJpX3JlYWxsb2MICgEBAAIDAwAEBgACHgIBAgEwAAUBMQAHAAICBmFjdHVhbBIGBHNoaW0SAAcFAUAAAAoGVwIAAAEFIXJlZXZlOnBvbGljeS9hYm91dEAwLjEuMCNkZXNjcmliZQAAAQUrY2FiaV9wb3N0X3JlZXZlOnBvbGljeS9hYm91dEAwLjEuMCNkZXNjcmliZQgLAQAACAMDAAAFCRMHEwJqAAFzQAEIc2V0dGluZ3MHABQGYwIAAAEFJ3JlZXZlOnBvbGljeS9hYm91dEAwLjEuMCNjaGVjay1zZXR0aW5ncwAAAQUxY2FiaV9wb3N0X3JlZXZlOnBvbGljeS9hYm91dEAwLjEuMCNjaGVjay1zZXR0aW5ncwgNAQAACgQDAAQGAAULFQS8AwBhc20NAAEABwcCbwJzc3AAChcBABFpbXBvcnQtdHlwZS1wYWlycwMAAQcYAXIDBG5hbWVzB2RlZmF1bHRzBGhlbHBzChkBABNpbXBvcnQtdHlwZS1zZXR0aW5nAwADBx4CcARyAwRuYW1lcwd2ZXJzaW9ucwhzZXR0aW5ncwUKHQEAF2ltcG9ydC10eXBlLWRlc2NyaXB0aW9uAwAGBwUBQAAABwowAgAUaW1wb3J0LWZ1bmMtZGVzY3JpYmUBCAASaW1wb3J0LXR5cGUtcGFpcnMwAwACBxMCagABc0ABCHNldHRpbmdzCQAKCh8BABppbXBvcnQtZnVuYy1jaGVjay1zZXR0aW5ncwELCwsBAAVwYWlycwMCAAcYAXIDBG5hbWVzB2RlZmF1bHRzBGhlbHBzCw0BAAdzZXR0aW5nAw0ABx4CcA5yAwRuYW1lcwd2ZXJzaW9ucwhzZXR0aW5ncw8LEQEAC2Rlc2NyaXB0aW9uAxAABwUBQAAAEQsQAQAIZGVzY3JpYmUBAAEBEgcTAmoAAXNAAQhzZXR0aW5ncwwAEwsWAQAOY2hlY2stc2V0dGluZ3MBAQEBFAWRAQEAAAYUaW1wb3J0LWZ1bmMtZGVzY3JpYmUBAxppbXBvcnQtZnVuYy1jaGVjay1zZXR0aW5ncwEEEWltcG9ydC10eXBlLXBhaXJzAwcTaW1wb3J0LXR5cGUtc2V0dGluZwMIF2ltcG9ydC10eXBlLWRlc2NyaXB0aW9uAwoSaW1wb3J0LXR5cGUtcGFpcnMwAwcLHgEAGHJlZXZlOnBvbGljeS9hYm91dEAwLjEuMAUFAActAmoBEAFzQAQHY29udGV4dAsEbm9kZQ0KY25yLWxhYmVscwcGY29waWVkDgAWBl0CAAABBSRyZWV2ZTpwb2xpY3kvbGFiZWwtbWVyZ2VAMC4xLjAjbWVyZ2UAAAEFLmNhYmlfcG9zdF9yZWV2ZTpwb2xpY3kvbGFiZWwtbWVyZ2VAMC4xLjAjbWVyZ2UIDQEAAAwEAwAEBgAFDRcGDAEDAAAHaW5zdGFudATuBABhc20NAAEABwIBeAoZAQATaW1wb3J0LXR5cGUtaW5zdGFudAMAAAcHAm8Cc3NwAgoXAQARaW1wb3J0LXR5cGUtcGFpcnMDAAMHGQFyAwNub3cBCHNldHRpbmdzBAVleHRyYQQKGQEAE2ltcG9ydC10eXBlLWNvbnRleHQDAAUHAgF3ChoBABRpbXBvcnQtdHlwZS1kdXJhdGlvbgMABwclAXIEBG5hbWVzBmxhYmVscwQLYW5ub3RhdGlvbnMEBWV4dHJhBApcBAAQaW1wb3J0LXR5cGUtbm9kZQMACQAUaW1wb3J0LXR5cGUtY29udGV4dDADAAYAEWltcG9ydC10eXBlLW5vZGUwAwAKABJpbXBvcnQtdHlwZS1wYWlyczADAAQHAwFwcwobAQAVaW1wb3J0LXR5cGUtZHVyYXRpb24wAwAIByMCaw9yAwNzZXQNBnJlbW92ZQ4PYXNrLWFnYWluLWFmdGVyEAoYAQASaW1wb3J0LXR5cGUtY2hhbmdlAwARBy0CagESAXNABAdjb250ZXh0CwRub2RlDApjbnItbGFiZWxzDQZjb3BpZWQOABMKFgEAEWltcG9ydC1mdW5jLW1lcmdlARQLLQQAB2NvbnRleHQDBgAACGR1cmF0aW9uAwgAAARub2RlAwoAAAVwYWlycwMEAAclA3BzaxZyAwNzZXQYBnJlbW92ZRkPYXNrLWFnYWluLWFmdGVyGgsMAQAGY2hhbmdlAxsABy0CagEcAXNABAdjb250ZXh0FQRub2RlFwpjbnItbGFiZWxzGAZjb3BpZWQZAB0LDQEABW1lcmdlAQABAR4F7wEBAAELEWltcG9ydC1mdW5jLW1lcmdlAQUTaW1wb3J0LXR5cGUtaW5zdGFudAMYEWltcG9ydC10eXBlLXBhaXJzAwcTaW1wb3J0LXR5cGUtY29udGV4dAMLFGltcG9ydC10eXBlLWR1cmF0aW9uAwwQaW1wb3J0LXR5cGUtbm9kZQMNFGltcG9ydC10eXBlLWNvbnRleHQwAwsRaW1wb3J0LXR5cGUtbm9kZTADDRJpbXBvcnQtdHlwZS1wYWlyczADBxVpbXBvcnQtdHlwZS1kdXJhdGlvbjADDBJpbXBvcnQtdHlwZS1jaGFuZ2UDEAskAQAecmVldmU6cG9saWN5L2xhYmVsLW1lcmdlQDAuMS4wBQcAANUNDmNvbXBvbmVudC1uYW1lAasEAAAOAApnZXQtc3RkZXJyAU1pbmRpcmVjdC13YXNpOmlvL3N0cmVhbXNAMC4yLjAtW21ldGhvZF1vdXRwdXQtc3RyZWFtLmJsb2NraW5nLXdyaXRlLWFuZC1mbHVzaAINcmVzb3VyY2UuZHJvcAMNcmVzb3VyY2UuZHJvcAQmaW5kaXJlY3QtcmVldmU6cG9saWN5L2ZhY3RzQDAuMS4wLW5vZGUFTWluZGlyZWN0LXdhc2k6aW8vc3RyZWFtc0AwLjIuMC1bbWV0aG9kXW91dHB1dC1zdHJlYW0uYmxvY2tpbmctd3JpdGUtYW5kLWZsdXNoBgxjYWJpX3JlYWxsb2MHJmluZGlyZWN0LXJlZXZlOnBvbGljeS9mYWN0c0AwLjEuMC1ub2RlCCFyZWV2ZTpwb2xpY3kvYWJvdXRAMC4xLjAjZGVzY3JpYmUJK2NhYmlfcG9zdF9yZWV2ZTpwb2xpY3kvYWJvdXRAMC4xLjAjZGVzY3JpYmUKJ3JlZXZlOnBvbGljeS9hYm91dEAwLjEuMCNjaGVjay1zZXR0aW5ncwsxY2FiaV9wb3N0X3JlZXZlOnBvbGljeS9hYm91dEAwLjEuMCNjaGVjay1zZXR0aW5ncwwkcmVldmU6cG9saWN5L2xhYmVsLW1lcmdlQDAuMS4wI21lcmdlDS5jYWJpX3Bvc3RfcmVldmU6cG9saWN5L2xhYmVsLW1lcmdlQDAuMS4wI21lcmdlAQsAAgEABm1lbW9yeQE5ABEDAARtYWluARl3aXQtY29tcG9uZW50LXNoaW0tbW9kdWxlAhN3aXQtY29tcG9uZW50LWZpeHVwAZIBABIIABt3aXQtY29tcG9uZW50LXNoaW0taW5zdGFuY2UBFXdhc2k6Y2xpL3N0ZGVyckAwLjIuMAIVd2FzaTppby9zdHJlYW1zQDAuMi4wAxN3YXNpOmlvL2Vycm9yQDAuMi4wBBhyZWV2ZTpwb2xpY3kvZmFjdHNAMC4xLjAFBG1haW4GBmFjdHVhbAcFZml4dXABiQIFCQAYcmVldmU6cG9saWN5L3R5cGVzQDAuMS4wARN3YXNpOmlvL2Vycm9yQDAuMi4wAhV3YXNpOmlvL3N0cmVhbXNAMC4yLjADFXdhc2k6Y2xpL3N0ZGVyckAwLjIuMAQYcmVldmU6cG9saWN5L2ZhY3RzQDAuMS4wBSZyZWV2ZTpwb2xpY3kvYWJvdXRAMC4xLjAtc2hpbS1pbnN0YW5jZQYYcmVldmU6cG9saWN5L2Fib3V0QDAuMS4wByxyZWV2ZTpwb2xpY3kvbGFiZWwtbWVyZ2VAMC4xLjAtc2hpbS1pbnN0YW5jZQgecmVldmU6cG9saWN5L2xhYmVsLW1lcmdlQDAuMS4wAWUBBgAKZ2V0LXN0ZGVycgEuW21ldGhvZF1vdXRwdXQtc3RyZWFtLmJsb2NraW5nLXdyaXRlLWFuZC1mbHVzaAIEbm9kZQMIZGVzY3JpYmUEDmNoZWNrLXNldHRpbmdzBQVtZXJnZQHdAQMOABt0eS1yZWV2ZTpwb2xpY3kvdHlwZXNAMC4xLjABFnR5LXdhc2k6aW8vZXJyb3JAMC4yLjACBWVycm9yAxh0eS13YXNpOmlvL3N0cmVhbXNAMC4yLjAEDW91dHB1dC1zdHJlYW0FGHR5LXdhc2k6Y2xpL3N0ZGVyckAwLjIuMAYbdHktcmVldmU6cG9saWN5L2ZhY3RzQDAuMS4wBwVwYWlycwsHY29udGV4dAwIZHVyYXRpb24NBG5vZGURDW91dHB1dC1zdHJlYW0SBWVycm9yGAdpbnN0YW50AVoEAgAncmVldmU6cG9saWN5L2Fib3V0QDAuMS4wLXNoaW0tY29tcG9uZW50AS1yZWV2ZTpwb2xpY3kvbGFiZWwtbWVyZ2VAMC4xLjAtc2hpbS1jb21wb25lbnQBiQIFCQAYcmVldmU6cG9saWN5L3R5cGVzQDAuMS4wARN3YXNpOmlvL2Vycm9yQDAuMi4wAhV3YXNpOmlvL3N0cmVhbXNAMC4yLjADFXdhc2k6Y2xpL3N0ZGVyckAwLjIuMAQYcmVldmU6cG9saWN5L2ZhY3RzQDAuMS4wBSZyZWV2ZTpwb2xpY3kvYWJvdXRAMC4xLjAtc2hpbS1pbnN0YW5jZQYYcmVldmU6cG9saWN5L2Fib3V0QDAuMS4wByxyZWV2ZTpwb2xpY3kvbGFiZWwtbWVyZ2VAMC4xLjAtc2hpbS1pbnN0YW5jZQgecmVldmU6cG9saWN5L2xhYmVsLW1lcmdlQDAuMS4wAC8JcHJvZHVjZXJzAQxwcm9jZXNzZWQtYnkBDXdpdC1jb21wb25lbnQHMC4yNTguMw==
    policy.wasm.bundle: >-
      eyJtZWRpYVR5cGUiOiJhcHBsaWNhdGlvbi92bmQuZGV2LnNpZ3N0b3JlLmJ1bmRsZS52MC4zK2pzb24iLCAidmVyaWZpY2F0aW9uTWF0ZXJpYWwiOnsicHVibGljS2V5Ijp7ImhpbnQiOiJWWHdPNTM5cWlvb3krSVZUeWNXMlEwanlHN2tmOVBCQkJ3ckV4US9ZeEdVPSJ9fSwgIm1lc3NhZ2VTaWduYXR1cmUiOnsibWVzc2FnZURpZ2VzdCI6eyJhbGdvcml0aG0iOiJTSEEyXzI1NiIsICJkaWdlc3QiOiJ1bHNUUmhVaG02QVJLbzdlVi8zVllGVlNyWSsrVEtKMU1kWExFYlJYVWEwPSJ9LCAic2lnbmF0dXJlIjoiTUVVQ0lRRGdWMTF1Mldaa2tsTHAydjhsRkpwSnc2TkoxWjFCdDVSSkFOT1ZVVWtRSVFJZ0FabEhPN2NGWkdZcldscldVQWp3UTZodlRuK2hRRTdGcGtFVk5KSGxlVWM9In19
  immutable: true
  kind: ConfigMap
  metadata:
    name: reeve-label-merge-copy-61e15e2892608a20
    namespace: default
- apiVersion: reeve.dev/v1alpha1
  kind: Policy
  metadata:
    generation: 2
    name: label-merge
  spec:
    rollout:
      steps:
      - selector: pool=batch
      - percent: 100
    source:
      configMap:
        key: policy.wasm
        name: reeve-label-merge-61e15e2892608a20
    suspend: false
  status:
    conditions:
    - lastTransitionTime: "2027-01-02T03:24:51Z"
      message: The spec is size-label 0.3.0 (revision e80f2a54c425)
      observedGeneration: 2
      reason: Loaded
      status: "True"
      type: Accepted
    - lastTransitionTime: "2027-01-02T03:24:51Z"
      message: >-
        size-label 0.3.0 (revision e80f2a54c425) decides for 1 of 2 nodes at step 1 of
        2 (pool=batch), until `reeve policy promote label-merge`
      observedGeneration: 2
      reason: Paused
      status: "False"
      type: Ready
    current:
      digest: sha256:865a2bca430d9eff9df2e8608b3bf3f608c5f87f5a4e7c5cba6082135cd29375
      name: annotation-label
      namespace: default
      revision: 1e2f0538e839
      settings: {}
      signedBy: 557c0ee77f6a8a8a
      source:
        configMap:
          key: policy.wasm
          name: reeve-label-merge-copy-6dfc7b4efe5b2990
      version: "0.3.0"
    observedGeneration: 2
    rollout:
      message: >-
        size-label 0.3.0 (revision e80f2a54c425) decides for 1 of 2 nodes at step 1 of
        2 (pool=batch), until `reeve policy promote label-merge`
      number: 3
      phase: Paused
      revision:
        digest: sha256:ba5b134615219ba0112a8ede57fdd5605552ad8fbe4ca27531d5cb11b45751ad
        name: size-label
        namespace: default
        revision: e80f2a54c425
        settings: {}
        signedBy: 557c0ee77f6a8a8a
        source:
          configMap:
            key: policy.wasm
            name: reeve-label-merge-copy-61e15e2892608a20
        version: "0.3.0"
      steps:
      - selector: pool=batch
    specDigest: 0b84df5477da
- apiVersion: reeve.dev/v1alpha1
  kind: Policy
  metadata:
    generation: 1
    name: gpu-placement
  spec:
    rollout:
      maxChanged: 0
    settings:
      rules:
      - allow: "false"
        name: closed
    source:
      builtin:
        name: cel
    suspend: false
  status:
    conditions:
    - lastTransitionTime: "2027-01-02T03:25:00Z"
      message: The spec is cel 0.3.0 (revision afaa300ad9f8)
      observedGeneration: 1
      reason: Loaded
      status: "True"
      type: Accepted
    - lastTransitionTime: "2027-01-02T03:25:00Z"
      message: "cel 0.3.0 (revision afaa300ad9f8) waits for `reeve policy promote gpu-placement`: it would change 1 of 1 nodes, past maxChanged 0. It changes the place of a made-up pod from `GPU 1, score 5.000002603` to `none` on 1 node: node-1; changes the place of pod default/across from `GPU 0 and 1, score 5.000001959` to `none` on 1 node: node-1; changes the place of pod default/fraction from `GPU 0, score 5.000002235` to `none` on 1 node: node-1"
      observedGeneration: 1
      reason: Held
      status: "False"
      type: Ready
    current:
      digest: sha256:c5b4d087b52e138fc52f8fbb48add840057f12468d0f25d4c7b2dc164bbe8c72
      name: gpu-placement
      namespace: default
      revision: f1e2275f255f
      settings: {}
      signedBy: null
      source:
        builtin: {}
      version: "0.3.0"
    observedGeneration: 1
    rollout:
      message: "cel 0.3.0 (revision afaa300ad9f8) waits for `reeve policy promote gpu-placement`: it would change 1 of 1 nodes, past maxChanged 0. It changes the place of a made-up pod from `GPU 1, score 5.000002603` to `none` on 1 node: node-1; changes the place of pod default/across from `GPU 0 and 1, score 5.000001959` to `none` on 1 node: node-1; changes the place of pod default/fraction from `GPU 0, score 5.000002235` to `none` on 1 node: node-1"
      number: 2
      phase: Held
      revision:
        digest: sha256:393a63afe04dc228a3062418b6ddc6dcab3bbcd9f5edad3f2096622c2b7b76dc
        name: cel
        namespace: default
        revision: afaa300ad9f8
        settings:
          rules: "[{\"allow\":\"false\",\"name\":\"closed\"}]"
        signedBy: null
        source:
          builtin:
            name: cel
        version: "0.3.0"
    specDigest: 469fed15956d
- apiVersion: reeve.dev/v1alpha1
  kind: Policy
  metadata:
    generation: 2
    name: gpu-usage
  spec:
    source:
      builtin: {}
    suspend: true
  status:
    conditions:
    - lastTransitionTime: "2027-01-02T03:25:00Z"
      message: The spec is gpu-usage 0.3.0 (revision 33c2ab4a2a10)
      observedGeneration: 2
      reason: Loaded
      status: "True"
      type: Accepted
    - lastTransitionTime: "2027-01-02T03:25:00Z"
      message: >-
        No decisions are made until `reeve policy resume gpu-usage`. Then gpu-usage
        0.3.0 (revision 33c2ab4a2a10) is in force
      observedGeneration: 2
      reason: Suspended
      status: "False"
      type: Ready
    current:
      digest: sha256:7cd0d61608f3dab27a10451a0c5988ddbf5c2e6d375efd3af41fd6afe0589782
      name: gpu-usage
      namespace: default
      revision: 33c2ab4a2a10
      settings: {}
      signedBy: null
      source:
        builtin: {}
      version: "0.3.0"
    observedGeneration: 2
    specDigest: e5f0d7c193ee
kind: List
metadata:
  creationTimestamp: "2027-01-02T03:25:03.288445131Z"
  namespace: default
