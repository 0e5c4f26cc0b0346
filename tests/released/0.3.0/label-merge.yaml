cases:
  - name: a new CNR gets the Node's labels
    input:
      node: {labels: {pool: batch, zone: a}}
    expect: {set: {pool: batch, zone: a}, remove: []}

  - name: the Node wins a clash, and other writers' labels stay
    input:
      node: {labels: {pool: batch}}
      cnr-labels: {pool: web, agent: v2}
    expect: {set: {pool: batch}, remove: []}

  - name: nothing changes when nothing differs
    input:
      node: {labels: {pool: batch}}
      cnr-labels: {pool: batch}
      copied: [pool]
    expect: {set: {}, remove: []}

  - name: a label that is equal already is claimed, so that it can be pruned later
    input:
      node: {labels: {pool: batch}}
      cnr-labels: {pool: batch}
    expect: {set: {pool: batch}}

  - name: an empty label swapped for another is followed
    input:
      node: {labels: {b: ""}}
      cnr-labels: {a: ""}
      copied: [a]
    expect: {set: {b: ""}, remove: [a]}

  - name: without pruning a stale label stays
    settings: {prune: false}
    input:
      cnr-labels: {pool: batch}
      copied: [pool]
    expect: {remove: []}

  - name: exclude wins over include, and what is no longer copied is pruned
    settings: {include: "example.com/, pool", exclude: example.com/secret}
    input:
      node: {labels: {example.com/rack: r1, example.com/secret: s, pool: batch, zone: a}}
      cnr-labels: {zone: a}
      copied: [zone]
    expect: {set: {example.com/rack: r1, pool: batch}, remove: [zone]}
