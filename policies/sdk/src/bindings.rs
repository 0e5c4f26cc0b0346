//! Generated bindings. Each interface has a world of its own here, so that a component exports only those that its
//! `policy!` names.

pub use about::reeve::policy::types;

pub mod about {
    wit_bindgen::generate!({
        path: "../../wit",
        inline: "package reeve:sdk; world about { export reeve:policy/about@0.1.0; }",
        world: "reeve:sdk/about",
        generate_all,
        additional_derives: [PartialEq, Eq],
        pub_export_macro: true,
        export_macro_name: "export_about",
    });
}

pub mod lock_expiry {
    wit_bindgen::generate!({
        path: "../../wit",
        inline: "package reeve:sdk; world lock-expiry { export reeve:policy/lock-expiry@0.1.0; }",
        world: "reeve:sdk/lock-expiry",
        with: { "reeve:policy/types@0.1.0": crate::bindings::types, "reeve:policy/lock-expiry@0.1.0": generate },
        additional_derives: [PartialEq, Eq],
        pub_export_macro: true,
        export_macro_name: "export_lock_expiry",
    });
}

pub mod pod_order {
    wit_bindgen::generate!({
        path: "../../wit",
        inline: "package reeve:sdk; world pod-order { export reeve:policy/pod-order@0.1.0; }",
        world: "reeve:sdk/pod-order",
        with: { "reeve:policy/types@0.1.0": crate::bindings::types, "reeve:policy/pod-order@0.1.0": generate },
        additional_derives: [PartialEq, Eq],
        pub_export_macro: true,
        export_macro_name: "export_pod_order",
    });
}

pub mod taints {
    wit_bindgen::generate!({
        path: "../../wit",
        inline: "package reeve:sdk; world taints { export reeve:policy/taints@0.1.0; }",
        world: "reeve:sdk/taints",
        with: { "reeve:policy/types@0.1.0": crate::bindings::types, "reeve:policy/taints@0.1.0": generate },
        additional_derives: [PartialEq, Eq],
        pub_export_macro: true,
        export_macro_name: "export_taints",
    });
}

pub mod label_merge {
    wit_bindgen::generate!({
        path: "../../wit",
        inline: "package reeve:sdk; world label-merge { export reeve:policy/label-merge@0.1.0; }",
        world: "reeve:sdk/label-merge",
        with: { "reeve:policy/types@0.1.0": crate::bindings::types, "reeve:policy/label-merge@0.1.0": generate },
        additional_derives: [PartialEq, Eq],
        pub_export_macro: true,
        export_macro_name: "export_label_merge",
    });
}

pub mod gpu_placement {
    wit_bindgen::generate!({
        path: "../../wit",
        inline: "package reeve:sdk; world gpu-placement { export reeve:policy/gpu-placement@0.1.0; }",
        world: "reeve:sdk/gpu-placement",
        with: { "reeve:policy/types@0.1.0": crate::bindings::types, "reeve:policy/gpu-placement@0.1.0": generate },
        additional_derives: [PartialEq, Eq],
        pub_export_macro: true,
        export_macro_name: "export_gpu_placement",
    });
}

pub mod gpu_placement_v2 {
    wit_bindgen::generate!({
        path: "../../wit",
        inline: "package reeve:sdk; world gpu-placement-v2 { export reeve:policy/gpu-placement-v2@0.1.0; }",
        world: "reeve:sdk/gpu-placement-v2",
        with: {
            "reeve:policy/types@0.1.0": crate::bindings::types,
            "reeve:policy/gpu-placement-v2@0.1.0": generate,
            "reeve:policy/gpu-placement-v2@0.1.0/tenant": crate::gpu_placement::Tenant,
            "reeve:policy/gpu-placement-v2@0.1.0/gpu": crate::gpu_placement::Gpu,
            "reeve:policy/gpu-placement-v2@0.1.0/offer": crate::gpu_placement::Offer,
        },
        additional_derives: [PartialEq],
        pub_export_macro: true,
        export_macro_name: "export_gpu_placement_v2",
    });
}

pub mod gpu_preemption {
    wit_bindgen::generate!({
        path: "../../wit",
        inline: "package reeve:sdk; world gpu-preemption { export reeve:policy/gpu-preemption@0.1.0; }",
        world: "reeve:sdk/gpu-preemption",
        with: { "reeve:policy/types@0.1.0": crate::bindings::types, "reeve:policy/gpu-preemption@0.1.0": generate },
        additional_derives: [PartialEq, Eq],
        pub_export_macro: true,
        export_macro_name: "export_gpu_preemption",
    });
}

pub mod gpu_usage {
    wit_bindgen::generate!({
        path: "../../wit",
        inline: "package reeve:sdk; world gpu-usage { export reeve:policy/gpu-usage@0.1.0; }",
        world: "reeve:sdk/gpu-usage",
        with: { "reeve:policy/types@0.1.0": crate::bindings::types, "reeve:policy/gpu-usage@0.1.0": generate },
        additional_derives: [PartialEq, Eq],
        pub_export_macro: true,
        export_macro_name: "export_gpu_usage",
    });
}

pub mod gpu_request {
    wit_bindgen::generate!({
        path: "../../wit",
        inline: "package reeve:sdk; world gpu-request { export reeve:policy/gpu-request@0.1.0; }",
        world: "reeve:sdk/gpu-request",
        with: { "reeve:policy/types@0.1.0": crate::bindings::types, "reeve:policy/gpu-request@0.1.0": generate },
        additional_derives: [PartialEq],
        pub_export_macro: true,
        export_macro_name: "export_gpu_request",
    });
}

pub mod facts {
    wit_bindgen::generate!({
        path: "../../wit",
        inline: "package reeve:sdk; world facts { import reeve:policy/facts@0.1.0; }",
        world: "reeve:sdk/facts",
        with: { "reeve:policy/types@0.1.0": crate::bindings::types, "reeve:policy/facts@0.1.0": generate },
        additional_derives: [PartialEq],
    });
}

pub mod resources {
    wit_bindgen::generate!({
        path: "../../wit",
        inline: "package reeve:sdk; world resources { import reeve:policy/resources@0.1.0; }",
        world: "reeve:sdk/resources",
        generate_all,
        additional_derives: [PartialEq],
    });
}

pub mod requirements {
    wit_bindgen::generate!({
        path: "../../wit",
        inline: "package reeve:sdk; world requirements { export reeve:policy/requirements@0.1.0; }",
        world: "reeve:sdk/requirements",
        with: { "reeve:policy/types@0.1.0": crate::bindings::types, "reeve:policy/requirements@0.1.0": generate },
        pub_export_macro: true,
        export_macro_name: "export_requirements",
    });
}
