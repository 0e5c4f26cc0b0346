# Made from deploy/chart by `make generate`.
---
# Source: reeve/crds/policies.yaml
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: policies.reeve.dev
spec:
  group: reeve.dev
  names:
    kind: Policy
    plural: policies
    shortNames:
    - rpol
    singular: policy
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Reason
      type: string
    - jsonPath: .status.current.name
      name: Policy
      type: string
    - jsonPath: .status.current.revision
      name: Revision
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Message
      priority: 1
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: >-
          Chooses the component and the settings for the kind of decision that it is
          named after.
        properties:
          spec:
            default: {}
            properties:
              rollout:
                description: |-
                  How a new revision goes in force: `maxChanged` and `maxFailed`, each a count of nodes or a percent, and
                  `steps`, each with a `selector` or a `percent`, and perhaps a `wait`.
                type: object
                x-kubernetes-preserve-unknown-fields: true
              settings:
                description: The policy's settings, each a string, a number, a boolean, or a list of maps.
                type: object
                x-kubernetes-preserve-unknown-fields: true
              source:
                anyOf:
                - required:
                  - builtin
                - required:
                  - configMap
                - required:
                  - oci
                description: "Where the component comes from. Left out, it is `builtin: {}`, the policy that comes with reeve."
                maxProperties: 1
                properties:
                  builtin:
                    properties:
                      name:
                        description: "`cel`, whose settings are expressions. Left out, it is the kind's own."
                        type: string
                    type: object
                  configMap:
                    properties:
                      key:
                        default: policy.wasm
                        description: >-
                          The entry of `binaryData` that holds the component. If it ends in `.gz`, it is
                          unpacked with gzip.
                        type: string
                      name:
                        description: A ConfigMap in the controller's namespace. A change to its content is followed.
                        type: string
                    required:
                    - name
                    type: object
                  oci:
                    description: A component in a registry. A tag is resolved once for each change of the spec.
                    properties:
                      caBundle:
                        description: Certificates in PEM to trust beside the system's.
                        maxLength: 65536
                        type: string
                      plainHttp:
                        description: Use no TLS.
                        type: boolean
                      pullSecret:
                        description: A Secret of type `kubernetes.io/dockerconfigjson` in the controller's namespace.
                        type: string
                      reference:
                        description: "`REGISTRY/REPOSITORY:TAG` or `REGISTRY/REPOSITORY@sha256:DIGEST`."
                        type: string
                    required:
                    - reference
                    type: object
                type: object
              suspend:
                default: false
                description: Make no decisions of this kind.
                type: boolean
            type: object
            x-kubernetes-map-type: atomic
          status:
            default: {}
            properties:
              conditions:
                description: >-
                  Accepted, once the spec has loaded; Ready, while the leader runs it; Used is
                  false while nothing asks it.
                items:
                  properties:
                    lastTransitionTime:
                      format: date-time
                      type: string
                    message:
                      type: string
                    observedGeneration:
                      format: int64
                      type: integer
                    reason:
                      type: string
                    status:
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      type: string
                  required:
                  - status
                  - type
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              current:
                description: The revision that every host runs, but on the nodes of a rollout.
                type: object
                x-kubernetes-preserve-unknown-fields: true
              history:
                description: The last ten revisions, oldest first.
                items:
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                type: array
              observedGeneration:
                default: 0
                format: int64
                type: integer
              previous:
                description: The revision that a rollback returns to.
                type: object
                x-kubernetes-preserve-unknown-fields: true
              request:
                description: The last `reeve policy promote` or `rollback`, and the leader's answer.
                type: object
                x-kubernetes-preserve-unknown-fields: true
              rolledBackGeneration:
                description: While this is the spec's generation, the spec is set aside by a rollback.
                format: int64
                type: integer
              rollout:
                description: >-
                  The spec's revision while it is not in force everywhere, and how far it has
                  come.
                type: object
                x-kubernetes-preserve-unknown-fields: true
              specDigest:
                description: Of the spec that was observed, leaving out `suspend`.
                type: string
            type: object
        type: object
        x-kubernetes-validations:
        - message: >-
            a Policy is named one of lock-expiry, pod-order, taints, label-merge,
            gpu-placement, gpu-preemption, gpu-usage, gpu-request
          rule: >-
            self.metadata.name in ["lock-expiry", "pod-order", "taints", "label-merge",
            "gpu-placement", "gpu-preemption", "gpu-usage", "gpu-request"]
    served: true
    storage: true
    subresources:
      status: {}

---
# Source: reeve/templates/quota.yaml
# GKE admits a pod of these classes only in a namespace that has such a quota.
apiVersion: v1
kind: ResourceQuota
metadata:
  name: reeve-critical-pods
  namespace: "reeve-system"
  labels:
    app.kubernetes.io/name: reeve
    app.kubernetes.io/component: quota
spec:
  hard: {pods: 1G}
  scopeSelector:
    matchExpressions:
      - {scopeName: PriorityClass, operator: In, values: ["system-node-critical","system-cluster-critical"]}

---
# Source: reeve/templates/controller.yaml
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: reeve-controller
  namespace: "reeve-system"
  labels:
    app.kubernetes.io/name: reeve
    app.kubernetes.io/component: controller
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: reeve
      app.kubernetes.io/component: controller

---
# Source: reeve/templates/agent-rbac.yaml
apiVersion: v1
kind: ServiceAccount
metadata:
  name: reeve-agent
  namespace: "reeve-system"
  labels:
    app.kubernetes.io/name: reeve
    app.kubernetes.io/component: agent
---
# Source: reeve/templates/certificates.yaml
apiVersion: v1
kind: ServiceAccount
metadata:
  name: reeve-renewal
  namespace: "reeve-system"
  labels:
    app.kubernetes.io/name: reeve
    app.kubernetes.io/component: renewal
---
# Source: reeve/templates/controller-rbac.yaml
apiVersion: v1
kind: ServiceAccount
metadata:
  name: reeve-controller
  namespace: "reeve-system"
  labels:
    app.kubernetes.io/name: reeve
    app.kubernetes.io/component: controller
---
# Source: reeve/templates/agent-rbac.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: reeve-agent
  labels:
    app.kubernetes.io/name: reeve
    app.kubernetes.io/component: agent
rules:
  - {apiGroups: [""], resources: [nodes], verbs: [get, list, watch]}
  - {apiGroups: [""], resources: [nodes/status], verbs: [patch]}
  - {apiGroups: [""], resources: [pods], verbs: [get, list, patch]}
  - {apiGroups: [reeve.dev], resources: [policies], verbs: [list, watch]}
---
# Source: reeve/templates/controller-rbac.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: reeve-controller
  labels:
    app.kubernetes.io/name: reeve
    app.kubernetes.io/component: controller
rules:
  - {apiGroups: [""], resources: [nodes], verbs: [get, list, watch]}
  - {apiGroups: [reeve.dev], resources: [policies], verbs: [get, list, watch]}
  - {apiGroups: [node.katalyst.kubewharf.io], resources: [customnoderesources], verbs: [get, list, watch]}
  - {apiGroups: [""], resources: [pods], verbs: [list, watch]}
  - {apiGroups: [policy], resources: [poddisruptionbudgets], verbs: [list, watch]}
  - {apiGroups: [""], resources: [resourcequotas], verbs: [list, watch]}
  - {apiGroups: [""], resources: [pods], verbs: [get]}
  - {apiGroups: [""], resources: [events], verbs: [create]}
  - {apiGroups: [reeve.dev], resources: [policies/status], verbs: [update]}
  # The leader creates a deleted Policy again, to roll the built-in out.
  - {apiGroups: [reeve.dev], resources: [policies], verbs: [create]}
  - {apiGroups: [node.katalyst.kubewharf.io], resources: [customnoderesources], verbs: [patch]}
  - {apiGroups: [node.katalyst.kubewharf.io], resources: [customnoderesources], verbs: [create, delete]}
  # Some clusters ask for this before a CNR may name its Node as a blocking owner.
  - {apiGroups: [""], resources: [nodes/finalizers], verbs: [update]}
  - {apiGroups: [""], resources: [pods/eviction], verbs: [create]}
  - {apiGroups: [""], resources: [nodes], verbs: [patch]}
  - {apiGroups: [""], resources: [pods], verbs: [patch]}
  - {apiGroups: [""], resources: [pods/binding], verbs: [create]}
---
# Source: reeve/templates/agent-rbac.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "reeve-agent"}
subjects: [{kind: ServiceAccount, name: reeve-agent, namespace: "reeve-system"}]
metadata:
  name: reeve-agent
  labels:
    app.kubernetes.io/name: reeve
    app.kubernetes.io/component: agent
---
# Source: reeve/templates/controller-rbac.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "reeve-controller"}
subjects: [{kind: ServiceAccount, name: reeve-controller, namespace: "reeve-system"}]
metadata:
  name: reeve-controller
  labels:
    app.kubernetes.io/name: reeve
    app.kubernetes.io/component: controller
---
# Source: reeve/templates/agent-rbac.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: reeve-agent
  namespace: "reeve-system"
  labels:
    app.kubernetes.io/name: reeve
    app.kubernetes.io/component: agent
rules:
  - {apiGroups: [""], resources: [configmaps], verbs: [get]}
---
# Source: reeve/templates/certificates.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: reeve-renewal
  namespace: "reeve-system"
  labels:
    app.kubernetes.io/name: reeve
    app.kubernetes.io/component: renewal
rules:
  - {apiGroups: [""], resources: [secrets], verbs: [get, patch], resourceNames: [reeve-extender-tls]}
---
# Source: reeve/templates/controller-rbac.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: reeve-controller
  namespace: "reeve-system"
  labels:
    app.kubernetes.io/name: reeve
    app.kubernetes.io/component: controller
rules:
  - {apiGroups: [""], resources: [configmaps], verbs: [get]}
  - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [create]}
  - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [get, update], resourceNames: [reeve]}
  - {apiGroups: [""], resources: [configmaps], verbs: [list, watch, create, patch, delete]}
---
# Source: reeve/templates/agent-rbac.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: "reeve-agent"}
subjects: [{kind: ServiceAccount, name: reeve-agent, namespace: "reeve-system"}]
metadata:
  name: reeve-agent
  namespace: "reeve-system"
  labels:
    app.kubernetes.io/name: reeve
    app.kubernetes.io/component: agent
---
# Source: reeve/templates/certificates.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: "reeve-renewal"}
subjects: [{kind: ServiceAccount, name: reeve-renewal, namespace: "reeve-system"}]
metadata:
  name: reeve-renewal
  namespace: "reeve-system"
  labels:
    app.kubernetes.io/name: reeve
    app.kubernetes.io/component: renewal
---
# Source: reeve/templates/controller-rbac.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: "reeve-controller"}
subjects: [{kind: ServiceAccount, name: reeve-controller, namespace: "reeve-system"}]
metadata:
  name: reeve-controller
  namespace: "reeve-system"
  labels:
    app.kubernetes.io/name: reeve
    app.kubernetes.io/component: controller
---
# Source: reeve/templates/extender.yaml
apiVersion: v1
kind: Service
metadata:
  name: reeve-extender
  namespace: "reeve-system"
  labels:
    app.kubernetes.io/name: reeve
    app.kubernetes.io/component: extender
spec:
  # A replica counts only its own binds that are under way, so one scheduler should call one replica.
  sessionAffinity: ClientIP
  selector:
    app.kubernetes.io/name: reeve
    app.kubernetes.io/component: controller
  ports:
    - {name: extender, port: 39999, targetPort: extender}

---
# Source: reeve/templates/metrics.yaml
apiVersion: v1
kind: Service
metadata:
  name: reeve-metrics
  namespace: "reeve-system"
  labels:
    app.kubernetes.io/name: reeve
    app.kubernetes.io/component: metrics
spec:
  clusterIP: None
  # The controllers and the agents, which both have a port of this name.
  selector:
    app.kubernetes.io/name: reeve
  ports:
    - {name: metrics, port: 9316, targetPort: metrics}

---
# Source: reeve/templates/agent.yaml
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: reeve-agent
  namespace: "reeve-system"
  labels:
    app.kubernetes.io/name: reeve
    app.kubernetes.io/component: agent
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: reeve
      app.kubernetes.io/component: agent
  template:
    metadata:
      labels:
        app.kubernetes.io/name: reeve
        app.kubernetes.io/component: agent
    spec:
      serviceAccountName: reeve-agent
      enableServiceLinks: false
      nodeSelector: {"gpushare":"true"}
      priorityClassName: "system-node-critical"
      tolerations: [{"effect":"NoSchedule","key":"nvidia.com/gpu","operator":"Exists"},{"effect":"NoSchedule","key":"sku","value":"gpu"}]
      containers:
        - name: agent
          image: "reeve:0.3.0"
          imagePullPolicy: IfNotPresent
          args:
            - agent
            - --listen=:9316
            - --log-level=info
            - --log-format=text
            - --memory-unit=GiB
            - --health-check=true
          env:
            - {name: NODE_NAME, valueFrom: {fieldRef: {fieldPath: spec.nodeName}}}
            - {name: NODE_IP, valueFrom: {fieldRef: {fieldPath: status.hostIP}}}
            - {name: NVIDIA_VISIBLE_DEVICES, value: all}
            - {name: NVIDIA_DRIVER_CAPABILITIES, value: utility}
          ports:
            - {name: metrics, containerPort: 9316}
          startupProbe: {httpGet: {path: /healthz, port: metrics}, periodSeconds: 2, timeoutSeconds: 2, failureThreshold: 150}
          livenessProbe: {httpGet: {path: /healthz, port: metrics}, timeoutSeconds: 5}
          readinessProbe: {httpGet: {path: /readyz, port: metrics}, periodSeconds: 2, timeoutSeconds: 5}
          securityContext: {"allowPrivilegeEscalation":false,"capabilities":{"drop":["ALL"]},"readOnlyRootFilesystem":true,"runAsNonRoot":false,"runAsUser":0,"seccompProfile":{"type":"RuntimeDefault"}}
          resources: {"limits":{"memory":"1Gi"},"requests":{"cpu":"20m","memory":"64Mi"}}
          volumeMounts:
            - {name: device-plugins, mountPath: /var/lib/kubelet/device-plugins}
      volumes:
        - name: device-plugins
          hostPath: {path: "/var/lib/kubelet/device-plugins", type: Directory}

---
# Source: reeve/templates/controller.yaml
apiVersion: apps/v1
kind: Deployment
metadata:
  name: reeve-controller
  namespace: "reeve-system"
  labels:
    app.kubernetes.io/name: reeve
    app.kubernetes.io/component: controller
spec:
  replicas: 2
  strategy: {"rollingUpdate":{"maxSurge":1,"maxUnavailable":0},"type":"RollingUpdate"}
  selector:
    matchLabels:
      app.kubernetes.io/name: reeve
      app.kubernetes.io/component: controller
  template:
    metadata:
      labels:
        app.kubernetes.io/name: reeve
        app.kubernetes.io/component: controller
    spec:
      serviceAccountName: reeve-controller
      enableServiceLinks: false
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: reeve
              app.kubernetes.io/component: controller
      containers:
        - name: controller
          image: "reeve:0.3.0"
          imagePullPolicy: IfNotPresent
          args:
            - controller
            - --log-level=info
            - --log-format=text
            - --cnr-lifecycle-enabled=true
            - --extender-listen=:39999
            - --extender-tls-cert=/etc/reeve/tls/tls.crt
            - --extender-tls-key=/etc/reeve/tls/tls.key
            - --extender-client-ca=/etc/reeve/tls/ca.crt
            - --gpu-preempt-qps=1
          env:
            - {name: REEVE_CNR_FILTER, value: "false"}
          ports:
            - {name: metrics, containerPort: 9316}
            - {name: extender, containerPort: 39999}
          startupProbe: {httpGet: {path: /healthz, port: metrics}, periodSeconds: 2, timeoutSeconds: 2, failureThreshold: 150}
          livenessProbe: {httpGet: {path: /healthz, port: metrics}, timeoutSeconds: 5}
          readinessProbe: {httpGet: {path: /readyz, port: metrics}, periodSeconds: 2, timeoutSeconds: 5}
          securityContext: {"allowPrivilegeEscalation":false,"capabilities":{"drop":["ALL"]},"readOnlyRootFilesystem":true,"runAsNonRoot":true,"runAsUser":65532,"seccompProfile":{"type":"RuntimeDefault"}}
          resources: {"limits":{"memory":"1Gi"},"requests":{"cpu":"100m","memory":"128Mi"}}
          volumeMounts:
            - {name: tls, mountPath: /etc/reeve/tls, readOnly: true}
      volumes:
        - name: tls
          secret:
            secretName: "reeve-extender-tls"
            items: [{key: ca.crt, path: ca.crt}, {key: tls.crt, path: tls.crt}, {key: tls.key, path: tls.key}]
---
# Source: reeve/templates/certificates.yaml
apiVersion: batch/v1
kind: CronJob
metadata:
  name: reeve-renewal
  namespace: "reeve-system"
  labels:
    app.kubernetes.io/name: reeve
    app.kubernetes.io/component: renewal
spec:
  schedule: "@daily"
  concurrencyPolicy: Replace
  successfulJobsHistoryLimit: 1
  jobTemplate:
    spec:
      template:
        metadata:
          labels:
            app.kubernetes.io/name: reeve
            app.kubernetes.io/component: renewal
        spec:
          restartPolicy: OnFailure
          serviceAccountName: reeve-renewal
          enableServiceLinks: false
          containers:
            - name: certificates
              image: "reeve:0.3.0"
              imagePullPolicy: IfNotPresent
              args: ["certificates","reeve-extender-tls","reeve-extender.reeve-system.svc","--renew"]
              env:
                - {name: REEVE_CERTIFICATE_LIFETIME, value: "8760h"}
              securityContext: {"allowPrivilegeEscalation":false,"capabilities":{"drop":["ALL"]},"readOnlyRootFilesystem":true,"runAsNonRoot":true,"runAsUser":65532,"seccompProfile":{"type":"RuntimeDefault"}}
              resources: {"limits":{"memory":"1Gi"},"requests":{"cpu":"100m","memory":"128Mi"}}

---
# Source: reeve/templates/flow-schema.yaml
# Otherwise a renewal waits behind reeve's own writes when the API server is busy, and the leader stops.
apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: FlowSchema
metadata:
  name: reeve-leader-election
  labels:
    app.kubernetes.io/name: reeve
    app.kubernetes.io/component: controller
spec:
  priorityLevelConfiguration: {name: leader-election}
  matchingPrecedence: 200
  distinguisherMethod: {type: ByUser}
  rules:
    - subjects:
        - {kind: ServiceAccount, serviceAccount: {name: reeve-controller, namespace: "reeve-system"}}
        - {kind: ServiceAccount, serviceAccount: {name: reeve-scheduler, namespace: "reeve-system"}}
      resourceRules:
        - apiGroups: [coordination.k8s.io]
          resources: [leases]
          verbs: [get, create, update]
          namespaces: ["reeve-system"]

---
# Source: reeve/templates/agent-rbac.yaml
# A pod's token names the node that the pod runs on.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: reeve-agent
  labels:
    app.kubernetes.io/name: reeve
    app.kubernetes.io/component: agent
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - {apiGroups: [""], apiVersions: [v1], operations: [UPDATE], resources: [nodes, nodes/status, pods]}
  matchConditions:
    - name: is-reeve
      expression: request.userInfo.username == 'system:serviceaccount:reeve-system:reeve-agent'
  variables:
    - name: isPod
      expression: request.resource.resource == 'pods'
    - name: node
      expression: "variables.isPod ? dyn(oldObject).spec.?nodeName.orValue('') : oldObject.metadata.name"
  validations:
    - expression: "variables.node in request.userInfo.?extra[?'authentication.kubernetes.io/node-name'].orValue([])"
      message: "an agent may write only to its own Node and to that node's pods"
      reason: Forbidden
    - expression: >-
        object.spec == oldObject.spec && object.metadata.?labels == oldObject.metadata.?labels &&
        object.metadata.?finalizers == oldObject.metadata.?finalizers &&
        object.metadata.?ownerReferences == oldObject.metadata.?ownerReferences
      message: reeve may change only annotations and status
      reason: Forbidden
---
# Source: reeve/templates/controller-rbac.yaml
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: reeve-controller
  labels:
    app.kubernetes.io/name: reeve
    app.kubernetes.io/component: controller
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - {apiGroups: [""], apiVersions: [v1], operations: [UPDATE], resources: [nodes, nodes/status, pods]}
  matchConditions:
    - name: is-reeve
      expression: request.userInfo.username == 'system:serviceaccount:reeve-system:reeve-controller'
  variables:
    - name: isPod
      expression: request.resource.resource == 'pods'
    - name: node
      expression: "variables.isPod ? dyn(oldObject).spec.?nodeName.orValue('') : oldObject.metadata.name"
  validations:
    - expression: "!variables.isPod || variables.node == ''"
      message: "the controller may write only to pods that are not bound"
      reason: Forbidden
    - expression: >-
        object.spec == oldObject.spec && object.metadata.?labels == oldObject.metadata.?labels &&
        object.metadata.?finalizers == oldObject.metadata.?finalizers &&
        object.metadata.?ownerReferences == oldObject.metadata.?ownerReferences
      message: reeve may change only annotations and status
      reason: Forbidden
---
# Source: reeve/templates/agent-rbac.yaml
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: reeve-agent
  labels:
    app.kubernetes.io/name: reeve
    app.kubernetes.io/component: agent
spec:
  policyName: reeve-agent
  validationActions: [Deny]

---
# Source: reeve/templates/controller-rbac.yaml
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: reeve-controller
  labels:
    app.kubernetes.io/name: reeve
    app.kubernetes.io/component: controller
spec:
  policyName: reeve-controller
  validationActions: [Deny]
---
# Source: reeve/templates/certificates.yaml
# A Job makes the certificates, so that the rendered chart is the same each time and holds no key.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: reeve-certificates
  namespace: "reeve-system"
  labels:
    app.kubernetes.io/name: reeve
    app.kubernetes.io/component: certificates
  annotations: {"helm.sh/hook":"pre-install,pre-upgrade","helm.sh/hook-delete-policy":"before-hook-creation,hook-succeeded"}
---
# Source: reeve/templates/certificates.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: reeve-certificates
  namespace: "reeve-system"
  labels:
    app.kubernetes.io/name: reeve
    app.kubernetes.io/component: certificates
  annotations: {"helm.sh/hook":"pre-install,pre-upgrade","helm.sh/hook-delete-policy":"before-hook-creation,hook-succeeded"}
rules:
  - {apiGroups: [""], resources: [secrets], verbs: [create]}
---
# Source: reeve/templates/certificates.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: "reeve-certificates"}
subjects: [{kind: ServiceAccount, name: reeve-certificates, namespace: "reeve-system"}]
metadata:
  name: reeve-certificates
  namespace: "reeve-system"
  labels:
    app.kubernetes.io/name: reeve
    app.kubernetes.io/component: certificates
  annotations: {"helm.sh/hook":"pre-install,pre-upgrade","helm.sh/hook-delete-policy":"before-hook-creation,hook-succeeded"}
---
# Source: reeve/templates/certificates.yaml
apiVersion: batch/v1
kind: Job
metadata:
  name: reeve-certificates
  namespace: "reeve-system"
  labels:
    app.kubernetes.io/name: reeve
    app.kubernetes.io/component: certificates
  annotations: {"helm.sh/hook":"pre-install,pre-upgrade","helm.sh/hook-delete-policy":"before-hook-creation,hook-succeeded"}
spec:
  template:
    metadata:
      labels:
        app.kubernetes.io/name: reeve
        app.kubernetes.io/component: certificates
    spec:
      restartPolicy: OnFailure
      serviceAccountName: reeve-certificates
      enableServiceLinks: false
      containers:
        - name: certificates
          image: "reeve:0.3.0"
          imagePullPolicy: IfNotPresent
          args: ["certificates","reeve-extender-tls","reeve-extender.reeve-system.svc"]
          env:
            - {name: REEVE_CERTIFICATE_LIFETIME, value: "8760h"}
          securityContext: {"allowPrivilegeEscalation":false,"capabilities":{"drop":["ALL"]},"readOnlyRootFilesystem":true,"runAsNonRoot":true,"runAsUser":65532,"seccompProfile":{"type":"RuntimeDefault"}}
          resources: {"limits":{"memory":"1Gi"},"requests":{"cpu":"100m","memory":"128Mi"}}
