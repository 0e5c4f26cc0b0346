kind: taints
cases:
  - name: the Node's taint is mirrored
    facts:
      - node: {taints: [{key: example.com/maintenance, effect: NoSchedule}]}
    expect: {taints: [{effect: NoSchedule, qos-level: reclaimed_cores}], reason: the Node has the taint}

  - name: its other taints are not
    facts:
      - node: {taints: [{key: nvidia.com/gpu, effect: NoSchedule}]}
    expect: {taints: []}
