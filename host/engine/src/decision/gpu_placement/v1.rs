//! Calls the interface `gpu-placement`, which chooses one GPU in a call and scores in whole numbers.

use wasmtime::component::{ComponentType, Lift};

use super::Offer;
use crate::{Call, Context, Pod, Revision, Run};

pub(crate) type Parameters<'a> = (&'a Context, &'a Pod, u64, &'a [Offer]);

#[derive(ComponentType, Lift)]
#[component(record)]
pub(crate) struct Choice {
    gpu: u32,
    score: u8,
}

#[derive(ComponentType, Lift)]
#[component(variant)]
pub(crate) enum Placement {
    #[component(name = "fits")]
    Fits(Choice),
    #[component(name = "refused")]
    Refused(String),
}

pub(super) fn call(
    parameters: Parameters<'_>,
    revision: &Revision,
    run: Run,
) -> Call<Result<Vec<super::Placement>, String>> {
    let Call { answer, fuel, took, printed, facts } = revision.call::<_, Vec<Placement>>(parameters, run);
    let converted = |placement| match placement {
        Placement::Fits(Choice { gpu, score }) => {
            super::Placement::Fits(super::Choice { gpus: vec![gpu], score: score.into() })
        }
        Placement::Refused(why) => super::Placement::Refused(why),
    };
    let answer = answer.map(|answer| Ok(answer?.into_iter().map(converted).collect()));
    Call { answer, fuel, took, printed, facts }
}
