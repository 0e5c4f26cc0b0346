cases:
  - name: the annotation becomes a label beside the Node's own
    input:
      node: {labels: {pool: batch}, annotations: {example.com/rack: row 7}}
    expect: {set: {pool: batch, rack: row-7}}

  - name: a private label is not copied, and no annotation gives no label
    input:
      node: {labels: {private.example.com/cost: high}}
    expect: {set: {}}
