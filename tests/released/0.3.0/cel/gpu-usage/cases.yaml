cases:
  - name: a little more is allowed, and twice the share for long is not
    input:
      gpu:
        tenants:
          - {share: 1000, used: 1200, over-for: 1h}
          - {share: 1000, used: 3000, over-for: 1m}
          - {share: 1000, used: 3000, over-for: 5m}
    expect:
      - allow
      - warn: it uses 3000 MiB of GPU 0, and its share is 1000 MiB
      - evict: it uses 3000 MiB of GPU 0, and its share is 1000 MiB
