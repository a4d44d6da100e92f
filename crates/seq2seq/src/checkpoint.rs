//! Models and unfinished runs as safetensors files. What is not a tensor is JSON, in the metadata.

use std::collections::HashMap;
use std::fs::File;
use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use candle_core::{Device, Tensor};
use safetensors::SafeTensors;
use serde::{Deserialize, Serialize};

use crate::model::{Design, Model};
use crate::optimiser::Moments;
use crate::training::{Epoch, Setup};

const FORMAT: u32 = 1;
const KEY: &str = "grasp-seq2seq";
/// The prefixes of the names of the moments' tensors.
const MOMENTS: [&str; 2] = ["mean.", "square."];

#[derive(Debug, Clone, PartialEq)]
pub struct Checkpoint {
    pub model: Model,
    pub setup: Setup,
    /// Up to the epoch that these weights are from.
    pub history: Vec<Epoch>,
    /// Only a run that may go on needs them, and they would triple the file.
    pub(crate) moments: Option<Moments>,
}

#[derive(Serialize, Deserialize)]
struct Metadata {
    format: u32,
    design: Design,
    setup: Setup,
    history: Vec<Epoch>,
}

impl Checkpoint {
    /// The trained model that comes with the program.
    pub fn baseline() -> Result<Self> {
        Self::from_bytes(include_bytes!("../baseline.safetensors"))
    }

    pub fn load(path: &Path) -> Result<Self> {
        let load = || Self::from_bytes(&std::fs::read(path)?);
        load().with_context(|| format!("{} cannot be read as a checkpoint", path.display()))
    }

    fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let (_, header) = SafeTensors::read_metadata(bytes)
            .context("it is no safetensors file, or is cut short")?;
        let text = header.metadata().as_ref().and_then(|entries| entries.get(KEY));
        let metadata: serde_json::Value =
            serde_json::from_str(text.context("grasp-seq2seq did not write it")?)?;
        ensure!(metadata["format"] == FORMAT, "a later version wrote it; upgrade grasp-seq2seq");
        let Metadata { design, setup, history, .. } = serde_json::from_value(metadata)?;

        let tensors = candle_core::safetensors::load_buffer(bytes, &Device::Cpu)?;
        let joined = |prefix: &str| -> Result<Vec<f32>> {
            let mut values = Vec::new();
            for part in &design.network().parts {
                match tensors.get(&format!("{prefix}{}", part.name)) {
                    Some(tensor) if tensor.dims2().ok() == Some(part.shape) => {
                        values.extend(tensor.flatten_all()?.to_vec1::<f32>()?);
                    }
                    _ => {
                        bail!("its tensor {prefix}{} is missing or has the wrong shape", part.name)
                    }
                }
            }
            Ok(values)
        };
        let moments = match tensors.keys().any(|name| name.starts_with(MOMENTS[0])) {
            true => Some(Moments { means: joined(MOMENTS[0])?, squares: joined(MOMENTS[1])? }),
            false => None,
        };
        Ok(Self { model: Model { weights: joined("")?, design }, setup, history, moments })
    }

    pub fn save(&self, path: &Path) -> Result<()> {
        let Self { model: Model { design, weights }, setup, history, moments } = self;
        let moments = moments
            .iter()
            .flat_map(|moments| MOMENTS.into_iter().zip([&moments.means, &moments.squares]));
        let (network, mut tensors) = (design.network(), Vec::<(String, Tensor)>::new());
        for (prefix, values) in [("", weights)].into_iter().chain(moments) {
            let names = network.parts.iter().map(|part| format!("{prefix}{}", part.name));
            tensors.extend(names.zip(network.tensors(values)?));
        }
        let metadata = Metadata {
            format: FORMAT,
            design: design.clone(),
            setup: setup.clone(),
            history: history.clone(),
        };
        let metadata = HashMap::from([(KEY.to_owned(), serde_json::to_string(&metadata)?)]);
        replace(path, &safetensors::serialize(tensors, Some(metadata))?)
    }
}

/// The file is at every moment the old one or the new one, whole, even if the power fails.
pub(crate) fn replace(path: &Path, bytes: &[u8]) -> Result<()> {
    let partial = path.with_extension("partial");
    let write = || {
        let mut file = File::create(&partial)?;
        file.write_all(bytes)?;
        file.sync_all()?;
        std::fs::rename(&partial, path)
    };
    write()
        .inspect_err(|_| drop(std::fs::remove_file(&partial)))
        .with_context(|| format!("{} cannot be written", path.display()))
}
