cases:
  - name: an ordinary lock lasts five minutes
    input:
      lock: {stamped: 6m ago}
    expect: {expire: older than 5m}

  - name: that of a high-priority owner half an hour
    input:
      lock: {stamped: 6m ago, owner: unbound, owner-pod: {priority: 1000}}
    expect: {hold: 24m}
