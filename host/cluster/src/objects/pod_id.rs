//! The name of a pod.

use derive_more::Display;
/// Names a pod. With a UID, a later pod of the same name is another pod.
#[derive(Clone, Debug, PartialEq, Eq, Display)]
#[display("{namespace}/{name}")]
pub struct PodId {
    pub namespace: String,
    pub name: String,
    pub uid: Option<String>,
}

impl PodId {
    pub fn new(namespace: &str, name: &str) -> Self {
        Self { namespace: namespace.into(), name: name.into(), uid: None }
    }

    pub fn with_uid(self, uid: Option<&str>) -> Self {
        Self { uid: uid.map(String::from), ..self }
    }

    /// The same name, and no UID that says otherwise.
    pub(crate) fn is(&self, other: &Self) -> bool {
        (&self.namespace, &self.name) == (&other.namespace, &other.name)
            && self.uid.as_ref().zip(other.uid.as_ref()).is_none_or(|(one, other)| one == other)
    }
}

/// Reads `NAMESPACE/NAME`.
impl std::str::FromStr for PodId {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let is_name = reeve_engine::syntax::is_subdomain;
        let parts = text.split_once('/').filter(|(namespace, name)| is_name(namespace) && is_name(name));
        let (namespace, name) = parts.ok_or("expected NAMESPACE/POD, such as default/web-1")?;
        Ok(Self::new(namespace, name))
    }
}
