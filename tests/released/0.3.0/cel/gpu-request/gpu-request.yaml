builtin: cel
# Each setting is an expression in CEL. One that is left out does what the built-in gpu-request does.
# They see pod, containers, namespaceObject, now, and asked, which has the request's gpus, percent and mebibytes.

# A spelling of your own. With null, NVIDIA's, HAMi's, KAI's and reeve's are read.
request: |-
  asked.gpus == 0 && pod.labels[?"size"].orValue("") == "small" ? {"percent": 25} : null
# Whether a pod that asks for a GPU is created, and if not, why.
allow: |-
  asked.gpus <= 2 || namespaceObject.labels[?"team"].orValue("") == "training"
reason: |-
  "only the training team may ask for more than 2 GPUs"
