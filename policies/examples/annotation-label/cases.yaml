kind: label-merge
cases:
  - name: the annotation becomes a label beside the Node's own
    input:
      node: {labels: {pool: batch}, annotations: {example.com/rack: r7}}
    expect: {set: {pool: batch, rack: r7}}

  - name: the label goes when the annotation does
    input:
      cnr-labels: {rack: r7}
      copied: [rack]
    expect: {remove: [rack]}

  - name: a value that is no label is made one
    input:
      node: {annotations: {example.com/rack: row 7}}
    expect: {set: {rack: row-7}}
