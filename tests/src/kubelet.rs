//! Pods that really run, under `scripts/real-node`.

use std::collections::HashMap;

use serde_json::Value;

use crate::api::{Api, PODS};
use crate::objects::{INDEX, annotation};
use crate::wait_for;

pub const NODE: &str = "node-1";

pub type Environment = HashMap<String, String>;

/// As the stand-in for NVML makes them.
pub fn uuid(minor: &str) -> String {
    format!("GPU-00000000-0000-0000-0000-{minor:0>12}")
}

impl Api {
    /// What a container of `objects::container` found in its environment; the kubelet's words if it refused the pod.
    pub async fn environment(&self, pod: &str, container: &str) -> Result<Environment, String> {
        let look = async || {
            let status = self.get(PODS, pod).await["status"].take();
            if status["phase"] == "Failed" {
                return Some(Err(status["message"].to_string()));
            }
            Some(&status).filter(|status| status["containerStatuses"].is_array())?;
            let log = self.http.get(format!("{}{PODS}/{pod}/log?container={container}", self.url)).send().await.ok()?;
            let log = log.text().await.ok().filter(|log| log.ends_with("\nend\n"))?;
            Some(Ok(log
                .lines()
                .filter_map(|line| line.split_once('='))
                .map(|(name, value)| (name.into(), value.into()))
                .collect()))
        };
        wait_for(&format!("{pod} runs or fails"), look).await
    }

    /// The PID of the pod's first container, once it runs.
    pub async fn pid(&self, pod: &str) -> u32 {
        let runs = |pod: &Value| pod["status"]["containerStatuses"][0]["state"]["running"].is_object();
        let id = self.when(PODS, pod, "runs", runs).await["status"]["containerStatuses"][0]["containerID"].take();
        let id = id.as_str().unwrap().trim_start_matches("containerd://");
        let file = format!("/run/containerd/io.containerd.runtime.v2.task/k8s.io/{id}/init.pid");
        std::fs::read_to_string(file).unwrap().parse().unwrap()
    }

    /// The names of the GPUs' device nodes that the pod's first container has.
    pub async fn device_nodes(&self, pod: &str) -> Vec<String> {
        let nodes = std::fs::read_dir(format!("/proc/{}/root/dev", self.pid(pod).await)).unwrap();
        let names = nodes.map(|node| node.unwrap().file_name().display().to_string());
        let mut names = Vec::from_iter(names.filter(|name| name.starts_with("nvidia")));
        names.sort();
        names
    }

    /// Waits for each container to run, checks that it got the GPU that the pod's annotation names, and returns that.
    pub async fn gpu_of(&self, pod: &str) -> Result<String, String> {
        let spec = self.get(PODS, pod).await["spec"].take();
        let containers = ["initContainers", "containers"].iter().filter_map(|list| spec[list].as_array()).flatten();
        let mut index = String::new();
        for container in containers {
            let environment = self.environment(pod, container["name"].as_str().unwrap()).await?;
            index = annotation(&self.get(PODS, pod).await, INDEX).unwrap().into();
            assert_eq!((&environment["NVIDIA_VISIBLE_DEVICES"], &environment[INDEX]), (&uuid(&index), &index), "{pod}");
            let size = Value::from(&*environment["ALIYUN_COM_GPU_MEM_CONTAINER"]);
            let limits = &container["resources"]["limits"];
            assert!(
                size == limits["aliyun.com/gpu-mem"] || limits["reeve.dev/gpu-percent"].is_string(),
                "{pod}: {size}"
            );
        }
        Ok(index)
    }
}
