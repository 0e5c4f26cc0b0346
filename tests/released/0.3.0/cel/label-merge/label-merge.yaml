builtin: cel
# Each setting is an expression in CEL. One that is left out does what the built-in label-merge does.
# They see node, cnr, cnr_labels, copied and now.

# Whether to copy the Node's label with this key and value.
copy: |-
  !key.startsWith("private.example.com/")
# More labels. An entry that reads a missing key is left out.
add: |-
  {"rack": labelValue(node.annotations["example.com/rack"])}
