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

  - name: from which no pod opts out
    input: {pod: {labels: {hami.io/webhook: ignore}}, containers: [{limits: {nvidia.com/gpu: 4}}]}
    expect: {refused: only the training team}

  - name: a pod's own limits count, whatever its label says
    input: {pod: {labels: {size: small}}, containers: [{limits: {nvidia.com/gpu: 2}}]}
    expect: {request: {gpus: 2, shares: {percent: [100]}}}

  - name: a rule's share goes to each container that has asked
    settings: {request: '{"percent": 25}'}
    input: {containers: [{limits: {nvidia.com/gpu: 1}}, {init: true, limits: {nvidia.com/gpu: 1}}]}
    expect: {request: {shares: {percent: [25, 25]}}}
