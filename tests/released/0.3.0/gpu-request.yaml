kind: gpu-request
cases:
  - name: NVIDIA's limit is whole GPUs
    input: {containers: [{limits: {nvidia.com/gpu: 2, cpu: 4}}]}
    expect: {request: {gpus: 2, shares: {percent: [100]}, replaces: [nvidia.com/gpu], warnings: []}}

  - name: and 0 of them is no request
    input: {containers: [{limits: {nvidia.com/gpu: 0}}]}
    expect: not-mine

  - name: half of one cannot be written that way
    input: {containers: [{limits: {nvidia.com/gpu: 500m}}]}
    expect: {refused: no whole number}

  - name: an init container may use the same GPUs
    input: {containers: [{limits: {nvidia.com/gpu: 1}}, {init: true, limits: {nvidia.com/gpu: 1}}]}
    expect: {request: {gpus: 1, shares: {percent: [100, 100]}}}

  - name: but not another number of them
    input: {containers: [{limits: {nvidia.com/gpu: 2}}, {init: true, limits: {nvidia.com/gpu: 1}}]}
    expect: {refused: two numbers of GPUs}

  - name: two containers cannot have GPUs of their own
    input: {containers: [{name: a, limits: {nvidia.com/gpu: 1}}, {name: b, limits: {nvidia.com/gpu: 1}}]}
    expect: {refused: containers a and b}

  - name: MIG is not served
    input: {containers: [{limits: {nvidia.com/mig-1g.5gb: 1}}]}
    expect: {refused: MIG}

  - name: a misspelt resource is refused, and not left pending
    input: {containers: [{limits: {reeve.dev/gpu-percentage: 50}}]}
    expect: {refused: reeve.dev/gpu-percentage is unknown}

  - name: HAMi's memory is of each GPU, and wins over its percent
    input: {containers: [{limits: {nvidia.com/gpu: 2, nvidia.com/gpumem: 3k, nvidia.com/gpumem-percentage: 10}}]}
    expect: {request: {gpus: 2, shares: {mebibytes: [3000]}}}

  - name: a share of compute gets a warning
    input: {containers: [{limits: {nvidia.com/gpumem-percentage: 50, nvidia.com/gpucores: 30}}]}
    expect:
      request:
        gpus: 1
        shares: {percent: [50]}
        warnings: ["nvidia.com/gpucores is dropped: reeve limits a GPU's memory, not its compute"]

  - name: all of the compute is a GPU that nobody shares
    input: {containers: [{limits: {nvidia.com/gpumem: 1024, nvidia.com/gpucores: 100}}]}
    expect: {request: {shares: {percent: [100]}, warnings: []}}

  - name: a pod can opt out, as with HAMi
    input: {pod: {labels: {hami.io/webhook: ignore}}, containers: [{limits: {nvidia.com/gpu: 1}}]}
    expect: not-mine

  - name: KAI's fraction goes to the first container
    input: {pod: {annotations: {gpu-fraction: "0.07"}}, containers: [{}, {}]}
    expect: {request: {gpus: 1, shares: {percent: [7, 0]}, warnings: []}}

  - name: or to the container that is named
    input: {pod: {annotations: {gpu-memory: "2000", gpu-fraction-num-devices: "2", gpu-fraction-container-name: b}}, containers: [{name: a}, {name: b, init: true}]}
    expect: {request: {gpus: 2, shares: {mebibytes: [0, 2000]}}}

  - name: a fraction is rounded up
    input: {pod: {annotations: {gpu-fraction: "0.333"}}, containers: [{}]}
    expect: {request: {shares: {percent: [34]}, warnings: [gpu-fraction 0.333 is rounded up to 34%]}}

  - name: and is at most 1
    input: {pod: {annotations: {gpu-fraction: "1.5"}}, containers: [{}]}
    expect: {refused: at most 1}

  - name: and a number
    input: {pod: {annotations: {gpu-fraction: half}}, containers: [{}]}
    expect: {refused: not "half"}

  - name: a translated pod gets the same request
    input: {pod: {annotations: {gpu-memory: "3000"}}, containers: [{limits: {aliyun.com/gpu-mem: 3}}]}
    expect: {request: {shares: {mebibytes: [3000]}}}

  - name: two spellings must agree
    input: {pod: {annotations: {gpu-fraction: "0.5"}}, containers: [{limits: {reeve.dev/gpu-percent: 25}}]}
    expect: {refused: disagree}

  - name: reeve's memory may have a suffix
    input: {containers: [{limits: {aliyun.com/gpu-mem: 4Gi}}]}
    expect: {request: {gpus: 1, shares: {mebibytes: [4096]}}}

  - name: and its count may stand among the limits
    input: {containers: [{limits: {aliyun.com/gpu-mem: 8, aliyun.com/gpu-count: 2}}]}
    expect: {request: {gpus: 2, shares: {mebibytes: [4096]}}}

  - name: containers share in reeve's spelling
    input: {pod: {labels: {aliyun.com/gpu-count: "2"}}, containers: [{limits: {reeve.dev/gpu-percent: 60}}, {limits: {reeve.dev/gpu-percent: 40}}]}
    expect: {request: {gpus: 2, shares: {percent: [30, 20]}}}

  - name: a percent above 100 needs the count
    input: {containers: [{limits: {reeve.dev/gpu-percent: 400}}]}
    expect: {refused: over 100%}

  - name: once a pod is translated, its limit wins over KAI's annotation
    input:
      pod: {annotations: {gpu-fraction: "0.75", reeve.dev/gpu-request: "{}"}}
      containers: [{limits: {reeve.dev/gpu-percent: 50}}]
    expect: {request: {shares: {percent: [50]}}}
