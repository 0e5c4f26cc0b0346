cases:
  - name: the pod assumed first comes first, and one with no assume time last
    input:
      request: 4
      candidates:
        - {next-request: 4}
        - {next-request: 4, assume-time: 1s ago}
        - {next-request: 4, assume-time: 2s ago}
    expect: [2, 1, 0]

  - name: a pod whose next container asks for another amount is not eligible
    input:
      request: 4
      candidates:
        - {next-request: 2, holds-node-lock: true}
        - {next-request: 4}
    expect: [1]

  - name: a partly served pod comes before the lock's holder, and that before older pods
    input:
      request: 1
      candidates:
        - {next-request: 1, assume-time: 9s ago}
        - {next-request: 1, assume-time: 2s ago, holds-node-lock: true}
        - {next-request: 1, assume-time: 1s ago, partly-served: true}
    expect: [2, 1, 0]

  - name: ties go to the creation time, then the UID
    input:
      request: 1
      candidates:
        - {next-request: 1, assume-time: now, pod: {uid: b, created: 1m ago}}
        - {next-request: 1, assume-time: now, pod: {uid: a, created: 1m ago}}
        - {next-request: 1, assume-time: now, pod: {uid: c, created: 2m ago}}
    expect: [2, 1, 0]

  - name: with no candidates nothing is eligible
    input: {request: 1}
    expect: []
