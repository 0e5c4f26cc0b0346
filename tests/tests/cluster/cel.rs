//! `builtin:cel` beside the API server's own CEL, on generated expressions.

use std::collections::BTreeSet;
use std::sync::Arc;

use reeve_engine::{Builtin, Engine, Kind, Limits, Module, Revision, cases};
use reeve_tests::cluster::Cluster;
use reeve_tests::until;
use reqwest::Method;
use serde_json::{Value, json};

const ADMISSION: &str = "/apis/admissionregistration.k8s.io/v1";
const PER_POLICY: usize = 100;

/// An expression, and what reeve makes of it.
type Answered = (String, Result<String, String>);

fn in_reeve(cel: &Arc<Module>, expression: &str) -> Result<String, String> {
    let settings = [("taint", "true"), ("reason", expression)].map(|(name, value)| (name.into(), value.into()));
    let revision = Revision::new(cel.clone(), Kind::Taints, settings.into()).map_err(|error| error.to_string())?;
    let call = cases::evaluate(&revision, cases::DEFAULT_NOW, b"{}", &[], 1.try_into().unwrap()).unwrap();
    Ok(call.answer.map_err(|error| error.to_string())?["reason"].as_str().unwrap().into())
}

/// A ConfigMap's `ask` chooses the validation that denies it. With `values`, each that differs from reeve's value does.
fn policy(name: &str, batch: &[Answered], uncompiled: &BTreeSet<usize>) -> Value {
    let validation = |(number, (expression, answer)): (usize, &Answered)| match answer {
        _ if uncompiled.contains(&number) => json!({"expression": "true"}),
        Ok(value) => {
            json!({"expression": format!("!(object.data.ask in ['values', '{number}']) || {expression} == {}", json!(value))})
        }
        Err(_) => json!({"expression": format!("object.data.ask != '{number}' || size({expression}) < 0")}),
    };
    let is_loaded = json!({"expression": "object.data.ask != 'loaded'"});
    let rule = json!({"apiGroups": [""], "apiVersions": ["v1"], "operations": ["CREATE"], "resources": ["configmaps"]});
    let constraints = json!({"resourceRules": [rule], "objectSelector": {"matchLabels": {"for": name}}});
    let validations = Value::from_iter(batch.iter().enumerate().map(validation).chain([is_loaded]));
    json!({"metadata": {"name": name}, "spec": {"matchConstraints": constraints, "validations": validations}})
}

/// Creates the policy, and returns the expressions that the API server refuses to compile.
async fn install(cluster: &Cluster, name: &str, batch: &[Answered]) -> BTreeSet<usize> {
    let policies = format!("{ADMISSION}/validatingadmissionpolicies");
    let (code, status) = cluster.send(Method::POST, &policies, &policy(name, batch, &BTreeSet::new())).await;
    let number = |cause: &Value| cause["field"].as_str().unwrap().split(['[', ']']).nth(1).unwrap().parse().unwrap();
    let uncompiled = status["details"]["causes"].as_array().into_iter().flatten().map(number).collect();
    if code != 201 {
        cluster.create(&policies, policy(name, batch, &uncompiled)).await;
    }
    let binding = json!({"metadata": {"name": name}, "spec": {"policyName": name, "validationActions": ["Deny"]}});
    cluster.create(&format!("{ADMISSION}/validatingadmissionpolicybindings"), binding).await;
    uncompiled
}

async fn denial(cluster: &Cluster, name: &str, ask: &str) -> Option<String> {
    let object = json!({"metadata": {"name": "probe", "labels": {"for": name}}, "data": {"ask": ask}});
    let (code, status) = cluster.send(Method::POST, "/api/v1/namespaces/default/configmaps?dryRun=All", &object).await;
    (code != 201).then(|| status["message"].as_str().unwrap().into())
}

/// EXPRESSIONS says how many, and SEED which.
#[tokio::test]
async fn generated_expressions_give_the_same_value_as_in_the_api_server_or_an_error_in_both() {
    let setting = |name, default| std::env::var(name).map_or(default, |text| text.parse().unwrap());
    let (cluster, mut random) = (Cluster::new().await, fastrand::Rng::with_seed(setting("SEED", 1)));
    let cel = Engine::new(Limits::default()).unwrap().load(&Builtin::Cel.module()).unwrap();
    let (mut expressions, count) = (BTreeSet::new(), setting("EXPRESSIONS", 1000) as usize);
    while expressions.len() < count {
        expressions.insert(crate::cel_grammar::expression(&mut random));
    }
    let all = Vec::from_iter(expressions.into_iter().map(|it| (it.clone(), in_reeve(&cel, &it))));
    let (mut batches, mut differences, mut too_large) = (Vec::new(), Vec::new(), 0);
    for (number, batch) in all.chunks(PER_POLICY).enumerate() {
        let name = format!("p{number}");
        batches.push((install(&cluster, &name, batch).await, name, batch));
    }
    for (uncompiled, name, batch) in batches {
        until("the policy is loaded", async || denial(&cluster, &name, "loaded").await.is_some()).await;
        let has_same_values = denial(&cluster, &name, "values").await.is_none();
        for (number, (expression, answer)) in batch.iter().enumerate() {
            let theirs = match answer {
                _ if uncompiled.contains(&number) => "an error",
                Ok(_) if has_same_values => continue,
                _ => match denial(&cluster, &name, &number.to_string()).await {
                    Some(message) if message.contains("resulted in error") => "an error",
                    Some(_) => "another value",
                    None => continue,
                },
            };
            let is_same = theirs == "an error" && answer.as_ref().is_err_and(|why| !why.contains("trapped"));
            let is_too_large =
                answer.as_ref().is_err_and(|why| why.contains("E\" has too many digits, or is past the limit"));
            too_large += usize::from(is_too_large && !is_same);
            differences.extend(
                (!is_same && !is_too_large).then(|| format!("{expression} is {answer:?} in reeve, and {theirs} there")),
            );
        }
    }
    for collection in ["validatingadmissionpolicybindings", "validatingadmissionpolicies"] {
        cluster.delete(&format!("{ADMISSION}/{collection}"), "").await;
    }
    let values = all.iter().filter(|(_, answer)| answer.is_ok()).count();
    println!(
        "Of {count} expressions, {values} give a value, and {too_large} more would but for reeve's limit on a quantity"
    );
    assert!(differences.is_empty() && values > count / 2, "{} differ:\n{}", differences.len(), differences.join("\n"));
}
