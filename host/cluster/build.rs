//! Generates the gRPC glue for the kubelet's device plugin API. The messages are in `src/agent/wire.rs`.

use tonic_build::manual::{Builder, Method, MethodBuilder, Service};

fn method(name: &str, route: &str, input: &str, output: &str) -> MethodBuilder {
    let method = Method::builder().name(name).route_name(route).codec_path("tonic_prost::ProstCodec");
    method.input_type(format!("super::{input}")).output_type(format!("super::{output}"))
}

fn main() {
    let service = |name| Service::builder().package("v1beta1").name(name);
    let registration =
        service("Registration").method(method("register", "Register", "RegisterRequest", "Empty").build());
    // The options that we announce tell the kubelet not to call the API's other two methods.
    let plugin = service("DevicePlugin")
        .method(method("options", "GetDevicePluginOptions", "Empty", "Empty").build())
        .method(method("list_and_watch", "ListAndWatch", "Empty", "DeviceList").server_streaming().build())
        .method(method("allocate", "Allocate", "AllocateRequest", "AllocateResponse").build());
    Builder::new().build_server(false).compile(&[registration.build()]);
    Builder::new().build_client(false).compile(&[plugin.build()]);
    println!("cargo::rerun-if-changed=build.rs");
}
