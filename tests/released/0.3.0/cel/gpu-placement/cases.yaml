cases:
  - name: the fullest GPU wins, unless it has four tenants
    input:
      request: 4
      offers:
        - gpus:
            - {index: 0, total: 16}
            - {index: 1, total: 16, tenants: [{memory: 8}]}
            - {index: 2, total: 16, tenants: [{memory: 3}, {memory: 3}, {memory: 3}, {memory: 3}]}
    expect: [{fits: {gpu: 1, score: 8}}]
