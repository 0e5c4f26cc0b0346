//! Marks a GPU unhealthy after a critical XID, and checks the GPU again when an operator asks.

use std::collections::HashSet;
use std::sync::mpsc;
use std::time::{Duration, SystemTime};

use nvml_wrapper::bitmasks::event::EventTypes;
use nvml_wrapper::enums::event::XidError;
use nvml_wrapper::error::NvmlError;
use nvml_wrapper::{Device, EventSet, Nvml};
use tokio::sync::watch;

use super::nvml::{self, Driver, describe, failed};
use crate::objects::{Row, Table};
use crate::{Error, Result};

/// How the `problem` of a GPU begins if an XID took the GPU out.
pub(super) const XID: &str = "XID";
const WAIT: Duration = Duration::from_secs(1);

/// XIDs for which NVIDIA's catalogue advises no more than restarting the application, and 45, which follows another.
fn is_harmless(xid: u64) -> bool {
    matches!(xid, 8 | 11 | 13 | 14 | 25 | 31 | 32 | 37..=41 | 43..=45 | 60 | 63 | 66..=72 | 75..=77 | 80 | 82..=86)
        || matches!(xid, 88 | 89 | 92..=94 | 96..=108 | 121 | 126..=135 | 137 | 139 | 141 | 157 | 160 | 161)
}

pub(crate) struct HealthCheck {
    pub driver: Driver,
    pub ignored_xids: Vec<u64>,
    pub table: watch::Sender<Table>,
    /// The GPUs to check again, each as its row stood at the time of the request.
    pub retries: mpsc::Receiver<Row>,
}

/// Why NVML is closed and opened again. A GPU cannot be reset while a process holds it, and old handles do not
/// survive a reset.
#[derive(Clone)]
enum Reopen {
    Marked,
    Retry(Row),
    /// A fault that names no GPU.
    Fault(String),
}

impl Reopen {
    /// Whether to check `gpu` after reopening.
    fn covers(&self, gpu: &Row) -> bool {
        gpu.healthy || matches!(self, Self::Retry(asked) if asked == gpu)
    }
}

impl HealthCheck {
    /// Runs on a thread of its own, for as long as the table has a reader.
    pub fn start(self) -> Result<()> {
        let thread = std::thread::Builder::new().name("gpu-health".into()).spawn(move || {
            let (mut reason, mut without_xids) = (Reopen::Marked, HashSet::new());
            while !self.table.is_closed() {
                reason = self.follow(&reason, &mut without_xids).unwrap_or_else(|problem| {
                    self.mark(|gpu| reason.covers(gpu), &problem);
                    self.retries.recv().map_or(Reopen::Marked, Reopen::Retry)
                });
            }
        });
        thread.map(drop).map_err(|error| Error::Failed(format!("cannot watch GPU health: {error}")))
    }

    /// Opens NVML and watches the GPUs until NVML must be reopened. An error concerns NVML as a whole, not one GPU.
    fn follow(&self, reason: &Reopen, without_xids: &mut HashSet<u32>) -> Result<Reopen, String> {
        let library = nvml::open(&self.driver.library).map_err(|error| error.to_string())?;
        let mut events = library.create_event_set().map_err(|error| format!("NVML gives no events: {error}"))?;
        let rows = Vec::from_iter(self.table.borrow().gpus.iter().filter(|row| reason.covers(row)).cloned());
        for row in &rows {
            let registered = self.find(&library, row).and_then(|gpu| match without_xids.contains(&row.index) {
                true => Ok(Some(events)),
                false => register(&gpu, events),
            });
            // A failed registration destroys the event set, so return and let the caller build a new set.
            events = match (registered, reason) {
                (Ok(Some(events)), _) => events,
                (Ok(None), _) => {
                    tracing::warn!(uuid = row.uuid, "GPU {} reports no XIDs, so none makes it unhealthy", row.index);
                    without_xids.insert(row.index);
                    return Ok(reason.clone());
                }
                (Err(why), Reopen::Fault(fault)) => {
                    self.mark(|gpu| gpu == row, &format!("{fault}, and {why}"));
                    return Ok(Reopen::Marked);
                }
                (Err(why), _) => {
                    self.mark(|gpu| gpu == row, &why);
                    return Ok(reason.clone());
                }
            };
        }
        match reason {
            Reopen::Fault(fault) => return Err(fault.clone()),
            Reopen::Retry(asked) if rows.contains(asked) => self.restore(asked),
            _ => {}
        }
        Ok(self.wait(&events))
    }

    fn find<'a>(&self, library: &'a Nvml, row: &Row) -> Result<Device<'a>, String> {
        let gpu = self.driver.find(library, &row.uuid)?;
        let unit = self.table.borrow().unit;
        let now = describe(&gpu, unit)?;
        match now.index == row.index && now.size >= row.size {
            true => Ok(gpu),
            false => Err("its number or size has changed; restart the agent".into()),
        }
    }

    /// Handles XIDs. Returns only when no event is queued, since one fault can raise XIDs on several GPUs at once.
    fn wait(&self, events: &EventSet<'_>) -> Reopen {
        let (mut reason, mut has_marked) = (None, false);
        while !self.table.is_closed() {
            let event = match events.wait(WAIT.as_millis() as u32) {
                Ok(event) => event,
                Err(NvmlError::Timeout) => match reason.take().or_else(|| self.next_retry()) {
                    Some(reason) => return reason,
                    None => continue,
                },
                // NVML may keep reporting a lost GPU that is already unhealthy. Reopening checks the other GPUs.
                Err(NvmlError::GpuLost) if self.table.borrow().gpus.iter().any(|gpu| !gpu.healthy) => {
                    std::thread::sleep(5 * WAIT);
                    return self.next_retry().unwrap_or(Reopen::Marked);
                }
                Err(error) => return Reopen::Fault(format!("NVML fails: {error}")),
            };
            let what = match event.event_data {
                Some(XidError::Value(xid)) if is_harmless(xid) || self.ignored_xids.contains(&xid) => {
                    tracing::info!(uuid = event.device.uuid().ok(), "XID {xid} is ignored");
                    continue;
                }
                Some(XidError::Value(xid)) => format!("{XID} {xid}"),
                _ => format!("{XID} of an unknown number"),
            };
            match event.device.uuid() {
                Ok(uuid) => {
                    self.mark(|gpu| gpu.healthy && gpu.uuid == uuid, &what);
                    (reason, has_marked) = (Some(Reopen::Marked), true);
                }
                // The event may be from the GPU that was just marked. Reopening NVML finds any other lost GPU.
                Err(_) if has_marked => {}
                Err(_) => reason = Some(Reopen::Fault(what)),
            }
        }
        Reopen::Marked
    }

    fn next_retry(&self) -> Option<Reopen> {
        self.retries.try_iter().find(|asked| self.table.borrow().gpus.contains(asked)).map(Reopen::Retry)
    }

    fn mark(&self, is_hit: impl Fn(&Row) -> bool, problem: &str) {
        self.table.send_modify(|table| {
            for gpu in table.gpus.iter_mut().filter(|gpu| is_hit(gpu)) {
                tracing::error!(uuid = gpu.uuid, "GPU {} is unhealthy: {problem}", gpu.index);
                (gpu.healthy, gpu.problem) = (false, problem.into());
                gpu.failed = Some(humantime::format_rfc3339_millis(SystemTime::now()).to_string());
            }
        });
    }

    fn restore(&self, row: &Row) {
        tracing::info!(uuid = row.uuid, "GPU {} is healthy again", row.index);
        self.table.send_modify(|table| {
            for gpu in table.gpus.iter_mut().filter(|gpu| *gpu == row) {
                *gpu = Row { healthy: true, problem: String::new(), failed: None, ..row.clone() };
            }
        });
    }
}

/// None if the GPU reports no XIDs.
fn register<'a>(gpu: &Device<'a>, events: EventSet<'a>) -> Result<Option<EventSet<'a>>, String> {
    let registered = match gpu.supported_event_types() {
        Ok(types) if !types.contains(EventTypes::CRITICAL_XID_ERROR) => return Ok(None),
        Ok(_) => gpu.register_events(EventTypes::CRITICAL_XID_ERROR, events).map_err(|failure| failure.error),
        Err(error) => Err(error),
    };
    match registered {
        Err(NvmlError::NotSupported) => Ok(None),
        registered => registered.map(Some).map_err(failed("XIDs")),
    }
}
