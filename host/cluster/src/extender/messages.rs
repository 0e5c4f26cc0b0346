//! The requests and the responses of the scheduler's filter and preempt calls.
//!
//! The scheduler throws away the body of any answer but a 200, so a refusal is a 200 with `Error`.

use std::collections::BTreeMap;

use axum::Json;
use axum::response::{IntoResponse, Response};
use reeve_engine::{Text, one_line};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use serde_json::{Value, json};

use crate::objects::{self, Object, Reduced, null_as_default};
use crate::{Error, METRICS, Result, result_label};

#[derive(Deserialize)]
struct Arguments<'a, Pod> {
    #[serde(rename = "Pod", alias = "pod")]
    pod: Option<Pod>,
    #[serde(rename = "Nodes", alias = "nodes", borrow)]
    nodes: Option<NodeList<'a>>,
    #[serde(rename = "NodeNames", alias = "nodenames", alias = "nodeNames")]
    names: Option<Vec<Text>>,
}

#[derive(Serialize, Deserialize)]
struct NodeList<'a> {
    #[serde(borrow, default, deserialize_with = "null_as_default")]
    items: Vec<&'a RawValue>,
}

#[derive(Default, Serialize)]
#[serde(rename_all = "PascalCase")]
struct Filtered<'a> {
    nodes: Option<NodeList<'a>>,
    node_names: Option<Vec<Text>>,
    failed_nodes: BTreeMap<Text, String>,
    /// The subset of `failed_nodes` where preemption cannot help.
    failed_and_unresolvable_nodes: BTreeMap<Text, String>,
    error: String,
}

/// The nodes that the scheduler asks about.
pub(crate) struct Candidates<'a> {
    pub names: Vec<Text>,
    /// If the scheduler sent whole Nodes, it expects whole Nodes back.
    whole: Option<NodeList<'a>>,
}

pub(crate) struct Refusal {
    pub reason: String,
    /// No preemption can help.
    pub is_unresolvable: bool,
}

pub(crate) fn unreadable(error: serde_json::Error) -> Error {
    Error::Invalid(format!("the request is unreadable: {error}"))
}

pub(crate) fn counted<T>(verb: &str, result: Result<T>) -> Result<T> {
    METRICS.extender_requests.with_label_values(&[verb, result_label(&result)]).inc();
    result.inspect_err(|error| tracing::warn!(%error, "the scheduler's {verb} failed"))
}

/// Parses the body of a filter or prioritize request.
pub(crate) fn read<'a, Pod: Deserialize<'a>>(body: &'a [u8]) -> Result<(Pod, Candidates<'a>)> {
    #[derive(Deserialize)]
    struct Named {
        metadata: Name,
    }
    #[derive(Deserialize)]
    struct Name {
        name: Text,
    }
    let Arguments { pod, nodes, names } = serde_json::from_slice(body).map_err(unreadable)?;
    let pod = pod.ok_or_else(|| Error::Invalid("the request has no Pod".into()))?;
    let name = |node: &&RawValue| Ok(serde_json::from_str::<Named>(node.get()).map_err(unreadable)?.metadata.name);
    let (names, whole) = match (names, nodes) {
        (Some(names), _) => (names, None),
        (None, Some(nodes)) => (nodes.items.iter().map(name).collect::<Result<_>>()?, Some(nodes)),
        (None, None) => return Err(Error::Invalid("the request has neither NodeNames nor Nodes".into())),
    };
    Ok((pod, Candidates { names, whole }))
}

/// `outcome` has one entry for each candidate, which is None if the node passes.
pub(crate) fn filtered(outcome: Result<(Candidates<'_>, Vec<Option<Refusal>>)>) -> Response {
    let (Candidates { names, mut whole }, refusals) = match outcome {
        Ok(outcome) => outcome,
        Err(error) => return Json(Filtered { error: error.to_string(), ..Filtered::default() }).into_response(),
    };
    let mut passes = refusals.iter().map(Option::is_none);
    whole.iter_mut().for_each(|nodes| nodes.items.retain(|_| passes.next() == Some(true)));
    let mut answer = Filtered { nodes: whole, ..Filtered::default() };
    let passed = answer.node_names.insert(Vec::with_capacity(names.len()));
    for (name, refusal) in names.into_iter().zip(refusals) {
        let Some(Refusal { reason, is_unresolvable }) = refusal else {
            passed.push(name);
            continue;
        };
        let reason = one_line(&reason);
        answer.failed_and_unresolvable_nodes.extend(is_unresolvable.then(|| (name.clone(), reason.clone())));
        answer.failed_nodes.insert(name, reason);
    }
    Json(answer).into_response()
}

/// The pods to delete on one node.
#[derive(Debug)]
pub(crate) struct Victims {
    /// The highest priority first: the scheduler compares nodes by their first victim.
    pub uids: Vec<Text>,
    /// How many of them break a disruption budget. The scheduler prefers the node with the fewest.
    pub violations: usize,
}

/// By node.
pub(crate) type Proposals = BTreeMap<Text, Victims>;

/// Answers a preempt request. The response has no error field: any status but 200 fails the scheduler's attempt.
pub(crate) async fn preempted(
    verb: &str,
    body: &[u8],
    revise: impl AsyncFnOnce(objects::Pod, Proposals) -> Proposals,
) -> Response {
    #[derive(Deserialize)]
    #[serde(rename_all = "PascalCase")]
    struct Arguments {
        pod: Object<objects::pod::Spec, objects::pod::Status>,
        node_name_to_victims: Option<BTreeMap<Text, Proposal>>,
        node_name_to_meta_victims: Option<BTreeMap<Text, Proposal>>,
    }
    #[derive(Default, Deserialize)]
    #[serde(default)]
    struct Proposal {
        #[serde(rename = "Pods", deserialize_with = "null_as_default")]
        pods: Vec<Value>,
        #[serde(rename = "NumPDBViolations")]
        violations: usize,
    }
    let arguments: Arguments = match counted(verb, serde_json::from_slice(body).map_err(unreadable)) {
        Ok(arguments) => arguments,
        Err(error) => return (http::StatusCode::BAD_REQUEST, error.to_string()).into_response(),
    };
    let victims = |(node, Proposal { pods, violations })| {
        // Each victim is a whole pod, unless the extender is `nodeCacheCapable`.
        let uid = |pod: &Value| pod["UID"].as_str().or(pod["metadata"]["uid"].as_str()).map(Text::from);
        let uids = pods.iter().filter_map(uid).collect();
        (node, Victims { uids, violations })
    };
    let proposals = arguments.node_name_to_meta_victims.into_iter().chain(arguments.node_name_to_victims).flatten();
    let proposals = proposals.map(victims).collect();
    let revised = revise(objects::Pod::reduce(arguments.pod), proposals).await;
    let answer = |(node, Victims { uids, violations }): (Text, _)| {
        let pods = Value::from_iter(uids.iter().map(|uid| json!({"UID": uid})));
        (node.to_string(), json!({"Pods": pods, "NumPDBViolations": violations}))
    };
    Json(json!({"NodeNameToMetaVictims": serde_json::Map::from_iter(revised.into_iter().map(answer))})).into_response()
}
