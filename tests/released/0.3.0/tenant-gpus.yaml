kind: gpu-placement
cases:
  - name: a pod joins its own namespace's GPU
    input:
      pod: {namespace: red}
      request: 4
      offers:
        - gpus:
            - {index: 0, total: 16}
            - {index: 1, total: 16, tenants: [{namespace: blue, memory: 12}]}
            - {index: 2, total: 16, tenants: [{namespace: red, memory: 2}]}
    expect: [{fits: {gpu: 2, score: 10}}]

  - name: it never joins another's
    input:
      pod: {namespace: red}
      request: 4
      offers:
        - gpus: [{index: 0, total: 16, tenants: [{namespace: blue, memory: 1}]}]
    expect: [{refused: other namespaces}]
