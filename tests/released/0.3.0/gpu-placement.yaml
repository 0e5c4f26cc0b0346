cases:
  - name: a pod takes the GPU whose rest other pods can still use
    input:
      request: 4
      offers:
        - gpus:
            - {index: 0, total: 16, tenants: [{memory: 8}]}
            - {index: 1, total: 16, tenants: [{memory: 4}]}
    facts: [{mix: [{share: 8}]}]
    expect: [{fits: {gpu: 1}}]

  - name: a node that could hold a pod of two GPUs is kept whole
    input:
      request: 16
      offers:
        - {node: {name: whole}, gpus: [{index: 0, total: 16}, {index: 1, total: 16}]}
        - {node: {name: begun}, gpus: [{index: 0, total: 16, tenants: [{memory: 16}]}, {index: 1, total: 16}]}
    facts: [{mix: [{gpus: 2, share: 16}]}]
    expect: [{fits: {score: 3.366671667}}, {fits: {gpu: 1, score: 6.63334}}]

  - name: a pod with no GPU is kept from the CPUs that a free GPU needs
    input:
      count: 0
      resources: {cpu: 8}
      offers:
        - {node: {name: tight}, gpus: [{index: 0, total: 16}]}
        - {node: {name: roomy}, gpus: [{index: 0, total: 16}]}
    facts:
      - {name: tight, free: {cpu: 8}, mix: [{share: 16, cpu: 8}]}
      - {name: roomy, free: {cpu: 16}}
    expect: [{fits: {gpu: [], score: 1.733338333}}, {fits: {gpu: [], score: 5.000005}}]

  - name: a pod that can go anywhere leaves the nodes that other pods need
    input:
      request: 16
      offers:
        - {node: {name: wanted}, gpus: [{index: 0, total: 16}]}
        - {node: {name: other}, gpus: [{index: 0, total: 16}]}
    facts:
      - {name: wanted, mix: [{share: 16, selector: 1, fleet: 0.5}]}
      - {name: other, excluded: [1]}
    expect: [{fits: {score: 5.000005}}, {fits: {score: 7.450005}}]

  - name: binpack takes the fullest GPU that fits
    settings: {strategy: binpack}
    input:
      request: 4
      offers:
        - gpus:
            - {index: 0, total: 16}
            - {index: 1, total: 16, tenants: [{memory: 12}]}
            - {index: 2, total: 16, tenants: [{memory: 13}]}
    expect: [{fits: {gpu: 1, score: 10}}]

  - name: spread takes the emptiest
    settings: {strategy: spread}
    input:
      request: 4
      offers:
        - gpus:
            - {index: 0, total: 16, tenants: [{memory: 1}]}
            - {index: 1, total: 16}
    expect: [{fits: {gpu: 1, score: 7}}]

  - name: a tie goes to the lowest index
    input:
      request: 4
      offers:
        - gpus: [{index: 3, total: 16}, {index: 1, total: 16}]
    expect: [{fits: {gpu: 1}}]

  - name: each offer has its own answer
    input:
      request: 14
      offers:
        - gpus: [{index: 0, total: 12}, {index: 1, total: 16}]
        - gpus: [{index: 0, total: 16, healthy: false}]
    expect: [{fits: {gpu: 1}}, {refused: Insufficient}]

  - name: an overfull GPU has no room
    input:
      request: 4
      offers:
        - gpus:
            - {index: 0, total: 11, tenants: [{memory: 6}, {memory: 6}]}
            - {index: 1, total: 11, tenants: [{memory: 8}]}
    expect: [{refused: Insufficient}]

  - name: an unknown strategy is refused
    settings: {strategy: random}
    error: binpack or spread

  - name: in reeve's spelling an A10 is no A100
    input:
      pod: {annotations: {reeve.dev/use-gpu-models: "h100, a10"}}
      request: 4
      offers: &three [{gpus: [{index: 0, total: 40}, {index: 1, total: 40}, {index: 2, total: 40}]}]
    facts: &models
      - gpu:
          0: {model: NVIDIA A100-SXM4-40GB, uuid: GPU-0}
          1: {model: NVIDIA A10, uuid: GPU-1}
          2: {model: Tesla T4, uuid: GPU-2}
    expect: [{fits: {gpu: 1}}]

  - name: in HAMi's it is
    input: {pod: {annotations: {nvidia.com/nouse-gputype: a10}}, request: 4, offers: *three}
    facts: *models
    expect: [{fits: {gpu: 2}}]

  - name: every list must hold
    input:
      pod: {annotations: {nvidia.com/use-gpuuuid: "GPU-0,GPU-2", reeve.dev/avoid-gpu-uuids: GPU-0, reeve.dev/avoid-gpu-models: T4}}
      request: 4
      offers: *three
    facts: *models
    expect: [{refused: models or UUIDs}]

  - name: a pod can ask to be spread
    input:
      pod: {annotations: {reeve.dev/gpu-strategy: spread}}
      request: 4
      offers: &used
        - gpus: [{index: 0, total: 16, tenants: [{memory: 12}]}, {index: 1, total: 16}]
        - {node: {name: empty}, gpus: [{index: 0, total: 16}]}
    expect: [{fits: {gpu: 1, score: 6.25}}, {fits: {score: 10}}]

  - name: or, as with HAMi, spread over nodes and packed on a node
    input:
      pod: {annotations: {hami.io/node-scheduler-policy: spread, hami.io/gpu-scheduler-policy: binpack}}
      request: 4
      offers: *used
    expect: [{fits: {gpu: 0, score: 6.25}}, {fits: {score: 10}}]

  - name: a strategy that is none is refused
    input: {pod: {annotations: {reeve.dev/gpu-strategy: pack}}, request: 4, offers: *three}
    expect: [{refused: must be binpack or spread}]

  - name: several GPUs are the best linked set that has room
    input:
      request: 8
      count: 2
      offers:
        - gpus: [{index: 0, total: 16}, {index: 1, total: 16, tenants: [{memory: 9}]}, {index: 2, total: 16}, {index: 3, total: 16}]
    facts:
      - links:
          - {one: 0, other: 1, nvlinks: 4}
          - {one: 0, other: 2, distance: 1}
          - {one: 2, other: 3, nvlinks: 1}
    expect: [{fits: {gpu: [2, 3]}}]
