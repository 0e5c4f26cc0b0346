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
            assert_eq!(size, container["resources"]["limits"]["aliyun.com/gpu-mem"], "{pod}");
        }
        Ok(index)
    }
}
