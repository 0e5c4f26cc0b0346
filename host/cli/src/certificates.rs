//! `reeve certificates`.

use std::net::IpAddr;
use std::time::Duration;

use anyhow::Result;
use clap::Args;
use reeve_cluster::Certificates;
use reeve_engine::syntax;
use serde_json::json;

use crate::flags::{Global, name};

#[derive(Args)]
pub struct Flags {
    /// The Secret's name
    #[arg(value_parser = name)]
    secret: String,
    /// The names or addresses by which the scheduler reaches the extender
    #[arg(required = true, value_parser = host)]
    hosts: Vec<String>,
    /// How long the two certificates last. Their CA lasts ten years
    #[arg(long, env = "REEVE_CERTIFICATE_LIFETIME", default_value = "8760h", value_parser = lifetime, value_name = "DURATION")]
    lifetime: Duration,
    /// Instead, replace those of an existing Secret if less than a third of --lifetime is left
    #[arg(long)]
    renew: bool,
}

fn host(text: &str) -> Result<String, String> {
    let is_name = syntax::is_subdomain(&text.trim_start_matches("*.").to_lowercase());
    let is_host = is_name || text.parse::<IpAddr>().is_ok();
    is_host.then(|| text.into()).ok_or_else(|| "expected one DNS name or IP address, with no scheme or port".into())
}

fn lifetime(text: &str) -> Result<Duration, String> {
    let fits = |lifetime: &Duration| (1..=87_600 * 3600).contains(&lifetime.as_secs());
    Some(syntax::duration(text)?).filter(fits).ok_or_else(|| "expected from 1s to 87600h".into())
}

impl Flags {
    pub async fn run(self, global: &Global) -> Result<()> {
        let (client, mut certificates) = (global.client().await?, Certificates::new(&self.secret, &self.hosts));
        certificates.lifetime = self.lifetime;
        let created = !self.renew && certificates.create(&client).await?;
        let renewed = self.renew && certificates.renew(&client).await?;
        let outcome = match (self.renew, created || renewed) {
            (false, true) => "is created",
            (false, false) => "exists already",
            (true, true) => "is renewed",
            (true, false) => "is not due for renewal",
        };
        let result = json!({"secret": self.secret, "created": created, "renewed": renewed});
        global.output.show(&result, |_| format!("Secret {} {outcome}", self.secret))
    }
}
