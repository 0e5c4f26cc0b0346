kind: lock-expiry
cases:
  - name: an ordinary owner keeps the lock for five minutes
    input:
      lock: {stamped: 6m ago, owner: waiting, owner-pod: {priority: 0}}
    expect: {expire: older than 300 s}

  - name: a high-priority owner keeps it for half an hour
    input:
      lock: {stamped: 6m ago, owner: waiting, owner-pod: {priority: 1000}}
    expect: {hold: 24m}

  - name: but not once it is done
    input:
      lock: {stamped: 1s ago, owner: done, owner-pod: {priority: 1000}}
    expect: {expire: done}

  - name: the priority is a whole number
    settings: {priority: high}
    error: whole number
