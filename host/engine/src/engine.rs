//! The shared wasmtime engine and its limits.

use std::collections::HashMap;
use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::sync::{Arc, Weak};
use std::time::Duration;

use clap::Args;
use clap::builder::TypedValueParser;
use parking_lot::Mutex;
use sha2::{Digest, Sha256};
use wasmtime::{Cache, CacheConfig, Config, Enabled, PoolingAllocationConfig};

use crate::flags::{default_flags, period};
use crate::{Builtin, Kind, LoadError, Module, Provenance, RawModule, Revision, Settings, Verifier};

/// The call timeout counts ticks of a thread, so time in which the whole process was frozen does not count.
pub(crate) const TICK: Duration = Duration::from_millis(100);
/// How many calls of one kind run at once. The limit is per kind, so that a slow policy delays no other.
pub(crate) const CALLS_PER_KIND: usize = 4;
pub(crate) const TABLE_ELEMENTS: usize = 50_000;

/// What a policy may use. The two sizes are in bytes.
#[derive(Clone, Copy, Debug, Args)]
pub struct Limits {
    /// The largest component, in MiB
    #[arg(long = "policy-max-size", global = true, default_value = "64", value_parser = mebibytes(), value_name = "MIB")]
    pub size: usize,
    /// The most memory of one policy call, in MiB
    #[arg(long = "policy-max-memory", global = true, default_value = "64", value_parser = mebibytes(), value_name = "MIB")]
    pub memory: usize,
    /// The most work of one policy call: about one unit for each Wasm instruction
    #[arg(long = "policy-fuel", global = true, default_value = "1000000000", value_name = "UNITS")]
    pub fuel: u64,
    /// The longest policy call, as a backstop for the fuel
    #[arg(id = "policy_timeout", long = "policy-timeout", global = true, default_value = "10s")]
    #[arg(value_parser = period, value_name = "DURATION")]
    pub timeout: Duration,
}

fn mebibytes() -> impl TypedValueParser<Value = usize> {
    clap::value_parser!(u16).range(1..=2048).map(|mebibytes| usize::from(mebibytes) << 20)
}

impl Default for Limits {
    fn default() -> Self {
        default_flags()
    }
}

type CompileSlot = Mutex<Weak<Module>>;

/// Compiles policies. Cheap to clone.
#[derive(Clone)]
pub struct Engine {
    pub(crate) wasm: wasmtime::Engine,
    pub limits: Limits,
    pub verifier: Arc<Verifier>,
    /// Modules in use, by digest, so that new settings need no compiling. An entry is locked while its module compiles.
    modules: Arc<Mutex<HashMap<String, Arc<CompileSlot>>>>,
}

impl Engine {
    pub fn new(limits: Limits) -> Result<Self, LoadError> {
        Self::start(limits, &config(&limits))
    }

    /// Caches compiled code in `folder`, up to 512 MiB. Cached code is run unchecked, so no other user may be able to
    /// write to the folder.
    pub fn with_cache(limits: Limits, folder: &Path) -> Result<Self, LoadError> {
        let cache = Cache::new(CacheConfig::new().with_directory(folder).clone());
        let cache = cache.map_err(|error| LoadError::in_file(folder, format!("{error:#}")))?;
        Self::start(limits, config(&limits).cache(Some(cache)))
    }

    fn start(limits: Limits, config: &Config) -> Result<Self, LoadError> {
        let wasm = wasmtime::Engine::new(config).map_err(|error| LoadError::Engine(format!("{error:#}")))?;
        let weak = wasm.weak();
        let ticker = std::thread::Builder::new().name("policy-clock".into()).spawn(move || {
            while weak.upgrade().inspect(wasmtime::Engine::increment_epoch).is_some() {
                std::thread::sleep(TICK);
            }
        });
        ticker.map_err(|error| LoadError::Engine(error.to_string()))?;
        Ok(Self { wasm, limits, verifier: Arc::default(), modules: Arc::default() })
    }

    /// Returns an engine that loads only what `verifier` accepts, and forgets the modules loaded so far.
    pub fn with_verifier(self, verifier: Verifier) -> Self {
        Self { verifier: Arc::new(verifier), modules: Arc::default(), ..self }
    }

    /// Verifies, compiles and type-checks a component. This blocks, for seconds if the component is large.
    /// The signature is checked even if the module is in memory or in the cache.
    pub fn load(&self, raw: &RawModule) -> Result<Arc<Module>, LoadError> {
        if raw.bytes.len() > self.limits.size {
            return Err(LoadError::TooLarge(self.limits.size));
        }
        let signer = self.verifier.verify(raw)?;
        let module = self.compile(&raw.bytes)?;
        signer.inspect(|key| *module.signer.lock() = Some(key.id.clone()));
        Ok(module)
    }

    /// [`load`](Self::load)s a module and gives it settings. Fails for a built-in that may not be configured.
    pub fn revision(&self, raw: &RawModule, kind: Kind, settings: Settings) -> Result<Arc<Revision>, LoadError> {
        if let Provenance::Builtin(builtin) = raw.provenance {
            self.verifier.check_builtin(builtin, &settings)?;
        }
        Revision::new(self.load(raw)?, kind, settings).map(Arc::new)
    }

    /// The default of `kind`: its built-in, with no settings.
    pub fn builtin(&self, kind: Kind) -> Result<Arc<Revision>, LoadError> {
        self.revision(&Builtin::Of(kind).module(), kind, Settings::new())
    }

    fn compile(&self, bytes: &[u8]) -> Result<Arc<Module>, LoadError> {
        let digest = digest(bytes);
        let entry = {
            let mut modules = self.modules.lock();
            modules.retain(|_, entry| Arc::strong_count(entry) > 1 || entry.lock().strong_count() > 0);
            modules.entry(digest.clone()).or_default().clone()
        };
        let mut entry = entry.lock();
        let module = entry.upgrade().map_or_else(|| Module::compile(self, bytes, digest).map(Arc::new), Ok)?;
        *entry = Arc::downgrade(&module);
        Ok(module)
    }

    /// Returns the module with this digest, if it is compiled and still in use.
    pub fn find(&self, digest: &str) -> Option<Arc<Module>> {
        self.modules.lock().get(digest)?.try_lock()?.upgrade()
    }

    /// Reads a component's file, up to the size limit, and the signature bundle beside it.
    pub fn read(&self, file: &Path) -> Result<RawModule, LoadError> {
        let bytes = read_at_most(file, self.limits.size, LoadError::TooLarge(self.limits.size))?;
        Ok(RawModule::new(bytes, Provenance::beside(file)?))
    }
}

/// Fails with `too_large` if the file is longer than `limit`.
pub(crate) fn read_at_most(path: &Path, limit: usize, too_large: impl ToString) -> Result<Vec<u8>, LoadError> {
    let mut bytes = Vec::new();
    let read = File::open(path).and_then(|file| file.take(limit as u64 + 1).read_to_end(&mut bytes));
    let fits = read.map_err(|error| LoadError::in_file(path, error))? <= limit;
    if fits { Ok(bytes) } else { Err(LoadError::in_file(path, too_large)) }
}

/// `sha256:` and the hash in hex, as OCI writes it.
pub fn digest(bytes: &[u8]) -> String {
    format!("sha256:{}", hex::encode(Sha256::digest(bytes)))
}

/// Tells values apart by their JSON, in less memory than a copy takes.
pub fn fingerprint(value: &impl serde::Serialize) -> [u8; 16] {
    let hash = Sha256::digest(serde_json::to_vec(value).expect("reeve's maps have text or numbers as keys"));
    std::array::from_fn(|at| hash[at])
}

/// The first `digits` hex digits of the SHA-256, for an ID or a name.
pub fn short_digest(bytes: &[u8], digits: usize) -> String {
    hex::encode(Sha256::digest(bytes))[..digits].into()
}

fn config(limits: &Limits) -> Config {
    // Besides its calls, each kind may be loading two new revisions: from a Policy object and from the folder.
    let instances = (Kind::ALL.len() * (CALLS_PER_KIND + 2)) as u32;
    let (core_instances, memories, tables) = (64, 2, 8);
    let mut pool = PoolingAllocationConfig::new();
    pool.total_component_instances(instances)
        .max_core_instances_per_component(core_instances)
        .total_core_instances(instances * core_instances)
        .max_memories_per_component(memories)
        .total_memories(instances * memories)
        .max_tables_per_component(tables)
        .total_tables(instances * tables)
        .table_elements(TABLE_ELEMENTS)
        .max_memory_size(limits.memory)
        // Wiping a small memory is cheaper than handing it to the kernel and faulting it in again.
        .linear_memory_keep_resident(2 << 20)
        .table_keep_resident(64 << 10)
        .max_unused_warm_slots(8)
        // From Linux 6.7 only the pages that a call wrote are wiped, and not all of a large module's data.
        .pagemap_scan(Enabled::Auto);

    let mut config = crate::compiler::config(limits.memory);
    config.allocation_strategy(pool);
    config
}
