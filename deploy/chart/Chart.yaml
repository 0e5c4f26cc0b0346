apiVersion: v2
name: reeve
description: A Kubernetes host whose decisions are WebAssembly components
type: application
version: 0.3.0
appVersion: 0.3.0
kubeVersion: ">=1.30.0-0"
