kind: label-merge
cases:
  - name: 64 cores are large
    input:
      node: {labels: {pool: batch}}
    facts:
      - node: {capacity: {cpu: 64, memory: 256Gi}}
    expect: {set: {pool: batch, example.com/size: large}}

  - name: fewer are small
    facts:
      - node: {capacity: {cpu: 63500m}}
    expect: {set: {example.com/size: small}}

  - name: a Node with no capacity has no size
    input:
      cnr-labels: {example.com/size: small}
      copied: [example.com/size]
    expect: {set: {}, remove: [example.com/size]}
