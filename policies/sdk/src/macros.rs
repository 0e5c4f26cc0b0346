//! The `policy!` and `requirements!` macros.

/// Exports functions as a policy, and declares its `Settings`.
///
/// It opens with `kind => function;`, or several such pairs with commas between; the kinds are `lock_expiry`,
/// `pod_order`, `taints`, `label_merge`, `gpu_placement` or `gpu_placement_v2`, `gpu_preemption`, `gpu_usage` and
/// `gpu_request`. Each setting after that has a doc comment, which becomes its help, a
/// [`SettingValue`](crate::SettingValue) type, and a default. Operators write `max_wait` as `max-wait`. The
/// policy's name and version are the crate's.
#[macro_export]
macro_rules! policy {
    (
        $($kind:ident => $function:path),+;
        $($(#[doc = $help:literal])* $name:ident: $type:ty = $default:literal;)*
    ) => {
        struct Settings {
            $($(#[doc = $help])* $name: $type,)*
        }

        impl Settings {
            #[allow(unused_variables, reason = "a policy may have no settings")]
            fn parse(given: &[(String, String)]) -> Result<Self, String> {
                Ok(Self {$(
                    $name: $crate::read_setting(given, stringify!($name), $default)?,
                )*})
            }
        }

        impl Default for Settings {
            fn default() -> Self {
                Self::parse(&[]).expect("each default is a valid value")
            }
        }

        // Natively the exports are type-checked but not linked: their names are no valid symbols.
        #[allow(dead_code, unsafe_code)]
        const _: () = {
            use $crate::bindings::about::exports::reeve::policy::about;

            struct Exported;

            impl about::Guest for Exported {
                fn describe() -> about::Description {
                    about::Description {
                        name: env!("CARGO_PKG_NAME").into(),
                        version: env!("CARGO_PKG_VERSION").into(),
                        settings: vec![$(about::Setting {
                            name: stringify!($name).replace('_', "-"),
                            default: $default.into(),
                            help: concat!($($help),*).trim().into(),
                        }),*],
                    }
                }

                fn check_settings(settings: $crate::Pairs) -> Result<(), String> {
                    $crate::log::report_panics();
                    Settings::parse(&settings).map(drop)
                }
            }

            #[cfg(target_arch = "wasm32")]
            $crate::bindings::about::export_about!(Exported with_types_in $crate::bindings::about);
            $($crate::decision!($kind, Exported, Settings, $function);)+
        };
    };
}

/// Exports a function `(kind: &str, &Pairs) -> Result<Vec<String>, String>` that names the [`facts`](crate::facts)
/// which these settings call for. Without it, the host watches every fact that the policy could read. The WIT's
/// `requirements` also says how a policy declares the inputs that it does without.
#[macro_export]
macro_rules! requirements {
    ($function:path) => {
        #[allow(dead_code, unsafe_code)]
        const _: () = {
            struct Exported;

            impl $crate::bindings::requirements::exports::reeve::policy::requirements::Guest for Exported {
                fn check(kind: String, settings: $crate::Pairs) -> Result<Vec<String>, String> {
                    $crate::log::report_panics();
                    $function(&kind, &settings)
                }
            }

            #[cfg(target_arch = "wasm32")]
    $crate::bindings::requirements::export_requirements!(Exported with_types_in $crate::bindings::requirements);
        };
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! decision {
    (lock_expiry, $($rest:tt)*) => {
        $crate::decision!(@ lock_expiry, export_lock_expiry, $($rest)*,
            decide(node: $crate::Node, lock: $crate::lock_expiry::Lock) -> $crate::lock_expiry::Verdict,
            (&node, &lock));
    };
    (pod_order, $($rest:tt)*) => {
        $crate::decision!(@ pod_order, export_pod_order, $($rest)*,
            rank(node: $crate::Node, request: u64, candidates: Vec<$crate::pod_order::Candidate>) -> Vec<u32>,
            (&node, request, &candidates));
    };
    (taints, $($rest:tt)*) => {
        $crate::decision!(@ taints, export_taints, $($rest)*,
            decide(node: $crate::Node, health: $crate::taints::Health, current: Vec<$crate::taints::Taint>)
                -> $crate::taints::Verdict,
            (&node, &health, &current));
    };
    (label_merge, $($rest:tt)*) => {
        $crate::decision!(@ label_merge, export_label_merge, $($rest)*,
            merge(node: $crate::Node, cnr_labels: $crate::Pairs, copied: Vec<String>) -> $crate::label_merge::Change,
            (&node, &cnr_labels, &copied));
    };
    (gpu_placement, $($rest:tt)*) => {
        $crate::decision!(@ gpu_placement, export_gpu_placement, $($rest)*,
            place(pod: $crate::Pod, request: u64, offers: Vec<$crate::gpu_placement::Offer>)
                -> Vec<$crate::gpu_placement::Placement>,
            (&pod, request, &offers));
    };
    (gpu_placement_v2, $($rest:tt)*) => {
        $crate::decision!(@ gpu_placement_v2, export_gpu_placement_v2, $($rest)*,
            place(pod: $crate::Pod, request: $crate::gpu_placement_v2::Request, offers: Vec<$crate::gpu_placement::Offer>)
                -> Vec<$crate::gpu_placement_v2::Placement>,
            (&pod, &request, &offers));
    };
    (gpu_preemption, $($rest:tt)*) => {
        $crate::decision!(@ gpu_preemption, export_gpu_preemption, $($rest)*,
            choose(pod: $crate::Pod, request: u64, node: $crate::Node, gpus: Vec<$crate::gpu_preemption::Gpu>)
                -> $crate::gpu_preemption::Verdict,
            (&pod, request, &node, &gpus));
    };
    (gpu_usage, $($rest:tt)*) => {
        $crate::decision!(@ gpu_usage, export_gpu_usage, $($rest)*,
            decide(node: $crate::Node, gpu: $crate::gpu_usage::Gpu) -> Vec<$crate::gpu_usage::Verdict>,
            (&node, &gpu));
    };
    (gpu_request, $($rest:tt)*) => {
        $crate::decision!(@ gpu_request, export_gpu_request, $($rest)*,
            read(namespace: $crate::Node, pod: $crate::Pod, containers: Vec<$crate::gpu_request::Container>, unit: u64)
                -> $crate::gpu_request::Verdict,
            (&namespace, &pod, &containers, unit));
    };
    (
        @ $kind:ident, $export:ident, $exported:ident, $settings:ident, $function:path,
        $method:ident($($parameter:ident: $type:ty),*) -> $answer:ty, ($($argument:expr),*)
    ) => {
        impl $crate::bindings::$kind::exports::reeve::policy::$kind::Guest for $exported {
            fn $method(context: $crate::Context, $($parameter: $type),*) -> Result<$answer, String> {
                $crate::log::report_panics();
                let answer = $function(&$settings::parse(&context.settings)?, &context, $($argument),*);
                // The instance ends with this call, so freeing the inputs would only burn fuel.
                let _ = ::std::mem::ManuallyDrop::new((context, $($parameter),*));
                answer
            }
        }

        #[cfg(target_arch = "wasm32")]
        $crate::bindings::$kind::$export!($exported with_types_in $crate::bindings::$kind);
    };
    ($unknown:ident, $($rest:tt)*) => {
        compile_error!("the kinds are lock_expiry, pod_order, taints, label_merge, gpu_placement, gpu_preemption, gpu_usage and gpu_request");
    };
}
