//! `reeve controller`.

use anyhow::Result;
use clap::Args;
use reeve_cluster::Controller;
use reeve_engine::Policies;

use crate::flags::Global;
use crate::service::Service;

#[derive(Args)]
pub struct Flags {
    #[command(flatten)]
    service: Service,
    #[command(flatten)]
    controller: Controller,
}

impl Flags {
    pub async fn run(self, global: &Global) -> Result<()> {
        let controller = self.controller.checked()?;
        let client = self.service.access(global).connect().await?;
        // The leader looks after the Policy of every kind, also of the kinds that it never asks.
        let start = |engine| Policies::builtin(engine, &controller.kinds()).map(Policies::following_all_kinds);
        self.service.run(global, start, async |policies, stop| controller.run(&client, policies, stop).await).await
    }
}
