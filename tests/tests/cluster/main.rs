//! reeve against a real etcd and kube-apiserver.

mod apply;
mod certificates;
mod cnr_filter;
mod cnrs;
mod election;
mod explain;
mod extender;
mod facts;
mod gitops;
mod gpu_usage;
mod gpus;
mod history;
mod katalyst;
mod kubeconfigs;
mod locks;
mod plans;
mod pods;
mod policies;
mod preemption;
mod released;
mod retry_after;
mod rollouts;
mod scheduler;
mod sources;
mod stress;
mod taints;
