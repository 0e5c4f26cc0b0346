cases:
  - name: ready agents need no taint
    input:
      health:
        agents: [{name: katalyst-agent, state: ready}]
    expect: {taints: []}

  - name: an agent within its grace is looked at again when that ends
    input:
      health:
        agents: [{name: katalyst-agent, state: not-ready, since: 4m ago, grace: 10m}]
    expect: {taints: [], ask-again-after: 6m}

  - name: one agent past its grace taints the node
    input:
      health:
        agents:
          - {name: katalyst-agent, state: not-ready, since: 1m ago, grace: 10m}
          - {name: metrics, state: not-found, since: 11m ago, grace: 10m}
    expect:
      taints: [{key: node.kubernetes.io/unschedulable, effect: NoSchedule, qos-level: reclaimed_cores}]
      evict-reclaimed-pods: false
      reason: metrics is not found

  - name: the taint stays while an agent is down, whatever the clock says
    input:
      health:
        agents: [{name: katalyst-agent, state: not-ready, since: now, grace: 10m}]
      current: [{key: node.kubernetes.io/unschedulable}]
    expect:
      taints: [{key: node.kubernetes.io/unschedulable}]

  - name: the taint goes when all agents are ready
    input:
      health:
        agents: [{name: katalyst-agent, state: ready, since: now}]
      current: [{key: node.kubernetes.io/unschedulable}]
    expect: {taints: []}

  - name: eviction is a setting
    settings: {evict: true}
    input:
      health:
        agents: [{name: katalyst-agent, state: not-ready, since: 11m ago, grace: 10m}]
    expect: {evict-reclaimed-pods: true}
