//! Policies from a real OCI registry, and signatures from the real cosign.

mod cosign;
mod logins;
mod pulls;
mod registry;
mod signatures;
