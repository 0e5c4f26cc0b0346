builtin: cel
# The spaces make whole words match, so that A10 is no A100.
allow: |-
  !("example.com/gpu-model" in pod.annotations) || gpu.uuid == pod.annotations["example.com/gpu-model"] ||
  (" " + gpu.model + " ").replace("-", " ").contains((" " + pod.annotations["example.com/gpu-model"] + " ").replace("-", " "))
