//! A ConfigMap of reeve's namespace that holds one JSON document.

use std::collections::BTreeMap;

use k8s_openapi::api::core::v1::ConfigMap;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::json;

use super::{CONFIG_MAPS, Client, Write, named};
use crate::Result;

pub(crate) struct JsonConfigMap {
    pub name: String,
    pub key: &'static str,
}

impl JsonConfigMap {
    /// A missing ConfigMap reads as the default.
    pub async fn read<T: DeserializeOwned + Default>(&self, client: &Client) -> Result<T> {
        let path = CONFIG_MAPS.within(client.namespace()).named(&self.name);
        let stored: Option<ConfigMap> = client.retry(|| client.get_whole(&path)).await?;
        let text = stored.and_then(|stored| stored.data?.remove(self.key));
        text.map_or(Ok(T::default()), |text| serde_json::from_str(&text).map_err(|cause| path.undecodable(&cause)))
    }

    /// Writes only if [`read`](Self::read) would give something else.
    pub async fn write<T: Serialize + Default>(&self, client: &Client, document: &T) -> Result<()> {
        let all = CONFIG_MAPS.within(client.namespace());
        let path = all.clone().named(&self.name);
        let data = BTreeMap::from([(self.key.into(), json!(document).to_string())]);
        let wanted = ConfigMap { metadata: named(&self.name), data: Some(data), ..ConfigMap::default() };
        let attempt = || async {
            match client.get_whole::<ConfigMap>(&path).await? {
                Some(stored) if stored.data == wanted.data => Ok(()),
                Some(_) => client.write(Write::Merge, &path, &wanted).await.map(drop),
                None if json!(document) == json!(T::default()) => Ok(()),
                None => client.write(Write::Create, &all, &wanted).await.map(drop),
            }
        };
        client.retry(attempt).await
    }
}
