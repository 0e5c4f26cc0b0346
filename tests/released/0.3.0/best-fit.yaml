kind: gpu-placement
cases:
  - name: of two nodes with the same GPUs, the one with less free CPU scores higher
    input:
      request: 16
      resources: {cpu: 8}
      offers:
        - {node: {name: busy}, gpus: [{index: 0, total: 16}]}
        - {node: {name: idle}, gpus: [{index: 0, total: 16}]}
    facts:
      - {name: busy, free: {cpu: 24}}
      - {name: idle, free: {cpu: 56}}
    expect: [{fits: {gpu: 0, score: 5}}, {fits: {gpu: 0, score: 2.5}}]

  - name: a pod of two GPUs gets the fullest two that have room
    input:
      request: 4
      count: 2
      offers:
        - gpus:
            - {index: 0, total: 16}
            - {index: 1, total: 16, tenants: [{memory: 12}]}
            - {index: 2, total: 16, tenants: [{memory: 13}]}
            - {index: 3, total: 16, tenants: [{memory: 8}]}
        - gpus: [{index: 0, total: 16}]
    expect: [{fits: {gpu: [1, 3]}}, {refused: too few}]

  - name: a pod with no GPU goes where few GPUs are free
    input:
      count: 0
      resources: {cpu: 500m, memory: 1Gi}
      offers:
        - gpus: [{index: 0, total: 16, tenants: [{memory: 16}]}]
        - gpus: [{index: 0, total: 16}]
    facts: [{free: {cpu: 500m}}]
    expect: [{fits: {gpu: [], score: 10}}, {fits: {gpu: [], score: 5}}]
