cases:
  - name: a fresh lock is held for the rest of its ttl
    input:
      lock: {stamped: 100s ago}
    expect: {hold: 200s}

  - name: an old lock expires
    input:
      lock: {stamped: 301s ago}
    expect: {expire: older than 5m}

  - name: the ttl is a setting
    settings: {ttl: 30s}
    input:
      lock: {stamped: 31s ago, owner: unbound}
    expect: {expire: older than 30s}

  - name: a lock whose owner is done expires at once
    input:
      lock: {stamped: 1s ago, owner: done}
    expect: {expire: owner is done}

  - name: an owner that waits for its devices keeps the lock past the ttl
    input:
      lock: {stamped: 303s ago, owner: waiting}
    expect: {hold: 54m 57s}

  - name: but not past max-wait
    input:
      lock: {stamped: 61m ago, owner: waiting}
    expect: {expire: older than 1h}

  - name: nor past the ttl if that owner is being deleted
    input:
      lock: {key: hami.io/mutex.lock, stamped: 6m ago, owner: waiting, owner-pod: {extra: {terminating: "true"}}}
    expect: {expire: older than 5m}

  - name: except on the lock of reeve's own binds
    input:
      lock: {key: reeve.dev/gpu-lock, stamped: 6m ago, owner: waiting, owner-pod: {extra: {terminating: "true"}}}
    expect: {hold: 54m}

  - name: an unreadable value ages from when it was written
    input:
      lock: {value: soon, standing-since: 1m ago}
    expect: {hold: 4m}

  - name: so does a stamp from tomorrow
    input:
      lock: {stamped: in 1day, standing-since: 6m ago}
    expect: {expire: older than 5m}

  - name: a ttl needs its unit
    settings: {ttl: 300}
    error: must be a duration
