cases:
  - name: a pod over its share is only warned, however full the GPU
    input:
      gpu: {total: 16000, used: 16000, tenants: [{share: 8000, used: 8000}, {share: 4000, used: 8000, over-for: 1h}]}
    expect: [allow, {warn: "it uses 8000 MiB of GPU 0, and its share is 4000 MiB"}]

  - name: with evict, those that are over may go once the GPU is nearly full
    settings: {evict: true}
    input:
      gpu:
        total: 16000
        used: 14400
        tenants: [{share: 8000, used: 9000, over-for: 1h}, {share: 2000, used: 5400, over-for: 1m}]
    expect:
      - evict: it uses 9000 MiB of GPU 0, and its share is 8000 MiB
      - evict: it uses 5400 MiB of GPU 0, and its share is 2000 MiB

  - name: none goes while the GPU has room
    settings: {evict: true}
    input:
      gpu: {total: 16000, used: 14399, tenants: [{share: 2000, used: 14399, over-for: 1h}]}
    expect: [{warn: "it uses 14399 MiB of GPU 0, and its share is 2000 MiB"}]

  - name: none goes within its grace
    settings: {evict: true}
    input:
      gpu: {total: 16000, used: 16000, tenants: [{share: 2000, used: 16000, over-for: 59s}]}
    expect: [{warn: "it uses 16000 MiB of GPU 0, and its share is 2000 MiB"}]

  - name: no tenant goes for a process that has no share
    settings: {evict: true, grace: 0s}
    input:
      gpu: {total: 16000, used: 16000, tenants: [{share: 2000, used: 2000}]}
    expect: [allow]
