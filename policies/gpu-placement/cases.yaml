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
