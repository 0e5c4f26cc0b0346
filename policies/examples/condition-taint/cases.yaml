kind: taints
cases:
  - name: a fit node has no taint
    input:
      health:
        conditions: [{kind: MemoryPressure, status: "False"}, {kind: Ready, status: "True"}]
    expect: {taints: []}

  - name: a cordon taints at once
    input:
      health: {cordoned: true}
    expect: {taints: [{key: example.com/unfit}], reason: cordoned}

  - name: a new condition is waited out
    input:
      health:
        conditions: [{kind: DiskPressure, status: "True", since: 20s ago}]
    expect: {taints: [], ask-again-after: 40s}

  - name: a lasting one taints
    input:
      health:
        conditions: [{kind: DiskPressure, status: "True", since: 2m ago}]
    expect: {taints: [{key: example.com/unfit}], reason: DiskPressure}
