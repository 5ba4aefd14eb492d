//! Helm: a chart with its values, how it is staged, and which value or template gave a field its value.

mod chart;
mod evaluate;
mod install;
mod origin;
mod schemas;
mod staging;
mod template;
#[cfg(test)]
mod tests;
mod values;

use std::{collections::HashSet, path::Path};

pub use evaluate::{Unevaluated, calling_helper, evaluate};
pub use install::{GIVE_STAND_INS, Install, Packing, Release};
pub use values::Values;

use crate::files::{File, Loader};

/// The charts in some folders.
pub struct Charts<'p> {
    /// Each with its folder, and whether it can be installed by itself. A library or a subchart cannot.
    pub all: Vec<(&'p Path, Install, bool)>,
    /// The files that helm makes something of, and that therefore mean nothing as they are written.
    pub files: HashSet<File>,
}

impl<'p> Charts<'p> {
    pub fn in_folders(folders: impl Iterator<Item = &'p Path>, loader: &Loader) -> Self {
        let charts: Vec<_> = folders
            .filter_map(|folder| Some((folder, Install::of_folder(folder, usize::MAX, loader)?)))
            .collect();
        let all_files = charts.iter().flat_map(|(_, chart)| &chart.files);
        let in_subcharts: HashSet<_> =
            all_files.filter(|(path, _)| path.starts_with("charts")).map(|(_, file)| file.clone()).collect();
        let files = charts.iter().flat_map(|(_, chart)| chart.own_files()).cloned().collect();
        let all = charts.into_iter().map(|(folder, chart)| {
            let stands_alone = !chart.is_library && !in_subcharts.contains(&chart.chart_file);
            (folder, chart, stands_alone)
        });
        Self { all: all.collect(), files }
    }
}
