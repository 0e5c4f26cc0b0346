cases:
  - name: a protected pod stays, though it is the least important
    input:
      pod: {priority: 10}
      request: 8
      gpus:
        - index: 0
          total: 16
          tenants:
            - {pod: {priority: 0, labels: {preempt: never}}, memory: 8}
            - {pod: {priority: 5}, memory: 8}
    expect: {preempt: {gpu: 0, victims: [1]}}
