kind: taints
cases:
  - name: too little reclaimed CPU is tainted
    facts:
      - cnr: {status: {resources: {allocatable: {resource.katalyst.kubewharf.io/reclaimed_millicpu: 1500}}}}
    expect: {taints: [{effect: NoSchedule}], reason: less than 2000m}

  - name: enough is not
    facts:
      - cnr: {status: {resources: {allocatable: {resource.katalyst.kubewharf.io/reclaimed_millicpu: 2k}}}}
    expect: {taints: []}

  - name: nor is a CNR whose agent has not reported
    expect: {taints: []}
