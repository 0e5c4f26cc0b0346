kind: gpu-placement
cases:
  - name: a training pod passes over a GPU that serves inference
    input:
      pod: {labels: {example.com/workload: training}}
      request: 4
      offers: &two-gpus
        - gpus: [{index: 0, total: 16, tenants: [{memory: 8}]}, {index: 1, total: 16}]
    facts: &inference-on-the-first
      - tenants: {0: [{labels: {example.com/workload: inference}}]}
    expect: [{fits: {gpu: 1}}]

  - name: another inference pod shares it
    input:
      pod: {labels: {example.com/workload: inference}}
      request: 4
      offers: *two-gpus
    facts: *inference-on-the-first
    expect: [{fits: {gpu: 0}}]

  - name: each node is judged by its own tenants
    input:
      pod: {labels: {example.com/workload: inference}}
      request: 4
      offers:
        - {node: {name: a}, gpus: [{index: 0, total: 16, tenants: [{memory: 8}]}]}
        - {node: {name: b}, gpus: [{index: 0, total: 16, tenants: [{memory: 8}]}]}
    facts:
      - {name: a, tenants: {0: [{labels: {example.com/workload: training}}]}}
    expect: [{refused: no GPU}, {fits: {gpu: 0}}]
