//! `reeve certificates`.

use anyhow::Result;
use reeve_cluster::Certificates;
use serde_json::json;

use crate::flags::Global;

pub async fn run(certificates: Certificates, global: &Global) -> Result<()> {
    let (client, Certificates { secret, renew, .. }) = (global.client().await?, &certificates);
    let created = !renew && certificates.create(&client).await?;
    let renewed = *renew && certificates.renew(&client).await?;
    let outcome = match (renew, created || renewed) {
        (false, true) => "is created",
        (false, false) => "exists already",
        (true, true) => "is renewed",
        (true, false) => "is not due for renewal",
    };
    let result = json!({"secret": secret, "created": created, "renewed": renewed});
    global.output.show(&result, |_| format!("Secret {secret} {outcome}"))
}
