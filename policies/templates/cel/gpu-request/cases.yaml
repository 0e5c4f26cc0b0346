cases:
  - name: a small pod gets a quarter of a GPU
    input: {pod: {labels: {size: small}}, containers: [{}, {}]}
    expect: {request: {gpus: 1, shares: {percent: [25, 0]}}}

  - name: other spellings are read as ever
    input: {namespace: {labels: {team: training}}, containers: [{limits: {nvidia.com/gpu: 4}}]}
    expect: {request: {gpus: 4, shares: {percent: [100]}}}

  - name: but most teams have a cap
    input: {containers: [{limits: {nvidia.com/gpu: 4}}]}
    expect: {refused: only the training team}
