//! GPU sharing on a real kube-scheduler, kubelet and containerd. These tests share one node, and run one at a time.

mod allocate;
mod cdi;
mod health;
mod registration;
mod requests;
mod restarts;
mod rig;
mod usage;
