//! Copies of the test shop, spread over fifty namespaces.

use std::{
    fs::{self, File},
    io::{BufWriter, Write},
    path::{Path, PathBuf},
};

use anyhow::Result;
use blanketops_contract::{Release, manifest::Source};

fn application(shop: &str, number: usize) -> String {
    shop.replace("shop", &format!("app{number}"))
        .replace("namespace: dev", &format!("namespace: team{}", number % 50))
}

/// `examples/shop` as one stream, in a release's spelling or in the contract's.
pub fn example(release: Option<Release>) -> Result<String> {
    let text = testkit::SHOP.map(|kind| testkit::read(format!("examples/shop/{kind}.yaml"))).join("---\n");
    let mut stream = String::new();
    for mut document in Source::new(&text).documents() {
        release.into_iter().for_each(|release| _ = document.respell(release));
        stream += &format!("---\n{}", document.to_yaml()?);
    }
    Ok(stream)
}

/// Every resource gets a misspelled key, and a name that is near the one by which others refer to it.
pub fn broken(shop: &str) -> String {
    shop.replace("metadata:\n  name: shop", "metadata:\n  lables: {}\n  name: shopx")
        .replace("      name: shop\n", "      name: shopx\n")
}

pub fn write_stream(shop: &str, applications: usize, path: PathBuf) -> Result<PathBuf> {
    let mut stream = BufWriter::new(File::create(&path)?);
    (0..applications).try_for_each(|number| stream.write_all(application(shop, number).as_bytes()))?;
    stream.flush()?;
    Ok(path)
}

pub fn write_tree(shop: &str, applications: usize, root: &Path) -> Result<()> {
    for number in 0..applications {
        let folder = root.join(format!("team{}", number % 50));
        fs::create_dir_all(&folder)?;
        fs::write(folder.join(format!("app{number}.yaml")), application(shop, number))?;
    }
    Ok(())
}
