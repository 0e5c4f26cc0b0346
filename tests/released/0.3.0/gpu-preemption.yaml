cases:
  - name: only one GPU's pods go
    input:
      pod: {priority: 10}
      request: 24
      gpus:
        - {index: 0, total: 24, tenants: [{memory: 12}, {memory: 12}]}
        - {index: 1, total: 24, tenants: [{memory: 12}, {memory: 12}]}
    expect: {preempt: {gpu: 0, victims: [0, 1]}}

  - name: among equals, the scheduler's victims stand
    input:
      pod: {priority: 10}
      request: 12
      gpus:
        - {index: 0, total: 24, tenants: [{memory: 12}, {memory: 12}]}
        - {index: 1, total: 24, tenants: [{memory: 12}, {memory: 12, proposed: true}]}
    expect: {preempt: {gpu: 1, victims: [1]}}

  - name: two unimportant pods go before one that matters more
    input:
      pod: {priority: 10}
      request: 16
      gpus:
        - {index: 0, total: 16, tenants: [{memory: 16, pod: {priority: 5}}]}
        - {index: 1, total: 16, tenants: [{memory: 8}, {memory: 8}]}
    expect: {preempt: {gpu: 1, victims: [0, 1]}}

  - name: at one priority the fewest pods go, and no larger one than is needed
    input:
      pod: {priority: 10}
      request: 4
      gpus:
        - {index: 0, total: 4, tenants: [{memory: 2}, {memory: 2}]}
        - {index: 1, total: 16, tenants: [{memory: 2}, {memory: 10}, {memory: 4}]}
    expect: {preempt: {gpu: 1, victims: [2]}}

  - name: a GPU with room costs no pod
    input:
      pod: {priority: 10}
      request: 4
      gpus:
        - {index: 0, total: 8, tenants: [{memory: 8, pod: {priority: -5}}]}
        - {index: 1, total: 8, tenants: [{memory: 4}]}
    expect: {preempt: {gpu: 1, victims: []}}

  - name: a pod of the same priority stays
    input:
      pod: {priority: 10}
      request: 16
      gpus:
        - {index: 0, total: 16, tenants: [{memory: 8}, {memory: 8, pod: {priority: 10}}]}
    expect: {refused: lower priority}

  - name: a pod whose budget allows no loss is passed over, even for one of higher priority
    input:
      pod: {priority: 10}
      request: 8
      gpus:
        - index: 0
          total: 16
          tenants:
            - {pod: {extra: {budget/db: "0"}}, memory: 8}
            - {pod: {priority: 5}, memory: 8}
    expect: {preempt: {gpu: 0, victims: [1]}}

  - name: two pods of a budget that lets one go are not both taken
    input:
      pod: {priority: 10}
      request: 16
      gpus:
        - index: 0
          total: 16
          tenants: [{pod: {extra: {budget/web: "1"}}, memory: 8}, {pod: {extra: {budget/web: "1"}}, memory: 8}]
        - {index: 1, total: 16, tenants: [{pod: {priority: 5}, memory: 16}]}
    expect: {preempt: {gpu: 1}}

  - name: a budget is broken when there is no other way
    input:
      pod: {priority: 10}
      request: 8
      gpus: [{index: 0, total: 8, tenants: [{pod: {extra: {budget/db: "0"}}, memory: 8}]}]
    expect: {preempt: {gpu: 0, victims: [0]}}

  - name: only a GPU of a model that the pod accepts is freed
    input:
      pod: {priority: 10, annotations: {reeve.dev/use-gpu-models: A100}}
      request: 16
      gpus:
        - {index: 0, total: 16, tenants: [{memory: 16}]}
        - {index: 1, total: 16, tenants: [{memory: 16, pod: {priority: 5}}]}
    facts: [{gpu: {0: {model: Tesla T4}, 1: {model: NVIDIA A100}}}]
    expect: {preempt: {gpu: 1}}
