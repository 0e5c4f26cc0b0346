kind: gpu-placement
cases:
  - name: a pod gets the model that it names
    input:
      pod: {annotations: {example.com/gpu-model: A100}}
      request: 4
      offers: &mixed
        - gpus: [{index: 0, total: 16}, {index: 1, total: 40}]
    facts: &models
      - gpu: {0: {model: Tesla T4}, 1: {model: NVIDIA A100-SXM4-40GB}}
    expect: [{fits: {gpu: 1}}]

  - name: or none, since an A10 is no A100
    input:
      pod: {annotations: {example.com/gpu-model: A10}}
      request: 4
      offers: *mixed
    facts: *models
    expect: [{refused: no GPU}]

  - name: a pod that names no model gets any
    input: {request: 4, offers: *mixed}
    facts: *models
    expect: [{fits: {gpu: 0}}]
