cases:
  - name: a cordoned node is tainted
    input:
      health: {cordoned: true}
    expect: {taints: [{key: node.kubernetes.io/unschedulable}], reason: cordoned}

  - name: an agent within its grace is not yet down
    input:
      health:
        agents: [{state: not-ready, since: 4m ago, grace: 10m}]
    expect: {taints: [], ask-again-after: 6m}
