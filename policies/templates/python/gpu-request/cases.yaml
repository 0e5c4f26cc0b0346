cases:
  - name: a small pod gets a quarter of a GPU
    input: {pod: {labels: {size: small}}, containers: [{}, {}]}
    expect: {request: {gpus: 1, shares: {percent: [25, 0]}}}
